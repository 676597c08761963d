"""Choosing the distance: for each cue, the one under which a stored pattern stands out.

Each distance names its nearest pattern, which is put to the test of confidence. The first that the
test is sure of is chosen. If there is none, the distances vote.

With e_i the runner-up's term less the winner's at element i, the *lead* Σ e_i / √(Σ e_i²) says by
how many standard errors the winner is ahead. It needs no scale, so the leads of all the distances
that name one pattern can be added, and the pattern with the greatest sum wins the vote.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.encoding import is_two_valued
from lattice_am.kernels import fits
from lattice_am.kernels.vectors import MOST_WEIGHT
from lattice_am.memories.potential.confidence import FEWEST, MARGIN, SURE, Evidence
from lattice_am.memories.potential.levels import (
    CORRELATION,
    EDGES,
    MATCH,
    QUADRATIC,
    TRUNCATED,
    WEIGHTED_CORRELATION,
    ByteRows,
    Cues,
    Distance,
    Levels,
)

# The quadratic distance is best against noise. Its pattern starts this far ahead in the vote, if
# it explains the cue as well as its rivals do.
_HEAD_START = 4.0
_WAYS = MATCH, QUADRATIC, WEIGHTED_CORRELATION, TRUNCATED, EDGES, CORRELATION


@dataclass(frozen=True)
class Choice:
    """A distance for one cue, and the pattern that is nearest under it.

    Attributes:
        weights: The weight that the distance gives each element.
        row: The nearest row of `Levels`.
        other: The runner-up; if there is none, the same row.
        nearest: The distance to the nearest.
        second: The distance to the runner-up.
        lead: How many standard errors the nearest is ahead of the runner-up.
        odds: Once it is tested, the logarithm of the odds that the cue is a copy of the nearest.
        strain: The nats that the nearest gained in that test by a slight motion.
    """

    distance: Distance
    weights: Array
    row: int
    other: int
    nearest: float
    second: float
    lead: float
    odds: float = -math.inf
    strain: float = 0.0


def _within_rounding(distance: Distance, rows: ByteRows, weights: Array, distances: Array) -> Mask:
    """Mark the rows that may be the nearest, given the distances between bytes."""
    least = distances.min(axis=1, keepdims=True)
    count = weights.sum(axis=1, keepdims=True).clip(1) / MOST_WEIGHT
    # Rounding moves each error by up to a level, and so two distances by up to two. The quadratic
    # allows for that. The others, on which many rows come near, allow five standard errors.
    if distance is QUADRATIC:
        return np.asarray((distances <= np.square(np.sqrt(least) + 2)) | (count < 2 * FEWEST))
    if distance.reach:
        return np.asarray(distances <= least + 2 * np.sqrt((1 - least) / count) / distance.reach)
    return np.asarray(np.sqrt(distances) <= np.sqrt(least) + 2 / np.sqrt(count) / rows.deviations)


def nearest(
    levels: Levels, distance: Distance, cues: Cues, weights: Array, distances: Array | None = None
) -> list[Choice]:
    """Return what one distance makes of each cue; `distances` of bytes, if given, are used up."""
    view = levels.view(distance, cues, weights)

    def measure(numbers: Array, *rows: Array) -> Array:
        jobs = np.column_stack([numbers, *(levels.first[row] for row in rows)])
        return fits.leads(view, jobs, distance.reach, distance.is_standardised)

    if distances is None:
        rows, *operands = levels.screen(distance, cues, weights)
        distances = rows.distances(distance, *operands)
    if not cues.are_bytes:
        rows = levels.edges if view.scale[2] else levels
        is_near = _within_rounding(distance, rows, view.weights, distances)
        if (is_tie := is_near.sum(axis=1, keepdims=True) > 1).any():
            cue, row = np.nonzero(is_near & is_tie)
            distances[is_tie[:, 0]] = np.inf
            # Each look measures two rows, so a row goes with the next one of its cue.
            is_first = (np.arange(len(cue)) - np.searchsorted(cue, cue)) % 2 == 0
            second = np.where(np.roll(cue, -1) == cue, np.roll(row, -1), row)[is_first]
            cue, row = cue[is_first], row[is_first]
            distances[cue, row], distances[cue, second], _ = measure(cue, row, second)
    numbers, best = np.arange(len(distances)), distances.argmin(axis=1)
    distances[numbers, best] = np.inf
    other = distances.argmin(axis=1)
    least, second, leads = measure(numbers, best, other)
    second[best == other] = np.inf
    found = (part.tolist() for part in (best, other, least, second, leads))
    return [Choice(distance, *own) for own in zip(weights, *found, strict=True)]


def _vote(choices: list[Choice]) -> Choice:
    """Return the choice that passes the test, or else has most votes; the first is quadratic."""
    # Errors that are all but a match are faint noise, of which least squares is the best judge.
    if choices[0].nearest <= MATCH.reach**2:
        return choices[0]
    votes = dict.fromkeys((choice.row for choice in choices), 0.0)
    votes[choices[0].row] = _HEAD_START if choices[0].odds >= -MARGIN else 0.0
    for choice in choices:
        votes[choice.row] += choice.lead
    return max(choices, key=lambda choice: (choice.odds >= 0, votes[choice.row], choice.lead))


def _log_likelihood(*counts: int) -> float:
    return sum(count * math.log(count / sum(counts)) for count in counts if count)


def _two_valued(levels: Levels, cues: Cues, choices: list[Choice]) -> Choice:
    """Keep to Hamming's distance, the best for flips, unless errors of one sign fit far better."""
    cue, known = cues.rounded[0], cues.plain[0] > 0
    one_sided = np.where([cue > 0, cue == 0], np.uint8(MOST_WEIGHT), np.uint8(1)) * known
    choices = choices + nearest(levels, QUADRATIC, cues.take([0, 0]), one_sided)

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


