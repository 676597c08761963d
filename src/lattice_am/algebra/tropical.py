"""Max-plus and max-times: the algebras of morphological memories.

In both, the bottom absorbs the top in a product (−∞ + ∞ = −∞, and 0·∞ = 0), and a residual that
IEEE arithmetic leaves undefined is the top.
"""

from dataclasses import dataclass, replace

import numpy as np

from lattice_am.algebra.base import CompiledAlgebra
from lattice_am.arrays import Array, DType
from lattice_am.engine import Arithmetic, Engine, rounding_slack
from lattice_am.kernels.rounding import above, add_down, below, multiply_down
from lattice_am.kernels.scalars import Parameters, Scalar, add, product_error
from lattice_am.lattice.reals import ExtendedReals, NonNegativeReals

#: Whole numbers are held in floats, which have infinities, for as long as those are exact. Each
#: integer dtype here stands for whole numbers held in the dtype beside it.
_HELD_IN: dict[DType, DType] = {
    np.dtype(np.int32): np.dtype(np.float32),
    np.dtype(np.int64): np.dtype(np.float64),
    np.dtype(object): np.dtype(object),
}


def exact_floats(*values: Array) -> DType:
    """Return a dtype that holds these numbers exactly, and the infinities too."""
    dtype = MaxPlus().working_dtype(*values, factors=1)
    return _HELD_IN.get(dtype, dtype)


def _add_down(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return add_down(a, b)


def _difference(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return b - a


def _difference_down(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return add_down(b, -a)


def _minus(a: Scalar) -> Scalar:
    return -a


@dataclass(frozen=True)
class MaxPlus(CompiledAlgebra):
    """The algebra of morphological memories: the product is w + a, and the residual is b − a.

    Its lattice is the extended reals, its dual is min-plus, and its spec is `"max-plus"`. Integers
    are exact and never wrap.

    Examples:
        >>> MaxPlus().product([2.0, -np.inf], [3.0, np.inf])
        array([  5., -inf])
    """

    lattice = ExtendedReals()
    unit = 0
    is_associative = is_commutative = is_verified = True
    has_indeterminate_forms = has_unbounded_powers = True

    def working_dtype(self, *values: Array, factors: int = 3) -> DType:
        dtype = self.lattice.encoding.common_dtype(*(array.dtype for array in values))
        if dtype.kind == "f":
            return dtype
        largest = max(max(-int(v.min(initial=0)), int(v.max(initial=0))) for v in values)
        return next(
            whole
            for whole, held in _HELD_IN.items()
            if held.kind == "O" or largest * factors < 2 ** (np.finfo(held).nmant + 1)
        )

    def _arithmetic(self, dtype: DType) -> Arithmetic:
        if dtype in _HELD_IN:
            return Arithmetic.commutative(add, _difference)
        return Arithmetic.commutative(
            add, _difference_down, settling_product=_add_down, slack=rounding_slack(dtype)
        )

    def build_engine(self, dtype: DType) -> Engine:
        return self._arithmetic(dtype).engine(self.lattice, _HELD_IN.get(dtype, dtype))

    def build_dual_engine(self, dtype: DType) -> Engine:
        held, exact = _HELD_IN.get(dtype, dtype), self._arithmetic(dtype)
        # Addition to nearest is its own mirror image; only directed rounding needs turning over.
        mirrored = replace(exact.conjugated(_minus), product=add)
        dual = exact.upside_down() if dtype in _HELD_IN else mirrored
        return dual.engine(self.lattice.dual, held)


def _multiply(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return a * b


def _multiply_down(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return multiply_down(a, b)


def _multiply_up(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    product = a * b
    return above(product) if product_error(a, b, product) > 0 else product


def _quotient_down(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    z = b / abs(a)
    return below(z) if product_error(z, a, b) > 0 else z


def _quotient_up(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    z = b / abs(a)
    return above(z) if product_error(z, a, b) < 0 else z


@dataclass(frozen=True)
class MaxTimes(CompiledAlgebra):
    """Ordinary multiplication and division on [0, ∞], with 0 · ∞ = 0.

    Its dual is min-times, and its spec is `"max-times"`.

    Examples:
        >>> MaxTimes().product([2.0, 0.0], [3.0, np.inf])
        array([6., 0.])
    """

    lattice = NonNegativeReals()
    unit = 1.0
    is_associative = is_commutative = is_verified = True
    has_indeterminate_forms = has_unbounded_powers = True

    def build_engine(self, dtype: DType) -> Engine:
        arithmetic = Arithmetic.commutative(
            _multiply, _quotient_down, settling_product=_multiply_down
        )
        return arithmetic.engine(self.lattice, dtype)

    def build_dual_engine(self, dtype: DType) -> Engine:
        arithmetic = Arithmetic.commutative(_multiply, _quotient_up, settling_product=_multiply_up)
        return arithmetic.upside_down().engine(self.lattice.dual, dtype)
