"""Files as one stack of patterns, on one scale."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am import labels
from lattice_am.algebra.values import FRACTIONS, LEVEL_DTYPES, holds_bits
from lattice_am.arrays import Array, as_numbers, first_offender
from lattice_am.datasets.formats import read_tables
from lattice_am.datasets.scales import require_fractions, to_unit, whole
from lattice_am.datasets.table import Layout, Table, arrange, times
from lattice_am.imaging.collection import by_name, harmonise, unstack
from lattice_am.imaging.finding import find
from lattice_am.imaging.values import on_one_scale


@dataclass(frozen=True)
class Patterns:
    """Patterns from files.

    Attributes:
        values: The stack.
        names: A name for each pattern, from its file.
        rows: The label of each pattern, if every table has a column of them.
        columns: The name of each element, if a table has a header.
        layout: How they were read.
        label_columns: The headings or numbers of the columns that were set aside.
        assumption: What was made of a file that can be read in two ways.
    """

    values: Array
    names: list[str]
    rows: list[str] | None = None
    columns: list[str] | None = None
    layout: Layout = field(default_factory=Layout)
    label_columns: Sequence[str] = ()
    assumption: str = ""

    def labelled(self) -> Any:
        """Put the patterns in the form that a memory's `fit` takes.

        Returns:
            A frame if a header named their elements, and otherwise a list of arrays.
        """
        if self.columns and self.values.ndim == 2:
            return labels.attach(self.values, [self.columns])
        return list(self.values)

    def paired_with(self, other: "Patterns") -> "Patterns":
        """Arrange these patterns as the targets of others.

        Args:
            other: The patterns whose targets they are.

        Returns:
            The targets: in the others' order if both have the same distinct labels, and otherwise
            in their own.
        """
        if len(other.values) > 1 and self.values.shape == (1, len(other.values)):
            # A vector gives each pattern one number.
            return Patterns(self.values.T, other.names, layout=self.layout)
        own, wanted = self.rows or [], other.rows or []
        if not own or len(set(own)) < len(own) or sorted(own) != sorted(wanted):
            return self
        order = labels.places_of(wanted, own, "the targets", "delete them")
        names = [self.names[place] for place in order]
        return Patterns(self.values[order], names, wanted, self.columns, self.layout)

    def notes(self) -> dict[str, Any]:
        """Record how the patterns were read, so that `Cues.read` can prepare cues in the same way.

        Returns:
            JSON data, to be kept in a memory's `notes`.
        """
        layout = self.layout
        given: dict[str, Any] = {
            "columns": self.columns,
            "label_columns": list(self.label_columns),
            "range": list(layout.range or ()),
            "transpose": layout.transpose,
            "order": layout.order if layout.shape else None,
        }
        notes = {key: value for key, value in given.items() if value}
        names = self.rows or [Path(name).name for name in self.names]
        return {"names": names, "resized": bool(layout.size), **notes}


def stack_of(table: Table, layout: Layout, array: Array, *, is_alone: bool) -> Array:
    """Return `array`, which has the shape of the table's values, as a stack of patterns."""
    if layout.shape is not None:
        stack = arrange(array, layout.shape, layout.order, layout.transpose)
        if stack is None:
            is_turned = arrange(array, layout.shape, layout.order, not layout.transpose) is not None
            raise ValueError(
                f"{table.path} holds {times(array.shape)} numbers, which are not patterns of "
                f"{times(layout.shape)}; check --{'transpose' if is_turned else 'shape'}"
            )
        return stack
    if table.kind == "image" or array.ndim == 1:
        return array[None]
    if layout.transpose or (table.kind == "mat" and _is_stacked_last(array)):
        array = np.moveaxis(array, -1, 0)
        return unstack(array) if array.ndim > 3 else array
    if array.ndim > 2:
        return unstack(array)
    # An image may be kept as a `.npy` file too, and nothing in the file tells the two apart.
    is_image = not is_alone or layout.size or len(array) == array.shape[1]
    return array[None] if table.kind == "npy" and is_image else array


def _is_stacked_last(array: Array) -> bool:
    """Tell whether an array is square images along its last axis, which is MATLAB's habit."""
    rows, columns, *rest = array.shape
    return rows == columns and (rest[:-1] in ([1], [3]) or rest[:1] not in ([], [3], [rows]))


