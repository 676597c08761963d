import llvmlite.binding
import numpy as np
import pytest

from lattice_am.kernels import vectors
from lattice_am.kernels.distances import ABSOLUTE, SQUARED, UNEQUAL, byte_sums, distances
from lattice_am.kernels.panels import BytePanels, FloatPanels

SHAPES = [(1, 1, 1), (0, 3, 5), (3, 5, 33), (40, 9, 4096 + 47), (2, 2, 70_000)]


@pytest.mark.parametrize("dtype", [np.uint8, bool, np.uint16, np.float64])
@pytest.mark.parametrize(("cues", "patterns", "size"), SHAPES)
def test_distances_are_the_plain_sums(cues, patterns, size, dtype, rng):
    Q, X = (rng.choice([0, 1, 2, 130, 255], (k, size)).astype(dtype) for k in (cues, patterns))
    errors = np.abs(Q[:, None].astype(int) - X.astype(int))
    for known in (None, rng.random(Q.shape) < 0.5):
        counted = errors * (1 if known is None else known[:, None])
        for term, expected in ((ABSOLUTE, counted), (SQUARED, counted**2), (UNEQUAL, counted > 0)):
            np.testing.assert_array_equal(distances(term, Q, X, known), expected.sum(axis=2))


@pytest.mark.parametrize(("cues", "patterns", "size"), SHAPES)
@pytest.mark.parametrize("least", [0, 255])
def test_moments_of_bytes_never_overflow(cues, patterns, size, least, rng):
    Q, X = (rng.integers(least, 256, (k, size), np.uint8) for k in (cues, patterns))
    W = rng.integers(min(least, vectors.MOST_WEIGHT), vectors.MOST_WEIGHT + 1, Q.shape, np.uint8)
    q, x, w = (array.astype(int) for array in (Q, X.T, W))
    np.testing.assert_array_equal(byte_sums(vectors.product, X, Q), [q @ x])
    np.testing.assert_array_equal(byte_sums(vectors.moments, X, Q, W), [w * q @ x, w @ x, w @ x**2])


@pytest.mark.parametrize(
    ("cues", "patterns", "size"),
    [(1, 1, 1), (0, 3, 5), (3, 33, 9), (900, 31, 64), (50, 1100, 256), (2, 20_001, 250)],
)
def test_distances_across_panels_are_the_plain_sums(cues, patterns, size, rng):
    Q, X = (rng.choice([0, 1, 2, 130, 255], (k, size)) for k in (cues, patterns))
    Q[:1], Q[1:2], X[0], X[-1] = 0, 255, 0, 255
    for panels, dtype in ((BytePanels, np.uint8), (BytePanels, bool), (FloatPanels, np.float32)):
        q, x = Q.astype(dtype), X.astype(dtype)
        expected = np.abs(q[:, None].astype(int) - x.astype(int)).sum(axis=2)
        np.testing.assert_array_equal(panels(x).distances(q), expected)


def test_equal_infinities_are_no_distance_apart():
    X = np.array([[np.inf, 1.0], [0.0, 1.0]])
    assert distances(ABSOLUTE, np.array([[np.inf, 3.0]]), X).tolist() == [[2, np.inf]]


@pytest.mark.parametrize("features", ["", "+avx2"])
def test_distances_across_panels_are_the_same_with_fewer_instructions(features, python):
    if features and not llvmlite.binding.get_host_cpu_features().get(features[1:]):
        pytest.skip("this processor lacks them")
    python(
        """
        import numpy as np
        from lattice_am.kernels.panels import BytePanels

        Q, X = np.random.default_rng(0).integers(0, 256, (2, 70, 250), np.uint8)
        Q[0], X[0] = 0, 255
        expected = np.abs(Q[:, None].astype(int) - X).sum(axis=2)
        np.testing.assert_array_equal(BytePanels(X).distances(Q), expected)
        """,
        NUMBA_CPU_NAME="generic",
        NUMBA_CPU_FEATURES=features,
    )
