"""Run an algebra of NumPy operations: compiled, by tabulating them, if its lattice is small."""

from dataclasses import replace
from typing import Any

import numpy as np

from lattice_am.arrays import Array, DType, Mask, first_offender, positions
from lattice_am.engine import Arithmetic, Engine
from lattice_am.errors import AxiomError
from lattice_am.kernels.fold import Broadcasting, Fold
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.lattice.base import Lattice
from lattice_am.lattice.finite import MAX_TABULATED, greatest_elements

_LOOKUP_COST = 16
_JOIN, _MEET, _PRODUCT, _RESIDUAL, _LEFT_RESIDUAL = range(5)


def _look_up(table: int) -> Operator:
    def look_up(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return p[0][table, a, b]

    return look_up


class _Codes(Lattice):
    """The numbers of a finite lattice's elements, in the order of those elements."""

    def __init__(self, joins: Array, meets: Array) -> None:
        self._joins, self._meets = joins, meets
        self.order: Mask = joins == np.arange(len(joins))
        self._heights = self.order.sum(axis=0, dtype=np.float32)

    @property
    def bottom(self) -> Any:
        return self._joins.dtype.type(self._heights.argmin())

    @property
    def top(self) -> Any:
        return self._joins.dtype.type(self._heights.argmax())

    def join(self, a: Any, b: Any) -> Array:
        return np.asarray(self._joins[a, b])

    def meet(self, a: Any, b: Any) -> Array:
        return np.asarray(self._meets[a, b])

    def height(self, values: Array) -> Array:
        return np.asarray(self._heights[values])


def general_engine(
    lattice: Lattice,
    dtype: DType,
    product: Broadcasting,
    residual: Broadcasting,
    left_residual: Broadcasting | None,
) -> Engine:
    """Return the engine of any broadcasting operations."""
    if tabulated := _tabulated_engine(lattice, product, residual):
        return tabulated
    bottom, top = lattice.bounds(dtype)
    sup_product = Fold(product, lattice.join, bottom)
    return Engine(
        lattice,
        lambda values: lattice.encoding.convert(values, dtype),
        lattice.encoding.convert,
        sup_product,
        Fold(residual, lattice.meet, top),
        Fold(left_residual, lattice.meet, top) if left_residual else None,
        sup_product,
    )


def _tabulated_engine(
    lattice: Lattice, product: Broadcasting, residual: Broadcasting
) -> Engine | None:
    """Return the compiled engine of a finite algebra, or `None` if it is too large to tabulate."""
    elements = lattice.elements()
    if elements is None or len(elements) > MAX_TABULATED:
        return None
    dtype = np.min_scalar_type(len(elements) - 1)
    pairs = np.broadcast_arrays(elements[:, None], elements[None, :])

    def tabulate(name: str, operation: Broadcasting) -> Array:
        results = np.asarray(operation(*pairs))
        if (outside := (table := positions(elements, results)) < 0).any():
            raise AxiomError(f"the {name} leaves {lattice!r}: {first_offender(results, outside)}")
        return table.astype(dtype)

    tables = [tabulate("join", lattice.join), tabulate("meet", lattice.meet)]
    codes = _Codes(*tables)
    tables += [tabulate("product", product), tabulate("residual", residual)]
    left = np.array(
        [greatest_elements(codes.order, codes.order[row].T) for row in tables[_PRODUCT]]
    )
    arithmetic = Arithmetic(
        _look_up(_PRODUCT),
        _look_up(_RESIDUAL),
        _look_up(_LEFT_RESIDUAL) if (left >= 0).all() else None,
        _look_up(_JOIN),
        _look_up(_MEET),
        (np.array([*tables, left.astype(dtype)]),),
        costs=(_LOOKUP_COST, _LOOKUP_COST),
    )

    def encode(values: Array) -> Array:
        return positions(elements, values).astype(dtype)

    def decode(values: Array, wanted: DType) -> Array:
        return lattice.encoding.convert(np.asarray(elements[values]), wanted)

    return replace(arithmetic.engine(codes, dtype), encode=encode, decode=decode)
