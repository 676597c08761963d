"""A file of patterns in any format: its content decides on reading, its name on writing."""

import csv
import io
import stat
import warnings
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am import imaging
from lattice_am.arrays import Array, as_numbers
from lattice_am.datasets.cells import WORKBOOKS
from lattice_am.datasets.table import Expected, Kind, Layout, Table, protected, times
from lattice_am.datasets.text import read_text
from lattice_am.errors import FormatError
from lattice_am.imaging import writing
from lattice_am.imaging.finding import is_image
from lattice_am.imaging.reading import IMAGE_DAMAGE
from lattice_am.io.files import replacing
from lattice_am.io.resources import require_memory

#: By suffix, the formats of text, which hold only rows.
DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": " "}
TABLES = (".npy", ".npz", ".mat", *DELIMITERS)
SUFFIXES = tuple(dict.fromkeys((*writing.SUFFIXES, *TABLES)))


def _kind(path: Path) -> Kind:
    suffix = path.suffix.lower()
    if not stat.S_ISREG(path.stat().st_mode):
        raise FormatError(f"{path} is not a regular file")
    if suffix in (".xls", ".ods", ".numbers"):
        raise FormatError(f"{path} is a spreadsheet; save it as .xlsx or CSV")
    if suffix in WORKBOOKS:
        return "text"
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        return "npy"
    if start.startswith(b"PK\3\4") or suffix == ".npz":
        return "npz"
    if start.startswith(b"MATLAB 5") or suffix == ".mat":
        return "mat"
    return "image" if is_image(path) else "text"


def read_tables(path: Path, layout: Layout, expected: Expected) -> list[Table]:
    """Return a file's contents: one table, or one for each frame."""
    kind = _kind(path)
    if kind == "text":
        return [read_text(path, layout, expected)]
    if kind in ("image", "npy"):
        return [Table(path, kind, _numbers(frame, path)) for frame in imaging.read_frames(path)]
    variables = _npz(path) if kind == "npz" else _mat(path)
    name = _choose(path, variables, layout.variable)
    if hasattr(array := variables[name], "toarray"):
        require_memory(8.0 * array.shape[0] * array.shape[1], f"{name} of {path}", "save a part")
        array = array.toarray()
    is_cube = kind == "mat" and array.ndim == 3 and len(set(array.shape)) == 1
    if is_cube and layout.transpose is None and layout.channel_axis == "auto":
        raise ValueError(
            f"{name} of {path} is {times(array.shape)}; add --transpose if its patterns lie along "
            "the last axis, or else --no-transpose"
        )
    others = [f"the variable {key}" for key in variables if key != name]
    return [Table(path, kind, _numbers(array, path), variable=name, set_aside=others)]


def _numbers(array: Array, path: Path) -> Array:
    if not (array.size and array.ndim):
        raise ValueError(f"{path} holds no patterns")
    return as_numbers(array, str(path), allow_nan=True)


def _npz(path: Path) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            for name in archive:
                try:
                    variables[name] = archive[name]
                except ValueError as error:
                    # Python objects, such as a list of names, are never unpickled.
                    if "allow_pickle" not in str(error):
                        raise
                    variables[name] = None
    except IMAGE_DAMAGE as error:
        raise FormatError(f"{path} is damaged, or is no .npz file: {error}") from error
    return variables


def _mat(path: Path) -> dict[str, Any]:
    from scipy.io.matlab import MatReadError, MatReadWarning, loadmat

    try:
        with warnings.catch_warnings(action="error", category=MatReadWarning):
            # MATLAB saves whole doubles as bytes, which would pass for levels.
            found = loadmat(path, spmatrix=False, mat_dtype=True)
            return {name: value for name, value in found.items() if not name.startswith("__")}
    except NotImplementedError as error:
        raise FormatError(f"{path} is in MATLAB's format 7.3; save it with -v7") from error
    except (*IMAGE_DAMAGE, MatReadError, MatReadWarning) as error:
        raise FormatError(f"{path} is damaged, or is no .mat file: {error}") from error


def _choose(path: Path, variables: dict[str, Any], name: str | None) -> str:
    """Return the variable that was named, or else the only one that can be patterns."""
    shapes = {
        key: value.shape
        for key, value in variables.items()
        if hasattr(value, "dtype") and value.dtype.kind in "buif"
    }
    if not shapes:
        raise FormatError(f"{path} holds no array of real numbers; cells and structs are not read")
    matrices = [key for key, shape in shapes.items() if sum(n > 1 for n in shape) > 1]
    found = [key for key in shapes if key == name] if name else matrices or list(shapes)
    if len(found) != 1:
        listed = ", ".join(f"{key} ({times(shape) or 1})" for key, shape in shapes.items())
        raise ValueError(f"{path} holds {listed}; choose one with --variable")
    return found[0]


def write_table(path: Path, table: Table) -> None:
    """Write a table, whole or not at all, in the format that the suffix names."""
    if (suffix := writing.require_suffix(path, SUFFIXES)) in writing.SUFFIXES:
        imaging.write(path, table.values)
        return
    named: dict[str, Any] = {table.variable or "patterns": table.values}
    with replacing(path) as file:
        if suffix == ".npz":
            np.savez(file, **named)
        elif suffix == ".mat":
            from scipy.io import savemat

            savemat(file, named)  # type: ignore[arg-type]
        else:
            text = _as_text(table, DELIMITERS[suffix])
            # Excel takes a file without the mark for the system's own code page.
            file.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _as_text(table: Table, delimiter: str) -> str:
    """Write a table with its header and its label columns, and every digit of its numbers."""
    values = np.atleast_2d(table.values * 1 if table.values.dtype == bool else table.values)
    # As a Python float, a float32 would show digits that it does not have.
    rows: Any = (row if row.dtype.char in "ef" else row.tolist() for row in values)
    if values.dtype.kind == "f":
        rows = ([str(number).removesuffix(".0") for number in row] for row in rows)
    header = [list(map(protected, table.columns))] if table.columns else []
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    for line, row in enumerate(chain(header, rows), -len(header)):
        for place, (heading, cells) in sorted(table.labels.items()):
            label = heading if line < 0 else cells[line]
            row.insert(place - sum(gap < place for gap in table.empty), protected(label))
        writer.writerow(row)
    return text.getvalue()
