"""Which parts of an image stand out."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lattice_am.arrays import Array, ChannelAxis
from lattice_am.encoding import FRACTIONS
from lattice_am.imaging.values import as_image
from lattice_am.registry import normalise

# Each method works at about this many pixels a side, so that its scales mean the same at any size.
_BARRIER_SIDE, _SPECTRAL_SIDE = 128, 64
# In CIELab units: a smaller contrast is rounding, and must not be stretched to a peak of 1.
_FLAT = 1e-6


def _lab(image: Array) -> Array:
    from skimage.color import gray2rgb, rgb2lab

    return np.asarray(rgb2lab(image) if image.ndim == 3 else rgb2lab(gray2rgb(image))[..., :1])


def _blur(image: Array, sigma: float) -> Array:
    from scipy.ndimage import gaussian_filter

    return np.asarray(gaussian_filter(image, sigma, mode="nearest", axes=(0, 1)))


def _reduced(image: Array, side: int) -> tuple[Array, float]:
    """Return the image with at most `side`² pixels, and its size as a share of `side`."""
    from skimage.transform import resize

    scale = math.sqrt(image.shape[0] * image.shape[1]) / side
    if scale <= 1:
        return image, scale
    return resize(image, [max(1, round(length / scale)) for length in image.shape[:2]]), 1.0


def _barrier(image: Array) -> Array:
    """How high a ridge and how deep a valley a path from the border must cross to each pixel."""
    from skimage.morphology import reconstruction

    small, scale = _reduced(image, _BARRIER_SIDE)
    total = np.zeros(small.shape[:2])
    for channel in np.moveaxis(_blur(_lab(small), scale), -1, 0):
        for method, sign, inside in (
            ("erosion", 1, channel.max()),
            ("dilation", -1, channel.min()),
        ):
            seed = channel.copy()
            seed[1:-1, 1:-1] = inside
            total += sign * reconstruction(seed, channel, method)
    return _blur(total, 2 * scale)


def _spectral_residual(image: Array) -> Array:
    """Hou and Zhang's method: what is left of the log spectrum once its trend is taken out."""
    from scipy.ndimage import uniform_filter

    small, scale = _reduced(image, _SPECTRAL_SIDE)
    lightness = _lab(small)[..., 0]
    if np.ptp(lightness) < _FLAT:
        return np.zeros(lightness.shape)
    spectrum = np.fft.fft2(lightness)
    # Drawn shapes have exact zeros in their spectra, whose logarithms would swamp the trend.
    amplitude = np.log(np.abs(spectrum) + 0.01 * np.abs(spectrum).mean())
    residual = amplitude - uniform_filter(amplitude, 3, mode="wrap")
    energy = np.abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)), norm="ortho")) ** 2
    return _blur(energy, 2.5 * scale)


def _frequency_tuned(image: Array) -> Array:
    """Achanta's method: the distance in CIELab of each smoothed pixel from the mean colour."""
    lab = _lab(image)
    return np.asarray(np.linalg.norm(_blur(lab, 1.0) - lab.mean(axis=(0, 1)), axis=-1))


#: The methods of `saliency`, by name.
SALIENCY_METHODS: dict[str, Callable[[Array], Array]] = {
    "barrier": _barrier,
    "spectral-residual": _spectral_residual,
    "frequency-tuned": _frequency_tuned,
}


def method_name(method: str) -> str:
    """Return the one spelling of a method's name, which may be cut short, as in `"spectral"`."""
    typed = normalise(str(method))
    for name in SALIENCY_METHODS:
        if typed in (name, name.partition("-")[0]):
            return name
    raise ValueError(
        f"no saliency is named {method!r}; the names are {', '.join(SALIENCY_METHODS)}"
    )


def saliency(image: Any, method: str = "barrier", *, channel_axis: ChannelAxis = "auto") -> Array:
    """Estimate how much each pixel stands out, as an object does from its background.

    Args:
        image: A gray or RGB image.
        method: What counts as standing out. `"barrier"`: being cut off from the border by an edge.
            `"spectral-residual"`: being what the trend of the spectrum does not explain.
            `"frequency-tuned"`: being far from the mean colour.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A `(rows, columns)` array of floats with a peak of 1; for a flat image, all zero.

    Examples:
        >>> spot = np.pad([[1.0]], 4)
        >>> weights = saliency(spot)
        >>> print(weights[4, 4], weights[0, 0].round(2))
        1.0 0.0
    """
    from skimage.transform import resize

    pixels = FRACTIONS.as_floats(as_image(image, axis=channel_axis))
    raw = SALIENCY_METHODS[method_name(method)](pixels)
    full = raw if raw.shape == pixels.shape[:2] else resize(raw, pixels.shape[:2], order=1)
    return np.asarray(full / full.max()) if full.max() > _FLAT else np.zeros(full.shape)
