"""What the operators of the user's own have in common, however they are given."""

import keyword
import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lattice_am.algebra import continuity
from lattice_am.algebra.base import lazy
from lattice_am.algebra.conjunction import Conjunction
from lattice_am.algebra.engine import Arithmetic, rounding_slack
from lattice_am.algebra.engine.mending import clamped, settled, widened
from lattice_am.algebra.engine.residuation import residuated
from lattice_am.algebra.screen import Violation
from lattice_am.arrays import Array, DType
from lattice_am.formulas.corners import completed
from lattice_am.formulas.survey import Survey, is_reached_early
from lattice_am.kernels.fold import Broadcasting
from lattice_am.kernels.scalars import Operator

# The residuals of a product that can gain give way by several roundings.
_GENERAL_SLACK = 16


class Custom(Conjunction):
    """An operator that is derived from a definition and parameter values."""

    _takes_limits = False

    def _take(self, params: Mapping[str, Any]) -> None:
        self._params = {name: float(value) for name, value in params.items()}
        for name, value in self._params.items():
            if math.isnan(value) or (math.isinf(value) and not self._takes_limits):
                raise ValueError(f"the parameter {name} must be finite; got {value}")

    @property
    def _values(self) -> tuple[Any, ...]:
        return tuple(map(np.float64, self.params.values()))

    def _mended(self, operation: Operator, guess: Operator | None, **options: Any) -> Arithmetic:
        """Make safe an operation that is commutative, with unit 1."""
        arithmetic = settled(clamped(widened(operation)), guess and widened(guess), **options)
        return replace(arithmetic, parameters=self._values)

    def _call_text(self, function: str, first: str) -> str:
        arguments = "".join(
            f", **{ {name: value} }" if keyword.iskeyword(name) else f", {name}={value!r}"
            for name, value in self.params.items()
        )
        arguments = re.sub(r"(?<=[= ])-?inf\b", r"float('\g<0>')", arguments)
        return f"{'tnorms' if self.claims_t_norm else 'algebra'}.{function}({first}{arguments})"


