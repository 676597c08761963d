"""The product, whose residuum is Goguen's implication."""

from lattice_am.engine.mending import exact, settled
from lattice_am.kernels.rounding import below
from lattice_am.kernels.scalars import Parameters, Scalar, complement, like
from lattice_am.tnorms.builtin import Builtin


def _operation(a: Scalar, b: Scalar) -> Scalar:
    return a * b


def _residuum(a: Scalar, b: Scalar) -> Scalar:
    z = b / a
    # The quotient is at most half an ulp too high, so one step down is enough.
    return like(a, 1) if a <= b else below(z) if z * a > b else z


def _conorm(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    high = max(a, b)
    return high + min(a, b) * complement(high)


def _coimplication(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return (b - a) / complement(a)


ENTRY = Builtin(
    "product",
    exact(_operation, _residuum),
    settled(_conorm, _coimplication, dual=True),
    formula="a*b",
    implication="b/a",
    generator_texts=("-log(t)", "exp(-u)"),
)
