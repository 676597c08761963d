"""Patterns as people hold them give the answer that plain arrays of fractions do."""

import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

import lattice_am as la
from lattice_am import algebra, tnorms
from lattice_am.topology import Adjacency, Strength

BITS = np.array([[1, 1, 0, 0, 1, 0], [0, 0, 1, 1, 0, 0], [0, 1, 0, 1, 0, 1]])
ON_FRACTIONS = [
    *("implicative:tnorm=product", "dual-implicative", "lattice:algebra=gaines,topology=band:3"),
    *("projection:algebra=gaines,masking=true", "potential-field", "nearest-neighbour"),
]
FRAME = pd.DataFrame(
    [[0.9, 0.1, 0.5], [0.2, 0.8, 0.4]], ["ill", "well"], ["fever", "cough", "rash"]
)


class Product(algebra.Algebra):
    lattice, unit = algebra.UnitInterval(), 1.0
    is_associative = is_commutative = uses_threshold = True

    def product(self, w, a):
        return w * a

    def residual(self, b, a):
        return np.where(a <= b, 1.0, b / np.where(a > 0, a, 1))


class Plus(algebra.Algebra):
    lattice, unit, is_verified = algebra.ExtendedReals(), 0, True

    def product(self, w, a):
        return w + a

    def residual(self, b, a):
        return b - a


def test_a_users_algebra_is_handed_numbers_and_not_levels():
    X, cue = np.array([[200, 100, 50], [20, 90, 240]], np.uint8), np.array([200, 0, 0], np.uint8)
    assert la.LatticeMemory(Product()).fit(X).recall(cue).tolist() == [200, 100, 50]
    assert la.LatticeMemory(Product(), dual=True).fit(~X).recall(~cue).tolist() == [55, 155, 205]
    assert la.LatticeMemory(Plus()).fit(X).recall(cue).tolist() == [200, 100, 50]
    assert Product().adjunction(np.uint8(51)).dilate(np.uint8(200)) == 40
    pair = algebra.ProductAlgebra(Product(), Product())
    assert pair.product(X[0, :2], np.array([51, 255], np.uint8)).tolist() == [40, 100]


@pytest.mark.parametrize("spec", ON_FRACTIONS)
@pytest.mark.parametrize("stored", [bool, np.uint8, np.int64, float])
def test_zeros_and_ones_are_two_valued_in_any_dtype(spec, stored):
    memory = la.memories.get(spec).fit(BITS.astype(stored))
    for cue in (bool, np.uint8, np.uint16, np.int8):
        np.testing.assert_array_equal(memory.recall(BITS.astype(cue)), BITS)


def test_a_dark_image_among_gray_ones_is_levels():
    X = np.array([[0, 1, 1, 0], [200, 90, 0, 7]], np.uint8)
    for memory in (
        la.ImplicativeMemory().fit(list(X)),
        la.ImplicativeMemory().fit(X[:1]).partial_fit(X[1:]),
    ):
        np.testing.assert_array_equal(memory.recall(X[0]), X[0], strict=True)


@pytest.mark.parametrize("spec", ON_FRACTIONS)
@pytest.mark.parametrize("dtype", [np.int8, np.int64, float])
def test_plus_and_minus_one_come_back_as_such(spec, dtype, tmp_path):
    X, known = (2 * BITS - 1).astype(dtype), np.arange(6) < 4
    la.memories.get(spec).fit(X[:1]).partial_fit(list(X[1:])).save(tmp_path / "m.npz")
    memory, booleans = la.load(tmp_path / "m.npz"), la.memories.get(spec).fit(BITS > 0)
    np.testing.assert_array_equal(memory.recall(X), X, strict=True)
    np.testing.assert_array_equal(memory.patterns_, X, strict=True)
    np.testing.assert_array_equal(memory.trace(X[1]).states[-1], X[1], strict=True)
    np.testing.assert_array_equal(memory.recall(BITS > 0), X)
    with pytest.raises(ValueError, match=r"\(x \+ 1\) / 2"):
        booleans.recall(X)
    expected = np.where(booleans.recall(BITS > 0, known=known), 1, -1)
    np.testing.assert_array_equal(memory.recall(X * known, known=known), expected)


def test_a_cue_between_minus_and_plus_one_is_gray():
    memory = la.ImplicativeMemory("minimum").fit(2 * BITS - 1)
    assert memory.recall([0.5, -1, -1, -1, -1, -1]).tolist() == [0.5, 0.5, -1, -1, 0.5, -1]
    assert memory.recall([1, 1, 0, 0, 1, 0]).tolist() == [1, 1, 0, 0, 1, 0]


@pytest.mark.parametrize("one_hot", [bool, np.uint8, np.int64])
@pytest.mark.parametrize("levels", [False, True])
def test_one_hot_targets_do_not_round_scores(one_hot, levels):
    X, cue = np.array([[1.0, 0.2], [0.2, 1.0]]), np.array([0.6, 0.4])
    X, cue = ((255 * v).astype(np.uint8) if levels else v for v in (X, cue))
    scores = la.ProjectionMemory().fit(X, np.eye(2, dtype=one_hot)).recall(cue)
    np.testing.assert_allclose(scores, [0.6, 0.4], 1e-14)


