"""Every memory keeps the contract, and each of its laws catches a memory that breaks it."""

import numpy as np
import pytest

import lattice_am as la
from lattice_am import laws
from lattice_am.laws.contract import CLAIMS, CONTRACT, contract
from lattice_am.topology import Adjacency
from tests.effort import SEARCH
from tests.laws.test_claims import MUTANTS as BROKEN_PARTS


def mutant(step=lambda data, cues: cues, **members):
    def learn(self, data):
        return lambda cues: step(data, cues)

    return type("Broken", (la.Memory,), {"learn": learn} | members)()


def overwriting(self, cues, **options):
    result = la.Memory.recall(self, cues, **options)
    cues[...] = 0
    return result


def unseeded(self, data):
    gain = np.random.default_rng().random()
    return lambda cues: gain * cues


def shortened(self, cue, **options):
    return la.Memory.trace(self, cue, steps=0)


def mean(data, cues):
    return cues * 0 + data.Y.mean(axis=0)


MUTANTS = {
    "batches": lambda: mutant(lambda data, cues: cues / cues.max()),
    "partial_fit": lambda: mutant(mean, partial_fit=la.Memory.fit),
    "unknown elements": lambda: mutant(recall=lambda m, c, known: la.Memory.recall(m, c)),
    "inputs untouched": lambda: mutant(recall=overwriting),
    "trace": lambda: mutant(mean, trace=shortened),
    "targets": lambda: mutant(takes_targets=True),
    "saving": lambda: mutant(learn=unseeded),
    "perfect storage": lambda: mutant(mean, claims=("perfect storage",)),
    "perfect recall": lambda: mutant(mean, takes_targets=True, claims=("perfect recall",)),
    "idempotence": lambda: mutant(lambda data, cues: cues / 2, claims=("idempotence",)),
    "monotone recall": lambda: mutant(lambda data, cues: 1 - cues, claims=("monotone recall",)),
}


@pytest.mark.parametrize("name", MUTANTS)
def test_a_mutant_fails_its_law_with_a_counterexample_that_replays(name):
    memory = MUTANTS[name]()
    result = next(law for law in contract(memory) if law.name == name).run(seed=0, examples=10)
    assert (result.status, result.detail) == ("failed", "")
    assert not laws.holds(name, memory, **eval(repr(result.counterexample)))


class FirstMask(la.memories.Rule):
    def step(self, states, known):
        return states if known is None else states * known[0]


def dropping_targets(self, X, Y=None):
    return la.Memory.partial_fit(self, X, None if Y is None else np.zeros_like(Y))


def last_three(data, cues):
    X = data.X[-3:]
    return X[np.abs(cues[:, None] - X).sum(axis=2).argmin(axis=1)]


@pytest.mark.parametrize(
    ("name", "memory"),
    [
        ("batches", mutant(learn=lambda _, data: FirstMask(data))),
        ("batches", mutant(lambda data, cues: {"f": cues}[data.patterns.dtype.kind])),
        ("partial_fit", mutant(mean, takes_targets=True, partial_fit=dropping_targets)),
        ("partial_fit", mutant(lambda data, cues: cues * data.X[1])),
        ("perfect storage", mutant(last_three, claims=("perfect storage",))),
        ("batches", mutant(lambda data, cues: cues / cues.max(axis=1, keepdims=True))),
        ("batches", mutant(lambda data, cues: cues * (len(np.unique(cues, axis=0)) == len(cues)))),
    ],
    ids=["masks", "levels", "targets", "one pattern", "many patterns", "a black cue", "a tie"],
)
def test_a_fault_that_only_some_calls_show_is_found(name, memory):
    law = next(law for law in contract(memory) if law.name == name)
    assert law.run(seed=0, examples=40).status == "failed"


def test_a_memory_may_refuse_patterns_that_repeat():
    def learn(self, data):
        if len(np.unique(data.X, axis=0)) < len(data.X):
            raise ValueError("a pattern is stored twice")
        return lambda cues: cues

    assert laws.check(mutant(learn=learn), examples=10).ok


def test_a_memory_is_checked_by_its_class_or_its_name():
    for subject in (la.MedianMemory, "median", "median:aggregate=mid"):
        assert laws.check(subject, examples=1)["shifted patterns"]


def test_every_law_has_a_mutant():
    assert MUTANTS.keys() | BROKEN_PARTS.keys() == {law.name for law in (*CONTRACT, *CLAIMS)}


def test_a_memory_that_cannot_run_fails():
    def fail(*_, **__):
        raise RuntimeError("out of order")

    report = laws.check(mutant(fit=fail, recall=fail), examples=2)
    assert {result.status for result in report.results} == {"failed"}
    assert "out of order" in report["batches"].detail


@pytest.mark.parametrize(
    "make",
    [
        *(lambda name=name: la.memories.get(name) for name in la.memories.names()),
        lambda: la.ImplicativeMemory("minimum", "window:3", dual=True),
        lambda: la.ImplicativeMemory(topology=Adjacency(np.tri(5))),
        lambda: la.LatticeMemory.from_weights([[0.5, 0.25, 1.0]], "minimum"),
        lambda: la.LatticeMemory(la.algebra.Gaines(la.algebra.MarginalRGB())),
        lambda: mutant(claims=("perfect storage", "idempotence", "monotone recall")),
    ],
    ids=lambda make: repr(make())[:50],
)
def test_a_sound_memory_keeps_the_contract(make):
    results = [law.run(seed=0, examples=4 * SEARCH) for law in contract(make())]
    assert [result for result in results if result.status == "failed"] == []
    assert sum(result.status == "held" for result in results) >= len(CONTRACT) - 2
