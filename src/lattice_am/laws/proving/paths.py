"""Symbolic execution: running a function once for each way in which its comparisons can go.

A path is the list of outcomes so far, each the sign of a polynomial in the unknowns. Z3 decides
which outcomes real numbers can produce. An outcome that it cannot rule out is followed, and every
outcome is entered in a tree of `Case`s.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy

from lattice_am.laws.proving.cases import Case
from lattice_am.laws.proving.polynomials import Term, UndecidedError, primitive, smt
from lattice_am.laws.proving.solver import Solver, unknowns_in

Signs = frozenset[int]
ANY_SIGN: Signs = frozenset({-1, 0, 1})
_RELATIONS = {(-1,): "<", (0,): "=", (1,): ">", (-1, 0): "<=", (0, 1): ">=", (-1, 1): "distinct"}
_WORK_OF_A_RUN = 5000


class _ExcludedError(Exception):
    """The path contradicts the definition of one of its unknowns."""


def relation(signs: Signs) -> str:
    """Return SMT-LIB's name for having one of these signs."""
    return _RELATIONS[tuple(sorted(signs))]


class Path:
    """What is known on one run.

    Attributes:
        case: The case that the run has reached.
        signs: The signs that polynomials are known to have.
        unknowns: The symbols that stand for real numbers.
        infinitesimals: The symbols that stand for positive quantities which tend to 0.
        facts: What is known of the unknowns, in SMT-LIB.
        enclosures: Intervals around those unknowns that are constants, such as log 2.
        memo: What functions have returned on this run.
        uses_slopes: Whether it is told how fast a function of an infinitesimal tends to its limit,
            which takes more work than telling only from which side.
    """

    def __init__(self, solver: Solver, route: Sequence[Case], others: list[list[Case]]) -> None:
        self.solver, self._route, self._others = solver, [*route], others
        self._position = 0
        self._ancestry: dict[str, frozenset[str]] = {}
        self._is_abstract = self.uses_slopes = False
        self._settled: set[tuple[Term, str, Term]] = set()
        self.signs: dict[Term, Signs] = {}
        self.unknowns: list[Term] = []
        self.infinitesimals: list[Term] = []
        self.facts: list[str] = []
        self.enclosures: dict[Term, Any] = {}
        self.memo: dict[Any, Any] = {}

    @property
    def case(self) -> Case:
        return self._route[self._position]

    @property
    def _new_case(self) -> Case:
        """The case that has been reached, or a spare one if an earlier run has recorded it."""
        return Case() if self.case.halves else self.case

    def unknown(self, function_of: Term = None) -> Term:
        """Return a new symbol for a real number, which may stand for a function of a term."""
        name = f"x{len(self.unknowns)}"
        parents = () if function_of is None else function_of.free_symbols
        self._ancestry[name] = frozenset({name}).union(*(self._ancestry[s.name] for s in parents))
        self._is_abstract |= function_of is not None
        self.unknowns.append(sympy.Symbol(name))
        return self.unknowns[-1]

    def infinitesimal(self) -> Term:
        """Return a new symbol for a positive quantity that tends to 0."""
        self.infinitesimals.append(sympy.Symbol(f"h{len(self.infinitesimals)}"))
        return self.infinitesimals[-1]

    def note(self, template: str, *terms: Term) -> None:
        """Say, for a reader of the proof, what an unknown stands for."""
        self._new_case.notes.append((template, *terms))

    def know(self, *facts: str) -> None:
        """Take facts that are true of the unknowns by their definitions."""
        self.facts += facts
        self._new_case.facts += facts

    def hint(self, *facts: str) -> None:
        """Take such facts, of which a proof will need few."""
        self.know(*facts)
        self._new_case.hints += facts

    def settle(self, left: Term, signs: Signs, right: Term) -> None:
        """Record a comparison that was answered without Z3, for another solver to confirm."""
        if (comparison := (left, relation(signs), right)) not in self._settled:
            self._settled.add(comparison)
            self._new_case.settled.append(comparison)

    def has_sign(self, polynomial: Term, wanted: Signs, *, given: bool = False) -> bool:
        """Tell whether a polynomial has one of these signs; if `given`, record that it has."""
        if polynomial.is_Rational:
            return (polynomial.p > 0) - (polynomial.p < 0) in wanted
        scale, key = primitive(polynomial)
        possible = self.signs.get(key, ANY_SIGN)
        yes = possible & {scale * sign for sign in wanted}
        no = possible - yes
        if not (yes and no):
            return bool(yes)
        facts = [f"({relation(signs)} {smt(key)} 0)" for signs in (yes, no)]
        if given:
            self.know(facts[0])
        outcome = given or self._split(facts)
        self.signs[key] = yes if outcome else no
        return outcome

    def either(self) -> bool:
        """Return True on one run and False on another, for a question that cannot be put to Z3."""
        return self._split([])

    def assume(self, condition: Any) -> None:
        """Abandon this path unless a condition, which defines one of its unknowns, holds on it."""
        if not condition:
            raise _ExcludedError

    def is_impossible(self) -> bool:
        """Tell whether all that is known, taken together, is seen to be contradictory."""
        try:
            return self._is_abstract and self.solver.impossible(self.facts) is not None
        except UndecidedError:
            return False

    def _bearing_on(self, question: str) -> list[str]:
        if not self._is_abstract:
            return self.facts
        # Values of exp and log bring many facts. Leaving out those about other unknowns is safe,
        # since it can only keep an impossible path alive.
        near = frozenset().union(*(self._ancestry[x] for x in unknowns_in(question)))
        return [fact for fact in self.facts if unknowns_in(fact) <= near]

    def _split(self, alternatives: Sequence[str]) -> bool:
        """Enter one half of the case, and tell whether it is the first."""
        case = self.case
        if not case.halves:
            queries = [[*self._bearing_on(fact), fact] for fact in alternatives]
            ruled_out = self.solver.impossible(*queries)
            case.halves = Case([*alternatives[:1]]), Case([*alternatives[1:]])
            if ruled_out is None:
                self._others.append([*self._route, case.halves[1]])
            else:
                half = case.halves[ruled_out]
                half.state, half.contradiction = "impossible", queries[ruled_out]
            self._route.append(case.halves[ruled_out == 0])
        elif not all(
            fact in half.facts for fact, half in zip(alternatives, case.halves, strict=False)
        ):
            raise RuntimeError("a run of the prover took another course than the run before it")
        self._position += 1
        is_first = self.case is case.halves[0]
        self.facts += alternatives[:1] if is_first else alternatives[1:]
        return is_first


def explore(function: Callable[[Path], bool], whole: Case, solver: Solver) -> Iterator[Path]:
    """Run a function in the open cases of `whole` while work lasts; yield each path as it ends."""
    pending = [[whole]]
    while pending:
        path = Path(solver, pending.pop(), pending)
        try:
            solver.charge(_WORK_OF_A_RUN)
            holds = function(path)
            if not path.case.halves:
                path.case.state = "held" if holds else "failed"
        except _ExcludedError:
            path.case.state = "excluded"
        except UndecidedError:
            if solver.is_spent:
                return
        if path.case.state in ("open", "failed") and path.is_impossible():
            path.case.state, path.case.contradiction = "impossible", path.facts
        yield path
