"""How far a recalled image is from the original, with black at 0 and white at 1.

The dtype says what white is: 255 or 65,535 for levels, and 1 for floats and booleans. Plain
integers share the white of the levels beside them. Frames and series are matched by label.
"""

import math
from typing import Any

import numpy as np

from lattice_am.arrays import Array, ChannelAxis, as_numbers
from lattice_am.encoding import (
    FRACTIONS,
    LEVEL_DTYPES,
    full_scale,
    holds_bits,
    holds_signs,
    labels,
    lies_in_unit_interval,
)
from lattice_am.encoding.axes import channel_axis_of, channels_last
from lattice_am.imaging.values import is_plain

_SSIM_WINDOW = 7


def _spans(arrays: list[Array]) -> list[tuple[float, float]]:
    """Return the numbers that are black and white in an original, and in each of its companions.

    Where no dtype says, the original does: it may hold −1 and +1, or integers of 8 bits.
    """
    signed = [array for array in arrays if array.dtype.kind in "if"]
    is_bipolar = bool(signed) and holds_signs(signed[0])
    whites = [full_scale(array.dtype) for array in arrays if array.dtype in LEVEL_DTYPES]
    white = whites[0] if whites else 255 if is_plain(arrays[0]) and arrays[0].max() > 1 else 1

    def span(array: Array) -> tuple[float, float]:
        if is_bipolar and array.dtype.kind in "if":
            return -1, 1
        return 0, white if is_plain(array) else full_scale(array.dtype)

    return list(map(span, arrays))


def _on_one_scale(
    images: list[Any], data_range: float | None, *, needs_white: bool = False
) -> tuple[list[Array], float]:
    """Return an original and its companions with black at 0, and the number that is white in all.

    Nothing is clipped, since a max-plus memory can go beyond either.
    """
    axes = next(filter(None, map(labels.axes_of, images)), [])
    aligned = [labels.align(image, axes, "an image") for image in images] if axes else images
    original = as_numbers(aligned[0], "an image", allow_nan=True)
    arrays = [original, *(as_numbers(image, "an image") for image in aligned[1:])]
    if len({array.shape for array in arrays}) > 1:
        raise ValueError(f"the images differ in shape: {', '.join(str(a.shape) for a in arrays)}")
    # What follows would find the same of the commonest case, in more passes.
    are_floats = needs_white and all(array.dtype.kind == "f" for array in arrays)
    if data_range is None and are_floats and original.size and lies_in_unit_interval(original):
        return arrays, 1
    as_numbers(original, "an image")
    if data_range is None:
        spans = _spans(arrays)
        _refuse_unclear_scales(arrays, spans, needs_white)
    elif 0 < data_range < math.inf:
        spans = [(0, 1 if array.dtype == bool else float(data_range)) for array in arrays]
    else:
        raise ValueError(f"data_range must be a positive number; got {data_range!r}")
    if set(spans) == {(0, white := spans[0][1])}:
        return arrays, white
    pairs = zip(arrays, spans, strict=True)
    return [(array.astype(np.float64) - low) / (high - low) for array, (low, high) in pairs], 1


def _refuse_unclear_scales(
    arrays: list[Array], spans: list[tuple[float, float]], needs_white: bool
) -> None:
    """Refuse values that belie the scale of their dtype, where the result rests on that scale."""
    original, is_mixed = arrays[0], len(set(spans)) > 1
    for array, (black, white) in zip(arrays, spans, strict=True):
        if array.dtype == bool or array.dtype in LEVEL_DTYPES:
            others = (other for other in arrays if other.dtype.kind in "bf")
            is_unclear = holds_bits(array) and any(FRACTIONS.fit(x).is_two_valued for x in others)
        elif needs_white and array is original:
            is_unclear = not black <= array.min().round(6) <= array.max().round(6) <= white
        elif white == 1 and (is_mixed or (is_plain(array) and original.max() <= 1)):
            # Of patterns in [0, 1], even a max-plus memory makes no finite number above 2.
            is_unclear = array.max(initial=0, where=np.isfinite(array)) > 2 - black
        else:
            is_unclear = False
        if is_unclear:
            raise ValueError(
                f"it is unclear what is white in an image of {array.dtype} from {array.min()} to "
                f"{array.max()}; give data_range=, the number that is white in all the images, or "
                "bring them to floats in [0, 1]"
            )


