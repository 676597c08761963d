"""What every function does with labels, sparse matrices, two-valued arrays, names and bad input."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lattice_am as la
from lattice_am import algebra, relations, tnorms
from lattice_am.errors import AxiomError
from lattice_am.tnorms import implications

inf = np.inf

#: Each function on a square matrix and a vector, and the axes of its result that have their labels.
CALLS = {
    "compose": (lambda A, b, t: relations.compose(A, A, t), 2),
    "compose with a vector": (relations.compose, 1),
    "subproduct": (lambda A, b, t: relations.subproduct(A, A, t), 2),
    "superproduct": (lambda A, b, t: relations.superproduct(b, A, t), 1),
    "squareproduct": (lambda A, b, t: relations.squareproduct(A, A, t), 2),
    "power": (lambda A, b, t: relations.power(A, 3, t), 2),
    "power 0": (lambda A, b, t: relations.power(A, 0, t), 2),
    "closure": (lambda A, b, t: relations.closure(A, t), 2),
    "star": (lambda A, b, t: relations.star(A, t), 2),
    "greatest_solution": (relations.greatest_solution, 1),
    "is_solvable": (relations.is_solvable, 0),
    "minimal_solutions": (lambda A, b, t: next(relations.minimal_solutions(A, b, t)), 1),
    "best_approximation": (relations.best_approximation, 1),
    "eigenvalue": (lambda A, b, t: relations.eigenvalue(A, t), 0),
    "eigenvectors": (lambda A, b, t: relations.eigenvectors(A, t), 1),
    "is_fixed_point": (relations.is_fixed_point, 0),
    "least_fixed_point": (relations.least_fixed_point, 1),
    "fixed_point_generators": (lambda A, b, t: relations.fixed_point_generators(A, t), 1),
}
LENGTHS = np.array([[0, 2, inf, 0], [inf, 0, 3, inf], [inf, inf, 0, inf], [1, inf, 7, 0]])
REACHED = np.array([5.0, 3, 0, 6])


@pytest.mark.parametrize("name", CALLS)
def test_frames_are_matched_by_label_and_give_frames(name):
    (call, labelled), nodes = CALLS[name], list("abcd")
    frame = pd.DataFrame(LENGTHS, nodes, nodes)[list("cadb")]
    result = call(frame, pd.Series(REACHED, nodes)[list("dcba")], "min-plus")
    if labelled:
        result = result.loc[nodes] if result.ndim == labelled else result
        result = result[nodes]
    np.testing.assert_array_equal(result, call(LENGTHS, REACHED, "min-plus"))
    with pytest.raises(ValueError, match=r"labels .* do not match"):
        call(
            frame.rename(columns={"a": "x"}, index={"a": "y"}),
            pd.Series(REACHED, nodes),
            "min-plus",
        )


def test_symptoms_meet_by_name():
    A = pd.DataFrame([[0.9, 0.1]], ["Ann"], ["fever", "cough"])
    B = pd.DataFrame([[0.8, 0], [0.3, 1]], ["cough", "fever"], ["cold", "flu"])
    expected = pd.DataFrame([[0.3, 0.9]], ["Ann"], ["cold", "flu"])
    pd.testing.assert_frame_equal(relations.compose(A, B, "max-min"), expected)
    pd.testing.assert_frame_equal(relations.compose(A.convert_dtypes(), B, "max-min"), expected)
    assert relations.compose(A.loc["Ann"], B["flu"], "max-min") == 0.9
    assert relations.compose(A.to_numpy(), B, "max-min").to_dict("list") == {
        "cold": [0.8],
        "flu": [0.1],
    }
    x = relations.greatest_solution(A, expected, "max-min")
    assert (list(x.index), list(x.columns)) == (["fever", "cough"], ["cold", "flu"])
    W = pd.DataFrame([[False, True], [True, True]], ["x", "y"], ["y", "x"])
    assert relations.fixed_points(W, "boolean").sum().to_dict() == {"x": 1, "y": 2}
    assert relations.morphology([[True]], "max-min").dilate(B).equals(B / 1)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("dtype", [int, float])
def test_an_absent_entry_is_the_bottom_and_a_stored_zero_is_zero(name, dtype):
    edges = np.nonzero(np.isfinite(LENGTHS))
    matrix = sparse.coo_array((LENGTHS[edges].astype(dtype), edges))
    result = CALLS[name][0](matrix, REACHED, "min-plus")
    if name in ("compose", "power", "power 0"):
        entries, result = result.tocoo(), np.full((4, 4), inf)
        result[entries.coords] = entries.data
    np.testing.assert_array_equal(result, CALLS[name][0](LENGTHS, REACHED, "min-plus"))


def test_a_sparse_matrix_too_large_to_be_dense_is_solved_and_left_as_it_was():
    size = 300_000
    rows = np.arange(size)
    columns = np.column_stack([rows, rows // 2]).ravel()[1:]
    W = sparse.csr_array((np.full(len(columns), True), columns, np.r_[0, 2 * rows + 1]))
    z = relations.least_fixed_point(W, rows == 0, "boolean")
    assert z.all()
    assert relations.is_fixed_point(W, z, "boolean")
    assert relations.is_solvable(W, z, "boolean")
    assert relations.power(W, 3, "boolean")[[800]].nnz == 4
    np.testing.assert_array_equal(W.indices, columns)
    with pytest.raises(la.errors.TooLargeError):
        relations.closure(W, "boolean")


@pytest.mark.parametrize("name", CALLS)
def test_bytes_of_zeros_and_ones_are_two_valued(name):
    chain, b = np.eye(3, k=1, dtype=np.uint8) + np.eye(3, dtype=np.uint8), np.uint8([1, 1, 0])
    call = CALLS[name][0]
    np.testing.assert_array_equal(call(chain, b, "product"), call(chain / 1, b / 1, "product"))


def test_the_closure_of_a_chain_of_bytes():
    chain, expected = np.eye(3, k=1, dtype=np.uint8), np.uint8(np.triu(np.ones((3, 3)), 1))
    for given in (chain, sparse.csr_array(chain)):
        np.testing.assert_array_equal(relations.closure(given, "product"), expected, strict=True)
    assert relations.star(sparse.csr_array(chain[:2, :2]), "product").tolist() == [[1, 1], [0, 1]]
    for gray in (np.uint8([9, 90, 200]), [0.1, 0.5, 1]):
        with pytest.raises(ValueError, match=r"astype\(bool\)"):
            relations.compose(chain, gray, "max-min")


ON_THE_REALS = {"Max_Min": "widest-path", "min-max": "minimax-path", "max-product": "max-times"}


def outcome(call, *arguments):
    try:
        return np.asarray(call(*arguments))
    except (ValueError, StopIteration) as error:
        return error


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize(("narrow", "wide"), ON_THE_REALS.items())
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_name_takes_numbers_beyond_its_lattice_only_where_that_changes_no_answer(
    name, narrow, wide, container, rng
):
    def call(A, b, spec):
        result = CALLS[name][0](container(A), b, spec)
        return result.toarray() if sparse.issparse(result) else result

    for _ in range(6):
        A, b = rng.integers(0, 5, (3, 3)) / 4, rng.integers(1, 5, 3) / 4
        A[0, 1] = 0.5
        beyond = outcome(call, 8 * A, 8 * b, narrow)
        if isinstance(beyond, Exception):
            assert wide in str(beyond) or isinstance(outcome(call, 8 * A, 8 * b, wide), Exception)
        else:
            np.testing.assert_array_equal(beyond, call(8 * A, 8 * b, wide))
            if not isinstance(within := outcome(call, A, b, narrow), Exception):
                np.testing.assert_allclose(within, call(A, b, wide), 1e-12)


def test_the_usual_names_compose_beyond_the_unit_interval_but_do_not_divide():
    assert relations.closure([[0, 30], [20, 0]], "max-min").tolist() == [[20, 30], [20, 20]]
    assert relations.compose([[0.5, 40]], [2, 3], "max-product").tolist() == [120]
    assert relations.morphology([0.5], "max-product").dilate([4]).tolist() == [2]
    assert relations.morphology([True], "max-min").erode([4]).tolist() == [4]
    assert not relations.is_solvable([[0.2]], [0.4], "max-product")
    for call, A in ((relations.is_solvable, [[2]]), (relations.compose, np.uint8([[2]]))):
        with pytest.raises(ValueError, match="use 'max-times'"):
            call(A, [4], "max-product")
    with pytest.raises(ValueError, match=r"A holds -2"):
        relations.compose([[0.5], [-2]], [0.5], "max-product")


@pytest.mark.parametrize("name", CALLS)
def test_advice_fits_what_was_found(name):
    call = CALLS[name][0]
    with pytest.raises(ValueError, match=r"nan at index \(0, 1\); replace it"):
        call([[1, np.nan], [0, 1]], [1, 1], "max-min")
    with pytest.raises(ValueError, match="column 'b'"):
        call(pd.DataFrame({"a": [1, 1], "b": ["x", "y"]}, ["a", "b"]), [1, 1], "product")
    with pytest.raises(ValueError, match=r"\(2, 3\)"):
        call(np.ones((2, 3)), [1], "product")


class Lopsided(algebra.Algebra):
    lattice, unit, is_commutative = algebra.UnitInterval(), 1.0, True

    def product(self, w, a):
        return w * a**2

    def residual(self, b, a):
        return np.where(a <= b, 1, b / np.maximum(a, 1e-300))


@pytest.mark.parametrize("name", [*CALLS, "identity", "fixed_points", "morphology"])
def test_nothing_computes_with_an_operator_that_fails_the_screen(name):
    others = {
        "identity": lambda A, b, t: relations.identity(2, t),
        "fixed_points": lambda A, b, t: relations.fixed_points(A, t),
        "morphology": lambda A, b, t: relations.morphology(A, t),
    }
    with pytest.raises(AxiomError):
        (others.get(name) or CALLS[name][0])(np.eye(2), np.ones(2), Lopsided())


@pytest.mark.parametrize(
    ("given", "formula"),
    [
        ("reichenbach", lambda a, b: 1 - a + a * b),
        ("Yager", lambda a, b: b**a),
        ("max(1 - a, sqrt(b))", lambda a, b: np.maximum(1 - a, np.sqrt(b))),
        ("rescher", lambda a, b: 1.0 * (a <= b)),
        (implications.get("kleene-dienes"), lambda a, b: np.maximum(1 - a, b)),
        (implications.ql_implication("minimum"), lambda a, b: np.maximum(1 - a, np.minimum(a, b))),
        (lambda a, b: np.maximum(1 - a * a, b), lambda a, b: np.maximum(1 - a * a, b)),
        (lambda a, b: 1 if a <= b else b / a, lambda a, b: np.minimum(1, b / a)),
        # These names are algebras', and so mean their residuals.
        ("lukasiewicz", lambda a, b: np.minimum(1, 1 - a + b)),
    ],
)
def test_the_triangle_products_take_any_implication(given, formula, rng):
    A, B = rng.integers(2, 256, (3, 2), np.uint8), rng.integers(2, 256, (2, 4), np.uint8)
    a, b = A[:, :, None] / 255, B[None] / 255
    sub, sup = formula(a, b).min(axis=1), formula(b, a).min(axis=1)
    for product, expected in (
        (relations.subproduct, sub),
        (relations.superproduct, sup),
        (relations.squareproduct, np.minimum(sub, sup)),
    ):
        np.testing.assert_allclose(product(A / 255, B / 255, given), expected, 0, 1e-15)
        np.testing.assert_array_equal(product(A, B, given), np.rint(255 * expected))


def test_the_drastic_tnorm_composes_but_has_no_residuals():
    assert relations.compose([[0.5, 0.9]], [1, 0.9], "drastic") == [0.5]
    for function in (relations.superproduct, relations.greatest_solution, relations.is_solvable):
        with pytest.raises(AxiomError, match="left-continuity"):
            function([[0.5]], [0.2], "drastic")


def test_kleene_dienes_by_name_is_still_the_algebra():
    assert relations.subproduct([0.25], [0.5], "kleene-dienes") == 1
    assert relations.subproduct([0.25], [0.5], implications.get("kleene-dienes")) == 0.75


def test_what_is_no_implication_is_refused():
    for wrong, message in (
        (lambda a, b: a * b, r"I\(0, 0\) is 0, and must be 1"),
        (lambda a, b: np.minimum(1, b / a), r"I\(0, 0\) is nan"),
        (lambda a, b: 1 - a + a * b + 4 * b * (1 - b), r"must be in \[0, 1\]"),
    ):
        with pytest.raises(AxiomError, match=message):
            relations.subproduct([0.5], [0.5], wrong)
    with pytest.raises(TypeError, match="implication"):
        relations.compose([0.5], [0.5], implications.get("reichenbach"))
    assert relations.subproduct([0.5], [0.25], tnorms.get("product")) == 0.5
