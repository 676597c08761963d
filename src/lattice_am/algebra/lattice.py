"""Complete lattices.

A lattice is its join, meet, top and bottom. The order, folds and the opposite lattice are derived.
Every operation takes NumPy arrays of elements and broadcasts. An element may itself be a small
array, such as a colour; its axes come last.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lattice_am.arrays import Array, DType, Mask, Shape, as_numbers, first_offender, positions
from lattice_am.kernels.fold import Fold


class Lattice(ABC):
    """A complete lattice. Give `join`, `meet`, `bottom` and `top`; the rest is optional.

    Attributes:
        is_chain: Whether any two elements are comparable.
    """

    is_chain: bool = False

    @property
    @abstractmethod
    def bottom(self) -> Any:
        """The least element."""

    @property
    @abstractmethod
    def top(self) -> Any:
        """The greatest element."""

    @abstractmethod
    def join(self, a: Any, b: Any) -> Array:
        """Return the least upper bound a ∨ b."""

    @abstractmethod
    def meet(self, a: Any, b: Any) -> Array:
        """Return the greatest lower bound a ∧ b."""

    # Derived once.

    @property
    def element_shape(self) -> Shape:
        """The shape of one element: `()` for a number, `(3,)` for a colour."""
        return tuple(np.shape(self.bottom))

    def equal(self, a: Any, b: Any) -> Mask:
        """Tell, element by element, whether a = b."""
        same: Mask = np.equal(a, b)
        axes = tuple(range(-len(self.element_shape), 0))
        return np.asarray(same.all(axes)) if axes else same

    def leq(self, a: Any, b: Any) -> Mask:
        """Tell, element by element, whether a ≤ b."""
        return self.equal(self.join(a, b), b)

    def where(self, condition: Any, a: Any, b: Any) -> Array:
        """Choose whole elements: a where `condition` holds, and b elsewhere."""
        whole: Mask = np.asarray(condition)[(..., *(None,) * len(self.element_shape))]
        return np.asarray(np.where(whole, a, b))

    def supremum(self, values: Any) -> Array:
        """Return the join of `values` along the first axis; of none, the bottom."""
        array = np.asarray(values)
        return Fold(self.join, self.join, self.bounds(array.dtype)[0]).reduce(array)

    def infimum(self, values: Any) -> Array:
        """Return the meet of `values` along the first axis; of none, the top."""
        array = np.asarray(values)
        return Fold(self.meet, self.meet, self.bounds(array.dtype)[1]).reduce(array)

    @property
    def dual(self) -> "Lattice":
        """The same elements in the opposite order."""
        return Opposite(self)

    # Optional structure.

    def elements(self) -> Array | None:
        """List the elements of a finite lattice that is small enough to list."""
        return None

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Draw elements for `laws`. An infinite lattice overrides this."""
        elements = self.elements()
        if elements is None:
            raise NotImplementedError(f"{self!r} needs elements() or sample(count, rng)")
        return elements[rng.integers(len(elements), size=count)]

    def negate(self, a: Any) -> Array:
        """Apply the lattice's order-reversing involution, if it has one."""
        raise NotImplementedError(f"{self!r} has no order-reversing involution")

    @property
    def has_involution(self) -> bool:
        """Whether `negate` is given."""
        try:
            self.negate(self.bottom)
        except NotImplementedError:
            return False
        return True

    def height(self, values: Array) -> Array | None:
        """Return numbers that rise with the order, if any are at hand. They only guide searches."""
        return None

    # How elements are held in arrays.

    def validate(self, values: ArrayLike, name: str = "the array") -> Array:
        """Return `values` as an array of elements, or raise a `ValueError` that says why not."""
        array = as_numbers(values, name)
        shape = self.element_shape
        if array.shape[array.ndim - len(shape) :] != shape:
            raise ValueError(
                f"{name} has shape {array.shape}, but must end in {shape}, the shape of an "
                f"element of {self!r}"
            )
        if (outside := ~self.contains(array)).any():
            raise ValueError(
                f"{name} holds {first_offender(array, outside)}, which is no element of {self!r}"
            )
        return array

    def contains(self, values: Array) -> Mask:
        """Tell which of `values` are elements."""
        if (elements := self.elements()) is not None:
            return positions(elements, values) >= 0
        return self.leq(self.bottom, values) & self.leq(values, self.top)

    def common_dtype(self, *dtypes: DType) -> DType:
        """Return the dtype that holds elements of all these dtypes."""
        return np.result_type(*dtypes, np.asarray(self.bottom), np.asarray(self.top))

    def target_dtype(self, targets: DType, patterns: DType, cue: DType) -> DType:
        """Return the dtype of a heteroassociative result, given those of the inputs."""
        return self.common_dtype(targets, patterns, cue)

    def weight_dtype(self, stored: DType) -> DType:
        """Return the dtype in which weights are shown by default."""
        return stored

    def holds_exactly(self, wanted: DType, working: DType, stored: DType) -> bool:
        """Tell whether `wanted` holds weights that were computed in `working` from `stored`."""
        return self.common_dtype(wanted, stored) == wanted

    def convert(self, values: Array, dtype: DType) -> Array:
        """Return the same elements in another dtype; it may be the array itself."""
        return values.astype(dtype, copy=False)

    def bounds(self, dtype: DType) -> tuple[Array, Array]:
        """Return the bottom and the top as this dtype holds them."""
        bottom, top = np.asarray(self.bottom), np.asarray(self.top)
        dtype = self.common_dtype(dtype)
        return self.convert(bottom, dtype), self.convert(top, dtype)

    def align(self, cue: Array, stored: Array) -> Array:
        """Undo the rounding by which a cue of another dtype misses the values it stands for."""
        return cue

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class NumericChain(Lattice):
    """A lattice of numbers in their usual order."""

    is_chain = True

    def join(self, a: Any, b: Any) -> Array:
        return np.asarray(np.maximum(a, b))

    def meet(self, a: Any, b: Any) -> Array:
        return np.asarray(np.minimum(a, b))

    def leq(self, a: Any, b: Any) -> Mask:
        return np.asarray(np.less_equal(a, b))

    def supremum(self, values: Any) -> Array:
        array = np.asarray(values)
        return np.asarray(array.max(axis=0)) if len(array) else super().supremum(array)

    def infimum(self, values: Any) -> Array:
        array = np.asarray(values)
        return np.asarray(array.min(axis=0)) if len(array) else super().infimum(array)

    def height(self, values: Array) -> Array:
        return values.astype(np.float32 if values.itemsize < 8 else np.float64, copy=False)


