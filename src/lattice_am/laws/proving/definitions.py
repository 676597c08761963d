"""Operators on the real numbers, as a subject's formula defines them."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, TypeAlias

from lattice_am.formulas.corners import with_corners
from lattice_am.formulas.expression import Expression
from lattice_am.formulas.statements import EPS
from lattice_am.laws.proving import functions
from lattice_am.laws.proving.exact import Exact, OnEdges, is_finite
from lattice_am.laws.proving.polynomials import UndecidedError, normal
from lattice_am.laws.proving.prover import Scope
from lattice_am.laws.proving.reals import Real, UndefinedError

#: What a name in a formula stands for: a number, an unknown of that name, or an operator.
Meaning: TypeAlias = "Fraction | float | str | Definition"
Meanings: TypeAlias = tuple[tuple[str, Meaning], ...]

_RATIONAL = {"min", "max", "abs"}
_CORNER = "the formula has no value at ({}, {}), where the rule for the edges gives {}"


def unknown(parameter: str, operator: str = "T") -> str:
    """Return the name of an operator's parameter as an unknown, which no variable can have."""
    return f"{parameter}_{operator}"


def described(meanings: Meanings) -> Iterator[str]:
    """Yield a line on what each name stands for."""
    return (f"{name} is {meaning}" for name, meaning in meanings if meaning != name)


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

    @abstractmethod
    def __str__(self) -> str: ...

    @property
    def parts(self) -> tuple["Definition", ...]:
        """The operators that it is defined by."""
        return ()

    @property
    def is_rational(self) -> bool:
        """Whether it is made of quotients of polynomials, in pieces."""
        return all(part.is_rational for part in self.parts)


@dataclass(frozen=True)
class Formula(Definition):
    """An operator given by a formula.

    Attributes:
        expression: The formula. Those of its names that have no meaning are its arguments.
        meanings: What its other names stand for.
        has_corners: Whether it is a conjunction, whose values on the edges follow
            `formulas.corners`. Nothing is proved of a point at which that too gives no value.
        generators: Its additive generators, if they are known. None is believed without proof.
        typed: The user's own formula, if there is one. Where the parameters leave that without
            values, `expression` is a guess at its limit, and is not believed without proof either.
    """

    expression: Expression
    meanings: Meanings = ()
    has_corners: bool = False
    generators: tuple[Expression, ...] | None = None
    typed: Expression | None = None

    @cached_property
    def tree(self) -> ast.expr:
        """The formula's syntax tree."""
        return self.expression.tree

    @property
    def parts(self) -> tuple[Definition, ...]:
        return tuple(meaning for _, meaning in self.meanings if isinstance(meaning, Definition))

    @property
    def is_rational(self) -> bool:
        for node in ast.walk(self.tree):
            match node:
                case ast.BinOp(_, ast.Pow(), ast.Constant(int())):
                    pass
                case ast.BinOp(_, ast.Pow()):
                    return False
                case ast.Call(ast.Name(name)) if name in functions.FUNCTIONS.keys() - _RATIONAL:
                    return False
        return super().is_rational

    def __str__(self) -> str:
        variables = (name for name in self.expression.names if name not in dict(self.meanings))
        where = " and ".join(described(self.meanings))
        return f"({', '.join(variables)}) -> {self.expression.text}{where and f', where {where}'}"

    def _value(self, scope: Scope, *arguments: Real) -> Real:
        try:
            return self._strictly(scope, *arguments)
        except UndefinedError:
            if not self.has_corners:
                raise
        if min(arguments) == 0 or max(arguments) == 1:
            a, b = arguments
            whole = with_corners(
                partial(self._on_edge, scope),
                is_finite,
                lambda *_: self.from_below(scope, a, b),
            )
            value = whole(a, b, ())
            scope[EPS].path.note(_CORNER, *(x.term for x in arguments), scope[EPS].of(value).term)
            return scope[EPS].of(value)
        raise UndecidedError

    def _names(self, arguments: tuple[Real, ...]) -> dict[str, Any]:
        return dict(self.meanings) | dict(zip(self.expression.names, arguments, strict=False))

    def _strictly(self, scope: Scope, *arguments: Real) -> Real:
        value: Real = Exact(scope, self._names(arguments)).number(self.tree)
        return value

    def _on_edge(self, scope: Scope, a: Real, b: Real, _: Any) -> Any:
        return OnEdges(scope, self._names((a, b))).number(self.tree)

    def from_below(self, scope: Scope, *arguments: Real) -> Real:
        """Return the formula's limit as those of its arguments that are 1 rise to 1 together."""
        path, given = scope[EPS].path, [scope[m] for _, m in self.meanings if isinstance(m, str)]
        start, step = len(path.infinitesimals), scope[EPS].infinitesimal()
        try:
            near = self._strictly(scope, *(x - step if x == 1 else x for x in arguments))
        except UndefinedError:
            raise UndecidedError from None
        # A function of the step is a further infinitesimal, which must hide no other.
        vanishing = path.infinitesimals[start:]
        is_apart = len(vanishing) == 1 or all(x.is_standard for x in (*arguments, *given))
        if not (is_apart and isinstance(value := near.limit(vanishing), Real)):
            raise UndecidedError
        return value
