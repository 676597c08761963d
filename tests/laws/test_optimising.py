"""Failures that a sample misses, and truths that an optimiser could be taken to refute."""

import math
from fractions import Fraction

import pytest

from lattice_am import laws, tnorms
from lattice_am.laws import proofs, questions
from lattice_am.laws.proving.verdicts import UNKNOWN
from lattice_am.laws.resolving import Operators

DOMINATES = "U(T(a, b), T(c, d)) >= T(U(a, c), U(b, d))"


@pytest.fixture
def no_proofs(monkeypatch):
    """Leave every statement to the search."""
    monkeypatch.setattr(proofs, "verdict_on", lambda *_: UNKNOWN)


def yager(a, b):
    return max(0.0, 1 - math.sqrt((1 - a) ** 2 + (1 - b) ** 2))


YAGER = tnorms.from_function(yager)


def sugeno_weber(p):
    return lambda a, b: max(0, (a + b - 1 + p * a * b) / (1 + p))


# With m = 1 / (1 + p), Kauers, Pillwein and Saminger-Platz (2011) show that m = 100 is dominated up
# to m = (29/7)², which is p = -0.9417.
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("p", ["-0.95", "-0.943", "-0.941"])
def test_dominance_among_sugeno_weber_t_norms_ends_where_it_is_published_to(no_proofs, p, seed):
    result = laws.decide(DOMINATES, T="sugeno-weber:-0.99", U=f"sugeno-weber:{p}", seed=seed)
    assert result.method == ("sampled" if p == "-0.941" else "refuted")
    if not result:
        point = {name: Fraction(str(x)) for name, x in result.counterexample.items()}
        T, U = sugeno_weber(Fraction("-0.99")), sugeno_weber(Fraction(p))
        assert not eval(DOMINATES, {"T": T, "U": U} | point)


@pytest.mark.parametrize(
    ("statement", "subject"),
    [
        ("T(a, b) >= a + b - 1", "hamacher:2.001"),
        ("T(a, b) >= a + b - 1", "yager:0.99999"),
        ("abs(T(a, b) - 0.3137) + abs(S(a, b) - 0.9213) + abs(c - a*b) > 1e-4", "einstein"),
        (
            "T(a, b) <= a*b * (0.9999 + abs(a - 0.31*c) + abs(b^2 - 0.8) + abs(c^2 - 0.5))",
            "product",
        ),
        ("a == 1 -> abs(T(a, b) - 0.3137*c) + abs(c*c - 0.5) > 1e-4", "einstein"),
        ("T(a, b) == 0 -> (a^2 - 0.0137)^2 + (b^2 - 0.0437)^2 + (c - b)^2 > 1e-7", "yager:2"),
        ("abs(a^2 - 0.5) + abs(b^2 - 0.3) < 1e-5 -> T(a, b) > 0.4", "product"),
    ],
)
def test_a_thin_failure_is_found_and_confirmed_exactly(no_proofs, statement, subject):
    result = laws.decide(statement, subject)
    assert result.method == "refuted"
    assert not laws.holds(statement, subject, **result.counterexample)


@pytest.mark.parametrize(
    ("statement", "operators"),
    [
        (f"p_U >= p_T -> {DOMINATES}", {"T": "sugeno-weber", "U": "sugeno-weber"}),
        ("abs(T(0.5, 0.5) - 0.1537) > 1e-4", {"T": "sugeno-weber"}),
        ("p > 0 -> abs(S(a, a) - 0.8) + abs(N(a) - 0.2137) > 1e-3", {"T": "sugeno-weber"}),
    ],
)
def test_a_failure_of_few_members_is_found(no_proofs, monkeypatch, statement, operators):
    monkeypatch.setattr(Operators, "probes", lambda *_: [])
    monkeypatch.setattr(questions, "where", lambda *_: "")
    result = laws.decide(statement, operators)
    assert result.method == "refuted"
    point = {name: Fraction(str(x)) for name, x in result.counterexample.items()}
    T, U = (sugeno_weber(point.get(name, point.get("p"))) for name in ("p_T", "p_U"))
    names = {"T": T, "U": U, "S": lambda a, b: 1 - T(1 - a, 1 - b)}
    names["N"] = lambda a: (1 - a) / (1 + point["p"] * a)
    *premises, conclusion = statement.split(" -> ")
    assert all(eval(premise, point) for premise in premises)
    assert not eval(conclusion, names | point)


