"""Topologies that follow from the shape of a pattern alone, and so store no indices."""

import math
from dataclasses import dataclass

import numpy as np

from lattice_am.arrays import Mask
from lattice_am.topology.base import Diagonals, Runs, Stored, Topology, require_count


def _require_order(order: str) -> None:
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' (by rows) or 'F' (by columns); got {order!r}")


def _scan_axes(stored: Stored, order: str) -> tuple[int, ...]:
    """Return the axes from slowest to fastest; a colour image goes one channel after another."""
    channels = () if (axis := stored.encoding.channel_axis) is None else (axis,)
    plane = tuple(axis for axis in range(len(stored.shape)) if axis not in channels)
    return channels + (plane if order == "C" else plane[::-1])


@dataclass(frozen=True, repr=False)
class Blocks(Topology):
    """Cuts a pattern into consecutive runs, and connects the elements of each run to each other.

    Args:
        size: The number of elements in a run. The last run may be shorter.
        order: `"C"` counts the pixels of an image row by row, and `"F"` column by column, as the
            SCAFIM paper does.

    Examples:
        >>> from lattice_am import ImplicativeMemory
        >>> ImplicativeMemory(topology=Blocks(2)).fit([[0.5, 0.5, 0.5]]).weights()
        array([[1., 1., 0.],
               [1., 1., 0.],
               [0., 0., 1.]])
    """

    size: int
    order: str = "C"

    def __post_init__(self) -> None:
        require_count(self, "size")
        _require_order(self.order)

    def connect(self, stored: Stored) -> Runs:
        return Runs(min(self.size, stored.size), _scan_axes(stored, self.order))


@dataclass(frozen=True, repr=False)
class Band(Topology):
    """Connects each element to those just before and after it, so that the weights form a band.

    Args:
        width: The width of the band. Element i connects to j if |i − j| ≤ (width − 1) / 2.
        order: `"C"` counts the pixels of an image row by row, and `"F"` column by column.

    Examples:
        >>> from lattice_am import ImplicativeMemory
        >>> ImplicativeMemory(topology=Band(3)).fit([[0.5, 0.5, 0.5]]).weights()
        array([[1., 1., 0.],
               [1., 1., 1.],
               [0., 1., 1.]])
    """

    width: int
    order: str = "C"

    def __post_init__(self) -> None:
        require_count(self, "width")
        _require_order(self.order)

    def connect(self, stored: Stored) -> Diagonals:
        size = stored.size
        reach = min((self.width - 1) // 2, size - 1)

        def connected(offset: int) -> Mask:
            inside = np.zeros(size, bool)
            inside[max(0, -offset) : size - max(0, offset)] = True
            return inside

        offsets = np.arange(-reach, reach + 1)
        return Diagonals(offsets, connected, _scan_axes(stored, self.order))


@dataclass(frozen=True, repr=False)
class Window(Topology):
    """Connects each pixel of an image to the square of pixels around it, in all channels.

    Args:
        size: The side of the square, which must be odd. The square is cut off at the edges.

    Examples:
        These are the connections of the top left pixel of a 3 × 3 image:

        >>> from lattice_am import ImplicativeMemory
        >>> memory = ImplicativeMemory(topology=Window(3)).fit(np.full((1, 3, 3), 0.5))
        >>> memory.weights()[0].reshape(3, 3)
        array([[1., 1., 0.],
               [1., 1., 0.],
               [0., 0., 0.]])
    """

    size: int

    def __post_init__(self) -> None:
        require_count(self, "size")
        if self.size % 2 == 0:
            raise ValueError(f"a window has a centre, so its size must be odd; got {self.size}")

    def connect(self, stored: Stored) -> Diagonals:
        shape, channels = stored.shape, stored.encoding.channel_axis
        if len(shape) - (channels is not None) != 2:
            raise ValueError(
                f"{self!r} needs images, but the patterns have shape {shape}; reshape "
                "them to (rows, columns), or use Band"
            )
        reaches = np.array(
            [n - 1 if a == channels else min(self.size // 2, n - 1) for a, n in enumerate(shape)]
        )
        moves = np.indices(2 * reaches + 1).reshape(len(shape), -1).T - reaches
        # Different moves can share a flat offset, but never at the same element.
        offsets = moves @ [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]

        def connected(offset: int) -> Mask:
            inside = np.zeros(shape, bool)
            for move in moves[offsets == offset]:
                spans = zip(move, inside.shape, strict=True)
                inside[tuple(slice(max(0, -d), n - max(0, d)) for d, n in spans)] = True
            return inside.ravel()

        return Diagonals(np.unique(offsets), connected, tuple(range(len(shape))))
