"""Each deliberately broken subject is caught by the right law, and each law catches one."""

import dataclasses
from fractions import Fraction

import numpy as np
import pytest

import lattice_am as la
from lattice_am import algebra, laws, specs, tnorms
from lattice_am.laws.checking import _laws
from lattice_am.tnorms import implications
from lattice_am.tnorms.implications import Implication
from lattice_am.tnorms.negations import Negation

UNIT = algebra.UnitInterval()


def lattice(**changes):
    members = {"bottom": 0, "top": 3, "join": np.maximum, "meet": np.minimum} | changes
    members = {k: staticmethod(v) if callable(v) else v for k, v in members.items()}
    return type("Broken", (algebra.Lattice,), members | {"elements": lambda _: np.arange(4)})()


def adjunction(dilate=lambda x: x / 2, erode=lambda y: np.minimum(1, 2 * y)):
    return algebra.Adjunction(dilate, erode, UNIT, UNIT)


def memory(base=la.ImplicativeMemory, **methods):
    return type("Broken", (base,), methods)()


def recalling(change, when=lambda self, cues, options: True, base=la.ImplicativeMemory):
    """Return a memory whose recall is changed, as floats, when a condition holds."""

    def recall(self, cues, **options):
        result = base.recall(self, cues, **options)
        if not when(self, cues, options):
            return result
        return UNIT.encoding.convert(
            change(UNIT.encoding.convert(result, np.dtype(float))), result.dtype
        )

    return memory(base, recall=recall)


def without_diagonal(self, cues, **_):
    W = self.weights()
    W[np.diag_indices(min(W.shape))] = 0
    return la.LatticeMemory.from_weights(W, "lukasiewicz", self.threshold_).recall(cues)


def ending_early(self, cues, steps=None, **options):
    return la.ImplicativeMemory.recall(self, cues, steps=1, **options)


def field_tracing(change):
    def trace(self, cue, **options):
        true = la.PotentialFieldMemory.trace(self, cue, **options)
        states = change(true.states)
        return dataclasses.replace(true, states=states, energy=self.energy(np.array(states)))

    return memory(la.PotentialFieldMemory, trace=trace)


class WrongLeftResidual(algebra.Gaines):
    def left_residual(self, w, b):
        return super().residual(b, w)


def halved(values):
    return values / 2


def function(f, residuum=None):
    return tnorms.from_function(f, residuum)


