"""The test of confidence: does the winner alone explain the cue better than all else together?

A damaged copy is explained by its source, and what is left is noise. An image that merely resembles
the winner is explained as well by a mixture of *rivals*: the other patterns that are most like it,
the winner out of focus, and each element's neighbours in the cue itself. The last two need no other
pattern to be stored.

An explanation costs the nats that it takes to state it and its errors. The difference in cost is
the logarithm of the odds on the winner, and whatever the rivals explain of the winner's own errors
counts against it. Each kind of damage spoils some way of comparing, so the best of several counts.
"""

import math
from dataclasses import dataclass

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels import fits
from lattice_am.memories.potential.levels import CORRELATION, MATCH, Cues, Distance, Levels

#: The confidence below which recall warns.
DOUBTFUL = 0.5
#: Odds whose logarithm is greater than this, which are 150 to 1, need no second opinion.
SURE = 5.0
#: Fewer elements than this are too few to fit anything to.
FEWEST = 8
_RIVALS, _MOST_MIXED, _NEARER = 11, 6, 5
#: The winner must be this many nats ahead, and as many more ahead of noise and of mixtures.
MARGIN = 1.5
# A way of comparing that sets part of the cue aside misleads more easily, and needs this many more.
_PARTIAL = 10.0
# An element at which only a rival equals the cue outweighs this many at which only the winner does.
_AGAINST = 3


@dataclass(frozen=True)
class Evidence:
    """Gives the logarithm of the odds that cues are copies of their winners, rows of `levels`.

    Attributes:
        tried: How many candidates a winner is the best of. The best of k fits noise by log k nats.
        margin: The nats that are taken off all odds.
    """

    levels: Levels
    tried: int
    margin: float = MARGIN

    def of_equality(self, cues: Cues, winners: Array, others: Array) -> Array:
        """Count the elements that the winner has intact, against the runner-up and itself moved."""
        levels = self.levels
        jobs = np.c_[np.arange(len(winners)), levels.first[winners], levels.first[others]]
        view = levels.view(MATCH, cues, cues.floods)
        scores = fits.equalities(view, jobs, 2 * levels.strides[0], _AGAINST)
        scores[0, winners == others] = np.inf
        return np.asarray(scores.min(axis=0) - math.log(self.tried) - MARGIN - self.margin)

    def _costs(self, distance: Distance, cues: Cues, winners: Array, likeness: Array) -> Array:
        """Return the nats of noise, of the rivals, of the winner, and of what the winner leaves."""
        levels, numbers, rows = self.levels, np.arange(len(winners)), [winners]
        likeness = likeness.copy()
        for _ in range(min(_RIVALS, len(levels.rows) - 1)):
            likeness[numbers, rows[-1]] = -np.inf
            rows.append(likeness.argmax(axis=1))
        view = levels.view(
            distance, cues, cues.floods if distance.is_of_edges else cues.weights(distance)
        )
        jobs = np.c_[numbers, levels.first[np.transpose(rows)]]
        # Neighbours that touch would explain any smooth image, but little of its edges.
        costs = fits.mixtures(view, jobs, levels.strides, 2 - distance.is_of_edges, _MOST_MIXED)
        # Where the elements are too few to fit, nothing explains them better than noise.
        costs[:2, :, costs[1, 0] == np.inf] = 0.0
        noise, alone = costs[0, 0] - math.log(self.tried) - MARGIN, costs[1, 0]
        helped, mixed = costs[1:].min(axis=0)
        return np.array([noise, mixed - MARGIN, alone, alone - helped])

    def of_fit(self, distance: Distance, cues: Cues, winners: Array, likeness: Array) -> Array:
        """Fit what one of the three correlations compares, whose values are `likeness`."""
        noise, mixed, alone, left = self._costs(distance, cues, winners, likeness)
        margin = self.margin + _PARTIAL * (distance is not CORRELATION)
        return np.asarray(np.minimum(noise, mixed) - alone - left - margin)

    def of_nearness(self, cues: Cues, winners: Array, likeness: Array, squares: Array) -> Array:
        """Fit the values, given the quadratic distances to the winners and to the runners-up.

        A pattern may then also explain a cue just as it is, with no coefficient to pay for.
        """
        noise, mixed, alone, left = self._costs(CORRELATION, cues, winners, likeness)
        count = np.count_nonzero(cues.plain, axis=1)
        logs = [[math.log(error + 1e-300) for error in part] for part in squares * count]
        own, other = count / 2 * np.array(logs)
        odds = np.minimum(np.minimum(noise, mixed), other) - np.minimum(alone, own) - left
        # Where a few elements hold nearly all the variation, as in a table, some mixture fits any
        # cue. So the ratio of the errors also counts, as if there were just two elements.
        ratio = 2 * (np.minimum(noise, other) - own) / count - math.log(_NEARER)
        odds = np.where(other < np.inf, np.maximum(odds, ratio), odds)
        # Noise about a flat pattern is that pattern, unless the rivals surely find more in it.
        if_flat = np.maximum(odds, np.minimum(mixed - noise + SURE, other - own))
        odds = np.where(self.levels.deviations[winners] < 1e-3, if_flat, odds)
        odds = np.where(count < FEWEST, other - own, odds)
        return np.where((squares[0] == 0) & (squares[1] > 0), np.inf, odds - self.margin)
