"""The one rule for an operator's value on the edges of the unit square, where formulas give 0/0.

The compiled code applies it to floats, and the prover to unknown real numbers.
"""

import math
from collections.abc import Callable

import numpy as np

from lattice_am.arrays import TOLERANCE
from lattice_am.kernels.scalars import Operator, Parameters, Scalar

_BELOW_ONE = 1 - 2.0**-53


def with_corners(
    formula: Operator, is_finite: Callable[[Scalar], bool], from_below: Operator
) -> Operator:
    """Give a formula a value where it has no finite one, and an argument is 0 or 1.

    That is 0 if an argument is 0, and otherwise its limit as the arguments that are 1 rise to 1.

    Args:
        formula: The formula, in arithmetic with ±∞ and NaN: there min(1, 1/0) is 1.
        is_finite: Tells whether a result is a real number.
        from_below: Gives that limit.
    """

    def with_corners(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        value = formula(a, b, p)
        if is_finite(value):
            return value
        if min(a, b) == 0:
            return min(a, b)
        return from_below(a, b, p) if max(a, b) == 1 else value

    return with_corners


def _is_finite(value: Scalar) -> bool:
    return bool(abs(value) < math.inf)


def _no_value(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
    return math.nan


def on_floats(formula: Operator, *, needs_limits: bool = True) -> Operator:
    """Apply the rule to floats, where the float just below 1 stands for a limit.

    A vectorised loop would evaluate the formula twice, so it may be told that no limit is needed.
    """

    def just_below(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return formula(min(a, _BELOW_ONE), min(b, _BELOW_ONE), p)

    return with_corners(formula, _is_finite, just_below if needs_limits else _no_value)


def completed(formula: Operator, *, needs_limits: bool = True) -> Operator:
    """Apply the rule `on_floats`, and undo overflow beside 0 and rounding out of [0, 1]."""
    whole = on_floats(formula, needs_limits=needs_limits)

    def completed(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        t = np.float64(whole(a, b, p))
        t = t if _is_finite(t) | (min(a, b) >= TOLERANCE) else np.float64(0)
        inside = min(max(t, 0.0), 1.0)
        return inside if abs(t - inside) <= TOLERANCE else t

    return completed
