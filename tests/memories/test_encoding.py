"""`fit` fixes what values mean: a cue's reading depends on its dtype and the memory alone."""

import numpy as np
import pandas as pd
import pytest

import lattice_am as la
from lattice_am.encoding import FRACTIONS

SPECS = [
    *("implicative", "dual-implicative:tnorm=product,topology=band:3", "projection"),
    *("potential-field", "nearest-neighbour", "modern-hopfield:beta=0.5", "subspace"),
]
#: Ways to write fractions: the dtype, the numbers for 0 and for 1, and whether gray can be written.
WRITINGS = {
    "bool": (bool, 0, 1, False),
    "bits": (np.uint8, 0, 1, False),
    "wide bits": (np.uint16, 0, 1, False),
    "black and white": (np.uint8, 0, 255, False),
    "integers": (int, 0, 1, False),
    "signs": (np.int8, -1, 1, False),
    "levels": (np.uint8, 0, 255, True),
    "floats": (float, 0, 1, True),
    "signed floats": (float, -1, 1, True),
}
#: How the patterns are written, whether they are gray, and how cues may then be written.
CASES = [
    *((stored, True, ["bool", "integers", "levels", "floats"]) for stored in ("levels", "floats")),
    *(
        (stored, False, ["bool", "bits", "wide bits", "black and white", "integers", "floats"])
        for stored in ("bool", "bits", "integers", "floats")
    ),
    *(
        (stored, False, ["bool", "bits", "signs", "signed floats"])
        for stored in ("signs", "signed floats")
    ),
]


def write(fractions, writing):
    dtype, black, white, has_gray = WRITINGS[writing]
    numbers = black + (white - black) * (fractions if has_gray else fractions > 0.5)
    return numbers.astype(dtype) if dtype is float else np.rint(numbers).astype(dtype)


def awkward_cues(rng):
    """Gray, nearly black, black and white, all black, all white, and mid-gray and white."""
    gray, bits = rng.integers(0, 256, (2, 8)) / 255, rng.integers(0, 2, (3, 8))
    return np.array([*gray, bits[0] / 255, bits[1], np.zeros(8), np.ones(8), (bits[2] + 1) / 2])


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize(("stored", "is_gray", "writings"), CASES)
@pytest.mark.filterwarnings("ignore::lattice_am.errors.RecallWarning")
def test_a_cue_gives_alone_what_it_gives_in_a_batch(spec, stored, is_gray, writings, rng):
    X = rng.integers(0, 256, (3, 8)) / 255
    memory = la.memories.get(spec).fit(write(X if is_gray else np.rint(X), stored))
    batches = [write(awkward_cues(rng), writing) for writing in writings]
    if "black and white" in writings:
        batches.append(np.concatenate([batches[1], batches[3]]))
    if "signs" in writings:
        batches.append(np.int8([[1, -1] * 4, [1, 0] * 4, [1, 0, -1, -1] * 2]))
    for cues in batches:
        for known in (None, np.arange(8) % 3 > 0):
            alone = [memory.recall(cue, known=known) for cue in cues]
            np.testing.assert_allclose(memory.recall(cues, known=known), alone, 0, 1e-12)


@pytest.mark.parametrize(("stored", "is_gray", "writings"), CASES)
def test_every_way_to_write_a_cue_gives_the_same_elements(stored, is_gray, writings, rng):
    X = rng.integers(0, 256, (3, 8)) / 255
    encoding = la.SimilarityMemory().fit(write(X if is_gray else np.rint(X), stored)).encoding_
    assert encoding.span == WRITINGS[stored][1:3]
    for writing in writings:
        fractions = np.rint(255 * awkward_cues(rng)) / 255
        elements = encoding.as_floats(encoding.read(write(fractions, writing)))
        expected = fractions if WRITINGS[writing][3] else fractions > 0.5
        np.testing.assert_allclose(elements, expected, 0, 1e-15)


@pytest.mark.parametrize("scale", [np.uint8, lambda X: np.divide(X, 255)])
def test_a_dark_cue_recalls_the_dark_pattern(scale):
    X, dark = scale([[0, 1, 1, 0], [10, 250, 240, 3]]), np.uint8([0, 1, 1, 0])
    for memory in (
        la.SimilarityMemory().fit(X),
        la.SimilarityMemory().fit([dark, X[1]]),
        la.SimilarityMemory().fit(X[1:]).partial_fit([dark]),
    ):
        np.testing.assert_array_equal(memory.recall(dark), X[0], strict=True)


