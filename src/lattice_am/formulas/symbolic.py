"""Between formulas and SymPy, with a limit on what SymPy attempts.

SymPy is slow to import, so nothing imports this module until it is needed.
"""

import ast
import inspect
import itertools
import operator
import sys
from collections.abc import Callable, Iterable
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from lattice_am.formulas.expression import Expression, parse

#: The Python calls that SymPy may make in one derivation or proof. It is work that is counted,
#: and not time, so that a slow or busy machine finds the same forms as a fast one.
WORK_LIMIT = 4_000_000
# Exact numbers beyond this become floats, since a power of big integers cannot be interrupted.
_LARGEST_EXACT = 10**4

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: sympy.Not,
    ast.Lt: sympy.Lt,
    ast.LtE: sympy.Le,
    ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
    ast.Eq: sympy.Eq,
    ast.NotEq: sympy.Ne,
    ast.And: sympy.And,
    ast.Or: sympy.Or,
}
_NAMES: dict[str, Any] = {
    "min": sympy.Min,
    "max": sympy.Max,
    "abs": sympy.Abs,
    "e": sympy.E,
    "expm1": lambda x: sympy.exp(x) - 1,
    "log1p": lambda x: sympy.log(1 + x),
    "log2": lambda x: sympy.log(x, 2),
    "log10": lambda x: sympy.log(x, 10),
}


def symbol(name: str, *, is_variable: bool = True) -> Any:
    """Return the symbol of a name: positive for a variable, and real for a parameter."""
    return sympy.Symbol(name, **{"positive" if is_variable else "real": True})


def symbols_of(expression: Expression) -> dict[str, Any]:
    """Return the symbol of each name. The variables are a and b, or else the first name."""
    variables = expression.names[: 2 if expression.names[:2] == ("a", "b") else 1]
    return {name: symbol(name, is_variable=name in variables) for name in expression.names}


def to_sympy(expression: Expression, *, exactly: bool = False) -> Any:
    """Return a formula in SymPy. A long fraction is rounded, or if `exactly`, refused."""
    own = symbols_of(expression)

    def convert(node: ast.AST) -> Any:
        match node:
            case ast.Constant(value):
                result = sympy.Rational(repr(value))
            case ast.Name(name):
                return own[name] if name in own else _NAMES.get(name) or getattr(sympy, name)
            case ast.UnaryOp(op, operand):
                result = _OPERATORS[type(op)](convert(operand))
            case ast.BinOp(left, op, right):
                result = _OPERATORS[type(op)](convert(left), convert(right))
            case ast.BoolOp(op, parts):
                result = _OPERATORS[type(op)](*map(convert, parts))
            case ast.Compare(left, ops, rest):
                links = zip(ops, itertools.pairwise(map(convert, (left, *rest))), strict=True)
                result = sympy.And(*(_OPERATORS[type(op)](*sides) for op, sides in links))
            case ast.IfExp(test, body, other):
                result = sympy.Piecewise((convert(body), convert(test)), (convert(other), True))
            case ast.Call(function, arguments):
                result = convert(function)(*map(convert, arguments))
        large = [r for r in result.atoms(sympy.Rational) if max(abs(r.p), r.q) > _LARGEST_EXACT]
        if large and exactly:
            raise ValueError(f"{large[0]} is too long a fraction for SymPy")
        return result.xreplace({r: sympy.Float(r, 17) for r in large})

    return convert(expression.tree)


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Float(self, number: Any) -> str:  # noqa: N802
        # SymPy would print 15 digits, and a float has 17.
        return repr(float(number))

    def _print_Relational(self, relation: Any) -> str:  # noqa: N802
        return f"({self._print(relation.lhs)} {relation.rel_op} {self._print(relation.rhs)})"


def to_text(expression: Any) -> str:
    """Write a SymPy expression as text that `expression.parse` reads."""
    if not isinstance(expression, sympy.Basic):
        raise TypeError(f"a formula is text or a SymPy expression, not {type(expression).__name__}")
    return str(_Printer().doprint(expression))


def derivative(expression: Expression, order: int = 1, *, exactly: bool = False) -> Expression:
    """Differentiate a formula in its first variable."""
    variable, *parameters = expression.names
    form = to_sympy(expression, exactly=exactly).rewrite(sympy.Piecewise)
    return parse(to_text(form.diff(symbol(variable), order)), variable, parameters)


class _OutOfWork(BaseException):
    """Not an `Exception`, which SymPy would catch."""


def attempt(search: Callable[[], Iterable[Any]]) -> list[Any]:
    """Return what a symbolic search yields before it ends, gives up or reaches `WORK_LIMIT`."""
    calls = itertools.count()

    # A trace hook can stop pure Python in any thread and on any platform, and leaves profilers
    # running. An exception is lost in a generator that is being closed, so none is raised in one.
    def count(frame: Any, _event: str, _argument: Any) -> None:
        if next(calls) >= WORK_LIMIT and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            raise _OutOfWork

    found, previous = [], sys.gettrace()
    sys.settrace(count)
    try:
        for result in search():
            found.append(result)
    except (_OutOfWork, Exception):
        # SymPy gives up with many kinds of exception, and whatever it finds is checked anyway.
        pass
    finally:
        sys.settrace(previous)
    return found
