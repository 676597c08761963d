"""Łukasiewicz's t-norm."""

from lattice_am.kernels.rounding import above, below, monus
from lattice_am.kernels.scalars import Scalar, complement, like
from lattice_am.tnorms.base import Operators
from lattice_am.tnorms.builtin import Entry
from lattice_am.tnorms.operators import Pair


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


ENTRY = Entry(
    "lukasiewicz",
    Operators(
        Pair.exact(_operation, _residuum),
        dual=Pair.exact(_conorm, _coimplication),
        levels=Pair.exact(_level_operation, _level_residuum),
    ),
    latex=r"\max(0, a + b - 1)",
    residuum_latex="1 - a + b",
    generator=("1 - t", "1 - u"),
)
