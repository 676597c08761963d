"""Searching for a counterexample, one case at a time."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from lattice_am.laws.drawing import Choose

#: A value for each variable of a law.
Case: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Search:
    """The outcome of a search.

    Attributes:
        count: How many cases it had.
        failure: One in which the law fails, if any was found.
        is_exhaustive: Whether there are no other cases, and each was decided without rounding.
        unit: What a report calls them.
        cause: Why the failure is one, if the case alone does not show that.
    """

    count: int = 0
    failure: Case | None = None
    is_exhaustive: bool = False
    unit: str = "cases"
    cause: str = ""


def or_error(action: Callable[[], Any]) -> Any:
    """Return what an action on the subject returns, or the text of the error that it raises."""
    try:
        return action()
    except MemoryError:  # It says nothing about the subject.
        raise
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def fault(holds: Callable[..., Any], case: Case) -> str | None:
    """Return `None` if a law holds in a case, and otherwise the text of any error raised."""
    found: str | None = or_error(lambda: None if np.all(holds(**case)) else "")
    return found


def one_by_one(
    holds: Callable[..., Any], draw: Callable[[Choose], Case], seed: int, examples: int, *_: float
) -> Search:
    """Try random cases, the smallest first, and then those that Hypothesis draws.

    Hypothesis seeks out extreme and repeated values, but takes longer to draw a case than the case
    takes to try. So it draws a third of them.
    """
    choose, explored = random.Random(int(seed)).randrange, examples // 3
    cases = [draw(choose) for _ in range(examples - explored)]
    cases.sort(key=lambda case: sum(map(np.size, case.values())))

    def fails(case: Case) -> bool:
        return fault(holds, case) is not None

    failure = next(filter(fails, cases), None)
    if failure is None and explored:
        from lattice_am.laws.exploring import explore

        failure = explore(draw, fails, int(seed), explored)
    return Search(examples, failure)


def simplified(holds: Callable[..., Any], found: Search) -> Search:
    """Round the floats of a counterexample to as few digits as keep it one."""
    if (case := found.failure) is None or (original := fault(holds, case)) is None:
        return found
    for name, value in case.items():
        for digits in range(1, 16) if np.asarray(value).dtype.kind == "f" else ():
            if fault(holds, rounded := case | {name: np.round(value, digits)}) == original:
                case = rounded
                break
    return replace(found, failure=case)
