"""What `restore` guarantees, on every kind of chain, topology and dtype."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import structural_rank

import lattice_am as la
from lattice_am import algebra as a
from tests import definitions
from tests.algebras import NON_COMMUTATIVE, OTHERS

NOISES = ("auto", "impulse", "dense")


class Pairs(a.Lattice):
    """A user's chain whose elements are arrays: pairs of digits, in dictionary order."""

    is_chain, bottom, top = True, np.array([0, 0]), np.array([9, 9])

    def _first_is_less(self, x, y):
        return (np.asarray(x) @ [10, 1] < np.asarray(y) @ [10, 1])[..., None]

    def join(self, x, y):
        return np.where(self._first_is_less(x, y), y, x)

    def meet(self, x, y):
        return np.where(self._first_is_less(x, y), x, y)

    def sample(self, count, rng):
        return rng.integers(10, size=(count, 2))


class Lopsided(a.Algebra):
    """A product that is not associative, and whose left residual is not given."""

    lattice, unit = a.UnitInterval(), 1.0

    def product(self, w, x):
        return np.maximum(0, x - (1 - w) * (1 + x))

    def residual(self, b, x):
        return np.minimum(1, 1 - (x - b) / (1 + x))


#: An algebra, the dtype of its patterns if they are fractions or whole numbers, and whether dual.
CASES = {
    "lukasiewicz levels": ("lukasiewicz", np.uint8, False),
    "lukasiewicz dual levels": ("lukasiewicz", np.uint8, True),
    "lukasiewicz bits": ("lukasiewicz", bool, False),
    "lukasiewicz floats": ("lukasiewicz", np.float32, False),
    "product levels": ("product", np.uint8, False),
    "product floats": ("product", np.float64, False),
    "frank floats": ("frank:2", np.float64, False),
    "max-plus integers": ("max-plus", np.int16, False),
    "min-plus floats": ("max-plus", None, True),
    "max-times": ("max-times", None, False),
    "uninorm": ("uninorm", np.uint8, False),
    "non-commutative": (NON_COMMUTATIVE, None, False),
    "colours": (OTHERS["reference"], None, False),
    "own chain": (a.Gaines(Pairs()), None, False),
    "not associative": (Lopsided(), None, False),
}


def draw(algebra, dtype, shape, rng):
    lattice = la.get_algebra(algebra).lattice
    if dtype is None:
        count = int(np.prod(shape))
        return lattice.sample(count, rng).reshape(*shape, *lattice.element_shape)
    if dtype is np.int16:
        return rng.integers(-99, 99, shape).astype(dtype)
    return (
        rng.random(shape) < 0.5 if dtype is bool else definitions.random_values(rng, shape, dtype)
    )


def assert_same(actual, expected):
    if actual.dtype.kind == "f":
        digits = 100 * np.finfo(actual.dtype).eps
        np.testing.assert_allclose(actual, expected, rtol=digits, atol=digits)
    else:
        np.testing.assert_array_equal(actual, expected)


def check_guarantees(name, topology, shape, rng):
    algebra, dtype, dual = CASES[name]
    patterns, others = draw(algebra, dtype, (2, 3, *shape), rng)
    memory = la.LatticeMemory(algebra, topology, dual=dual).fit(list(patterns))
    lattice, hit = memory.lattice, rng.random((3, *shape)) < 0.2
    unstored = memory.recall(lattice.meet(patterns, others)).astype(patterns.dtype)
    cues = np.stack([others[0], *lattice.encoding.where(hit, others, [patterns, unstored])[:, 1]])
    assert memory.can_restore
    for noise in NOISES:
        assert np.array_equal(memory.restore(patterns, noise=noise), patterns)
        for known in (None, ~hit):
            results = memory.restore(cues, noise=noise, known=known)
            assert_same(memory.recall(results), results)
            assert np.array_equal(memory.restore(results, noise=noise), results)
        assert np.array_equal(memory.restore(cues[2], noise=noise, known=~hit[2]), results[2])
    below = lattice.encoding.where(hit, lattice.meet(patterns, others), patterns)
    restored = memory.restore(below)
    assert lattice.leq(restored, patterns).all()
    assert_same(lattice.join(restored, memory.recall(below)), restored)


@pytest.mark.parametrize("name", CASES)
def test_results_are_repeatable_fixed_points_in_every_chain(name, rng):
    check_guarantees(name, None, (6, 7), rng)


