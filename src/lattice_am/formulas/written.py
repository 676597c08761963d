"""Definitions that are text, a formula or a generator, with the closed forms that SymPy finds."""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from lattice_am.algebra.base import lazy
from lattice_am.algebra.definition import Definition, format_number
from lattice_am.algebra.display.equations import Equation
from lattice_am.algebra.screen import breakpoints as pieces
from lattice_am.algebra.screen.survey import crosses
from lattice_am.arrays import Array
from lattice_am.engine import Arithmetic
from lattice_am.engine.mending import SEARCH_COST, spread
from lattice_am.formulas.custom import Surveyed, call_text, checked, mended
from lattice_am.formulas.expression import Expression, constants_of_formula, parse, substituted
from lattice_am.formulas.generator import (
    Generator,
    fault_of,
    generates,
    inverse_by_search,
    is_inverse,
    unary,
)
from lattice_am.formulas.limits import limit_at
from lattice_am.kernels.compiled import SCALAR_COST
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.lattice.samples import SPREAD_TO_ZERO, ordered_pairs

_DIGITS = 200
_MOST_CLOSED_FORMS = 6


def read_formula(formula: Any, variables: str, params: Mapping[str, Any]) -> Expression:
    """Read text or a SymPy expression."""
    if not isinstance(formula, str):
        from lattice_am.formulas import symbolic

        formula = symbolic.to_text(formula)
    return parse(formula, variables, list(params))


class Written(Definition):
    """A definition that is text, and so can be saved as data.

    Attributes:
        kind: `"conjunction"`, or for a t-norm `"formula"` or `"generator"`.
        typed: The text.
        expression: The same, or its limit if it is undefined at these values of the parameters.
        derived: The closed forms that have been derived so far, or `None` for one not found. They
            are saved too, so that recall is the same whatever SymPy finds on another machine.
    """

    kind: str

    def __init__(self, typed: Expression, params: Mapping[str, Any]) -> None:
        self.typed, self.params = typed, checked(params, may_be_infinite=True)
        self.expression = limit_at(typed, tuple(self.params.values()))
        self.derived: dict[str, str | None] = {}

    @property
    def _constants(self) -> list[float]:
        return [*constants_of_formula(self.expression, self.values)]

    def derive(
        self,
        what: str,
        variables: str,
        source: Expression,
        is_right: Callable[[Expression], bool],
    ) -> Expression | None:
        """Return the first of SymPy's proposals that is right for these parameter values."""
        if what not in self.derived:
            from lattice_am.formulas import derivation

            propose: dict[str, Callable[[Expression], Iterable[Expression]]] = {
                "residuum": derivation.residuum_candidates,
                "generator": derivation.generator_candidates,
                "inverse": derivation.inverse_candidates,
            }
            proposals = propose[what](source)
            self.derived[what] = next((p.text for p in proposals if is_right(p)), None)
        elif (text := self.derived[what]) and not is_right(parse(text, variables, [*self.params])):
            raise ValueError(f"the {what} {text!r} does not belong to {self!r}")
        text = self.derived[what]
        return parse(text, variables, [*self.params]) if text else None

    def _with_inverse(self, f: Expression) -> Generator:
        generator = Generator(f, None, tuple(self.params.values()))
        inverse = self.derive("inverse", "u", f, partial(is_inverse, generator))
        return replace(generator, inverse_formula=inverse)

    @property
    def _has_one_case(self) -> bool:
        return not any(isinstance(node, ast.IfExp) for node in ast.walk(self.expression.tree))

    def identity(self) -> tuple[Any, ...]:
        return self.kind, self.typed.text, *sorted(self.params.items())

    def _anonymous_spec(self) -> str:
        values = "".join(f"; {k}={format_number(v)}" for k, v in self.params.items())
        return f"{self.kind}:{self.typed.text}{values}"

    def __repr__(self) -> str:
        return call_text(
            self,
            "from_generator" if self.kind == "generator" else "from_formula",
            repr(self.typed.text),
        )


