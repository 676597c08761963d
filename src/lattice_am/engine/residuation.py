"""From the formula of any conjunction to operators that are safe to the last bit.

`mending` has the short way for a t-norm. Here nothing is assumed. As
computed, e ⊗ a = a for a unit e, and (b / a) ⊗ a ≤ b.

The operators' parameters are (those of the formula, the left unit, the right unit), with NaN for
a unit that is lacking, since no comparison with NaN holds.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from lattice_am.engine import Arithmetic
from lattice_am.engine.mending import SEARCH_COST, widened
from lattice_am.kernels.compiled import SCALAR_COST, exchanged, flip
from lattice_am.kernels.loops import IdleTest
from lattice_am.kernels.rounding import BISECT, edge_search
from lattice_am.kernels.scalars import Operator, Parameters, Scalar, epsilon, like

_VALUES, _LEFT_UNIT, _RIGHT_UNIT = range(3)
# A closed form must be this near the residual, in proportion to it or to the floor.
_CLOSE, _FLOOR = 2.0**-40, 2.0**-13
# What a formula may lose to rounding in float64.
_ERROR = 2.0**-50
_CHECKED_COST = 8

#: `choose(k, a, b, values)` is the k-th closed form at (a, b).
_Choice: TypeAlias = Callable[[int, Scalar, Scalar, Parameters], Scalar]


def residuated(
    formula: Operator,
    values: Parameters,
    units: tuple[float | None, float | None],
    closed_forms: tuple[Sequence[Operator], Sequence[Operator]],
    *,
    is_commutative: bool,
    is_bounded: bool,
) -> tuple[Arithmetic, Arithmetic]:
    r"""Return the arithmetic of a conjunction, and that of its dual.

    Args:
        formula: w ⊗ a, with its values on the edges of the square.
        values: Its parameters.
        units: Its left and its right unit.
        closed_forms: Guesses `f(a, b)` at b / a, and `f(w, b)` at w \ b. Each is checked wherever
            it is used, and where none is right, bisection finds the residual.
        is_commutative: Whether it may be given its arguments in either order.
        is_bounded: Whether it keeps the bounds that 0 and its units set. If not it is left as it
            is, so that `laws` sees its faults.
    """
    left, right = (np.float64(np.nan if e is None or not is_bounded else e) for e in units)
    # Under a unit below 1, a cycle of weights can gain by rounding, and recall would creep upward.
    can_gain = bool(left < 1)

    def guard(operator: Operator, bottom: float) -> Operator:
        return _guarded(operator, bottom, is_commutative) if is_bounded else operator

    def arithmetic(operator: Operator, bottom: float, guesses: Sequence[Operator]) -> Arithmetic:
        product = guard(operator, bottom)
        return Arithmetic(
            product,
            flip(_residual(product, guesses[0], bottom, _LEFT_UNIT, _RIGHT_UNIT, can_gain)),
            _residual(flip(product), guesses[1], bottom, _RIGHT_UNIT, _LEFT_UNIT, False),
            parameters=(values, abs(bottom - left), abs(bottom - right)),
            settling_product=guard(_lowered(operator, bottom), bottom) if can_gain else None,
            costs=(SCALAR_COST, SCALAR_COST * (_CHECKED_COST if closed_forms[0] else SEARCH_COST)),
            idle_tests=(exchanged(_idle(product, bottom)), _idle(flip(product), bottom)),
            is_integral=bool(left == right == 1),
        )

    upright = widened(_on_values(formula))
    product = guard(upright, 0.0)
    guesses = [*map(_greatest_solution, (product, flip(product)), closed_forms)]
    dual = arithmetic(_mirrored(upright), 1.0, [_mirrored(_upright(guess)) for guess in guesses])
    return arithmetic(upright, 0.0, [*map(widened, guesses)]), dual


def _on_values(operator: Operator) -> Operator:
    def on_values(w: Scalar, a: Scalar, p: Parameters) -> Scalar:
        return operator(w, a, p[_VALUES])

    return on_values


def _upright(operator: Operator) -> Operator:
    def upright(w: Scalar, a: Scalar, p: Parameters) -> Scalar:
        return operator(w, a, (p[_VALUES], 1.0 - p[_LEFT_UNIT], 1.0 - p[_RIGHT_UNIT]))

    return upright


def _mirrored(operator: Operator) -> Operator:
    def mirrored(w: Scalar, a: Scalar, p: Parameters) -> Scalar:
        x, y = 1.0 - np.float64(w), 1.0 - np.float64(a)
        t = operator(x, y, p)
        # 1 − (1 − a) is not a, so where an argument comes back, it is that argument itself.
        return w if t == x else a if t == y else like(w, 1.0 - t)

    return mirrored


def _beside_unit(t: Scalar, w: Scalar, a: Scalar, unit: Scalar) -> Scalar:
    """Hold t, the product of w and a, to the side of a on which w lies of the unit."""
    e = like(w, unit)
    return min(t, a) if w < e else max(t, a) if w > e else a if w == e else t


def _guarded(operator: Operator, bottom: float, is_commutative: bool) -> Operator:
    def guarded(first: Scalar, second: Scalar, p: Parameters) -> Scalar:
        w, a = (max(first, second), min(first, second)) if is_commutative else (first, second)
        if (w == bottom) | (a == bottom):
            return like(w, bottom)
        t = _beside_unit(operator(w, a, p), a, w, p[_RIGHT_UNIT])
        return _beside_unit(t, w, a, p[_LEFT_UNIT])

    return guarded


def _towards(bottom: float, value: Scalar, share: Scalar) -> Scalar:
    """Move a value towards the bottom: by a share of itself, or for a dual by a share of 1."""
    return like(value, min(max(value - share * value if bottom == 0 else value + share, 0.0), 1.0))


def _lowered(operator: Operator, bottom: float) -> Operator:
    def lowered(w: Scalar, a: Scalar, p: Parameters) -> Scalar:
        t = operator(w, a, p)
        return t if (t == w) | (t == a) else _towards(bottom, t, _ERROR + epsilon(t))

    return lowered


def _idle(product: Operator, bottom: float) -> IdleTest:
    """Make a test that z ⊗ a ≤ b with more room than `_residual` takes, so that no bit moves.

    Then b / a cannot lower a meet z. The test takes one product where the residual may take sixty,
    and of k terms in no special order only about log k fail it.
    """
    sign = 1.0 - 2.0 * bottom

    def is_idle(z: Scalar, a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        higher = _towards(bottom, z, -4 * math.sqrt(epsilon(z)))
        return sign * product(higher, a, p) <= sign * _towards(bottom, b, _ERROR + epsilon(b))

    return is_idle


def _search(product: Operator, bottom: float) -> Callable[..., Scalar]:
    """Make an `edge_search` for z ⊗ a ≤ b that runs to the bottom; it takes (b, p) for p."""
    sign = 1.0 - 2.0 * bottom

    def holds(z: Scalar, a: Scalar, _: Scalar, q: Parameters) -> bool:
        return not sign * product(z, a, q[1]) > sign * q[0]

    return edge_search(holds)


def _chosen(forms: Sequence[Operator]) -> _Choice:
    """Number the closed forms from 1; the guess numbered 0 is 0."""

    def zero(k: int, a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return np.float64(0)

    if not (number := len(forms)):
        return zero
    last, earlier = forms[-1], _chosen(forms[:-1])

    def choose(k: int, a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return np.float64(last(a, b, p)) if k == number else earlier(k, a, b, p)

    return choose


def _greatest_solution(product: Operator, forms: Sequence[Operator]) -> Operator:
    """Make `f(a, b)`, the greatest z with z ⊗ a ≤ b, in float64 and to within rounding."""
    choose, count, search = _chosen(forms), len(forms), _search(product, 0.0)

    def solve(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        zero, one = np.float64(0), np.float64(1)
        if not product(one, a, p) > b:
            return one
        # For b = 0 try 0 first: bisection would find a z at which the product merely underflows.
        for k in range(1 if b > 0 else 0, count + 1):
            z = min(max(choose(k, a, b, p[_VALUES]), zero), one)
            gap = _CLOSE * max(z, _FLOOR)
            low, high = max(z - gap, zero), min(z + gap, one)
            if z == z and product(high, a, p) > b and not product(low, a, p) > b:
                return z
        return search(one, a, zero, (b, p), BISECT)

    return solve


def _residual(
    product: Operator, guess: Operator, bottom: float, own: int, other: int, with_margin: bool
) -> Operator:
    """Make `f(a, b)`, a z near `guess` with z ⊗ a ≤ b as computed.

    `own` and `other` number the parameters that are the units on z's side and on a's.
    """
    sign, search = 1.0 - 2.0 * bottom, _search(product, bottom)

    def with_room(z: Scalar, a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        """Lower z until rounding cannot hide that z ⊗ a > b, unless the product is flat there."""
        target, lower, share = _towards(bottom, np.float64(b), _ERROR), z, epsilon(z)
        while share * share < epsilon(z):
            t = product(np.float64(lower), np.float64(a), p)
            if t == lower or not sign * t > sign * target:
                return lower
            lower, share = _towards(bottom, z, share), like(z, 4 * share)
        return z

    def residual(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        z = guess(a, b, p)
        if sign * product(z, a, p) > sign * b:
            z = search(z, a, like(a, bottom), (b, p), 1)
        if with_margin and b != 1.0 - bottom:
            z = with_room(z, a, b, p)
        e = like(a, p[own])
        if sign * a <= sign * b and sign * z < sign * e:
            z = e
        return b if sign * a <= sign * like(a, p[other]) and sign * z < sign * b else z

    return residual
