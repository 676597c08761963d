"""Tools for writing a family once, accurately at both ends of [0, 1].

Near 1 a float cannot hold its distance from 1, and for Yager's family at p = 0.01 a distance of
1e-20 still counts as 0.63. So the formulas here take and return a `Degree`: a value with its
complement, of which the smaller is accurate. The t-conorm is then the same formula with the two
exchanged.

A vectorised loop evaluates both sides of a branch. So an operation chooses between the arguments
of an exponential or a logarithm, and not between two of them. `nn` runs the same code on tensors,
so it holds only assignments, conditions and `return`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from lattice_am.engine import Arithmetic
from lattice_am.engine.mending import clamped, settled
from lattice_am.kernels.elementary import exp, expm1, log1p
from lattice_am.kernels.scalars import Operator, Parameters, Scalar, like

#: A value x and 1 − x.
Degree: TypeAlias = tuple[Scalar, Scalar]
#: `f(a, b, p)`, for 1 > a ≥ b > 0 if it is a t-norm and for 1 > a > b ≥ 0 if it is a residuum.
PreciseFormula: TypeAlias = Callable[[Degree, Degree, Scalar], Degree]

#: A factor that brings the ratio of any two floats of [0, 1] well within the range of floats.
HEADROOM = 2.0**200

_LOG_HEADROOM = math.log(HEADROOM)
_NEAR_ONE = 0.125


def gap(a: Degree, b: Degree) -> Scalar:
    """Return a − b."""
    return a[0] - b[0] if b[0] < 0.5 else b[1] - a[1]


def log_ratio(small: Scalar, difference: Scalar) -> Scalar:
    """Return log(small / (small + difference))."""
    # Where the quotient might overflow, the 1 of log1p no longer counts.
    is_vast = difference > small * 2.0**900
    quotient = difference / (small * (HEADROOM if is_vast else 1.0))
    return -(log1p(quotient) + (_LOG_HEADROOM if is_vast else 0.0))


def log_of(a: Degree) -> Scalar:
    """Return log a."""
    return log_ratio(a[0], a[1])


def from_log(x: Scalar) -> Degree:
    """Return the degree whose logarithm is x."""
    return exp(x), -expm1(x)


def log_one_minus_exp(x: Scalar) -> Scalar:
    """Return log(1 − eˣ), for x ≤ 0."""
    return log_ratio(abs(expm1(x)), exp(x))


def power_arithmetic(
    log_quotient: Callable[[Degree, Degree], Scalar], stretch: Callable[[Degree, Scalar], Degree]
) -> tuple[Arithmetic, Arithmetic]:
    """Return the operators of the family whose generator is g(t)ᵖ.

    The powers overflow, so it works with g(T) = g(b) · (1 ± (g(a) / g(b))ᵖ)^(1/p).

    Args:
        log_quotient: log(g(a) / g(b)).
        stretch: From b and x, the degree at which g is g(b) · eˣ.
    """

    def operation(a: Degree, b: Degree, p: Scalar) -> Degree:
        return stretch(b, log1p(exp(p * log_quotient(a, b))) / p)

    def residuum(a: Degree, b: Degree, p: Scalar) -> Degree:
        return stretch(b, log_one_minus_exp(p * log_quotient(a, b)) / p)

    return precise_arithmetic(operation, residuum)


@dataclass(frozen=True)
class Precise(Arithmetic):
    """An arithmetic that keeps the product and the residuum that it mends, to be differentiated."""

    formulas: tuple[Operator, ...] = ()


def precise_arithmetic(
    operation: PreciseFormula, residuum: PreciseFormula
) -> tuple[Arithmetic, Arithmetic]:
    """Return a family's arithmetic and its dual, with the boundary conditions exact."""

    def arithmetic(*, dual: bool) -> Precise:
        product, guess = _side(operation, dual=dual), _side(residuum, dual=dual)
        mended = settled(clamped(product, dual=dual), guess, dual=dual)
        return Precise(**vars(mended), formulas=(product, guess))

    return arithmetic(dual=False), arithmetic(dual=True)


def _side(formula: PreciseFormula, *, dual: bool) -> Operator:
    def side(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        x, y = np.float64(a), np.float64(b)
        if dual:
            rest, value = formula((1.0 - x, x), (1.0 - y, y), p[0])
        else:
            value, rest = formula((x, 1.0 - x), (y, 1.0 - y), p[0])
        return like(a, 1.0 - rest if rest < _NEAR_ONE else value)

    return side
