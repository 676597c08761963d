"""Write a file whole or not at all, and read an array without trusting its header."""

import errno
import io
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
from lattice_am.io.resources import format_bytes, require_memory

_HEADER_READERS = {
    (1, 0): np.lib.format.read_array_header_1_0,
    (2, 0): np.lib.format.read_array_header_2_0,
}
#: What `zipfile` and NumPy raise on damaged contents.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, KeyError, TypeError, OverflowError, SyntaxError, TokenError),
)


class _Draft(io.FileIO):
    """A file that hides its descriptor.

    NumPy and Pillow write straight to a descriptor if they find one, and then miss a short write.
    """

    def fileno(self) -> int:
        raise io.UnsupportedOperation("fileno")

    def sync(self) -> None:
        os.fsync(super().fileno())


def require_writable(path: str | Path) -> Path:
    """Return the file that writing to `path` would make or replace, or raise if it cannot."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise FileExistsError(f"cannot write {path}: it exists and is not a regular file")
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise PermissionError(errno.EACCES, "it or its folder is read-only", str(path))
    return target


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only once it is complete and on the disk.

    Raises:
        OSError: If it cannot be written whole. The error names `path`, which is left as it was.
    """
    target = require_writable(path)
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with io.BufferedWriter(raw := _Draft(str(draft), "x")) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            raw.sync()
        draft.replace(target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, draft, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def read_array(stream: IO[bytes], size: int, limit: int) -> Array:
    """Read a `.npy` stream of `size` bytes, refusing a header that overstates its array."""
    shape, _, dtype = _HEADER_READERS[np.lib.format.read_magic(stream)](stream)
    claimed = math.prod(shape) * dtype.itemsize
    if claimed != size - stream.tell() or dtype.kind not in "buifcS":
        raise ValueError(f"an array claims the shape {shape} of {dtype}, which it does not hold")
    if claimed > limit:
        raise TooLargeError(
            f"the file holds {format_bytes(claimed)} where {format_bytes(limit)} may be"
        )
    require_memory(claimed, "an array in the file", "open it on a larger machine")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)
