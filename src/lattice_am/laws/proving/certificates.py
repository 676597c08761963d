"""A proof as SMT-LIB 2 text, which any solver can replay."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol, TypeAlias

from lattice_am.laws.proving.cases import Case
from lattice_am.laws.proving.polynomials import Term, compared, normal, smt
from lattice_am.laws.proving.solver import Solver, asserted

_WIDTH = 100
_ADVICE = (
    "Every (check-sat) must answer unsat. Replay it with `cvc5 --incremental FILE` or `z3 FILE`."
)
_READING = (
    "Most queries ask for real numbers that escape a proof by cases. Each `or` lists the ways out: "
    "a comparison made in a case is wrong, the numbers lie in a half that was ruled out, or they "
    "escape the other half. Where every comparison is as stated, the claim holds.",
    "Assumed: SymPy expands the formulas rightly into the polynomials below. A comparison that "
    "holds `eps` is decided by the signs of its coefficients, the lowest power first. An unknown "
    "named aux has the properties of what its comment says that it is. Where a formula has no "
    "value on an edge of the square, it is evaluated with infinities, as floats are; if that gives "
    "no real number, it is 0 if an argument is 0, and otherwise its limit from below.",
)


class Query(Protocol):
    """Something that a solver has shown, as assertions that contradict each other."""

    logic: ClassVar[str]

    @property
    def lines(self) -> Sequence[str]:
        """Its comments and commands; none if it is to be left out."""


@dataclass(frozen=True, eq=False)
class Cases:
    """A claim about real numbers, with the cases in which it was shown.

    Attributes:
        about: The claim and what its names stand for, a line each.
        names: The names of the first unknowns.
    """

    about: Sequence[str]
    names: Sequence[str]
    whole: Case

    logic: ClassVar[str] = "QF_NRA"

    def _idle_hints(self) -> set[str]:
        """Return the hints that no contradiction needs, which only slow a reader and a solver."""
        idle = {hint for case in self.whole.cases() for hint in case.hints}
        for case in self.whole.cases():
            doubtful = [fact for fact in case.contradiction if fact in idle]
            kept = [fact for fact in case.contradiction if fact not in idle]
            idle -= {*_needed(doubtful, kept, Solver())}
        return idle

    @cached_property
    def lines(self) -> Sequence[str]:
        """The query for numbers that escape the cases."""
        # Any other unknown gets a name that no variable can have.
        own = {f"x{i}": name for i, name in enumerate(self.names) if name.isascii()}
        body = [*_indented(_escape(self.whole, self._idle_hints()))]
        used = sorted(set(re.findall(r"\bx(\d+)", "\n".join(body))), key=int)
        names = {f"x{i}": own.get(f"x{i}", f"aux{i}") for i in used}
        renamed = (f"aux{i} is {name}" for i, name in enumerate(self.names) if not name.isascii())
        return [
            *comments([*self.about, *renamed]),
            *(f"(declare-const {name} Real)" for name in names.values()),
            *(re.sub(r"\bx\d+", lambda x: names[x[0]], line) for line in ("(assert", *body, ")")),
        ]


@dataclass(frozen=True)
class Inference:
    """A step of a proof about any algebra: declarations, premises and the denied conclusion."""

    lines: tuple[str, ...]

    logic: ClassVar[str] = "UF"


#: What a solver showed, or the text of a fact that is taken as known.
Step: TypeAlias = Query | str


def certificate(heading: Sequence[str], steps: Sequence[Step]) -> str:
    """Return the text of a proof, below some lines that say what it proves."""
    cited = [f"Taken as known: {step}" for step in steps if isinstance(step, str)]
    queries = [step for step in steps if not isinstance(step, str)]
    [logic] = {query.logic for query in queries}
    lines = [*comments([*heading, "", *cited, _ADVICE, *_READING * (logic == Cases.logic)])]
    lines += ["(set-info :smt-lib-version 2.6)", f"(set-logic {logic})"]
    for text in dict.fromkeys("\n".join(query.lines) for query in queries if query.lines):
        lines += ["", "(push 1)", text, "(check-sat)", "(pop 1)"]
    return "\n".join([*lines, ""]).encode("ascii", "backslashreplace").decode()


def comments(paragraphs: Iterable[str]) -> Iterator[str]:
    """Yield text as SMT-LIB's comments."""
    for paragraph in paragraphs:
        lines = textwrap.wrap(" ".join(paragraph.split()), _WIDTH - 2, subsequent_indent="  ")
        yield from (f"; {line}".rstrip() for line in lines or [""])


def _needed(doubtful: list[str], kept: list[str], solver: Solver) -> list[str]:
    """Return few of some facts that still contradict some others (Junker's QuickXplain)."""
    if not doubtful or solver.quickly(asserted(kept)) == "unsat":
        return []
    if len(doubtful) == 1:
        return doubtful
    early, late = doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]
    late = _needed(late, kept + early, solver)
    return _needed(early, kept + late, solver) + late


def _escape(whole: Case, idle: set[str]) -> Iterator[str]:
    """Yield the formula that numbers are in a case and escape its proof, in pieces."""
    pending: list[Case | str] = [whole]
    while pending:
        if isinstance(case := pending.pop(), str):
            yield case
            continue
        notes = [f"; {template.format(*terms)}" for template, *terms in case.notes]
        ways: list[Any] = [f"(not {_comparison(*parts)})" for parts in case.settled]
        ways += case.halves or _ENDINGS[case.state][bool(ways) and case.state == "held" :]
        facts = [fact for fact in dict.fromkeys(case.facts) if fact not in idle]
        if case.state == "impossible":
            pending += _joined("and", facts or ["true"], notes)[::-1]
        else:
            pending += _joined("and", [*facts, _joined("or", ways)], notes)[::-1]


_ENDINGS = {
    "held": ["false"],
    "excluded": ["false ; the definition of an unknown excludes this case"],
    "impossible": [],
}


def _joined(word: str, parts: list[Any], notes: Sequence[str] = ()) -> list[Any]:
    flat = [piece for part in parts for piece in (part if isinstance(part, list) else [part])]
    return [*notes, *([f"({word}", *flat, ")"] if len(parts) > 1 else flat)]


def _indented(pieces: Iterable[str]) -> Iterator[str]:
    depth = 1
    for piece in pieces:
        depth -= piece == ")"
        yield " " * min(depth, _WIDTH // 2) + piece
        depth += piece in ("(and", "(or")


def _comparison(left: Term, relation: str, right: Term) -> str:
    """Write a comparison without division, and with as little as may be worked out beforehand."""
    (top, bottom), (other_top, other_bottom) = left.as_numer_denom(), right.as_numer_denom()
    if bottom.is_Rational and other_bottom.is_Rational:
        return f"({relation} {smt(top / bottom)} {smt(other_top / other_bottom)})"
    if normal(left - right) == 0:
        return f"(= (* {smt(top)} {smt(other_bottom)}) (* {smt(other_top)} {smt(bottom)}))"
    return compared(left - right, relation)
