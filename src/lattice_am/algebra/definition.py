"""Definitions: what a conjunction is made from, and the properties that follow from that.

Each way of making an operator is one subclass: an entry of the catalogue, a formula, a function, a
generator or an ordinal sum. The operator itself is always a `Conjunction`, which computes.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from lattice_am.algebra.base import Algebra, Rederived
from lattice_am.algebra.display.equations import Equation
from lattice_am.algebra.screen import Violation
from lattice_am.arrays import DType
from lattice_am.engine import Arithmetic, rounding_slack


def format_number(value: float) -> str:
    """Write a parameter as briefly as it can be read back."""
    return repr(float(value)).removesuffix(".0")


class Definition(Rederived, ABC):
    """What a conjunction is made from. It does not change, so copies of an operator share it.

    Its attributes are those of a `Conjunction`, which explains them. Their defaults describe a
    t-norm of which nothing else is known. Its `repr` is the call that makes the operator.
    """

    name: str | None = None
    source: str = ""
    params: Mapping[str, float] = {}
    formula: str | None = None
    residuum_formula: Any = None
    generator: Any = None
    parts: tuple[Algebra, ...] = ()
    breakpoints: tuple[float, ...] = ()

    unit: float | None = 1.0
    is_commutative: bool = True
    is_associative: bool = True
    claims_t_norm: bool = True
    is_residuated: bool = True
    is_continuous: bool = False
    is_verified: bool = False

    arithmetic: Arithmetic
    dual_arithmetic: Arithmetic | None = None
    level_arithmetic: Arithmetic | None = None

    @abstractmethod
    def identity(self) -> tuple[Any, ...]:
        """Return a tuple that is equal for two definitions exactly when they are."""

    def with_values(self, params: Mapping[str, float]) -> Self:
        """Return the definition of the same form with a new value for every parameter, if any."""
        return self

    @property
    def values(self) -> tuple[Any, ...]:
        """The values of its parameters, as kernels take them."""
        return tuple(map(np.float64, self.params.values()))

    def spec(self, name: str | None) -> str:
        """Return the spec of the operator under this name, or with none."""
        if name is None:
            return self._anonymous_spec()
        values = ",".join(map(format_number, self.params.values()))
        return f"{name}:{values}" if values else name

    def _anonymous_spec(self) -> str:
        return repr(self)

    def violations(self) -> Iterator[Violation]:
        """Yield the laws that it is seen to break before it is compiled."""
        return iter(())

    @property
    def is_continuous_by_construction(self) -> bool:
        """Whether its form rules out a jump, however steep it is."""
        return self.is_continuous and (self.is_verified or self.generator is not None)

    def slack(self, dtype: DType) -> float:
        """Return the `Arithmetic.slack` of its operators in this dtype."""
        return rounding_slack(dtype) if self.is_continuous else 0.0

    # How it is shown.

    @property
    def equation(self) -> Equation | None:
        """The equation of T(a, b), unless that is only Python code."""
        return Equation("T(a, b)", self.formula, self.params) if self.formula else None

    @property
    def family_equation(self) -> Equation | None:
        """The equation of T(a, b) for all values of its parameters."""
        return self.equation and self.equation.in_general()

    @property
    def residuum_below_one(self) -> Equation | None:
        """A closed form of I(a, b) where that is less than 1, if one is known."""
        form = self.residuum_formula
        return Equation("I(a, b)", form.text, self.params) if form else None

    @property
    def residuum_equation(self) -> Equation | None:
        """The equation of I(a, b): in closed form if one is known, and else as a supremum."""
        if not self.is_residuated:
            return None
        own = (self.equation,) if self.equation else ()
        if (form := self.residuum_below_one) is None:
            return Equation("I(a, b)", "sup(z, T(a, z) <= b)", uses=own)
        if self.unit == 1 and self.is_commutative:
            return replace(form, formula=f"1 if a <= b else {form.formula}")
        return replace(form, formula=f"1 if T(a, 1) <= b else {form.formula}", uses=own)
