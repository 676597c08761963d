"""Algebras that a lattice's order alone defines."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lattice_am.algebra.base import Algebra
from lattice_am.algebra.elementwise import elementwise
from lattice_am.algebra.finite_algebras import TableAlgebra
from lattice_am.algebra.tropical import exact_floats
from lattice_am.arrays import Array, DType
from lattice_am.engine import Arithmetic, Engine
from lattice_am.kernels.scalars import Parameters, Scalar, like
from lattice_am.lattice.base import Lattice, Opposite
from lattice_am.lattice.coding import Coding, coding_of
from lattice_am.lattice.finite import Chain, Powerset
from lattice_am.lattice.reals import ExtendedReals
from lattice_am.lattice.unit_interval import UnitInterval


class _OfOrder(Algebra):
    """An algebra whose unit is the top, and whose dual is the same rule on the opposite lattice."""

    is_associative = True

    def __post_init__(self) -> None:
        if not isinstance(self.lattice, Lattice):
            raise TypeError(f"{type(self).__name__} takes a lattice, not {self.lattice!r}")
        object.__setattr__(self, "unit", self.lattice.top)

    @cached_property
    def dual(self) -> Algebra:
        return type(self)(self.lattice.dual)  # type: ignore[call-arg]

    def strength(self, alpha: Any) -> Array:
        level, lattice = super().strength(alpha), self.lattice
        if not isinstance(lattice, Opposite):
            return level
        if lattice.has_involution:
            return lattice.negate(level)
        # Without a mirror only the two ends have images.
        bottom, top = lattice.bounds(level.dtype)
        others = lattice.encoding.where(lattice.equal(level, top), bottom, level)
        return lattice.encoding.where(lattice.equal(level, bottom), top, others)

    def _operands(self, a: Array, b: Array) -> tuple[Array, Array, Array, Array]:
        """Return two operands, the bottom and the top, in one dtype."""
        encoding = self.lattice.encoding
        dtype = encoding.common_dtype(a.dtype, b.dtype)
        first, second = encoding.convert(a, dtype), encoding.convert(b, dtype)
        return first, second, *self.lattice.bounds(dtype)

    def _arithmetic(self, coding: Coding) -> Arithmetic | None:
        """Return scalar operators on codes, whose parameters are the bottom and the top."""
        raise NotImplementedError

    def working_dtype(self, *values: Array, factors: int = 3) -> DType:
        # Comparing is exact in any dtype, so the arrays keep their own; booleans run as bytes.
        if ExtendedReals() in (self.lattice, self.lattice.dual):
            return exact_floats(*values)
        dtype = self.lattice.encoding.common_dtype(*(array.dtype for array in values))
        return np.dtype(np.uint8) if dtype.kind == "b" else dtype

    def build_engine(self, dtype: DType) -> Engine:
        coding = coding_of(self.lattice, dtype)
        if coding is None or (arithmetic := self._arithmetic(coding)) is None:
            return super().build_engine(dtype)
        bounds = tuple(end[()] for end in coding.codes.bounds(coding.dtype))
        return replace(arithmetic, parameters=bounds).coded_engine(coding)


@dataclass(frozen=True)
class Gaines(_OfOrder):
    """An algebra on any lattice, in which a connection either passes its value on or does not.

    w ⊗ a is the bottom if w is, and otherwise a. The residual b / a is the top if a ≤ b, and
    otherwise the bottom. It suits lattices with no natural product, such as colours.

    Args:
        lattice: Any lattice; by default [0, 1].

    Examples:
        >>> Gaines().product([0.0, 0.25], 0.5), Gaines().residual([0.25, 0.75], 0.5)
        (array([0. , 0.5]), array([0., 1.]))
    """

    lattice: Lattice = field(default_factory=UnitInterval)

    @elementwise
    def product(self, w: Array, a: Array) -> Array:
        w, a, bottom, _ = self._operands(w, a)
        return self.lattice.encoding.where(self.lattice.equal(w, bottom), bottom, a)

    @elementwise
    def residual(self, b: Array, a: Array) -> Array:
        b, a, bottom, top = self._operands(b, a)
        return self.lattice.encoding.where(self.lattice.leq(a, b), top, bottom)

    @elementwise
    def left_residual(self, w: Array, b: Array) -> Array:
        w, b, bottom, top = self._operands(w, b)
        return self.lattice.encoding.where(self.lattice.equal(w, bottom), top, b)

    def _arithmetic(self, coding: Coding) -> Arithmetic:
        join = coding.join

        def product(w: Scalar, a: Scalar, p: Parameters) -> Scalar:
            return w if w == p[0] else a

        def residual(b: Scalar, a: Scalar, p: Parameters) -> Scalar:
            return p[1] if join(a, b, p) == b else p[0]

        def left_residual(w: Scalar, b: Scalar, p: Parameters) -> Scalar:
            return p[1] if w == p[0] else b

        return Arithmetic(product, residual, left_residual)


@dataclass(frozen=True)
class Heyting(_OfOrder):
    """The algebra whose product is the lattice's own meet, as the minimum is on [0, 1].

    Args:
        lattice: A chain, a powerset, or a finite lattice that is distributive.

    Raises:
        AxiomError: If a finite lattice is not distributive; the message has the elements that show
            it.

    Examples:
        >>> Heyting(Chain(5)).product(2, [1, 4]), Heyting(Chain(5)).residual(2, [1, 4])
        (array([1, 2]), array([4, 2]))
    """

    lattice: Lattice
    is_commutative = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.residual(self.lattice.bottom, self.lattice.top)

    @property
    def _is_powerset(self) -> bool:
        return isinstance(self.lattice, Powerset) or isinstance(self.lattice.dual, Powerset)

    @cached_property
    def _table(self) -> TableAlgebra:
        if (elements := self.lattice.elements()) is None:
            raise ValueError(f"cannot derive the residual of the meet on {self.lattice!r}")
        return TableAlgebra(self.lattice, self.lattice.meet(elements[:, None], elements[None, :]))

    @elementwise
    def product(self, w: Array, a: Array) -> Array:
        return self.lattice.meet(*self._operands(w, a)[:2])

    @elementwise
    def residual(self, b: Array, a: Array) -> Array:
        b, a, _, top = self._operands(b, a)
        if self.lattice.is_chain:
            return self.lattice.encoding.where(self.lattice.leq(a, b), top, b)
        if self._is_powerset:
            return self.lattice.join(self.lattice.negate(a), b)
        return self._table.residual(b, a)

    def _arithmetic(self, coding: Coding) -> Arithmetic | None:
        join = coding.join

        def on_chain(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
            return p[1] if join(a, b, p) == b else b

        def on_sets(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
            return join(like(a, a ^ p[0] ^ p[1]), b, p)

        if not (self.lattice.is_chain or self._is_powerset):
            return None
        return Arithmetic.commutative(coding.meet, on_chain if self.lattice.is_chain else on_sets)


def Boolean() -> Heyting:  # noqa: N802
    """Make the algebra of true and false, in which `bool` arrays are patterns.

    Returns:
        The algebra whose product is AND, and whose residual b / a is "b or not a".

    Examples:
        >>> Boolean().product(True, [True, False]).astype(int)
        array([1, 0])
    """
    return Heyting(Chain(2))
