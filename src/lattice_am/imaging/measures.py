"""How far a recalled image is from the original. Levels count as the fractions they stand for."""

import math
from typing import Any

import numpy as np

from lattice_am.arrays import Array, as_numbers, has_channels
from lattice_am.imaging.values import to_floats

_SSIM_WINDOW = 7


def _fractions(*images: Any) -> list[Array]:
    # Floats are taken as they are, since a max-plus memory can leave [0, 1].
    arrays = [as_numbers(image, "an image") for image in images]
    if len({array.shape for array in arrays}) > 1:
        raise ValueError(f"the images differ in shape: {', '.join(str(a.shape) for a in arrays)}")
    return [a.astype(np.float64) if a.dtype.kind == "f" else to_floats(a) for a in arrays]


def _ratio(error: Array, reference: Array) -> float:
    part, whole = float(np.square(error).sum()), float(np.square(reference).sum())
    return part / whole if whole else math.inf if part else 0.0


def rnmse(original: Any, noisy: Any, recalled: Any) -> float:
    """Return Σ(x − y)² / Σ(x − x̃)², equation (14) of the SCAFIM paper: below 1, recall helped.

    If the cue was undamaged it is 0 for exact recall, and ∞ for any other.

    Examples:
        >>> rnmse([1.0, 1.0], noisy=[0.0, 1.0], recalled=[0.5, 1.0])
        0.25
    """
    x, cue, y = _fractions(original, noisy, recalled)
    return _ratio(x - y, x - cue)


def nmse(original: Any, recalled: Any) -> float:
    """Return Σ(x − y)² / Σx²."""
    x, y = _fractions(original, recalled)
    return _ratio(x - y, x)


def psnr(original: Any, recalled: Any) -> float:
    """Return the peak signal-to-noise ratio in decibels; for exact recall, ∞."""
    from skimage.metrics import peak_signal_noise_ratio

    with np.errstate(divide="ignore"):
        return float(peak_signal_noise_ratio(*_fractions(original, recalled), data_range=1))


def ssim(original: Any, recalled: Any) -> float:
    """Return scikit-image's structural similarity, with a window that fits small images too."""
    from skimage.metrics import structural_similarity

    x, y = _fractions(original, recalled)
    axis = -1 if has_channels(x.shape) else None
    side = min(_SSIM_WINDOW, *x.shape[:axis])
    if side < 3:
        return math.nan
    window = side - 1 + side % 2
    return float(structural_similarity(x, y, data_range=1, channel_axis=axis, win_size=window))


def exact_recall_rate(originals: Any, recalled: Any) -> float:
    """Return the share of a stack of images that came back with every value equal."""
    x, y = _fractions(originals, recalled)
    return float((x == y).reshape(len(x), -1).all(axis=1).mean())
