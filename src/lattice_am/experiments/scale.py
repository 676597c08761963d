"""Noises and measures know black and white. For other numbers those are the least and greatest."""

from typing import Any

import numpy as np

from lattice_am.arrays import Array
from lattice_am.encoding import REALS
from lattice_am.memories import Memory


class Scale:
    """From patterns beyond [0, 1] to fractions, and back. Without patterns, it changes nothing."""

    def __init__(self, stack: Array | None = None) -> None:
        self._numbers = None if stack is None else np.unique(stack)
        self._encoding: Any = None if self._numbers is None else REALS.fit(self._numbers[None])
        self._fractions = None if self._numbers is None else self.fractions(self._numbers)

    def for_memory(self, memory: Memory) -> "Scale":
        """Return this scale, or none for a memory that takes only fractions."""
        return self if memory.takes_reals or not memory.holds_fractions else Scale()

    def fractions(self, numbers: Array) -> Array:
        """Return numbers with the least that is stored at 0, and the greatest at 1."""
        if self._numbers is None:
            return numbers
        return np.asarray(self._encoding.to_unit(numbers))

    def numbers(self, fractions: Array) -> Array:
        """Undo `fractions`, so that a stored number comes back to its last bit."""
        if self._numbers is None or self._fractions is None:
            return fractions
        numbers = np.interp(fractions, self._fractions, self._numbers)
        return np.asarray(numbers, np.result_type(self._numbers.dtype, np.float32))
