"""Fodor's nilpotent minimum: left-continuous, but not continuous."""

from lattice_am.algebra.orientation import Orientation
from lattice_am.kernels.scalars import Scalar
from lattice_am.tnorms.base import Operators
from lattice_am.tnorms.builtin import Entry
from lattice_am.tnorms.operators import Pair


def _pair(order: Orientation) -> Pair:
    meet, join, bottom, top, overlap, opposite = order

    def operation(a: Scalar, b: Scalar) -> Scalar:
        return meet(a, b) if overlap(a, b) else bottom(a)

    def residuum(a: Scalar, b: Scalar) -> Scalar:
        return top(a) if meet(a, b) == a else join(opposite(a), b)

    return Pair.exact(operation, residuum)


ENTRY = Entry(
    "nilpotent-minimum",
    Operators.oriented(_pair),
    latex=r"\begin{cases} \min(a, b) & a + b > 1 \\ 0 & \text{otherwise} \end{cases}",
    residuum_latex=r"\max(1 - a, b)",
    is_continuous=False,
)
