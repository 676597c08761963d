"""The default field knows what it never stored, follows a moved cue, and takes any numbers."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import transform
from sklearn.datasets import load_breast_cancer, load_digits

import lattice_am as la
from lattice_am import imaging
from lattice_am.memories.potential.motion import Search

quiet = pytest.mark.filterwarnings("ignore::lattice_am.RecallWarning")


@pytest.fixture(scope="module")
def photographs():
    return np.array(list(imaging.sample_images(64, colour=True).values()))[:, 8:56]


@pytest.fixture(scope="module")
def tiles():
    images = np.array(list(imaging.sample_images(128).values()))[:5]
    return images.reshape(5, 4, 32, 4, 32).swapaxes(2, 3).reshape(-1, 32, 32)


def moved(image, shift, angle, zoom, **fill):
    """Turn anticlockwise and zoom about the centre, and then shift down and right."""
    centre = (np.array(image.shape[1::-1]) - 1) / 2
    there = transform.SimilarityTransform(translation=-centre) + transform.SimilarityTransform(
        scale=zoom, rotation=-np.radians(angle), translation=centre + shift[::-1]
    )
    return transform.warp(image, there.inverse, **fill)


@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_damaged_copies_are_accepted_and_other_images_are_not(count, tiles, rng):
    tiles = rng.permutation(tiles[tiles.std(axis=(1, 2)) > 25])
    stored, others = tiles[:-10][:count], tiles[-10:]
    memory, own, foreign = la.PotentialFieldMemory().fit(stored), [], []
    for spec, other in zip(la.experiments.DAMAGE.values(), others, strict=True):
        index = rng.integers(len(stored))
        trace = memory.trace(imaging.corrupt(stored[index], spec, seed=rng))
        own.append(trace.index == index and trace.confidence > 0.5 and trace.motion is None)
        cues = other, imaging.corrupt(other, spec, seed=rng)
        foreign += [memory.trace(cue).confidence > 0.5 for cue in cues]
    assert np.mean(own) >= 0.9
    assert np.mean(foreign) <= 0.1


@pytest.mark.parametrize("shape", [(1,), (2,), (9,), (300,), (1, 7), (8, 9), (3, 9, 8), (5, 6, 7)])
@pytest.mark.parametrize("scale", [None, 1.0, 1e-9, -1e200])
def test_a_stored_pattern_is_always_accepted(shape, scale, rng):
    X = rng.integers(2, 254, (8, *shape), np.uint8)
    X[1], X[2], X[3], X[4], X[5] = X[0], X[0], X[0] // 2, X[0] // 2 + X[7] // 2, 90
    X[2].flat[0] += 1
    X = X if scale is None else X / 255 * scale
    for stored in (X, X[:1], X[5:6]):
        memory = la.PotentialFieldMemory().fit(stored)
        np.testing.assert_array_equal(memory.recall(stored), stored, strict=True)


@pytest.mark.parametrize("fill", [{"mode": "edge"}, {"cval": 0}, {"cval": 1, "order": 3}])
@pytest.mark.parametrize("axis", [None, -1, 0])
def test_the_trace_gives_the_motion(fill, axis, photographs, rng):
    X = photographs[..., 1] if axis is None else photographs

    def arranged(image):
        return np.moveaxis(image, -1, 0) if axis == 0 else image

    memory = la.PotentialFieldMemory().fit(list(map(arranged, X)))
    for index in range(4):
        *shift, angle, zoom = [0, 0, 0, 1] + rng.choice([-1, 1], 4) * [4.8, 6.4, 15, 0.15]
        cue = imaging.gaussian(moved(X[index], shift, angle, zoom, **fill), 0.001, seed=rng)
        trace = memory.trace(arranged(cue))
        assert (trace.index, trace.confidence > 0.99) == (index, True)
        np.testing.assert_array_equal(trace.states[-1], arranged(X[index]) / 255)
        assert trace.energy[0] > trace.energy[-1] == pytest.approx(-1)
        assert trace.motion.shift == pytest.approx(shift, abs=0.2)
        assert trace.motion.angle == pytest.approx(angle, abs=0.5)
        assert trace.motion.zoom == pytest.approx(zoom, abs=0.01)


def test_a_moved_cue_may_be_partly_known_blurred_or_of_any_numbers(photographs, rng):
    X, Y = 300 * (photographs / 255 - 0.5), np.eye(len(photographs))
    memory = la.PotentialFieldMemory().fit(X, Y)
    cue, known = moved(X[2], [3, -4], 10, 0.9, mode="edge"), rng.random((48, 64)) < 0.6
    for given, mask in (
        (np.where(known[..., None], cue, np.nan), known),
        (ndimage.gaussian_filter(cue, (1.5, 1.5, 0)), None),
        (1000 + 50 * cue, None),
    ):
        np.testing.assert_array_equal(memory.recall(given, known=mask), Y[2])


@pytest.fixture
def digits(shared):
    return np.load(shared / "data/patterns/mnist.npz")["images"][3400:3500]


@quiet
def test_a_turned_digit_does_not_pass_for_another_that_leans_so(digits):
    # Unsearched, nine of these cues are taken for another 1.
    cues = np.array([ndimage.rotate(digits, a, (1, 2), False, order=1) for a in (-12, -8, 8, 12)])
    ones = [31, 48, 73, 76, 77, 80, 95]
    recalled = la.PotentialFieldMemory().fit(digits).recall(np.concatenate(cues[:, ones]))
    np.testing.assert_array_equal(recalled, digits[ones * 4])


def test_blurred_images_are_accepted(digits):
    cues = ndimage.gaussian_filter(digits[:30], (0, 0.9, 0.9))
    np.testing.assert_array_equal(la.PotentialFieldMemory().fit(digits).recall(cues), digits[:30])


@pytest.mark.parametrize("seed", range(3))
def test_a_blurred_toned_or_covered_cue_is_accepted_with_no_search(seed, photographs, monkeypatch):
    monkeypatch.delattr(Search, "_candidates")
    rng, memory = np.random.default_rng(seed), la.PotentialFieldMemory().fit(photographs)
    for image in photographs / 255:
        sigma, level = rng.uniform(0.6, 1.5), rng.uniform(0.1, 0.4)
        blurred = ndimage.gaussian_filter(image, (sigma, sigma, 0))
        for cue in (blurred, blurred ** (1 + level), imaging.occlude(image, level, seed=rng)):
            recalled = memory.recall(imaging.gaussian(cue, 0.002, seed=rng))
            np.testing.assert_array_equal(recalled, image)


def test_a_noisy_cover_is_not_taken_for_a_pattern_that_is_dark_there(shared):
    X = np.load(shared / "data/patterns/cifar10.npz")["images"][:1500]
    cues = [
        imaging.corrupt(x, "occlusion:0.3+gaussian:0.005", seed=n) for n, x in enumerate(X[:99])
    ]
    np.testing.assert_array_equal(la.PotentialFieldMemory().fit(X).recall(cues), X[:99])


@pytest.mark.parametrize("values", [2, 4])
def test_a_run_of_equal_elements_is_no_proof_where_values_are_few(values, rng):
    X = rng.integers(values, size=(200, 30)) / (values - 1)
    memory = la.PotentialFieldMemory().fit(X[:100])
    assert np.mean([memory.trace(x).confidence > 0.5 for x in X[100:]]) <= 0.05


def test_a_cue_that_is_mostly_noise_is_not_searched(digits, monkeypatch):
    monkeypatch.delattr(Search, "_candidates")
    cues = imaging.random_values(digits[:20].reshape(-1, 28), 0.85, seed=0).reshape(-1, 28, 28)
    with pytest.warns(la.RecallWarning, match="no stored pattern"):
        la.PotentialFieldMemory().fit(digits).recall(cues)


def test_values_that_repeat_in_a_small_pattern_do_not_flood_it():
    X = np.uint8(load_digits().images[:200] * 15)
    cues = np.array([imaging.replace_lower(x, 0.5, fill=0.5) for x in X[:40]])
    np.testing.assert_array_equal(la.PotentialFieldMemory().fit(X).recall(cues), X[:40])


def test_a_cue_with_no_known_edges_is_still_tested(photographs):
    memory, known = la.PotentialFieldMemory().fit(photographs[1:]), np.indices((48, 64))[0] % 2 == 0
    assert memory.trace(photographs[0], known=known).confidence < 0.5
    assert memory.trace(photographs[1] // 2, known=known).confidence > 0.5


def test_the_search_can_be_switched_off_and_a_file_keeps_that(photographs, tmp_path):
    la.PotentialFieldMemory(align=False).fit(photographs).save(tmp_path / "field.npz")
    memory, cue = la.load(tmp_path / "field.npz"), np.roll(photographs[0], 5, axis=1)
    assert memory.trace(cue).motion is None
    with pytest.warns(la.RecallWarning, match="no stored pattern"):
        memory.recall(cue)
    assert memory.set_params(align=True).trace(cue).motion.shift == pytest.approx((0, 5), abs=0.1)


def test_results_depend_on_neither_the_batch_nor_the_processor(python):
    code = """
        import numpy as np, lattice_am as la
        from lattice_am import imaging
        X = np.array(list(imaging.sample_images(40).values())) / 255
        specs = "gaussian:0.5", "shift+rotate+gaussian:0.04", "pepper:0.9", "gamma+lower-black"
        cues = np.array([imaging.corrupt(x, spec, seed=0) for spec in specs for x in X[3:]])
        rule = la.PotentialFieldMemory().fit(X[:6]).rule_
        for batch in np.split(cues, {}):
            for point in rule.start(rule.rows(batch), None):
                print(point.field.winner, point.field.choice.odds, point.field.motion)
    """
    narrow = {
        "NPY_DISABLE_CPU_FEATURES": " ".join(np._core._multiarray_umath.__cpu_dispatch__),
        "OPENBLAS_CORETYPE": "Nehalem",
    }
    assert python(code.format(1)) == python(code.format(20), NUMBA_NUM_THREADS=1, **narrow)


@pytest.mark.parametrize("scale", [1, 4254, -1e-5])
def test_every_row_of_a_table_is_recalled_from_faint_noise(scale, rng):
    X = load_breast_cancer().data * scale / 4254
    cues = X * rng.normal(1, 0.001, X.shape)
    np.testing.assert_array_equal(la.PotentialFieldMemory().fit(X).recall(cues), X)


@quiet
def test_under_faint_noise_it_is_the_nearest_neighbour(rng):
    X = load_breast_cancer().data / 4254
    cues = rng.normal(X, 0.001)
    expected = X[np.square(cues[:, None] - X).sum(axis=2).argmin(axis=1)]
    assert (la.PotentialFieldMemory().fit(X).recall(cues) == expected).all(axis=1).mean() > 0.99


@quiet
def test_rounding_to_bytes_does_not_decide():
    # In bytes the cue is 100, and the patterns are 100 and 101.
    X = np.array([[99.6], [100.51], [0], [255]]) / 255 * np.ones(400)
    assert la.PotentialFieldMemory().fit(X).trace(np.full(400, 100.49 / 255)).index == 1


@pytest.mark.parametrize("penalty", ["auto", "match", "truncated", "correlation", "edges"])
def test_each_distance_tells_apart_patterns_that_share_their_bytes(penalty, rng):
    X = np.r_[rng.random((2, 90)), rng.random(90) + 1e-6 * rng.random((40, 90))]
    memory = la.PotentialFieldMemory(penalty=penalty).fit(X)
    np.testing.assert_array_equal(memory.recall(X + rng.normal(0, 1e-8, X.shape)), X)


@pytest.mark.parametrize("penalty", ["auto", "quadratic", "robust"])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_embeddings_are_recalled_as_they_were_stored(penalty, scale, rng):
    X = rng.normal(size=(30, 96)) * scale
    cues, memory = X + rng.normal(0, 0.3, X.shape) * scale, la.PotentialFieldMemory(penalty=penalty)
    np.testing.assert_array_equal(memory.fit(X).recall(cues), X, strict=True)
    course = memory.network(f=np.zeros_like).integrate(cues[3], frames=2)
    np.testing.assert_allclose(course.states / scale, [cues[3] / scale, X[3] / scale], atol=1e-6)


def test_correlation_holds_at_any_contrast(rng):
    X = rng.normal(size=(30, 96))
    for stored, cues in ((X, 0.5 + 1e-6 * X), (X, 1e9 * X), (0.5 + 1e-6 * X, X)):
        np.testing.assert_array_equal(la.PotentialFieldMemory().fit(stored).recall(cues), stored)


def test_whole_numbers_come_back_whole_and_a_far_cue_is_doubted():
    X = np.array([[-5, 700, 3], [9, -2, 40]])
    memory = la.PotentialFieldMemory().fit(X)
    np.testing.assert_array_equal(memory.recall(X + 2), X, strict=True)
    for penalty in ("auto", "robust"):
        with pytest.warns(la.RecallWarning):
            assert np.isfinite(memory.set_params(penalty=penalty).recall([1e308] * 3)).all()


def test_an_object_before_a_stored_background_is_not_searched_for_as_the_background():
    images = np.array(list(imaging.sample_images(96).values()))
    searching, still = (la.PotentialFieldMemory(align=a).fit(images) for a in (True, False))
    for n, image in enumerate(images):
        cue = imaging.change_background(image, 0.6, background=images[n - 1])
        assert searching.trace(cue).index == still.trace(cue).index
