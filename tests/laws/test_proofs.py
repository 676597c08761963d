"""Axioms are proved or refuted for formulas, generators, sums and families; theorems follow."""

import copy
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

from lattice_am import algebra, laws, tnorms
from lattice_am.formulas.expression import parse
from lattice_am.laws.proving import generators, memories
from lattice_am.laws.proving.definitions import Formula
from lattice_am.laws.proving.ranges import Range
from lattice_am.tnorms import implications
from lattice_am.tnorms.catalogue import ENTRIES

AMH = "a*b / (1 - p*(1 - a)*(1 - b))"


def axioms(subject):
    return laws.check(subject, theorems=False, sample=False)


def is_all_proved(report):
    return {result.method for result in report if result.status != "not applicable"} == {"proved"}


@pytest.mark.parametrize("name", sorted(ENTRIES.keys() - {"drastic"}))
def test_the_axioms_of_the_catalogue_are_proved_for_every_parameter(name):
    report = axioms(name)
    assert is_all_proved(report), report
    assert ("drastic" in report.subject) == any(
        not limit.is_residuated for limit in ENTRIES[name].limits.values()
    )


def test_the_drastic_t_norm_is_proved_one_and_refuted_left_continuous():
    report = axioms("drastic")
    assert report["associativity"].method == report["monotonicity"].method == "proved"
    assert report["left-continuity"].method == "refuted"


@pytest.mark.parametrize(
    "make",
    [
        lambda: "max(0, 1 - sqrt((1 - a)^2 + (1 - b)^2))",
        lambda: "min(a, b) if sqrt(a) + sqrt(b) > 1 else 0",
        lambda: "generator:cos(pi * t / 2)",
        lambda: "conjunction:a*b / (a*b + (1 - a)*(1 - b))",
        lambda: "conjunction:a * b^2",
        lambda: "uninorm",
        lambda: tnorms.ordinal_sum((0, 0.3, "yager:2.5"), (0.3, 0.8, "nilpotent-minimum")),
        lambda: tnorms.family("amh", formula=AMH, params={"p": (-1, 1)}),
        lambda: tnorms.family("power", generator="1 - t^s", params={"s": (0.1, math.inf)}),
        lambda: algebra.family("scaled", formula="min(1, a * b / c)", params={"c": (0.2, 0.8)}),
    ],
)
def test_the_axioms_of_an_operator_of_ones_own_are_proved(make):
    report = axioms(make())
    assert is_all_proved(report), report


@pytest.mark.parametrize(
    ("formula", "law", "kind"),
    [
        ("0 if 0.7<=a<=0.71 and 0.7<=b<=0.71 else a*b", "monotonicity", float),
        ("0 if max(a,b) < 1/3 else min(a,b)", "left-continuity", Fraction),
        ("min(a,b) if a**2+b**2>=1 else 0", "left-continuity", float),
        ("0 if max(a,b)^2 < 1/2 else min(a,b)", "left-continuity", sympy.Expr),
        ("a*b*(1 + 1e-8) if 0.5<a<0.5001 and 0.5<b<0.5001 else a*b", "monotonicity", Fraction),
    ],
)
def test_a_narrow_fault_is_refuted_at_a_point_that_replays(formula, law, kind):
    result = axioms(formula)[law]
    assert (result.status, result.method) == ("failed", "refuted")
    assert isinstance(result.counterexample["w"], kind)
    pasted = eval(repr(result.counterexample), {"Fraction": Fraction, "sympy": sympy})
    assert not laws.holds(law, formula, **pasted)
    assert laws.holds(law, "product", **pasted)


def test_a_function_is_sampled_at_its_breakpoints_and_never_proved():
    def dented(a, b):
        return 0.0 if 0.7 <= a <= 0.701 and 0.7 <= b <= 0.701 else a * b

    report = laws.check(dented, theorems=False, examples=5)
    assert report["commutativity"].method == "sampled"
    v, w, a = report["monotonicity"].counterexample.values()
    assert v <= w
    assert dented(v, a) > dented(w, a)


def test_rounding_across_a_jump_does_not_fail_the_rotated_product():
    rotated = (
        "0 if a + b <= 1 else 2*(a - 0.5)*(b - 0.5) + 0.5 if min(a, b) > 0.5 "
        "else (a + b - 1) / (2*max(a, b) - 1)"
    )
    assert is_all_proved(laws.check(rotated, theorems=False))


def test_a_family_is_refuted_where_its_range_is_too_wide():
    family = tnorms.family("amh", formula=AMH, params={"p": (-1, 1.5)})
    case = axioms(family)["closure"].counterexample
    p, w, a = case.values()
    assert p > 1
    assert not 0 <= w * a / (1 - p * (1 - w) * (1 - a)) <= 1
    assert not laws.holds("closure", family, **case)
    assert laws.holds("closure", family, **case | {"p": 0.5})


def test_a_family_of_functions_is_sampled_across_its_range():
    def amh(a, b, p):
        return a * b / (1 - p * (1 - a) * (1 - b))

    family = tnorms.family("amh", function=amh, params={"p": (-1, 1.5)})
    report = laws.check(family, theorems=False, examples=2)
    assert report["closure"].counterexample["p"] == 1.5


