"""The theorems about `restore`, against the plain definitions and against brute force."""

import itertools
from typing import Any

import numpy as np

from lattice_am.algebra.axioms import Comparison, Proposition, law
from lattice_am.arrays import Array
from lattice_am.lattice.base import NumericChain, upright
from lattice_am.laws.theorems.setting import Setting, about, needs_monoid, needs_unit
from lattice_am.memories import LatticeMemory
from lattice_am.memories.restoration import NOISES

_MOST_ENUMERATED_VECTORS = 2**14
_GRID = 257


def _needs_chain(s: Setting) -> str | None:
    return None if s.lattice.is_chain else "the lattice is no chain"


def _topologies(s: Setting) -> list[str | None]:
    has_own = getattr(s.prototype, "topology", None) is not None
    return [None, s.topologies[0] if has_own else "blocks:3"]


THEOREMS: list[Proposition] = []
CHOICES = {"topology": _topologies, "noise": lambda _: list(NOISES)}
_RESTORES = about(LatticeMemory), _needs_chain, needs_unit


def _needs_convexity(s: Setting) -> str | None:
    """Require that each a ↦ w ⊗ a is convex, which makes F(W) so; a grid decides."""
    if (
        not isinstance(numbers := upright(s.lattice), NumericChain)
        or numbers.elements() is not None
    ):
        return "the elements are not real numbers"
    grid = np.linspace(0, 1, _GRID) if np.isfinite(numbers.top) else np.linspace(0.5, 64, _GRID)
    bends = np.diff(s.algebra.product(grid[:, None], grid), 2) * (-1 if s.dual else 1)
    return None if (bends > -1e-12).all() else "the fixed points are not a convex set"


def _threshold(s: Setting, memory: Any, X: Array) -> Array:
    """Return θ, or without a threshold the bottom."""
    if memory.rule_.has_threshold:
        return s.lattice.infimum(X)
    return np.broadcast_to(s.lattice.bounds(X.dtype)[0], X[0].shape)


@law(THEOREMS, "restoration gives a fixed point", "restore gives a fixed point above θ", *_RESTORES)
def _gives_a_fixed_point(s: Setting, X: Array, x: Array, topology: str, noise: str) -> bool:
    memory = s.fit(X, topology=topology)
    z = memory.restore(x, noise=noise)
    return s.leq(_threshold(s, memory, X), z) and s.same(s.apply(s.shown(memory, X)[0], z), z)


@law(
    THEOREMS,
    "restoration keeps fixed points",
    "restore returns what recall or restore gives, and joins and meets of patterns, bit for bit",
    *_RESTORES,
)
def _keeps_fixed_points(s: Setting, X: Array, x: Array, topology: str, noise: str) -> bool:
    memory, lattice = s.fit(X, topology=topology), s.lattice
    fixed = [*X, lattice.join(X[0], X[-1]), lattice.infimum(X), memory.restore(x, noise=noise)]
    if np.array_equal(memory.recall(recalled := memory.recall(x)), recalled):
        fixed.append(recalled)
    return all(np.array_equal(memory.restore(z, noise=noise), z) for z in fixed)


@law(
    THEOREMS,
    "dense restoration does no harm",
    "‖restore(x) − z‖ ≤ ‖x − z‖ for dense noise and each fixed point z, up to rounding",
    *_RESTORES,
    _needs_convexity,
)
def _does_no_harm(s: Setting, X: Array, x: Array, y: Array, topology: str) -> bool:
    memory = s.fit(X, topology=topology)
    result, fixed = memory.restore(x, noise="dense"), np.array([*X, *memory.recall([x, y])], float)
    if not np.isfinite([x, *fixed]).all():
        return True
    after, before = (np.linalg.norm(fixed - state, axis=1) for state in (result, x))
    # A whole number is rounded by up to a half, and may then be lifted by one.
    rounding = 1e-8 * max(1, np.abs(fixed).max()) if result.dtype.kind == "f" else 1.5
    return bool((after <= before + rounding * np.sqrt(len(x))).all())


@law(
    THEOREMS,
    "restoration is repeatable",
    "a cue is restored alike whatever was restored before it, alone or in a batch",
    *_RESTORES,
)
def _is_repeatable(s: Setting, X: Array, x: Array, y: Array, topology: str, noise: str) -> bool:
    first, second = (s.fit(X, topology=topology) for _ in range(2))
    return np.array_equal(first.restore(x, noise=noise), second.restore([y, x], noise=noise)[1])


@law(
    THEOREMS,
    "restoration changes the fewest",
    "for impulses, no fixed point keeps more of the cue, salt aside, than full restore does",
    *_RESTORES,
    needs_monoid,
)
def _changes_the_fewest(s: Setting, X: Array, x: Array) -> bool:
    memory, lattice = s.fit(X, topology=None), s.lattice
    W, least = s.record(X, X), _threshold(s, memory, X)
    elements = lattice.elements()
    if elements is not None and len(elements) ** len(x) <= _MOST_ENUMERATED_VECTORS:
        vectors = np.array(list(itertools.product(elements, repeat=len(x))))
    else:
        # A fixed point that keeps a set of elements lies above the recall of those elements alone.
        subsets = np.array(list(itertools.product([False, True], repeat=len(x))))
        vectors = s.apply_to_rows(W, lattice.encoding.where(subsets, x, least))
    is_fixed = lattice.leq(s.apply_to_rows(W, vectors), vectors)
    is_allowed = (is_fixed & lattice.leq(least, vectors)).all(axis=1)
    is_salt = lattice.equal(x, lattice.bounds(x.dtype)[1]) & ~lattice.equal(x, X).any(axis=0)
    most = (lattice.equal(vectors[is_allowed], x) & ~is_salt).sum(axis=1).max(initial=0)
    return bool(Comparison(lattice).same(memory.restore(x, noise="impulse"), x).sum() >= most)


@law(
    THEOREMS,
    "restoration is no worse than recall",
    "recall(x) ≤ restore(x) ≤ x^ξ for a darkened copy x of x^ξ",
    *_RESTORES,
)
def _is_no_worse_than_recall(s: Setting, X: Array, x: Array, topology: str) -> bool:
    memory, cue = s.fit(X, topology=topology), s.lattice.meet(x, X[0])
    is_least, is_greatest = (
        s.lattice.equal(cue, f(cue)) for f in (s.lattice.infimum, s.lattice.supremum)
    )
    counted = ~is_least & (~is_greatest | (is_least | is_greatest).all())
    untouched = s.lattice.equal(cue, X[0]) & counted
    if untouched.sum() < len(cue) // 100:
        return s.leq(memory.restore(cue), X[0])
    return s.leq(memory.recall(cue), memory.restore(cue), X[0])
