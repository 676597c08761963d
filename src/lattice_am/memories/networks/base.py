"""What every form of the weights can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from lattice_am.algebra.engine import Engine
from lattice_am.arrays import Array
from lattice_am.kernels.fold import Fold

#: Output indices, input indices and the weights between them; the three broadcast together.
Entries: TypeAlias = tuple[Array, Array, Array]
_WEIGHTS_AT_ONCE = 2**22


def product_entries(fold: Fold, outputs: Array, inputs: Array) -> Iterator[Entries]:
    """List the matrix that folds `outputs[ξ, i]` with `inputs[ξ, j]`, a few rows at a time."""
    height = max(1, _WEIGHTS_AT_ONCE // inputs.shape[1])
    for start in range(0, outputs.shape[1], height):
        rows = outputs[:, start : start + height].swapaxes(0, 1)
        numbers = start + np.arange(len(rows))
        yield numbers[:, None], np.arange(inputs.shape[1]), fold.matmul(rows, inputs)


@dataclass(frozen=True)
class Lessons:
    """What a network is recorded from.

    Attributes:
        inputs: The codes of the patterns, one to a row.
        outputs: The codes of the targets; for autoassociation, the same array.
        has_threshold: Whether to record a threshold.
        is_transitive: Whether the algebra is associative with a left unit, so that W ∘ W = W.
    """

    engine: Engine
    inputs: Array
    outputs: Array
    has_threshold: bool
    is_transitive: bool

    def threshold(self) -> Array:
        """Return θ_i = ⋀_ξ y_i^ξ, or the bottom if there is to be none."""
        if self.has_threshold:
            return self.engine.lattice.infimum(self.outputs)
        return self.engine.bottoms(self.outputs.shape[1:2])

    def part(self, span: slice) -> "Lessons":
        """Return the lessons of a run of elements."""
        inputs = self.inputs[:, span].copy()
        outputs = inputs if self.outputs is self.inputs else self.outputs[:, span].copy()
        return replace(self, inputs=inputs, outputs=outputs)


class Network(ABC):
    """Weights and a threshold, as codes of one engine.

    Attributes:
        connections: How many weights the topology keeps.
        nbytes: The size of the weights and indices that are held.
    """

    engine: Engine
    threshold: Array
    connections: int
    nbytes: int

    @abstractmethod
    def step(self, states: Array) -> Array:
        """Return θ ∨ W ∘ x for each row x."""

    @abstractmethod
    def entries(self) -> Iterator[Entries]:
        """List the weights that the topology keeps, in pieces."""

    def rise(self, state: Array) -> Iterator[Array]:
        """Yield each new state of equation (11), given I ≤ W, until one is a fixed point."""
        while not self.engine.lattice.equal(following := self.step(state[None])[0], state).all():
            yield (state := following)
