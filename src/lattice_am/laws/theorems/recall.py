"""The theorems about recall. Results are checked before the cap that hides rounding."""

import itertools
from typing import Any

import numpy as np

from lattice_am import relations, tnorms
from lattice_am.algebra.axioms import Proposition, law
from lattice_am.arrays import Array
from lattice_am.laws import drawing
from lattice_am.laws.search import Search
from lattice_am.laws.theorems.setting import (
    Setting,
    about,
    needs_elements,
    needs_monoid,
    needs_unit,
)
from lattice_am.memories import LatticeMemory, MorphologicalMemory

THEOREMS: list[Proposition] = []
CHOICES = {"topology": lambda s: s.topologies}
_MEMORIES = about(LatticeMemory)
# Patterns this many times their number in length are recalled without the matrix.
_MATRIX_FREE_LENGTH = 130
_MOST_ENUMERATED_MATRICES = 2000


def _needs_dual(s: Setting) -> str | None:
    if s.prototype is not None and "dual" not in s.prototype.parameters():
        return "the memory has no parameter dual"
    try:
        _ = s.turned_over.algebra
    except ValueError:
        return "the algebra has no dual"
    return None


def _needs_lukasiewicz(s: Setting) -> str | None:
    return None if s.algebra == tnorms.get("lukasiewicz") else "it is about Łukasiewicz's t-norm"


@law(
    THEOREMS,
    "optimal recording",
    "(W, θ) is the greatest pair with (W ∘ x^ξ) ∨ θ ≤ y^ξ, and recalls Y if any weights A can",
    _MEMORIES,
)
def _optimal_recording(s: Setting, X: Array, Y: Array, A: Array) -> bool:
    memory = s.fit(X, Y, topology=None, threshold=True)
    W, threshold = s.shown(memory, X)
    has_threshold = "threshold" in memory.get_params()
    reachable = s.apply_to_rows(A, X)
    return (
        s.same(W, s.record(X, Y))
        and (not has_threshold or s.same(threshold, s.lattice.infimum(Y)))
        and s.leq(memory.recall(X), Y)
        and s.same(memory.fit(list(X), list(s.nudged(reachable))).recall(X), reachable)
    )


@law(
    THEOREMS,
    "perfect storage",
    "every stored pattern is a fixed point, on any topology",
    _MEMORIES,
    needs_unit,
)
def _perfect_storage(s: Setting, X: Array, topology: str) -> bool:
    memories = (s.fit(X, topology=kept) for kept in (None, topology))
    return all(
        s.same(m.recall(X, cap=False), X) and np.array_equal(m.recall(X), X) for m in memories
    )


def _least_fixed_point(s: Setting, memory: Any, x: Array) -> Array:
    W, threshold = s.shown(memory, x)
    return relations.least_fixed_point(W, s.lattice.join(x, threshold), s.algebra)


@law(
    THEOREMS,
    "one step",
    "full recall is the least fixed point of W above x ∨ θ",
    _MEMORIES,
    needs_monoid,
)
def _one_step(s: Setting, X: Array, x: Array) -> bool:
    memory = s.fit(X, topology=None)
    return s.same(memory.recall(x, cap=False), _least_fixed_point(s, memory, x))


@law(
    THEOREMS,
    "recall without the matrix",
    "long patterns, for which no matrix is held, are recalled as θ ∨ W ∘ x",
    _MEMORIES,
)
def _without_the_matrix(s: Setting, X: Array, x: Array) -> bool:
    threshold = s.shown(s.fit(X, topology=None), X)[1]
    expected = s.lattice.join(threshold, s.apply(s.record(X, X), x))
    copies = np.arange(_MATRIX_FREE_LENGTH * len(X)) % len(x)
    memory = s.fit(X[:, copies], topology=None)
    return s.same(memory.recall(x[copies], cap=False), expected[copies])


@law(
    THEOREMS,
    "convergence",
    "sparse recall rises to the least fixed point of V above x ∨ θ",
    _MEMORIES,
    needs_unit,
)
def _convergence(s: Setting, X: Array, x: Array, topology: str) -> bool:
    memory = s.fit(X, topology=topology)
    limit, trace = _least_fixed_point(s, memory, x), memory.trace(x, cap=False)
    return s.leq(x, *trace.states, limit) and s.same(memory.recall(x, cap=False), limit)


