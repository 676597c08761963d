"""What the prover found, and the only ways in which proofs make further proofs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from lattice_am.laws.proving.certificates import Step

#: Fractions, or SymPy's algebraic numbers, by name.
Point: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Witness:
    """Why a claim was refuted: in `region`, it is false for each member that fails `predicate`.

    Attributes:
        point: Where one member fails it, that member's parameters included.
    """

    predicate: Callable[..., Any]
    region: Any
    point: Point


@dataclass(frozen=True)
class Verdict:
    """What the prover found.

    Attributes:
        status: Proved, refuted, or neither.
        grounds: What that rests on, such as "by Z3".
        point: The counterexample.
        has_point: False if `point` gives only the parameters of a member for which it is false.
        steps: For a proof, all that the solver showed and all the facts that were cited.
        witness: For a refutation, what may carry it to other members of a family.
    """

    status: Literal["proved", "refuted", "unknown"]
    grounds: str = ""
    point: Point = field(default_factory=dict)
    has_point: bool = True
    steps: tuple[Step, ...] = ()
    witness: Witness | None = None

    def __post_init__(self) -> None:
        if self and not self.steps:
            raise RuntimeError("a proof has no steps")

    def __bool__(self) -> bool:
        return self.status == "proved"

    def given(self, hypotheses: Iterable["Verdict"], *cited: str) -> "Verdict":
        """Return this verdict, which rests on cited facts, if all their hypotheses are proved."""
        if self.status == "unknown":
            return self
        steps: list[Step] = [*cited]
        for hypothesis in hypotheses:
            if not hypothesis:
                return UNKNOWN
            steps += hypothesis.steps
        return replace(self, steps=tuple(dict.fromkeys([*steps, *self.steps]))) if self else self


UNKNOWN = Verdict("unknown")


def by_theorem(fact: str, grounds: str, hypotheses: Iterable[Verdict]) -> Verdict:
    """Return a proof that cites a fact from the literature, if all its hypotheses are proved."""
    proofs = [*_until_doubt(hypotheses)]
    return Verdict("proved", grounds, steps=(fact,)).given(proofs, fact) if proofs else UNKNOWN


def all_proved(verdicts: Iterable[Verdict]) -> Verdict:
    """Return a proof of several claims, or `UNKNOWN` as soon as one is not proved."""
    return together(_until_doubt(verdicts)) or UNKNOWN


def together(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the verdict on several claims at once: the first refutation, or a proof of all."""
    found = []
    for verdict in verdicts:
        if verdict.status == "refuted":
            return verdict
        found.append(verdict)
    # The grounds that say more than "by Z3" are those worth reporting.
    return max(found, key=lambda verdict: len(verdict.grounds), default=UNKNOWN).given(found)


def first(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the first of several attempts at one claim that decides it."""
    return next((verdict for verdict in verdicts if verdict.status != "unknown"), UNKNOWN)


def _until_doubt(verdicts: Iterable[Verdict]) -> Iterable[Verdict]:
    for verdict in verdicts:
        yield verdict
        if not verdict:
            return
