"""Ways to move an image or a vector, or to damage a part of it. Results are as in `noise`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lattice_am.arrays import Array, ChannelAxis, Mask, Shape, as_numbers
from lattice_am.encoding import FRACTIONS, labels
from lattice_am.encoding.axes import channel_axis_of, channels_last
from lattice_am.imaging.noise import require_level
from lattice_am.imaging.values import as_pixels, from_floats, read_pixels, to_floats


def _read(image: Any, channel_axis: ChannelAxis) -> tuple[Array, Callable[[], Array], int | None]:
    """Return a copy to damage, with channels last; what returns it as given; and their axis."""
    pixels, as_given = read_pixels(image)
    axis = channel_axis_of(pixels.shape, channel_axis) if pixels.ndim <= 3 else None
    if pixels.ndim - (axis is not None) not in (1, 2):
        raise ValueError(f"the image must be one picture or vector; got shape {pixels.shape}")
    damaged = pixels.copy()
    return channels_last(damaged, axis), lambda: as_given(damaged), axis


def occlude(
    image: Any,
    fraction: float = 0.5,
    *,
    value: float = 0.0,
    seed: Any = None,
    channel_axis: ChannelAxis = "auto",
) -> Array:
    """Cover a rectangle of an image, or a run of a vector, at a random place.

    Args:
        image: An image or a vector.
        fraction: The share of the area to cover.
        value: What to cover it with, from 0 for black to 1 for white.
        seed: Anything that `numpy.random.default_rng` takes.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> occlude(np.ones(4), 0.5, seed=1)
        array([1., 0., 0., 1.])
    """
    require_level("fraction", fraction)
    require_level("value", value)
    (pixels, as_given, _), rng = _read(image, channel_axis), np.random.default_rng(seed)
    share = math.sqrt(fraction) if pixels.ndim == 3 else fraction
    covered = []
    for length in pixels.shape[:-1]:
        start = rng.integers(length - (side := round(length * share)) + 1)
        covered.append(slice(start, start + side))
    pixels[tuple(covered)] = from_floats(np.array(value, np.float64), pixels.dtype)
    return as_given()


def _background(given: Any, image: Any, pixels: Array, axis: int | None, seed: Any) -> Array:
    """Return the given image, or smooth random colour, in the shape and dtype of the pixels."""
    if given is None:
        from skimage.transform import resize

        blobs = np.random.default_rng(seed).random((4,) * (pixels.ndim - 1) + pixels.shape[-1:])
        return from_floats(resize(blobs, pixels.shape, order=1, anti_aliasing=False), pixels.dtype)
    name = "the background"
    given = labels.align(given, labels.axes_of(image), name)
    # Behind gray levels, those of 0 and 1 are just dark.
    is_gray = pixels.dtype != bool
    floats = FRACTIONS.as_floats(as_pixels(given, name)) if is_gray else to_floats(given, name)
    if floats.shape != np.shape(image):
        raise ValueError(
            f"the image has shape {np.shape(image)} and {name} {floats.shape}; they must match"
        )
    return from_floats(channels_last(floats, axis), pixels.dtype)


def _ellipse(extent: Shape, share: float) -> Mask:
    """Mark this share of the pixels, taking those nearest the centre first."""
    distances = np.abs(np.linspace(-1, 1, extent[0]))
    if len(extent) == 2:
        distances = np.hypot.outer(distances, np.linspace(-1, 1, extent[1]))
    count = round(share * distances.size)
    edge = np.partition(distances, count - 1, axis=None)[count - 1] if count else 0
    inside: Mask = distances < edge
    inside.flat[np.flatnonzero(distances == edge)[: count - np.count_nonzero(inside)]] = True
    return inside


def change_background(
    image: Any,
    fraction: float = 0.5,
    *,
    background: Any = None,
    mask: Any = None,
    seed: Any = None,
    channel_axis: ChannelAxis = "auto",
) -> Array:
    """Keep the object in an image, and put another background behind it.

    Args:
        image: An image or a vector.
        fraction: Without a mask, the share of the area to replace; the object is then an ellipse
            about the centre.
        background: An image of the same shape. By default it is smooth random colour.
        mask: True on the object, of shape `(rows, columns)`.
        seed: For the random colour.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> change_background(np.ones(4), 0.5, background=np.zeros(4))
        array([0., 1., 1., 0.])
    """
    require_level("fraction", fraction)
    pixels, as_given, axis = _read(image, channel_axis)
    extent, axes = pixels.shape[:-1], labels.axes_of(image)
    mask = _ellipse(extent, 1 - fraction) if mask is None else labels.align(mask, axes, "the mask")
    if (inside := as_numbers(mask, "the mask") > 0).shape != extent:
        raise ValueError(
            f"the image has shape {np.shape(image)} and the mask {inside.shape}; they must match"
        )
    np.copyto(pixels, _background(background, image, pixels, axis, seed), where=~inside[..., None])
    return as_given()


def replace_lower(
    image: Any,
    fraction: float = 0.5,
    *,
    fill: Any = 0.0,
    seed: Any = None,
    channel_axis: ChannelAxis = "auto",
) -> Array:
    """Replace the lowest rows of an image, or the last elements of a vector.

    Args:
        image: An image or a vector.
        fraction: The share of the rows to replace.
        fill: A value in [0, 1], an image of the same shape, or `None` for smooth random colour.
        seed: For the random colour.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> replace_lower(np.ones((2, 3)), fill=0.5)
        array([[1. , 1. , 1. ],
               [0.5, 0.5, 0.5]])
    """
    require_level("fraction", fraction)
    pixels, as_given, axis = _read(image, channel_axis)
    lower = slice(round((1 - fraction) * len(pixels)), None)
    if isinstance(fill, int | float | np.number):
        require_level("fill", float(fill))
        pixels[lower] = from_floats(np.array(fill, np.float64), pixels.dtype)
    else:
        pixels[lower] = _background(fill, image, pixels, axis, seed)[lower]
    return as_given()


def _moved(
    image: Any, channel_axis: ChannelAxis, factor: float, degrees: float, by: Array
) -> Array:
    """Zoom and turn an image about its centre, and shift it by shares of its sides."""
    from scipy import ndimage, special

    pixels, as_given, _ = _read(image, channel_axis)
    sides, cos, sin = np.array(pixels.shape[:-1]), special.cosdg(degrees), special.sindg(degrees)
    back = np.array([[cos, sin], [-sin, cos]] if len(sides) == 2 else [[1.0]]) / factor
    centre = (sides - 1) / 2
    start = centre - (back * (centre + by[-len(sides) :] * sides)).sum(axis=1)
    for channel in np.moveaxis(pixels, -1, 0):
        floats = FRACTIONS.as_floats(channel)
        floats = ndimage.affine_transform(floats, back, start, order=1, mode="nearest")
        channel[...] = from_floats(floats, pixels.dtype)
    return as_given()


def shift(
    image: Any, fraction: float = 0.1, *, seed: Any = None, channel_axis: ChannelAxis = "auto"
) -> Array:
    """Move an image down or up, and right or left, at random. Its edge fills the gap.

    Args:
        image: An image or a vector.
        fraction: The greatest share of each side to move by.
        seed: Anything that `numpy.random.default_rng` takes.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> shift([0.0, 0.0, 1.0, 0.5], 0.5, seed=0).round(1)
        array([0. , 0.9, 0.5, 0.5])
    """
    require_level("fraction", fraction)
    by = np.random.default_rng(seed).uniform(-fraction, fraction, 2)
    return _moved(image, channel_axis, 1, 0, by)


def rotate(
    image: Any, degrees: float = 15.0, *, seed: Any = None, channel_axis: ChannelAxis = "auto"
) -> Array:
    """Turn an image about its centre, either way, at random. Its edge fills the corners.

    Args:
        image: An image. A vector has no way to turn, and stays as it is.
        degrees: The greatest angle.
        seed: Anything that `numpy.random.default_rng` takes.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> rotate([[0.0, 0.5], [0.0, 1.0]], 90, seed=4).round(1)
        array([[0.5, 1. ],
               [0. , 0.1]])
    """
    require_level("angle", degrees, 180)
    angle = np.random.default_rng(seed).uniform(-degrees, degrees)
    return _moved(image, channel_axis, 1, angle, np.zeros(2))


def zoom(
    image: Any, fraction: float = 0.15, *, seed: Any = None, channel_axis: ChannelAxis = "auto"
) -> Array:
    """Enlarge or shrink an image about its centre, at random. Its edge fills any gap.

    Args:
        image: An image or a vector.
        fraction: Lengths are multiplied or divided by up to 1 plus this.
        seed: Anything that `numpy.random.default_rng` takes.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> zoom([0.0, 0.5, 1.0], 1, seed=4).round(1)
        array([0.2, 0.5, 0.8])
    """
    require_level("fraction", fraction, 100)
    factor = math.pow(1 + fraction, np.random.default_rng(seed).uniform(-1, 1))
    return _moved(image, channel_axis, factor, 0, np.zeros(2))
