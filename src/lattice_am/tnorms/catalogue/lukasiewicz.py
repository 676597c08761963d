"""Łukasiewicz's t-norm."""

from lattice_am.engine.mending import exact
from lattice_am.kernels.rounding import above, below, monus
from lattice_am.kernels.scalars import Scalar, complement, like
from lattice_am.tnorms.builtin import Builtin


def _operation(a: Scalar, b: Scalar) -> Scalar:
    # In this order neither subtraction rounds, unless the result is 0 anyway.
    return monus(min(a, b), complement(max(a, b)))


def _residuum(a: Scalar, b: Scalar) -> Scalar:
    z = complement(a) + b
    return like(a, 1) if a <= b else below(z) if _operation(z, a) > b else z


def _conorm(a: Scalar, b: Scalar) -> Scalar:
    return min(like(a, 1), a + b)


def _coimplication(a: Scalar, b: Scalar) -> Scalar:
    z = monus(b, a)
    return above(z) if z + a < b else z


def _level_operation(a: Scalar, b: Scalar) -> Scalar:
    return monus(b, complement(a))


def _level_residuum(a: Scalar, b: Scalar) -> Scalar:
    return complement(monus(a, b))


ENTRY = Builtin(
    "lukasiewicz",
    exact(_operation, _residuum),
    exact(_conorm, _coimplication),
    exact(_level_operation, _level_residuum),
    formula="max(0, a + b - 1)",
    implication="1 - a + b",
    generator_texts=("1 - t", "1 - u"),
)
