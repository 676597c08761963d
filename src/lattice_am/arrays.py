"""The array types that every layer shares, and checks that know nothing of lattices."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

MAX_CHANNELS = 4


def has_channels(shape: Shape) -> bool:
    """Tell whether a shape reads as one colour image: rows, columns and a few channels."""
    return len(shape) == 3 and shape[-1] <= MAX_CHANNELS


def first_offender(values: Array, is_wrong: Mask) -> str:
    """Describe the first wrong value and where it is."""
    index = tuple(int(i) for i in np.argwhere(is_wrong)[0])
    return f"{values[index].tolist()}" + (f" at index {index}" if index else "")


def as_numbers(values: ArrayLike, name: str, *, allow_nan: bool = False) -> Array:
    """Return an array of real numbers in the machine's byte order."""
    if hasattr(values, "recordmask") and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; fill them, or mark a cue's with known=")
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.dtype.kind == "f" and not allow_nan and array.size and np.isnan(array.min()):
        raise ValueError(
            f"{name} holds {first_offender(array, np.isnan(array))}; replace NaN, or mark the "
            "missing elements of a cue with known="
        )
    if array.dtype.kind == "f" and array.itemsize > 8:
        raise ValueError(f"{name} is {array.dtype}; convert it with .astype(np.float64)")
    native = array.astype(array.dtype.newbyteorder("="), copy=False)
    return native.astype(np.float32) if native.dtype == np.float16 else native


def positions(elements: Array, values: Array) -> Array:
    """Return where in the list `elements` each of `values` stands, or −1."""
    width = elements[0].size
    dtype = np.result_type(elements, values)

    def as_keys(array: Array) -> Array:
        # Adding zero turns −0.0 into 0.0, whose bytes differ.
        rows = np.ascontiguousarray(array.reshape(-1, width) + dtype.type(0), dtype)
        return rows[:, 0] if width == 1 else rows.view(f"V{width * dtype.itemsize}")[:, 0]

    known, wanted = as_keys(elements), as_keys(values)
    order = np.argsort(known)
    found = order[np.searchsorted(known, wanted, sorter=order) % len(known)]
    shape = values.shape[: values.ndim - elements.ndim + 1]
    return np.where(known[found] == wanted, found, -1).reshape(shape)
