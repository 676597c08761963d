"""Evaluating a statement on arrays of elements, with the compiled operators."""

import ast
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from lattice_am.algebra import Lattice, UnitInterval
from lattice_am.algebra.axioms import Comparison
from lattice_am.arrays import TOLERANCE, Array, Mask
from lattice_am.formulas.expression import CONSTANTS
from lattice_am.formulas.interpreter import ON_FLOATS, Interpreter
from lattice_am.formulas.statements import BOTTOM, EPS, TOP, Statement
from lattice_am.lattice.base import NumericChain, upright
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.sampling import ForAll, Special

# The values of eps from which a limit is estimated; the first also stands for eps elsewhere.
_SMALL = (2.0**-30, 2.0**-38, 2.0**-46)
_AS_FRACTION, _EXACT_POWERS = np.frompyfunc(Fraction, 1, 1), range(-8, 9)


def for_all(
    statement: Statement, lattice: Lattice, names: Mapping[str, Any], special: Special = tuple
) -> ForAll:
    """Say that a statement holds, but for rounding, of operators and numbers given by name."""
    kinds: set[str] = set()

    def evaluate(test: Callable[[OnArrays], Any], exact: bool, *elements: Array) -> Mask:
        values = dict(zip(statement.variables, elements, strict=True))
        interpreter = OnArrays(lattice, {EPS: _SMALL[0], **names, **values}, kinds, exact=exact)
        shapes = (x.shape[: x.ndim - len(lattice.element_shape)] for x in elements)
        with np.errstate(all="ignore"):
            return np.broadcast_to(test(interpreter), np.broadcast_shapes(*shapes))

    def is_exact() -> bool:
        return is_whole(lattice) and "f" not in kinds

    holds, domains = partial(evaluate, statement.holds_in, False), statement.variables
    tests = partial(
        evaluate, lambda on: not statement.premises or on.is_so(statement.premise_tree), True
    )
    return ForAll(holds, dict.fromkeys(domains, lattice), special, is_exact=is_exact, tests=tests)


def is_whole(lattice: Lattice) -> bool:
    """Tell whether a lattice is a list of whole numbers."""
    return (elements := lattice.elements()) is not None and elements.dtype.kind != "f"


