"""Choosing the distance: for each cue, the one under which a stored pattern stands out.

Each distance names its nearest pattern and the runner-up. With e_i the runner-up's term less the
winner's at element i, the *lead* Σ e_i / √(Σ e_i²) says by how many standard errors the winner is
ahead. It needs no scale, so the leads of all the distances that name one pattern can be added, and
the pattern with the greatest sum is chosen.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.encoding import is_two_valued
from lattice_am.kernels.vectors import MOST_WEIGHT
from lattice_am.memories.potential.levels import (
    CORRELATION,
    EDGES,
    MATCH,
    QUADRATIC,
    TRUNCATED,
    WEIGHTED_CORRELATION,
    Distance,
    Levels,
    flood_weights,
    plain_weights,
)

#: The confidence below which recall warns.
DOUBTFUL = 0.5
#: Fewer elements than this cannot show what kind of damage they have had.
FEWEST = 16
# More standard errors than chance gives, even to the best of many patterns.
_PLAINLY = 6
# The plain distance starts this far ahead, over the number of elements: few of them mislead easily.
_HEAD_START = 100
# Neighbouring elements err together, so confidence counts this many runs of them as independent.
_RUNS = 32
# Cues are taken a few at a time, so that the arrays of their terms stay in cache.
_ELEMENTS_AT_ONCE = 2**19


@dataclass(frozen=True)
class Choice:
    """A distance for one cue, and the pattern that is nearest under it.

    Attributes:
        weights: The weight that the distance gives each element.
        row: The nearest row of `Levels`.
        nearest: The distance to it.
        second: The distance to the runner-up.
        lead: How many standard errors it is ahead of the runner-up.
        confidence: From 0 to 1, how clearly it stands out.
    """

    distance: Distance
    weights: Array
    row: int
    nearest: float
    second: float
    lead: float
    confidence: float


def _lead(gains: Array) -> Array:
    return np.asarray(gains.sum(axis=1).clip(0) / np.sqrt(np.vecdot(gains, gains) + 1e-12))


def nearest(
    levels: Levels, distance: Distance, cues: Array, weights: Array, distances: Array | None = None
) -> list[Choice]:
    """Return what one distance makes of each cue; `distances`, if they are known, are used up."""
    rows, cues, counted = levels.seen_by(distance, cues, weights)
    if distances is None:
        distances = rows.distances(distance, cues, counted)
    numbers, best = np.arange(len(cues)), distances.argmin(axis=1)
    least, distances[numbers, best] = distances[numbers, best], np.inf
    other = distances.argmin(axis=1)
    second = distances[numbers, other]
    gains = rows.terms(distance, cues, counted, other)
    gains -= rows.terms(distance, cues, counted, best)
    by_runs = np.add.reduceat(gains, np.unique(np.arange(_RUNS) * gains.shape[1] // _RUNS), axis=1)
    margin = 1 - np.divide(least, second, out=np.ones(len(cues)), where=second > 0)
    confidence = np.maximum(-np.expm1(-np.square(_lead(by_runs))), margin)
    found = (part.tolist() for part in (best, least, second, _lead(gains), confidence))
    return [Choice(distance, *parts) for parts in zip(weights, *found, strict=True)]


def _is_decisive(match: Choice) -> bool:
    """Tell whether so much of a cue is intact that no other distance need be tried."""
    return match.lead > _PLAINLY and 1 - match.nearest > max(0.15, 3 * (1 - match.second))


def _vote(choices: list[Choice], deviations: Array, count: int) -> Choice:
    """Return the best choice of the pattern that leads most; the first choice is the plain one."""
    votes = dict.fromkeys((choice.row for choice in choices), 0.0)
    votes[choices[0].row] = _HEAD_START / count
    # A pattern may be near only in brightness, while another plainly has the cue's shape.
    most = deviations.max(axis=1, keepdims=True)
    is_unlike = (deviations < most / 2).all(axis=0) & (most.max() > _PLAINLY)
    for choice, weight in zip(choices, np.where(is_unlike, 0.1, 1), strict=True):
        votes[choice.row] += weight * choice.lead
    row = max(votes, key=votes.__getitem__)
    agreeing = [choice for choice in choices if choice.row == row]
    best = max(agreeing, key=lambda choice: choice.lead)
    return replace(best, confidence=max(choice.confidence for choice in agreeing))


def _log_likelihood(*counts: int) -> float:
    return sum(count * math.log(count / sum(counts)) for count in counts if count)


def _two_valued(levels: Levels, cue: Array, choices: list[Choice]) -> Choice:
    """Keep to Hamming's distance, the best for flips, unless errors of one sign fit far better."""
    known = choices[0].weights > 0
    one_sided = np.where([cue > 0, cue == 0], np.uint8(MOST_WEIGHT), np.uint8(1)) * known
    choices = choices + nearest(levels, QUADRATIC, np.array([cue, cue]), one_sided)

    def table(choice: Choice) -> list[int]:
        """Count the pattern's 0s that are 0 and 1 in the cue, and then its 1s."""
        pairs = 2 * (levels.rows[choice.row] > 0) + (cue > 0)
        return list(np.bincount(pairs[known], minlength=4).tolist())

    def fit(choice: Choice) -> float:
        a, b, c, d = table(choice)
        return _log_likelihood(a, b) + _log_likelihood(c, d) if a * d > b * c else -math.inf

    (a, b, c, d), best = table(choices[0]), max(choices, key=fit)
    gain = fit(best) - _log_likelihood(a + d, b + c)
    # The best of many patterns fits better by chance, up to the logarithm of their number.
    return best if gain > math.log(100 * len(levels.rows)) else choices[0]


