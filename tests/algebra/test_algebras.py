import pickle

import numpy as np
import pandas as pd
import pytest

import lattice_am as la
from lattice_am import algebra, relations, tnorms
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.memories import serialisation
from lattice_am.registry import parse_spec
from tests.algebras import DIAMOND, NON_COMMUTATIVE, OTHERS, PENTAGON


@pytest.mark.parametrize("name", OTHERS)
def test_algebras_are_values_and_data(name):
    value = OTHERS[name]
    assert eval(repr(value), vars(algebra) | {"tnorms": tnorms}) == value
    assert (
        serialisation.from_data(serialisation.to_data(value))
        == pickle.loads(pickle.dumps(value))
        == value
    )
    assert len({value, pickle.loads(pickle.dumps(value)), algebra.LukasiewiczChain(9)}) == 2


@pytest.mark.parametrize("name", sorted(OTHERS.keys() - {"intervals"}))
def test_they_run_compiled(name):
    value = OTHERS[name]
    assert isinstance(value.engine(np.asarray(value.lattice.bottom)).sup_product, CompiledFold)


def test_both_residuals_of_a_table_are_derived():
    A, table = NON_COMMUTATIVE, np.array(NON_COMMUTATIVE.arguments[1])
    assert (A.unit, A.is_associative, A.is_commutative) == (3, True, False)
    for x, b in np.ndindex(4, 4):
        assert A.residual(b, x) == max(w for w in range(4) if table[w, x] <= b)
        assert A.left_residual(x, b) == max(a for a in range(4) if table[x, a] <= b)
    assert relations.greatest_solution([[2]], [0], A) != relations.superproduct([0], [[2]], A)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: algebra.FiniteLattice.from_covers(["0x", "0y"]),
            "'x' and 'y' have no least upper",
        ),
        (lambda: algebra.FiniteLattice.from_covers(["xy", "yx"]), "'x' ≤ 'y' ≤ 'x'"),
        (lambda: algebra.FiniteLattice([[1, 1, 0], [0, 1, 1], [0, 0, 1]]), "transitive: 0 ≤ 2"),
        (lambda: algebra.FiniteLattice([[0]]), "reflexive"),
        (lambda: algebra.FiniteLattice([[1, 1], [0, 1]], negation=[0, 1]), "involution"),
        (
            lambda: algebra.Heyting(PENTAGON),
            r"not residuated: the w with w ⊗ 2 ≤ 1 are \[0, 1, 3\]",
        ),
        (lambda: algebra.TableAlgebra(algebra.Chain(2), [[1, 1], [1, 1]]), "not residuated"),
    ],
)
def test_a_wrong_table_is_refused_with_the_elements_that_show_it(make, message):
    with pytest.raises(la.AxiomError, match=message):
        make()


def test_finite_lattices_join_and_meet_by_their_order():
    x, y = DIAMOND.encode(["x", "y"])
    assert DIAMOND.decode([DIAMOND.join(x, y), DIAMOND.meet(x, y), DIAMOND.dual.top]) == [
        "1",
        "0",
        "0",
    ]
    assert (DIAMOND.is_chain, bool(DIAMOND.leq(x, y))) == (False, False)
    assert algebra.Heyting(algebra.Powerset(3)).residual(0b001, 0b011) == 0b101
    assert DIAMOND.supremum(np.zeros((0, 2), int)).tolist() == [DIAMOND.bottom] * 2


def test_the_three_orders_on_colours():
    red, cyan = np.uint8([200, 0, 0]), np.uint8([0, 255, 255])
    assert algebra.MarginalRGB().join(red, cyan).tolist() == [200, 255, 255]
    assert algebra.LexicographicRGB().join(red, cyan).tolist() == [200, 0, 0]
    assert algebra.ReferenceRGB().join(red, cyan).tolist() == [0, 255, 255]
    assert algebra.ReferenceRGB((255, 0, 0)).bottom.tolist() == [0, 255, 255]


@pytest.mark.parametrize("name", ["marginal", "lexicographic", "reference"])
def test_sparse_colour_memories_restore_eroded_images(name, rng):
    X, lattice = rng.integers(0, 256, (2, 9, 9, 3), np.uint8), OTHERS[name].lattice
    memory, known = la.LatticeMemory(OTHERS[name], "window:5").fit(X), rng.random((9, 9)) < 0.7
    result = memory.recall(X[0], known=known)
    np.testing.assert_array_equal(result[known], X[0][known])
    assert lattice.leq(result, X[0]).all()
    assert not lattice.equal(result[~known], lattice.bottom).all()


def test_intervals_multiply_by_their_ends_and_divide_to_an_interval():
    A = OTHERS["intervals"]
    assert A.product([0.5, 0.75], [0.5, 1.0]).tolist() == [0.25, 0.75]
    assert A.residual([0.25, 0.25], [0.25, 1.0]).tolist() == [0.25, 0.25]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("chain", [5]),
        ("chain", [0.5]),
        ("diamond", [-1]),
        ("intervals", [[0.75, 0.5]]),
        ("marginal", [[0.5] * 3]),
        ("max-times", [-1.0]),
    ],
)
def test_what_is_no_element_is_refused(name, values):
    with pytest.raises(ValueError, match=r"holds|8-bit"):
        la.LatticeMemory(OTHERS[name]).fit([values])


