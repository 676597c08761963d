"""The weights of an Archimedean t-norm, held and applied as those of max-plus."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.engine import Engine
from lattice_am.engine.chart import Chart, Limits, is_doubted
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.scalars import Scalar
from lattice_am.weights.base import Entries, Product, Weights
from lattice_am.weights.cancellation import Cancellation
from lattice_am.weights.sparse import Sparse

# If more than this share of the rows is in doubt, the direct form is quicker for them all.
_MOST_DOUBTED = 1 / 16
# A row in doubt trusts its coordinates this many times less.
_CAUTION, _TERMS_AT_ONCE = 2**12, 2**20
# The floor of a row whose state is in doubt, which every term passes.
_IN_DOUBT = float(np.finfo(np.float64).min)


def _enter(cues: Array, floors: Array, states: Array, bottom: Scalar, limits: Limits) -> None:
    """Find the sum that each row must pass before its state can rise."""
    void = limits[0]
    for i in range(cues.size):
        u, is_bottom = cues[i], states[i] == bottom
        floors[i] = void if is_bottom else _IN_DOUBT if is_doubted(u, limits) else u
        # The bottom adds nothing, and at −∞ that is seen at once.
        cues[i] = -np.inf if is_bottom else u


def _keep_gains(found: Array, own: Array, bottom: Scalar, tolerance: Scalar) -> None:
    """Put back the `own` values where what was `found` is no more than they are."""
    for k in range(found.size):
        rise = own[k] - found[k] if bottom else found[k] - own[k]
        found[k] = found[k] if rise > tolerance * max(found[k], bottom) else own[k]


def _place(
    results: Array,
    is_suspect: Array,
    places: Array,
    found: Array,
    sums: Array,
    errors: Array,
    least_room: Array,
    limits: Limits,
) -> None:
    """Put what was found in its flat places, which ascend, and note what may be wrong."""
    start = 0
    for k in range(places.size):
        while places[k] >= start + errors.size:
            start += errors.size
        results[np.uint64(places[k])] = found[k]
        is_tight = least_room[np.uint32(256 * found[k])] <= errors[np.uint64(places[k] - start)]
        is_suspect[k] = is_tight | is_doubted(sums[k], limits)


class Charted(Weights):
    """Computes in a generator's coordinates, and directly each row where those may have failed.

    Unless the chart `has_same_weights`, the form must be sparse. It is then recorded directly.

    Args:
        W: The weights, by their definition.
        chart: The coordinates.
        hold: Makes the form that holds a matrix, in either coordinates.
        run: The length of the blocks, if only blocks are connected.
        extend: May make the form more quickly, from an earlier one.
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
        self._cancellation = Cancellation(W, chart, Y)
        if chart.has_same_weights:
            self._recorded = self._held = extend(self._sums) or hold(self._sums)
        else:
            self._recorded = self.direct = extend(W) or hold(W)
            assert isinstance(self.direct, Sparse)
            self._held = self.direct.in_chart(chart)
        self.connections = self._held.connections
        self.nbytes = sum(form.nbytes for form in {self._recorded, self._held})
        self._terms = (self if isinstance(self._held, Sparse) else W).connections

    def including(self, W: Product, count: int) -> "Charted":
        extend = partial(self._recorded.including, count=count)
        return Charted(W, self._chart, self._hold, self._run, extend)

    @cached_property
    def direct(self) -> Weights:
        return self._hold(self._W)

    @property
    def in_coordinates(self) -> tuple[Engine, Weights] | None:
        return (engine, self._held) if (engine := self._chart.for_bytes) else None

    def entries(self) -> Iterator[Entries]:
        return (vars(self).get("direct") or self._hold(self._W)).entries()

    def _entered(self, states: Array) -> tuple[Array, Array]:
        """Return the coordinates of states as cues, and as the floors of their own rows."""
        floors = np.empty_like(cues := self._chart.forward(states))
        operands = states.ravel(), self.engine.bottom[()], self._chart.limits
        run_kernel(_enter, cues.ravel(), floors.ravel(), *operands, outputs=2)
        return cues, floors

    def __matmul__(self, states: Array) -> Array:
        cues, floors = self._entered(states)
        return self._read(self._held @ cues, floors, cues, states)

    def rise(self, states: Array, previous: Array) -> Array:
        """Add only the terms of what has changed, and keep the floors for the next step."""
        assert isinstance(self._held, Sparse)
        is_new, cues = states != previous, self._held.engine.bottoms(states.shape)
        news = np.flatnonzero(is_new)
        # They are taken out, so that no other thread can have them too.
        seen, floors = vars(self).pop("_last", (None, None))
        if seen is previous:
            cues.ravel()[news], floors.ravel()[news] = self._entered(states.take(news))
        else:
            whole, floors = self._entered(states)
            cues.ravel()[news] = whole.take(news)
        if len(lost := self._lost(floors)):
            cues[lost], is_new[lost] = -np.inf, False
        sums = self._held.join_changes(floors.copy(), cues, is_new)
        results = self._read(sums, floors, cues, states, previous)
        if len(lost):
            results[lost] = self.direct.rise(states[lost], previous[lost])
        if not np.array_equal(results, states):
            self._last = states, floors
        return results

    def _lost(self, floors: Array) -> Array:
        """Return the states that have so many rows in doubt that the direct form is quicker."""
        doubted = np.flatnonzero(floors == _IN_DOUBT)
        ends = doubted.searchsorted(np.arange(0, floors.size + 1, self.size))
        return np.flatnonzero(ends[1:] - ends[:-1] > _MOST_DOUBTED * self.size)

    def dilate_from(self, group: Array, state: Array) -> Array:
        part = self.engine.bottoms((1, len(state)))
        part[0, group] = state[group]
        cue, floors = self._entered(part)
        sums = self._held.dilate_from(group, cue[0])[None]
        return np.asarray(self._read(sums, floors, cue, part)[0])

    def erode(self, states: Array) -> Array:
        """Estimate an erosion by square weights; no result is checked."""
        cues = self._chart.forward(states)
        bounds = self._held.erode(cues)
        return np.where(bounds == cues, states, self._chart.backward(bounds))

    def erode_from(self, group: Array, state: Array) -> Array:
        bounds = self._held.erode_from(group, self._chart.forward(state))
        return self._chart.backward(bounds)

    def _read(
        self, sums: Array, floors: Array, cues: Array, states: Array, previous: Any = None
    ) -> Array:
        """Turn the sums of the terms of `cues`, the coordinates of `states`, into codes.

        With the `previous` states, those are only the terms of the elements that have changed. A
        rise by mere rounding is then ignored, since it could circle for ever.
        """
        engine, settles = self.engine, previous is not None
        # Without targets I ≤ W, so each result lies above its state.
        rises = self._W.Y is self._W.X
        least = states if rises else engine.bottoms(sums.shape)
        due = np.flatnonzero(sums > (floors if rises else self._chart.void))
        results = least.copy()
        numbers, places = np.divmod(self._raise(results, due, sums.take(due), settles), self.size)
        for number in dict.fromkeys(numbers.tolist()):
            rows, state = places[numbers == number], states[number]
            results[number, rows] = least[number, rows]
            rows = rows[~self._is_void(rows, state)]
            if len(rows) <= _MOST_DOUBTED * self.size:
                found = self._mended(rows, sums[number, rows], cues[number], state)
                results[number, rows] = engine.lattice.join(least[number, rows], found)
            elif settles:
                results[number] = self.direct.rise(state[None], previous[[number]])[0]
            else:
                results[number] = (self.direct @ state[None])[0]
        return results

    def _raise(self, results: Array, places: Array, sums: Array, settles: bool) -> Array:
        """Raise some results to what their sums stand for, and return the places left in doubt."""
        chart, cancellation, limits = self._chart, self._cancellation, self._chart.limits
        found, is_suspect = chart.backward(sums), np.empty(len(places), bool)
        tolerance = chart.tolerance * settles
        run_kernel(_keep_gains, found, results.take(places), self.engine.bottom[()], tolerance)
        operands = places, found, sums, cancellation.greatest_errors, cancellation.least_room
        run_kernel(_place, results.ravel(), is_suspect, *operands, limits, outputs=2)
        if not len(some := np.flatnonzero(is_suspect)):
            return some
        if len(tight := some[~is_doubted(sums[some], limits)]):
            rows = places[tight] % self.size
            is_suspect[tight] = cancellation.affects(rows, sums[tight], found[tight])
        return np.asarray(places[is_suspect])

    def _is_void(self, rows: Array, state: Array) -> Mask:
        """Below a stored pattern, recall is the bottom wherever that pattern's target is."""
        is_bottom = self._W.Y.take(rows, axis=1) == self.engine.bottom
        some = np.flatnonzero(is_bottom.any(axis=1))
        is_above = self.engine.lattice.leq(state, self._W.X[some]).all(axis=1)
        return np.asarray(is_bottom[some[is_above]].any(axis=0))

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
        W, errors = self._sums, self._cancellation.greatest_errors[rows]
        tiny = np.finfo(sums.dtype).tiny
        least = sums * (1 + 1 / _CAUTION) - _CAUTION * (errors + tiny)
        if isinstance(self._held, Sparse):
            places, inputs, weights = self._held.terms_of(rows)
            is_near = weights + cue[inputs] >= least[places]
            return places[is_near], inputs[is_near]
        columns = np.flatnonzero((cue >= least.min()) & (state != self.engine.bottom))
        weights = W.fold.matmul(W.Y[:, rows].T, W.X.take(columns, axis=1))
        is_near = weights + cue[columns] >= least[:, None]
        if self._run:
            is_near &= rows[:, None] // self._run == columns // self._run
        numbers, places = np.nonzero(is_near)
        return numbers, columns[places]
