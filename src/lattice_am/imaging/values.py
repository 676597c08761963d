"""Pixels are elements of [0, 1], held as floats or as levels.

Integers of any other dtype are plain numbers, with no white of their own: a morphological memory
returns them, and so do tables. They are read as levels if they fit.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lattice_am.arrays import Array, ChannelAxis, DType, Shape, as_numbers
from lattice_am.encoding import FRACTIONS, LEVEL_DTYPES, full_scale, labels
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.errors import TooLargeError

#: The most pixels in an image, or in all the frames of a file.
MAX_PIXELS = 2**27


def require_size(pixels: int) -> None:
    """Refuse more pixels than an image may have."""
    if pixels > MAX_PIXELS:
        raise TooLargeError(f"an image may have {MAX_PIXELS:,} pixels, and not {pixels:,}")


def is_plain(array: Array) -> bool:
    """Tell whether an array holds integers whose dtype does not say what white is."""
    return array.dtype.kind in "iu" and array.dtype not in LEVEL_DTYPES and array.size > 0


def levels_for(highest: float) -> DType | None:
    """Return the narrowest dtype of levels that reaches this number, if it is beyond 1."""
    return next((dtype for dtype in LEVEL_DTYPES if 1 < highest <= full_scale(dtype)), None)


def on_one_scale(arrays: Sequence[Array]) -> list[Array]:
    """Read plain integers as levels of one dtype, which is no narrower than any levels beside them.

    The numbers stay the same, except that `uint32` beyond 16 bits becomes a share of its greatest
    value. Arrays that fit no levels are returned as they are.
    """
    plain = [array for array in arrays if is_plain(array)]
    if not plain or min(array.min() for array in plain) < 0:
        return list(arrays)
    highest = max(int(array.max()) for array in plain)
    if (dtype := levels_for(highest)) is None:
        return [a / (2**32 - 1) if highest > 1 and a.dtype == np.uint32 else a for a in arrays]
    dtype = np.result_type(dtype, *(a.dtype for a in arrays if a.dtype in LEVEL_DTYPES))
    return [array.astype(dtype) if is_plain(array) else array for array in arrays]


def read_pixels(image: Any, name: str = "the image") -> tuple[Array, Callable[[Array], Array]]:
    """Read an image as `fit` would; the function writes other pixels as these were given."""
    axes = labels.axes_of(image)
    given = as_numbers(labels.align(image, axes, name) if axes else image, name, allow_nan=True)
    levels = on_one_scale([given])[0] if is_plain(given) else given
    encoding = FRACTIONS.fit(levels)

    def as_given(pixels: Array) -> Array:
        result = encoding.write(pixels)
        if (
            result.dtype != given.dtype
            and is_plain(given)
            and np.can_cast(result.dtype, given.dtype)
        ):
            result = result.astype(given.dtype)
        written: Array = labels.attach(result, axes) if axes else result
        return written

    return encoding.read(levels, name), as_given


def as_pixels(image: Any, name: str = "the image") -> Array:
    """Return checked fractions: plain integers become levels, and −1 and +1 booleans."""
    (array,) = on_one_scale([as_numbers(image, name)])
    return array if array.dtype in LEVEL_DTYPES else read_pixels(array, name)[0]


def to_floats(image: Any, name: str = "the image") -> Array:
    """Return checked pixels as float64. Levels that are all 0 or 1 are black and white."""
    return FRACTIONS.as_floats(read_pixels(image, name)[0])


def from_floats(values: Array, dtype: DType) -> Array:
    """Return computed pixels in a dtype, clipped to [0, 1] and rounded to the nearest."""
    return FRACTIONS.convert(np.clip(values, 0.0, 1.0), dtype)


def full_range(levels: Array, maximum: int) -> Array:
    """Return whole numbers whose white is `maximum` as levels of 8 bits, or of 16 if it is more."""
    dtype = LEVEL_DTYPES[maximum > 255]
    is_full = maximum == full_scale(dtype)
    return levels.astype(dtype, copy=False) if is_full else from_floats(levels / maximum, dtype)


def is_channels_first(shape: Shape, stated: ChannelAxis) -> bool:
    """Tell whether an image must be turned to have a file's form, which is gray or RGB last."""
    may_be = len(shape) == 3 and shape[0] in (1, 3) and shape[2] not in (1, 3)
    return (may_be or stated != "auto") and channel_axis_of(shape, stated) == 0


def image_shaped(array: Array, name: str = "the image", axis: ChannelAxis = "auto") -> Array:
    """Return an array as gray `(rows, columns)` or colour `(rows, columns, 3)`, or raise."""
    if is_channels_first(array.shape, axis):
        array = np.moveaxis(array, 0, -1)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.shape[2:] not in ((), (3,)) or array.ndim < 2 or not array.size:
        raise ValueError(
            f"{name} has shape {array.shape}, but an image is (rows, columns) or (rows, columns, 3)"
        )
    return array


def as_image(image: Any, name: str = "the image", axis: ChannelAxis = "auto") -> Array:
    """Return a checked gray or colour image."""
    return image_shaped(as_pixels(image, name), name, axis)
