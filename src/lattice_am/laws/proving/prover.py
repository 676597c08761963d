"""Deciding whether a Python function of real numbers returns True throughout a region.

It is proved if its tree of cases is closed, and it held in each. It is refuted only by a point at
which it returns False in exact arithmetic: Z3's models are mere proposals, since Z3 is not told
everything about exp and log.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import sympy

from lattice_am.formulas.statements import EPS
from lattice_am.laws.proving.cases import Case
from lattice_am.laws.proving.certificates import Cases
from lattice_am.laws.proving.paths import Path, explore
from lattice_am.laws.proving.polynomials import UndecidedError, compared
from lattice_am.laws.proving.ranges import UNIT, Range, Region, describe_ranges
from lattice_am.laws.proving.reals import Real, UndefinedError
from lattice_am.laws.proving.solver import Solver
from lattice_am.laws.proving.verdicts import UNKNOWN, Point, Verdict, Witness

#: The numbers that names stand for, `eps` among them.
Scope: TypeAlias = Mapping[str, Real]
Predicate: TypeAlias = Callable[[Scope], Any]

_PATHS_TRIED, _POINTS_A_PATH, _QUERIES_A_PATH, _GRID_POINTS = 3, 2, 120, 48
_DIGITS = 40


def holds(predicate: Predicate, scope: Scope) -> bool:
    """Tell whether a predicate is true; it is not where something in it has no value."""
    try:
        return bool(predicate(scope))
    except UndefinedError:
        return False


def runs(predicate: Predicate, domains: Point, whole: Case, solver: Solver) -> Iterator[Path]:
    """Run a predicate on ranges or numbers, given by name, and yield each path as it ends."""

    def run(path: Path) -> bool:
        eps = Real(path, path.infinitesimal())
        scope = {name: number(eps, domain) for name, domain in domains.items()}
        return holds(predicate, scope | {EPS: eps})

    return explore(run, whole, solver)


def number(on: Real, domain: Any) -> Real:
    """Return an unknown in a range, or a given number."""
    if isinstance(domain, Range):
        if domain.is_point:
            return number(on, domain.low)
        low, high = (end if math.isfinite(end) else None for end in (domain.low, domain.high))
        value = on.unknown(low, high)
        for end, is_included in ((low, domain.has_low), (high, domain.has_high)):
            if end is not None and not is_included:
                on.path.has_sign((value - end).term, frozenset({-1, 1}), given=True)
        return value
    if not isinstance(domain, sympy.Basic) or domain.is_Rational:
        return on.of(domain)
    # An algebraic number is the root of its polynomial that lies near its decimal value.
    near, reach = Fraction(str(domain.evalf(2 * _DIGITS))), Fraction(1, 10**_DIGITS)
    value = on.unknown(near - reach, near + reach)
    on.path.know(compared(sympy.minimal_polynomial(domain, value.term), "="))
    return value


def evaluate(predicate: Predicate, point: Point, solver: Solver | None = None) -> bool | None:
    """Return the exact truth of a predicate at a point, or `None` if that cannot be told."""
    whole, seen = Case(), set()
    for path in runs(predicate, point, whole, solver or Solver()):
        seen.add(path.case.state)
        if "open" in seen or seen >= {"held", "failed"}:
            break
    return whole.truth


def prove(
    predicate: Predicate, region: Region, about: Iterable[str], *, refute: bool = True
) -> Verdict:
    """Prove a predicate for all values in a region, or else, if `refute`, seek a counterexample.

    `about` is the lines that say in a certificate what the predicate claims.
    """
    whole, solver, tried, refutation = Case(), Solver(), 0, UNKNOWN
    for path in runs(predicate, dict(region), whole, solver):
        if path.case.state in ("open", "failed") and not refute:
            break
        for point in _proposals(path, region) if path.case.state == "failed" else ():
            if evaluate(predicate, point, solver) is False:
                refutation = _refuted(predicate, region, point)
                if all(isinstance(value, Fraction) for value in point.values()):
                    return refutation
        if (tried := tried + (path.case.state == "failed")) == _PATHS_TRIED:
            break
    if not whole.truth:
        return refutation
    ranges = ", ".join(describe_ranges(name, [bounds]) for name, bounds in region)
    names = [name for name, bounds in region if not bounds.is_point]
    shown = Cases((*about, *[f"for {ranges}"] * bool(region)), names, whole)
    return Verdict("proved", "by Z3", steps=(shown,))


def refute_on_grid(predicate: Predicate, region: Region) -> Verdict:
    """Try the simplest points of a region, and some near its corners, in exact arithmetic."""
    solver = Solver()
    for point in _grid(region):
        if evaluate(predicate, point, solver) is False:
            return _refuted(predicate, region, point)
    return UNKNOWN


def _refuted(predicate: Predicate, region: Region, point: Point) -> Verdict:
    witness = Witness(predicate, region, point)
    return Verdict("refuted", "in exact arithmetic", point, witness=witness)


def _grid(region: Region) -> Iterator[Point]:
    columns = {name: bounds.simple_values() for name, bounds in region}
    side = math.ceil((4 * _GRID_POINTS) ** (1 / max(1, len(columns))))
    rows = itertools.product(*(range(len(column[:side])) for column in columns.values()))
    for row in sorted(rows, key=sum)[:_GRID_POINTS]:
        yield {name: column[i] for (name, column), i in zip(columns.items(), row, strict=True)}
    for gap in (Fraction(1, 10**digits) for digits in (1, 2, 4, 8)):
        for near in (1 - gap, gap):
            yield {name: near if bounds == UNIT else columns[name][0] for name, bounds in region}


def _proposals(path: Path, region: Region) -> Iterator[Point]:
    """Yield points on a path: simple fractions if there are any, and at last Z3's own."""
    fixed = {name: bounds.low for name, bounds in region if bounds.is_point}
    free = [(name, bounds) for name, bounds in region if not bounds.is_point]
    symbols = dict(zip(dict(free), path.unknowns, strict=False))
    queries = itertools.count()

    def model_with(point: Point) -> Point | None:
        pins = [compared(symbols[name] - value, "=") for name, value in point.items()]
        values = path.solver.model([*path.facts, *pins], [*map(str, symbols.values())])
        return None if values is None else dict(zip(symbols, values, strict=True))

    def completions(point: Point, model: Point) -> Iterator[Point]:
        if len(point) == len(free):
            yield point
            return
        name, bounds = free[len(point)]
        if len(point) == len(free) - 1 and not isinstance(model[name], Fraction):
            # Z3 takes a fraction where it has a choice.
            return
        rounded = [Fraction(f"{float(model[name]):.{digits}g}") for digits in (1, 2, 3, 5, 8, 12)]
        own = [model[name]] if isinstance(model[name], Fraction) else []
        for value in dict.fromkeys([*bounds.simple_values(), *rounded, *own]):
            if next(queries) < _QUERIES_A_PATH and (found := model_with(point | {name: value})):
                yield from completions(point | {name: value}, found)

    try:
        if (model := model_with({})) is not None:
            simple = itertools.islice(completions({}, model), _POINTS_A_PATH)
            for point in itertools.chain(simple, [model]):
                yield {name: (point | fixed)[name] for name, _ in region}
    except UndecidedError:
        return
