"""Choosing the distance: for each cue, the one under which a stored pattern stands out.

Each distance names its nearest pattern, which is put to the test of confidence. The first that the
test is sure of is chosen. If there is none, the distances vote.

With e_i the runner-up's term less the winner's at element i, the *lead* Σ e_i / √(Σ e_i²) says by
how many standard errors the winner is ahead. It needs no scale, so the leads of all the distances
that name one pattern can be added, and the pattern with the greatest sum wins the vote.
"""

import math
from dataclasses import dataclass, replace
from operator import attrgetter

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
    """

    distance: Distance
    weights: Array
    row: int
    other: int
    nearest: float
    second: float
    lead: float
    odds: float = -math.inf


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


def _vote(choices: tuple[Choice, ...]) -> Choice:
    """Return the best choice of the pattern whose leads add up to most; the first is quadratic."""
    # Errors that are all but a match are faint noise, of which least squares is the best judge.
    if choices[0].nearest <= MATCH.reach**2:
        return choices[0]
    votes = dict.fromkeys((choice.row for choice in choices), 0.0)
    votes[choices[0].row] = _HEAD_START if choices[0].odds >= -MARGIN else 0.0
    for choice in choices:
        votes[choice.row] += choice.lead
    return max(choices, key=lambda choice: (votes[choice.row], choice.odds >= 0, choice.lead))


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


def _rows(choices: list[Choice]) -> Array:
    return np.array([choice.row for choice in choices])


def _with_odds(choices: list[Choice], odds: Array) -> list[Choice]:
    return [replace(c, odds=own) for c, own in zip(choices, odds.tolist(), strict=True)]


def _compare(
    evidence: Evidence, cues: Cues, tested: list[list[Choice]], tones: Array, only: Distance | None
) -> list[Choice]:
    """Try every distance, given the tested quadratic and match, and the cues' correlations."""
    levels, has_floods = evidence.levels, (cues.plain != cues.floods).any(axis=1)
    found = [*tested, nearest(levels, TRUNCATED, cues, cues.floods)]
    best = np.max([[choice.odds for choice in choices] for choices in tested], axis=0)
    for way in (WEIGHTED_CORRELATION, CORRELATION, EDGES):
        weights, likeness = cues.weights(way), tones
        if way is EDGES or (way is WEIGHTED_CORRELATION and has_floods.any()):
            rows, *operands = levels.screen(way, cues, weights)
            likeness = rows.compare(*operands)[1]
        choices = nearest(levels, way, cues, weights, 2 - 2 * likeness)
        winners, odds = _rows(choices), np.full(len(best), -np.inf)
        is_new = {WEIGHTED_CORRELATION: has_floods, CORRELATION: winners != _rows(tested[0])}
        if len(left := np.flatnonzero(is_new.get(way, True) & (best < SURE))):
            odds[left] = evidence.of_fit(way, cues.take(left), winners[left], likeness[left])
        found.append(_with_odds(choices, odds))
        best = np.maximum(best, odds)
    chosen = []
    for number, each in enumerate(zip(*found, strict=True)):
        # Odds belong to a pattern, whichever distance earned them.
        of_row = {choice.row: choice.odds for choice in sorted(each, key=attrgetter("odds"))}
        if only is not None:
            choice = next(choice for choice in each if choice.distance is only)
        elif levels.is_two_valued and is_two_valued(cues.values[number] / 255):
            choice = _two_valued(levels, cues.take([number]), list(each))
        else:
            choice = max(each, key=attrgetter("odds")) if best[number] >= SURE else _vote(each)
        chosen.append(replace(choice, odds=of_row.get(choice.row, -math.inf)))
    return chosen


def choose(evidence: Evidence, cues: Cues, only: Distance | None) -> list[Choice]:
    """Return a tested choice for each cue; with `only`, a choice of that distance."""
    levels, is_fixed = evidence.levels, only is not None
    matches = nearest(levels, MATCH, cues, cues.floods)
    odds = evidence.of_equality(cues, _rows(matches), np.array([c.other for c in matches]))
    chosen = dict(enumerate(matches := _with_odds(matches, odds)))
    if len(left := np.flatnonzero((odds < SURE) | is_fixed)):
        cues = cues.take(left)
        squares, tones = levels.compare(cues.rounded, cues.plain)
        if not np.array_equal(cues.rounded, cues.stretched):
            tones = levels.compare(cues.stretched, cues.plain)[1]
        plain = nearest(levels, QUADRATIC, cues, cues.plain, squares)
        squares = np.array([(choice.nearest, choice.second) for choice in plain]).T
        odds = evidence.of_nearness(cues, _rows(plain), tones, squares)
        chosen.update(zip(left, plain := _with_odds(plain, odds), strict=True))
        if len(rest := np.flatnonzero((odds < SURE) | is_fixed)):
            tested = [[plain[n] for n in rest], [matches[n] for n in left[rest]]]
            found = _compare(evidence, cues.take(rest), tested, tones[rest], only)
            chosen.update(zip(left[rest], found, strict=True))
    return list(chosen.values())
