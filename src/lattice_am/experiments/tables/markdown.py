"""A table as Markdown, whose digits line up on a terminal too."""

import re

from lattice_am.experiments.tables.sheet import Column


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text)


def _lines(column: Column) -> list[str]:
    """Return a column's heading, its rule and its cells, all of one width."""
    cells, texts = column.cells, []
    gap = "  " * any(cell.is_best for cell in cells)
    tails = max((len(cell.tail) for cell in cells), default=0)
    asides = max((len(cell.aside) + 1 for cell in cells if cell.aside), default=0)
    for cell in cells:
        number = _escape(cell.head + cell.tail)
        number = f"**{number}**" if cell.is_best else number + gap
        texts.append(number + " " * (tails - len(cell.tail)) + cell.aside.rjust(asides))
    heading = _escape(column.heading)
    width = max(3, *map(len, [heading, *texts]))
    if column.is_numeric:
        return [heading.rjust(width), ":".rjust(width, "-"), *(t.rjust(width) for t in texts)]
    return [heading.ljust(width), "-" * width, *(text.ljust(width) for text in texts)]


def write(columns: list[Column], note: str) -> str:
    """Return the table, and its note as a paragraph."""
    rows = zip(*map(_lines, columns), strict=True)
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    # At the start of a paragraph these would make a heading or a list.
    note = re.sub(r"^\s*(\d*)([#+.)-])", r"\1\\\2", _escape(note))
    return f"{table}\n{note}\n" if note else table
