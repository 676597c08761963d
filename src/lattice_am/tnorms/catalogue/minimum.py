"""The minimum, Gödel's t-norm: the greatest of all."""

from lattice_am.engine import Arithmetic
from lattice_am.engine.mending import exact, oriented
from lattice_am.engine.orientation import Orientation
from lattice_am.kernels.scalars import Scalar
from lattice_am.tnorms.builtin import Builtin


def _arithmetic(order: Orientation) -> Arithmetic:
    meet, top = order.meet, order.top

    def residuum(a: Scalar, b: Scalar) -> Scalar:
        return top(a) if meet(a, b) == a else b

    return exact(meet, residuum)


ENTRY = Builtin("minimum", *oriented(_arithmetic), formula="min(a, b)", implication="b")
