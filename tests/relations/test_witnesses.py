import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lattice_am as la
from lattice_am import algebra, relations, tnorms
from lattice_am.kernels.threads import using_threads
from lattice_am.specs import get_algebra
from tests.algebras import DIAMOND, NON_COMMUTATIVE

inf = np.inf
# Small, shallow, deep with ragged spans and tiles, and with few rows or columns.
SHAPES = [(1, 1, 1), (5, 9, 3), (70, 30, 130), (131, 201, 259), (900, 300, 1), (3000, 50, 2)]
SHAPES += [(1, 700, 400)]


def drawn(rng, shape, dtype, ends=(0, 1)):
    """Draw a matrix whose rows are real, or of few values, or mostly at one of the ends."""
    values = rng.random(shape)
    kinds = rng.integers(4, size=(shape[0], 1))
    values = np.where(kinds == 0, values, np.round(values * 0.9, 1))
    if np.dtype(dtype).kind != "f":
        values, ends = values * np.iinfo(dtype).max, (0, np.iinfo(dtype).max)
    values = np.where(rng.random(shape) < 0.99 * (kinds == 1), ends[0], values)
    return np.where(rng.random(shape) < 0.05 * (kinds == 2), ends[1], values).astype(dtype)


def least_best(terms, algebra):
    is_upright = algebra.lattice.bottom < algebra.lattice.top
    return terms.argmax(axis=1) if is_upright else terms.argmin(axis=1)


def expected(A, B, algebra):
    return least_best(algebra.product(A[:, :, None], B[None]), algebra)


def operands(rng, shape, dtype, ends=(0, 1)):
    rows, depth, columns = shape
    return drawn(rng, (rows, depth), dtype, ends), drawn(rng, (columns, depth), dtype, ends).T


@pytest.mark.parametrize(
    ("spec", "dtype", "ends", "shapes"),
    [
        ("max-plus", np.float32, (-inf, inf), SHAPES),
        ("min-plus", np.float64, (inf, -inf), SHAPES[:4]),
        ("minimum", np.uint8, None, SHAPES[:4]),
    ],
)
def test_a_witness_is_the_least_k_whose_term_is_the_entry(spec, dtype, ends, shapes, rng):
    resolved = get_algebra(spec)
    for shape in shapes:
        A, B = operands(rng, shape, dtype, ends)
        is_entry = resolved.product(A[:, :, None], B) == relations.compose(A, B, spec)[:, None]
        assert is_entry.any(axis=1).all()
        for threads in (1, 3):
            with using_threads(threads):
                np.testing.assert_array_equal(relations.witnesses(A, B, spec), is_entry.argmax(1))


@pytest.mark.parametrize(
    ("spec", "dtype"),
    [("yager:2.5", np.float32), ("frank:2", np.uint8), ("dual:frank:2", np.float64)],
)
def test_a_chart_changes_no_witness(spec, dtype, rng):
    resolved = get_algebra(spec.removeprefix("dual:"))
    resolved = resolved.dual if spec.startswith("dual:") else resolved
    for shape in [(5, 9, 3), (70, 30, 130), (40, 150, 45)]:
        A, B = operands(rng, shape, dtype)
        if dtype != np.uint8:
            # Terms that differ by less than a chart can tell.
            A[:, 1::3] = np.nextafter(A[:, ::3], dtype(0.5))
            B[1::3] = B[::3]
        found = relations.witnesses(A, B, resolved)
        np.testing.assert_array_equal(found, expected(A, B, resolved))


TIED = {
    "tenths": lambda U, V: U.round(1),
    "hundredths": lambda U, V: U.round(2),
    "fifty low values": lambda U, V: (U / 2).round(2),
    "crisp": lambda U, V: V < 0.1,
    "constant": lambda U, V: 0 * U + 0.7,
    "clipped": lambda U, V: (1.2 * U).clip(0.1, 0.9),
    "clipped to an ulp": lambda U, V: U.clip(0, 0.75 + (V < 0.5) * 2.0**-24),
    "saturated": lambda U, V: (1.1 * U).clip(0, 1),
    "all but saturated": lambda U, V: (1.1 * U).clip(0, 1 - (V < 0.7) * 2.0**-24),
    "mostly zero": lambda U, V: U**0.1 * (V < 0.02),
    "tenths and others": lambda U, V: np.where(V < 0.1, U, (0.9 * U).round(1)),
}


