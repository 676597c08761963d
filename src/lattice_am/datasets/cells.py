"""From text or a workbook to rows of cells, and from a cell to its number."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path

from lattice_am.io.files import DAMAGE

WORKBOOKS = (".xlsx", ".xlsm")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?")
#: How many rows show what a table is like. The others are checked against them.
SAMPLE = 16
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(MISSING, math.nan)
# The mark that is not the decimal one, or a fixed space, may group digits.
_THOUSANDS = {m: re.compile(rf"[+-]?[1-9]\d?\d?(?:([{m}\xa0\u202f])\d{{3}})+(?!\d)") for m in ",."}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Excel's line "sep=;" is a comment, but its errors, such as #N/A and #DIV/0!, are cells.
_COMMENT = re.compile(r"\s*(%|sep=.?$|#(?!N/A|[A-Z/0]+[!?]))")
_NAMED_AT_MOST = 5


@lru_cache(2**16)
def number(cell: str, decimal: str) -> float | None:
    """Return a cell's number, NaN if it is empty, or `None` if it is text.

    Examples:
        >>> [number(cell, ",") for cell in ("−0,5", "1.234,5", "TRUE", "7%", "NA", "cat")]
        [-0.5, 1234.5, 1.0, 0.07, nan, None]
    """
    text, other = cell.strip().lower().replace("−", "-"), ",."[decimal == ","]
    if grouped := _THOUSANDS[other].match(text):
        text = grouped[0].replace(grouped[1], "") + text[grouped.end() :]
    if other in text or "_" in text:
        return None
    try:
        digits = text.replace(",", ".")
        return float(Decimal(digits[:-1]) / 100 if text.endswith("%") else digits)
    except (ValueError, ArithmeticError):
        return _WORDS.get(text)


def is_text(cell: str) -> bool:
    """Tell whether a cell is neither empty nor a number under either decimal mark."""
    return number(cell, ".") is None and number(cell, ",") is None


def is_number(cell: str) -> bool:
    """Tell whether a cell holds a number under either decimal mark."""
    return cell.strip().lower() not in MISSING and not is_text(cell)


def decimal_mark(cells: Iterable[str]) -> str:
    """Return the decimal mark that these cells show, or raise if they leave it open."""
    marked = list(dict.fromkeys(cell for cell in cells if "," in cell or "." in cell))
    with_commas = [cell for cell in marked if "," in cell and number(cell, ",") is not None]
    if not with_commas or any(number(c, ",") is None and is_number(c) for c in marked):
        return "."
    if any(number(cell, ".") is None for cell in with_commas):
        return ","
    raise ValueError(
        f"the comma in {with_commas[0]!r} may mark decimals or thousands; add --decimal , or "
        "--decimal ."
    )


def tidy(label: str) -> str:
    """Give one spelling to labels that look alike, whatever their spaces and accents."""
    return " ".join(unicodedata.normalize("NFC", label).split())


@dataclass
class Row:
    """A row of a table and the line on which it starts. It is split only when that is needed."""

    line: int
    text: str
    delimiter: str

    def split(self) -> list[str]:
        """Return the cells, with any spaces after them."""
        return next(csv.reader([self.text], delimiter=self.delimiter, skipinitialspace=True))

    @cached_property
    def cells(self) -> list[str]:
        """The text of each cell."""
        return list(map(str.strip, self.split()))

    @cached_property
    def words(self) -> set[int]:
        """The places of the cells that hold text."""
        return {place for place, cell in enumerate(self.cells) if is_text(cell)}

    @property
    def is_comment(self) -> bool:
        """Whether it is a remark, such as one that starts with `#` or `%`."""
        return bool(_COMMENT.match(self.text))

    @property
    def is_empty(self) -> bool:
        """Whether all its cells are."""
        return not self.text.lstrip(f'{self.delimiter}" \t\n')

    def __str__(self) -> str:
        start = next(filter(None, self.cells), "")[:40]
        return f"line {self.line} ({repr(start) if start else 'empty'})"


def read_rows(
    path: Path, delimiter: str | None, sheet: str | None = None, decimal: str | None = None
) -> tuple[list[Row], list[str]]:
    """Return the rows of text or of a workbook's sheet, and name any other sheets.

    A blank line is no row, but one of bare delimiters is.
    """
    is_workbook = path.suffix.lower() in WORKBOOKS
    text, others = _sheet(path, sheet) if is_workbook else (_decoded(path), [])
    lines = io.StringIO(text, newline=None).readlines()
    # Two-valued patterns are often typed with nothing between their digits.
    if not delimiter and all(re.fullmatch(r" *([01]{3,}\s*|[#%].*)?\n?", line) for line in lines):
        lines = [line if _COMMENT.match(line) else ",".join(line.strip()) for line in lines]
    marks = "\t;| " if decimal == "," and '"' not in text else "\t;|, "
    if (delimiter := "," if is_workbook else delimiter or _delimiter(lines, marks)) == " ":
        lines = [re.sub(r"^# ", "#", " ".join(line.split())) for line in lines]
    texts: Iterable[tuple[int, str]] = enumerate(lines)
    if '"' in text and any(line.count('"') % 2 for line in lines):
        # A quoted cell may hold line breaks.
        starts = [0]
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            starts.extend(reader.line_num for _ in reader)
        except csv.Error:
            raise ValueError(f"line {starts[-1] + 1} has a stray quotation mark") from None
        texts = ((start, "".join(lines[start:end])) for start, end in pairwise(starts))
    return [Row(n + 1, row, delimiter) for n, row in texts if row.strip() or "\t" in row], others


def _decoded(path: Path) -> str:
    from charset_normalizer import from_bytes

    # Given no sample to judge, it takes the first encoding that fits. Its judgement would take some
    # valid UTF-8, such as "λ=∞", for a Windows code page.
    found = from_bytes(path.read_bytes(), 1, 0, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    if not found or "\0" in (text := str(found.best())):
        raise ValueError("it is not text; save it as CSV in UTF-8")
    return text


def _sheet(path: Path, name: str | None) -> tuple[str, list[str]]:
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
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue(), [f"the sheet {title!r}" for title in sheets]


def _delimiter(lines: list[str], marks: str) -> str:
    """Return the first of the marks that part lines into the most numbers and the fewest words."""
    plain = [line for line in lines if line.strip(" \n") and not _COMMENT.match(line)]
    lines = plain if any(re.search(r"\d", line) for line in plain) else plain + lines
    sample = [
        re.sub(r'"([^"]*)"', lambda quoted: "0" if is_number(quoted[1]) else "x", line[: 2**14])
        for line in lines[:: len(lines) // SAMPLE + 1]
    ]

    def merit(line: str, mark: str) -> float:
        cells = line.split(None if mark == " " else mark)
        numbers = sum(is_number(cell) and "\t" not in cell for cell in cells)
        words = sum(map(is_text, cells))
        # Beside another mark, spaces are those of a label such as "day 1 of 2".
        in_label = mark == " " and words and re.search(r"\t|[;|][\d ]|\D,|,\D", line)
        is_used = numbers and mark in line.strip(" ") and not in_label
        return numbers**2 / (numbers + words) if is_used else 0

    return max(marks, key=lambda m: (sum(merit(s, m) for s in sample), m in "".join(sample[-1:])))


def report(path: Path, set_aside: Sequence[object]) -> list[str]:
    """Return the sentence, if any is needed, that says which parts of a file were not used."""
    more = len(set_aside) - _NAMED_AT_MOST
    listed = ", ".join(map(str, set_aside[:_NAMED_AT_MOST])) + f" and {more} more" * (more > 0)
    return [f"{path}: set aside {listed}"] * bool(set_aside)
