"""Write a file whole or not at all, and read an array without trusting its header."""

import math
import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, BinaryIO

import numpy as np

from lattice_am.arrays import Array
from lattice_am.errors import TooLargeError
from lattice_am.resources import format_bytes, require_memory

_HEADER_READERS = {
    (1, 0): np.lib.format.read_array_header_1_0,
    (2, 0): np.lib.format.read_array_header_2_0,
}
#: What `zipfile` and NumPy raise on damaged contents.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, KeyError, TypeError, OverflowError, SyntaxError, TokenError),
)


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only once it is complete and on the disk."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise FileExistsError(f"cannot write {path}: it exists and is not a regular file")
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def read_array(stream: IO[bytes], size: int, limit: int) -> Array:
    """Read a `.npy` stream of `size` bytes, refusing a header that overstates its array."""
    shape, _, dtype = _HEADER_READERS[np.lib.format.read_magic(stream)](stream)
    claimed = math.prod(shape) * dtype.itemsize
    if claimed != size - stream.tell() or dtype.kind not in "buifS":
        raise ValueError(f"an array claims the shape {shape} of {dtype}, which it does not hold")
    if claimed > limit:
        raise TooLargeError(
            f"the file holds {format_bytes(claimed)} where {format_bytes(limit)} may be"
        )
    require_memory(claimed, "an array in the file", "open it on a larger machine")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)
