"""Closed forms that SymPy proposes for a formula. None is trusted until it is checked on numbers.

Parameters stay symbolic, so a family is derived once and compiled once.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations, islice, product
from typing import Any

import sympy

from lattice_am.formulas.expression import Expression, parse
from lattice_am.formulas.symbolic import attempt, symbol, to_sympy, to_text

_a, _b, _t, _u = map(symbol, "abtu")
_z = sympy.Dummy("z", positive=True)
_MOST_PAIRED = 8
_KINKS = (sympy.Min, sympy.Max, sympy.Abs, sympy.Piecewise)


def _branches(expression: Any) -> Iterator[Any]:
    """Yield the smooth pieces of an expression."""
    for part in sympy.preorder_traversal(expression):
        if isinstance(part, sympy.Min | sympy.Max):
            choices = part.args
        elif isinstance(part, sympy.Piecewise):
            choices = [value for value, _ in part.args]
        elif isinstance(part, sympy.Abs):
            choices = [part.args[0], -part.args[0]]
        else:
            continue
        for choice in choices:
            yield from _branches(expression.xreplace({part: choice}))
        return
    yield expression


def _solutions(left: Any, right: Any, unknown: Any) -> Iterator[Any]:
    """Solve `left = right`, first undoing the outer operations, which `solve` would expand."""
    if right.has(unknown):
        left, right = left - right, sympy.S.Zero
    while len(inner := [part for part in left.args if part.has(unknown)]) == 1:
        if left.is_Add:
            right -= left - inner[0]
        elif left.is_Mul:
            right /= left / inner[0]
        elif left.is_Pow and inner[0] == left.base and not left.exp.is_even:
            right **= 1 / left.exp
        elif left.is_Pow and inner[0] == left.exp:
            right = sympy.log(right) / sympy.log(left.base)
        elif isinstance(left, sympy.log | sympy.exp):
            right = left.inverse()(right)
        else:
            break
        left = inner[0]
    if left.has(unknown):
        with contextlib.suppress(NotImplementedError):
            rest = sympy.Dummy()
            for root in sympy.solve(left - rest, unknown, check=False, simplify=False):
                yield sympy.together(root).xreplace({rest: right})


def _readable(forms: list[Any], variables: str, parameters: tuple[str, ...]) -> list[Expression]:
    """Keep the forms that are real formulas of ordinary functions."""
    expressions = []
    for form in forms:
        with contextlib.suppress(ValueError):
            expressions.append(parse(to_text(form), variables, parameters))
    return list(dict.fromkeys(expressions))


@cache
def residuum_candidates(formula: Expression, unknown: str = "b") -> list[Expression]:
    """Propose a residual in a and b: where a piece of T(a, z) reaches b, or where it ends.

    If the unknown is `"a"`, it is T(z, a) that reaches b.
    """

    def search() -> Iterator[Any]:
        section = to_sympy(formula).xreplace({_b: _z} if unknown == "b" else {_a: _z, _b: _a})
        equations = [(piece, _b) for piece in dict.fromkeys(_branches(section))]
        for left, right in sorted((r.args for r in section.atoms(sympy.Rel)), key=str):
            equations += product(_branches(left), _branches(right))
        roots = []
        for left, right in equations:
            for root in _solutions(left, right, _z):
                roots.append(root)
                yield root
        for pair in combinations(dict.fromkeys(roots[:_MOST_PAIRED]), 2):
            yield sympy.Max(*pair, evaluate=False)

    return _readable(attempt(search), "ab", formula.names[2:])


@cache
def inverse_candidates(generator: Expression) -> list[Expression]:
    """Propose the inverse of a generator."""

    def search() -> Iterator[Any]:
        form = to_sympy(generator)
        yield from _solutions(form, _u, _t)
        if len(form.atoms(sympy.log)) > 1:
            yield from _solutions(sympy.logcombine(sympy.factor(form), force=True), _u, _t)

    forms = attempt(search)
    return _readable(forms, "u", generator.names[1:])


def limit_candidates(
    formula: Expression, name: str, end: Any, side: float, *, of_pieces: bool = False
) -> Iterator[Expression]:
    """Propose the limit of a formula as a parameter nears a fraction or ±∞, from above or below.

    With `of_pieces` it is the limit of each smooth piece, one of which may come to fill the square.
    """
    point, parameter = sympy.sympify(end), symbol(name, is_variable=False)

    def limit(form: Any) -> Any:
        if not form.has(parameter):
            return form
        if isinstance(form, sympy.Piecewise):
            return sympy.Piecewise(*((limit(part), test) for part, test in form.args))
        if form.is_Add or form.is_Mul:
            still, moving = form.as_independent(parameter, as_Add=form.is_Add)
            if moving != form:
                return form.func(still, limit(moving))
        # SymPy takes no limit through a kink. One that does not move is a constant to it.
        kinks = sorted((kink for kink in form.atoms(*_KINKS) if not kink.has(parameter)), key=str)
        constants = {kink: sympy.Dummy(real=True) for kink in kinks}
        plain = form.xreplace(constants)
        if plain.has(*_KINKS) and not (form.is_Pow and form.exp.has(parameter)):
            return form.func(*map(limit, form.args))
        found = sympy.limit(plain, parameter, point, "+" if side > 0 else "-")
        return found.xreplace({dummy: kink for kink, dummy in constants.items()})

    whole = to_sympy(formula)
    for form in islice(_branches(whole), _MOST_PAIRED) if of_pieces else [whole]:
        yield from _readable(attempt(partial(map, limit, [form])), "", formula.names)


def generator_candidates(formula: Expression) -> Iterator[Expression]:
    """Propose generators, the cheap ones first."""
    for search in (_visible_generators, _integrated_generators):
        yield from _generators(search, formula)


@cache
def _generators(search: Callable[[Any], Iterator[Any]], formula: Expression) -> list[Expression]:
    def normalised() -> Iterator[Any]:
        for piece in dict.fromkeys(_branches(to_sympy(formula))):
            if piece.has(_a) and piece.has(_b):
                for form in search(piece):
                    yield from _vanishing_at_one(form.subs(_a, _t))

    return _readable(attempt(normalised), "t", formula.names[2:])


def _visible_generators(piece: Any) -> Iterator[Any]:
    """Yield the part in a alone of each sum f(a) + f(b), and the logarithm for a product."""
    for part in sympy.preorder_traversal(piece):
        if (part.is_Add or part.is_Mul) and part.has(_a) and part.has(_b):
            own = part.func(*(term for term in part.args if term.has(_a)))
            if not own.has(_b):
                yield own if part.is_Add else sympy.log(own, evaluate=False)


def _integrated_generators(piece: Any) -> Iterator[Any]:
    """Integrate f′, which follows from f′(a) / f′(b) = (∂T/∂a) / (∂T/∂b)."""
    ratio = sympy.expand_power_base(sympy.factor(piece.diff(_a) / piece.diff(_b)), force=True)
    slope = ratio.as_independent(_b, as_Add=False)[0].as_independent(_a, as_Add=False)[1]
    yield sympy.integrate(slope, _a, conds="none")


def _vanishing_at_one(form: Any) -> Iterator[Any]:
    """Yield ±(f(t) − f(1)), with each logarithm scaled so that it is real near t = 1."""

    def at_one(part: Any) -> Any:
        return part.subs(_t, 1).replace(lambda e: e.is_Pow and e.base == 0, lambda _: 0)

    def scaled(argument: Any) -> Any:
        return sympy.log(sympy.together(argument / (at_one(argument) or 1)))

    real = form.replace(sympy.log, scaled)
    yield from (real - at_one(real), at_one(real) - real)
