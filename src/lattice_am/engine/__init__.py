"""Execution: an `Arithmetic` is an algebra as scalar operators, and an `Engine` runs it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from lattice_am.arrays import Array, DType, Shape
from lattice_am.kernels.compiled import CompiledFold, flip
from lattice_am.kernels.fold import Broadcasting, Fold
from lattice_am.kernels.loops import IdleTest
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.lattice.base import Lattice
from lattice_am.lattice.coding import Coding, maximum, minimum

_SLACK_ULPS = 4
# How far a computed fraction may miss the level that it stands for.
_LEVEL_ERROR = 1e-12


@dataclass(frozen=True, eq=False)
class Engine:
    r"""What memories and relations compute with. It works on codes and checks nothing.

    Attributes:
        lattice: The order of the codes.
        encode: Turns validated elements into codes.
        decode: Turns codes into elements of a given dtype.
        sup_product: Folds `w ⊗ a` by join: recall.
        inf_residual: Folds `b / a` by meet: recording.
        inf_left_residual: Folds `w \ b` by meet, if the algebra has that residual.
        settling_product: `sup_product` for iteration, where rounding must not creep upward.
        slack: The relative rounding error that a continuous product may be forgiven.
        chart: Gives the `Chart`, in a dtype, in which the product is a sum, or `None`.
    """

    lattice: Lattice
    encode: Callable[[Array], Array]
    decode: Callable[[Array, DType], Array]
    sup_product: Fold
    inf_residual: Fold
    inf_left_residual: Fold | None
    settling_product: Fold
    slack: float = 0.0
    chart: Callable[[DType], Any] = lambda dtype: None

    @cached_property
    def bottom(self) -> Array:
        """The code of the least element."""
        return self.sup_product.neutral

    @cached_property
    def top(self) -> Array:
        """The code of the greatest element."""
        return self.inf_residual.neutral

    def bottoms(self, shape: Shape) -> Array:
        """Return an array of least elements."""
        return self.sup_product.empty(shape)

    def levels_towards(self, codes: Array, dtype: DType, end: Array) -> Array:
        """Decode fractions as levels, rounded towards the bottom or the top.

        A dilation that is rounded up stays adjoint to an erosion that is rounded down.
        """
        levels = self.decode(codes, dtype)
        if codes.dtype.kind != "f":
            return levels
        away = np.where(end, -1, 1)
        is_past = (self.encode(levels) - codes) * away > _LEVEL_ERROR
        return np.asarray(levels - is_past * away, levels.dtype)


def rounding_slack(dtype: DType) -> float:
    """Return the `slack` of a continuous product that is computed in these floats."""
    return _SLACK_ULPS * float(np.finfo(dtype).eps)


def _first(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return a


@dataclass(frozen=True)
class Arithmetic:
    r"""An algebra as scalar operators `f(a, b, parameters)`, from which kernels are compiled.

    Attributes:
        product: `w ⊗ a`.
        residual: `b / a`.
        left_residual: `w \ b`, if there is one.
        join: The join; by default that of numbers.
        meet: The meet.
        parameters: Numbers or tables that the operators receive at run time.
        settling_product: `product` rounded towards the bottom, if its rounding can accumulate.
        slack: See `Engine`.
        costs: About how many vector steps a product and a residual are worth.
        is_integral: Whether, as computed, w ⊗ a ≤ w ∧ a and both residuals of b are at least b.
        idle_tests: For each residual, a quick way to see that a term cannot lower a meet.
        is_compilable: Whether Numba can compile the operators; if not, they run as Python.
    """

    product: Operator
    residual: Operator
    left_residual: Operator | None
    join: Operator = maximum
    meet: Operator = minimum
    parameters: Parameters = field(default=(), compare=False)
    settling_product: Operator | None = None
    slack: float = 0.0
    costs: tuple[int, int] = (1, 1)
    is_integral: bool = False
    idle_tests: tuple[IdleTest | None, IdleTest | None] = (None, None)
    is_compilable: bool = True

    @classmethod
    def commutative(cls, product: Operator, implication: Operator, **others: Any) -> Self:
        """Return the arithmetic of a commutative product, whose two residuals are one."""
        return cls(product, flip(implication), implication, **others)

    def upside_down(self) -> Self:
        """Return the same operators, understood on the opposite lattice."""
        return replace(self, join=self.meet, meet=self.join, slack=-self.slack)

    def conjugated(self, negate: Callable[[Scalar], Scalar]) -> Self:
        """Return the dual arithmetic under an order-reversing involution that does not round."""

        def conjugate(operator: Operator) -> Operator:
            def conjugated(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
                return negate(operator(negate(a), negate(b), p))

            return conjugated

        return replace(
            self.upside_down(),
            product=conjugate(self.product),
            residual=conjugate(self.residual),
            left_residual=self.left_residual and conjugate(self.left_residual),
            settling_product=self.settling_product and conjugate(self.settling_product),
        )

    def engine(self, lattice: Lattice, dtype: DType) -> Engine:
        """Return the engine that runs these operators on elements of `lattice` held in `dtype`."""
        bottom, top = lattice.bounds(dtype)

        def fold(
            combine: Operator, bound: Operator, is_idle: IdleTest | None = None, *, is_product: bool
        ) -> Fold:
            merge, on_arrays, neutral, cost = (
                (self.join, lattice.join, bottom, self.costs[0])
                if is_product
                else (self.meet, lattice.meet, top, self.costs[1])
            )
            if not self.is_compilable or dtype.kind == "O":
                return Fold(self._interpreted(combine, dtype), on_arrays, neutral)
            shortcut = bound if self.is_integral and cost > 1 else None
            return CompiledFold(
                combine, merge, on_arrays, neutral, self.parameters, cost, shortcut, is_idle
            )

        sup_product = fold(self.product, self.meet, is_product=True)
        settling, left = self.settling_product, self.left_residual
        return Engine(
            lattice,
            partial(lattice.encoding.convert, dtype=dtype),
            lattice.encoding.convert,
            sup_product,
            fold(self.residual, _first, self.idle_tests[0], is_product=False),
            fold(left, flip(_first), self.idle_tests[1], is_product=False) if left else None,
            fold(settling, self.meet, is_product=True) if settling else sup_product,
            self.slack,
        )

    def coded_engine(self, coding: Coding) -> Engine:
        """Return the engine that runs these operators on the codes of a lattice's elements."""
        engine = replace(self, join=coding.join, meet=coding.meet).engine(
            coding.codes, coding.dtype
        )
        return replace(engine, encode=coding.encode, decode=coding.decode)

    def _interpreted(self, operator: Operator, dtype: DType) -> Broadcasting:
        def on_arrays(left: Array, right: Array) -> Array:
            pairs = np.broadcast(left, right)
            with np.errstate(all="ignore"):
                results = [operator(a, b, self.parameters) for a, b in pairs]
            return np.array(results, dtype).reshape(pairs.shape)

        return on_arrays
