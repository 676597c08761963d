"""Which axes are an image's: the one place that finds its channels."""

from numbers import Integral

import numpy as np

from lattice_am.arrays import Array, ChannelAxis, Shape

# Gray or RGB; and failing those, with an alpha.
_CHANNEL_COUNTS = ((1, 3), (2, 4))


def channel_axis_of(shape: Shape, stated: ChannelAxis = "auto") -> int | None:
    """Return the axis of one image that holds its channels, if any does: the first or the last.

    Unless it is stated, fewer than three axes have none. Of three it is the end that has 1 or 3
    entries, or failing that 2 or 4. Where that does not single one out, it must be stated.
    """
    ends = (0, len(shape) - 1)
    if stated is None or (stated == "auto" and len(shape) < 3):
        return None
    if stated != "auto":
        is_number = isinstance(stated, Integral) and not isinstance(stated, bool)
        if not (is_number and len(shape) > 1 and stated in (*ends, -1, -len(shape))):
            raise ValueError(
                f"channel_axis counts the axes of one image, here {shape}, and must be 0 (first), "
                f"-1 (last), None or 'auto'; got {stated!r}"
            )
        return int(stated) % len(shape)
    found = next(filter(None, ([a for a in ends if shape[a] in c] for c in _CHANNEL_COUNTS)), [])
    if len(found) != 1 or len(shape) > 3:
        raise ValueError(
            f"it is unclear which axis of an image of shape {shape} holds its channels; give "
            "channel_axis= (or --channel-axis): 0 for the first, -1 for the last, or None"
        )
    return found[0]


def channels_last(image: Array, axis: int | None) -> Array:
    """Return a view of an image whose last axis holds its channels, if only one."""
    return image[..., None] if axis is None else np.moveaxis(image, 0, -1) if axis == 0 else image