class Surveyed(Custom):
    """An operator that is given by its values, and whose properties are found out from them."""

    #: The class to take where the operator is found to be a t-norm, and the class to leave.
    _classes: tuple[type, type] | None = None
    _is_compilable = True
    #: Whether the residuum that `_residuum` proposes may be corrected by more than rounding.
    _mends_residuum = True

    @property
    @abstractmethod
    def _scalar(self) -> Callable[..., Any]:
        """The definition: a function of a, b and the parameters."""

    @property
    @abstractmethod
    def _operation(self) -> Operator:
        """The definition as kernels take it."""

    @abstractmethod
    def _residuum(self) -> Operator | None:
        """Return I(a, b) for a > b, given that it is a t-norm."""

    @abstractmethod
    def _closed_forms(self, *, left: bool) -> Sequence[Operator]:
        """Return guesses at a residual, of which each may be right in a part of the square."""

    def _evaluate(self, a: Array, b: Array) -> Array:
        return self._on_arrays(completed(self._in_python), a, b)

    def _on_arrays(self, operation: Operator, a: Array, b: Array) -> Array:
        values = self._values
        with np.errstate(all="ignore"):
            return np.array([operation(x, y, values) for x, y in zip(a, b, strict=True)])

    @lazy
    def _has_values_at_one(self) -> bool:
        others = self._survey.points[1:]
        edge = np.r_[np.ones_like(others), others[::-1]]
        return bool(np.isfinite(self._on_arrays(self._in_python, edge, edge[::-1])).all())

    @property
    def _in_python(self) -> Operator:
        return self._operation

    def _evaluate_precisely(self, a: Array, b: Array) -> Array:
        return self._evaluate(a, b)

    @lazy
    def _survey(self) -> Survey:
        return Survey(self._evaluate, self._evaluate_precisely, self.breakpoints)

    @lazy
    def unit(self) -> float | None:
        return self._survey.units[0]

    @lazy
    def is_commutative(self) -> bool:
        return not self._survey.asymmetry

    @lazy
    def is_associative(self) -> bool:
        return not self._survey.non_associativity(self._product)

    @property
    def _is_symmetric_below_minimum(self) -> bool:
        return self.is_commutative and self.unit == 1 and self._survey.is_bounded

    @property
    def _is_t_norm(self) -> bool:
        """Whether it is found to obey the equations of a t-norm; `_faults` has the rest."""
        return self._is_symmetric_below_minimum and self.is_associative

    def _arithmetics(self, *, derive: bool) -> tuple[Arithmetic, Arithmetic | None]:
        """Return its arithmetic and any dual; without `derive`, only the product is worth using."""
        if self._is_t_norm if derive else self._is_symmetric_below_minimum:
            guess = self._residuum() if derive else None
            upright, dual = self._mended(self._operation, guess, mend=self._mends_residuum), None
        else:
            left = self._closed_forms(left=True) if derive else ()
            right = self._closed_forms(left=False) if derive and not self.is_commutative else left
            upright, dual = residuated(
                completed(self._operation, needs_limits=not self._has_values_at_one),
                self._values,
                self._survey.units,
                (right, left),
                is_commutative=self.is_commutative,
                is_bounded=self._survey.is_bounded,
            )
            dual = replace(dual, is_compilable=self._is_compilable)
        return replace(upright, is_compilable=self._is_compilable), dual

    @lazy
    def arithmetic(self) -> Arithmetic:
        return self._arithmetics(derive=True)[0]

    @lazy
    def dual_arithmetic(self) -> Arithmetic | None:
        return self._arithmetics(derive=True)[1]

    @cached_property
    def _product(self) -> Broadcasting:
        """The compiled product on float64, for which SymPy is not needed."""
        engine = self._arithmetics(derive=False)[0].engine(self.lattice, np.dtype(np.float64))
        return engine.sup_product.pointwise

    @lazy
    def _jumps(self) -> tuple[list[tuple[float, float]], list[tuple[float, float]]]:
        """Points (w, a) just past the jumps of w ⊗ a in w, and those of a ⊗ w."""
        first = [*self._survey.jumps(self._product)]
        if self.is_commutative:
            return first, first
        return first, [*self._survey.jumps(lambda w, a: self._product(a, w))]

    def _slack(self, dtype: DType) -> float:
        if self._is_t_norm:
            return super()._slack(dtype)
        return 0.0 if any(self._jumps) else _GENERAL_SLACK * rounding_slack(dtype)

    @lazy
    def _faults(self) -> list[Violation]:
        """The ways in which it fails to keep joins."""
        if faults := [*self._survey.violations()]:
            return faults
        f, values = self._scalar, self._values
        sides: dict[str, Callable[[Any, Any], Any]] = {
            continuity.STATEMENT: lambda w, a: f(w, a, *values),
            "a ⊗ w is the limit of a ⊗ v as v rises to w": lambda w, a: f(a, w, *values),
        }
        for (statement, side), jumps in zip(sides.items(), self._jumps, strict=True):
            for w, a in sorted(jumps, key=lambda point: abs(point[1] - 0.5)):
                if is_reached_early(side, w, a):
                    return [(f"left-continuity ({statement})", {"w": w, "a": a})]
        return []

    @lazy
    def is_residuated(self) -> bool:
        return not self._faults

    def violations(self) -> Iterator[Violation]:
        yield from self._faults
        if not self.claims_t_norm:
            return
        if self.unit != 1:
            yield "unit (1 ⊗ a = a)", self._survey.unit_failure(1.0) or {}
        if case := self._survey.asymmetry:
            yield "commutativity (a ⊗ b = b ⊗ a)", case
        if not self.is_associative:
            case = self._survey.non_associativity(self._product)
            yield "associativity ((a ⊗ b) ⊗ c = a ⊗ (b ⊗ c))", case or {}

    def classified(self, t_norm: type, other: type) -> Self:
        """Take the first class if it is found to be a t-norm, and else the second; return it."""
        self._classes = t_norm, other
        self.__class__ = t_norm if self._is_t_norm else other
        return self

    def rebuilt(self, params: dict[str, float]) -> Self:
        other = super().rebuilt(params)
        return other.classified(*self._classes) if self._classes else other
