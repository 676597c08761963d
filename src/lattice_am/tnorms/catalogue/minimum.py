"""The minimum, Gödel's t-norm: the greatest of all."""

from lattice_am.algebra.orientation import Orientation
from lattice_am.kernels.scalars import Scalar
from lattice_am.tnorms.base import Operators
from lattice_am.tnorms.builtin import Entry
from lattice_am.tnorms.operators import Pair


def _pair(order: Orientation) -> Pair:
    meet, top = order.meet, order.top

    def residuum(a: Scalar, b: Scalar) -> Scalar:
        return top(a) if meet(a, b) == a else b

    return Pair.exact(meet, residuum)


ENTRY = Entry("minimum", Operators.oriented(_pair), latex=r"\min(a, b)", residuum_latex="b")