def test_two_valued_patterns_refuse_gray_levels_and_stay_white_beside_later_gray_floats():
    memory = la.SimilarityMemory().fit(np.uint8([[0, 1, 1], [1, 0, 0]]))
    with pytest.raises(ValueError, match=r"holds 2 at index \(1, 2\).*x / 255"):
        memory.recall(np.uint8([[0, 1, 1], [1, 0, 2]]))
    assert memory.partial_fit([[0.5, 0.25, 0]]).patterns_[0].tolist() == [0, 1, 1]


@pytest.mark.parametrize("targets", ["bool", "bits", "signs", "levels", "floats"])
def test_targets_of_signs_come_on_one_scale_alone_and_beside_gray_cues(targets, rng):
    memory = la.memories.get("modern-hopfield:beta=0.5")
    memory.fit([[1, -1, 1], [-1, 1, 1]], write(rng.random((2, 5)), targets))
    cues = np.array([[1, 1, -1], [0.5, -1, 0]])
    np.testing.assert_allclose(memory.recall(cues), [*map(memory.recall, cues)], 0, 1e-12)


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.filterwarnings("ignore::lattice_am.errors.RecallWarning")
def test_each_cue_of_a_list_is_read_by_its_own_dtype(spec, rng):
    memory = la.memories.get(spec).fit(rng.integers(0, 256, (3, 8), np.uint8))
    fractions = [memory.patterns_[0] / 255, *awkward_cues(rng)]
    cues = [write(x, writing) for x in fractions for writing in ("levels", "floats", "bool")]
    alone = [memory.encoding_.as_floats(memory.recall(cue)) for cue in cues]
    np.testing.assert_allclose(memory.recall(cues), alone, 0, 1e-12)
    assert np.transpose(memory.compare(cues)).tolist() == [[*memory.compare(x)] for x in cues]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_last_bits_of_a_sum_do_not_decide_between_two_levels(dtype, rng):
    top, halves = np.iinfo(dtype).max, np.arange(255) + 0.5
    errors = rng.integers(-8, 9, len(halves)) * np.finfo(float).eps / 2
    rounded = FRACTIONS.rounded(halves / top + errors, np.dtype(dtype))
    np.testing.assert_array_equal(rounded, np.rint(halves))


@pytest.mark.parametrize("topology", [None, "similar:3"])
def test_signs_are_restored_beside_gray_cues_as_they_are_alone(topology, rng):
    for _ in range(10):
        memory = la.ImplicativeMemory("minimum", topology).fit(rng.choice([-1, 1], (3, 8)))
        cues = rng.permutation([*rng.choice([-1, 1], (4, 8)), *rng.integers(-1, 2, (2, 8))])
        known = rng.random(cues.shape) < 0.8
        alone = [memory.restore(cue, known=mask) for cue, mask in zip(cues, known, strict=True)]
        np.testing.assert_array_equal(memory.restore(cues, known=known), alone)


def test_a_memory_describes_its_encodings():
    X = np.zeros((2, 3, 8, 8), np.uint16)
    facts = la.SimilarityMemory().fit(X, [[1, -1], [-1, 1]]).describe()
    assert facts["encoding"] == "levels from 0 to 65535; channels first"
    assert facts["target encoding"] == "two-valued, -1 and +1"


@pytest.mark.parametrize(
    ("writing", "nullable"),
    [("levels", "UInt8"), ("floats", "Float64"), ("bool", "boolean"), ("signs", "Int8")],
)
def test_a_missing_value_of_a_nullable_cue_is_unknown(writing, nullable, rng):
    X, gaps = write(rng.random((3, 8)), writing), rng.random((3, 8)) < 0.3
    memory = la.ImplicativeMemory(dual=True).fit(X)
    frame, expected = pd.DataFrame(X).astype(nullable).mask(gaps), memory.recall(X, known=~gaps)
    np.testing.assert_array_equal(memory.recall(frame), expected, strict=True)
    np.testing.assert_array_equal(memory.recall(frame, known=frame.notna()), expected)
    rows = [frame.iloc[0], frame.iloc[0].array]
    if writing != "levels":
        rows += [frame.iloc[0].astype(object), frame.iloc[0].tolist(), frame.to_numpy(object)[0]]
    for row in rows:
        np.testing.assert_array_equal(memory.recall(row), expected[0])
        np.testing.assert_array_equal(memory.recall([row, row]), expected[[0, 0]])


def test_a_plain_nan_beside_a_nullable_column_still_needs_a_mask():
    cue = pd.DataFrame({"a": pd.array([None], "Float64"), "b": [np.nan]})
    with pytest.raises(ValueError, match=r"nan at index \(0, 1\).*known="):
        la.ImplicativeMemory().fit([[0.5, 0.25]]).recall(cue)
