"""No false statement is proved, and no true one refuted, in any of the ways that invite it."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from lattice_am import algebra, laws, tnorms
from lattice_am.formulas import written
from lattice_am.formulas.expression import Expression
from lattice_am.laws.proving import solver, tactics, values
from lattice_am.laws.proving.cases import Case
from lattice_am.laws.proving.claims import stated
from lattice_am.laws.proving.definitions import Formula
from lattice_am.laws.proving.prover import evaluate, prove
from lattice_am.laws.proving.ranges import UNIT
from lattice_am.laws.proving.verdicts import UNKNOWN, Verdict, by_theorem
from tests.algebras import OTHERS

YAGER = "max(0, 1 - ((1 - a)^p + (1 - b)^p)^(1/p))"
BUMP = "max(0, a + b - 1.9) * (1 - a) * (1 - b)"


def axioms(subject):
    return laws.check(subject, theorems=False, sample=False, examples=2)


# Cases


@pytest.mark.parametrize("work", range(0, 400_000, 9001))
def test_wherever_work_runs_out_a_false_claim_is_not_proved_nor_a_true_one_refuted(
    monkeypatch, work
):
    def is_late_in_failing(scope):
        a, b = scope["a"], scope["b"]
        return sum(abs(x - k / 4) for x in (a, b) for k in (1, 2, 3)) > 9 or max(a, b) >= 0.25

    def is_true_at_last(scope):
        return sum(scope["a"].path.either() for _ in range(4)) == 0

    monkeypatch.setattr(solver, "SEARCH_WORK", work)
    assert not prove(is_late_in_failing, (("a", UNIT), ("b", UNIT)), [], refute=False)
    assert evaluate(is_true_at_last, {"a": Fraction(0)}) is None


def test_a_case_that_was_never_run_leaves_a_proof_open():
    closed = Case(halves=(Case(state="held"), Case(state="impossible")))
    assert closed.truth is True
    assert Case(halves=(closed, Case())).truth is None
    assert Case(state="impossible").truth is None


@pytest.mark.parametrize("effort", [0.001, 0.01])
def test_a_case_that_is_impossible_and_costly_does_not_hide_the_rest(effort):
    kinks = "+".join(f"abs({v}-{c})" for v in "dfghk" for c in (0.2, 0.6, 0.7, 0.8, 0.9))
    text = f"(exp(a)>0 and a<b and b<c and c<a and {kinks}+sin(10)>0) or T(a,b)>2"
    assert not laws.decide(text, "product", effort=effort)


# Corners

WITH_CORNERS = [
    "min(1, b/a)",
    "min(b/a, 1)",
    "a*b*exp(-1/((1-a)*(1-b)))",
    "1 - 1/(1 + ((a/(1-a))^2 + (b/(1-b))^2)^(1/2))",
    "(a + b - 2*a*b) / (1 - a*b)",
    "a*b*(1 - b)/(1 - b)/2",
    "a*b/(a*b + (1-a)*(1-b))",
    "(1 + tanh(1/-log(a) * (b + 1))) / 2",
    "1 / (1 + exp(1/(a - 1) + log(b)))",
    "atan(1 / (a*b*(1 - a)*(b - 1))) / pi + 0.5",
    "max(a/2, 0*log(a)) + (b/2 if 0/b < 1 else 0.125)",
    "a/2 if b == 1 and a < 1 else (1 - a)/(1 - a + (1 - b))",
    "b^(1/a) * (1 - a)^(-log(b))",
]


@pytest.mark.parametrize("formula", WITH_CORNERS)
def test_the_prover_and_the_compiled_code_agree_on_every_edge(formula):
    T = algebra.from_formula(formula)
    for a, b in set(itertools.product((0, 0.25, 1), repeat=2)) - {(0.25, 0.25)}:
        result = laws.decide(f"abs(T({a}, {b}) - {float(T(float(a), float(b)))}) < 1e-7", T)
        assert result.method == "proved", result


@pytest.mark.parametrize(
    ("name", "formula", "false", "true"),
    [
        ("I", WITH_CORNERS[0], "I(0, b) == 0", "I(0, b) == 1"),
        ("T", WITH_CORNERS[2], "T(a, 1) == a", "T(a, 1) == 0"),
        ("S", WITH_CORNERS[3], "S(a, 1) == a", "S(a, 1) == 1"),
        ("T", WITH_CORNERS[5], "T(a, 1) == a", "T(a, 1) == a / 2"),
    ],
)
def test_no_law_is_assumed_where_a_formula_divides_by_zero(name, formula, false, true):
    methods = [laws.decide(text, {name: formula}).method for text in (false, true)]
    assert methods == ["refuted", "proved"]


def test_a_limit_that_floats_miss_is_not_proved():
    T = algebra.from_formula("(1 - a) / (2 - a - b)")
    assert T(1.0, 1.0) == 1
    assert not laws.decide("T(1, 1) == 0.5", T)


@pytest.mark.parametrize(("f", "negation"), [("(1 - t) * t / t", 0.75), ("-log(t) * t / t", 0)])
def test_a_generator_without_a_value_at_zero_has_its_limit_there(f, negation):
    T = tnorms.from_generator(f)
    assert T.residuum(0.25, 0.0) == pytest.approx(negation, abs=1e-12)
    assert laws.decide("N(N(a)) == a", T).method == ("proved" if negation else "refuted")


# Criteria


@pytest.mark.parametrize(
    ("subject", "name", "method"),
    [
        ("conjunction:min(a, b, (a^2 + b^2)/2)", "archimedean", "refuted"),
        ("conjunction:a * b / 2", "archimedean", "proved"),
        ("conjunction:a * b^2", "archimedean", "proved"),
        ("conjunction:2*a*b / (a^2 + b^2)", "continuous", "refuted"),
        ("conjunction:4*a*b*(1 - b)*(1 - a)", "continuous", "proved"),
        # It tends to 0 along every line through the corner, and to 1/2 along a parabola.
        ("conjunction:a^2*b / (a^4 + b^2)", "continuous", "sampled"),
        ("conjunction:max(0, 1 - 3*a) * b / 3 + max(0, 1 - 3*b) / 2", "lipschitz", "refuted"),
        ("generator:2*(1-t) + (1-1/p) - sqrt((t-1/p)^2); p=2", "lipschitz", "refuted"),
        ("generator:2*(1-t) + 1/2 - ((t-1/p)^2)^(1/p); p=2", "lipschitz", "refuted"),
        ("generator:1 - t^abs(u); u=-0.5", "lipschitz", "proved"),
        ("generator:1 - t^sqrt(b^2); b=-0.5", "lipschitz", "proved"),
    ],
)
def test_a_criterion_is_used_only_within_its_hypotheses(subject, name, method):
    assert laws.classify(subject, examples=2)[name].method == method


def test_a_failed_criterion_refutes_nothing_of_an_operator_outside_it():
    # The powers of any a are a, 1 and then 0 for ever.
    T = "conjunction:0 if a == 0 or a == 1 else 1"
    assert laws.classify(T, examples=2)["archimedean"].status == "not applicable"


def test_a_fact_gives_no_proof_without_proofs_of_its_hypotheses():
    proof = Verdict("proved", steps=("a step",))
    assert by_theorem("a fact", "", [proof]).steps == ("a fact", "a step")
    for others in ([], [proof, UNKNOWN], [Verdict("refuted")]):
        assert not by_theorem("a fact", "", others)
    with pytest.raises(RuntimeError):
        Verdict("proved")


@pytest.mark.parametrize(
    "subject",
    [
        "conjunction:min(1, a * b / 0.4444444444444443)",
        laws.over_ranges("conjunction:min(1, a * b / p^2)", {"p": (0.3, 0.7)}),
    ],
)
def test_a_unit_is_not_refuted_because_it_is_near_a_simple_fraction(subject):
    assert axioms(subject)["unit"].status == "held"


def test_a_unit_that_fails_between_the_samples_is_refuted():
    dented = "conjunction:a * b * (1 - 1e-9) if 0.7 < b < 0.8 else a * b"
    assert axioms(dented)["unit"].method == "refuted"


def test_a_summand_above_the_minimum_is_not_taken_at_its_word():
    glued = tnorms.ordinal_sum((0, 1, "min(1, 2*a*b)"))
    assert glued(0.75, 0.75) == 0.75
    assert not laws.decide("T(0.75, 0.75) == 1", glued)


# Letters


@pytest.mark.parametrize(
    ("statement", "subject", "message"),
    [
        ("T(p, q) == T(q, p)", "frank:2", "p is ambiguous.* p_T"),
        ("max(p, N(p)) == 1", "yager:1", "p is ambiguous"),
        ("T(1 - p, q) <= q", "dubois-prade", "p is ambiguous"),
        ("T(a, b) <= b", "generator:1 - t^a; a=2", "a is ambiguous"),
        ("p >= 2 -> T(a, b) > 2", {"T": "yager", "U": "frank"}, "p_T or p_U"),
        ("T(a, b) <= top", "formula:a * b * top; top=0.5", "top has a meaning"),
        ("I(a, b) >= b", "formula:a * b * I; I=1", "I has a meaning"),
        ("exp(a, b) <= a", {"exp": "product"}, "cannot be the name of an operator"),
        ("N(a) <= 1", {"I": tnorms.negations.standard}, "cannot be a negation"),
        ("q >= 2 -> T(a, b) > 2", "yager", "nothing satisfies.* q is any value in"),
        ("p >= 2 -> T(a, b) > 2", "yager:1", "nothing satisfies"),
        ("a < b -> b < a -> a == 2", "product", "nothing satisfies"),
        ("log(a) > 5 -> T(a, b) == 0", "product", "nothing satisfies"),
        ("T(a, b) > a -> a == 2", "yager", "nothing satisfies"),
        ("T(a, b) > a -> a == 2", algebra.LukasiewiczChain(3), "nothing satisfies"),
        ("T(a, b) > 2 -> a == 2", "max-min", "nothing satisfies"),
        ("T(a, b) > 2 -> a == 2", tnorms.implications.sn_implication("minimum"), "no operator"),
        ("I(a, b) > 2 -> a == 2", tnorms.implications.sn_implication("minimum"), "no case"),
        ("1e-400 == 0", "product", "not a number that a float can hold"),
        (f"1e-{10**30} == 0", "product", "not a number that a float can hold"),
    ],
)
def test_a_clash_of_names_and_empty_premises_are_refused(statement, subject, message):
    with pytest.raises(ValueError, match=message):
        laws.decide(statement, subject)


@pytest.mark.parametrize(
    ("statement", "subject", "method"),
    [
        ("T(A, B) <= E", "product", "refuted"),
        ("T(p_T, p_T) == p_T", "dubois-prade", "proved"),
        ("p == 1 -> T(a, b) == a * b", "hamacher", "proved"),
        ("lambda > 1", "generator:(1 - t)^lambda; lambda=2", "proved"),
        ("a + 0.30000000000000000001 <= a + 0.3", "product", "refuted"),
        ("T(N, a) >= a", {"T": "implication:godel"}, "proved"),
        ("p * exp(a) * b >= p * (1 + a) * b", "hamacher", "sampled"),
        ("2 * a^2 == 1 -> a < 0.75", "product", "proved"),
    ],
)
def test_a_letter_or_a_number_means_what_is_written(statement, subject, method):
    assert laws.decide(statement, subject).method == method


def test_a_result_says_what_each_letter_was_taken_for():
    result = laws.decide("p_U <= 1 -> I(x, E) <= U(x, top) + pi", "product", U="hamacher")
    assert result.letters.keys() == {"T", "U", "I", "p_U", "x", "E", "top", "pi"}
    assert result.letters["p_U"] == "the parameter of U, any value in [0, inf)"
    assert "x, E: any value in [0, 1]" in repr(result)


# Limits


@pytest.mark.parametrize(
    ("formula", "p"),
    [
        (f"a*b + (exp(p) - 1)/p * {BUMP}", 0),
        (f"a*b + (1 - 1/p) * {BUMP}", math.inf),
        (f"a*b + max(0, sin(p - 2)/(p - 2) * {BUMP})", 2),
    ],
)
def test_a_limit_keeps_what_lies_between_the_samples(formula, p):
    T = tnorms.from_formula(formula, p=p)
    formula = T.definition.expression
    assert formula(0.975, 0.975, p) == pytest.approx(0.975**2 + 0.05 * 0.025**2, 1e-12)
    assert axioms(T)["associativity"].method == "refuted"


@pytest.mark.parametrize(
    ("formula", "p"),
    [
        (f"a*b + (exp(p) - 1)/p * {BUMP}", 0),
        (YAGER, math.inf),
        ("a*b + p/p * (p^2 / (p^2 + (a - 0.123)^2)) * a*b*(1 - a)*(1 - b)", 0),
        ("a/2 if a == 0.123 and p^2 <= 0 else a*b*p/p", 0),
    ],
)
def test_nothing_is_proved_of_a_wrong_guess_at_a_limit(monkeypatch, formula, p):
    monkeypatch.setattr(written, "limit_at", lambda typed, _: Expression("a * b", typed.names))
    result = laws.decide("T(a, b) == T(b, a)", tnorms.from_formula(formula, p=p))
    assert result.method == "sampled"
    assert "taken for its limit a * b" in result.letters["T"]


@pytest.mark.parametrize(
    ("formula", "p"),
    [
        ("log(1 + (p^a - 1)*(p^b - 1)/(p - 1)) / log(p)", 1),
        ("max(0, a^p + b^p - 1)^(1/p)", 0),
        (YAGER, math.inf),
        ("max(0, (a + b - 1 + p*a*b) / (1 + p))", math.inf),
    ],
)
def test_a_true_limit_is_proved(formula, p):
    assert {result.method for result in axioms(tnorms.from_formula(formula, p=p))} == {"proved"}


def test_a_family_of_ones_own_has_its_member_at_infinity():
    result = laws.decide("0 < a < 1 -> T(a, a) < a", laws.over_ranges(YAGER, {"p": (1, math.inf)}))
    assert (result.counterexample["p"], result.where) == (math.inf, "p in [1, inf)")


def test_an_infinite_end_is_tried_or_else_is_said_to_be_left_out():
    statement, ranges = "0 < a < 1 -> T(a, a) > 0", {"p": (1, math.inf)}
    result = laws.decide(statement, laws.over_ranges("conjunction:(a * b)^p", ranges), examples=2)
    assert result.counterexample["p"] == math.inf
    result = laws.decide(statement, laws.over_ranges("generator:(1 - t) / (t + p * t^2)", ranges))
    assert result.method == "proved"
    assert "without the members at inf" in result.letters["T"]


# Where


@pytest.mark.parametrize(
    ("statement", "T", "U", "where"),
    [
        ("T(a, b) <= U(a, b)", "hamacher", "hamacher:100", "p in [100, inf]"),
        ("T(a, b) == U(a, b)", "hamacher", "hamacher:3", "p = 3"),
        ("T(a, b) == U(a, b)", "dubois-prade", "dubois-prade:0.37", "p = 0.37"),
        ("T(a, a) >= 0.3 * a^2", "hamacher", "product", "p in [0, 10/3]"),
        ("T(a, b) >= a + b - 1", "yager", "product", "p in [1, inf]"),
        ("p != 7.3", "frank", "product", "p in [0, 7.3) or p in (7.3, inf)"),
        ("p * p == 2", "hamacher", "product", "no p (undecided for p in (1, 2))"),
    ],
)
def test_where_leaves_out_only_what_is_refuted(statement, T, U, where):
    assert laws.decide(statement, T=T, U=U).where == where


@pytest.mark.parametrize(
    ("statement", "formula"),
    [
        ("limit(T(a, b) + eps) == a * b", "a * b / (1 + (p - 2.3)^2)"),
        (
            "w > 0 -> limit(T(w - eps, a)) == T(w, a)",
            "a*b if a >= 0.5 else a*b/(1 + (p - 2.3)^2)",
        ),
    ],
)
def test_where_keeps_the_one_member_for_which_a_statement_with_a_limit_holds(statement, formula):
    family = laws.over_ranges(f"conjunction:{formula}", {"p": (2, 3)})
    assert laws.decide(statement, family).where == "p = 2.3"


def test_a_family_without_one_formula_has_no_where():
    family = tnorms.Family("odd", {"p": (1, 3)}, lambda own: tnorms.from_formula(YAGER, **own))
    result = laws.decide("T(a, b) >= a * b", family)
    assert (result.method, result.where) == ("refuted", None)


# Enumeration


@pytest.mark.parametrize(
    ("statement", "subject", "method"),
    [
        ("T(0.5, 0.5) == 0.25", lambda a, b: a * b, "sampled"),
        ("T(1, 2) == 3", "max-plus", "sampled"),
        ("T(a, b) <= (a + b) / 2", algebra.LukasiewiczChain(3), "enumerated"),
        ("sqrt(a) <= a", algebra.LukasiewiczChain(3), "sampled"),
        ("T(a, top) <= a - 1e-9", algebra.LukasiewiczChain(3), None),
        ("a / a == 1", algebra.LukasiewiczChain(3), None),
    ],
)
def test_only_what_is_exact_and_complete_is_enumerated(statement, subject, method):
    assert laws.decide(statement, subject).method == method


@pytest.mark.parametrize("statement", ["a <= -1", "max(a, -1) == top"])
def test_a_number_that_is_no_element_of_a_table_is_not_taken_for_one(statement):
    assert "no element of the lattice" in laws.decide(statement, OTHERS["diamond"]).detail


def test_a_finite_lattice_of_floats_is_only_sampled():
    class Thirds(algebra.Lattice):
        bottom, top = 0.0, 1.0
        join, meet = staticmethod(np.maximum), staticmethod(np.minimum)

        def elements(self):
            return np.arange(4) / 3

    assert {result.method for result in laws.check(Thirds()) if result} == {"sampled"}


# The second opinion


@pytest.mark.parametrize(
    ("statement", "subject"),
    [
        ("T(a, b) >= min(a, b)", "product"),
        ("T(a, b) < 1", "frank"),
        ("T(a, b) == a * b", "generator:(1 - t)^2"),
        ("I(a, b) <= b or a <= b", "yager:2.5"),
        ("S(a, b) <= max(a, b)", tnorms.ordinal_sum((0, 0.5, "product"))),
    ],
)
def test_a_proof_that_numbers_contradict_is_an_error(monkeypatch, statement, subject):
    monkeypatch.setattr(tactics, "decide", lambda *_: Verdict("proved", steps=("a slip",)))
    with pytest.raises(RuntimeError, match=r"the prover proved .* it is false"):
        laws.decide(statement, subject)


def test_a_slip_in_a_property_or_a_refutation_is_no_verdict_either(monkeypatch):
    point = dict.fromkeys("ab", Fraction(1, 2))
    monkeypatch.setattr(tactics, "decide", lambda *_: Verdict("refuted", point=point))
    with pytest.raises(RuntimeError, match="it is true"):
        laws.decide("T(a, b) <= a", "product")
    monkeypatch.setattr(tactics, "decide", lambda *_: Verdict("proved", steps=("a slip",)))
    with pytest.raises(RuntimeError, match="it is false"):
        laws.classify("product")
    assert not laws.decide("T(a, 1) == a", WITH_CORNERS[2])
    assert not laws.decide("limit(T(1 - eps, a)) == a", "drastic")


def test_intervals_object_to_nothing_that_they_cannot_tell():
    root = (("T", Formula(Expression("sqrt(a * b) ** 2", ("a", "b")))),)
    assert values.counterexample(stated("T(a, b) == a * b"), root, ()) is None
    assert values.counterexample(stated("T(a, b) == a * b + 1e-15"), root, ()).is_exact


def test_a_number_in_an_operator_keeps_every_digit():
    result = laws.decide("T(a, b) == a*b", T="conjunction:a*b*0.99999999999999999999")
    assert result.method != "proved"
