"""A file of cues, read as the stored patterns were."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from lattice_am.algebra.encoding import Encoding
from lattice_am.algebra.unit_interval import INTERVAL
from lattice_am.algebra.values import FRACTIONS
from lattice_am.arrays import Array, Mask, Shape, as_numbers, first_offender
from lattice_am.datasets.formats import read_tables
from lattice_am.datasets.patterns import in_order, stack_of
from lattice_am.datasets.rows import report
from lattice_am.datasets.scales import Stored, fix_scale, is_plain, on_stored_scale, span_of_cues
from lattice_am.datasets.table import Expected, Layout, Table, arrange, times
from lattice_am.imaging.collection import prepare, prepare_mask, unstack
from lattice_am.imaging.values import as_image

_Arrangement: TypeAlias = Callable[[Array], Any]
_MASK_VALUES = (0, 1, 255, 65535)


@dataclass(frozen=True)
class CueFile:
    """The cues of a file, and how to lay their results out in the same way.

    Attributes:
        values: The stack, with the shape and on the scale of the stored patterns.
        known: Which of its elements are known, or `None` for all.
        source: The file's own contents.
        stored: What they were prepared to match.
        as_stack: Sees an array of the file's shape as a stack of cues, unless they were resized.
        columns: The names of the elements.
        range: The numbers that were said to stand for 0 and 1.
        remarks: What the user should know of how the files were read.
    """

    values: Array
    known: Mask | None
    source: Table
    stored: Stored
    as_stack: _Arrangement | None
    columns: list[str] | None
    range: Sequence[float] | None
    remarks: list[str]

    def recalled_by(self, method: Callable[..., Array]) -> Array:
        """Return what a memory's `recall` or `restore` makes of each cue.

        A cue of plain numbers goes in the stored dtype if that holds it exactly, and otherwise as
        floats. The two kinds go apart, so that no cue changes how another's result is rounded.
        """
        values, known, stored = self.values, self.known, self.stored
        dtype, has_no_dtype = stored.encoding.dtype, is_plain(self.source, with_floats=False)
        is_mapped = self.range or span_of_cues(self.source, stored)
        if dtype.kind == "f" or not (is_mapped or has_no_dtype):
            return method(values, known=known)
        with np.errstate(invalid="ignore"):
            whole = np.rint(values * stored.white).astype(dtype)
        is_exact = (whole / stored.white == values).reshape(len(values), -1).all(axis=1)
        parts = [
            method(cues[rows], known=None if known is None else known[rows])
            for cues, rows in ((whole, is_exact), (values, ~is_exact))
            if rows.any()
        ]
        if len({part.dtype for part in parts}) > 1:
            white = (stored.targets or stored).white
            parts = [part if part.dtype.kind == "f" else part / white for part in parts]
        places = np.argsort(np.argsort(~is_exact, kind="stable"), kind="stable")
        return np.asarray(np.concatenate(parts)[places])


def read_originals(path: Path, layout: Layout, frame: int | None = None) -> CueFile:
    """Read a file as if to store it, so that its patterns can be damaged and written as cues."""
    table = _one_table(path, layout, Expected(), frame)
    as_stack = partial(stack_of, table, layout, is_alone=False)
    (values,), _ = fix_scale([as_stack(table.values)], [table], layout.range, fractions=True)
    stored = Stored(Encoding.of(INTERVAL, values), values)
    columns, remarks = table.names(layout.transpose)[1], report(path, table.set_aside)
    return CueFile(values, None, table, stored, as_stack, columns, layout.range, remarks)


def read_cues(
    path: Path, layout: Layout, stored: Stored, frame: int | None = None, known: Path | None = None
) -> CueFile:
    """Read a file of cues. An empty cell of a table is unknown.

    Args:
        path: An image, or a table of any number of cues.
        layout: What the file cannot say of itself, where it differs from the stored patterns.
        stored: The patterns that the cues must match.
        frame: Which frame of an image of several to take.
        known: A file that is white, or 1, where the cues are known.
    """
    layout = replace(
        layout,
        range=layout.range or stored.note("range", list),
        order="F" if stored.note("order", str) == "F" else layout.order,
        transpose=stored.note("transpose", bool) if layout.transpose is None else layout.transpose,
    )
    if layout.channel_axis == "auto" and stored.note("channels_first", bool):
        layout = replace(layout, channel_axis=0)
    expected = Expected(math.prod(stored.shape), stored.columns or (), has_gaps=True)
    table = _one_table(path, layout, expected, frame)
    if table.kind == "text" and layout.label_column is None and not layout.transpose:
        table = _with_stored_labels(table, layout, expected, stored.note("label_columns", list))
    as_stack, columns = _arrangement(table, layout, stored)
    given = as_stack(table.values) if as_stack else unstack(table.values, layout.channel_axis)
    remarks, mask = report(path, table.set_aside), None
    if known is not None:
        own = replace(layout, label_column=None, variable=None, header=None)
        masks = _one_table(known, own, expected._replace(has_gaps=False), None)
        remarks += report(known, masks.set_aside)
        mask = _masks(masks, layout, stored, len(given), None if as_stack else given.shape[1:3])
    if (gaps := given != given).any():
        if as_stack is None:
            raise ValueError(f"{path} holds NaN; mark what is missing with --known")
        mask = ~gaps if mask is None else mask & ~gaps
        if len(empty := np.flatnonzero(gaps.reshape(len(gaps), -1).all(axis=1))):
            others = f", and so are {len(empty) - 1} more" * (len(empty) > 1)
            remarks += [f"{table.where(empty[0], len(gaps))} is a cue with nothing known{others}"]
    values = on_stored_scale(given, mask if as_stack else None, table, layout.range, stored)
    values = values if as_stack else _resized(values, table, stored)
    return CueFile(values, mask, table, stored, as_stack, columns, layout.range, remarks)


def _one_table(path: Path, layout: Layout, expected: Expected, frame: int | None) -> Table:
    tables = read_tables(path, layout, expected)
    if (frame is None and len(tables) > 1) or not 0 <= (frame or 0) < len(tables):
        raise ValueError(f"{path} has {len(tables)} frames; choose one with --frame, from 0")
    return tables[frame or 0]


def _with_stored_labels(table: Table, layout: Layout, expected: Expected, noted: Any) -> Table:
    """Read a table again with the stored patterns' label columns, if it is too wide without."""
    if noted and table.empty and not (table.labels or table.columns):
        raise ValueError(
            f"{table.path} has an empty column, or labels as the stored patterns had; add "
            f"--label-column {noted[0]} or --label-column none"
        )
    if not noted or table.values.shape[1] <= (expected.size or 0):
        return table
    return _one_table(table.path, replace(layout, label_column=[*map(str, noted)]), expected, None)