@pytest.mark.parametrize("kind", TIED)
@pytest.mark.parametrize("spec", ["yager:2.5", "yager:1.0001", "dual:frank:2"])
def test_ties_go_to_the_least_k_under_a_chart(spec, kind, rng):
    resolved = get_algebra(spec.removeprefix("dual:"))
    for rows, depth, columns in [(50, 139, 45), (350, 3, 350), (350, 9, 350), (1030, 67, 4)]:
        A, B = (TIED[kind](*rng.random((2, *s))) for s in ((rows, depth), (depth, columns)))
        if spec.startswith("dual:"):
            A, B, used = 1.0 - A, 1.0 - B, resolved.dual
        else:
            A, B, used = np.float32(A), np.float32(B), resolved
        np.testing.assert_array_equal(relations.witnesses(A, B, used), expected(A, B, used))


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("max-times", [0, 0.5, 2, inf]),
        ("max-plus", [-3, 0, 2, 5]),
        ("max-plus", [2**60, 2**60 + 1, -(2**60)]),
        ("minimum", [False, True]),
        ("product", np.uint16([0, 1, 2, 300, 301, 65535])),
        (NON_COMMUTATIVE, range(len(NON_COMMUTATIVE.lattice.elements()))),
    ],
)
def test_other_elements_have_witnesses(spec, values, rng):
    A, B, resolved = rng.choice(values, (9, 6)), rng.choice(values, (6, 8)), get_algebra(spec)
    np.testing.assert_array_equal(relations.witnesses(A, B, spec), expected(A, B, resolved))


def test_an_algebra_of_numpy_calls_has_witnesses(rng):
    class Product(algebra.Algebra):
        lattice, unit = algebra.UnitInterval(), 1.0
        product = staticmethod(np.multiply)

        def residual(self, b, a):
            return tnorms.get("product").residual(b, a)

    for dtype in (np.float64, np.uint8):
        A, B = operands(rng, (70, 150, 60), dtype)
        wanted = expected(A, B, tnorms.get("product"))
        np.testing.assert_array_equal(relations.witnesses(A, B, Product()), wanted)


def test_the_meets_of_residuals_in_a_stack_have_witnesses(rng):
    A, B = rng.integers(4, size=(2, 3, 20, 20)) / 3
    t = tnorms.get("product")
    found = t.engine(A).inf_left_residual.witnesses(A, B)
    np.testing.assert_array_equal(found, t.residuum(A[..., None], B[:, None]).argmin(axis=2))


@pytest.mark.parametrize("forms", ["ss", "sd", "ds"])
def test_a_sparse_matrix_has_the_witnesses_of_the_dense_one(forms, rng):
    dense = [
        np.where(rng.random((30, 30)) < 0.2, rng.integers(3, size=(30, 30)), inf) for _ in "AB"
    ]
    given = [
        sparse.coo_array((M[inf > M], (inf > M).nonzero()), M.shape) if form == "s" else M
        for M, form in zip(dense, forms, strict=True)
    ]
    found = relations.witnesses(*given, "min-plus")
    if forms == "ss":
        assert found.nnz == relations.compose(*given, "min-plus").nnz
        found = found.toarray()
    np.testing.assert_array_equal(found, (dense[0][:, :, None] + dense[1]).argmin(axis=1))
    x = dense[1][:, 0]
    assert (relations.witnesses(given[0], x, "min-plus") == (dense[0] + x).argmin(axis=1)).all()


def test_witnesses_have_the_form_of_the_product():
    A = pd.DataFrame([[0.9, 0.1], [0.2, 0.7]], index=["p", "q"], columns=["fever", "cough"])
    B = pd.DataFrame({"cold": [0.8, 0.3]}, index=["cough", "fever"])
    assert relations.witnesses(A, B, "minimum").to_dict() == {"cold": {"p": 0, "q": 1}}
    assert relations.witnesses(A, B["cold"], "minimum").to_dict() == {"p": 0, "q": 1}
    assert relations.witnesses([1, 5, 2], [0, 0, 3], "max-plus").tolist() == 1
    assert relations.witnesses([1, 5], [[0, 9], [0, 0]], "max-plus").tolist() == [1, 0]
    assert relations.witnesses(np.ones((2, 0)), np.ones((0, 1)), "product").tolist() == [[-1]] * 2
    assert relations.witnesses(np.ones((0, 2)), np.ones((2, 3)), "product").shape == (0, 3)


def test_witnesses_need_a_chain():
    with pytest.raises(ValueError, match="not a chain"):
        relations.witnesses([[0]], [[0]], la.algebra.Heyting(DIAMOND))
