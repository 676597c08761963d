"""Conjunctions that are no t-norms, against definitions that are written out by hand."""

import cProfile
import math
import pickle
import pstats

import numpy as np
import pytest

import lattice_am as la
from lattice_am import algebra, relations, tnorms
from lattice_am.cli import main
from lattice_am.formulas import symbolic
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.memories import serialisation
from tests.definitions import Definition, band, exactly, mp, random_values

UNINORM, SKEW = "a*b / (a*b + (1-a)*(1-b))", "a*b^2"
PSEUDO, SLIP = "0 if a <= 0.3 and b <= 0.6 else min(a, b)", "a*b*(1 + (1-a)*(1-b))"


def odds_product(a, b):
    return a * b and a * b / (a * b + (1 - a) * (1 - b))


def odds_quotient(a, b):
    return 1 if a == 0 or b == 1 else b * (1 - a) / (b * (1 - a) + a * (1 - b))


def uninorm(a, b):
    return a * b / (a * b + (1 - a) * (1 - b))


#: w ⊗ a; b / a as a function of a and b; and w \ b.
BY_HAND = {
    UNINORM: (odds_product, odds_quotient, odds_quotient),
    SKEW: (
        lambda w, a: w * a * a,
        lambda a, b: 1 if a * a <= b else b / a**2,
        lambda w, b: 1 if w <= b else mp.sqrt(b / w),
    ),
    PSEUDO: (
        lambda w, a: 0 if w <= 0.3 and a <= 0.6 else min(w, a),
        lambda a, b: 1 if a <= b else max(b, 0.3) if a <= 0.6 else b,
        lambda w, b: 1 if w <= b else max(b, 0.6) if w <= 0.3 else b,
    ),
}
BY_HAND[uninorm] = BY_HAND[UNINORM]


def made(given):
    return la.get_algebra(given) if isinstance(given, str) else algebra.from_function(given)


def by_hand(given):
    return [np.frompyfunc(f, 2, 1) for f in BY_HAND[given]]


@pytest.mark.parametrize(
    ("formula", "unit", "is_commutative", "is_associative"),
    [
        (UNINORM, 0.5, True, True),
        ("a*b / (a*b + (1-a)*(1-b)*3/7)", 0.3, True, True),
        ("max(a, b) if a*a + b*b > 1 else min(a, b)", 0.5**0.5, True, True),
        ("a*b / 2", None, True, True),
        ("sqrt(a*b)", None, True, False),
        (SLIP, 1, True, False),
        (SKEW, None, False, False),
        (PSEUDO, 1, False, True),
        ("min(a, b) if max(a, b) > 0.5 else 2*a*b", 1, True, True),
    ],
)
def test_properties_are_found_out(formula, unit, is_commutative, is_associative):
    found = algebra.from_formula(formula)
    assert found.unit == (unit and pytest.approx(unit, abs=1e-12))
    assert (found.is_commutative, found.is_associative) == (is_commutative, is_associative)
    assert isinstance(found, tnorms.TNorm) == (unit == 1 and is_commutative and is_associative)
    assert tnorms.from_formula(formula).is_associative == is_associative


@pytest.mark.parametrize("given", BY_HAND)
def test_both_residuals_and_their_duals_follow_the_definition(given, rng):
    c, (product, residual, left) = made(given), by_hand(given)
    a, b = np.meshgrid(*[np.r_[0, 0.25, 0.5, 0.75, 1, rng.integers(1024, size=20) / 1024]] * 2)
    x, y = exactly(a), exactly(b)
    for computed, expected in (
        (c(a, b), product(x, y)),
        (c.residual(b, a), residual(x, y)),
        (c.left_residual(a, b), left(x, y)),
        (c.residuum(a, b), left(x, y)),
        (c.dual.product(a, b), 1 - product(1 - x, 1 - y)),
        (c.dual.residual(b, a), 1 - residual(1 - x, 1 - y)),
        (c.dual.left_residual(a, b), 1 - left(1 - x, 1 - y)),
    ):
        np.testing.assert_allclose(computed, expected.astype(float), 0, 1e-12)
    a, b = rng.random((2, 2000)) ** rng.choice([1, 9, 0.01], (2, 2000))
    assert (c(c.residual(b, a), a) <= b).all()
    assert (c(a, c.left_residual(a, b)) <= b).all()
    assert (c.dual.product(c.dual.residual(b, a), a) >= b).all()
    assert isinstance(c.engine(a).sup_product, CompiledFold)


@pytest.mark.parametrize("given", [UNINORM, PSEUDO])
def test_recording_skips_only_terms_that_change_no_bit(given, rng):
    c, X = la.get_algebra(given), random_values(rng, (12, 30), np.float64)
    expected = c.residual(X[:, :, None], X[:, None]).min(axis=0)
    np.testing.assert_array_equal(la.LatticeMemory(c).fit(X).weights(), expected)


