"""Cues as users hold them, checked against what is stored; and results, written the same way."""

from typing import Any

import numpy as np

from lattice_am import labels
from lattice_am.algebra.lattice import upright
from lattice_am.algebra.values import FRACTIONS, LEVEL_DTYPES, Notation, is_two_valued
from lattice_am.arrays import Array, Mask, Shape, as_numbers, is_pandas
from lattice_am.memories.patterns import TrainingSet, by_pattern, join_stacks


class Cues:
    """One cue or a batch, checked where it is known.

    Attributes:
        values: The cues, stacked. Unknown elements hold a valid placeholder.
        known: Which elements are known, with a mask for each cue, or `None` for all.
        is_batch: Whether the caller gave a stack, and so gets one back.
    """

    def __init__(self, data: TrainingSet, given: Any, known: Any) -> None:
        lattice, shape, self._data = data.lattice, data.shape, data
        self._given, self._axes = labels.match(
            given, data.axes.get("patterns", []), slice(-len(shape), None), "the cue"
        )
        values, hidden = _unmasked(self._given)
        stacks, self.is_batch = _stacks(values, shape + lattice.element_shape)
        self.known = self._mask(known, hidden, (sum(map(len, stacks)), *shape))
        if self.known is not None:
            # One is an element in every notation of [0, 1], and of most other lattices.
            one = np.ones(lattice.element_shape, np.int8)
            blank = one > 0 if lattice.contains(one) else lattice.bottom
            parts = zip(np.split(self.known, len(stacks)), stacks, strict=True)
            stacks = [lattice.carrier.where(mask, stack, blank) for mask, stack in parts]
        stack = stacks[0] if len(stacks) == 1 else join_stacks(lattice, stacks, "the cues")
        checked, self._notation = _interpret(data, stack if self.is_batch else stack[0])
        self.values = checked if self.is_batch else checked[None]

    def _mask(self, known: Any, hidden: Mask | None, full: Shape) -> Mask | None:
        """Return where `known` is true and a masked array hides nothing, in the shape `full`."""
        shown = None if hidden is None else np.asarray(~hidden.reshape(*full, -1).any(axis=-1))
        if known is None:
            return shown
        if is_pandas(known) and known.ndim >= len(full):
            known = by_pattern(known, self._given, "known")
        known = labels.align(known, self._axes, "known")
        mask = np.broadcast_to(
            _read_mask(known, full[1:], full if self.is_batch else full[1:]), full
        )
        return mask if shown is None else mask & shown

    def write(self, results: Array) -> Any:
        """Return a stack of results, or its only one, in the user's notation and labels."""
        data = self._data
        if "patterns" in data.arrays and data.targets is None:
            return self.write_cue(results)
        notation = self._notation if data.targets is None else data.target_notation
        return self._labelled(notation.write(results), data.axes.get("targets", []))

    def write_cue(self, states: Array) -> Any:
        """Return a stack of patterns, or its only one, as the cues were written."""
        return self._labelled(self._notation.write(states), self._axes)

    def _labelled(self, stack: Array, axes: labels.Axes) -> Any:
        given, result = self._given, stack if self.is_batch else stack[0, ...]
        if not is_pandas(given):
            return result
        rows = [given.index] * self.is_batch
        labelled = labels.attach(result, [*rows, *(axes or [None] * (stack.ndim - 1))])
        return labelled.rename(given.name) if result.ndim == given.ndim == 1 else labelled

    def compare(self) -> tuple[Any, Any]:
        """Tell whether each lies below some stored pattern, and whether above some."""
        lattice, patterns = self._data.lattice, self._data.patterns
        order, carrier = upright(lattice), lattice.carrier
        dtype = carrier.common_dtype(self.values.dtype, patterns.dtype)
        x = carrier.convert(carrier.snap(self.values, patterns), dtype)
        unknown = False if self.known is None else ~self.known
        axes, stored = tuple(range(1, 1 + len(self._data.shape))), carrier.convert(patterns, dtype)
        below, above = (
            np.any([(side.leq(x, pattern) | unknown).all(axes) for pattern in stored], axis=0)
            for side in (order, order.dual)
        )
        return (below, above) if self.is_batch else (bool(below[0]), bool(above[0]))


