"""Gray levels as the units of networks that have only signs, or only phases.

A code turns rows of n fractions into planes of n units, one plane for each network, and back.
"""

from dataclasses import dataclass

import numpy as np

from lattice_am.arrays import Array
from lattice_am.encoding import FRACTIONS, full_scale, is_two_valued
from lattice_am.kernels.scalars import Scalar

# Far more than the rounding of a phase, as a share of a step.
_TIED = 1e-9


def levels_of(patterns: Array) -> int:
    """Return how many levels patterns have: 2, or those of their dtype, or for floats 256."""
    return 2 if is_two_valued(patterns) else max(full_scale(patterns.dtype) + 1, 256)


def _whole(rows: Array, levels: int) -> Array:
    return np.asarray(np.rint(FRACTIONS.as_floats(rows).clip(0, 1) * (levels - 1)), np.uint16)


@dataclass(frozen=True)
class BitPlanes:
    """The Gray code v XOR (v >> 1), in which neighbouring levels differ in one bit.

    Attributes:
        levels: How many levels there are: a power of two.
    """

    levels: int

    @property
    def planes(self) -> int:
        """How many bits a level has."""
        return (self.levels - 1).bit_length()

    @property
    def alphabet(self) -> Array:
        """The values of a unit, in the order of their phases."""
        return np.array([1.0, -1.0])

    def bits(self, rows: Array) -> Array:
        """Return the planes of each row, the highest first. With two levels, gray stays gray."""
        if self.planes == 1:
            return rows[:, None]
        whole = _whole(rows, self.levels)
        gray = whole ^ whole >> 1
        return np.stack([gray & 1 << bit > 0 for bit in reversed(range(self.planes))], axis=1)

    def fractions(self, bits: Array) -> Array:
        """Return the rows that have these bits."""
        whole = np.zeros(bits[:, 0].shape, np.uint16)
        for plane in bits.swapaxes(0, 1):
            whole = whole << 1 | (whole ^ plane) & 1
        return whole / (self.levels - 1)

    def encode(self, rows: Array) -> Array:
        """Return the bits of rows of floats as −1 and +1."""
        return np.asarray(self.bits(rows) * np.int8(2) - 1)

    def decode(self, units: Array) -> Array:
        """Return the rows whose bits have these signs."""
        return self.fractions(units > 0)


@dataclass(frozen=True)
class Circle:
    """The complex multistate code, in which level v of K is exp(2πi v / K).

    Attributes:
        levels: K.
    """

    levels: int
    planes = 1

    @property
    def alphabet(self) -> Array:
        """The values of a unit, in the order of their phases."""
        return np.exp(2j * np.pi * np.arange(self.levels) / self.levels)

    def encode(self, rows: Array) -> Array:
        """Return one plane of phases for each row."""
        return np.asarray(self.alphabet[_whole(rows, self.levels)[:, None]])

    def decode(self, units: Array) -> Array:
        """Return the rows whose levels are nearest these phases."""
        return np.asarray(sector(units[:, 0], self.levels) / (self.levels - 1))


def sector(values: Scalar, count: int) -> Scalar:
    """Return which of `count` even steps round the circle is nearest the phase of each value.

    Of two that are as near but for rounding, it is the lower. Were the ties to go one way round
    the circle, synchronous updates could follow them round.
    """
    steps = np.angle(values) * (count / (2 * np.pi)) + (0.5 + _TIED)
    # `%` on floats would take longer than the angle.
    return np.intp(steps + count * (steps < 0) - 2 * _TIED)
