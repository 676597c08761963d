"""Lattices made of others: direct products and intervals."""

import math
from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import Any

import numpy as np

from lattice_am.arrays import Array, DType, Mask, Shape
from lattice_am.encoding import Encoding
from lattice_am.kernels.cache import run_kernel
from lattice_am.lattice.base import ByArguments, Lattice, NumericChain, upright
from lattice_am.lattice.finite import MOST_LISTED
from lattice_am.lattice.unit_interval import UnitInterval

# NumPy copies a component one number at a time, which on this many is worth a kernel.
_LONG = 2**16


@cache
def _parting(count: int) -> Callable[[Array, Array], None]:
    def parting(out: Array, numbers: Array) -> None:
        for i in range(out.shape[1]):
            for n in range(count):
                out[n, i] = numbers[i * count + n]

    return parting


def apart(tuples: Array) -> Array:
    """Return the components of some tuples, each as a contiguous array."""
    parts = tuples.transpose(-1, *range(tuples.ndim - 1))
    if tuples.size < _LONG or tuples.dtype.kind == "O" or tuples.itemsize > 8:
        return parts.copy()
    out, bits = np.empty(parts.shape, parts.dtype), f"u{tuples.itemsize}"
    run_kernel(_parting(len(out)), out.reshape(len(out), -1).view(bits), tuples.ravel().view(bits))
    return out


def stacked(factors: Iterable[Lattice], components: Iterable[Array], dtype: DType) -> Array:
    """Return tuples in one dtype, from components that each of `factors` holds in its own way."""
    pairs = zip(factors, components, strict=True)
    converted = [f.encoding.convert(part, dtype) for f, part in pairs]
    tuples = np.empty((*np.broadcast_shapes(*map(np.shape, converted)), len(converted)), dtype)
    for i, part in enumerate(converted):
        tuples[..., i] = part
    return tuples


class _Components(Encoding):
    def common_dtype(self, *dtypes: DType) -> DType:
        known: dict[tuple[DType, ...], DType] = self.lattice._common_dtypes
        if dtypes not in known:
            factors = self.lattice.factors
            choices = {factor.encoding.common_dtype(*dtypes) for factor in factors}
            dtype = choices.pop() if len(choices) == 1 else np.dtype(np.float64)
            holds_bounds = all(factor.bounds(dtype)[0].dtype == dtype for factor in factors)
            known[dtypes] = dtype if holds_bounds else np.dtype(np.float64)
        return known[dtypes]

    def convert(self, values: Array, dtype: DType) -> Array:
        factors = self.lattice.factors
        if self.lattice._is_power:
            return np.asarray(factors[0].encoding.convert(values, dtype), dtype)
        return stacked(factors, [values[..., i] for i in range(len(factors))], dtype)


class ProductLattice(ByArguments, Lattice):
    """Tuples with one component from each of several lattices, ordered component by component.

    An element is an array whose last axis holds the components.

    Args:
        *factors: Lattices whose elements are single numbers.

    Examples:
        >>> from lattice_am.algebra import Chain
        >>> ProductLattice(Chain(3), Chain(2)).join([2, 0], [1, 1])
        array([2, 1])
    """

    def __init__(self, *factors: Lattice) -> None:
        if not factors or not all(isinstance(f, Lattice) and not f.element_shape for f in factors):
            raise ValueError("a product needs lattices whose elements are single numbers")
        self.factors = factors
        first = upright(factors[0])
        is_of_reals = isinstance(first, NumericChain) and isinstance(first.bottom, float)
        self._is_power = all(factor == factors[0] for factor in factors)
        self._is_power_of_reals = is_of_reals and self._is_power
        self._common_dtypes: dict[tuple[DType, ...], DType] = {}

    @property
    def element_shape(self) -> Shape:
        return (len(self.factors),)

    def equal(self, a: Any, b: Any) -> Mask:
        # NumPy reduces a short last axis one tuple at a time.
        return np.asarray(reduce(np.logical_and, np.moveaxis(np.equal(a, b), -1, 0)))

    def componentwise(
        self, parts: Iterable[Any], operation: Callable[..., Any], *values: Any
    ) -> Array:
        """Apply an operation to each component in turn.

        Args:
            parts: One object for each component, such as its lattice or its algebra.
            operation: Called as `operation(part, *components)`.
            *values: Arrays of elements.

        Returns:
            The results, stacked along the last axis.
        """
        arrays = [np.asarray(value) for value in values]
        results = [
            np.asarray(operation(part, *(array[..., i] for array in arrays)))
            for i, part in enumerate(parts)
        ]
        dtype = self.encoding.common_dtype(*(array.dtype for array in (*arrays, *results)))
        return stacked(self.factors, results, dtype)

    @property
    def bottom(self) -> Array:
        return np.array([factor.bottom for factor in self.factors])

    @property
    def top(self) -> Array:
        return np.array([factor.top for factor in self.factors])

    def _each(self, name: str, *values: Any) -> Array:
        if self._is_power_of_reals and all(np.asarray(v).dtype == float for v in values):
            return np.asarray(getattr(self.factors[0], name)(*values))

        def operation(factor: Lattice, *parts: Array) -> Any:
            return getattr(factor, name)(*map(factor.encoding.read, parts))

        return self.componentwise(self.factors, operation, *values)

    def join(self, a: Any, b: Any) -> Array:
        return self._each("join", a, b)

    def meet(self, a: Any, b: Any) -> Array:
        return self._each("meet", a, b)

    def negate(self, a: Any) -> Array:
        return self._each("negate", a)

    def elements(self) -> Array | None:
        lists = [listed for f in self.factors if (listed := f.elements()) is not None]
        if len(lists) < len(self.factors) or math.prod(map(len, lists)) > MOST_LISTED:
            return None
        tuples = np.stack(np.meshgrid(*lists, indexing="ij"), axis=-1).reshape(-1, len(lists))
        return np.asarray(tuples[self.contains(tuples)])

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return np.stack([factor.sample(count, rng) for factor in self.factors], axis=-1)

    def contains(self, values: Array) -> Mask:
        if self._is_power and self.factors[0].contains(values).all():
            return np.ones(values.shape[:-1], bool)
        inside = [factor.contains(values[..., i]) for i, factor in enumerate(self.factors)]
        return np.asarray(reduce(np.logical_and, inside))

    @property
    def encoding(self) -> Encoding:
        return _Components(self)

    def _label(self, element: Any) -> str:
        parts = (factor._label(part) for factor, part in zip(self.factors, element, strict=True))
        return f"({', '.join(parts)})"

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.factors


class IntervalLattice(ProductLattice):
    """Intervals [low, high], for values that are known only roughly, ordered by both ends.

    Args:
        ends: The lattice of the ends.

    Examples:
        >>> IntervalLattice().join([0.25, 1.0], [0.5, 0.75])
        array([0.5, 1. ])
    """

    def __init__(self, ends: Lattice = UnitInterval()) -> None:  # noqa: B008
        super().__init__(ends, ends)

    def negate(self, a: Any) -> Array:
        return super().negate(a)[..., ::-1]

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        a, b = super().sample(count, rng).T
        return np.stack([self.factors[0].meet(a, b), self.factors[0].join(a, b)], axis=-1)

    def contains(self, values: Array) -> Mask:
        inside = super().contains(values)
        safe = values if inside.all() else self.encoding.where(inside, values, self.bottom)
        # Only narrow numbers are quicker to copy than to compare where they lie.
        ends = apart(safe) if safe.itemsize < 4 else (safe[..., 0], safe[..., 1])
        return inside & self.factors[0].leq(*ends)

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.factors[:1]
