"""The W that brings W ∘ X nearest to Y in the sum of squares, on a chain of floats.

Each row of W is a problem of its own, and none is convex. From the greatest W with W ∘ X ≤ Y, two
kinds of move take turns, and neither leaves the error greater:

- A *sweep* takes the weights one by one, and tries values from all over the range. It can wake a
  weight that wins no pair, or leave a plateau, where no slope would show the way.
- A *descent* moves all weights at once, each by a Gauss-Newton step on the pairs that it wins.
"""

import math

import numpy as np

from lattice_am.arrays import Array
from lattice_am.engine import Engine
from lattice_am.kernels import progress

# A row is done when a turn leaves this share of its error.
_SETTLED = 0.998
_MOST_TURNS, _STEPS = 20, 10
# A sweep tries the values at which a weight passes these shares of the targets that it could raise.
_SHARES = np.array([0.01, 0.03, 0.1, 0.3, 0.6])
# A full step overshoots, since it changes who wins.
_DAMPING = 0.7
_ABOUT_HALF = 0.4
_TARGETS_AT_ONCE = 2**14
# Errors below this share of the targets are those of rounding.
_ROUNDING = 2.0**-40


def least_squares(engine: Engine, X: Array, Y: Array) -> tuple[Array, Array]:
    """Return W, and the squared error of each row. A pair is a column of X and of Y, in float64."""
    W, errors = engine.inf_residual.matmul(Y, X.T), np.zeros(len(Y))
    height = max(1, _TARGETS_AT_ONCE // Y.shape[1])
    with progress.task("learning", len(Y)) as advance, np.errstate(all="ignore"):
        for rows in (slice(start, start + height) for start in range(0, len(Y), height)):
            errors[rows] = _improve(engine, W[rows], X, Y[rows])
            advance(len(Y[rows]))
    return W, errors


def with_threshold(engine: Engine, X: Array, Y: Array, unit: float | None) -> tuple[Array, ...]:
    """Return W, θ and the squared errors of θ ∨ W ∘ X."""
    # θ comes from the weight of one more input, which never changes.
    constant = np.full((1, X.shape[1]), engine.top if unit is None else unit, X.dtype)
    both, errors = least_squares(engine, np.vstack([constant, X]), Y)
    W, floors = both[:, 1:].copy(), engine.sup_product.bounded(both[:, 0], constant[0, :1])
    # Noise about the bottom is cut off there half the time. What is left has a mean above the
    # bottom, but is no threshold.
    is_won = engine.lattice.leq(engine.sup_product.matmul(W, X), floors[:, None])
    is_cut = (is_won & (engine.bottom == Y)).sum(axis=1) > _ABOUT_HALF * is_won.sum(axis=1)
    if len(rows := np.flatnonzero(is_cut & (floors != engine.bottom))):
        (W[rows], errors[rows]), floors[rows] = least_squares(engine, X, Y[rows]), engine.bottom
    return W, floors, errors


def _improve(engine: Engine, W: Array, X: Array, Y: Array) -> Array:
    """Take turns on each row of W until it settles, and return the squared errors."""
    if not np.isfinite(errors := _squares(Y, engine.sup_product.matmul(W, X))).all():
        raise ValueError(
            "the squared error is infinite; leave out the pairs whose targets are infinite, or "
            "whose inputs are all the bottom"
        )
    sizes = np.abs(Y).max(axis=1, where=np.isfinite(Y), initial=0)
    rows = np.flatnonzero(np.sqrt(errors) > _ROUNDING * sizes)
    for _ in range(_MOST_TURNS):
        if len(rows):
            before, swept = errors[rows], _swept(engine, W[rows], X, Y[rows])
            W[rows], errors[rows] = _descended(engine, swept, X, Y[rows])
            rows = rows[errors[rows] < _SETTLED * before]
    return errors


def _misses(Y: Array, results: Array) -> Array:
    return np.where(results == Y, 0, Y - results)


def _squares(Y: Array, results: Array) -> Array:
    return np.asarray(np.square(_misses(Y, results)).sum(axis=-1))


def _swept(engine: Engine, W: Array, X: Array, Y: Array) -> Array:
    """Give each weight of W in turn the best of a few values; of equals, the bottom."""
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
            errors = _squares(y, lattice.join(others, fold.bounded(tried[..., None], near[j])))
            group[:, j] = tried[errors.argmin(axis=0), rows]
        W[:, start : start + width] = group
    return W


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
