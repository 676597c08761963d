"""Proofs through an additive generator, for the t-norms that are beyond Z3's polynomials."""

import ast
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lattice_am.formulas import derivation, symbolic
from lattice_am.formulas.expression import Expression, names_in, parse, substituted
from lattice_am.formulas.statements import EPS
from lattice_am.laws.proving import budget
from lattice_am.laws.proving.budget import budgeted
from lattice_am.laws.proving.constructions import Generated
from lattice_am.laws.proving.definitions import Definition, Formula, unknown
from lattice_am.laws.proving.prover import Predicate, Scope, evaluate, prove, refute_on_grid
from lattice_am.laws.proving.ranges import CUTS, UNIT, Range, Region, cells
from lattice_am.laws.proving.reals import Real, UndefinedError
from lattice_am.laws.proving.verdicts import UNKNOWN, Point, Verdict, all_proved, first

SOURCE = "Klement, Mesiar and Pap, Triangular Norms"
CHANGE_OF_SCALE = (
    "if f is continuous and falls strictly on (0, 1] to f(1) = 0, then f^(-1)(f(a) + f(b)) is a "
    "t-norm. After a rising change of scale of [0, 1] it is the product if f is unbounded, and "
    f"Lukasiewicz's t-norm if not ({SOURCE}). Such a change keeps the truth of a "
    "statement that speaks only of order."
)
CONVEXITY = (
    "a t-norm with a continuous additive generator f is 1-Lipschitz exactly when f is convex "
    "(Moynihan). A smooth f is convex exactly when f'' >= 0, and SymPy found f''."
)
ORDER = (
    "if t-norms T and U have continuous additive generators f and g, and f / g does not fall on "
    f"(0, 1), then T <= U ({SOURCE}). By the monotone form of l'Hopital's rule, it does not if "
    "the ratio of their derivatives, df / dg, does not; and that does not if f and g are unbounded "
    "and strictly convex, and d(1 / dg) / d(1 / df) does not. SymPy found the derivatives."
)
PRODUCT = Formula(parse("a * b", "ab"))
LUKASIEWICZ = Formula(parse("max(0, a + b - 1)", "ab"))
#: Those two again, with their generators.
SIMPLEST = tuple(
    replace(T, has_corners=True, generators=(parse(f, "t"),))
    for T, f in ((PRODUCT, "-log(t)"), (LUKASIEWICZ, "1 - t"))
)
#: A point of (0, 1), under a name that no variable or parameter can have.
INNER = "t.inner"

INSIDE, _ABOVE_ZERO = Range(0, 1, False, False), Range(0, 1, False, True)
# What a search by SymPy for generators may cost, in Z3's units.
_WORK_OF_A_SEARCH = 10_000_000
# What must not be 0 for these functions to be smooth. The others are so wherever they are defined.
_SMOOTH_WHERE_NONZERO = {"sqrt": "{}"} | dict.fromkeys(("asin", "acos", "acosh"), "({})**2 - 1")


class Found(NamedTuple):
    """A generator, with the proof that it generates some t-norm throughout a cell."""

    cell: Region
    f: Formula
    proof: Verdict


def is_generator_at(f: Formula, point: Point) -> bool | None:
    """Tell whether f(1) = 0, f is continuous at t, and f(s) > f(t) if 0 < s < t."""
    parts = (_ends_at_zero, _falls, _is_continuous)
    return evaluate(lambda scope: all(part(f, scope) for part in parts), point)


def _at(f: Formula, scope: Scope, t: Real) -> Real:
    """Return f(t). Where f has no value at 1, as exp(−1/(1 − t)) has none, its limit is meant."""
    try:
        return f(scope, t)
    except UndefinedError:
        if t != 1:
            raise
    return f.from_below(scope, t)


def _ends_at_zero(f: Formula, scope: Scope) -> Any:
    return _at(f, scope, scope[EPS].of(1)) == 0


def _falls(f: Formula, scope: Scope) -> Any:
    s, t = scope["s"], scope["t"]
    return not 0 < s < t or f(scope, s) > _at(f, scope, t)


def _is_continuous(f: Formula, scope: Scope) -> bool:
    t, eps = scope["t"], scope[EPS]
    try:
        value = _at(f, scope, t)
    except UndefinedError:
        # Then f(0) is its limit, as for −log t.
        return bool(t == 0)
    limits = (f(scope, near).limit() for near in (t - eps, t + eps) if 0 < near < 1)
    return all(isinstance(limit, Real) and limit == value for limit in limits)


@budgeted
def is_generator(f: Formula, region: Region, *, refute: bool = False) -> Verdict:
    """Prove that f is continuous, and falls strictly to f(1) = 0."""
    zero, continuous, proofs = Range(0, 0), "f is continuous at t, unless t = 0 gives no value", []
    for part, text, s, t in (
        (_ends_at_zero, "f(1) = 0", zero, zero),
        (_falls, "s < t gives f(s) > f(t)", _ABOVE_ZERO, _ABOVE_ZERO),
        *((_is_continuous, continuous, zero, t) for t in (zero, Range(1, 1), INSIDE)),
    ):
        domain, about = (*region, ("s", s), ("t", t)), (f"Claim: {text}", f"f is {f}")
        proofs.append(prove(partial(part, f), domain, about, refute=refute))
        if not proofs[-1]:
            break
    return all_proved(proofs) or proofs[-1]


