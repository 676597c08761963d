"""How many nats it takes to state a cue: by one pattern, by a mixture of others, or by both.

Terms are added to a least-squares fit one by one, each the most helpful, for as long as they save
more than they cost. Besides patterns, the terms are *forms* that are made of the first pattern or
of the cue. As in `fits`, nothing depends on the processor.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from lattice_am.arrays import Array, Shape
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.fits import (
    ROUNDING,
    RUN,
    TINY,
    View,
    add_up,
    load,
    load_job,
    look,
    standardise,
)

_LANES, _MOST_CHANNELS, _MOST_BLURS, _MOST_TERMS = 32, 4, 4, 5
# A weight that counts only where there is no other.
_TOKEN = 2.0**-10
# The first columns of a fit. The other patterns follow, and then the forms.
_ONE, _CUE, _WINNER, _RIVALS = range(4)
# The forms: the mean of the cue's neighbours; how the pattern changes if it is moved down, moved
# across, turned or zoomed; its square; and it ever more blurred.
_AROUND, _DOWN, _ACROSS, _TURN, _ZOOM, _SQUARE, _BLURS = range(7)
# A term's sign is 0 if it is left out, 1 if its coefficient must be positive, or this.
_EITHER = 2


class Grid(NamedTuple):
    """Where the elements of a flat pattern lie, down and across an image or along a vector.

    Attributes:
        strides: For each of those axes, how far apart neighbours lie in the flat pattern.
        places: For each, how far from the centre every element lies.
        octaves: How many blurs, each twice as wide as the last, fit well within the pattern.
    """

    strides: Array
    places: Array
    octaves: int

    @classmethod
    def of(cls, shape: Shape) -> "Grid":
        """Lay out a pattern. A side as short as the channels has no neighbours worth the name."""
        axes = [axis for axis, side in enumerate(shape) if side > _MOST_CHANNELS][-2:]
        axes = axes or [len(shape) - 1]
        sides = np.array(shape, np.float32)[axes]
        places = (
            np.indices(shape, np.float32)[axes].reshape(len(axes), -1) - (sides[:, None] - 1) / 2
        )
        strides = np.array([math.prod(shape[axis + 1 :]) for axis in axes])
        return cls(strides, places, (int(sides.min()) // 4).bit_length())


def _add_neighbour(
    out: Array, x: Array, grid: Any, axis: int, steps: int, its: float, own: float
) -> None:
    """Where an element has a neighbour so many steps away, add a multiple of each of the two."""
    offset, places = steps * grid[0][axis], grid[1][axis]
    start, edge = max(0, -offset), -places[0]
    sums, here, there, at = out[start:], x[start:], x[start + offset :], places[start:]
    a, b, step = np.float32(its), np.float32(own), np.float32(steps)
    for i in range(min(len(here), len(there))):
        term = a * there[i] + b * here[i]
        sums[i] += term if abs(at[i] + step) <= edge else np.float32(0)


def _blur(x: Array, spare: Array, grid: Any, octave: int) -> None:
    """Blur by 1, 2, 1 along each axis, with taps that are 2 ** octave apart."""
    for axis in range(len(grid[0])):
        for i in range(len(x)):
            spare[i] = x[i]
        for sign in range(-1, 2, 2):
            _add_neighbour(x, spare, grid, axis, sign << octave, 0.25, -0.25)


def _smooth(rows: Array, spare: Array, grid: Any) -> None:
    for n in range(len(rows)):
        for octave in range(grid[2]):
            _blur(rows[n], spare, grid, octave)


def smoothed(rows: Array, grid: Grid) -> Array:
    """Return flat patterns in float32, under all the grid's blurs."""
    out = np.array(rows, np.float32)
    run_kernel(_smooth, out, np.empty(out.shape[1], np.float32), tuple(grid), outputs=2)
    return out


