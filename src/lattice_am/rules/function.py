"""The rule of a memory whose `learn` returns a plain function."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lattice_am.arrays import Array, Mask, as_numbers
from lattice_am.rules.base import Rule
from lattice_am.rules.patterns import LITERAL, TrainingSet
from lattice_am.rules.sizes import reachable_bytes


class FunctionRule(Rule):
    """Applies a function to rows of floats.

    Args:
        new_learner: Makes an empty memory, if that takes targets. A partly known cue is then met by
            the memory that associates the known part of each pattern with its whole target.
    """

    def __init__(
        self, data: TrainingSet, function: Any, new_learner: Callable[[], Any] | None
    ) -> None:
        if not callable(function):
            raise TypeError(f"learn must return a function of cues or a Rule, not {function!r}")
        super().__init__(data)
        self._function, self._new_learner = function, new_learner
        self._width = math.prod(data.target_shape + data.lattice.element_shape)

    @property
    def reads_patterns(self) -> bool:
        return reachable_bytes(self._function, self.data)[1]

    def step(self, states: Array, known: Mask | None) -> Array:
        if known is None or self._new_learner is None:
            return self._apply(self._function, states)
        results = np.empty((len(states), self._width))
        masks = {mask.tobytes(): mask for mask in known}
        for mask in masks.values():
            alike = (known == mask).all(axis=1)
            if mask.all() or not mask.any():
                results[alike] = self._apply(self._function, states[alike])
                continue
            try:
                function = self._new_learner().learn(self._known_part(mask))
                results[alike] = self._apply(function, states[alike][:, self._by_number(mask)])
            except Exception as error:
                error.add_note("For known=, learn ran again on flat rows of the known elements.")
                raise
        return results

    def _known_part(self, mask: Mask) -> TrainingSet:
        """Return the known elements of each pattern, with its whole target."""
        data = self.data
        targets = data.patterns if data.targets is None else data.targets
        arrays = {"patterns": self.rows(data.patterns)[:, mask], "targets": targets}
        # A dark part of an image must not pass for a two-valued pattern.
        return TrainingSet(data.lattice, arrays | {LITERAL: np.array(True)}, {}, data.algebra)

    def _apply(self, function: Callable[[Array], Any], states: Array) -> Array:
        if not len(states):
            return np.empty((0, self._width))
        cues = states.astype(np.float64, copy=False)
        results = as_numbers(function(cues), "the result of a step")
        if results.shape != (len(states), self._width):
            raise ValueError(
                f"the function from learn must return a row like those of data.Y for each cue, "
                f"{len(states)} of {self._width}, but gave the shape {results.shape}"
            )
        # A step in float32 stays so, since it can settle only to that precision.
        floats = results.astype(results.dtype if results.dtype.kind == "f" else np.float64)
        return floats.clip(0, 1, out=floats) if self.data.target_encoding.span else floats
