"""How well `restore` repairs photographs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import lattice_am as la
from benchmarks.restoration import NOISES, PAPERS_NOISES, damaged, error, originals
from lattice_am import imaging

#: The greatest RNMSE allowed for an original that is stored, or the join of two that are.
LIMITS = dict.fromkeys(NOISES, 0.0002) | {
    "random values 0.3": 0.003,
    "Gaussian 0.01": 0.05,
    "speckle 0.04": 0.05,
}

COMBINATIONS = {
    "one": lambda a, b, c, d: a,
    "join": lambda a, b, c, d: np.max([a, b, c], axis=0),
    "median": lambda a, b, c, d: np.median([a, b, c], axis=0),
    "mean": lambda a, b, c, d: (a + b) // 2,
    "join of meets": lambda a, b, c, d: np.maximum(np.minimum(a, b), np.minimum(c, d)),
}


def fixed_point(memory, numbers, shifts, combination):
    terms = memory.patterns_[numbers] + np.reshape(shifts, (4, 1, 1))
    state = np.clip(COMBINATIONS[combination](*terms), 0, 255).astype(np.uint8)
    while not np.array_equal(recalled := memory.recall(state), state):
        state = recalled
    return recalled


def relative_error(clean, cue, result):
    return (
        np.square(result - clean.astype(float)).sum() / np.square(cue - clean.astype(float)).sum()
    )


def photographs(shared, size, start=0):
    files = sorted((shared / "data" / "gray512").glob("*.png"))[start::2]
    return np.array(list(imaging.read_all(files, (size, size)).values()))


@pytest.fixture(scope="module")
def images():
    return np.array(list(imaging.sample_images(64).values()))


@pytest.mark.parametrize(("size", "start", "count"), [(64, 0, 8), (64, 1, 8), (512, 0, 2)])
def test_stored_photographs_and_their_joins_come_back(shared, size, start, count):
    images = photographs(shared, size, start)
    restore, kinds = la.ImplicativeMemory().fit(images).restore, originals(images, count)
    for noise, limit in LIMITS.items():
        assert error(restore, kinds["stored"], noise) <= limit, noise
        assert error(restore, kinds["join"], noise) <= limit, noise


@pytest.mark.parametrize("kind", ["mean", "join of meets"])
@pytest.mark.parametrize(
    ("noise", "hint", "limit"),
    [
        ("salt and pepper 0.7", "impulse", 0.002),
        ("random values 0.3", "impulse", 0.02),
        ("Gaussian 0.01", "dense", 0.25),
    ],
)
def test_other_fixed_points_come_back_with_or_without_a_hint(images, kind, noise, hint, limit):
    memory, clean = la.ImplicativeMemory().fit(images), originals(images, 2)[kind]
    assert error(memory.restore, clean, noise) <= limit
    assert error(lambda cue: memory.restore(cue, noise=hint), clean, noise) <= limit


@pytest.mark.parametrize(
    "options",
    [
        *({"topology": spec} for spec in ("band:19", "window:5", "similar:19")),
        {"tnorm": "product"},
        {"dual": True},
    ],
    ids=str,
)
def test_the_papers_noises_are_reduced_by_other_memories(images, options):
    restore, kinds = la.ImplicativeMemory(**options).fit(images).restore, originals(images, 1)
    for noise in PAPERS_NOISES:
        assert error(restore, kinds["stored"], noise) < 0.05, noise
        assert error(restore, kinds["join of meets"], noise) < 1, noise


def test_a_sparse_memory_keeps_halves_of_two_images_apart(images):
    halves = np.concatenate([images[0, :32], images[1, 32:]])[None]
    restore = la.ImplicativeMemory(topology="blocks:64").fit(images).restore
    assert error(restore, halves, "salt and pepper 0.05") < 0.01
    assert error(restore, halves, "Gaussian 0.01") < 0.25


@pytest.mark.parametrize(("probability", "seeds", "limit"), [(0.02, 60, 0.05), (0.05, 5, 1)])
def test_a_cue_that_was_peppered_and_then_reduced_comes_back(probability, seeds, limit):
    def reduce(stack):
        return [imaging.prepare(image, (64, 64)) for image in stack]

    large = list(imaging.sample_images(128).values())
    images, errors = reduce(large), []
    restore = la.ImplicativeMemory().fit(images).restore
    for seed in range(seeds):
        cues = reduce(imaging.pepper(image, probability, seed=seed) for image in large)
        errors += map(imaging.rnmse, images, cues, restore(cues))
    assert np.median(errors) == 0
    assert max(errors) <= limit


@pytest.mark.parametrize("probability", [0.02, 0.05])
def test_a_photograph_that_was_peppered_and_then_reduced_comes_back(shared, probability):
    def reduce(stack):
        return np.array([Image.fromarray(x).resize((64, 64), Image.LANCZOS) for x in stack])

    large = photographs(shared, 128)
    images, cues = reduce(large), reduce(imaging.pepper(large, probability, seed=0))
    restored = la.ImplicativeMemory().fit(images).restore(cues)
    assert max(map(imaging.rnmse, images, cues, restored)) < 0.05


@st.composite
def shifted_originals(draw):
    """Numbers of four stored images, a change of brightness for each, and a way to combine them."""
    numbers = draw(st.permutations(range(8)))[:4]
    shifts = draw(st.lists(st.integers(-40, 60), min_size=4, max_size=4))
    return numbers, shifts, draw(st.sampled_from(sorted(COMBINATIONS)))


@pytest.mark.parametrize(
    ("memory", "faint", "strong"),
    [
        (la.ImplicativeMemory(), 0.5, 0.25),
        (la.MorphologicalMemory(), 0.5, 0.25),
        (la.ImplicativeMemory("product"), 1, 1),
        (la.ImplicativeMemory("minimum"), 1, 1),
        (la.ImplicativeMemory("nilpotent-minimum"), 1, 1),
        (la.ImplicativeMemory(topology="band:19"), 1, 1),
    ],
    ids=repr,
)
@given(original=shifted_originals(), exponent=st.floats(-4.3, -1), seed=st.integers(0, 999))
def test_dense_noise_on_any_fixed_point_is_reduced(
    images, memory, faint, strong, original, exponent, seed
):
    clean, variance = fixed_point(memory.fit(images), *original), 10**exponent
    noisy = np.rint(clean + np.random.default_rng(seed).normal(0, 255 * variance**0.5, clean.shape))
    cue = (np.clip(noisy, 0, 255) if clean.dtype == np.uint8 else noisy).astype(clean.dtype)
    assert np.array_equal(memory.restore(clean), clean)
    assert relative_error(clean, cue, memory.restore(cue)) <= (faint if variance < 0.01 else strong)


@given(original=shifted_originals(), probability=st.floats(0.01, 0.7), seed=st.integers(0, 999))
def test_salt_and_pepper_on_any_fixed_point_is_removed(images, original, probability, seed):
    memory = la.ImplicativeMemory().fit(images)
    clean = fixed_point(memory, *original)
    cue = imaging.salt_and_pepper(clean, probability, seed=seed)
    assert relative_error(clean, cue, memory.restore(cue)) <= 0.005


def test_dense_noise_under_a_black_cover_is_mostly_removed(images):
    cues = [imaging.corrupt(x, "gaussian:0.01+lower-black:0.5", seed=0) for x in images]
    restored = la.ImplicativeMemory().fit(images).restore(cues)
    assert np.median([*map(imaging.rnmse, images, cues, restored)]) < 0.05


@pytest.mark.parametrize("value", [0.0, 0.5, 1.0])
def test_a_cover_of_any_shade_is_removed(images, value):
    cues = [imaging.occlude(x, 0.4, value=value, seed=n) for n, x in enumerate(images)]
    assert np.array_equal(la.ImplicativeMemory().fit(images).restore(cues), images)


@pytest.mark.parametrize("floor", [120, 160, 255])
@pytest.mark.parametrize("noise", ["salt:0.01", "salt-and-pepper:0.001", "salt-and-pepper:0.5"])
def test_a_flat_darkest_region_is_not_taken_for_pepper(images, floor, noise):
    memory = la.ImplicativeMemory().fit(images)
    for seed, image in enumerate(images):
        clean = memory.recall(np.maximum(image, floor))
        cue = imaging.corrupt(clean, noise, seed=seed)
        before, after = (
            np.square(x - clean.astype(float)).sum() for x in (cue, memory.restore(cue))
        )
        assert after <= 0.05 * before


@pytest.mark.parametrize("noise", ["salt-and-pepper:0.05", "gaussian:0.01"])
def test_a_stored_white_image_does_not_make_every_cue_its_darkened_copy(images, noise):
    memory = la.ImplicativeMemory().fit([*images, np.full_like(images[0], 255)])
    cues = [imaging.corrupt(image, noise, seed=0) for image in images]
    assert np.array_equal(memory.restore(cues), images)


def test_salt_that_is_darker_than_the_highlights_is_removed(images, rng):
    clean = images.astype(np.int16) + 30
    cues = np.where(rng.random(clean.shape) < 0.3, 255 * rng.integers(2, size=clean.shape), clean)
    restored = la.MorphologicalMemory().fit(images).restore(cues.astype(np.int16))
    assert max(map(relative_error, clean, cues, restored)) <= 0.005


def test_dense_noise_on_two_valued_images_is_not_taken_for_impulses(images):
    stored = np.where(images > 128, 255, 0).astype(np.uint8)
    clean, restore = (
        np.median(stored[:3], axis=0).astype(np.uint8),
        la.ImplicativeMemory().fit(stored).restore,
    )
    for seed in range(5):
        cue = imaging.gaussian(clean, 0.01, seed=seed)
        assert relative_error(clean, cue, restore(cue)) < 1


def test_colour_images_come_back(images):
    colour = np.stack([images[:4], images[2:6], images[4:8]], axis=-1)
    restored = la.ImplicativeMemory().fit(colour).restore(damaged(colour, "Gaussian 0.01"))
    assert np.array_equal(restored, colour)
