"""A file's numbers as they lie in it, and how to see them as a stack of patterns."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from lattice_am.arrays import Array, ChannelAxis, Shape
from lattice_am.datasets.cells import is_text, tidy
from lattice_am.encoding.labels import places_of

Kind: TypeAlias = Literal["image", "text", "npy", "npz", "mat"]
# What a spreadsheet would run, or would pass for a comment. An apostrophe before it keeps it text.
_SIGN = r"[=+\-@#%]"


@dataclass(frozen=True)
class Layout:
    """What a file cannot say of itself. Each field is the command-line option of its name.

    Attributes:
        variable: Which array of a `.npz` or `.mat` file to take, or which sheet of a workbook.
        delimiter: What stands between the cells of a text table.
        header: Whether the first row of a text table names the columns.
        label_column: The columns that are no part of a pattern, by name or by number from 0.
        decimal: The decimal mark of a text table.
        transpose: Whether patterns lie along the last axis, as columns do; for cues, `None` is
            as the stored patterns did.
        shape: The shape of one pattern.
        order: `"C"` if a flat pattern lists its rows in turn, `"F"` if its columns.
        channel_axis: Which axis of an image holds its channels: 0, −1 or `None`.
        range: The numbers that stand for 0 and 1.
        size: The (rows, columns) to resize images to.
        gray: Whether to turn colour into gray.
    """

    variable: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    label_column: Sequence[str] | None = None
    decimal: str | None = None
    transpose: bool | None = None
    shape: Shape | None = None
    order: Literal["C", "F"] = "C"
    channel_axis: ChannelAxis = "auto"
    range: Sequence[float] | None = None
    size: tuple[int, int] | None = None
    gray: bool = False


class Expected(NamedTuple):
    """What the rows of a table must be like: cues and masks go by the stored patterns.

    Attributes:
        size: How many numbers a pattern has, if that is known.
        names: The names of its elements.
        labels: The label columns that the stored patterns had.
        has_gaps: Whether cells may be empty.
    """

    size: int | None = None
    names: Sequence[str] = ()
    labels: Sequence[str] = ()
    has_gaps: bool = False


@dataclass(frozen=True)
class Table:
    """The contents of one file.

    Attributes:
        path: The file.
        kind: Its family of formats.
        values: Its numbers, with NaN for an empty cell.
        columns: The names that a header gives the columns of numbers.
        labels: By its place among all the columns, the heading and the cells of each label column.
        variable: The array's name in a `.npz` or `.mat` file.
        lines: The line that each pattern of a text table is on.
        empty: The places of the columns that hold nothing.
        set_aside: What else the file holds.
    """

    path: Path
    kind: Kind
    values: Array
    columns: list[str] | None = None
    labels: dict[int, tuple[str, list[str]]] = field(default_factory=dict)
    variable: str | None = None
    lines: Sequence[int] = ()
    empty: Sequence[int] = ()
    set_aside: Sequence[object] = ()

    def names(self, is_transposed: bool | None) -> tuple[list[str] | None, list[str] | None]:
        """Return the names of the patterns, and those of their elements."""
        rows = next((cells for _, cells in self.labels.values() if any(cells)), None)
        return (self.columns, rows) if is_transposed else (rows, self.columns)

    @property
    def label_columns(self) -> list[str]:
        """The heading of each label column, or else its number."""
        return [heading or str(place) for place, (heading, _) in self.labels.items()]

    def in_order(self, wanted: list[str] | None, is_transposed: bool | None) -> Array:
        """Return the numbers with a pattern's elements in the order of the names `wanted`."""
        order = matching(self.names(is_transposed)[1], wanted, str(self.path))
        return self.values[order] if is_transposed else self.values[..., order]

    def where(self, number: int, count: int) -> str:
        """Name one of the `count` patterns in the file, by its line if each has one."""
        if len(self.lines) == count:
            return f"line {self.lines[number]} of {self.path}"
        return f"{self.path}[{number}]" if count > 1 else str(self.path)


def arrange(array: Array, shape: Shape, layout: Layout) -> Array | None:
    """Return an array as a stack of patterns of `shape`, or `None` if it is no such thing.

    It may be one pattern, or several along its first axis, or if it is transposed its last. A flat
    pattern is folded into the shape, and a shaped one flattened. Channels may be at either end.
    """
    for stack in (np.moveaxis(array, -1, 0) if layout.transpose else array, array[None]):
        moved = (np.moveaxis(stack, *ends) for ends in ((1, -1), (-1, 1)) if stack.ndim == 4)
        turned = next((images for images in moved if images.shape[1:] == shape), None)
        have, want = ([n for n in lengths if n != 1] for lengths in (stack.shape[1:], shape))
        fits = have == want or (math.prod(have) == math.prod(want) and 1 in (len(have), len(want)))
        if turned is not None and (not fits or (layout.channel_axis == 0 and not layout.shape)):
            return turned
        if fits:
            return stack.reshape((len(stack), *shape), order=layout.order)
    return None


def matching(given: list[str] | None, wanted: list[str] | None, name: str) -> list[int] | slice:
    """Return the index that puts things with `given` labels in the order of those `wanted`.

    Letter case counts only where it tells labels apart. The labels 0, 1, 2, ... only number things,
    so beside other labels, as beside none, things go by position.
    """
    if not (given and wanted):
        return slice(None)
    if all(len({*map(folded, labels)}) == len({*labels}) for labels in (given, wanted)):
        given, wanted = list(map(folded, given)), list(map(folded, wanted))
    is_numbered = list(map(str, range(len(given)))) in (given, wanted)
    if given == wanted or (is_numbered and sorted(given) != sorted(wanted)):
        return slice(None)
    return places_of(wanted, given, name, "delete them")


def paired(given: list[str] | None, wanted: list[str] | None, name: str) -> list[int] | slice:
    """Do as `matching` does for the labels of rows, which may repeat or be unrelated."""
    if not (given and wanted) or any(len({*labels}) < len(labels) for labels in (given, wanted)):
        return slice(None)
    shared = {*map(folded, given)} & {*map(folded, wanted)}
    is_in_turn = all(a == b for a, b in zip(given, wanted, strict=False) if folded(a) in shared)
    return slice(None) if is_in_turn else matching(given, wanted, name)


def folded(label: str) -> str:
    """Return a label as it is compared, without its letter case."""
    return tidy(label).casefold()


def protected(label: str) -> str:
    """Return a label as a cell that a spreadsheet keeps as text."""
    return f"'{label}" if re.match(_SIGN, label) and is_text(label) else label


def unprotected(cell: str) -> str:
    """Undo `protected`."""
    return re.sub(f"^'(?={_SIGN})", "", cell) if cell.startswith("'") else cell


def is_whole(values: Array) -> bool:
    """Tell whether numbers are all whole, and small enough for that to mean something."""
    return bool(((values == np.rint(values)) & (np.abs(values) < 2**53)).all())


def times(shape: Shape) -> str:
    """Write a shape as the command line takes it."""
    return "x".join(map(str, shape))
