"""Matrices over an algebra: products, closures, equations, spectra, fixed points and morphology.

An algebra replaces the sum and the product of ordinary matrix algebra: the *join* ∨ (for numbers,
the maximum) stands for the sum, and its own ⊗ for the product. Its *bottom* is its least element,
such as 0 or −∞, and its *unit* is the element that ⊗ leaves others unchanged by.

Every function takes an algebra or its spec. A matrix may be an array, a SciPy sparse matrix, whose
absent entries are the bottom, or a pandas frame or a NetworkX graph, which is matched by its labels
and gives a frame.
"""

from lattice_am.relations.closures import closure, star
from lattice_am.relations.dilation import morphology
from lattice_am.relations.equations import best_approximation, greatest_solution, is_solvable
from lattice_am.relations.fixed import (
    MAX_CANDIDATES,
    fixed_point_generators,
    fixed_points,
    is_fixed_point,
    least_fixed_point,
)
from lattice_am.relations.minimal import minimal_solutions
from lattice_am.relations.products import (
    compose,
    identity,
    power,
    squareproduct,
    subproduct,
    superproduct,
    witnesses,
)
from lattice_am.relations.routes import best_path
from lattice_am.relations.spectra import critical_cycle, eigenvalue, eigenvectors

__all__ = [
    "MAX_CANDIDATES",
    "best_approximation",
    "best_path",
    "closure",
    "compose",
    "critical_cycle",
    "eigenvalue",
    "eigenvectors",
    "fixed_point_generators",
    "fixed_points",
    "greatest_solution",
    "identity",
    "is_fixed_point",
    "is_solvable",
    "least_fixed_point",
    "minimal_solutions",
    "morphology",
    "power",
    "squareproduct",
    "star",
    "subproduct",
    "superproduct",
    "witnesses",
]
