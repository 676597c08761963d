"""How arrays hold the elements of a lattice: what each dtype means, and how to convert them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lattice_am.arrays import Array, DType, Mask, Shape, as_numbers, extremes, first_offender

LEVEL_DTYPES = (np.dtype(np.uint8), np.dtype(np.uint16))
_ULPS_OF_A_LEVEL = 2
# A cosine, or a sum of shares, can pass 1 by this much.
_ULPS_PAST_THE_ENDS = 8
# A smaller excess is more likely noise or a score than a level.
_LEAST_FULL_SCALE = 2
# A half rounds to false, also where a batch's order of summation has left it a few ulps higher.
_PAST_A_HALF = 0.5 + 1e-12


def full_scale(dtype: DType) -> int:
    """Return the number that stands for 1 in `dtype`."""
    return (1 << 8 * dtype.itemsize) - 1 if dtype in LEVEL_DTYPES else 1


@dataclass(frozen=True)
class Carrier:
    """The arrays that hold a lattice's elements; this one takes them as the numbers they are.

    Attributes:
        lattice: The lattice.
    """

    lattice: Any

    @property
    def _element_shape(self) -> Shape:
        return tuple(self.lattice.element_shape)

    def validate(self, values: Any, name: str = "the array") -> Array:
        """Return `values` as an array of elements, or raise a `ValueError` that says why not."""
        array, shape = as_numbers(values, name), self._element_shape
        if array.shape[array.ndim - len(shape) :] != shape:
            raise ValueError(
                f"{name} has shape {array.shape}, but must end in {shape}, the shape of an "
                f"element of {self.lattice!r}"
            )
        if (outside := ~self.lattice.contains(array)).any():
            raise ValueError(f"{name} holds {first_offender(array, outside)}, {self._expected}")
        return array

    @property
    def _expected(self) -> str:
        return f"which is no element of {self.lattice!r}"

    def where(self, condition: Any, a: Any, b: Any) -> Array:
        """Choose whole elements: a where `condition` holds, and b elsewhere."""
        whole: Mask = np.asarray(condition)[(..., *(None,) * len(self._element_shape))]
        return np.asarray(np.where(whole, a, b))

    def common_dtype(self, *dtypes: DType) -> DType:
        """Return the dtype that holds elements of all these dtypes."""
        return np.result_type(
            *dtypes, np.asarray(self.lattice.bottom), np.asarray(self.lattice.top)
        )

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

    def snap(self, cue: Array, stored: Array) -> Array:
        """Undo the rounding by which a cue of another dtype misses the values it stands for."""
        return cue


def _fineness(dtype: DType) -> tuple[int, int]:
    if dtype.kind == "f":
        return 2, dtype.itemsize
    return (1, dtype.itemsize) if dtype in LEVEL_DTYPES else (0, 0)


def holds_bits(array: Array) -> bool:
    """Tell whether an array of levels has ones and nothing greater, and so may be two-valued."""
    is_levels = array.dtype in LEVEL_DTYPES and array.size > 1
    return bool(is_levels and array.flat[0] <= 1 and array.max() == 1)


def is_two_valued(array: Array) -> bool:
    """Tell whether an array of fractions holds only the two ends of [0, 1]."""
    return bool(((array == 0) | (array == full_scale(array.dtype))).all())


def beyond_the_ends(array: Array) -> Mask:
    """Tell which numbers lie outside [0, 1] by more than rounding."""
    margin = _ULPS_PAST_THE_ENDS * np.finfo(array.dtype).eps if array.dtype.kind == "f" else 0
    return (array < -margin) | (array > 1 + margin)


class Fractions(Carrier):
    """Elements of [0, 1].

    Floats are themselves. `uint8` and `uint16` are levels, so that 255 or 65,535 is 1, as in
    scikit-image. Booleans and other integers may be 0 or 1.
    """

    _element_shape = ()

    def validate(self, values: Any, name: str = "the array") -> Array:
        array = as_numbers(values, name, allow_nan=True)
        if array.dtype in LEVEL_DTYPES or not array.size:
            return array
        low, high = extremes(array)
        if 0 <= low <= high <= 1:
            return array
        # A NaN fails that test too, so good arrays are spared a pass of their own to find one.
        as_numbers(array, name)
        if not (outside := beyond_the_ends(array)).any():
            return np.asarray(np.clip(array, 0, 1))
        raise ValueError(f"{name} holds {first_offender(array, outside)}; {_advice(array)}")

    def common_dtype(self, *dtypes: DType) -> DType:
        """Return the finest of the dtypes, or of equals the first."""
        return max(dtypes, key=_fineness)

    def target_dtype(self, targets: DType, patterns: DType, cue: DType) -> DType:
        """Return the targets' dtype, or floats if that would round away what the inputs hold."""
        finest = self.common_dtype(cue, patterns)
        if _fineness(targets) == (0, 0) < _fineness(finest):
            return finest if finest.kind == "f" else np.dtype(np.float64)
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
        if values.dtype.kind == "f" and want == 1:
            return np.asarray(values > _PAST_A_HALF, dtype)
        if values.dtype.kind == "f" or have > want:
            return np.asarray(np.rint(values * np.float64(want / have)), dtype)
        levels = values.astype(dtype, copy=False)
        return levels if have == want else np.asarray(levels * dtype.type(want // have))

    def as_floats(self, values: Array) -> Array:
        """Return the same fractions as float64."""
        return self.convert(values, np.dtype(np.float64))

    def snap(self, cue: Array, stored: Array) -> Array:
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
        snapped = floats
        for candidate in candidates:
            value = self.convert(candidate, dtype)
            snapped = np.where(np.abs(value - floats) <= reach, value, snapped)
            # An exact match outranks a near one.
            reach = np.where(value == floats, -1, reach)
        return snapped


def _advice(array: Array) -> str:
    """Say how to bring these values into [0, 1], as far as they show what they are."""
    low, high = array.min().item(), array.max().item()
    if not np.isfinite([low, high]).all():
        return "values must be finite and lie in [0, 1]; max-plus takes infinities"
    found = f"values must lie in [0, 1], and these run from {low} to {high}"
    if low == -1 and high <= 1:
        return f"{found}: map [-1, 1] there with (x + 1) / 2"
    if low < 0 or not _LEAST_FULL_SCALE <= high <= full_scale(LEVEL_DTYPES[1]):
        return f"{found}: rescale or clip them"
    levels = next(dtype for dtype in LEVEL_DTYPES if high <= full_scale(dtype))
    bits, scale = 8 * levels.itemsize, full_scale(levels)
    if array.dtype.kind == "f":
        return f"{found}: divide {bits}-bit values by {scale}, and others by their own full scale"
    return f"{found}: use .astype(np.{levels}) for levels up to {scale}, or divide by their scale"


FRACTIONS = Fractions(None)
