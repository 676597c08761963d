"""Ordinal sums: other t-norms scaled into squares along the diagonal, and the minimum elsewhere."""

import json
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lattice_am.algebra.base import lazy
from lattice_am.algebra.display.equations import Equation
from lattice_am.algebra.engine import Arithmetic, minimum
from lattice_am.algebra.engine.mending import settled, widened
from lattice_am.kernels.compiled import SCALAR_COST, flip
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.tnorms.base import TNorm
from lattice_am.tnorms.generator import Generator

#: The most summands, nested ones included; each is a level of nested calls to compile.
MAX_SUMMANDS = 32


class Summand(NamedTuple):
    """A t-norm on the square [low, high]²."""

    low: float
    high: float
    tnorm: TNorm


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


class OrdinalSum(TNorm):
    """The ordinal sum of t-norms on intervals that do not overlap."""

    def __init__(self, summands: Sequence[Summand]) -> None:
        self.summands = tuple(sorted(summands, key=lambda summand: summand.low))
        self.size: int = sum(1 + getattr(s.tnorm, "size", 0) for s in self.summands)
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

    @property
    def parts(self) -> tuple[TNorm, ...]:
        return tuple(summand.tnorm for summand in self.summands)

    @property
    def is_continuous_by_construction(self) -> bool:
        return all(part.is_continuous_by_construction for part in self.parts)

    def _by_squares(self, name: str, inner: list[Equation | None], elsewhere: str) -> Equation:
        cases, uses = [], []
        for i, ((low, high, _), own) in enumerate(zip(self.summands, inner, strict=True), 1):
            width = Decimal(repr(high)) - Decimal(repr(low))
            start, shift = (f"{low} + ", f" - {low}") if low else ("", "")
            value = f"{start}{width} * {name}_{i}((a{shift}) / {width}, (b{shift}) / {width})"
            cases.append(f"{value} if {low} <= a <= {high} and {low} <= b <= {high} else ")
            uses += [own.numbered(i)] if own else []
        return Equation(f"{name}(a, b)", "".join(cases) + elsewhere, uses=tuple(uses))

    @property
    def equation(self) -> Equation:
        return self._by_squares("T", [part.equation for part in self.parts], "min(a, b)")

    @property
    def _residuum_below_one(self) -> Equation | None:
        inner = [part.residuum_equation for part in self.parts]
        return self._by_squares("I", inner, "b") if self.is_residuated else None

    def identity(self) -> tuple[Any, ...]:
        return "ordinal-sum", *((low, high, t.identity()) for low, high, t in self.summands)

    def _anonymous_spec(self) -> str:
        return f"ordinal-sum:{json.dumps([[low, high, t.spec] for low, high, t in self.summands])}"

    def __repr__(self) -> str:
        return f"tnorms.ordinal_sum({', '.join(repr(tuple(s)) for s in self.summands)})"
