"""Arrays and JSON metadata in one `.npz` file: written atomically, and read with no trust."""

import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am.arrays import Array
from lattice_am.errors import FormatError, TooLargeError
from lattice_am.io.files import DAMAGE, read_array, replacing
from lattice_am.io.resources import format_bytes

FORMAT, VERSION = "lattice_am", 2
#: Limits on a file's contents, far above real use.
MAX_ARRAYS, MAX_METADATA_BYTES, MAX_ARRAY_BYTES = 32, 2**26, 2**36

_METADATA = "metadata"
# The last two are arguments of `np.savez`.
_TAKEN = (_METADATA, "file", "allow_pickle")
_MAX_DEFLATE_RATIO = 1040


def write_archive(
    path: str | Path, metadata: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    """Write a versioned archive; a failure leaves any old file whole."""
    if len(arrays) >= MAX_ARRAYS:
        raise TooLargeError(f"a file may hold {MAX_ARRAYS - 1} arrays; these are {len(arrays)}")
    for name, array in arrays.items():
        if array.dtype.kind not in "buifc":
            raise TypeError(f"a file holds arrays of numbers, and {name!r} is of {array.dtype}")
        if name in _TAKEN or not isinstance(name, str):
            raise ValueError(f"an array in a file cannot be named {name!r}")
    header = {"format": FORMAT, "version": VERSION, "arrays": sorted(arrays)}
    text = json.dumps({**header, **metadata}, allow_nan=False)
    members: dict[str, Any] = {_METADATA: np.array(text.encode("ascii")), **arrays}
    if len(text) > MAX_METADATA_BYTES:
        raise TooLargeError(f"the metadata may take {format_bytes(MAX_METADATA_BYTES)} at most")
    with replacing(path) as file:
        np.savez(file, **members)


def read_archive(path: str | Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return the metadata and the arrays of an archive."""
    with Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        try:
            with zipfile.ZipFile(file) as archive:
                members = {m.filename.removesuffix(".npy"): m for m in archive.infolist()}
                if _METADATA not in members or len(members) > MAX_ARRAYS:
                    raise ValueError("it does not have the contents of one")
                text = _read_member(archive, members.pop(_METADATA), size, MAX_METADATA_BYTES)
                metadata = _read_metadata(text, path)
                # The checksums of a zip file cover its members, but not its list of them.
                if metadata["arrays"] != sorted(members):
                    raise ValueError(f"it lacks or adds to the arrays {metadata['arrays']}")
                return metadata, {
                    name: _read_member(archive, member, size, MAX_ARRAY_BYTES)
                    for name, member in members.items()
                }
        except (FormatError, TooLargeError):
            raise
        except DAMAGE as error:
            raise FormatError(f"{path} is not a saved memory, or is damaged: {error}") from error


def _read_metadata(text: Array, path: str | Path) -> dict[str, Any]:
    metadata = json.loads(text.item())
    if not isinstance(metadata, dict) or metadata.get("format") != FORMAT:
        raise ValueError("another program wrote it")
    if type(version := metadata["version"]) is not int or version < 1:
        raise ValueError(f"it has the version {version!r}")
    if version > VERSION:
        raise FormatError(
            f"{path} has format version {version}, and this release reads up to {VERSION}; "
            "upgrade lattice_am"
        )
    return metadata


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int, limit: int) -> Array:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{member.filename} is compressed in a way that NumPy does not use")
    with archive.open(member) as stream:
        return read_array(stream, min(member.file_size, size * _MAX_DEFLATE_RATIO), limit)
