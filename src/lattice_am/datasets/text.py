"""The block of numbers in a table of text, its header and its label columns.

- The block runs from the first row that holds a number to the last, and takes in the rows beside
  it whose numbers are merely missing. Comments, empty rows and all outside it are set aside.
- The header is the row of words over the numbers.
- A label column holds words and no number, or its heading or the user says that it is one.
- Numbers that may be a header or labels are refused until an option says which.
"""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import chain, dropwhile, islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am.arrays import Array
from lattice_am.datasets.cells import (
    MISSING,
    SAMPLE,
    Row,
    decimal_mark,
    is_number,
    number,
    read_rows,
)
from lattice_am.datasets.table import Expected, Layout, Table, folded, is_whole, unprotected
from lattice_am.errors import FormatError

_LABEL_HEADING = re.compile(
    r"#|unnamed: \d+|id|index|name|label|class|target|digit|(row|pattern|sample)[ _]?(id)?", re.I
)
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.I)
# Fewer numbers than this count up, or are all whole, by chance.
_LEAST_COUNT = 3


def read_text(path: Path, layout: Layout, expected: Expected) -> Table:
    """Read a table of text, or a sheet of a workbook."""
    try:
        return _table(path, layout, expected)
    except (ValueError, csv.Error) as error:
        raise FormatError(f"cannot read {path} as a table: {error}") from error


def _table(path: Path, layout: Layout, expected: Expected) -> Table:
    rows, sheets = read_rows(path, layout.delimiter, layout.variable, layout.decimal)
    heading_line, header, body = _block(rows, expected.has_gaps)
    values, used = _values(body, len(header), layout.decimal), {row.line for row in body}
    aside = [*(row for row in rows if row.line not in used and row.line != heading_line), *sheets]
    if heading_line:
        if layout.header is False:
            raise ValueError(f"line {heading_line} holds words; leave out --no-header")
    elif _is_header(body, values, expected) if layout.header is None else layout.header:
        aside += [f"line {body[0].line} (the header)"] * (layout.header is None)
        header, body, values = body[0].cells[: len(header)], body[1:], values[1:]
    header = list(map(unprotected, header))
    places, labels = _columns(header, body, values, layout, expected)
    if not (places and body):
        raise ValueError("it holds no numbers beside its headings and labels")
    numbers = values.take(places, axis=1)
    for row, n in np.argwhere(np.isnan(numbers)).tolist():
        if not expected.has_gaps or body[row].cells[places[n]].lower() not in MISSING:
            raise ValueError(_fault(header, body, body[row], places[n]))
    named = {n: (header[n], list(map(unprotected, _column(body, n)))) for n in labels}
    for _, cells in named.values():
        if _SUMMARY.fullmatch(cells[-1]):
            raise ValueError(f"line {body[-1].line} is named {cells[-1]!r}; delete or rename it")
    if expected.size is None and "none" not in (layout.label_column or ()):
        _refuse_hidden_labels(numbers, places, is_headed=any(header))
    empty = sorted(set(range(len(header))) - {*places, *labels})
    aside += [f"column {n} (empty)" for n in empty]
    columns = [header[n] for n in places] if any(header) else None
    lines = [] if layout.transpose else [row.line for row in body]
    return Table(path, "text", numbers, columns, named, None, lines, empty, aside)


def _numbers_in(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row.cells) if is_number(cell)}


def _has_number(row: Row) -> bool:
    return any(map(is_number, row.cells))


def _block(every: list[Row], has_gaps: bool) -> tuple[int, list[str], list[Row]]:
    """Return the header's line or 0, each column's heading, and the rows of the block."""
    rows = [row for row in every if not row.is_comment]
    if not any(map(_has_number, rows)):
        # If every row of numbers starts with something like #1, those are labels.
        rows = [row for row in every if not row.is_comment or re.fullmatch(r"#\w+", row.cells[0])]
    sample = list(islice(filter(_has_number, rows), SAMPLE))
    if not (sample := sample or [r for r in rows[-1:] if has_gaps and len(r.cells) > len(r.words)]):
        has_digits = any(re.search(r"\d", row.text) for row in rows)
        raise ValueError("it holds no numbers" + "; name its --delimiter" * has_digits)
    width = Counter(len(row.cells) for row in reversed(sample)).most_common(1)[0][0]
    typical = [row for row in sample if len(row.cells) == width]
    # A title may hold a number too, such as a year.
    model = next((row for row in typical if len(_numbers_in(row)) > 1), typical[0])
    places = set(range(width)) - model.words if has_gaps else _numbers_in(model)
    line, header = _header(list(takewhile(lambda row: row is not model, every)), model, places)
    return line, header, _body([r for r in rows if r.line > line], model, bool(line), has_gaps)


