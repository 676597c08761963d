"""The memories over a t-norm take one on a finite chain, such as a countermodel's."""

import numpy as np
import pytest

import lattice_am as la


@pytest.fixture(scope="module")
def tnorm():
    return la.laws.countermodel("T(a, I(a, b)) == min(a, b)").algebra


@pytest.mark.parametrize("kind", [la.ImplicativeMemory, la.CorrelationMemory])
def test_a_countermodel_recalls_by_its_table_also_from_a_file(kind, tnorm, rng, tmp_path):
    levels = np.arange(tnorm.lattice.top + 1)
    T, (X, cues) = tnorm.product(levels[:, None], levels), rng.choice(levels, (2, 3, 8))
    X[:, 0], cues[0] = levels[-1], 0
    if kind is la.CorrelationMemory:
        W, threshold = T[X[:, :, None], X[:, None]].max(axis=0), 0
    else:
        fits = (T[:, X[:, None]] <= X[:, :, None]).all(axis=1)
        W, threshold = fits.sum(axis=0) - 1, X.min(axis=0)
    kind(tnorm).fit(X).save(tmp_path / "memory.npz")
    memory = la.load(tmp_path / "memory.npz")
    assert type(memory) is kind
    expected = np.maximum(T[W, cues[:, None]].max(axis=2), threshold)
    np.testing.assert_array_equal(memory.recall(cues), expected)


def test_a_countermodel_restores_as_in_a_lattice_memory(tnorm, rng):
    X = rng.integers(tnorm.lattice.top + 1, size=(2, 40))
    cues = np.where(rng.random(X.shape) < 0.1, tnorm.lattice.top, X)
    expected = la.LatticeMemory(tnorm, threshold=True).fit(X).restore(cues)
    np.testing.assert_array_equal(la.ImplicativeMemory(tnorm).fit(X).restore(cues), expected)
