"""Estimate a pattern from the stored ones, by piecewise linear regression.

In a fixed point, elements that hold similar values in the stored patterns hold similar values too.
So the pattern is a continuous function of the vectors (x_i^1 … x_i^k), and noise is not.

Nothing here calls BLAS or LAPACK, whose sums round differently on each processor.
"""

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.kernels import cells
from lattice_am.memories.restoration.fixed_points import FixedPoints
from lattice_am.memories.restoration.heights import is_finite

# Cells in more dimensions than this are too wide to follow a kink.
_MOST_PREDICTORS = 8
# A cell holds up to this many elements for each coefficient, and at least half as many.
_ELEMENTS_PER_COEFFICIENT = 6
# Trees cut in different places, so their mean is better. Large patterns need, and afford, fewer.
_ELEMENTS_IN_ALL_TREES, _MOST_TREES = 2**19, 8


def regress(space: FixedPoints, heights: Array, trusted: Mask, *guesses: Array) -> Array:
    """Estimate every height from the trusted ones, with some guesses as further predictors.

    Returns:
        The estimates, over the mean squared residual in the cells of each.
    """
    rng, count, trusted = np.random.default_rng(0), len(heights), trusted & is_finite(heights)
    if not trusted.any():
        return np.array([guesses[0], np.zeros(count)])
    stored = np.vstack([*guesses, space.heights.of(space.patterns)])
    predictors = _predictors(np.where(is_finite(stored), stored, 0), heights, trusted).T
    centre, width = heights[trusted].mean(), predictors.shape[1] + 1
    # A row is 1, the predictors, the height and whether it is trusted; the last is for gaps.
    table = np.zeros((count + 1, width + 2))
    table[:-1, 0], table[:-1, 1:-2] = 1, predictors / (np.abs(predictors).max() or 1.0)
    table[:-1, -2], table[:-1, -1] = np.where(trusted, heights - centre, 0), trusted

    most = _ELEMENTS_PER_COEFFICIENT * width * count // int(trusted.sum())
    trees = np.clip(_ELEMENTS_IN_ALL_TREES // count, 1, _MOST_TREES)
    fits = [_fit(table, cells.similar(predictors, most, rng)) for _ in range(trees)]
    if not space.is_full:
        # Far apart, sparse weights let the function differ.
        local = _fit(table, cells.consecutive(count, most))
        fits = [local] if local[1] < min(error for _, error in fits) else fits
    return np.asarray(np.mean([fit for fit, _ in fits], axis=0) + np.array([[centre], [0]]))


def _predictors(stored: Array, heights: Array, trusted: Mask) -> Array:
    """Return the patterns that explain most, centred; the last may be a linear fit to many.

    They are chosen one by one, while the Bayesian information criterion says that they repay.
    """
    sample = np.flatnonzero(trusted)[:: 1 + np.count_nonzero(trusted) // 2**13]
    stored -= stored[:, sample].mean(axis=1, keepdims=True)
    rest, chosen = (
        np.vstack([stored[:, sample], heights[sample] - heights[sample].mean()]),
        list[int](),
    )
    negligible = 1e-12 * np.square(rest).sum(axis=1) + np.finfo(np.float64).tiny
    for _ in range(min(len(stored), _MOST_PREDICTORS**2)):
        lengths = np.sqrt(np.square(rest).sum(axis=1) + negligible)
        shares = np.abs((rest[:-1] * rest[-1]).sum(axis=1) / lengths[:-1])
        best = int(shares.argmax())
        if chosen and (shares[best] / lengths[-1]) ** 2 * len(sample) <= len(sample).bit_length():
            break
        chosen.append(best)
        rest -= (rest * rest[best]).sum(axis=1, keepdims=True) * (rest[best] / lengths[best] ** 2)
    if len(chosen) <= _MOST_PREDICTORS:
        return stored[chosen]
    data = np.vstack([stored[chosen][:, sample], heights[sample]])
    weights = _least_squares(np.einsum("im,jm->ij", data, data)[..., None], ridge=0)[0]
    return np.vstack([stored[chosen[:_MOST_PREDICTORS]], (weights.T * stored[chosen]).sum(axis=0)])


def _fit(table: Array, partition: Array) -> tuple[Array, float]:
    """Fit each cell, or the larger cell that holds it, whichever predicts better by Mallows's C_p.

    The result is that of `regress`, and the squared error to expect of it against fresh noise.
    """
    rows = table.take(partition, axis=0)
    data = np.ascontiguousarray((rows[..., :-1] * rows[..., -1:]).swapaxes(1, 2))
    moments, width = np.einsum("cim,cjm->ijc", data, data, order="C"), table.shape[1] - 2
    (coefficients, errors), counts = _least_squares(moments), moments[0, 0]
    price = 2 * width * errors.sum() / max(1.0, np.maximum(counts - width, 0).sum())
    costs = np.where(counts < 2 * width, np.inf, errors + price)
    while size := len(costs) // 2:
        moments, halves = moments[..., ::2] + moments[..., 1::2], costs[::2] + costs[1::2]
        merged, errors = _least_squares(moments)
        is_merged = errors + price <= halves
        costs = np.where(moments[0, 0] < 2 * width, np.inf, np.minimum(errors + price, halves))
        coefficients.reshape(size, -1, width)[is_merged] = merged[is_merged, None]
    fitted = np.einsum("cmi,ci->cm", rows[..., :width], coefficients)
    squares = (np.square(rows[..., -2] - fitted) * rows[..., -1]).sum(axis=1, keepdims=True)
    result = np.empty((2, len(table)))
    result[0, partition], result[1, partition] = fitted, squares / np.maximum(counts[:, None], 1)
    return result[:, :-1], float(costs[0])


def _least_squares(moments: Array, ridge: float = 1e-3) -> tuple[Array, Array]:
    """Return each cell's coefficients and squared error, by Gauss-Jordan elimination.

    The ridge holds a slope near 0 where its predictor, on a scale of 1, hardly varies in the cell.
    """
    swept = moments.copy()
    for k in range(len(moments) - 1):
        row = swept[k, k + 1 :] / (swept[k, k] + (ridge if k else 0) + np.finfo(np.float64).tiny)
        swept[:, k + 1 :] -= swept[:, k, None] * row
        swept[k, k + 1 :] = row
    return swept[:-1, -1].T.copy(), np.maximum(swept[-1, -1], 0)
