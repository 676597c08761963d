r"""Algebras: a complete lattice with a product ⊗ and its residual.

The one assumption is the adjunction

    w ⊗ a ≤ b  ⇔  w ≤ b / a.

A unit, associativity, commutativity, the second residual (`⇔ a ≤ w \ b`) and a dual are extras.
An algebra declares them, `laws` checks them, and fast paths ask for them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from lattice_am.algebra.adjunction import Adjunction
from lattice_am.algebra.elementwise import apply, apply_in_one_pass, are_long_floats
from lattice_am.algebra.screen import Violation, screen
from lattice_am.arrays import Array, DType
from lattice_am.encoding import Fractions
from lattice_am.engine import Engine
from lattice_am.engine.tables import general_engine
from lattice_am.kernels.fold import Broadcasting, Fold
from lattice_am.lattice.base import Lattice

_Value = TypeVar("_Value")


def lazy(method: Callable[[Any], _Value]) -> _Value:
    """Return a `cached_property`, typed as the plain attribute that it overrides."""
    return cast(_Value, cached_property(method))


class Rederived:
    """An object that is copied and pickled without its lazy attributes, and derives them again."""

    def __getstate__(self) -> dict[str, Any]:
        own, cls = cast(dict[str, Any], super().__getstate__() or {}), type(self)
        return {
            k: v for k, v in own.items() if not isinstance(getattr(cls, k, None), cached_property)
        }


class Algebra(Rederived, ABC):
    """A lattice with a product ⊗, by which a memory recalls, and its residual, by which it stores.

    The residual b / a undoes the product as far as it can be undone: it is the greatest w with w ⊗
    a ≤ b. To make your own algebra, subclass this and give `lattice`, `product` and `residual`,
    written with broadcasting NumPy calls. On a small finite lattice they are tabulated and run
    compiled; on any other they run as they are.

    Attributes:
        lattice: The lattice of weights and of pattern elements.
        unit: An element e with e ⊗ a = a, or `None`. Perfect storage rests on it.
        is_associative: Whether (v ⊗ w) ⊗ a = v ⊗ (w ⊗ a). Recall without the matrix rests on it.
        is_commutative: Whether w ⊗ a = a ⊗ w.
        uses_threshold: Whether memories add a threshold unless told otherwise.
        is_verified: Whether this library's tests vouch for it. Any other algebra is screened: its
            laws are tried on a few elements before it is first used.
        claims_t_norm: Whether it is offered as a t-norm, and so must obey the axioms of one.
        breakpoints: The points of (0, 1) at which a product on [0, 1] changes from one formula to
            another.
        has_indeterminate_forms: Whether its kernels give NaN, as for ∞ − ∞, to mean the bottom in a
            product and the top in a residual.
        has_unbounded_powers: Whether the powers of any element above the unit rise to the top.

    Examples:
        >>> from lattice_am.algebra import Chain
        >>> class Both(Algebra):
        ...     lattice, unit = Chain(2), 1
        ...     def product(self, w, a):
        ...         return w * a
        ...     def residual(self, b, a):
        ...         return np.maximum(1 - a, b)
        >>> Both().residual(0, np.array([0, 1]))
        array([1, 0])
    """

    #: `get_algebra`. The names of specs are known above this layer, so `lattice_am.specs` sets it.
    _of_spec: ClassVar[Callable[[Any], "Algebra"]]

    lattice: Lattice
    unit: Any = None
    is_associative: bool = False
    is_commutative: bool = False
    uses_threshold: bool = False
    is_verified: bool = False
    claims_t_norm: bool = False
    breakpoints: tuple[float, ...] = ()
    has_indeterminate_forms: bool = False
    has_unbounded_powers: bool = False

    @abstractmethod
    def product(self, w: Any, a: Any) -> Array:
        """Return w ⊗ a: what a connection of weight w passes on of the value a.

        Args:
            w: Weights.
            a: Values that broadcast with them.

        Returns:
            The product of each pair.

        Examples:
            >>> from lattice_am.algebra import MaxPlus
            >>> MaxPlus().product(2.0, [1.0, 5.0])
            array([3., 7.])
        """

    @abstractmethod
    def residual(self, b: Any, a: Any) -> Array:
        """Return b / a: the greatest weight w that keeps w ⊗ a at or below b.

        Args:
            b: The bounds.
            a: Values that broadcast with them.

        Returns:
            The residual of each pair.

        Examples:
            >>> from lattice_am.algebra import MaxPlus
            >>> MaxPlus().residual(7.0, [1.0, 5.0])
            array([6., 2.])
        """

    def left_residual(self, w: Any, b: Any) -> Array:
        r"""Return w \ b: the greatest value a that keeps w ⊗ a at or below b.

        If the product is commutative, this is b / w, and on a finite lattice it is derived. Any
        other algebra must give it to have `subproduct` and `greatest_solution`.

        Args:
            w: Weights.
            b: Bounds that broadcast with them.

        Returns:
            The left residual of each pair.

        Raises:
            ValueError: If it is neither given nor can be derived.

        Examples:
            >>> from lattice_am.algebra import MaxPlus
            >>> float(MaxPlus().left_residual(2.0, 7.0))
            5.0
        """
        if self.is_commutative:
            return self.residual(b, w)
        return self._apply(lambda engine: engine.inf_left_residual, w, b)

    @property
    def parts(self) -> tuple["Algebra", ...]:
        """The algebras that it is built from, whose faults a sample of the whole could miss."""
        return ()

    def violations(self) -> Iterator[Violation]:
        """Report faults that the algebra knows of itself, for the screen and for `laws`.

        Returns:
            For each broken law, its name and statement, and the elements at which it fails.
        """
        return iter(())

    @property
    def is_continuous_by_construction(self) -> bool:
        """Whether its form rules out a jump, however steep it is."""
        return False

    @property
    def has_left_residual(self) -> bool:
        """Whether `left_residual` is given, or can be derived."""
        return (
            self._unscreened_engine(np.asarray(self.lattice.bottom)).inf_left_residual is not None
        )

    def adjunction(self, a: Any) -> Adjunction:
        """Pair multiplying by a with dividing by a.

        Args:
            a: The fixed second factor.

        Returns:
            The adjunction whose dilation is w ↦ w ⊗ a and whose erosion is b ↦ b / a.

        Examples:
            >>> from lattice_am.algebra import MaxPlus
            >>> shift = MaxPlus().adjunction(2.0)
            >>> float(shift.dilate(1.0)), float(shift.erode(3.0))
            (3.0, 1.0)
        """
        return Adjunction(
            lambda w: self._apply(lambda engine: engine.sup_product, w, a),
            lambda b: self._apply(lambda engine: engine.inf_residual, b, a),
            self.lattice,
            self.lattice,
        )

    @property
    def dual(self) -> "Algebra":
        """The mirror image on the opposite lattice, such as min-plus for max-plus.

        It exists if the lattice has a `negate`. Override this to give a dual product instead.

        Raises:
            ValueError: If there is none.
        """
        if not self.lattice.has_involution:
            raise ValueError(
                f"{self!r} has no dual: give its lattice an order-reversing negate(), or give "
                "the algebra a dual property"
            )
        return self._dual

    @cached_property
    def _dual(self) -> "Algebra":
        return Dual(self)

    def strength(self, alpha: Any) -> Array:
        """Turn a strength, as a topology's threshold gives it, into a weight of this algebra.

        Args:
            alpha: An element, of which the greater are the stronger.

        Returns:
            The same element; for a dual, its mirror image.
        """
        return self.lattice.encoding.read(alpha, "alpha")

    # How it is computed.

    def engine(self, *values: Array, factors: int = 3) -> Engine:
        """Return the compiled operations that memories and relations run on these arrays.

        Args:
            *values: The validated arrays to compute with.
            factors: The most elements that will be multiplied together, so that none can overflow.

        Returns:
            The engine for their working dtype.

        Raises:
            AxiomError: If the algebra is seen to break a law that it claims. Everything that
                computes with an algebra comes through here.
        """
        if not self.is_verified:
            self._screen(max(values, key=np.size))
        return self._unscreened_engine(*values, factors=factors)

    def _screen(self, data: Array) -> None:
        screen(self, data)

    def _unscreened_engine(self, *values: Array, factors: int = 3) -> Engine:
        dtype = self.working_dtype(*values, factors=factors)
        if dtype not in self._engines:
            self._engines[dtype] = self.build_engine(dtype)
        return self._engines[dtype]

    def working_dtype(self, *values: Array, factors: int = 3) -> DType:
        """Choose the dtype in which to compute.

        By default it is one in which elements are themselves, and not levels or integers that would
        wrap, since that is what `product` and `residual` are written for.

        Args:
            *values: The validated arrays to compute with.
            factors: The most elements that will be multiplied together.

        Returns:
            The dtype.
        """
        dtype = self.lattice.encoding.common_dtype(*(array.dtype for array in values))
        bounds = np.result_type(np.asarray(self.lattice.bottom), np.asarray(self.lattice.top))
        is_float = isinstance(self.lattice.encoding, Fractions) or bounds.kind == "f"
        return dtype if dtype.kind == "f" else np.dtype(np.float64) if is_float else bounds

    def build_engine(self, dtype: DType) -> Engine:
        """Make an engine. `engine` calls this once for each dtype.

        Args:
            dtype: A working dtype.

        Returns:
            The engine.
        """
        has_left = self.is_commutative or type(self).left_residual is not Algebra.left_residual
        left = self.left_residual if has_left else None
        return general_engine(self.lattice, dtype, self.product, self.residual, left)

    def build_dual_engine(self, dtype: DType) -> Engine | None:
        """Make the dual's engine, if there is a better way than negating arrays around this one.

        Args:
            dtype: A working dtype.

        Returns:
            The engine, or `None` to negate.
        """
        return None

    @cached_property
    def _engines(self) -> dict[DType, Engine]:
        return {}

    def _apply(self, choose: Callable[[Engine], Fold | None], left: Any, right: Any) -> Array:
        """Run one of the engine's operators on elements as a user gives them."""
        # An operator of the user's own is never shown a value that has not been validated.
        if self.is_verified and are_long_floats(self.lattice.encoding, left, right):
            fold = choose(self._unscreened_engine(left, right))
            if (result := apply_in_one_pass(fold, left, right)) is not None:
                return result
        return apply(self.lattice.encoding, partial(self.on_elements, choose), left, right)

    def on_elements(
        self,
        choose: Callable[[Engine], Fold | None],
        a: Array,
        b: Array,
        apply: Callable[[Fold, Array, Array], Array] | None = None,
    ) -> Array:
        """Run one of the engine's operators pair by pair, without validating or screening.

        Args:
            choose: Takes the operator from an engine.
            a: Its first operands.
            b: Its second operands.
            apply: Another way to run it on codes, such as a product of matrices.

        Returns:
            The result for each pair.
        """
        engine = self._unscreened_engine(a, b)
        if (fold := choose(engine)) is None:
            raise ValueError(f"{self!r} has no left residual")
        operator = fold.bounded if self.has_indeterminate_forms else fold.pointwise
        operator = operator if apply is None else partial(apply, fold)
        codes = operator(engine.encode(a), engine.encode(b))
        return engine.decode(codes, self.lattice.encoding.common_dtype(a.dtype, b.dtype))

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def as_algebra(spec: Algebra | str) -> Algebra:
    """Return an algebra as it is, or the one that a spec names."""
    return spec if isinstance(spec, Algebra) else Algebra._of_spec(spec)


