"""Evaluating formulas and statements on unknown real numbers."""

import ast
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from lattice_am.algebra.display.equations import COMPARISONS
from lattice_am.formulas.interpreter import Interpreter
from lattice_am.formulas.statements import BOTTOM, EPS, TOP
from lattice_am.laws.proving import functions
from lattice_am.laws.proving.polynomials import UndecidedError
from lattice_am.laws.proving.prover import Scope
from lattice_am.laws.proving.reals import Real, UndefinedError


class Exact(Interpreter):
    """Evaluates on the path of a scope.

    Args:
        scope: The unknowns.
        names: What each name stands for: a number, the name of an unknown, or an operator.
    """

    def __init__(self, scope: Scope, names: Mapping[str, Any]) -> None:
        self._scope, self._eps = scope, scope[EPS]
        self._names: dict[str, Any] = {BOTTOM: 0, TOP: 1, **names}

    def constant(self, value: Any) -> Real:
        return self._eps.of(value)

    def value(self, name: str) -> Real:
        if name in self._names:
            meaning = self._names[name]
            return self._scope[meaning] if isinstance(meaning, str) else self._eps.of(meaning)
        return functions.CONSTANTS[name](self._eps)

    def function(self, name: str) -> Callable[..., Real]:
        is_operator = callable(self._names.get(name))
        return partial(self._names[name], self._scope) if is_operator else functions.FUNCTIONS[name]

    def choose(self, test: ast.expr, body: ast.expr, other: ast.expr) -> Any:
        if self.is_so(test):
            return self.number(body)
        if self.is_so(test, False):
            return self.number(other)
        raise UndefinedError

    def limit(self, node: ast.expr) -> Real:
        # A variable that is infinitely near a point must stay there while `eps` vanishes.
        if not all(x.is_standard for name, x in self._scope.items() if name != EPS):
            raise UndecidedError
        if not isinstance(value := self.number(node).limit(), Real):
            raise UndefinedError
        return value

    def compares(self, relation: Any, left: ast.expr, right: ast.expr, truth: bool) -> bool:
        try:
            return bool(COMPARISONS[relation](self.number(left), self.number(right))) == truth
        except UndefinedError:
            return False
