"""Deciding a law for all members of a family."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from lattice_am.laws.law import UNTESTED, Law, as_float, is_exact
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.proving.verdicts import Verdict
from lattice_am.laws.report import Counterexample, Result
from lattice_am.laws.resolving import Operators
from lattice_am.laws.search import Case, Search

# However many members are tried, together they get no more points than this many would.
_WHOLE_GRIDS = 6
#: The name of the law that a family has all its members. A report shows it only if it fails.
MEMBERS = "members"


@dataclass(frozen=True)
class FamilyLaw:
    """A law about operators of which some may be families.

    Attributes:
        operators: The operators.
        law: The law for a typical member, with a proof that is about all members.
        for_member: Gives the law for other members; `None` if only the typical one is to be tried.
        variables: Names that a parameter must not share in a counterexample.
        is_asked: Tells whether the law is asked of the member with some values.
        turns: Values of a parameter at and between which members are to be tried too.
        search: Given a seed, looks among all members for a case that fails exactly.
    """

    operators: Operators
    law: Law
    for_member: Callable[[Operators], Law] | None
    variables: Collection[str]
    is_asked: Callable[[Case], bool] = field(default=lambda _: True, kw_only=True)
    turns: Collection[float] = field(default=(), kw_only=True)
    search: Callable[[int], Search] = field(default=lambda _: Search(), kw_only=True)

    IF_NONE_IS_TRIED: ClassVar = "it is asked of no member"

    def run(self, seed: int, examples: int, *, sample: bool = True) -> Result:
        """Decide it. Where there is no proof, members from all over the ranges are tried."""
        law, typical = self.law, self.operators.typical
        if not typical or law.inapplicable:
            return law.run(seed, examples, sample=sample)
        verdict = law.proof()
        if verdict or self.for_member is None:
            return self._at([typical], law.run(seed, examples, sample=sample))
        probes: list[Case] = self.operators.probes(self.is_asked, self.turns)
        if verdict.status == "refuted":
            if (refuted := self._refuted(verdict, seed, examples)) is not None:
                return refuted
            probes.insert(0, {name: verdict.point[name] for name in typical})
        tried, share = [], min(1, _WHOLE_GRIDS / max(1, len(probes)))
        for values in probes:
            if member_law := self._member_law(values):
                if result := member_law.run(seed, examples, sample=sample, share=share):
                    tried.append(values)
                elif result.detail != UNTESTED:
                    return self._at([values], result)
        if (found := self.search(seed)).failure:
            point = {name: rational(x) for name, x in found.failure.items()}
            verdict = Verdict("refuted", "in exact arithmetic", point)
            if (refuted := self._refuted(verdict, seed, examples)) is not None:
                return refuted
        if not tried and found.count and not found.failure:
            return replace(law, search=lambda *_: found).run(seed, examples)
        if not tried:
            return replace(law, inapplicable=self.IF_NONE_IS_TRIED).run(seed, examples)
        return self._at(tried, Result(law.name, law.statement, "held", "sampled", "sampled"))

    def holds(self, case: Case) -> Any:
        """Tell whether it holds in a case that gives the families' parameters too."""
        names = self.operators.public_names(self.variables)
        if missing := [public for public in names.values() if public not in case]:
            raise TypeError(f"a case for a family needs a value for {', '.join(missing)}")
        values = {name: case[public] for name, public in names.items()}
        rest = {name: value for name, value in case.items() if name not in names.values()}
        if is_exact(case):
            if (truth := self.law.holds_exactly(values | rest)) is not None:
                return truth
            rest = {name: float(x) if is_exact({name: x}) else x for name, x in rest.items()}
        own = self.for_member(self.operators.member(values)) if self.for_member and values else None
        return (own or self.law).holds(**rest)

    def _refuted(self, verdict: Verdict, seed: int, examples: int) -> Result | None:
        """Put a refutation to the member that it names, unless it may not count for that."""
        values = {name: verdict.point[name] for name in self.operators.typical}
        case = {name: value for name, value in verdict.point.items() if name not in values}
        member_law = self._member_law(values)
        own = member_law or self.law
        # Members of a family of conjunctions may differ in their units, and in what they claim.
        # And where a family's generator has no value, the member has its limit.
        if own.inapplicable or (member_law and own.name in ("unit", "generator")):
            return None
        refuted = replace(own, proof=lambda: replace(verdict, point=case))
        return self._at([values], refuted.run(seed, examples))

    def _member_law(self, values: Case) -> Law | None:
        try:
            member = self.operators.member(values)
        except ValueError:
            # The law "members" reports that.
            return None
        return self.for_member(member) if self.for_member else None

    def _at(self, members: list[Case], result: Result) -> Result:
        """Say in a result which members it was found for."""
        names = self.operators.public_names(self.variables)
        if result.counterexample is not None:
            values = {names[name]: as_float(value) for name, value in members[0].items()}
            return replace(result, counterexample=Counterexample(values | result.counterexample))
        places = (f"{names[k]} = {', '.join(f'{float(m[k]):g}' for m in members)}" for k in names)
        return replace(
            result, detail=result.detail and f"{result.detail} at {' and '.join(places)}"
        )


def members(operators: Operators) -> FamilyLaw:
    """Return the law that every value in the families' ranges gives a member."""
    names = operators.public_names()

    def refusal(case: Case) -> str | None:
        try:
            operators.member({name: case[public] for name, public in names.items()})
        except ValueError as error:
            return str(error)
        return None

    def search(*_: float) -> Search:
        cases = [{names[name]: x for name, x in values.items()} for values in operators.probes()]
        failures = (Search(len(cases), case, cause=why) for case in cases if (why := refusal(case)))
        return next(failures, Search(len(cases)))

    statement = "every value in the ranges gives a member"
    law = Law(MEMBERS, statement, lambda **case: refusal(case) is None, search)
    # Its variables are the parameters themselves, so it is about no one member.
    return FamilyLaw(Operators({}), law, None, ())