class CompiledAlgebra(Algebra):
    """An algebra that is defined by its engine; its public operations run the same kernels."""

    @abstractmethod
    def build_engine(self, dtype: DType) -> Engine: ...

    def product(self, w: Any, a: Any) -> Array:
        return self._apply(lambda engine: engine.sup_product, w, a)

    def residual(self, b: Any, a: Any) -> Array:
        return self._apply(lambda engine: engine.inf_residual, b, a)


class Dual(CompiledAlgebra):
    """The mirror image of an algebra: its product is ¬(¬w ⊗ ¬a), where ¬ is the lattice's `negate`.

    The dual of a t-norm is its t-conorm, and that of max-plus is min-plus. A memory over a dual
    repairs noise of the other sign. `algebra.dual` is the usual way to get one.

    Args:
        primal: The algebra to mirror, or its spec.

    Examples:
        >>> from lattice_am import tnorms
        >>> float(tnorms.get("product").dual.product(0.5, 0.5))
        0.75
    """

    def __init__(self, primal: Algebra | str) -> None:
        self.primal = primal = as_algebra(primal)
        self.lattice = primal.lattice.dual
        self.unit = None if primal.unit is None else primal.lattice.negate(primal.unit)[()]
        self.is_associative = primal.is_associative
        self.is_commutative = primal.is_commutative
        self.uses_threshold = primal.uses_threshold
        self.is_verified = primal.is_verified
        self.has_unbounded_powers = primal.has_unbounded_powers
        self.has_indeterminate_forms = primal.has_indeterminate_forms

    @property
    def dual(self) -> Algebra:
        return self.primal

    def _screen(self, data: Array) -> None:
        screen(self.primal, data)

    def strength(self, alpha: Any) -> Array:
        return self.lattice.negate(self.primal.strength(alpha))

    def working_dtype(self, *values: Array, factors: int = 3) -> DType:
        return self.primal.working_dtype(*values, factors=factors)

    def build_engine(self, dtype: DType) -> Engine:
        if (engine := self.primal.build_dual_engine(dtype)) is not None:
            return engine
        primal, negate = self.primal, self.lattice.negate

        def mirror(fold: str) -> Broadcasting:
            return lambda a, b: negate(primal.on_elements(attrgetter(fold), negate(a), negate(b)))

        product, residual = mirror("sup_product"), mirror("inf_residual")
        left = mirror("inf_left_residual") if primal.has_left_residual else None
        return general_engine(self.lattice, dtype, product, residual, left)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dual) and other.primal == self.primal

    def __hash__(self) -> int:
        return hash((Dual, self.primal))

    def __repr__(self) -> str:
        return f"{self.primal!r}.dual"

    def _repr_latex_(self) -> str | None:
        conorm = getattr(self.primal, "conorm_equation", None)
        return conorm.display() if conorm else None