def _make_forms(forms: Array, grid: Any, reach: int) -> None:
    """Make the forms from the last three rows: the weights, the weighted cue and the pattern."""
    weights, cue, x, size = forms[-3], forms[-2], forms[-1], forms.shape[1]
    around, totals, square = forms[_AROUND], forms[_SQUARE], forms[_SQUARE]
    down, across, turn, zoom = forms[_DOWN], forms[_ACROSS], forms[_TURN], forms[_ZOOM]
    for i in range(size):
        around[i], down[i], across[i], totals[i] = 0.0, 0.0, 0.0, _TOKEN
    for axis in range(len(grid[0])):
        for sign in range(-1, 2, 2):
            _add_neighbour(around, cue, grid, axis, sign * reach, 1.0, 0.0)
            _add_neighbour(totals, weights, grid, axis, sign * reach, 1.0, 0.0)
            _add_neighbour(forms[_DOWN + axis], x, grid, axis, sign, float(sign), -float(sign))
    rows, columns = grid[1][0], grid[1][-1]
    for i in range(size):
        around[i] /= totals[i]
    for i in range(size):
        turn[i] = across[i] * rows[i] - down[i] * columns[i]
    for i in range(size):
        zoom[i] = across[i] * columns[i] + down[i] * rows[i]
    for i in range(size):
        square[i] = x[i] * x[i]
    for octave in range(len(forms) - 3 - _BLURS):
        _blur(x, cue, grid, octave)
        blurred = forms[_BLURS + octave]
        for i in range(size):
            blurred[i] = x[i]