class OnArrays(Interpreter):
    """Evaluates on arrays of elements. On [0, 1], NaN marks what has no value.

    On a lattice of whole numbers, arithmetic is in fractions where it can be. The kind of dtype of
    all that is compared is added to `kinds`.
    """

    def __init__(
        self, lattice: Lattice, names: Mapping[str, Any], kinds: set[str], *, exact: bool = False
    ) -> None:
        self._lattice, self._names, self._kinds, self._exact = lattice, names, kinds, exact
        self._is_whole = is_whole(lattice)
        self._is_interval = isinstance(lattice, UnitInterval)

    def _elements(self, *xs: Array) -> tuple[Array, ...]:
        """Refuse a number that is no element, unless the lattice is ordered as numbers are."""
        is_table = self._is_whole and not isinstance(upright(self._lattice), NumericChain)
        if is_table and not all(self._lattice.contains(np.asarray(x)).all() for x in xs):
            raise ValueError("it compares a number that is no element of the lattice")
        return xs

    def constant(self, value: Any) -> Array:
        if self._is_whole:
            return _plain(rational(value))
        return np.asarray(value, np.float64 if self._is_interval else None)

    def value(self, name: str) -> Array:
        bounds = {BOTTOM: self._lattice.bottom, TOP: self._lattice.top}
        value = {**CONSTANTS, **bounds, **self._names}[name]
        return np.asarray(value, np.float64 if self._is_interval else None)

    def function(self, name: str) -> Callable[..., Any]:
        if name in ("min", "max"):
            extreme = self._lattice.meet if name == "min" else self._lattice.join
            return lambda *xs: reduce(extreme, self._elements(*xs))
        if callable(operator := self._names.get(name)):
            return partial(_within_the_interval, operator) if self._is_interval else operator
        if self._is_whole:
            return partial(_in_fractions, name)
        return partial(_finite, ON_FLOATS[name], name) if self._is_interval else ON_FLOATS[name]

    def choose(self, test: ast.expr, body: ast.expr, other: ast.expr) -> Any:
        exact = OnArrays(self._lattice, self._names, self._kinds, exact=True)
        value = self._lattice.encoding.where(
            exact.is_so(test), self.number(body), self.number(other)
        )
        has_value = exact.is_so(test) | exact.is_so(test, False)
        return np.where(has_value, value, np.nan) if self._is_interval else value

    def limit(self, node: ast.expr) -> Any:
        near = (OnArrays(self._lattice, {**self._names, EPS: h}, self._kinds) for h in _SMALL)
        x, y, z = (interpreter.number(node) for interpreter in near)
        # Aitken's extrapolation, which is exact for a root of eps, however steep that is.
        return np.where(np.abs(z - y) < np.abs(y - x), z - (z - y) ** 2 / (z - 2 * y + x), z)

    def compares(self, relation: type, left: ast.expr, right: ast.expr, truth: bool) -> Any:
        a, b = self.number(left), self.number(right)
        self._kinds |= (kinds := {np.asarray(x).dtype.kind for x in (a, b)})
        a, b = self._elements(a, b)
        if "f" in kinds:
            a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
        a, b = (b, a) if relation in (ast.Gt, ast.GtE) else (a, b)
        # Rounding gets the benefit of the doubt, whichever truth value is asked for.
        sharp = Comparison(self._lattice, 0.0)
        loose = sharp if self._exact else Comparison(self._lattice)
        affirms, denies = (loose, sharp) if truth else (sharp, loose)
        result = np.True_ if relation in (ast.Eq, ast.NotEq) else affirms.leq(a, b)
        if relation is ast.Eq:
            result = affirms.same(a, b)
        elif relation not in (ast.LtE, ast.GtE):
            result = result & ~denies.same(a, b)
        has_value = self._lattice.equal(a, a) & self._lattice.equal(b, b)
        return (result == truth) & has_value

    def all(self, parts: Iterator[Any]) -> Any:
        return reduce(np.logical_and, parts)

    def any(self, parts: Iterator[Any]) -> Any:
        return reduce(np.logical_or, parts)


def _in_fractions(name: str, *operands: Array) -> Array:
    """Apply a function without rounding or overflow, or else in floats."""
    are_exact = all(np.asarray(x).dtype.kind != "f" for x in operands)
    exact = [_AS_FRACTION(np.asarray(x).astype(object)) for x in operands] if are_exact else []
    if name == "**" and exact and not np.isin(exact[1], _EXACT_POWERS).all():
        exact = []
    if exact and name in ("+", "-", "*", "/", "**", "abs"):
        with suppress(ZeroDivisionError):
            return _plain(ON_FLOATS[name](*exact))
    return _finite(ON_FLOATS[name], name, *(np.asarray(x, np.float64) for x in operands))


def _plain(fractions: Any) -> Array:
    """Return fractions as integers, which an operator can take, if they are that."""
    array = np.asarray(fractions, object)
    is_whole = all(x.denominator == 1 and abs(x) < 2**62 for x in array.flat)
    return array.astype(np.int64) if is_whole else array


def _finite(function: Callable[..., Any], name: str, *operands: Array) -> Array:
    """Give NaN at a pole, such as 1/0 or log 0; an overflow stays infinite."""
    result = function(*operands)
    can_be_pole = np.any(np.equal(np.broadcast_arrays(*operands), 0), axis=0) | ("log" in name)
    return np.where(np.isinf(result) & can_be_pole, np.nan, result)


def _within_the_interval(operator: Callable[..., Array], *operands: Array) -> Array:
    arrays = np.array(np.broadcast_arrays(*operands))
    is_inside = (np.abs(arrays - 0.5) <= 0.5 + TOLERANCE).all(axis=0)
    return np.where(is_inside, operator(*np.nan_to_num(arrays).clip(0, 1)), np.nan)