def _tested(evidence: Evidence, way: Distance, cues: Cues, tones: Array) -> list[Choice]:
    """Return what a distance makes of each cue, with its odds. The quadratic one fills `tones`."""
    levels, weights, distances, likeness = evidence.levels, cues.weights(way), None, tones
    if way is QUADRATIC:
        distances, tones[:] = levels.compare(cues.rounded, weights)
        if not np.array_equal(cues.rounded, cues.stretched):
            tones[:] = levels.compare(cues.stretched, weights)[1]
    elif way.is_standardised:
        if way.is_of_edges or not np.array_equal(weights, cues.plain):
            rows, *operands = levels.screen(way, cues, weights)
            likeness = rows.compare(*operands)[1]
        distances = 2 - 2 * likeness
    choices = nearest(levels, way, cues, weights, distances)
    # The plain correlation has a vote, but the weighted one's test does for both.
    if way is CORRELATION:
        return choices
    winners, others = np.array([(choice.row, choice.other) for choice in choices]).T
    if way is MATCH:
        odds, strains = evidence.of_equality(cues, winners, others)
    elif way is QUADRATIC:
        squares = np.array([(choice.nearest, choice.second) for choice in choices]).T
        odds, strains = evidence.of_nearness(cues, winners, likeness, squares)
    else:
        odds, strains = evidence.of_fit(way, cues, winners, likeness)
    verdicts = zip(choices, odds.tolist(), strains.tolist(), strict=True)
    return [replace(choice, odds=own, strain=strain) for choice, own, strain in verdicts]


def _settle(levels: Levels, cue: Cues, choices: list[Choice], only: Distance | None) -> Choice:
    """Choose among all the distances; odds belong to a pattern, whichever distance earned them."""
    choices = [choices[1], choices[0], *choices[2:]]
    if only is not None:
        chosen = next(choice for choice in choices if choice.distance is only)
    elif levels.is_two_valued and is_two_valued(cue.values[0] / 255):
        chosen = _two_valued(levels, cue, choices)
    else:
        chosen = _vote(choices)
    odds, strain = max((c.odds, c.strain) for c in (chosen, *choices) if c.row == chosen.row)
    return replace(chosen, odds=odds, strain=strain)


def choose(evidence: Evidence, cues: Cues, only: Distance | None) -> list[Choice]:
    """Return a tested choice for each cue; with `only`, a choice of that distance."""
    found: list[list[Choice]] = [[] for _ in cues.values]
    left, tones = np.arange(len(found)), np.empty((len(found), len(evidence.levels.rows)))
    some = cues
    for way in _WAYS:
        choices = _tested(evidence, way, some, tones)
        for number, choice in zip(left, choices, strict=True):
            found[number].append(choice)
        doubtful = [n for n, choice in enumerate(choices) if only or choice.odds < SURE]
        if not doubtful:
            break
        if len(doubtful) < len(left):
            left, some, tones = left[doubtful], some.take(doubtful), tones[doubtful]
    return [
        choices[-1]
        if only is None and choices[-1].odds >= SURE
        else _settle(evidence.levels, cues.take([number]), choices, only)
        for number, choices in enumerate(found)
    ]