def _squared_distance(x: Array, y: Any) -> float:
    difference = np.subtract(x, y, dtype=np.float64)
    difference *= difference
    return float(difference.sum())


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.inf if part else 0.0


def rnmse(original: Any, noisy: Any, recalled: Any, *, data_range: float | None = None) -> float:
    """Return the share of a cue's squared error that is left after recall.

    This is the relative normalised mean squared error, equation (14) of the SCAFIM paper.

    Args:
        original: The undamaged image x.
        noisy: The cue x̃.
        recalled: The result y.
        data_range: The number that is white in all of them, if their dtypes do not say.

    Returns:
        Σ(x − y)² / Σ(x − x̃)², so that below 1, recall helped. If the cue was undamaged it is 0 for
        exact recall, and ∞ for any other.

    Examples:
        >>> rnmse([1.0, 1.0], noisy=[0.0, 1.0], recalled=[0.5, 1.0])
        0.25
    """
    (x, cue, y), _ = _on_one_scale([original, noisy, recalled], data_range)
    return _ratio(_squared_distance(x, y), _squared_distance(x, cue))


def nmse(original: Any, recalled: Any, *, data_range: float | None = None) -> float:
    """Return the normalised mean squared error: the squared error over the original's energy.

    Args:
        original: The undamaged image x.
        recalled: The result y.
        data_range: The number that is white in all of them, if their dtypes do not say.

    Returns:
        Σ(x − y)² / Σx², which is 0 for exact recall and 1 for a black result.

    Examples:
        >>> nmse([1.0, 1.0], [0.5, 1.0])
        0.125
    """
    (x, y), _ = _on_one_scale([original, recalled], data_range)
    return _ratio(_squared_distance(x, y), _squared_distance(x, 0))


def psnr(original: Any, recalled: Any, *, data_range: float | None = None) -> float:
    """Return the peak signal-to-noise ratio. Higher is better.

    Args:
        original: The undamaged image.
        recalled: The result.
        data_range: The number that is white in all of them, if their dtypes do not say.

    Returns:
        −10 log₁₀ of the mean squared error, in decibels, with black at 0 and white at 1. For exact
        recall it is ∞.

    Examples:
        >>> psnr([0.0, 0.0], [0.1, 0.1])
        20.0
    """
    (x, y), white = _on_one_scale([original, recalled], data_range, needs_white=True)
    with np.errstate(divide="ignore"):
        return float(10 * np.log10(np.divide(white**2 * x.size, _squared_distance(x, y))))


def ssim(
    original: Any,
    recalled: Any,
    *,
    data_range: float | None = None,
    channel_axis: ChannelAxis = "auto",
) -> float:
    """Return the structural similarity, which compares local brightness, contrast and structure.

    It is scikit-image's, in windows of 7 × 7 pixels, or the largest odd size that fits.

    Args:
        original: The undamaged image.
        recalled: The result.
        data_range: The number that is white in all of them, if their dtypes do not say.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A number from −1 to 1, which is 1 for exact recall. It is NaN if a side is under 3 pixels.

    Examples:
        >>> ssim(np.eye(3), np.eye(3))
        1.0
    """
    from skimage.metrics import structural_similarity

    images, white = _on_one_scale([original, recalled], data_range, needs_white=True)
    axis = channel_axis_of(images[0].shape, channel_axis)
    x, y = (channels_last(np.divide(image, white, dtype=np.float64), axis) for image in images)
    side = min(_SSIM_WINDOW, *x.shape[:-1])
    if side < 3:
        return math.nan
    window = side - 1 + side % 2
    return float(structural_similarity(x, y, data_range=1, channel_axis=-1, win_size=window))


def exact_recall_rate(originals: Any, recalled: Any, *, data_range: float | None = None) -> float:
    """Return the share of patterns that came back with every value right.

    Args:
        originals: The undamaged patterns, along the first axis. A vector is one pattern.
        recalled: The results, likewise.
        data_range: The number that is white in all of them, if their dtypes do not say.

    Returns:
        A number from 0 to 1.

    Examples:
        >>> exact_recall_rate([[0.0, 1.0], [1.0, 1.0]], [[0.0, 1.0], [1.0, 0.5]])
        0.5
    """
    x, y = map(np.atleast_2d, _on_one_scale([originals, recalled], data_range)[0])
    return float((x == y).reshape(len(x), -1).all(axis=1).mean())
