"""Laws about single elements: of lattices, algebras, adjunctions, implications and negations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from lattice_am.algebra import Adjunction, Algebra, Conjunction, Lattice, UnitInterval
from lattice_am.algebra.axioms import ALGEBRA_AXIOMS, LATTICE_AXIOMS, Comparison, Proposition, law
from lattice_am.algebra.screen import survey
from lattice_am.arrays import Array, Mask
from lattice_am.lattice.unit_interval import INTERVAL
from lattice_am.laws import formal, numerical, proofs
from lattice_am.laws.formal import Piece
from lattice_am.laws.law import Law
from lattice_am.laws.proving import claims
from lattice_am.laws.proving.claims import stated
from lattice_am.laws.sampling import ForAll, Special
from lattice_am.laws.search import Search
from lattice_am.tnorms.implications import Implication
from lattice_am.tnorms.negations import Negation

_IMPLICATION: list[Proposition] = []
law(_IMPLICATION, "falls with the antecedent", claim="a <= a2 -> I(a2, b) <= I(a, b)")
law(_IMPLICATION, "rises with the consequent", claim="b <= b2 -> I(a, b) <= I(a, b2)")
law(
    _IMPLICATION,
    "classical corners",
    claim="(a == 0 or a == 1) and (b == 0 or b == 1) -> I(a, b) == max(1 - a, b)",
)

# For a t-norm these follow from commutativity and the unit.
_CONJUNCTION: list[Proposition] = []
law(_CONJUNCTION, "keeping the bottom", claim="T(0, a) == 0 and T(a, 0) == 0")
law(_CONJUNCTION, "monotonicity in the second operand", claim="a <= b -> T(w, a) <= T(w, b)")

_NEGATION: list[Proposition] = []
law(_NEGATION, "negation reverses order", claim="a <= b -> N(b) <= N(a)")


@law(_NEGATION, "negation is an involution", "N(N(a)) = a", claim="N(N(a)) == a")
def _involutive(negation: Negation, a: Array) -> Mask:
    once, compare = negation(a), Comparison(INTERVAL)
    # Where N is flat, N(a) has lost the digits that would lead back, but must lie on the way.
    low, high = (negation(np.clip(once + step, 0, 1)) for step in (1e-15, -1e-15))
    return compare.leq(np.minimum(low, high), a) & compare.leq(a, np.maximum(low, high))


# The variables x and y of an adjunction range over its source and its target.
_EQUIVALENCE: list[Proposition] = []
_CONSEQUENCES: list[Proposition] = []


@law(_EQUIVALENCE, "adjunction", "δ(x) ≤ y exactly when x ≤ ε(y)")
def _equivalence(pair: Adjunction, x: Array, y: Array) -> Mask:
    dilated, eroded = pair.dilate(x), pair.erode(y)
    forward = ~pair.target.leq(dilated, y) | Comparison(pair.source).leq(x, eroded)
    return forward & (~pair.source.leq(x, eroded) | Comparison(pair.target).leq(dilated, y))


@law(_CONSEQUENCES, "dilation keeps joins", "δ(x ∨ x2) = δ(x) ∨ δ(x2), and δ(⊥) = ⊥")
def _dilation(pair: Adjunction, x: Array, x2: Array) -> Mask:
    source, target, compare = pair.source, pair.target, Comparison(pair.target)
    joined = target.join(pair.dilate(x), pair.dilate(x2))
    bottom = source.bounds(x.dtype)[0]
    keeps_bottom = compare.same(pair.dilate(bottom), target.bounds(joined.dtype)[0])
    return keeps_bottom & compare.same(pair.dilate(source.join(x, x2)), joined)


@law(_CONSEQUENCES, "erosion keeps meets", "ε(y ∧ y2) = ε(y) ∧ ε(y2), and ε(⊤) = ⊤")
def _erosion(pair: Adjunction, y: Array, y2: Array) -> Mask:
    return _dilation(pair.dual, y, y2)


@law(_CONSEQUENCES, "opening is idempotent", "δε(δε(y)) = δε(y)")
def _opening(pair: Adjunction, y: Array) -> Mask:
    once = pair.opening(y)
    twice = pair.opening(once)
    # Where one map is steep, the other is flat: rounding shows on one side only.
    is_rounding = Comparison(pair.source).same(pair.erode(twice), pair.erode(once))
    return Comparison(pair.target).same(twice, once) | (is_rounding & (once.dtype.kind == "f"))


@law(_CONSEQUENCES, "closing is idempotent", "εδ(εδ(x)) = εδ(x)")
def _closing(pair: Adjunction, x: Array) -> Mask:
    return _opening(pair.dual, x)


def _for_every_factor(rule: Proposition) -> Proposition:
    """Turn a law of adjunctions into one of algebras, which have an adjunction for each a."""

    def holds(algebra: Algebra, a: Array, *elements: Array) -> Any:
        return rule.holds(algebra.adjunction(a), *elements)

    statement = f"{rule.statement}, for δ(x) = x ⊗ a"
    return replace(rule, statement=statement, holds=holds, variables=("a", *rule.variables))


def _tested(rule: Proposition, subject: Any, lattice: Lattice, special: Special = tuple) -> Law:
    """Return a law of one subject, to be tried on its compiled code."""
    if rule.holds is None:
        claim = stated(rule.claim)
        named = dict.fromkeys(claim.names & claims.VOCABULARY.keys(), subject)
        test = numerical.for_all(claim, lattice, named, special)
    else:
        is_nested = rule.name in ("associativity", *proofs.RESIDUATION)
        domains = dict.fromkeys(rule.variables, lattice)
        test = ForAll(partial(rule.holds, subject), domains, special, is_nested)
    return test.law(rule.name, rule.statement, rule.unless(subject))


def _with_proofs(
    group: list[Proposition],
    subject: Any,
    lattice: Lattice,
    pieces: Sequence[Piece],
    special: Special = tuple,
) -> Iterator[Law]:
    """Yield laws of one subject, each with the proof of its claim."""
    for rule in group:
        yield proofs.proving(_tested(rule, subject, lattice, special), stated(rule.claim), pieces)


def lattice_laws(lattice: Lattice) -> Iterator[Law]:
    """Yield the axioms of a lattice."""
    pieces = [Piece()] if type(lattice) is UnitInterval else []
    return _with_proofs(LATTICE_AXIOMS, lattice, lattice, pieces)


def adjunction_laws(pair: Adjunction) -> Iterator[Law]:
    """Yield the adjunction and its consequences."""
    sides = pair.source, pair.target
    for rule in _EQUIVALENCE + _CONSEQUENCES:
        domains = {name: pair.source if "x" in name else pair.target for name in rule.variables}
        predicate = partial(rule.holds, pair)
        claim = ForAll(predicate, domains, is_exact=lambda: all(map(numerical.is_whole, sides)))
        yield claim.law(rule.name, rule.statement)


def algebra_laws(algebra: Algebra, pieces: Sequence[Piece] | None = None) -> Iterator[Law]:
    """Yield the axioms that an algebra claims.

    The proofs are about `pieces`, by default the algebra's own definition.
    """
    if pieces is None:
        pieces = formal.pieces({"T": algebra})
    # A family's end that is the drastic t-norm is known to have no residuum.
    residuated = [piece for piece in pieces if piece.is_residuated]
    special = cache(partial(_special_points, algebra))
    yield from proofs.generator_laws(pieces)
    for rule in ALGEBRA_AXIOMS:
        about = residuated if rule.name in proofs.RESIDUATION else pieces
        tested = _tested(rule, algebra, algebra.lattice, special)
        yield proofs.with_axiom_proof(tested, algebra, about)
    yield proofs.proving(_left_continuity(algebra), claims.LEFT_CONTINUOUS, residuated)
    if isinstance(algebra, Conjunction) and not algebra.claims_t_norm:
        yield from _with_proofs(_CONJUNCTION, algebra, INTERVAL, pieces, special)
        yield proofs.proving(
            _left_continuity(algebra, True), claims.LEFT_CONTINUOUS_IN_SECOND, pieces
        )
    for number, part in enumerate(algebra.parts, 1):
        for own in () if part.is_verified else algebra_laws(part):
            yield replace(own, name=f"{own.name}, in summand {number}")


def consequences(algebra: Algebra) -> Iterator[Law]:
    """Yield what follows from an algebra's adjunction."""
    for rule in _CONSEQUENCES:
        yield _tested(_for_every_factor(rule), algebra, algebra.lattice)


