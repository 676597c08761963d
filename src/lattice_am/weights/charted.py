"""The weights of an Archimedean t-norm, held and applied as those of max-plus."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from lattice_am.arrays import Array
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

    def _coordinates(self, states: Array) -> Array:
        # The bottom adds nothing, and at −∞ that is seen at once.
        cues = self._chart.forward(states)
        np.putmask(cues, states == self.engine.bottom, -np.inf)
        return cues

    def __matmul__(self, states: Array) -> Array:
        cues = self._coordinates(states)
        return self._read(self._held @ cues, cues, states)

    def rise(self, states: Array, previous: Array) -> Array:
        cues = self._coordinates(states)
        # Of the previous states it matters only where they differ.
        sums = self._held.rise(cues, cues + (states != previous))
        return self._read(sums, cues, states, settles=True)

    def dilate_from(self, group: Array, state: Array) -> Array:
        part = self.engine.bottoms((1, len(state)))
        part[0, group] = state[group]
        cue = self._coordinates(part)
        return np.asarray(self._read(self._held.dilate_from(group, cue[0])[None], cue, part)[0])

    def erode(self, states: Array) -> Array:
        """Estimate an erosion by square weights; no result is checked."""
        cues = self._chart.forward(states)
        bounds = self._held.erode(cues)
        return np.where(bounds == cues, states, self._chart.backward(bounds))

    def erode_from(self, group: Array, state: Array) -> Array:
        bounds = self._held.erode_from(group, self._chart.forward(state))
        return self._chart.backward(bounds)

    def _read(self, sums: Array, cues: Array, states: Array, settles: bool = False) -> Array:
        """Turn the results for `states`, whose coordinates are `cues`, into codes."""
        is_doubted = self._chart.doubts(sums)
        if self._W.Y is self._W.X:
            results, moved = states.copy(), np.flatnonzero((sums != cues) | is_doubted)
        else:
            results, moved = self.engine.bottoms(sums.shape), np.arange(sums.size)
        found = self._chart.backward(some := sums.take(moved))
        is_doubted.put(moved[self._cancels(moved, some, found)], True)
        results.reshape(-1)[moved] = self._gains(states.take(moved), found) if settles else found
        for number in np.flatnonzero(is_doubted.any(axis=1)):
            rows, state = np.flatnonzero(is_doubted[number]), states[number]
            # Below a stored pattern, recall is the bottom wherever that pattern's target is.
            is_above = self.engine.lattice.leq(state, self._W.X).all(axis=1)
            is_void = (self._W.Y[:, rows][is_above] == self.engine.bottom).any(axis=0)
            results[number, rows[is_void]], rows = self.engine.bottom, rows[~is_void]
            if len(rows) > _MOST_DOUBTED * self.size:
                results[number] = (self.direct @ state[None])[0]
            else:
                results[number, rows] = self._mended(rows, sums[number, rows], cues[number], state)
            if settles:
                results[number] = self._gains(state, results[number])
        return results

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
    def _sorted(self) -> Array:
        return np.sort(self._W.X, axis=1)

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
    def _has_room(self) -> bool:
        """Whether the generator is everywhere so steep that no error of these weights can show."""
        near = np.geomspace(np.finfo(self.engine.bottom.dtype).eps, 0.5, 128)
        results = np.r_[near, np.linspace(0, 1, 257), 1 - near].astype(self.engine.bottom.dtype)
        room = self._room(self._chart.forward(results), results)
        return bool((room > _TOLERANCES * self._greatest_errors.max()).all())

    def _cancels(self, places: Array, sums: Array, results: Array) -> Array:
        """Return which of some results may rest on a weight that has lost the digits they need."""
        if self._has_room:
            return places[:0]
        room = self._room(sums, results)
        suspects = np.flatnonzero(room < self._greatest_errors.max())
        suspects = suspects[room[suspects] < self._greatest_errors[places[suspects] % self.size]]
        if not len(suspects):
            return np.asarray(suspects)
        rows, sums, room = places[suspects] % self.size, sums[suspects], room[suspects]
        cancels = np.zeros(len(rows), bool)
        # Only a weight that is no deeper than the result can have decided it.
        for values, y, errors in zip(self._sorted, self._W.Y, self._errors, strict=True):
            own = y[rows]
            sides = np.searchsorted(values, own) - 1, np.searchsorted(values, own, "right")
            neighbours = values.take(sides, mode="clip")
            with np.errstate(invalid="ignore"):
                gaps = np.abs(self._chart.forward(neighbours) - self._chart.forward(own))
            is_close = ((neighbours != own) & (gaps <= errors[rows] - sums)).any(axis=0)
            cancels |= is_close & (errors[rows] > room)
        return np.asarray(suspects[cancels])
