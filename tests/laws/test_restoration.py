"""The laws of `restore` hold for every cue on small chains, and each catches a mutant."""

import itertools

import numpy as np
import pytest

import lattice_am as la
from lattice_am import algebra, laws
from lattice_am.laws.theorems import theorem_laws
from lattice_am.laws.theorems.setting import Setting
from tests.algebras import NON_COMMUTATIVE, OTHERS

CHAIN = algebra.LukasiewiczChain(5)
true_restore = la.LatticeMemory.restore


def halfway_to_the_cue(self, cues, **options):
    return (true_restore(self, cues, **options) + np.asarray(cues)) // 2


def nearest_stored(self, cues, **_):
    return self.patterns_[(self.patterns_ != cues).sum(axis=1).argmin()]


def first_of_the_batch(self, cues, **options):
    results = true_restore(self, cues, **options)
    return results if results.ndim == 1 else results[[0] * len(results)]


def always_dense(self, cues, **_):
    return true_restore(self, cues, noise="dense")


def always_impulse(self, cues, **_):
    return true_restore(self, cues, noise="impulse")


def least_above(self, cues, **_):
    return self.recall(cues)


MUTANTS = {
    "dense restoration does no harm": least_above,
    "restoration gives a fixed point": halfway_to_the_cue,
    "restoration keeps fixed points": nearest_stored,
    "restoration is repeatable": first_of_the_batch,
    "restoration changes the fewest": always_dense,
    "restoration is no worse than recall": always_impulse,
}


def laws_of(memory):
    setting = Setting(memory.get_algebra(), memory.dual, memory)
    return {law.name: law for law in theorem_laws(setting) if "restoration" in law.name}


def test_every_law_has_a_mutant():
    assert laws_of(la.LatticeMemory(CHAIN)).keys() == MUTANTS.keys()


@pytest.mark.parametrize("name", MUTANTS)
def test_a_mutant_fails_its_law_with_a_counterexample_that_can_be_pasted(name):
    chain = "lukasiewicz" if "dense" in name else CHAIN
    mutant = type("Broken", (la.LatticeMemory,), {"restore": MUTANTS[name]})(chain)
    result = laws_of(mutant)[name].run(seed=0, examples=300)
    assert (result.status, result.detail) == ("failed", "")
    case = eval(repr(result.counterexample))
    assert not laws.holds(name, mutant, **case)
    assert laws.holds(name, la.LatticeMemory(chain), **case)


@pytest.mark.parametrize(
    "memory",
    [
        la.LatticeMemory(algebra.LukasiewiczChain(4), threshold=True),
        la.LatticeMemory(algebra.LukasiewiczChain(4), threshold=False, dual=True),
        la.LatticeMemory(NON_COMMUTATIVE, threshold=False),
    ],
    ids=["threshold", "dual", "non-commutative"],
)
def test_every_cue_is_restored_to_a_fixed_point_with_the_fewest_changes(memory):
    X, checks = np.array([[0, 3, 1, 2], [2, 1, 1, 3], [1, 0, 3, 3]]), laws_of(memory)
    for x in itertools.product(range(4), repeat=4):
        assert checks["restoration changes the fewest"].holds(X=X, x=x), x
        case = {"X": X, "x": x, "topology": None, "noise": "impulse"}
        assert checks["restoration gives a fixed point"].holds(**case), x


@pytest.mark.parametrize(
    ("name", "reason"),
    [("diamond", "the lattice is no chain"), ("kleene-dienes", "no left unit")],
)
def test_the_laws_say_why_they_do_not_apply(name, reason):
    results = [law.run(0, 1) for law in laws_of(la.LatticeMemory(OTHERS[name])).values()]
    assert {(r.status, r.detail) for r in results} == {("not applicable", reason)}


@pytest.mark.parametrize("dual", [False, True])
def test_no_harm_is_claimed_exactly_where_the_product_is_convex(dual):
    convex = {"lukasiewicz", "product", "max-plus", "max-times", "frank:2", "einstein"}
    for spec in [*convex, "minimum", "frank:0.5", "yager:2", "nilpotent-minimum"]:
        result = laws_of(la.LatticeMemory(spec, dual=dual))["dense restoration does no harm"].run(
            0, 5
        )
        assert result.status == ("held" if spec in convex else "not applicable"), spec
