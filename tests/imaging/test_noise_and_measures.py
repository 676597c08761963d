import math

import numpy as np
import pandas as pd
import pytest
from skimage.util import random_noise

import lattice_am as la
from lattice_am import imaging
from tests.definitions import random_values

GRAY = np.full((300, 300), 0.5)


@pytest.mark.parametrize("name", imaging.NOISES)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
def test_noise_is_seeded_keeps_the_dtype_and_leaves_its_input(name, dtype, rng):
    noise, image = imaging.NOISES[name], random_values(rng, (20, 30, 3), dtype)
    image.flags.writeable = False
    first, again, other = (noise(image, 0.2, seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again, strict=True)
    np.testing.assert_array_equal(noise(image, name in ("gain", "gamma")), image, strict=True)
    is_fixed = name in ("gain", "offset", "gamma", "lower-black", "lower-gray")
    assert (first == other).all() == is_fixed
    with pytest.raises(ValueError, match="must lie in"):
        noise(image, -1.1)


@pytest.mark.parametrize(
    ("noise", "black", "white"),
    [
        (imaging.pepper, 0.3, 0),
        (imaging.salt, 0, 0.01),
        (imaging.salt_and_pepper, 0.025, 0.025),
        (imaging.occlude, 0.5, 0),
    ],
)
def test_the_default_shares_are_the_papers(noise, black, white):
    noisy = noise(GRAY, seed=0)
    assert [(noisy == 0).mean(), (noisy == 1).mean()] == pytest.approx([black, white], rel=0.1)


@pytest.mark.parametrize(
    ("name", "mode", "level"),
    [
        ("pepper", "pepper", "amount"),
        ("salt", "salt", "amount"),
        ("salt-and-pepper", "s&p", "amount"),
        ("gaussian", "gaussian", "var"),
        ("speckle", "speckle", "var"),
    ],
)
@pytest.mark.parametrize("value", [0, 0.3, 1])
def test_a_seed_gives_the_noise_of_scikit_image(name, mode, level, value, rng):
    image = random_values(rng, (20, 30, 3), np.uint8)
    expected = random_noise(image / 255, mode, np.random.default_rng(5), **{level: value})
    np.testing.assert_array_equal(imaging.NOISES[name](image / 255, value, seed=5), expected)
    noisy = imaging.corrupt(image, f"{name}:{value}", seed=5)
    np.testing.assert_array_equal(noisy, np.rint(255 * expected).astype(np.uint8), strict=True)


@pytest.mark.parametrize("size", [5, 5000])
def test_tones_of_levels_are_rounded_to_the_nearest(size, rng):
    x = rng.integers(0, 256, size, np.uint8)
    np.testing.assert_array_equal(imaging.gamma(x, 2), np.rint(x.astype(int) ** 2 / 255))


def test_the_default_variances_are_the_papers():
    assert imaging.gaussian(GRAY, seed=0).var() == pytest.approx(0.01, rel=0.03)
    assert (imaging.speckle(GRAY, seed=0) / GRAY).var() == pytest.approx(0.04, rel=0.03)


def test_a_new_background_goes_behind_the_object():
    changed = imaging.change_background(GRAY, 0.25, background=0 * GRAY)
    assert (changed[150, 150], changed[0, 0], (changed == 0).mean()) == (0.5, 0, 0.25)
    mask = np.tri(300, dtype=bool)
    np.testing.assert_array_equal(
        imaging.change_background(GRAY, background=0 * GRAY, mask=mask), mask / 2
    )


@pytest.mark.parametrize("shape", [(8,), (8, 5), (8, 5, 3)])
def test_tones_and_lower_parts_are_their_definitions(shape, rng):
    x, other = rng.random((2, *shape))
    for spec, expected in {
        "gain:0.4 + offset:+1e-1": 0.4 * x + 0.1,
        "gain:2+offset:-0.5": np.minimum(2 * x, 1).clip(0.5) - 0.5,
        "gamma:0.25e+1": np.vectorize(math.pow)(x, 2.5),
        "flip:1": 1 - x,
        "lower-black": np.concatenate([x[:4], 0 * x[4:]]),
        "lower-gray:0.25": np.concatenate([x[:6], 0 * x[6:] + 0.5]),
    }.items():
        np.testing.assert_array_equal(imaging.corrupt(x, spec), expected)
    spliced = np.concatenate([x[:4], other[4:]])
    np.testing.assert_array_equal(imaging.replace_lower(x, fill=other), spliced)


def test_random_values_are_even_and_a_chain_is_rounded_once():
    noisy = imaging.random_values(GRAY, 0.7, seed=0)
    shares = np.histogram(noisy[noisy != 0.5], 4, (0, 1))[0] / noisy.size
    assert shares == pytest.approx([0.7 / 4] * 4, rel=0.03)
    levels = np.arange(256, dtype=np.uint8)
    np.testing.assert_array_equal(imaging.corrupt(levels, "gain:0.01+gain:100"), levels)


def test_measures_are_their_definitions(rng):
    x, noisy, y = rng.random((3, 7, 7))
    error = ((x - y) ** 2).sum()
    assert imaging.rnmse(x, noisy, y) == pytest.approx(error / ((x - noisy) ** 2).sum())
    assert imaging.nmse(x, y) == pytest.approx(error / (x**2).sum())
    assert imaging.psnr(x, y) == pytest.approx(10 * np.log10(49 / error))
    (var_x, covariance), (_, var_y) = np.cov(x.ravel(), y.ravel())
    luminance = (2 * x.mean() * y.mean() + 1e-4) / (x.mean() ** 2 + y.mean() ** 2 + 1e-4)
    assert imaging.ssim(x, y) == pytest.approx(
        luminance * (2 * covariance + 9e-4) / (var_x + var_y + 9e-4)
    )
    assert imaging.exact_recall_rate([x, x, x, x], [x, y, y, y]) == 0.25


def test_measures_read_levels_as_fractions_and_have_limits():
    black, white = np.zeros((4, 4), np.uint8), np.full((4, 4), 255, np.uint8)
    assert (imaging.nmse(white, np.ones((4, 4))), imaging.psnr(black, white)) == (0, 0)
    assert (imaging.rnmse(white, white, white), imaging.rnmse(white, white, black)) == (0, np.inf)
    assert imaging.psnr(white, white) == np.inf
    with pytest.raises(ValueError, match="differ in shape"):
        imaging.nmse(white, white[0])


@pytest.mark.parametrize("method", imaging.SALIENCY_METHODS)
@pytest.mark.parametrize("channels", [(), (3,)])
def test_an_object_stands_out_and_a_flat_image_does_not(method, channels):
    image = np.full((150, 200, *channels), 60, np.uint8)
    assert not imaging.saliency(image, method).any()
    image[90:110, 40:60] = 220
    weights = imaging.saliency(image, method)
    assert (weights.shape, weights.max()) == ((150, 200), 1)
    assert weights[90:110, 40:60].mean() > 5 * weights[:60, 100:].mean()
    assert imaging.saliency(image[:1, :2], method).shape == (1, 2)


NOTATIONS = {
    "uint8": lambda bits: bits.astype(np.uint8),
    "uint16": lambda bits: bits.astype(np.uint16),
    "int": lambda bits: bits.astype(int),
    "bipolar": lambda bits: 2 * bits.astype(np.int8) - 1,
    "bipolar floats": lambda bits: 2.0 * bits - 1,
}


@pytest.mark.parametrize("name", imaging.NOISES)
@pytest.mark.parametrize("written", NOTATIONS.values(), ids=NOTATIONS)
@pytest.mark.parametrize("shape", [(60,), (8, 9)])
def test_two_values_get_the_noise_and_the_errors_of_booleans(name, written, shape, rng):
    noise, (x, y) = imaging.NOISES[name], rng.random((2, *shape)) < 0.5
    cue = noise(x, 0.5, seed=1)
    np.testing.assert_array_equal(noise(written(x), 0.5, seed=1), written(cue), strict=True)
    if (cue != x).any():
        assert imaging.rnmse(*map(written, (x, cue, y))) == (x != y).sum() / (x != cue).sum()
    scale = {"data_range": 1} if written(x).dtype.kind == "u" else {}
    for other in (written(y), y):
        expected = -10 * np.log10((x != y).mean())
        assert imaging.psnr(written(x), other, **scale) == pytest.approx(expected)
        assert imaging.ssim(written(x), other, **scale) == imaging.ssim(x, y)
    assert imaging.nmse(x, written(x), **scale) == 0
    assert imaging.exact_recall_rate(written(x[None].ravel()), written(y.ravel())) == 0


def test_a_vector_is_covered_in_one_run_and_keeps_its_centre():
    (covered,) = np.nonzero(imaging.occlude(np.ones(20), 0.25, seed=0) == 0)
    assert np.diff(covered).tolist() == [1] * 4
    assert imaging.change_background(np.ones(4), background=np.zeros(4)).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("name", imaging.NOISES)
def test_noise_keeps_labels(name, rng):
    frame = pd.DataFrame(rng.random((2, 3)), ["p", "q"], ["a", "b", "c"])
    for given in (frame, frame.loc["p"]):
        noisy = imaging.NOISES[name](given, 0.5, seed=0)
        assert list(map(list, noisy.axes)) == list(map(list, given.axes))
        np.testing.assert_array_equal(noisy, imaging.NOISES[name](given.to_numpy(), 0.5, seed=0))


def test_measures_and_backgrounds_go_by_label(rng):
    x = pd.DataFrame(rng.random((2, 3)), ["p", "q"], ["a", "b", "c"])
    turned = x.iloc[::-1, ::-1]
    assert (imaging.nmse(x, turned), imaging.exact_recall_rate(x, turned)) == (0, 1)
    assert imaging.change_background(x, background=turned).equals(x)
    with pytest.raises(ValueError, match="lacks 'a'"):
        imaging.psnr(x, x.rename(columns={"a": "z"}))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_morphological_result_is_measured_on_the_scale_of_its_patterns(dtype, rng):
    X, white = random_values(rng, (4, 8, 8), dtype), np.iinfo(dtype).max
    cue = imaging.salt(X[0], 0.2, seed=0)
    y = la.MorphologicalMemory().fit(X).recall(cue)
    assert y.max() > white
    squares = (y - X[0].astype(float)) ** 2
    expected = pytest.approx(10 * np.log10(white**2 / squares.mean()))
    assert imaging.psnr(X[0], y) == imaging.psnr(X[0], y / 1, data_range=white) == expected
    assert imaging.psnr(X[0], y / white) == expected
    assert imaging.rnmse(X[0], cue, y) == pytest.approx(
        squares.sum() / ((cue - X[0].astype(float)) ** 2).sum()
    )
    for x, result in ((X[0], y / 1), (X[0] / white, y), (X[0] / 1, y / 1), (X[0] * 2.0 // 1, y)):
        with pytest.raises(ValueError, match="data_range="):
            imaging.psnr(x, result)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("brightest", [1, 2, 255])
def test_the_dtype_says_what_white_is_however_dark_the_images_are(dtype, brightest, rng):
    (x, y), white = rng.integers(0, brightest + 1, (2, 8, 8), dtype), np.iinfo(dtype).max
    for measure in (imaging.psnr, imaging.ssim, imaging.nmse, imaging.exact_recall_rate):
        expected = pytest.approx(measure(x / white, y / white))
        for pair in ((x, y), (x, y / white), (x / white, y), (x, y.astype(np.int32))):
            assert measure(*pair) == expected
        assert measure(x / 1, y.astype(int), data_range=white) == expected


def test_one_level_of_error_in_256_pixels_is_72_decibels():
    black, speck = np.zeros((2, 16, 16), np.uint8)
    speck[0, 0] = 1
    assert imaging.psnr(black, speck) == pytest.approx(10 * np.log10(255**2 * 256))
    for pair in ((speck > 0, speck), (1000 * speck.astype(int),) * 2):
        with pytest.raises(ValueError, match="data_range="):
            imaging.psnr(*pair)


@pytest.mark.parametrize("dtype", [bool, float])
def test_bytes_of_zeros_and_ones_beside_black_and_white_need_a_range(dtype):
    bits = np.eye(4, dtype=np.uint8)
    for measure in (imaging.nmse, imaging.psnr, imaging.exact_recall_rate):
        with pytest.raises(ValueError, match="data_range"):
            measure(bits, bits.astype(dtype))
    assert imaging.exact_recall_rate(bits, bits.astype(dtype), data_range=1) == 1
    assert imaging.exact_recall_rate(bits, bits / 255) == 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("value", [np.nan, -np.nan, -0.5, 1.5, np.inf])
def test_one_bad_value_in_a_long_array_of_floats_is_found(dtype, value, rng):
    image = rng.random((80, 80)).astype(dtype)
    image[0, 0] = -0.0
    assert imaging.psnr(image, image) == np.inf
    image[0, 0] = value
    for call in (imaging.pepper, lambda x: imaging.psnr(x, np.zeros_like(x))):
        with pytest.raises(ValueError, match=str(value)):
            call(image.T)


def test_motions_stay_within_their_levels():
    y, x = np.indices((41, 61)) - np.array([20, 30])[:, None, None]
    ramps = np.stack([0.5 + y / 100, 0.5 + x / 100, 0 * x], axis=-1)

    def sources(noise, *place):
        """Where a pixel came from, as across + i·down, under many seeds."""
        return (np.array([noise(ramps, seed=s)[place][:2] for s in range(40)]) - 0.5) @ [100j, 100]

    shifts, turns, zooms = (
        sources(imaging.shift, 20, 30),
        sources(imaging.rotate, 20, 40) / 10,
        sources(imaging.zoom, 20, 40) / 10,
    )
    np.testing.assert_allclose([abs(turns) - 1, zooms.imag], 0, atol=1e-9)
    shares = shifts.imag / 4.1, shifts.real / 6.1, np.angle(turns, deg=True) / 15
    for share in (*shares, np.log(zooms.real) / np.log(1.15)):
        assert -1 <= share.min() < -0.8 < 0.8 < share.max() <= 1
