"""The distances that the default field chooses from. They are measured on 8-bit levels."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lattice_am.arrays import Array, Mask, Shape
from lattice_am.encoding import FRACTIONS, is_two_valued
from lattice_am.kernels import vectors
from lattice_am.kernels.distances import byte_sums, within
from lattice_am.kernels.vectors import MOST_WEIGHT

_BYTE = np.dtype(np.uint8)
# A value floods a cue once it fills more than this share of it.
_FLOOD = 1 / 50
# Patterns that span less of [0, 1] than this are stretched, or they would share a few levels.
_NARROW = 1 / 4
# Steps are cut off at this many levels, so that an impulse counts for no more than a clear edge.
_STEEPEST = 24


@dataclass(frozen=True)
class Distance:
    """A weighted mean over the elements, of the absolute or the squared error.

    Attributes:
        reach: The error, in levels, at which an absolute error is cut off; `None` if it is squared.
        is_standardised: Whether each side is first brought to zero mean and unit variance.
        is_of_edges: Whether it compares the step from each element to the one below it.
    """

    name: str
    reach: int | None = None
    is_standardised: bool = False
    is_of_edges: bool = False

    def reaches(self, weights: Array) -> Array:
        """Return where each error is cut off: sooner where the weight is lower."""
        scaled = weights.astype(np.uint16) * (self.reach or 0) + MOST_WEIGHT // 2
        return np.asarray(scaled // MOST_WEIGHT, _BYTE)


QUADRATIC = Distance("quadratic")
MATCH = Distance("match", reach=4)
TRUNCATED = Distance("truncated", reach=32)
CORRELATION = Distance("correlation", is_standardised=True)
WEIGHTED_CORRELATION = Distance("weighted-correlation", is_standardised=True)
EDGES = Distance("edges", is_standardised=True, is_of_edges=True)
DISTANCES = {
    d.name: d for d in (QUADRATIC, MATCH, TRUNCATED, CORRELATION, WEIGHTED_CORRELATION, EDGES)
}


def plain_weights(cues: Array, known: Mask | None) -> Array:
    """Return a weight for each element: the greatest where it is known, and 0 elsewhere."""
    return np.broadcast_to(np.uint8(MOST_WEIGHT) * (True if known is None else known), cues.shape)


def flood_weights(cues: Array, known: Mask | None) -> Array:
    """Return weights under which no value counts for more than a small share of its cue."""
    weights = np.empty(cues.shape, _BYTE)
    for number, cue in enumerate(cues):
        counts = np.bincount(cue if known is None else cue[known[number]], minlength=256)
        # Where every value floods, as in a two-valued cue, the rarest keeps its whole weight.
        allowed = max(_FLOOD * counts.sum(), counts[counts > 0].min())
        table = np.rint(MOST_WEIGHT * allowed / np.maximum(counts, allowed)).astype(_BYTE)
        table.take(cue, out=weights[number])
    return weights if known is None else weights * known


def _over(values: Array, low: float, high: float) -> Array:
    """Return floats or levels as bytes that run from `low` to `high`."""
    fractions = (np.clip(FRACTIONS.as_floats(values), low, high) - low) / (high - low)
    return FRACTIONS.convert(fractions, _BYTE)


class ByteRows:
    """Rows of bytes, and the distances to them."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows

    @cached_property
    def _own_moments(self) -> Array:
        blank = np.zeros((1, self.rows.shape[1]), _BYTE)
        return byte_sums(vectors.moments, self.rows, blank, blank + 1)[1:]

    def moments(self, cues: Array, weights: Array) -> "Moments":
        """Return the weighted moments of each cue with each row."""
        totals = weights.sum(axis=1, keepdims=True, dtype=np.float64).clip(1)
        if weights.min() == MOST_WEIGHT:
            sums = [*byte_sums(vectors.product, self.rows, cues), *self._own_moments]
            scale = 1 / MOST_WEIGHT
        else:
            sums, scale = list(byte_sums(vectors.moments, self.rows, cues, weights)), 1.0
        weighted = np.multiply(weights, cues, dtype=np.uint32)
        q, qq = (v.sum(axis=1, keepdims=True, dtype=np.uint64) for v in (weighted, weighted * cues))
        qx, x, xx = sums
        return Moments(qx, x, xx, q * scale, qq * scale, totals * scale, totals / MOST_WEIGHT)

    def distances(self, distance: Distance, cues: Array, weights: Array) -> Array:
        """Return the distance from each cue to each row."""
        if distance.reach is None:
            return self.moments(cues, weights).distances(distance)
        reaches = distance.reaches(weights)
        sums = byte_sums(vectors.clipped_absolute, self.rows, cues, *within(cues, reaches))[0]
        return np.asarray(sums / reaches.sum(axis=1, keepdims=True, dtype=np.float64))

    def terms(self, distance: Distance, cues: Array, weights: Array, rows: Array) -> Array:
        """Return what each element adds to the distance from each cue to its own one of `rows`."""
        patterns = self.rows[rows]
        if distance.reach is not None:
            errors = np.maximum(patterns, cues) - np.minimum(patterns, cues)
            return np.asarray(np.minimum(errors, distance.reaches(weights)), np.float32)
        q, x, w = (array.astype(np.float32) for array in (cues, patterns, weights))
        if distance.is_standardised:
            q, x = _standardised(q, w), _standardised(x, w)
        return np.asarray(w * np.square(q - x))


