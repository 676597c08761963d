"""What the library promises on public photographs."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import lattice_am as la
from lattice_am import imaging
from lattice_am.estimators import MemoryClassifier
from lattice_am.experiments import scafim
from tests import definitions

EIGHT = ("airplane", "baboon", "barbara", "boat", "bridge", "couple", "goldhill", "peppers")


def stack(paths, size=None):
    return np.array(list(imaging.read_all(paths, size).values()))


@pytest.fixture(scope="module")
def files(shared):
    return [shared / "data/gray512" / f"{name}.png" for name in EIGHT]


@pytest.mark.parametrize("noise", ["pepper", "salt-and-pepper", "gaussian"])
def test_the_full_memory_equals_the_definition_on_sampled_rows(files, noise, rng):
    X, definition = stack(files), definitions.on_levels("lukasiewicz", 255)
    cue, rows = imaging.NOISES[noise](X[3], seed=0), X.reshape(8, -1).astype(np.int16)
    result = la.ImplicativeMemory().fit(X).recall(cue).ravel()
    # The rows that were not restored are the ones that pruning could get wrong.
    wrong = np.flatnonzero((result != rows[3]) & (result < 255))
    for i in np.r_[rng.choice(512**2, 30), rng.choice(wrong, min(30, len(wrong)))]:
        W = definition.weights(rows, rows[:, [i]])
        assert result[i] == definition.step(W, rows[:, i].min(), cue.ravel())


def test_similar_has_at_most_an_eighth_of_the_error_of_a_band(files):
    X = stack(files)
    cues = imaging.pepper(X, 0.3, seed=0)
    band, similar = (la.ImplicativeMemory(topology=t).fit(X) for t in ("band:19", "similar:19"))
    errors = [np.mean([*map(imaging.rnmse, X, cues, m.recall(cues))]) for m in (band, similar)]
    assert band.nbytes < 6e6
    assert errors[1] <= errors[0] / 8


def test_table_one_is_within_three_tenths_of_the_papers_logarithms(files):
    images = imaging.read_all(files, (64, 64))
    noises = ["pepper:0.3", "salt:0.01"]
    trials = la.experiments.sweep(
        images, topologies=scafim.PAPER_TOPOLOGIES, noises=noises, trials=100
    )
    for noise in scafim.LOGARITHMIC:
        np.testing.assert_allclose(
            scafim.mean_errors(trials, noise), scafim.PUBLISHED_ERROR[noise], 0, 0.3
        )


def test_the_masked_projection_memory_recognises_faces(shared):
    people = np.array([stack(shared / f"data/faces/s{n}") for n in range(1, 41)])
    train, test, labels = (
        people[:, :5].reshape(200, -1),
        people[:, 5:].reshape(200, -1),
        np.arange(200) // 5,
    )
    assert (
        MemoryClassifier(la.ProjectionMemory(masking=True)).fit(train, labels).score(test, labels)
        >= 0.93
    )


@pytest.fixture(scope="module")
def scenes(shared):
    images, masks = (
        stack(shared / "data/saliency" / name, (128, 128)) for name in ("images", "masks")
    )
    return images, masks > 127


def success(memory, *batches):
    return np.mean([memory.trace(cue).index == n for cues in batches for n, cue in enumerate(cues)])


def test_barrier_saliency_finds_the_objects(scenes):
    pairs = zip(*scenes, strict=True)
    assert (
        np.mean([roc_auc_score(m.ravel(), imaging.saliency(x).ravel()) for x, m in pairs]) >= 0.88
    )


def test_the_potential_field_recalls_from_heavy_noise(scenes):
    X, _ = scenes
    memory, chained = (
        la.PotentialFieldMemory().fit(X),
        la.PotentialFieldMemory().fit(X, X[::-1, ::2, ::2, 0]),
    )
    for noise, level in (
        (imaging.salt_and_pepper, 0.3),
        (imaging.gaussian, 0.25),
        (imaging.speckle, 0.5),
    ):
        cues = noise(X, level, seed=0)
        assert imaging.exact_recall_rate(X, memory.recall(cues)) >= 0.98
        assert imaging.exact_recall_rate(chained.targets_, chained.recall(cues)) >= 0.98


def test_saliency_helps_when_the_background_changes(scenes):
    X, masks = scenes
    cues = [np.where(masks[..., None], X, np.roll(X, shift, axis=0)) for shift in (1, 7, 13, 29)]
    salient, uniform = (
        success(la.PotentialFieldMemory(saliency=s).fit(X), *cues) for s in ("auto", None)
    )
    assert salient >= max(0.45, 2 * uniform)


def test_the_robust_penalty_survives_gross_damage(scenes):
    X, _ = scenes
    memory, halves = la.PotentialFieldMemory(penalty="robust").fit(X), X.copy()
    halves[:, 64:] = 0
    assert success(memory, imaging.salt_and_pepper(X, 0.7, seed=0)) >= 0.9
    assert success(memory, halves) >= 0.9


@pytest.mark.parametrize("name", ["mnist", "fashion-mnist"])
def test_salt_and_pepper_leave_one_of_thousands_of_stored_images(name, shared):
    images = np.load(shared / "data" / "patterns" / f"{name}.npz")["images"][:3000]
    cues = imaging.salt_and_pepper(images[20:32], 0.1, seed=1)
    np.testing.assert_array_equal(la.ImplicativeMemory().fit(images).restore(cues), images[20:32])