def _special_points(algebra: Algebra) -> list[float]:
    """Return where an operator on [0, 1] changes piece, and where it has found itself at fault."""
    if not isinstance(algebra.lattice, UnitInterval):
        return []
    at_fault = (value for _, case in algebra.violations() for value in case.values())
    return sorted({*algebra.breakpoints, *at_fault})


def _left_continuity(algebra: Algebra, is_mirrored: bool = False) -> Law:
    subject: Any = algebra
    name, statement = "left-continuity", survey.LEFT_CONTINUITY
    if is_mirrored:
        name += " in the second operand"
        statement = "a ⊗ w is the limit of a ⊗ v as v rises to w"
        subject = SimpleNamespace(
            product=lambda w, a: algebra.product(a, w),
            breakpoints=algebra.breakpoints,
            is_continuous_by_construction=algebra.is_continuous_by_construction,
        )

    def holds(w: float, a: float) -> Mask:
        return ~survey.jumps(subject, np.asarray(w), np.asarray(a))

    def search(*_: float) -> Search:
        known = (case for text, case in algebra.violations() if statement in text)
        return Search(survey.JUMP_POINTS, survey.first_jump(subject) or next(known, None))

    reason = None if isinstance(algebra.lattice, UnitInterval) else "the lattice is not [0, 1]"
    return Law(name, statement, holds, search, reason)


def implication_laws(implication: Implication) -> Iterator[Law]:
    """Yield the axioms of a fuzzy implication."""
    return _with_proofs(_IMPLICATION, implication, INTERVAL, formal.pieces({"I": implication}))


def negation_laws(negation: Negation) -> Iterator[Law]:
    """Yield the axioms of a strong negation."""
    return _with_proofs(_NEGATION, negation, INTERVAL, formal.pieces({"N": negation}))
