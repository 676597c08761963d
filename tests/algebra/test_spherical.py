import numpy as np
import pytest
from skimage.color import rgb2lab

import lattice_am as la
from lattice_am import laws
from lattice_am.algebra import SphericalLab

REFERENCES = [(255, 255, 255), (0, 0, 0), (200, 10, 30)]


def radius(colours, reference):
    return np.linalg.norm(rgb2lab(colours / 255) - rgb2lab(np.array(reference) / 255), axis=-1)


@pytest.mark.parametrize("reference", REFERENCES)
def test_a_colour_comes_back_from_its_coordinates(reference, rng):
    colours = rng.integers(256, size=(20_000, 3), dtype=np.uint8)
    # The faces of the cube are where a step in CIELab moves a channel most.
    colours = np.vstack([colours * (rng.random(colours.shape) < 0.7), [reference]]).astype(np.uint8)
    algebra = SphericalLab(reference)
    coordinates = algebra.product(algebra.unit, colours)
    np.testing.assert_array_equal(algebra.lattice.encoding.convert(coordinates, np.uint8), colours)


@pytest.mark.parametrize("reference", REFERENCES)
def test_nearer_is_greater_and_the_product_multiplies_distances(reference, rng):
    a, b = rng.integers(256, size=(2, 200, 3), dtype=np.uint8)
    algebra, (near, far) = SphericalLab(reference), (radius(c, reference) for c in (a, b))
    np.testing.assert_array_equal(algebra.lattice.leq(b, a), near <= far)
    np.testing.assert_allclose(np.exp(-algebra.product(a, b)[:, 0] / 2**19), near * far, 1e-5)
    np.testing.assert_allclose(np.exp(-algebra.residual(b, a)[:, 0] / 2**19), far / near, 1e-5)


def test_it_keeps_the_axioms_and_the_theorems():
    report = laws.check(SphericalLab((200, 10, 30)), examples=5)
    assert report.ok, report
    assert report["perfect storage"].status == "held"


@pytest.mark.parametrize("topology", [None, "window:5"])
def test_a_saved_memory_repairs_colours_that_moved_away_from_the_reference(topology, tmp_path, rng):
    X = rng.integers(150, 256, size=(3, 24, 24, 3), dtype=np.uint8)
    la.LatticeMemory(SphericalLab(), topology).fit(X).save(tmp_path / "colours.npz")
    memory, is_kept = la.load(tmp_path / "colours.npz"), rng.random((24, 24)) < 0.7
    np.testing.assert_array_equal(memory.recall(X), X)
    result = memory.recall(X[0] * is_kept[..., None])
    assert result.dtype == np.uint8
    assert (result == X[0]).all(axis=-1).mean() > 0.9
    known = memory.recall(np.where(is_kept[..., None], X[0], 255), known=is_kept)
    assert (known == X[0]).all(axis=-1).mean() > 0.9


def test_what_nothing_is_known_of_is_far_from_the_reference():
    X = np.uint8([[[200, 100, 50], [9, 9, 9]]])
    assert not la.LatticeMemory(SphericalLab()).fit(X).recall(X, known=False).any()


def test_what_is_no_colour_is_refused():
    with pytest.raises(ValueError, match="8-bit"):
        la.LatticeMemory(SphericalLab()).fit(np.full((2, 4, 3), 0.5))
    with pytest.raises(ValueError, match="no element"):
        SphericalLab((300, 0, 0))