@pytest.mark.parametrize(
    ("name", "topology"),
    [
        *(("lukasiewicz levels", t) for t in ("band:5:F", "window:3", "blocks:10", "similar:4")),
        ("product levels", "band:5"),
        ("own chain", "blocks:10"),
    ],
)
def test_results_are_repeatable_fixed_points_on_every_topology(name, topology, rng):
    check_guarantees(name, topology, (6, 7), rng)


@pytest.mark.parametrize("shape", [(16, 17), (24, 24)], ids=["matrix", "no matrix"])
def test_results_are_repeatable_fixed_points_in_a_generators_coordinates(shape, rng):
    check_guarantees("frank floats", None, shape, rng)


def test_a_large_memory_restores_without_a_matrix(rng):
    check_guarantees("lukasiewicz levels", None, (24, 24, 3), rng)
    memory = la.ImplicativeMemory().fit(rng.integers(256, size=(3, 40, 40), dtype=np.uint8))
    memory.restore(rng.integers(256, size=(40, 40), dtype=np.uint8))
    assert memory.nbytes == 40 * 40


@pytest.mark.parametrize(
    ("name", "size"), [("lukasiewicz", 40), ("lukasiewicz", 1024), ("minimum", 200)]
)
def test_impulse_keeps_as_many_elements_as_dilworths_theorem_allows(name, size, rng):
    definition, X = definitions.on_levels(name, 255), rng.integers(256, size=(4, size))
    cue = np.where(rng.random(size) < 0.5, rng.integers(256, size=size), np.maximum(X[0], X[1]))
    inside = (X.min(axis=0) <= cue) & ((cue < 255) | (X.max(axis=0) == 255))
    x = cue[inside]
    violates = definition.T(definition.weights(X[:, inside]), x) > x[:, None]
    width = len(x) - structural_rank(csr_array(violates))
    memory = la.ImplicativeMemory(name).fit(X.astype(np.uint8))
    assert np.sum(memory.restore(cue.astype(np.uint8), noise="impulse") == cue) == width


def test_floats_that_violate_only_by_rounding_are_kept_bit_for_bit(rng):
    X = rng.integers(256, size=(4, 300), dtype=np.uint8)
    cue = np.clip(X[0] + rng.integers(-3, 4, size=300), 0, 255).astype(np.uint8)
    exact = la.ImplicativeMemory().fit(X).restore(cue, noise="impulse")
    floats = la.ImplicativeMemory().fit(X / 255).restore(cue / 255, noise="impulse")
    assert np.sum(floats == cue / 255) == np.sum(exact == cue)


def test_max_plus_changes_the_fewest_elements_of_any_subset(rng):
    subsets = np.array(list(itertools.product([False, True], repeat=8)))
    for _ in range(20):
        X, cue = rng.integers(-9, 9, size=(3, 8)), rng.integers(-9, 9, size=8)
        violates = definitions.MAX_PLUS.weights(X) + cue > cue[:, None]
        most = max(kept.sum() for kept in subsets if not violates[kept][:, kept].any())
        restored = la.MorphologicalMemory().fit(X).restore(cue, noise="impulse")
        assert np.sum(restored == cue) == most


@pytest.mark.parametrize("topology", [None, "band:5", "window:3", "blocks:10", "similar:4"])
@pytest.mark.parametrize("side", [6, 24])
def test_erosion_by_each_form_of_the_weights_is_the_definition(topology, side, rng):
    X, y = rng.integers(256, size=(2, 3, side, side), dtype=np.uint8)
    memory = la.ImplicativeMemory(topology=topology).fit(X)
    W, y, rule = memory.weights(np.uint8).astype(int), y[0].ravel(), memory.rule_
    definition = definitions.on_levels("lukasiewicz", 255)
    bounds, group = definition.implies(W, y[:, None]), rng.permutation(len(y))[:9]
    assert np.array_equal(rule.W.erode(y[None])[0], bounds.min(axis=0))
    assert np.array_equal(rule.W.erode_from(group, y), bounds[group].min(axis=0))
    assert np.array_equal(rule.W.dilate_from(group, y), definition.T(W, y)[:, group].max(axis=1))


