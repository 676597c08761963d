"""What a notebook shows is read back from its LaTeX, and compared with the definitions."""

import itertools
import json
import pickle
import re
from math import inf

import numpy as np
import pytest

import lattice_am as la
from lattice_am import algebra, tnorms
from lattice_am.formulas.expression import FUNCTIONS, parse
from lattice_am.memories import serialisation
from lattice_am.tnorms import implications, negations
from tests.definitions import mp, textbook

SPECIAL = {
    "hamacher": [0, 0.5, 1, 2, inf],
    "frank": [0, 0.5, 1, 2, inf],
    "yager": [0, 0.5, 1, 2, inf],
    "dombi": [0, 0.5, 1, 2, inf],
    "aczel-alsina": [0, 0.5, 1, 2, inf],
    "schweizer-sklar": [-inf, -1, 0, 1, 2, inf],
    "sugeno-weber": [-1, -0.5, 0, 1, inf],
    "dubois-prade": [0, 0.6, 1],
    "mayor-torrens": [0, 0.6, 1],
}
MEMBERS = [(name, p) for name in tnorms.names() for p in SPECIAL.get(name, [None])]
PAIRS = list(itertools.product(map(mp.mpf, [0.125, 0.3, 0.5, 0.875]), repeat=2))
FRANK = "log(1 + (p^a - 1)*(p^b - 1)/(p - 1)) / log(p)"

#: From LaTeX to Python, in this order.
READING = [
    (r"\\left\|", "abs("),
    (r"\\right\|", ")"),
    (r"\\left|\\right", ""),
    (r"\\log_\{(\w+)\}\(", r"log_to(\1,"),
    (r"_\{([\d,]+)\}", lambda match: "_" + match[1].replace(",", "_")),
    (r"(\w+)\^\{\(-1\)\}\(", r"inverse(\1,"),
    (r"(?<=[\w)}]) (?=[\w(]|\\(min|max|exp|log|sqrt|lambda))(?<!cases\} )(?<!\\\w\w )", "*"),
    (r"\\cdot[ *]", "*"),
    (r"(?<=\\text\{) and \}[ *]", "and} "),
    (r"\\begin\{cases\}", "("),
    (r"& \\text\{otherwise\} \\end\{cases\}", ")"),
    (r"& \\text\{if \}[ *]", "if "),
    (r"\\text\{and\}", "and"),
    (r"\\\\", "else"),
    (r"\\sup\\\{z : (.*?)\\\}", r"sup(lambda z: \1)"),
    (r"\\operatorname\{ar(\w+)\}|\\arc(\w+)", r"a\1\2"),
    (r"\\lambda", "λ"),
    (r"\\le\b", "<="),
    (r"\\ge\b", ">="),
    (" = ", " == "),
    (r"\^", "**"),
    (r"\}\{", ","),
    (r"\{", "("),
    (r"\}", ")"),
    (r"\\", ""),
]


def sup(holds):
    low, high = mp.zero, mp.one
    for _ in range(50):
        low, high = (z, high) if holds(z := (low + high) / 2) else (low, z)
    return low


def python_of(latex):
    for pattern, replacement in READING:
        latex = re.sub(pattern, replacement, latex)
    return latex


def read(shown, **given):
    """Return the operator that the first row of an object's display defines."""
    text = re.sub(r"\$|\\displaystyle | ?\\(begin|end)\{aligned\} ?", "", shown._repr_latex_())
    scope = {name: getattr(mp, name, abs) for name in FUNCTIONS} | {
        "frac": lambda x, y: x / y,
        "log_to": lambda base, x: mp.log(x, base),
        "inverse": lambda f, u: sup(lambda t: f(t) > u),
        "infty": mp.inf,
        "sup": sup,
    }
    for row in reversed(re.split(r" \\\\ (?=\S+\([\w, ]+\) &=)", text)):
        definition, *values = row.split(r",\quad ")
        head, right = re.split(" &?= ", definition, maxsplit=1)
        name, variables = python_of(head).rstrip(")").split("(")
        pairs = (python_of(value).split(" == ") for value in values if " = " in value)
        own = {key: mp.mpf(eval(value, scope)) for key, value in pairs}
        scope[name] = eval(f"lambda {variables}: {python_of(right)}", scope | own | given)
    return scope[name]


def assert_shows(shown, definition, pairs=PAIRS, **given):
    displayed = read(shown, **given)
    for point in pairs:
        assert abs(displayed(*point) - definition(*point)) < 1e-12, (shown._repr_latex_(), point)


