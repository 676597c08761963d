"""The meaning of formulas and statements, for any kind of number."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from lattice_am.formulas.expression import FUNCTIONS

_OPERATIONS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
#: Each function and sign of arithmetic, on floats.
ON_FLOATS: dict[str, Callable[..., Any]] = FUNCTIONS | dict(
    zip(_OPERATIONS.values(), (np.add, np.subtract, np.multiply, np.divide, np.power), strict=True)
)


class Interpreter(ABC):
    """Evaluates formulas and statements; a subclass supplies the kind of number.

    A comparison with a side that has no value, such as 0/0, is neither true nor false.
    """

    def number(self, node: ast.expr) -> Any:
        """Return the value of a formula."""
        match node:
            case ast.Constant(value):
                return self.constant(value)
            case ast.Name(name):
                return self.value(name)
            case ast.UnaryOp(op, operand):
                return -self.number(operand) if isinstance(op, ast.USub) else self.number(operand)
            case ast.BinOp(left, op, right):
                return self.function(_OPERATIONS[type(op)])(self.number(left), self.number(right))
            case ast.IfExp(test, body, other):
                return self.choose(test, body, other)
            case ast.Call(ast.Name("limit"), [argument]):
                return self.limit(argument)
            case ast.Call(ast.Name(name), arguments):
                return self.function(name)(*map(self.number, arguments))
        raise TypeError(f"{ast.unparse(node)} is not a formula")

    def is_so(self, node: ast.expr, truth: bool = True) -> Any:
        """Tell whether a condition has this truth value."""
        parts: Iterator[Any]
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self.is_so(operand, not truth)
            case ast.BoolOp(op, values):
                parts = (self.is_so(value, truth) for value in values)
                return self.all(parts) if isinstance(op, ast.And) == truth else self.any(parts)
            case ast.Compare(left, ops, rest):
                links = zip(ops, pairwise((left, *rest)), strict=True)
                parts = (self.compares(type(op), *sides, truth) for op, sides in links)
                return self.all(parts) if truth else self.any(parts)
        raise TypeError(f"{ast.unparse(node)} is not a condition")

    @abstractmethod
    def constant(self, value: Any) -> Any:
        """Return a number that is written out."""

    @abstractmethod
    def value(self, name: str) -> Any:
        """Return the number that a name stands for."""

    @abstractmethod
    def function(self, name: str) -> Callable[..., Any]:
        """Return the function that a name or a sign of arithmetic stands for."""

    @abstractmethod
    def choose(self, test: ast.expr, body: ast.expr, other: ast.expr) -> Any:
        """Return the value of `body if test else other`."""

    @abstractmethod
    def limit(self, node: ast.expr) -> Any:
        """Return what a formula tends to as `eps` falls to 0."""

    @abstractmethod
    def compares(self, relation: type, left: ast.expr, right: ast.expr, truth: bool) -> Any:
        """Tell whether a comparison has this truth value."""

    def all(self, parts: Iterator[Any]) -> Any:
        """Join truth values by `and`."""
        return all(parts)

    def any(self, parts: Iterator[Any]) -> Any:
        """Join truth values by `or`."""
        return any(parts)
