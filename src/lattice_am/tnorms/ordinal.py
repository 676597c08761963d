"""Ordinal sums: other t-norms scaled into squares along the diagonal, and the minimum elsewhere."""

import ast
import json
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lattice_am.algebra.base import lazy
from lattice_am.algebra.conjunction import TNorm
from lattice_am.algebra.definition import Definition
from lattice_am.algebra.display.equations import Equation, decided
from lattice_am.engine import Arithmetic
from lattice_am.engine.mending import settled, widened
from lattice_am.formulas.expression import Expression, substituted
from lattice_am.formulas.generator import Generator
from lattice_am.kernels.compiled import SCALAR_COST, flip
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.lattice.coding import minimum

#: The most summands, nested ones included; each is a level of nested calls to compile.
MAX_SUMMANDS = 32


class Summand(NamedTuple):
    """A t-norm on the square [low, high]²."""

    low: float
    high: float
    tnorm: TNorm

    @property
    def width(self) -> Decimal:
        """The length of its interval, as it would be written."""
        return Decimal(repr(self.high)) - Decimal(repr(self.low))

    def scaled(self, formula: str) -> str:
        """Return a formula of its t-norm as it acts on the square, with numbers for parameters."""
        inner = {name: f"({name} - {self.low}) / {self.width}" for name in "ab"}
        values = {name: repr(value) for name, value in self.tnorm.params.items()}
        own = ast.unparse(decided(formula, self.tnorm.params))
        return f"{self.low} + {self.width} * ({substituted(own, inner | values)})"


def _within(inner: Operator, elsewhere: Operator, *, is_residuum: bool) -> Operator:
    """Apply `inner` in one square. The parameters are (low, high, its own, the other squares')."""

    def within(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        low, high = p[0], p[1]
        if min(a, b) < low or max(a, b) >= high:
            return elsewhere(a, b, p[3])
        width = high - low
        value = low + width * inner((a - low) / width, (b - low) / width, p[2])
        return value if is_residuum else min(value, a, b)

    return within


class OrdinalSum(Definition):
    """The ordinal sum of t-norms on intervals that do not overlap."""

    def __init__(self, summands: Sequence[Summand]) -> None:
        self.summands = tuple(sorted(summands, key=lambda summand: summand.low))
        self.parts: tuple[TNorm, ...] = tuple(summand.tnorm for summand in self.summands)
        self.size: int = sum(1 + getattr(part.definition, "size", 0) for part in self.parts)
        if not 0 < self.size <= MAX_SUMMANDS:
            raise ValueError(f"an ordinal sum takes 1 to {MAX_SUMMANDS} summands; got {self.size}")
        for low, high, _ in self.summands:
            if not 0 <= low < high <= 1:
                raise ValueError(f"a summand needs 0 ≤ low < high ≤ 1; got [{low}, {high}]")
        for first, second in pairwise(self.summands):
            if first.high > second.low:
                raise ValueError(f"the intervals {first[:2]} and {second[:2]} overlap")
        self.is_verified = all(part.is_verified for part in self.parts)
        self.breakpoints = tuple(sorted({end for s in self.summands for end in s[:2]} - {0, 1}))

    @lazy
    def is_residuated(self) -> bool:
        return all(part.is_residuated for part in self.parts)

    @lazy
    def is_continuous(self) -> bool:
        return all(part.is_continuous for part in self.parts)

    @lazy
    def arithmetic(self) -> Arithmetic:
        # For a > b, which is all that a residuum is asked, min(a, b) is Gödel's implication too.
        operation: Operator = minimum
        residuum, cost = operation, SCALAR_COST
        parameters: Parameters = ()
        for low, high, tnorm in self.summands:
            inner = tnorm.arithmetic
            operation = _within(inner.product, operation, is_residuum=False)
            residuum = _within(flip(inner.residual), residuum, is_residuum=True)
            parameters = (np.float64(low), np.float64(high), inner.parameters, parameters)
            cost = max(cost, inner.costs[1] // 4)
        whole = settled(widened(operation), widened(residuum), mend=self.is_verified, cost=cost)
        is_compilable = all(part.arithmetic.is_compilable for part in self.parts)
        return replace(whole, parameters=parameters, is_compilable=is_compilable)

    @lazy
    def generator(self) -> Generator | None:
        low, high, tnorm = self.summands[0]
        return tnorm.generator if (low, high) == (0, 1) else None

    def _cases(self, formulas: list[str | None], inside: str, elsewhere: str) -> str | None:
        """Join a formula of each summand into one, if each has one."""
        cases = [
            f"{summand.scaled(formula)} if {inside.format(summand.low, summand.high)} else "
            for summand, formula in zip(self.summands, formulas, strict=True)
            if formula
        ]
        return "".join(cases) + elsewhere if all(formulas) else None

    @lazy
    def formula(self) -> str | None:
        # The edges of a square, where a formula may be 0/0, are left to the minimum.
        inside = "{0} < a < {1} and {0} < b < {1}"
        return self._cases([part.formula for part in self.parts], inside, "min(a, b)")

    @lazy
    def residuum_formula(self) -> Expression | None:
        forms = [(form := part.residuum_formula) and form.text for part in self.parts]
        text = self._cases(forms, "{0} <= b and a < {1}", "b")
        return Expression(text, ("a", "b")) if text else None

    @property
    def is_continuous_by_construction(self) -> bool:
        return all(part.is_continuous_by_construction for part in self.parts)

    def _by_squares(self, name: str, inner: list[Equation | None], elsewhere: str) -> Equation:
        cases, uses = [], []
        for i, (summand, own) in enumerate(zip(self.summands, inner, strict=True), 1):
            low, high, width = summand.low, summand.high, summand.width
            start, shift = (f"{low} + ", f" - {low}") if low else ("", "")
            value = f"{start}{width} * {name}_{i}((a{shift}) / {width}, (b{shift}) / {width})"
            cases.append(f"{value} if {low} <= a <= {high} and {low} <= b <= {high} else ")
            uses += [own.numbered(i)] if own else []
        return Equation(f"{name}(a, b)", "".join(cases) + elsewhere, uses=tuple(uses))

    @property
    def equation(self) -> Equation:
        return self._by_squares("T", [part.equation for part in self.parts], "min(a, b)")

    @property
    def residuum_below_one(self) -> Equation | None:
        inner = [part.residuum_equation for part in self.parts]
        return self._by_squares("I", inner, "b") if self.is_residuated else None

    def identity(self) -> tuple[Any, ...]:
        return "ordinal-sum", *((low, high, t.identity()) for low, high, t in self.summands)

    def _anonymous_spec(self) -> str:
        return f"ordinal-sum:{json.dumps([[low, high, t.spec] for low, high, t in self.summands])}"

    def __repr__(self) -> str:
        return f"tnorms.ordinal_sum({', '.join(repr(tuple(s)) for s in self.summands)})"
