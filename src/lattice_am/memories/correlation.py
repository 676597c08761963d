"""Correlation memories: Kosko's max-min and max-product FAMs, and the generalised FAM."""

from lattice_am.algebra import Adjunction, Algebra
from lattice_am.arrays import Array, Mask
from lattice_am.memories.parameters import as_tnorm
from lattice_am.memories.weighted import WeightedMemory, WeightedRule
from lattice_am.rules.patterns import TrainingSet
from lattice_am.weights import Product, combinations


class CorrelationRule(WeightedRule):
    """Holds W = Yᵀ ∘ X as its two factors."""

    pairs_cues = True

    def record(self, X: Array, Y: Array) -> None:
        """Record w_ij = ⋁_ξ T(y_i^ξ, x_j^ξ), with no threshold."""
        self.W = Product(self.engine, self.engine.sup_product, Y, X)
        self.threshold = self.engine.bottoms(Y.shape[1:2])

    @property
    def adjunction(self) -> Adjunction:
        """The product is associative, so W ∘ x = Yᵀ ∘ (X ∘ x), which takes O(nk)."""
        return combinations(self.engine, self.Y) @ combinations(self.engine, self.X.T)

    def step(self, states: Array, known: Mask | None) -> Array:
        return self.adjunction.dilate(states)


class CorrelationMemory(WeightedMemory):
    """Kosko's fuzzy associative memory: it records w_ij = ⋁_ξ T(y_i^ξ, x_j^ξ), and recalls W ∘ x.

    Patterns interfere with each other, so even stored ones may not come back. This is the baseline
    that implicative learning improves on. It holds no matrix.

    Args:
        tnorm: `"minimum"` or `"product"` for Kosko's memories; any other for the generalised one.

    Examples:
        >>> CorrelationMemory().fit([[1.0, 0.25], [0.5, 1.0]]).recall([1.0, 0.25])
        array([1. , 0.5])
    """

    algebra_parameter = "tnorm"

    def __init__(self, tnorm: Algebra | str = "minimum") -> None:
        self.tnorm = tnorm
        self.get_algebra()

    def get_algebra(self) -> Algebra:
        return as_tnorm(self.tnorm)

    def learn(self, data: TrainingSet) -> CorrelationRule:
        return CorrelationRule(data)