def _is_picture(table: Table, shape: Shape, stored: Stored) -> bool:
    """Tell whether a file is one image for a memory of images, even if it could be several cues."""
    given = table.values.shape
    is_gray = len(given) == 2 and bool(stored.note("resized", bool)) and given[1] == given[0]
    is_colour = given[2:] == (3,) and given[1:] != shape
    is_array = table.kind == "npy" and (is_gray or is_colour)
    return len(shape) > 1 and (table.kind == "image" or is_array)


def _arrangement(
    table: Table, layout: Layout, stored: Stored
) -> tuple[_Arrangement | None, list[str] | None]:
    """Return how the file's numbers make a stack of cues, and the names of a cue's elements."""
    shape, given, wanted = stored.shape, table.values.shape, stored.columns
    is_picture = _is_picture(table, shape, stored) and not layout.transpose

    def as_stack(array: Array, names: list[str] | None, laid: Layout) -> Array | None:
        return arrange(in_order(array, names, wanted, table.path, laid.transpose), shape, laid)

    turned = replace(layout, transpose=not layout.transpose)
    # Whether a matrix also fits the other way round depends on the number of cues in it.
    for laid in (layout, turned) if len(given) > 2 or 1 in given else (layout,):
        stack = arrange(table.values, shape, laid)
        if stack is None or ((is_picture or table.kind == "image") and len(stack) > 1):
            continue
        if is_picture and stack.shape[1:] != given[: len(shape)] and len(given) < len(shape):
            break
        is_one_in_many_rows = table.kind == "text" and len(stack) == len(shape) == 1
        if is_one_in_many_rows and given[bool(laid.transpose)] > 1:
            continue
        names = table.names(laid.transpose)[1]
        names = names if names and len(names) == math.prod(shape) else None
        return partial(as_stack, names=names, laid=laid), names and (wanted or names)
    fits_turned = not is_picture and arrange(table.values, shape, turned) is not None
    if table.kind == "text" or len(shape) < 2 or shape[2:] not in ((), (3,)) or fits_turned:
        hint = "; set labels aside with --label-column" * (table.kind == "text")
        if fits_turned and math.prod(shape) in given:
            option = "--no-transpose" if layout.transpose else "--transpose"
            hint += f"; if its cues lie the other way, add {option}"
        raise ValueError(
            f"{table.path} holds {times(given)} numbers, but a stored pattern has "
            f"{times(shape)}{hint}"
        )
    return None, None


def _resized(images: Array, table: Table, stored: Stored) -> Array:
    """Return images with the channels of the stored ones, and their size if they were resized."""
    shape, is_bipolar = stored.shape, stored.encoding.is_bipolar
    checked = [as_image((x + 1) / 2 if is_bipolar else x, str(table.path)) for x in images]
    if (size := checked[0].shape[:2]) != shape[:2] and not stored.note("resized", bool):
        raise ValueError(
            f"{table.path} is {times(size[::-1])}, but the stored images are "
            f"{times(shape[1::-1])}; store them with --size to have cues resized too"
        )
    dtype = FRACTIONS.common_dtype(checked[0].dtype, stored.encoding.dtype)
    resized = np.stack([prepare(image, shape, dtype) for image in checked])
    return 2 * resized - 1 if is_bipolar else resized


def _masks(table: Table, layout: Layout, stored: Stored, count: int, size: Shape | None) -> Mask:
    """Return where each cue is known; `size` is that of the cues, if they are to be resized."""
    shape, numbers = stored.shape, as_numbers(table.values, str(table.path))
    like_cues = replace(stored, notes={"columns": stored.columns, "resized": True})
    as_stack = _arrangement(table, layout, like_cues)[0] if size in (None, shape[:2]) else None
    if as_stack is None:
        masks = np.stack([prepare_mask(m, size or shape[:2], shape[:2]) for m in unstack(numbers)])
        masks = masks[..., None] if len(shape) == 3 else masks
    elif table.kind == "image":
        known = prepare_mask(numbers, numbers.shape[:2], numbers.shape[:2])
        masks = as_stack(np.broadcast_to(known.T, numbers.shape[::-1]).T)
    elif (wrong := ~np.isin(numbers, _MASK_VALUES)).any():
        raise ValueError(f"{table.path} holds {first_offender(numbers, wrong)}; a mask is 0 or 1")
    else:
        masks = as_stack(numbers) > 0
    if len(masks) not in (1, count):
        raise ValueError(f"{table.path} holds {len(masks)} masks, for {count} cues")
    return np.broadcast_to(masks, (count, *shape))
