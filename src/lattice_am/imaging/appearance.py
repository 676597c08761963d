"""From the pixels in a file to what a viewer shows: gray or RGB, opaque and upright."""

import numpy as np
from PIL import ExifTags, Image, ImageOps

from lattice_am.arrays import Array, as_numbers
from lattice_am.encoding import FRACTIONS, full_scale
from lattice_am.errors import FormatError
from lattice_am.imaging.values import as_pixels, from_floats, image_shaped

_GRAY_MODES = ("1", "L", "LA", "La")
_DEEP_GRAY_MODES = ("I;16", "I;16B", "I;16L", "F")


def orientation_of(image: Image.Image) -> int:
    """Return the EXIF orientation, where 1 is upright."""
    orientation: int = image.getexif().get(ExifTags.Base.Orientation, 1)
    return orientation


def from_pillow(frame: Image.Image) -> Array:
    """Return what a frame that Pillow has opened shows."""
    frame.load()
    frame = frame if orientation_of(frame) == 1 else ImageOps.exif_transpose(frame)
    if frame.mode in _DEEP_GRAY_MODES:
        return as_numbers(np.asarray(frame), "it", allow_nan=True)
    mode = ("L" if frame.mode in _GRAY_MODES else "RGB") + "A" * frame.has_transparency_data
    return over_white(np.asarray(frame if frame.mode == mode else frame.convert(mode)))


def _fractions(pixels: Array) -> Array:
    """Return pixels that are to be mixed, which needs to know what white is."""
    try:
        return as_pixels(pixels, "it")
    except ValueError as error:
        raise FormatError(f"it has transparency or inks, and {error}") from error


def from_cmyk(pixels: Array) -> Array:
    """Return the RGB that four inks leave of white paper."""
    inks = _fractions(pixels)
    light = 1 - FRACTIONS.as_floats(inks)
    return from_floats(light[..., :3] * light[..., 3:], inks.dtype)


def over_white(pixels: Array, *, is_premultiplied: bool = False) -> Array:
    """Lay pixels over white, if their last channel is an alpha."""
    if pixels.ndim == 2 or pixels.shape[2] not in (2, 4):
        return pixels
    pixels = _fractions(pixels)
    shown, is_sheer = pixels[..., :-1].copy(), pixels[..., -1] < full_scale(pixels.dtype)
    colour, alpha = np.split(FRACTIONS.as_floats(pixels[is_sheer]), [-1], axis=1)
    mixed = (colour if is_premultiplied else colour * alpha) + (1 - alpha)
    shown[is_sheer] = from_floats(mixed, pixels.dtype)
    return image_shaped(shown)


def upright(pixels: Array, orientation: int) -> Array:
    """Apply an EXIF orientation: 5 to 8 exchange the axes, and then each flips some."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return pixels[::rows, ::columns]
