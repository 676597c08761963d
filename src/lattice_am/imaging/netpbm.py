"""PBM, PGM and PPM files, with the line ends and comments that people type.

No library reads these rightly: Pillow cuts deep colour to 8 bits, and netpbmfile misreads a header
whose lines end in CR, and passes over a value that is no whole number.
"""

import math
import re
from collections.abc import Iterator

import numpy as np

from lattice_am.arrays import Array, Shape
from lattice_am.encoding import full_scale
from lattice_am.imaging.values import full_range, require_size

SIGNATURE = rb"(?:\xef\xbb\xbf)?P((?P<bitmap>[14])|[2356])(?=[\s#])"

_COMMENT = rb"#[^\r\n]*+"
_NUMBER = rb"(?:\s|%s)++(\d++)" % _COMMENT
_START = re.compile(rb"\s*+" + SIGNATURE)
# The width, the height and, except in a bitmap, the maximum.
_HEADER = re.compile(
    _START.pattern + 2 * _NUMBER + rb"(?(bitmap)|%s)(?:%s)?\s" % (_NUMBER, _COMMENT)
)
_LINE_ENDS = [re.compile(rb"[ \t]*+(?:%s)?%s" % (_COMMENT, end)) for end in (b"\r\n", b"[\r\n]")]
_TEXT = re.compile(rb"(?:[\d\s]++|%s)*+" % _COMMENT)


def encode(pixels: Array) -> bytes:
    """Return gray or RGB levels as a binary PGM or PPM file."""
    kind, (height, width) = 5 if pixels.ndim == 2 else 6, pixels.shape[:2]
    header = f"P{kind} {width} {height} {full_scale(pixels.dtype)}\n"
    return header.encode() + pixels.astype(pixels.dtype.newbyteorder(">"), copy=False).tobytes()


def decode(content: bytes) -> Iterator[Array]:
    """Yield each image in a file, with its stated maximum as white."""
    place = pixels = 0
    while _START.match(content, place):
        if (header := _HEADER.match(content, place)) is None:
            raise ValueError("a header is incomplete")
        kind, _, width, height, maximum = map(int, header.groups(default=b"1"))
        is_bitmap = header["bitmap"] is not None
        require_size(pixels := pixels + height * width)
        shape = (height, width, 3) if kind in (3, 6) else (height, width)
        if not (0 < maximum < 2**16 and height and width):
            raise ValueError(f"it is {width}x{height} with a maximum of {maximum}")
        if kind <= 3:
            levels, place = _typed(content, header.end(), shape, is_bitmap)
        else:
            levels, place = _binary(content, header.end(), shape, is_bitmap, maximum)
        if levels.max() > maximum:
            raise ValueError(f"its values do not fit its stated maximum of {maximum}")
        yield full_range(1 - levels if is_bitmap else levels, maximum)


def _typed(content: bytes, start: int, shape: Shape, is_bitmap: bool) -> tuple[Array, int]:
    match = _TEXT.match(content, start)
    assert match is not None
    text = re.sub(_COMMENT, b"", match[0])
    numbers = re.findall(rb"\d", text) if is_bitmap else text.split()
    if len(numbers) != math.prod(shape):
        raise ValueError(f"it holds {len(numbers)} values, and its header says {math.prod(shape)}")
    if re.match(rb"[.,eE]\d", content[match.end() : match.end() + 2]):
        raise ValueError("its values are not whole numbers")
    return np.array(list(map(int, numbers)), np.int64).reshape(shape), match.end()


def _binary(
    content: bytes, start: int, shape: Shape, is_bitmap: bool, maximum: int
) -> tuple[Array, int]:
    dtype = np.dtype(">u2" if maximum > 255 else "u1")
    count = shape[0] * -(-shape[1] // 8) if is_bitmap else math.prod(shape)
    end = start + count * dtype.itemsize
    # One character ends a header. Where CRLF or a comment does instead, the length shows it.
    for line in filter(None, (ending.match(content, start - 1) for ending in _LINE_ENDS)):
        later = end + line.end() - start
        if later <= len(content) and (_START.match(content, later) or not content[later:].strip()):
            start, end = line.end(), later
            break
    if len(content) < end:
        raise ValueError("it ends before its pixels do")
    levels = np.frombuffer(content, dtype, count, start)
    if is_bitmap:
        levels = np.unpackbits(levels.reshape(shape[0], -1), axis=1, count=shape[1])
    return levels.reshape(shape), end
