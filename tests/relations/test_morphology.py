import itertools
from functools import partial

import numpy as np
import pytest
from scipy import ndimage, sparse
from skimage.morphology import disk

from lattice_am import algebra, relations
from tests.relations.brute import ALL


@pytest.mark.parametrize(
    "name", ["dual chain", "non-commutative", "intervals", "min-max", "kleene-dienes"]
)
def test_dilation_is_its_definition_and_erosion_is_adjoint_to_it(name, rng):
    small = ALL[name]
    images = small.vectors(4).T
    for length in (2, 3, 9):
        structure = small.random(rng, length)
        # As a matrix, the structure has s(x − y) in row y and column x.
        at = np.arange(4) - np.arange(4)[:, None] + length // 2
        matrix = np.where((at >= 0) & (at < length), structure[at % length], 0)
        pair = relations.morphology(small.given(structure), small.algebra)
        dilated = small.compose(images, matrix)
        np.testing.assert_array_equal(pair.dilate(small.given(images)), small.given(dilated))
        for g in small.random(rng, 5, 4, density=1):
            eroded = small.places(pair.erode(small.given(g)))
            below = small.leq(dilated, g).all(axis=1)
            np.testing.assert_array_equal(small.leq(images, eroded).all(axis=1), below)


@pytest.mark.parametrize("shape", [(3, 3), (2, 5), (4, 1)])
def test_max_plus_morphology_is_that_of_scipy(shape, rng):
    image, structure = rng.integers(0, 256, (512, 512), np.uint8), rng.integers(-9, 9, shape)
    pair, options = relations.morphology(structure, "max-plus"), {"mode": "constant"}
    for ours, theirs, border in (
        (pair.dilate, ndimage.grey_dilation, -np.inf),
        (pair.erode, ndimage.grey_erosion, np.inf),
    ):
        expected = theirs(image / 1, structure=structure, cval=border, **options)
        np.testing.assert_array_equal(ours(image), expected)
    for ours, theirs in (
        (pair.opening, ndimage.grey_opening),
        (pair.closing, ndimage.grey_closing),
    ):
        expected = theirs(image / 1, structure=structure)
        np.testing.assert_array_equal(ours(image)[5:-5, 5:-5], expected[5:-5, 5:-5])


@pytest.mark.parametrize("spec", ["max-plus", "product", "gaines", "max-times"])
def test_a_footprint_is_flat_under_any_algebra(spec, rng):
    image, footprint = rng.integers(0, 256, (20, 30), np.uint8), disk(2)[:, 1:]
    pair = relations.morphology(footprint > 0 if spec == "max-plus" else footprint, spec)
    for ours, theirs, border in (
        (pair.dilate, ndimage.grey_dilation, 0),
        (pair.erode, ndimage.grey_erosion, 255),
    ):
        expected = theirs(image, footprint=footprint, mode="constant", cval=border)
        np.testing.assert_array_equal(ours(image), expected, strict=not spec.startswith("max"))


def test_channels_stacks_and_whole_colours(rng):
    stack, cross = rng.integers(0, 256, (3, 9, 8), np.uint8), disk(1) > 0
    pair, colour = relations.morphology(cross, "minimum"), np.moveaxis(stack, 0, -1)
    expected = np.array([ndimage.grey_dilation(plane, footprint=cross) for plane in stack])
    np.testing.assert_array_equal(pair.dilate(stack), expected)
    np.testing.assert_array_equal(pair.dilate(colour), np.moveaxis(expected, 0, -1))
    whole = relations.morphology(cross, algebra.Gaines(algebra.LexicographicRGB())).dilate(colour)
    assert whole[4, 4].tolist() == max(colour[3:6, 3:6][cross].tolist())


def test_levels_are_rounded_so_that_the_pair_stays_adjoint():
    levels = np.arange(256, dtype=np.uint8)
    for weight in (3, 100, 200):
        pair = relations.morphology(np.uint8([weight]), "product")
        dilated, eroded = pair.dilate(levels), pair.erode(levels)
        for f, g in itertools.product(range(0, 256, 5), repeat=2):
            assert (dilated[f] <= g) == (f <= eroded[g]) == (f * weight <= g * 255)


def test_a_structure_is_copied_and_checked():
    pair = relations.morphology(structure := np.zeros((1, 3)), "max-plus")
    structure += 5
    assert pair.dilate([[1, 0, 0]]).tolist() == [[1, 1, 0]]
    for call, message in (
        (lambda: pair.dilate([1, 2]), "2 axes"),
        (lambda: pair.erode([[np.nan]]), "image holds nan"),
        (lambda: relations.morphology([2.0], "product"), "structure holds 2"),
        (lambda: relations.morphology([], "product"), "an element"),
    ):
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize(
    ("spec", "weight", "join", "times"),
    [("min-max", 0.0, min, max), ("minimax-path", 3.0, min, max), ("widest-path", 6.0, max, min)],
)
def test_an_absent_entry_is_no_neighbour(spec, weight, join, times):
    image = [0.75, 0.25, 1.0, 0.0]
    here_and_left = sparse.coo_array(([weight, weight], ([0, 0], [1, 2])), shape=(1, 3))
    expected = [join(times(f, weight) for f in image[max(0, x - 1) : x + 1]) for x in range(4)]
    assert relations.morphology(here_and_left, spec).dilate([image]).tolist() == [expected]


@pytest.mark.parametrize("spec", ["max-plus", "min-plus", "widest-path", "min-times"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_footprint_of_bytes_is_refused_where_it_may_be_heights(spec, container):
    with pytest.raises(ValueError, match=r"astype\(bool\)"):
        relations.morphology(container(disk(1)), spec)


@pytest.mark.parametrize("seed", range(12))
def test_a_large_flat_structure_is_taken_in_factors_with_the_same_result(seed):
    rng = np.random.default_rng(seed)
    ndim = 1 + seed % 3
    box = np.ones(rng.integers(1, (70, 22, 7)[ndim - 1], ndim), bool)
    spots = np.pad(rng.random((4,) * ndim) < 0.4, max(box.shape))
    footprint = ndimage.binary_dilation(spots, box) if seed % 2 else box
    image = rng.normal(size=(2, *rng.integers(9, 30, ndim)))
    for structure in (footprint, np.where(footprint, 0, -np.inf)):
        pair = relations.morphology(structure, "max-plus", channel_axis=0)
        dilated, eroded = np.full(image.shape, -np.inf), np.full(image.shape, np.inf)
        for y in np.argwhere(footprint) - np.array(footprint.shape) // 2:
            moved = partial(ndimage.shift, image, order=0)
            dilated = np.maximum(dilated, moved((0, *y), cval=-np.inf))
            eroded = np.minimum(eroded, moved((0, *-y), cval=np.inf))
        np.testing.assert_array_equal(pair.dilate(image), dilated)
        np.testing.assert_array_equal(pair.erode(image), eroded)