@dataclass(frozen=True)
class Opposite(Lattice):
    """A lattice turned upside down: its join is the meet of `primal`."""

    primal: Lattice

    def __post_init__(self) -> None:
        object.__setattr__(self, "is_chain", self.primal.is_chain)

    @property
    def bottom(self) -> Any:
        return self.primal.top

    @property
    def top(self) -> Any:
        return self.primal.bottom

    @property
    def dual(self) -> Lattice:
        return self.primal

    def join(self, a: Any, b: Any) -> Array:
        return self.primal.meet(a, b)

    def meet(self, a: Any, b: Any) -> Array:
        return self.primal.join(a, b)

    def leq(self, a: Any, b: Any) -> Mask:
        return self.primal.leq(b, a)

    def supremum(self, values: Any) -> Array:
        return self.primal.infimum(values)

    def infimum(self, values: Any) -> Array:
        return self.primal.supremum(values)

    def height(self, values: Array) -> Array | None:
        height = self.primal.height(values)
        return None if height is None else -height

    def bounds(self, dtype: DType) -> tuple[Array, Array]:
        return self.primal.bounds(dtype)[::-1]

    def elements(self) -> Array | None:
        return self.primal.elements()

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self.primal.sample(count, rng)

    def negate(self, a: Any) -> Array:
        return self.primal.negate(a)

    def validate(self, values: ArrayLike, name: str = "the array") -> Array:
        return self.primal.validate(values, name)

    def contains(self, values: Array) -> Mask:
        return self.primal.contains(values)

    def common_dtype(self, *dtypes: DType) -> DType:
        return self.primal.common_dtype(*dtypes)

    def target_dtype(self, targets: DType, patterns: DType, cue: DType) -> DType:
        return self.primal.target_dtype(targets, patterns, cue)

    def weight_dtype(self, stored: DType) -> DType:
        return self.primal.weight_dtype(stored)

    def holds_exactly(self, wanted: DType, working: DType, stored: DType) -> bool:
        return self.primal.holds_exactly(wanted, working, stored)

    def convert(self, values: Array, dtype: DType) -> Array:
        return self.primal.convert(values, dtype)

    def align(self, cue: Array, stored: Array) -> Array:
        return self.primal.align(cue, stored)

    def __repr__(self) -> str:
        return f"{self.primal!r}.dual"


def bounds_and_sample(lattice: Lattice, count: int, seed: int = 0) -> Array:
    """Return a lattice's bounds, then `count` elements that the seed decides."""
    drawn = lattice.sample(count, np.random.default_rng(seed))
    return np.concatenate([lattice.bounds(drawn.dtype), drawn])
