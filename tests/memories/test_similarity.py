import tracemalloc

import numpy as np
import pytest
from scipy.spatial import distance

import lattice_am as la
from lattice_am.memories.similarity import search, separations

DEFINITIONS = {
    "l1": lambda q, x: -distance.cityblock(q, x),
    "l2": lambda q, x: -distance.sqeuclidean(q, x),
    "hamming": lambda q, x: -np.sum(np.abs(q - x) > 1e-6),
    "chebyshev": lambda q, x: -distance.chebyshev(q, x),
    "dot": np.dot,
    "cosine": lambda q, x: 1 - distance.cosine(q, x),
    "correlation": lambda q, x: 1 - distance.correlation(q, x),
    "subsethood": lambda q, x: np.minimum(q, x).sum() / q.sum(),
    "supersethood": lambda q, x: np.minimum(q, x).sum() / x.sum(),
    "jaccard": lambda q, x: np.minimum(q, x).sum() / np.maximum(q, x).sum(),
}
FORMS = {
    "uint8": lambda v: v.astype(np.uint8),
    "uint16": lambda v: v.astype(np.uint16) * 257,
    "float32": lambda v: (v / 255).astype(np.float32),
    "float64": lambda v: v * (1 / 255),
}


@pytest.mark.parametrize("name", DEFINITIONS)
@pytest.mark.parametrize(
    ("stored", "given"),
    [("uint8", "uint8"), ("uint8", "float64"), ("uint16", "uint8"), ("float64", "float32")],
)
def test_scores_are_as_defined_on_the_known_elements(name, stored, given, rng):
    X, cues = rng.integers(4, size=(5, 70)) * 85, rng.integers(6, size=(3, 70)) * 51
    memory = la.SimilarityMemory(name).fit(FORMS[stored](X))
    for known in (None, rng.random(cues.shape) < 0.6):
        masks = np.ones(cues.shape, bool) if known is None else known
        expected = [
            [DEFINITIONS[name](q[m] / 255, x[m] / 255) for x in X]
            for q, m in zip(cues, masks, strict=True)
        ]
        scores = memory.scores(FORMS[given](cues), known=known)
        np.testing.assert_allclose(scores, expected, atol=1e-5 if given == "float32" else 1e-11)


def test_products_of_bipolar_patterns_are_of_their_signs(rng):
    X, cue = rng.choice([-1, 1], (4, 9)), rng.choice([-1, 0, 1], 9)
    assert la.SimilarityMemory("dot").fit(X).scores(cue).tolist() == (X @ cue).tolist()


def test_separations_give_the_weights_that_the_entmax_package_publishes():
    scores = np.array([[-2.0, 0.0, 0.5]])
    np.testing.assert_allclose(separations.softmax(scores, 1), [[0.0486, 0.3592, 0.5922]], 0, 1e-4)
    np.testing.assert_allclose(separations.sparsemax(scores, 1), [[0, 0.25, 0.75]])


def test_a_power_is_of_a_similarity_or_of_the_reciprocal_of_a_distance():
    scores = np.array([[1.0, 2.0, -5.0], [-1.0, -2.0, -2.0], [0.0, -1.0, 0.0]])
    expected = [[0.2, 0.8, 0], [4 / 6, 1 / 6, 1 / 6], [0.5, 0, 0.5]]
    np.testing.assert_allclose(separations.power(scores, 2), expected)


def test_dot_and_softmax_are_the_modern_hopfield_update(rng):
    X, cue = rng.random((4, 6)), rng.random(6)
    memory, state = la.SimilarityMemory("dot", "softmax", beta=2).fit(X), cue
    for steps in (1, 2, 3):
        state = np.exp(2 * X @ state) @ X / np.exp(2 * X @ state).sum()
        np.testing.assert_allclose(memory.recall(cue, steps=steps), state)


def test_the_exponential_correlation_memory_is_the_sign_of_its_sum(rng):
    X, cues, a = rng.choice([-1, 1], (7, 15)), rng.choice([-1, 1], (20, 15)), 1.1
    memory = la.memories.get("exponential-correlation", beta=2 * np.log(a)).fit(X)
    np.testing.assert_array_equal(memory.recall(cues), np.sign(a ** (cues @ X.T) @ X))


@pytest.mark.parametrize("count", range(2, 60, 2))
def test_a_bit_on_which_equal_patterns_split_evenly_is_zero(count, rng):
    X = np.repeat(rng.random((1, 20)) < 0.5, count, axis=0)
    Y = rng.permuted(np.tile(np.arange(count)[:, None] % 2 == 0, 50), axis=0)
    memory = la.memories.get("exponential-correlation").fit(X, Y)
    assert not memory.recall(X[0]).any()
    assert not memory.recall(X).any()


def test_argmax_gives_the_first_of_equals_and_join_gives_them_all():
    X, cue = np.array([[200, 90, 0], [200, 0, 90], [0, 9, 9]], np.uint8), np.uint8([200, 0, 0])
    assert la.SimilarityMemory().fit(X).recall(cue).tolist() == [200, 90, 0]
    assert la.memories.get("theta").fit(X).recall(cue).tolist() == [200, 90, 90]
    subsets = la.SimilarityMemory("subsethood", "join").fit([[0.7, 0.9, 0.3], [0.3, 0.2, 0.6]])
    assert subsets.recall([0.1, 0.1, 0.3]).tolist() == [0.7, 0.9, 0.6]