MUTANTS = [
    ("lattice commutativity", lambda: lattice(join=lambda a, b: a + 0 * b)),
    ("lattice associativity", lambda: lattice(join=lambda a, b: (a + b + 1) // 2)),
    ("absorption", lambda: lattice(meet=np.maximum)),
    ("order", lambda: lattice(leq=np.less)),
    ("bounds", lambda: lattice(top=2)),
    ("total order", lambda: lattice(join=np.bitwise_or, meet=np.bitwise_and, is_chain=True)),
    ("involution", lambda: lattice(negate=lambda a: a)),
    ("closure", lambda: "a + b - 1"),
    ("unit", lambda: "a*b/2"),
    ("unit", lambda: "min(a, b)^2"),
    ("commutativity", lambda: "a*b*(1 + (1-a)*(1-b)*a)"),
    ("monotonicity", lambda: "0 if 0.4 < max(a, b) < 0.6 else a*b"),
    ("associativity", lambda: "a*b*(1+(1-a)*(1-b))"),
    ("associativity", lambda: "(a*b + min(a, b))/2"),
    ("left-continuity", lambda: "drastic"),
    ("left-continuity", lambda: "min(a, b) if a + b >= 1 else 0"),
    ("left-continuity", lambda: "0 if max(a, b) < 0.3 else min(a, b)"),
    ("adjunction (residual not too small)", lambda: function(lambda a, b: a * b, lambda a, b: b)),
    (
        "adjunction (residual not too large)",
        lambda: function(lambda a, b: a * b, lambda a, b: 1 - a + b),
    ),
    ("generator", lambda: "generator:1 - t if t > 0.5 else 2 - t"),
    ("keeping the bottom", lambda: "conjunction:a * (1 + b) / 2"),
    ("monotonicity in the second operand", lambda: "conjunction:4 * a * b * (1 - b)"),
    ("left-continuity in the second operand", lambda: "conjunction:a if b >= 0.5 else 0"),
    ("left residual", WrongLeftResidual),
    ("adjunction", lambda: adjunction(erode=halved)),
    ("dilation keeps joins", lambda: adjunction(dilate=lambda x: (1 + x) / 2)),
    ("erosion keeps meets", lambda: adjunction(erode=lambda y: 4 * y * (1 - y))),
    ("opening is idempotent", lambda: adjunction(erode=lambda y: y)),
    ("closing is idempotent", lambda: adjunction(dilate=np.sqrt)),
    ("falls with the antecedent", lambda: implications.ql_implication("minimum")),
    ("rises with the consequent", lambda: Implication("equivalence", lambda a, b: 1 - abs(a - b))),
    ("classical corners", lambda: Implication("Mamdani", np.minimum)),
    ("negation reverses order", lambda: Negation("identity", lambda a: a)),
    ("negation is an involution", lambda: Negation("square", lambda a: 1 - a * a)),
    ("inclusion", lambda: "max(a, b) if 0 < min(a, b) and max(a, b) < 0.6 else a*b"),
    (
        "optimal recording",
        lambda: memory(weights=lambda self, d: la.ImplicativeMemory.weights(self, d) // 2),
    ),
    ("perfect storage", lambda: memory(recall=without_diagonal)),
    ("one step", lambda: recalling(np.sqrt)),
    ("recall without the matrix", lambda: recalling(halved, lambda m, cues, _: np.size(cues) > 99)),
    ("convergence", lambda: memory(recall=ending_early)),
    ("single step", lambda: recalling(halved, lambda m, cues, options: "steps" in options)),
    ("noise ordering", lambda: recalling(np.sqrt, lambda m, *_: m.topology == "band:3")),
    ("duality", lambda: recalling(halved, lambda m, *_: m.dual)),
    ("isomorphism", lambda: recalling(np.sqrt, lambda m, *_: m.threshold is False)),
    ("projection", lambda: recalling(halved, base=la.ProjectionMemory)),
    ("descent", lambda: field_tracing(lambda states: states[::-1])),
    ("attractors", lambda: field_tracing(lambda states: states[:1])),
]


@pytest.mark.parametrize(("name", "make"), MUTANTS)
def test_a_mutant_fails_its_law_with_a_counterexample_that_can_be_pasted(name, make):
    subject = make()
    subject = specs.get_declared(subject) if isinstance(subject, str) else subject
    result = next(law for law in _laws(subject) if law.name == name).run(seed=0, examples=200)
    assert (result.status, result.detail) == ("failed", "")
    assert not laws.holds(
        name, subject, **eval(repr(result.counterexample), {"np": np, "Fraction": Fraction})
    )


def test_every_law_has_a_mutant():
    subjects = (
        la.get_algebra("product"),
        la.get_algebra("uninorm"),
        la.get_algebra("generator:1 - t"),
        adjunction(),
        implications.get("weber"),
        tnorms.negations.standard,
    )
    names = {law.name for subject in subjects for law in _laws(subject)}
    # The laws of restoration have their mutants in a file of their own.
    assert {name for name in names if "restoration" not in name} == dict(MUTANTS).keys()


def test_a_plausible_formula_fails_associativity_alone():
    t = tnorms.from_formula("a*b*(1+(1-a)*(1-b))")
    assert [failure.law for failure in laws.check(t).failures] == ["associativity"]
    assert sorted([t(t(0.25, 0.5), 0.5), t(0.25, t(0.5, 0.5))]) == pytest.approx(
        [0.118408, 0.121521], abs=1e-6
    )


def test_a_slip_in_a_narrow_summand_is_found():
    report = laws.check(tnorms.ordinal_sum((0.4, 0.45, "a*b*(1+(1-a)*(1-b))")), examples=3)
    assert report["associativity, in summand 1"].status == "failed"


def test_a_whole_check_of_a_broken_memory_finds_it():
    assert "perfect storage" in {
        f.law for f in laws.check(memory(recall=without_diagonal), examples=5).failures
    }


def test_matrices_that_do_not_ascend_are_no_counterexample_to_inclusion():
    greater, identity = [[1.0, 1.0], [1.0, 1.0]], [[1.0, 0.0], [0.0, 1.0]]
    assert laws.holds("inclusion", "minimum", U=greater, V=identity, W=identity, x=[0.0, 1.0])
