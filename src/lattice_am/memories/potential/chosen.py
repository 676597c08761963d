"""The field of the distance that was chosen for one cue.

The cue may be made of two stored patterns, such as an object before another's background.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.kernels import progress
from lattice_am.kernels.vectors import MOST_WEIGHT
from lattice_am.memories.potential.base import ROUNDING, Point, Potential
from lattice_am.memories.potential.choice import Choice, choose, nearest
from lattice_am.memories.potential.confidence import SURE, Evidence
from lattice_am.memories.potential.kernel import Kernel
from lattice_am.memories.potential.levels import QUADRATIC, TRUNCATED, Cues, Distance, Levels, parts
from lattice_am.memories.potential.motion import Motion, Search

# Errors are averaged over runs of this many elements, which evens out noise.
_RUN = 16
_FEWEST_RUNS = 8
# The part that is shown of the lesser pattern must be this many times as salient as the other's.
_MORE_SALIENT = 1.5
# A smaller difference between two distances is the rounding of a correlation.
_EXACT = 1e-13


@dataclass(frozen=True)
class ChosenField(Potential):
    """A field so narrow that the nearest pattern pulls alone, and one step reaches it.

    Attributes:
        cue: The cue, as floats or levels.
        motion: How the cue had been moved, if it had.
    """

    levels: Levels
    choice: Choice
    cue: Array
    motion: Motion | None

    @property
    def winner(self) -> int:
        """The stored pattern that was chosen."""
        return int(self.levels.first[self.choice.row])

    @property
    def penalty_name(self) -> str:
        return self.choice.distance.name

    @property
    def confidence(self) -> float:
        return (1 + math.tanh(self.choice.odds / 2)) / 2

    def distances(self, state: Array) -> Array:
        levels, distance = self.levels, self.choice.distance
        cues = levels.read(state[None], None if self.known is None else self.known[None])
        if is_winner := self.at(state).index is not None:
            cues = cues._replace(stretched=cues.rounded)
        rows, *operands = levels.screen(distance, cues, self.choice.weights[None])
        found = rows.distances(distance, *operands)[0]
        if is_winner:
            # A pattern whose levels are all one correlates with nothing, not even itself.
            found[self.choice.row] = 0
        return np.asarray(found[levels.row_of])

    @cached_property
    def variance(self) -> float:
        """σ², under which no other pattern pulls at the cue, and none at the winner."""
        at_cue, at_winner = map(self.distances, (self.cue, self.patterns[self.winner]))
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


@dataclass(frozen=True)
class Chooser:
    """Gives each cue the field of its own distance.

    Attributes:
        saliency: Gives the flat map of a pattern, if the patterns have saliency.
        only: The distance to use whatever the cue, or `None` to choose.
        search: Looks for the motion of a doubtful cue, if that is to be done.
    """

    levels: Levels
    kernel: Kernel
    saliency: Callable[[int], Array] | None
    only: Distance | None
    search: Search | None

    def fields(self, cues: Array, known: Mask | None) -> list[ChosenField | None]:
        """Return a field for each row, or `None` where gray patterns tie and none is nearest."""
        levels, fields = self.levels, []
        with progress.task("recalling", len(cues)) as advance:
            for part in parts(len(cues), max(levels.rows.shape)):
                seen = None if known is None else known[part]
                read = levels.read(cues[part], seen)
                for n, choice in enumerate(
                    choose(Evidence(levels, len(levels.rows)), read, self.only)
                ):
                    cue, mask = read.take([n]), None if seen is None else seen[n]
                    fields.append(self._field(cues[part][n], mask, cue, choice))
                    advance(1)
        return fields

    def _field(
        self, given: Array, known: Mask | None, cue: Cues, choice: Choice
    ) -> ChosenField | None:
        levels, motion, first = self.levels, None, choice.row
        is_tie = choice.distance is QUADRATIC and choice.nearest == choice.second
        if is_tie and not levels.is_two_valued:
            return None
        if self.saliency is not None and self.only is None:
            choice = foreground(levels, cue, choice, self.saliency)
        # A cue that shows two stored patterns where they lie has not been moved.
        if self.search is not None and choice.row == first:
            choice, motion = self.search.undo(cue, choice, self.only)
        return ChosenField(levels.patterns, self.kernel, known, levels, choice, given, motion)


def foreground(
    levels: Levels, cues: Cues, choice: Choice, saliency: Callable[[int], Array]
) -> Choice:
    """Return the choice of the pattern whose salient part the cue shows, if it shows two.

    Args:
        levels: The patterns.
        cues: The one cue.
        choice: The pattern that explains most of it.
        saliency: Gives the flat map of a stored pattern.
    """
    cue = cues.rounded[0]
    size = len(cue) - len(cue) % _RUN

    def by_runs(values: Array) -> Array:
        return np.asarray(values[:size].reshape(-1, _RUN) @ np.full(_RUN, 1 / _RUN, np.float32))

    def errors(of: Choice) -> Array:
        return by_runs(np.maximum(cue, row := levels.rows[of.row]) - np.minimum(cue, row))

    first, counts = errors(choice), by_runs(cues.floods[0]) > MOST_WEIGHT / 2
    if (count := np.count_nonzero(counts)) < 2 * _FEWEST_RUNS:
        return choice
    # What the best tenth of the runs exceed by this much is no longer noise on the same pattern.
    far = 2 * np.partition(first[counts], count // 10)[count // 10] + 8
    rest = (first > far) & counts
    area, touching = np.count_nonzero(rest), np.count_nonzero(rest[1:] & rest[:-1])
    # Scattered errors are noise, and are not worth another pass over the patterns.
    if area < _FEWEST_RUNS or 3 * touching < area * (1 + 2 * area / count):
        return choice
    weights = cues.floods[0] * np.pad(np.repeat(rest, _RUN), (0, len(cue) - size))
    [other] = nearest(levels, TRUNCATED, cues, weights[None])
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
        values = by_runs(saliency(levels.first[of.row]))
        return float(values[part].mean() / values.mean())

    weights = weights * (np.maximum(cue, row) - np.minimum(cue, row) > far)
    if not weights.any() or salience(other, rest) <= _MORE_SALIENT * salience(choice, own):
        return choice
    # A plain cover is near any pattern that is plain there, but is no copy of it.
    part = cues._replace(plain=cues.plain * (weights > 0), floods=weights[None])
    [other] = choose(Evidence(levels, len(levels.rows)), part, TRUNCATED)
    return other if other.odds >= SURE else choice
