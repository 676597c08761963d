"""The encodings of [0, 1]: floats and levels, two values as 0 and 1, and two as −1 and +1."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from lattice_am.arrays import Array, DType, Mask, as_numbers, extremes, first_offender
from lattice_am.encoding.base import Encoding

LEVEL_DTYPES = (np.dtype(np.uint8), np.dtype(np.uint16))
_ULPS_OF_A_LEVEL = 2
# A cosine, or a sum of shares, can pass 1 by this much.
MARGINS = {np.dtype(floats): 8 * float(np.finfo(floats).eps) for floats in (np.float32, np.float64)}
# A smaller excess is more likely noise or a score than a level.
_LEAST_FULL_SCALE = 2
# A half rounds to false, also where a batch's order of summation has left it a few ulps higher.
_PAST_A_HALF = 0.5 + 1e-12
# Added to a number of levels, this shifts out its last eight bits or more.
_SHIFT = 2.0**24
_FIRST_VALUES = 2**8
# Read as unsigned integers, floats from 0 up keep their order, and NaN and negatives come last.
_BITS_OF_ONE = {np.dtype(f"f{n}"): np.ones((), f"f{n}").view(f"u{n}")[()] for n in (4, 8)}
_LONG = 2**12


def full_scale(dtype: DType) -> int:
    """Return the number that stands for 1 in `dtype`."""
    return (1 << 8 * dtype.itemsize) - 1 if dtype in LEVEL_DTYPES else 1


def has_ends(dtype: DType) -> bool:
    """Tell whether a dtype says what black and white are, as booleans and levels do."""
    return dtype.kind == "b" or dtype in LEVEL_DTYPES


def finite(array: Array, name: str) -> Array:
    """Return numbers, or raise a `ValueError` if one is infinite."""
    if array.dtype.kind == "f" and (is_infinite := np.isinf(array)).any():
        raise ValueError(f"{name} holds {first_offender(array, is_infinite)}; it must be finite")
    return array


def _fineness(dtype: DType) -> tuple[int, int]:
    if dtype.kind == "f":
        return 2, dtype.itemsize
    return (1, dtype.itemsize) if dtype in LEVEL_DTYPES else (0, 0)


def _holds_only(array: Array, low: int) -> bool:
    """Tell whether every value is `low` or 1."""
    # The first few values settle it for most arrays.
    if array.size > _FIRST_VALUES and not _holds_only(array.flat[:_FIRST_VALUES], low):
        return False
    return bool(np.count_nonzero(array == low) + np.count_nonzero(array == 1) == array.size)


def holds_signs(array: Array) -> bool:
    """Tell whether an array holds −1, and besides that only +1."""
    is_signed = array.dtype.kind in "if" and array.size and abs(array.item(0)) == 1
    return bool(is_signed and _holds_only(array, -1) and array.min() == -1)


def holds_bits(array: Array) -> bool:
    """Tell whether an array of levels has ones and nothing greater, and so may be two-valued."""
    is_levels = array.dtype in LEVEL_DTYPES and array.size
    return bool(is_levels and array.item(0) <= 1 and array.max() == 1)


def is_two_valued(array: Array) -> bool:
    """Tell whether an array of fractions holds only the two ends of [0, 1]."""
    return bool(((array == 0) | (array == full_scale(array.dtype))).all())


def beyond_the_ends(array: Array) -> Mask:
    """Tell which numbers lie outside [0, 1] by more than rounding."""
    margin = MARGINS.get(array.dtype, 0)
    outside: Mask = (array < -margin) | (array > 1 + margin)
    return outside


def lies_in_unit_interval(array: Array) -> bool:
    """Tell whether every number, of which there are some, lies in [0, 1]; a NaN does not."""
    one = _BITS_OF_ONE.get(array.dtype) if array.size > _LONG else None
    if one is not None and array.view(one.dtype).max() <= one:
        return True
    low, high = extremes(array)
    return bool(0 <= low <= high <= 1)


class Fractions(Encoding):
    """Elements of [0, 1].

    Floats are themselves. `uint8` and `uint16` are levels, so that 255 or 65,535 is 1, as in
    scikit-image. Booleans and other integers may be 0 or 1. If the patterns hold only 0 and 1,
    unsigned integers are true or false, and not levels.

    Attributes:
        bounds: The elements that count as black and white wherever a scale is needed.
    """

    bounds = 0.0, 1.0
    _element_shape = ()
    _patterns: Array | None = None

    def _of_values(self, stack: Array) -> Encoding:
        fitted = Signs() if holds_signs(stack) else Fractions()
        fitted._patterns = stack
        fitted.takes_reals = self.takes_reals and not has_ends(stack.dtype)
        return fitted

    @cached_property
    def is_two_valued(self) -> bool:
        # Floats are read alike either way, so this is found only when levels are met.
        if (patterns := self._patterns) is None or patterns.dtype == bool:
            return patterns is not None
        if patterns.dtype in LEVEL_DTYPES:
            return holds_bits(patterns)
        return _holds_only(patterns, 0) and bool(patterns.any())

    @property
    def span(self) -> tuple[int, int] | None:
        return (-self.is_bipolar, 1) if self.is_two_valued else (0, full_scale(self.dtype))

    @property
    def _notation(self) -> str:
        if self.is_two_valued:
            return "two-valued, " + ("-1 and +1" if self.is_bipolar else "0 and 1")
        white = full_scale(self.dtype)
        return f"{'fractions' if white == 1 else 'levels'} from 0 to {white}"

    def read(self, values: Any, name: str = "the array") -> Array:
        array = as_numbers(values, name, allow_nan=True)
        if array.dtype in LEVEL_DTYPES:
            return self._as_booleans(array, name) if self.is_two_valued else array
        if not array.size or lies_in_unit_interval(array):
            return array
        # A NaN fails that test too, so good arrays are spared a pass of their own to find one.
        as_numbers(array, name)
        if self.takes_reals:
            return finite(array, name)
        if not (outside := beyond_the_ends(array)).any():
            return np.asarray(np.clip(array, 0, 1))
        raise ValueError(f"{name} holds {first_offender(array, outside)}; {_advice(array)}")

    def _as_booleans(self, levels: Array, name: str) -> Array:
        top = full_scale(levels.dtype)
        may_be_gray = (
            levels is not self._patterns and levels.size and levels.item(levels.argmax()) > 1
        )
        if may_be_gray and (is_gray := (levels > 1) & (levels < top)).any():
            raise ValueError(
                f"{name} holds {first_offender(levels, is_gray)}, but the patterns are "
                f"two-valued, so {levels.dtype} must be 0 for false, and 1 or {top} for true; "
                f"pass gray levels as x / {top}" + " * 2 - 1" * self.is_bipolar
            )
        return levels > 0

    def write(self, elements: Array, cues: Array | None = None) -> Array:
        if elements.dtype != bool or not self.is_two_valued:
            return elements
        if cues is not None and cues.dtype in LEVEL_DTYPES:
            whites = np.maximum.reduce(cues, tuple(range(1, cues.ndim)), initial=1)
            return np.asarray((elements.T * whites).T, order="C")
        return elements.astype(self.dtype) if self.dtype in LEVEL_DTYPES else elements

    def read_operands(self, **given: Any) -> tuple[list[Array], Self]:
        """They are two-valued if they all are, as patterns are; a mixture is refused."""
        arrays = {name: self.read(values, name) for name, values in given.items()}
        if not (bits := [name for name, array in arrays.items() if holds_bits(array)]):
            return list(arrays.values()), self
        if gray := [name for name, array in arrays.items() if not _holds_only(array, 0)]:
            raise unclear_levels(
                bits[0], arrays[bits[0]].dtype, f"beside other values in {gray[0]}"
            )
        fitted: Any = self.fit(arrays[bits[0]])
        return list(map(fitted.read, arrays.values())), fitted

    def _joined(self, stacks: Sequence[Array], name: str) -> Array:
        dtypes = list({stack.dtype: None for stack in stacks})
        if any(map(holds_signs, stacks)):
            signs = Signs()
            signs.dtype = np.result_type(*(dtype for dtype in dtypes if dtype.kind in "if"))
            if (joined := self.concatenate([signs.read(s, name) for s in stacks])).dtype == bool:
                return signs.write(joined)
            raise ValueError(
                f"{name} mix -1 and +1 with gray values; map [-1, 1] to [0, 1] with (x + 1) / 2"
            )
        if len(dtypes) > 1 and all(_holds_only(stack, 0) for stack in stacks):
            return np.concatenate(stacks).astype(self.common_dtype(*dtypes))
        return super()._joined(stacks, name)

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

    def rounded(self, floats: Array, dtype: DType) -> Array:
        """Clip computed floats to [0, 1] and convert them; the last bits of a sum break no tie."""
        clipped = np.asarray(np.clip(floats, 0.0, 1.0), np.float64)
        if dtype not in LEVEL_DTYPES:
            return self.convert(clipped, dtype)
        clipped *= full_scale(dtype)
        clipped += _SHIFT
        np.rint(clipped, out=clipped)
        clipped -= _SHIFT
        return clipped.astype(dtype)

    def as_floats(self, values: Array) -> Array:
        """Return the same fractions as float64."""
        return self.convert(values, np.dtype(np.float64))

    def to_unit(self, elements: Array) -> Array:
        """Return elements as float64 on the scale on which `bounds` are 0 and 1, unclipped."""
        return self.as_floats(elements)

    def from_unit(self, floats: Array) -> Array:
        """Undo `to_unit`, up to rounding."""
        return floats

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
        reach = _ULPS_OF_A_LEVEL * np.spacing(floats.clip(0, 1).astype(coarsest))
        candidates = stored if stored.dtype.kind == "f" else [self.convert(floats, stored.dtype)]
        snapped = floats
        for candidate in candidates:
            value = self.convert(candidate, dtype)
            snapped = np.where(np.abs(value - floats) <= reach, value, snapped)
            # An exact match outranks a near one.
            reach = np.where(value == floats, -1, reach)
        return snapped


class Signs(Fractions):
    """Patterns of −1 and +1. Signed integers and floats lie in [−1, 1], where 0 is mid-gray."""

    is_bipolar = is_two_valued = True

    def read(self, values: Any, name: str = "the array") -> Array:
        array = as_numbers(values, name, allow_nan=True)
        if has_ends(array.dtype):
            return super().read(array, name)
        if array is self._patterns or _holds_only(array, -1):
            return array > 0
        finite(as_numbers(array, name), name)
        if not self.takes_reals and (outside := (array < -1) | (array > 1)).any():
            raise ValueError(
                f"{name} holds {first_offender(array, outside)}, but the patterns are -1 and +1, "
                "so it must lie in [-1, 1]; clip it"
            )
        return (array + 1.0) / 2

    def write(self, elements: Array, cues: Array | None = None) -> Array:
        if elements.dtype != bool:
            floats = elements if elements.dtype.kind == "f" else self.as_floats(elements)
            return np.asarray(2 * floats - 1)
        dtype = cues.dtype if cues is not None and cues.dtype.kind in "if" else self.dtype
        return np.where(elements, 1, -1).astype(dtype)


def unclear_levels(name: str, dtype: DType, circumstance: str) -> ValueError:
    """Return the refusal of levels that hold only 0 and 1, which names both their readings."""
    return ValueError(
        f"{name} is {dtype} and holds only 0 and 1, {circumstance}; pass .astype(bool) if its 1 "
        f"means true, or divide it by {full_scale(dtype)} if that is the level "
        f"1/{full_scale(dtype)}"
    )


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


FRACTIONS = Fractions()
