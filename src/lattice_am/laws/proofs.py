"""Which proof belongs to which law."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from lattice_am.algebra.axioms import LATTICE_AXIOMS
from lattice_am.formulas.statements import Statement
from lattice_am.laws.formal import Piece
from lattice_am.laws.law import Law
from lattice_am.laws.proving import claims, generators, memories, tactics, theory
from lattice_am.laws.proving.claims import AXIOMS, AxiomClaim, Claim
from lattice_am.laws.proving.constructions import Generated
from lattice_am.laws.proving.prover import UNKNOWN, Verdict
from lattice_am.laws.proving.ranges import at
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.report import Result
from lattice_am.laws.search import Case, Search

_ADJUNCTION = ("adjunction (residual not too large)", "adjunction (residual not too small)")
#: What makes the residuals exist. They are then adjoint by their definition, as suprema.
RESIDUATION: dict[str, Sequence[Claim]] = dict.fromkeys(_ADJUNCTION, claims.HAS_RESIDUAL)
RESIDUATION["left residual"] = claims.HAS_LEFT_RESIDUAL
#: The laws that establish each hypothesis of the theorems.
_HYPOTHESES = {
    theory.ADJUNCTION: ("closure", *_ADJUNCTION, *(axiom.name for axiom in LATTICE_AXIOMS[:5])),
    theory.UNIT: ("unit",),
    theory.ASSOCIATIVITY: ("associativity",),
    theory.LEFT_RESIDUAL: ("left residual",),
}
_SIMPLE_DENOMINATOR, _SAME_UNIT = 1000, 1e-11


def verdict_on(claim: Claim, pieces: Sequence[Piece]) -> Verdict:
    """Decide a claim on every piece. A refutation gets a point if one can be found."""
    parts: Sequence[Claim] = claim.conjuncts if isinstance(claim, Statement) else [claim]
    verdict = tactics.together(_on_piece(part, piece) for piece in pieces for part in parts)
    if verdict.status == "refuted" and verdict.has_point:
        # The variables of the other conjuncts may be anything.
        return replace(verdict, point=dict.fromkeys(claim.variables, Fraction(0)) | verdict.point)
    return verdict


def _on_piece(claim: Claim, piece: Piece) -> Verdict:
    verdict = tactics.decide(claim, piece.meanings, piece.region)
    if verdict.status != "refuted":
        return verdict
    if not verdict.has_point:
        found = tactics.simple_counterexample(claim, piece.meanings, at(verdict.point))
        verdict = verdict if found.status == "unknown" else found
    return replace(verdict, point=verdict.point | dict(piece.limits))


def _exactly(claim: Claim, pieces: Sequence[Piece], case: Case) -> bool | None:
    for piece in pieces:
        if piece.covers(case):
            member = at({name: case[name] for name, _ in piece.region})
            point = {name: case[name] for name in claim.variables}
            return tactics.truth_at(claim, piece.meanings, member, point)
    return None


def proving(law: Law, claim: Claim, pieces: Sequence[Piece]) -> Law:
    """Return a law with the proof of the claim that it makes."""
    return replace(
        law,
        proof=partial(verdict_on, claim, pieces),
        holds_exactly=partial(_exactly, claim, pieces),
    )


def with_axiom_proof(law: Law, algebra: Any, pieces: Sequence[Piece]) -> Law:
    """Return one of the laws that `algebra.axioms` states of a product, with its proof."""
    if law.name in RESIDUATION:
        return replace(law, proof=partial(_is_residuated, RESIDUATION[law.name], pieces))
    if law.name != "unit" or law.inapplicable or algebra.claims_t_norm or not pieces:
        return proving(law, AXIOMS[law.name], pieces)
    # A unit that was found on floats is known only up to rounding, and may be a parameter.
    simple = Fraction(float(algebra.unit)).limit_denominator(_SIMPLE_DENOMINATOR)
    certain = [simple] if math.isclose(simple, algebra.unit, abs_tol=_SAME_UNIT) else []
    parameters = (name for piece in pieces for name, _ in piece.region)
    units: list[Any] = [*certain, rational(float(algebra.unit)), *parameters]
    candidates = [AxiomClaim(AXIOMS["unit"].axiom, unit) for unit in units]

    def proof() -> Verdict:
        verdicts = [verdict_on(claim, pieces) for claim in candidates]
        return next(filter(None, verdicts), verdicts[0] if certain else UNKNOWN)

    return replace(proving(law, candidates[0], pieces), proof=proof)


def _is_residuated(grounds: Iterable[Claim], pieces: Sequence[Piece]) -> Verdict:
    is_proved = pieces and all(
        tactics.decide(claim, piece.meanings, piece.region) for piece in pieces for claim in grounds
    )
    return Verdict("proved", "from monotonicity and left-continuity") if is_proved else UNKNOWN


def generator_laws(pieces: Sequence[Piece]) -> Iterator[Law]:
    """Yield the law that a t-norm's generator is one, if it is given by one and that is decided.

    Making the t-norm has already tried the generator on numbers.
    """
    generated = [(T.f, p) for p in pieces if isinstance(T := dict(p.meanings)["T"], Generated)]
    verdict = tactics.together(
        generators.is_generator(f, piece.region, refute=True) for f, piece in generated
    )

    def exactly(case: Case) -> bool | None:
        own = (generators.is_generator_at(f, case) for f, piece in generated if piece.covers(case))
        return next(own, None)

    if verdict.status != "unknown":
        statement = "f(1) = 0, f is continuous at t, and 0 < s < t gives f(s) > f(t)"
        law = Law("generator", statement, lambda **case: exactly(case), lambda *_: Search())
        yield replace(law, proof=lambda: verdict, holds_exactly=exactly)


def with_theorem_proof(law: Law, earlier: Mapping[str, Result]) -> Law:
    """Return a theorem with its proof, if the axioms that it needs were proved or enumerated."""
    hypotheses = memories.PROOFS[law.name][0]
    needed = (earlier[name] for hypothesis in hypotheses for name in _HYPOTHESES[hypothesis])
    if not all(result.method in ("proved", "enumerated") for result in needed):
        return law
    verdict = Verdict("proved", f"for every size, from the {', '.join(hypotheses)}")
    return replace(law, proof=lambda: verdict if memories.is_proved(law.name) else UNKNOWN)
