"""A statement about rational operators in SMT-LIB as it was typed, with nothing worked out.

The cases of a proof hold the polynomials that SymPy made of the formulas. Replaying this query
trusts neither those nor any cited fact.
"""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any, ClassVar

import sympy

from lattice_am.formulas.interpreter import Interpreter
from lattice_am.formulas.statements import BOTTOM, TOP, Statement
from lattice_am.laws.proving.certificates import comments
from lattice_am.laws.proving.claims import used_by
from lattice_am.laws.proving.definitions import Formula, Meanings
from lattice_am.laws.proving.polynomials import smt
from lattice_am.laws.proving.ranges import UNIT, Region, describe_ranges
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.proving.solver import Solver

_RELATIONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "=",
    ast.NotEq: "distinct",
}
_EXTREMES = [
    f"(define-fun {name}! ((x Real) (y Real)) Real (ite ({relation} x y) x y))"
    for name, relation in (("min", "<"), ("max", ">"))
]
_WHOLE_POWERS = {str(n): n for n in range(1, 13)}
# With more variables, cvc5 may never finish a query that divides, and so would fail the whole file.
_MOST_WITH_DIVISION = 2


class _NotRationalError(Exception):
    """SMT-LIB's real numbers have no such thing."""


@dataclass(frozen=True)
class Restatement:
    """A proved statement as one query, which is left out unless Z3 answers it quickly."""

    claim: Statement
    meanings: Meanings
    region: Region

    logic: ClassVar[str] = "QF_NRA"

    @cached_property
    def lines(self) -> list[str]:
        """The query for numbers at which the statement is false."""
        domain = (*self.region, *((name, UNIT) for name in self.claim.variables))
        lines = [f"(declare-const {name} Real)" for name, _ in domain] + _EXTREMES
        names = dict(used_by(self.claim, self.meanings)) | {name: name for name, _ in domain}
        writer = _Writer(names, lines, {})
        try:
            denial = f"(not {writer.is_so(self.claim.tree)})"
        except _NotRationalError:
            return []
        bounds = [
            f"({relation}{'=' * is_included} {name} {writer.constant(end)})"
            for name, r in domain
            for end, relation, is_included in ((r.low, ">", r.has_low), (r.high, "<", r.has_high))
            if abs(end) < float("inf")
        ]
        lines += [f"(assert {fact})" for fact in (*bounds, *dict.fromkeys(writer.needs), denial)]
        text = "\n".join(lines)
        is_hard = len(domain) > _MOST_WITH_DIVISION and re.search(r"\(/ (?!\d+ \d+\))", text)
        if is_hard or not text.isascii() or (status := Solver().quickly(text)) == "unknown":
            return []
        if status == "sat":
            raise RuntimeError(f"the prover proved {self.claim.text}, but Z3 finds it false")
        ranges = ", ".join(describe_ranges(name, [r]) for name, r in domain)
        about = f"Claim, as typed: {self.claim.text}, wherever each part of it has a value"
        return [*comments([about, *[f"for {ranges}"] * bool(ranges)]), *lines]


class _Writer(Interpreter):
    """Writes terms; `needs` collects the conditions under which they have values.

    Args:
        names: What each name stands for.
        lines: The commands so far, to which it adds the definitions of operators.
        defined: The operators that are defined there, with their names.
    """

    def __init__(self, names: Mapping[str, Any], lines: list[str], defined: dict[Any, str]) -> None:
        self._names, self._lines, self._defined = {BOTTOM: 0, TOP: 1, **names}, lines, defined
        self.needs: list[str] = []

    def number(self, node: ast.expr) -> Any:
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return f"(- {self.number(node.operand)})"
        return super().number(node)

    def constant(self, value: Any) -> str:
        return smt(sympy.Rational(rational(value)))

    def value(self, name: str) -> str:
        if name not in self._names:
            raise _NotRationalError
        meaning = self._names[name]
        return meaning if isinstance(meaning, str) else self.constant(meaning)

    def function(self, name: str) -> Callable[..., str]:
        return partial(self._apply, name)

    def _apply(self, name: str, *xs: str) -> str:
        if isinstance(operator := self._names.get(name), Formula):
            call = f"{self._define(name, operator)} {' '.join(xs)}"
            self.needs += [*(f"(<= 0 {x} 1)" for x in xs), f"(has!{call})"]
            return f"({call})"
        if name == "**" and xs[1] in _WHOLE_POWERS:
            return f"(* 1{f' {xs[0]}' * _WHOLE_POWERS[xs[1]]})"
        if name == "abs":
            name, xs = "max", (xs[0], f"(- {xs[0]})")
        if name not in ("+", "-", "*", "/", "min", "max"):
            raise _NotRationalError
        self.needs += [f"(distinct {xs[1]} 0)"] * (name == "/")
        return reduce(lambda x, y: f"({name}{'!' * name.isalpha()} {x} {y})", xs)

    def _define(self, name: str, operator: Formula) -> str:
        if operator not in self._defined:
            meanings = dict(operator.meanings)
            variables = [v for v in operator.expression.names if v not in meanings]
            inner = _Writer(meanings | {v: v for v in variables}, self._lines, self._defined)
            body, head = inner.number(operator.tree), " ".join(f"({v} Real)" for v in variables)
            # SMT-LIB's own functions, such as mod, are in lower case.
            self._defined[operator] = name = name + "!" * name[0].islower()
            self._lines += [
                f"(define-fun {name} ({head}) Real {body})",
                f"(define-fun has!{name} ({head}) Bool {self.all(iter(inner.needs))})",
            ]
        return self._defined[operator]

    def choose(self, test: ast.expr, body: ast.expr, other: ast.expr) -> str:
        condition, values = self.is_so(test), []
        for branch, guard in ((body, condition), (other, f"(not {condition})")):
            start = len(self.needs)
            values.append(self.number(branch))
            self.needs[start:] = [f"(=> {guard} {need})" for need in self.needs[start:]]
        return f"(ite {condition} {' '.join(values)})"

    def limit(self, node: ast.expr) -> Any:
        raise _NotRationalError

    def compares(self, relation: Any, left: ast.expr, right: ast.expr, truth: bool) -> str:
        text = f"({_RELATIONS[relation]} {self.number(left)} {self.number(right)})"
        return text if truth else f"(not {text})"

    def all(self, parts: Iterator[Any]) -> str:
        return _joined("and", [*parts] or ["true"])

    def any(self, parts: Iterator[Any]) -> str:
        return _joined("or", [*parts])


def _joined(word: str, parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({word} {' '.join(parts)})"
