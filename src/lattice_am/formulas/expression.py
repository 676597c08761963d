"""Formulas as people type them: parsed, checked against a short list of forms, never evaluated.

The text is read into a syntax tree, and a new tree is built from only the forms below. A formula
can therefore name nothing but its own variables and a few mathematical functions.
"""

import ast
import math
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cached_property, reduce
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from lattice_am.algebra.display.equations import COMPARISONS
from lattice_am.errors import TooLargeError
from lattice_am.kernels import elementary

#: Limits on a formula, far above real use.
MAX_LENGTH, MAX_DEPTH = 2000, 60
_DECIMAL = re.compile(r"(?<![\w.])(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][-+]?\d[\d_]*)?")
_LARGEST_EXPONENT = 300

_ANGULAR = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_OTHERS = ("exp", "expm1", "log", "log1p", "log2", "log10", "sqrt")
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    **{name: getattr(np, name) for name in _OTHERS + _ANGULAR},
    **{f"a{name}": getattr(np, f"arc{name}") for name in _ANGULAR},
}
# These are read as their definitions, so nothing that takes a formula needs to know them. The
# inverses have the branches that SymPy and mpmath give them.
_DEFINED = {
    "cot": "cos(x) / sin(x)",
    "sec": "1 / cos(x)",
    "csc": "1 / sin(x)",
    "coth": "1 / tanh(x)",
    "sech": "1 / cosh(x)",
    "csch": "1 / sinh(x)",
    "acot": "acos(0) if x == 0 else atan(1 / (1 if x == 0 else x))",
    "asec": "acos(1 / x)",
    "acsc": "asin(1 / x)",
    "acoth": "atanh(1 / x)",
    "asech": "acosh(1 / x)",
    "acsch": "asinh(1 / x)",
}
CONSTANTS = {"pi": math.pi, "e": math.e, "E": math.e}

SPELLINGS = str.maketrans(
    {"^": "**", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "÷": "/", "≤": "<=", "≥": ">="}
    | {"²": "**2", "³": "**3", "[": "(", "]": ")", "{": "(", "}": ")", "π": "pi", "\ufeff": ""}
)
_ALIASES = {"ln": "log", "minimum": "min", "maximum": "max", "fabs": "abs"} | {
    prefix + name[1:]: name
    for name in (*FUNCTIONS, *_DEFINED)
    if name[1:] in (*_ANGULAR, *_DEFINED)
    for prefix in ("arc", "ar")
}
_HEAD = re.compile(r"^\w+ ?\([\w ,]*\) ?:?=(?!=)")
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)


@dataclass(frozen=True)
class Expression:
    """A checked formula.

    Attributes:
        text: The formula in one standard spelling, which is also valid Python.
        names: Its variables and then its parameters, in the order in which it takes them.
    """

    text: str
    names: tuple[str, ...]

    @property
    def tree(self) -> ast.expr:
        """Its syntax tree."""
        return ast.parse(self.text, mode="eval").body

    @cached_property
    def function(self) -> Callable[..., Any]:
        """The formula as a scalar function of `names`, in float arithmetic, in the order typed."""
        return self._bind({"_float": np.float64, **FUNCTIONS})

    @cached_property
    def vector_function(self) -> Callable[..., Any]:
        """`function` on `kernels.elementary`, for compiled loops; its last bits may differ."""
        own = {name: getattr(elementary, name) for name in ("exp", "expm1", "log", "log1p")}
        return self._bind({"_float": np.float64, "_power": elementary.power, **FUNCTIONS, **own})

    def function_in(self, context: Any) -> Callable[..., Any]:
        """Return the formula as a function in the arithmetic of an mpmath context."""
        functions = {name: getattr(context, name, abs) for name in FUNCTIONS}
        own = {"_float": context.mpf, "_power": context.power, "log2": lambda x: context.log(x, 2)}
        return self._bind(functions | own)

    def _bind(self, functions: dict[str, Any]) -> Callable[..., Any]:
        body = _Floats(self.names).visit(self.tree)
        body = _PowerCalls().visit(body) if "_power" in functions else body
        arguments = ast.arguments(
            [], [ast.arg(name) for name in self.names], None, [], [], None, []
        )
        definition = ast.fix_missing_locations(ast.Expression(ast.Lambda(arguments, body)))
        constants = compile(definition, "<formula>", "eval").co_consts
        code = next(constant for constant in constants if isinstance(constant, CodeType))
        namespace = {"__name__": __name__, "min": min, "max": max}
        return FunctionType(code.replace(co_name="formula"), namespace | functions)

    def __call__(self, *arguments: Any) -> Any:
        """Evaluate it in Python, broadcasting."""

        def scalar(*values: float) -> float:
            return float(self.function(*map(np.float64, values)))

        with np.errstate(all="ignore"):
            return np.vectorize(scalar, otypes=[float])(*arguments)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return Expression, (self.text, self.names)