@pytest.mark.parametrize("spec", [*ON_FRACTIONS, "morphological"])
def test_frames_are_matched_by_label_and_come_back(spec, tmp_path):
    shuffled = FRAME[["rash", "fever", "cough"]]
    la.memories.get(spec).fit(FRAME[:1]).partial_fit(shuffled[1:]).save(tmp_path / "m.npz")
    memory = pickle.loads(pickle.dumps(la.load(tmp_path / "m.npz")))
    pd.testing.assert_frame_equal(memory.recall(shuffled), FRAME)
    np.testing.assert_array_equal(memory.recall(shuffled.loc["ill"]), FRAME.loc["ill"])
    np.testing.assert_array_equal(memory.recall([FRAME.iloc[0], shuffled.iloc[1]]), FRAME)
    known = pd.Series({"rash": False, "cough": True, "fever": True})
    np.testing.assert_array_equal(
        memory.recall(shuffled, known=known), memory.recall(FRAME.values, known=[1, 1, 0])
    )
    with pytest.raises(ValueError, match="lacks 'rash' and adds 'spots'"):
        memory.recall(FRAME.rename(columns={"rash": "spots"}))


def test_targets_weights_and_connections_are_matched_by_label():
    Y = pd.DataFrame([[0.0, 1.0], [1.0, 0.0]], ["well", "ill"], ["bed", "work"])
    result = la.PotentialFieldMemory().fit(FRAME, Y).recall(FRAME)
    pd.testing.assert_frame_equal(result, Y.loc[FRAME.index])

    own = la.LatticeMemory.from_weights(FRAME, "minimum", pd.Series({"well": 0.7, "ill": 0.0}))
    cue = pd.Series({"cough": 0.3, "rash": 0.0, "fever": 0.6})
    assert own.recall(cue).to_dict() == {"ill": 0.6, "well": 0.7}

    links = pd.DataFrame(0, ["rash", "cough", "fever"], ["cough", "fever", "rash"])
    links.loc["rash", "fever"] = 1
    kept = la.ImplicativeMemory(topology=Adjacency(links)).fit(FRAME).weights() > 0
    assert kept.tolist() == [[1, 0, 0], [0, 1, 0], [1, 0, 1]]


def test_operands_are_matched_by_label():
    a, b = pd.Series({"x": 0.5, "y": 1.0}), pd.Series({"y": 0.25, "x": 0.5})
    assert tnorms.get("product")(a, b).to_dict() == {"x": 0.25, "y": 0.25}


def test_nullable_and_boolean_columns_are_numbers_and_a_text_column_is_named():
    frame = pd.DataFrame(
        {"a": pd.array([1, 0], "Int64"), "b": [False, True], "c": pd.array([0.5, 0.25], "Float64")}
    )
    memory = la.ImplicativeMemory().fit(frame)
    assert memory.patterns_.tolist() == [[1, 0, 0.5], [0, 1, 0.25]]
    gap = frame.astype({"b": "boolean"}).mask(np.eye(2, 3, 1, bool))
    assert memory.recall(gap, known=gap.notna()).values.tolist() == [[1, 0, 0.5], [0, 1, 0.25]]
    with pytest.raises(ValueError, match="column 'name' of X holds str"):
        memory.fit(frame.assign(name=["p", "q"]))


def test_a_masked_cue_is_partly_known():
    X = FRAME.to_numpy()
    memory, masked = la.ImplicativeMemory().fit(X), np.ma.array([0.9, 1.0, 0.5], mask=[0, 1, 0])
    for cue in (masked, [masked], np.ma.array([masked])):
        np.testing.assert_allclose(np.ravel(memory.recall(cue)), X[0])


class WithUnits(np.ndarray):
    units = "percent"


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ([np.ma.array([0.5, 1], mask=[0, 1]), [0.5, 0.5]], "masked"),
        ([[np.ma.array([0.5, 1], mask=[0, 1])]], "masked"),
        ([Image.new("P", (4, 4))], "mode P"),
        (np.zeros((2, 2)).view(WithUnits), "units"),
        (sparse.eye_array(3), "toarray"),
        ([[0.5, 1.3]], "to 1.3: rescale or clip"),
        ([[-3, 200]], "to 200: rescale or clip"),
        ([[0, 1000]], "uint16"),
        ([[-1, 0.5]], r"\(x \+ 1\) / 2"),
        ([[0.5, np.nan]], "replace it$"),
    ],
)
def test_what_would_be_misread_is_refused_with_advice_that_fits(patterns, message):
    with pytest.raises(ValueError, match=message):
        la.ImplicativeMemory().fit(patterns)


