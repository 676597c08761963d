"""Between the numbers in a file and the elements of a memory.

An array's dtype says what its values mean, as it does in Python. *Plain* numbers have no such
dtype: those of text, MATLAB's doubles, and integers other than levels. Storing fixes their scale,
and the plain numbers of every cue are on that scale.
"""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lattice_am.arrays import Array, Mask, Shape, as_numbers, first_offender
from lattice_am.datasets.formats import TABLES
from lattice_am.datasets.table import Table, is_whole
from lattice_am.encoding import (
    FRACTIONS,
    LEVEL_DTYPES,
    Encoding,
    beyond_the_ends,
    full_scale,
    holds_bits,
    holds_signs,
)
from lattice_am.errors import RecallWarning
from lattice_am.imaging import values as pixels

# Mapping to [0, 1] and back disturbs only the digits after these.
_DIGITS_KEPT = 14


@dataclass(frozen=True)
class Stored:
    """What a memory knows of its patterns, or of its targets.

    Attributes:
        encoding: What their values and axes mean.
        patterns: The stack, unless the memory was made from weights.
        notes: What `Patterns.notes` gave for them, or any JSON that a user put in its place.
        targets: The same for the targets, if results are no patterns.
        takes_reals: Whether the memory takes any finite numbers.
    """

    encoding: Encoding
    patterns: Array | None = None
    notes: Any = None
    targets: "Stored | None" = None
    takes_reals: bool = False

    @classmethod
    def of(cls, memory: Any) -> Self:
        """Collect it from a fitted memory."""
        own = cls(memory.encoding_, memory.patterns_, memory.notes, None, memory.takes_reals)
        if memory.targets_ is None and memory.patterns_ is not None:
            return own
        targets = cls(memory.target_encoding_, memory.targets_, own.note("targets", dict))
        return replace(own, targets=targets)

    def note(self, name: str, kind: type) -> Any:
        """Return one of the notes, or `None` if it is absent or of another type."""
        value = self.notes.get(name) if isinstance(self.notes, dict) else None
        return value if isinstance(value, kind) else None

    @property
    def columns(self) -> list[str] | None:
        """The name of each element, from a table's header or a frame's labels."""
        if (noted := self.note("columns", list)) or len(axes := self.encoding.labels) != 1:
            return noted and list(map(str, noted))
        return None if axes[0] is None else list(axes[0].to_flat_index().astype(str))

    @property
    def shape(self) -> Shape:
        """The shape of one pattern, with any axes of an element."""
        return self.encoding.shape if self.patterns is None else self.patterns.shape[1:]

    @property
    def white(self) -> int:
        """The number that stands for 1."""
        return (self.encoding.span or (0, 1))[1]


def is_plain(table: Table, *, with_floats: bool = False) -> bool:
    """Tell whether a file holds plain numbers; `with_floats`, those of any array count."""
    is_float = table.values.dtype.kind == "f"
    return pixels.is_plain(table.values) or (
        is_float and (with_floats or table.kind in ("text", "mat"))
    )


def fix_scale(
    stacks: list[Array],
    tables: list[Table],
    span: Sequence[float] | None,
    fractions: bool,
    reals: bool = False,
) -> tuple[list[Array], str | None]:
    """Bring the patterns of some files to one scale. Plain numbers are levels if all are whole.

    Returns:
        The stacks; and if plain numbers became levels, whether from `"floats"` or a `"table"`.
    """
    for stack, table in zip(stacks, tables, strict=True):
        as_numbers(stack, str(table.path))
        if span and (outside := (stack < span[0]) | (stack > span[1])).any():
            raise ValueError(f"{table.path} holds {first_offender(stack, outside)}; widen --range")
    if span:
        return [to_unit(stack, span) for stack in stacks], None
    # Floats beyond 1 are no fractions, so their dtype says nothing either.
    plain = [n for n, t in enumerate(tables) if is_plain(t, with_floats=t.values.max() > 1)]
    scaled, origin = list(stacks), None
    if all(is_whole(stacks[n]) for n in plain):
        whole = {n: stacks[n].astype(np.int64) for n in plain if stacks[n].dtype.kind == "f"}
        scaled = pixels.on_one_scale([whole.get(n, stack) for n, stack in enumerate(stacks)])
        if plain and scaled[plain[0]].dtype in LEVEL_DTYPES:
            are_tables = all(is_plain(tables[n]) for n in plain)
            origin = "table" if are_tables else "floats"
    for stack, table in zip(scaled, tables, strict=True) if fractions else ():
        if (is_infinite := np.isinf(stack)).any():
            raise ValueError(f"{table.path} holds {first_offender(stack, is_infinite)}; replace it")
        is_outside = stack.dtype not in LEVEL_DTYPES and beyond_the_ends(stack).any()
        if is_outside and not (reals or holds_signs(stack)):
            low, high = min(s.min() for s in stacks), max(s.max() for s in stacks)
            raise ValueError(
                f"{table.path} holds numbers outside [0, 1] that are not levels; say which stand "
                f"for 0 and 1, as in --range {low} {high}"
            )
    for dtype in LEVEL_DTYPES if fractions else ():
        # Zeros and ones must be seen to be two values before they are joined with another dtype.
        alike = [stack.ravel() for stack in scaled if stack.dtype == dtype]
        if 0 < len(alike) < len(scaled) and holds_bits(np.concatenate(alike)):
            scaled = [stack > 0 if stack.dtype == dtype else stack for stack in scaled]
    return scaled, origin


