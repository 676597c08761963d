"""Which cells of a text table belong to patterns, and which name its columns or label its rows."""

import re
from collections.abc import Sequence

import numpy as np

from lattice_am.arrays import Array
from lattice_am.datasets.grid import Grid

_LABEL_HEADING = re.compile(
    r"|#|unnamed: \d+|id|index|name|label|class|target|digit|(row|pattern|sample)[ _]?(id)?", re.I
)
# Fewer numbers than this count up by chance.
_LEAST_COUNT = 3


def _counts(values: Array) -> bool:
    """Tell whether numbers go 0, 1, 2, ... or 1, 2, 3, ..."""
    is_long = len(values) >= _LEAST_COUNT
    return is_long and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def starts_with_header(grid: Grid) -> bool:
    """Tell whether a first row with numbers in it names the columns, or raise if it may."""
    if len(grid.lines) < 2:
        return False
    corner, numeric = grid.head[0, 0], np.flatnonzero(~grid.is_word[1:].all(axis=0))
    if heads_labels := corner == "" or grid.is_word[0, 0]:
        numeric = numeric[numeric > 0]
    first = grid.values[0, numeric]
    is_one_more_label = grid.is_word[:, 0].all() and not _LABEL_HEADING.fullmatch(corner)
    if heads_labels and (_counts(first) or list(first) == [0, 1]) and not is_one_more_label:
        return True
    if len(first) < _LEAST_COUNT or not (np.diff(first) > 0).all():
        return False
    rest = grid.values[1:, numeric]
    highest = np.nanmax(np.abs(rest), initial=0)
    stands_out, is_pandas = highest <= 1 < first[-1], _counts(first) and first[0] == 0
    is_beyond_levels = _counts(first) and highest <= 255 < first[-1]
    if is_beyond_levels or (stands_out and (is_pandas or (rest % 1 > 0).any())):
        return True
    if stands_out or (_counts(first) and not (np.diff(rest) == 1).all()):
        raise ValueError(
            f"its first row rises from {first[0]:g} to {first[-1]:g}, and may number the columns; "
            "add --header or --no-header"
        )
    return False


def sort_columns(
    grid: Grid, chosen: Sequence[str], size: int | None
) -> tuple[list[int], list[int]]:
    """Return the places of the columns of numbers, and those of the label columns.

    Args:
        grid: The table.
        chosen: The label columns that the user named.
        size: How many numbers a row is expected to hold, if that is known.
    """
    header, places = grid.header, set(range(len(grid.header)))
    has_no_number = np.flatnonzero(np.isnan(grid.values).all(axis=0)).tolist()
    labels = {n for n in has_no_number if grid.is_word[:, n].any()}
    if len(places) != size:
        unnamed = [n for n in has_no_number if n not in labels and not header[n]]
        places -= {n for n in unnamed if not any(grid.column(n))}
    labels |= {_place(column, header) for column in chosen if column != "none" or column in header}
    if any(header) and "none" not in chosen and len(places - labels) != size:
        headed = [n for n in places if header[n]] + sorted(places)[:1]
        labels |= {n for n in headed if _LABEL_HEADING.fullmatch(header[n])}
    return sorted(places - labels), sorted(labels)


def _place(column: str, header: list[str]) -> int:
    if any(header) and column in header:
        return header.index(column)
    if re.fullmatch(r"-?\d+", column) and -len(header) <= int(column) < len(header):
        return int(column) % len(header)
    raise ValueError(f"it has no column {column!r}; give a heading, or a number from 0")


def refuse_hidden_labels(values: Array, places: list[int]) -> None:
    """Raise if a column at either end looks like numbers of rows or of classes."""
    if len(places) < _LEAST_COUNT:
        return
    for end, others in ((0, values[:, 1:]), (-1, values[:, :-1])):
        column = values[:, end]
        stands_out = np.nanmax(column, initial=0) > 1 and not (np.abs(others) > 1).any()
        numbers_rows = end == 0 and _counts(column) and not _counts(others[:, 0] - others[0, 0])
        if numbers_rows or (stands_out and (column == np.rint(column)).all()):
            raise ValueError(
                f"column {places[end]} looks like labels; add --label-column {places[end]} to set "
                "it aside, or --label-column none to keep it"
            )