def _body(rows: list[Row], model: Row, is_headed: bool, has_gaps: bool) -> list[Row]:
    """Return the rows from the first number to the last, and those beside them that lack theirs."""
    width = len(model.cells)

    def is_unfilled(row: Row) -> bool:
        # Under the header or the first cue, one word may be a cue's only number, mistyped.
        is_cue = has_gaps and width > 2 and (is_headed or row.line > model.line)
        is_kept = not row.is_empty or (has_gaps and not model.words)
        return is_kept and len(row.cells) >= width and len(row.words - model.words) <= bool(is_cue)

    first = next((n for n, row in enumerate(rows) if _has_number(row)), 0)
    end = next((n + 1 for n in reversed(range(len(rows))) if _has_number(rows[n])), 0)
    above = list(filter(is_unfilled, rows[:first]))
    if not is_headed:
        # What is cut off from the numbers is a title, and so are the empty rows that pad one.
        above = list(takewhile(is_unfilled, reversed(rows[:first])))[::-1]
        is_padded = any(len(row.cells) >= width for row in rows[: first - len(above)])
        above = list(dropwhile(lambda row: is_padded and row.is_empty, above))
    within = (row for row in rows[first:end] if not row.is_empty or is_unfilled(row))
    # A note fills one cell, and among patterns it ends the table, as an empty row does.
    below = (filter if has_gaps else takewhile)(
        lambda row: is_unfilled(row) or (len(row.cells) == width and len(row.words) > 1), rows[end:]
    )
    return [*above, *within, *below] or [model]


def _header(above: list[Row], model: Row, places: set[int]) -> tuple[int, list[str]]:
    """Return the line and cells of the row with words over at least half the columns of numbers."""
    width, found = len(model.cells), []
    # A title stands over the first column, so that one proves nothing.
    places = places - {0} or places
    has_row_names = model.cells[-1] and (0 in model.words or model.cells[0] == "1")
    for row in above:
        # R leaves out the heading over the rows' names.
        shift = int(bool(has_row_names) and len(row.cells) == width - 1 and not row.is_comment)
        first = re.sub(r"^[#%]\s*(?=\w)", "", row.cells[0]) if row.is_comment else row.cells[0]
        cells = [*[""] * shift, first, *row.cells[1:]]
        fits = not any(cells[width:]) and not any(model.cells[len(cells) :])
        is_prose = not fits and (row.is_comment or row.delimiter == " ")
        is_worded = 2 * sum(n + shift in places for n in row.words) >= len(places)
        if is_worded and not is_prose and not any(map(is_number, cells)):
            # Of several, such as groups, names and units, the names differ most.
            found.append((fits, not row.is_comment, len(set(cells) - {""}), -row.line, cells))
    fits, _, _, line, cells = max(found, default=(True, True, 0, 0, []))
    if not fits:
        raise ValueError(f"line {-line} has {len(cells)} names, for rows of {width} values")
    return -line, [*cells, *[""] * width][:width]


def _values(rows: list[Row], width: int, decimal: str | None) -> Array:
    """Return the number in each cell, or NaN. NumPy reads plain rows, and `number` any others."""

    def no_number(cell: str) -> float:
        if is_number(cell) or '"' in cell:
            raise ValueError(cell)
        return np.nan

    first, texts = rows[0], (row.text for row in rows)
    with suppress(ValueError):
        delimiter = first.delimiter
        if (decimal or decimal_mark(first.cells + rows[-1].cells)) == ",":
            swap = str.maketrans(",.", ".,")
            texts, delimiter = (text.translate(swap) for text in texts), delimiter.translate(swap)
        wordy: Any = dict.fromkeys(set(range(width)) - _numbers_in(first), no_number)
        values = np.loadtxt(
            texts, comments=None, delimiter=delimiter, converters=wordy, quotechar='"', ndmin=2
        )
        if values.shape == (len(rows), width):
            return values
    for row in rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise ValueError(f"line {row.line} has {len(row.cells)} values, but most have {width}")
    mark = decimal or decimal_mark(chain.from_iterable(row.cells for row in rows))
    return np.array([[number(cell, mark) for cell in row.cells[:width]] for row in rows], float)


def _column(rows: list[Row], place: int) -> list[str]:
    split = (r.split() if '"' in r.text else r.text.split(r.delimiter, place + 1) for r in rows)
    return [cells[place].strip() for cells in split]


def _fault(header: list[str], body: list[Row], row: Row, place: int) -> str:
    """Say which cell holds no number, and what it may be instead."""
    where, cell, hint = f"line {row.line}, column {header[place] or place!r},", row.cells[place], ""
    if not _has_number(row):
        hint = "; if that line is a remark, start it with #"
    elif 2 * sum(place in other.words for other in body[:SAMPLE]) > len(body[:SAMPLE]):
        hint = f"; if that column holds labels, add --label-column {place}"
    elif place in row.words and row is body[0] and not any(header):
        hint = "; if that line names the columns, add --header"
    return f"{where} holds {cell!r}, not a number{hint}" if cell else f"{where} is empty{hint}"


