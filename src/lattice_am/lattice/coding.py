"""Lattices whose elements can be packed into single numbers, and so run compiled."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lattice_am.arrays import Array, DType
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.lattice.base import Lattice, NumericChain, Opposite


def maximum(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    """Join two numbers."""
    return max(a, b)


def minimum(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    """Meet two numbers."""
    return min(a, b)


@dataclass(frozen=True)
class Coding:
    """One number for each element.

    Attributes:
        codes: The lattice of those numbers.
        dtype: Their dtype.
        join: The join of two codes, as a scalar operator.
        meet: Their meet.
    """

    codes: Lattice
    dtype: DType
    encode: Callable[[Array], Array]
    decode: Callable[[Array, DType], Array]
    join: Operator = maximum
    meet: Operator = minimum


class Packable(Lattice):
    """A lattice that offers a `Coding`."""

    @abstractmethod
    def coding(self) -> Coding:
        """Return how to pack the elements."""


@dataclass(frozen=True)
class Keys(NumericChain):
    """The whole numbers between two, as codes of a chain."""

    least: Any
    greatest: Any

    @property
    def bottom(self) -> Any:
        return self.least

    @property
    def top(self) -> Any:
        return self.greatest


def coding_of(lattice: Lattice, dtype: DType) -> Coding | None:
    """Return how to pack the elements of a lattice that are held in `dtype`, if there is a way."""
    match lattice:
        case Packable():
            return lattice.coding()
        case NumericChain() if lattice.bounds(dtype)[0].dtype == dtype != np.dtype(bool):
            return Coding(
                lattice,
                dtype,
                lambda v: lattice.encoding.convert(v, dtype),
                lattice.encoding.convert,
            )
        case Opposite(primal) if (coding := coding_of(primal, dtype)) is not None:
            return replace(coding, codes=coding.codes.dual, join=coding.meet, meet=coding.join)
    return None
