"""Patterns as users hold them, checked and brought to one form."""

import math
from collections.abc import Iterable, Mapping, Set
from functools import cached_property, reduce
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra, Lattice
from lattice_am.arrays import Array, ChannelAxis, Mask, as_numbers, is_pandas
from lattice_am.encoding import Encoding, labels
from lattice_am.lattice.base import upright

# A stack of patterns that is this tall and wide, and 3 or 4 deep, is more likely a photograph.
_PHOTOGRAPH_SIDE = 8
_STACK_ADVICE = {
    "X": "for a single one, pass [pattern]",
    "Y": "for a single one, pass [target]; for a number each, a column, such as Y[:, None] or "
    "Y.to_frame(); and for classes, one-hot rows",
}
_OTHER_SIDE = {"patterns": "targets", "targets": "patterns"}

#: The name of the array whose presence makes a training set literal.
LITERAL = "literal"


class TrainingSet:
    """What a memory learns from: `Memory.learn` gets one, and most need only its `X` and `Y`.

    Args:
        lattice: The lattice of the elements.
        arrays: `"patterns"`, and any others that the memory keeps.
        axes: For an array that came from a frame, the labels of a pattern's axes.
        algebra: The algebra that the memory computes in, if it has an `algebra_parameter`.
        channel_axis: As for `Memory.fit`.

    Attributes:
        patterns: The stored patterns, stacked in their own dtype; two-valued ones may be booleans.
        targets: Their targets likewise, or `None` if each pattern is its own.
        encoding: What the patterns' values and axes mean.
        target_encoding: The same for the targets; without targets, the patterns' own.
        shape: The shape of one pattern, without the axes of an element.
        target_shape: That of one result.
        size: How many elements a pattern has.
        arrays: What `save` keeps. An array that `learn` adds is there again after loading.
        is_literal: Whether 0 and 1 mean what their dtype says, as in a file of version 1.
        float_rows: Those of `X` and `Y` that have been asked for.
        earlier: While `partial_fit` learns, the rule of all but the new patterns.

    Examples:
        >>> from lattice_am import SimilarityMemory
        >>> data = SimilarityMemory().fit(np.array([[[0, 51], [204, 255]]], np.uint8)).rule_.data
        >>> data.shape, data.X
        ((2, 2), array([[0. , 0.2, 0.8, 1. ]]))
    """

    earlier: Any = None

    def __init__(
        self,
        lattice: Lattice,
        arrays: dict[str, Array],
        axes: Mapping[str, labels.Axes] = {},
        algebra: Any = None,
        channel_axis: ChannelAxis = "auto",
    ) -> None:
        self.algebra: Algebra = algebra
        self.lattice, self.arrays, self.axes = lattice, arrays, axes
        self.is_literal = LITERAL in arrays
        self.float_rows: list[Array] = []
        # The rows of a user's own matrix are vectors of the same kind as its cues.
        inputs = "weights" if "patterns" not in arrays and "weights" in arrays else "patterns"
        self.patterns, self.encoding = self._read(inputs, "X", "patterns", channel_axis)
        self.targets: Array | None = None
        self.target_encoding = self.encoding
        if "targets" in arrays:
            is_alike = arrays["targets"].shape == self.patterns.shape
            self.targets, self.target_encoding = self._read(
                "targets", "Y", "targets", channel_axis if is_alike else "auto"
            )
            if (count := len(self.patterns)) != len(self.targets):
                raise ValueError(f"X has {count} patterns, but Y has {len(self.targets)}")
        self.shape, self.target_shape = self.encoding.shape, self.target_encoding.shape
        self.size = math.prod(self.shape)
        if inputs == "weights":
            self.target_shape = self.patterns.shape[:1]

    def reversed(self) -> "TrainingSet":
        """Return the set whose cues are these targets, and whose results are these patterns."""
        if "patterns" not in self.arrays:
            arrays = {"weights": self.arrays["weights"].swapaxes(0, 1)}
        elif self.targets is None:
            return self
        else:
            arrays = {_OTHER_SIDE.get(name, name): array for name, array in self.arrays.items()}
        axes = {_OTHER_SIDE[side]: own for side, own in self.axes.items()}
        return TrainingSet(self.lattice, arrays, axes, self.algebra)

    def _read(self, key: str, name: str, side: str, axis: ChannelAxis) -> tuple[Array, Encoding]:
        if not (stack := self.arrays[key]).size:
            raise ValueError(f"{name} holds no patterns, or only empty ones")
        if stack.ndim < 2 + len(self.lattice.element_shape):
            raise ValueError(f"{name} must be a stack of patterns; {_STACK_ADVICE[name]}")
        own = self.axes.get(side, ())
        encoding = self.lattice.encoding.fit(stack, own, axis, by_dtype=self.is_literal)
        values = _frozen(np.ascontiguousarray(encoding.read(stack, name)))
        # Two-valued patterns are kept as they were written, which is how their encoding is saved.
        self.arrays[key] = stack if values.dtype == bool != stack.dtype else values
        return values, encoding

    def joined_with(self, name: str, added: Array) -> Array:
        """Add rows to one of the arrays. Only those of the same dtype can change how it is read.

        Args:
            name: Its name in `arrays`.
            added: The new rows.

        Returns:
            A new array.
        """
        kept = self.arrays[name]
        elements = {"patterns": self.patterns, "targets": self.targets}.get(name)
        if elements is not None and kept.dtype.kind == "u" and kept.dtype != added.dtype:
            kept = elements
        return self.lattice.encoding.join([kept, added], f"old and new {name}")

    def as_floats(self, stack: Array) -> Array:
        """Bring patterns or cues to the form of `X`.

        Args:
            stack: An array of shape `(count, *pattern_shape)`.

        Returns:
            New flat rows of float64, in which gray levels have become fractions.
        """
        floats = self.lattice.encoding.convert(stack, np.dtype(np.float64))
        rows = floats.reshape(len(stack), math.prod(stack.shape[1:]))
        return rows.copy() if floats is stack else rows

    @cached_property
    def X(self) -> Array:  # noqa: N802
        """The patterns, one to a row, as read-only float64."""
        return self._kept_as_floats(self.patterns)

    @cached_property
    def Y(self) -> Array:  # noqa: N802
        """The targets likewise; without targets, the patterns."""
        return self.X if self.targets is None else self._kept_as_floats(self.targets)

    def _kept_as_floats(self, stack: Array) -> Array:
        self.float_rows.append(rows := _frozen(self.as_floats(stack)))
        return rows

    def compare(self, cues: Array, known: Mask | None) -> Mask:
        """Tell whether each cue lies below some pattern, and whether above some.

        Args:
            cues: A stack of elements.
            known: True at the elements that count, or `None` for all.

        Returns:
            A row of the two answers for each cue.
        """
        order, encoding = upright(self.lattice), self.encoding
        dtype = encoding.common_dtype(cues.dtype, self.patterns.dtype)
        x = encoding.convert(encoding.snap(cues, self.patterns), dtype)
        unknown = False if known is None else ~known
        axes, stored = tuple(range(1, 1 + len(self.shape))), encoding.convert(self.patterns, dtype)
        answers = [
            reduce(np.logical_or, ((side.leq(x, row) | unknown).all(axes) for row in stored))
            for side in (order, order.dual)
        ]
        return np.array(answers).T

    def freeze(self) -> None:
        """Make all that `learn` has left in `arrays` read-only arrays."""
        for name, value in self.arrays.items():
            self.arrays[name] = _frozen(value)
            if self.arrays[name].dtype == object:
                raise TypeError(f"data.arrays holds plain arrays, and {name!r} is {type(value)}")


