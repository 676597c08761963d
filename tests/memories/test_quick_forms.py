"""The ways that make every product quick give what the definition does."""

import numpy as np
import pytest

import lattice_am as la
from lattice_am import imaging, relations, tnorms
from lattice_am.topology import Adjacency, Band, Blocks
from lattice_am.weights import choice, sparse

ARCHIMEDEAN = [
    "einstein",
    "frank:2",
    "dombi:2",
    "yager:2",
    "schweizer-sklar:2",
    "generator:(1-t)/t",
    # Towards the limits, where a generator overflows or loses its digits.
    "frank:1e-30",
    "frank:1e30",
    "dombi:0.3",
    "dombi:150",
    "yager:0.4",
    "yager:300",
    "schweizer-sklar:40",
    "schweizer-sklar:-200",
]
OTHERS = [
    "product",
    "dubois-prade:0.5",
    "mayor-torrens:0.6",
    "a*b/(a*b+(1-a)*(1-b))",
    "conjunction:a*b^2",
]


def defined(algebra, X, Y, cue, connected=True):
    """θ ∨ W ∘ x, term by term."""
    order = algebra.lattice
    W = order.infimum(algebra.residual(Y[:, :, None], X[:, None, :]))
    result = order.supremum(algebra.product(np.where(connected, W, order.bottom), cue).T)
    return order.join(order.infimum(Y), result) if algebra.uses_threshold else result


def hard_floats(rng, shape):
    """Values at and near both ends, and pairs so close that their coordinates cancel."""
    values = rng.random(shape)
    values[..., :40] = 10.0 ** rng.uniform(-9, -1, (*shape[:-1], 40))
    values[..., 40:60] = 1 - 10.0 ** rng.uniform(-9, -1, (*shape[:-1], 20))
    values[..., 60:66] = [0, 0, 1, 1, 0.5, 0.5]
    values[..., 200:] = values[..., : shape[-1] - 200] * (1 - 1e-11)
    return values