def test_equations_are_solved_with_the_right_residual():
    assert relations.greatest_solution([[0.8]], [0.4], SKEW) == pytest.approx(math.sqrt(0.5))
    assert relations.is_solvable([[0.6]], [0.7], UNINORM)
    assert not relations.is_solvable([[0.6]], [0.7], SKEW)


@pytest.mark.parametrize(
    ("given", "dtype", "dual"),
    [
        (UNINORM, np.float64, False),
        (UNINORM, np.float32, False),
        (UNINORM, np.uint8, True),
        (PSEUDO, np.float64, False),
        (SKEW, np.uint16, False),
    ],
)
def test_a_memory_follows_the_definition(given, dtype, dual, rng):
    full = np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1
    X, cue = (np.asarray(full * rng.random(shape), dtype) for shape in ((3, 9), 9))
    X[0, :2] = 0, full
    mirror = (lambda x: 1 - x) if dual else (lambda x: x)
    definition = Definition(*by_hand(given)[:2])
    expected = definition.step(definition.weights(mirror(exactly(X))), 0, mirror(exactly(cue)))
    memory = la.LatticeMemory(given, dual=dual).fit(X)
    tolerance = {np.float64: 1e-12, np.float32: 1e-5}.get(dtype, 0.5001)
    np.testing.assert_allclose(
        memory.recall(cue), full * mirror(expected).astype(float), 0, tolerance
    )
    if given != SKEW:
        np.testing.assert_array_equal(memory.recall(X), X)
        np.testing.assert_array_equal(la.ProjectionMemory(given, dual=dual).fit(X).recall(X), X)


@pytest.mark.parametrize("dual", [False, True])
def test_sparse_recall_under_a_uninorm_does_not_creep(dual, rng):
    # With one pattern every cycle of weights is exactly the unit, so any rounding up would last.
    X = rng.random((1, 30))
    X[0, :4] = 1e-5, 1 - 1e-5, 0.9999, 0.9999
    mirror = (lambda x: 1 - x) if dual else (lambda x: x)
    cue = mirror(mirror(X[0]) * rng.random(30))
    definition = Definition(*by_hand(UNINORM)[:2])
    W = np.where(band((30,), 3), definition.weights(mirror(exactly(X))), 0)
    states = definition.iterate(W, 0, mirror(exactly(cue)))
    trace = la.LatticeMemory(UNINORM, "band:3", dual=dual).fit(X).trace(cue)
    assert len(trace.states) <= 31
    np.testing.assert_allclose(trace.states[-1], mirror(states[-1]).astype(float), 0, 1e-10)


@pytest.mark.parametrize("formula", [UNINORM, PSEUDO, SLIP])
def test_recall_without_the_matrix_is_recall_with_it(formula, rng):
    X, cue = rng.random((2, 400)), rng.random(400)
    memory = la.LatticeMemory(formula).fit(X)
    expected = la.get_algebra(formula)(memory.weights(), cue).max(axis=1)
    np.testing.assert_allclose(memory.recall(cue), expected, 0, 1e-11)


def fails_at_a_third(a, b):
    return 0.0 if math.fabs(max(a, b)) < 1 / 3 else min(a, b)


@pytest.mark.parametrize(
    ("given", "law"),
    [
        ("0 if 0.7<=a<=0.71 and 0.7<=b<=0.71 else a*b", "monotonicity"),
        ("0 if 1.4 <= a + b <= 1.4001 else a*b", "monotonicity"),
        ("0 if max(a,b) < 1/3 else min(a,b)", "left-continuity"),
        ("min(a,b) if a**2+b**2>=1 else 0", "left-continuity"),
        ("0 if a <= 0.3 and b < 0.6 else min(a, b)", "left-continuity"),
        ("max(a, b)", "keeping the bottom"),
        (lambda a, b: 0.0 if 0.7 <= min(a, b) <= max(a, b) <= 0.701 else a * b, "monotonicity"),
        (lambda a, b: min(a, b) if a * a + b * b >= 1 else 0.0, "left-continuity"),
        (fails_at_a_third, "left-continuity"),
    ],
)
def test_nothing_computes_with_what_does_not_keep_joins(given, law):
    wrong = made(given)
    for use in (
        lambda: la.LatticeMemory(wrong).fit([[0.2, 0.7]]),
        lambda: la.ProjectionMemory(wrong, dual=True).fit([[0.2, 0.7]]),
        lambda: relations.compose([[0.5]], [0.5], wrong),
        lambda: wrong.dual.engine(np.zeros(1)),
        lambda: algebra.IntervalAlgebra(wrong).engine(np.zeros((1, 2))),
    ):
        with pytest.raises(la.AxiomError, match=f"fails {law}.* at .* = "):
            use()