def _not_noise(choice: Choice, plain: Choice, deviations: float, count: int, rows: int) -> float:
    """Return the confidence that a cue has to do with its pattern, as noise would not.

    They correlate by `deviations` standard errors over `count` elements, the best of `rows`.
    """
    is_close = choice.row == plain.row and 5 * plain.nearest <= min(plain.second, 0.2)
    chance, allowed = rows * math.erfc(deviations / math.sqrt(2)) / 2, min(0.01, 1 / count)
    return 1.0 if is_close or count < FEWEST else allowed / (allowed + chance)


def _compare(
    levels: Levels,
    cues: Array,
    plain: Array,
    floods: Array,
    matches: list[Choice],
    only: Distance | None,
) -> list[Choice]:
    """Try every distance, given the plain weights, those that discount floods, and the matches."""
    sums = levels.moments(cues, plain)
    weighted = sums if np.array_equal(plain, floods) else levels.moments(cues, floods)
    steps, *operands = levels.seen_by(EDGES, cues, plain)
    edges = steps.moments(*operands)
    by_distance = [
        nearest(levels, QUADRATIC, cues, plain, sums.distances(QUADRATIC)),
        matches,
        nearest(levels, TRUNCATED, cues, floods),
        nearest(levels, CORRELATION, cues, plain, sums.distances(CORRELATION)),
        nearest(levels, WEIGHTED_CORRELATION, cues, floods, weighted.distances(CORRELATION)),
        nearest(levels, EDGES, cues, plain, edges.distances(EDGES)),
    ]
    chosen = []
    for number, (cue, *choices) in enumerate(zip(cues, *by_distance, strict=True)):
        count = round(sums.count[number, 0])
        rows = [choice.row for choice in choices]
        # By how many standard errors each winner correlates with the cue, in three ways.
        deviations = np.array([s.deviations(number, rows) for s in (sums, weighted, edges)])
        if only is not None:
            choice = next(choice for choice in choices if choice.distance is only)
        elif count < FEWEST:
            choice = choices[0]
        elif levels.is_two_valued and is_two_valued(cue[plain[number] > 0]):
            choice = _two_valued(levels, cue, choices)
        else:
            choice = _vote(choices, deviations, count)
        likeness = max(float(s.deviations(number, choice.row)) for s in (sums, weighted))
        share = _not_noise(choice, choices[0], likeness, count, len(levels.rows))
        chosen.append(replace(choice, confidence=share * choice.confidence))
    return chosen


def choose(levels: Levels, cues: Array, known: Mask | None, only: Distance | None) -> list[Choice]:
    """Return a choice for each cue, a row of bytes; with `only`, a choice of that distance."""
    chosen: list[Choice] = []
    height = max(1, _ELEMENTS_AT_ONCE // max(cues.shape[1], len(levels.rows)))
    for start in range(0, len(cues), height):
        part = cues[start : start + height]
        seen = None if known is None else known[start : start + height]
        plain, floods = plain_weights(part, seen), flood_weights(part, seen)
        choices = nearest(levels, MATCH, part, floods)
        if left := [n for n, match in enumerate(choices) if only or not _is_decisive(match)]:
            matches = [choices[number] for number in left]
            compared = _compare(levels, part[left], plain[left], floods[left], matches, only)
            for number, choice in zip(left, compared, strict=True):
                choices[number] = choice
        chosen += choices
    return chosen
