"""From a t-norm's formulas to operators that are safe to the last bit.

Stored patterns are fixed points only if, *as computed*, T(1, a) = a and T(I(a, b), a) ≤ b. Textbook
formulas miss both by a rounding error, and the wrappers here mend that once for every t-norm.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from lattice_am.arrays import TOLERANCE
from lattice_am.engine import Arithmetic
from lattice_am.engine.orientation import INVERTED, UPRIGHT, Orientation
from lattice_am.kernels.compiled import SCALAR_COST, flip
from lattice_am.kernels.rounding import BISECT, edge_search
from lattice_am.kernels.scalars import Operator, Parameters, Scalar, from_ordinal, like, ordinal

#: A function of two numbers, and then of its family's parameters.
ScalarFunction: TypeAlias = Callable[..., Scalar]

#: How many times a search evaluates a formula.
SEARCH_COST = 64


def exact(operation: ScalarFunction, residuum: ScalarFunction) -> Arithmetic:
    """Take formulas that keep their arguments' type and need no mending."""
    return Arithmetic.commutative(spread(operation), spread(residuum))


def oriented(make: Callable[[Orientation], Arithmetic]) -> tuple[Arithmetic, ...]:
    """Return the arithmetic on floats, its dual, and that on levels, from one text."""
    upright = make(UPRIGHT)
    return upright, make(INVERTED), upright


def settled(
    operation: Operator,
    guess: Operator | None,
    *,
    dual: bool = False,
    mend: bool = True,
    cost: int = SCALAR_COST,
) -> Arithmetic:
    """Take a clamped operation and an estimate of its residuum, or else bisect for that.

    Without `mend` the estimate is moved by rounding errors only, so that a wrong formula stays
    wrong for `laws` to find.
    """
    residuum = _settle(operation, guess, -1.0 if dual else 1.0, mend)
    costs = cost, cost * (4 if guess else SEARCH_COST)
    return Arithmetic.commutative(operation, residuum, costs=costs, is_integral=True)


def mirrored(primal: Arithmetic) -> Arithmetic:
    """Return the t-conorm and coimplication of a t-norm."""
    assert primal.left_residual
    conorm = _conorm(primal.product)
    residuum = _settle(conorm, _coimplication(primal.left_residual), -1.0, True)
    return replace(primal, product=conorm, residual=flip(residuum), left_residual=residuum)


def spread(formula: ScalarFunction) -> Operator:
    """Pass a formula its parameters one by one."""

    def spread(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return formula(a, b, *p)

    return spread


def widened(operator: Operator) -> Operator:
    """Evaluate an operator in float64, whatever the width of its arguments."""

    def widened(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return like(a, operator(np.float64(a), np.float64(b), p))

    return widened


def clamped(operator: Operator, *, dual: bool = False) -> Operator:
    """Hold a t-norm to 0 ≤ T ≤ min, with equality on the boundary, whatever rounding does.

    It gets its greater argument first, so that it is symmetric to the last bit, and its 0/0 is 0.
    """
    meet, join, bottom, top, _, _ = INVERTED if dual else UPRIGHT

    def clamped(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        high, low = join(a, b), meet(a, b)
        if (high == top(a)) | (low == bottom(a)):
            return low
        return meet(low, join(bottom(a), operator(high, low, p)))

    return clamped


def _settle(operation: Operator, guess: Operator | None, sign: float, mend: bool) -> Operator:
    top = max(sign, 0.0)
    estimate = guess or _constant(top)
    first_step = 1 if guess else BISECT
    is_trusted, outward = mend and guess is not None, int(sign)

    def holds(z: Scalar, a: Scalar, b: Scalar, p: Parameters) -> bool:
        return not sign * operation(z, a, p) > sign * b

    search = edge_search(holds)

    def residuum(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        if sign * a <= sign * b:
            return like(a, top)
        if a == top:
            return b
        z = estimate(a, b, p)
        z = like(a, min(max(z, 0.0), 1.0) if z == z else top)
        if sign * z < sign * b and (mend or abs(z - b) <= TOLERANCE):
            return b
        if is_trusted:
            # From one float further out the search tries z first, and so the code holds a single
            # copy of the operation, which may be long. The top is known to fail.
            return search(z if z == top else from_ordinal(z, ordinal(z) + outward), a, b, p, 1)
        if holds(z, a, b, p):
            return z
        safe = search(z, a, b, p, first_step)
        is_rounding = min(abs(z - safe), abs(operation(z, a, p) - b)) <= TOLERANCE
        return safe if mend or is_rounding else z

    return residuum


def _constant(value: float) -> Operator:
    def constant(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return value

    return constant


def _conorm(operation: Operator) -> Operator:
    def conorm(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        x, y = 1.0 - np.float64(a), 1.0 - np.float64(b)
        t = operation(x, y, p)
        # 1 − (1 − a) is not a, so where T returns an argument, S returns that argument itself.
        return max(a, b) if t == min(x, y) else max(a, b, like(a, 1.0 - t))

    return conorm


def _coimplication(residuum: Operator) -> Operator:
    def coimplication(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        y = 1.0 - np.float64(b)
        z = residuum(1.0 - np.float64(a), y, p)
        return b if z == y else like(a, 1.0 - z)

    return coimplication
