"""The order of [0, 1] as scalar functions, upright and upside down.

An operator that only compares, and tests a + b against 1, is written once over an `Orientation`.
Its dual is the same text over the other one.
"""

from collections.abc import Callable
from typing import NamedTuple

from lattice_am.kernels.rounding import above, below
from lattice_am.kernels.scalars import Scalar, complement, epsilon, like


class Orientation(NamedTuple):
    """Scalar functions of one orientation; the descriptions are of the upright one.

    Attributes:
        meet: The lesser of two values.
        join: The greater.
        bottom: 0, in the type of its argument.
        top: 1, in the type of its argument.
        overlap: Whether a + b > 1.
        opposite: 1 − a, rounded so that it does not overlap a.
    """

    meet: Callable[[Scalar, Scalar], Scalar]
    join: Callable[[Scalar, Scalar], Scalar]
    bottom: Callable[[Scalar], Scalar]
    top: Callable[[Scalar], Scalar]
    overlap: Callable[[Scalar, Scalar], Scalar]
    opposite: Callable[[Scalar], Scalar]


def _zero(a: Scalar) -> Scalar:
    return like(a, 0)


def _one(a: Scalar) -> Scalar:
    return complement(like(a, 0))


# A float sum within rounding of 1 is 1: 0.1 and 0.9, or the levels k and 255 − k as floats, would
# otherwise fall on either side of the jump by chance. The unit is exact even beside 1e-20.
def _sum_exceeds_one(a: Scalar, b: Scalar) -> Scalar:
    room = complement(max(a, b))
    return min(a, b) > (like(a, room + epsilon(a) + epsilon(a)) if room > 0 else room)


def _sum_is_below_one(a: Scalar, b: Scalar) -> Scalar:
    low = min(a, b)
    return (like(a, low + epsilon(a) + epsilon(a)) if low > 0 else low) < complement(max(a, b))


def _complement_down(a: Scalar) -> Scalar:
    z = complement(a)
    return below(z) if _sum_exceeds_one(z, a) else z


def _complement_up(a: Scalar) -> Scalar:
    z = complement(a)
    return above(z) if _sum_is_below_one(z, a) else z


UPRIGHT = Orientation(min, max, _zero, _one, _sum_exceeds_one, _complement_down)
INVERTED = Orientation(max, min, _one, _zero, _sum_is_below_one, _complement_up)
