"""From a file of text, or a sheet of a workbook, to rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lattice_am.datasets.cells import is_number, is_text
from lattice_am.files import DAMAGE

WORKBOOKS = (".xlsx", ".xlsm")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Where two give as many numbers the earlier wins, since a comma may also stand inside a number.
_DELIMITERS = "\t;|, "
_SAMPLE_LINES = 16
_NAMED_AT_MOST = 5
#: A spreadsheet's errors, such as #N/A and #DIV/0!, are cells.
COMMENT = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))")


class Row(NamedTuple):
    """The cells of a row, and the line of the file on which it starts."""

    line: int
    cells: list[str]
    is_comment: bool


class Text(NamedTuple):
    """The lines of a table, what stands between its cells, and what else its file holds."""

    lines: list[str]
    delimiter: str
    set_aside: Sequence[str] = ()


def text_of(
    path: Path, delimiter: str | None = None, sheet: str | None = None, among: str = _DELIMITERS
) -> Text:
    """Read text, or a sheet of a workbook. Unless it is named, the delimiter is `among` some."""
    from charset_normalizer import from_bytes

    if path.suffix.lower() in WORKBOOKS:
        return _sheet(path, sheet)
    # Given no sample to judge, it takes the first encoding that fits. Its judgement would take some
    # valid UTF-8, such as "λ=∞", for a Windows code page.
    found = from_bytes(
        path.read_bytes(), 1, 0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in str(found):
        raise ValueError("it is not text; save it as CSV in UTF-8")
    lines = [
        f"{line}\n" for line in str(found).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    ]
    if (delimiter := delimiter or _delimiter(lines, among)) == " ":
        lines = [re.sub(r"^# ", "#", " ".join(line.split())) for line in lines]
    return Text(lines, delimiter)


def _sheet(path: Path, name: str | None) -> Text:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
    except DAMAGE as error:
        raise ValueError(f"it is damaged, or is no workbook: {error}") from error
    sheets = {s.title: rows for s in book.worksheets if (rows := list(s.values))}
    numeric = [k for k, rows in sheets.items() if any(is_number(str(c)) for r in rows for c in r)]
    if len(chosen := [name] if name in sheets else [] if name else numeric) != 1:
        listed = ", ".join(map(repr, sheets)) or "nothing"
        raise ValueError(f"it holds {listed}; choose a sheet with --variable")
    rows = sheets.pop(chosen[0])
    # A sheet goes on for as long as its cells are formatted.
    while rows and set(rows[-1]) == {None}:
        rows.pop()
    csv.writer(text := io.StringIO(newline=None)).writerows(rows)
    others = [f"the sheet {title!r}" for title in sheets]
    return Text(text.getvalue().splitlines(keepends=True), ",", others)


def _delimiter(lines: list[str], marks: str) -> str:
    """Return the delimiter that parts a sample of lines into the most numbers and fewest words."""
    lines = [line for line in lines if re.search(r"\d", line) and not COMMENT.match(line)] or lines
    sample = [
        re.sub(r'"([^"]*)"', lambda quoted: "0" if is_number(quoted[1]) else "x", line)
        for line in lines[:: len(lines) // _SAMPLE_LINES + 1]
    ]

    def merit(line: str, mark: str) -> float:
        if len(cells := line.split(None if mark == " " else mark)) < 2:
            return 0
        numbers, words = sum(map(is_number, cells)), sum(map(is_text, cells))
        # Beside tabs, spaces count only between numbers, and not in a label such as "case 1".
        is_tabbed = mark == " " and "\t" in line and (words or not re.search(r"\S +\S", line))
        return 0 if is_tabbed or not numbers else numbers**2 / (numbers + words)

    merits = {mark: sum(merit(line, mark) for line in sample) for mark in marks}
    if any(merits.values()):
        return max(merits, key=merits.__getitem__)
    return next(
        (mark for mark in "\t;" if all(mark in line for line in sample if line.strip())), ","
    )


def split(lines: list[str], delimiter: str, *, strip: bool = True) -> list[Row]:
    """Return the rows of some lines. A blank line is no row, but one of bare delimiters is."""
    reader = csv.reader([*lines, "\n"], delimiter=delimiter, skipinitialspace=True)
    rows, done = [], 0
    for cells in reader:
        if done < len(lines) < reader.line_num:
            raise ValueError(f"line {done + 1} opens a quotation mark that nothing closes")
        if len(cells) > 1 or (cells and lines[done].strip()):
            is_comment = bool(COMMENT.match(lines[done]))
            rows.append(Row(done + 1, list(map(str.strip, cells)) if strip else cells, is_comment))
        done = reader.line_num
    return rows


def described(rows: Iterable[Row]) -> list[str]:
    """Name rows for a report, each by its line and by how it starts."""
    starts = ((row.line, next(filter(None, row.cells), "")[:40]) for row in rows)
    return [
        f"line {line} ({start!r})" if start else f"line {line} (empty)" for line, start in starts
    ]


def report(path: Path, set_aside: Sequence[str]) -> list[str]:
    """Return the sentence, if any is needed, that says which parts of a file were not used."""
    more = len(set_aside) - _NAMED_AT_MOST
    listed = ", ".join(set_aside[:_NAMED_AT_MOST]) + f" and {more} more" * (more > 0)
    return [f"{path}: set aside {listed}"] * bool(set_aside)
