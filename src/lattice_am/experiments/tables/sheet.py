"""What a reader is shown of a frame: its columns as text, the best marked, and a note."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import pandas as pd

from lattice_am.experiments.tables.numerals import Cell, Mean, as_cells, as_label, exact_decimals
from lattice_am.measurements import ABSENT, CONDITIONS, GROUPS, MEASURES, SERIES, measure_named

#: Results compete only where they agree in these columns.
_TASK = (*CONDITIONS, "image", "trial", "seed")
#: Columns that say what was run, and hold no result.
_LABELS = (*SERIES, *_TASK, "cue_seed", "trials", "first", "second", "measure")
#: The results of a comparison are read together, so they stay even if they are constant.
_TALLIES = ("wins", "ties", "losses", "p")
# A longer word among numbers makes the whole column text.
_LONGEST_REMARK = 12


@dataclass
class Column:
    """A heading and its cells. A column of labels tells the rows apart, and holds no results."""

    heading: str
    cells: list[Cell]
    is_numeric: bool
    is_label: bool


def flatten(table: Any, unnamed: str) -> tuple[pd.DataFrame, int]:
    """Return a table with one row of headings and its index as columns, and how many those are."""
    frame = table.to_frame() if isinstance(table, pd.Series) else table
    index = frame.index
    if frame.columns.nlevels > 1:
        words = ([as_label(part) for part in parts] for parts in frame.columns)
        headings = [" ".join(w for w in rest if w not in ("", ABSENT)) or ABSENT for rest in words]
        frame = frame.set_axis(headings, axis=1)
    # Sorting, filtering and joining leave numbers on the rows that say nothing.
    is_numbered = index.names == [None] and (index.dtype.kind in "iu" or index.empty)
    if is_numbered and (set(index) <= set(range(len(index))) or set(GROUPS) & set(frame.columns)):
        return frame, 0
    names = [unnamed if name is None else name for name in index.names]
    labels = pd.DataFrame(index=index.set_names(names)).reset_index(allow_duplicates=True)
    return pd.concat([labels, frame.reset_index(drop=True)], axis=1), len(names)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _labels(values: list[Any]) -> list[Any]:
    """Return labels, among which numbers keep all their digits."""
    if not all(map(_is_number, values)) or (decimals := exact_decimals(values)) is None:
        return list(map(as_label, values))
    return [Mean(v, text=str(v) if isinstance(v, int) else f"{v:.{decimals}f}") for v in values]


def _results(values: list[Any], measure: str, ends: Sequence[Any]) -> list[Any]:
    """Return results, each number with its measure and the ends of its interval, if it has any."""
    results = []
    for value, *interval in zip(values, *ends, strict=True):
        if _is_number(value) and not isinstance(value, Mean):
            text = str(value) if isinstance(value, Integral) and measure not in MEASURES else ""
            low, high = (math.nan if pd.isna(end) else end for end in interval or [None, None])
            value = Mean(value, measure, low, high, text)
        results.append(value)
    return results


def _column(heading: Any, values: list[Any], is_label: bool) -> Column:
    words = [len(as_label(value)) for value in values if not isinstance(value, Mean)]
    is_numeric = len(words) < len(values) and max(words, default=0) <= _LONGEST_REMARK
    return Column(as_label(heading), as_cells(values), is_numeric, is_label or not is_numeric)


def _tasks(flat: pd.DataFrame, indexed: int, levels: Sequence[Any]) -> list[tuple[str, ...]]:
    """Return what each row was tried on. If the columns are memories, its whole index says so."""
    index = set(flat.columns[:indexed]) - set(SERIES) if set(levels) & set(SERIES) else ()
    labels = flat.loc[:, flat.columns.isin([*_TASK, *index])]
    return [tuple(map(as_label, row)) for row in labels.to_numpy(object)]


def _mark_best(rivals: list[tuple[Mean, Cell]], best: str | None) -> None:
    goal = measure_named(rivals[0][0].measure).best if best == "auto" else best
    top, shown = (min if goal == "low" else max)(rivals, key=lambda rival: rival[0])
    # Where none ever succeeded, none is best.
    if goal and len(rivals) > 1 and (top or shown.tail != "%"):
        for mean, cell in rivals:
            is_tied = mean == top or (cell.head, cell.tail) == (shown.head, shown.tail)
            # A mean that a few exact trials made infinite cannot be ranked.
            cell.is_best = is_tied and mean.low != -math.inf


def _is_constant(column: Column, values: list[Any]) -> bool:
    """Tell whether a column tells no rows apart. A lone row keeps its results."""
    is_alike = len({*map(as_label, values)}) == len({cell.rest for cell in column.cells}) == 1
    return is_alike and (len(values) > 1 or column.heading in _LABELS)


def _remarks(frame: Any, constant: list[Column], kept: list[Column]) -> Iterator[str]:
    yield frame.attrs.get("note", "")
    if any(frame.columns.names) and set(frame.columns.names).isdisjoint(("memory", "noise")):
        yield f"columns: {', '.join(map(as_label, filter(None, frame.columns.names)))}"
    for column in constant:
        if text := column.cells[0].head + column.cells[0].rest:
            yield f"{column.heading}: {text}".removeprefix(": ")
    has_intervals = any(cell.aside for column in constant + kept for cell in column.cells)
    if has_intervals and (confidence := frame.attrs.get("confidence")):
        yield f"{100 * confidence:g}% confidence intervals"


def lay_out(table: Any, best: str | None) -> tuple[list[Column], str]:
    """Turn a table into columns of text and a note; `best` is as `to_markdown` has it."""
    if best not in ("auto", "low", "high", None):
        raise ValueError(f"best must be 'auto', 'low', 'high' or None; got {best!r}")
    frame = table.to_frame() if isinstance(table, pd.Series) else table
    flat, indexed = flatten(frame, "")
    if flat.columns.empty:
        raise ValueError("the table has no columns")
    # Only a wide table has names for the levels of its headings.
    names, levels = set(flat.columns), frame.columns.names
    ends: dict[Any, list[str]]
    ends = {n: [f"{n}_low", f"{n}_high"] for n in names if {f"{n}_low", f"{n}_high"} <= names}
    tasks, rivals = _tasks(flat, indexed, levels), defaultdict(list)
    kept, constant = list[Column](), list[Column]()
    for place, (name, series) in enumerate(flat.items()):
        given = series.tolist()
        if any(name in pair for pair in ends.values()):
            continue
        if place < indexed or (name in _LABELS and not any(levels)):
            column = _column(name, _labels(given), is_label=True)
            stays = place == 0 and len(given) == 1
        else:
            heading = frame.columns[place - indexed]
            parts = heading if len(levels) > 1 else [heading]
            measure = next((part for part in parts if part in MEASURES), "")
            values = _results(given, measure, [flat[end] for end in ends.get(name, ())])
            column = _column(name, values, is_label=False)
            across = [p for level, p in zip(levels, parts, strict=True) if level not in SERIES]
            for task, value, cell in zip(tasks, values, column.cells, strict=True):
                if cell.is_number:
                    rivals[value.measure, *across, *task].append((value, cell))
            # The results in a wide table keep their place, even if they are all alike.
            stays = any(levels) or any(isinstance(value, Mean) for value in given)
            stays |= name in _TALLIES and "wins" in names
        (constant if _is_constant(column, given) and not stays else kept).append(column)
    for group in rivals.values():
        _mark_best(group, best)
    if not kept:
        kept, constant = constant, []
    return kept, "; ".join(filter(None, _remarks(frame, constant, kept)))
