"""Memories that take any finite numbers: floats and plain integers stand for themselves."""

import tracemalloc

import mpmath
import numpy as np
import pytest

import lattice_am as la
from lattice_am.memories.similarity import PRESETS, search
from tests.memories.test_similarity import DEFINITIONS

EXACT = ["similarity", "nearest-neighbour", "dendritic", "theta", "similarity:similarity=cosine"]
SPECS = [*EXACT, *sorted({*PRESETS} - {*EXACT}), "subspace", "similarity:separation=softmax"]
FORMS = {
    "embeddings": lambda v: v.astype(np.float32),
    "huge": lambda v: v * 1e300,
    "tiny": lambda v: v * 1e-300,
    "huge float32": lambda v: (v * 1e37).astype(np.float32),
    "integers": lambda v: np.rint(v * 1e9).astype(np.int64),
    "int8": lambda v: np.rint(v * 30).clip(-128, 127).astype(np.int8),
}


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("form", FORMS)
def test_patterns_on_any_scale_are_recalled_and_saved(spec, form, rng, tmp_path):
    clean = rng.normal(size=(70, 400))
    X, cues = FORMS[form](clean), FORMS[form](clean[:5] + rng.normal(0, 0.01, (5, 400)))
    la.memories.get(spec).fit(X[:9]).partial_fit(list(X[9:])).save(tmp_path / "memory.npz")
    memory, size = la.load(tmp_path / "memory.npz"), float(X.max())
    np.testing.assert_array_equal(memory.patterns_, X, strict=True)
    for known in (None, rng.random(cues.shape) < 0.8):
        results = memory.recall(cues, known=known)
        if spec in EXACT:
            np.testing.assert_array_equal(results, X[:5], strict=True)
        np.testing.assert_allclose(results / size, X[:5] / size, atol=0.02)
    np.testing.assert_allclose(memory.trace(cues[0]).states[-1] / size, X[0] / size, atol=0.02)


@pytest.mark.parametrize("name", ["l1", "l2", "chebyshev", "dot", "cosine", "correlation"])
@pytest.mark.parametrize("scale", [1e-100, 1.0, 1e150])
@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_scores_are_in_the_users_numbers_wherever_the_cue_lies(name, scale, draw, rng):
    X, cue, known = getattr(rng, draw)(size=(4, 9)), rng.normal(0, 3, 9), np.arange(9) > 1
    degree = {"l1": 1, "chebyshev": 1, "l2": 2, "dot": 2}.get(name, 0)
    expected = [DEFINITIONS[name](cue[known], x[known]) * scale**degree for x in X]
    scores = la.SimilarityMemory(name).fit(X * scale).scores(cue * scale, known=known)
    np.testing.assert_allclose(scores, expected, rtol=1e-12)


def test_signed_numbers_overlap_as_their_positive_and_negative_parts_do(rng):
    X, cue = rng.normal(size=(4, 9)), rng.normal(size=9)
    parts = np.hstack([np.vstack([cue, X]), -np.vstack([cue, X])]).clip(0)
    expected = [DEFINITIONS["jaccard"](parts[0], x) for x in parts[1:]]
    np.testing.assert_allclose(la.SimilarityMemory("jaccard").fit(X).scores(cue), expected)


@pytest.mark.parametrize("contrast", [1e-3, 1e-6, 1e-13])
def test_correlation_holds_at_any_contrast_also_beside_a_bright_unknown_part(contrast, rng):
    def pearson(*pair):
        q, x = (mpmath.matrix(row) - mpmath.fsum(row) / len(row) for row in pair)
        return float(mpmath.fdot(q, x) / mpmath.norm(q) / mpmath.norm(x))

    rows = 0.5 + contrast * rng.normal(size=(5, 30))
    rows[1:3, :4] = rng.random((2, 4))
    memory = la.SimilarityMemory("correlation").fit(rows[1:])
    for known in (np.ones(30, bool), np.arange(30) > 5):
        with mpmath.workdps(50):
            expected = [pearson(rows[0, known].tolist(), x[known].tolist()) for x in rows[1:]]
        scores = memory.scores(rows[0], known=None if known.all() else known)
        np.testing.assert_allclose(scores, expected, atol=1e-10)


HARD_TABLES = {
    "near ties": lambda rng: rng.normal(size=(20, 1, 7)) + rng.normal(0, 1e-9, (20, 5, 7)),
    "far from 0": lambda rng: 1e9 + rng.normal(size=(100, 7)),
    "mixed units": lambda rng: rng.normal(size=(100, 7)) * 1e4 ** np.arange(-3, 4),
    "an outlier": lambda rng: np.vstack([rng.normal(size=(99, 7)), [1e100] * 7]),
    "exact ties": lambda rng: rng.integers(-1, 2, (100, 7)) * 4.0,
}