def test_a_value_that_rounding_carried_past_an_end_is_that_end():
    assert la.ImplicativeMemory().fit([[1 + 2.3e-16, -1e-17]]).patterns_.tolist() == [[1, 0]]


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize(
    ("spec", "alpha", "is_kept"),
    [
        ("lukasiewicz", 0.8, lambda a, b: a - b <= 51),
        ("product", 0.8, lambda a, b: 4 * a <= 5 * b),
        ("minimum", 0.8, lambda a, b: (a <= b) | (b >= 204)),
    ],
)
def test_strength_keeps_the_weights_that_tie_with_it_in_every_dtype(
    spec, alpha, is_kept, dual, rng
):
    X = rng.integers(0, 256, (2, 400))
    expected = is_kept(X[:, None, :], X[:, :, None]).all(axis=0).mean()
    levels = (255 - X if dual else X).astype(np.uint8)
    for patterns in (levels, levels / 255, levels.astype(np.float32) / 255):
        memory = la.ImplicativeMemory(spec, Strength(alpha), dual=dual).fit(patterns)
        assert memory.density == expected


def test_max_plus_strength_keeps_ties_in_floats(rng):
    X = rng.integers(0, 256, (2, 300))
    expected = ((X[:, :, None] - X[:, None, :]).min(axis=0) >= -51).mean()
    assert la.MorphologicalMemory(Strength(-0.2)).fit(X / 255).density == expected


def test_compare_answers_for_each_cue_of_a_batch():
    memory = la.ImplicativeMemory().fit([[0.5, 0.5], [0.2, 0.9]])
    below, above = memory.compare([[0.1, 0.4], [0.6, 0.6], [0.2, 0.9]])
    assert (below.tolist(), above.tolist()) == ([1, 0, 1], [0, 1, 1])
    assert memory.compare([0.1, 0.4]) == (True, False)


def test_assigning_a_parameter_stores_the_patterns_again(tmp_path):
    memory = la.ImplicativeMemory().fit([[0.8, 0.4]])
    memory.threshold, memory.tnorm = False, "product"
    memory.save(tmp_path / "m.npz")
    for m in (memory, la.load(tmp_path / "m.npz")):
        assert (m.tnorm, m.recall([0.2, 0.0]).tolist()) == ("product", [0.2, 0.1])
    with pytest.raises(ValueError, match="dual"):
        memory.dual = "yes"
    assert memory.dual is False


@pytest.mark.parametrize("protocol", [4, 5])
@pytest.mark.parametrize("spec", ["gaines", "boolean", "kleene-dienes"])
def test_a_pickled_memory_of_booleans_recalls(spec, protocol, rng):
    X = rng.random((3, 460)) < 0.5
    for memory in (la.LatticeMemory(spec), la.ProjectionMemory(spec, masking=True)):
        copy = pickle.loads(pickle.dumps(memory.fit(X), protocol))
        np.testing.assert_array_equal(copy.recall(X), X, strict=True)


DAYS = pd.date_range("2020-01-01", periods=3)


@pytest.mark.parametrize(
    "columns", [DAYS, pd.Index([5, 7, 9], "Int64"), pd.MultiIndex.from_arrays([list("abc"), DAYS])]
)
def test_a_loaded_memory_matches_labels_that_json_lacks(columns, tmp_path):
    frame = FRAME.set_axis(columns, axis=1)
    la.ImplicativeMemory().fit(frame).save(tmp_path / "m.npz")
    result = la.load(tmp_path / "m.npz").recall(frame.iloc[:, ::-1])
    assert np.array_equal(result, frame)
    assert columns.nlevels > 1 or result.columns.tolist() == columns.tolist()


@pytest.mark.parametrize("first", [0, 1])
def test_a_whole_float_is_the_same_label_as_its_integer(first):
    frame = FRAME.set_axis(np.arange(first, first + 3), axis=1)
    memory = la.ImplicativeMemory().fit(frame.rename(columns=float))
    assert np.array_equal(memory.recall(frame.iloc[:, ::-1]), frame)


def test_labels_take_over_from_default_numbering():
    memory = la.ImplicativeMemory().fit(pd.DataFrame(FRAME.to_numpy()))
    pd.testing.assert_series_equal(memory.recall(FRAME.loc["ill"]), FRAME.loc["ill"])
    memory.partial_fit(FRAME).partial_fit(FRAME.iloc[:, ::-1])
    assert np.array_equal(memory.patterns_, np.tile(FRAME, (3, 1)))


def test_a_cue_of_one_bit_is_read_as_a_bit():
    memory = la.SimilarityMemory().fit([[False], [True]])
    assert memory.recall(np.ones(1, np.uint8)).tolist() == [1]


def test_signs_keep_their_notation_or_are_refused_beside_gray_values():
    memory = la.ProjectionMemory().fit([[1, -1]]).partial_fit([[1.0, 1.0]])
    assert memory.patterns_.tolist() == [[1, -1], [1, 1]]
    assert memory.recall(np.float32([0.5, -0.5])).dtype == np.float32
    with pytest.raises(ValueError, match=r"mix -1 and \+1 with gray"):
        memory.partial_fit([[0.5, 0.2]])


def test_a_series_of_targets_is_told_to_become_a_column():
    with pytest.raises(ValueError, match="to_frame"):
        la.ImplicativeMemory().fit(FRAME, FRAME["rash"])
