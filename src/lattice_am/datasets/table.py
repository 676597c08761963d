"""A file's numbers as they lie in it, and how to see them as a stack of patterns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from lattice_am.arrays import Array, ChannelAxis, Shape

Kind: TypeAlias = Literal["image", "text", "npy", "npz", "mat"]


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
        has_gaps: Whether cells may be empty.
    """

    size: int | None = None
    names: Sequence[str] = ()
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
        set_aside: What else the file holds, in words.
    """

    path: Path
    kind: Kind
    values: Array
    columns: list[str] | None = None
    labels: dict[int, tuple[str, list[str]]] = field(default_factory=dict)
    variable: str | None = None
    lines: Sequence[int] = ()
    empty: Sequence[int] = ()
    set_aside: Sequence[str] = ()

    def names(self, is_transposed: bool | None) -> tuple[list[str] | None, list[str] | None]:
        """Return the names of the patterns, and those of their elements."""
        rows = next((cells for _, cells in self.labels.values() if any(cells)), None)
        return (self.columns, rows) if is_transposed else (rows, self.columns)

    def where(self, number: int, count: int) -> str:
        """Name one of the `count` patterns in the file, by its line if each has one."""
        if len(self.lines) == count:
            return f"line {self.lines[number]} of {self.path}"
        return f"{self.path}[{number}]" if count > 1 else str(self.path)


def _squeezed(shape: Shape) -> Shape:
    return tuple(length for length in shape if length != 1)


def _reshaped(stack: Array, shape: Shape, layout: Layout) -> Array | None:
    # The channels may stand at the other end of an image.
    moved = (np.moveaxis(stack, *ends) for ends in ((1, -1), (-1, 1)) if stack.ndim == 4)
    fitting = [turned for turned in moved if turned.shape[1:] == shape]
    if fitting and layout.channel_axis == 0 and layout.shape is None:
        return fitting[0]
    have, want = _squeezed(stack.shape[1:]), _squeezed(shape)
    if have == want or (math.prod(have) == math.prod(want) and 1 in (len(have), len(want))):
        return stack.reshape((len(stack), *shape), order=layout.order)
    return fitting[0] if fitting else None


def arrange(array: Array, shape: Shape, layout: Layout) -> Array | None:
    """Return an array as a stack of patterns of `shape`, or `None` if it is no such thing.

    It may be one pattern, or several along its first axis, or if it is transposed its last. A flat
    pattern is folded into the shape, and a shaped one flattened.
    """
    stack = _reshaped(np.moveaxis(array, -1, 0) if layout.transpose else array, shape, layout)
    return _reshaped(array[None], shape, layout) if stack is None else stack


def times(shape: Shape) -> str:
    """Write a shape as the command line takes it."""
    return "x".join(map(str, shape))
