"""Close looks at a cue and a few patterns, by their unrounded values.

Each function takes a `View`, and a row of `jobs` for each look: the number of a cue, and then those
of patterns. Sums are taken in a fixed order and without BLAS, so none depends on the processor.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lattice_am.arrays import Array, Shape
from lattice_am.kernels.cache import Kernels, run_kernel
from lattice_am.kernels.loops import Kernel
from lattice_am.kernels.threads import for_blocks
from lattice_am.kernels.vectors import MOST_WEIGHT

#: Steps are cut off at this many levels, so that an impulse counts for no more than a clear edge.
STEEPEST = 24
_LANES, _RUN = 32, 256
# What is left of a sum of squares below this share of it is rounding.
_ROUNDING, _TINY = 1e-13, 1e-300
# A weight that counts only where there is no other.
_TOKEN = 2.0**-10
# The first columns of a fit. The other patterns follow, and then the two means of neighbours.
_ONE, _CUE, _WINNER = range(3)
_kernels = Kernels()


class View(NamedTuple):
    """What is compared, in levels from 0 to 255.

    Attributes:
        cues: Rows of float64 levels.
        weights: For each cue, a byte for each element that is compared.
        patterns: Rows of any dtype.
        scale: `low`, `unit` and `stride`. A pattern's value x is the level (x − low) · unit. Unless
            the stride is 0, it is the steps between elements so far apart that are compared.
    """

    cues: Array
    weights: Array
    patterns: Array
    scale: tuple[float, float, int]


def _load(run: Array, x: Array, start: int, scale: tuple[float, float, int]) -> None:
    """Fill a run with the levels, or the steps, from `start` on."""
    low, unit, stride = scale
    here, below = x[start:], x[start + stride :]
    count = min(len(run), len(below))
    if stride:
        for i in range(count):
            run[i] = min(max((np.float64(here[i]) - below[i]) * unit, -STEEPEST), STEEPEST)
    else:
        for i in range(count):
            run[i] = (here[i] - low) * unit
    for i in range(count, len(run)):
        run[i] = 0.0


def _load_job(runs: Array, job: Array, start: int, view: Any) -> None:
    """Fill runs with the weights, the cue and each pattern of a job."""
    cues, weights, patterns, scale = view
    _load(runs[0], weights[job[0]], start, (0.0, 1 / MOST_WEIGHT, 0))
    _load(runs[1], cues[job[0]], start, (0.0, 1.0, scale[2]))
    for n in range(1, len(job)):
        _load(runs[1 + n], patterns[job[n]], start, scale)


def _total(lanes: Array) -> float:
    """Add up some lanes, half onto half, and clear them."""
    half = len(lanes) // 2
    while half:
        low, high = lanes[:half], lanes[half:]
        for j in range(half):
            low[j] += high[j]
            high[j] = 0.0
        half //= 2
    total, lanes[0] = lanes[0], 0.0
    return float(total)


def _run(kernel: Kernel, view: View, jobs: Array, how: Any, *shapes: Shape) -> Array:
    """Return a kernel's results, given the shapes of one, of its `lanes` and of its `runs`."""
    out, compiled = np.empty((len(jobs), *shapes[0])), _kernels[kernel, None, 3, view[2].dtype]
    arrays = [np.ascontiguousarray(array).view() for array in view[:3]]
    for array in arrays:
        array.flags.writeable = False

    def work(start: int, stop: int) -> None:
        room, some = map(np.zeros, shapes[1:]), np.ascontiguousarray(jobs[start:stop])
        compiled(out[start:stop], *room, some, (*arrays, view.scale), np.array(how))

    for_blocks(work, len(jobs), view.weights.shape[1] * jobs.shape[1] ** 2)
    return out


def _standardise(scales: Array, lanes: Array, runs: Array, job: Array, view: Any) -> None:
    """Find the mean of the cue and of each pattern, and what gives it a variance of 1."""
    w, total = runs[0], lanes[-1]
    for start in range(0, view[1].shape[1], _RUN):
        _load_job(runs, job, start, view)
        for n in range(len(job)):
            # Sums about the first value lose no digits where the contrast is low.
            scales[0, n] = scales[0, n] if start else runs[1 + n, 0]
            x, origin, sums, squares = runs[1 + n], scales[0, n], lanes[2 * n], lanes[2 * n + 1]
            for i in range(_RUN):
                sums[i] += w[i] * (x[i] - origin)
                squares[i] += w[i] * (x[i] - origin) ** 2
        for i in range(_RUN):
            total[i] += w[i]
    count = max(_total(total), _TINY)
    for n in range(len(job)):
        mean, square = _total(lanes[2 * n]) / count, _total(lanes[2 * n + 1]) / count
        is_flat = square - mean**2 <= _ROUNDING * square
        scales[0, n] += mean
        scales[1, n] = 0.0 if is_flat else 1 / math.sqrt(square - mean**2)