def assert_shows_all(t, T, implies):
    def residuum(a, b):
        return 1 if a <= b else implies(a, b)

    assert_shows(t, T, [*PAIRS, (mp.one, mp.mpf(0.25))])
    for conorm in (t.conorm, t.dual):
        assert_shows(conorm, lambda a, b: 1 - T(1 - a, 1 - b), [*PAIRS, (mp.zero, mp.mpf(0.25))])
    if implies:
        assert_shows(t.residuum, residuum)
        assert_shows(t.coimplication, lambda a, b: 1 - residuum(1 - a, 1 - b))
    else:
        assert t.residuum._repr_latex_() is t.residuum_latex is None
    if t.generator:
        f = read(t.generator)
        assert_shows(t.generator, lambda x: t.generator(float(x)), {pair[:1] for pair in PAIRS})
        assert all(abs(f(T(a, b)) - f(a) - f(b)) < 1e-12 for a, b in PAIRS if T(a, b) > 0)


@pytest.mark.parametrize(("name", "p"), MEMBERS)
def test_every_member_of_the_catalogue_shows_its_definition(name, p):
    t, (T, implies) = tnorms.get(name if p is None else f"{name}:{p}"), textbook(name, p)
    assert_shows_all(t, T, implies)
    formula = parse(t.formula, "ab", [*t.params]).function_in(mp)
    assert all(abs(formula(*x, *map(mp.mpf, t.params.values())) - T(*x)) < 1e-12 for x in PAIRS)
    if p is not None:
        assert_shows(tnorms.lookup(name), T, p=mp.mpf(p))


@pytest.mark.parametrize("spec", ["frank:1", "schweizer-sklar:0", "sugeno-weber:inf"])
def test_a_limit_is_shown_by_itself(spec):
    t = tnorms.get(spec)
    assert (t.latex, t.residuum_latex) == ("a b", r"\frac{b}{a}")
    assert t.generator.equation.latex == r"-\log(t)"


@pytest.mark.parametrize(
    ("make", "name", "p"),
    [
        (lambda: tnorms.from_formula("a*b/(2-a-b+a*b)"), "einstein", None),
        (lambda: tnorms.from_generator("(1-t)^lambda", **{"lambda": 2}), "yager", 2),
        (lambda: tnorms.from_generator("(1 - t^p) / p", p=0), "product", None),
        (lambda: tnorms.ordinal_sum((0, 0.6, "generator:-log(t)")), "dubois-prade", 0.6),
        (
            lambda: tnorms.ordinal_sum((0, 0.75, tnorms.ordinal_sum((0, 0.8, "yager:1")))),
            "mayor-torrens",
            0.6,
        ),
    ],
)
def test_a_t_norm_of_your_own_shows_its_definition(make, name, p):
    assert_shows_all(make(), *textbook(name, p))


def test_each_summand_keeps_its_own_parameter_and_square():
    t = tnorms.ordinal_sum((0.1, 0.4, "yager:2"), (0.4, 0.9, "yager:3"))

    def glued(a, b):
        for low, width, p in ((0.1, 0.3, 2), (0.4, 0.5, 3)):
            if low <= min(a, b) and max(a, b) <= low + width:
                return low + width * textbook("yager", p)[0]((a - low) / width, (b - low) / width)
        return min(a, b)

    assert_shows(t, glued)
    assert_shows(t.residuum, lambda a, b: sup(lambda z: glued(a, z) <= b))


@pytest.mark.parametrize(
    ("spec", "T"),
    [
        ("kleene-dienes", lambda a, b: a if a + b > 1 else 0),
        ("uninorm", lambda a, b: max(a, b) if a + b > 1 else min(a, b)),
        ("a*b^2", lambda a, b: a * b * b),
        (
            "0 if a <= 0.3 and b <= 0.6 else min(a, b)",
            lambda a, b: 0 if a <= 0.3 and b <= 0.6 else min(a, b),
        ),
    ],
)
def test_a_conjunction_shows_itself_and_its_residuum(spec, T):
    c = la.get_algebra(spec)
    assert_shows(c, T)
    assert_shows(c.dual, lambda a, b: 1 - T(1 - a, 1 - b))
    assert_shows(c.residuum, lambda a, b: sup(lambda z: T(a, z) <= b))


