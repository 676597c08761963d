"""A table as LaTeX. It is cut into parts by counting letters, and TeX fits each to the page."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lattice_am.experiments.tables.numerals import Cell
from lattice_am.experiments.tables.sheet import Column
from lattice_am.experiments.tables.typesetting import escape, length, pieces, wrap

ARTICLE_WIDTH = 345.0
_LEAST_WIDTH = 150.0
# The points of a digit in `\scriptsize`, which is the least that a full part should need.
_DIGIT = 4.0
# The gap between two columns, and the length up to which a word is not cut, in digits.
_GAP, _WORD = 1.2, 14.0
# A table that takes no more than this share of the room is left as a bare tabular.
_SURELY_FITS = 1 / 3
# The lines of one tabular, which in small type leave room on the page for a note and a caption.
_LINES = 44
_MOST_LABELS = 6
_SUPERSCRIPTS = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# TeX sets the tabular in ever smaller type until it fits, and a note in a box of the same width.
_FITTING = (
    r"\def\fit#1{\ifdim\ifdim\ht0>.4\textheight\maxdimen\else\wd0\fi>\linewidth",
    r"  \sbox0{#1\setlength\tabcolsep{.3em}\rows}\fi}%",
    r"\sbox0{\rows}\fit\normalsize\fit\small\fit\footnotesize\fit\scriptsize\fit\tiny",
    r"\noindent\parbox{\ifdim\wd0<.5\linewidth.5\linewidth\else\wd0\fi}{\centerline{\usebox0}%",
)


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
    widest, texts = max(rests, key=length), []
    for cell, head, rest in zip(cells, heads, rests, strict=True):
        text = escape(head)
        if cell.is_best:
            text = rf"\textbf{{\boldmath{text}}}" if "$" in text else rf"\textbf{{{text}}}"
        if not head or re.sub(r"\d", "0", rest) == re.sub(r"\d", "0", widest):
            texts.append(text + escape(rest))
        else:
            overhang = rf"\rlap{{{escape(rest)}}}" if rest else ""
            texts.append(rf"{text}{overhang}\phantom{{{escape(widest)}}}")
    return texts, max(map(length, heads)) + length(widest)


def _typeset(column: Column, limit: float, *, wraps_heading: bool = True) -> _Typeset:
    """Set a column, with its text wrapped to `limit`, which is in digits."""
    if column.is_numeric:
        alignment, heights = "r", [1] * len(column.cells)
        cells, width = _numbers(column.cells)
    else:
        wrapped = [wrap(cell.head + cell.rest, limit) for cell in column.cells]
        alignment, heights = "l", list(map(len, wrapped))
        cells = [_stack(lines, "l", "t") for lines in wrapped]
        width = max(map(length, itertools.chain(*wrapped)), default=0)
    words = map(str.rstrip, pieces(column.heading)) if wraps_heading else [column.heading]
    heading = wrap(column.heading, max(width, min(limit, max(map(length, words), default=0))))
    width = max(width, *map(length, heading)) + _GAP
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


def _panels(columns: list[Column], count: int, room: float) -> list[list[_Typeset]]:
    """Cut a table into panels, each with its first `count` columns and as many others as fit."""
    whole = [_typeset(column, room, wraps_heading=False) for column in columns]
    if sum(column.width for column in whole) <= room:
        return [whole]
    limit = 0.4 * room
    others = [_typeset(column, limit) for column in columns[count:]]
    spare = room - max((column.width for column in others), default=0)
    while True:
        labels = [_typeset(column, limit) for column in columns[:count]]
        taken = sum(column.width for column in labels)
        if taken <= min(spare, 0.6 * room) or limit <= _WORD:
            break
        limit = max(_WORD, 0.85 * limit)
    if taken > spare:
        labels, others, taken = [], labels + others, 0
    return [labels + others[run] for run in _split([c.width for c in others], room - taken)]


def _tabulars(
    panel: list[_Typeset], is_stacked: bool, sections: list[list[str]]
) -> Iterator[list[str]]:
    """Yield the lines of a `tabular`, or of several if the panel is longer than a page."""
    heights = [max(row) for row in zip(*(column.heights for column in panel), strict=True)]
    for row, (before, section) in enumerate(itertools.pairwise([[], *sections])):
        heights[row] += len(section) * (section != before)
    # An interval stays with the mean above it.
    for row in range(1, len(heights)):
        if is_stacked and not panel[0].cells[row]:
            heights[row - 1 : row + 1] = heights[row - 1] + heights[row], 0
    rows = [" & ".join(row) + r" \\" for row in zip(*(c.cells for c in panel), strict=True)]
    for page in _split(heights, _LINES - max(column.heading_height for column in panel)):
        body = []
        for row in range(page.start, page.stop):
            if sections and (row == page.start or sections[row] != sections[row - 1]):
                start = rf"\multicolumn{{{len(panel)}}}{{l}}"
                body += [rf"{start}{{\slshape {escape(line)}}} \\" for line in sections[row]]
            body.append(rows[row])
        yield [
            rf"\begin{{tabular}}{{{''.join(column.alignment for column in panel)}}}",
            r"\toprule",
            " & ".join(column.heading for column in panel) + r" \\",
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
        ]


def _fitted(tabular: str, note: str, width: float | None) -> str:
    settings = "" if width is None else rf"\ifdim\linewidth>{width:g}pt\linewidth={width:g}pt\fi"
    # TeX cannot break a long spec or the name of a file by itself.
    words = (map(escape, wrap(word, _WORD)) for word in note.split())
    last = " ".join(map(r"\allowbreak ".join, words))
    last = rf"\smallskip\raggedright\footnotesize {last}" if last else ""
    return "\n".join([rf"{{{settings}\def\rows{{%", f"{tabular}}}%", *_FITTING, f"{last}}}}}"])


def write(columns: list[Column], note: str, width: float | None) -> str:
    """Return the table for a text of this width, in points; by default that of the document."""
    if width is not None and not width >= _LEAST_WIDTH:
        raise ValueError(f"width is in points, and must be {_LEAST_WIDTH:g} or more; got {width}")
    room, count = (width or ARTICLE_WIDTH) / _DIGIT, _label_count(columns)
    layouts = []
    # Intervals may go under their means, and the first labels may become headings among the rows.
    for is_stacked, has_sections in itertools.product((False, True), sorted({False, count > 1})):
        shown = _stacked(columns) if is_stacked else columns
        heads = [cell.head for cell in shown[0].cells]
        names: Iterator[str] = itertools.accumulate(heads, lambda above, own: own or above)
        sections = [wrap(name, room) for name in names if has_sections]
        panels = _panels(shown[has_sections:], count - has_sections, room)
        parts = [tabular for panel in panels for tabular in _tabulars(panel, is_stacked, sections)]
        lacks_labels = count > 0 and panels[0][0] is not panels[-1][0]
        layouts.append(((lacks_labels, len(parts)), panels[0], parts))
    _, first, parts = min(layouts, key=lambda layout: layout[0])
    is_narrow = sum(column.width for column in first) <= _SURELY_FITS * room
    texts, notes = ["\n".join(part) for part in parts], [""] * (len(parts) - 1) + [note]
    if not (is_narrow and notes == [""] and len(parts[0]) <= _LINES / 2):
        texts = [_fitted(*pair, width) for pair in zip(texts, notes, strict=True)]
    text = "\n\\par\\medskip\n".join(texts)
    # The usual bold is wider, and its digits would not line up with the others.
    if r"\textbf" in text:
        text = f"{{\\renewcommand{{\\bfdefault}}{{b}}%\n{text}}}"
    return text + "\n"
