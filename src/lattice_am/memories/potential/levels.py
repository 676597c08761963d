"""The distances that the default field chooses from, in levels from 0 to 255.

Values that are rounded to bytes screen all the patterns. Those that come near are then measured by
the values themselves.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lattice_am.arrays import Array, DType, Mask, Shape
from lattice_am.encoding import FRACTIONS, full_scale, is_two_valued
from lattice_am.kernels import vectors
from lattice_am.kernels.distances import byte_sums, within
from lattice_am.kernels.fits import STEEPEST, View
from lattice_am.kernels.mixtures import Grid
from lattice_am.kernels.vectors import MOST_WEIGHT
from lattice_am.memories.potential.base import FARTHEST

_BYTE = np.dtype(np.uint8)
# A value floods a cue once it fills more than this share of it, and more elements than chance does.
_FLOOD, _BY_CHANCE = 1 / 50, 4
# Patterns that span less of [0, 1] than this are stretched, or they would share a few levels.
_NARROW = 1 / 4
_SQUARES = np.rint(np.arange(MOST_WEIGHT + 1) ** 2 / MOST_WEIGHT).astype(_BYTE)


@dataclass(frozen=True)
class Distance:
    """A weighted mean over the elements, of the absolute or the squared error.

    Attributes:
        reach: The error, in levels, at which an absolute error is cut off; 0 if it is squared.
        is_standardised: Whether each side is first brought to zero mean and unit variance.
        is_of_edges: Whether it compares the step from each element to the one below it.
    """

    name: str
    reach: int = 0
    is_standardised: bool = False
    is_of_edges: bool = False


QUADRATIC = Distance("quadratic")
MATCH = Distance("match", reach=4)
TRUNCATED = Distance("truncated", reach=32)
CORRELATION = Distance("correlation", is_standardised=True)
WEIGHTED_CORRELATION = Distance("weighted-correlation", is_standardised=True)
EDGES = Distance("edges", is_standardised=True, is_of_edges=True)
DISTANCES = {
    d.name: d for d in (QUADRATIC, MATCH, TRUNCATED, CORRELATION, WEIGHTED_CORRELATION, EDGES)
}


class Cues(NamedTuple):
    """Cues in levels, one to a row.

    Attributes:
        values: Floats.
        rounded: The nearest bytes.
        stretched: The same; but a cue that they would clip or flatten runs over its own range.
        plain: A weight for each element: the greatest where it is known, and 0 elsewhere.
        floods: Weights under which no value counts for more than a small share of its cue.
        are_bytes: Whether rounding has changed neither them nor the patterns.
    """

    values: Array
    rounded: Array
    stretched: Array
    plain: Array
    floods: Array
    are_bytes: bool

    def weights(self, distance: Distance) -> Array:
        """Return a distance's weights. Flood weights scale errors, and square with them."""
        if distance is WEIGHTED_CORRELATION:
            return _SQUARES.take(self.floods)
        return self.floods if distance.reach else self.plain

    def take(self, numbers: Array | list[int]) -> "Cues":
        """Return some of them."""
        # A run of them is a view, and costs no copy.
        is_run = (np.diff(numbers) == 1).all()
        some = slice(numbers[0], numbers[-1] + 1) if is_run else numbers
        return Cues._make((*(part[some] for part in self[:5]), self.are_bytes))