class _Floats(ast.NodeTransformer):
    """Make every number a float64, so that 1/0 is ∞ and no power is taken in big integers."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Call(ast.Name("_float", ast.Load()), [ast.Constant(_number(node))], [])

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in CONSTANTS and node.id not in self._names:
            return self.visit_Constant(ast.Constant(CONSTANTS[node.id]))
        return node


class _PowerCalls(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        call = ast.Call(ast.Name("_power", ast.Load()), [node.left, node.right], [])
        return call if isinstance(node.op, ast.Pow) else node


def _number(node: ast.Constant) -> float:
    if not isinstance(node.value, int | float):
        raise ValueError(f"a formula holds real numbers, not {node.value!r}")
    if not abs(node.value) < 1e308:
        raise TooLargeError("a number in the formula is too large for a float")
    return float(node.value)


def names_in(tree: ast.AST) -> set[str]:
    """Return every name in a tree, of a function or of a number."""
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def constants_of_formula(formula: Expression, values: Sequence[float]) -> Iterator[float]:
    """Yield the value of each part of a formula that holds no variable, such as 1/3 or 1 − p."""
    variables = formula.names[: len(formula.names) - len(values)]
    yield from values
    for node in ast.walk(formula.tree):
        is_fixed = names_in(node).isdisjoint(variables)
        if isinstance(node, ast.Constant | ast.BinOp | ast.Call) and is_fixed:
            yield Expression(ast.unparse(node), formula.names)(*[0] * len(variables), *values)


def substituted(formula: str, texts: Mapping[str, str]) -> str:
    """Return a formula that has been checked, with other formulas in place of some of its names.

    Examples:
        >>> substituted("p^t * t", {"t": "1 - a", "p": "-2"})
        '(-2) ** (1 - a) * (1 - a)'
    """
    # A parameter called lambda is λ inside a formula.
    inner = {"λ" if name == "lambda" else name: f"({text})" for name, text in texts.items()}
    whole = re.sub(r"\w+", lambda word: inner.get(word[0], word[0]), formula.translate(SPELLINGS))
    return ast.unparse(ast.parse(whole, mode="eval"))


def require_short(text: str, sort: str) -> None:
    """Refuse a formula or a statement of over `MAX_LENGTH` characters."""
    if len(text) > MAX_LENGTH:
        raise TooLargeError(f"a {sort} may have {MAX_LENGTH} characters; this has {len(text)}")


def with_every_digit(text: str) -> str:
    """Write as a quotient each decimal that would lose digits as a float, for the prover's sake."""

    def exactly(match: re.Match[str]) -> str:
        number = Decimal(match[0], Context(traps=[]))
        if number == Decimal(repr(float(number))):
            return match[0]
        if number.is_nan() or abs(number.adjusted()) > _LARGEST_EXPONENT:
            raise TooLargeError(f"{match[0]} is not a number that a float can hold")
        return "({}/{})".format(*number.as_integer_ratio())

    return _DECIMAL.sub(exactly, text)


