"""Each memory keeps the theorems that it claims, and each catches a memory that is broken."""

import numpy as np
import pytest

import lattice_am as la
from lattice_am.laws.contract import contract
from lattice_am.memories import kernel, median, subspace
from lattice_am.memories.hopfield import learning, updates
from lattice_am.memories.similarity import measures, separations
from lattice_am.memories.similarity.memory import SimilarityRule
from lattice_am.memories.span import orthonormal_basis
from lattice_am.rules import base as rule
from tests.effort import SEARCH

softmax = separations.softmax


def hard(scores, _):
    return np.eye(scores.shape[1])[scores.argmax(axis=1)]


def worst(rule, cues, stored, known):
    return rule._targets[rule._measure(cues, stored, known).argmin(axis=1)]


def rolled(W, states, alphabet):
    return np.roll(states, 1, axis=1)


#: For each theorem: a memory that claims it, and the part of that memory to replace.
MUTANTS = {
    "best score": ("theta", SimilarityRule, "_recall", worst),
    "half the gap": ("similarity", measures.MEASURES, "l1", measures.dot),
    "convex mix": (
        "similarity:separation=power",
        separations.MIXING,
        "power",
        lambda scores, beta: softmax(-scores, beta),
    ),
    "exponential approach": (
        "modern-hopfield",
        separations.MIXING,
        "softmax",
        lambda scores, beta: softmax(scores, beta / 2),
    ),
    "log-sum-exp energy": (
        "similarity:similarity=dot,separation=softmax",
        measures.MEASURES,
        "dot",
        lambda *arguments: -measures.dot(*arguments),
    ),
    "exact retrieval": ("sparse-hopfield", separations.MIXING, "sparsemax", hard),
    "exponential capacity": (
        "exponential-correlation",
        separations.MIXING,
        "softmax",
        lambda scores, beta: softmax(scores, beta / 9),
    ),
    "storage of levels": ("hopfield", learning.RULES, "projection", learning.hebb),
    "quadratic energy": ("hopfield", updates.SCHEDULES, "auto", lambda W, q, a: np.ones_like(q)),
    "cycles of two": ("hopfield:schedule=synchronous", updates.SCHEDULES, "synchronous", rolled),
    "fixed span": (
        "subspace",
        subspace,
        "orthonormal_basis",
        lambda X, _: orthonormal_basis(X[1:]),
    ),
    "orthogonal projection": (
        "subspace:loss=squared",
        subspace.LOSSES,
        "squared",
        subspace.LOSSES["tukey"],
    ),
    "intact kernels": ("kernel", kernel, "find_kernel", lambda *_: [(0, 1.0)]),
    "shifted patterns": ("median", median.AGGREGATES, "median", lambda terms: terms.mean(axis=-1)),
}


def run(spec, name):
    law = next(law for law in contract(la.memories.get(spec)) if law.name == name)
    return law.run(seed=0, examples=20 * SEARCH)


@pytest.mark.parametrize("name", MUTANTS)
def test_a_theorem_holds_until_a_part_of_its_memory_is_broken(name, monkeypatch):
    spec, owner, part, broken = MUTANTS[name]
    assert run(spec, name).status == "held"
    # A broken memory may never settle, and the usual limit on its steps takes seconds to reach.
    monkeypatch.setattr(rule, "STEP_LIMIT", 100)
    (monkeypatch.setitem if isinstance(owner, dict) else monkeypatch.setattr)(owner, part, broken)
    result = run(spec, name)
    assert (result.status, result.detail) == ("failed", "")


@pytest.mark.parametrize(
    "spec",
    [
        *(f"similarity:similarity={name}" for name in measures.MEASURES),
        "similarity:similarity=hamming,separation=sparsemax",
        "similarity:similarity=cosine,separation=power,beta=3",
        "hopfield:rule=hebb,code=bipolar,schedule=asynchronous",
        "hopfield:rule=storkey,levels=4",
        "hopfield:schedule=synchronous",
        "hopfield:code=complex,levels=12",
        "subspace:loss=huber",
        "median:aggregate=mid",
    ],
)
def test_other_parameters_keep_the_contract_and_their_theorems(spec):
    results = [law.run(seed=0, examples=4 * SEARCH) for law in contract(la.memories.get(spec))]
    assert [result for result in results if result.status != "held"] == []
