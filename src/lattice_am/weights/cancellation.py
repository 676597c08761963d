"""A weight in a chart is a difference of two coordinates, and loses digits if they are close."""

from functools import cached_property

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.engine.chart import Chart
from lattice_am.weights.base import Product

# Recall may stray from the definition by this many of the chart's tolerances.
_TOLERANCES = 16


class Cancellation:
    """Finds the results of W that may rest on a weight which has lost the digits they need.

    Args:
        W: The weights, by their definition.
        chart: The coordinates.
        targets: Those of W's targets.
    """

    def __init__(self, W: Product, chart: Chart, targets: Array) -> None:
        self._W, self._chart, self._targets = W, chart, targets

    def _nudged(self, codes: Array, share: Array | float) -> Array:
        """Return the coordinates of codes that are moved towards the bottom by a share."""
        bottom = self._W.engine.bottom
        return self._chart.forward((codes + (bottom - codes) * share).astype(codes.dtype))

    @cached_property
    def _errors(self) -> Array:
        """How wrong each coordinate of the targets may be: an ulp of it, and of its element."""
        Y, share = self._targets, float(np.finfo(np.float64).eps)
        with np.errstate(invalid="ignore"):
            errors = -share * Y
            if self._W.Y.dtype == Y.dtype:
                errors += np.abs(Y - self._nudged(self._W.Y, share))
        return np.where(np.isfinite(Y) & (Y < 0), errors, 0)

    @cached_property
    def greatest_errors(self) -> Array:
        """How wrong any weight of each row may be."""
        return np.asarray(self._errors.max(axis=0))

    @cached_property
    def _sorted(self) -> tuple[Array, Array, Mask]:
        """The values of each pattern in order, room for `_gaps`, and the rows that have theirs."""
        return np.sort(self._W.X, axis=1), np.empty_like(self._errors), np.zeros(self._W.size, bool)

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
        distance = np.abs(results - self._W.engine.bottom)
        allowed = _TOLERANCES * self._chart.tolerance
        with np.errstate(invalid="ignore", divide="ignore"):
            room = sums - self._nudged(results, allowed / np.maximum(distance, allowed))
        return np.where(distance > allowed, room, np.inf)

    @cached_property
    def least_room(self) -> Array:
        """Well under the room of any result in each 256th of [0, 1]."""
        dtype = self._W.Y.dtype
        near = np.geomspace(np.finfo(dtype).eps, 0.5, 128)
        results = np.r_[near, np.linspace(0, 1, 257), 1 - near].astype(dtype)
        room, least = self._room(self._chart.forward(results), results), np.full(258, np.inf)
        np.fmin.at(least, (results * 256).astype(np.intp), np.nan_to_num(room) / _TOLERANCES)
        return np.asarray(np.minimum(least[:-1], least[1:]))

    def affects(self, rows: Array, sums: Array, results: Array) -> Mask:
        """Tell which results of some rows may be wrong, given the sums that they were read from."""
        room = self._room(sums, results)
        some = np.flatnonzero(is_tight := room < self.greatest_errors[rows])
        errors = self._errors.take(rows := rows[some], axis=1)
        # Only a weight that is no deeper than the result can have decided it.
        is_close = self._gaps(rows) <= errors - sums[some]
        is_tight[some] = (is_close & (errors > room[some])).any(axis=0)
        return np.asarray(is_tight)
