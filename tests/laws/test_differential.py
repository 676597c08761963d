"""Verdicts on drawn statements about drawn operators, under drawn budgets, agree with mpmath."""

import itertools
import random
from collections import Counter
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from lattice_am import laws, tnorms
from lattice_am.laws.proving import budget
from lattice_am.laws.questions import statement_question
from tests.effort import SEARCH

mp = mpmath.MPContext()
mp.dps = 120
ROUNDING, BESIDE_ONE = mp.mpf(10) ** -25, 1 - mp.mpf(10) ** -70
POINTS = [mp.mpf(x) for x in (0, 1, 0.5, 0.25, 0.8125, 2**-9, 1 - 2**-9)]
FUNCTIONS = ("sqrt", "exp", "log", "sin", "tanh")

#: Each is made of formulas in a and b, and lies in [0, 1] or nearly.
OPERATORS = [
    "min(1, max(0, {}))",
    "min(1, abs({}) / ({}))",
    "a * b * exp(-abs({}) / ((1 - a) * (1 - b)))",
    "a * b / (a * b + abs({}) * (1 - a))",
    "a * b * (1 - b) / (1 - b) if {} < {} else min(a, b)",
    "max(0, a + b - 1 - p * (1 - a) * (1 - b))",
    "a * b / max(a, b, p)",
    "max(0, a**p + b**p - 1)**(1 / p)",
    "1 / (1 + ((1 / a - 1)**p + (1 / b - 1)**p)**(1 / p))",
    "min(a, b, sqrt((a - p)**2) + {})",
]
TERMS = ["T(a, b)", "T(b, a)", "T(a, a)", "T(a, 1)", "T(1, b)", "T(0, b)", "T(T(a, b), a)"]
BOUNDS = ["a", "b", "0", "1", "a * b", "min(a, b)", "a + b - 1", *TERMS]
PREMISES = ["", "", "a * b > 0 -> ", "a < b -> ", "max(a, b) == 1 -> ", "a + b > 1.75 -> "]


def formula(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "a", "b", "1", "2", "0.5", "(1 - a)", "(1 - b)"])
    form = rng.choice(
        ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "min({}, {})", "max({}, {})"] * 2
        + ["({} if {} < {} else {})", "abs({})", "({})**2", "({})**({})"]
        + [f"{name}({{}})" for name in FUNCTIONS]
    )
    return form.format(*(formula(rng, rng.randrange(depth)) for _ in range(4)))


def real(x):
    if not (isinstance(x := mp.mpmathify(x), mp.mpf) and mp.isfinite(x)):
        raise ArithmeticError
    return x


def value(text, **names):
    """Evaluate with mpmath; `None` if any part has no real value."""
    functions = {name: lambda x, name=name: real(getattr(mp, name)(real(x))) for name in FUNCTIONS}
    try:
        return real(eval(text.replace("0.5", "half"), functions | names | {"half": mp.mpf(0.5)}))
    except (ArithmeticError, TypeError):
        return None


def operator(text, p):
    """Return T as the manual defines it: the formula, and on the edges its floats or its limit."""

    def T(a, b):
        a, b = real(a), real(b)
        if not 0 <= min(a, b) <= max(a, b) <= 1 + ROUNDING:
            raise ArithmeticError
        if (found := value(text, a=a, b=b, p=p)) is not None or not {0, 1} & {a, b}:
            return found
        floats = {name: getattr(np, name) for name in FUNCTIONS}
        floats |= {name: np.float64(x) for name, x in {"a": a, "b": b, "p": p}.items()}
        with np.errstate(all="ignore"):
            if np.isfinite(found := eval(text, floats)):
                return mp.mpf(float(found))
        return value(text, a=min(a, BESIDE_ONE), b=min(b, BESIDE_ONE), p=p) if a * b else 0

    return T


def truth(premise, left, relation, right, T, a, b):
    """Return a statement's truth at a point, or `None` if rounding could decide it."""
    if premise and not eval(premise.removesuffix(" -> ")):
        return True
    x, y = (value(side, T=T, a=a, b=b) for side in (left, right))
    if x is None or y is None:
        return False
    is_close = abs(x - y) < (ROUNDING if 0 < min(a, b) <= max(a, b) < 1 else 1e-14)
    return None if is_close and x != y else eval(f"x {relation} y")


def as_mpf(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x.evalf(120))


def drawn_verdicts(seed, count):
    """Compare verdicts with mpmath, and yield the status of each."""
    rng = random.Random(seed)
    for _ in range(count):
        text = rng.choice(OPERATORS).format(*(formula(rng, rng.randrange(3)) for _ in range(2)))
        low, high = sorted(rng.choices([0.25, 0.5, 1, 2, 3], k=2))
        is_family = rng.random() < 0.3 and low < high
        sides = [rng.choice(TERMS), rng.choice([*BOUNDS, formula(rng, 2)])]
        if rng.random() < 0.25:
            sides = [formula(rng, 2), formula(rng, 3)]
        relation = rng.choice(["<=", "<=", ">=", ">=", "==", "<", "!="])
        parts = rng.choice(PREMISES), sides[0], relation, sides[1]
        statement, effort = "{}{} {} {}".format(*parts), rng.choice([1e-4, 1e-3, 0.01, 0.1, 0.1])
        try:
            T = laws.over_ranges(text, {"p": (low, high)})
            T = T if is_family else tnorms.from_formula(text, p=low)
            # The verdict alone, since a test of the floats would compile each operator.
            with budget.spending(budget.Budget(effort)):
                verdict = statement_question(statement, T).law.proof()
        except ValueError:  # A constant such as 1/0.
            continue
        about = text, low, high, is_family, statement, effort, verdict.point
        if verdict:
            for p in map(mp.mpf, (low, (low + 3 * high) / 4, high) if is_family else (low,)):
                for a, b in itertools.product(POINTS, repeat=2):
                    assert truth(*parts, operator(text, p), a, b) is not False, (about, a, b, p)
        elif verdict.status == "refuted" and verdict.has_point:
            point = {"a": Fraction(0), "b": Fraction(0), "p_T": Fraction(low)} | verdict.point
            a, b, p = (as_mpf(point[name]) for name in ("a", "b", "p_T"))
            # mpmath rounds a point such as 1/3, which may carry it across a tie.
            if all(x == mp.mpf(float(x)) for x in (a, b, p)):
                assert truth(*parts, operator(text, p), a, b) is not True, about
        yield verdict.status


@pytest.mark.parametrize("seed", range(3))
def test_every_verdict_agrees_with_mpmath(seed):
    counts = Counter(drawn_verdicts(seed, 60 * SEARCH))
    assert min(counts[status] for status in ("proved", "refuted", "unknown")) >= 5
