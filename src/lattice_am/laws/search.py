"""Searching for a counterexample, one case at a time."""

import random
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from threading import RLock
from typing import Any, TypeAlias

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, currently_in_test_context, find, settings
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import NoSuchExample
from hypothesis.strategies import SearchStrategy

from lattice_am.kernels.cache import cache_directory
from lattice_am.laws.drawing import Choose
from lattice_am.laws.strategies import drawn_by

#: A value for each variable of a law.
Case: TypeAlias = dict[str, Any]
_home_lock = RLock()


@dataclass(frozen=True)
class Search:
    """The outcome of a search.

    Attributes:
        count: How many cases it had.
        failure: One in which the law fails, if any was found.
        is_exhaustive: Whether there are no other cases, and each was decided without rounding.
        unit: What a report calls them.
        cause: Why the failure is one, if the case alone does not show that.
        is_refutation: Whether exact arithmetic has confirmed the failure.
    """

    count: int = 0
    failure: Case | None = None
    is_exhaustive: bool = False
    unit: str = "cases"
    cause: str = ""
    is_refutation: bool = False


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
        failure = _explore(draw, fails, int(seed), explored)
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


def _explore(
    draw: Callable[[Choose], Case], fails: Callable[[Case], Any], seed: int, examples: int
) -> Case | None:
    """Return the simplest failing case that Hypothesis finds in this many draws, if any.

    It is seeded and silent, and is safe inside a user's own test.
    """
    options = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )

    def run() -> Case | None:
        cases: SearchStrategy[Case] = drawn_by(draw)
        try:
            return find(cases, fails, settings=options, random=random.Random(seed))
        except NoSuchExample:
            return None

    with _home_in_the_cache():
        if not currently_in_test_context():
            return run()
        # Hypothesis refuses to run inside one of its own tests, and knows of those by thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(copy_context().run, run).result()


@contextmanager
def _home_in_the_cache() -> Iterator[None]:
    """Keep Hypothesis from writing a `.hypothesis` folder in the working directory."""
    with _home_lock:
        # A path in older versions of Hypothesis, and an object that has one in newer.
        previous: Any = storage_directory(intent_to_write=False)
        set_hypothesis_home_dir(cache_directory() / "hypothesis")
        try:
            yield
        finally:
            set_hypothesis_home_dir(getattr(previous, "path", previous))