def parts(count: int, size: int) -> list[slice]:
    """Cut `count` rows of this size into parts that fit the cache."""
    height = max(1, 2**18 // size)
    return [slice(start, start + height) for start in range(0, count, height)]


def _flood_weights(cues: Array, known: Mask | None) -> Array:
    weights = np.empty(cues.shape, _BYTE)
    for number, cue in enumerate(cues):
        counts = np.bincount(cue if known is None else cue[known[number]], minlength=256)
        # Where every value floods, as in a two-valued cue, the rarest keeps its whole weight.
        allowed = max(_FLOOD * counts.sum(), _BY_CHANCE, counts[counts > 0].min())
        table = np.rint(MOST_WEIGHT * allowed / np.maximum(counts, allowed)).astype(_BYTE)
        table.take(cue, out=weights[number])
    return weights if known is None else weights * known


def _rounded(levels: Array) -> Array:
    clipped = np.clip(levels, 0, 255)
    return np.asarray(np.rint(clipped, out=clipped), _BYTE)


class ByteRows:
    """Rows of bytes, and the distances to them."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows

    @cached_property
    def _own_moments(self) -> Array:
        blank = np.zeros((1, self.rows.shape[1]), _BYTE)
        return byte_sums(vectors.moments, self.rows, blank, blank + 1)[1:]

    @cached_property
    def deviations(self) -> Array:
        """The standard deviation of each row."""
        mean, square = self._own_moments[:, 0] / self.rows.shape[1]
        return np.asarray(np.sqrt(np.maximum(square - mean**2, 1e-12)))

    def compare(self, cues: Array, weights: Array) -> tuple[Array, Array]:
        """Return the mean squared error and Pearson's r of each cue with each row."""
        if weights.min() == MOST_WEIGHT:
            plain = *byte_sums(vectors.product, self.rows, cues), *self._own_moments
            sums = [MOST_WEIGHT * part for part in plain]
        else:
            sums = list(byte_sums(vectors.moments, self.rows, cues, weights))
        weighted = np.multiply(weights, cues, dtype=np.uint32)
        total, q, qq = (
            part.sum(axis=1, keepdims=True, dtype=np.uint64).astype(np.float64)
            for part in (weights, weighted, weighted * cues)
        )
        (qx, x, xx), total = sums, total.clip(1)
        # Where either side is flat, r is 0.
        spread = np.sqrt(np.maximum((xx - x * x / total) * (qq - q * q / total), 1.0))
        return (qq + xx - 2 * qx) / total, ((qx - q * x / total) / spread).clip(max=1)

    def distances(self, distance: Distance, cues: Array, weights: Array) -> Array:
        """Return the distance from each cue to each row."""
        if not distance.reach:
            squares, correlations = self.compare(cues, weights)
            return 2 - 2 * correlations if distance.is_standardised else squares
        # An error is cut off sooner where its weight is lower.
        reaches = (weights.astype(np.uint16) * distance.reach + MOST_WEIGHT // 2) // MOST_WEIGHT
        bounds = within(cues, reaches.astype(_BYTE))
        sums = byte_sums(vectors.clipped_absolute, self.rows, cues, *bounds)[0]
        return np.asarray(sums / reaches.sum(axis=1, keepdims=True, dtype=np.float64))


class Levels(ByteRows):
    """The distinct stored patterns.

    Args:
        patterns: Fractions, one to a row, as floats or levels.
        shape: The shape of one.

    Attributes:
        rows: Those that are distinct, as bytes.
        row_of: For each stored pattern, its row.
        first: For each row, the first stored pattern that has it.
        grid: Where the elements lie.
        stride: How far from an element the one below it lies in a row.
    """

    def __init__(self, patterns: Array, shape: Shape) -> None:
        self.patterns, self.shape = patterns, shape
        low, high = FRACTIONS.as_floats(np.array([patterns.min(), patterns.max()]))
        self._low, self._unit = 0.0, 255.0
        if 0 < high - low < _NARROW:
            self._low, self._unit = low - (high - low) / 2, 128 / max(high - low, 1e-300)
        self._are_bytes = patterns.dtype == _BYTE and self._unit == 255
        # A hash of each row finds the twins without sorting whole images. Adding 0 turns −0 to 0.
        numbers: dict[bytes, int] = {}
        keys = ((pattern + 0).tobytes() for pattern in patterns)
        self.row_of = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        self.first = np.unique(self.row_of, return_index=True)[1]
        rows = patterns if self._are_bytes else _rounded(self.as_levels(patterns))
        super().__init__(rows if len(numbers) == len(rows) else rows[self.first])
        self.grid = Grid.of(shape)
        self.stride = int(self.grid.strides[0])

    def _scale(self, dtype: DType) -> tuple[float, float]:
        return float(self._low * full_scale(dtype)), float(self._unit / full_scale(dtype))

    def as_levels(self, fractions: Array) -> Array:
        """Return floats or levels of any dtype as unrounded levels of these rows."""
        low, unit = self._scale(fractions.dtype)
        with np.errstate(over="ignore"):
            return np.multiply(fractions - np.float64(low) if low else fractions, np.float64(unit))

    def read(self, cues: Array, known: Mask | None) -> Cues:
        """Return rows of floats or levels as cues."""
        if known is not None:
            # An unknown element takes a known value, which leaves the cue's range as it is.
            cues = np.where(known, cues, np.take_along_axis(cues, known.argmax(1)[:, None], 1))
        values, rounded, stretched = self.as_levels(cues), cues, cues
        if not (are_bytes := self._are_bytes and cues.dtype == _BYTE):
            rounded = stretched = _rounded(values.clip(-FARTHEST, FARTHEST, out=values))
            low, span = values.min(axis=1, keepdims=True), np.ptp(values, axis=1, keepdims=True)
            is_lost = ((low < 0) | (low + span > 255) | (span < 255 * _NARROW)) & (span > 0)
            if (lost := is_lost[:, 0]).any():
                stretched = rounded.copy()
                stretched[lost] = _rounded((values[lost] - low[lost]) / span[lost] * 255)
        plain = np.full(cues.shape, MOST_WEIGHT, _BYTE) * (True if known is None else known)
        return Cues(values, rounded, stretched, plain, _flood_weights(rounded, known), are_bytes)

    @cached_property
    def is_two_valued(self) -> bool:
        """Whether every pattern is black and white."""
        return all(map(is_two_valued, self.patterns))

    def _steps(self, rows: Array) -> Array:
        """Return the step from each element to the one below it, about the middle byte."""
        above, below = rows[:, : -self.stride], rows[:, self.stride :]
        rises = np.minimum(np.maximum(above, below) - above, STEEPEST)
        return np.asarray(128 + rises - np.minimum(np.maximum(above, below) - below, STEEPEST))

    @cached_property
    def edges(self) -> ByteRows:
        """The steps of the rows."""
        return ByteRows(self._steps(self.rows))

    def view(self, distance: Distance, cues: Cues, weights: Array) -> View:
        """Return the unrounded values that a distance compares; `first` numbers their rows."""
        stride = self.stride if distance.is_of_edges and self.rows.shape[1] > 1 else 0
        both = np.minimum(weights[:, :-stride], weights[:, stride:]) if stride else weights
        return View(cues.values, both, self.patterns, (*self._scale(self.patterns.dtype), stride))

    def screen(
        self, distance: Distance, cues: Cues, weights: Array
    ) -> tuple[ByteRows, Array, Array]:
        """Return the bytes that it screens by: the rows, the cues and their weights."""
        rounded = cues.stretched if distance.is_standardised else cues.rounded
        if (view := self.view(distance, cues, weights)).scale[2]:
            return self.edges, self._steps(rounded), view.weights
        return self, rounded, weights
