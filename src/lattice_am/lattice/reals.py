"""The real numbers with their infinities, and those from 0 up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lattice_am.arrays import Array, DType, as_numbers
from lattice_am.encoding import Encoding
from lattice_am.lattice.base import NumericChain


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
