"""A second opinion on a proof: trying the statement on numbers, with no part of the prover.

Numbers are fractions for as long as they can be, and then intervals that round outwards. A
comparison that the intervals cannot tell gets the benefit of the doubt.
"""

import ast
import math
import operator
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

import mpmath
import numpy as np

from lattice_am.algebra.display.equations import COMPARISONS
from lattice_am.formulas.corners import on_floats
from lattice_am.formulas.interpreter import Interpreter
from lattice_am.formulas.statements import BOTTOM, EPS, TOP, Statement
from lattice_am.laws.proving.claims import used_by
from lattice_am.laws.proving.constructions import Generated, OrdinalSum, Residuum
from lattice_am.laws.proving.definitions import Definition, Formula, Meanings
from lattice_am.laws.proving.ranges import Region
from lattice_am.laws.proving.verdicts import Point

_IV = mpmath.MPIntervalContext()
_IV.prec = 80
_CONSTANTS = {BOTTOM: 0, TOP: 1, "pi": +_IV.pi, "e": +_IV.e, "E": +_IV.e}
#: How many points are tried, and how many values of formulas they may take together.
_POINTS, _MOST_VALUES = 48, 200
_HALVINGS, _MOST_BITS, _LARGEST = 16, 2**15, 10**6
# What stands for `eps`, which is then below every float; and how near a limit is taken to be.
_TINY, _CLOSE = Fraction(1, 2**1100), Fraction(1, 10**7)


class _UnsureError(Exception):
    """The intervals are too wide to tell, or the numbers too large."""


class _NoValueError(ArithmeticError):
    """An operation has no real value."""


def _interval(x: Any) -> Any:
    return _quotient(x.numerator, x.denominator) if isinstance(x, Fraction | int) else x


@lru_cache(maxsize=2**10)
def _quotient(numerator: int, denominator: int) -> Any:
    return _IV.mpf(numerator) / denominator


def _between(low: Any, high: Any) -> Any:
    return low if low is high else _IV.mpf([_interval(low).a, _interval(high).b])


def _arithmetic(operation: Callable[..., Any], x: Any, y: Any) -> Any:
    if operation is operator.truediv and _sign(y) == 0:
        raise _NoValueError
    if isinstance(x, Fraction | int) and isinstance(y, Fraction | int):
        return operation(Fraction(x), y)
    return operation(_interval(x), _interval(y))


_add, _subtract, _multiply, _divide = (
    partial(_arithmetic, operation)
    for operation in (operator.add, operator.sub, operator.mul, operator.truediv)
)


def _sign(x: Any, less: Any = 0) -> int:
    if isinstance(x, Fraction | int) and isinstance(less, Fraction | int):
        return (x > less) - (x < less)
    difference = _subtract(x, less)
    low, high = map(mpmath.libmp.mpf_sign, difference._mpi_)
    if low != high:
        raise _UnsureError
    return int(low)


def _extreme(pick: Callable[..., Any], x: Any, y: Any) -> Any:
    try:
        return x if pick(sign := _sign(x, y), 0) == sign else y
    except _UnsureError:
        x, y = _interval(x), _interval(y)
        return _between(pick(x.a, y.a), pick(x.b, y.b))


def _on_intervals(name: str, x: Any) -> Any:
    if name == "log" and _sign(x) <= 0:
        raise _NoValueError
    if name != "log" and not abs(_interval(x)).b < _LARGEST:
        raise _UnsureError
    return getattr(_IV, name)(_interval(x))


_exp, _log, _sin, _cos = (partial(_on_intervals, name) for name in ("exp", "log", "sin", "cos"))


def _power(x: Any, y: Any) -> Any:
    if not isinstance(y, Fraction) and y.a == y.b and _IV.isint(y) and abs(y) < _LARGEST:
        y = Fraction(int(y))
    if isinstance(y, Fraction) and y.denominator == 1:
        bits = x.denominator.bit_length() + x.numerator.bit_length() if type(x) is Fraction else 1
        if bits * abs(y) > _MOST_BITS:
            raise _UnsureError
        return _divide(1, _power(x, -y)) if y < 0 else x**y.numerator
    if _sign(x) == 0 and _sign(y) > 0:
        return Fraction(0)
    if _sign(x) < 0 and not isinstance(y, Fraction):
        raise _UnsureError
    return _exp(_multiply(y, _log(x)))


