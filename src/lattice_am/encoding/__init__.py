"""From users' values to the elements of a lattice, and back: scale, notation, labels and axes.

Every lattice has an `encoding`, by which the dtype says what a value means. Its `fit` gives the
encoding of some patterns, and is the one place that looks at values to find their meaning. Whatever
that encoding then reads, it reads by its dtype alone.
"""

from lattice_am.encoding.base import Encoding
from lattice_am.encoding.fractions import (
    FRACTIONS,
    LEVEL_DTYPES,
    Fractions,
    beyond_the_ends,
    full_scale,
    has_ends,
    holds_bits,
    holds_signs,
    is_two_valued,
    lies_in_unit_interval,
)
from lattice_am.encoding.reals import REALS, exponent_of

__all__ = [
    "FRACTIONS",
    "LEVEL_DTYPES",
    "REALS",
    "Encoding",
    "Fractions",
    "beyond_the_ends",
    "exponent_of",
    "full_scale",
    "has_ends",
    "holds_bits",
    "holds_signs",
    "is_two_valued",
    "lies_in_unit_interval",
]
