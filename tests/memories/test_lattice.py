import numpy as np
import pytest
from scipy import sparse

import lattice_am as la
from lattice_am import algebra
from lattice_am.topology import Band, Blocks, Strength, Window
from tests import definitions as plain
from tests.definitions import random_values


@pytest.fixture
def X(rng):
    return random_values(rng, (3, 6, 7), np.uint8)


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize(
    "spec", ["lukasiewicz", "product", "minimum", "nilpotent-minimum", "yager:0.1"]
)
@pytest.mark.parametrize("topology", ["full", "band:5"])
def test_floats_are_bounded_by_the_cue_and_the_pattern_to_the_last_bit(spec, topology, dual, rng):
    X = np.r_[
        rng.random((2, 900)), rng.random((1, 900)) ** 40, rng.integers(0, 256, (1, 900)) / 255
    ]
    memory = la.ImplicativeMemory(spec, topology, dual=dual).fit(X)
    np.testing.assert_array_equal(memory.recall(X), X)
    cues = np.where(rng.random(X.shape) < 0.3, float(dual), X)
    low, high = (X, cues) if dual else (cues, X)
    results = memory.recall(cues)
    assert (low <= results).all()
    assert (results <= high).all()


@pytest.mark.parametrize(
    ("stored", "cue", "result"),
    [
        (np.uint8, np.uint8, np.uint8),
        (np.uint8, np.uint16, np.uint16),
        (np.uint16, np.uint8, np.uint16),
        (np.uint8, bool, np.uint8),
        (bool, bool, bool),
        (bool, np.int64, np.int64),
        (np.uint8, np.float32, np.float32),
        (np.float64, np.uint8, np.float64),
        (np.float64, np.float32, np.float64),
    ],
)
@pytest.mark.parametrize("spec", ["minimum", "product"])
def test_a_result_takes_the_finer_dtype(spec, stored, cue, result):
    def white(bits, dtype):
        return (np.array(bits) * plain.scale(dtype)).astype(dtype)

    memory = la.ImplicativeMemory(spec).fit(white([[1, 1, 0], [0, 0, 1]], stored))
    recalled = memory.recall(white([1, 0, 0], cue))
    np.testing.assert_array_equal(recalled, white([1, 1, 0], result), strict=True)


def test_a_float_cue_is_not_quantised():
    memory = la.ImplicativeMemory(threshold=False).fit(np.array([[255, 204]], np.uint8))
    np.testing.assert_allclose(memory.recall([0.5001, 0.0]), [0.5001, 0.3001], 1e-14)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_within_two_ulps_of_a_level_is_that_level(dtype, rng):
    X = rng.integers(0, 256, (3, 200), np.uint8)
    exact, rough = X.astype(dtype) / dtype(255), X.astype(dtype) * dtype(1 / 255)
    assert (exact != rough).any()
    np.testing.assert_array_equal(la.ImplicativeMemory("minimum").fit(X).recall(rough), exact)
    np.testing.assert_array_equal(la.ImplicativeMemory("minimum").fit(rough).recall(X), rough)


@pytest.mark.parametrize("spec", ["nilpotent-minimum", "uninorm", "kleene-dienes"])
@pytest.mark.parametrize("dual", [False, True])
def test_levels_as_floats_fall_on_the_same_side_of_a_jump(spec, dual):
    levels = np.arange(256, dtype=np.uint8)
    memory = la.LatticeMemory.from_weights(levels[:, None], spec, dual=dual)
    np.testing.assert_array_equal(
        memory.recall(levels[:, None] / 255), memory.recall(levels[:, None]) / 255
    )


def test_large_elements_do_not_blur_small_ones_without_the_matrix(rng):
    X = rng.random((3, 600))
    X[:, :400] = -1e30
    cue = np.r_[np.full(400, -np.inf), X[0, 400:] + rng.normal(0, 0.1, 200)]
    expected = plain.MAX_PLUS.step(plain.MAX_PLUS.weights(X[:, 400:]), -np.inf, cue[400:])
    np.testing.assert_allclose(
        la.MorphologicalMemory().fit(X).recall(cue)[400:], expected, 0, 1e-14
    )