@pytest.mark.parametrize(
    ("spec", "dual"),
    [(s, False) for s in ARCHIMEDEAN] + [("yager:2", True), ("dombi:2", True), ("product", True)],
)
def test_recall_in_a_generators_coordinates_is_the_definitions(spec, dual):
    rng = np.random.default_rng(0)
    algebra = tnorms.get(spec).dual if dual else tnorms.get(spec)
    blocks = np.arange(320)[:, None] // 256 == np.arange(320) // 256
    for count, topology in ((1, None), (2, None), (3, None), (2, Blocks(256))):
        X = hard_floats(rng, (count, 320))
        Y = X if count != 3 else hard_floats(rng, (count, 320))
        memory = la.LatticeMemory(algebra, topology).fit(X, None if Y is X else Y)
        lone = np.where(np.arange(320) // 100 == 2, float(not dual), float(dual))
        cues = np.array(
            [
                np.where(rng.random(320) < 0.5, X[0], float(dual)),
                hard_floats(rng, (320,))[::-1],
                lone,
            ]
        )
        results = memory.recall(cues, cap=False)
        for cue, result in zip(cues, results, strict=True):
            expected = defined(algebra, X, Y, cue, blocks if topology else True)
            np.testing.assert_allclose(result, expected, rtol=0, atol=1e-12)
            np.testing.assert_array_equal(memory.recall(cue, cap=False), result)
        if Y is X:
            np.testing.assert_array_equal(memory.recall(X), X)


@pytest.mark.parametrize(
    ("spec", "dual"), [(s, False) for s in ARCHIMEDEAN] + [("yager:2", True), ("product", True)]
)
def test_sparse_recall_in_coordinates_settles_where_the_definition_does(spec, dual, monkeypatch):
    monkeypatch.setattr(choice, "_LEAST_CHARTED", 0)
    monkeypatch.setattr(sparse, "_LEAST_SPREAD", 0)
    rng, algebra = np.random.default_rng(1), tnorms.get(spec).dual if dual else tnorms.get(spec)
    near = np.abs(np.arange(320)[:, None] - np.arange(320)) <= 3
    links = (
        (rng.random((320, 320)) < 0.02) | np.eye(320, k=-200, dtype=bool) | np.eye(320, dtype=bool)
    )
    for topology, kept in (("band:7", near), (Adjacency(links), links)):
        X = hard_floats(rng, (2, 320))
        X[:, 100:110] = X[:, 100, None]  # equal elements, round which a value can circle
        cues = np.array(
            [np.where(rng.random(320) < 0.3, X[0], dual), hard_floats(rng, (320,))[::-1]]
        )
        memory, order = la.LatticeMemory(algebra, topology).fit(X), algebra.lattice
        outputs, inputs = np.nonzero(kept)
        W = order.infimum(algebra.residual(X[:, outputs], X[:, inputs]))
        for cue, result in zip(cues, memory.recall(cues, cap=False), strict=True):
            trace, expected = memory.trace(cue, cap=False), order.join(cue, order.infimum(X))
            for _ in range(trace.steps + 5):
                terms = algebra.product(W, expected[inputs])
                (np.minimum if dual else np.maximum).at(expected, outputs, terms)
            np.testing.assert_allclose(result, expected, rtol=0, atol=1e-12)
            np.testing.assert_array_equal(trace.states[-1], result)
        np.testing.assert_array_equal(memory.recall(X), X)


def test_a_change_travels_on_however_deep_its_coordinate():
    # Dombi's generator is 9²⁰ at 0.1, and equal elements hand a value on whole.
    X, cue = np.full((2, 3000), [[0.05], [0.5]]), np.r_[0.1, np.zeros(2999)]
    np.testing.assert_allclose(la.LatticeMemory("dombi:20", "band:23").fit(X).recall(cue), 0.1)


def long_journeys(rng, size=400):
    """Smooth patterns, cues whose few changes go on for different times, and two topologies."""
    X = 0.5 + np.cumsum(rng.normal(0, 0.004, (2, size)), axis=1) + [[0.3], [-0.3]]
    cues = np.where(rng.random((5, size)) < [[0.002], [0.01], [0.1], [0.5], [1]], 0.9, 0.0)
    near = np.abs(np.arange(size)[:, None] - np.arange(size)) <= 2
    links = near & (rng.random(near.shape) < 0.8) | np.eye(size, dtype=bool)
    return X.clip(0, 1), cues * rng.random(cues.shape), {"band:5": near, Adjacency(links): links}


@pytest.mark.parametrize(
    ("spec", "dtype"), [("lukasiewicz", "u1"), ("minimum", "f4"), ("dubois-prade:0.5", "f8")]
)
def test_each_step_from_a_few_changes_is_the_definitions(spec, dtype, monkeypatch):
    monkeypatch.setattr(sparse, "_LEAST_SPREAD", 0)
    tnorm = tnorms.get(spec)
    for seed in range(3):
        X, cues, topologies = long_journeys(np.random.default_rng(seed))
        X, cues = ((a * (255 if dtype == "u1" else 1)).astype(dtype) for a in (X, cues))
        for topology, kept in topologies.items():
            memory, expected = la.LatticeMemory(tnorm, topology).fit(X), cues
            outputs, inputs = np.nonzero(kept)
            W = tnorm.residual(X[:, outputs], X[:, inputs]).min(axis=0)
            for steps in range(1, 30):
                terms, expected = tnorm(W, expected[:, inputs]), np.maximum(expected, X.min(axis=0))
                np.maximum.at(expected.T, outputs, terms.T)
                if steps % 7 == 1:
                    found = memory.recall(cues, steps=steps, cap=False)
                    np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("spec", ["frank:2", "dombi:2", "yager:12", "schweizer-sklar:9"])
def test_a_step_in_coordinates_is_the_same_whatever_came_before(spec, monkeypatch):
    monkeypatch.setattr(choice, "_LEAST_CHARTED", 0)
    monkeypatch.setattr(sparse, "_LEAST_SPREAD", 0)
    X, cues, topologies = long_journeys(rng := np.random.default_rng(9))
    for topology, patterns in zip(topologies, (X, hard_floats(rng, X.shape)), strict=True):
        memory = la.LatticeMemory(spec, topology).fit(patterns)
        for cue, result in zip(cues, memory.recall(cues, steps=12, cap=False), strict=True):
            states = [cue[None], memory.recall(cue, steps=1, cap=False)[None]]
            for _ in range(11):
                fresh = la.LatticeMemory(spec, topology).fit(patterns).rule_
                states.append(fresh.advance(states[-1], states[-2]))
            np.testing.assert_array_equal(result, states[-1][0])


@pytest.mark.parametrize(
    ("spec", "dual"), [(s, False) for s in ARCHIMEDEAN] + [("yager:2", True), ("product", True)]
)
def test_sparse_recall_of_bytes_in_coordinates_rounds_the_direct_one(spec, dual, monkeypatch, rng):
    X, cues = rng.integers(-9, 265, (2, 3, 320)).clip(0, 255).astype(np.uint8)
    known = rng.random(320) < 0.7
    memory = la.LatticeMemory(spec, "band:7", dual=dual)
    expected = 255 * memory.fit(X / 255).recall(cues / 255, known=known)
    monkeypatch.setattr(choice, "_LEAST_CHARTED", 0)
    results = memory.fit(X).recall(cues, known=known)
    np.testing.assert_allclose(results, expected, rtol=0, atol=0.5 + 1e-9)
    np.testing.assert_array_equal(memory.trace(cues[0], known=known).states[-1], results[0])
    np.testing.assert_array_equal(memory.recall(X), X, strict=True)


@pytest.mark.parametrize("spec", ["yager:0.15", "dombi:0.1", "aczel-alsina:0.2"])
def test_bytes_near_the_drastic_end_settle_where_the_weights_take_them(spec, monkeypatch):
    monkeypatch.setattr(choice, "_LEAST_CHARTED", 0)
    monkeypatch.setattr(sparse, "_LEAST_SPREAD", 0)
    tnorm = tnorms.get(spec)
    X, cues, topologies = long_journeys(np.random.default_rng(2))
    X, cues = (np.rint(255 * values).astype(np.uint8) for values in (X, cues))
    for topology, kept in topologies.items():
        outputs, inputs = np.nonzero(kept)
        W = tnorm.residual(X[:, outputs] / 255, X[:, inputs] / 255).min(axis=0)
        expected, before = np.maximum(cues, X.min(axis=0)) / 255, None
        while not np.array_equal(expected, before):
            before = expected.copy()
            np.maximum.at(expected.T, outputs, tnorm(W, before[:, inputs]).T)
        memory = la.LatticeMemory(spec, topology).fit(X[:1]).partial_fit(X[1:])
        memory.recall(cues / 255)  # What a float cue leaves behind is not in coordinates.
        np.testing.assert_allclose(memory.recall(cues), 255 * expected, rtol=0, atol=0.5 + 1e-9)
        assert memory.rule_.W.in_coordinates


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-5)])
@pytest.mark.parametrize("spec", ["yager:0.15", "dombi:0.3", "aczel-alsina:0.2"])
def test_floats_near_the_drastic_end_settle_where_the_weights_take_them(
    spec, dtype, tolerance, dual, monkeypatch
):
    monkeypatch.setattr(choice, "_LEAST_CHARTED", 0)
    monkeypatch.setattr(sparse, "_LEAST_SPREAD", 0)
    algebra = tnorms.get(spec).dual if dual else tnorms.get(spec)
    for seed in range(3):
        X, cues, topologies = long_journeys(rng := np.random.default_rng(seed))
        # The generator magnifies the last bits of values that lie this near the top.
        cues[1:, ::50] = 1 - 10.0 ** rng.uniform(-15, -3, (4, 8))
        X, cues = (np.abs(dual - values).astype(dtype) for values in (X, cues))
        for topology, kept in topologies.items():
            outputs, inputs = np.nonzero(kept)
            W = algebra.lattice.infimum(algebra.residual(X[:, outputs], X[:, inputs]))
            expected, before = algebra.lattice.join(cues, algebra.lattice.infimum(X)), None
            while not np.array_equal(expected, before):
                before = expected.copy()
                terms = algebra.product(W, before[:, inputs]).T
                (np.minimum if dual else np.maximum).at(expected.T, outputs, terms)
            memory = la.LatticeMemory(algebra, topology).fit(X[:1]).partial_fit(X[1:])
            results = memory.recall(cues)
            np.testing.assert_allclose(results, expected, rtol=0, atol=tolerance, strict=True)
            np.testing.assert_array_equal(results, [memory.recall(cue) for cue in cues])


