"""The default field finds the right pattern without being told of the damage."""

import numpy as np
import pytest

import lattice_am as la
from lattice_am import imaging
from lattice_am.kernels import field as loops
from tests.memories.test_saving import rewrite

quiet = pytest.mark.filterwarnings("ignore::lattice_am.RecallWarning")


def lower_half(x, values):
    return np.where((np.arange(len(x)) >= len(x) // 2).reshape(-1, *[1] * (x.ndim - 1)), values, x)


def impulses(x, rng, share, values):
    return np.where(rng.random(x.shape) < share, values, x)


DAMAGE = {
    "half black": lambda x, rng, other: lower_half(x, 0),
    "half gray": lambda x, rng, other: lower_half(x, 0.5),
    "half replaced": lambda x, rng, other: lower_half(x, other),
    "pepper": lambda x, rng, other: impulses(x, rng, 0.8, 0),
    "salt and pepper": lambda x, rng, other: impulses(x, rng, 0.7, rng.random(x.shape) < 0.5),
    "random values": lambda x, rng, other: impulses(x, rng, 0.7, rng.random(x.shape)),
    "Gaussian": lambda x, rng, other: rng.normal(x, 0.5),
    "contrast": lambda x, rng, other: rng.normal(0.4 * x + 0.1, 0.05),
    "gamma": lambda x, rng, other: rng.normal(x**2.5, 0.05),
    "noisy half": lambda x, rng, other: lower_half(rng.normal(x, 0.1), 0),
}


def share_right(X, unstored, count, rng):
    memory, right = la.PotentialFieldMemory().fit(X), []
    for damage in DAMAGE.values():
        chosen = X[rng.integers(len(X), size=count)]
        cues = [damage(x / 255, rng, rng.choice(unstored) / 255) for x in chosen]
        results = memory.recall(np.rint(np.clip(cues, 0, 1) * 255).astype(np.uint8))
        right += [np.array_equal(a, b) for a, b in zip(results, chosen, strict=True)]
    return np.mean(right)


@pytest.fixture(scope="module")
def photographs():
    return np.array(list(imaging.sample_images(48).values()))


@quiet
def test_photographs_are_recalled_from_ten_kinds_of_damage(photographs, rng):
    assert share_right(photographs, photographs[:, ::-1], 10, rng) >= 0.99


@quiet
@pytest.mark.parametrize("name", ["cifar10", "mnist", "fashion-mnist"])
def test_a_thousand_public_images_are_too(name, shared, rng):
    images = np.load(shared / f"data/patterns/{name}.npz")["images"]
    assert share_right(images[1000:2000], images[:50], 30, rng) >= 0.98


def test_a_cover_on_a_noisy_cue_counts_for_next_to_nothing(shared):
    X = np.load(shared / "data/patterns/cifar10.npz")["images"][700:1700]
    cues = [imaging.corrupt(x, "gaussian:0.01+lower-black", seed=n) for n, x in enumerate(X[:100])]
    np.testing.assert_array_equal(la.PotentialFieldMemory().fit(X).recall(cues), X[:100])


@quiet
def test_saliency_decides_between_an_object_and_another_stored_background(shared):
    images, masks = (
        np.array(list(imaging.read_all(shared / "data/saliency" / name, (64, 64)).values()))
        for name in ("images", "masks")
    )
    cues = np.where(masks[..., None] > 127, images, np.roll(images, 3, axis=0))
    recalled = la.PotentialFieldMemory().fit(images).recall(cues)
    assert imaging.exact_recall_rate(images, recalled) >= 0.7


def test_a_letter_with_any_one_pixel_flipped_comes_back():
    L, ring = np.zeros((2, 5, 5), bool)
    L[:, 0] = L[-1] = ring[[0, -1]] = ring[:, [0, -1]] = True
    cues = L ^ np.eye(25, dtype=bool).reshape(25, 5, 5)
    assert (la.PotentialFieldMemory().fit([L, ring, L.T[::-1, ::-1].T]).recall(cues) == L).all()


@quiet
@pytest.mark.parametrize(("size", "count", "flips"), [(25, 20, 0.15), (200, 100, 0.35)])
@pytest.mark.parametrize("dtype", [bool, float])
def test_on_flipped_bits_it_is_the_hamming_nearest_neighbour(size, count, flips, dtype, rng):
    X = rng.random((count, size)) < 0.4
    cues = X[rng.integers(count, size=200)] ^ (rng.random((200, size)) < flips)
    expected = X[(cues[:, None] != X).sum(axis=2).argmin(axis=1)]
    recalled = la.PotentialFieldMemory().fit(X.astype(dtype)).recall(cues.astype(dtype))
    np.testing.assert_array_equal(recalled, expected)


@quiet
def test_erased_bits_are_not_taken_for_flips(rng):
    X = rng.random((50, 400)) < rng.uniform(0.1, 0.5, (50, 1))
    cues = X & (rng.random(X.shape) < 0.4)
    np.testing.assert_array_equal(la.PotentialFieldMemory().fit(X).recall(cues), X)


@pytest.mark.parametrize(
    ("damage", "names"),
    [("pepper", ["match"]), ("contrast", ["correlation", "weighted-correlation", "edges"])],
)
@pytest.mark.parametrize("tnorm", ["product", "hamacher:0"])
def test_the_trace_names_the_choice_and_its_energy_falls(damage, names, tnorm, photographs, rng):
    cue = np.clip(DAMAGE[damage](photographs[1] / 255, rng, None), 0, 1)
    memory = la.PotentialFieldMemory(tnorm).fit(photographs)
    trace = memory.trace(cue)
    assert (trace.index, trace.steps, trace.converged) == (1, 1, True)
    assert trace.penalty in names
    assert trace.confidence > 0.99
    assert trace.log_depth[0] <= trace.log_depth[1]
    np.testing.assert_allclose(trace.energy, memory.energy(trace.states), 0, 1e-6)
    assert memory.set_params(penalty=trace.penalty).trace(cue).index == 1


@quiet
@pytest.mark.parametrize("tnorm", ["product", "hamacher:0"])
def test_a_pattern_with_less_contrast_than_a_level_lies_at_the_bottom_of_its_well(tnorm):
    memory = la.PotentialFieldMemory(tnorm).fit([[0.0001, 0.0001, 0.0002], [0.0002, 1.0, 1.0]])
    trace = memory.trace([0.3, 0.3, 0.5])
    assert (trace.index, trace.penalty) == (0, "weighted-correlation")
    assert trace.energy[0] > trace.energy[1] == pytest.approx(-1)


def test_noise_gets_a_warning_and_no_confidence(photographs, rng):
    memory = la.PotentialFieldMemory().fit(photographs)
    cues = [*rng.random((10, 48, 48)), *(rng.random((10, 48, 48)) < 0.5)]
    with pytest.warns(la.RecallWarning, match=r"no stored pattern stands out.*20 of 20"):
        memory.recall(cues)
    assert memory.trace(cues[0]).confidence < 0.1


@pytest.mark.parametrize("scale", [1e-6, 0.05, 1])
def test_patterns_that_bytes_cannot_tell_apart_are_recalled(scale, rng):
    base = rng.random(40) * 0.9 * (scale == 1e-6)
    X = base + scale * rng.random((6, 40))
    cues = np.clip(X + rng.normal(0, scale / 50, X.shape), 0, 1)
    np.testing.assert_array_equal(la.PotentialFieldMemory().fit(X).recall(cues), X)


@pytest.mark.parametrize("penalty", ["auto", "quadratic"])
def test_many_patterns_take_a_few_passes_with_or_without_a_mask(penalty, monkeypatch, rng):
    X, passes, measure = rng.integers(0, 256, (300, 40), np.uint8), [], loops.distances
    monkeypatch.setattr(loops, "distances", lambda *a: passes.append(1) or measure(*a))
    memory = la.PotentialFieldMemory(penalty=penalty).fit(X[:-1]).partial_fit(X[-1:])
    for known in (None, np.arange(40) < 20):
        np.testing.assert_array_equal(memory.recall(X[7] | 1, known=known), X[7])
    assert len(passes) <= 8


def test_a_version_1_file_keeps_the_width_of_its_two_nearest_patterns(tmp_path, rng):
    X = rng.random((70, 4, 5, 3))
    X[1] = X[0] * 0.999
    changes = {"patterns": lambda _: X, "targets": lambda _: X, "saliency": lambda _: X[..., :1]}
    rewrite("potential-field", tmp_path / "old.npz", **changes)
    memory, cue = la.load(tmp_path / "old.npz"), X[9] * 0.9
    weights = memory.saliency_.reshape(70, -1)

    def distances(x):
        squares = np.square(X - x).reshape(70, -1)
        return (weights * squares / (squares + 0.15**2)).sum(axis=1)

    variance = min(distances(X[0])[1], distances(X[1])[0]) / 45
    assert memory.log_depth(cue) == pytest.approx(-distances(cue)[9] / variance, rel=1e-6)


@pytest.mark.parametrize("damage", [lambda x: x + 0.25, lambda x: 0.4 * x + 0.1, np.sqrt])
@pytest.mark.parametrize("penalty", ["auto", "correlation"])
def test_faint_patterns_are_found_under_another_brightness(rng, damage, penalty):
    X, known = 0.4 + 0.1 * rng.random((12, 200)), rng.random(200) < 0.7
    memory = la.PotentialFieldMemory(penalty=penalty).fit(X)
    assert np.array_equal(memory.recall(damage(X)), X)
    trace = memory.trace(damage(X[5]), known=known)
    assert trace.index == 5
    assert trace.energy[0] >= trace.energy[-1] == pytest.approx(-1)
