"""Putting queries to Z3, within the bounds on one query, on one search and on the whole call."""

import json
import os
import re
import subprocess
import sys
import threading
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import count, product
from typing import Any, cast

import sympy

from lattice_am.laws.proving import budget, worker
from lattice_am.laws.proving.polynomials import UndecidedError

#: Z3's units of work for one query, and for one search, at an effort of 1.
QUERY_WORK, SEARCH_WORK = 400_000, 30_000_000
#: A query that is still running after this long has escaped the count of its steps.
STALLED_SECONDS = 10
# What a search is charged besides: for setting up a query, and for one that is left unanswered.
_SETUP_WORK, _FAILURE_WORK = 1500, 3_000_000
# The first is complete but chokes on many unknowns, where the second often does not. The second's
# Gröbner bases are where it would escape the count most often.
_TACTICS: dict[str, dict[str, Any]] = {"qfnra-nlsat": {}, "smt": {"arith.nl.grobner": False}}
_searches, _of_thread = count(), threading.local()


class _Process:
    """A running `worker`. It ends with the thread that uses it."""

    def __init__(self) -> None:
        self._child = child = subprocess.Popen(
            [sys.executable, "-P", worker.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self._owner, self._is_ready = os.getpid(), False
        self._end = weakref.finalize(self, _end, child, self._owner)

    @property
    def is_usable(self) -> bool:
        return self._owner == os.getpid() and self._end.alive and self._child.poll() is None

    def answer(self, query: Mapping[str, Any]) -> Any:
        """Return the answer to a query, or `None` if the process ends before it gives one."""
        requests, answers = cast(Any, (self._child.stdin, self._child.stdout))
        line = b""
        try:
            self._is_ready = self._is_ready or bool(answers.readline())
            if not self._is_ready:
                raise ImportError(f"Z3 does not start; try: {sys.executable} -c 'import z3'")
            requests.write(json.dumps(query).encode() + b"\n")
            requests.flush()
            line = answers.readline()
        finally:
            if not line:
                self._end()
        return json.loads(line) if line else None


def _end(child: "subprocess.Popen[bytes]", owner: int) -> None:
    if owner == os.getpid():
        with suppress(BrokenPipeError), child:
            child.kill()


@lru_cache(maxsize=2**14)
def unknowns_in(fact: str) -> frozenset[str]:
    """Return the names of the unknowns in a fact."""
    return frozenset(re.findall(r"x\d+", fact))


def asserted(facts: Sequence[str]) -> str:
    """Return the commands that declare the unknowns of some facts, and assert those."""
    names = sorted(frozenset().union(*map(unknowns_in, facts)), key=lambda name: int(name[1:]))
    declarations = "".join(f"(declare-const {name} Real)" for name in names)
    return f"{declarations}(assert (and true {' '.join(facts)}))"


class Solver:
    """Answers the queries of one search. Those about real numbers are lists of facts in SMT-LIB."""

    def __init__(self) -> None:
        self._budget, self._number, self._work = budget.current(), next(_searches), 0
        # To Z3 a limit of 0 is none, and it takes none above 32 bits.
        self._most = min(max(16, round(QUERY_WORK * self._budget.effort)), 2**31)
        self._efforts = list(product((self._most // 16, self._most), _TACTICS))

    @property
    def is_spent(self) -> bool:
        """Whether the search has had all the work that it may."""
        return self._work > SEARCH_WORK * self._budget.effort or self._budget.is_spent

    def charge(self, work: int) -> None:
        """Count work that is about to be done; raise `UndecidedError` if there is none left."""
        if self.is_spent:
            self._budget.fall_short()
            raise UndecidedError
        self._count(work)

    def _count(self, work: int) -> None:
        self._work += work
        self._budget.charge(work)

    def impossible(self, *queries: Sequence[str]) -> int | None:
        """Return the position of a query whose facts contradict each other, if one is found."""
        undecided = dict(enumerate(queries))
        for effort in self._efforts:
            for position, facts in list(undecided.items()):
                status, _ = self._on_reals(facts, *effort)
                if status == "unsat":
                    return position
                if status == "sat":
                    del undecided[position]
        return None

    def quickly(self, text: str) -> str:
        """Return "sat" or "unsat" if a little work shows that of some assertions about reals."""
        with suppress(UndecidedError):
            for tactic, options in _TACTICS.items():
                status, _ = self.check(text, options | {"rlimit": self._most // 16}, tactic)
                if status != "unknown":
                    return status
        return "unknown"

    def model(self, facts: Sequence[str], wanted: Sequence[str]) -> list[Any] | None:
        """Return values of some unknowns with which the facts hold, or `None` if Z3 finds none."""
        for work, tactic in self._efforts:
            status, values = self._on_reals(facts, work, tactic, wanted)
            if status != "unknown":
                break
        return [_read(values[name]) for name in wanted] if status == "sat" else None

    def _on_reals(
        self, facts: Sequence[str], work: int, tactic: str, wanted: Sequence[str] = ()
    ) -> tuple[str, Any]:
        options = {"rlimit": work, **_TACTICS[tactic]}
        status, values = self.check(asserted(facts), options, tactic, wanted)
        if status == "unknown" and work == self._most:
            self._count(round(_FAILURE_WORK * self._budget.effort))
            self._budget.fall_short()
        return status, values

    def check(
        self, text: str, options: Mapping[str, Any], tactic: str = "", wanted: Sequence[str] = ()
    ) -> tuple[str, Any]:
        """Return "sat", "unsat" or "unknown" for some assertions, and the values wanted."""
        self.charge(_SETUP_WORK)
        if not (hasattr(_of_thread, "process") and _of_thread.process.is_usable):
            _of_thread.process = _Process()
        patience = max(1, self._budget.effort)
        query = {"search": self._number, "seconds": STALLED_SECONDS * patience, "text": text}
        answer = _of_thread.process.answer(
            query | {"tactic": tactic, "options": options, "wanted": wanted}
        )
        if answer is None:
            self._count(round(4 * SEARCH_WORK * patience))
            self._budget.fall_short()
            return "unknown", {}
        if "error" in answer:
            raise RuntimeError(f"Z3 cannot read a query: {answer['error']}")
        self._count(answer["work"])
        return answer["status"], answer["values"]


def _read(value: str | list[int]) -> Any:
    if isinstance(value, str):
        return Fraction(value)
    rank, *coefficients = value
    return sympy.Poly(coefficients, sympy.Symbol("x")).real_roots(multiple=False)[rank - 1][0]