def _comes_from(T: Definition, f: Formula, region: Region) -> Verdict:
    """Prove that f is a generator, and that T(a, b) = f⁽⁻¹⁾(f(a) + f(b))."""

    def on_the_boundary(scope: Scope) -> bool:
        a = scope["a"]
        pairs = ((a, a.of(0)), (a.of(0), a), (a, a.of(1)), (a.of(1), a))
        return all(T(scope, *pair) == min(pair) for pair in pairs)

    def inside(scope: Scope) -> Any:
        a, b = scope["a"], scope["b"]
        value, total = T(scope, a, b), f(scope, a) + f(scope, b)
        # The pseudo-inverse is 0 exactly when f stays below the total.
        return f(scope, a.infinitesimal()) < total if value == 0 else f(scope, value) == total

    edge = "T(a, 0) = T(0, a) = 0 and T(a, 1) = T(1, a) = a"
    claims: list[tuple[Predicate, str, Region]] = [
        *((on_the_boundary, edge, (("a", part),)) for part in UNIT.split(())),
        (inside, "T(a, b) = f^(-1)(f(a) + f(b))", (("a", INSIDE), ("b", INSIDE))),
    ]
    return is_generator(f, region).given(
        prove(claim, (*region, *ranges), (f"Claim: {text}", f"T is {T}", f"f is {f}"), refute=False)
        for claim, text, ranges in claims
    )


def _candidates(T: Formula) -> Iterable[Formula]:
    if T.generators is None and not budget.current().is_spent:
        budget.current().charge(_WORK_OF_A_SEARCH)
    # With no work left to prove a candidate, a search would be wasted.
    if budget.current().is_spent:
        return
    known = derivation.generator_candidates(T.expression) if T.generators is None else T.generators
    for expression in known:
        yield Formula(expression, T.meanings)
        if budget.current().is_spent:
            return


@budgeted
def _generator_on(T: Definition, cell: Region) -> Found | None:
    formula = T.f if isinstance(T, Generated) else T
    if not isinstance(formula, Formula) or not (formula.has_corners or formula is not T):
        return None
    # Letters are easier than numbers in an exponent, and one proof then serves many members.
    general, wider = _generalised(formula, cell)
    if (general.meanings, wider) != (formula.meanings, cell):
        found = _generator_on(general if formula is T else Generated(general), wider)
        if found:
            return Found(cell, replace(found.f, meanings=formula.meanings), found.proof)
    if formula is not T:
        return Found(cell, formula, proof) if (proof := is_generator(formula, cell)) else None
    attempts = (Found(cell, f, _comes_from(T, f, cell)) for f in _candidates(formula))
    return next((found for found in attempts if found.proof), None)


def _generalised(T: Formula, cell: Region) -> tuple[Formula, Region]:
    """Return a formula with unknowns for its parameters, and the widest cell around them."""
    parts = Range(-math.inf, math.inf, False, False).split(CUTS)
    values: Point = {
        name: dict(cell)[meaning].simple_values()[0] if isinstance(meaning, str) else meaning
        for name, meaning in T.meanings
    }
    wider = {name: part for name, value in values.items() for part in parts if value in part}
    meanings = tuple((name, unknown(name) if name in wider else m) for name, m in T.meanings)
    return replace(T, meanings=meanings, typed=None), tuple(
        (unknown(k), part) for k, part in wider.items()
    )


def generators(T: Definition, region: Region) -> list[Found]:
    """Return parts of a region that cover it, each with a proved generator; or else nothing."""
    covering = []
    for cell in cells(region):
        if (found := _generator_on(T, cell)) is None:
            return []
        covering.append(found)
    return covering


@budgeted
def prototypes(f: Formula, region: Region) -> tuple[tuple[Formula, ...], tuple[Verdict, ...]]:
    """Return the product or Łukasiewicz's t-norm, whichever f generates on another scale.

    Both are returned if that is not known, or varies over the region. With one comes its proof.
    """

    def is_bounded(wanted: bool, scope: Scope) -> bool:
        return isinstance(f(scope, scope[EPS]).limit(), Real) == wanted

    for prototype, wanted in ((PRODUCT, False), (LUKASIEWICZ, True)):
        about = (f"Claim: f is {'bounded' if wanted else 'unbounded'} near 0", f"f is {f}")
        if proof := prove(partial(is_bounded, wanted), region, about, refute=False):
            return (prototype,), (proof,)
    return (PRODUCT, LUKASIEWICZ), ()


