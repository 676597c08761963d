"""Additive generators: T(a, b) = f⁽⁻¹⁾(f(a) + f(b))."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from lattice_am.algebra.display.equations import Equation
from lattice_am.arrays import Array, is_pandas
from lattice_am.encoding import FRACTIONS
from lattice_am.encoding.labels import attach
from lattice_am.engine.chart import Unary
from lattice_am.engine.mending import ScalarFunction
from lattice_am.formulas.expression import Expression, parse
from lattice_am.kernels.rounding import BISECT, edge_search
from lattice_am.kernels.scalars import Parameters, Scalar
from lattice_am.lattice.samples import SPREAD_TO_ZERO, ordered_pairs

_CLOSE, _SATURATED = 1e-9, 1e-6


@dataclass(frozen=True)
class Generator:
    """An additive generator: a change of scale f that turns a t-norm into a sum.

    T(a, b) is `f.inverse(f(a) + f(b))`. The function f is continuous, falls strictly on [0, 1], and
    has f(1) = 0. A t-norm's `generator` gives one, and a notebook shows its formula.

    Attributes:
        formula: f, in `t`.
        inverse_formula: Its inverse, in `u`, if one is known.
        values: The values of the parameters that both formulas take.
        plain: f as a textbook has it, where `formula` is arranged to keep more digits.

    Examples:
        >>> from lattice_am import tnorms
        >>> f = tnorms.get("lukasiewicz").generator
        >>> float(f(0.25)), float(f.inverse(2.0)), f.is_strict
        (0.75, 0.0, False)
    """

    formula: Expression
    inverse_formula: Expression | None
    values: tuple[float, ...]
    plain: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, formula: str, inverse: str | None, params: Mapping[str, float]) -> "Generator":
        """Make a generator from text, without checking it. `from_generator` makes its t-norm.

        Args:
            formula: f, in `t`.
            inverse: Its inverse, in `u`; with `None`, bisection inverts it.
            params: The values of their named parameters.

        Returns:
            The generator.

        Examples:
            >>> float(Generator.of("1 - t^p", None, {"p": 2}).inverse(0.75))
            0.5
        """
        names = tuple(params)
        inverse_formula = parse(inverse, "u", names) if inverse else None
        return cls(parse(formula, "t", names), inverse_formula, tuple(params.values()))

    def __call__(self, t: Any) -> Array:
        """Return f(t).

        Args:
            t: Values in [0, 1].

        Returns:
            Floats from 0 to f(0), which may be infinite.
        """
        points = FRACTIONS.as_floats(FRACTIONS.read(t, "t"))
        values = self.formula(points, *self.values)
        # Limits such as 0/0 and ∞/∞ at the ends.
        ends = np.where(points == 1, 0.0, np.where(points == 0, self._limit_at_zero, np.nan))
        result: Array = np.where(np.isnan(values) | (points == 1), ends, values)[()]
        return attach(result, t.axes) if is_pandas(t) else result

    @cached_property
    def _limit_at_zero(self) -> float:
        """The value that f has come to rest at by the least floats, or ∞ if it is still rising."""
        far, near = self.formula([1e-150, 1e-300], *self.values).tolist()
        return float(near) if math.isclose(far, near, rel_tol=_CLOSE) else math.inf

    def inverse(self, u: Any) -> Array:
        """Undo f.

        Args:
            u: Numbers of 0 or more.

        Returns:
            The t with f(t) = u, or 0 where u is at least f(0).

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.get("lukasiewicz").generator.inverse([0.25, 2.0])
            array([0.75, 0.  ])
        """
        distance = np.asarray(u, np.float64)
        if not (distance >= 0).all():
            raise ValueError("the inverse of a generator is defined for u ≥ 0")
        if self.inverse_formula is None:
            search, values = inverse_by_search(self.formula.function), tuple(np.array(self.values))
            with np.errstate(all="ignore"):
                t = np.vectorize(lambda u: search(np.float64(u), values), [float])(distance)
        else:
            t = np.clip(np.nan_to_num(self.inverse_formula(distance, *self.values)), 0.0, 1.0)
        result: Array = np.where(distance >= self(0.0), 0.0, np.where(distance == 0, 1.0, t))[()]
        return result

    @property
    def is_strict(self) -> bool:
        """Whether f(0) = ∞, so that T is 0 only where an argument is. If not, T is *nilpotent*."""
        return bool(np.isinf(self(0.0)))

    @property
    def scalar_functions(self) -> tuple[Unary, Unary]:
        """The function and its inverse, for kernels; each takes `values` as its second argument."""
        f, closed = self.formula.vector_function, self.inverse_formula
        return unary(f), unary(closed.vector_function) if closed else inverse_by_search(f)

    @property
    def equation(self) -> Equation:
        """The definition of f(t)."""
        params = dict(zip(self.formula.names[1:], self.values, strict=True))
        return Equation("f(t)", self.plain or self.formula.text, params)

    def _repr_latex_(self) -> str:
        return self.equation.display()


def fault_of(f: Generator) -> str | None:
    """Say how f is seen not to fall strictly to f(1) = 0, if it is."""
    if abs(at_one := f.formula(1.0, *f.values)) > _CLOSE:
        return f"f(1) must be 0, and is {at_one}"
    points = np.r_[0.0, SPREAD_TO_ZERO, 1.0]
    values = f(points)
    # A steep generator overflows, or saturates in floats, before it reaches either end.
    inner = values[(values != values[0]) & (values != 0)]
    saturates = inner.size and (values[0] == np.inf or inner[0] > values[0] * (1 - _SATURATED))
    underflows = inner.size and inner[-1] < _SATURATED
    for t, u, f_t, f_u in zip(points, points[1:], values, values[1:], strict=False):
        is_rounding = (saturates and f_u == values[0]) or (underflows and f_t == 0)
        if not (f_t > f_u or (f_t == f_u and is_rounding)):
            return f"it must decrease strictly, but f({t:.4g}) = {f_t} and f({u:.4g}) = {f_u}"
    return None


def generates(f: Generator, operation: Callable[[Array, Array], Array]) -> bool:
    """Tell whether f is seen to be an additive generator of T."""
    if fault_of(f):
        return False
    b, a = ordered_pairs(SPREAD_TO_ZERO)
    t = np.clip(np.nan_to_num(operation(a, b)), 0, 1)
    total = np.minimum(f(a) + f(b), f(0.0))
    least, most = (f(np.clip(t + step, 0, 1)) for step in (_CLOSE, -_CLOSE))
    return bool(((least <= total) & (total <= most)).all())


def is_inverse(f: Generator, inverse: Expression) -> bool:
    """Tell whether a formula is seen to invert f."""
    restored = inverse(f(SPREAD_TO_ZERO), *f.values)
    return bool((np.abs(restored - SPREAD_TO_ZERO) <= _CLOSE).all())


def unary(formula: ScalarFunction) -> Unary:
    """Pass a formula in one variable its parameters one by one."""

    def unary(u: Scalar, p: Parameters) -> Scalar:
        return formula(u, *p)

    return unary


def inverse_by_search(f: ScalarFunction) -> Unary:
    """Invert a generator by bisection."""

    def reaches(t: Scalar, u: Scalar, _: Scalar, p: Parameters) -> bool:
        return not f(t, *p) < u

    search = edge_search(reaches)

    def inverse(u: Scalar, p: Parameters) -> Scalar:
        return search(1.0, u, 0.0, p, BISECT) if u > 0 else 1.0

    return inverse
