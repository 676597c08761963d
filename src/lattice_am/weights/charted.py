"""The weights of an Archimedean t-norm, held and applied as those of max-plus."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.engine import Engine
from lattice_am.engine.chart import Chart
from lattice_am.weights.base import Entries, Product, Weights
from lattice_am.weights.sparse import Sparse

# Recall may stray from the definition by this many of the chart's tolerances.
_TOLERANCES = 16
# If more than this share of the rows is in doubt, the direct form is quicker for them all.
_MOST_DOUBTED = 1 / 16
# A row in doubt trusts its coordinates this many times less.
_CAUTION, _TERMS_AT_ONCE = 2**12, 2**20


class Charted(Weights):
    """Computes in a generator's coordinates, and directly each row where those may have failed.

    Args:
        W: The weights, by their definition.
        chart: The coordinates.
        hold: Makes the form that holds a matrix, in either coordinates.
        run: The length of the blocks, if only blocks are connected.
        extend: May make the form in coordinates more quickly, from an earlier one.
    """

    def __init__(
        self,
        W: Product,
        chart: Chart,
        hold: Callable[[Product], Weights],
        run: int | None,
        extend: Callable[[Product], Weights | None] = lambda W: None,
    ) -> None:
        self.engine, self.size = W.engine, W.size
        self._W, self._chart, self._hold, self._run = W, chart, hold, run
        X = chart.forward(W.X)
        Y = X if W.Y is W.X else chart.forward(W.Y)
        self._sums = Product(chart.engine, chart.engine.inf_residual, Y, X)
        self._held = extend(self._sums) or hold(self._sums)
        self.connections, self.nbytes = self._held.connections, self._held.nbytes
        self._terms = (self if isinstance(self._held, Sparse) else W).connections
        self._last: tuple[Array, ...] = ()

    def including(self, W: Product, count: int) -> "Charted":
        extend = partial(self._held.including, count=count)
        return Charted(W, self._chart, self._hold, self._run, extend)

    @cached_property
    def direct(self) -> Weights:
        return self._hold(self._W)

    @property
    def in_coordinates(self) -> tuple[Engine, Weights] | None:
        return (engine, self._held) if (engine := self._chart.for_bytes) else None

    def entries(self) -> Iterator[Entries]:
        return self._hold(self._W).entries()

    @np.errstate(divide="ignore")
    def _coordinates(self, states: Array) -> Array:
        # The bottom adds nothing, and at −∞ that is seen at once. Dividing does not branch.
        cues = self._chart.forward(states)
        return np.asarray(np.divide(cues, states != self.engine.bottom, out=cues))

    def __matmul__(self, states: Array) -> Array:
        cues = self._coordinates(states)
        return self._read(self._held @ cues, cues, states)[0]

    def rise(self, states: Array, previous: Array) -> Array:
        """Go on from the coordinates and sums of the last step, if that was from `previous`."""
        assert isinstance(self._held, Sparse)
        if (last := self._last) and np.array_equal(last[0], previous):
            cues, is_new = last[1].copy(), states != previous
            news = np.flatnonzero(is_new)
            cues.reshape(-1)[news] = self._coordinates(states.take(news))
            sums = self._held.join_changes(last[2].copy(), cues, is_new)
            due = np.flatnonzero((sums != last[2]) | is_new | last[3])
        else:
            sums, due = self._held @ (cues := self._coordinates(states)), None
        results, is_direct = self._read(sums, cues, states, settles=True, due=due)
        # Recall goes on with the states that have moved, so at its end nothing is kept.
        moving, last = (results != states).any(axis=1), (states.copy(), cues, sums, is_direct)
        self._last = last if moving.all() else tuple(rows[moving] for rows in last)
        return results

    def dilate_from(self, group: Array, state: Array) -> Array:
        part = self.engine.bottoms((1, len(state)))
        part[0, group] = state[group]
        cue = self._coordinates(part)
        sums = self._held.dilate_from(group, cue[0])[None]
        return np.asarray(self._read(sums, cue, part)[0][0])

    def erode(self, states: Array) -> Array:
        """Estimate an erosion by square weights; no result is checked."""
        cues = self._chart.forward(states)
        bounds = self._held.erode(cues)
        return np.where(bounds == cues, states, self._chart.backward(bounds))

    def erode_from(self, group: Array, state: Array) -> Array:
        bounds = self._held.erode_from(group, self._chart.forward(state))
        return self._chart.backward(bounds)

    def _read(
        self, sums: Array, cues: Array, states: Array, settles: bool = False, due: Any = None
    ) -> tuple[Array, Mask]:
        """Turn the results for `states`, whose coordinates are `cues`, into codes.

        Only the places that are `due` are read, by default all. The mask tells which results were
        computed directly.
        """
        is_direct, part = np.zeros(sums.shape, bool), slice(None) if due is None else due
        is_direct.reshape(-1)[part] = is_doubted = self._chart.doubts(some := sums.ravel()[part])
        if self._W.Y is self._W.X:
            results, is_moved = states.copy(), (some != cues.ravel()[part]) | is_doubted
            moved = np.flatnonzero(is_moved) if due is None else due[is_moved]
        else:
            results, moved = self.engine.bottoms(sums.shape), np.arange(sums.size)
        found = self._chart.backward(some := sums.take(moved))
        is_direct.put(moved[self._cancels(moved, some, found)], True)
        results.reshape(-1)[moved] = self._gains(states.take(moved), found) if settles else found
        for number in np.flatnonzero(is_direct.any(axis=1)):
            rows, state = np.flatnonzero(is_direct[number]), states[number]
            # Below a stored pattern, recall is the bottom wherever that pattern's target is.
            is_above = self.engine.lattice.leq(state, self._W.X).all(axis=1)
            is_void = (self._W.Y[:, rows][is_above] == self.engine.bottom).any(axis=0)
            results[number, rows[is_void]], rows = self.engine.bottom, rows[~is_void]
            if len(rows) > _MOST_DOUBTED * self.size:
                results[number], is_direct[number] = (self.direct @ state[None])[0], True
            else:
                results[number, rows] = self._mended(rows, sums[number, rows], cues[number], state)
            if settles:
                results[number] = self._gains(state, results[number])
        return results, is_direct

    def _gains(self, states: Array, results: Array) -> Array:
        """Keep the states where they rise by no more than rounding, which could circle for ever."""
        bottom, sign = self.engine.bottom, 1 if self.engine.top else -1
        is_gain = sign * (results - states) > self._chart.tolerance * np.maximum(results, bottom)
        return np.where(is_gain, results, states)

    def _mended(self, rows: Array, sums: Array, cue: Array, state: Array) -> Array:
        """Compute these rows directly."""
        engine, result = self.engine, self.engine.bottoms((len(rows),))
        count = max(1, _TERMS_AT_ONCE * self.size // self._terms)
        for part in (slice(start, start + count) for start in range(0, len(rows), count)):
            places, inputs = self._contenders(rows[part], sums[part], cue, state)
            weights = self._W.at(rows[part][places], inputs)
            terms = engine.sup_product.bounded(weights, state[inputs])
            (np.maximum if engine.top else np.minimum).at(result[part], places, terms)
        return result

    def _contenders(
        self, rows: Array, sums: Array, cue: Array, state: Array
    ) -> tuple[Array, Array]:
        """List the terms that may come anywhere near their sums: places in `rows`, and inputs."""
        if isinstance(self._held, Sparse):
            return self._held.inputs_of(rows)
        W, tiny = self._sums, np.finfo(sums.dtype).tiny
        least = sums * (1 + 1 / _CAUTION) - _CAUTION * (self._greatest_errors[rows] + tiny)
        columns = np.flatnonzero((cue >= least.min()) & (state != self.engine.bottom))
        weights = W.fold.matmul(W.Y[:, rows].T, W.X.take(columns, axis=1))
        is_near = weights + cue[columns] >= least[:, None]
        if self._run:
            is_near &= rows[:, None] // self._run == columns // self._run
        numbers, places = np.nonzero(is_near)
        return numbers, columns[places]

    # A weight is a difference of coordinates, and loses digits if they are close.

    def _nudged(self, codes: Array, share: Array | float) -> Array:
        """Return the coordinates of codes that are moved towards the bottom by a share."""
        bottom = self.engine.bottom
        return self._chart.forward((codes + (bottom - codes) * share).astype(codes.dtype))

    @cached_property
    def _errors(self) -> Array:
        """How wrong each coordinate of the targets may be: an ulp of it, and of its element."""
        Y, share = self._sums.Y, float(np.finfo(np.float64).eps)
        with np.errstate(invalid="ignore"):
            errors = -share * Y
            if self._W.Y.dtype == Y.dtype:
                errors += np.abs(Y - self._nudged(self._W.Y, share))
        return np.where(np.isfinite(Y) & (Y < 0), errors, 0)

    @cached_property
    def _greatest_errors(self) -> Array:
        return np.asarray(self._errors.max(axis=0))

    @cached_property
    def _sorted(self) -> tuple[Array, Array, Mask]:
        """The values of each pattern in order, room for `_gaps`, and the rows that have theirs."""
        return np.sort(self._W.X, axis=1), np.empty_like(self._sums.Y), np.zeros(self.size, bool)

    def _gaps(self, rows: Array) -> Array:
        """Return how far each target lies, at these rows, from any other value of its pattern."""
        patterns, gaps, is_known = self._sorted
        if len(new := rows[~is_known[rows]]):
            for values, own, found in zip(patterns, self._W.Y[:, new], gaps, strict=True):
                sides = np.searchsorted(values, own) - 1, np.searchsorted(values, own, "right")
                neighbours = values.take(sides, mode="clip")
                with np.errstate(invalid="ignore"):
                    apart = np.abs(self._chart.forward(neighbours) - self._chart.forward(own))
                found[new] = apart.min(axis=0, where=neighbours != own, initial=np.inf)
            is_known[new] = True
        return gaps.take(rows, axis=1)

    def _room(self, sums: Array, results: Array) -> Array:
        """Return how wrong each sum may be before its result is; near the bottom, any amount."""
        distance, allowed = (
            np.abs(results - self.engine.bottom),
            _TOLERANCES * self._chart.tolerance,
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            room = sums - self._nudged(results, allowed / np.maximum(distance, allowed))
        return np.where(distance > allowed, room, np.inf)

    @cached_property
    def _least_room(self) -> Array:
        """Well under the room of any result in each 256th of [0, 1]."""
        near = np.geomspace(np.finfo(self.engine.bottom.dtype).eps, 0.5, 128)
        results = np.r_[near, np.linspace(0, 1, 257), 1 - near].astype(self.engine.bottom.dtype)
        room, least = self._room(self._chart.forward(results), results), np.full(258, np.inf)
        np.fmin.at(least, (results * 256).astype(np.intp), np.nan_to_num(room) / _TOLERANCES)
        return np.asarray(np.minimum(least[:-1], least[1:]))

    @cached_property
    def _has_room(self) -> bool:
        """Whether the generator is everywhere so steep that no error of these weights can show."""
        return bool(self._least_room.min() > self._greatest_errors.max())

    def _cancels(self, places: Array, sums: Array, results: Array) -> Array:
        """Return which of some results may rest on a weight that has lost the digits they need."""
        if self._has_room:
            return places[:0]
        errors = self._greatest_errors.take(rows := places - places // self.size * self.size)
        suspects = np.flatnonzero(self._least_room.take((results * 256).astype(np.intp)) <= errors)
        if not len(suspects):
            return suspects
        room = self._room(sums[suspects], results[suspects])
        suspects, room = suspects[is_tight := room < errors[suspects]], room[is_tight]
        errors = self._errors.take(rows := rows[suspects], axis=1)
        # Only a weight that is no deeper than the result can have decided it.
        is_close = self._gaps(rows) <= errors - sums[suspects]
        return np.asarray(suspects[(is_close & (errors > room)).any(axis=0)])
