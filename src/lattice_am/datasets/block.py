"""The block of numbers in a table, and its header. Any other row is set aside.

The block runs from the first row that holds a number to the last, and takes in the rows beside it
whose numbers are merely missing. Reading cell by cell copes with whatever a spreadsheet writes,
but is slow, so `np.loadtxt` takes the tail of a long table if that holds plain numbers.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import takewhile
from typing import Any, Self

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.datasets.cells import decimal_mark, is_number, is_text, number
from lattice_am.datasets.rows import COMMENT, Row, Text, described, split

_HEAD_LINES = 32
_OTHER_MARK = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Block:
    """Rows of equal length.

    Attributes:
        header: The name of each column. Without a header, all are empty.
        lines: The line of the file that each row is on.
        values: The number in each cell, or NaN.
        is_word: Whether a cell is neither a number nor empty.
        head: The text of each cell, in the rows that were read cell by cell.
        tail: The other rows.
        decimal: The decimal mark.
        set_aside: The rows of the file that are neither in the block nor its header.
    """

    header: list[str]
    lines: list[int]
    values: Array
    is_word: Mask
    head: Array
    tail: Text
    decimal: str
    set_aside: list[Row]

    def column(self, place: int) -> list[str]:
        """Return the text of the cells in a column."""
        lines, delimiter, _ = self.tail
        rest = _load(lines, delimiter, dtype=object, usecols=place) if lines else ()
        return [*self.head[:, place], *(cell.strip() for (cell,) in rest)]

    def headed_by_first_row(self) -> Self:
        """Return the block in which the first row is the header."""
        below = {name: getattr(self, name)[1:] for name in ("lines", "values", "is_word", "head")}
        return replace(self, header=list(self.head[0]), **below)


def find_block(text: Text, decimal: str | None, *, has_gaps: bool) -> Block:
    """Return a table's block. If it `has_gaps`, as cues do, a row of empty cells may be in it."""
    read = partial(_cell_by_cell, delimiter=text.delimiter, decimal=decimal, has_gaps=has_gaps)
    numbered = enumerate(text.lines[_HEAD_LINES:], _HEAD_LINES + 1)
    if tail := {n: line for n, line in numbered if line.rstrip("\n")}:
        with suppress(ValueError):
            return _with_plain_rows(read(text.lines[:_HEAD_LINES]), tail)
    return read(text.lines)


def _cell_by_cell(lines: list[str], delimiter: str, decimal: str | None, has_gaps: bool) -> Block:
    rows = split(lines, delimiter)
    # Two-valued patterns are often typed with nothing between their digits.
    if all(re.fullmatch("[01]{3,}", ",".join(row.cells)) for row in rows if not row.is_comment):
        rows = [row if row.is_comment else row._replace(cells=[*row.cells[0]]) for row in rows]
    header, body, width = _header_and_body(rows, delimiter, has_gaps)
    cells = np.array([row.cells[:width] for row in body], object)
    mark = decimal or decimal_mark(cells.flat)
    parse = lru_cache(2**16)(partial(number, decimal=mark))
    values = np.array([np.array(list(map(parse, row)), float) for row in cells])
    is_word = np.isnan(values)
    is_word[is_word] = [parse(cell) is None for cell in cells[is_word]]
    used = {row.line for row in (header, *body)}
    others, numbers = [row for row in rows if row.line not in used], [row.line for row in body]
    return Block(header.cells, numbers, values, is_word, cells, Text([], delimiter), mark, others)


