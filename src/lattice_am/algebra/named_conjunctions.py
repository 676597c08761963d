"""The library's own conjunctions that are not t-norms."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from lattice_am.algebra.conjunction import Conjunction
from lattice_am.algebra.definition import Definition
from lattice_am.algebra.display.equations import Equation
from lattice_am.engine import Arithmetic
from lattice_am.engine.mending import oriented
from lattice_am.engine.orientation import Orientation
from lattice_am.kernels.scalars import Parameters, Scalar


@dataclass(eq=False)
class _Oriented(Definition):
    """A product that only compares and complements, and so is exact on levels."""

    name: str = field()
    operators: Callable[[Orientation], Arithmetic]
    _: KW_ONLY
    formula: str = field()
    implication: str
    unit: float | None = None
    is_associative: bool = False
    is_commutative: bool = False

    is_verified, claims_t_norm = True, False

    def __post_init__(self) -> None:
        self.arithmetic, self.dual_arithmetic, self.level_arithmetic = oriented(self.operators)

    @property
    def residuum_equation(self) -> Equation:
        return Equation("I(a, b)", self.implication)

    def identity(self) -> tuple[Any, ...]:
        return "library", self.name


class _Named(Conjunction):
    """A conjunction that its class alone defines."""

    arguments = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), {"name": self.name}

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class KleeneDienes(_Named):
    """The conjunction whose residual is the Kleene-Dienes implication b / a = max(1 − a, b).

    w ⊗ a is w if w + a > 1, and 0 otherwise. It has no left unit and is not associative. So its
    memories have the best weights that there are, but need not give stored patterns back, and
    recall takes one step. Its spec is `"kleene-dienes"`.

    Examples:
        >>> KleeneDienes()(0.75, [0.25, 0.5])
        array([0.  , 0.75])
    """

    def __init__(self) -> None:
        definition = _Oriented(
            "kleene-dienes",
            self._arithmetic,
            formula="a if a + b > 1 else 0",
            implication="1 if a <= b else 1 - a",
        )
        super().__init__(definition)

    def _arithmetic(self, order: Orientation) -> Arithmetic:
        meet, join, bottom, top, overlap, opposite = order

        def product(w: Scalar, a: Scalar, _: Parameters) -> Scalar:
            return w if overlap(w, a) else bottom(w)

        def residual(b: Scalar, a: Scalar, _: Parameters) -> Scalar:
            return join(opposite(a), b)

        def left_residual(w: Scalar, b: Scalar, _: Parameters) -> Scalar:
            return top(w) if meet(w, b) == w else opposite(w)

        return Arithmetic(product, residual, left_residual)


class IdempotentUninorm(_Named):
    """The conjunction that is max(w, a) if w + a > 1, and min(w, a) otherwise.

    A *uninorm* is like a t-norm, but with its unit inside [0, 1]. Here that is 1/2, so a weight can
    raise a value as well as lower it. Its spec is `"uninorm"`.

    Examples:
        >>> IdempotentUninorm()([0.25, 0.5, 0.75], 0.5)
        array([0.25, 0.5 , 0.75])
    """

    def __init__(self) -> None:
        definition = _Oriented(
            "uninorm",
            self._arithmetic,
            formula="max(a, b) if a + b > 1 else min(a, b)",
            implication="max(1 - a, b) if a <= b else min(1 - a, b)",
            unit=0.5,
            is_associative=True,
            is_commutative=True,
        )
        super().__init__(definition)

    def _arithmetic(self, order: Orientation) -> Arithmetic:
        meet, join, _, _, overlap, opposite = order

        def product(w: Scalar, a: Scalar, _: Parameters) -> Scalar:
            return join(w, a) if overlap(w, a) else meet(w, a)

        def implication(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
            return join(opposite(a), b) if meet(a, b) == a else meet(opposite(a), b)

        return Arithmetic.commutative(product, implication)
