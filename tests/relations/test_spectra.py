import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import lattice_am as la
from lattice_am import TooLargeError, algebra, relations
from tests.definitions import mp

inf = np.inf


def cycles(A):
    """Yield the mean and the nodes of every simple cycle."""
    for length in range(1, len(A) + 1):
        for nodes in itertools.permutations(range(len(A)), length):
            weights = A[nodes, np.roll(nodes, -1)] if nodes[0] == min(nodes) else [-inf]
            if -inf not in weights:
                yield sum(map(Fraction, weights)) / length, set(nodes)


def critical_components(A):
    """Return the greatest cycle mean, and the sets of nodes that such cycles join."""
    found, components = list(cycles(A)), []
    best = max((mean for mean, _ in found), default=-inf)
    for nodes in (nodes for mean, nodes in found if mean == best):
        touched = [other for other in components if other & nodes]
        components = [c for c in components if c not in touched] + [nodes.union(*touched)]
    return best, sorted(map(min, components))


def graphs(rng, count):
    for _ in range(count):
        size, density = rng.integers(1, 7), rng.choice([0.3, 0.6, 1])
        yield np.where(rng.random((size, size)) < density, rng.integers(-3, 2, (size, size)), -inf)


def test_the_eigenvalue_is_the_greatest_cycle_mean_with_a_vector_for_each_component(rng):
    for A in graphs(rng, 150):
        mean, nodes = critical_components(A)
        assert relations.eigenvalue(A, "max-plus") == float(mean)
        assert relations.eigenvalue(-A, "min-plus") == -float(mean)
        vectors = relations.eigenvectors(A, "max-plus")
        np.testing.assert_allclose(
            (A + vectors[:, None]).max(axis=2), vectors + float(mean), 0, 1e-14
        )
        np.testing.assert_array_equal(relations.eigenvectors(-A, "min-plus"), -vectors)
        nodes = nodes or np.flatnonzero((-inf == A).all(axis=0))
        assert vectors[range(len(vectors)), nodes].tolist() == [0] * len(nodes)
        # Rounding, and a change of the nodes' zero points, break no tie.
        v = rng.normal(size=len(A))
        moved = relations.eigenvectors(A / 10 + v[:, None] - v + 0.7, "max-plus")
        np.testing.assert_allclose(moved, vectors / 10 + v - v[nodes, None], 0, 1e-13)
        for spec, base in (("max-times", 3.0), ("min-times", 1 / 3), ("max-product", 3.0)):
            np.testing.assert_allclose(
                relations.eigenvalue(base**A, spec), base ** float(mean), 1e-15
            )
        np.testing.assert_allclose(relations.eigenvectors(3.0**A, "max-times"), 3.0**vectors, 1e-14)


def test_the_eigenvalue_of_floats_is_right_to_the_last_bit(rng):
    for _ in range(30):
        A = rng.normal(size=(5, 5)) * 10.0 ** rng.integers(-5, 5)
        # People write a large number for a missing edge.
        A[rng.random((5, 5)) < 0.4] = -1e30
        assert relations.eigenvalue(A, "max-plus") == float(max(mean for mean, _ in cycles(A)))
    assert relations.eigenvalue([[0, 2], [8, 0]], "max-times") == 4
    expected = float(mp.sqrt(mp.mpf(1e300) * mp.mpf(3e299)))
    assert relations.eigenvalue([[0, 1e300], [3e299, 0]], "max-times") == expected


def test_a_matrix_less_its_eigenvalue_has_a_finite_star(rng):
    for size in (*range(2, 30), 140):
        A = rng.random((size, size))
        star = relations.star(A - relations.eigenvalue(A, "max-plus"), "max-plus")
        (vector,) = relations.eigenvectors(A, "max-plus")
        assert np.abs(star - vector[:, None]).max(axis=0).min() < 1e-13


def test_a_large_sparse_matrix_stays_sparse(rng):
    size = 30_000
    A = sparse.random_array((size, size), density=4 / size, rng=rng, format="csr")
    value, (vector,) = relations.eigenvalue(A, "max-plus"), relations.eigenvectors(A, "max-plus")
    np.testing.assert_allclose(relations.compose(A, vector, "max-plus"), vector + value, 0, 1e-13)
    # No cycle can have a greater mean than an eigenvector that is finite on it shows.
    assert np.isfinite(vector).mean() > 0.9


def test_the_product_tnorm_has_eigenvectors_in_the_unit_interval():
    A = np.array([[0.1, 0.2], [0.8, 0.1]], np.float32)
    assert relations.eigenvalue(A, "product") == np.float32(0.4)
    np.testing.assert_array_equal(
        relations.eigenvectors(A, "product"), np.float32([[0.5, 1]]), strict=True
    )


def test_intervals_have_an_interval_of_eigenvalues():
    A = np.stack([[[1, 5], [2, 0]], [[4, 5], [2, 0]]], axis=-1)
    intervals = algebra.IntervalAlgebra(la.get_algebra("max-plus"))
    assert relations.eigenvalue(A, intervals).tolist() == [3.5, 4]
    with pytest.raises(ValueError, match="each component"):
        relations.eigenvectors(A, intervals)


def test_what_has_no_eigenvector_is_explained():
    assert relations.eigenvalue([[inf]], "max-plus") == inf
    assert relations.eigenvectors([[0, -inf], [inf, -1]], "max-plus").tolist() == [[0, inf]]
    assert relations.eigenvalue(np.zeros((0, 0)), "max-plus") == -inf
    with pytest.raises(ValueError, match="infinite"):
        relations.eigenvectors([[inf]], "max-plus")
    with pytest.raises(ValueError, match="adds or multiplies"):
        relations.eigenvalue([[0.5]], "minimum")


def test_a_matrix_whose_graph_would_not_fit_is_refused(monkeypatch, rng):
    monkeypatch.setattr("lattice_am.io.resources.available_bytes", lambda: 2 * 10**7)
    with pytest.raises(TooLargeError, match="search for cycles"):
        relations.eigenvalue(rng.random((500, 500)), "max-plus")
