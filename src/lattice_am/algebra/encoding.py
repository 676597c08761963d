"""From users' values to the elements of a lattice, and back.

The dtype says what a value means: see the lattice's `Carrier`. On [0, 1] there is one exception,
for patterns that hold only 0 and 1, or only −1 and +1. `Encoding.of` is the one place that looks at
values to find it. Whatever is then read by that encoding is read by its dtype alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lattice_am.algebra.values import FRACTIONS, LEVEL_DTYPES, Carrier, full_scale, holds_bits
from lattice_am.arrays import (
    Array,
    ChannelAxis,
    DType,
    Shape,
    as_numbers,
    channel_axis_of,
    first_offender,
)
from lattice_am.labels import Axes

if TYPE_CHECKING:
    from lattice_am.algebra.lattice import Lattice

_FIRST_VALUES = 2**8


def _holds_only(array: Array, low: int) -> bool:
    """Tell whether every value is `low` or 1."""
    # The first few values settle it for most arrays.
    return all(((part == low) | (part == 1)).all() for part in (array.flat[:_FIRST_VALUES], array))


def holds_signs(array: Array) -> bool:
    """Tell whether an array holds −1, and besides that only +1."""
    is_signed = array.dtype.kind in "if" and array.size and abs(array.flat[0]) == 1
    return bool(is_signed and _holds_only(array, -1) and array.min() == -1)


@dataclass(frozen=True, eq=False)
class Encoding:
    """What the values and the axes of a memory's patterns mean. `fit` fixes it.

    Attributes:
        carrier: How arrays hold the elements of the lattice.
        dtype: The dtype in which the patterns were written.
        shape: The shape of one pattern, without the axes of an element.
        is_two_valued: Whether they hold only 0 and 1, or only −1 and +1. Unsigned integers are then
            true or false, and not gray levels.
        is_bipolar: Whether they hold −1 and +1. Signed integers and floats then lie in [−1, 1].
        labels: The labels of a pattern's axes, if it came from pandas.
        stated_axis: The `channel_axis` that was given to `fit`.

    Examples:
        >>> from lattice_am import ImplicativeMemory
        >>> encoding = ImplicativeMemory().fit([[1, -1, 1]]).encoding_
        >>> print(encoding)
        two-valued, -1 and +1
        >>> encoding.read(np.array([-1.0, 0.0, 0.5]))
        array([0.  , 0.5 , 0.75])
    """

    carrier: Carrier
    dtype: DType
    shape: Shape = ()
    is_two_valued: bool = False
    is_bipolar: bool = False
    labels: Axes = ()
    stated_axis: ChannelAxis = "auto"

    @classmethod
    def of(
        cls,
        lattice: "Lattice",
        stack: Array,
        labels: Axes = (),
        channel_axis: ChannelAxis = "auto",
        *,
        by_dtype: bool = False,
    ) -> Self:
        """Find the encoding of patterns. It is `read` that checks them.

        Args:
            lattice: The lattice of their elements.
            stack: The patterns, along the first axis.
            labels: The labels of a pattern's axes.
            channel_axis: Which axis of a pattern holds its channels, as for `Memory.fit`.
            by_dtype: Whether to take 0 and 1 for what their dtype says, and never for two values.

        Returns:
            The encoding.
        """
        shape = stack.shape[1 : stack.ndim - len(lattice.element_shape)]
        if channel_axis != "auto":
            channel_axis = channel_axis_of(shape, channel_axis)
        is_bipolar = is_bits = False
        if lattice.carrier is FRACTIONS and not by_dtype:
            is_bipolar = holds_signs(stack)
            is_bits = stack.dtype == bool or bool(_holds_only(stack, 0) and stack.max(initial=0))
        is_two_valued = is_bits or is_bipolar
        return cls(
            lattice.carrier, stack.dtype, shape, is_two_valued, is_bipolar, labels, channel_axis
        )

    @property
    def span(self) -> tuple[int, int] | None:
        """The numbers that stand for 0 and 1 in the patterns; `None` if they are no fractions."""
        if self.carrier is not FRACTIONS:
            return None
        return (-self.is_bipolar, 1) if self.is_two_valued else (0, full_scale(self.dtype))

    @property
    def channel_axis(self) -> int | None:
        """The axis of a pattern that holds its channels, if any; if unclear, a `ValueError`."""
        return channel_axis_of(self.shape, self.stated_axis)

    def read(self, values: Any, name: str = "the array") -> Array:
        """Return values as elements of the lattice, or raise a `ValueError` that says why not.

        Args:
            values: Patterns or cues.
            name: What an error should call them.

        Returns:
            An array in which the dtype says what a value means.
        """
        array = as_numbers(values, name, allow_nan=True)
        if self.is_two_valued and array.dtype in LEVEL_DTYPES:
            top = full_scale(array.dtype)
            if array.max(initial=0) > 1 and (is_gray := (array > 1) & (array < top)).any():
                raise ValueError(
                    f"{name} holds {first_offender(array, is_gray)}, but the patterns are "
                    f"two-valued, so {array.dtype} must be 0 for false, and 1 or {top} for true; "
                    f"pass gray levels as x / {top}" + " * 2 - 1" * self.is_bipolar
                )
            return array > 0
        if not self.is_bipolar or array.dtype == bool:
            return self.carrier.validate(array, name)
        if _holds_only(as_numbers(array, name), -1):
            return array > 0
        if (outside := (array < -1) | (array > 1)).any():
            raise ValueError(
                f"{name} holds {first_offender(array, outside)}, but the patterns are -1 and +1, "
                "so it must lie in [-1, 1]; clip it"
            )
        return (array + 1.0) / 2

    def write(self, elements: Array, cues: Array | None = None) -> Array:
        """Return elements as the patterns were written.

        Args:
            elements: What `read` or a memory gave.
            cues: The cue of each. Two values come back in their dtype, and with their white.

        Returns:
            The values. Those between −1 and +1 are floats.
        """
        if self.is_bipolar and elements.dtype != bool:
            floats = elements if elements.dtype.kind == "f" else FRACTIONS.as_floats(elements)
            return np.asarray(2 * floats - 1)
        if not self.is_two_valued or elements.dtype != bool:
            return elements
        if self.is_bipolar:
            dtype = cues.dtype if cues is not None and cues.dtype.kind in "if" else self.dtype
            return np.where(elements, 1, -1).astype(dtype)
        if cues is not None and cues.dtype in LEVEL_DTYPES:
            whites = cues.max(tuple(range(1, cues.ndim)), initial=1)
            return np.asarray((elements.T * whites).T, order="C")
        return elements.astype(self.dtype) if self.dtype in LEVEL_DTYPES else elements

    def __str__(self) -> str:
        if self.span is None:
            values = "numbers as they are"
        elif self.is_two_valued:
            values = "two-valued, " + ("-1 and +1" if self.is_bipolar else "0 and 1")
        else:
            values = f"{'fractions' if self.span[1] == 1 else 'levels'} from 0 to {self.span[1]}"
        try:
            axis = self.channel_axis
        except ValueError:
            return f"{values}; channels not stated"
        return values if axis is None else f"{values}; channels {'last' if axis else 'first'}"


def in_one_dtype(carrier: Carrier, stacks: Sequence[Array]) -> Array:
    """Join stacks of elements in the dtype that holds them all."""
    dtype = carrier.common_dtype(*(stack.dtype for stack in stacks))
    return np.concatenate([carrier.convert(stack, dtype) for stack in stacks])


def join_stacks(lattice: "Lattice", stacks: Sequence[Array], name: str) -> Array:
    """Join stacks of patterns into a new one, which is two-valued only if they all are."""
    if len(shapes := {stack.shape[1:]: None for stack in stacks}) > 1:
        raise ValueError(f"{name} must have one shape, not {' and '.join(map(str, shapes))}")
    carrier, dtypes = lattice.carrier, {stack.dtype: None for stack in stacks}
    if carrier is FRACTIONS and any(map(holds_signs, stacks)):
        signed = np.result_type(*(dtype for dtype in dtypes if dtype.kind in "if"))
        signs = Encoding(carrier, signed, is_two_valued=True, is_bipolar=True)
        if (joined := in_one_dtype(carrier, [signs.read(s, name) for s in stacks])).dtype == bool:
            return signs.write(joined)
        raise ValueError(
            f"{name} mix -1 and +1 with gray values; map [-1, 1] to [0, 1] with (x + 1) / 2"
        )
    numbers = np.concatenate(stacks)
    if len(dtypes) == 1 or (carrier is FRACTIONS and _holds_only(numbers, 0)):
        return numbers if len(dtypes) == 1 else numbers.astype(carrier.common_dtype(*dtypes))
    return in_one_dtype(carrier, [carrier.validate(stack, name) for stack in stacks])


def read_operands(carrier: Carrier, **given: Any) -> tuple[list[Array], Callable[[Array], Array]]:
    """Read the named operands of a call together; the function writes its result as they were.

    They are two-valued if they all are. Levels of 0 and 1 beside other values are refused.
    """
    arrays = {name: carrier.validate(values, name) for name, values in given.items()}
    bits = [name for name, array in arrays.items() if carrier is FRACTIONS and holds_bits(array)]
    if not bits:
        return list(arrays.values()), np.asarray
    dtype = arrays[bits[0]].dtype
    if gray := [name for name, array in arrays.items() if not _holds_only(array, 0)]:
        raise ValueError(
            f"{bits[0]} is {dtype} and holds only 0 and 1, beside other values in {gray[0]}; pass "
            f".astype(bool) if its 1 means true, or divide it by {full_scale(dtype)} if that is "
            f"the level 1/{full_scale(dtype)}"
        )
    encoding = Encoding(carrier, dtype, is_two_valued=True)
    return list(map(encoding.read, arrays.values())), encoding.write
