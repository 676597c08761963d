"""Operators on the real numbers, as a subject's formula defines them."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias

from lattice_am.algebra.display.equations import COMPARISONS
from lattice_am.formulas.expression import Expression
from lattice_am.formulas.interpreter import Interpreter
from lattice_am.formulas.statements import BOTTOM, EPS, TOP
from lattice_am.laws.proving import functions
from lattice_am.laws.proving.polynomials import UndecidedError, normal
from lattice_am.laws.proving.prover import Scope
from lattice_am.laws.proving.reals import Real, UndefinedError

#: What a name in a formula stands for: a number, an unknown of that name, or an operator.
Meaning: TypeAlias = "Fraction | str | Definition"
Meanings: TypeAlias = tuple[tuple[str, Meaning], ...]

_RATIONAL = {"min", "max", "abs"}


def unknown(parameter: str, operator: str = "T") -> str:
    """Return the name of an operator's parameter as an unknown, which no variable can have."""
    return f"{parameter}_{operator}"


class Definition(ABC):
    """An operator on [0, 1]. Its parameters may be unknowns, which it finds in a scope."""

    def __call__(self, scope: Scope, *arguments: Real) -> Real:
        """Return its value; `UndefinedError` outside [0, 1]."""
        arguments = tuple(x.of(normal(x.term)) for x in arguments)
        key = self, *(x.term for x in arguments)
        memo = scope[EPS].path.memo
        if key not in memo:
            if not all(0 <= x <= 1 for x in arguments):
                raise UndefinedError
            memo[key] = self._value(scope, *arguments)
        value: Real = memo[key]
        return value

    @abstractmethod
    def _value(self, scope: Scope, *arguments: Real) -> Real: ...

    @property
    def parts(self) -> tuple["Definition", ...]:
        """The operators that it is defined by."""
        return ()

    @property
    def is_rational(self) -> bool:
        """Whether it is made of quotients of polynomials, in pieces."""
        return all(part.is_rational for part in self.parts)


class Exact(Interpreter):
    """Evaluates formulas and statements on unknown real numbers."""

    def __init__(self, scope: Scope, meanings: Meanings, values: Mapping[str, Real]) -> None:
        self._scope, self._eps = scope, scope[EPS]
        self._names: dict[str, Any] = {BOTTOM: 0, TOP: 1, **dict(meanings), **values}

    def constant(self, value: Any) -> Real:
        return self._eps.of(value)

    def value(self, name: str) -> Real:
        if name not in self._names:
            return functions.pi(self._eps) if name == "pi" else functions.exp(self.constant(1))
        meaning = self._names[name]
        return self._scope[meaning] if isinstance(meaning, str) else self.constant(meaning)

    def function(self, name: str) -> Callable[..., Real]:
        is_operator = isinstance(self._names.get(name), Definition)
        return partial(self._names[name], self._scope) if is_operator else functions.FUNCTIONS[name]

    def choose(self, test: ast.expr, body: ast.expr, other: ast.expr) -> Any:
        if self.is_so(test):
            return self.number(body)
        if self.is_so(test, False):
            return self.number(other)
        raise UndefinedError

    def limit(self, node: ast.expr) -> Real:
        if not isinstance(value := self.number(node).limit(), Real):
            raise UndefinedError
        return value

    def compares(self, relation: Any, left: ast.expr, right: ast.expr, truth: bool) -> bool:
        try:
            return bool(COMPARISONS[relation](self.number(left), self.number(right))) == truth
        except UndefinedError:
            return False

    def all(self, parts: Iterator[Any]) -> bool:
        return all(parts)

    def any(self, parts: Iterator[Any]) -> bool:
        return any(parts)


@dataclass(frozen=True)
class Formula(Definition):
    """An operator given by a formula.

    Attributes:
        expression: The formula. Those of its names that have no meaning are its arguments.
        meanings: What its other names stand for.
        boundary: Where the formula has no value, as at 0/0, a conjunction is 0 if an argument is,
            and a t-norm is also the other argument if one is 1. Nothing is known of other such
            points, so nothing is proved of them.
        generators: Its additive generators, if they are known. None is believed without proof.
    """

    expression: Expression
    meanings: Meanings = ()
    boundary: Literal["t-norm", "conjunction"] | None = None
    generators: tuple[Expression, ...] | None = None

    @cached_property
    def _tree(self) -> ast.expr:
        return self.expression.tree

    @property
    def parts(self) -> tuple[Definition, ...]:
        return tuple(meaning for _, meaning in self.meanings if isinstance(meaning, Definition))

    @property
    def is_rational(self) -> bool:
        for node in ast.walk(self._tree):
            match node:
                case ast.BinOp(_, ast.Pow(), ast.Constant(int())):
                    pass
                case ast.BinOp(_, ast.Pow()):
                    return False
                case ast.Call(ast.Name(name)) if name in functions.FUNCTIONS.keys() - _RATIONAL:
                    return False
        return super().is_rational

    def _value(self, scope: Scope, *arguments: Real) -> Real:
        named = dict(zip(self.expression.names, arguments, strict=False))
        try:
            value: Real = Exact(scope, self.meanings, named).number(self._tree)
        except UndefinedError:
            if self.boundary is None:
                raise
            if min(arguments) == 0 or (self.boundary == "t-norm" and max(arguments) == 1):
                return min(arguments)
            raise UndecidedError from None
        return value
