"""The drastic product: the least t-norm. It is not left-continuous, so it has no residuum."""

from lattice_am.engine import Arithmetic
from lattice_am.engine.mending import exact, oriented
from lattice_am.engine.orientation import Orientation
from lattice_am.kernels.scalars import Scalar
from lattice_am.tnorms.builtin import Builtin


def _arithmetic(order: Orientation) -> Arithmetic:
    meet, join, bottom, top, _, _ = order

    def operation(a: Scalar, b: Scalar) -> Scalar:
        return meet(a, b) if join(a, b) == top(a) else bottom(a)

    # The supremum of {z : T(a, z) ≤ b}. It is not attained, which is what `laws` reports.
    def supremum(a: Scalar, b: Scalar) -> Scalar:
        return b if a == top(a) else top(a)

    return exact(operation, supremum)


ENTRY = Builtin(
    "drastic",
    *oriented(_arithmetic),
    formula="min(a, b) if max(a, b) == 1 else 0",
    implication=None,
    is_continuous=False,
)