def test_python_code_has_no_formula_but_its_residuum_has_a_definition():
    t = tnorms.from_function(lambda a, b: a * b)
    assert t._repr_latex_() is t.latex is None
    assert_shows(t.residuum, lambda a, b: min(1, b / a), T=lambda a, b: a * b)


@pytest.mark.parametrize(
    "implication",
    [
        *map(implications.get, implications.names()),
        implications.r_implication("product"),
        implications.sn_implication("yager:2", negations.sugeno(-0.5)),
        implications.ql_implication("product", negations.yager(3), "lukasiewicz"),
    ],
    ids=lambda implication: implication.name,
)
def test_an_implication_shows_what_it_computes(implication):
    assert_shows(implication, lambda a, b: implication(float(a), float(b)))


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - a) - -b * 2 * 3 / (a / b)",
        "(a^b)^2 + a^b^2 + (-a)^2 - a^-2 + (a / b)^(1 / (2 * a)) + 2 * (1 / 3) + 2 * 3^a",
        "1e-5 * a + 2.5e-3^b + abs(a - b) * sqrt(a)^3 + log(a)^2 * expm1(b) - log1p(a - b / 2)",
        "log2(a) / log10(b) + asinh(a) + acos(b) - tanh(a) + log(a, 3)",
        "2 - (a if 0.2 < a <= b and b > 0.4 else -b)",
    ],
)
def test_brackets_keep_the_meaning_of_any_formula(text):
    t, f = tnorms.from_formula(text), parse(text, "ab").function_in(mp)
    assert_shows(t, f)
    assert_shows(t.conorm, lambda a, b: 1 - f(1 - a, 1 - b))


def test_a_displayed_method_is_a_method_in_all_else():
    t = tnorms.get("product")
    assert t.residuum == t.residuum != t.conorm
    assert pickle.loads(pickle.dumps(t.residuum))(b=0.25, a=0.5) == 0.5
    assert repr(t.residuum) == "tnorms.get('product').residuum"


@pytest.mark.parametrize(
    ("formula", "name", "values"),
    [
        (FRANK, "frank", [0, 1, inf]),
        ("max(0, a^p + b^p - 1)^(1/p)", "schweizer-sklar", [-inf, 0, inf]),
        ("exp(-((-log(a))^p + (-log(b))^p)^(1/p))", "aczel-alsina", [0, inf]),
        ("max(0, (a + b - 1 + p*a*b) / (1 + p))", "sugeno-weber", [-1, inf]),
        ("a*b / (1 + (1 - a)*(1 - b) * expm1(p) / p)", "einstein", [0]),
    ],
)
def test_a_family_of_your_own_is_its_limit_where_its_formula_is_undefined(formula, name, values):
    family = tnorms.family("mine", formula=formula, params={"p": (-inf, inf)})
    for p in values:
        t, T = family(p), textbook(name, p)[0]
        assert_shows(t, T)
        assert all(abs(t.definition.expression(*map(float, x), p) - T(*x)) < 1e-12 for x in PAIRS)
        assert t.with_params(p=2).definition.expression == parse(formula, "ab", "p")


@pytest.mark.parametrize(("p", "limit"), [(1, "product"), (inf, "lukasiewicz")])
def test_a_limit_computes_and_is_saved(p, limit):
    t = tnorms.from_formula(FRANK, p=p)
    loaded = serialisation.from_data(
        json.loads(json.dumps(serialisation.to_data(t), allow_nan=False))
    )
    assert t == loaded == eval(repr(t)) == tnorms.get(t.spec) == pickle.loads(pickle.dumps(t))
    T, implies = textbook(limit)
    np.testing.assert_allclose(
        [loaded(0.75, 0.5), loaded.residuum(0.75, 0.5)], [T(0.75, 0.5), implies(0.75, 0.5)]
    )


def test_a_limit_is_taken_at_the_fraction_that_a_float_stands_for():
    t = tnorms.from_generator("(1 - t^(3*p - 1)) / (3*p - 1)", p=1 / 3)
    assert t(0.75, 0.5) == pytest.approx(0.75 * 0.5)


def test_a_limit_that_does_not_exist_is_not_made_up():
    with pytest.raises(ValueError, match="no limit"):
        algebra.from_formula("a * b * p", p=inf)
    # It differs from the product only in a narrow square.
    text = "0 if 0.701 < a < 0.702 and 0.701 < b < 0.702 else max(0, a^p + b^p - 1)^(1/p)"
    assert tnorms.from_formula(text, p=0).definition.expression(0.7015, 0.7015, 0) == 0