@pytest.mark.parametrize(
    "formula", ["min(a,b) if a**2+b**2>1 else 0", "(a^5+b^5-1)^(1/5) if a^5+b^5 >= 1 else 0"]
)
def test_an_open_edge_and_a_steep_root_are_no_faults(formula):
    assert la.get_algebra(formula).is_residuated


@pytest.mark.parametrize(
    ("use", "law"),
    [
        (lambda: la.ImplicativeMemory(SKEW).fit([[0.5]]), "commutativity"),
        (lambda: la.ImplicativeMemory(la.get_algebra(UNINORM)), "unit"),
        (lambda: la.PotentialFieldMemory(tnorm=SKEW).fit([[0.5]]), "commutativity"),
        (lambda: la.CorrelationMemory("kleene-dienes"), "associativity"),
        (lambda: tnorms.ordinal_sum((0, 0.5, la.get_algebra(SLIP))), "associativity"),
    ],
)
def test_where_a_t_norm_is_needed_the_error_names_the_axiom_and_the_way_out(use, law):
    with pytest.raises(la.AxiomError, match=law) as raised:
        use()
    assert "LatticeMemory" in str(raised.value)


def test_a_registered_family_is_found_out_member_by_member():
    algebra.register(algebra.family("powers", formula="a * b^p", params={"p": (0.5, 4)}))
    assert la.get_algebra("powers:2")(0.5, 0.5) == 0.125
    assert tnorms.get("powers:1").with_params(p=2).spec == "powers:2"
    with pytest.raises(la.AxiomError, match="commutativity"):
        tnorms.get("powers:2")
    assert not algebra.from_formula("a * b^p", p=1).with_params(p=2).claims_t_norm


@pytest.mark.parametrize("given", [PSEUDO, uninorm])
def test_a_conjunction_is_a_value_and_is_saved(given, tmp_path, rng):
    c, X, cue = made(given), rng.random((2, 5)), rng.random(5)
    assert pickle.loads(pickle.dumps(c)) == c
    memory = la.LatticeMemory(c).fit(X)
    memory.save(tmp_path / "memory.npz")
    loaded = la.load(tmp_path / "memory.npz", algebra=None if given == PSEUDO else c)
    np.testing.assert_array_equal(loaded.recall(cue), memory.recall(cue))
    if given == PSEUDO:
        assert c == eval(repr(c)) == la.get_algebra(c.spec) != tnorms.from_formula(given)


def test_the_command_line_stores_under_a_uninorm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("patterns.csv", [[0.2, 0.7, 0.9], [0.5, 0.1, 0.4]], delimiter=",")
    assert main(["store", "patterns.csv", "-o", "memory.npz", "--tnorm", UNINORM]) == 0
    memory = la.load("memory.npz")
    assert memory.get_algebra() == la.get_algebra(UNINORM)
    # The least ratio of the second element's odds to the third's is 1/6, and 9 / 6 is 0.6 / 0.4.
    np.testing.assert_allclose(memory.recall([0.2, 0, 0.9]), [0.2, 0.6, 0.9])


def test_a_saved_closed_form_that_is_wrong_changes_nothing():
    data = serialisation.to_data(la.get_algebra(SKEW))
    data["derived"] = {"residual": "b / a", "left residual": None}
    assert serialisation.from_data(data).residual(0.125, 0.5) == pytest.approx(0.5)


def test_reduce_takes_many_values(rng):
    X = rng.random((7, 3))
    product, lukasiewicz = tnorms.get("product"), tnorms.get("lukasiewicz")
    np.testing.assert_allclose(product.reduce(X), X.prod(axis=0))
    np.testing.assert_allclose(product.reduce(X, axis=-1), X.prod(axis=1))
    assert product.reduce(X, axis=None) == pytest.approx(X.prod())
    assert product.reduce(np.full(6, 250, np.uint8)) == round(255 * (250 / 255) ** 6)
    assert lukasiewicz.reduce(np.uint8([250, 240, 230])) == 210
    assert (product.reduce([]), product.reduce([0.25])) == (1, 0.25)
    assert la.get_algebra(SKEW).reduce([0.5, 0.5, 0.25]) == 0.5 * 0.25 * 0.0625
    with pytest.raises(ValueError, match="no unit"):
        la.get_algebra(SKEW).reduce([])


def test_the_bound_on_sympy_counts_work_and_leaves_a_profiler_running(monkeypatch):
    def step(i):
        return i

    def endless():
        for i in range(10**9):
            yield step(i)

    def afterwards():
        pass

    monkeypatch.setattr(symbolic, "WORK_LIMIT", 1000)
    with cProfile.Profile() as profile:
        counts = {len(symbolic.attempt(endless)) for _ in range(3)}
        afterwards()
    assert counts == {500}
    assert "afterwards" in pstats.Stats(profile).get_stats_profile().func_profiles
