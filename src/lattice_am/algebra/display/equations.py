"""The equations that define an operator, and those that follow from them for its dual."""

import ast
import contextlib
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial, update_wrapper
from typing import Any

from lattice_am.algebra.display.latex import to_latex
from lattice_am.arrays import Array

COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_REVERSED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}


def _tree(formula: str) -> ast.expr:
    # The literature's favourite name for a parameter is a keyword of Python.
    return ast.parse(re.sub(r"\blambda\b", "λ", formula).replace("^", "**"), mode="eval").body


def decided(formula: str, params: Mapping[str, float]) -> ast.expr:
    """Return the tree of a formula, without the cases that these values rule out."""
    tree: ast.expr = _Decided(params).visit(_tree(formula))
    return tree


@dataclass(frozen=True)
class Equation:
    """A definition such as T(a, b) = a b.

    Attributes:
        head: The left side, as text.
        formula: The right side, as text that has been checked.
        params: The values of its parameters. Of cases that these decide, only the right one shows.
        uses: The definitions of the operators that it calls.
    """

    head: str
    formula: str
    params: Mapping[str, float] = field(default_factory=dict)
    uses: tuple["Equation", ...] = ()

    @property
    def _right_side(self) -> str:
        return to_latex(decided(self.formula, self.params))

    @property
    def latex(self) -> str:
        """The right side in LaTeX, and on the same line the definitions that it uses."""
        used = (row.replace(" &= ", " = ", 1) for e in self.uses for row in e._rows())
        return r",\quad ".join([self._right_side, *used])

    def _rows(self) -> Iterator[str]:
        """Yield it and then each definition that it uses, as rows of LaTeX's `aligned`."""
        values = (
            f"{to_latex(ast.Name(name))} = {to_latex(_tree(repr(float(value))))}"
            for name, value in self.params.items()
        )
        yield r",\quad ".join([f"{to_latex(_tree(self.head))} &= {self._right_side}", *values])
        for equation in self.uses:
            yield from equation._rows()

    def display(self, *conditions: str) -> str:
        """Return what a notebook typesets, with any conditions such as `0 <= p` at the end."""
        rows = [*dict.fromkeys(self._rows())]
        rows[-1] += "".join(rf",\quad {to_latex(_tree(condition))}" for condition in conditions)
        if len(rows) == 1:
            return rf"$\displaystyle {rows[0].replace(' &= ', ' = ', 1)}$"
        lines = r" \\ ".join(rows)
        return rf"$\displaystyle \begin{{aligned}} {lines} \end{{aligned}}$"

    def in_general(self) -> "Equation":
        """Return it without values for its parameters."""
        return replace(self, params={}, uses=tuple(e.in_general() for e in self.uses))

    def numbered(self, number: int) -> "Equation":
        """Return it with a subscript on its operator, and on each that it uses."""
        formula = self.formula
        for name in {equation.head.partition("(")[0] for equation in self.uses}:
            formula = re.sub(rf"\b{name}\b", f"{name}_{number}", formula)
        uses = tuple(equation.numbered(number) for equation in self.uses)
        return Equation(self.head.replace("(", f"_{number}("), formula, self.params, uses)

    def dual(self, head: str) -> "Equation":
        """Return the equation of 1 − F(1 − a, 1 − b), where this one defines F."""
        formula = _complement(_Mirrored().visit(_tree(self.formula)))
        return replace(self, head=head, formula=ast.unparse(formula))


class _Decided(ast.NodeTransformer):
    """Keeps the case that a comparison of a parameter with a number chooses."""

    def __init__(self, params: Mapping[str, float]) -> None:
        self._params = params

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        match node.test:
            case ast.Compare(ast.Name(name), [sign], [bound]) if name in self._params:
                with contextlib.suppress(ValueError):
                    holds = COMPARISONS[type(sign)](self._params[name], ast.literal_eval(bound))
                    return node.body if holds else node.orelse
        return node


class _Mirrored(ast.NodeTransformer):
    """Puts 1 − a for a and 1 − b for b, and cancels what then cancels."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _complement(node) if node.id in ("a", "b") else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return _collected(node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        signs: list[Any] = [_REVERSED.get(type(sign), type(sign))() for sign in node.ops]
        turned = ast.Compare(_complement(node.left), signs, [*map(_complement, node.comparators)])
        return min(turned, node, key=lambda form: len(ast.unparse(form)))


def _complement(node: ast.expr) -> ast.expr:
    """Return 1 − x."""
    match node:
        case ast.Call(ast.Name("min" | "max" as name), parts):
            other = ast.Name("max" if name == "min" else "min")
            return ast.Call(other, [*map(_complement, parts)], [])
        case ast.IfExp(test, body, otherwise):
            return ast.IfExp(test, _complement(body), _complement(otherwise))
    return _collected(ast.BinOp(ast.Constant(1), ast.Sub(), node))


def _terms(node: ast.expr, sign: int = 1) -> Iterator[tuple[int, ast.expr]]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        yield from _terms(node.left, sign)
        yield from _terms(node.right, sign if isinstance(node.op, ast.Add) else -sign)
    else:
        yield sign, node


def _collected(node: ast.expr) -> ast.expr:
    """Return a sum with its numbers added up, and what is subtracted last."""
    terms = [*_terms(node)]
    number = float(sum(s * Decimal(repr(t.value)) for s, t in terms if isinstance(t, ast.Constant)))
    terms = [(sign, term) for sign, term in terms if not isinstance(term, ast.Constant)]
    if number or all(sign < 0 for sign, _ in terms):
        terms.insert(0, (-1 if number < 0 else 1, ast.Constant(abs(number))))
    (sign, total), *rest = sorted(terms, key=lambda term: -term[0])
    total = total if sign > 0 else ast.UnaryOp(ast.USub(), total)
    for sign, term in rest:
        total = ast.BinOp(total, ast.Add() if sign > 0 else ast.Sub(), term)
    return total


def displayed(equation: str) -> Callable[[Callable[..., Array]], "_Displayed"]:
    """Make a method that a notebook shows as this attribute of its owner, unless that is `None`."""
    return partial(_Displayed, equation)


class _Displayed:
    def __init__(self, equation: str, method: Callable[..., Array]) -> None:
        self._equation, self._method = equation, method
        update_wrapper(self, method)  # type: ignore[arg-type]

    def __get__(self, owner: Any, _: type) -> Callable[..., Array]:
        if owner is None:
            return self._method
        bound = _DisplayedMethod(self._method, owner)
        bound.equation = self._equation
        return bound


class _DisplayedMethod(partial[Array]):
    # A bound method in all else.
    __self__: Any = property(lambda self: self.args[0])
    __name__: Any = property(lambda self: self.func.__name__)
    __doc__: Any = property(lambda self: self.func.__doc__)
    equation: str

    def _repr_latex_(self) -> str | None:
        equation = getattr(self.__self__, self.equation)
        return equation.display() if equation else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, partial) and (other.func, other.args) == (self.func, self.args)

    def __hash__(self) -> int:
        return hash((self.func, self.args))

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.__self__, self.__name__)

    def __repr__(self) -> str:
        return f"{self.__self__!r}.{self.__name__}"
