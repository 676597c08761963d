"""Cues from a file, prepared as the stored patterns were."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from lattice_am import labels
from lattice_am.algebra.values import FRACTIONS
from lattice_am.arrays import Array, Mask, Shape, as_numbers
from lattice_am.datasets.formats import read_tables
from lattice_am.datasets.patterns import in_order, stack_of
from lattice_am.datasets.scales import Stored, on_stored_scale
from lattice_am.datasets.table import Layout, Table, arrange, times
from lattice_am.imaging.collection import prepare, prepare_mask, unstack
from lattice_am.imaging.values import as_image

_Arrangement: TypeAlias = Callable[[Array], Any]


@dataclass(frozen=True)
class Cues:
    """A batch of cues.

    Attributes:
        values: The stack, with the shape and on the scale of the stored patterns.
        known: Which of its elements are known, or `None` for all.
        source: The file's own contents.
        stored: What they were prepared to match.
        as_stack: Sees an array of the file's shape as a stack of cues, unless they were resized.
        columns: The names of the elements.
        span: The numbers of the file that became 0 and 1, if it was rescaled.
    """

    values: Array
    known: Mask | None
    source: Table
    stored: Stored
    as_stack: _Arrangement | None
    columns: list[str] | None
    span: Sequence[float] | None

    @classmethod
    def read(
        cls,
        path: Path,
        layout: Layout,
        stored: Stored,
        *,
        frame: int | None = None,
        known: Path | None = None,
    ) -> Self:
        """Read a file of cues. An empty cell of a table is unknown.

        Args:
            path: An image, or a table of any number of cues.
            layout: What the file cannot say of itself.
            stored: The patterns that the cues must match.
            frame: Which frame of an image of several to take.
            known: A file that is white, or 1, where the cues are known.

        Returns:
            The cues, with what `write_results` needs to lay results out in the same way.
        """
        table = _one_table(path, layout, stored, frame)
        as_stack, columns = _arrangement(table, layout, stored)
        numbers, span = table.values, layout.range or stored.note("range", list)
        if has_gaps := (gaps := numbers != numbers).any():
            if gaps.all():
                raise ValueError(f"{path} holds no numbers")
            numbers = np.where(gaps, np.nanmin(numbers), numbers)
        numbers, span = on_stored_scale(numbers, table, span, stored)
        given = (as_stack or unstack)(numbers)
        values = given if as_stack else _resized(given, table, stored)
        size = given.shape[1:3]
        mask = None if known is None else _read_mask(known, layout, values, size, columns)
        if has_gaps:
            if as_stack is None:
                raise ValueError(f"{path} holds NaN; mark what is missing with --known")
            mask = ~as_stack(gaps) & (True if mask is None else mask)
        return cls(values, mask, table, stored, as_stack, columns, span)

    def labelled(self) -> tuple[Any, Any]:
        """Put the cues in the form that a memory's `recall` takes.

        Returns:
            The cues, and the mask for `known=`. They are frames if a header named their elements.
        """
        pair: tuple[Any, Any] = self.values, self.known
        if self.columns and self.values.ndim == 2:
            cues, known = (a if a is None else labels.attach(a, [self.columns]) for a in pair)
        else:
            cues, known = (a if a is None or len(a) > 1 else a[0] for a in pair)
        return cues, known


def _one_table(path: Path, layout: Layout, stored: Stored, frame: int | None) -> Table:
    size = None if stored.patterns is None else stored.patterns[0].size
    tables = read_tables(path, layout, size)
    if (frame is None and len(tables) > 1) or not 0 <= (frame or 0) < len(tables):
        raise ValueError(f"{path} has {len(tables)} frames; choose one with --frame, from 0")
    table, noted = tables[frame or 0], stored.note("label_columns", list)
    is_too_wide = table.kind == "text" and size and table.values.shape[1] > size
    if is_too_wide and noted and layout.label_column is None:
        return _one_table(path, replace(layout, label_column=list(map(str, noted))), stored, frame)
    return table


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
    if stored.patterns is None:
        return partial(stack_of, table, layout, is_alone=False), table.names(layout.transpose)[1]
    shape, wanted = stored.patterns.shape[1:], stored.note("columns", list)
    order = "F" if "F" in (layout.order, stored.note("order", str)) else layout.order
    prefers_columns = layout.transpose or bool(stored.note("transpose", bool))
    is_picture = _is_picture(table, shape, stored) and not prefers_columns

    def as_stack(array: Array, names: list[str] | None, transpose: bool) -> Array | None:
        ordered = in_order(array, names, wanted, table.path, transpose)
        return arrange(ordered, shape, order, transpose)

    for transpose in (prefers_columns, not prefers_columns):
        stack = arrange(table.values, shape, order, transpose)
        if stack is None or ((is_picture or table.kind == "image") and len(stack) > 1):
            continue
        if is_picture and stack.shape[1:] != table.values.shape[: len(shape)]:
            break
        names = table.names(transpose)[1]
        names = names if names and len(names) == math.prod(shape) else None
        return partial(as_stack, names=names, transpose=transpose), names and (wanted or names)
    if table.kind == "text" or len(shape) < 2 or shape[2:] not in ((), (3,)):
        raise ValueError(
            f"{table.path} holds {times(table.values.shape)} numbers, but a stored pattern has "
            f"{times(shape)}" + "; set labels aside with --label-column" * (table.kind == "text")
        )
    return None, None


def _resized(images: Array, table: Table, stored: Stored) -> Array:
    """Return images with the channels of the stored ones, and their size if they were resized."""
    assert stored.patterns is not None
    shape = stored.patterns.shape[1:]
    checked = [as_image(image, str(table.path)) for image in images]
    if (size := checked[0].shape[:2]) != shape[:2] and not stored.note("resized", bool):
        raise ValueError(
            f"{table.path} is {times(size[::-1])}, but the stored images are "
            f"{times(shape[1::-1])}; store them with --size to have cues resized too"
        )
    dtype = FRACTIONS.common_dtype(checked[0].dtype, stored.patterns.dtype)
    return np.stack([prepare(image, shape, dtype) for image in checked])


def _read_mask(
    path: Path, layout: Layout, cues: Array, given_size: Shape, columns: list[str] | None
) -> Mask:
    """Return where each cue is known, from one mask for all or one for each."""
    shared = Layout(decimal=layout.decimal, transpose=layout.transpose, order=layout.order)
    like_cues = Stored(cues, {"columns": columns, "resized": True})
    table = _one_table(path, shared, like_cues, None)
    numbers = as_numbers(table.values, str(path))
    as_stack = _arrangement(table, shared, like_cues)[0] if given_size == cues.shape[1:3] else None
    if as_stack is None or (table.kind == "image" and cues.ndim > 2):
        masks = np.stack([prepare_mask(m, given_size, cues.shape[1:3]) for m in unstack(numbers)])
        masks = masks[..., None] if cues.ndim == 4 else masks
    else:
        masks = as_stack(numbers) > max(numbers.max(), 1) / 2
    if len(masks) not in (1, len(cues)):
        raise ValueError(f"{path} holds {len(masks)} masks, for {len(cues)} cues")
    return np.broadcast_to(masks, cues.shape)
