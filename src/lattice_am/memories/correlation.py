"""Correlation memories: Kosko's max-min and max-product FAMs, and the generalised FAM."""

from lattice_am import tnorms
from lattice_am.algebra.engine import Engine
from lattice_am.algebra.lattice import Lattice
from lattice_am.algebra.screen import screen
from lattice_am.arrays import Array
from lattice_am.memories.networks import Factored, Network
from lattice_am.memories.weighted import WeightedMemory, WeightedModel


class _Correlations(WeightedModel):
    def record(self, engine: Engine) -> Network:
        return Factored(engine, *self.rows(engine))


class CorrelationMemory(WeightedMemory[WeightedModel]):
    """Records w_ij = ⋁_ξ T(y_i^ξ, x_j^ξ), and recalls W ∘ x.

    Patterns interfere with each other, so even stored ones may not come back. This is the baseline
    that implicative learning improves on. It holds no matrix.

    Args:
        tnorm: `"minimum"` or `"product"` for Kosko's memories; any other for the generalised one.
    """

    kind = "correlation"

    def __init__(self, tnorm: tnorms.TNorm | str = "minimum") -> None:
        self.tnorm = tnorm
        super().__init__()

    def _check_params(self) -> None:
        tnorms.get(self.tnorm)

    @property
    def _lattice(self) -> Lattice:
        return tnorms.TNorm.lattice

    def _build(self, arrays: dict[str, Array]) -> WeightedModel:
        tnorm = tnorms.get(self.tnorm)
        screen(tnorm, arrays["patterns"])
        return _Correlations.of_patterns(tnorm, arrays)
