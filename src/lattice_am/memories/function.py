"""The rule of a memory whose `learn` returns a plain function."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lattice_am.arrays import Array, Mask, as_numbers
from lattice_am.memories.patterns import TrainingSet
from lattice_am.memories.recall import Rule
from lattice_am.memories.sizes import holdings


class FunctionRule(Rule):
    """Applies a function to rows of floats.

    Args:
        relearn: The memory's `learn`, if it takes targets. A partly known cue is then met by the
            memory that associates the known part of each pattern with its whole target.
    """

    def __init__(
        self, data: TrainingSet, function: Any, iterates: bool, relearn: Callable[..., Any] | None
    ) -> None:
        if not callable(function):
            raise TypeError(f"learn must return a function of cues or a Rule, not {function!r}")
        super().__init__(data)
        self.iterates, self._function, self._relearn = iterates, function, relearn
        self._width = math.prod(data.target_shape + data.lattice.element_shape)

    @property
    def reads_patterns(self) -> bool:
        return holdings(self._function, self.data)[1]

    def step(self, states: Array, known: Mask | None) -> Array:
        if known is None or self._relearn is None:
            return self._apply(self._function, states)
        data, results = self.data, np.empty((len(states), self._width))
        masks = {mask.tobytes(): mask for mask in known}
        for mask in masks.values():
            alike = (known == mask).all(axis=1)
            if mask.all() or not mask.any():
                results[alike] = self._apply(self._function, states[alike])
            else:
                arrays = {"patterns": data.X[:, mask], "targets": data.Y}
                function = self._relearn(TrainingSet(data.lattice, arrays, {}, data.algebra))
                results[alike] = self._apply(function, states[alike][:, mask])
        return results

    def _apply(self, function: Callable[[Array], Any], states: Array) -> Array:
        if not len(states):
            return np.empty((0, self._width))
        results = as_numbers(function(states.copy()), "the result of a step").astype(np.float64)
        if results.shape != (len(states), self._width):
            raise ValueError(
                f"the function from learn must return a row like those of data.Y for each cue, "
                f"{len(states)} of {self._width}, but gave the shape {results.shape}"
            )
        return results
