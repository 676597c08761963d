"""The encoding that takes numbers as they are, from which those of other lattices derive."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from lattice_am.arrays import Array, ChannelAxis, DType, Mask, Shape, as_numbers, first_offender
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.encoding.labels import Axes


class Encoding:
    """What the values and the axes of arrays mean. A memory's is fixed by `fit`.

    Args:
        lattice: The lattice whose elements the arrays hold.

    Attributes:
        dtype: The dtype in which the patterns were written.
        shape: The shape of one pattern, without the axes of an element.
        labels: The labels of a pattern's axes, if it came from pandas.
        stated_axis: The `channel_axis` that was given to `fit`.
        is_bipolar: Whether they hold −1 and +1. Signed integers and floats then lie in [−1, 1].
        takes_reals: Whether a cue may hold any finite number, even if the patterns are fractions.

    Examples:
        >>> from lattice_am import ImplicativeMemory
        >>> encoding = ImplicativeMemory().fit([[1, -1, 1]]).encoding_
        >>> print(encoding)
        two-valued, -1 and +1
        >>> encoding.read(np.array([-1.0, 0.0, 0.5]))
        array([0.  , 0.5 , 0.75])
    """

    dtype: DType = np.dtype(np.float64)
    shape: Shape = ()
    labels: Axes = ()
    stated_axis: ChannelAxis = "auto"
    is_bipolar = takes_reals = False

    def __init__(self, lattice: Any = None) -> None:
        self.lattice = lattice

    def fit(
        self,
        stack: Array,
        labels: Axes = (),
        channel_axis: ChannelAxis = "auto",
        *,
        by_dtype: bool = False,
    ) -> "Encoding":
        """Find the encoding of patterns. It is `read` that checks them.

        Args:
            stack: The patterns, along the first axis.
            labels: The labels of a pattern's axes.
            channel_axis: Which axis of a pattern holds its channels, as for `Memory.fit`.
            by_dtype: Whether to take 0 and 1 for what their dtype says, and never for two values.

        Returns:
            A new encoding.
        """
        fitted = type(self)(self.lattice) if by_dtype else self._of_values(stack)
        fitted.dtype, fitted.labels = stack.dtype, labels
        fitted.shape = stack.shape[1 : stack.ndim - len(self._element_shape)]
        if channel_axis != "auto":
            fitted.stated_axis = channel_axis_of(fitted.shape, channel_axis)
        return fitted

    def _of_values(self, stack: Array) -> "Encoding":
        return type(self)(self.lattice)

    @property
    def _element_shape(self) -> Shape:
        return tuple(self.lattice.element_shape)

    @property
    def is_two_valued(self) -> bool:
        """Whether the patterns hold only 0 and 1, or only −1 and +1, for false and true."""
        return False

    @property
    def span(self) -> tuple[int, int] | None:
        """The numbers that stand for 0 and 1 in the patterns; `None` if they are no fractions."""
        return None

    @property
    def channel_axis(self) -> int | None:
        """The axis of a pattern that holds its channels, if any; if unclear, a `ValueError`."""
        return channel_axis_of(self.shape, self.stated_axis)

    def __str__(self) -> str:
        try:
            axis = self.channel_axis
        except ValueError:
            return f"{self._notation}; channels not stated"
        return self._notation + f"; channels {'last' if axis else 'first'}" * (axis is not None)

    @property
    def _notation(self) -> str:
        return "numbers as they are"

    # From users' values to elements, and back.

    def read(self, values: Any, name: str = "the array") -> Array:
        """Return values as elements of the lattice, or raise a `ValueError` that says why not.

        Args:
            values: Patterns, cues or operands.
            name: What an error should call them.

        Returns:
            An array in which the dtype says what a value means.
        """
        array, shape = as_numbers(values, name), self._element_shape
        if array.shape[array.ndim - len(shape) :] != shape:
            raise ValueError(
                f"{name} has shape {array.shape}, but must end in {shape}, the shape of an "
                f"element of {self.lattice!r}"
            )
        if (outside := ~self.lattice.contains(array)).any():
            raise ValueError(f"{name} holds {first_offender(array, outside)}, {self._expected}")
        return array

    @property
    def _expected(self) -> str:
        return f"which is no element of {self.lattice!r}"

    def write(self, elements: Array, cues: Array | None = None) -> Array:
        """Return elements as the patterns were written.

        Args:
            elements: What `read` or a memory gave.
            cues: The cue of each. Two values come back in their dtype, and with their white.

        Returns:
            The values. Those between −1 and +1 are floats.
        """
        return elements

    def read_operands(self, **given: Any) -> tuple[list[Array], Self]:
        """Read the operands of a call that has no memory to say what they mean.

        Args:
            **given: Each operand, under the name that an error should call it.

        Returns:
            Their elements, and the encoding that writes a result as they were written.
        """
        return [self.read(values, name) for name, values in given.items()], self

    def join(self, stacks: Sequence[Array], name: str) -> Array:
        """Join stacks of patterns, as users wrote them, into one that `fit` can take.

        Args:
            stacks: The stacks, each in its own dtype.
            name: What an error should call them.

        Returns:
            A new stack, which is two-valued only if they all are.
        """
        if len(shapes := {stack.shape[1:]: None for stack in stacks}) > 1:
            raise ValueError(f"{name} must have one shape, not {' and '.join(map(str, shapes))}")
        return self._joined(stacks, name)

    def _joined(self, stacks: Sequence[Array], name: str) -> Array:
        if len({stack.dtype for stack in stacks}) == 1:
            return np.concatenate(stacks)
        return self.concatenate([self.read(stack, name) for stack in stacks])

    # Elements in their dtypes.

    def concatenate(self, stacks: Sequence[Array]) -> Array:
        """Join stacks of elements in the dtype that holds them all."""
        dtype = self.common_dtype(*(stack.dtype for stack in stacks))
        return np.concatenate([self.convert(stack, dtype) for stack in stacks])

    def where(self, condition: Any, a: Any, b: Any) -> Array:
        """Choose whole elements: a where `condition` holds, and b elsewhere."""
        whole: Mask = np.asarray(condition)[(..., *(None,) * len(self._element_shape))]
        return np.asarray(np.where(whole, a, b))

    def common_dtype(self, *dtypes: DType) -> DType:
        """Return the dtype that holds elements of all these dtypes."""
        return np.result_type(
            *dtypes, np.asarray(self.lattice.bottom), np.asarray(self.lattice.top)
        )

    def target_dtype(self, targets: DType, patterns: DType, cue: DType) -> DType:
        """Return the dtype of a heteroassociative result, given those of the inputs."""
        return self.common_dtype(targets, patterns, cue)

    def weight_dtype(self, stored: DType) -> DType:
        """Return the dtype in which weights are shown by default."""
        return stored

    def holds_exactly(self, wanted: DType, working: DType, stored: DType) -> bool:
        """Tell whether `wanted` holds weights that were computed in `working` from `stored`."""
        return self.common_dtype(wanted, stored) == wanted

    def convert(self, values: Array, dtype: DType) -> Array:
        """Return the same elements in another dtype; it may be the array itself."""
        return values.astype(dtype, copy=False)

    def snap(self, cue: Array, stored: Array) -> Array:
        """Undo the rounding by which a cue of another dtype misses the values it stands for."""
        return cue
