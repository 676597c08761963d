"""Conjunctions: the residuated products on [0, 1], of which t-norms are the best known."""

import copy
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from operator import attrgetter
from types import MappingProxyType
from typing import Any, Self, cast

import numpy as np

from lattice_am.algebra.base import CompiledAlgebra
from lattice_am.algebra.definition import Definition
from lattice_am.algebra.display.equations import Equation, displayed
from lattice_am.algebra.screen import Violation
from lattice_am.arrays import Array, DType
from lattice_am.encoding import FRACTIONS
from lattice_am.engine import Arithmetic, Engine
from lattice_am.engine.chart import Chart
from lattice_am.engine.mending import mirrored
from lattice_am.errors import AxiomError
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.kernels.scalars import complement
from lattice_am.lattice.unit_interval import UnitInterval


def _defined(name: str) -> Any:
    """Return a read-only attribute that is the definition's of this name."""
    return property(attrgetter(f"definition.{name}"), doc="")


class Conjunction(CompiledAlgebra):
    """A fuzzy "and": a product T(a, b) on [0, 1] that has a residual. T-norms are the best known.

    T must not fall when an argument rises, must be left-continuous in each argument, and must be 0
    where either is 0. It need have no unit, and be neither commutative nor associative. In a memory
    its first argument is the weight. `from_formula` and `from_function` make one.

    Its operations broadcast, and take floats or the levels of `uint8` and `uint16` images. A
    notebook shows it as a formula, and so too its `residuum`, `conorm`, `coimplication` and `dual`.

    Args:
        definition: What it is made from. The functions that make operators give this.

    Attributes:
        name: Its name, or its family's, if it has one.
        source: Where it was published.
        family: The family that it is a member of, if any.
        formula: T(a, b) as text, in terms of its `params`. It is `None` where none can be written,
            as for a Python function, or a generator whose inverse has no closed form.
        residuum_formula: The closed form of I(a, b) where that is less than 1, if one is known.
        is_residuated: False if it is known to have no residuum.
        generator: Its additive generator, if it is a t-norm and one is known.
        is_continuous: Whether it is known to be continuous.
        arithmetic: Its scalar operators on floats.
        dual_arithmetic: Those of its dual, if it has better ones than 1 − T(1 − a, 1 − b).
        level_arithmetic: Those on `uint8` and `uint16`, if they map levels to levels.
        equation: The definition of T(a, b) as it is shown, unless that is only Python code.
        family_equation: The same for all values of its parameters.
        residuum_equation: The definition of I(a, b): in closed form if one is known, and else as a
            supremum.

    Examples:
        >>> from lattice_am import tnorms
        >>> tnorms.get("product")([0.5, 1.0], 0.5)
        array([0.25, 0.5 ])
    """

    lattice = UnitInterval()

    source: str = _defined("source")
    formula: str | None = _defined("formula")
    residuum_formula: Any = _defined("residuum_formula")
    generator: Any = _defined("generator")
    parts = _defined("parts")
    breakpoints = _defined("breakpoints")
    unit = _defined("unit")
    is_commutative = _defined("is_commutative")
    is_associative = _defined("is_associative")
    is_residuated: bool = _defined("is_residuated")
    is_continuous: bool = _defined("is_continuous")
    is_continuous_by_construction = _defined("is_continuous_by_construction")
    arithmetic: Arithmetic = _defined("arithmetic")
    dual_arithmetic: Arithmetic | None = _defined("dual_arithmetic")
    level_arithmetic: Arithmetic | None = _defined("level_arithmetic")
    equation: Equation | None = _defined("equation")
    family_equation: Equation | None = _defined("family_equation")
    residuum_equation: Equation | None = _defined("residuum_equation")

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.name, self.is_verified = definition.name, definition.is_verified
        self.family: Callable[..., Any] | None = None

    def __call__(self, a: Any, b: Any) -> Array:
        """Apply the operator, element by element.

        Args:
            a: Values in [0, 1]. In a memory, these are the weights.
            b: Values that broadcast with them.

        Returns:
            T(a, b).
        """
        return self.product(a, b)

    @displayed("residuum_equation")
    def residuum(self, a: Any, b: Any) -> Array:
        """Return I(a, b), the fuzzy "if a then b": the greatest z with T(a, z) ≤ b.

        Args:
            a: The premises.
            b: Conclusions that broadcast with them.

        Returns:
            The residuum of each pair. For a t-norm it is 1 wherever a ≤ b.

        Raises:
            AxiomError: If T has no residuum, as the drastic product has none.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.get("product").residuum(0.5, [0.25, 0.75])
            array([0.5, 1. ])
        """
        self._require_residuum()
        return self._apply(lambda engine: engine.inf_left_residual, a, b)

    @displayed("conorm_equation")
    def conorm(self, a: Any, b: Any) -> Array:
        """Return S(a, b) = 1 − T(1 − a, 1 − b), the fuzzy "or" that goes with T.

        Args:
            a: Values in [0, 1].
            b: Values that broadcast with them.

        Returns:
            The conorm of each pair.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.get("lukasiewicz").conorm(0.5, [0.25, 0.75])
            array([0.75, 1.  ])
        """
        return self.dual.product(a, b)

    @displayed("coimplication_equation")
    def coimplication(self, a: Any, b: Any) -> Array:
        """Return J(a, b), the least z with S(a, z) ≥ b. A dual memory stores with it.

        Args:
            a: Values in [0, 1].
            b: Bounds that broadcast with them.

        Returns:
            The coimplication of each pair. For a t-norm it is 0 wherever a ≥ b.

        Raises:
            AxiomError: If T has no residuum.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.get("lukasiewicz").coimplication(0.5, [0.25, 0.75])
            array([0.  , 0.25])
        """
        self._require_residuum()
        return self.dual.left_residual(a, b)

    def reduce(self, values: Any, axis: int | None = 0) -> Array:
        """Combine many values from the left: T(… T(T(x₁, x₂), x₃) …, xₙ).

        Args:
            values: An array of values in [0, 1].
            axis: The axis to combine along, or `None` for all values.

        Returns:
            The array without that axis; for no values, the unit. Levels are rounded once, at the
            end.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.get("product").reduce([[0.5, 0.5, 0.5], [1, 0.75, 1]], axis=1)
            array([0.125, 0.75 ])
        """
        (array,), encoding = FRACTIONS.read_operands(values=values)
        rows = array.ravel() if axis is None else np.moveaxis(array, axis, 0)
        if not len(rows):
            if self.unit is None:
                raise ValueError(f"{self!r} has no unit, so it needs at least one value")
            rows = np.full((1, *rows.shape[1:]), FRACTIONS.convert(np.array(self.unit), rows.dtype))
        engine = self._unscreened_engine(rows)
        product, codes = engine.sup_product.pointwise, engine.encode(rows)
        while self.is_associative and len(codes) > 2:
            even = len(codes) // 2 * 2
            codes = np.concatenate([product(codes[:even:2], codes[1::2]), codes[even:]])
        total = np.array(functools.reduce(product, codes[:, None]))[0]
        result: Array = encoding.write(engine.decode(np.asarray(total), array.dtype))[()]
        return result

    def _require_residuum(self) -> None:
        if not self.is_residuated:
            raise AxiomError(
                f"{self.spec} has no residuum, because it is not monotone and left-continuous"
            )

    @property
    def params(self) -> Mapping[str, float]:
        """The values of its parameters, read-only; `with_params` gives one with others."""
        return MappingProxyType(self.definition.params)

    @property
    def spec(self) -> str:
        """The text from which `get_algebra` makes it: for a named one, once it is registered."""
        return self.definition.spec(self.name)

    def with_params(self, **params: float) -> Self:
        """Make the operator of the same form with other values of its parameters.

        Args:
            **params: The values to change.

        Returns:
            The new operator.

        Raises:
            ValueError: If it has no such parameter, or a value is outside its family's range.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.get("frank:2").with_params(p=5)
            tnorms.get('frank:5')
        """
        if unknown := params.keys() - self.params.keys():
            known = ", ".join(self.params) or "none"
            raise ValueError(f"{self!r} has no parameter {min(unknown)!r}; it has {known}")
        values = {name: float(params.get(name, old)) for name, old in self.params.items()}
        return cast(Self, self.family(**values) if self.family else self.rebuilt(values))

    def rebuilt(self, params: dict[str, float]) -> "Conjunction":
        """Make a member of a family from this one, without the family's check of the ranges.

        Args:
            params: A value for every parameter.

        Returns:
            A copy with those values.
        """
        if not self.params:
            return copy.copy(self)
        other = conjunction_of(self.definition.with_values(params))
        other.name, other.family = self.name, self.family
        return other

    def named(self, name: str) -> Self:
        """Give the operator a name, which tables show and by which `register` can enrol it.

        Args:
            name: The name.

        Returns:
            A copy with that name.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.from_formula("a*b").named("mine").spec
            'mine'
        """
        other = copy.copy(self)
        other.name = name
        return other

    def identity(self) -> tuple[Any, ...]:
        """Say what defines the operator, whatever it is named.

        Returns:
            A tuple that is equal for two operators exactly when they are.
        """
        return self.definition.identity()

    def violations(self) -> Iterator[Violation]:
        return self.definition.violations()

    def working_dtype(self, *values: Array, factors: int = 3) -> DType:
        dtype = FRACTIONS.common_dtype(*(array.dtype for array in values), np.dtype(np.uint8))
        return dtype if dtype.kind == "f" or self.level_arithmetic else np.dtype(np.float64)

    def build_engine(self, dtype: DType) -> Engine:
        return self._charted(self._for_dtype(self.arithmetic, dtype).engine(self.lattice, dtype))

    def build_dual_engine(self, dtype: DType) -> Engine:
        chosen = self._for_dtype(self.dual_arithmetic or mirrored(self.arithmetic), dtype)
        dual = chosen.upside_down() if dtype.kind == "f" else chosen.conjugated(complement)
        return self._charted(dual.engine(self.lattice.dual, dtype))

    def _charted(self, engine: Engine) -> Engine:
        """Offer the generator's coordinates to an engine that is compiled for floats."""
        fold = engine.inf_residual
        if not isinstance(fold, CompiledFold) or engine.bottom.dtype.kind != "f":
            return engine

        # A formula's generator takes a search, so it is asked for only by a large computation.
        @functools.cache
        def chart(dtype: DType) -> Chart | None:
            # The one strict t-norm of a single step is the product, which is as quick as a sum.
            if self.generator is None or (fold.cost == 1 and self.generator.is_strict):
                return None
            f, inverse = self.generator.scalar_functions
            made = Chart(engine, f, inverse, self.generator.values, dtype)
            return made if made.is_useful else None

        return replace(engine, chart=chart)

    def _for_dtype(self, floats: Arithmetic, dtype: DType) -> Arithmetic:
        if dtype.kind != "f" and self.level_arithmetic:
            return self.level_arithmetic
        return replace(floats, slack=self.definition.slack(dtype))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Conjunction) and self.identity() == other.identity()

    def __hash__(self) -> int:
        return hash(self.identity())

    # How it is shown.

    @property
    def conorm_equation(self) -> Equation:
        """The definition of S(a, b)."""
        return (self.equation or Equation("T(a, b)", "T(a, b)")).dual("S(a, b)")

    @property
    def coimplication_equation(self) -> Equation | None:
        """The definition of J(a, b)."""
        return (residuum := self.residuum_equation) and residuum.dual("J(a, b)")

    @property
    def latex(self) -> str | None:
        """T(a, b) in LaTeX, if it has a formula."""
        return self.equation.latex if self.equation else None

    @property
    def residuum_latex(self) -> str | None:
        """I(a, b) in LaTeX, where it is less than 1, if a closed form is known."""
        return form.latex if (form := self.definition.residuum_below_one) else None

    def __repr__(self) -> str:
        return repr(self.definition)

    def _repr_latex_(self) -> str | None:
        return self.equation.display() if self.equation else None


class TNorm(Conjunction):
    """A triangular norm: a fuzzy "and" that is commutative and associative, with T(a, 1) = a.

    `get` gives one from the catalogue, and `from_formula`, `from_generator`, `from_function` and
    `ordinal_sum` make your own. Its operations are those of every `Conjunction`.

    Attributes:
        generator: Its additive `Generator`, or `None` if none is known.

    Examples:
        >>> from lattice_am import tnorms
        >>> t = tnorms.get("lukasiewicz")
        >>> float(t(0.75, 0.5)), float(t.residuum(0.75, 0.5)), float(t.conorm(0.75, 0.5))
        (0.25, 0.75, 1.0)
    """

    uses_threshold = claims_t_norm = True


def conjunction_of(definition: Definition) -> Conjunction:
    """Return the operator of a definition: a `TNorm` if it is offered as one, or found to be."""
    return (TNorm if definition.claims_t_norm else Conjunction)(definition)
