"""Read an image file as a viewer shows it, at its full depth.

Pillow cuts deep colour to 8 bits, so PNG, PNM and most TIFF have decoders of their own, and
Pillow reads the rest.
"""

import logging
import re
import struct
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np
from PIL import Image, ImageSequence, UnidentifiedImageError

from lattice_am.arrays import Array
from lattice_am.errors import FormatError, TooLargeError
from lattice_am.imaging import netpbm
from lattice_am.imaging.appearance import from_pillow, orientation_of, over_white, upright
from lattice_am.imaging.values import MAX_PIXELS, require_size
from lattice_am.io.files import DAMAGE, read_array

#: What the decoders raise on damaged contents.
IMAGE_DAMAGE = (*DAMAGE, IndexError, ZeroDivisionError, struct.error)
# Pillow opens more, such as JPEG 2000 and AVIF, but would silently cut those to 8 bits.
_PILLOW_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "PPM", "PCX", "TGA")
# The names under which a PNG may hold an orientation.
_PNG_EXIF = (b"eXIf", b"exif\0", b"com.adobe.xmp")

# libpng says this of every interlaced file, and then reads it correctly.
logging.getLogger("imagecodecs").addFilter(
    lambda note: "Interlace handling" not in note.getMessage()
)


def read(path: str | Path, frame: int | None = None) -> Array:
    """Read an image file as a viewer shows it, at its full depth.

    It may be PNG, TIFF, PNM, JPEG, GIF, BMP, WebP, PCX, TGA or `.npy`, whatever its name. Palettes
    and CMYK become RGB, the EXIF orientation is applied, and what is transparent is laid over
    white.

    Args:
        path: The file.
        frame: Which frame to take, counted from 0. A file of several is refused without it.

    Returns:
        An array of `(rows, columns)` or `(rows, columns, 3)`, in `uint8` or `uint16`. A `.npy`
        file, or a TIFF of floats or of other integers, gives its own numbers.

    Raises:
        FormatError: If the file is damaged or is no image.

    Examples:
        This file has two pixels, on a scale where 3 is white:

        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     _ = Path(folder, "two.pgm").write_text("P2 2 1 3  1 3")
        ...     read(f"{folder}/two.pgm")
        array([[ 85, 255]], dtype=uint8)
    """
    frames = read_frames(path)
    if frame is None and len(frames) > 1:
        raise ValueError(f"{path} has {len(frames)} frames; choose one with frame=, or read_frames")
    if not 0 <= (frame or 0) < len(frames):
        raise ValueError(f"{path} has {len(frames)} frames, so there is no frame {frame}")
    return frames[frame or 0]


def read_frames(path: str | Path) -> list[Array]:
    """Read every frame or page of a file, such as an animated GIF or a TIFF stack.

    Args:
        path: The file.

    Returns:
        The images in order, each as `read` gives it.

    Raises:
        FormatError: If the file is damaged or is no image.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> dark, light = Image.new("L", (1, 1), 10), Image.new("L", (1, 1), 200)
        >>> with TemporaryDirectory() as folder:
        ...     dark.save(f"{folder}/pages.tif", save_all=True, append_images=[light])
        ...     read_frames(f"{folder}/pages.tif")
        [array([[10]], dtype=uint8), array([[200]], dtype=uint8)]
    """
    with Path(path).open("rb") as file:
        try:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                frames = [np.require(frame, requirements=["C", "W"]) for frame in _decode(file)]
        except (TooLargeError, Image.DecompressionBombError) as error:
            raise TooLargeError(f"{path} has more than {MAX_PIXELS:,} pixels") from error
        except UnidentifiedImageError as error:
            raise FormatError(f"{path} is not an image file of a known kind") from error
        except FormatError as error:
            raise FormatError(f"{path} cannot be read: {error}") from error
        except IMAGE_DAMAGE as error:
            raise FormatError(f"{path} is damaged or cannot be read: {error}") from error
    if not frames:
        raise FormatError(f"{path} holds no image")
    return frames


def _decode(file: BinaryIO) -> Iterator[Array]:
    signature, size = file.read(8), file.seek(0, 2)
    file.seek(0)
    if signature.startswith(np.lib.format.MAGIC_PREFIX):
        array = read_array(file, size, 3 * 8 * MAX_PIXELS)
        yield array.astype(array.dtype.newbyteorder("="), copy=False)
    elif re.match(netpbm.SIGNATURE, signature):
        yield from netpbm.decode(file.read())
    elif signature[:2] in (b"II", b"MM"):
        from lattice_am.imaging import tiff

        yield from tiff.decode(file)
    else:
        yield from _pillow(file)


def _pillow(file: BinaryIO) -> Iterator[Array]:
    with Image.open(file, formats=_PILLOW_FORMATS) as image:
        # A camera's JPEG may carry previews or depth maps, which are not frames.
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        require_size(count * image.width * image.height)
        if image.format == "PNG" and count == 1:
            file.seek(0)
            content = file.read()
            # Pillow would decode all the pixels to look for an orientation behind them.
            orientation = orientation_of(image) if any(n in content for n in _PNG_EXIF) else 1
            yield upright(over_white(imagecodecs.png_decode(content)), orientation)
        elif image.format == "PNG" and "16" in str(image.tile[0].args):
            raise FormatError("an animated PNG of 16 bits is not supported; save its frames apart")
        else:
            frames = [from_pillow(f) for f in islice(ImageSequence.Iterator(image), count)]
            is_gray = image.format == "WEBP" and _is_gray_webp(file, frames)
            yield from (frame[..., 1] if is_gray else frame for frame in frames)


def _is_gray_webp(file: BinaryIO, frames: list[Array]) -> bool:
    """WebP holds gray as three equal channels, which its lossy form rounds apart by a level."""
    file.seek(0)
    is_lossy = b"VP8L" not in file.read()
    return all(np.ptp(row, axis=1).max() <= is_lossy for frame in frames for row in frame)