def test_targets_give_their_shape_and_dtype(X, rng):
    Y = np.eye(3, dtype=np.uint16)[:, None] * 65535
    X[:, 0, :3] = np.eye(3) * 255
    np.testing.assert_array_equal(la.ImplicativeMemory().fit(X, Y).recall(X), Y, strict=True)
    np.testing.assert_array_equal(
        la.ImplicativeMemory().fit(X / 255, Y).recall(X / 255), Y, strict=True
    )
    assert la.ImplicativeMemory().fit(X, Y).recall(X[0] / 255).dtype == np.float64
    assert [s.shape for s in la.ImplicativeMemory().fit(X, Y).trace(X[0]).states] == [
        (6, 7),
        (1, 3),
    ]


def test_targets_of_the_same_shape_take_a_topology_and_one_step(X):
    memory, definition = (
        la.ImplicativeMemory(topology=Band(3)).fit(X, ~X),
        plain.on_levels("lukasiewicz", 255),
    )
    rows = X.reshape(3, -1).astype(int)
    V = definition.weights(rows, 255 - rows) * plain.band((6, 7), 3)
    expected = definition.step(V, (255 - rows).min(axis=0), rows[0])
    np.testing.assert_array_equal(memory.recall(X[0]).ravel(), expected)
    with pytest.raises(ValueError, match="leave the topology out"):
        memory.fit(X, X[:, 0])


@pytest.mark.parametrize("dual", [False, True])
def test_unknown_values_have_no_effect_and_the_mask_spans_channels(dual, rng):
    X, known = rng.random((2, 4, 5, 3)), rng.random((4, 5)) < 0.6
    memory = la.ImplicativeMemory(topology=Window(3), dual=dual).fit(X)
    expected = memory.recall(np.where(known[..., None], X, float(dual)))
    for filler in (np.nan, 7.0, 0.5):
        cues = np.where(known[..., None], X, filler)
        np.testing.assert_array_equal(memory.recall(cues, known=known), expected)
        np.testing.assert_array_equal(memory.recall(cues, known=[known, known]), expected)
        np.testing.assert_array_equal(
            memory.recall(cues[0], known=known * np.uint8(255)), expected[0]
        )


@pytest.mark.parametrize("topology", ["full", "similar:4", "strength:0.8"])
def test_partial_fit_gives_what_one_fit_would(topology, X):
    parts = [X[0], X[1] * np.uint16(257), X[2]]
    whole, piecemeal = (la.ImplicativeMemory(topology=topology) for _ in range(2))
    for part in parts:
        piecemeal.partial_fit([part])
    np.testing.assert_array_equal(piecemeal.weights(), whole.fit(X * np.uint16(257)).weights())
    np.testing.assert_array_equal(whole.fit(parts).patterns_, X * np.uint16(257))
    np.testing.assert_array_equal(whole.recall(parts), X * np.uint16(257))


def test_a_failed_fit_loses_nothing(X):
    memory = la.ImplicativeMemory().fit(X)
    for wrong in (lambda: memory.partial_fit(X[:, 1:]), lambda: memory.partial_fit(X, X)):
        with pytest.raises(ValueError, match=r"shape|every call"):
            wrong()
    with pytest.raises(la.AxiomError):
        memory.set_params(tnorm="drastic")
    np.testing.assert_array_equal(memory.recall(X), X)


def test_trace_counts_the_steps_that_change_the_state():
    memory = la.ImplicativeMemory(topology=Band(3), threshold=False).fit(np.ones((1, 4)))
    trace = memory.trace([1.0, 0, 0, 0])
    np.testing.assert_array_equal(trace.states, np.tri(4))
    assert (trace.steps, trace.converged) == (3, True)
    assert [memory.trace([1.0, 0, 0, 0], steps=s).converged for s in (0, 2, 3, 9)] == [0, 0, 1, 1]
    assert memory.recall([1.0, 0, 0, 0], steps=2).tolist() == [1, 1, 1, 0]
    assert memory.trace(np.ones(4)).steps == 0