@budgeted
def is_convex(f: Formula, region: Region) -> Verdict:
    """Decide whether a generator is convex by the sign of f″, if it is proved to be smooth."""
    if (found := _derivatives(f, region)) is None:
        return UNKNOWN
    (*_, curvature), smooth = found

    def bends_up(scope: Scope) -> Any:
        return curvature(scope, scope["t"]) >= 0

    def may_bend_up(scope: Scope) -> Any:
        # SymPy's form of f″ may have no value where f″ has one, and that refutes nothing.
        try:
            return not 0 < scope["t"] < 1 or bends_up(scope)
        except UndefinedError:
            return True

    def attempts() -> Iterator[Verdict]:
        yield prove(bends_up, inside, ("Claim: f''(t) >= 0", f"f'' is {curvature}"), refute=False)
        yield refute_on_grid(may_bend_up, closed)
        if (verdict := prove(may_bend_up, closed, ())).status == "refuted":
            yield verdict

    inside, closed = (*region, ("t", INSIDE)), (*region, ("t", UNIT))
    return first(attempts()).given(smooth)


def signs_of_order(
    T: Definition, U: Definition, cell: Region
) -> Iterator[tuple[Predicate, str, list[Verdict]]]:
    """Yield tests that show T ≤ U if they pass at every `INNER`, with their text and hypotheses."""

    def rises(forms: list[Formula], scope: Scope) -> Any:
        f, df, g, dg = (form(scope, scope[INNER]) for form in forms)
        return g != 0 and df * g >= f * dg

    def reciprocals_rise(forms: list[Formula], scope: Scope) -> Any:
        df, ddf, dddf, dg, ddg, dddg = (form(scope, scope[INNER]) for form in forms)
        return ddf > 0 and ddg > 0 and dddg / ddg - 2 * ddg / dg >= dddf / ddf - 2 * ddf / df

    found = [own for V in (T, U) if (own := _generator_on(V, cell))]
    smooth = [forms for each in found if (forms := _derivatives(each.f, cell))]
    if len(smooth) < 2:
        return
    (fs, of_f), (gs, of_g) = smooth
    hypotheses = [*(each.proof for each in found), *of_f, *of_g]

    def text(ratio: str) -> str:
        return (
            f"the t-norm of f is above that of g, though {ratio} does not fall at {INNER}, "
            f"where f is {fs[0]} and g is {gs[0]}"
        )

    for n, ratio in enumerate(("f / g", "df / dg")):
        yield partial(rises, fs[n : n + 2] + gs[n : n + 2]), text(ratio), hypotheses
    likes, unbounded = zip(*(prototypes(each.f, cell) for each in found), strict=True)
    if set(likes) == {(PRODUCT,)}:
        try:
            third = [Formula(_derivative(x.f.expression, 3), x.f.meanings) for x in found]
        except ValueError:
            return
        test = partial(reciprocals_rise, [*fs[1:], third[0], *gs[1:], third[1]])
        yield test, text("d(1 / dg) / d(1 / df)"), [*hypotheses, *unbounded[0], *unbounded[1]]


@budgeted
def _derivatives(f: Formula, region: Region) -> tuple[list[Formula], list[Verdict]] | None:
    """Return f, f′ and f″, with any proof that is needed that f is smooth on (0, 1); or `None`."""
    try:
        guards = [Formula(guard, f.meanings) for guard in _smooth_where_nonzero(f.expression)]
        forms = [_derivative(f.expression, order) for order in (1, 2)]
    except ValueError:
        return None

    def is_smooth(scope: Scope) -> bool:
        return all(guard(scope, scope["t"]) != 0 for guard in guards)

    inside = (*region, ("t", INSIDE))
    nonzero = [f"Claim: f is smooth at t, since none of these is 0: {', '.join(map(str, guards))}"]
    smooth = [prove(is_smooth, inside, nonzero, refute=False)] if guards else []
    return ([f, *(Formula(form, f.meanings) for form in forms)], smooth) if all(smooth) else None


def _derivative(f: Expression, order: int) -> Expression:
    """Differentiate with letters for exponents, so that t^2.7 brings no unrelated t^1.7."""
    tree, exponents = f.tree, dict[str, str]()
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(_, ast.Pow(), ast.Constant(int())):
                pass
            case ast.BinOp(_, ast.Pow(), exponent) if not names_in(exponent):
                node.right = ast.Name(f"{max(f.names, key=len)}_{len(exponents)}")
                exponents[node.right.id] = ast.unparse(exponent)
    general = Expression(ast.unparse(tree), (*f.names, *exponents))
    derived = symbolic.derivative(general, order, exactly=True)
    return Expression(substituted(derived.text, exponents), f.names)


def _smooth_where_nonzero(f: Expression) -> Iterator[Expression]:
    """Yield formulas such that f is smooth wherever it has a value and none of them is 0.

    Raises:
        ValueError: If f is defined in pieces.
    """
    for node in ast.walk(f.tree):
        match node:
            case _ if f.names[0] not in names_in(node):
                pass
            case ast.IfExp() | ast.Call(ast.Name("min" | "max" | "abs")):
                raise ValueError
            case ast.BinOp(_, ast.Pow(), ast.Constant(int())):
                pass
            case ast.BinOp(base, ast.Pow()):
                yield Expression(ast.unparse(base), f.names)
            case ast.Call(ast.Name(name), [argument]) if name in _SMOOTH_WHERE_NONZERO:
                yield Expression(_SMOOTH_WHERE_NONZERO[name].format(ast.unparse(argument)), f.names)
