"""Ways to damage each value of an image. Each returns a new image of the same dtype.

Two-valued patterns stay two-valued and in their own notation, and frames keep their labels.

The default levels of the first five are those of the SCAFIM paper. They treat each channel of a
pixel separately, and for one seed they give what scikit-image's `random_noise` does.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lattice_am.arrays import Array, Shape
from lattice_am.encoding import FRACTIONS, LEVEL_DTYPES, full_scale
from lattice_am.imaging.values import from_floats, read_pixels


def require_level(name: str, value: float, most: float = 1.0, least: float = 0.0) -> None:
    """Check the level of a noise."""
    if not (least <= value <= most and math.isfinite(value)):
        raise ValueError(f"the {name} must lie in [{least:g}, {most:g}]; got {value}")


def _mapped(image: Any, change: Callable[[Array], Any]) -> Array:
    pixels, as_given = read_pixels(image)
    return as_given(from_floats(change(FRACTIONS.as_floats(pixels)), pixels.dtype))


def _toned(image: Any, change: Callable[[Array], Any]) -> Array:
    """Map an image by a function of the value alone, which levels can look up in a table."""
    pixels, as_given = read_pixels(image)
    is_tabulated = pixels.dtype in LEVEL_DTYPES and pixels.size > full_scale(pixels.dtype)
    values = np.arange(full_scale(pixels.dtype) + 1, dtype=pixels.dtype) if is_tabulated else pixels
    changed = from_floats(change(FRACTIONS.as_floats(values)), pixels.dtype)
    return as_given(changed[pixels] if is_tabulated else changed)


def _impulses(image: Any, probability: float, white_share: float, seed: Any) -> Array:
    require_level("probability", probability)
    (pixels, as_given), draw = read_pixels(image), np.random.default_rng(seed).random
    is_hit, is_white = (
        draw(pixels.shape) <= p if 0 < p < 1 else np.array(p == 1)
        for p in (probability, white_share)
    )
    return as_given(np.where(is_hit, FRACTIONS.convert(is_white, pixels.dtype), pixels))


def _normal(variance: float, seed: Any) -> Callable[[Shape], Array]:
    require_level("variance", variance, math.inf)
    return lambda shape: np.random.default_rng(seed).normal(0, variance**0.5, shape)


def pepper(image: Any, probability: float = 0.3, *, seed: Any = None) -> Array:
    """Make values black at random.

    Args:
        image: An image or a vector.
        probability: The chance that each value is hit.
        seed: Anything that `numpy.random.default_rng` takes.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> pepper([0.5, 0.5, 0.5, 0.5], 0.3, seed=0)
        array([0.5, 0. , 0. , 0. ])
    """
    return _impulses(image, probability, 0, seed)


def salt(image: Any, probability: float = 0.01, *, seed: Any = None) -> Array:
    """Make values white at random.

    Args:
        image: An image or a vector.
        probability: The chance that each value is hit.
        seed: Anything that `numpy.random.default_rng` takes.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> salt([0.5, 0.5, 0.5, 0.5], 0.1, seed=0)
        array([0.5, 0.5, 1. , 1. ])
    """
    return _impulses(image, probability, 1, seed)


def salt_and_pepper(image: Any, probability: float = 0.05, *, seed: Any = None) -> Array:
    """Make values black or white at random, with equal chances.

    Args:
        image: An image or a vector.
        probability: The chance that each value is hit.
        seed: Anything that `numpy.random.default_rng` takes.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> salt_and_pepper([0.5, 0.5, 0.5, 0.5], 0.5, seed=2)
        array([0. , 0. , 0.5, 1. ])
    """
    return _impulses(image, probability, 0.5, seed)


def gaussian(image: Any, variance: float = 0.01, *, seed: Any = None) -> Array:
    """Add Gaussian noise of mean 0 to each value, and clip to [0, 1].

    Args:
        image: An image or a vector.
        variance: The variance of the noise, with black at 0 and white at 1.
        seed: Anything that `numpy.random.default_rng` takes.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> noisy = gaussian(np.full((100, 100), 0.5), 0.01, seed=0)
        >>> print(f"{noisy.mean():.2f} {noisy.std():.2f}")
        0.50 0.10
    """
    draw = _normal(variance, seed)
    return _mapped(image, lambda x: x + draw(x.shape))


def speckle(image: Any, variance: float = 0.04, *, seed: Any = None) -> Array:
    """Multiply each value by Gaussian noise of mean 1, and clip to [0, 1].

    Args:
        image: An image or a vector.
        variance: The variance of the factor.
        seed: Anything that `numpy.random.default_rng` takes.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> noisy = speckle(np.full((100, 100), 0.25), 0.04, seed=0)
        >>> print(f"{noisy.mean():.2f} {noisy.std():.2f}")
        0.25 0.05
    """
    draw = _normal(variance, seed)
    return _mapped(image, lambda x: x + x * draw(x.shape))


def random_values(image: Any, probability: float = 0.3, *, seed: Any = None) -> Array:
    """Replace values at random by others, drawn evenly from [0, 1].

    Args:
        image: An image or a vector.
        probability: The chance that each value is hit.
        seed: Anything that `numpy.random.default_rng` takes.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> random_values([0.5, 0.5, 0.5, 0.5], 0.1, seed=0).round(2)
        array([0.5 , 0.5 , 0.61, 0.73])
    """
    require_level("probability", probability)
    draw = np.random.default_rng(seed).random
    return _mapped(image, lambda x: np.where(draw(x.shape) < probability, draw(x.shape), x))


def flip(image: Any, probability: float = 0.1, *, seed: Any = None) -> Array:
    """Turn values x into 1 − x at random, which flips the bits of a two-valued pattern.

    Args:
        image: An image or a vector.
        probability: The chance that each value is hit.
        seed: Anything that `numpy.random.default_rng` takes.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> flip([1, -1, 1, -1], 0.1, seed=0)
        array([ 1, -1, -1,  1])
    """
    require_level("probability", probability)
    draw = np.random.default_rng(seed).random
    return _mapped(image, lambda x: np.where(draw(x.shape) < probability, 1 - x, x))


def gain(image: Any, factor: float = 0.4, *, seed: Any = None) -> Array:
    """Change the exposure: multiply every value by a factor, and clip to [0, 1].

    Args:
        image: An image or a vector.
        factor: Below 1 it darkens, and above 1 it brightens.
        seed: Not used, since nothing is random; every noise takes it.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> gain([0.25, 0.75], 2)
        array([0.5, 1. ])
    """
    require_level("factor", factor, math.inf)
    return _toned(image, lambda x: factor * x)


def offset(image: Any, amount: float = 0.1, *, seed: Any = None) -> Array:
    """Change the brightness: add an amount to every value, and clip to [0, 1].

    Args:
        image: An image or a vector.
        amount: From −1 to 1, with black at 0 and white at 1.
        seed: Not used, since nothing is random; every noise takes it.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> offset([0.25, 0.75], -0.5)
        array([0.  , 0.25])
    """
    require_level("amount", amount, least=-1)
    return _toned(image, lambda x: x + amount)


def gamma(image: Any, exponent: float = 2.5, *, seed: Any = None) -> Array:
    """Change the tones between black and white: raise every value to a power.

    Args:
        image: An image or a vector.
        exponent: Above 1 it darkens, and below 1 it brightens.
        seed: Not used, since nothing is random; every noise takes it.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> gamma([0.0, 0.5, 1.0], 2)
        array([0.  , 0.25, 1.  ])
    """
    require_level("exponent", exponent, math.inf)
    # The last bit of `**` depends on the processor's vector code, and this has none.
    return _toned(image, lambda x: np.float_power(x, exponent))