@pytest.mark.parametrize("name", sorted(DEFINITIONS.keys() - {"dot", "subsethood", "supersethood"}))
def test_one_level_in_a_large_image_tells_two_patterns_apart(name, rng):
    X = np.repeat(rng.integers(1, 255, (1, 512, 512), np.uint8), 2, axis=0)
    X[1, 7, 7] += 1
    np.testing.assert_array_equal(la.SimilarityMemory(name).fit(X).recall(X), X)


def test_levels_are_compared_without_a_copy_in_floats(rng):

    X = rng.integers(256, size=(500, 3072), dtype=np.uint8)
    la.SimilarityMemory().fit(X).recall(X[:2])
    tracemalloc.start()
    la.SimilarityMemory().fit(X).recall(X[:2] / 255)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes


def test_a_users_similarity_sees_the_known_elements_and_is_given_again_on_loading(tmp_path, rng):
    X, known = rng.random((4, 8)), np.arange(8) < 5
    memory = la.SimilarityMemory(DEFINITIONS["l1"]).fit(X)
    np.testing.assert_allclose(memory.scores(X[2], known=known), -abs(X - X[2])[:, :5].sum(1))
    memory.save(tmp_path / "own.npz")
    loaded = la.load(tmp_path / "own.npz", similarity=DEFINITIONS["l1"])
    np.testing.assert_array_equal(loaded.recall(X), X)
    with pytest.raises(la.MissingCodeError):
        la.load(tmp_path / "own.npz").recall(X)
    for faulty in (np.minimum, lambda q, x: np.nan):
        with pytest.raises(ValueError, match="one finite number"):
            la.SimilarityMemory(faulty).fit(X).recall(X)


def test_the_nearest_neighbour_of_the_experiments_is_in_l2_and_can_be_saved(tmp_path):
    X, cue = [[0.4, 0.4], [0.0, 0.7]], [0.0, 0.0]
    la.experiments.NearestNeighbour().fit(X).save(tmp_path / "nearest.npz")
    assert la.load(tmp_path / "nearest.npz").recall(cue).tolist() == X[0]
    assert la.memories.get("nearest-neighbour").fit(X).recall(cue).tolist() == X[0]
    assert la.experiments.NearestNeighbour(norm=1).fit(X).recall(cue).tolist() == X[1]


@pytest.mark.parametrize(
    "params",
    [{"similarity": "l3"}, {"separation": None}, {"beta": 0}, {"beta": np.inf}, {"bits": "yes"}],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(ValueError, match=f"{next(iter(params))} must be"):
        la.SimilarityMemory(**params)


@pytest.mark.parametrize("spread", [1.0, 0.01])
@pytest.mark.parametrize(("similarity", "power"), [("l1", 1), ("l2", 2)])
def test_the_nearest_of_many_floats_is_exact_where_bytes_would_mislead(similarity, power, spread):
    rng = np.random.default_rng(0)
    # Triplets of patterns lie within a level of each other, and the last two are equal.
    X = spread * rng.uniform(0.1, 0.9, (50, 1, 6)) + rng.uniform(0, 0.004, (50, 3, 6))
    X = np.vstack([*X, X[-1, -1]])
    cues = np.vstack([X[::2] + rng.uniform(0, 0.003, X[::2].shape), X[-1], rng.random((40, 6))])
    numbers = np.linspace(0, 1, len(X))[:, None]
    memory = la.SimilarityMemory(similarity).fit(X, numbers)
    for known in (np.ones(cues.shape, bool), rng.random(cues.shape) < 0.7):
        distances = (np.abs(cues[:, None] - X) ** power * known[:, None]).sum(axis=2)
        results = memory.recall(cues, known=None if known.all() else known)
        np.testing.assert_array_equal(results, numbers[distances.argmin(axis=1)])


@pytest.mark.parametrize("cached", [0, 2**21])
@pytest.mark.parametrize("seed", range(6))
def test_the_best_of_short_rows_are_those_of_the_plain_sums(seed, cached, monkeypatch):
    monkeypatch.setattr(search, "_CACHED", cached)
    rng = np.random.default_rng(seed)
    for size, count in zip((1, 3, 8, 37, 256), rng.permutation([1, 5, 70, 300, 600]), strict=True):
        levels = rng.integers(0, rng.choice([3, 256]), (count + 30, size))
        levels[0], levels[-9:] = 255, levels[rng.integers(0, count, 9)]
        # Whole numbers add up exactly. Unequal scales defeat bytes, and these last bits float32.
        wide = levels * 2.0 ** rng.integers(8, 15, size) + rng.integers(0, 2, levels.shape)
        for rows in (levels.astype(np.uint8), wide, wide.astype(np.float32)):
            X, cues, numbers = rows[:count], rows[count:], np.arange(count)[:, None] / count
            for similarity, power in (("l1", 1), ("l2", 2)):
                sums = (np.abs(cues[:, None].astype(int) - X.astype(int)) ** power).sum(axis=2)
                last = count - 1 - sums[:, ::-1].argmin(axis=1)
                for separation, best in (("argmax", sums.argmin(axis=1)), ("join", last)):
                    memory = la.SimilarityMemory(similarity, separation).fit(X, numbers)
                    np.testing.assert_array_equal(memory.recall(cues), numbers[best])