def _frozen(values: Any) -> Array:
    array = np.asarray(values)
    array.flags.writeable = False
    return array


def read_stack(
    lattice: Lattice, given: Any, name: str, axes: labels.Axes = ()
) -> tuple[Array, Any]:
    """Return a new stack of patterns, and the labels of a pattern's axes, matched to `axes`."""
    if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        hint = "; pass list(images.values())" * isinstance(given, Mapping)
        raise TypeError(
            f"{name} must be an array of patterns or a list, not {type(given).__name__}{hint}"
        )
    is_list = not any(hasattr(given, mark) for mark in ("__array__", "nnz", "is_multigraph"))
    given = list(given) if is_list else given
    given, axes = labels.match(given, axes, slice(0 if is_list else 1, None), name)
    if is_list:
        stacks = [as_numbers(item, f"{name}[{i}]")[None] for i, item in enumerate(given)]
        return lattice.encoding.join(stacks or [np.zeros(0)], f"the patterns of {name}"), axes
    stack = as_numbers(given, name)
    if stack.ndim == 3 and stack.shape[2] in (3, 4) and min(stack.shape[:2]) >= _PHOTOGRAPH_SIDE:
        raise ValueError(
            f"{name} has shape {stack.shape}, which looks like one colour photograph; pass [image] "
            f"to store it as one pattern, or list({name}) for {len(stack)} patterns"
        )
    return np.array(stack, order="C"), axes


def by_pattern(values: Any, X: Any, name: str) -> Any:
    """Return a frame that has a row for each pattern in the order of the frame X."""
    if not (is_pandas(values) and is_pandas(X)):
        return values
    return labels.align(values, [X.index, *[None] * (values.ndim - 1)], name)
