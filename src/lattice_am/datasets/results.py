"""Write a result for each cue, laid out as the cues were."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am.arrays import Array, as_numbers, is_pandas
from lattice_am.datasets.cues import Cues
from lattice_am.datasets.formats import DELIMITERS, SUFFIXES, TABLE_SUFFIXES, write_table
from lattice_am.datasets.patterns import in_order
from lattice_am.datasets.scales import from_unit, visible
from lattice_am.datasets.table import Table
from lattice_am.imaging.writing import require_suffix
from lattice_am.labels import is_numbered


def require_room(path: Path, cues: Cues) -> None:
    """Refuse, before any recall, an output that `write_results` could not write.

    Args:
        path: The output.
        cues: The cues whose results it is to hold.

    Raises:
        ValueError: If its suffix is unknown, or is an image's while there are several cues.
    """
    if require_suffix(path, SUFFIXES) not in TABLE_SUFFIXES and len(cues.values) > 1:
        raise ValueError(
            f"{cues.source.path} holds {len(cues.values)} patterns, and {path} could hold one; "
            f"write {', '.join(TABLE_SUFFIXES)}"
        )


def _keeps_layout(suffix: str, cues: Cues) -> bool:
    """Tell whether the output's format can be laid out as the file of cues is."""
    source = cues.source
    if cues.as_stack is None:
        return False
    if suffix in DELIMITERS:
        return source.kind == "text" or source.values.ndim == cues.values.ndim == 2
    return source.kind == "image" or suffix in TABLE_SUFFIXES


def _laid_out(stack: Array, cues: Cues) -> Array:
    """Put each result where its cue lay in the file."""
    assert cues.as_stack is not None
    values = np.empty(cues.source.values.shape, stack.dtype)
    if np.may_share_memory(view := cues.as_stack(values), values):
        view[...] = stack
    else:
        values.ravel()[cues.as_stack(np.arange(values.size).reshape(values.shape))] = stack
    return values


def write_results(path: Path, results: Any, cues: Cues) -> None:
    r"""Write results in the format that the suffix names, with the cues' header and labels.

    Args:
        path: An image or a table.
        results: A stack or a frame, or what `recall` gave for a single cue.
        cues: What they were recalled from.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> from lattice_am.datasets import Layout, Stored
        >>> with TemporaryDirectory() as folder:
        ...     _ = (path := Path(folder, "cues.csv")).write_text("name,a,b\np,0.25,1")
        ...     cues = Cues.read(path, Layout(), Stored())
        ...     write_results(path, 1 - cues.values, cues)
        ...     path.read_text().split()
        ['name,a,b', 'p,0.75,0']
    """
    source, targets, suffix = cues.source, cues.stored.targets, path.suffix.lower()
    columns = targets.note("columns", list) if targets else cues.columns
    stack = as_numbers(results, "the result", allow_nan=True)
    if is_pandas(results) and not is_numbered(results.axes[-1]):
        found, stack = list(map(str, results.axes[-1])), np.atleast_2d(stack)
        columns = found if targets else columns
        stack = in_order(stack, found, columns, path, transpose=False)
    model = targets or cues.stored
    whole = cues.values if model.patterns is None else model.patterns
    stack = stack[None] if stack.ndim < whole.ndim else stack
    span = targets.note("range", list) if targets else cues.span
    if span and suffix in (*TABLE_SUFFIXES, ".tif", ".tiff"):
        stack = from_unit(stack, span, model.holds_fractions)
    elif suffix not in TABLE_SUFFIXES:
        stack = visible(stack, model)

    if not targets and stack.shape == cues.values.shape and _keeps_layout(suffix, cues):
        write_table(path, replace(source, values=_laid_out(stack, cues)))
        return
    if suffix in DELIMITERS:
        stack = stack.reshape(len(stack), -1, order=model.note("order", str) or "C")
    elif len(stack) == 1:
        stack = stack[0]
    named = [column for column in source.labels.values() if len(column[1]) == len(cues.values)]
    write_table(path, Table(path, source.kind, stack, columns, dict(enumerate(named))))
