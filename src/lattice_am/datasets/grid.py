"""The cells of a text table, as text and as numbers.

Reading cell by cell copes with whatever a spreadsheet writes, but is slow. So only the head of a
long table is read in that way, and `np.loadtxt` takes the rest if it holds plain numbers.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.datasets.cells import decimal_mark, is_number, is_text, number
from lattice_am.datasets.rows import header_and_body, lines_and_delimiter, split

_HEAD_LINES = 32
_OTHER_MARK = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Grid:
    """Rows of equal length.

    Attributes:
        header: The name of each column. Without a header, all are empty.
        lines: The line of the file that each row is on.
        values: The number in each cell, or NaN.
        is_word: Whether a cell is neither a number nor empty.
        head: The text of each cell, in the rows that were read cell by cell.
        rest: The other rows, as lines.
        delimiter: What stands between cells.
        decimal: The decimal mark.
    """

    header: list[str]
    lines: list[int]
    values: Array
    is_word: Mask
    head: Array
    rest: Sequence[str]
    delimiter: str
    decimal: str

    def column(self, place: int) -> list[str]:
        """Return the text of the cells in a column."""
        rest = _load(self.rest, self.delimiter, dtype=object, usecols=place) if self.rest else ()
        return [*self.head[:, place], *(cell.strip() for (cell,) in rest)]

    def headed_by_first_row(self) -> Self:
        """Return the grid in which the first row is the header."""
        below = {name: getattr(self, name)[1:] for name in ("lines", "values", "is_word", "head")}
        return replace(self, header=list(self.head[0]), **below)


def read_grid(text: str, decimal: str | None) -> Grid:
    """Return a table's rows, under its header of words if it has one."""
    lines, delimiter = lines_and_delimiter(text)
    if rest := {n: line for n, line in enumerate(lines, 1) if n > _HEAD_LINES and line.strip()}:
        with suppress(ValueError):
            return _with_plain_rows(_cell_by_cell(lines[:_HEAD_LINES], delimiter, decimal), rest)
    return _cell_by_cell(lines, delimiter, decimal)


def _cell_by_cell(lines: list[str], delimiter: str, decimal: str | None) -> Grid:
    header, rows = header_and_body(split(lines, delimiter))
    cells = np.array(list(rows.values()), object)
    mark = decimal or decimal_mark(cells.flat)
    parse = lru_cache(2**16)(partial(number, decimal=mark))
    values = np.array([np.array(list(map(parse, row)), float) for row in rows.values()])
    is_word = np.isnan(values)
    is_word[is_word] = [parse(cell) is None for cell in cells[is_word]]
    return Grid(header, list(rows), values, is_word, cells, (), delimiter, mark)


def _load(lines: Sequence[str], delimiter: str, **options: Any) -> Array:
    return np.loadtxt(lines, delimiter=delimiter, comments=None, quotechar='"', ndmin=2, **options)


def _is_plain_word(cell: str) -> bool:
    if is_number(cell) or '"' in cell or "\n" in cell:
        raise ValueError(f"{cell!r} is no plain word")
    return is_text(cell)


def _with_plain_rows(grid: Grid, rest: dict[int, str]) -> Grid:
    """Add rows that hold plain numbers in the columns where the grid has any, or raise."""
    lines, delimiter = list(rest.values()), grid.delimiter
    if grid.decimal == ",":
        delimiter, *lines = (text.translate(_OTHER_MARK) for text in (delimiter, *lines))
    wordy = np.flatnonzero(np.isnan(grid.values).all(axis=0)).tolist()
    values = _load(lines, delimiter, converters=dict.fromkeys(wordy, _is_plain_word))
    if values.shape != (len(rest), grid.values.shape[1]):
        raise ValueError("the rows are not like those before them")
    is_word = np.zeros(values.shape, bool)
    is_word[:, wordy], values[:, wordy] = values[:, wordy], np.nan
    values, is_word = np.vstack([grid.values, values]), np.vstack([grid.is_word, is_word])
    numbers = [*grid.lines, *rest]
    return replace(grid, lines=numbers, values=values, is_word=is_word, rest=list(rest.values()))
