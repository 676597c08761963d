"""The field of the distance that was chosen for one cue.

The cue may be made of two stored patterns, such as an object before another's background.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lattice_am.arrays import Array, Mask, Shape
from lattice_am.encoding import FRACTIONS
from lattice_am.kernels.distances import SQUARED, distances
from lattice_am.kernels.vectors import MOST_WEIGHT
from lattice_am.memories.potential.base import ROUNDING, Point, Potential
from lattice_am.memories.potential.choice import DOUBTFUL, Choice, choose, nearest
from lattice_am.memories.potential.kernel import Kernel
from lattice_am.memories.potential.levels import CORRELATION, QUADRATIC, TRUNCATED, Distance, Levels

# Errors are averaged over runs of this many elements, which evens out noise.
_RUN = 16
_FEWEST_RUNS = 8
# The part that is shown of the lesser pattern must be this many times as salient as the other's.
_MORE_SALIENT = 1.5
# Rounding to bytes can decide between two patterns unless one leads by more than this.
_SAFE_LEAD = 4.0
_MOST_RIVALS = 32
# A smaller difference between two distances is the rounding of a correlation.
_EXACT = 1e-13


@dataclass(frozen=True)
class ChosenField(Potential):
    """A field so narrow that the nearest pattern pulls alone, and one step reaches it.

    Attributes:
        cue: The cue, as bytes.
        winner: The nearest stored pattern.
        is_unclipped: Whether a state that leaves the patterns' range is read over its own.
    """

    levels: Levels
    choice: Choice
    cue: Array
    winner: int
    is_unclipped: bool

    @property
    def penalty_name(self) -> str:
        return self.choice.distance.name

    @property
    def confidence(self) -> float:
        return self.choice.confidence

    def _from_bytes(self, state: Array) -> Array:
        distance, weights = self.choice.distance, self.choice.weights[None]
        rows, *operands = self.levels.seen_by(distance, state[None], weights)
        return np.asarray(rows.distances(distance, *operands)[0, self.levels.row_of])

    def distances(self, state: Array) -> Array:
        state = np.clip(state, 0, 1)
        own = self.levels.unclipped(state, self.known) if self.is_unclipped else None
        return self._from_bytes(self.levels.of(state) if own is None else own)

    @cached_property
    def variance(self) -> float:
        """σ², under which no other pattern pulls at the cue, and none at the winner."""
        at_cue, at_winner = map(self._from_bytes, (self.cue, self.levels.rows[self.choice.row]))
        # Patterns that tie with the winner must not add up to a deeper well than its own.
        margins = np.r_[at_cue - at_cue.min(), at_cue.min() / len(at_cue), at_winner]
        least = margins[margins > _EXACT].min(initial=1.0)
        return float(least / self.kernel.reach(least))

    def at(self, values: Array) -> Point:
        is_there = self.is_within(values, self.patterns[self.winner], ROUNDING)
        return Point(self, values, self.winner if is_there else None)

    def mean(self, state: Array, distances: Array) -> Array:
        return self.as_state(self.patterns[self.winner])

    def step(self, point: Point) -> Point | None:
        return Point(self, self.patterns[self.winner], self.winner) if point.index is None else None


class Chooser:
    """Gives each cue the field of its own distance.

    Args:
        patterns: One to a row, as floats or levels.
        saliency: Gives the flat map of a pattern, if the patterns have saliency.
        only: The distance to use whatever the cue, or `None` to choose.
    """

    def __init__(
        self,
        patterns: Array,
        shape: Shape,
        kernel: Kernel,
        saliency: Callable[[int], Array] | None,
        only: Distance | None,
    ) -> None:
        self.levels = Levels(patterns, shape)
        self._patterns, self._kernel, self._saliency, self._only = patterns, kernel, saliency, only

    def fields(self, cues: Array, known: Mask | None) -> list[ChosenField | None]:
        """Return a field for each row, or `None` where gray patterns tie and none is nearest."""
        levels, rows = self.levels, self.levels.of(cues)
        fields: list[ChosenField | None] = []
        for number, choice in enumerate(choose(levels, rows, known, self._only)):
            if self._saliency is not None and self._only is None:
                choice = foreground(levels, rows[number], choice, self._saliency_of)
            row, seen = rows[number], None if known is None else known[number]
            if again := self._unclipped(choice, cues[number], seen):
                choice, row = again
            winner = int(levels.first[choice.row])
            if cues.itemsize > 1 or self._patterns.itemsize > 1:
                choice, winner = self._exactly(choice, cues[number], seen)
            is_tie = choice.distance is QUADRATIC and choice.nearest == choice.second
            field = ChosenField(
                self._patterns, self._kernel, seen, levels, choice, row, winner, bool(again)
            )
            fields.append(None if is_tie and not levels.is_two_valued else field)
        return fields

    def _unclipped(
        self, choice: Choice, cue: Array, known: Mask | None
    ) -> tuple[Choice, Array] | None:
        """Try a doubtful cue again by its shape alone, if it leaves the range of faint patterns."""
        distance = self._only or CORRELATION
        if choice.confidence >= DOUBTFUL or not distance.is_standardised:
            return None
        if (row := self.levels.unclipped(cue, known)) is None:
            return None
        [other] = choose(self.levels, row[None], None if known is None else known[None], distance)
        return (other, row) if other.confidence > choice.confidence else None

    def _saliency_of(self, row: int) -> Array:
        assert self._saliency is not None
        return self._saliency(self.levels.first[row])

    def _exactly(self, choice: Choice, cue: Array, known: Mask | None) -> tuple[Choice, int]:
        """Name the winner by the values themselves, where bytes may not tell the patterns apart."""
        levels, rows = self.levels, np.array([choice.row])
        is_gray_quadratic = choice.distance is QUADRATIC and not levels.is_two_valued
        is_near_tie = is_gray_quadratic and choice.lead < _SAFE_LEAD
        if is_near_tie:
            rough = levels.distances(QUADRATIC, levels.of(cue[None]), choice.weights[None])[0]
            rows = np.argsort(rough, kind="stable")[:_MOST_RIVALS]
        rivals = np.flatnonzero(np.isin(levels.row_of, rows))
        if len(rivals) == 1:
            return choice, int(rivals[0])
        patterns = FRACTIONS.as_floats(self._patterns[rivals])
        seen = None if known is None else known[None]
        exact = distances(SQUARED, FRACTIONS.as_floats(cue[None]), patterns, seen)[0]
        least, best = exact.min(), exact.argmin()
        if is_near_tie:
            second = exact[(patterns != patterns[best]).any(axis=1)].min(initial=np.inf)
            # Bytes may have missed that the cue is all but one pattern, or exactly between two.
            confidence = choice.confidence * (least < second)
            if 5 * least < second < np.inf:
                confidence = max(confidence, 1 - least / second)
            row = int(levels.row_of[rivals[best]])
            choice = replace(choice, row=row, nearest=least, second=second, confidence=confidence)
        return choice, int(rivals[best])


def foreground(
    levels: Levels, cue: Array, choice: Choice, saliency: Callable[[int], Array]
) -> Choice:
    """Return the choice of the pattern whose salient part the cue shows, if it shows two.

    Args:
        levels: The patterns.
        cue: The cue, as bytes.
        choice: The pattern that explains most of it.
        saliency: Gives the flat map of a row of `levels`.
    """
    size = len(cue) - len(cue) % _RUN

    def by_runs(values: Array) -> Array:
        return np.asarray(values[:size].reshape(-1, _RUN) @ np.full(_RUN, 1 / _RUN, np.float32))

    def errors(of: Choice) -> Array:
        return by_runs(np.maximum(cue, row := levels.rows[of.row]) - np.minimum(cue, row))

    first, counts = errors(choice), by_runs(choice.weights) > MOST_WEIGHT / 2
    if (count := np.count_nonzero(counts)) < 2 * _FEWEST_RUNS:
        return choice
    # What the best tenth of the runs exceed by this much is no longer noise on the same pattern.
    far = 2 * np.partition(first[counts], count // 10)[count // 10] + 8
    rest = (first > far) & counts
    area, touching = np.count_nonzero(rest), np.count_nonzero(rest[1:] & rest[:-1])
    # Scattered errors are noise, and are not worth another pass over the patterns.
    if area < _FEWEST_RUNS or 3 * touching < area * (1 + 2 * area / count):
        return choice
    weights = choice.weights * np.pad(np.repeat(rest, _RUN), (0, len(cue) - size))
    [other] = nearest(levels, TRUNCATED, cue[None], weights[None])
    own = ((second := errors(other)) > far) & counts & ~rest
    if np.count_nonzero(own) < _FEWEST_RUNS:
        return choice
    # The other pattern must fit its part about as well as the first fits its own, and far better
    # than the first would under another contrast.
    row, fit = levels.rows[choice.row], np.quantile(second[rest], 0.3)
    if fit > 1.2 * np.median(first[own]) + 2:
        return choice
    design = np.column_stack([row, np.ones(len(row))])
    line = np.linalg.lstsq(design[weights > 0], cue[weights > 0])[0]
    if fit > 0.75 * np.quantile(by_runs(np.abs(cue - design @ line))[rest], 0.3):
        return choice

    def salience(of: Choice, part: Mask) -> float:
        values = by_runs(saliency(of.row))
        return float(values[part].mean() / values.mean())

    return other if salience(other, rest) > _MORE_SALIENT * salience(choice, own) else choice
