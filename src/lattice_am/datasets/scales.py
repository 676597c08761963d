"""Between the numbers in a file and the scale of the stored patterns."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from lattice_am.algebra.values import FRACTIONS, LEVEL_DTYPES, full_scale, holds_bits, is_two_valued
from lattice_am.arrays import Array
from lattice_am.datasets.table import Table
from lattice_am.errors import RecallWarning
from lattice_am.imaging.values import as_pixels, is_plain, on_one_scale

# Mapping to [0, 1] and back disturbs only the digits after these.
_DIGITS_KEPT = 14


@dataclass(frozen=True)
class Stored:
    """What cues are prepared to match.

    Attributes:
        patterns: The stored patterns, or `None` to take cues as they come.
        notes: What `Patterns.notes` gave for them, or any JSON that a user put in its place.
        holds_fractions: Whether the memory's elements lie in [0, 1].
        targets: The same for their targets, if the memory is heteroassociative.
    """

    patterns: Array | None = None
    notes: Any = None
    holds_fractions: bool = True
    targets: "Stored | None" = None

    @classmethod
    def of(cls, memory: Any) -> Self:
        """Collect what a fitted memory knows of its patterns.

        Args:
            memory: The memory.

        Returns:
            What its cues and its results must match.
        """
        own = cls(memory.patterns_, memory.notes, memory.holds_fractions)
        if memory.targets_ is None:
            return own
        targets = cls(memory.targets_, own.note("targets", dict), memory.holds_fractions)
        return replace(own, targets=targets)

    def note(self, name: str, kind: type) -> Any:
        """Look up one of the notes, which may have been written by anybody.

        Args:
            name: The note's key.
            kind: The type that it should have.

        Returns:
            The note, or `None` if it is absent or of another type.
        """
        value = self.notes.get(name) if isinstance(self.notes, dict) else None
        return value if isinstance(value, kind) else None


def whole(values: Array, kind: str) -> Array:
    """Return floats as integers if they are whole, and would not be fractions as they are."""
    if values.dtype.kind != "f" or not (np.abs(values) < 2**53).all():
        return values
    is_count = (kind == "text" or values.max() > 1) and (values == np.rint(values)).all()
    return values.astype(np.int64) if is_count else values


def require_fractions(values: Array, path: Path, company: Sequence[Array]) -> None:
    """Refuse numbers that are not elements of [0, 1], with the range that they and others span."""
    try:
        as_pixels(values, str(path))
    except ValueError:
        low, high = min(part.min() for part in company), max(part.max() for part in company)
        if not np.isfinite([low, high]).all():
            raise
        raise ValueError(
            f"{path} holds numbers outside [0, 1] that are not levels; say which stand for 0 and "
            f"1, as in --range {low} {high}"
        ) from None


def to_unit(values: Array, span: Sequence[float]) -> Array:
    """Map numbers so that the two of `span` become 0 and 1."""
    low, high = span
    if not -np.inf < low < high < np.inf:
        raise ValueError(f"--range needs a lower number and then a higher; got {low:g} {high:g}")
    return np.asarray((values.astype(np.float64) - low) / (high - low))


def on_stored_scale(
    values: Array, table: Table, span: Sequence[float] | None, stored: Stored
) -> tuple[Array, Sequence[float] | None]:
    """Return numbers on the stored scale, and those that became 0 and 1 if they were mapped."""
    if span is not None:
        return _clipped(to_unit(values, span), 1, "of the cue lie outside the stored range"), span
    values, patterns = whole(values, table.kind), stored.patterns
    if patterns is None:
        require_fractions(scaled := on_one_scale([values])[0], table.path, [values])
        return scaled, None
    if has_levels := patterns.dtype in LEVEL_DTYPES and not holds_bits(patterns):
        white = full_scale(patterns.dtype)
        is_level = is_plain(values) and 0 <= values.min() <= values.max() <= white
        if is_level and (values.max() > 1 or not is_two_valued(patterns)):
            return values.astype(patterns.dtype), None
        if stored.holds_fractions and values.max() > full_scale(values.dtype):
            return on_stored_scale(values, table, (0, white), stored)
    if stored.holds_fractions:
        return on_one_scale([values])[0], None
    # Any other memory takes numbers as they are, but the white of an image is still white.
    is_unit = patterns.dtype.kind in "bf" and 0 <= patterns.min() <= patterns.max() <= 1
    if table.kind == "image" and values.dtype in LEVEL_DTYPES and (has_levels or is_unit):
        values = FRACTIONS.convert(values, patterns.dtype)
    return values, None


def _clipped(values: Array, top: float, what: str) -> Array:
    if outside := np.count_nonzero((values < 0) | (values > top)):
        warnings.warn(f"{outside} values {what}", RecallWarning, stacklevel=2)
    return np.asarray(np.clip(values, 0, top))


def from_unit(results: Array, span: Sequence[float], holds_fractions: bool) -> Array:
    """Undo `to_unit`."""
    low, high = span
    numbers = low + (high - low) * (FRACTIONS.as_floats(results) if holds_fractions else results)
    return np.round(numbers, _DIGITS_KEPT - math.ceil(math.log10(max(abs(low), abs(high)))))


def visible(results: Array, model: Stored) -> Array:
    """Return results between black and white, if the memory's numbers can go beyond them."""
    patterns = model.patterns
    if model.holds_fractions or patterns is None:
        return results
    white = full_scale(patterns.dtype)
    if not 0 <= patterns.min() <= patterns.max() <= white:
        return results
    clipped = _clipped(results, white, "lie beyond black or white; a .npy output keeps them")
    return clipped.astype(patterns.dtype)
