"""Fodor's nilpotent minimum: left-continuous, but not continuous."""

from lattice_am.engine import Arithmetic
from lattice_am.engine.mending import exact, oriented
from lattice_am.engine.orientation import Orientation
from lattice_am.kernels.scalars import Scalar
from lattice_am.tnorms.builtin import Builtin


def _arithmetic(order: Orientation) -> Arithmetic:
    meet, join, bottom, top, overlap, opposite = order

    def operation(a: Scalar, b: Scalar) -> Scalar:
        return meet(a, b) if overlap(a, b) else bottom(a)

    def residuum(a: Scalar, b: Scalar) -> Scalar:
        return top(a) if meet(a, b) == a else join(opposite(a), b)

    return exact(operation, residuum)


ENTRY = Builtin(
    "nilpotent-minimum",
    *oriented(_arithmetic),
    formula="min(a, b) if a + b > 1 else 0",
    implication="max(1 - a, b)",
    is_continuous=False,
)
