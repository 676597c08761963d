"""Which numbers of a table name its columns or label its rows, and are no part of a pattern.

Words, headings and options decide. Numbers that merely stand out are refused, and not guessed at.
"""

import re
from collections.abc import Sequence

import numpy as np

from lattice_am.arrays import Array
from lattice_am.datasets.block import Block
from lattice_am.datasets.cells import folded
from lattice_am.datasets.table import Expected

_LABEL_HEADING = re.compile(
    r"#|unnamed: \d+|id|index|name|label|class|target|digit|(row|pattern|sample)[ _]?(id)?", re.I
)
# Fewer numbers than this count up, or are all whole, by chance.
_LEAST_COUNT = 3


def _counts(values: Array) -> bool:
    """Tell whether numbers go 0, 1, 2, ... or 1, 2, 3, ..."""
    is_long = len(values) >= _LEAST_COUNT
    return is_long and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_whole(values: Array) -> bool:
    return bool((values == np.rint(values)).all())


def _sets_scale(part: Array, rest: Array) -> bool:
    """Tell whether some numbers alone turn fractions into levels, or 8 bits into 16."""
    white = 255 if (part[-1] if _counts(part) else part.min()) > 255 else 1
    return bool(part.max() > white and not any((np.abs(row) > white).any() for row in rest))


def starts_with_header(block: Block, expected: Expected) -> bool:
    """Tell whether a first row with numbers in it names the columns, or raise if it may."""
    size, names, _ = expected
    if len(block.lines) < 2:
        return False
    if names and {*map(folded, names)} <= {*map(folded, block.head[0])}:
        return True
    corner, places = block.head[0, 0], np.flatnonzero(~np.isnan(block.values[0]))
    first, rest = block.values[0, places], block.values[1:, places]
    steps = np.diff(first)
    is_even = len(first) >= _LEAST_COUNT and len(set(steps)) == 1 and steps[0] != 0
    is_ordered = is_even or (len(first) > 1 and (steps > 0).all())
    is_worded = bool(_LABEL_HEADING.fullmatch(corner))
    is_indexed = corner == "" and all(block.column(0)[1:]) and len(block.header) != size
    if is_ordered and _is_whole(first) and (is_worded or is_indexed):
        return True
    # Cues are not compared with each other; the stored scale refuses those that stand out.
    stands_out = size is None and is_ordered and _sets_scale(first, rest)
    if stands_out and _counts(first) and first[0] == 0:
        # That is how pandas writes a frame without names.
        return True
    is_years = is_even and first.min() > 255 and (block.is_word[0, 0] or steps[0] == 1)
    is_numbering = (_counts(first) or is_years) and not (np.diff(rest) == steps[0]).all()
    if is_worded or stands_out or is_numbering:
        raise ValueError(
            f"line {block.lines[0]}, which starts with {corner!r}, may name the columns; add "
            "--header or --no-header"
        )
    return False


def sort_columns(
    block: Block, chosen: Sequence[str], size: int | None
) -> tuple[list[int], list[int]]:
    """Return the places of the columns of numbers, and those of the label columns.

    Args:
        block: The table. Any other of its columns is empty and has no heading.
        chosen: The label columns that the user named.
        size: How many numbers a row is expected to hold, if that is known.
    """
    header, places = block.header, set(range(len(block.header)))
    has_no_number = np.flatnonzero(np.isnan(block.values).all(axis=0)).tolist()
    labels = {n for n in has_no_number if block.is_word[:, n].any()}
    labels |= {_place(column, header) for column in chosen if column != "none" or column in header}
    if len(places - labels) != size:
        places -= {n for n in has_no_number if not (header[n] or any(block.column(n)))}
    if any(header) and "none" not in chosen and len(places - labels) != size:
        labels |= {n for n in places if _LABEL_HEADING.fullmatch(header[n])}
        labels |= {n for n in sorted(places)[:1] if not header[n]}
    return sorted(places - labels), sorted(labels)


def _place(column: str, header: list[str]) -> int:
    for spelling in (str, folded):
        if any(header) and spelling(column) in (names := list(map(spelling, header))):
            return names.index(spelling(column))
    if re.fullmatch(r"-?\d+", column) and -len(header) <= int(column) < len(header):
        return int(column) % len(header)
    raise ValueError(f"it has no column {column!r}; give a heading, or a number from 0")


def refuse_hidden_labels(values: Array, places: list[int], *, is_headed: bool) -> None:
    """Raise if whole numbers at either end of the rows may number them, or give their classes."""
    if len(places) < _LEAST_COUNT:
        return
    for end, others in ((0, values[:, 1:]), (-1, values[:, :-1])):
        if not _is_whole(column := values[:, end]) or not column.any():
            continue
        numbers_rows = end == 0 and _counts(column) and not _counts(others[:, 0] - others[0, 0])
        # Among fractions, 0 and 1 are ordinary values, and it takes several to stand out.
        may_be_classes = len(column) > _LEAST_COUNT and not (is_headed or column.all())
        is_odd = may_be_classes or values.min() < 0 or values.max() > 1
        is_only_whole = is_odd and not any(map(_is_whole, others.T))
        if numbers_rows or is_only_whole or _sets_scale(column, others):
            raise ValueError(
                f"column {places[end]} looks like labels; add --label-column {places[end]} to set "
                "it aside, or --label-column none to keep it"
            )
