"""The ways to decide a claim about operators, and the order in which they are tried.

A way that cites a fact gives its verdict only through `Verdict.given`, with a proof of each of that
fact's hypotheses. So does `decide`, for what the operators' definitions take for granted.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any

from lattice_am.formulas.statements import EPS, Statement
from lattice_am.laws.proving import budget, claims, generators, limits, values
from lattice_am.laws.proving.budget import budgeted
from lattice_am.laws.proving.claims import Criterion, holds_exactly
from lattice_am.laws.proving.constructions import AnyTNorm, Generated, OrdinalSum, Residuum
from lattice_am.laws.proving.definitions import Definition, Formula, Meanings
from lattice_am.laws.proving.prover import Predicate, Scope, evaluate, prove, refute_on_grid
from lattice_am.laws.proving.ranges import UNIT, Region, cells
from lattice_am.laws.proving.verdicts import (
    UNKNOWN,
    Point,
    Verdict,
    Witness,
    all_proved,
    by_theorem,
    first,
    together,
)

_SUMS = (
    "an ordinal sum of t-norms is a t-norm, and is continuous from one side, Lipschitz or "
    f"divisible if each summand is ({generators.SOURCE})."
)


@budgeted
def decide(claim: Statement, meanings: Meanings, region: Region) -> Verdict:
    """Decide a claim for all values of its variables, and all parameters in a region."""
    if isinstance(claim, Criterion):
        return _by_criterion(claim, meanings, region)
    if (needed := _needed_by(claim, meanings)) != meanings:
        return decide(claim, needed, region)
    if len(claim.conjuncts) > 1:
        return together(decide(part, meanings, region) for part in claim.conjuncts)
    # A generator settles most in one stroke, but finding one for a rational formula is more work.
    if _are_rational(meanings) and not getattr(_only_conjunction(meanings), "generators", None):
        tactics = [_by_summands, _by_formula, _by_change_of_scale]
    elif len(parts := cells(region)) > 1:
        return together(decide(claim, meanings, part) for part in parts)
    else:
        tactics = [_by_summands, _by_change_of_scale, _by_convexity, _by_axioms, _by_formula]
    if not all(granted := _taken_for_granted(claim, meanings, region)):
        return UNKNOWN
    verdict = first(tactic(claim, meanings, region) for tactic in tactics)
    if verdict.status == "unknown" and budget.current().is_spent:
        budget.current().fall_short()
    return verdict.given(granted)


def truth_at(claim: Statement, meanings: Meanings, member: Region, point: Point) -> bool | None:
    """Return the exact truth of a claim at one point, or `None` if that cannot be told."""
    if not all(_taken_for_granted(claim, meanings, member)):
        return None
    # Intervals take no time, where nested powers of long fractions could take for ever.
    numbers = {name: bounds.low for name, bounds in member} | point
    for truth in (False, True):
        if (shown := values.example(claim, meanings, numbers, truth)) and shown.is_exact:
            return truth
    return evaluate(partial(holds_exactly, claim, meanings), dict(member) | point)


def simple_counterexample(claim: Statement, meanings: Meanings, member: Region) -> Verdict:
    """Refute a claim at one of the simplest points, if it is exactly false at any of those."""
    predicate, domain = partial(holds_exactly, claim, meanings), _with_variables(claim, member)
    return refute_on_grid(predicate, domain).given(_taken_for_granted(claim, meanings, member))


def _needed_by(claim: Statement, meanings: Meanings) -> Meanings:
    """Leave out what a claim does not name, and nothing that it names is derived from."""
    derived = claim.names & claims.VOCABULARY.keys() - dict(meanings).keys()
    names = claim.names | ({"T", "I"} if derived else set())
    return tuple(pair for pair in meanings if pair[0] in names)


def _operators(meanings: Meanings) -> dict[str, Definition]:
    return {name: meaning for name, meaning in meanings if isinstance(meaning, Definition)}


def _are_rational(meanings: Meanings) -> bool:
    return all(operator.is_rational for operator in _operators(meanings).values())


def _only_conjunction(meanings: Meanings) -> Definition | None:
    operators = _operators(meanings)
    return operators.get("T") if len(operators) == 1 else None


def _satisfies(T: Definition, region: Region, *wanted: Statement) -> Verdict:
    return all_proved(decide(claim, (("T", T),), region) for claim in wanted)


def _with_variables(claim: Statement, region: Region) -> Region:
    return (*region, *((name, UNIT) for name in claim.variables))


def _taken_for_granted(claim: Statement, meanings: Meanings, region: Region) -> list[Verdict]:
    """Decide what the definitions of a claim's operators take for granted."""

    def conditions(operator: Definition) -> Iterator[Verdict]:
        match operator:
            case Generated(f):
                yield from conditions(f)
                yield all_proved(found.proof for found in generators.generators(operator, region))
            case Residuum():
                yield _satisfies(operator.conjunction, region, claims.RISES_WITH_SECOND)
            case OrdinalSum():
                # The compiled sum holds each summand to that.
                yield from (_satisfies(part, (), claims.BELOW_MINIMUM) for part in operator.parts)
            case Formula():
                yield from limits.is_as_typed(operator, region)
                yield from (verdict for part in operator.parts for verdict in conditions(part))

    used = _operators(claims.used_by(claim, meanings)).values()
    return [verdict for operator in used for verdict in conditions(operator)]


