"""Complete lattices.

A lattice is its join, meet, top and bottom. The order, folds and the opposite lattice are derived.
Every operation takes NumPy arrays of elements and broadcasts. An element may itself be a small
array, such as a colour; its axes come last.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from lattice_am.arrays import Array, DType, Mask, Shape, positions
from lattice_am.encoding import Encoding
from lattice_am.kernels.fold import Fold
from lattice_am.lattice import hasse


class ByArguments(ABC):
    """A lattice or an algebra that is compared, shown and saved as the call that makes it."""

    @property
    @abstractmethod
    def arguments(self) -> tuple[Any, ...]:
        """What its class takes to make it again."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.arguments == other.arguments

    def __hash__(self) -> int:
        # A table among them is a list, which has no hash.
        return hash(tuple(part for part in self.arguments if not isinstance(part, list)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.arguments))})"


class Lattice(ABC):
    """Ordered values with a least and a greatest, of which any two have a join and a meet.

    The *join* of two elements is the least that lies above both, and their *meet* is the greatest
    that lies below both. To make your own lattice, subclass this and give `join`, `meet`, `bottom`
    and `top`. The rest is derived or optional. A notebook shows a finite lattice as its Hasse
    diagram.

    Attributes:
        is_chain: Whether any two elements are comparable.

    Examples:
        >>> class Divisors(Lattice):
        ...     bottom, top = 1, 12
        ...     join, meet = np.lcm, np.gcd
        >>> Divisors().leq(2, [6, 3])
        array([ True, False])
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
        """Return a ∨ b, the least element that lies above both; for numbers, their maximum.

        Args:
            a: Elements.
            b: Elements that broadcast with them.

        Returns:
            The join of each pair.

        Examples:
            >>> from lattice_am.algebra import Powerset
            >>> bin(Powerset(3).join(0b001, 0b100))
            '0b101'
        """

    @abstractmethod
    def meet(self, a: Any, b: Any) -> Array:
        """Return a ∧ b, the greatest element that lies below both; for numbers, their minimum.

        Args:
            a: Elements.
            b: Elements that broadcast with them.

        Returns:
            The meet of each pair.

        Examples:
            >>> from lattice_am.algebra import Powerset
            >>> bin(Powerset(3).meet(0b011, 0b110))
            '0b10'
        """

    # Derived once.

    @property
    def element_shape(self) -> Shape:
        """The shape of one element: `()` for a number, `(3,)` for a colour."""
        return tuple(np.shape(self.bottom))

    def equal(self, a: Any, b: Any) -> Mask:
        """Tell, element by element, whether a = b.

        Args:
            a: Elements.
            b: Elements that broadcast with them.

        Returns:
            One boolean for each pair, even where an element is several numbers.

        Examples:
            >>> from lattice_am.algebra import MarginalRGB
            >>> MarginalRGB().equal([[9, 9, 9], [9, 9, 0]], [9, 9, 9])
            array([ True, False])
        """
        same: Mask = np.equal(a, b)
        axes = tuple(range(-len(self.element_shape), 0))
        return np.asarray(same.all(axes)) if axes else same

    def leq(self, a: Any, b: Any) -> Mask:
        """Tell, element by element, whether a ≤ b.

        Args:
            a: Elements.
            b: Elements that broadcast with them.

        Returns:
            One boolean for each pair. Unless the lattice is a chain, a ≤ b and b ≤ a may both be
            false.

        Examples:
            >>> from lattice_am.algebra import Powerset
            >>> Powerset(2).leq(0b01, [0b11, 0b10])
            array([ True, False])
        """
        return self.equal(self.join(a, b), b)

    def supremum(self, values: Any) -> Array:
        """Join many elements.

        Args:
            values: Elements, stacked along the first axis.

        Returns:
            Their join along that axis; of no elements, the bottom.

        Examples:
            >>> from lattice_am.algebra import UnitInterval
            >>> UnitInterval().supremum([[0.25, 1.0], [0.5, 0.0]])
            array([0.5, 1. ])
        """
        array = np.asarray(values)
        return Fold(self.join, self.join, self.bounds(array.dtype)[0]).reduce(array)

    def infimum(self, values: Any) -> Array:
        """Meet many elements.

        Args:
            values: Elements, stacked along the first axis.

        Returns:
            Their meet along that axis; of no elements, the top.

        Examples:
            >>> from lattice_am.algebra import UnitInterval
            >>> UnitInterval().infimum([[0.25, 1.0], [0.5, 0.0]])
            array([0.25, 0.  ])
        """
        array = np.asarray(values)
        return Fold(self.meet, self.meet, self.bounds(array.dtype)[1]).reduce(array)

    @property
    def dual(self) -> "Lattice":
        """The same elements in the opposite order."""
        return Opposite(self)

    # Optional structure.

    def elements(self) -> Array | None:
        """List the elements. Give this for a finite lattice of your own, and it runs compiled.

        Returns:
            Every element, along the first axis; `None` if there are too many to list.

        Examples:
            >>> from lattice_am.algebra import Chain
            >>> Chain(3).elements()
            array([0, 1, 2])
        """
        return None

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Draw elements on which to try laws. An infinite lattice of your own must give this.

        Args:
            count: How many to draw.
            rng: The source of chance.

        Returns:
            The elements, along the first axis.
        """
        elements = self.elements()
        if elements is None:
            raise NotImplementedError(f"{self!r} needs elements() or sample(count, rng)")
        return elements[rng.integers(len(elements), size=count)]

    def negate(self, a: Any) -> Array:
        """Turn the lattice upside down, as 1 − a does [0, 1]. Give this to have dual memories.

        It must reverse the order, and be an *involution*: applied twice, it changes nothing.

        Args:
            a: Elements.

        Returns:
            The mirror image of each.

        Raises:
            NotImplementedError: If the lattice has no such map.

        Examples:
            >>> from lattice_am.algebra import Chain
            >>> Chain(5).negate([0, 1, 4])
            array([4, 3, 0])
        """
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
        """Give each element a number that rises with the order. It only speeds up searches.

        Args:
            values: Elements.

        Returns:
            A number for each, or `None` if the lattice offers none.
        """
        return None

    def contains(self, values: Array) -> Mask:
        """Tell which values are elements.

        Args:
            values: An array.

        Returns:
            One boolean for each would-be element.

        Examples:
            >>> from lattice_am.algebra import Chain
            >>> Chain(3).contains(np.array([2, 3, 0.5]))
            array([ True, False, False])
        """
        if (elements := self.elements()) is not None:
            return positions(elements, values) >= 0
        return self.leq(self.bottom, values) & self.leq(values, self.top)

    @property
    def encoding(self) -> Encoding:
        """What arrays of each dtype mean as its elements: it checks and converts values."""
        return Encoding(self)

    def bounds(self, dtype: DType) -> tuple[Array, Array]:
        """Return the two ends as arrays of a dtype hold them.

        Args:
            dtype: The dtype of the elements at hand.

        Returns:
            The bottom and the top.

        Examples:
            >>> from lattice_am.algebra import UnitInterval
            >>> UnitInterval().bounds(np.dtype(np.uint8))
            (array(0, dtype=uint8), array(255, dtype=uint8))
        """
        encoding = self.encoding
        bottom, top, dtype = (
            np.asarray(self.bottom),
            np.asarray(self.top),
            encoding.common_dtype(dtype),
        )
        return encoding.convert(bottom, dtype), encoding.convert(top, dtype)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def _label(self, element: Any) -> str:
        """Return what a diagram calls an element."""
        value = np.asarray(element).tolist()
        return f"{value:g}" if isinstance(value, float) else str(value)

    def _count(self) -> int | None:
        """Return the number of its elements, if it is known to be finite."""
        return None if (elements := self.elements()) is None else len(elements)

    def _repr_svg_(self) -> str | None:
        if (count := self._count()) is None:
            return None
        if count > hasse.MOST_ELEMENTS:
            return hasse.outline(self._label(self.bottom), self._label(self.top), count)
        elements = np.asarray(self.elements())
        order = self.leq(*np.broadcast_arrays(elements[:, None], elements[None, :]))
        return hasse.diagram(order, [*map(self._label, elements)])


