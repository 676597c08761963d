"""The encodings of a memory that takes any finite numbers.

The patterns' dtype decides. Booleans and levels have a black and a white, and are read as by any
memory. Floats and other integers are the numbers that they are, and a cue may then hold any.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lattice_am.arrays import Array, DType, as_numbers, extremes
from lattice_am.encoding.base import Encoding
from lattice_am.encoding.fractions import (
    LEVEL_DTYPES,
    MARGINS,
    Fractions,
    finite,
    full_scale,
    has_ends,
    holds_signs,
)


def exponent_of(values: Any, axis: int | None = None) -> Any:
    """Return the least e for which all lie strictly within ±2^e, or 0 if all are 0.

    `np.ldexp(values, -e)` rounds nothing that matters, and its squares stay in the range of floats.
    """
    low, high = (
        np.float64(end(values, axis, keepdims=axis is not None)) for end in (np.min, np.max)
    )
    return np.frexp(np.maximum(-low, high))[1]


class Reals(Fractions):
    """Fractions as long as the patterns are that, and otherwise `Numbers`."""

    takes_reals = True

    def _of_values(self, stack: Array) -> Encoding:
        if not has_ends(stack.dtype) and stack.size and not holds_signs(stack):
            (low, high), margin = map(float, extremes(stack)), MARGINS.get(stack.dtype, 0)
            # What rounding leaves below 0 is small beside the other values, on any scale.
            if high > 1 + margin or low < -margin * high:
                return Numbers(low, high)
        return super()._of_values(stack)

    def _joined(self, stacks: Sequence[Array], name: str) -> Array:
        if len({stack.dtype for stack in stacks}) == 1:
            return np.concatenate(stacks)
        numbers = [stack for stack in stacks if not has_ends(stack.dtype)]
        if numbers and (fitted := self.fit(np.concatenate(numbers))).span is None:
            return np.concatenate([fitted.read(stack, name) for stack in stacks])
        return super()._joined(stacks, name)


class Numbers(Fractions):
    """Patterns that do not lie in [0, 1], such as embeddings or a table. Nothing is rescaled.

    Its elements are floats or plain integers, and never levels.
    """

    takes_reals, is_two_valued, span = True, False, None

    def __init__(self, low: float, high: float) -> None:
        super().__init__()
        self.bounds = (low, high) if low < high else (min(low, 0.0), max(high, 0.0))

    @property
    def _notation(self) -> str:
        return "real numbers, stored from {:g} to {:g}".format(*self.bounds)

    def read(self, values: Any, name: str = "the array") -> Array:
        array = finite(as_numbers(values, name), name)
        if array.dtype in LEVEL_DTYPES and self.dtype.kind == "f":
            raise ValueError(
                f"{name} is {array.dtype}, which may be gray levels, but the patterns are "
                f"{self._notation}; pass .astype(float) if it is on their scale, or else divide "
                f"it by {full_scale(array.dtype)}"
            )
        return array.astype(self.common_dtype(array.dtype, self.dtype), copy=False)

    def common_dtype(self, *dtypes: DType) -> DType:
        return np.result_type(*dtypes)

    def target_dtype(self, targets: DType, patterns: DType, cue: DType) -> DType:
        return targets

    def convert(self, values: Array, dtype: DType) -> Array:
        is_rounded = values.dtype.kind == "f" != dtype.kind
        return np.asarray(np.rint(values) if is_rounded else values).astype(dtype, copy=False)

    def rounded(self, floats: Array, dtype: DType) -> Array:
        """Return computed floats as results. A blend of whole numbers is not whole."""
        return floats.astype(dtype if dtype.kind == "f" else np.float64, copy=False)

    def snap(self, cue: Array, stored: Array) -> Array:
        return cue

    def to_unit(self, elements: Array) -> Array:
        exponent = -exponent_of(self.bounds)
        low, high = np.ldexp(self.bounds, exponent)
        return np.asarray((np.ldexp(self.as_floats(elements), exponent) - low) / (high - low))

    def from_unit(self, floats: Array) -> Array:
        low, high = self.bounds
        return np.asarray(low * (1 - floats) + high * floats)


REALS = Reals()