def test_an_algebra_without_a_dual_refuses_one():
    with pytest.raises(ValueError, match="has no dual"):
        la.LatticeMemory(algebra.TableAlgebra(DIAMOND, np.zeros((4, 4), int)), dual=True)


def test_adjunctions_compose_and_turn_over():
    product = tnorms.get("product")
    both = product.adjunction(0.5) @ tnorms.get("lukasiewicz").adjunction(0.75)
    assert (both.dilate(0.75), both.erode(0.25)) == (0.25, 0.75)
    assert (both.opening(0.5), both.closing(0.125)) == (0.375, 0.25)
    assert (both.dual.dilate(0.25), both.dual.opening(0.125), both.dual.dual) == (0.75, 0.25, both)
    with pytest.raises(ValueError, match="cannot compose"):
        both @ algebra.MaxPlus().adjunction(1)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [("max-min", 0.5), ("Max_Product", 0.375), ("min-max", 0.5), ("widest-path", 0.5)],
)
def test_compositions_go_by_their_usual_names(spec, expected):
    assert relations.compose([0.75, 0.25], [0.5, 0.5], spec) == expected
    assert la.get_algebra("min-max").product(0.25, 0.5) == 0.5


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8, np.int32, np.int64])
@pytest.mark.parametrize("dual", [False, True])
def test_widest_paths_run_compiled_on_floats_and_integers(dtype, dual, rng):
    most = 2**40 if dtype is np.int64 else 200
    A, B = rng.integers(most, size=(2, 5, 5)).astype(dtype)
    widest = la.get_algebra("widest-path")
    terms = (np.maximum if dual else np.minimum)(A[:, :, None], B)
    result = relations.compose(A, B, widest.dual if dual else widest)
    np.testing.assert_array_equal(result, terms.min(axis=1) if dual else terms.max(axis=1))
    assert (result.dtype.kind == "f") == (A.dtype.kind == "f")
    assert isinstance(widest.engine(A).sup_product, CompiledFold)


def test_widest_paths_keep_integers_that_floats_cannot_hold():
    assert relations.compose([[2**60 + 1]], [2**60 + 3], "widest-path").tolist() == [2**60 + 1]


def test_the_cells_of_a_frame_are_labels_even_where_labels_are_numbers():
    lattice = algebra.FiniteLattice.from_covers([(1, 0)])
    meets = pd.DataFrame([[1, 1], [1, 0]], [1, 0], [1, 0])
    assert lattice.decode(algebra.TableAlgebra(lattice, meets).unit) == 0


def test_algebras_are_built_from_specs():
    product, minimum = tnorms.get("product"), tnorms.get("minimum")
    assert algebra.ProductAlgebra("product", "Godel") == algebra.ProductAlgebra(product, minimum)
    assert algebra.IntervalAlgebra("product") == algebra.IntervalAlgebra(product)
    assert algebra.Dual("max-plus") == la.get_algebra("min-plus")


@pytest.mark.parametrize(
    ("spec", "parts"),
    [
        ("product", ([], {})),
        ("family: 1, 2,q = 3", (["1", "2"], {"q": "3"})),
        ("strength:(0.5, 1)", (["(0.5, 1)"], {})),
        ("m:tnorm=max(a,b);p=2,max-steps=3", ([], {"tnorm": "max(a,b);p=2", "max_steps": "3"})),
    ],
)
def test_a_spec_splits_into_arguments_by_position_and_by_name(spec, parts):
    assert parse_spec(spec)[1:] == parts


def test_operands_and_tables_are_read_by_label():
    a, b = pd.Series({"x": 0.25, "y": 1.0}), pd.Series({"y": 0.5, "x": 0.75})
    heyting, godel = algebra.Heyting(algebra.UnitInterval()), tnorms.implications.get("godel")
    assert heyting.product(w=a, a=b).to_dict() == {"x": 0.25, "y": 0.5}
    assert godel(a, b).to_dict() == {"x": 1, "y": 0.5}
    assert tnorms.get("lukasiewicz").generator(b).to_dict() == {"y": 0.5, "x": 0.25}
    lattice = algebra.FiniteLattice(pd.DataFrame([[1, 1], [1, 0]], ["no", "yes"], ["yes", "no"]))
    assert lattice.decode(lattice.top) == "yes"
    table = pd.DataFrame([["yes", "no"], ["no", "no"]], ["yes", "no"], ["yes", "no"])
    assert algebra.TableAlgebra(lattice, table).arguments[1] == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("operation", "takes_zeros_and_ones"),
    [
        (tnorms.get("minimum"), True),
        (tnorms.get("product"), False),
        (tnorms.get("lukasiewicz").residuum, False),
        (algebra.Gaines().residual, False),
        (lambda a, _: tnorms.negations.standard(a), False),
    ],
)
def test_a_level_gives_the_same_beside_any_others_or_is_refused(operation, takes_zeros_and_ones):
    a, b = np.uint8([[0, 0, 1, 1, 2, 200], [0, 1, 0, 1, 255, 2]])
    alone = [operation(x, y) for x, y in zip(a, b, strict=True)]
    np.testing.assert_array_equal(operation(a, b), alone)
    if takes_zeros_and_ones:
        np.testing.assert_array_equal(operation(a[:4], b[:4]), alone[:4])
    for others in [b[2:]] + [b[:4]] * (not takes_zeros_and_ones):
        with pytest.raises(ValueError, match=r"astype\(bool\).*1/255"):
            operation(a[:4], others)
