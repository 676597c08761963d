"""The cues of one call: how many they are, where they are known, and their labels."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lattice_am.arrays import Array, Mask, Shape, as_numbers, is_pandas, unmasked
from lattice_am.encoding import Encoding, labels
from lattice_am.rules.patterns import TrainingSet, by_pattern


class Group(NamedTuple):
    """The cues of a batch whose elements have one dtype, and their places in it."""

    places: Any
    cues: Array


class Batch:
    """One cue or several, each read by the memory's encoding as if it were alone.

    Attributes:
        groups: The cues as elements. Unknown ones hold a valid placeholder.
        known: Which elements are known, with a mask for each cue, or `None` for all.
        is_stack: Whether the caller gave a stack, and so gets one back.
    """

    def __init__(self, data: TrainingSet, given: Any, known: Any) -> None:
        lattice, encoding, self._data = data.lattice, data.encoding, data
        self._given, self._axes = labels.match(
            given, encoding.labels, slice(-len(data.shape), None), "the cue"
        )
        values, hidden = unmasked(self._given)
        stacks, self.is_stack = _stacks(values, data.shape + lattice.element_shape)
        self.known = self._mask(known, hidden, (sum(map(len, stacks)), *data.shape))
        if self.known is not None:
            # One is an element in every notation of [0, 1], and of most other lattices.
            one = np.ones(lattice.element_shape, np.int8)
            blank = one > 0 if lattice.contains(one) else lattice.bottom
            parts = zip(np.split(self.known, len(stacks)), stacks, strict=True)
            stacks = [lattice.encoding.where(mask, stack, blank) for mask, stack in parts]
        self._written: Array | None = None
        if len({stack.dtype for stack in stacks}) == 1:
            self._written = stack = np.concatenate(stacks) if len(stacks) > 1 else stacks[0]
            self.groups = _groups(encoding, stack, self.is_stack)
        else:
            read = [encoding.read(stack[0], f"cue {n}") for n, stack in enumerate(stacks)]
            places: dict[Any, list[int]] = {}
            for place, cue in enumerate(read):
                places.setdefault(cue.dtype, []).append(place)
            self.groups = [Group(p, np.stack([read[n] for n in p])) for p in places.values()]

    def map(
        self,
        function: Callable[[Array, Mask | None], Array],
        join: Callable[[Sequence[Array]], Array] = np.concatenate,
        at_once: int = sys.maxsize,
    ) -> Array:
        """Return `function(cues, known)`, a row for each cue, of at most `at_once` at a time."""
        parts = []
        for places, cues in self.groups:
            known = None if self.known is None else self.known[places]
            for block in (slice(i, i + at_once) for i in range(0, len(cues) or 1, at_once)):
                parts.append(function(cues[block], None if known is None else known[block]))
        rows = parts[0] if len(parts) == 1 else join(parts)
        if len(self.groups) == 1:
            return rows
        return rows[np.argsort(np.concatenate([p for p, _ in self.groups]), kind="stable")]

    def _mask(self, known: Any, hidden: Mask | None, full: Shape) -> Mask | None:
        """Return where `known` is true and the cues hide nothing, in the shape `full`."""
        shown = None if hidden is None else np.asarray(~hidden.reshape(*full, -1).any(axis=-1))
        if known is None:
            return shown
        if is_pandas(known) and known.ndim >= len(full):
            known = by_pattern(known, self._given, "known")
        known = labels.align(known, self._axes, "known")
        mask = _read_mask(known, self._data.encoding, full if self.is_stack else full[1:])
        mask = np.broadcast_to(mask, full)
        return mask if shown is None else mask & shown

    def write(self, results: Array) -> Any:
        """Return a stack of results, or its only one, in the user's notation and labels."""
        data = self._data
        if data.targets is not None:
            written = data.target_encoding.write(results)
        elif "patterns" in data.arrays:
            return self.write_cue(results)
        else:
            written = data.encoding.write(results, self._written)
        return self._labelled(written, data.axes.get("targets", []))

    def write_cue(self, states: Array) -> Any:
        """Return a stack of patterns, or its only one, as the cues were written."""
        return self._labelled(self._data.encoding.write(states, self._written), self._axes)

    def _labelled(self, stack: Array, axes: labels.Axes) -> Any:
        given, result = self._given, stack if self.is_stack else stack[0, ...]
        if not is_pandas(given):
            return result
        rows = [given.index] * self.is_stack
        labelled = labels.attach(result, [*rows, *(axes or [None] * (stack.ndim - 1))])
        return labelled.rename(given.name) if result.ndim == given.ndim == 1 else labelled


def _groups(encoding: Encoding, stack: Array, is_stack: bool) -> list[Group]:
    """Read cues of one dtype. Those of only −1 and +1 are booleans, also beside gray ones."""
    cues = encoding.read(stack, "the cue") if is_stack else encoding.read(stack[0], "the cue")[None]
    if encoding.is_bipolar and cues.dtype != bool:
        is_signs = (np.abs(stack) == 1).reshape(len(stack), -1).all(axis=1)
        if is_signs.any():
            signs, others = np.flatnonzero(is_signs), np.flatnonzero(~is_signs)
            return [Group(signs, stack[signs] > 0), Group(others, cues[others])]
    return [Group(slice(None), cues)]


def _stacks(values: Any, shape: Shape) -> tuple[list[Array], bool]:
    """Return cues as stacks, apart if listed, as dtypes may differ; and whether a batch."""
    is_list = isinstance(values, list | tuple) and bool(values) and np.shape(values[0]) == shape
    parts = [as_numbers(v, "the cue", allow_nan=True) for v in (values if is_list else [values])]
    for part in parts:
        if part.shape != shape and (is_list or part.shape[1:] != shape):
            raise ValueError(
                f"the cue has shape {part.shape}, but this memory takes {shape}, or a batch of them"
            )
    is_stack = is_list or parts[0].shape != shape
    return [part[None] if part.shape == shape else part for part in parts], is_stack


def _read_mask(known: Any, encoding: Encoding, cues_shape: Shape) -> Mask:
    mask, shape = as_numbers(known, "known"), encoding.shape
    if mask.dtype != bool:
        values = set(np.unique(mask).tolist())
        if not (values <= {0, 1} or values <= {0, 255} or values <= {0, 65535}):
            raise ValueError(
                "known must be true or false for each element; compare it, as in m > 0"
            )
        mask = mask != 0
    # Broadcasting repeats a mask of pixels over channels that come first, but not over the last.
    lacks_last = mask.shape in {shape[:2], cues_shape[:-1]} - {shape, cues_shape}
    if len(shape) == 3 and lacks_last and (shape[1:] != shape[:2] or encoding.channel_axis):
        mask = mask[..., None]
    try:
        return np.broadcast_to(mask, cues_shape)
    except ValueError:
        raise ValueError(
            f"known has shape {np.shape(known)}, which does not fit cues of shape {cues_shape}"
        ) from None
