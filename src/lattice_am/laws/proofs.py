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
from lattice_am.laws.proving import (
    budget,
    claims,
    generators,
    limits,
    memories,
    tactics,
    theory,
    values,
)
from lattice_am.laws.proving.claims import AXIOMS, stated
from lattice_am.laws.proving.constructions import Generated
from lattice_am.laws.proving.definitions import Formula, Meanings
from lattice_am.laws.proving.ranges import Region, at
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.proving.restating import Restatement
from lattice_am.laws.proving.verdicts import (
    UNKNOWN,
    Verdict,
    all_proved,
    by_theorem,
    first,
    together,
)
from lattice_am.laws.report import Counterexample, Result
from lattice_am.laws.search import Case, Search

_ADJUNCTION = ("adjunction (residual not too large)", "adjunction (residual not too small)")
#: What makes the residuals exist. They are then adjoint by their definition, as suprema.
RESIDUATION: dict[str, Sequence[Statement]] = dict.fromkeys(_ADJUNCTION, claims.HAS_RESIDUAL)
RESIDUATION["left residual"] = claims.HAS_LEFT_RESIDUAL
#: The laws that establish each hypothesis of the theorems.
_HYPOTHESES = {
    theory.ADJUNCTION: ("closure", *_ADJUNCTION, *(axiom.name for axiom in LATTICE_AXIOMS[:5])),
    theory.UNIT: ("unit",),
    theory.ASSOCIATIVITY: ("associativity",),
    theory.LEFT_RESIDUAL: ("left residual",),
}
_SIMPLE_DENOMINATOR, _SAME_UNIT = 1000, 1e-11
_ADJOINT = (
    "a map of [0, 1] that is monotone and left-continuous, and fixes 0, keeps all joins. It then "
    "has an adjoint, which is the residual as a supremum."
)


def verdict_on(claim: Statement, pieces: Sequence[Piece]) -> Verdict:
    """Decide a claim on every piece. A refutation gets a point if one can be found."""
    return together(_on_piece(claim, piece) for piece in pieces)


def confirmed(claim: Statement, meanings: Meanings, region: Region) -> Verdict:
    """Decide a claim, and then try the verdict on numbers. If they contradict it, it is withdrawn.

    Raises:
        RuntimeError: If those numbers are exact, so that the prover is certainly at fault.
    """
    verdict = tactics.decide(claim, meanings, region)
    if verdict:
        found = (values.counterexample(part, meanings, region) for part in claim.conjuncts)
        objection = next(filter(None, found), None)
        as_typed = (Restatement(part, meanings, region) for part in claim.conjuncts)
        verdict = replace(verdict, steps=(*as_typed, *verdict.steps))
    elif verdict.status == "refuted" and verdict.has_point:
        objection = values.example(claim, meanings, _with_others(claim, verdict.point), True)
    else:
        return verdict
    if objection and objection.is_exact:
        raise RuntimeError(
            f"the prover {verdict.status} {claim.text}, but at {Counterexample(objection.point)} "
            f"it is {'false' if verdict else 'true'}. That is an error in lattice_am; please "
            "report it"
        )
    return UNKNOWN if objection else verdict


def _with_others(claim: Statement, point: Case) -> Case:
    """Add to a point where one conjunct fails the variables of the others, which are free."""
    return dict.fromkeys(claim.variables, Fraction(0)) | point


def _on_piece(claim: Statement, piece: Piece) -> Verdict:
    meanings, region = piece.meanings, piece.region
    verdict = confirmed(claim, meanings, region)
    if verdict.status != "refuted":
        return verdict
    if not verdict.has_point:
        failing = (p for p in claim.conjuncts if tactics.decide(p, meanings, region) == verdict)
        part = next(failing, claim)
        verdict = first([tactics.simple_counterexample(part, meanings, at(verdict.point)), verdict])
    point = _with_others(claim, verdict.point) if verdict.has_point else verdict.point
    return replace(verdict, point=point | dict(piece.limits))


def _exactly(claim: Statement, pieces: Sequence[Piece], case: Case) -> bool | None:
    for piece in pieces:
        if piece.covers(case):
            member = at({name: case[name] for name, _ in piece.region})
            point = {name: case[name] for name in claim.variables}
            return tactics.truth_at(claim, piece.meanings, member, point)
    return None


def proving(law: Law, claim: Statement, pieces: Sequence[Piece]) -> Law:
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
    certain = [simple] if math.isclose(simple, algebra.unit, rel_tol=0, abs_tol=_SAME_UNIT) else []
    numbers = [stated(f"T({unit}, a) == a") for unit in (*certain, rational(float(algebra.unit)))]
    is_finite = all(math.isfinite(value) for piece in pieces for _, value in piece.limits)

    def proof() -> Verdict:
        verdicts = [verdict_on(claim, pieces) for claim in numbers]
        for name, _ in pieces[0].region if is_finite else ():
            named = [piece.naming({"e": name}) for piece in pieces]
            verdicts.append(verdict_on(stated("T(e, a) == a", "e"), named))
        if not any(verdicts) and certain and verdicts[0].status == "refuted":
            return _with_no_unit_near(simple, verdicts[0], pieces)
        return next(filter(None, verdicts), UNKNOWN)

    return replace(proving(law, numbers[0], pieces), proof=proof)


def _with_no_unit_near(unit: Fraction, refutation: Verdict, pieces: Sequence[Piece]) -> Verdict:
    """Return the refutation of a unit, if it serves for all that rounding could hide behind it."""
    point = refutation.point
    if not (refutation.has_point and all(isinstance(x, Fraction | float) for x in point.values())):
        return UNKNOWN
    a = point["a"]
    claim = stated(f"abs(e - {unit}) <= {2 * _SAME_UNIT} -> T(e, {a}) != {a}")
    piece = next(piece for piece in pieces if piece.covers(point))
    member = at({name: point[name] for name, _ in piece.region})
    return refutation.given([tactics.decide(claim, piece.meanings, member)])


def _is_residuated(grounds: Iterable[Statement], pieces: Sequence[Piece]) -> Verdict:
    hypotheses = (confirmed(claim, p.meanings, p.region) for p in pieces for claim in grounds)
    return by_theorem(_ADJOINT, "from monotonicity and left-continuity", hypotheses)


def generator_laws(pieces: Sequence[Piece]) -> Iterator[Law]:
    """Yield the law that a t-norm's generator is one, if it is given by one and that is decided.

    Making the t-norm has already tried the generator on numbers.
    """
    generated = [(T.f, p) for p in pieces if isinstance(T := dict(p.meanings)["T"], Generated)]

    def on_piece(f: Formula, region: Region) -> Verdict:
        proof = all_proved(found.proof for found in generators.generators(Generated(f), region))
        verdict = proof or generators.is_generator(f, region, refute=True)
        return verdict.given(limits.is_as_typed(f, region))

    with budget.current().share():
        verdict = together(on_piece(f, piece.region) for f, piece in generated)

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
    needed = [earlier[name] for hypothesis in hypotheses for name in _HYPOTHESES[hypothesis]]
    if not all(result.method in ("proved", "enumerated") for result in needed):
        return law
    laws = ", ".join(f"{result.law} ({result.method})" for result in needed)
    fact = f"the subject's lattice is complete, and it obeys these laws of the same report: {laws}."
    return replace(law, proof=lambda: memories.follows(law.name, hypotheses).given((), fact))
