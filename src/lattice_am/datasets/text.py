"""Tables of text with one pattern a row: CSV, TSV, or numbers with spaces between them."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am.arrays import Array
from lattice_am.datasets.cells import is_text
from lattice_am.datasets.grid import Grid, read_grid
from lattice_am.datasets.headings import refuse_hidden_labels, sort_columns, starts_with_header
from lattice_am.datasets.table import Layout, Table
from lattice_am.errors import FormatError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.I)
# What a spreadsheet would run. An apostrophe before it keeps it text.
_FORMULA = r"[=+\-@]"


def _grid(text: str, layout: Layout) -> Grid:
    """Return a table's cells, under whichever header it has."""
    grid = read_grid(text, layout.decimal)
    if any(grid.header):
        if layout.header is False:
            raise ValueError(f"its first row holds {grid.header[0]!r}; leave out --no-header")
    elif starts_with_header(grid) if layout.header is None else layout.header:
        grid = grid.headed_by_first_row()
    if not grid.lines:
        raise ValueError("it holds no rows of numbers")
    return replace(grid, header=[_unprotected(re.sub(r"^#\s*(?=\w)", "", n)) for n in grid.header])


def _table(path: Path, grid: Grid, chosen: Sequence[str], size: int | None) -> Table:
    places, labels = sort_columns(grid, chosen, size)
    if not places:
        raise ValueError("it has no column of numbers")
    numbers = grid.values.take(places, axis=1)
    if (wrong := np.isnan(numbers) if size is None else grid.is_word[:, places]).any():
        row, column = np.argwhere(wrong)[0]
        column = places[column]
        where = f"line {grid.lines[row]}, column {grid.header[column] or column!r},"
        cell = grid.column(column)[row]
        raise ValueError(f"{where} holds {cell!r}, not a number" if cell else f"{where} is empty")
    set_aside = {n: (grid.header[n], list(map(_unprotected, grid.column(n)))) for n in labels}
    for _, cells in set_aside.values():
        if _SUMMARY.fullmatch(last := cells[-1]):
            raise ValueError(f"line {grid.lines[-1]} is named {last!r}; delete it, or rename it")
    if "none" not in chosen and len(places) != size:
        refuse_hidden_labels(numbers, places)
    columns = [grid.header[n] for n in places] if any(grid.header) else None
    return Table(path, "text", numbers, columns, set_aside)


def decoded(path: Path) -> str:
    """Return the text of a file, in any encoding that spreadsheets save."""
    from charset_normalizer import from_bytes

    content = path.read_bytes()
    # Given no sample to judge, it takes the first encoding that fits. Its judgement would take some
    # valid UTF-8, such as "λ=∞", for a Windows code page.
    found = from_bytes(
        content, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in str(found):
        raise ValueError("it is not text; save it as CSV in UTF-8")
    return str(found)


def read_text(path: Path, layout: Layout, size: int | None) -> Table:
    """Read a table of text.

    Args:
        path: The file.
        layout: Its header, label columns and decimal mark, where they are given.
        size: If the rows are cues, how many numbers each should hold. Cells may then be empty.
    """
    try:
        return _table(path, _grid(decoded(path), layout), layout.label_column or (), size)
    except (ValueError, csv.Error) as error:
        raise FormatError(f"cannot read {path} as a table: {error}") from error


def _unprotected(cell: str) -> str:
    return re.sub(f"^'(?={_FORMULA})", "", cell)


def _protected(cell: str) -> str:
    return f"'{cell}" if re.match(_FORMULA, cell) and is_text(cell) else cell


def _cells(row: Array) -> list[Any]:
    if row.dtype.kind != "f":
        return list(row.tolist())
    # As a Python float, a float32 would show digits that it does not have.
    numbers = row.tolist() if row.dtype == np.float64 else row
    return [str(number).removesuffix(".0") for number in numbers]


def format_text(table: Table, delimiter: str) -> str:
    """Write a table with its header and its label columns, and every digit of its numbers."""
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    labels = sorted(table.labels.items())
    if header := list(table.columns or ()):
        for place, (heading, _) in labels:
            header.insert(place, heading)
        writer.writerow(map(_protected, header))
    numbers = table.values.astype(np.uint8) if table.values.dtype == bool else table.values
    for line, row in enumerate(map(_cells, np.atleast_2d(numbers))):
        for place, (_, cells) in labels:
            row.insert(place, _protected(cells[line]))
        writer.writerow(row)
    return text.getvalue()
