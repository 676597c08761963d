"""Laws about single elements, tried on the compiled operators for many elements at once."""

import itertools
import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from lattice_am.algebra import Lattice
from lattice_am.algebra.axioms import first_failure
from lattice_am.algebra.screen import breakpoints
from lattice_am.arrays import Array, Mask
from lattice_am.lattice.base import bounds_and_sample
from lattice_am.laws import drawing
from lattice_am.laws.law import Law
from lattice_am.laws.search import Search, simplified

#: Gives points of [0, 1] at and beside which a law is tried too.
Special: TypeAlias = Callable[[], Sequence[float]]

_GRID_CASES, _CASES_AT_BREAKPOINTS, _ENUMERATED_CASES = 2**16, 2**19, 2**22
NUDGE = 2.0**-20


@dataclass(frozen=True)
class ForAll:
    """That a broadcasting predicate holds for all elements.

    Attributes:
        predicate: Takes an array for each variable, in order.
        domains: The lattice of each variable.
        special: Gives the special points.
        is_nested: Whether it feeds one operator's result to another. Rounding can then carry a
            value across a jump, so a failure at special points counts only if it persists nearby.
        is_exact: Tells, once it has been tried, whether it made no floats of its own.
        tests: Tells which cases meet its premises. A sample counts only those.
    """

    predicate: Callable[..., Mask]
    domains: Mapping[str, Lattice]
    special: Special = tuple
    is_nested: bool = False
    is_exact: Callable[[], bool] = lambda: True
    tests: Callable[..., Any] = lambda *_: True

    def law(self, name: str, statement: str, inapplicable: str | None = None) -> Law:
        """Return it as a law, which has no proof yet."""
        reasons = (inapplicable, *map(drawing.cannot_draw, self.domains.values()))
        return Law(name, statement, self._holds, self._search, next(filter(None, reasons), None))

    def _holds(self, /, **case: Any) -> Mask:
        if case.keys() != self.domains.keys():
            names = ", ".join(self.domains) or "nothing"
            raise TypeError(f"a case of this law has values for {names}")
        return self.predicate(*(np.asarray(case[name]) for name in self.domains))

    def _search(self, seed: int, examples: int, share: float) -> Search:
        return simplified(self._holds, self._enumerate() or self._sample(seed, examples, share))

    def _enumerate(self) -> Search | None:
        """Try every tuple of elements, if they can be listed and are not too many."""
        pools: dict[str, Any] = {k: lattice.elements() for k, lattice in self.domains.items()}
        if any(pool is None for pool in pools.values()) or _count(pools) > _ENUMERATED_CASES:
            return None
        failure = first_failure(self.predicate, pools)
        # Floats are compared with a tolerance, and so even a test of every case is only a test.
        is_exact = self.is_exact() and all(pool.dtype.kind != "f" for pool in pools.values())
        return Search(_count(pools), failure, is_exact, "cases" if is_exact else "cases, in floats")

    def _sample(self, seed: int, examples: int, share: float) -> Search:
        """Try some drawn tuples, every tuple of a sample, and every tuple of the special points."""
        domains, special, tested = self.domains, self.special(), []

        def tried(holds: Callable[..., Mask], *columns: Array) -> Mask:
            tested.append(int(np.broadcast_to(self.tests(*columns), len(columns[0])).sum()))
            return holds(*columns)

        holds, choose = partial(tried, self.predicate), random.Random(int(seed)).randrange
        drawn = {k: drawing.array(choose, v, examples, is_mixed=True) for k, v in domains.items()}
        if (failing := np.flatnonzero(~np.asarray(holds(*drawn.values())))).size:
            return Search(examples, {name: column[failing[0]] for name, column in drawn.items()})
        side = min(4096, round((share * _GRID_CASES) ** (1 / len(domains))))
        grid = {name: bounds_and_sample(lattice, side, seed) for name, lattice in domains.items()}
        if (failure := first_failure(holds, grid)) is None and special:
            near = np.r_[0.0, 1.0, breakpoints.around(special)]
            side = int((share * _CASES_AT_BREAKPOINTS) ** (1 / len(domains)))
            grid = dict.fromkeys(domains, np.random.default_rng(seed).permutation(near)[:side])
            test = partial(tried, self._holds_nearby) if self.is_nested else holds
            failure = first_failure(test, grid)
        return Search(sum(tested), failure)

    def _holds_nearby(self, *columns: Array) -> Mask:
        found = np.array(self.predicate(*columns))
        for steps in itertools.product((-NUDGE, NUDGE), repeat=len(columns)):
            if (failing := np.flatnonzero(~found)).size:
                moved = (x[failing] + step for x, step in zip(columns, steps, strict=True))
                found[failing] = self.predicate(*(x.clip(0, 1) for x in moved))
        return found


def _count(pools: Mapping[str, Array]) -> int:
    return math.prod(map(len, pools.values()))
