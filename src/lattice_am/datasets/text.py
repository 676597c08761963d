"""Tables of text with one pattern a row: CSV, TSV, or numbers with spaces between them."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am.arrays import Array
from lattice_am.datasets.block import Block, find_block
from lattice_am.datasets.cells import is_text
from lattice_am.datasets.headings import refuse_hidden_labels, sort_columns, starts_with_header
from lattice_am.datasets.rows import WORKBOOKS, described, text_of
from lattice_am.datasets.table import Expected, Layout, Table
from lattice_am.errors import FormatError

_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.I)
# What a spreadsheet would run, or would pass for a comment. An apostrophe before it keeps it text.
_SIGN = r"[=+\-@#%]"


def read_text(path: Path, layout: Layout, expected: Expected) -> Table:
    """Read a table of text, or a sheet of a workbook."""
    try:
        text = text_of(path, layout.delimiter, layout.variable)
        is_bare = layout.decimal == "," and path.suffix.lower() not in WORKBOOKS
        if is_bare and text.delimiter == "," and '"' not in "".join(text.lines):
            # The commas are decimal marks, so there is one column.
            text = text._replace(delimiter=layout.delimiter or ";")
        block = find_block(text, layout.decimal, has_gaps=expected.has_gaps)
        set_aside = [*described(block.set_aside), *text.set_aside]
        if any(block.header):
            if layout.header is False:
                name = next(filter(None, block.header))
                raise ValueError(f"its first row holds {name!r}; leave out --no-header")
        elif starts_with_header(block, expected) if layout.header is None else layout.header:
            set_aside += [f"line {block.lines[0]} (the header)"] * (layout.header is None)
            block = block.headed_by_first_row()
        block = replace(block, header=list(map(_unprotected, block.header)))
        return _table(path, block, layout, expected, set_aside)
    except (ValueError, csv.Error) as error:
        raise FormatError(f"cannot read {path} as a table: {error}") from error


def _table(path: Path, block: Block, layout: Layout, like: Expected, aside: list[str]) -> Table:
    chosen, header, size = layout.label_column or (), block.header, like.size
    places, labels = sort_columns(block, chosen, size)
    if like.has_gaps and layout.transpose:
        # An empty column is then a cue of which nothing is known.
        places = [n for n in range(len(header)) if n not in labels]
    if not (places and block.lines):
        raise ValueError("it holds no numbers beside its headings and labels")
    numbers = block.values.take(places, axis=1)
    if (wrong := block.is_word[:, places] if like.has_gaps else np.isnan(numbers)).any():
        row, column = np.argwhere(wrong)[0]
        raise ValueError(_fault(block, row, places[column]))
    named = {n: (header[n], list(map(_unprotected, block.column(n)))) for n in labels}
    for _, cells in named.values():
        if _SUMMARY.fullmatch(last := cells[-1]):
            raise ValueError(f"line {block.lines[-1]} is named {last!r}; delete it, or rename it")
    if "none" not in chosen and size is None:
        refuse_hidden_labels(numbers, places, is_headed=any(header))
    empty = sorted(set(range(len(header))) - {*places, *labels})
    aside = [*aside, *(f"column {n} (empty)" for n in empty)]
    columns = [header[n] for n in places] if any(header) else None
    lines = () if layout.transpose else block.lines
    return Table(path, "text", numbers, columns, named, None, lines, empty, aside)


def _fault(block: Block, row: int, place: int) -> str:
    """Say which cell holds no number, and what it may be instead."""
    where = f"line {block.lines[row]}, column {block.header[place] or place!r},"
    cell, hint = block.column(place)[row], ""
    if np.isnan(block.values[row]).all():
        hint = "; if that line is a remark, start it with #"
    elif 2 * block.is_word[:, place].sum() > len(block.lines):
        hint = f"; if that column holds labels, add --label-column {place}"
    elif block.is_word[row, place] and not (row or any(block.header)):
        hint = "; if that line names the columns, add --header"
    return f"{where} holds {cell!r}, not a number{hint}" if cell else f"{where} is empty{hint}"


def _unprotected(cell: str) -> str:
    return re.sub(f"^'(?={_SIGN})", "", cell)


def _protected(cell: str) -> str:
    return f"'{cell}" if re.match(_SIGN, cell) and is_text(cell) else cell


def _cells(row: Array) -> list[Any]:
    if row.dtype.kind != "f":
        return list(row.tolist())
    # As a Python float, a float32 would show digits that it does not have.
    numbers = row.tolist() if row.dtype == np.float64 else row
    return [str(number).removesuffix(".0") for number in numbers]


def format_text(table: Table, delimiter: str) -> str:
    """Write a table with its header and its label columns, and every digit of its numbers."""
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    labels = [(n - sum(e < n for e in table.empty), c) for n, c in sorted(table.labels.items())]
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
