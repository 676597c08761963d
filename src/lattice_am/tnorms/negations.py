"""Negations: ways to say "not" of a degree of truth, such as 1 − a.

Those here are *strong*: they fall from 1 to 0, and applied twice they change nothing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from lattice_am.algebra.display.equations import Equation
from lattice_am.algebra.elementwise import apply
from lattice_am.arrays import Array
from lattice_am.encoding import FRACTIONS


def on_unit_interval(formula: Callable[..., Array], *operands: Any) -> Array:
    """Apply a float64 formula to floats or levels, and return the result in their dtype."""

    def on_floats(*arrays: Array) -> Array:
        with np.errstate(all="ignore"):
            result = np.clip(formula(*map(FRACTIONS.as_floats, arrays)), 0, 1)
        dtype = FRACTIONS.common_dtype(*(array.dtype for array in arrays))
        return FRACTIONS.convert(np.asarray(result, np.float64), dtype)

    return apply(FRACTIONS, on_floats, *operands)


@dataclass(frozen=True)
class Negation:
    """A fuzzy "not", N(a). Call it on floats or levels; `standard` is 1 − a.

    Args:
        name: What reports call it.
        formula: Computes it on an array of float64.
        equation: What a notebook shows, if anything.

    Examples:
        >>> standard([0.25, 1.0])
        array([0.75, 0.  ])
    """

    name: str
    formula: Callable[[Array], Array] = field(compare=False, repr=False)
    equation: Equation | None = field(default=None, compare=False, repr=False)

    def __call__(self, a: Any) -> Array:
        """Return N(a).

        Args:
            a: Values in [0, 1].

        Returns:
            Their negations, in the same dtype.
        """
        return on_unit_interval(self.formula, a)

    def _repr_latex_(self) -> str | None:
        return self.equation.display() if self.equation else None


def _sugeno(p: float, a: Array) -> Array:
    return np.asarray((1 - a) / (1 - a + (1 + p) * a))


def _yager(p: float, a: Array) -> Array:
    power = p * np.log(a)
    log_rest = np.where(power > -math.log(2), np.log(-np.expm1(power)), np.log1p(-np.exp(power)))
    return np.asarray(np.exp(log_rest / p))


def sugeno(p: float) -> Negation:
    """Make Sugeno's negation N(a) = (1 − a) / (1 + p a).

    Args:
        p: A finite number above −1. At 0 it is the standard negation.

    Returns:
        The negation.

    Examples:
        >>> float(sugeno(2)(0.25))
        0.5
    """
    if not -1 < p < math.inf:
        raise ValueError(f"Sugeno's negation needs a finite p > -1; got {p}")
    equation = Equation("N(a)", "(1 - a) / (1 + p*a)", {"p": p})
    return Negation(f"sugeno({float(p)})", partial(_sugeno, p), equation)


def yager(p: float) -> Negation:
    """Make Yager's negation N(a) = (1 − aᵖ)^(1/p).

    Args:
        p: A finite number above 0. At 1 it is the standard negation.

    Returns:
        The negation.

    Examples:
        >>> round(float(yager(2)(0.6)), 12)
        0.8
    """
    if not 0 < p < math.inf:
        raise ValueError(f"Yager's negation needs a finite p > 0; got {p}")
    equation = Equation("N(a)", "(1 - a^p)^(1/p)", {"p": p})
    return Negation(f"yager({float(p)})", partial(_yager, p), equation)


#: N(a) = 1 − a.
standard = Negation("standard", partial(np.subtract, 1.0), Equation("N(a)", "1 - a"))
