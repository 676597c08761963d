"""What can be claimed of operators: the axioms, and statements that stand in for a property."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from lattice_am.algebra.axioms import ALGEBRA_AXIOMS, LATTICE_AXIOMS
from lattice_am.formulas.expression import Expression
from lattice_am.formulas.statements import EPS, Statement, parse_statement
from lattice_am.laws.proving.constructions import Residuum
from lattice_am.laws.proving.definitions import Definition, Formula, Meanings, described
from lattice_am.laws.proving.exact import Exact
from lattice_am.laws.proving.prover import Scope

#: The operators that a conjunction T brings with it, and the numbers of their arguments.
VOCABULARY = {"T": 2, "I": 2, "S": 2, "N": 1}
#: In the library's own statements, a second quantity that tends to 0, at any speed beside `eps`.
OTHER_EPS = "other_eps"


@cache
def stated(text: str, *parameters: str) -> Statement:
    """Read one of the library's own statements."""
    return parse_statement(text, VOCABULARY, (OTHER_EPS, *parameters))


@dataclass(frozen=True)
class Criterion(Statement):
    """A property that no statement can say. Its own statement is only a consequence of it.

    Attributes:
        ways: The ways to prove it: each a known fact, with that fact's hypotheses.
        needs: What must be proved before a failure of the statement refutes the property.
    """

    ways: tuple[tuple[str, tuple[Statement, ...]], ...] = ()
    needs: tuple[Statement, ...] = ()


def with_derived(meanings: Meanings) -> Meanings:
    """Add the residuum I and the conorm S of T, and N(a) = I(a, 0), where those names are free."""
    known = dict(meanings)
    if isinstance(T := known.get("T"), Definition):
        known.setdefault("I", Residuum(T))
        known.setdefault("S", Formula(Expression("1 - T(1 - a, 1 - b)", ("a", "b")), (("T", T),)))
    if isinstance(implication := known.get("I"), Definition):
        known.setdefault("N", Formula(Expression("I(a, 0)", ("a",)), (("I", implication),)))
    return tuple(known.items())


def used_by(claim: Statement, meanings: Meanings) -> Meanings:
    """Return what the names in a claim stand for, the derived operators included."""
    return tuple((name, meaning) for name, meaning in with_derived(meanings) if name in claim.names)


def holds_exactly(claim: Statement, meanings: Meanings, scope: Scope) -> bool:
    """Tell whether a claim holds for the values in a scope."""
    other = {OTHER_EPS: scope[EPS].infinitesimal()} if OTHER_EPS in claim.names else {}
    return bool(claim.holds_in(Exact(scope, {**other, **dict(with_derived(meanings)), **scope})))


def about(claim: Statement, meanings: Meanings) -> Iterator[str]:
    """Yield the lines that say in a certificate what is claimed."""
    yield f"Claim: {claim.text}"
    yield from described(used_by(claim, meanings))


#: What each of `algebra.axioms` that has no residual in it says on [0, 1].
AXIOMS = {law.name: stated(law.claim) for law in (*LATTICE_AXIOMS, *ALGEBRA_AXIOMS) if law.claim}
T_NORM_AXIOMS = tuple(
    AXIOMS[name] for name in ("closure", "unit", "commutativity", "monotonicity", "associativity")
)
BELOW_MINIMUM = stated("0 <= T(a, b) <= min(a, b)")
RISES_WITH_SECOND = stated("a <= b -> T(w, a) <= T(w, b)")
LEFT_CONTINUOUS = stated("w > 0 -> limit(T(w - eps, a)) == T(w, a)")
LEFT_CONTINUOUS_IN_SECOND = stated("w > 0 -> limit(T(a, w - eps)) == T(a, w)")
RIGHT_CONTINUOUS = stated("w < 1 -> limit(T(w + eps, a)) == T(w, a)")
RIGHT_CONTINUOUS_IN_SECOND = stated("w < 1 -> limit(T(a, w + eps)) == T(a, w)")
LIPSCHITZ = stated("a <= b -> max(T(b, c) - T(a, c), T(c, b) - T(c, a)) <= b - a")
DIVISIBLE = stated("T(a, I(a, b)) == min(a, b)")
#: A monotone, left-continuous map of [0, 1] that fixes 0 keeps all joins, and so has an adjoint.
HAS_RESIDUAL = (AXIOMS["closure"], AXIOMS["monotonicity"], LEFT_CONTINUOUS, stated("T(0, a) == 0"))
HAS_LEFT_RESIDUAL = (
    AXIOMS["closure"],
    RISES_WITH_SECOND,
    LEFT_CONTINUOUS_IN_SECOND,
    stated("T(a, 0) == 0"),
)
#: What an ordinal sum of t-norms has if each summand does.
PASSED_TO_SUMS = frozenset(
    {*T_NORM_AXIOMS, *HAS_RESIDUAL, *HAS_LEFT_RESIDUAL, BELOW_MINIMUM}
    | {RIGHT_CONTINUOUS, RIGHT_CONTINUOUS_IN_SECOND, LIPSCHITZ, DIVISIBLE}
)