def test_a_recall_that_never_settles_raises(monkeypatch):
    class Creeping(algebra.Algebra):
        lattice, unit, is_verified = algebra.UnitInterval(), 1.0, True

        def product(self, w, a):
            return np.minimum(1, w * a + 1e-9)

        def residual(self, b, a):
            return np.ones_like(a)

    monkeypatch.setattr("lattice_am.rules.base.STEP_LIMIT", 50)
    with pytest.raises(la.ConvergenceError, match="50 steps"):
        la.LatticeMemory(Creeping(), Band(3)).fit([[0.5, 0.5]]).recall([0.1, 0.1])


def test_without_a_unit_or_associativity_no_fast_path_is_taken(rng):
    X, cue = rng.integers(0, 256, (2, 400)), rng.integers(0, 256, 400)
    kleene_dienes = plain.Definition(
        lambda w, a: w * (w + a > 255), lambda a, b: np.maximum(255 - a, b)
    )
    for topology, kept in ((None, True), (Band(5), plain.band((400,), 5))):
        memory = la.LatticeMemory("kleene-dienes", topology).fit(X.astype(np.uint8))
        expected = kleene_dienes.step(kleene_dienes.weights(X) * kept, 0, cue)
        np.testing.assert_array_equal(memory.recall(cue.astype(np.uint8)), expected)


def test_from_weights_assumes_nothing():
    swap = [[0, 1.0], [1.0, 0]]
    memory = la.LatticeMemory.from_weights(swap, "minimum")
    assert memory.recall([0.25, 0.5]).tolist() == [0.5, 0.25]
    assert memory.recall([0.25, 0.5], steps=4).tolist() == [0.25, 0.5]
    assert not memory.trace([0.25, 0.5]).converged
    wide = la.LatticeMemory.from_weights(
        sparse.csr_array([[0, 2.0, 0]]), "max-plus", threshold=[-9]
    )
    assert wide.recall([[5, 1, 5], [5, -20, 5]]).tolist() == [[3], [-9]]
    with pytest.raises(ValueError, match="no patterns"):
        memory.partial_fit([[0.5, 0.5]])


def test_exported_weights_run_as_the_memory_does(X):
    memory = la.ImplicativeMemory("product", Blocks(5, "F")).fit(X)
    np.testing.assert_array_equal(memory.sparse_weights().toarray(), memory.weights())
    copy = la.LatticeMemory.from_weights(memory.weights(), "product", memory.threshold_)
    np.testing.assert_array_equal(copy.recall(X.reshape(3, -1) / 255), X.reshape(3, -1) / 255)
    with pytest.raises(ValueError, match="not exact in uint8"):
        memory.weights(np.uint8)


def test_layout_does_not_matter_and_nothing_is_shared(rng):
    X = rng.random((3, 6, 7))
    cue, expected = X[0] / 2, la.ImplicativeMemory(topology=Band(5)).fit(X).recall(X[0] / 2)
    for form in (
        np.asfortranarray,
        lambda a: a.astype(">f8"),
        lambda a: np.repeat(a, 2, -1)[..., ::2],
    ):
        stored, given = form(X), form(cue)
        memory = la.ImplicativeMemory(topology=Band(5)).fit(stored)
        stored[...] = 0
        given.flags.writeable = False
        np.testing.assert_array_equal(memory.recall(given), expected)
    assert not np.shares_memory(memory.recall(cue, steps=0), cue)
    assert memory.recall(X[:0]).shape == (0, 6, 7)


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ([], "no patterns"),
        (np.zeros((0, 4)), "no patterns"),
        ([0.5, 0.25], r"pass \[pattern\]"),
        ([[0.5], [0.5, 0.5]], "one shape"),
        ([[0.5, np.nan]], "nan at index"),
        ([[0.5, 200.0]], "divide 8-bit values by 255"),
        ([[0, 200]], r"astype\(np.uint8\)"),
        ([["a", "b"]], "real numbers"),
        (np.ma.masked_equal([[0.5, 1]], 1), "masked"),
        (np.zeros((32, 32, 3)), r"\[image\].*list\(X\)"),
    ],
)
def test_bad_patterns_are_explained(patterns, message):
    with pytest.raises(ValueError, match=message):
        la.ImplicativeMemory().fit(patterns)