@law(THEOREMS, "inclusion", "I ≤ U ≤ V ≤ W gives F(W) ⊆ F(V) ⊆ F(U)", needs_elements, needs_unit)
def _inclusion(s: Setting, U: Array, V: Array, W: Array, x: Array) -> bool:
    premise = itertools.pairwise([drawing.identity(s.algebra, len(W)), U, V, W])
    if not all(s.lattice.leq(*pair).all() for pair in premise):
        return True
    for smaller, larger in itertools.pairwise((U, V, W)):
        z = s.least_fixed_point(larger, x)
        if not s.same(s.apply(smaller, z), z):
            return False
    return True


def _enumerate_inclusion(s: Setting) -> Search | None:
    """List F whole for every 2 × 2 matrix above I, and compare the sets of each pair V ≤ W."""
    lattice, elements = s.lattice, s.lattice.elements()
    if elements is None or elements.dtype.kind == "f":
        return None
    diagonal = elements[lattice.leq(s.algebra.unit, elements)]
    if (len(diagonal) * len(elements)) ** 2 > _MOST_ENUMERATED_MATRICES:
        return None
    entries = np.array(list(itertools.product(diagonal, elements, elements, diagonal)))
    matrices = entries.reshape(-1, 2, 2, *lattice.element_shape)
    sets = [{z.tobytes(): z for z in relations.fixed_points(W, s.algebra)} for W in matrices]
    pairs = np.argwhere(lattice.leq(entries[:, None], entries[None, :]).all(axis=2))
    unit = "pairs I ≤ V ≤ W of 2 × 2 matrices, with their whole sets; larger ones sampled"
    for v, w in pairs:
        for key in sorted(sets[w].keys() - sets[v].keys()):
            case = {"U": matrices[v], "V": matrices[v], "W": matrices[w], "x": sets[w][key]}
            return Search(len(pairs), case, True, unit)
    return Search(len(pairs), None, True, unit)


#: For a theorem that a small lattice lets one try whole, what does so.
ENUMERATIONS = {"inclusion": _enumerate_inclusion}


@law(
    THEOREMS,
    "single step",
    "sparse recall under Blocks, or of the weights from the unit up, ends in one step",
    _MEMORIES,
    needs_monoid,
)
def _single_step(s: Setting, X: Array, x: Array) -> bool:
    memories = (s.fit(X, topology=kept) for kept in ("blocks:3", s.strong))
    return all(
        s.same(m.recall(x, steps=1, cap=False), _least_fixed_point(s, m, x)) for m in memories
    )


@law(
    THEOREMS,
    "noise ordering",
    "x ≤ U*(x) ≤ V*(x) ≤ W(x), and W(x) ≤ x^ξ for a cue below x^ξ",
    _MEMORIES,
    needs_monoid,
)
def _ordered(s: Setting, X: Array, x: Array) -> bool:
    memories = [s.fit(X, topology=kept) for kept in ("band:3", "band:5", None)]
    eroded = s.lattice.meet(x, X[0])
    ascents = ([cue, *(m.recall(cue, cap=False) for m in memories)] for cue in (x, eroded))
    return s.leq(*next(ascents)) and s.leq(*next(ascents), X[0])


@law(
    THEOREMS,
    "duality",
    "the dual memory is the mirror image of the memory, and obeys its theorems turned over",
    _MEMORIES,
    _needs_dual,
    needs_unit,
)
def _duality(s: Setting, X: Array, x: Array, topology: str) -> bool:
    dual = s.turned_over
    if not (_perfect_storage(dual, X, topology) and _convergence(dual, X, x, topology)):
        return False
    if s.algebra.is_associative and not (_one_step(dual, X, x) and _ordered(dual, X, x)):
        return False
    if not s.lattice.has_involution:
        return True
    # The mirror image of a float need not be a float, so start from values that have one.
    negate = s.lattice.negate
    X, x = negate(X), negate(x)
    mirrored = s.fit(negate(X), topology=None).recall(negate(x), cap=False)
    return s.same(dual.fit(X, topology=None).recall(x, cap=False), negate(mirrored))


@law(
    THEOREMS,
    "isomorphism",
    "without a threshold it is the max-plus memory, with weights capped and results floored at 0",
    _MEMORIES,
    _needs_lukasiewicz,
)
def _isomorphism(s: Setting, X: Array, Y: Array, x: Array) -> bool:
    capped = np.minimum(MorphologicalMemory().fit(list(X), list(Y)).weights(), 0)
    floored = np.maximum(relations.compose(capped, x, "max-plus"), 0)
    return s.same(s.fit(X, Y, topology=None, threshold=False).recall(x), floored)
