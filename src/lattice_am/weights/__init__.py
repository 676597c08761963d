"""Fast ways to hold a matrix W that is a product of the patterns, and to compute W ∘ x."""

from lattice_am.weights.base import Product, Weights, combinations
from lattice_am.weights.choice import hold
from lattice_am.weights.dense import Dense

__all__ = ["Dense", "Product", "Weights", "combinations", "hold"]
