"""Files as one stack of patterns, on one scale."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am.arrays import Array, ChannelAxis
from lattice_am.datasets.cells import report
from lattice_am.datasets.formats import read_tables
from lattice_am.datasets.scales import fix_scale
from lattice_am.datasets.table import Expected, Layout, Table, arrange, paired, times
from lattice_am.encoding import FRACTIONS, REALS, labels
from lattice_am.imaging.collection import by_name, harmonise, unstack
from lattice_am.imaging.finding import find


@dataclass(frozen=True)
class Patterns:
    """Patterns from files.

    Attributes:
        values: The stack.
        names: A name for each pattern, from its file.
        rows: The label of each pattern, if every table has a column of them.
        columns: The name of each element, if a table has a header.
        channel_axis: Which axis of a pattern holds its channels, now that it has been read.
        reading: How they were read, which is how their cues will be.
        remarks: What was set aside, and what was made of a file that has two readings.
    """

    values: Array
    names: list[str]
    rows: list[str] | None
    columns: list[str] | None
    channel_axis: ChannelAxis
    reading: dict[str, Any]
    remarks: list[str]

    def labelled(self) -> Any:
        """Return the patterns for `fit`: as a frame if a header named their elements."""
        if self.columns and self.values.ndim == 2:
            return labels.attach(self.values, [self.columns])
        return list(self.values)

    def paired_with(self, other: "Patterns") -> "Patterns":
        """Arrange these as the targets of others: by label if both have the same, else in turn."""
        if len(other.values) > 1 and self.values.shape == (1, len(other.values)):
            # A vector gives each pattern one number.
            return replace(self, values=self.values.T, names=other.names, rows=None, columns=None)
        order = np.arange(len(self.values))[paired(self.rows, other.rows, "the targets")]
        names, rows = ([of[n] for n in order] if of else [] for of in (self.names, self.rows))
        return replace(self, values=self.values[order], names=names, rows=rows)

    def notes(self) -> dict[str, Any]:
        """Return how the patterns were read, for a memory's `notes`, where `read_cues` looks."""
        given = {"columns": self.columns, **self.reading}
        names = self.rows or [Path(name).name for name in self.names]
        return {"names": names, "resized": False} | {
            key: value for key, value in given.items() if value
        }


def channel_axis_after(layout: Layout, stack: Array) -> ChannelAxis:
    """Return the channel axis of what `stack_of` gave: it is last, unless `--shape` fixed it."""
    if layout.shape or layout.channel_axis in ("auto", None):
        return layout.channel_axis
    return -1 if stack.ndim > 3 else "auto"


def stack_of(table: Table, layout: Layout, array: Array, *, is_alone: bool) -> Array:
    """Return `array`, which has the shape of the table's values, as a stack of patterns."""
    if layout.shape is not None:
        if (stack := arrange(array, layout.shape, layout)) is None:
            raise ValueError(
                f"{table.path} holds {times(array.shape)} numbers, which are not patterns of "
                f"{times(layout.shape)}; check --shape and --transpose"
            )
        return stack
    if table.kind == "image" or array.ndim == 1:
        return array[None]
    axis = layout.channel_axis
    is_matlabs = table.kind == "mat" and layout.transpose is None and axis == "auto"
    if layout.transpose or (is_matlabs and _is_stacked_last(array)):
        array = np.moveaxis(array, -1, 0)
        return unstack(array, axis) if array.ndim > 3 else array
    if array.ndim > 2:
        return unstack(array, axis)
    # An image may be kept as a `.npy` file too, and nothing in the file tells the two apart.
    is_image = not is_alone or layout.size or len(array) == array.shape[1]
    return array[None] if table.kind == "npy" and is_image else array


def _is_stacked_last(array: Array) -> bool:
    """Tell whether an array is square images along its last axis, which is MATLAB's habit."""
    rows, columns, *rest = array.shape
    return rows == columns and (rest[:-1] in ([1], [3]) or rest[:1] not in ([], [3], [rows]))


