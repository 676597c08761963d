"""Laws about single elements: of lattices, algebras, adjunctions, implications and negations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from lattice_am.algebra import Adjunction, Algebra, Conjunction, Lattice, UnitInterval
from lattice_am.algebra.axioms import ALGEBRA_AXIOMS, LATTICE_AXIOMS, Axiom, Comparison, axiom
from lattice_am.algebra.screen import survey
from lattice_am.algebra.unit_interval import INTERVAL
from lattice_am.arrays import Array, Mask
from lattice_am.laws import adjunctions, formal, numerical, proofs
from lattice_am.laws.formal import Piece
from lattice_am.laws.law import Law
from lattice_am.laws.proving import claims
from lattice_am.laws.proving.claims import AXIOMS, stated
from lattice_am.laws.sampling import ForAll, Special
from lattice_am.laws.search import Search
from lattice_am.tnorms.implications import Implication
from lattice_am.tnorms.negations import Negation

_IMPLICATION = {
    "falls with the antecedent": "a <= a2 -> I(a2, b) <= I(a, b)",
    "rises with the consequent": "b <= b2 -> I(a, b) <= I(a, b2)",
    "classical corners": "(a == 0 or a == 1) and (b == 0 or b == 1) -> I(a, b) == max(1 - a, b)",
}
# For a t-norm these follow from commutativity and the unit.
_CONJUNCTION = {
    "keeping the bottom": "T(0, a) == 0 and T(a, 0) == 0",
    "monotonicity in the second operand": "a <= b -> T(w, a) <= T(w, b)",
}
_REVERSES_ORDER = {"negation reverses order": "a <= b -> N(b) <= N(a)"}
_NEGATION: list[Axiom] = []


@axiom(_NEGATION, "negation is an involution", "N(N(a)) = a")
def _involutive(negation: Negation, compare: Comparison, a: Array) -> Mask:
    once = negation(a)
    # Where N is flat, N(a) has lost the digits that would lead back, but must lie on the way.
    low, high = (negation(np.clip(once + step, 0, 1)) for step in (1e-15, -1e-15))
    return compare.leq(np.minimum(low, high), a) & compare.leq(a, np.maximum(low, high))


def _law(rule: Axiom, subject: Any, lattice: Lattice, special: Special = tuple) -> Law:
    predicate = partial(rule.holds, subject, Comparison(lattice))
    is_nested = rule.name in ("associativity", *proofs.RESIDUATION)
    claim = ForAll(predicate, dict.fromkeys(rule.variables, lattice), special, is_nested)
    return claim.law(rule.name, rule.statement, rule.unless(subject))


def _stated_laws(
    texts: dict[str, str], named: dict[str, Any], pieces: Sequence[Piece], special: Special = tuple
) -> Iterator[Law]:
    for name, text in texts.items():
        law = numerical.for_all(stated(text), INTERVAL, named, special).law(name, text)
        yield proofs.proving(law, stated(text), pieces)


def lattice_laws(lattice: Lattice) -> Iterator[Law]:
    """Yield the axioms of a lattice."""
    pieces = [Piece()] if type(lattice) is UnitInterval else []
    for rule in LATTICE_AXIOMS:
        yield proofs.proving(_law(rule, lattice, lattice), AXIOMS[rule.name], pieces)


def adjunction_laws(pair: Adjunction) -> Iterator[Law]:
    """Yield the adjunction and its consequences."""
    sides = pair.source, pair.target
    for rule in adjunctions.EQUIVALENCE + adjunctions.CONSEQUENCES:
        domains = {name: pair.source if "x" in name else pair.target for name in rule.variables}
        predicate = partial(rule.holds, pair, Comparison(pair.source))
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
        law = _law(rule, algebra, algebra.lattice, special)
        yield proofs.with_axiom_proof(
            law, algebra, residuated if law.name in proofs.RESIDUATION else pieces
        )
    yield proofs.proving(_left_continuity(algebra), claims.LEFT_CONTINUOUS, residuated)
    if isinstance(algebra, Conjunction) and not algebra.claims_t_norm:
        yield from _stated_laws(_CONJUNCTION, {"T": algebra}, pieces, special)
        yield proofs.proving(
            _left_continuity(algebra, True), claims.LEFT_CONTINUOUS_IN_SECOND, pieces
        )
    for number, part in enumerate(algebra.parts, 1):
        for law in () if part.is_verified else algebra_laws(part):
            yield replace(law, name=f"{law.name}, in summand {number}")


def consequences(algebra: Algebra) -> Iterator[Law]:
    """Yield what follows from an algebra's adjunction."""
    for rule in adjunctions.CONSEQUENCES:
        yield _law(adjunctions.for_every_factor(rule), algebra, algebra.lattice)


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
        known = (case for law, case in algebra.violations() if statement in law)
        return Search(survey.JUMP_POINTS, survey.first_jump(subject) or next(known, None))

    reason = None if isinstance(algebra.lattice, UnitInterval) else "the lattice is not [0, 1]"
    return Law(name, statement, holds, search, reason)


def implication_laws(implication: Implication) -> Iterator[Law]:
    """Yield the axioms of a fuzzy implication."""
    return _stated_laws(_IMPLICATION, {"I": implication}, formal.pieces({"I": implication}))


def negation_laws(negation: Negation) -> Iterator[Law]:
    """Yield the axioms of a strong negation."""
    pieces = formal.pieces({"N": negation})
    yield from _stated_laws(_REVERSES_ORDER, {"N": negation}, pieces)
    yield proofs.proving(_law(_involutive, negation, INTERVAL), stated("N(N(a)) == a"), pieces)
