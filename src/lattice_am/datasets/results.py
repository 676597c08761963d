"""Write a result for each cue, laid out as the cues were."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from lattice_am.algebra.values import FRACTIONS
from lattice_am.arrays import Array
from lattice_am.datasets.cues import CueFile
from lattice_am.datasets.formats import DELIMITERS, SUFFIXES, TABLE_SUFFIXES, write_table
from lattice_am.datasets.rows import report
from lattice_am.datasets.scales import from_unit, span_of_cues, visible
from lattice_am.datasets.table import Table
from lattice_am.imaging.writing import require_suffix


def require_room(path: Path, cues: CueFile) -> None:
    """Refuse, before any recall, an output that `write_results` could not write."""
    if require_suffix(path, SUFFIXES) not in TABLE_SUFFIXES and len(cues.values) > 1:
        raise ValueError(
            f"{cues.source.path} holds {len(cues.values)} patterns, and {path} could hold one; "
            f"write {', '.join(TABLE_SUFFIXES)}"
        )


def _keeps_layout(suffix: str, cues: CueFile) -> bool:
    """Tell whether the output's format can be laid out as the file of cues is."""
    source = cues.source
    if cues.as_stack is None:
        return False
    if suffix in DELIMITERS:
        return source.kind == "text" or source.values.ndim == cues.values.ndim == 2
    return source.kind == "image" or suffix in TABLE_SUFFIXES


def _laid_out(stack: Array, cues: CueFile) -> Array:
    """Put each result where its cue lay in the file."""
    assert cues.as_stack is not None
    values = np.empty(cues.source.values.shape, stack.dtype)
    if np.may_share_memory(view := cues.as_stack(values), values):
        view[...] = stack
    else:
        values.ravel()[cues.as_stack(np.arange(values.size).reshape(values.shape))] = stack
    return values


def _as_written(results: Array, suffix: str, cues: CueFile) -> Array:
    """Return results in the numbers that the output is to hold."""
    source, stored = cues.source, cues.stored
    model, own = stored.targets or stored, span_of_cues(source, stored)
    stated = stored.targets.note("range", list) if stored.targets else cues.range
    if stated and suffix in (*TABLE_SUFFIXES, ".tif", ".tiff"):
        return from_unit(results, stated, model.encoding)
    is_picture = source.kind == "image" and not stored.targets
    wants_pixels = is_picture or suffix not in TABLE_SUFFIXES
    if model.encoding.is_two_valued and wants_pixels and (own or stated):
        pixels = model.encoding.read(results)
        return FRACTIONS.convert(pixels, source.values.dtype) if is_picture else pixels
    if suffix not in TABLE_SUFFIXES:
        return visible(results, model)
    is_fractions = model.white > 1 and results.dtype.kind == "f"
    if is_fractions and own:
        return from_unit(results, (0, model.white), model.encoding)
    return results


def write_results(path: Path, results: Array, cues: CueFile) -> list[str]:
    """Write a stack in the format that the suffix names, with the cues' header and labels.

    Returns:
        The cues' remarks, and one on their labels if that format holds none.
    """
    source, targets, suffix = cues.source, cues.stored.targets, path.suffix.lower()
    model, stack = targets or cues.stored, _as_written(results, suffix, cues)
    columns = targets.columns if targets else cues.columns
    lost = [f"the label column {name or n!r}" for n, (name, _) in source.labels.items()]
    remarks = cues.remarks + report(source.path, () if suffix in DELIMITERS else lost)
    if not targets and stack.shape == cues.values.shape and _keeps_layout(suffix, cues):
        write_table(path, replace(source, values=_laid_out(stack, cues)))
        return remarks
    if suffix in DELIMITERS:
        stack = stack.reshape(len(stack), -1, order=model.note("order", str) or "C")
    elif len(stack) == 1:
        stack = stack[0]
    named = [column for column in source.labels.values() if len(column[1]) == len(cues.values)]
    write_table(path, Table(path, source.kind, stack, columns, dict(enumerate(named))))
    return remarks
