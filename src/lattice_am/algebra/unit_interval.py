"""The interval [0, 1], held as floats or as levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lattice_am.algebra.lattice import NumericChain
from lattice_am.arrays import Array, DType, Mask, as_numbers, first_offender

LEVEL_DTYPES = (np.dtype(np.uint8), np.dtype(np.uint16))
_ULPS_OF_A_LEVEL = 2


def full_scale(dtype: DType) -> int:
    """Return the number that stands for 1 in `dtype`."""
    return (1 << 8 * dtype.itemsize) - 1 if dtype in LEVEL_DTYPES else 1


def _fineness(dtype: DType) -> tuple[int, int]:
    if dtype.kind == "f":
        return 2, dtype.itemsize
    return (1, dtype.itemsize) if dtype in LEVEL_DTYPES else (0, 0)


@dataclass(frozen=True)
class UnitInterval(NumericChain):
    """The real interval [0, 1].

    Floats are themselves. `uint8` and `uint16` are levels, so that 255 or 65,535 is 1, as in
    scikit-image. Booleans and other integers may be 0 or 1.
    """

    bottom = 0.0
    top = 1.0

    def negate(self, a: Any) -> Array:
        array = np.asarray(a)
        return np.asarray(full_scale(array.dtype) - array, array.dtype)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return rng.random(count)

    def contains(self, values: Array) -> Mask:
        return (values >= 0) & (values <= full_scale(values.dtype))

    def validate(self, values: ArrayLike, name: str = "the array") -> Array:
        array = as_numbers(values, name, allow_nan=True)
        if array.dtype in LEVEL_DTYPES or not array.size or 0 <= array.min() <= array.max() <= 1:
            return array
        # A NaN fails that test too, so good arrays are spared a pass of their own to find one.
        as_numbers(array, name)
        advice = (
            "floats must lie in [0, 1]: divide 8-bit values by 255, or rescale or clip them"
            if array.dtype.kind == "f"
            else f"{array.dtype} may hold only 0 and 1: use .astype(np.uint8) for levels up to "
            "255, .astype(np.uint16) for levels up to 65535, or floats in [0, 1]"
        )
        raise ValueError(f"{name} holds {first_offender(array, ~self.contains(array))}; {advice}")

    def common_dtype(self, *dtypes: DType) -> DType:
        """Return the finest of the dtypes, or of equals the first."""
        return max(dtypes, key=_fineness)

    def target_dtype(self, targets: DType, patterns: DType, cue: DType) -> DType:
        """Return the targets' dtype, unless a float cue to stored levels asks for floats."""
        asks_for_floats = cue.kind == "f" and "f" not in (targets.kind, patterns.kind)
        return cue if asks_for_floats else targets

    def weight_dtype(self, stored: DType) -> DType:
        return np.dtype(np.float64)

    def holds_exactly(self, wanted: DType, working: DType, stored: DType) -> bool:
        return wanted == working

    def convert(self, values: Array, dtype: DType) -> Array:
        """Return the same fractions in another dtype, rounded to the nearest that it holds."""
        have, want = full_scale(values.dtype), full_scale(dtype)
        if dtype.kind == "f":
            floats = values.astype(dtype, copy=False)
            return floats if have == 1 else np.asarray(floats / dtype.type(have))
        if values.dtype.kind == "f" or have > want:
            return np.asarray(np.rint(values * np.float64(want / have)), dtype)
        levels = values.astype(dtype, copy=False)
        return levels if have == want else np.asarray(levels * dtype.type(want // have))

    def align(self, cue: Array, stored: Array) -> Array:
        """Read a value within two ulps of a stored level, or of a stored float, as that value.

        `x / 255` and `x * (1 / 255)` differ in the last bit, and a discontinuous operator turns
        that bit into a visible change. Values of the stored dtype are left as they are.
        """
        if cue.dtype == stored.dtype or "f" not in (cue.dtype.kind, stored.dtype.kind):
            return cue
        dtype = self.common_dtype(cue.dtype, stored.dtype)
        floats = self.convert(cue, dtype)
        coarsest = min((d for d in (cue.dtype, stored.dtype) if d.kind == "f"), key=_fineness)
        reach = _ULPS_OF_A_LEVEL * np.spacing(floats.astype(coarsest))
        candidates = stored if stored.dtype.kind == "f" else [self.convert(floats, stored.dtype)]
        aligned = floats
        for candidate in candidates:
            value = self.convert(candidate, dtype)
            aligned = np.where(np.abs(value - floats) <= reach, value, aligned)
            # An exact match outranks a near one.
            reach = np.where(value == floats, -1, reach)
        return aligned


INTERVAL = UnitInterval()