def _columns(
    header: list[str], body: list[Row], values: Array, layout: Layout, expected: Expected
) -> tuple[list[int], list[int]]:
    """Return the places of the columns of numbers and of labels; any other holds nothing.

    Words and the user make labels. Further columns are taken away only while a row is too long.
    """
    chosen, size = layout.label_column or (), expected.size
    unread = {n: _column(body, n) for n in np.flatnonzero(np.isnan(values).all(axis=0)).tolist()}
    labels = {n for n, cells in unread.items() if any(map(_is_label, cells))}
    labels |= {_place(column, header) for column in chosen if column != "none" or column in header}
    places = set(range(len(header))) - labels
    if len(places) != size and not (expected.has_gaps and layout.transpose):
        empty = {n for n, cells in unread.items() if not (header[n] or any(cells))}
        if empty and expected.labels and not (chosen or labels or any(header)):
            raise ValueError(
                "it has an empty column, or labels as the stored patterns had; add "
                f"--label-column {expected.labels[0]} or --label-column none"
            )
        places -= empty
    if len(places) != size and any(header) and "none" not in chosen:
        labels |= {n for n in places if _LABEL_HEADING.fullmatch(header[n])}
        labels |= {n for n in sorted({*places, *labels})[:1] if not header[n]}
    if size and len(places - labels) > size and not (chosen or layout.transpose):
        with suppress(ValueError):
            labels |= {_place(column, header) for column in expected.labels}
    return sorted(places - labels), sorted(labels)


def _is_label(cell: str) -> bool:
    """Tell a word from a missing number, and from one in the brackets of a program's list."""
    return cell.lower() not in MISSING and not is_number(cell.strip("[]();"))


def _place(column: str, header: list[str]) -> int:
    for spelling in (str, folded):
        if any(header) and spelling(column) in (names := list(map(spelling, header))):
            return names.index(spelling(column))
    if re.fullmatch(r"-?\d+", column) and -len(header) <= int(column) < len(header):
        return int(column) % len(header)
    raise ValueError(f"it has no column {column!r}; give a heading, or a number from 0")


def _counts(values: Array) -> bool:
    """Tell whether numbers go 0, 1, 2, ... or 1, 2, 3, ..."""
    return len(values) >= _LEAST_COUNT and values[0] in (0, 1) and all(np.diff(values) == 1)


def _sets_scale(part: Array, rest: Array) -> bool:
    """Tell whether some numbers alone turn fractions into levels, or 8 bits into 16."""
    white = 255 if (part[-1] if _counts(part) else part.min()) > 255 else 1
    return bool(part.max() > white and not any((np.abs(row) > white).any() for row in rest))


def _is_header(body: list[Row], values: Array, expected: Expected) -> bool:
    """Tell whether a first row with numbers in it names the columns, or raise if it may."""
    if len(body) < 2:
        return False
    if expected.names and {*map(folded, expected.names)} <= {*map(folded, body[0].cells)}:
        return True
    corner, places = body[0].cells[0], ~np.isnan(values[0])
    first, rest = values[0, places], values[1 : 1 + SAMPLE**2, places]
    steps, is_named = np.diff(first), bool(_LABEL_HEADING.fullmatch(corner))
    is_even = len(first) >= _LEAST_COUNT and len(set(steps)) == 1 and steps[0] != 0
    is_ordered = is_even or (len(first) > 1 and all(steps > 0))
    is_indexed = not corner and len(places) != expected.size and all(_column(body[1:], 0))
    if is_ordered and is_whole(first) and (is_named or is_indexed):
        return True
    # Cues are not compared with each other; the stored scale refuses those that stand out.
    stands_out = expected.size is None and is_ordered and _sets_scale(first, rest)
    if stands_out and _counts(first) and first[0] == 0:
        # That is how pandas writes a frame without names.
        return True
    is_years = is_ordered and is_whole(first) and first.min() >= 1900 and first.max() <= 2100
    is_axis = is_even and first.min() > 255 and (0 in body[0].words or steps[0] == 1)
    is_numbering = (_counts(first) or is_years or is_axis) and not (np.diff(rest) == steps).all()
    if is_named or stands_out or is_numbering:
        raise ValueError(f"{body[0]} may name the columns; add --header or --no-header")
    return False


def _refuse_hidden_labels(values: Array, places: list[int], *, is_headed: bool) -> None:
    """Raise if whole numbers at either end of the rows may number them, or give their classes."""
    for end, others in ((0, values[:, 1:]), (-1, values[:, :-1])):
        if len(places) < _LEAST_COUNT or not (is_whole(column := values[:, end]) and column.any()):
            continue
        numbers_rows = end == 0 and _counts(column) and not _counts(others[:, 0] - others[0, 0])
        # Among fractions, 0 and 1 are ordinary values, and it takes several to stand out.
        may_be_classes = len(column) > _LEAST_COUNT and not (is_headed or column.all())
        is_odd = may_be_classes or values.min() < 0 or values.max() > 1
        is_only_whole = is_odd and not any(map(is_whole, others.T))
        if numbers_rows or is_only_whole or _sets_scale(column, others):
            raise ValueError(
                f"column {places[end]} looks like labels; add --label-column {places[end]} to set "
                "it aside, or --label-column none to keep it"
            )