@pytest.mark.parametrize("table", HARD_TABLES)
@pytest.mark.parametrize(("power", "in_bytes"), [(1, True), (2, False), (2, True)])
def test_a_screen_never_loses_the_first_of_the_nearest(table, power, in_bytes, rng, monkeypatch):
    monkeypatch.setattr(search, "_FEW_CUES", 1000 * in_bytes)
    monkeypatch.setattr(search, "_CACHED", 0)
    X = HARD_TABLES[table](rng).reshape(100, 7)
    cues = np.vstack([X[:50], (X[:49] + X[50:99]) / 2, 3 * X[:20]])
    memory = la.SimilarityMemory(f"l{power}").fit(X, np.arange(100)[:, None])
    for known in (np.ones(cues.shape, bool), rng.random(cues.shape) < 0.7):
        distances = (np.abs(cues[:, None] - X) ** power * known[:, None]).sum(axis=2)
        results = memory.recall(cues, known=None if known.all() else known)
        np.testing.assert_array_equal(results[:, 0], distances.argmin(axis=1), strict=True)


def test_one_cue_beyond_a_large_table_finds_the_nearest_in_l2():
    X = np.zeros((3000, 1000))
    X[:, 2:12] = 1
    # The first is the nearer to the cue once that is clipped to the patterns' range.
    X[:2, :12] = 0
    X[:2, :2] = [0.5, 0], [1, 0.85]
    cue = np.r_[2.0, np.zeros(999)]
    assert np.square(X - cue).sum(axis=1).argmin() == 1
    np.testing.assert_array_equal(la.SimilarityMemory("l2").fit(X).recall(cue), X[1])


@pytest.mark.parametrize("similarity", ["l1", "l2", "chebyshev"])
@pytest.mark.parametrize("separation", ["softmax", "sparsemax"])
@pytest.mark.parametrize(("low", "width"), [(0, 1e-200), (0, 1e-6), (0.5, 1e-6), (0.2, 0.05)])
def test_the_default_beta_is_as_sharp_at_any_contrast(similarity, separation, low, width, rng):
    clean = rng.random((20, 30))
    memory = la.SimilarityMemory(similarity, separation).fit(low + width * clean)
    results = memory.recall(low + width * (clean + rng.normal(0, 0.02, clean.shape)))
    np.testing.assert_allclose((results - low) / width, clean, atol=1e-4)


@pytest.mark.parametrize("similarity", ["dot", "cosine", "correlation"])
def test_of_equal_patterns_the_first_wins_whatever_blas_rounds(similarity, rng):
    X, cues = np.tile(rng.normal(size=(3, 333)), (13, 1)), rng.normal(size=(21, 333))
    memory = la.SimilarityMemory(similarity).fit(X, np.arange(len(X))[:, None])
    assert memory.recall(cues).max() < 3
    assert memory.recall(cues, known=cues > -1).max() < 3


def test_a_subspace_result_is_clipped_only_if_the_targets_lie_in_the_unit_interval(rng):
    X, Y = rng.random((3, 30)), rng.integers(-9, 9, (3, 2))
    cue = (weights := np.array([2.5, -1.25, 0.5])) @ X
    np.testing.assert_allclose(la.SubspaceMemory().fit(X).recall(cue), cue.clip(0, 1))
    np.testing.assert_allclose(la.SubspaceMemory().fit(X, Y).recall(cue), weights @ Y)


def test_a_noisy_cue_of_signs_may_pass_them():
    memory = la.SimilarityMemory().fit([[1, -1, 1], [-1, -1, 1]])
    assert memory.recall([-1.5, -0.5, 3.0]).tolist() == [-1, -1, 1]
    assert memory.partial_fit([[0.5, 2, 1]]).patterns_[:, 1].tolist() == [-1, -1, 2]


def test_what_has_two_readings_or_none_is_refused():
    X = np.array([[0, 200], [200, 0]])
    assert la.SimilarityMemory().fit(X).recall(np.uint8([190, 3])).tolist() == [200, 0]
    for patterns, cue, message in [
        (X.astype(np.uint8), [190.0, 3.0], "divide 8-bit values by 255"),
        (X.astype(float), np.uint8([190, 3]), "may be gray levels"),
        (X, [np.inf, 0], "must be finite"),
        (X / 200, [np.inf, 0], "must be finite"),
        ([[-np.inf, 0]], [0, 0], "must be finite"),
        (X, [1e200, 0], "scores overflow"),
    ]:
        with pytest.raises(ValueError, match=message):
            la.SimilarityMemory("l2").fit(patterns).recall(cue)


@pytest.mark.parametrize(
    "spec", ["modern-hopfield", "nearest-neighbour", "projection:masking=true"]
)
def test_no_matrix_of_all_cues_and_patterns_is_built(spec, rng):
    rows = rng.integers(256, size=(10_000, 4), dtype=np.uint8)
    X, cues = np.split(rows if spec.startswith("projection") else rows / 256, [8000])
    memory = la.memories.get(spec).fit(X)
    last = memory.recall(cues[-1:])
    tracemalloc.start()
    results = memory.recall(cues)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 2000 * 8 / 3
    np.testing.assert_allclose(results[-1:], last)
