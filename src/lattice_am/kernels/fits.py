"""Close looks at a cue and a few patterns, by their unrounded values.

Each function takes a `View`, and a row of `jobs` for each look: the number of a cue, and then those
of patterns. Sums are taken in a fixed order and without BLAS, so none depends on the processor.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lattice_am.arrays import Array, Shape
from lattice_am.kernels.cache import Kernels
from lattice_am.kernels.loops import Kernel
from lattice_am.kernels.threads import for_blocks
from lattice_am.kernels.vectors import MOST_WEIGHT

#: Steps are cut off at this many levels, so that an impulse counts for no more than a clear edge.
STEEPEST = 24
#: So many elements are looked at together.
RUN = 256
#: What is left of a sum of squares below this share of it is rounding.
ROUNDING, TINY = 1e-13, 1e-300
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


def load(run: Array, x: Array, start: int, scale: tuple[float, float, int]) -> None:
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


def load_job(runs: Array, job: Array, start: int, view: Any) -> None:
    """Fill runs with the weights, the cue and each pattern of a job."""
    cues, weights, patterns, scale = view
    load(runs[0], weights[job[0]], start, (0.0, 1 / MOST_WEIGHT, 0))
    load(runs[1], cues[job[0]], start, (0.0, 1.0, scale[2]))
    for n in range(1, len(job)):
        load(runs[1 + n], patterns[job[n]], start, scale)


def add_up(lanes: Array) -> float:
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


def look(kernel: Kernel, view: View, jobs: Array, how: Any, shape: Shape, *room: Any) -> Array:
    """Return a kernel's results, given the shape of one, and the shapes and dtypes of its room."""
    out = np.empty((len(jobs), *shape))
    compiled = _kernels[kernel, None, 1 + len(room), view.patterns.dtype]
    arrays = [np.ascontiguousarray(array).view() for array in view[:3]]
    for array in arrays:
        array.flags.writeable = False

    def work(start: int, stop: int) -> None:
        scratch, some = (np.zeros(*kind) for kind in room), np.ascontiguousarray(jobs[start:stop])
        compiled(out[start:stop], *scratch, some, (*arrays, view.scale), how)

    for_blocks(work, len(jobs), view.weights.shape[1] * jobs.shape[1] ** 2)
    return out


def standardise(scales: Array, lanes: Array, runs: Array, job: Array, view: Any) -> None:
    """Find the mean of the cue and of each pattern, and what gives it a variance of 1."""
    w, total = runs[0], lanes[-1]
    for start in range(0, view[1].shape[1], RUN):
        load_job(runs, job, start, view)
        for n in range(len(job)):
            # Sums about the first value lose no digits where the contrast is low.
            scales[0, n] = scales[0, n] if start else runs[1 + n, 0]
            x, origin, sums, squares = runs[1 + n], scales[0, n], lanes[2 * n], lanes[2 * n + 1]
            for i in range(RUN):
                sums[i] += w[i] * (x[i] - origin)
                squares[i] += w[i] * (x[i] - origin) ** 2
        for i in range(RUN):
            total[i] += w[i]
    count = max(add_up(total), TINY)
    for n in range(len(job)):
        mean, square = add_up(lanes[2 * n]) / count, add_up(lanes[2 * n + 1]) / count
        is_flat = square - mean**2 <= ROUNDING * square
        scales[0, n] += mean
        scales[1, n] = 0.0 if is_flat else 1 / math.sqrt(square - mean**2)


def _leads(out: Array, lanes: Array, runs: Array, jobs: Array, view: Any, how: Any) -> None:
    w, q, x, y, scales, reach = runs[0], runs[1], runs[2], runs[3], runs[4:], how[0]
    firsts, seconds, gains, squares, totals = lanes[0], lanes[1], lanes[2], lanes[3], lanes[4]
    for n in range(len(jobs)):
        if how[1]:
            standardise(scales, lanes, runs, jobs[n], view)
        for start in range(0, view[1].shape[1], RUN):
            load_job(runs, jobs[n], start, view)
            for i in range(RUN):
                w[i] = np.floor(w[i] * reach + 0.5) if reach else w[i]
                totals[i] += w[i]
            for side in range(3 if how[1] else 0):
                values, mean, factor = runs[1 + side], scales[0, side], scales[1, side]
                for i in range(RUN):
                    values[i] = (values[i] - mean) * factor
            for side in range(2):
                terms, sums = runs[2 + side], lanes[side]
                for i in range(RUN):
                    error = abs(q[i] - terms[i])
                    terms[i] = min(error, w[i]) if reach else w[i] * error * error
                    sums[i] += terms[i]
            for i in range(RUN):
                gains[i] += y[i] - x[i]
                squares[i] += (y[i] - x[i]) ** 2
        total = max(add_up(totals), TINY)
        out[n, 0], out[n, 1] = add_up(firsts) / total, add_up(seconds) / total
        out[n, 2] = max(add_up(gains), 0.0) / math.sqrt(add_up(squares) + TINY)


def leads(view: View, jobs: Array, reach: int, is_standardised: bool) -> Array:
    """Return the distances from cues to two patterns each, and the first one's lead.

    A distance is the mean squared error, of levels or of standardised values. With a `reach` it is
    the absolute errors, each cut off at the reach times its weight, over the most that they can be.
    """
    room = ((7, RUN), float), ((6, RUN), float)
    return look(_leads, view, jobs, (reach, int(is_standardised)), (3,), *room).T


def _equalities(out: Array, lanes: Array, runs: Array, jobs: Array, view: Any, how: Any) -> None:
    w, q, x, size = runs[0], runs[1], runs[2], view[2].shape[1]
    for n in range(len(jobs)):
        for start in range(0, size, RUN):
            load_job(runs, jobs[n], start, view)
            load(runs[4], view[2][jobs[n, 1]], (start + how[0]) % size, view[3])
            for rival in range(2):
                y, sums, against = runs[3 + rival], lanes[rival], how[1]
                for i in range(RUN):
                    own, its = abs(q[i] - x[i]) < 0.5, abs(q[i] - y[i]) < 0.5
                    sums[i] += w[i] * (0.0 if own == its else 1.0 if own else -against)
        out[n, 0], out[n, 1] = add_up(lanes[0]), add_up(lanes[1])


def equalities(view: View, jobs: Array, offset: int, against: int) -> Array:
    """Return the first pattern's score against the second, and against itself moved by `offset`.

    An element scores its weight where the first alone is within half a level of the cue, and loses
    `against` times that where the rival alone is.
    """
    room = ((2, RUN), float), ((5, RUN), float)
    return look(_equalities, view, jobs, (offset, against), (2,), *room).T
