"""Every call ends, shows that it is working, and can be interrupted."""

import itertools
import os
import threading
from contextlib import contextmanager

import pytest

from lattice_am import laws, tnorms
from lattice_am.kernels import progress
from lattice_am.laws.proving import budget, solver

# That a prime of 39 digits has factors.
ENDLESS = (
    "(declare-const x (_ BitVec 160)) (declare-const y (_ BitVec 160))"
    f"(assert (= (bvmul x y) (_ bv{2**127 - 1} 160)))"
    f"(assert (and (bvult (_ bv1 160) x) (bvule x y) (bvult y (_ bv{2**80} 160))))"
)
DOMINATES = "U(T(a, b), T(c, d)) >= T(U(a, c), U(b, d))"


@pytest.fixture
def budgets(monkeypatch):
    """The budgets of the calls that a test makes."""
    made, make = [], budget.Budget.__init__
    monkeypatch.setattr(
        budget.Budget, "__init__", lambda self, *given: made.append(self) or make(self, *given)
    )
    return made


def test_more_effort_proves_what_less_only_samples_whatever_was_asked_before():
    results = [
        laws.decide(DOMINATES, T="lukasiewicz", U="product", effort=e) for e in (1e-3, 1) * 2
    ]
    assert [result.method for result in results] == ["sampled", "proved"] * 2
    assert "`effort` raises" in results[0].detail == results[2].detail


def test_the_bound_is_on_the_whole_call_and_counts_what_is_remembered(monkeypatch, budgets):
    assert laws.classify("nilpotent-minimum")["involutive"].method == "proved"
    monkeypatch.setattr(budget, "CALL_WORK", budgets[0].spent // 10)
    assert laws.classify("nilpotent-minimum")["involutive"].method == "sampled"
    assert budgets[-1].spent < 2 * budget.CALL_WORK


def test_a_family_with_two_parameters_under_a_logarithm_is_proved():
    ranges = {"p": (0.1, 5), "q": (0.5, 4)}
    family = tnorms.family("two", generator="(log((p + (1 - p)*t) / t))^q", params=ranges)
    assert {r.method for r in laws.check(family, theorems=False, sample=False)} == {"proved"}


def test_a_query_that_escapes_the_count_of_steps_is_ended(monkeypatch):
    monkeypatch.setattr(solver, "STALLED_SECONDS", 0.2)
    stalled = solver.Solver()
    assert (stalled.check(ENDLESS, {})[0], stalled.is_spent) == ("unknown", True)
    monkeypatch.undo()
    assert solver.Solver().impossible(["(< x0 x0)"]) == 0


@pytest.mark.parametrize("period", [1, 7, 40])
def test_whichever_queries_stall_a_verdict_is_the_same_or_is_sampled(monkeypatch, period):
    answer, turns = solver._Process.answer, itertools.count(1)
    monkeypatch.setattr(
        solver._Process, "answer", lambda *query: answer(*query) if next(turns) % period else None
    )
    # An effort of its own keeps these results apart from those that other tests remember.
    effort = 1 + period / 1000
    for statement, truth in (("T(a, b) <= a * b", True), ("T(a, b) <= a * b * 0.999", False)):
        result = laws.decide(statement, "einstein", effort=effort, examples=2)
        assert bool(result) == truth
        assert result.method != "sampled" or "bound on work" in result.detail


def test_without_a_proof_the_drastic_end_of_a_family_is_still_not_held_to_a_residuum():
    family = laws.over_ranges("sugeno-weber", {"p": (-1, 0)})
    report = laws.check(family, theorems=False, effort=1e-5, examples=2)
    assert (report.ok, report["left-continuity"].method) == (True, "sampled"), report


@pytest.mark.skipif(os.name != "posix", reason="it forks")
def test_z3_serves_a_script_its_threads_and_its_forks_and_ends_with_each(python):
    code = """
        import os, threading, warnings
        from lattice_am.laws.proving import solver
        children = []
        def ask():
            print(solver.Solver().impossible(["true"], ["false"]), flush=True)
            children.append(solver._of_thread.process._child)
        ask()
        thread = threading.Thread(target=ask)
        thread.start(), thread.join()
        warnings.simplefilter("ignore", DeprecationWarning)
        if not os.fork():
            ask()
            raise SystemExit
        os.wait(), ask()
        print([child.poll() is None for child in children], children[0].pid)
    """
    *answers, last = python(code).splitlines()
    are_running, _, process = last.rpartition(" ")
    assert (answers, are_running) == (["1"] * 4, "[True, False, True]")
    with pytest.raises(ProcessLookupError):
        os.kill(int(process), 0)


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_is_raised_while_z3_works(python):
    code = f"""
        import os, signal, threading
        from lattice_am.laws.proving.solver import Solver
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Solver().impossible(["false"])
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            print(Solver().check({ENDLESS!r}, {{}}))
        except KeyboardInterrupt:
            print("interrupted", Solver().impossible(["true"], ["false"]))
    """
    assert python(code).split() == ["interrupted", "1"]


def test_threads_prove_at_once():
    found = {}

    def ask(k):
        found[k] = laws.decide(f"T(a, b) <= a - {k} / 97", "minimum").method

    threads = [threading.Thread(target=ask, args=(k,)) for k in (-1, 1, -2)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert found == {-1: "proved", 1: "refuted", -2: "proved"}


def test_a_call_shows_its_progress_unless_it_is_told_not_to(monkeypatch):
    seen = []

    @contextmanager
    def bar(label, total):
        yield lambda amount: seen.append(amount)

    monkeypatch.setattr(progress, "bar", bar)
    laws.decide("T(a, b) <= a + 1 / 89", "minimum", progress=False)
    assert not seen
    laws.decide("T(a, b) <= a + 1 / 83", "minimum")
    assert {0, 1} <= set(seen)
