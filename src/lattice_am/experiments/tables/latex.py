"""A table as LaTeX that fits the page, in the largest type and the fewest parts that do."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lattice_am.experiments.tables.numerals import Cell
from lattice_am.experiments.tables.sheet import Column
from lattice_am.experiments.tables.typesetting import escape, pieces, width_of, wrap

ARTICLE_WIDTH = 345.0
_LEAST_WIDTH, _INDENT = 150.0, 20.0
# The points that the rows of one tabular may take, which leaves room for a note and a caption.
_HEIGHT = 410.0
# What is left over lets the same table fit at 11 and 12 points.
_USED_SHARE = 0.96
_MOST_LABELS = 6
_SUPERSCRIPTS = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Style(NamedTuple):
    """A size of type, and the ways in which a table is made narrower.

    Attributes:
        command: The LaTeX for the size.
        scale: The width of its letters, against normal ones.
        line: The points from one line to the next.
        padding: The least points on each side of a column.
        has_sections: Whether the first labels become headings among the rows.
        is_stacked: Whether intervals go under their means.
    """

    command: str
    scale: float
    line: float
    padding: float
    has_sections: bool = False
    is_stacked: bool = False


_NORMAL, _SMALL = _Style("", 1.0, 12, 6), _Style(r"\small", 0.925, 11, 4)
_SMALLEST = [
    _Style(r"\footnotesize", 0.85, 9.5, 2.5, *ways)
    for ways in ((False, False), (True, False), (False, True), (True, True))
]


@dataclass
class _Typeset:
    """A column in LaTeX: its heading and cells, its width, and the lines that each cell takes."""

    alignment: str
    heading: str
    cells: list[str]
    width: float
    heights: list[int]
    heading_height: int


def _stack(lines: list[str], alignment: str, anchor: str) -> str:
    text = r"\\".join(map(escape, lines))
    start = rf"\begin{{tabular}}[{anchor}]{{@{{}}{alignment}@{{}}}}"
    return rf"{start}{text}\end{{tabular}}" if len(lines) > 1 else text


def _as_mathematics(number: str) -> str:
    number = re.sub(r"\binf\b", "∞", re.sub(r"-(?=\d|inf)", "−", number))
    return re.sub(r"(?:^|(?<=\d))e(−?\d+)", lambda e: "×10" + e[1].translate(_SUPERSCRIPTS), number)


def _numbers(cells: list[Cell]) -> tuple[list[str], float]:
    """Return cells whose digits line up when they are set flush right, and their width."""
    heads = [_as_mathematics(cell.head) if cell.is_number else cell.head for cell in cells]
    rests = [_as_mathematics(cell.rest) for cell in cells]
    widest, texts = max(rests, key=width_of), []
    for cell, head, rest in zip(cells, heads, rests, strict=True):
        text = escape(head)
        if cell.is_best:
            text = rf"\textbf{{\boldmath{text}}}" if "$" in text else rf"\textbf{{{text}}}"
        if not head or re.sub(r"\d", "0", rest) == re.sub(r"\d", "0", widest):
            texts.append(text + escape(rest))
        else:
            overhang = rf"\rlap{{{escape(rest)}}}" if rest else ""
            texts.append(rf"{text}{overhang}\phantom{{{escape(widest)}}}")
    return texts, max(map(width_of, heads)) + width_of(widest)


def _typeset(column: Column, style: _Style, limit: float) -> _Typeset:
    """Set a column, with its text wrapped to `limit`, which is in points of normal type."""
    if column.is_numeric:
        alignment, heights = "r", [1] * len(column.cells)
        cells, width = _numbers(column.cells)
    else:
        wrapped = [wrap(cell.head + cell.rest, limit) for cell in column.cells]
        alignment, heights = "l", list(map(len, wrapped))
        cells = [_stack(lines, "l", "t") for lines in wrapped]
        width = max(map(width_of, itertools.chain(*wrapped)), default=0)
    words = [column.heading] if style is _NORMAL else map(str.rstrip, pieces(column.heading))
    heading = wrap(column.heading, max(width, min(limit, max(map(width_of, words), default=0))))
    width = style.scale * max(width, *map(width_of, heading)) + 2 * style.padding
    return _Typeset(alignment, _stack(heading, alignment, "b"), cells, width, heights, len(heading))


def _stacked(columns: list[Column]) -> list[Column]:
    """Move what follows each number into a row of its own, beneath it."""
    rows = []
    for row in zip(*(column.cells for column in columns), strict=True):
        rows.append([replace(cell, aside="") for cell in row])
        if any(cell.aside for cell in row):
            # A power of ten goes under that of the mean.
            parts = (re.split(r"(?=e-?\d+$)", cell.aside) for cell in row)
            rows.append([Cell(head, "".join(tail), is_number=True) for head, *tail in parts])
    return [replace(column, cells=[row[i] for row in rows]) for i, column in enumerate(columns)]


def _label_count(columns: list[Column]) -> int:
    """Return how many of the first columns it takes to tell the rows apart."""
    labels = list(itertools.takewhile(lambda c: c.is_label, columns[:_MOST_LABELS]))
    for count in range(1, len(labels)):
        rows = list(zip(*([cell.head for cell in c.cells] for c in labels[:count]), strict=True))
        if len(set(rows)) == len(rows):
            return count
    return len(labels)


def _split(sizes: Sequence[float], room: float) -> list[slice]:
    """Cut a sequence into the fewest runs that fit the room, and make them about equal."""

    def runs(room: float) -> list[slice]:
        starts, used = [0], 0.0
        for place, size in enumerate(sizes):
            if used and size and used + size > room:
                starts.append(place)
                used = 0
            used += size
        return [slice(*ends) for ends in itertools.pairwise([*starts, len(sizes)])]

    fewest = len(runs(room))
    return next(r for tenths in range(5, 11) if len(r := runs(room * tenths / 10)) == fewest)


class _Layout:
    """The table in one style. Each panel has the columns of labels, and as many others as fit."""

    def __init__(self, columns: list[Column], style: _Style, room: float) -> None:
        count, sections = _label_count(columns), list[str]()
        columns = _stacked(columns) if style.is_stacked else columns
        if style.has_sections and count > 1:
            for cell in columns[0].cells:
                # A row of intervals has no label, and belongs with the row above.
                sections.append(cell.head if cell.head or not sections else sections[-1])
            columns, count = columns[1:], count - 1
        limit = room if style is _NORMAL else 0.4 * room
        others = [_typeset(column, style, limit) for column in columns[count:]]
        spare = room - max((column.width for column in others), default=0)
        while True:
            labels = [_typeset(column, style, limit) for column in columns[:count]]
            taken = sum(column.width for column in labels)
            if style is _NORMAL or taken <= min(spare, 0.6 * room) or limit < 30:
                break
            limit *= 0.85
        if taken > spare:
            labels, others, taken = [], labels + others, 0
        runs = _split([column.width for column in others], room - taken)
        self.panels = [labels + others[run] for run in runs]
        self.style, self.sections, self.room = style, sections, room

    @property
    def slack(self) -> float:
        """The points that are left for each side of each column; below zero, it does not fit."""
        spare = ((self.room - sum(c.width for c in panel)) / len(panel) for panel in self.panels)
        return min(spare) / 2

    def _spanning(self, panel: list[_Typeset], text: str, font: str) -> Iterator[str]:
        """Set text across a panel, without widening any of its columns."""
        width = max(sum(column.width for column in panel), self.room / 2) - 2 * self.style.padding
        for line in wrap(text, width / self.style.scale):
            yield rf"\multicolumn{{{len(panel)}}}{{l}}{{\rlap{{{font} {escape(line)}}}}} \\"

    def _body(self, panel: list[_Typeset], rows: range) -> Iterator[str]:
        for row in rows:
            if self.sections and (row == rows[0] or self.sections[row] != self.sections[row - 1]):
                yield from [r"\addlinespace[2pt]"] * (row != rows[0])
                yield from self._spanning(panel, self.sections[row], r"\slshape")
            yield " & ".join(column.cells[row] for column in panel) + r" \\"

    def _pages(self, panel: list[_Typeset]) -> list[range]:
        """Cut the rows of a panel into runs that each fit a page."""
        heights = [max(row) for row in zip(*(column.heights for column in panel), strict=True)]
        for row, (before, section) in enumerate(itertools.pairwise(["", *self.sections])):
            heights[row] += len(list(self._spanning(panel, section, ""))) * (section != before)
        # An interval stays with the mean above it.
        for row in range(1, len(heights)):
            if self.style.is_stacked and not panel[0].cells[row]:
                heights[row - 1 : row + 1] = heights[row - 1] + heights[row], 0
        room = _HEIGHT / self.style.line - max(column.heading_height for column in panel)
        return [range(run.start, run.stop) for run in _split(heights, room)]

    def tabulars(self, note: str) -> Iterator[str]:
        """Yield a `tabular` for each panel, or several if it is longer than a page."""
        parts = [(panel, rows) for panel in self.panels for rows in self._pages(panel)]
        for number, (panel, rows) in enumerate(parts, 1):
            is_noted = note and number == len(parts)
            lines = [
                rf"\begin{{tabular}}{{{''.join(column.alignment for column in panel)}}}",
                r"\toprule",
                " & ".join(column.heading for column in panel) + r" \\",
                r"\midrule",
                *self._body(panel, rows),
                r"\bottomrule",
                *(self._spanning(panel, note, r"\footnotesize") if is_noted else ()),
                r"\end{tabular}",
            ]
            yield "\n".join(lines)


def write(columns: list[Column], note: str, width: float) -> str:
    """Return the table for a text of this width, in points."""
    if not width >= _LEAST_WIDTH:
        raise ValueError(f"width is in points, and must be {_LEAST_WIDTH:g} or more; got {width}")
    room = _USED_SHARE * width
    # In normal type nothing is put before the tabular, so a paragraph's indent must fit too.
    layout = _Layout(columns, _NORMAL, room - _INDENT)
    settings = ""
    if len(layout.panels) > 1 or layout.slack < 0:
        layouts = (_Layout(columns, style, room) for style in (_SMALL, *_SMALLEST))
        layout = min(layouts, key=lambda one: (len(list(one.tabulars(""))), len(one.panels)))
        padding = min(_NORMAL.padding, layout.style.padding + layout.slack)
        settings = rf"\noindent{layout.style.command}\setlength{{\tabcolsep}}{{{padding:.1f}pt}}"
    text = "\n\\par\\medskip\\noindent\n".join(layout.tabulars(note))
    if r"\textbf" in text:
        # The usual bold is wider, and its digits would not line up with the others.
        settings += r"\renewcommand{\bfdefault}{b}"
    return f"{{{settings}%\n{text}}}\n" if settings else f"{text}\n"
