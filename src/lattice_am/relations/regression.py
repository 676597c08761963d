"""The W that brings W ∘ X nearest to Y in the sum of squares, on a chain of floats.

Each row of W is a problem of its own, and none is convex. From the greatest W with W ∘ X ≤ Y, two
kinds of move take turns, and neither leaves the error greater:

- A *sweep* takes the weights one by one, and tries values from all over the range. It can wake a
  weight that wins no pair, or leave a plateau, where no slope would show the way.
- A *descent* moves all weights at once, each by a Gauss-Newton step on the pairs that it wins.

The least error is not the best guess. Where the product is steep, a weight can rise far without
changing a pair, and then fit the noise of one. So the last sweeps *centre* each weight among the
values that the data cannot tell from its best.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from lattice_am.arrays import Array
from lattice_am.engine import Engine
from lattice_am.kernels import progress

# A row is done when a turn leaves this share of its error.
_SETTLED = 0.998
_MOST_TURNS, _STEPS = 20, 10
# A sweep tries the values at which a weight passes these shares of the targets that it could raise.
_SHARES = np.array([0.002, 0.01, 0.03, 0.06, 0.1, 0.17, 0.3, 0.6])
# A full step overshoots, since it changes who wins.
_DAMPING = 0.7
_CENTRINGS, _HALVINGS = 2, 6
# In variances of the noise: how far above the least error a 95% confidence interval reaches, and
# how much error halves the likelihood.
_PLAUSIBLE, _BIT = 4, 1.4
# Normal noise that was clipped had passed the bound by √(2/π) σ, on average.
_OVERSHOOT = 0.8
_TARGETS_AT_ONCE = 2**14
# Errors below this share of the targets are those of rounding.
_ROUNDING = 2.0**-40
#: Gives the squared errors of values of one weight. Each row of W has a column of them.
_Errors: TypeAlias = Callable[[Array], Array]


def least_squares(engine: Engine, X: Array, Y: Array, *, centre: bool) -> tuple[Array, Array]:
    """Return W, and each row's least squared error. A pair is a column of X and Y, in float64."""
    W, errors = engine.inf_residual.matmul(Y, X.T), np.zeros(len(Y))
    height = max(1, _TARGETS_AT_ONCE // Y.shape[1])
    with progress.task("learning", len(Y)) as advance, np.errstate(all="ignore"):
        for rows in (slice(start, start + height) for start in range(0, len(Y), height)):
            errors[rows] = _improve(engine, W[rows], X, Y[rows], centre)
            advance(len(Y[rows]))
    return W, errors


def _improve(engine: Engine, W: Array, X: Array, Y: Array, centre: bool) -> Array:
    """Take turns on each row of W until it settles, and return the least squared errors."""
    if not np.isfinite(errors := _squares(Y, engine.sup_product.matmul(W, X))).all():
        raise ValueError(
            "the squared error is infinite; leave out the pairs whose targets are infinite, or "
            "whose inputs are all the bottom"
        )
    sizes = np.abs(Y).max(axis=1, where=np.isfinite(Y), initial=0)
    rows = noisy = np.flatnonzero(np.sqrt(errors) > _ROUNDING * sizes)
    first_errors = errors[noisy]
    for _ in range(_MOST_TURNS):
        if len(rows):
            before, swept = errors[rows], _swept(engine, W[rows], X, Y[rows], _best)
            W[rows], errors[rows] = _descended(engine, swept, X, Y[rows])
            rows = rows[errors[rows] < _SETTLED * before]
    if centre and len(noisy):
        W[noisy] = _centred(engine, W[noisy], X, Y[noisy], first_errors)
    return errors


def _centred(engine: Engine, best: Array, X: Array, Y: Array, most_errors: Array) -> Array:
    """Centre the weights, and then go back towards `best` until no row errs more than its most."""
    fold, W, bounds = engine.sup_product, best.copy(), np.sort([engine.bottom, engine.top])
    for _ in range(_CENTRINGS):
        noise, unclipped = _unclipped(Y, _squares(Y, fold.matmul(W, X))[:, None], bounds)
        W = _swept(engine, W, X, unclipped, partial(_central, noise[:, 0], bounds[:, None]))
    for share in (1 / 16, 1 / 4, 1):
        nearer = np.where(np.isfinite(W) & (share < 1), W + share * (best - W), best)
        W = np.where((_squares(Y, fold.matmul(W, X)) > most_errors)[:, None], nearer, W)
    return W


def _unclipped(Y: Array, errors: Array, bounds: Array) -> tuple[Array, Array]:
    """Return the σ of each row's noise, and its targets as they were, on average, if clipped."""
    count, outward = partial(np.sum, axis=1, keepdims=True), np.zeros_like(Y)
    for bound, side in zip(bounds, (-1, 1), strict=True):
        # Clipped noise leaves many targets just inside the bound. A fuzzy set's zeros leave few.
        is_on, is_near = bound == Y, np.square(Y - bound) <= errors / Y.shape[1]
        outward += side * is_on * (4 * count(is_near & ~is_on) > count(is_on))
    noise = np.sqrt(errors / np.maximum(1, count(outward == 0)))
    return noise, Y + _OVERSHOOT * noise * outward


def _misses(Y: Array, results: Array) -> Array:
    return np.where(results == Y, 0, Y - results)


def _squares(Y: Array, results: Array) -> Array:
    return np.asarray(np.square(_misses(Y, results)).sum(axis=-1))


def _swept(
    engine: Engine, W: Array, X: Array, Y: Array, choose: Callable[[Array, _Errors], Array]
) -> Array:
    """Choose each weight of W in turn, given the bottom, its own value and a few others to try."""
    fold, lattice, rows = engine.sup_product, engine.lattice, np.arange(len(W))
    upward, width = (1 if engine.bottom < engine.top else -1), math.isqrt(len(X))
    for start in range(0, len(X), width):
        # The terms outside a group of inputs are joined once for the whole group.
        group, inputs = W[:, start : start + width].copy(), X[start : start + width]
        W[:, start : start + width] = engine.bottom
        outside = fold.matmul(W, X)
        for j, x in enumerate(inputs):
            own, group[:, j] = group[:, j].copy(), engine.bottom
            # Fuzzified inputs are mostly the bottom, on which no weight has any effect.
            if not len(pairs := np.flatnonzero(fold.bounded(engine.top, x) != engine.bottom)):
                continue
            y, near, far = (array.take(pairs, axis=1) for array in (Y, inputs, outside))
            others = lattice.join(far, fold.matmul(group, near))
            is_short = ~lattice.leq(y, others)
            reaching = np.where(is_short, engine.inf_residual.bounded(y, near[j]), engine.top)
            ranks = (_SHARES[:, None] * is_short.sum(axis=1)).astype(int)
            tried = np.vstack([group[:, j], own, upward * np.sort(upward * reaching)[rows, ranks]])
            group[:, j] = choose(tried, partial(_errors, engine, near[j], y, others))
        W[:, start : start + width] = group
    return W


def _errors(engine: Engine, x: Array, y: Array, others: Array, values: Array) -> Array:
    terms = engine.sup_product.bounded(values[..., None], x)
    return _squares(y, engine.lattice.join(others, terms))


def _best(tried: Array, errors_of: _Errors) -> Array:
    return np.asarray(errors_of(tried).argmin(axis=0).choose(tried))


def _central(noise: Array, bounds: Array, tried: Array, errors_of: _Errors) -> Array:
    """Return a value near the middle of a weight's confidence interval, or else the bottom."""
    errors, sides, (bottom, own) = errors_of(tried), np.array([[-1], [1]]), tried[:2]
    for halvings_left in range(_HALVINGS, -1, -1):
        # The lower end is negated, so that both are found alike and their sum is the width.
        level, mirrored = errors.min(axis=0) + _PLAUSIBLE * noise**2, sides * tried[:, None]
        ends = np.where((errors <= level)[:, None], mirrored, -np.inf).max(axis=0)
        beyond = np.where(mirrored > ends, mirrored, sides * bounds).min(axis=0)
        if halvings_left:
            more = sides * np.fmin((ends + beyond) / 2, ends + ends.sum(axis=0) + noise)
            tried, errors = np.vstack([tried, more]), np.vstack([errors, errors_of(more)])
    middle, leeway = (ends[1] - ends[0]) / 2, ends.sum(axis=0) / 16
    best, near = errors.argmin(axis=0).choose(tried), np.clip(own, middle - leeway, middle + leeway)
    chosen = np.where(np.isfinite(middle) & (errors_of(near) <= level), near, best)
    # The narrower the interval, the likelier that it fits by luck, and the more it must save.
    spread = np.ptp(np.where(np.isfinite(tried), tried, best), axis=0)
    bits = np.maximum(0, np.frexp(spread / beyond.sum(axis=0))[1])
    is_needless = errors[0] <= errors.min(axis=0) + _BIT * bits * noise**2
    return np.asarray(np.where(is_needless, bottom, chosen))


def _descended(engine: Engine, W: Array, X: Array, Y: Array) -> tuple[Array, Array]:
    """Return the best rows that some steps pass through, and their squared errors."""
    fold, ends = engine.sup_product, sorted((engine.bottom, engine.top))
    best, least, width = W.copy(), np.full(len(W), np.inf), 1.0
    for _ in range(_STEPS):
        winners = fold.witnesses(W, X)
        places = winners + len(X) * np.arange(len(W))[:, None]
        w, x = W.take(places), np.take_along_axis(X, winners, axis=0)
        misses = _misses(Y, fold.bounded(w, x))
        errors = np.square(misses).sum(axis=1)
        is_better = errors < least
        best[is_better], least[is_better] = W[is_better], errors[is_better]
        # A secant sees past kinks and jumps. It starts as wide as the noise, and narrows.
        reach = width * np.sqrt(errors / Y.shape[1])[:, None] + _ROUNDING * np.abs(w)
        low, high, width = np.clip(w - reach, *ends), np.clip(w + reach, *ends), width * _DAMPING
        slopes = (fold.bounded(high, x) - fold.bounded(low, x)) / (high - low)
        slopes[~np.isfinite(slopes)] = 0
        pulls, weights = (
            np.bincount(places.ravel(), terms.ravel(), W.size).reshape(W.shape)
            for terms in (slopes * misses, slopes * slopes)
        )
        # One more pair of the mean slope restrains a weight whose own slopes are all slight.
        steps = pulls / (weights + weights.sum(axis=1, keepdims=True) / Y.shape[1])
        W = np.clip(W + _DAMPING * np.where(np.isfinite(steps), steps, 0), *ends)
    return best, least
