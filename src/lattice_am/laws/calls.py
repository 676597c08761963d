"""What every call of `check`, `decide` and `classify` has: a bound on its work, and progress."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from lattice_am.kernels import progress
from lattice_am.laws.proving.budget import Budget, spending
from lattice_am.laws.report import Result

_OUT_OF_WORK = "the prover reached its bound on work, which `effort` raises"


@dataclass(frozen=True)
class Call:
    """A call in progress."""

    budget: Budget
    advance: progress.Advance

    def step(self, decide: Callable[[], Result]) -> Result:
        """Decide one thing with a third of the work that is left, and say if more might help."""
        before = self.budget.shortfalls
        with self.budget.share():
            result = decide()
        self.advance(1)
        is_open = result.method == "sampled" or "undecided" in (result.where or "")
        if is_open and self.budget.shortfalls > before:
            return replace(result, detail="; ".join(filter(None, (result.detail, _OUT_OF_WORK))))
        return result


@contextmanager
def call(label: str, seed: int, examples: int, effort: float, is_shown: bool) -> Iterator[Call]:
    """Begin a call, having refused options with which nothing could be drawn or proved."""
    for name, value, least in (("seed", seed, 0), ("examples", examples, 1)):
        if not isinstance(value, int | np.integer) or value < least:
            raise ValueError(f"{name} must be {least} or more, and whole; got {value!r}")
    if not (isinstance(effort, Real) and 0 < effort < math.inf):
        raise ValueError(f"effort must be a finite number above 0; got {effort!r}")
    with (
        progress.shown(is_shown),
        progress.task(label, None) as advance,
        spending(Budget(float(effort), lambda: advance(0))) as budget,
        np.errstate(all="ignore"),
    ):
        yield Call(budget, advance)