def _by_criterion(claim: Criterion, meanings: Meanings, region: Region) -> Verdict:
    def verdicts(statements: Any) -> Iterator[Verdict]:
        return (decide(statement, meanings, region) for statement in statements)

    for fact, hypotheses in claim.ways:
        if proof := all_proved(verdicts(hypotheses)):
            return proof.given((), fact)
    refutation = together(verdicts(claim.conjuncts))
    return refutation.given(verdicts(claim.needs)) if refutation.status == "refuted" else UNKNOWN


@budgeted
def _by_formula(claim: Statement, meanings: Meanings, region: Region) -> Verdict:
    proof = partial(prove, about=claims.about(claim, meanings))
    # With exp and log, Z3's proposals are often wrong, and simple points the surer way to refute.
    ways: Any = (proof, refute_on_grid) if _are_rational(meanings) else (refute_on_grid, proof)
    predicate, domain = partial(holds_exactly, claim, meanings), _with_variables(claim, region)
    return first(way(predicate, domain) for way in ways)


def _by_summands(claim: Statement, meanings: Meanings, region: Region) -> Verdict:
    T = _only_conjunction(meanings)
    if not (isinstance(T, OrdinalSum) and claim in claims.PASSED_TO_SUMS):
        return UNKNOWN
    hypotheses = (_satisfies(part, (), *claims.T_NORM_AXIOMS, claim) for part in T.parts)
    return by_theorem(_SUMS, "for each summand", hypotheses)


def _by_change_of_scale(claim: Statement, meanings: Meanings, region: Region) -> Verdict:
    """Put a claim about order alone to the product or Łukasiewicz's t-norm, in place of T."""
    if (T := _only_conjunction(meanings)) is None or not claim.uses_order_alone("T", "I", "N"):
        return UNKNOWN

    def on_likeness(other: Definition) -> Verdict:
        like = (("T", other),)
        return _by_formula(claim, like, ()).given(_taken_for_granted(claim, like, ()))

    def on_cell(cell: Region, likenesses: Any, proofs: Any) -> Verdict:
        verdicts = [*map(on_likeness, likenesses)]
        if len({verdict.status for verdict in verdicts}) > 1:
            return UNKNOWN
        member = {name: bounds.simple_values()[0] for name, bounds in cell}
        witness = Witness(lambda _: False, cell, member)
        verdict = _for_member(together(verdicts), "through the generator", witness)
        return verdict.given(proofs, generators.CHANGE_OF_SCALE)

    return together(on_cell(*found) for found in _likenesses(T, region))


def _for_member(verdict: Verdict, grounds: str, witness: Witness | None) -> Verdict:
    """Restate a verdict on something else as one on T. A refutation then names only a member."""
    if verdict.status != "refuted" or witness is None:
        return replace(verdict, grounds=grounds) if verdict else UNKNOWN
    member = {name: witness.point[name] for name, _ in witness.region}
    return Verdict("refuted", grounds, member, has_point=False, witness=witness)