class Formula(Written, Surveyed):
    """T(a, b) as a formula."""

    def __init__(self, typed: Expression, params: Mapping[str, Any], *, as_t_norm: bool) -> None:
        super().__init__(typed, params)
        self.formula = self.expression.text
        self._classify(as_t_norm)
        self.kind = "formula" if self.claims_t_norm else "conjunction"

    def with_values(self, params: Mapping[str, float]) -> Self:
        return type(self)(self.typed, params, as_t_norm=self._is_offered_as_t_norm)

    @property
    def _scalar(self) -> Callable[..., Any]:
        return self.expression.function

    @property
    def _operation(self) -> Operator:
        return spread(self._scalar)

    @lazy
    def breakpoints(self) -> tuple[float, ...]:
        return pieces.find(lambda a, b: self._scalar(a, b, *self.values), self._constants)

    def _as_typed(self, a: Array, b: Array) -> Array:
        return np.asarray(self.expression(a, b, *self.values))

    def _evaluate_precisely(self, a: Array, b: Array) -> Array:
        import mpmath

        mp = mpmath.MPContext()
        mp.dps = _DIGITS
        function = self.expression.function_in(mp)

        def scalar(*values: float) -> float:
            try:
                return float(function(*map(mp.mpf, values)))
            except (ArithmeticError, TypeError):
                return np.nan

        try:
            # mpmath would never finish a tower of powers, on which floats overflow at once.
            with np.errstate(all="ignore", over="raise"):
                for pair in zip(a, b, strict=True):
                    self.expression.function(*pair, *self.values)
        except FloatingPointError:
            return self._evaluate(a, b)
        precise = np.array([scalar(x, y, *self.values) for x, y in zip(a, b, strict=True)])
        return np.where(np.isfinite(precise), precise, self._evaluate(a, b))

    @lazy
    def residuum_formula(self) -> Expression | None:
        """The closed form of I(a, b) where that is less than 1, if one form serves throughout."""
        if not self._survey.is_t_norm:
            forms = self._pieces(left=True)
            return forms[0] if forms and self._solved(forms[:1], left=True).all() else None
        b, a = ordered_pairs(np.union1d(SPREAD_TO_ZERO, self._survey.inner))

        def is_right(form: Expression) -> bool:
            return bool(crosses(self._as_typed, a, form(a, b, *self.values), b).all())

        return self.derive("residuum", "ab", self.expression, is_right)

    def _residuum(self) -> Operator | None:
        return spread(form.function) if (form := self.residuum_formula) else None

    def _closed_forms(self, *, left: bool) -> Sequence[Operator]:
        return [spread(form.function) for form in self._pieces(left=left)]

    def _pieces(self, *, left: bool) -> list[Expression]:
        """Return a few of SymPy's proposals that between them give most of a residual."""
        what = "left residual" if left else "residual"
        if what not in self.derived:
            from lattice_am.formulas import derivation

            proposals = derivation.residuum_candidates(self.expression, "b" if left else "a")
            solved, texts = self._solved(proposals, left=left), []
            while solved.any():
                best = solved.sum(axis=1).argmax()
                texts.append(proposals[best].text)
                solved = solved[:, ~solved[best]]
            self.derived[what] = "; ".join(texts) or None
        chosen = (self.derived[what] or "").split("; ")[:_MOST_CLOSED_FORMS]
        return [parse(text, "ab", [*self.params]) for text in chosen if text]

    def _solved(self, forms: list[Expression], *, left: bool) -> Array:
        """Tell where each form is right, of some points at which the residual is less than 1."""

        def operation(a: Array, z: Array) -> Array:
            return self._product(a, z) if left else self._product(z, a)

        grid = np.meshgrid(self._survey.inner[::2], self._survey.inner[1::2])
        a, b = (axis[operation(grid[0], np.ones(())) > grid[1]] for axis in grid)
        return np.array([crosses(operation, a, f(a, b, *self.values), b) for f in forms], bool)

    @lazy
    def is_continuous(self) -> bool:
        # A formula that is 0/0 at a corner may jump there, unless it lies below the minimum.
        corners = self._as_typed(np.array([0.0, 0, 1, 1]), np.array([0.0, 1, 0, 1]))
        return self._has_one_case and bool(
            np.isfinite(corners).all() or self._survey.is_symmetric_below_minimum
        )

    @lazy
    def generator(self) -> Generator | None:
        def is_right(form: Expression) -> bool:
            return generates(Generator(form, None, self.values), self._as_typed)

        if not self.claims_t_norm:
            return None
        form = self.derive("generator", "t", self.expression, is_right)
        return self._with_inverse(form) if form else None


