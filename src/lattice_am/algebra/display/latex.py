"""A formula's syntax tree as LaTeX, with its terms in the order in which they were written.

Beside the forms of the formula language it knows calls of other operators, `inverse(f, u)` for a
generator's pseudo-inverse, and `sup(z, condition)`.
"""

import ast
import re
import unicodedata

# How tightly a piece of LaTeX holds together.
_CASES, _SUM, _PRODUCT, _POWER, _ATOM = range(5)

_RELATIONS = {
    ast.Lt: "<",
    ast.LtE: r"\le",
    ast.Gt: ">",
    ast.GtE: r"\ge",
    ast.Eq: "=",
    ast.NotEq: r"\ne",
}
_ANGULAR = ("sin", "cos", "tan")
_FUNCTIONS = {
    **{name: rf"\{name}" for name in ("min", "max", "exp", "log", *_ANGULAR)},
    **{f"{name}h": rf"\{name}h" for name in _ANGULAR},
    **{f"a{name}": rf"\arc{name}" for name in _ANGULAR},
    **{f"a{name}h": rf"\operatorname{{ar{name}h}}" for name in _ANGULAR},
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
}
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_SYMBOLS = {key: rf"\{name}" for letter, name in _GREEK.items() for key in (letter, name)}
_SYMBOLS |= {"inf": r"\infty", "E": "e"}


def to_latex(node: ast.expr) -> str:
    r"""Write a formula or a condition in LaTeX.

    Examples:
        >>> print(to_latex(ast.parse("a * b / max(a, b, alpha)", mode="eval").body))
        \frac{a b}{\max(a, b, \alpha)}
    """
    return _write(node)[0]


def _write(node: ast.expr) -> tuple[str, int]:
    """Return the LaTeX, and how tightly it holds together."""
    match node:
        case ast.Constant(value):
            digits, _, exponent = repr(value).removesuffix(".0").partition("e")
            if not exponent:
                return digits, _ATOM
            return ("" if digits == "1" else rf"{digits} \cdot ") + f"10^{{{int(exponent)}}}", _SUM
        case ast.Name(name):
            return _symbol(name), _ATOM
        case ast.UnaryOp(ast.Not(), operand):
            return rf"\neg {_bracketed(to_latex(operand))}", _ATOM
        case ast.UnaryOp(sign, operand):
            return ("-" if isinstance(sign, ast.USub) else "+") + _within(operand, _PRODUCT), _SUM
        case ast.BinOp():
            return _arithmetic(node)
        case ast.Call(ast.Name(name), arguments):
            return _call(name, arguments)
        case ast.Compare(left, relations, rest):
            links = zip(relations, rest, strict=True)
            chain = (f" {_RELATIONS[type(sign)]} {_within(side, _SUM)}" for sign, side in links)
            return _within(left, _SUM) + "".join(chain), _SUM
        case ast.BoolOp(word, parts):
            joint = r" \text{ and } " if isinstance(word, ast.And) else r" \text{ or } "
            return joint.join(_within(part, _SUM) for part in parts), _CASES
    rows = []
    while isinstance(node, ast.IfExp):
        rows.append(rf"{to_latex(node.body)} & \text{{if }} {to_latex(node.test)} \\ ")
        node = node.orelse
    last = rf"{to_latex(node)} & \text{{otherwise}}"
    return rf"\begin{{cases}} {''.join(rows)}{last} \end{{cases}}", _CASES


def _arithmetic(node: ast.BinOp) -> tuple[str, int]:
    match node.left, node.op, node.right:
        case left, ast.Add() | ast.Sub() as sign, right:
            mark = "+" if isinstance(sign, ast.Add) else "-"
            return f"{_within(left, _SUM)} {mark} {_within(right, _PRODUCT)}", _SUM
        case ast.UnaryOp(ast.USub(), left), ast.Mult() | ast.Div() as sign, right:
            return _write(ast.UnaryOp(ast.USub(), ast.BinOp(left, sign, right)))
        case left, ast.Mult(), right:
            first, second = _within(left, _PRODUCT), _within(right, _PRODUCT)
            # Side by side, two numbers would read as one, and 2 with a fraction as their sum.
            dot = r" \cdot " if re.match(r"\d|\\frac", second) else " "
            return first + dot + second, _PRODUCT
        case ast.Call(ast.Name("log"), [value]), ast.Div(), ast.Call(
            ast.Name("log"), [ast.Name() | ast.Constant() as base]
        ):
            return rf"\log_{{{to_latex(base)}}}{_bracketed(to_latex(value))}", _POWER
        case left, ast.Div(), right:
            return rf"\frac{{{to_latex(left)}}}{{{to_latex(right)}}}", _POWER
        case base, _, ast.BinOp(above, ast.Div(), below):
            exponent = f"{_within(above, _PRODUCT)}/{_within(below, _ATOM)}"
            return f"{_within(base, _ATOM)}^{{{exponent}}}", _POWER
    return f"{_within(node.left, _ATOM)}^{{{to_latex(node.right)}}}", _POWER


def _call(name: str, arguments: list[ast.expr]) -> tuple[str, int]:
    first, *rest = parts = [*map(to_latex, arguments)]
    match name:
        case "sqrt":
            return rf"\sqrt{{{first}}}", _POWER
        case "abs":
            return rf"\left|{first}\right|", _ATOM
        case "expm1":
            return rf"\exp{_bracketed(first)} - 1", _SUM
        case "log1p":
            return _call("log", [ast.BinOp(ast.Constant(1), ast.Add(), arguments[0])])
        case "inverse":
            return f"{first}^{{(-1)}}{_bracketed(*rest)}", _POWER
        case "sup":
            return rf"\sup\{{{first} : {rest[0]}\}}", _POWER
    is_extreme = name in ("min", "max")
    call = _FUNCTIONS.get(name, _symbol(name)) + _bracketed(", ".join(parts))
    # A power of log(a) could be taken for the logarithm of a power.
    return call, _ATOM if is_extreme else _POWER


def _symbol(name: str) -> str:
    stem, *indices = filter(None, re.sub(r"(?<=[^\W\d_])(\d+)$", r"_\1", name).split("_"))
    letter = _SYMBOLS.get(stem) or (stem if len(stem) == 1 else rf"\mathit{{{stem}}}")
    return f"{letter}_{{{','.join(indices)}}}" if indices else letter


def _within(node: ast.expr, needed: int) -> str:
    text, tightness = _write(node)
    return text if tightness >= needed else _bracketed(text)


def _bracketed(text: str) -> str:
    is_tall = any(mark in text for mark in (r"\frac", r"\begin", "/"))
    return rf"\left({text}\right)" if is_tall else f"({text})"