def _likenesses(T: Definition, region: Region) -> list[tuple[Region, Any, Any]]:
    """Cover a region with cells, each with rational t-norms one of which is T on another scale.

    The proofs of that come third.
    """
    if not isinstance(T, OrdinalSum):
        return [
            (cell, like, (proof, *others))
            for cell, f, proof in generators.generators(T, region)
            for like, others in [generators.prototypes(f, cell)]
        ]
    summands = []
    proofs: list[Verdict] = []
    for low, high, inner in T.summands:
        found = [((), (inner,), ())] if inner.is_rational else _likenesses(inner, ())
        if not found or len(found[0][1]) > 1:
            return []
        summands.append((low, high, found[0][1][0]))
        proofs += found[0][2]
    return [] if T.is_rational else [(region, (OrdinalSum(tuple(summands)),), proofs)]


def _by_convexity(claim: Statement, meanings: Meanings, region: Region) -> Verdict:
    if (T := _only_conjunction(meanings)) is None or claim != claims.LIPSCHITZ:
        return UNKNOWN

    def on_cell(cell: Region, f: Formula, proof: Verdict) -> Verdict:
        convexity = generators.is_convex(f, cell)
        witness = convexity.witness and replace(convexity.witness, region=cell)
        verdict = _for_member(convexity, "through the generator's convexity", witness)
        return verdict.given([proof], generators.CONVEXITY)

    return together(on_cell(*found) for found in generators.generators(T, region))


def _by_axioms(claim: Statement, meanings: Meanings, region: Region) -> Verdict:
    """Forget the formulas of those t-norms that are not rational, and keep their proved laws."""
    if claim in claims.PASSED_TO_SUMS:
        return UNKNOWN
    general = dict(meanings)
    laws: list[Verdict] = []
    for name, operator in _operators(meanings).items():
        if not operator.is_rational and name not in ("I", "N"):
            if not (axioms := _satisfies(operator, region, *claims.T_NORM_AXIOMS)):
                return UNKNOWN
            lipschitz = _satisfies(operator, region, claims.LIPSCHITZ)
            general[name] = AnyTNorm(name, bool(lipschitz))
            laws += filter(None, (axioms, lipschitz))
    if not laws:
        return UNKNOWN
    vaguer = tuple(general.items())
    predicate, domain = partial(holds_exactly, claim, vaguer), _with_variables(claim, region)
    verdict = prove(predicate, domain, claims.about(claim, vaguer), refute=False)
    verdict = _for_member(verdict, "from the axioms", None)
    return (verdict or first(_by_order(claim, meanings, vaguer, region))).given(laws)


def _by_order(
    claim: Statement, meanings: Meanings, vaguer: Meanings, cell: Region
) -> Iterator[Verdict]:
    """Add to the axioms that one t-norm lies below another, wherever their generators show it.

    A t-norm on its own is compared with the product and with Łukasiewicz's.
    """

    def holds(T: Definition, U: Definition, is_below: Predicate, scope: Scope) -> Any:
        # Every inner point is tried, so values that break T ≤ U are excused only if all show it.
        if holds_exactly(claim, vaguer, scope):
            return True
        calls = [call[:2] for V in (T, U) for call in scope[EPS].path.memo.get(V, ())]
        return any(T(scope, *call) > U(scope, *call) for call in calls) and is_below(scope)

    named = [*zip(_operators(meanings).values(), _operators(vaguer).values(), strict=True)]
    others = [(T, T) for T in generators.SIMPLEST if len(named) == 1]
    domain = (*_with_variables(claim, cell), (generators.INNER, generators.INSIDE))
    for (T, any_T), (U, any_U) in permutations(named + others, 2):
        excused = partial(holds, any_T, any_U)
        # Most claims do not follow from an order at all, and that is quickly seen.
        if (any_T, any_U) == (T, U) or not prove(
            partial(excused, lambda _: True), domain, (), refute=False
        ):
            continue
        for is_below, text, hypotheses in generators.signs_of_order(T, U, cell):
            about = (*claims.about(claim, vaguer), f"or else {text}")
            verdict = prove(partial(excused, is_below), domain, about, refute=False)
            verdict = _for_member(verdict, "through the ratio of the generators", None)
            yield verdict.given(hypotheses, generators.ORDER)
