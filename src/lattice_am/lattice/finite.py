"""Finite lattices: any order, chains, and powersets. Their elements are whole numbers."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lattice_am.arrays import Array, DType, Mask, as_numbers, positions
from lattice_am.encoding import Encoding
from lattice_am.encoding.labels import align, axes_of
from lattice_am.errors import AxiomError, TooLargeError
from lattice_am.kernels.scalars import Parameters, Scalar, like
from lattice_am.lattice.base import ByArguments, Lattice, NumericChain
from lattice_am.lattice.coding import Coding, Packable

MOST_LISTED = 2**16
_MOST_ITEMS = 62
#: The most elements for which operations are tabulated.
MAX_TABULATED = 1024


def greatest_elements(order: Mask, sets: Mask) -> Array:
    """Return the element below which each set is exactly what lies, or −1 if there is none.

    `order[a, b]` is a ≤ b, and `sets[..., a]` tells whether a is in a set. Joins, meets and
    residuals are all of this kind.
    """
    down_sets = np.packbits(order.T, axis=-1)
    return positions(down_sets, np.packbits(sets, axis=-1))


class _WholeNumbers(Encoding):
    def read(self, values: Any, name: str = "the array") -> Array:
        array = super().read(values, name)
        return array.astype(np.int64) if array.dtype.kind == "f" else array

    @property
    def _expected(self) -> str:
        last = self.lattice.size - 1
        return f"but the elements of this lattice are the whole numbers from 0 to {last}"

    def common_dtype(self, *dtypes: DType) -> DType:
        dtype = np.result_type(*dtypes)
        most = 1 if dtype.kind == "b" else np.iinfo(dtype).max if dtype.kind in "iu" else 0
        return dtype if most >= self.lattice.size - 1 else np.dtype(np.int64)


class Numbered(Lattice):
    """A lattice whose elements are the whole numbers below `size`, in some order."""

    size: int

    def elements(self) -> Array | None:
        return np.arange(self.size) if self.size <= MOST_LISTED else None

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return rng.integers(self.size, size=count)

    def contains(self, values: Array) -> Mask:
        inside: Mask = (values >= 0) & (values < np.int64(self.size))
        return inside & (values == np.floor(values)) if values.dtype.kind == "f" else inside

    @property
    def encoding(self) -> Encoding:
        return _WholeNumbers(self)

    def _count(self) -> int:
        return self.size


class FiniteLattice(ByArguments, Numbered):
    """Any finite lattice, given by its order. Its elements are the numbers 0 to n − 1.

    `from_covers` is the easiest way to make one, and a notebook shows its Hasse diagram.

    Args:
        order: A square matrix in which `order[a][b]` tells whether a ≤ b. A data frame is read by
            its labels, which name the elements.
        labels: A name for each element, for `encode`, `decode`, diagrams and messages.
        negation: The mirror image of each element, if dual memories are wanted. It must reverse the
            order, and change nothing when applied twice.

    Raises:
        AxiomError: If the order is no lattice; the message has the elements that show it.

    Examples:
        >>> diamond = FiniteLattice.from_covers([("0", "x"), ("0", "y"), ("x", "1"), ("y", "1")])
        >>> x, y = diamond.encode(["x", "y"])
        >>> diamond.decode(diamond.join(x, y))
        '1'
    """

    def __init__(
        self,
        order: ArrayLike,
        labels: Sequence[Any] | None = None,
        negation: ArrayLike | None = None,
    ) -> None:
        if axes := axes_of(order)[:1]:
            names = axes[0].tolist()
            order, labels = align(order, [*axes] * 2, "order"), names if labels is None else labels
        matrix = as_numbers(order, "order")
        is_square = matrix.ndim == 2 and 0 < len(matrix) == len(matrix.T)
        if not is_square or (matrix != (matrix > 0)).any():
            raise ValueError(f"order must be a square matrix of booleans; got shape {matrix.shape}")
        self.order, self.size = matrix > 0, len(matrix)
        if self.size > MAX_TABULATED:
            raise TooLargeError(f"a FiniteLattice may have {MAX_TABULATED} elements")
        self.labels = tuple(range(self.size) if labels is None else labels)
        if len(set(self.labels)) != self.size or len(self.labels) != self.size:
            raise ValueError(f"labels must be {self.size} different names")
        self._require_partial_order()
        self._meets = self._bounds_table(self.order, "greatest lower")
        self._joins = self._bounds_table(self.order.T, "least upper")
        self.is_chain = bool((self.order | self.order.T).all())
        self.negation = None if negation is None else self._involution(negation)

    @classmethod
    def from_covers(cls, pairs: Iterable[tuple[Any, Any]]) -> "FiniteLattice":
        """Make a lattice from the lines of its Hasse diagram.

        Args:
            pairs: Pairs (lower, upper) of labels. What follows from them need not be listed.

        Returns:
            The lattice, with its elements numbered in the order in which they first appear.

        Examples:
            >>> FiniteLattice.from_covers([("no", "maybe"), ("maybe", "yes")]).labels
            ('no', 'maybe', 'yes')
        """
        edges = list(pairs)
        labels = list(dict.fromkeys(label for edge in edges for label in edge))
        order = np.eye(len(labels), dtype=bool)
        for lower, upper in edges:
            order[labels.index(lower), labels.index(upper)] = True
        for middle in range(len(labels)):
            order |= order[:, [middle]] & order[middle]
        return cls(order, labels)

    def _require_partial_order(self) -> None:
        order, diagonal = self.order, np.eye(self.size, dtype=bool)
        in_two_steps = order.astype(np.float32) @ order.astype(np.float32) > 0
        for wrong, fault in (
            (diagonal & ~order, "reflexive: {0!r} ≤ {0!r} is missing"),
            (order & order.T & ~diagonal, "antisymmetric: {0!r} ≤ {1!r} ≤ {0!r}"),
            (in_two_steps & ~order, "transitive: {0!r} ≤ {1!r} follows, but is missing"),
        ):
            if wrong.any():
                raise AxiomError(
                    "the order is not " + fault.format(*self.decode(np.argwhere(wrong)[0]))
                )

    def _bounds_table(self, order: Mask, what: str) -> Array:
        table = np.array([greatest_elements(order, order.T & below) for below in order.T])
        if (table < 0).any():
            a, b = self.decode(np.argwhere(table < 0)[0])
            raise AxiomError(f"the order is no lattice: {a!r} and {b!r} have no {what} bound")
        return table

    def _involution(self, negation: ArrayLike) -> Array:
        image = self.encoding.read(negation, "negation").astype(np.int64)
        if not (
            image.shape == (self.size,)
            and (image[image] == np.arange(self.size)).all()
            and (self.order[np.ix_(image, image)] == self.order.T).all()
        ):
            raise AxiomError("negation must be an involution that reverses the order")
        return image

    @property
    def bottom(self) -> int:
        return int(self.order.all(axis=1).argmax())

    @property
    def top(self) -> int:
        return int(self.order.all(axis=0).argmax())

    def join(self, a: Any, b: Any) -> Array:
        return np.asarray(self._joins[np.asarray(a, int), np.asarray(b, int)])

    def meet(self, a: Any, b: Any) -> Array:
        return np.asarray(self._meets[np.asarray(a, int), np.asarray(b, int)])

    def negate(self, a: Any) -> Array:
        if self.negation is None:
            return super().negate(a)
        return np.asarray(self.negation[np.asarray(a, int)])

    def encode(self, labels: Any) -> Array:
        """Turn labels into the numbers that memories and operations take.

        Args:
            labels: One label, or nested lists of them.

        Returns:
            An array of elements, of the same shape.

        Examples:
            >>> FiniteLattice.from_covers([("no", "yes")]).encode(["yes", "no"])
            array([1, 0])
        """
        if isinstance(labels, list | np.ndarray):
            return np.array([self.encode(label) for label in labels])
        if labels not in self.labels:
            raise ValueError(f"{labels!r} is none of the labels {self.labels}")
        return np.array(self.labels.index(labels))

    def decode(self, elements: Any) -> Any:
        """Turn elements back into labels.

        Args:
            elements: One element, or an array of them.

        Returns:
            One label, or nested lists of them.

        Examples:
            >>> FiniteLattice.from_covers([("no", "yes")]).decode([1, 0])
            ['yes', 'no']
        """
        array = self.encoding.read(elements)
        return [self.decode(part) for part in array] if array.ndim else self.labels[int(array)]

    def _label(self, element: Any) -> str:
        return str(self.labels[int(element)])

    @property
    def arguments(self) -> tuple[Any, ...]:
        negation = None if self.negation is None else self.negation.tolist()
        return self.order.astype(int).tolist(), list(self.labels), negation


class _FromZero(Numbered):
    """A lattice that runs from 0 to `size` − 1, in which the mirror image of a is top − a."""

    bottom = 0

    @property
    def top(self) -> int:
        return self.size - 1

    def negate(self, a: Any) -> Array:
        array = np.asarray(a)
        return np.asarray(
            self.top - array.astype(np.int64), self.encoding.common_dtype(array.dtype)
        )


@dataclass(frozen=True)
class Chain(_FromZero, NumericChain):
    """The whole numbers from 0 to `size` − 1 in their usual order, such as grades or gray levels.

    Args:
        size: The number of elements.

    Examples:
        >>> Chain(5).top, int(Chain(5).join(1, 3))
        (4, 3)
    """

    size: int

    def __post_init__(self) -> None:
        if not 1 <= operator.index(self.size) <= 2**31:
            raise ValueError(f"a chain has from 1 to 2**31 elements; got {self.size}")
        object.__setattr__(self, "size", int(self.size))


def _union(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return like(a, a | b)


def _intersection(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return like(a, a & b)


@dataclass(frozen=True)
class Powerset(_FromZero, Packable):
    """The subsets of some items, ordered by inclusion: the join is union, the meet intersection.

    A subset is a whole number whose bit i is set if it holds item i.

    Args:
        items: The number of items, up to 62.

    Examples:
        >>> sets = Powerset(3)
        >>> bin(sets.join(0b001, 0b010)), bin(sets.negate(0b001))
        ('0b11', '0b110')
    """

    items: int

    def __post_init__(self) -> None:
        if not 1 <= operator.index(self.items) <= _MOST_ITEMS:
            raise ValueError(f"a powerset is of 1 to {_MOST_ITEMS} items; got {self.items}")
        object.__setattr__(self, "items", int(self.items))
        object.__setattr__(self, "size", 2**self.items)

    def join(self, a: Any, b: Any) -> Array:
        return np.asarray(np.bitwise_or(a, b))

    def meet(self, a: Any, b: Any) -> Array:
        return np.asarray(np.bitwise_and(a, b))

    def height(self, values: Array) -> Array:
        return np.asarray(np.bitwise_count(values), np.float32)

    def _label(self, element: Any) -> str:
        return f"{{{', '.join(str(i) for i in range(self.items) if int(element) >> i & 1)}}}"

    def coding(self) -> Coding:
        dtype = np.min_scalar_type(self.top)
        return Coding(
            self, dtype, lambda v: v.astype(dtype), self.encoding.convert, _union, _intersection
        )
