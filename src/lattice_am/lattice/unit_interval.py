"""The interval [0, 1]."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.encoding import FRACTIONS, LEVEL_DTYPES, full_scale, lies_in_unit_interval
from lattice_am.lattice.base import NumericChain


@dataclass(frozen=True)
class UnitInterval(NumericChain):
    """The real numbers from 0 to 1: the lattice of fuzzy memories and of gray images.

    Floats are themselves. `uint8` and `uint16` are *levels*, so that 255 or 65,535 stands for 1, as
    in scikit-image. Booleans and other integers may be 0 or 1.

    Examples:
        >>> float(UnitInterval().negate(0.25)), int(UnitInterval().negate(np.uint8(55)))
        (0.75, 200)
    """

    bottom = 0.0
    top = 1.0
    encoding = FRACTIONS

    def negate(self, a: Any) -> Array:
        array = np.asarray(a)
        return np.asarray(full_scale(array.dtype) - array, array.dtype)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return rng.random(count)

    def contains(self, values: Array) -> Mask:
        are_floats = values.dtype.kind == "f" and values.size
        if values.dtype in LEVEL_DTYPES or (are_floats and lies_in_unit_interval(values)):
            return np.ones(values.shape, bool)
        return (values >= 0) & (values <= full_scale(values.dtype))


INTERVAL = UnitInterval()