def read(
    paths: Iterable[str | Path],
    layout: Layout | None = None,
    *,
    fractions: bool = True,
    reals: bool = False,
) -> Patterns:
    r"""Read images, folders of them and tables into one stack, as the command `store` does.

    Whole numbers beyond 1 become levels of 8 or 16 bits, if they fit.

    Args:
        paths: Files and folders.
        layout: What the files cannot say of themselves, such as the shape of a pattern.
        fractions: Whether to refuse numbers that are not elements of [0, 1].
        reals: Whether to take such numbers after all, as they are, if they are finite.

    Returns:
        The patterns, with their names and labels.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     _ = (path := Path(folder, "cases.csv")).write_text("name;fever;cough\nflu;0,5;1")
        ...     patterns = read([path])
        >>> patterns.values, patterns.rows, patterns.columns
        (array([[0.5, 1. ]]), ['flu'], ['fever', 'cough'])
    """
    layout, files = layout or Layout(), find(paths)
    if not files:
        raise ValueError("no images were given")
    by_file = [read_tables(path, layout, Expected()) for path in files]
    tables = [table for found in by_file for table in found]
    if (layout.label_column or layout.header) and all(t.kind != "text" for t in tables):
        raise ValueError("--header and --label-column are for tables of text, and there is none")
    named = [table.names(layout.transpose) for table in tables]
    columns = next((names for _, names in named if names), None)
    stacks = [
        stack_of(table, layout, table.in_order(columns, layout.transpose), is_alone=len(files) == 1)
        for table in tables
    ]
    stacks, levels_from = fix_scale(stacks, tables, layout.range, fractions, reals)
    scaled = iter(stacks)
    patterns = by_name(
        (path, [pattern for _ in found for pattern in next(scaled)])
        for path, found in zip(files, by_file, strict=True)
    )
    values = _joined(patterns, layout, fractions, reals)
    rows = [row for names, _ in named for row in names or ()]
    aside = list(dict.fromkeys(name for table in tables for name in table.label_columns))
    remarks = [remark for table in tables for remark in report(table.path, table.set_aside)]
    remarks += _assumption(tables[0], layout, len(values)) if len(tables) == 1 else []
    remarks += [f"label columns: {', '.join(aside)}"] if aside else []
    reading = {
        "label_columns": aside,
        "range": list(layout.range or ()),
        "levels_from": levels_from,
        "transpose": layout.transpose,
        "channels_first": layout.channel_axis == 0 and not layout.shape,
        "order": layout.order if layout.shape else None,
        "resized": bool(layout.size),
    }
    # The header of a table that is one pattern, such as a column, does not name its elements.
    columns = columns if columns and len(columns) == values[0].size else None
    axis, labelled = channel_axis_after(layout, values), rows if len(rows) == len(values) else None
    return Patterns(values, list(patterns), labelled, columns, axis, reading, remarks)


def _assumption(table: Table, layout: Layout, count: int) -> list[str]:
    """Say how a lone `.npy` matrix was read, unless an option has settled that."""
    path, shape = table.path, table.values.shape
    if table.kind != "npy" or len(shape) != 2 or layout.shape or layout.size or layout.transpose:
        return []
    if count == shape[0]:
        return [f"{path} has a pattern in each row; --shape {times(shape)} makes it one image"]
    return [f"{path} is one image; --shape {shape[1]} makes each of its rows a pattern"]


def _joined(patterns: dict[str, Array], layout: Layout, fractions: bool, reals: bool) -> Array:
    """Stack patterns. Images are first given one size, one depth and the same channels."""
    forms = {(pattern.shape, pattern.dtype) for pattern in patterns.values()}
    are_images = all(len(shape) > 1 for shape, _ in forms)
    if layout.size or layout.gray or (are_images and len(forms) > 1):
        if not are_images:
            raise ValueError("--size and --gray need images; give a row's shape with --shape")
        patterns = harmonise(patterns, layout.size, colour=False if layout.gray else None)
    (first, model), arrays = next(iter(patterns.items())), list(patterns.values())
    for name, pattern in patterns.items():
        if pattern.shape != model.shape:
            raise ValueError(
                f"{name} has {times(pattern.shape)} numbers, but {first} has {times(model.shape)}; "
                "give the shape of a pattern with --shape"
            )
    if fractions and len({array.dtype for array in arrays}) > 1:
        return (REALS if reals else FRACTIONS).join(
            [array[None] for array in arrays], "the patterns"
        )
    return np.stack(arrays)