def _leads(out: Array, lanes: Array, runs: Array, jobs: Array, view: Any, how: Array) -> None:
    w, q, x, y, scales, reach = runs[0], runs[1], runs[2], runs[3], runs[4:], how[0]
    firsts, seconds, gains, squares, totals = lanes[0], lanes[1], lanes[2], lanes[3], lanes[4]
    for n in range(len(jobs)):
        if how[1]:
            _standardise(scales, lanes, runs, jobs[n], view)
        for start in range(0, view[1].shape[1], _RUN):
            _load_job(runs, jobs[n], start, view)
            for i in range(_RUN):
                w[i] = np.floor(w[i] * reach + 0.5) if reach else w[i]
                totals[i] += w[i]
            for side in range(3 if how[1] else 0):
                values, mean, factor = runs[1 + side], scales[0, side], scales[1, side]
                for i in range(_RUN):
                    values[i] = (values[i] - mean) * factor
            for side in range(2):
                terms, sums = runs[2 + side], lanes[side]
                for i in range(_RUN):
                    error = abs(q[i] - terms[i])
                    terms[i] = min(error, w[i]) if reach else w[i] * error * error
                    sums[i] += terms[i]
            for i in range(_RUN):
                gains[i] += y[i] - x[i]
                squares[i] += (y[i] - x[i]) ** 2
        total = max(_total(totals), _TINY)
        out[n, 0], out[n, 1] = _total(firsts) / total, _total(seconds) / total
        out[n, 2] = max(_total(gains), 0.0) / math.sqrt(_total(squares) + _TINY)


def leads(view: View, jobs: Array, reach: int, is_standardised: bool) -> Array:
    """Return the distances from cues to two patterns each, and the first one's lead.

    A distance is the mean squared error, of levels or of standardised values. With a `reach` it is
    the absolute errors, each cut off at the reach times its weight, over the most that they can be.
    """
    return _run(_leads, view, jobs, (reach, is_standardised), (3,), (7, _RUN), (6, _RUN)).T


def _equalities(out: Array, lanes: Array, runs: Array, jobs: Array, view: Any, how: Array) -> None:
    w, q, x, size = runs[0], runs[1], runs[2], view[2].shape[1]
    for n in range(len(jobs)):
        for start in range(0, size, _RUN):
            _load_job(runs, jobs[n], start, view)
            _load(runs[4], view[2][jobs[n, 1]], (start + how[0]) % size, view[3])
            for rival in range(2):
                y, sums, against = runs[3 + rival], lanes[rival], how[1]
                for i in range(_RUN):
                    own, its = abs(q[i] - x[i]) < 0.5, abs(q[i] - y[i]) < 0.5
                    sums[i] += w[i] * (0.0 if own == its else 1.0 if own else -against)
        out[n, 0], out[n, 1] = _total(lanes[0]), _total(lanes[1])


def equalities(view: View, jobs: Array, offset: int, against: int) -> Array:
    """Return the first pattern's score against the second, and against itself moved by `offset`.

    An element scores its weight where the first alone is within half a level of the cue, and loses
    `against` times that where the rival alone is.
    """
    return _run(_equalities, view, jobs, (offset, against), (2,), (2, _RUN), (5, _RUN)).T


def _neighbours(
    out: Array,
    room: Array,
    x: Array,
    weights: Array,
    is_weighted: bool,
    start: int,
    offsets: Array,
    scale: Any,
) -> None:
    """Put a mean of neighbours in `out`, which holds what to use where none has any weight."""
    totals, near = room[0], room[1]
    for i in range(_RUN):
        out[i], totals[i] = out[i] * _TOKEN, _TOKEN
    for offset in offsets:
        first = max(0, -start - offset)
        _load(near, x, start + offset + first, scale)
        some, total, counts = out[first:], totals[first:], weights[start + offset + first :]
        for i in range(min(len(some), len(counts))):
            weight = counts[i] if is_weighted else 1
            some[i] += weight * near[i]
            total[i] += weight
    for i in range(_RUN):
        out[i] /= totals[i]