def _scaled(stacks: list[Array], tables: list[Table], span: Any, fractions: bool) -> list[Array]:
    for stack, table in zip(stacks, tables, strict=True):
        as_numbers(stack, str(table.path))
        if span and (outside := (stack < span[0]) | (stack > span[1])).any():
            raise ValueError(f"{table.path} holds {first_offender(stack, outside)}; widen --range")
    if span:
        return [to_unit(stack, span) for stack in stacks]
    scaled = on_one_scale([whole(s, table.kind) for s, table in zip(stacks, tables, strict=True)])
    for stack, table in zip(scaled, tables, strict=True) if fractions else ():
        require_fractions(stack, table.path, stacks)
    for dtype in LEVEL_DTYPES if fractions else ():
        # Zeros and ones must be seen to be two values before they are joined with another dtype.
        alike = [stack.ravel() for stack in scaled if stack.dtype == dtype]
        if 0 < len(alike) < len(scaled) and holds_bits(np.concatenate(alike)):
            scaled = [stack > 0 if stack.dtype == dtype else stack for stack in scaled]
    return scaled


def read(
    paths: Iterable[str | Path], layout: Layout | None = None, *, fractions: bool = True
) -> Patterns:
    r"""Read images, folders of them and tables into one stack, as the command `store` does.

    Whole numbers beyond 1 become levels of 8 or 16 bits, if they fit.

    Args:
        paths: Files and folders.
        layout: What the files cannot say of themselves, such as the shape of a pattern.
        fractions: Whether to refuse numbers that are not elements of [0, 1].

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
    by_file = [read_tables(path, layout) for path in files]
    tables = [table for found in by_file for table in found]
    named = [table.names(layout.transpose) for table in tables]
    columns = next((names for _, names in named if names), None)
    stacks = []
    for table, (_, names) in zip(tables, named, strict=True):
        values = in_order(table.values, names, columns, table.path, layout.transpose)
        stacks.append(stack_of(table, layout, values, is_alone=len(files) == 1))
    scaled = iter(stacks := _scaled(stacks, tables, layout.range, fractions))
    patterns = by_name(
        (path, [pattern for _ in found for pattern in next(scaled)])
        for path, found in zip(files, by_file, strict=True)
    )
    is_mixed = len({(stack.shape[1:], stack.dtype) for stack in stacks}) > 1
    if layout.size or layout.gray or (is_mixed and min(stack.ndim for stack in stacks) > 2):
        if any(stack.ndim < 3 for stack in stacks):
            raise ValueError("--size and --gray need images; give a row's shape with --shape")
        patterns = harmonise(patterns, layout.size, colour=False if layout.gray else None)
    rows = [row for names, _ in named for row in names or ()]
    set_aside = [heading or str(n) for n, (heading, _) in tables[0].labels.items()]
    rows_or_none = rows if len(rows) == len(patterns) else None
    values = _joined(patterns, fractions)
    # The header of a table that is one pattern, such as a column, does not name its elements.
    columns = columns if columns and len(columns) == values[0].size else None
    assumption = _assumption(tables[0], layout, len(values)) if len(tables) == 1 else ""
    return Patterns(values, list(patterns), rows_or_none, columns, layout, set_aside, assumption)


def _assumption(table: Table, layout: Layout, count: int) -> str:
    """Say how a lone `.npy` matrix was read, unless an option has settled that."""
    shape = table.values.shape
    if table.kind != "npy" or len(shape) != 2 or layout.shape or layout.size or layout.transpose:
        return ""
    if count == shape[0]:
        return f"{table.path} has a pattern in each row; --shape {times(shape)} makes it one image"
    return f"{table.path} is one image; --shape {shape[1]} makes each of its rows a pattern"


def in_order(
    array: Array, names: list[str] | None, wanted: list[str] | None, path: Path, transpose: bool
) -> Array:
    """Return a table's numbers with its elements in the order of the names that are wanted."""
    if not (names and wanted) or names == wanted:
        return array
    if sorted(names) != sorted(wanted) and any(map(_is_numbering, (names, wanted))):
        return array
    order = labels.places_of(wanted, names, str(path), "delete the header")
    return np.asarray(array.take(order, axis=0 if transpose else 1))


def _is_numbering(names: list[str]) -> bool:
    return names == list(map(str, range(len(names))))


def _joined(patterns: dict[str, Array], fractions: bool) -> Array:
    (first, model), arrays = next(iter(patterns.items())), list(patterns.values())
    for name, pattern in patterns.items():
        if pattern.shape != model.shape:
            raise ValueError(
                f"{name} has {times(pattern.shape)} numbers, but {first} has {times(model.shape)}; "
                "give the shape of a pattern with --shape"
            )
    dtypes = list(dict.fromkeys(array.dtype for array in arrays))
    if fractions and len(dtypes) > 1 and set(dtypes) & set(LEVEL_DTYPES):
        dtype = FRACTIONS.common_dtype(*dtypes)
        # Beside levels, −1 is black.
        arrays = [FRACTIONS.convert(np.maximum(a, a.dtype.type(0)), dtype) for a in arrays]
    return np.stack(arrays)