class Generated(Written):
    """T(a, b) = f⁽⁻¹⁾(f(a) + f(b)), for an additive generator f."""

    kind = "generator"

    def __init__(self, typed: Expression, params: Mapping[str, Any]) -> None:
        super().__init__(typed, params)
        if fault := fault_of(Generator(self.expression, None, self.values)):
            raise ValueError(f"{typed.text} is not an additive generator: {fault}")

    def with_values(self, params: Mapping[str, float]) -> Self:
        return type(self)(self.typed, params)

    @lazy
    def generator(self) -> Generator:
        return self._with_inverse(self.expression)

    @lazy
    def breakpoints(self) -> tuple[float, ...]:
        return pieces.find(lambda t, _: self.expression.function(t, *self.values), self._constants)

    @lazy
    def is_continuous(self) -> bool:
        return self._has_one_case

    @lazy
    def arithmetic(self) -> Arithmetic:
        f, closed = self.expression.function, self.generator.inverse_formula
        inverse = unary(closed.function) if closed else inverse_by_search(f)

        # The parameters are those of f, and then f(0).
        def operation(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
            total = f(a, *p[0]) + f(b, *p[0])
            return inverse(total, p[0]) if total < p[1] else 0.0

        def residuum(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
            difference = max(0.0, (f(b, *p[0]) if b > 0 else p[1]) - f(a, *p[0]))
            return inverse(difference, p[0]) if difference < p[1] else 0.0

        parameters = self.values, np.float64(self.generator(0.0))
        cost = SCALAR_COST * (1 if closed else SEARCH_COST)
        return mended(operation, residuum, parameters, cost=cost)

    def _written_out(self, form: str) -> str | None:
        """Return f⁽⁻¹⁾ of a formula in `f_a`, `f_b` and `f_0`, if the inverse has a closed form."""
        inverse = self.generator.inverse_formula
        # A generator is in t, so a parameter of it may have the name of an argument of T.
        if inverse is None or self.params.keys() & {"a", "b"}:
            return None
        f = {f"f_{x}": substituted(self.expression.text, {"t": x}) for x in "ab"}
        u = substituted(form, f | {"f_0": repr(float(self.generator(0.0)))})
        return substituted(inverse.text, {"u": u})

    @lazy
    def formula(self) -> str | None:
        return self._written_out("f_a + f_b" if self.generator.is_strict else "min(f_a + f_b, f_0)")

    @lazy
    def residuum_formula(self) -> Expression | None:
        text = self._written_out("f_b - f_a")
        return Expression(text, ("a", "b", *self.expression.names[1:])) if text else None

    def _by_generator(self, head: str, formula: str) -> Equation:
        f = Generator(self.expression, None, self.values)
        return Equation(head, formula, uses=(f.equation,))

    @property
    def equation(self) -> Equation:
        return self._by_generator("T(a, b)", "inverse(f, f(a) + f(b))")

    @property
    def residuum_below_one(self) -> Equation:
        return self._by_generator("I(a, b)", "inverse(f, f(b) - f(a))")
