"""Write an image file without losing depth."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image

from lattice_am.arrays import Array, as_numbers
from lattice_am.encoding import FRACTIONS, LEVEL_DTYPES, full_scale
from lattice_am.imaging import netpbm
from lattice_am.imaging.values import as_pixels, image_shaped
from lattice_am.io.files import replacing

_TIFF, _PNM = (".tif", ".tiff"), (".pgm", ".ppm", ".pnm")
_EIGHT_BITS = {".jpg": "JPEG", ".jpeg": "JPEG", ".bmp": "BMP", ".webp": "WEBP"}
SUFFIXES = (".png", *_TIFF, *_PNM, ".npy", *_EIGHT_BITS)
_JPEG_QUALITY = 95


def require_suffix(path: str | Path, known: Collection[str]) -> str:
    """Return the suffix of a file that is to be written, or raise if it is not a known one."""
    if (suffix := Path(path).suffix.lower()) not in known:
        raise ValueError(f"cannot write {path}: the name must end in {', '.join(known)}")
    return suffix


def _pixels(numbers: Array, suffix: str) -> Array:
    """Return the pixels in a dtype that the format holds."""
    try:
        # That is what a morphological memory of 8-bit images gives, and 16 bits would look black.
        if numbers.dtype == np.int16 and numbers.max() > full_scale(LEVEL_DTYPES[0]):
            raise ValueError(f"the image is int16 and holds {numbers.max()}, beyond 8-bit white")
        pixels = as_pixels(numbers)
    except ValueError as error:
        if suffix in _TIFF:
            return numbers
        raise ValueError(
            f"{suffix} holds nothing beyond black or white: use np.clip, or write .tif or .npy, "
            f"which keep every number ({error})"
        ) from None
    is_float = pixels.dtype.kind == "f"
    if is_float and suffix in _TIFF:
        return pixels if numbers.dtype.kind == "f" else numbers
    is_held = pixels.dtype in LEVEL_DTYPES
    return pixels if is_held else FRACTIONS.convert(pixels, LEVEL_DTYPES[is_float])


def write(path: str | Path, image: Any) -> None:
    """Write an image file. If it cannot be written whole, any old file stays as it was.

    PNG, TIFF and PNM keep 8 or 16 bits. Floats are kept by TIFF and `.npy`, and become 16 bits in
    PNG and PNM. JPEG, BMP and WebP take 8 bits only, and of these only JPEG is lossy. Other
    integers are written as levels if they fit; if not, only TIFF and `.npy` take them.

    Args:
        path: The file, whose suffix chooses the format.
        image: A gray or RGB image. A vector is written as an image of one row.

    Raises:
        ValueError: If the format cannot hold the image's depth or range.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> from lattice_am.imaging import read
        >>> with TemporaryDirectory() as folder:
        ...     write(f"{folder}/ramp.png", [[0.0, 0.2, 1.0]])
        ...     read(f"{folder}/ramp.png")
        array([[    0, 13107, 65535]], dtype=uint16)
    """
    suffix = require_suffix(path, SUFFIXES)
    numbers = as_numbers(image, "the image", allow_nan=True)
    if suffix == ".npy":
        with replacing(path) as file:
            np.save(file, image if type(image) is np.ndarray else numbers, allow_pickle=False)
        return
    pixels = _pixels(image_shaped(np.atleast_2d(numbers)), suffix)
    if suffix in _EIGHT_BITS and pixels.dtype != np.uint8:
        raise ValueError(f"{suffix} holds 8 bits and would lose depth; write .png or .tif")
    pixels = np.ascontiguousarray(pixels)
    with replacing(path) as file:
        if suffix == ".png":
            file.write(imagecodecs.png_encode(pixels))
        elif suffix in _TIFF:
            import tifffile

            tifffile.imwrite(file, pixels, photometric="rgb" if pixels.ndim == 3 else "minisblack")
        elif suffix in _PNM:
            file.write(netpbm.encode(pixels))
        else:
            options = {"quality": _JPEG_QUALITY, "lossless": True}
            Image.fromarray(pixels).save(file, _EIGHT_BITS[suffix], **options)
