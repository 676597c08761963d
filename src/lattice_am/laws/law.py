"""A law, and the search for a counterexample."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis.errors import NoSuchExample
from hypothesis.strategies import SearchStrategy

from lattice_am.laws.report import Counterexample, Method, Result

Case = dict[str, Any]


@dataclass(frozen=True)
class Sweep:
    """The outcome of trying many cases at once."""

    count: int
    is_exhaustive: bool
    failure: Case | None
    unit: str = "cases"


@dataclass(frozen=True)
class Law:
    """A statement about one subject.

    Attributes:
        holds: Tells whether it holds for a case, given as keywords.
        cases: Makes the strategy that draws cases.
        excuse: Why it does not apply, if it does not.
        sweep: Tries many cases at once, from a seed: all of them, if there are few enough.
        proof: Tells whether SymPy proves it.
    """

    name: str
    statement: str
    holds: Callable[..., Any]
    cases: Callable[[], SearchStrategy[Case]]
    excuse: str | None = None
    sweep: Callable[[int], Sweep] | None = None
    proof: Callable[[], bool] | None = None

    def run(self, seed: int, examples: int) -> Result:
        """Look for a counterexample."""
        if self.excuse:
            return Result(self.name, self.statement, "not applicable", detail=self.excuse)
        tried = 0

        def fails(case: Case) -> bool:
            nonlocal tried
            tried += 1
            return self._fault(case) is not None

        try:
            sweep = self.sweep(seed) if self.sweep else Sweep(0, False, None)
            # Hypothesis shrinks what it finds, so its counterexample is the better one to show.
            failure = _search(self.cases(), fails, seed, examples) or sweep.failure
        except Exception as error:
            return self._failed({}, _describe(error))
        if failure is not None:
            return self._failed(failure, self._fault(failure) or "")
        method: Method = "proved" if self.proof and self.proof() else "sampled"
        detail = f"{tried + sweep.count:,} cases" + " agree" * (method == "proved")
        if sweep.is_exhaustive:
            method, detail = "enumerated", f"all {sweep.count:,} {sweep.unit}"
        return Result(self.name, self.statement, "held", method, detail)

    def _fault(self, case: Case) -> str | None:
        """Return `None` if the law holds, and otherwise whatever was raised."""
        try:
            return None if np.all(self.holds(**case)) else ""
        except Exception as error:
            return _describe(error)

    def _failed(self, case: Case, detail: str) -> Result:
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in case.items()}
        return Result(self.name, self.statement, "failed", None, detail, Counterexample(plain))


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _search(
    cases: SearchStrategy[Case], fails: Callable[[Case], bool], seed: int, examples: int
) -> Case | None:
    options = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    try:
        return find(cases, fails, settings=options, random=random.Random(seed))
    except NoSuchExample:
        return None