class Levels(ByteRows):
    """The distinct stored patterns as bytes.

    Attributes:
        rows: Those bytes.
        row_of: For each stored pattern, its row.
        first: For each row, the first stored pattern that has it.
    """

    def __init__(self, patterns: Array, shape: Shape) -> None:
        low, high = FRACTIONS.as_floats(np.array([patterns.min(), patterns.max()]))
        margin = (high - low) / 2
        self._span = (low - margin, high + margin) if 0 < high - low < _NARROW else None
        rows = np.ascontiguousarray(self.of(patterns))
        # A hash of each row finds the twins without sorting whole images.
        numbers: dict[bytes, int] = {}
        self.row_of = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows])
        self.first = np.unique(self.row_of, return_index=True)[1]
        super().__init__(rows if len(numbers) == len(rows) else rows[self.first])
        self._stride = rows.shape[1] // next((side for side in shape if side > 1), 1)

    def of(self, values: Array) -> Array:
        """Return floats or levels as bytes."""
        span = self._span
        return FRACTIONS.convert(values, _BYTE) if span is None else _over(values, *span)

    def unclipped(self, state: Array, known: Mask | None) -> Array | None:
        """Return a state as bytes over its own range, if stretching it like a pattern clips it."""
        if self._span is None:
            return None
        seen = FRACTIONS.as_floats(state if known is None else state[known])
        low, high = seen.min(), seen.max()
        is_clipped = low < self._span[0] or high > self._span[1]
        return _over(state, low, high) if is_clipped and low < high else None

    @cached_property
    def is_two_valued(self) -> bool:
        """Whether every pattern is black and white."""
        return all(map(is_two_valued, self.rows))

    def _steps(self, rows: Array) -> Array:
        """Return the step from each element to the one below it, about the middle byte."""
        above, below = rows[:, : -self._stride], rows[:, self._stride :]
        rises = np.minimum(np.maximum(above, below) - above, _STEEPEST)
        return np.asarray(128 + rises - np.minimum(np.maximum(above, below) - below, _STEEPEST))

    @cached_property
    def _edges(self) -> ByteRows:
        return ByteRows(self._steps(self.rows))

    def seen_by(
        self, distance: Distance, cues: Array, weights: Array
    ) -> tuple[ByteRows, Array, Array]:
        """Return the rows, the cues and the weights that a distance compares."""
        if not distance.is_of_edges or self.rows.shape[1] == 1:
            return self, cues, weights
        both = np.minimum(weights[:, : -self._stride], weights[:, self._stride :])
        return self._edges, self._steps(cues), both


@dataclass(frozen=True)
class Moments:
    """Weighted sums of cues q against rows x, which broadcast to `(cues, rows)`. They are exact."""

    qx: Array
    x: Array
    xx: Array
    q: Array
    qq: Array
    total: Array
    #: How many elements of full weight the weights are worth.
    count: Array

    @cached_property
    def correlations(self) -> Array:
        """Pearson's r, which is 0 where either side is flat."""
        mean = self.q / self.total
        spread = (self.xx - np.square(self.x) / self.total) * (self.qq - mean * self.q)
        return np.asarray((self.qx - mean * self.x) / np.sqrt(np.maximum(spread, 1.0)))

    def deviations(self, cue: int, rows: int | list[int]) -> Array:
        """Return by how many standard errors one cue correlates with some rows."""
        return np.asarray(self.correlations[cue, rows] * math.sqrt(self.count[cue, 0]))

    def distances(self, distance: Distance) -> Array:
        """Return the mean squared error, of fractions or of standardised values."""
        if distance.is_standardised:
            return np.asarray(np.maximum(2 - 2 * self.correlations, 0))
        return np.asarray((self.qq + self.xx - 2 * self.qx) / (self.total * 255**2))


def _standardised(values: Array, weights: Array) -> Array:
    shares = weights / weights.sum(axis=1, keepdims=True).clip(1)
    centred = values - np.vecdot(shares, values)[:, None]
    deviations = np.sqrt(np.vecdot(shares, np.square(centred)))
    return np.asarray(centred / np.maximum(deviations, 1e-2)[:, None])
