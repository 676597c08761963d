"""Laws about single elements: of lattices, algebras, adjunctions, implications and negations."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lattice_am.algebra import Adjunction, Algebra, Lattice, UnitInterval, continuity
from lattice_am.algebra.axioms import ALGEBRA_AXIOMS, LATTICE_AXIOMS, Axiom, Judge, axiom
from lattice_am.algebra.lattice import bounds_and_sample
from lattice_am.algebra.unit_interval import INTERVAL
from lattice_am.arrays import Array, Mask
from lattice_am.laws import proofs, strategies
from lattice_am.laws.law import Law, Sweep
from lattice_am.tnorms.implications import Implication
from lattice_am.tnorms.negations import Negation

_SWEPT_CASES = 2**16
_ENUMERATED_CASES = 2**22


def _sweep(holds: Callable[..., Mask], domains: dict[str, Lattice], seed: int) -> Sweep:
    """Try every tuple of a finite lattice, or every tuple of a sample of any other."""
    listed = [lattice.elements() for lattice in domains.values()]
    pools = [elements for elements in listed if elements is not None]
    is_exhaustive = (
        len(pools) == len(listed) and np.prod([len(p) for p in pools]) <= _ENUMERATED_CASES
    )
    if not is_exhaustive:
        side = min(4096, round(_SWEPT_CASES ** (1 / len(domains))))
        pools = [bounds_and_sample(lattice, side, seed) for lattice in domains.values()]
    grid = np.indices([len(pool) for pool in pools]).reshape(len(pools), -1)
    case = {name: pool[index] for name, pool, index in zip(domains, pools, grid, strict=True)}
    failing = np.flatnonzero(~np.asarray(holds(**case)))
    failure = {name: values[failing[0]] for name, values in case.items()} if failing.size else None
    return Sweep(grid.shape[1], bool(is_exhaustive), failure and _simplified(holds, failure))


def _simplified(holds: Callable[..., Mask], case: dict[str, Any]) -> dict[str, Any]:
    """Round each float of a counterexample to as few digits as keep it one."""
    for name in case:
        for digits in range(1, 16 if case[name].dtype.kind == "f" else 0):
            rounded = case | {name: np.round(case[name], digits)}
            if not np.all(holds(**rounded)):
                case = rounded
                break
    return case


def _law(rule: Axiom, subject: Any, judge: Judge, domain: Callable[[str], Lattice]) -> Law:
    domains = {name: domain(name) for name in rule.variables}

    def holds(**case: Any) -> Mask:
        return rule.holds(subject, judge, *(np.asarray(case[name]) for name in domains))

    def cases() -> st.SearchStrategy[dict[str, Any]]:
        return st.fixed_dictionaries({k: strategies.elements(v) for k, v in domains.items()})

    excuse = rule.unless(subject) or next(filter(None, map(cannot_draw, domains.values())), None)
    proof = partial(proofs.proves, rule.name, subject)
    return Law(
        rule.name, rule.statement, holds, cases, excuse, partial(_sweep, holds, domains), proof
    )


def cannot_draw(lattice: Lattice) -> str | None:
    """Say why no elements of a lattice can be drawn, if none can."""
    try:
        lattice.sample(1, np.random.default_rng(0))
    except NotImplementedError as error:
        return str(error)
    return None


def _laws(rules: list[Axiom], subject: Any, lattice: Lattice) -> Iterator[Law]:
    return (_law(rule, subject, Judge(lattice), lambda _: lattice) for rule in rules)


# The variables x and y of an adjunction range over its source and its target.
_EQUIVALENCE: list[Axiom] = []
_CONSEQUENCES: list[Axiom] = []


@axiom(_EQUIVALENCE, "adjunction", "δ(x) ≤ y exactly when x ≤ ε(y)")
def _equivalence(pair: Adjunction, _: Judge, x: Array, y: Array) -> Mask:
    dilated, eroded = pair.dilate(x), pair.erode(y)
    forward = ~pair.target.leq(dilated, y) | Judge(pair.source).leq(x, eroded)
    return forward & (~pair.source.leq(x, eroded) | Judge(pair.target).leq(dilated, y))


def _keeps_joins(pair: Adjunction, first: Array, second: Array) -> Mask:
    source, target, judge = pair.source, pair.target, Judge(pair.target)
    joined = target.join(pair.dilate(first), pair.dilate(second))
    bottom = source.bounds(first.dtype)[0]
    keeps_bottom = judge.same(pair.dilate(bottom), target.bounds(joined.dtype)[0])
    return keeps_bottom & judge.same(pair.dilate(source.join(first, second)), joined)


@axiom(_CONSEQUENCES, "dilation keeps joins", "δ(x ∨ x2) = δ(x) ∨ δ(x2), and δ(⊥) = ⊥")
def _dilation(pair: Adjunction, _: Judge, x: Array, x2: Array) -> Mask:
    return _keeps_joins(pair, x, x2)


@axiom(_CONSEQUENCES, "erosion keeps meets", "ε(y ∧ y2) = ε(y) ∧ ε(y2), and ε(⊤) = ⊤")
def _erosion(pair: Adjunction, _: Judge, y: Array, y2: Array) -> Mask:
    return _keeps_joins(pair.dual, y, y2)


def _opening_is_idempotent(pair: Adjunction, y: Array) -> Mask:
    once = pair.opening(y)
    twice = pair.opening(once)
    # Where one map is steep, the other is flat: rounding shows on one side only.
    is_rounding = Judge(pair.source).same(pair.erode(twice), pair.erode(once))
    return Judge(pair.target).same(twice, once) | (is_rounding & (once.dtype.kind == "f"))


@axiom(_CONSEQUENCES, "opening is idempotent", "δε(δε(y)) = δε(y)")
def _opening(pair: Adjunction, _: Judge, y: Array) -> Mask:
    return _opening_is_idempotent(pair, y)


@axiom(_CONSEQUENCES, "closing is idempotent", "εδ(εδ(x)) = εδ(x)")
def _closing(pair: Adjunction, _: Judge, x: Array) -> Mask:
    return _opening_is_idempotent(pair.dual, x)


_IMPLICATION: list[Axiom] = []
_NEGATION: list[Axiom] = []


@axiom(_IMPLICATION, "falls with the antecedent", "a ≤ a2 gives I(a2, b) ≤ I(a, b)")
def _antitone(implies: Implication, judge: Judge, a: Array, a2: Array, b: Array) -> Mask:
    return (a > a2) | judge.leq(implies(a2, b), implies(a, b))


@axiom(_IMPLICATION, "rises with the consequent", "b ≤ b2 gives I(a, b) ≤ I(a, b2)")
def _isotone(implies: Implication, judge: Judge, a: Array, b: Array, b2: Array) -> Mask:
    return (b > b2) | judge.leq(implies(a, b), implies(a, b2))


@axiom(_IMPLICATION, "classical corners", "I(0, 0) = I(0, 1) = I(1, 1) = 1, and I(1, 0) = 0")
def _corners(implies: Implication, judge: Judge, a: Array, b: Array) -> Mask:
    is_corner = np.isin(a, (0, 1)) & np.isin(b, (0, 1))
    return ~is_corner | judge.same(implies(a, b), np.where(a <= b, 1.0, 0.0))


@axiom(_NEGATION, "negation reverses order", "a ≤ b gives N(b) ≤ N(a)")
def _reverses(negation: Negation, judge: Judge, a: Array, b: Array) -> Mask:
    return (a > b) | judge.leq(negation(b), negation(a))


@axiom(_NEGATION, "negation is an involution", "N(N(a)) = a")
def _involutive(negation: Negation, judge: Judge, a: Array) -> Mask:
    once = negation(a)
    # Where N is flat, N(a) has lost the digits that would lead back, but must lie on the way.
    low, high = (negation(np.clip(once + step, 0, 1)) for step in (1e-15, -1e-15))
    return judge.leq(np.minimum(low, high), a) & judge.leq(a, np.maximum(low, high))


def lattice_laws(lattice: Lattice) -> Iterator[Law]:
    """Yield the axioms of a lattice."""
    return _laws(LATTICE_AXIOMS, lattice, lattice)


def adjunction_laws(pair: Adjunction) -> Iterator[Law]:
    """Yield the adjunction and its consequences."""
    for rule in _EQUIVALENCE + _CONSEQUENCES:
        yield _law(
            rule, pair, Judge(pair.source), lambda v: pair.source if "x" in v else pair.target
        )


def algebra_laws(algebra: Algebra) -> Iterator[Law]:
    """Yield the axioms that an algebra claims, and the consequences of its adjunction."""
    yield from _laws(ALGEBRA_AXIOMS, algebra, algebra.lattice)
    yield _left_continuity(algebra)
    for number, part in enumerate(algebra.parts, 1):
        for law in () if part.is_verified else algebra_laws(part):
            yield replace(law, name=f"{law.name}, in summand {number}")
    yield from _laws([_for_every_factor(rule) for rule in _CONSEQUENCES], algebra, algebra.lattice)


def _for_every_factor(rule: Axiom) -> Axiom:
    def holds(algebra: Algebra, judge: Judge, a: Array, *elements: Array) -> Mask:
        return rule.holds(algebra.adjunction(a), judge, *elements)

    statement = f"{rule.statement}, for δ(x) = x ⊗ a"
    return Axiom(rule.name, statement, holds, ("a", *rule.variables), rule.unless)


def _left_continuity(algebra: Algebra) -> Law:
    def holds(w: float, a: float) -> Mask:
        return ~continuity.jumps(algebra, np.asarray(w), np.asarray(a))

    def sweep(_: int) -> Sweep:
        return Sweep(continuity.POINTS, False, continuity.first_jump(algebra))

    sixteenths = st.integers(1, 16).map(lambda numerator: numerator / 16)
    return Law(
        "left-continuity",
        continuity.STATEMENT,
        holds,
        lambda: st.fixed_dictionaries({"w": sixteenths, "a": sixteenths}),
        None if isinstance(algebra.lattice, UnitInterval) else "the lattice is not [0, 1]",
        sweep,
    )


def implication_laws(implication: Implication) -> Iterator[Law]:
    """Yield the axioms of a fuzzy implication."""
    return _laws(_IMPLICATION, implication, INTERVAL)


def negation_laws(negation: Negation) -> Iterator[Law]:
    """Yield the axioms of a strong negation."""
    return _laws(_NEGATION, negation, INTERVAL)
