"""Lattices, and the algebras on them that memories compute with.

A *lattice* is a set of values in which any two have a least upper bound and a greatest lower bound,
as numbers have their maximum and minimum. An *algebra* adds a product, with which a memory recalls,
and its residual, a kind of division with which it stores.

`from_formula`, `from_function`, `family` and `register` make products on [0, 1] of your own.
"""

from collections.abc import Callable
from typing import Any

from lattice_am.algebra.adjunction import Adjunction
from lattice_am.algebra.base import Algebra, Dual
from lattice_am.algebra.compound import (
    IntervalAlgebra,
    ProductAlgebra,
)
from lattice_am.algebra.conjunction import Conjunction
from lattice_am.algebra.finite_algebras import (
    LukasiewiczChain,
    TableAlgebra,
    count_tnorms,
    tnorms_on_chain,
)
from lattice_am.algebra.named_conjunctions import IdempotentUninorm, KleeneDienes
from lattice_am.algebra.order_algebras import Boolean, Gaines, Heyting
from lattice_am.algebra.spherical import SphericalLab
from lattice_am.algebra.tropical import MaxPlus, MaxTimes
from lattice_am.lattice.base import Lattice, Opposite
from lattice_am.lattice.colours import LexicographicRGB, MarginalRGB, ReferenceRGB
from lattice_am.lattice.compound import IntervalLattice, ProductLattice
from lattice_am.lattice.finite import Chain, FiniteLattice, Powerset
from lattice_am.lattice.reals import ExtendedReals, NonNegativeReals
from lattice_am.lattice.unit_interval import UnitInterval

__all__ = [
    "Adjunction",
    "Algebra",
    "Boolean",
    "Chain",
    "Conjunction",
    "Dual",
    "ExtendedReals",
    "FiniteLattice",
    "Gaines",
    "Heyting",
    "IdempotentUninorm",
    "IntervalAlgebra",
    "IntervalLattice",
    "KleeneDienes",
    "Lattice",
    "LexicographicRGB",
    "LukasiewiczChain",
    "MarginalRGB",
    "MaxPlus",
    "MaxTimes",
    "NonNegativeReals",
    "Opposite",
    "Powerset",
    "ProductAlgebra",
    "ProductLattice",
    "ReferenceRGB",
    "SphericalLab",
    "TableAlgebra",
    "UnitInterval",
    "count_tnorms",
    "tnorms_on_chain",
]

# These rest on the layers above this one, so `lattice_am.specs` hands them down.
family: Callable[..., Any]
from_formula: Callable[..., Conjunction]
from_function: Callable[..., Conjunction]
register: Callable[..., Any]
