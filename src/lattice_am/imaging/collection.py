"""Files, folders and arrays, brought to one size, one number of channels and one depth."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from lattice_am.arrays import Array, ChannelAxis, DType, Mask, Shape
from lattice_am.encoding import FRACTIONS
from lattice_am.imaging.finding import find
from lattice_am.imaging.reading import read_frames
from lattice_am.imaging.values import (
    as_image,
    from_floats,
    is_channels_first,
    on_one_scale,
    require_size,
    to_floats,
)

_NAMED_AT_MOST = 4
_LANCZOS_REACH = 3
# ITU-R BT.601, as in Pillow's convert("L").
_LUMA = np.array([0.299, 0.587, 0.114])


def read_all(
    paths: str | Path | Iterable[str | Path],
    size: tuple[int, int] | None = None,
    *,
    colour: bool | None = None,
) -> dict[str, Array]:
    """Read files and folders into images of one shape and dtype, ready to be stored.

    Every frame of a file is an image, and so is each of a `.npy` stack. Gray joins colour as
    colour, and 8 bits join 16 as 16, so that nothing is lost.

    Args:
        paths: A file or a folder, or several. A folder is read in natural order (`2.png` before
            `10.png`), without its subfolders and hidden files.
        size: The (rows, columns) to resize to. Without it, all must have one size.
        colour: Whether to make them all colour or all gray; by default, colour if any is.

    Returns:
        The images, by the names of their files.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> from lattice_am.imaging import write
        >>> with TemporaryDirectory() as folder:
        ...     write(f"{folder}/gray.png", np.zeros((4, 6)))
        ...     write(f"{folder}/colour.png", np.zeros((8, 8, 3)))
        ...     images = read_all(folder, size=(2, 2))
        >>> [image.shape for image in images.values()]
        [(2, 2, 3), (2, 2, 3)]
    """
    files = find([paths] if isinstance(paths, str | Path) else paths)
    stacks = [(path, [i for frame in read_frames(path) for i in unstack(frame)]) for path in files]
    return harmonise(by_name(stacks), size, colour=colour)


def unstack(array: Array, channel_axis: ChannelAxis = "auto") -> Array:
    """Return an array that is one image, or several along its first axis, as a stack.

    Three axes are one image if they end in 1 or 3, or if its channel axis is stated. Channels come
    last in the stack, and a single one is dropped.
    """
    is_stated = channel_axis not in ("auto", None)
    is_coloured = is_stated or (channel_axis == "auto" and array.shape[2:] in ((1,), (3,)))
    if array.ndim < 3 or (array.ndim == 3 and is_coloured):
        array = array[None]
    if array.ndim == 4 and is_channels_first(array.shape[1:], channel_axis):
        array = np.moveaxis(array, 1, -1)
    return array[..., 0] if array.shape[3:] == (1,) else array


def by_name(stacks: Iterable[tuple[Path, Any]]) -> dict[str, Array]:
    """Name the images of each file: by the file, and by their number if it has several."""
    images, seen = {}, Counter[str]()
    for path, stack in stacks:
        for index, image in enumerate(stack):
            name = f"{path}[{index}]" if len(stack) > 1 else str(path)
            # A file may be named twice, such as the target of two images.
            seen[name] += 1
            images[name + f" ({seen[name]})" * (seen[name] > 1)] = image
    return images


def harmonise(
    arrays: Mapping[str, Array], size: tuple[int, int] | None, *, colour: bool | None
) -> dict[str, Array]:
    """Bring images to one shape and dtype, as `read_all` does."""
    if not arrays:
        raise ValueError("no images were given")
    scaled = zip(arrays, on_one_scale(list(arrays.values())), strict=True)
    images = {name: as_image(array, name) for name, array in scaled}
    dtype = FRACTIONS.common_dtype(*(image.dtype for image in images.values()))
    is_colour = any(image.ndim == 3 for image in images.values()) if colour is None else colour
    shape = (size or _only_size(images)) + (3,) * is_colour
    return {name: prepare(image, shape, dtype) for name, image in images.items()}


def _only_size(images: dict[str, Array]) -> Shape:
    first_of_size: dict[Shape, str] = {}
    for name, image in images.items():
        first_of_size.setdefault(image.shape[:2], name)
    rows, columns = next(iter(first_of_size))
    if len(first_of_size) > 1:
        sizes = [f"{name} is {width}x{height}" for (height, width), name in first_of_size.items()]
        raise ValueError(
            f"the images differ in size: {', '.join(sizes[:_NAMED_AT_MOST])}; resize them with "
            f"size=({rows}, {columns}), or on the command line --size {columns}x{rows}"
        )
    return rows, columns


def prepare(image: Any, shape: Shape, dtype: DType | None = None) -> Array:
    """Give an image the size, channels and dtype of others, such as the stored ones.

    Resizing is Lanczos's, and stretches. Gray is repeated to make colour, and colour becomes gray
    as 0.299 R + 0.587 G + 0.114 B.

    Args:
        image: A gray or RGB image.
        shape: `(rows, columns)` for gray, or `(rows, columns, 3)` for colour.
        dtype: The dtype to convert to, so that white stays white; by default the image's own.

    Returns:
        The image in that form. It is the given array if nothing had to change.

    Examples:
        >>> red = np.uint8([[[255, 0, 0]]])
        >>> prepare(red, (1, 2))
        array([[76, 76]], dtype=uint8)
    """
    pixels = as_image(image)
    if min(shape) < 1 or tuple(shape[2:]) not in ((), (3,)):
        raise ValueError(f"an image cannot have the shape {shape}")
    require_size(shape[0] * shape[1])
    if pixels.shape[:2] != shape[:2]:
        planes = [_resized(plane, shape) for plane in np.atleast_3d(pixels).transpose(2, 0, 1)]
        pixels = as_image(from_floats(np.dstack(planes), pixels.dtype))
    pixels = pixels if dtype is None else FRACTIONS.convert(pixels, np.dtype(dtype))
    if pixels.ndim > len(shape):
        # A matrix product would round differently from one processor to another.
        red, green, blue = (FRACTIONS.as_floats(pixels[..., c]) * _LUMA[c] for c in range(3))
        return from_floats(red + green + blue, pixels.dtype)
    return np.dstack([pixels] * 3) if pixels.ndim < len(shape) else pixels


def _resized(plane: Array, shape: Shape) -> Array:
    """Resize one channel in floats, since Pillow rounds bytes between its two passes."""
    picture = Image.fromarray(FRACTIONS.convert(plane, np.dtype(np.float32)))
    return np.asarray(picture.resize((shape[1], shape[0]), Image.Resampling.LANCZOS))


def prepare_mask(mask: Any, cue_size: Shape, size: Shape) -> Mask:
    """Return where a cue is known once it is resized, from a picture that is white where it is."""
    known: Mask = np.atleast_3d(to_floats(as_image(mask, "the mask"))).mean(axis=2) >= 0.5
    if known.shape not in (cue_size, size):
        raise ValueError(f"the mask has shape {known.shape}, but the cue has {cue_size}")
    if known.shape == size:
        return known
    from scipy.ndimage import minimum_filter

    # A resized pixel is known only if every pixel that the filter mixes into it is.
    scales = np.divide(cue_size, size)
    reach = np.ceil(_LANCZOS_REACH * np.maximum(scales, 1)).astype(int)
    centres = (((np.arange(n) + 0.5) * s).astype(int) for n, s in zip(size, scales, strict=True))
    return np.asarray(minimum_filter(known, 2 * reach + 1, mode="nearest")[np.ix_(*centres)])
