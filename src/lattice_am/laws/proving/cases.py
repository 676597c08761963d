"""The record of a proof by cases: a tree in which each case is split in two, or is closed.

Both halves of a split enter the tree when the split is made, and each is open until something
closes it. So a search that stops early, for whatever reason, leaves a tree that shows it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

#: Open: not yet run, or beyond the prover. Held or failed: what the claim does in this case.
#: Impossible: Z3 showed that no numbers are in it. Excluded: it contradicts the definition of an
#: unknown, such as a residuum's value.
State = Literal["open", "held", "failed", "impossible", "excluded"]


@dataclass(eq=False)
class Case:
    """A set of real inputs.

    Attributes:
        facts: What is known here beyond the case that it is a half of, in SMT-LIB.
        hints: Those of the facts that only Z3 is told, and that it may have no use for.
        notes: What the unknowns that first appear here stand for: a template and its terms.
        settled: The comparisons that needed no split here, as (left, relation, right).
        halves: The two cases that it was split into, if it was.
        state: What became of it, if it was not split.
        contradiction: For an impossible case, the facts in which Z3 found that.
    """

    facts: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    notes: list[tuple[Any, ...]] = field(default_factory=list)
    settled: list[tuple[Any, str, Any]] = field(default_factory=list)
    halves: tuple["Case", ...] = ()
    state: State = "open"
    contradiction: Sequence[str] = ()

    def cases(self) -> Iterator["Case"]:
        """Yield this case and all within it. Those that were not split make up the whole."""
        pending = [self]
        while pending:
            case = pending.pop()
            pending += case.halves
            yield case

    @property
    def truth(self) -> bool | None:
        """The claim's truth throughout, if every case is closed and those with numbers agree."""
        states = {case.state for case in self.cases() if not case.halves} - {
            "impossible",
            "excluded",
        }
        return True if states == {"held"} else False if states == {"failed"} else None