@pytest.mark.parametrize("noise", NOISES)
def test_unknown_values_have_no_effect_and_sound_known_ones_are_kept(noise, rng):
    X = rng.integers(64, size=(3, 50)) / 64
    memory, blend, known = la.ImplicativeMemory().fit(X), (X[0] + X[1]) / 2, rng.random(50) < 0.6
    result = memory.restore(np.where(known, blend, np.nan), noise=noise, known=known)
    assert np.array_equal(result[known], blend[known])
    assert np.array_equal(result, memory.restore(blend * known, noise=noise, known=known))
    nothing = memory.restore(blend, noise=noise, known=np.zeros(50, bool))
    assert np.array_equal(nothing, X.min(axis=0))


@pytest.mark.parametrize("noise", NOISES)
def test_infinite_impulses_leave_no_trace(noise, rng):
    X = rng.integers(-99, 99, size=(3, 200)).astype(float)
    cue = X[1] + 1000
    cue[:3], cue[3:5] = np.inf, -np.inf
    restored = la.MorphologicalMemory().fit(X).restore(cue, noise=noise)
    assert np.array_equal(restored, X[1] + 1000)


def test_whole_numbers_beyond_floats_stay_exact(rng):
    X = rng.integers(-99, 99, size=(2, 30)) + 2**60
    cue = X[0] + 1
    cue[4] += 500
    memory = la.MorphologicalMemory().fit(X)
    restored = memory.restore(cue, noise="impulse")
    assert np.array_equal(memory.recall(restored), restored)
    assert np.sum(restored != cue) == 1


def test_results_come_back_as_the_cues_were_given(rng):
    signs = rng.choice([-1, 1], size=(3, 300))
    flipped = np.where(rng.random(signs.shape) < 0.15, -signs, signs)
    assert np.array_equal(la.ImplicativeMemory().fit(signs).restore(flipped), signs)

    table = pd.DataFrame(rng.random((3, 60))).add_prefix("feature ")
    memory, cues = la.ImplicativeMemory().fit(table), table.assign(**{"feature 7": 1.0})
    pd.testing.assert_frame_equal(memory.restore(cues[cues.columns[::-1]]), table)
    assert memory.restore(np.zeros((0, 60))).shape == (0, 60)

    levels = rng.integers(256, size=(3, 60), dtype=np.uint8)
    memory, cue = la.ImplicativeMemory().fit(levels), np.append(levels[0, :-1] / 255, 1.0)
    assert np.array_equal(memory.restore(cue), levels[0] / 255)
    assert not np.shares_memory(memory.restore(levels), levels)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: la.ImplicativeMemory().fit([[0.5, 1.0]], [[1.0, 0.5]]), "heteroassociative"),
        (lambda: la.LatticeMemory.from_weights(np.eye(2), "minimum"), "made from weights"),
        (lambda: la.LatticeMemory(OTHERS["diamond"]).fit([[1, 0]]), "no chain"),
        (lambda: la.LatticeMemory(a.KleeneDienes()).fit([[0.5, 1.0]]), "no unit"),
    ],
)
def test_other_memories_are_refused_with_the_reason(make, reason):
    assert not make().can_restore
    with pytest.raises(ValueError, match=reason):
        make().restore([1, 0])


def test_an_unknown_kind_of_noise_is_refused():
    with pytest.raises(ValueError, match="'auto', 'impulse' or 'dense'; got 'salt'"):
        la.ImplicativeMemory().fit([[0.5, 1.0]]).restore([1.0, 1.0], noise="salt")


@pytest.mark.parametrize(("count", "size"), [(8, 100), (30, 1000)])
def test_flipped_bits_of_stored_patterns_are_mostly_mended(count, size, rng):
    X = rng.random((count, size)) < 0.5
    cues = X ^ (rng.random((10, count, size)) < 0.1)
    results = la.ImplicativeMemory().fit(X).restore(cues.reshape(-1, size)).reshape(cues.shape)
    assert (results == X).all(axis=2).mean() > 0.8


def test_a_short_cue_with_dense_noise_comes_no_farther_from_its_original(rng):
    for _ in range(40):
        X = rng.uniform(0.2, 0.7, (4, 24))
        original = np.median(X[:3], axis=0) + 0.25
        cue = original + rng.normal(0, 0.01, 24)
        result = la.ImplicativeMemory().fit(X).restore(cue)
        assert np.linalg.norm(result - original) <= np.linalg.norm(cue - original)