def test_a_value_that_gives_no_member_fails_the_family():
    family = tnorms.family("power", generator="1 - t^p", params={"p": (0, 3)})
    assert axioms(family)["members"].counterexample == {"p": 0}
    assert [laws.holds("members", family, p=p) for p in (0, 1)] == [False, True]


def test_a_family_is_proved_across_a_value_where_its_member_is_a_limit():
    family = tnorms.family("power", generator="(1 - t^p) / p", params={"p": (-1, 1)})
    assert is_all_proved(report := axioms(family)), report
    assert laws.holds("generator", family, p=0, s=Fraction(1, 4), t=Fraction(1, 2))


def test_a_limit_in_one_of_two_parameters_does_not_fail_the_generator():
    ranges = {"p": (0, 1), "q": (1, 2)}
    family = tnorms.family("power", generator="q * (1 - t^p) / p", params=ranges)
    assert laws.check(family, theorems=False, sample=False, examples=1).ok


def test_the_limit_at_a_typical_value_is_not_taken_for_the_whole_family():
    # At p = 2 this is the product, and above that it is nilpotent.
    family = tnorms.family("power", generator="(1 - t^(p - 2)) / (p - 2)", params={"p": (1, 4)})
    result = laws.decide("a > 0 and b > 0 -> T(a, b) > 0", family)
    assert (result.method, result.where) == ("refuted", "p in [1, 2]")


def test_what_only_some_members_claim_is_not_asked_of_a_family():
    report = axioms(algebra.family("powers", formula="a^2 * b^p", params={"p": (1, 3)}))
    assert report.ok
    assert report["commutativity"].status == "not applicable"


def test_a_proved_formula_still_fails_if_its_compiled_code_does():
    class Miscompiled(type(tnorms.get("product"))):
        def product(self, w, a):
            return np.asarray(w) * a * 0.999

    t = copy.copy(tnorms.get("product"))
    t.__class__ = Miscompiled
    result = laws.check(t, theorems=False, examples=2)["unit"]
    assert (result.status, result.method) == ("failed", None)
    assert "in exact arithmetic it is proved" in result.proof


YAGER = "max(0, 1 - ((1 - a)^p + (1 - b)^p)^(1/p))"


@pytest.mark.parametrize(
    ("formula", "generator", "low", "is_proved"),
    [
        (YAGER, "(1 - t)^p", 0, True),
        (YAGER, "(1 - t)^p", -1, False),
        (YAGER, "1 - t^p", 0, False),
        (YAGER, "-(1 - t)^p", 0, False),
        (YAGER, "(1 - t)^p + (1 if t < 0.001 else 0)", 0, False),
        (YAGER.replace("max(0,", "max(0.001 * a * b,"), "(1 - t)^p", 0, False),
        (YAGER.replace("1/p", "1.000001/p"), "(1 - t)^p", 0, False),
        (f"0 if a < 0.001 else {YAGER}", "(1 - t)^p", 0, False),
        (f"1 if a + b == 0 else {YAGER}", "(1 - t)^p", 0, False),
    ],
)
def test_a_generator_serves_only_its_own_formula_on_its_own_range(
    formula, generator, low, is_proved
):
    T = Formula(parse(formula, "ab", "p"), (("p", "p_T"),), True, (parse(generator, "t", "p"),))
    region = (("p_T", Range(low, math.inf, False, False)),)
    assert bool(generators.generators(T, region)) == is_proved


@pytest.mark.parametrize(
    "text",
    ["1 - t if t > 0.5 else 2 - t", "min(1 - t, 0.999)", "1.001 - t", "abs(t - 0.001) * (1 - t)"],
)
def test_a_generator_with_a_jump_a_flat_or_a_dip_is_refuted(text):
    assert generators.is_generator(Formula(parse(text, "t")), (), refute=True).status == "refuted"


@pytest.mark.parametrize("name", memories.PROOFS)
def test_a_theorem_follows_from_its_hypotheses_and_not_from_fewer(name):
    hypotheses = memories.PROOFS[name][0]
    assert memories.follows(name, hypotheses)
    fewer = itertools.combinations(hypotheses, len(hypotheses) - 1)
    assert not any(memories.follows(name, others) for others in fewer)


def test_a_theorem_is_inherited_only_with_its_hypotheses():
    report = laws.check("kleene-dienes", examples=2)
    assert report["optimal recording"].method == "proved"
    assert report["inclusion"].status == "not applicable"
    assert laws.check("max-plus", examples=2)["inclusion"].method == "sampled"
    assert laws.check(algebra.LukasiewiczChain(3), examples=2)["one step"].method == "proved"


@pytest.mark.parametrize("name", implications.names())
def test_the_formula_of_a_named_implication_is_what_it_computes(name):
    a, b = np.meshgrid(np.arange(17) / 16, np.arange(17) / 16)
    expected = parse(implications.get(name).equation.formula, "ab")(a, b)
    np.testing.assert_allclose(implications.get(name)(a, b), expected, atol=1e-15)
    assert is_all_proved(laws.check(implications.get(name)))


def test_an_implication_does_not_borrow_the_proof_of_its_name():
    impostor = implications.Implication("godel", lambda a, b: 1 - a + a * b)
    assert {result.method for result in laws.check(impostor)} == {"sampled"}
