"""T-norms of the user's own: from a formula, a function or an additive generator."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lattice_am.algebra.base import lazy
from lattice_am.algebra.display.equations import Equation
from lattice_am.algebra.engine import Arithmetic
from lattice_am.algebra.engine.mending import SEARCH_COST
from lattice_am.formulas import breakpoints as pieces
from lattice_am.formulas.expression import Expression
from lattice_am.formulas.function import FunctionConjunction
from lattice_am.formulas.written import FormulaConjunction, Written
from lattice_am.kernels.compiled import SCALAR_COST
from lattice_am.kernels.scalars import Parameters, Scalar
from lattice_am.tnorms.base import TNorm
from lattice_am.tnorms.generator import (
    Generator,
    fault_of,
    generates,
    inverse_by_search,
    is_inverse,
    unary,
)


def _with_inverse(tnorm: Written, formula: Expression) -> Generator:
    generator = Generator(formula, None, tuple(tnorm.params.values()))
    inverse = tnorm.derive("inverse", "u", formula, partial(is_inverse, generator))
    return replace(generator, inverse_formula=inverse)


class FunctionTNorm(FunctionConjunction, TNorm):
    """A function that is offered as a t-norm."""


class FormulaTNorm(FormulaConjunction, TNorm):
    """A formula that is offered as a t-norm."""

    kind = "formula"

    @lazy
    def generator(self) -> Generator | None:
        def is_right(form: Expression) -> bool:
            return generates(Generator(form, None, self._values), self._as_typed)

        form = self.derive("generator", "t", self.expression, is_right)
        return _with_inverse(self, form) if form else None


class GeneratedTNorm(Written, TNorm):
    """T(a, b) = f⁽⁻¹⁾(f(a) + f(b)), for an additive generator f."""

    kind = "generator"

    def _take(self, params: Mapping[str, Any]) -> None:
        super()._take(params)
        if fault := fault_of(Generator(self.expression, None, self._values)):
            raise ValueError(f"{self.typed.text} is not an additive generator: {fault}")

    @lazy
    def generator(self) -> Generator:
        return _with_inverse(self, self.expression)

    @lazy
    def breakpoints(self) -> tuple[float, ...]:
        return pieces.find(lambda t, _: self.expression.function(t, *self._values), self._constants)

    @lazy
    def is_continuous(self) -> bool:
        return self._has_one_case

    @lazy
    def arithmetic(self) -> Arithmetic:
        f, closed = self.expression.function, self.generator.inverse_formula
        inverse = unary(closed.function) if closed else inverse_by_search(f)

        # The parameters are those of f, and then f(0).
        def operation(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
            total = f(a, *p[0]) + f(b, *p[0])
            return inverse(total, p[0]) if total < p[1] else 0.0

        def residuum(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
            difference = max(0.0, (f(b, *p[0]) if b > 0 else p[1]) - f(a, *p[0]))
            return inverse(difference, p[0]) if difference < p[1] else 0.0

        parameters = self._values, np.float64(self.generator(0.0))
        cost = SCALAR_COST * (1 if closed else SEARCH_COST)
        return replace(self._mended(operation, residuum, cost=cost), parameters=parameters)

    def _by_generator(self, head: str, formula: str) -> Equation:
        f = Generator(self.expression, None, self._values)
        return Equation(head, formula, uses=(f.equation,))

    @property
    def equation(self) -> Equation:
        return self._by_generator("T(a, b)", "inverse(f, f(a) + f(b))")

    @property
    def _residuum_below_one(self) -> Equation:
        return self._by_generator("I(a, b)", "inverse(f, f(b) - f(a))")
