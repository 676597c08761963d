"""The functions of the formula language, on unknown real numbers.

Z3 knows only polynomials. A root is a new unknown with its equation. A value of exp, log, sin or
asin is a new unknown of which Z3 is told only true things: that the function rises, and bounds if
the value is a constant. Sums of exponents and products under a logarithm are taken apart first, so
that the laws of exponents become identities between polynomials.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import sympy

from lattice_am.laws.proving.enclosures import INTERVALS, enclosure, rational_bounds
from lattice_am.laws.proving.polynomials import (
    Term,
    UndecidedError,
    cancelled,
    compared,
    factors,
    normal,
)
from lattice_am.laws.proving.reals import Real, UndefinedError

# Up to these sizes a whole power is a polynomial, and a power m/n a root. Others go through exp.
_HIGHEST_POWER, _HIGHEST_ROOT = 12, 3
# A tower of powers would take all the memory there is.
_LARGEST_BASE = 2**4096
# In a path's memo: for each infinitesimal h whose logarithm has been taken, h under −1 / log h.
_LOGARITHMS = "logarithms"
_LARGEST_ARGUMENT = 10**100
# Relating two points of a graph costs SymPy about as much as this work costs Z3.
_WORK_OF_A_PAIR = 4000


def unknown_value(text: str, x: Real, on_intervals: Callable[[Any], Any]) -> Real:
    """Return an unknown for a value at x, such as "log({})", enclosed if x is a constant."""
    interval = enclosure(x.term, x.path.enclosures)
    try:
        is_moderate = interval is not None and abs(interval).b < _LARGEST_ARGUMENT
        image = on_intervals(interval) if is_moderate else None
    except ValueError:  # The interval reaches outside the function's domain.
        image = None
    if not isinstance(image, INTERVALS.mpf):
        return x.unknown(is_image=True).standing_for(text, x)
    value = x.unknown(*rational_bounds(image) or (), is_image=True)
    x.path.enclosures[value.term] = image
    return value.standing_for(f"{text}, with bounds from interval arithmetic", x)


class Graph:
    """The points met so far on the graph of a strictly rising function."""

    def __init__(self, on: Real, name: str, *points: tuple[Any, Any]) -> None:
        self._on = on
        known = {normal(on.of(x).term): normal(on.of(y).term) for x, y in points}
        self._points: dict[Term, Term] = on.path.memo.setdefault(name, known)

    def image(self, x: Real) -> Real | None:
        """Return the value at x, if x has been met."""
        y = self._points.get(normal(x.term))
        return None if y is None else self._on.of(y)

    def preimage(self, y: Real) -> Real | None:
        """Return the argument that gave y, if y has been met."""
        return next((y.of(x) for x, v in self._points.items() if v == normal(y.term)), None)

    def add(self, x: Real, y: Real) -> None:
        """Add a point, and tell Z3 that it is in order with each of the others."""
        if normal(x.term) in self._points:
            return
        constants = x.path.enclosures.keys()
        for other_x, other_y in self._points.items():
            run, rise = x.term - other_x, y.term - other_y
            # Between constants, the enclosures say more.
            if not run.free_symbols | rise.free_symbols <= constants:
                x.path.solver.charge(_WORK_OF_A_PAIR)
                x.path.hint(*(f"(= {compared(run, r)} {compared(rise, r)})" for r in "<>"))
        self._points[normal(x.term)] = normal(y.term)


def rising(
    function: Callable[[Real], Real],
    slope: Callable[[Real], Real],
    x: Real,
    ends: dict[float, float],
    name: Any = None,
) -> Real:
    """Apply a continuous, strictly rising function to a number that may hold infinitesimals.

    Args:
        function: The function, on numbers that hold none.
        slope: Its derivative on those, which raises `UndefinedError` where there is none.
        x: The number.
        ends: Its limits at the open ends of its domain.
        name: Tells it from other functions, if `function` is made anew for each call.
    """
    key = name or function, normal(x.term)
    if key not in x.path.memo:
        centre = x.limit()
        value: Real | None
        if isinstance(centre, float):
            value = _beside(x, ends[centre], -1 if centre > 0 else 1)
        elif x.is_standard:
            value = function(centre)
        elif 0 in ends and centre == 0:
            value = _beside(x, ends[0], 1)
        else:
            target = rising(function, slope, centre, {}, name)
            value = _along_slope(slope, x, centre, target) if x.path.uses_slopes else None
            if value is None:
                value = _beside(x, target, 1 if x > centre else -1 if x < centre else 0)
        x.path.memo[key] = value
    result: Real = x.path.memo[key]
    return result


def _beside(on: Real, target: Real | float, side: int) -> Real:
    """Return a number that tends to a target from one side."""
    step = side * on.infinitesimal()
    return -1 / step if isinstance(target, float) and math.isinf(target) else step + target


def _along_slope(slope: Callable[[Real], Real], x: Real, centre: Real, target: Real) -> Real | None:
    """Return f(c) + (x − c)(f′(c) + η), where η tends to 0 from a side that is not known."""
    try:
        return target + (x - centre) * (slope(centre) + x.infinitesimal() - x.infinitesimal())
    except UndefinedError:
        return None


def _exp_graph(on: Real) -> Graph:
    return Graph(on, "exp", (0, 1))


def _is_algebraic(exponent: Term) -> bool:
    if not exponent.is_Rational:
        return False
    highest = _HIGHEST_POWER if exponent.is_Integer else _HIGHEST_ROOT
    return bool(max(abs(exponent.p), exponent.q) <= highest)


def _algebraic_power(x: Real, exponent: Term) -> Real:
    if any(max(abs(n.p), n.q) > _LARGEST_BASE for n in x.term.atoms(sympy.Rational)):
        raise UndecidedError
    whole = x.of(_root(x, exponent.q).term ** abs(exponent.p))
    return whole if exponent >= 0 else 1 / whole


def power(x: Real, y: Real) -> Real:
    """Return xʸ. As in floats, 0⁰ is 1, and a negative x needs a whole y."""
    exponent = normal(y.term)
    if _is_algebraic(exponent) and _exp_graph(x).preimage(x) is None:
        return _algebraic_power(x, exponent)
    if x > 0:
        return exp(y * log(x))
    if x == 0 and y >= 0:
        return x.of(1 if y == 0 else 0)
    if x == 0 or (exponent.is_Rational and not exponent.is_Integer):
        raise UndefinedError
    if exponent.is_Integer:
        return power(-x, y) * (-1 if exponent.is_odd else 1)
    raise UndecidedError


def _root(x: Real, degree: int) -> Real:
    def root(x: Real) -> Real:
        if x.term.is_Rational and (exact := sympy.root(x.term, degree)).is_Rational:
            return x.of(exact)
        exponent = INTERVALS.mpf(1) / degree
        value = unknown_value(f"({{}})^(1/{degree})", x, lambda interval: interval**exponent)
        x.path.has_sign(value.term, frozenset({0, 1}), given=True)
        x.path.know(compared(value.term**degree - x.term, "="))
        return value

    def slope(x: Real) -> Real:
        return _root(x, degree) / (degree * x)

    if degree > 1 and x < 0:
        raise UndefinedError
    return x if degree == 1 else rising(root, slope, x, {math.inf: math.inf}, ("root", degree))


def exp(x: Real) -> Real:
    """Return eˣ."""
    for reciprocal, small in x.path.memo.get(_LOGARITHMS, {}).copy().items():
        # exp(c log h + rest) is hᶜ exp(rest).
        times = -(x * reciprocal).limit([reciprocal])
        if isinstance(times, Real) and times.is_standard and normal(times.term) != 0:
            rest = x + times / reciprocal
            if not normal(rest.term).has(reciprocal):
                return _power_of_infinitesimal(small, times) * exp(rest)
    return rising(_exp, exp, x, {-math.inf: 0, math.inf: math.inf})


def _power_of_infinitesimal(small: Real, times: Real) -> Real:
    if _is_algebraic(exponent := normal(times.term)) and exponent.is_Integer:
        return _algebraic_power(small, exponent)
    if times <= 0:
        return small.of(1) if times == 0 else 1 / _power_of_infinitesimal(small, -times)
    if (key := ("power", small.term, exponent)) not in small.path.memo:
        small.path.memo[key] = value = small.infinitesimal()
        small.path.memo["log", value.term] = times * _log_of_infinitesimal(small)
    return small.of(small.path.memo[key])


def _log_of_infinitesimal(small: Real) -> Real:
    if (key := ("log", small.term)) not in small.path.memo:
        reciprocal = small.infinitesimal()
        small.path.memo.setdefault(_LOGARITHMS, {})[reciprocal.term] = small
        small.path.memo[key] = -1 / reciprocal
    return small.of(small.path.memo[key])


def _exp(x: Real) -> Real:
    graph = _exp_graph(x)
    if (known := graph.image(x)) is not None:
        return known
    numerator, denominator = cancelled(x.term)
    value = x.of(1)
    for monomial in sympy.Add.make_args(numerator):
        times, rest = normal(monomial / denominator).as_coeff_Mul()
        if not (_is_algebraic(times) and (times.is_Integer or graph.image(x.of(rest)) is not None)):
            times, rest = sympy.sign(times), abs(times) * rest
        if (base := graph.image(x.of(rest))) is None:
            base = unknown_value("exp({})", x.of(rest), INTERVALS.exp)
            x.path.has_sign(base.term, frozenset({1}), given=True)
            graph.add(x.of(rest), base)
        value *= _algebraic_power(base, times)
    if numerator.is_Add:
        graph.add(x, value)
    return value


def log(x: Real) -> Real:
    """Return the natural logarithm."""
    if x <= 0:
        raise UndefinedError
    for small, times in x.infinitesimal_factors() if x.path.uses_slopes else ():
        return times * _log_of_infinitesimal(small) + log(x / x.of(small.term**times))
    return rising(_log, lambda x: 1 / x, x, {0: -math.inf, math.inf: math.inf})


def _log(x: Real) -> Real:
    graph = _exp_graph(x)
    if (known := graph.preimage(x)) is not None:
        return known
    value = x.of(0)
    for factor, times in factors(x.term):
        size = abs(x.of(factor))
        if (part := graph.preimage(size)) is None:
            graph.add(part := unknown_value("log({})", size, INTERVALS.log), size)
        value += times * part
    graph.add(value, x)
    return value


def pi(on: Real) -> Real:
    """Return π on the path of some number."""
    if "pi" not in on.path.memo:
        on.path.memo["pi"] = unknown_value("pi", on.of(0), lambda _: +INTERVALS.pi)
    value: Real = on.path.memo["pi"]
    return value


def _sine_graph(on: Real) -> Graph:
    return Graph(on, "sin", (0, 0), (pi(on) / 2, 1), (-pi(on) / 2, -1))


def _sin(x: Real) -> Real:
    if (value := _sine_graph(x).image(x)) is None:
        _sine_graph(x).add(x, value := unknown_value("sin({})", x, INTERVALS.sin))
    return value


def sin(x: Real) -> Real:
    """Return the sine, within three quarter turns of 0."""
    if x < 0:
        return -sin(-x)
    if x > 3 * pi(x) / 2:
        raise UndecidedError
    return sin(pi(x) - x) if x > pi(x) / 2 else rising(_sin, _cos, x, {})


def _cos(x: Real) -> Real:
    return sin(pi(x) / 2 - x)


def _asin(y: Real) -> Real:
    if (value := _sine_graph(y).preimage(y)) is None:
        value = (y + pi(y)).unknown(is_image=True).standing_for("asin({})", y)
        _sine_graph(y).add(value, y)
    return value


def asin(y: Real) -> Real:
    """Return the inverse sine."""
    if y < 0:
        return -asin(-y)
    if y > 1:
        raise UndefinedError
    return rising(_asin, lambda y: 1 / _root(1 - y * y, 2), y, {})


CONSTANTS: dict[str, Callable[[Real], Real]] = {"pi": pi} | dict.fromkeys(
    "eE", lambda on: exp(on.of(1))
)
FUNCTIONS: dict[str, Callable[..., Real]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": power,
    "min": min,
    "max": max,
    "abs": abs,
    "sqrt": lambda x: _root(x, 2),
    "exp": exp,
    "expm1": lambda x: exp(x) - 1,
    "log": log,
    "log1p": lambda x: log(1 + x),
    "log2": lambda x: log(x) / log(x.of(2)),
    "log10": lambda x: log(x) / log(x.of(10)),
    "sin": sin,
    "cos": _cos,
    "tan": lambda x: sin(x) / _cos(x),
    "asin": asin,
    "acos": lambda y: pi(y) / 2 - asin(y),
    "atan": lambda y: asin(y / _root(1 + y * y, 2)),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1),
    "asinh": lambda y: log(y + _root(y * y + 1, 2)),
    "acosh": lambda y: log(y + _root(y * y - 1, 2)),
    "atanh": lambda y: log((1 + y) / (1 - y)) / 2,
}