@pytest.mark.parametrize("spec", ["frank:2", "dombi:2", "yager:2", "a*b/(2-a-b+a*b)"])
def test_a_moderate_tnorm_has_a_chart_that_serves_ordinary_values(spec):
    values = np.linspace(0, 1, 256)
    chart = tnorms.get(spec).engine(values).chart(values.dtype)
    assert not chart.doubts(chart.forward(values)).any()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("spec", ARCHIMEDEAN)
def test_a_large_composition_is_the_definitions(spec, dtype):
    rng, tnorm = np.random.default_rng(1), tnorms.get(spec)
    A, B = hard_floats(rng, (8, 260)).T.astype(dtype), hard_floats(rng, (8, 260)).astype(dtype)
    expected = tnorm(A[:, :, None], B[None]).max(axis=1)
    result = relations.compose(A, B, tnorm)
    assert result.dtype == dtype
    np.testing.assert_allclose(
        result, expected, rtol=0, atol=1e-13 if dtype is np.float64 else 1e-6
    )
    np.testing.assert_array_equal(result[expected == 1], 1)
    np.testing.assert_array_equal(result[(A == 0).all(axis=1)], 0)


@pytest.mark.parametrize("density", [0.05, 0.3])
def test_scattered_entries_near_the_bottom_are_the_definitions(density, rng):
    tnorm, shape = tnorms.get("schweizer-sklar:5"), (2, 150, 150)
    A, B = rng.random(shape, np.float32) * (rng.random(shape) < density)
    expected = tnorm(A[:, :, None], B[None]).max(axis=1)
    np.testing.assert_allclose(relations.compose(A, B, tnorm), expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("spec", ["yager:0.3", "dubois-prade:0.5"])
def test_weights_from_a_table_of_levels_have_the_residuals_bits(
    spec, dtype, dual, monkeypatch, rng
):
    monkeypatch.setattr(choice, "_LEAST_TABULATED", 0)
    algebra = tnorms.get(spec).dual if dual else tnorms.get(spec)
    levels = (np.array([rng.permutation(256), rng.permutation(256)]) / 255).astype(dtype)
    for X in (levels, np.nextafter(levels, dtype(0.5))):
        expected = algebra.lattice.infimum(algebra.residual(X[:, :, None], X[:, None]))
        found = la.LatticeMemory(algebra).fit(X).weights(dtype)
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.fixture
def without_a_matrix(monkeypatch):
    monkeypatch.setattr(choice, "MATRIX_BYTES", 0)
    monkeypatch.setattr(choice, "_LEAST_TABULATED", 0)


@pytest.mark.usefixtures("without_a_matrix")
@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("spec", ["frank:2", "dombi:2", "yager:0.4", *OTHERS])
def test_8_bit_recall_rounds_the_definition(spec, dual):
    rng, algebra = np.random.default_rng(2), la.get_algebra(spec)
    algebra = algebra.dual if dual else algebra
    for count, has_targets in ((2, False), (11, False), (3, True)):
        X, Y = rng.integers(0, 256, (2, count, 330), np.uint8)
        memory = la.LatticeMemory(algebra).fit(X, Y if has_targets else None)
        for noise in ("salt" if dual else "pepper", "gaussian"):
            cue = imaging.NOISES[noise](X[0].reshape(11, 30), seed=0).ravel()
            expected = defined(algebra, X / 255, (Y if has_targets else X) / 255, cue / 255)
            result = memory.recall(cue, cap=False)
            assert result.dtype == np.uint8
            assert np.abs(result - 255 * expected).max() <= 0.5 + 1e-9


@pytest.mark.usefixtures("without_a_matrix")
@pytest.mark.parametrize("spec", ["dubois-prade:0.5", "frank:1e-8"])
def test_float_cues_to_patterns_of_levels_need_no_generator(spec):
    rng, tnorm = np.random.default_rng(8), tnorms.get(spec)
    X, cue = rng.integers(0, 256, (3, 330), np.uint8), rng.random(330)
    expected = defined(tnorm, X / 255, X / 255, cue)
    for patterns in (X, X / 255):
        memory = la.ImplicativeMemory(tnorm).fit(patterns)
        np.testing.assert_allclose(memory.recall(cue, cap=False), expected, rtol=0, atol=1e-12)
        np.testing.assert_array_equal(memory.restore(X[0] / 255), X[0] / 255)
        restored = memory.restore(cue)
        np.testing.assert_allclose(defined(tnorm, X / 255, X / 255, restored), restored, 0, 1e-12)


def test_weights_from_a_table_are_the_residuals_bit_for_bit():
    X = np.random.default_rng(3).integers(0, 256, (16, 256), np.uint8)
    for algebra in (tnorms.get("dubois-prade:0.5"), tnorms.get("frank:2").dual):
        expected = algebra.lattice.infimum(algebra.residual(X[:, :, None] / 255, X[:, None] / 255))
        for patterns in (X, X / 255):
            weights = la.LatticeMemory(algebra).fit(patterns).weights()
            np.testing.assert_array_equal(weights, expected)


@pytest.mark.parametrize("spec", ["lukasiewicz", "nilpotent-minimum"])
def test_float_cues_are_served_by_a_matrix_of_levels(spec, monkeypatch):
    rng = np.random.default_rng(4)
    X, cues = rng.integers(0, 256, (6, 300), np.uint8), rng.random((20, 300))
    cues[0], cues[1] = X[0] / 255, X[1] / 255 * (rng.random(300) < 0.5)
    monkeypatch.setattr(choice, "MATRIX_BYTES", 300**2)
    results = la.ImplicativeMemory(spec).fit(X).recall(cues)
    expected = [defined(tnorms.get(spec), X / 255, X / 255, cue) for cue in cues]
    np.testing.assert_allclose(results, expected, rtol=0, atol=1e-14)
    np.testing.assert_array_equal(results[0], cues[0])


@pytest.mark.parametrize("topology", [None, Blocks(7), Band(3), la.topology.Strength(0.7)])
@pytest.mark.parametrize("spec", ["lukasiewicz", "frank:2"])
def test_patterns_added_one_by_one_recall_as_if_fitted_at_once(spec, topology):
    rng = np.random.default_rng(5)
    X, cues = rng.random((5, 260)), rng.random((4, 260))
    grown = la.ImplicativeMemory(spec, topology)
    for pattern in X:
        grown.partial_fit([pattern])
    whole = la.ImplicativeMemory(spec, topology).fit(X)
    np.testing.assert_array_equal(grown.recall(cues), whole.recall(cues))
    np.testing.assert_array_equal(grown.weights(), whole.weights())


@pytest.mark.parametrize("topology", [Band(3), la.topology.Strength(0.7)])
def test_short_cues_laid_end_to_end_do_not_reach_each_other(topology):
    rng = np.random.default_rng(6)
    X, cues = rng.random((3, 10)), rng.random((7001, 10))
    memory = la.ImplicativeMemory("lukasiewicz", topology).fit(X)
    terms = np.maximum(memory.weights() + cues[:, None] - 1, 0)
    expected = np.maximum(X.min(axis=0), terms.max(axis=2))
    np.testing.assert_allclose(memory.recall(cues, steps=1), expected, rtol=0, atol=1e-15)


@pytest.mark.parametrize("spec", ["frank:2", "yager:2", "dombi:150"])
def test_a_large_closure_is_the_definitions(spec):
    rng, tnorm = np.random.default_rng(7), tnorms.get(spec)
    R = np.where(rng.random((140, 140)) < 0.03, rng.random((140, 140)) ** 0.3, 0)
    expected = R
    for pivot in range(len(R)):
        expected = np.maximum(expected, tnorm(expected[:, [pivot]], expected[pivot]))
    closed = relations.closure(R, tnorm)
    np.testing.assert_allclose(closed, expected, rtol=0, atol=1e-13)
    assert (closed >= R).all()
