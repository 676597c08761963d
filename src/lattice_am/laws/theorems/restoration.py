"""The theorems about `restore`, against the plain definitions and against brute force."""

import itertools
from typing import Any

import numpy as np

from lattice_am.algebra.axioms import Comparison
from lattice_am.arrays import Array
from lattice_am.laws.theorems.setting import Setting
from lattice_am.laws.theorems.theorem import Theorems, needs_monoid, needs_unit
from lattice_am.memories import LatticeMemory
from lattice_am.memories.restoration import NOISES

_MOST_ENUMERATED_VECTORS = 2**14


def _needs_chain(s: Setting) -> str | None:
    return None if s.lattice.is_chain else "the lattice is no chain"


def _topologies(s: Setting) -> list[str | None]:
    has_own = getattr(s.prototype, "topology", None) is not None
    return [None, s.topologies[0] if has_own else "blocks:3"]


THEOREMS = Theorems(
    LatticeMemory, _needs_chain, needs_unit, topology=_topologies, noise=lambda _: list(NOISES)
)


def _bounds(s: Setting, memory: Any, X: Array) -> tuple[Array, Array]:
    """Return θ and ⋁_ξ x^ξ, or without a threshold the bottom and the top."""
    if memory.rule_.has_threshold:
        return s.lattice.infimum(X), s.lattice.supremum(X)
    bottom, top = (np.broadcast_to(end, X[0].shape) for end in s.lattice.bounds(X.dtype))
    return bottom, top


@THEOREMS.add(
    "restoration gives a fixed point",
    "restore gives a fixed point, which with a threshold lies between θ and ⋁ x^ξ",
)
def _gives_a_fixed_point(s: Setting, X: Array, x: Array, topology: str, noise: str) -> bool:
    memory = s.fit(X, topology=topology)
    z, (least, greatest) = memory.restore(x, noise=noise), _bounds(s, memory, X)
    return s.leq(least, z, greatest) and s.same(s.apply(s.shown(memory, X)[0], z), z)


@THEOREMS.add(
    "restoration keeps fixed points",
    "restore returns stored patterns, their joins and meets, and its own results, bit for bit",
)
def _keeps_fixed_points(s: Setting, X: Array, x: Array, topology: str, noise: str) -> bool:
    memory, lattice = s.fit(X, topology=topology), s.lattice
    fixed = [*X, lattice.join(X[0], X[-1]), lattice.infimum(X), memory.restore(x, noise=noise)]
    return all(np.array_equal(memory.restore(z, noise=noise), z) for z in fixed)


@THEOREMS.add(
    "restoration is repeatable",
    "a cue is restored alike whatever was restored before it, alone or in a batch",
)
def _is_repeatable(s: Setting, X: Array, x: Array, y: Array, topology: str, noise: str) -> bool:
    first, second = (s.fit(X, topology=topology) for _ in range(2))
    return np.array_equal(first.restore(x, noise=noise), second.restore([y, x], noise=noise)[1])


@THEOREMS.add(
    "restoration changes the fewest",
    "for impulses, no fixed point within the bounds keeps more of the cue than full restore does",
    needs_monoid,
)
def _changes_the_fewest(s: Setting, X: Array, x: Array) -> bool:
    memory, lattice = s.fit(X, topology=None), s.lattice
    W, (least, greatest) = s.record(X, X), _bounds(s, memory, X)
    elements = lattice.elements()
    if elements is not None and len(elements) ** len(x) <= _MOST_ENUMERATED_VECTORS:
        vectors = np.array(list(itertools.product(elements, repeat=len(x))))
    else:
        # A fixed point that keeps a set of elements lies above the recall of those elements alone.
        subsets = np.array(list(itertools.product([False, True], repeat=len(x))))
        vectors = s.apply_to_rows(W, lattice.carrier.where(subsets, x, least))
    is_fixed = lattice.leq(s.apply_to_rows(W, vectors), vectors)
    is_allowed = (is_fixed & lattice.leq(least, vectors) & lattice.leq(vectors, greatest)).all(1)
    most = lattice.equal(vectors[is_allowed], x).sum(axis=1).max(initial=0)
    return bool(Comparison(lattice).same(memory.restore(x, noise="impulse"), x).sum() >= most)


@THEOREMS.add(
    "restoration is no worse than recall", "recall(x) ≤ restore(x) ≤ x^ξ for a cue x below x^ξ"
)
def _is_no_worse_than_recall(s: Setting, X: Array, x: Array, topology: str) -> bool:
    memory, cue = s.fit(X, topology=topology), s.lattice.meet(x, X[0])
    return s.leq(memory.recall(cue), memory.restore(cue), X[0])