def test_bad_calls_are_explained(X):
    with pytest.raises(la.NotFittedError):
        la.ImplicativeMemory().recall(X)
    memory = la.ImplicativeMemory().fit(X)
    for call, message in (
        (lambda: memory.recall(X[0].T), r"\(7, 6\).*\(6, 7\)"),
        (lambda: memory.recall(X, steps=-1), "steps"),
        (lambda: memory.recall(X, known=np.ones(4, bool)), "known has shape"),
        (lambda: memory.recall(X, known=X[0] / 255), "true or false"),
        (lambda: memory.trace(X), "one cue"),
        (lambda: memory.fit(X, X[:2]), "3 patterns"),
        (lambda: la.ImplicativeMemory(threshold=0.5), "threshold"),
        (lambda: la.ImplicativeMemory(dual="yes"), "dual"),
        (lambda: memory.set_params(width=3), "none of the parameters"),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_what_would_not_fit_is_refused_with_its_size_and_an_alternative():
    X = np.zeros((1, 2048, 2048), np.uint8)
    for call in (
        lambda: la.ImplicativeMemory().fit(X).weights(),
        lambda: la.ImplicativeMemory().fit(X).sparse_weights(),
        lambda: la.ImplicativeMemory(topology=Band(4_000_001)).fit(X),
        lambda: la.ImplicativeMemory(topology="similar:1000000").fit(X),
        lambda: la.ImplicativeMemory(topology=Strength(1)).fit(X[:, :1024, :1024]),
    ):
        with pytest.raises(la.TooLargeError, match=r"would take [\d.,]+ TB, .*available; \w+"):
            call()


def test_set_params_stores_the_patterns_again(X):
    memory = la.ImplicativeMemory("frank:2", "similar:3").fit(X)
    memory.set_params(tnorm__p=5, topology=Band(3))
    np.testing.assert_array_equal(
        memory.weights(), la.ImplicativeMemory("frank:5", Band(3)).fit(X).weights()
    )
    assert repr(memory) == "ImplicativeMemory(tnorm=tnorms.get('frank:5'), topology=Band(3))"
    assert "3 of 6 × 7" in memory._repr_html_()


def test_morphological_integers_never_wrap():
    memory = la.MorphologicalMemory().fit(np.array([[10, 200, 30], [50, 60, 70]], np.uint8))
    assert memory.weights().tolist() == [[0, -190, -20], [10, 0, -10], [20, -170, 0]]
    result = memory.recall(np.array([255, 200, 30], np.uint8))
    assert (result.tolist(), result.dtype.kind) == ([255, 265, 275], "i")
    huge = la.MorphologicalMemory().fit([[2**60 + 1, 0]])
    assert huge.recall([0, 2]).tolist() == [2**60 + 3, 2]
    with pytest.raises(OverflowError, match="int64"):
        huge.recall([0, 2**63 - 1])


@pytest.mark.parametrize("topology", ["full", "band:3", "similar:2"])
def test_infinities_are_elements(topology):
    X = np.array([[-np.inf, 1, np.inf, 2], [0, -np.inf, 3, 2]])
    for dual in (False, True):
        np.testing.assert_array_equal(
            la.MorphologicalMemory(topology, dual=dual).fit(X).recall(X, cap=False), X
        )


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("spec", ["max-plus", "max-times"])
def test_float_recall_does_not_creep_by_rounding(spec, dual, rng):
    X = rng.lognormal(0, 3, (1, 40))
    trace = (
        la.LatticeMemory(spec, Band(5), dual=dual).fit(X).trace(rng.lognormal(0, 3, 40), cap=False)
    )
    assert trace.steps <= 40
