"""Cues from a file, read as the stored patterns were, and their results, laid out as they are."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from lattice_am.arrays import Array, Mask, Shape, as_numbers, first_offender
from lattice_am.datasets import scales
from lattice_am.datasets.cells import report
from lattice_am.datasets.formats import DELIMITERS, SUFFIXES, TABLES, read_tables, write_table
from lattice_am.datasets.patterns import stack_of
from lattice_am.datasets.scales import Stored
from lattice_am.datasets.table import Expected, Layout, Table, arrange, matching, paired, times
from lattice_am.encoding import FRACTIONS
from lattice_am.imaging.collection import prepare, prepare_mask, unstack
from lattice_am.imaging.values import as_image
from lattice_am.imaging.writing import require_suffix
from lattice_am.lattice.unit_interval import INTERVAL

_Arrangement: TypeAlias = Callable[[Array], Any]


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
        is_mapped = self.range or scales.span_of_cues(self.source, stored)
        if stored.encoding.dtype.kind == "f" or not (is_mapped or scales.is_plain(self.source)):
            return method(values, known=known)
        with np.errstate(invalid="ignore"):
            whole = np.rint(values * stored.white).astype(stored.encoding.dtype)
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

    def require_room(self, path: Path) -> None:
        """Refuse, before any recall, an output that `write_results` could not write."""
        if require_suffix(path, SUFFIXES) not in TABLES and len(self.values) > 1:
            raise ValueError(
                f"{self.source.path} holds {len(self.values)} patterns, and {path} could hold one; "
                f"write {', '.join(TABLES)}"
            )

    def write_results(self, path: Path, results: Array) -> list[str]:
        """Write a stack in the format that the suffix names, with the cues' header and labels.

        Returns:
            The cues' remarks, and one on their labels if that format holds none.
        """
        source, targets, suffix = self.source, self.stored.targets, path.suffix.lower()
        stack = scales.as_written(results, source, self.range, self.stored, suffix)
        is_rows = source.kind == "text" or source.values.ndim == stack.ndim == 2
        can_hold = is_rows if suffix in DELIMITERS else suffix in TABLES or source.kind == "image"
        if self.as_stack and can_hold and not targets and stack.shape == self.values.shape:
            table = replace(source, values=_laid_out(stack, source.values.shape, self.as_stack))
        else:
            order: Any = (targets or self.stored).note("order", str) or "C"
            stack = stack.reshape(len(stack), -1, order=order) if suffix in DELIMITERS else stack
            named = [column for column in source.labels.values() if len(column[1]) == len(stack)]
            values = stack[0] if len(stack) == 1 else stack
            columns = targets.columns if targets else self.columns
            table = Table(path, source.kind, values, columns, dict(enumerate(named)))
        write_table(path, table)
        lost = [f"the label column {name!r}" for name in source.label_columns]
        return self.remarks + report(source.path, () if suffix in DELIMITERS else lost)


def _laid_out(stack: Array, shape: Shape, as_stack: _Arrangement) -> Array:
    """Put each result where its cue lay in a file of this shape."""
    values = np.empty(shape, stack.dtype)
    if np.may_share_memory(view := as_stack(values), values):
        view[...] = stack
    else:
        values.ravel()[as_stack(np.arange(values.size).reshape(shape))] = stack
    return values


def read_originals(path: Path, layout: Layout, frame: int | None = None) -> CueFile:
    """Read a file as if to store it, so that its patterns can be damaged and written as cues."""
    table = _one_table(path, layout, Expected(), frame)
    as_stack = partial(stack_of, table, layout, is_alone=False)
    (values,), _ = scales.fix_scale([as_stack(table.values)], [table], layout.range, True)
    stored = Stored(INTERVAL.encoding.fit(values), values)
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
    is_first = layout.channel_axis == "auto" and stored.note("channels_first", bool)
    layout = replace(
        layout,
        range=layout.range or stored.note("range", list),
        order="F" if stored.note("order", str) == "F" else layout.order,
        transpose=stored.note("transpose", bool) if layout.transpose is None else layout.transpose,
        channel_axis=0 if is_first else layout.channel_axis,
    )
    labels = list(map(str, stored.note("label_columns", list) or ()))
    expected = Expected(math.prod(stored.shape), stored.columns or (), labels, has_gaps=True)
    table = _one_table(path, layout, expected, frame)
    as_stack, columns = _arrangement(table, layout, stored)
    given = as_stack(table.values) if as_stack else unstack(table.values, layout.channel_axis)
    remarks, mask = report(path, table.set_aside), None
    if known is not None:
        own = replace(layout, label_column=None, variable=None, header=None)
        like_cues = replace(stored, notes={"columns": columns or stored.columns, "resized": True})
        masks = _one_table(known, own, Expected(expected.size, like_cues.columns or ()), None)
        remarks += report(known, masks.set_aside)
        mask = _masks(masks, table, layout, like_cues, given.shape)
    if (gaps := given != given).any():
        if as_stack is None:
            raise ValueError(f"{path} holds NaN; mark what is missing with --known")
        mask = ~gaps if mask is None else mask & ~gaps
        if len(empty := np.flatnonzero(gaps.reshape(len(gaps), -1).all(axis=1))):
            others = f", and so are {len(empty) - 1} more" * (len(empty) > 1)
            remarks += [f"{table.where(empty[0], len(gaps))} is a cue with nothing known{others}"]
    values = scales.on_stored_scale(given, mask if as_stack else None, table, layout.range, stored)
    values = values if as_stack else _resized(values, table, stored)
    return CueFile(values, mask, table, stored, as_stack, columns, layout.range, remarks)


def _one_table(path: Path, layout: Layout, expected: Expected, frame: int | None) -> Table:
    tables = read_tables(path, layout, expected)
    if (frame is None and len(tables) > 1) or not 0 <= (frame or 0) < len(tables):
        raise ValueError(f"{path} has {len(tables)} frames; choose one with --frame, from 0")
    return tables[frame or 0]


def _arrangement(
    table: Table, layout: Layout, stored: Stored
) -> tuple[_Arrangement | None, list[str] | None]:
    """Return how the file's numbers make a stack of cues, and the names of a cue's elements.

    A matrix is never turned to fit, since whether it then fits depends on the number of cues in it.
    For a memory of images, an array that fits neither way is an image to resize.
    """
    shape, given, is_text = stored.shape, table.values.shape, table.kind == "text"
    is_gray = given == (given[0],) * 2 and stored.note("resized", bool)
    is_picture = table.kind == "npy" and (is_gray or (given[2:] == (3,) and given[1:] != shape))
    is_one = table.kind == "image" or (is_picture and len(shape) > 1 and not layout.transpose)
    turned = replace(layout, transpose=not layout.transpose)
    for laid in (layout, turned) if len(given) > 2 or 1 in given else (layout,):
        if (stack := arrange(table.values, shape, laid)) is None or (is_one and len(stack) > 1):
            continue
        # Each row of text is a cue, unless the rows are those of an image.
        if not is_text or len(shape) > 1 or len(stack) == given[bool(laid.transpose)]:
            names = table.names(laid.transpose)[1]
            names = names if names and len(names) == math.prod(shape) else None
            order = matching(names, stored.columns, str(table.path))
            index = (order,) if laid.transpose else (..., order)
            return lambda a: arrange(a[index], shape, laid), names and (stored.columns or names)  # noqa: B023
    fits_turned = not is_one and arrange(table.values, shape, turned) is not None
    if not (is_text or fits_turned) and len(shape) > 1 and shape[2:] in ((), (3,)):
        return None, None
    hint = "; set labels aside with --label-column" * is_text
    if fits_turned and math.prod(shape) in given:
        hint += f"; if its cues lie the other way, add --{'no-' * (not turned.transpose)}transpose"
    raise ValueError(
        f"{table.path} holds {times(given)} numbers, but a stored pattern has {times(shape)}{hint}"
    )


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


def _masks(table: Table, cues: Table, layout: Layout, stored: Stored, given: Shape) -> Mask:
    """Return where each cue is known; `given` is the shape of their stack before any resizing."""
    shape, path, numbers = stored.shape, str(table.path), as_numbers(table.values, str(table.path))
    as_stack = _arrangement(table, layout, stored)[0] if given[1:3] == shape[:2] else None
    (rows, names), (cue_rows, cue_names) = (t.names(layout.transpose) for t in (table, cues))
    if as_stack is None:
        masks = np.stack([prepare_mask(mask, given[1:3], shape[:2]) for mask in unstack(numbers)])
        masks = masks[..., None] if len(shape) == 3 else masks
    elif table.kind == "image":
        known = prepare_mask(numbers, numbers.shape[:2], numbers.shape[:2])
        masks = as_stack(np.broadcast_to(known.T, numbers.shape[::-1]).T)
    elif (wrong := ~np.isin(numbers, (0, 1, 255, 65535))).any():
        raise ValueError(f"{path} holds {first_offender(numbers, wrong)}; a mask is 0 or 1")
    elif not names and len(shape) == 1 and matching(cue_names, stored.columns, path) != slice(None):
        raise ValueError(f"the cues' columns are not in the stored order; give {path} a header")
    else:
        masks = as_stack(numbers) > 0
    if len(masks) not in (1, given[0]):
        raise ValueError(f"{path} holds {len(masks)} masks, for {given[0]} cues")
    masks = masks[paired(rows, cue_rows, path)] if len(masks) == len(rows or ()) > 1 else masks
    return np.broadcast_to(masks, (given[0], *shape))