def _sqrt(x: Any) -> Any:
    return _power(x, Fraction(1, 2))


def _asin(y: Any) -> Any:
    return _IV.atan2(_interval(y), _interval(_sqrt(_subtract(1, _power(y, Fraction(2))))))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": _add,
    "-": _subtract,
    "*": _multiply,
    "/": _divide,
    "**": _power,
    "abs": abs,
    "sqrt": _sqrt,
    "exp": _exp,
    "log": _log,
    "sin": _sin,
    "cos": _cos,
    "asin": _asin,
    "min": lambda *xs: reduce(partial(_extreme, min), xs),
    "max": lambda *xs: reduce(partial(_extreme, max), xs),
    "expm1": lambda x: _exp(x) - 1,
    "log1p": lambda x: _log(x + 1),
    "log2": lambda x: _log(x) / _log(2),
    "log10": lambda x: _log(x) / _log(10),
    "tan": lambda x: _divide(_sin(x), _cos(x)),
    "acos": lambda y: _IV.pi / 2 - _asin(y),
    "atan": lambda y: _IV.atan2(_interval(y), 1),
    "sinh": lambda x: (_exp(x) - _exp(-x)) / 2,
    "cosh": lambda x: (_exp(x) + _exp(-x)) / 2,
    "tanh": lambda x: 1 - 2 / (_exp(2 * x) + 1),
    "asinh": lambda y: _log(_add(y, _sqrt(y**2 + 1))),
    "acosh": lambda y: _log(_add(y, _sqrt(y**2 - 1))),
    "atanh": lambda y: _log(_divide(1 + y, 1 - y)) / 2,
}


class _OnNumbers(Interpreter):
    """Evaluates with a value or a function for each name; `doubt` answers what cannot be told."""

    def __init__(self, names: Mapping[str, Any], doubt: bool | None = None) -> None:
        self._names = {**_CONSTANTS, **names}
        self._doubt = doubt

    def constant(self, value: Any) -> Fraction:
        return Fraction(value if isinstance(value, int) else repr(value))

    def value(self, name: str) -> Any:
        value = self._names[name]
        return Fraction(value) if isinstance(value, int) else value

    def function(self, name: str) -> Callable[..., Any]:
        own = self._names.get(name)
        return own if isinstance(own, partial) else _FUNCTIONS[name]

    def choose(self, test: ast.expr, body: ast.expr, other: ast.expr) -> Any:
        certain = _OnNumbers(self._names)
        if not (is_true := certain.is_so(test)) and not certain.is_so(test, False):
            raise _NoValueError
        return self.number(body if is_true else other)

    def limit(self, node: ast.expr) -> Any:
        far, near = (_OnNumbers(self._names | {EPS: h}).number(node) for h in (_TINY, _TINY**2))
        if _sign(abs(_subtract(far, near)), _CLOSE**2) > 0:
            raise _UnsureError
        return _around(near)

    def compares(self, relation: Any, left: ast.expr, right: ast.expr, truth: bool) -> bool:
        try:
            sign = _sign(self.number(left), self.number(right))
        except _NoValueError:
            return False
        except _UnsureError:
            if self._doubt is None:
                raise
            return self._doubt
        return bool(COMPARISONS[relation](sign, 0)) == truth


def _around(x: Any) -> Any:
    return _between(_subtract(x, _CLOSE), _add(x, _CLOSE))


class Objection(NamedTuple):
    """A point at which a verdict is contradicted.

    Attributes:
        is_exact: False if `eps`, or a float on an edge of the square, has stood for a number.
    """

    point: Point
    is_exact: bool


@lru_cache(maxsize=2**12)
def counterexample(claim: Statement, meanings: Meanings, region: Region) -> Objection | None:
    """Return a point at which a claim is certainly false, if it is at one of some simple ones."""
    trial = _Trial(claim, meanings)
    return next(filter(None, (trial.shows(False, point) for point in _points(claim, region))), None)


def example(claim: Statement, meanings: Meanings, point: Point, truth: bool) -> Objection | None:
    """Return the point if the claim certainly has this truth value there."""
    are_fractions = all(isinstance(value, Fraction) for value in point.values())
    return _Trial(claim, meanings).shows(truth, point) if are_fractions else None


