"""Evaluating formulas and statements on unknown real numbers."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from lattice_am.algebra.display.equations import COMPARISONS
from lattice_am.formulas.interpreter import ON_FLOATS, Interpreter
from lattice_am.formulas.statements import BOTTOM, EPS, TOP
from lattice_am.laws.proving import functions
from lattice_am.laws.proving.polynomials import UndecidedError, normal
from lattice_am.laws.proving.prover import Scope
from lattice_am.laws.proving.reals import Real, UndefinedError


class Exact(Interpreter):
    """Evaluates on the path of a scope.

    Args:
        scope: The unknowns.
        names: What each name stands for: a number, the name of an unknown, or an operator.
    """

    def __init__(self, scope: Scope, names: Mapping[str, Any]) -> None:
        self._scope, self._eps = scope, scope[EPS]
        self._names: dict[str, Any] = {BOTTOM: 0, TOP: 1, **names}

    def constant(self, value: Any) -> Real:
        return self._eps.of(value)

    def value(self, name: str) -> Real:
        if name in self._names:
            meaning = self._names[name]
            return self._scope[meaning] if isinstance(meaning, str) else self._eps.of(meaning)
        return functions.CONSTANTS[name](self._eps)

    def function(self, name: str) -> Callable[..., Real]:
        is_operator = callable(self._names.get(name))
        return partial(self._names[name], self._scope) if is_operator else functions.FUNCTIONS[name]

    def choose(self, test: ast.expr, body: ast.expr, other: ast.expr) -> Any:
        if self.is_so(test):
            return self.number(body)
        if self.is_so(test, False):
            return self.number(other)
        raise UndefinedError

    def limit(self, node: ast.expr) -> Real:
        # A variable that is infinitely near a point must stay there while `eps` vanishes.
        if not all(x.is_standard for name, x in self._scope.items() if name != EPS):
            raise UndecidedError
        if not isinstance(value := self.number(node).limit(), Real):
            raise UndefinedError
        return value

    def compares(self, relation: Any, left: ast.expr, right: ast.expr, truth: bool) -> bool:
        try:
            return bool(COMPARISONS[relation](self.number(left), self.number(right))) == truth
        except UndefinedError:
            return False


class OnEdges(Exact):
    """Evaluates a formula as floats would if they did not round: 1/0 is ∞, and exp(−∞) is 0.

    It serves an operator's edges. Infinities, NaN and signed zeros are held as floats, and any
    other number as a `Real`. What an operation gives on them is asked of NumPy itself, with a
    stand-in of the same sign for each other number.
    """

    def constant(self, value: Any) -> Any:
        return _held(super().constant(value))

    def value(self, name: str) -> Any:
        return _held(super().value(name))

    def function(self, name: str) -> Callable[..., Any]:
        if name not in ("min", "max"):
            return lambda *xs: self._apply(name, xs)
        # Python keeps the earlier of two numbers unless the later beats it, and NaN beats nothing.
        beats = operator.lt if name == "min" else operator.gt
        return lambda *xs: reduce(lambda x, y: y if self._relates(beats, y, x) else x, xs)

    def compares(self, relation: Any, left: ast.expr, right: ast.expr, truth: bool) -> bool:
        return self._relates(COMPARISONS[relation], self.number(left), self.number(right)) == truth

    def real(self, x: Any) -> Real:
        """Return a finite value as a `Real`."""
        return self._eps.of(x)

    def _relates(self, relation: Callable[..., Any], *sides: Any) -> bool:
        if all(map(is_finite, sides)):
            return bool(relation(*map(self.real, sides)))
        return bool(relation(*(0.0 if is_finite(x) else x for x in sides)))

    def _apply(self, name: str, operands: tuple[Any, ...]) -> Any:
        if all(isinstance(x, Real) for x in operands):
            try:
                return _held(functions.FUNCTIONS[name](*operands))
            except UndefinedError:
                if name == "tan":  # No float is a pole of it.
                    raise UndecidedError from None
                if name == "**":  # A negative number, to a power that is not whole.
                    return np.float64("nan")
        stand_ins = [_stand_in(x, name in ("+", "-", "*", "/")) for x in operands]
        if name == "**" and isinstance(exponent := operands[1], Real):
            is_odd = np.signbit(stand_ins[0]) and _is_odd(exponent)
            stand_ins[1] = np.copysign(1 if is_odd else 2, stand_ins[1])
        with np.errstate(all="ignore"):
            result = np.float64(ON_FLOATS[name](*stand_ins))
        if result == 0 or not np.isfinite(result):
            return result
        if all(map(is_finite, operands)):
            return _held(functions.FUNCTIONS[name](*map(self.real, operands)))
        # What is left is ±1, as for tanh(∞) and ∞⁰, or the arctangent of ±∞.
        size = functions.pi(self._eps) / 2 if name == "atan" else self.real(1)
        return size if result > 0 else -size


def is_finite(x: Any) -> bool:
    """Tell whether a value is a real number."""
    return isinstance(x, Real) or bool(np.isfinite(x))


def _held(x: Any) -> Any:
    return np.float64(0) if isinstance(x, Real) and x == 0 else x


def _stand_in(x: Any, is_sign_enough: bool) -> Any:
    """Return a float with the sign of x, and on its side of ±1."""
    if not isinstance(x, Real):
        return x
    size = 1.0 if is_sign_enough or abs(x) == 1 else 0.5 if abs(x) < 1 else 2.0
    return np.float64(size if x > 0 else -size)


def _is_odd(x: Real) -> bool:
    term = normal(x.term)
    return bool(term.is_odd) if term.is_Rational else x.path.either()
