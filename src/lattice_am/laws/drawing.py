"""Random elements, arrays and matrices: the cases of the laws, and of the public strategies."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import TypeAlias, TypeVar

import numpy as np

from lattice_am.algebra import Algebra, ExtendedReals, Lattice, NonNegativeReals, UnitInterval
from lattice_am.arrays import Array
from lattice_am.lattice.base import Opposite, bounds_and_sample

#: The source of chance: given n, it returns a whole number from 0 to n − 1. A lower number gives a
#: simpler case, which lets Hypothesis shrink one.
Choose: TypeAlias = Callable[[int], int]
_Item = TypeVar("_Item")

_SAMPLED, _FINEST = 96, 2**20


def cannot_draw(lattice: Lattice) -> str | None:
    """Say why no elements of a lattice can be drawn, if none can."""
    try:
        lattice.sample(1, np.random.default_rng(0))
    except NotImplementedError as error:
        return str(error)
    return None


def one_of(choose: Choose, items: Sequence[_Item]) -> _Item:
    """Draw one of some items."""
    return items[choose(len(items))]


@lru_cache(maxsize=64)
def _pools(lattice: Lattice) -> list[Array]:
    """Return sets of elements, the simplest first. Each is drawn from as often as the others."""
    match lattice:
        case Opposite():
            return _pools_of(lattice.primal)
        case UnitInterval():
            *coarse, fine = (np.arange(steps + 1) / steps for steps in (4, 16, 255, _FINEST))
            return [*coarse, fine, np.r_[fine[:256], fine[-256:]]]
        case ExtendedReals():
            signed = np.array(sorted(range(-999, 1000), key=abs), float)
            return [signed[:19], signed / 10, np.array([0, 1, -np.inf, np.inf])]
        case NonNegativeReals():
            return [np.arange(1.0, 10), np.arange(1, 1000) / 100, np.array([1, 2, 0, np.inf])]
    listed = lattice.elements()
    return [bounds_and_sample(lattice, _SAMPLED) if listed is None else listed]


def _pools_of(lattice: Lattice) -> list[Array]:
    return (_pools if isinstance(lattice, Hashable) else _pools.__wrapped__)(lattice)


def array(choose: Choose, lattice: Lattice, *shape: int, is_mixed: bool = False) -> Array:
    """Draw an array of elements. Unless `is_mixed`, half of them keep to one pool, for ties."""
    pools = _pools_of(lattice)
    if not is_mixed and choose(2):
        pools = [one_of(choose, pools)]
    drawn = (one_of(choose, pools) for _ in range(math.prod(shape)))
    elements = np.array([pool[choose(len(pool))] for pool in drawn], pools[0].dtype)
    return elements.reshape(shape + lattice.element_shape)


def patterns(
    choose: Choose, lattice: Lattice, count: int | None = None, size: int | None = None
) -> Array:
    """Draw `count` patterns of `size` elements; by default 1 to 3, of 2 to 5."""
    return array(choose, lattice, count or 1 + choose(3), size or 2 + choose(4))


def tied_rows(choose: Choose, lattice: Lattice, count: int, *shape: int) -> Array:
    """Draw rows of elements, of which some repeat an earlier row, or are a bound throughout."""
    rows = array(choose, lattice, count, *shape)
    for i in range(1, count):
        rows[i] = one_of(choose, (rows[i], rows[i], rows[choose(i)], *lattice.bounds(rows.dtype)))
    return rows


def identity(algebra: Algebra, size: int) -> Array:
    """Return I. Unlike `relations.identity`, this takes an algebra that fails an axiom."""
    if algebra.unit is None:
        raise ValueError(f"{algebra!r} has no left unit, and so no identity matrix")
    lattice = algebra.lattice
    return lattice.encoding.where(np.eye(size, dtype=bool), algebra.unit, lattice.bottom)


def matrix_chain(
    choose: Choose, algebra: Algebra, size: int | None = None
) -> tuple[Array, Array, Array]:
    """Draw (U, V, W) with I ≤ U ≤ V ≤ W. Some W are arbitrary, and some recorded from patterns."""
    lattice, n = algebra.lattice, size or 2 + choose(4)
    least = identity(algebra, n)

    def weakened(W: Array) -> Array:
        lower = lattice.meet(W, array(choose, lattice, n, n))
        kept = np.array([choose(2) for _ in range(n * n)], bool).reshape(n, n)
        return lattice.join(least, lattice.encoding.where(kept, W, lower))

    if choose(2):
        X = patterns(choose, lattice, size=n)
        matrix = lattice.infimum(algebra.residual(*np.broadcast_arrays(X[:, :, None], X[:, None])))
    else:
        matrix = array(choose, lattice, n, n)
    W = lattice.join(least, matrix)
    V = weakened(W)
    return weakened(V), V, W
