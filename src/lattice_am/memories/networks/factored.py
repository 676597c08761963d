"""Correlation weights, held as their two factors."""

from collections.abc import Iterator

from lattice_am.algebra.engine import Engine
from lattice_am.arrays import Array
from lattice_am.memories.networks.base import Entries, Network, product_entries


class Factored(Network):
    """W = Yᵀ ∘ X. The product is associative, so W ∘ x = Yᵀ ∘ (X ∘ x), which takes O(nk)."""

    nbytes = 0

    def __init__(self, engine: Engine, inputs: Array, outputs: Array) -> None:
        self.engine, self._inputs, self._outputs = engine, inputs, outputs
        self.threshold = engine.bottoms(outputs.shape[1:2])
        self.connections = inputs.shape[1] * outputs.shape[1]

    def step(self, states: Array) -> Array:
        fold = self.engine.sup_product.flipped()
        return fold.matmul(fold.matmul(states, self._inputs.swapaxes(0, 1)), self._outputs)

    def entries(self) -> Iterator[Entries]:
        return product_entries(self.engine.sup_product, self._outputs, self._inputs)