class NumericChain(Lattice):
    """A lattice of numbers in their usual order."""

    is_chain = True
    element_shape = ()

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
    """A lattice turned upside down, so that joins and meets change places. `lattice.dual` is one.

    Args:
        primal: The lattice to turn.

    Examples:
        >>> from lattice_am.algebra import UnitInterval
        >>> upside_down = Opposite(UnitInterval())
        >>> upside_down.top, float(upside_down.join(0.25, 0.5))
        (0.0, 0.25)
    """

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

    def contains(self, values: Array) -> Mask:
        return self.primal.contains(values)

    @property
    def encoding(self) -> Encoding:
        return self.primal.encoding

    def _label(self, element: Any) -> str:
        return self.primal._label(element)

    def _count(self) -> int | None:
        return self.primal._count()

    def __repr__(self) -> str:
        return f"{self.primal!r}.dual"


def upright(lattice: Lattice) -> Lattice:
    """Return a lattice, or the one that it is the opposite of."""
    return lattice.primal if isinstance(lattice, Opposite) else lattice


def bounds_and_sample(lattice: Lattice, count: int, seed: int = 0) -> Array:
    """Return a lattice's bounds, then `count` elements that the seed decides."""
    drawn = lattice.sample(count, np.random.default_rng(seed))
    return np.concatenate([lattice.bounds(drawn.dtype), drawn])
