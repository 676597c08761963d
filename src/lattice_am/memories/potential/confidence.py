"""The test of confidence: does the winner alone explain the cue better than all else together?

A damaged copy is explained by its source, and what is left is noise. An image that merely resembles
the winner is explained as well by a mixture of *rivals*: the other patterns that are most like it,
the winner out of focus, and each element's neighbours in the cue itself. The last two need no other
pattern to be stored.

An explanation costs the nats that it takes to state it and its errors. The difference in cost is
the logarithm of the odds on the winner. Whatever the rivals, or a slight motion, explain of the
winner's own errors counts against it. Each kind of damage spoils some way of comparing, so the best
of several counts.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels import fits, mixtures
from lattice_am.kernels.vectors import MOST_WEIGHT
from lattice_am.memories.potential.levels import (
    CORRELATION,
    MATCH,
    TRUNCATED,
    WEIGHTED_CORRELATION,
    Cues,
    Distance,
    Levels,
)

#: The confidence below which recall warns.
DOUBTFUL = 0.5
#: Odds whose logarithm is greater than this, which are 150 to 1, need no second opinion.
SURE = 5.0
#: Fewer elements than this are too few to fit anything to.
FEWEST = 8
_RIVALS, _NEARER = 11, 3
#: The winner must be this many nats ahead, and as many more ahead of noise and of mixtures.
MARGIN = 1.5
# A way of comparing that sets part of the cue aside misleads more easily, and needs this many more.
_PARTIAL = 10.0
# What speaks for the rivals outweighs this many times as much that speaks for the winner.
_AGAINST = 3

#: For each cue: the logarithm of the odds, and the nats that its winner gains by a slight motion.
Verdicts: TypeAlias = tuple[Array, Array]


def flattery(count: Any) -> Any:
    """Return the price, in nats, of a liberty taken in fitting this many elements.

    Any pattern fits better if it may be moved, or blurred, or held to the part that it fits best.
    """
    return 3 * np.sqrt(count)


@dataclass(frozen=True)
class Evidence:
    """Tests whether cues are copies of their winners, which are rows of `levels`.

    Attributes:
        tried: How many candidates a winner is the best of. The best of k fits noise by log k nats.
        margin: The nats that are taken off all odds.
        are_moved: Whether the rows were laid on the cue, so that a motion speaks against none.
    """

    levels: Levels
    tried: int
    margin: float = MARGIN
    are_moved: bool = False

    def of_equality(self, cues: Cues, winners: Array, others: Array) -> Verdicts:
        """Count the elements that the winner has intact, against the runner-up and itself moved."""
        levels = self.levels
        jobs = np.c_[np.arange(len(winners)), levels.first[winners], levels.first[others]]
        view = levels.view(MATCH, cues, cues.floods)
        scores = fits.equalities(view, jobs, 2 * levels.stride, _AGAINST)
        scores[0, winners == others] = np.inf
        odds = scores.min(axis=0) - math.log(self.tried) - MARGIN - self.margin
        return odds, np.zeros_like(odds)

    def _costs(
        self, distance: Distance, cues: Cues, weights: Array, winners: Array, likeness: Array
    ) -> mixtures.Costs:
        levels, numbers, rows = self.levels, np.arange(len(winners)), [winners]
        likeness = likeness.copy()
        for _ in range(min(_RIVALS, len(levels.rows) - 1)):
            likeness[numbers, rows[-1]] = -np.inf
            rows.append(likeness.argmax(axis=1))
        view, jobs = levels.view(distance, cues, weights), levels.first[np.transpose(rows)]
        # Neighbours that touch would explain any smooth image, but little of its edges.
        reach = 1 if distance.is_of_edges else 2
        return mixtures.costs(view, np.c_[numbers, jobs], levels.grid, reach, self.are_moved)

    def _odds(
        self, costs: mixtures.Costs, weights: Array, own: Any = np.inf, other: Any = np.inf
    ) -> Array:
        """Weigh the winner, as it is or altered, against the best explanation without it."""
        noise = np.minimum(costs.noise - math.log(self.tried) - MARGIN, other)
        plain = np.minimum(noise, costs.vague - MARGIN) - np.minimum(costs.plain, own)
        plain -= _AGAINST * (costs.plain - costs.plain_helped)
        altered = np.minimum(noise, costs.rivals - MARGIN) - costs.altered
        altered -= flattery(weights.sum(axis=1) / MOST_WEIGHT)
        altered -= _AGAINST * (costs.altered - costs.altered_helped)
        return np.asarray(np.where(costs.plain < costs.noise, np.maximum(plain, altered), plain))

    def _uncovered(self, cues: Cues, winners: Array) -> Array:
        """Return weights for the regions in which the winner's errors are below their mean.

        Where values are few, such regions may have no error by chance. So equal elements are left
        to `of_equality`.
        """
        rows, known = self.levels.rows[winners], cues.plain > 0
        errors = np.maximum(rows, cues.rounded) - np.minimum(rows, cues.rounded)
        errors = np.minimum(errors, TRUNCATED.reach) * known
        mean = (errors.sum(axis=1) / known.sum(axis=1)).astype(np.float32)[:, None]
        is_clear = mixtures.smoothed((errors - mean) * known, self.levels.grid) <= 0
        return np.asarray(cues.weights(WEIGHTED_CORRELATION) * (is_clear & (errors > 0)))

    def of_fit(self, distance: Distance, cues: Cues, winners: Array, likeness: Array) -> Verdicts:
        """Fit what a distance compares; each row's `likeness` to a cue picks the rivals."""
        weights = cues.floods if distance.is_of_edges else cues.weights(distance)
        margin = np.full(len(winners), self.margin)
        if distance is TRUNCATED:
            weights = self._uncovered(cues, winners)
            likeness = self.levels.compare(cues.stretched, weights)[1]
            margin += flattery(np.count_nonzero(cues.plain, axis=1))
        margin += _PARTIAL * (distance.is_of_edges | (weights != cues.plain).any(axis=1))
        costs = self._costs(distance, cues, weights, winners, likeness)
        return self._odds(costs, weights) - margin, costs.altered - costs.moved

    def of_nearness(self, cues: Cues, winners: Array, likeness: Array, squares: Array) -> Verdicts:
        """Fit the values, given the quadratic distances to the winners and to the runners-up.

        A pattern may then also explain a cue just as it is, with no coefficient to pay for.
        """
        costs = self._costs(CORRELATION, cues, cues.plain, winners, likeness)
        count = np.count_nonzero(cues.plain, axis=1)
        logs = [[math.log(error + 1e-300) for error in part] for part in squares * count]
        own, other = count / 2 * np.array(logs)
        odds = self._odds(costs, cues.plain, own, other)
        # Where a few elements hold nearly all the variation, as in a table, some mixture fits any
        # cue. So the ratio of the errors also counts, as if there were just two elements.
        noise = costs.noise - math.log(self.tried) - MARGIN
        ratio = 2 * (np.minimum(noise, other) - own) / count - math.log(_NEARER)
        odds = np.where(other < np.inf, np.maximum(odds, ratio), odds)
        # Noise about a flat pattern is that pattern, unless the rivals surely find more in it.
        if_flat = np.maximum(odds, np.minimum(costs.rivals - MARGIN - noise + SURE, other - own))
        odds = np.where(self.levels.deviations[winners] < 1e-3, if_flat, odds)
        odds = np.where(count < FEWEST, other - own, odds)
        odds = np.where((squares[0] == 0) & (squares[1] > 0), np.inf, odds - self.margin)
        return odds, costs.altered - costs.moved