def _stacks(values: Any, shape: Shape) -> tuple[list[Array], bool]:
    """Return cues as stacks, apart if listed, as dtypes may differ; and whether a batch."""
    is_list = isinstance(values, list | tuple) and bool(values) and np.shape(values[0]) == shape
    parts = [as_numbers(v, "the cue", allow_nan=True) for v in (values if is_list else [values])]
    for part in parts:
        if part.shape != shape and (is_list or part.shape[1:] != shape):
            raise ValueError(
                f"the cue has shape {part.shape}, but this memory takes {shape}, or a batch of them"
            )
    is_batch = is_list or parts[0].shape != shape
    return [part[None] if part.shape == shape else part for part in parts], is_batch


def _unmasked(given: Any) -> tuple[Any, Mask | None]:
    """Take the masks off NumPy's masked arrays, and return which elements they hid."""
    is_list = isinstance(given, list | tuple)
    parts = given if is_list else [given]
    if not any(hasattr(part, "recordmask") for part in parts):
        return given, None
    bare = [part.data if hasattr(part, "recordmask") else part for part in parts]
    return bare if is_list else bare[0], np.array([np.ma.getmaskarray(p) for p in parts])


def _interpret(data: TrainingSet, cues: Array) -> tuple[Array, Notation]:
    """Read cues in the light of the stored patterns, and choose the notation of the results."""
    carrier, stored = data.lattice.carrier, data.notation
    if stored.is_bipolar and cues.dtype.kind in "if" and cues.size:
        return _bipolar(as_numbers(cues, "the cue"))
    values, notation = data.read(cues, "the cue")
    if carrier is FRACTIONS and cues.dtype in LEVEL_DTYPES and not data.is_literal:
        patterns = data.patterns
        if notation and patterns.dtype in LEVEL_DTYPES and not is_two_valued(patterns):
            # Among gray levels, this is a very dark one.
            return cues, Notation()
        if patterns.dtype == bool and not notation and cues.max(initial=0) <= 1:
            values, notation = cues > 0, Notation(cues.dtype)
    return values, stored if stored.is_bipolar else notation or stored


def _bipolar(cues: Array) -> tuple[Array, Notation]:
    notation = Notation(cues.dtype, is_bipolar=True)
    if (np.abs(cues) == 1).all():
        return cues > 0, notation
    if cues.max() == 1 and is_two_valued(cues):
        raise ValueError(
            "the patterns are -1 and +1, and the cue is 0 and 1; pass cue > 0 if its 0 means -1, "
            "or known=cue != 0 if it means unknown"
        )
    if np.abs(cues).max() > 1:
        raise ValueError("the patterns are -1 and +1, so a cue must lie in [-1, 1]; clip it")
    return (cues + 1.0) / 2, notation


def _read_mask(known: Any, shape: Shape, cues_shape: Shape) -> Mask:
    mask = as_numbers(known, "known")
    if mask.dtype != bool:
        values = set(np.unique(mask).tolist())
        if not (values <= {0, 1} or values <= {0, 255} or values <= {0, 65535}):
            raise ValueError(
                "known must be true or false for each element; compare it, as in m > 0"
            )
        mask = mask != 0
    exact = (shape, cues_shape)
    if len(shape) == 3 and mask.shape not in exact and mask.shape in (shape[:2], cues_shape[:-1]):
        mask = mask[..., None]
    try:
        return np.broadcast_to(mask, cues_shape)
    except ValueError:
        raise ValueError(
            f"known has shape {np.shape(known)}, which does not fit cues of shape {cues_shape}"
        ) from None