def test_nested_powers_of_long_fractions_are_evaluated():
    point = {
        name: Fraction(x, 10**6) for name, x in zip("abcd", range(319349, 0, -7), strict=False)
    }
    assert not laws.holds(DOMINATES, {"T": "frank:3.13891", "U": "frank:1e-6"}, **point)


@pytest.mark.parametrize("rest", ["abs(T(a, a) - 0.3) != 1e-6", "abs(a^2 - 0.5) + b^2 != 1e-6"])
def test_two_roots_that_lie_close_together_are_not_missed(no_proofs, rest):
    assert not laws.decide(rest, "einstein")


def test_a_thin_failure_of_a_function_is_found_and_is_not_called_exact():
    statement = "abs(T(a, b) - 0.3137) + abs(a^2 - 0.5) > 1e-4"
    result = laws.decide(statement, YAGER)
    assert (result.status, result.method) == ("failed", None)
    assert not eval(statement.replace("^", "**"), {"T": yager} | result.counterexample)


@pytest.mark.parametrize(
    ("statement", "subject"),
    [
        ("N(N(a)) == a", YAGER),
        ("T(a, b) <= c <-> a <= I(b, c)", YAGER),
        ("T(a, b) == T(a, c) -> T(a, b) == 0 or b == c", YAGER),
        ("T(a, b) == 0 -> a == 0 or b == 0", "product"),
        ("0 < a < 1 and 0 < b < 1 -> T(a, b) < a", "einstein"),
        ("a + b == 1 -> T(a, b) == 0", "nilpotent-minimum"),
        ("a * a == b / 3 -> min(I(a * a, b / 3), I(b / 3, a * a)) == 1", "minimum"),
        ("T(a, I(a, b)) >= min(a, b)", "yager:2"),
    ],
)
def test_rounding_refutes_nothing(no_proofs, statement, subject):
    assert laws.decide(statement, subject).method == "sampled"


def test_a_sample_that_fails_only_in_floats_says_so(no_proofs):
    result = laws.decide("0 < a < 1 -> T(a, a) > 0", "conjunction:(a * b)^100")
    assert (result.status, result.method) == ("failed", None)
    assert "in exact arithmetic it holds there" in result.detail


@pytest.mark.parametrize("subject", ["yager:2", YAGER])
def test_a_premise_that_no_float_meets_is_met_at_its_root(subject):
    statement = "N(a) == a -> a == 1/2"
    result = laws.decide(statement, subject)
    assert result.counterexample["a"] == pytest.approx(1 - math.sqrt(0.5), abs=1e-12)
    assert not laws.holds(statement, subject, **result.counterexample)


def test_two_equations_are_met_together():
    assert laws.decide("N(a) == a and N(b) == b -> a == b", YAGER).method == "sampled"
    assert not laws.decide("N(a) == a and T(b, b) == a -> b < 0.49", YAGER)


def test_a_jump_is_no_root(no_proofs):
    with pytest.raises(ValueError, match="no case that was tried satisfies"):
        laws.decide("2 * T(a, a) == 1 -> a > 2", "nilpotent-minimum")


def test_only_the_cases_and_members_that_meet_the_premises_are_claimed(no_proofs):
    def cases(statement):
        return int(laws.decide(statement, "product").detail.split()[1].replace(",", ""))

    assert 0 < 10 * cases("0.3 < a < 0.31 -> T(a, b) <= a") < cases("T(a, b) <= a")
    detail = laws.decide("p > 30 -> T(a, b) <= a * b", "hamacher").detail
    assert all(float(p) > 30 for p in detail.removeprefix("sampled at p = ").split(","))
    assert laws.decide("p == 7.3 -> T(a, b) >= a * b", "hamacher").counterexample["p"] == 7.3
    assert laws.decide("7.1 < p * p < 7.2 -> T(a, b) <= a * b", "hamacher").method == "sampled"
    with pytest.raises(ValueError, match="no case that was tried satisfies"):
        laws.decide("p * p == 2 -> T(a, b) >= a * b", "hamacher")
