"""What users' definitions share, and how one that gives only the values of T is compiled."""

import keyword
import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from lattice_am.algebra.base import lazy
from lattice_am.algebra.definition import Definition
from lattice_am.algebra.screen.survey import Survey, Violation
from lattice_am.arrays import Array, DType
from lattice_am.engine import Arithmetic, rounding_slack
from lattice_am.engine.mending import clamped, settled, widened
from lattice_am.engine.residuation import residuated
from lattice_am.formulas.corners import completed
from lattice_am.kernels.fold import Broadcasting
from lattice_am.kernels.scalars import Operator, Parameters
from lattice_am.lattice.unit_interval import INTERVAL

# The residuals of a product that can gain give way by several roundings.
_GENERAL_SLACK = 16


def checked(params: Mapping[str, Any], *, may_be_infinite: bool = False) -> dict[str, float]:
    """Return the values of parameters as floats, or refuse them."""
    values = {name: float(value) for name, value in params.items()}
    for name, value in values.items():
        if math.isnan(value) or (math.isinf(value) and not may_be_infinite):
            raise ValueError(f"the parameter {name} must be finite; got {value}")
    return values


def mended(
    operation: Operator, guess: Operator | None, parameters: Parameters, **options: Any
) -> Arithmetic:
    """Make safe an operation that is commutative, with unit 1."""
    arithmetic = settled(clamped(widened(operation)), guess and widened(guess), **options)
    return replace(arithmetic, parameters=parameters)


def call_text(definition: Definition, function: str, first: str) -> str:
    """Write the call that makes an operator, from the function's name and its first argument."""
    arguments = "".join(
        f", **{ {name: value} }" if keyword.iskeyword(name) else f", {name}={value!r}"
        for name, value in definition.params.items()
    )
    arguments = re.sub(r"(?<=[= ])-?inf\b", r"float('\g<0>')", arguments)
    return f"{'tnorms' if definition.claims_t_norm else 'algebra'}.{function}({first}{arguments})"


class Surveyed(Definition):
    """A definition that gives only the values of T, from which a `Survey` finds its properties."""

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
        values = self.values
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
        function, values = self._scalar, self.values
        return Survey(
            lambda a, b: function(a, b, *values),
            self._evaluate,
            self._evaluate_precisely,
            # The product cannot be compiled until the survey has found the units.
            lambda a, b: self._product(a, b),
            self.breakpoints,
        )

    def _classify(self, as_t_norm: bool) -> None:
        """Hold it to the axioms of a t-norm if it is offered as one, or else found to be one."""
        self._is_offered_as_t_norm = as_t_norm
        self.claims_t_norm = as_t_norm or self._survey.is_t_norm

    @lazy
    def unit(self) -> float | None:
        return self._survey.units[0]

    @lazy
    def is_commutative(self) -> bool:
        return not self._survey.asymmetry

    @lazy
    def is_associative(self) -> bool:
        return not self._survey.non_associativity

    @lazy
    def is_residuated(self) -> bool:
        return not self._survey.faults

    def violations(self) -> Iterator[Violation]:
        yield from self._survey.faults
        if self.claims_t_norm:
            yield from self._survey.faults_as_t_norm()

    def _arithmetics(self, *, derive: bool) -> tuple[Arithmetic, Arithmetic | None]:
        """Return its arithmetic and any dual; without `derive`, only the product is worth using."""
        if self._survey.is_t_norm if derive else self._survey.is_symmetric_below_minimum:
            guess = self._residuum() if derive else None
            upright = mended(self._operation, guess, self.values, mend=self._mends_residuum)
            dual = None
        else:
            left = self._closed_forms(left=True) if derive else ()
            right = self._closed_forms(left=False) if derive and not self.is_commutative else left
            upright, dual = residuated(
                completed(self._operation, needs_limits=not self._has_values_at_one),
                self.values,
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
        engine = self._arithmetics(derive=False)[0].engine(INTERVAL, np.dtype(np.float64))
        return engine.sup_product.pointwise

    def slack(self, dtype: DType) -> float:
        if self._survey.is_t_norm:
            return super().slack(dtype)
        return 0.0 if any(self._survey.jumps) else _GENERAL_SLACK * rounding_slack(dtype)
