"""The array types that every layer shares."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

MAX_CHANNELS = 4


def has_channels(shape: Shape) -> bool:
    """Tell whether a shape reads as one colour image: rows, columns and a few channels."""
    return len(shape) == 3 and shape[-1] <= MAX_CHANNELS