def _header_and_body(rows: list[Row], delimiter: str, has_gaps: bool) -> tuple[Row, list[Row], int]:
    numeric = [row for row in rows if any(map(is_number, row.cells))]
    # If every row of numbers starts with something like #1, those are labels and not comments.
    labelled = (row for row in numeric if re.fullmatch(r"#\w+", row.cells[0]))
    if not (numeric := [row for row in numeric if not row.is_comment] or list(labelled)):
        has_digits = any(re.search(r"\d", "".join(row.cells)) for row in rows if not row.is_comment)
        raise ValueError("it holds no numbers" + "; name its --delimiter" * has_digits)
    widths = Counter(len(row.cells) for row in numeric)
    width = max(reversed(widths), key=widths.__getitem__)
    typical = [row for row in numeric if len(row.cells) == width][:_HEAD_LINES]
    # A title may hold a number too, such as a year.
    model = next((row for row in typical if sum(map(is_number, row.cells)) > 1), typical[0])
    places = {n for row in typical for n, cell in enumerate(row.cells) if is_number(cell)}
    labels = {n for n, cell in enumerate(model.cells) if is_text(cell)}
    header = _header([row for row in rows if row.line < model.line], model, places, delimiter)

    def is_unfilled(row: Row) -> bool:
        words = {n for n, cell in enumerate(row.cells) if is_text(cell)}
        # Where rows have labels, one without is only a space.
        is_row = any(row.cells) or (has_gaps and not labels)
        # One word may be the only number of a cue, mistyped.
        is_cue = has_gaps and (header.line or row.line > model.line) and len(row.cells) > 2
        return is_row and len(row.cells) >= width and len(words - labels) <= bool(is_cue)

    below = [r for r in rows if r.line > header.line and (model.is_comment or not r.is_comment)]
    first = next(row.line for row in numeric if row.line > header.line)
    full = [row for row in below if len(row.cells) == width and sum(map(bool, row.cells)) > 1]
    last = max(row.line for row in [numeric[-1], *full[-1:]])
    above = [row for row in below if row.line < first]
    body = [
        *filter(is_unfilled, above if header.line or all(map(is_unfilled, above)) else ()),
        *(r for r in below if first <= r.line <= last and (any(r.cells) or is_unfilled(r))),
        *takewhile(is_unfilled, (row for row in below if row.line > last)),
    ]
    for line, cells, _ in body:
        if len(cells) < width or any(cells[width:]):
            raise ValueError(
                f"line {line} has {len(cells)} values, but line {model.line} has {width}"
            )
    return header, body, width


def _header(rows: list[Row], model: Row, places: set[int], delimiter: str) -> Row:
    """Return which of the rows above the numbers names their columns, or a blank row on line 0."""
    width, first = len(model.cells), model.cells[0]
    # A title stands over the first column, so that one proves nothing.
    places = places - {0} or places
    found = []
    for row in rows:
        cells = row.cells
        # R leaves out the heading over the rows' names.
        if len(cells) == width - 1 and model.cells[-1] and (is_text(first) or first == "1"):
            cells = cells if row.is_comment else ["", *cells]
        named = {n for n, cell in enumerate(cells) if is_text(cell)}
        fits = not any(cells[width:]) and not any(model.cells[len(cells) :])
        is_prose = not fits and (row.is_comment or delimiter == " ")
        if 2 * len(named & places) >= len(places) and not (is_prose or any(map(is_number, cells))):
            # Of several, such as groups, names and units, the names differ most.
            merit = fits, not row.is_comment, len(set(cells) - {""})
            found.append((merit, row._replace(cells=cells)))
    (fits, *_), header = max(found, key=lambda pair: pair[0], default=([True], Row(0, [], False)))
    if not fits:
        count = len(header.cells)
        raise ValueError(f"{described([header])[0]} has {count} names, for rows of {width} values")
    names = [re.sub(r"^[#%]\s*(?=\w)", "", name) for name in header.cells[: header.is_comment]]
    return header._replace(cells=[*names, *header.cells[len(names) :], *[""] * width][:width])


def _load(lines: Sequence[str], delimiter: str, **options: Any) -> Array:
    return np.loadtxt(lines, delimiter=delimiter, comments=None, quotechar='"', ndmin=2, **options)


def _is_plain_word(cell: str) -> bool:
    if is_number(cell) or '"' in cell or "\n" in cell or COMMENT.match(cell):
        raise ValueError(f"{cell!r} is no plain word")
    return is_text(cell)


def _with_plain_rows(block: Block, tail: dict[int, str]) -> Block:
    """Add rows that hold plain numbers in the columns where the block has any, or raise."""
    text = block.tail._replace(lines=list(tail.values()))
    lines, delimiter, _ = text
    if block.decimal == ",":
        delimiter, *lines = (part.translate(_OTHER_MARK) for part in (delimiter, *lines))
    wordy = np.flatnonzero(np.isnan(block.values).all(axis=0)).tolist()
    values = _load(lines, delimiter, converters=dict.fromkeys(wordy, _is_plain_word))
    has_ended = any(row.line > block.lines[-1] for row in block.set_aside)
    if has_ended or values.shape != (len(tail), block.values.shape[1]):
        raise ValueError("the rows are not like those before them")
    is_word = np.zeros(values.shape, bool)
    is_word[:, wordy], values[:, wordy] = values[:, wordy], np.nan
    values, is_word = np.vstack([block.values, values]), np.vstack([block.is_word, is_word])
    return replace(block, lines=[*block.lines, *tail], values=values, is_word=is_word, tail=text)
