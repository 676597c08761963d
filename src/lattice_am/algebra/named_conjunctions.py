"""The library's own conjunctions that are not t-norms."""

from abc import abstractmethod
from typing import Any

from lattice_am.algebra.conjunction import Conjunction
from lattice_am.algebra.display.equations import Equation
from lattice_am.algebra.engine import Arithmetic
from lattice_am.algebra.engine.mending import oriented
from lattice_am.algebra.engine.orientation import Orientation
from lattice_am.kernels.scalars import Parameters, Scalar


class _Oriented(Conjunction):
    """A product that only compares and complements, and so is exact on levels."""

    is_verified = True
    arguments = ()
    #: T(a, b) in the formula language.
    formula: str

    def __init__(self) -> None:
        self.arithmetic, self.dual_arithmetic, self.level_arithmetic = oriented(self._arithmetic)

    @abstractmethod
    def _arithmetic(self, order: Orientation) -> Arithmetic: ...

    @property
    def equation(self) -> Equation:
        return Equation("T(a, b)", self.formula)

    def identity(self) -> tuple[Any, ...]:
        return (type(self),)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), {"name": self.name}


class KleeneDienes(_Oriented):
    """The conjunction whose residual is the Kleene-Dienes implication b / a = max(1 − a, b).

    w ⊗ a is w if w + a > 1, and 0 otherwise. It has no left unit and is not associative. So its
    memories have the best weights that there are, but need not give stored patterns back, and
    recall takes one step. Its spec is `"kleene-dienes"`.

    Examples:
        >>> KleeneDienes()(0.75, [0.25, 0.5])
        array([0.  , 0.75])
    """

    name, formula = "kleene-dienes", "a if a + b > 1 else 0"
    residuum_equation = Equation("I(a, b)", "1 if a <= b else 1 - a")

    def _arithmetic(self, order: Orientation) -> Arithmetic:
        meet, join, bottom, top, overlap, opposite = order

        def product(w: Scalar, a: Scalar, _: Parameters) -> Scalar:
            return w if overlap(w, a) else bottom(w)

        def residual(b: Scalar, a: Scalar, _: Parameters) -> Scalar:
            return join(opposite(a), b)

        def left_residual(w: Scalar, b: Scalar, _: Parameters) -> Scalar:
            return top(w) if meet(w, b) == w else opposite(w)

        return Arithmetic(product, residual, left_residual)


class IdempotentUninorm(_Oriented):
    """The conjunction that is max(w, a) if w + a > 1, and min(w, a) otherwise.

    A *uninorm* is like a t-norm, but with its unit inside [0, 1]. Here that is 1/2, so a weight can
    raise a value as well as lower it. Its spec is `"uninorm"`.

    Examples:
        >>> IdempotentUninorm()([0.25, 0.5, 0.75], 0.5)
        array([0.25, 0.5 , 0.75])
    """

    name, formula = "uninorm", "max(a, b) if a + b > 1 else min(a, b)"
    residuum_equation = Equation("I(a, b)", "max(1 - a, b) if a <= b else min(1 - a, b)")
    unit = 0.5
    is_associative = is_commutative = True

    def _arithmetic(self, order: Orientation) -> Arithmetic:
        meet, join, _, _, overlap, opposite = order

        def product(w: Scalar, a: Scalar, _: Parameters) -> Scalar:
            return join(w, a) if overlap(w, a) else meet(w, a)

        def implication(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
            return join(opposite(a), b) if meet(a, b) == a else meet(opposite(a), b)

        return Arithmetic.commutative(product, implication)