def syntax_tree(text: str, complaint: str) -> ast.expr:
    """Read a user's text as a tree that is not yet checked, or raise a `ValueError`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ValueError(f"cannot read {complaint}") from error


def parse(text: str, variables: Sequence[str], parameters: Sequence[str] = ()) -> Expression:
    """Read a formula in `variables` and `parameters`; `x` and `y` may stand for the variables.

    Examples:
        >>> parse("T(x, y) = Max(0, x^2 + y^2 − 1)", "ab").text
        'max(0, a ** 2 + b ** 2 - 1)'
    """
    require_short(text, "formula")
    for name in parameters:
        if not re.fullmatch(r"[^\W\d_]\w*", name) or name in {*variables, *FUNCTIONS, "min", "max"}:
            raise ValueError(f"{name!r} cannot be the name of a parameter")
    if "lambda" in parameters:
        # The literature's favourite name for a parameter is a keyword of Python.
        text = re.sub(r"\blambda\b", "λ", text)
        parameters = ["λ" if name == "lambda" else name for name in parameters]
    plain = with_every_digit(_HEAD.sub("", " ".join(text.translate(SPELLINGS).split())))
    tree = syntax_tree(
        plain, f"the formula {text!r}: check its brackets, and write products with *"
    )
    names = (*variables, *parameters)
    renames = {} if names_in(tree) & set(variables) else dict(zip("xy", variables, strict=False))
    reader = Reader(names, renames | {name: name for name in names})
    return Expression(ast.unparse(reader.number(tree, 0)), names)


@dataclass(frozen=True)
class Reader:
    """Rebuilds a tree from the permitted forms."""

    names: tuple[str, ...]
    meanings: dict[str, str]

    def number(self, node: ast.expr, depth: int) -> ast.expr:
        inner = self._deeper(depth)
        match node:
            case ast.Constant():
                value = _number(node)
                return ast.Constant(int(value) if isinstance(node.value, bool) else node.value)
            case ast.Name(name) if name in self.meanings or name in CONSTANTS:
                return ast.Name(self.meanings.get(name, name))
            case ast.Name(name):
                raise ValueError(
                    f"the formula has {name!r}, which is none of {', '.join(self.names)}; write "
                    f"products with *, and give a parameter its value, as in {name}=2"
                )
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return ast.UnaryOp(sign, self.number(operand, inner))
            case ast.BinOp(left, op, right) if isinstance(op, _ARITHMETIC):
                sides = self.number(left, inner), self.number(right, inner)
                return self._finite(ast.BinOp(sides[0], op, sides[1]))
            case ast.IfExp(test, body, other):
                branches = self.number(body, inner), self.number(other, inner)
                return ast.IfExp(self.condition(test, inner), *branches)
            case ast.Call(ast.Name(name), arguments, []):
                known = _ALIASES.get(name.lower(), name.lower())
                return self._finite(self._call(known, arguments, inner))
        raise ValueError(f"a formula cannot contain {_excerpt(node)}")

    def condition(self, node: ast.expr, depth: int) -> ast.expr:
        inner = self._deeper(depth)
        match node:
            case ast.Compare(left, ops, rest) if all(type(op) in COMPARISONS for op in ops):
                sides = [self.number(side, inner) for side in (left, *rest)]
                return ast.Compare(sides[0], ops, sides[1:])
            case ast.BoolOp(op, parts):
                return ast.BoolOp(op, [self.condition(part, inner) for part in parts])
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as op, right):
                word = ast.And() if isinstance(op, ast.BitAnd) else ast.Or()
                return self.condition(ast.BoolOp(word, [left, right]), depth)
            case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
                return ast.UnaryOp(ast.Not(), self.condition(operand, inner))
        raise ValueError(f"a condition must be a comparison, not {_excerpt(node)}")

    def _call(self, name: str, arguments: list[ast.expr], depth: int) -> ast.expr:
        match name, arguments:
            case "piecewise", [*pieces, ast.Tuple([last, ast.Constant(True)])]:
                return self.number(reduce(_otherwise, reversed(pieces), last), depth)
            case "piecewise", _:
                raise ValueError(
                    "Piecewise needs (value, condition) pairs, ending in (value, True)"
                )
            case "pow", [base, exponent]:
                return self.number(ast.BinOp(base, ast.Pow(), exponent), depth)
            case "log", [value, base]:
                logs = self._call("log", [value], depth), self._call("log", [base], depth)
                return ast.BinOp(logs[0], ast.Div(), logs[1])
            case _, [value] if name in _DEFINED:
                text = substituted(_DEFINED[name], {"x": ast.unparse(self.number(value, depth))})
                require_short(text, f"formula, with {name} written out,")
                return self.number(syntax_tree(text, name), depth)
            case "min" | "max", [_, _, *_]:
                pass
            case _ if name not in FUNCTIONS or len(arguments) != 1:
                raise ValueError(
                    f"{name} of {len(arguments)} arguments is not known; write products with *, "
                    f"and use min, max or one of {', '.join([*FUNCTIONS, *_DEFINED])}"
                )
        return ast.Call(ast.Name(name), [self.number(value, depth) for value in arguments], [])

    def _finite(self, node: ast.expr) -> ast.expr:
        """Refuse a constant such as 9**9**9, which SymPy would try to write out."""
        if names_in(node).isdisjoint(self.names):
            with np.errstate(all="ignore"):
                value = Expression(ast.unparse(node), ()).function()
            if not np.isfinite(value):
                raise TooLargeError(f"{_excerpt(node)} is not a number that a float can hold")
        return node

    @staticmethod
    def _deeper(depth: int) -> int:
        if depth >= MAX_DEPTH:
            raise TooLargeError(f"a formula may be nested {MAX_DEPTH} deep; this one is deeper")
        return depth + 1


def _otherwise(rest: ast.expr, piece: ast.expr) -> ast.expr:
    match piece:
        case ast.Tuple([value, condition]):
            return ast.IfExp(condition, value, rest)
    raise ValueError(f"Piecewise needs (value, condition) pairs, not {_excerpt(piece)}")


def _excerpt(node: ast.expr) -> str:
    is_short = sum(1 for _ in ast.walk(node)) <= MAX_DEPTH
    return repr(ast.unparse(node)) if is_short else f"this {type(node).__name__} expression"