def _add_products(lanes: Array, runs: Array, means: Array) -> None:
    """Centre and weigh the columns of a fit, and add the products of each two to their lanes."""
    roots = runs[_ONE]
    for i in range(_RUN):
        roots[i] = math.sqrt(roots[i])
    for a in range(len(lanes)):
        x, mean = runs[a], means[0 if a == _CUE or a == len(lanes) - 1 else 1]
        for i in range(0 if a == _ONE else _RUN):
            x[i] = (x[i] - mean) * roots[i]
        for b in range(a + 1):
            y, sums = runs[b], lanes[a, b]
            for j in range(len(sums)):
                total = 0.0
                for part in range(_RUN // _LANES):
                    total += x[part * _LANES + j] * y[part * _LANES + j]
                sums[j] += total


def _grams(out: Array, lanes: Array, runs: Array, jobs: Array, view: Any, offsets: Array) -> None:
    cues, weights, patterns, scale = view
    count, as_cue = len(lanes), (0.0, 1.0, scale[2])
    blurred, around, room, scales = runs[count - 2], runs[count - 1], runs[count:-2], runs[-2:]
    for n in range(len(jobs)):
        job, cue, winner, counted = (
            jobs[n],
            cues[jobs[n, 0]],
            patterns[jobs[n, 1]],
            weights[jobs[n, 0]],
        )
        room[:] = 0.0
        _standardise(scales, room, runs, job[:2], view)
        for start in range(0, len(counted), _RUN):
            _load_job(runs, job, start, view)
            around[:], blurred[:] = scales[0, 0], scales[0, 1]
            _neighbours(blurred, room, winner, counted, False, start, offsets[0], scale)
            _neighbours(around, room, cue, counted, True, start, offsets[1], as_cue)
            _add_products(lanes, runs, scales[0])
        for a in range(count):
            for b in range(a + 1):
                out[n, a, b] = out[n, b, a] = _total(lanes[a, b])


def eliminate(gram: Array, pivot: int) -> None:
    """Take one column out of the others, as in Gauss and Jordan's method."""
    for a in range(len(gram)):
        if a != pivot:
            share = gram[a, pivot] / gram[pivot, pivot]
            for b in range(len(gram)):
                gram[a, b] -= share * gram[pivot, b]


def _fit(costs: Array, room: Array, gram: Array, has_winner: bool, naming: float) -> None:
    """Add terms one by one, each the most helpful of positive weight; give the cost after each."""
    errors, floors, spreads, count = room[0], room[1], room[2], gram[_ONE, _ONE]
    best, names, costs[:] = _ONE, 0.0, math.inf
    # A mixture of many can fit a few elements, whatever they are.
    for term in range(min(len(costs), int(count / 4))):
        if term > 1 and best != _CUE:
            # Being picked for its likeness flatters a rival as far as it is a new direction.
            names += naming * gram[best, best] / spreads[best]
        for a in range(0 if term else len(gram)):
            floors[a] = _ROUNDING * gram[a, a] + _TINY
            spreads[a] = gram[a, a] - gram[a, _ONE] ** 2 / count
        if best != _CUE:
            eliminate(gram, best)
            floors[best] = math.inf
        errors[term] = error = max(gram[_CUE, _CUE], floors[_CUE])
        costs[term] = count / 2 * math.log(error) + names
        for earlier in range(term):
            # A coefficient costs the logarithm of the number of its standard errors.
            gain = max(errors[earlier] - errors[earlier + 1], 0)
            costs[term] += math.log1p(count * gain / error) / 2
        best, most = _CUE, 0.0
        for a in range(_WINNER, len(gram)):
            is_allowed = (a == _WINNER) == (has_winner and term == 0) and gram[a, a] > floors[a]
            if is_allowed and gram[_CUE, a] > 0 and gram[_CUE, a] ** 2 / gram[a, a] > most:
                best, most = a, gram[_CUE, a] ** 2 / gram[a, a]


def _fits(out: Array, room: Array, grams: Array, naming: float) -> None:
    for n in range(len(out)):
        for side in range(2):
            _fit(out[n, side], room, grams[n, side], side == 0, naming)


def mixtures(view: View, jobs: Array, strides: list[int], reach: int, most: int) -> Array:
    """Return the nats that it takes to state each cue by least squares, as `(1 + most, 2, jobs)`.

    One fit has a constant, the first pattern and then rivals; the other has no first pattern. The
    rivals are the other patterns, the mean of the first two strides either way, and the mean of the
    cue `reach` strides either way. A fit of too many terms for the weights costs infinitely much.
    """
    count, sides = jobs.shape[1] + 3, np.array([*strides, *(-stride for stride in strides)])
    shapes = (count, count), (count, count, _LANES), (count + 7, _RUN)
    grams = _run(_grams, view, jobs, np.outer([2, reach], sides), *shapes)[:, None].repeat(
        2, axis=1
    )
    out, naming = np.empty((len(jobs), 2, 1 + most)), math.log(len(view.patterns) / (count - 4))
    run_kernel(_fits, out, np.empty((3, count + most)), grams, naming, outputs=3)
    return out.T
