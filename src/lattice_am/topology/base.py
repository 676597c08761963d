"""A topology, what it may look at, and the three forms that its connections take."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np

from lattice_am.algebra.base import Algebra
from lattice_am.arrays import Array, Mask, Shape
from lattice_am.encoding import Encoding
from lattice_am.engine import Engine


@dataclass(frozen=True)
class Stored:
    """The patterns that a topology is to connect.

    Attributes:
        encoding: What their values and axes mean.
        patterns: The patterns, one to a row, as they were given.
        targets: The targets likewise; for autoassociation, the patterns.
    """

    encoding: Encoding
    patterns: Array
    targets: Array
    algebra: Algebra
    engine: Engine

    @property
    def shape(self) -> Shape:
        """The shape of one pattern, without the axes of an element."""
        return self.encoding.shape

    @property
    def size(self) -> int:
        """The number of elements in a pattern."""
        return math.prod(self.shape)


@dataclass(frozen=True)
class Runs:
    """Consecutive runs of `size` elements, each fully connected, along the scan over `axes`."""

    size: int
    axes: tuple[int, ...]


@dataclass(frozen=True)
class Diagonals:
    """Element i connects to i + d, for each d of `offsets` where `connected(d)[i]`.

    Elements are counted along the scan over `axes`.
    """

    offsets: Array
    connected: Callable[[int], Mask]
    axes: tuple[int, ...]


@dataclass(frozen=True)
class Rows:
    """Element i connects to `indices[indptr[i]:indptr[i + 1]]`, which ascend."""

    indptr: Array
    indices: Array

    @classmethod
    def checked(cls, indptr: Array, indices: Array, size: int) -> "Rows":
        """Make rows from arrays of unknown origin, which a kernel must not see unchecked."""
        if not (
            indptr.shape == (size + 1,)
            and indices.ndim == 1
            and {indptr.dtype.kind, indices.dtype.kind} <= {"i", "u"}
            and (indptr[0], indptr[-1]) == (0, len(indices))
            and (indptr[:-1] < indptr[1:]).all()
            and 0 <= indices.min() <= indices.max() < size
        ):
            raise ValueError(f"the sparse indices do not describe {size} connected elements")
        rows = cls(indptr.astype(np.int64, copy=False), indices.astype(np.uint32, copy=False))
        ascends = rows.indices[:-1] < rows.indices[1:]
        ascends[rows.indptr[1:-1] - 1] = True
        if not ascends.all() or np.count_nonzero(rows.indices == rows.owners()) != size:
            raise ValueError("each row of sparse indices must ascend and include its own element")
        return rows

    def owners(self) -> Array:
        """Return the row of each entry."""
        return np.repeat(np.arange(len(self.indptr) - 1, dtype=np.uint32), np.diff(self.indptr))


Connections: TypeAlias = Runs | Diagonals | Rows


def require_count(owner: object, name: str) -> None:
    """Check that a topology's field is a positive whole number, and make it a plain `int`."""
    value = getattr(owner, name)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise ValueError(f"{type(owner).__name__} needs a whole {name} of 1 or more; got {value!r}")
    object.__setattr__(owner, name, int(value))


@dataclass(frozen=True, repr=False)
class Topology(ABC):
    """A rule for which elements of a pattern are connected, and so which weights a memory keeps.

    A fully connected memory of n elements has n² weights. Pass one of the subclasses to a memory as
    `topology=` to keep fewer.

    Examples:
        >>> from lattice_am import ImplicativeMemory, topology
        >>> ImplicativeMemory(topology=topology.Band(3)).fit([[0.0, 0.5, 1.0, 0.5]]).density
        0.625
    """

    @abstractmethod
    def connect(self, stored: Stored) -> Connections:
        """Choose the connections. A memory calls this when it is fitted.

        Args:
            stored: The patterns, their shape and the memory's algebra.

        Returns:
            Which elements each element is connected to, as runs, diagonals or lists.
        """

    @property
    def arguments(self) -> tuple[Any, ...]:
        """What it was made from, without trailing defaults."""
        return tuple(
            value for field in fields(self) if (value := getattr(self, field.name)) != field.default
        )

    @property
    def spec(self) -> str:
        """How the command line spells it, such as `band:19:F`."""
        return ":".join([type(self).__name__.lower(), *map(str, self.arguments)])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.arguments))})"
