import contextlib
import itertools

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lattice_am import TooLargeError
from lattice_am.formulas.expression import parse
from lattice_am.formulas.statements import parse_statement
from tests.effort import SEARCH


@pytest.mark.parametrize(
    "text",
    [
        "max(0, a**2 + b**2 - 1)",
        "Max(0, x^2 + y^2 - 1)",
        "\ufeff T(a, b) = MAX{0, a² + b² − 1}\r\n",
        "max[0, a·a + pow(b, 2) – 1]",
        "a^2+b^2-1 if a^2+b^2 ≥ 1 else 0",
        "Piecewise((0, a*a + b*b < 1), (a*a + b*b - 1, True))",
    ],
)
def test_formulas_are_read_as_people_type_them(text):
    assert parse(text, "ab")([0.75, 0.5], [1, 0.5]).tolist() == [0.5625, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ab", "write products with"),
        ("2a", "write products with"),
        ("a(1-b)", "write products with"),
        ("a*b*p", "as in p=2"),
        ("max(0, a+b-1", "brackets"),
        ("", "cannot read"),
        ("a*b/0,5", "cannot contain"),
        ("a.real", "cannot contain"),
        ("open('made', 'w')", "not known"),
        ("__import__('os').getcwd()", "cannot contain"),
        ("(lambda: a)()", "cannot contain"),
        ("'a'", "real numbers"),
        ("a if b else 0", "comparison"),
    ],
)
def test_anything_else_is_refused_with_a_reason(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text, "ab")


@pytest.mark.parametrize(
    "text",
    ["9**9**9", "a*9^9^9^9", "exp(exp(exp(9)))", "1e999*a", "a+" * 2000 + "b", "-" * 100 + "a"],
)
def test_a_formula_past_a_limit_is_refused(text):
    with pytest.raises(TooLargeError):
        parse(text, "ab")


TOKENS = [*"abxp019+-*/^(),<.'j", ".5", "1e308", "pi", "==", "if", "else", "and", "min(", "exp("]


@settings(max_examples=600 * SEARCH)
@given(st.text(max_size=30) | st.lists(st.sampled_from(TOKENS), max_size=12).map(" ".join))
def test_any_text_gives_a_formula_or_a_value_error(text):
    formula = None
    with contextlib.suppress(ValueError):
        formula = parse(text, "ab", "p")
    if formula is not None:
        assert parse(formula.text, "ab", "p") == formula
        assert isinstance(formula(0.5, 0.25, 2), float)


@settings(max_examples=100 * SEARCH)
@given(
    st.recursive(
        st.sampled_from(["a", "b", "2", "0.5"]),
        lambda inner: st.tuples(
            st.sampled_from(["({}+{})", "({}-{})", "{}*{}", "-{}*{}", "min({},{})", "max({},{})"]),
            inner,
            inner,
        ).map(lambda parts: parts[0].format(*parts[1:])),
        max_leaves=10,
    )
)
def test_a_formula_computes_what_python_would(text):
    assert parse(text, "ab")(0.3, 0.7) == eval(text, {"a": 0.3, "b": 0.7})


@pytest.mark.parametrize("stem", ["cot", "sec", "csc", "coth", "sech", "csch"])
def test_the_reciprocal_functions_and_their_inverses_agree_with_mpmath(stem):
    for typed, name in ((stem, stem), *((prefix + stem, f"a{stem}") for prefix in ("a", "arc"))):
        formula = parse(f"{typed}(x - 1)", "t")
        assert parse(formula.text, "t") == formula
        for x in (-3, -0.25, 0.5, 1.25, 40, *[0] * (name == "acot")):
            if isinstance(expected := getattr(mpmath, name)(x), mpmath.mpf):
                assert formula(x + 1) == pytest.approx(float(expected), 1e-14)


def test_acot_has_a_value_at_a_constant_zero():
    assert parse("acot(0) + acot(1 - 1)", "t")(0.5) == pytest.approx(float(mpmath.pi), 1e-15)


def test_what_doubles_when_it_is_written_out_is_refused_before_it_grows():
    with pytest.raises(TooLargeError):
        parse("cot(" * 50 + "a" + ")" * 50, "ab")
    with pytest.raises(TooLargeError):
        parse_statement("(a < b <-> " * 50 + "a < b" + ")" * 50, {})


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("P -> Q -> R", lambda p, q, r: p <= (q <= r)),
        ("(P -> Q) -> R", lambda p, q, r: (p <= q) <= r),
        ("P or Q => not R", lambda p, q, r: (p or q) <= (not r)),
        ("not (P → Q) and R", lambda p, q, r: p > q and r),
        ("P <-> Q and R", lambda p, q, r: p == (q and r)),
        ("P -> Q <=> R", lambda p, q, r: (p <= q) == r),
        ("P ↔ Q -> R", lambda p, q, r: p == (q <= r)),
        ("P -> [Q ⇔ R]", lambda p, q, r: p <= (q == r)),
        ("(P<->Q)<->R", lambda p, q, r: (p == q) == r),
        ("(1 if (P -> Q) else 0) == c", lambda p, q, r: (p <= q) == r),
    ],
)
def test_arrows_have_their_truth_tables_and_bind_as_in_logic(text, meaning):
    typed = text.replace("P", "a = 1").replace("Q", "b > 0").replace("R", "c >= 1")
    statement = parse_statement(typed, {})
    assert statement.variables == ("a", "b", "c")
    for row in itertools.product((0, 1), repeat=3):
        assert eval(statement.text, dict(zip("abc", row, strict=True))) == meaning(*row)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a < b <-> b > a <-> a != b", "brackets around each pair"),
        ("(a -> b) == 1", "the residuum is I"),
        ("min(a <-> b) == 1", "the residuum is I"),
        ("a -> b", "must be a comparison"),
        ("a < b ->", "cannot read"),
    ],
)
def test_an_arrow_out_of_place_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse_statement(text, {})
