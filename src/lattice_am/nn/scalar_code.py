"""Runs the library's scalar code, and users' formulas, on tensors.

It walks the syntax tree. A condition takes both branches and selects, and a step of one float,
which only mends rounding, is left out. What remains is a formula that PyTorch can differentiate.
"""

import ast
import builtins
import inspect
import itertools
import operator
import textwrap
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial, reduce
from types import CodeType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lattice_am.algebra.display.equations import COMPARISONS
from lattice_am.formulas.expression import CONSTANTS, FUNCTIONS, Expression
from lattice_am.kernels import elementary, rounding, scalars


def _tensor(x: Any) -> Tensor:
    return x if isinstance(x, Tensor) else torch.full((), x, dtype=torch.float64, device="cpu")


def guarded(function: Callable[..., Tensor], *arguments: Any) -> Tensor:
    """Call a function whose slope may be infinite, so that a gradient of 0 stays 0 behind it.

    A branch that is not taken would otherwise send back 0 · ∞, and spoil the one that is.
    """
    views = [x.view_as(x) if x.requires_grad else x for x in map(_tensor, arguments)]
    for view in views:
        if view.requires_grad and torch.is_grad_enabled():
            view.register_hook(lambda g: g if g is None else g.nan_to_num())
    return function(*views)


def _extreme(pick: Callable[..., Tensor], *values: Any) -> Tensor:
    """Return Python's `min` or `max`, which passes over a NaN unless that comes first."""
    return reduce(lambda x, y: pick(x, torch.where(y == y, y, x)), map(_tensor, values))


_SIGNS: dict[type, Callable[..., Any]] = COMPARISONS | {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: partial(guarded, torch.mul),
    ast.Div: partial(guarded, torch.div),
    ast.Pow: partial(guarded, torch.pow),
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: torch.logical_not,
    ast.And: operator.and_,
    ast.Or: operator.or_,
}
_IN_FORMULAS: dict[str, Any] = {
    **{name: partial(guarded, getattr(torch, name)) for name in FUNCTIONS},
    "min": partial(_extreme, torch.minimum),
    "max": partial(_extreme, torch.maximum),
    **CONSTANTS,
}
#: The functions that have no source, or that work on bits.
_PRIMITIVES: dict[Any, Callable[..., Any]] = {
    **{getattr(elementary, name): _IN_FORMULAS[name] for name in ("exp", "expm1", "log", "log1p")},
    min: lambda x, y: torch.minimum(_tensor(x), _tensor(y)),
    max: lambda x, y: torch.maximum(_tensor(x), _tensor(y)),
    # The code turns on the sign of x elsewhere too, so the slope at 0 must be that of one side.
    abs: lambda x: torch.where(x < 0, -x, x),
    np.float64: Tensor.double,
    scalars.like: lambda model, value: _tensor(value).to(model.dtype),
    scalars.complement: lambda x: 1 - x,
    scalars.epsilon: lambda x: torch.finfo(x.dtype).eps,
    scalars.add: lambda x, y, _: x + y,
    scalars.product_error: lambda x, y, z: x * y - z,
    rounding.add_down: operator.add,
    rounding.above: operator.pos,
    rounding.below: lambda x: x.clamp(max=torch.finfo(x.dtype).max),
}


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call one of the library's scalar functions on tensors."""
    if function in _PRIMITIVES:
        return _PRIMITIVES[function](*arguments)
    code = function.__code__
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    own = dict(zip(code.co_varnames, arguments, strict=False))
    own |= zip(code.co_freevars, cells, strict=True)
    return _run(_statements(code), ChainMap(own, function.__globals__, vars(builtins)))


def substitute(formula: Expression, *arguments: Tensor) -> Tensor:
    """Return a formula's value where its names stand for these tensors."""
    own = dict(zip(formula.names, arguments, strict=True))
    return _tensor(_value(_tree(formula), _IN_FORMULAS | own))


_tree = lru_cache(maxsize=256)(operator.attrgetter("tree"))


@lru_cache(maxsize=256)
def _statements(code: CodeType) -> list[ast.stmt]:
    definition: Any = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
    return [line for line in definition.body if not isinstance(line, ast.Expr)]


def _run(statements: Sequence[ast.stmt], names: ChainMap[str, Any]) -> Any:
    first, *rest = statements
    match first:
        case ast.Return(ast.expr() as result):
            return _value(result, names)
        case ast.Assign([target], value):
            _assign(target, _value(value, names), names)
            return _run(rest, names)
        case ast.If(test, body, other):
            branches = (partial(_run, [*part, *rest], names.new_child()) for part in (body, other))
            return _branch(_value(test, names), *branches)
    raise TypeError(f"tensors cannot follow {ast.unparse(first)!r}")


def _assign(target: Any, value: Any, names: ChainMap[str, Any]) -> None:
    if isinstance(target, ast.Name):
        names[target.id] = value
    else:
        for part, item in zip(target.elts, value, strict=True):
            _assign(part, item, names)


def _branch(test: Any, body: Callable[[], Any], other: Callable[[], Any]) -> Any:
    if not isinstance(test, Tensor):
        return body() if test else other()

    def select(x: Any, y: Any) -> Any:
        is_tuple = isinstance(x, tuple)
        return tuple(map(select, x, y)) if is_tuple else torch.where(test, _tensor(x), _tensor(y))

    return select(body(), other())


def _value(node: ast.expr, names: Mapping[str, Any]) -> Any:
    value = partial(_value, names=names)
    match node:
        case ast.Name(name):
            return names[name]
        case ast.Constant(number):
            return number
        case ast.BinOp(left, sign, right):
            return _SIGNS[type(sign)](value(left), value(right))
        case ast.UnaryOp(sign, operand):
            return _SIGNS[type(sign)](value(operand))
        case ast.BoolOp(word, parts):
            return reduce(_SIGNS[type(word)], map(value, parts))
        case ast.Compare(left, signs, rest):
            sides = itertools.pairwise(_tensor(value(side)) for side in (left, *rest))
            links = (_SIGNS[type(s)](*pair) for s, pair in zip(signs, sides, strict=True))
            return reduce(operator.and_, links)
        case ast.IfExp(test, body, other):
            return _branch(value(test), partial(value, body), partial(value, other))
        case ast.Tuple(parts):
            return tuple(map(value, parts))
        case ast.Subscript(whole, index):
            return value(whole)[value(index)]
        case ast.Attribute(owner, name):
            return getattr(value(owner), name)
        case ast.Call(called, parts):
            function = value(called)
            groups = (value(p.value) if isinstance(p, ast.Starred) else [value(p)] for p in parts)
            run = function if isinstance(function, partial) else partial(call, function)
            return run(*itertools.chain(*groups))
    raise TypeError(f"tensors cannot follow {ast.unparse(node)!r}")
