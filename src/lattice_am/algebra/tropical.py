"""Max-plus and max-times: the algebras of morphological memories.

In both, the bottom absorbs the top in a product (−∞ + ∞ = −∞, and 0·∞ = 0), and a residual that
IEEE arithmetic leaves undefined is the top.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lattice_am.algebra.base import CompiledAlgebra
from lattice_am.algebra.engine import Arithmetic, Engine, rounding_slack
from lattice_am.algebra.lattice import NumericChain
from lattice_am.arrays import Array, DType, as_numbers
from lattice_am.encoding import Encoding
from lattice_am.kernels.rounding import above, add_down, below, multiply_down
from lattice_am.kernels.scalars import Parameters, Scalar, product_error

#: Whole numbers are held in floats, which have infinities, for as long as those are exact. Each
#: integer dtype here stands for whole numbers held in the dtype beside it.
_HELD_IN: dict[DType, DType] = {
    np.dtype(np.int32): np.dtype(np.float32),
    np.dtype(np.int64): np.dtype(np.float64),
    np.dtype(object): np.dtype(object),
}


class _Reals(Encoding):
    def read(self, values: ArrayLike, name: str = "the array") -> Array:
        return as_numbers(values, name)

    def common_dtype(self, *dtypes: DType) -> DType:
        dtype = np.result_type(*dtypes)
        # NumPy would join int64 and uint64 in floats, and lose digits.
        return (
            np.dtype(np.int64)
            if dtype.kind == "f" and "f" not in {d.kind for d in dtypes}
            else dtype
        )

    def holds_exactly(self, wanted: DType, working: DType, stored: DType) -> bool:
        return wanted.kind in "if" and super().holds_exactly(wanted, working, stored)

    def convert(self, values: Array, dtype: DType) -> Array:
        """Return the same numbers in `dtype`, or in a signed one that is wide enough.

        Whole numbers among which there is an infinity come back as float64.
        """
        if dtype.kind in "fO" or np.can_cast(values.dtype, dtype):
            return values.astype(dtype, copy=False)
        low, high = np.array([values.min(initial=0), values.max(initial=0)], values.dtype).tolist()
        if low == -np.inf or high == np.inf:
            return values.astype(np.float64)
        for signed in (np.int16, np.int32, np.int64):
            limits = np.iinfo(signed)
            is_wider = signed is np.int64 or limits.bits > 8 * dtype.itemsize - (dtype.kind == "i")
            if is_wider and limits.min <= low and high <= limits.max:
                return values.astype(signed)
        raise OverflowError(f"numbers from {low} to {high} do not fit in int64; use floats")


class _Magnitudes(Encoding):
    def read(self, values: ArrayLike, name: str = "the array") -> Array:
        array = super().read(values, name)
        return array if array.dtype.kind == "f" else array.astype(np.float64)

    def common_dtype(self, *dtypes: DType) -> DType:
        return np.result_type(*(d if d.kind == "f" else np.float64 for d in dtypes))


@dataclass(frozen=True)
class ExtendedReals(NumericChain):
    """The real numbers with −∞ and +∞, in their usual order. Integers stand for themselves.

    Examples:
        >>> ExtendedReals().negate([2.0, -np.inf])
        array([-2., inf])
    """

    bottom = -np.inf
    top = np.inf

    def negate(self, a: Any) -> Array:
        array = np.asarray(a)
        return np.asarray(0 - array.astype(np.promote_types(array.dtype, np.int16)))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return rng.normal(0, 10, count)

    @property
    def encoding(self) -> Encoding:
        return _Reals(self)

    def bounds(self, dtype: DType) -> tuple[Array, Array]:
        held = dtype if dtype.kind in "fO" else np.dtype(np.float64)
        return np.array(-np.inf, held), np.array(np.inf, held)


@dataclass(frozen=True)
class NonNegativeReals(NumericChain):
    """The real numbers from 0 to +∞, held as floats. The mirror image of a is 1 / a.

    Examples:
        >>> NonNegativeReals().negate([4.0, 0.0])
        array([0.25,  inf])
    """

    bottom = 0.0
    top = np.inf

    def negate(self, a: Any) -> Array:
        with np.errstate(divide="ignore", over="ignore"):
            return np.asarray(1.0 / np.abs(a))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return rng.lognormal(0, 2, count)

    @property
    def encoding(self) -> Encoding:
        return _Magnitudes(self)


def exact_floats(*values: Array) -> DType:
    """Return a dtype that holds these numbers exactly, and the infinities too."""
    dtype = MaxPlus().working_dtype(*values, factors=1)
    return _HELD_IN.get(dtype, dtype)


def _add(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return a + b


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
            return Arithmetic.commutative(_add, _difference)
        return Arithmetic.commutative(
            _add, _difference_down, settling_product=_add_down, slack=rounding_slack(dtype)
        )

    def build_engine(self, dtype: DType) -> Engine:
        return self._arithmetic(dtype).engine(self.lattice, _HELD_IN.get(dtype, dtype))

    def build_dual_engine(self, dtype: DType) -> Engine:
        held, exact = _HELD_IN.get(dtype, dtype), self._arithmetic(dtype)
        # Addition to nearest is its own mirror image; only directed rounding needs turning over.
        mirrored = replace(exact.conjugated(_minus), product=_add)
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
