"""T-norms: the catalogue, the ways to make your own, and negations and implications.

A *t-norm* is a way to say "and" of two degrees of truth in [0, 1], such as their minimum or their
product. `get` gives one by name.
"""

from lattice_am.algebra.conjunction import TNorm
from lattice_am.formulas.generator import Generator
from lattice_am.tnorms import implications, negations
from lattice_am.tnorms.families import Family
from lattice_am.tnorms.making import (
    family,
    from_formula,
    from_function,
    from_generator,
    get,
    ordinal_sum,
)
from lattice_am.tnorms.registry import lookup, names, register

__all__ = [
    "Family",
    "Generator",
    "TNorm",
    "family",
    "from_formula",
    "from_function",
    "from_generator",
    "get",
    "implications",
    "lookup",
    "names",
    "negations",
    "ordinal_sum",
    "register",
]
