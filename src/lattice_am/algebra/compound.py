"""Algebras made of others: direct products and intervals."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any, Self

import numpy as np

from lattice_am.algebra.base import Algebra, Dual, as_algebra
from lattice_am.algebra.elementwise import elementwise
from lattice_am.arrays import Array, DType
from lattice_am.engine import Engine
from lattice_am.kernels.fold import Fold
from lattice_am.lattice.base import ByArguments
from lattice_am.lattice.compound import IntervalLattice, ProductLattice


class _ByComponent(Fold):
    """A fold of tuples whose products of matrices are those of its components' own folds."""

    def __init__(self, whole: Fold, multiply: Callable[..., Array], flips: bool = False) -> None:
        super().__init__(whole.pointwise, whole._merge, whole.neutral)
        self._whole, self._multiply, self._flips = whole, multiply, flips

    def flipped(self) -> Self:
        return type(self)(self._whole.flipped(), self._multiply, not self._flips)

    def _plain(self, left: Array, right: Array) -> Array:
        def product(fold: Fold, a: Array, b: Array) -> Array:
            return (fold.flipped() if self._flips else fold).stacked_matmul(a, b)

        return np.asarray(self._multiply(left, right, product), self.neutral.dtype)


class ProductAlgebra(ByArguments, Algebra):
    """Several algebras side by side, each on its own component of a tuple.

    Args:
        *algebras: Algebras whose elements are single numbers, or their specs.

    Examples:
        >>> pair = ProductAlgebra("product", "minimum")
        >>> pair.product([0.5, 0.5], [0.5, 0.5])
        array([0.25, 0.5 ])
    """

    lattice: ProductLattice

    def __init__(self, *algebras: Algebra | str) -> None:
        self.factors = factors = tuple(map(as_algebra, algebras))
        self.lattice = ProductLattice(*(factor.lattice for factor in factors))
        units = [factor.unit for factor in factors]
        self.unit = None if any(unit is None for unit in units) else np.array(units)
        self.is_associative = all(factor.is_associative for factor in factors)
        self.is_commutative = all(factor.is_commutative for factor in factors)
        self.uses_threshold = all(factor.uses_threshold for factor in factors)

    def _screen(self, data: Array) -> None:
        # The laws hold of tuples exactly if they hold of each component.
        for i, factor in enumerate(self.factors):
            factor.engine(data[..., i])

    def _each(self, name: str, a: Any, b: Any, apply: Any = None) -> Array:
        """Apply one of each component's folds to its part of a and b."""

        def operation(factor: Algebra, x: Array, y: Array) -> Array:
            return factor.on_elements(attrgetter(name), x, y, apply)

        return self.lattice.componentwise(self.factors, operation, a, b)

    def build_engine(self, dtype: DType) -> Engine:
        engine = super().build_engine(dtype)
        # A small lattice has been tabulated, and its codes are no tuples.
        names = ("sup_product", "inf_residual", "inf_left_residual") if engine.bottom.ndim else ()
        folds = {name: fold for name in names if (fold := getattr(engine, name))}
        split: Any = {k: _ByComponent(fold, partial(self._each, k)) for k, fold in folds.items()}
        return replace(engine, **split)

    @elementwise
    def product(self, w: Array, a: Array) -> Array:
        return self._each("sup_product", w, a)

    @elementwise
    def residual(self, b: Array, a: Array) -> Array:
        return self._each("inf_residual", b, a)

    @elementwise
    def left_residual(self, w: Array, b: Array) -> Array:
        return self._each("inf_left_residual", w, b)

    def working_dtype(self, *values: Array, factors: int = 3) -> DType:
        # Rounding to the nearest level after each operation would break the adjunction.
        dtype = self.lattice.encoding.common_dtype(*(array.dtype for array in values))
        is_exact = all(f.working_dtype(np.zeros(0, dtype)).kind != "f" for f in self.factors)
        return dtype if is_exact or dtype.kind == "f" else np.dtype(np.float64)

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.factors


class IntervalAlgebra(ProductAlgebra):
    """An algebra on intervals [low, high], whose product multiplies low by low and high by high.

    Args:
        ends: The algebra of the ends, or its spec.

    Examples:
        >>> IntervalAlgebra("product").product([0.5, 0.75], [0.5, 1.0])
        array([0.25, 0.75])
    """

    def __init__(self, ends: Algebra | str) -> None:
        ends = as_algebra(ends)
        super().__init__(ends, ends)
        self.lattice = IntervalLattice(ends.lattice)

    def _each(self, name: str, a: Any, b: Any, apply: Any = None) -> Array:
        # A product is an interval already. The greatest interval below a residual lowers its start.
        pairs, ends = super()._each(name, a, b, apply), self.factors[0].lattice
        pairs[..., 0] = ends.meet(*(ends.encoding.read(pairs[..., end]) for end in (0, 1)))
        return pairs

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.factors[:1]


def factors_of(algebra: Algebra) -> tuple[Algebra, ...]:
    """Return the algebra of each component, if products and joins are taken component-wise."""
    if isinstance(algebra, Dual):
        return tuple(part.dual for part in factors_of(algebra.primal))
    return algebra.factors if isinstance(algebra, ProductAlgebra) else ()


def has_intervals(algebra: Algebra) -> bool:
    """Tell whether its elements are intervals, whose ends a residual does not treat apart."""
    return isinstance(algebra.primal if isinstance(algebra, Dual) else algebra, IntervalAlgebra)
