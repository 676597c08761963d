import numpy as np
import pytest

from lattice_am.kernels.compiled import CompiledFold
from lattice_am.kernels.fold import TILE, Fold
from lattice_am.lattice.coding import maximum, minimum


def lopsided(a, b, p):
    return min(a, b // p[0])


def fold_of(kind, dtype, merge=(maximum, np.maximum, 0), divisor=2):
    neutral = np.array(merge[2], dtype)
    if kind is Fold:
        return Fold(lambda a, b: np.minimum(a, b // divisor), merge[1], neutral)
    return CompiledFold(lopsided, merge[0], merge[1], neutral, (neutral.dtype.type(divisor),))


def plain(left, right):
    return np.array([np.minimum(row[:, None], right // 2).max(axis=0, initial=0) for row in left])


def skewed(rng, shape, dtype):
    # Mostly small values, so that a maximum over many depends on each term.
    return (255 * rng.random(shape) ** 12).astype(dtype)


@pytest.fixture(params=[(CompiledFold, np.uint8), (CompiledFold, np.float32), (Fold, np.uint8)])
def case(request):
    return fold_of(*request.param), request.param[1]


SHAPES = [
    *((1, 1, 1), (3, 0, 4), (3, 5, 0), (5, 7, 3), (1, 70, 4099), (131, 129, 263), (18, 17, 1031)),
    *((300, 1031, 1), (3, 40001, 5), (30001, 5, 3), (2, 513, 300)),
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", "CF")
def test_every_product_loop_equals_the_definition(case, shape, order, rng):
    fold, dtype = case
    left, right = (np.asarray(skewed(rng, s, dtype), order=order) for s in (shape[:2], shape[1:]))
    np.testing.assert_array_equal(fold.matmul(left, right), plain(left, right))
    np.testing.assert_array_equal(fold.flipped().matmul(right.T, left.T).T, plain(left, right))


def test_stacks_are_multiplied_one_by_one(case, rng):
    fold, dtype = case
    left, right = skewed(rng, (701, 3, 37), dtype), skewed(rng, (701, 37, 41), dtype)
    np.testing.assert_array_equal(fold.stacked_matmul(left, right), list(map(plain, left, right)))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_shifted_rows_are_folded_with_their_windows(case, count, rng):
    fold, dtype = case
    size, starts = 2 * TILE + 3, np.array([9, 0, 4, 7, 1][:count])
    rows, values = skewed(rng, (count, size), dtype), skewed(rng, size + 9, dtype)
    fold.shifted(out := fold.empty((size,)), rows, values, starts)
    terms = [
        np.minimum(row, values[s : s + size] // 2) for row, s in zip(rows, starts, strict=True)
    ]
    np.testing.assert_array_equal(out, np.max(terms, axis=0))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_shifted_windows_are_folded_with_one_weight_each(case, count, rng):
    fold, dtype = case
    size, starts = 2 * TILE + 3, np.array([9, 0, 4, 7, 1][:count])
    weights, values = rng.integers(256, size=count).astype(dtype), skewed(rng, size + 9, dtype)
    fold.correlated(out := fold.empty((size,)), weights, values, starts)
    terms = [np.minimum(values[s : s + size], w // 2) for w, s in zip(weights, starts, strict=True)]
    np.testing.assert_array_equal(out, np.max(terms, axis=0))


@pytest.mark.parametrize("shape", [(5, 7, 3), (131, 129, 263)])
def test_a_product_is_merged_into_what_is_there(case, shape, rng):
    fold, dtype = case
    left, right, out = (skewed(rng, s, dtype) for s in (shape[:2], shape[1:], shape[::2]))
    expected = np.maximum(out, plain(left, right))
    fold.accumulate(out, left, right)
    np.testing.assert_array_equal(out, expected)


def test_compressed_rows_gather_their_columns(case, rng):
    fold, dtype = case
    matrix, values = skewed(rng, (50, 40), dtype), skewed(rng, 40, dtype) + 2
    matrix[[0, 17, 49]] = 0
    rows, columns = np.nonzero(matrix)
    indptr, out = np.searchsorted(rows, np.arange(51)), fold.empty((50,))
    fold.gathered(out, matrix[rows, columns], indptr, columns.astype(np.uint32), values)
    np.testing.assert_array_equal(out, plain(matrix, values[:, None])[:, 0])


@pytest.mark.parametrize("cost", [1, 100])
@pytest.mark.parametrize(("columns", "depth", "size"), [(1, 1, 1), (7, 5, 4099), (0, 3, 5)])
def test_a_product_that_is_never_stored_is_applied(case, columns, depth, size, cost, rng):
    fold, dtype = case
    inner = fold_of(type(fold), dtype, (minimum, np.minimum, 255), divisor=3)
    inner.cost = cost
    left, right = (
        rng.integers(256, size=s).astype(dtype) for s in ((columns, depth), (depth, size))
    )
    values = rng.integers(256, size=columns).astype(dtype)
    fold.through(out := fold.empty((size,)), inner, left, right, values)
    w = np.minimum(left[:, :, None], right // 3).min(axis=1)
    np.testing.assert_array_equal(out, plain(w.T, values[:, None])[:, 0])
