"""Memories of tuples and intervals, run by components, against their definition on whole tuples."""

import numpy as np
import pytest

import lattice_am as la
from lattice_am.algebra import Boolean, IntervalAlgebra, LukasiewiczChain, ProductAlgebra
from tests import definitions as plain

ALGEBRAS = {
    "t-norms": ProductAlgebra("minimum", "product"),
    "mixed": ProductAlgebra("product", "max-plus", LukasiewiczChain(4)),
    "finite": ProductAlgebra(LukasiewiczChain(3), Boolean()),
    "no unit": ProductAlgebra("product", "kleene-dienes"),
    "intervals": IntervalAlgebra("product"),
    "dual intervals": IntervalAlgebra("lukasiewicz").dual,
    "dual": ProductAlgebra("minimum", "lukasiewicz").dual,
}


def sample(algebra, rng, *shape):
    return algebra.lattice.sample(np.prod(shape), rng).reshape(*shape, -1)


@pytest.mark.parametrize("has_targets", [False, True])
@pytest.mark.parametrize("topology", [None, "band:3:F"])
@pytest.mark.parametrize("name", ALGEBRAS)
def test_recall_is_the_definitions(name, topology, has_targets, rng):
    algebra, order = ALGEBRAS[name], ALGEBRAS[name].lattice
    X, Y, cues = (sample(algebra, rng, 3, 3, 4) for _ in range(3))
    known, Y = rng.random((3, 3, 4)) < 0.8, Y if has_targets else X
    memory = la.LatticeMemory(algebra, topology).fit(X, Y if has_targets else None)
    X, Y = X.reshape(3, 12, -1), Y.reshape(3, 12, -1)
    W = order.infimum(algebra.residual(Y[:, :, None], X[:, None]))
    if topology:
        W = np.where(plain.band((3, 4), 3, "F")[..., None], W, order.bottom)
    np.testing.assert_allclose(memory.weights(), W, 0, 1e-12)
    for cue, mask, result in zip(cues, known, memory.recall(cues, known=known), strict=True):
        x = np.where(mask[..., None], cue, order.bottom).reshape(12, -1)
        for _ in range(12 if topology and not has_targets and algebra.unit is not None else 1):
            x = order.supremum(algebra.product(W, x).swapaxes(0, 1))
            x = order.join(x, order.infimum(Y)) if algebra.uses_threshold else x
        np.testing.assert_allclose(result.reshape(12, -1), x, 0, 1e-12)
        np.testing.assert_array_equal(memory.trace(cue, known=mask).states[-1], result)


@pytest.mark.parametrize("name", ALGEBRAS)
def test_projection_is_the_definitions(name, rng):
    algebra, order = ALGEBRAS[name], ALGEBRAS[name].lattice
    X, cue = sample(algebra, rng, 3, 7), sample(algebra, rng, 7)
    coefficients = order.infimum(algebra.residual(cue, X).swapaxes(0, 1))
    expected = order.supremum(algebra.product(coefficients[:, None], X))
    np.testing.assert_allclose(la.ProjectionMemory(algebra).fit(X).recall(cue), expected, 0, 1e-12)


def test_levels_come_back_as_levels(rng):
    X = np.sort(rng.integers(0, 256, (3, 40, 2), np.uint8))
    for algebra in (ALGEBRAS["t-norms"], ALGEBRAS["intervals"]):
        memory = la.LatticeMemory(algebra).fit(X)
        np.testing.assert_array_equal(memory.recall(X), X, strict=True)
        np.testing.assert_allclose(
            memory.recall(X // 2), 255 * memory.recall(X // 2 / 255), 0, 0.5 + 1e-9
        )


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_long_tuples_are_recalled_as_their_components_are(dtype, rng):
    X, cues = (rng.random((2, 2, 12_001, 3)) * (255 if dtype is np.uint8 else 1)).astype(dtype)
    algebra = ProductAlgebra("lukasiewicz", "minimum", "lukasiewicz")
    results = la.ProjectionMemory(algebra).fit(X).recall(cues)
    for n, factor in enumerate(algebra.factors):
        expected = la.ProjectionMemory(factor).fit(X[..., n]).recall(cues[..., n])
        np.testing.assert_array_equal(results[..., n], expected, strict=True)
    intervals = np.sort(np.concatenate([X, cues])[..., :2])
    intervals[-1, -1] = X.max(), 0
    with pytest.raises(ValueError, match="no element"):
        la.ProjectionMemory(IntervalAlgebra("minimum")).fit(intervals)