class _Trial:
    """Tries one claim at points of fractions."""

    def __init__(self, claim: Statement, meanings: Meanings) -> None:
        self._claim, self._meanings = claim, used_by(claim, meanings)
        self._values_left, self._is_exact = _MOST_VALUES, True

    def shows(self, truth: bool, point: Point) -> Objection | None:
        claim, self._is_exact = self._claim, EPS not in self._claim.names
        names = {EPS: _TINY, **self._names(self._meanings, point), **point}
        is_shown = claim.holds_in(_OnNumbers(names, doubt=truth == claim.is_denial)) == truth
        return Objection(point, self._is_exact) if is_shown else None

    def _names(self, meanings: Meanings, point: Point) -> dict[str, Any]:
        return {
            name: partial(self._value, meaning, point)
            if isinstance(meaning, Definition)
            else point.get(meaning, meaning)  # type: ignore[arg-type]
            for name, meaning in meanings
        }

    def _value(self, T: Definition, point: Point, *xs: Any) -> Any:
        if any(_sign(x) < 0 or _sign(x, 1) > 0 for x in xs):
            raise _NoValueError
        match T:
            case Formula():
                return self._of_formula(T, point, xs)
            case Generated() if any(_sign(x, end) == 0 for x in xs for end in (0, 1)):
                return _extreme(min, *xs)
            case Generated(f):
                total = _add(*(self._value(f, point, x) for x in xs))
                return _greatest(lambda z: _sign(self._value(f, point, z), total) >= 0)
            case Residuum(conjunction):
                at = partial(self._value, conjunction, point, xs[0])
                if _sign(at(Fraction(1)), xs[1]) <= 0:
                    return Fraction(1)
                return _greatest(lambda z: _sign(at(z), xs[1]) <= 0)
            case OrdinalSum(summands):
                for low, high, inner in summands:
                    if all(_sign(x, low) >= 0 > _sign(x, high) for x in xs):
                        scaled = (_divide(_subtract(x, low), high - low) for x in xs)
                        return _add(low, _multiply(self._value(inner, point, *scaled), high - low))
        return _extreme(min, *xs)

    def _of_formula(self, T: Formula, point: Point, xs: tuple[Any, ...]) -> Any:
        self._values_left -= 1
        if self._values_left < 0:
            raise _UnsureError
        names = self._names(T.meanings, point) | dict(zip(T.expression.names, xs, strict=False))
        try:
            return _OnNumbers(names).number(T.tree)
        except _NoValueError:
            if not T.has_corners:
                raise
        # The floats themselves say what ∞, NaN and a limit come to.
        numbers = [names[name] for name in T.expression.names]
        if not all(isinstance(x, Fraction | float) for x in numbers):
            raise _UnsureError
        if not {0, 1} & {*xs}:
            raise _UnsureError
        a, b, *parameters = map(np.float64, numbers)
        value = on_floats(lambda a, b, p: T.expression(a, b, *p))(a, b, tuple(parameters))
        if not math.isfinite(value):
            raise _UnsureError
        self._is_exact = False
        return _around(Fraction(float(value)))


def _greatest(is_below: Callable[[Fraction], bool]) -> Any:
    """Enclose the point of [0, 1] at which a test turns from True to False."""
    low, high = Fraction(0), Fraction(1)
    with suppress(_UnsureError):
        for _ in range(_HALVINGS):
            # Off centre, since a simple point is often the very one that cannot be told.
            middle = (8 * low + 9 * high) / 17
            low, high = (middle, high) if is_below(middle) else (low, middle)
    return _between(low, high)


def _points(claim: Statement, region: Region) -> Iterator[Point]:
    """Yield points with ties, ends, the claim's own numbers, and others; the same on every run."""
    chance = random.Random(0)
    own = sorted(Fraction(repr(x)) for x in claim.constants if 0 < x < 1)
    simple = [*(Fraction(quarters, 4) for quarters in (0, 0, 1, 2, 3, 4, 4)), *own]
    members = {name: bounds.simple_values() for name, bounds in region}
    for turn in range(_POINTS if claim.variables or region else 1):
        pool = simple if turn % 2 else [Fraction(chance.randrange(1, 128), 128) for _ in range(6)]
        columns = members | dict.fromkeys(claim.variables, pool)
        yield {name: chance.choice(column) for name, column in columns.items()}
