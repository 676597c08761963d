"""Proofs that a user's formula is what the library computes with, at every value of a parameter.

Where a parameter's value leaves the formula undefined, `formulas.limits` puts a guess at its limit
in its place. No proof about that guess counts until it is shown to be the limit.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from lattice_am.formulas.expression import parse
from lattice_am.formulas.limits import SIMPLE_POINTS, as_meant
from lattice_am.formulas.statements import EPS
from lattice_am.laws.proving.budget import budgeted
from lattice_am.laws.proving.definitions import Formula
from lattice_am.laws.proving.prover import Scope, holds, prove
from lattice_am.laws.proving.ranges import CUTS, UNIT, Range, Region
from lattice_am.laws.proving.reals import Real, UndefinedError
from lattice_am.laws.proving.verdicts import Verdict, by_theorem, first
from lattice_am.tnorms.catalogue import ENTRIES

_SQUARE, _ABOVE_ZERO = (("a", UNIT), ("b", UNIT)), (("t", Range(0, 1, False, True)),)
_NEAR = "parameter"


def is_as_typed(formula: Formula, region: Region) -> Iterator[Verdict]:
    """Yield what must be proved before a definition may stand for the formula that was typed."""
    if formula.typed not in (None, formula.expression):
        yield _is_limit(formula)
    elif formula.typed and formula.has_corners and region:
        yield _has_values(formula, region)


@budgeted
def _has_values(formula: Formula, region: Region) -> Verdict:
    """Prove that no member in a region is a limit: each has a value inside the square."""
    strict = replace(formula, has_corners=False)

    def has_value(x: float, scope: Scope) -> bool:
        return strict(scope, *[scope[EPS].of(x)] * 2) is not None

    def anywhere(scope: Scope) -> bool:
        return any(holds(partial(has_value, x), scope) for x in SIMPLE_POINTS)

    about = [f"Claim: {formula} has a value at (x, x) for one of x = {SIMPLE_POINTS}"]
    return prove(anywhere, region, about, refute=False)


@budgeted
def _is_limit(limit: Formula) -> Verdict:
    def attempts() -> Iterator[Verdict]:
        for name, value in limit.meanings:
            others = tuple(pair for pair in limit.meanings if pair[0] != name)
            if all(isinstance(other, Fraction) for _, other in others) and limit.typed:
                typed = Formula(limit.typed, (*others, (name, _NEAR)), limit.has_corners)
                end: Any = value
                yield from _as_in_the_catalogue(typed, end, limit)
                sides = (1, -1) if math.isfinite(end) else (-1 if end > 0 else 1,)
                yield from (_tends_to(typed, end, side, limit) for side in sides)

    return first(attempts())


def _tends_to(typed: Formula, end: Any, side: int, limit: Formula) -> Verdict:
    """Prove that a formula tends to another as a parameter nears an end, and has no other value."""
    domain = _SQUARE if limit.has_corners else _ABOVE_ZERO
    point = as_meant(float(end)) if math.isfinite(end) else None
    at_end = Formula(typed.expression, (*typed.meanings[:-1], (typed.meanings[-1][0], point or 0)))

    def agrees(scope: Scope) -> bool:
        eps, arguments = scope[EPS], [scope[name] for name, _ in domain]
        eps.path.uses_slopes = True
        near = -side / eps if point is None else side * eps + point
        value, wanted = typed({**scope, _NEAR: near}, *arguments).limit(), limit(scope, *arguments)
        if not (isinstance(value, Real) and value == wanted):
            return False
        try:
            return point is None or bool(at_end(scope, *arguments) == wanted)
        except UndefinedError:
            return True

    approach = f"{'falls' if side > 0 else 'rises'} to {end}"
    about = [f"Claim: as the parameter {approach}, {typed} tends to {limit.expression.text}"]
    return prove(agrees, domain, about, refute=False)


def _as_in_the_catalogue(typed: Formula, end: Any, limit: Formula) -> Iterator[Verdict]:
    """Prove that near an end a formula is that of a family whose limit there is known."""
    for entry in ENTRIES.values() if limit.has_corners else ():
        known = entry.limits.get(end)
        if known and entry.p_range and parse(known.formula, "ab").text == limit.expression.text:
            cells = Range(*entry.p_range, False, False).split(CUTS)
            family = Formula(parse(entry.formula, "ab", "p"), (("p", _NEAR),), has_corners=True)
            region = ((_NEAR, cells[0] if end == entry.p_range[0] else cells[-1]), *_SQUARE)
            about = [f"Claim: {typed} is the same as {family}"]
            proof = prove(partial(_are_equal, typed, family), region, about, refute=False)
            fact = f"the family {entry.name} tends to {known.name} at {end} ({entry.source})."
            yield by_theorem(fact, "", [proof])


def _are_equal(one: Formula, other: Formula, scope: Scope) -> bool:
    return bool(one(scope, scope["a"], scope["b"]) == other(scope, scope["a"], scope["b"]))