def to_unit(values: Array, span: Sequence[float]) -> Array:
    """Map numbers so that the two of `span` become 0 and 1."""
    low, high = span
    if not -np.inf < low < high < np.inf:
        raise ValueError(f"--range needs a lower number and then a higher; got {low:g} {high:g}")
    return np.asarray((values.astype(np.float64) - low) / (high - low))


def span_of_cues(table: Table, stored: Stored) -> Sequence[float] | None:
    """Return the numbers of a file that stand for 0 and 1, unless its dtype is to say so."""
    if is_plain(table, with_floats=stored.note("levels_from", str) == "floats"):
        return stored.encoding.span
    # A two-valued memory takes no levels, but the white of an image is still white.
    is_image = table.kind == "image" and not holds_bits(table.values)
    return (
        (0, full_scale(table.values.dtype)) if is_image and stored.encoding.is_two_valued else None
    )


def on_stored_scale(
    cues: Array, known: Mask | None, table: Table, stated: Sequence[float] | None, stored: Stored
) -> Array:
    """Return a stack of a file's cues as the memory takes them; `stated` is a `--range`."""
    encoding = stored.encoding
    if (span := stated or span_of_cues(table, stored)) is None:
        is_image = table.kind == "image" and cues.dtype in LEVEL_DTYPES
        if is_image and _is_pixels(stored):
            return FRACTIONS.convert(cues, encoding.dtype)
        return cues if known is None else np.where(known, cues, cues.dtype.type(0))
    unit = to_unit(cues, span) if known is None else np.where(known, to_unit(cues, span), 0)
    rows = unit.reshape(len(unit), -1)
    if stored.takes_reals and stored.note("levels_from", str) and not stated:
        # These numbers are on the scale of the stored table, so one beyond white is no mistake.
        encoding.takes_reals = True
    is_open = encoding.takes_reals and not stated
    if not (stated or is_open) and (outside := beyond_the_ends(rows)).any():
        cue, place = np.argwhere(outside)[0]
        raise ValueError(
            f"{table.where(cue, len(cues))} holds {cues[cue].flat[place]:g}, but the stored "
            f"patterns run from {span[0]} to {span[1]}; mend it, or give the cues' own --range"
        )
    if not stated and stored.white > 1 and not stored.note("levels_from", str):
        for cue in np.flatnonzero(rows.max(axis=1) <= 1 / stored.white).tolist():
            if not is_whole(rows[cue] * stored.white):
                raise ValueError(
                    f"{table.where(cue, len(cues))} may hold fractions or very dark levels; add "
                    f"--range 0 1 or --range 0 {stored.white}"
                )
    if not is_open:
        unit = _clipped(unit, 1, "of the cue lie outside the stored range" * bool(stated))
    return 2 * unit - 1 if encoding.is_bipolar else unit


def _is_pixels(stored: Stored) -> bool:
    """Tell whether a memory that takes numbers as they are was given black to white."""
    if stored.encoding.span or (patterns := stored.patterns) is None:
        return False
    return bool(0 <= patterns.min() <= patterns.max() <= full_scale(patterns.dtype))


def _clipped(values: Array, top: float, warning: str) -> Array:
    if warning and (outside := np.count_nonzero((values < 0) | (values > top))):
        warnings.warn(f"{outside} values {warning}", RecallWarning, stacklevel=2)
    return np.asarray(np.clip(values, 0, top))


def as_written(
    results: Array, cues: Table, stated: Sequence[float] | None, stored: Stored, suffix: str
) -> Array:
    """Return results in the numbers of the cues' file, or as pixels if the output is an image."""
    model, own, is_table = stored.targets or stored, span_of_cues(cues, stored), suffix in TABLES
    stated = stored.targets.note("range", list) if stored.targets else stated
    encoding, is_picture = model.encoding, cues.kind == "image" and not stored.targets
    if stated and (is_table or suffix in (".tif", ".tiff")):
        return _from_unit(results, stated, encoding)
    if encoding.is_two_valued and (is_picture or not is_table) and (own or stated):
        pixels = encoding.read(results)
        return FRACTIONS.convert(pixels, cues.values.dtype) if is_picture else pixels
    if not is_table and _is_pixels(model):
        warning = "lie beyond black or white; a .npy output keeps them"
        return _clipped(results, full_scale(encoding.dtype), warning).astype(encoding.dtype)
    if is_table and own and model.white > 1 and results.dtype.kind == "f":
        return _from_unit(results, (0, model.white), encoding)
    return results


def _from_unit(results: Array, span: Sequence[float], encoding: Encoding) -> Array:
    """Return a memory's results as the numbers between the two of `span`."""
    low, high = span
    unit = FRACTIONS.as_floats(encoding.read(results)) if encoding.span else results
    numbers = low + (high - low) * unit
    return np.round(numbers, _DIGITS_KEPT - math.ceil(math.log10(max(abs(low), abs(high)))))
