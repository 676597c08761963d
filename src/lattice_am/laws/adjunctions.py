"""The laws of an adjunction: the equivalence that defines it, and its consequences."""

from dataclasses import replace
from typing import Any

from lattice_am.algebra import Adjunction, Algebra
from lattice_am.algebra.axioms import Comparison, Proposition, law
from lattice_am.arrays import Array, Mask

# The variables x and y of an adjunction range over its source and its target.
EQUIVALENCE: list[Proposition] = []
CONSEQUENCES: list[Proposition] = []


@law(EQUIVALENCE, "adjunction", "δ(x) ≤ y exactly when x ≤ ε(y)")
def _equivalence(pair: Adjunction, x: Array, y: Array) -> Mask:
    dilated, eroded = pair.dilate(x), pair.erode(y)
    forward = ~pair.target.leq(dilated, y) | Comparison(pair.source).leq(x, eroded)
    return forward & (~pair.source.leq(x, eroded) | Comparison(pair.target).leq(dilated, y))


@law(CONSEQUENCES, "dilation keeps joins", "δ(x ∨ x2) = δ(x) ∨ δ(x2), and δ(⊥) = ⊥")
def _dilation(pair: Adjunction, x: Array, x2: Array) -> Mask:
    source, target, compare = pair.source, pair.target, Comparison(pair.target)
    joined = target.join(pair.dilate(x), pair.dilate(x2))
    bottom = source.bounds(x.dtype)[0]
    keeps_bottom = compare.same(pair.dilate(bottom), target.bounds(joined.dtype)[0])
    return keeps_bottom & compare.same(pair.dilate(source.join(x, x2)), joined)


@law(CONSEQUENCES, "erosion keeps meets", "ε(y ∧ y2) = ε(y) ∧ ε(y2), and ε(⊤) = ⊤")
def _erosion(pair: Adjunction, y: Array, y2: Array) -> Mask:
    return _dilation(pair.dual, y, y2)


@law(CONSEQUENCES, "opening is idempotent", "δε(δε(y)) = δε(y)")
def _opening(pair: Adjunction, y: Array) -> Mask:
    once = pair.opening(y)
    twice = pair.opening(once)
    # Where one map is steep, the other is flat: rounding shows on one side only.
    is_rounding = Comparison(pair.source).same(pair.erode(twice), pair.erode(once))
    return Comparison(pair.target).same(twice, once) | (is_rounding & (once.dtype.kind == "f"))


@law(CONSEQUENCES, "closing is idempotent", "εδ(εδ(x)) = εδ(x)")
def _closing(pair: Adjunction, x: Array) -> Mask:
    return _opening(pair.dual, x)


def for_every_factor(rule: Proposition) -> Proposition:
    """Turn a law of adjunctions into one of algebras, which have an adjunction for each a."""

    def holds(algebra: Algebra, a: Array, *elements: Array) -> Any:
        return rule.holds(algebra.adjunction(a), *elements)

    statement = f"{rule.statement}, for δ(x) = x ⊗ a"
    return replace(rule, statement=statement, holds=holds, variables=("a", *rule.variables))