def _add_products(lanes: Array, runs: Array) -> None:
    """Weigh the columns of a fit, and add the products of each two to their lanes."""
    roots = runs[_ONE]
    for i in range(RUN):
        roots[i] = math.sqrt(roots[i])
    for a in range(len(lanes)):
        x = runs[a]
        for i in range(0 if a == _ONE else RUN):
            x[i] *= roots[i]
        for b in range(a + 1):
            y, sums = runs[b], lanes[a, b]
            for j in range(len(sums)):
                total = 0.0
                for part in range(RUN // _LANES):
                    total += x[part * _LANES + j] * y[part * _LANES + j]
                sums[j] += total


def _load_centred(runs: Array, job: Array, start: int, view: Any, means: Array) -> None:
    load_job(runs, job, start, view)
    for n in range(len(job)):
        x, mean = runs[1 + n], means[min(n, 1)]
        for i in range(RUN):
            x[i] -= mean


def _grams(
    out: Array, lanes: Array, runs: Array, forms: Array, jobs: Array, view: Any, how: Any
) -> None:
    count, first, size = len(lanes), 1 + jobs.shape[1], forms.shape[1]
    scales, w, q, x = runs[count : count + 2], runs[_ONE], runs[_CUE], runs[_WINNER]
    for n in range(len(jobs)):
        standardise(scales, runs[count + 2 :], runs, jobs[n, :2], view)
        for start in range(0, size, RUN):
            _load_centred(runs, jobs[n, :2], start, view, scales[0])
            weights, cue, winner = forms[-3, start:], forms[-2, start:], forms[-1, start:]
            for i in range(min(RUN, size - start)):
                weights[i], cue[i], winner[i] = w[i], w[i] * q[i] * scales[1, 0], x[i]
        _make_forms(forms, how[0], how[1])
        for start in range(0, size, RUN):
            _load_centred(runs, jobs[n], start, view, scales[0])
            for form in range(count - first):
                load(runs[first + form], forms[form], start, (0.0, 1.0, 0))
            _add_products(lanes, runs)
        for a in range(count):
            for b in range(a + 1):
                out[n, a, b] = out[n, b, a] = add_up(lanes[a, b])


def eliminate(gram: Array, pivot: int) -> None:
    """Take one column out of the others, as in Gauss and Jordan's method."""
    for a in range(len(gram)):
        if a != pivot:
            share = gram[a, pivot] / gram[pivot, pivot]
            for b in range(len(gram)):
                gram[a, b] -= share * gram[pivot, b]


def _extend(gram: Array, start: Array, signs: Array, naming: float) -> float:
    """Add terms to a fit, and return the nats that they save; `start` has the constant alone."""
    count, saved, floor = start[_ONE, _ONE], 0.0, ROUNDING * start[_CUE, _CUE] + TINY
    # A mixture of many can fit a few elements, whatever they are.
    for _ in range(min(_MOST_TERMS, int(count / 4) - 1)):
        best, most = _CUE, 0.0
        for a in range(len(gram)):
            is_new = gram[a, a] > ROUNDING * abs(start[a, a]) + TINY
            along = abs(gram[_CUE, a]) if signs[a] == _EITHER else gram[_CUE, a] * signs[a]
            if is_new and along > 0 and along**2 / gram[a, a] > most:
                best, most = a, along**2 / gram[a, a]
        if best == _CUE:
            break
        error = max(gram[_CUE, _CUE] - most, floor)
        # A coefficient costs the logarithm of the number of its standard errors. Being picked for
        # its likeness flatters a term as far as it is a new direction.
        price = math.log1p(count * most / error) / 2 + naming * gram[best, best] / start[best, best]
        nats = count / 2 * math.log(max(gram[_CUE, _CUE], floor) / error) - price
        if nats <= 0:
            break
        saved += nats
        eliminate(gram, best)
        gram[best] = 0.0
    return saved


def _fit(out: Array, grams: Array, fits: Array, plans: Array, naming: float) -> None:
    for n in range(len(out)):
        start, count = grams[n], grams[n, _ONE, _ONE]
        if not count:
            continue
        floor = ROUNDING * start[_CUE, _CUE] + TINY
        eliminate(start, _ONE)
        out[n, 0] = count / 2 * math.log(max(start[_CUE, _CUE], floor))
        for k in range(1, len(plans)):
            base, is_mixed, signs = plans[k, 0], plans[k, 1], plans[k, 2:]
            gram, source = fits[k], fits[base] if base else start
            for a in range(len(gram)):
                for b in range(len(gram)):
                    gram[a, b] = source[a, b]
            out[n, k] = out[n, base] - _extend(gram, start, signs, naming * is_mixed)


class Costs(NamedTuple):
    """The nats that it takes to state each cue, by least squares with a constant and some terms.

    The *rivals* are the patterns after the first, and the mean of the cue's own neighbours.

    Attributes:
        noise: With no term.
        plain: With the first pattern.
        altered: With that, its square and its blurs: it may have another focus and tone curve.
        rivals: With the rivals.
        vague: With the rivals, and the first pattern too blurred to show its detail.
        plain_helped: With all that `plain` and `vague` have, and slight motions of the pattern.
        altered_helped: With all that `altered` and `rivals` have, and those motions.
        moved: With all that `altered` has, and those motions.
    """

    noise: Array
    plain: Array
    altered: Array
    rivals: Array
    vague: Array
    plain_helped: Array
    altered_helped: Array
    moved: Array


_PLAIN, _ALTERED = map(Costs._fields.index, ("plain", "altered"))


@functools.cache
def _plans(forms: int, count: int, may_move: bool) -> Array:
    """For each of `Costs`: the fit that it extends, whether it has rivals, and each term's sign."""
    columns = np.arange(count) - forms
    none, winner = 0 * columns, columns == _WINNER - forms
    rivals = (columns >= _RIVALS - forms) & (columns <= _AROUND)
    vague, changes = rivals | (columns > _BLURS), _EITHER * (columns >= _SQUARE)
    # In a pattern too small to lose its detail to a blur, no motion is slight.
    motions = _EITHER * ((columns >= _DOWN) & (columns <= _ZOOM) & (columns[-1] > _BLURS))
    if may_move:
        changes, motions = changes + motions, none
    plans = Costs(
        noise=np.r_[0, False, none],
        plain=np.r_[0, False, winner],
        altered=np.r_[_PLAIN, False, changes],
        rivals=np.r_[0, True, rivals],
        vague=np.r_[0, True, vague],
        plain_helped=np.r_[_PLAIN, True, vague + motions],
        altered_helped=np.r_[_ALTERED, True, rivals + motions],
        moved=np.r_[_ALTERED, False, motions],
    )
    return np.array(plans)


def costs(view: View, jobs: Array, grid: Grid, reach: int, may_move: bool) -> Costs:
    """Fit each job's cue, whose neighbours are taken from `reach` steps away.

    If the first pattern `may_move`, its slight motions are alterations, and help no other fit.
    """
    first, forms = 1 + jobs.shape[1], _BLURS + min(grid.octaves, _MOST_BLURS)
    count, size = first + forms, view.weights.shape[1]
    room = ((count, count, _LANES), float), ((count + 7, RUN), float), ((forms + 3, size), "f4")
    grams = look(_grams, view, jobs, (tuple(grid), reach), (count, count), *room)
    plans, naming = (
        _plans(first, count, may_move),
        math.log(len(view.patterns) / (jobs.shape[1] - 1)),
    )
    out, fits = np.zeros((len(jobs), len(plans))), np.empty((len(plans), count, count))
    run_kernel(_fit, out, grams, fits, plans, naming, outputs=3)
    found = Costs(*out.T)
    # The first rival is picked for its likeness no more than the first pattern was.
    return found._replace(rivals=found.rivals - naming, vague=found.vague - naming)
