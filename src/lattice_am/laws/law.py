"""A law, and how a proof and a search for a counterexample make one verdict on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from lattice_am.algebra.axioms import Proposition
from lattice_am.laws.drawing import Choose
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.proving.verdicts import UNKNOWN, Verdict
from lattice_am.laws.report import Counterexample, Method, Result
from lattice_am.laws.search import Case, Search, fault, one_by_one, or_error, simplified

#: The detail of a law that has no proof, and that no case has tested.
UNTESTED = "no case that was tried meets its premises"


@dataclass(frozen=True)
class Law:
    """A statement about one subject.

    Attributes:
        holds: Tells whether it holds for a case, given as keywords.
        search: Tries the compiled code, given a seed, a number of examples to draw, and the share
            of its usual grid that it may try.
        inapplicable: Why it does not apply, if it does not.
        proof: Proves or refutes it for the subject's formula, over the real numbers.
        holds_exactly: Tells whether it holds of that formula for a case, or gives `None`.
    """

    name: str
    statement: str
    holds: Callable[..., Any]
    search: Callable[[int, int, float], Search]
    inapplicable: str | None = None
    proof: Callable[[], Verdict] = lambda: UNKNOWN
    holds_exactly: Callable[[Case], bool | None] = lambda _: None

    def run(self, seed: int, examples: int, *, sample: bool = True, share: float = 1) -> Result:
        """Decide it. Without `sample`, the compiled code is not tried where there is a proof."""
        if self.inapplicable:
            return Result(self.name, self.statement, "not applicable", detail=self.inapplicable)
        verdict = self.proof()
        proof = "" if verdict.status == "unknown" else f"{verdict.status} {verdict.grounds}"
        if verdict.status == "refuted" and verdict.has_point:
            return self._failed(self._in_floats(verdict.point), "", proof, "refuted")
        if verdict and not sample:
            return Result(
                self.name, self.statement, "held", "proved", proof=proof, steps=verdict.steps
            )
        found: Search | str = or_error(lambda: self.search(seed, examples, share))
        if verdict.status == "refuted":
            case = found.failure if isinstance(found, Search) else None
            return self._failed(case or {}, "", proof, "refuted")
        proof_of_formula = proof and f"in exact arithmetic it is {proof}"
        if isinstance(found, str):
            return self._failed({}, found, proof_of_formula)
        if found.is_refutation and not verdict and (case := found.failure) is not None:
            point = self._in_floats({name: rational(float(x)) for name, x in case.items()})
            return self._failed(point, "", "refuted in exact arithmetic", "refuted")
        if (case := found.failure) is not None:
            return self._failed(
                case, found.cause or fault(self.holds, case) or "", proof_of_formula
            )
        if found.is_exhaustive:
            detail = f"enumerated: all {found.count:,} {found.unit}"
            return Result(self.name, self.statement, "held", "enumerated", detail, proof=proof)
        if not (verdict or found.count):
            return Result(self.name, self.statement, "not applicable", detail=UNTESTED)
        method: Method = "proved" if verdict else "sampled"
        detail = f"sampled: {found.count:,} {found.unit}" if found.count else ""
        held = Result(self.name, self.statement, "held", method, detail, proof=proof)
        return replace(held, steps=verdict.steps)

    def _in_floats(self, point: Case) -> Case:
        """Return an exact counterexample as floats, if those are the same numbers and fail too."""
        floats = {name: as_float(value) for name, value in point.items()}
        are_floats = all(isinstance(value, float) for value in floats.values())
        return floats if are_floats and fault(self.holds, floats) == "" else point

    def _failed(self, case: Case, detail: str, proof: str, method: Method | None = None) -> Result:
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in case.items()}
        return Result(
            self.name, self.statement, "failed", method, detail, Counterexample(plain), proof
        )


def drawn(
    rule: Proposition,
    subject: Any,
    draw: Callable[[Sequence[str], Choose], Case],
    *,
    rounds: bool = True,
) -> Law:
    """Return a law of one subject whose cases are arrays, drawn and tried one at a time.

    Args:
        rule: The law as it is stated.
        subject: The first argument of its predicate.
        draw: Gives a value for each of some variables.
        rounds: Whether a counterexample is rounded to few digits.
    """

    def holds(**case: Any) -> bool:
        new = {k: np.array(x) for k, x in case.items() if isinstance(x, list | tuple | np.ndarray)}
        return bool(rule.holds(subject, **case | new))

    def search(seed: int, examples: int, *_: float) -> Search:
        found = one_by_one(holds, partial(draw, rule.variables), seed, examples)
        return simplified(holds, found) if rounds else found

    return Law(rule.name, rule.statement, holds, search, rule.unless(subject))


def as_float(value: Any) -> Any:
    """Return a fraction as the float that is written the same, if there is one."""
    return (
        float(value) if isinstance(value, Fraction) and rational(float(value)) == value else value
    )


def is_exact(case: Mapping[str, Any]) -> bool:
    """Tell whether a case holds fractions or algebraic numbers."""
    return any(isinstance(v, Fraction) or hasattr(v, "is_algebraic") for v in case.values())
