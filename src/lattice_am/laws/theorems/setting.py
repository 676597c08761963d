"""What the theorems are checked on: an algebra, its memories, and the plain definitions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from lattice_am import topology
from lattice_am.algebra import Algebra, Lattice, UnitInterval
from lattice_am.algebra.axioms import Comparison, Condition, without_associativity, without_unit
from lattice_am.algebra.screen import screen
from lattice_am.arrays import Array
from lattice_am.encoding import holds_bits
from lattice_am.laws import drawing
from lattice_am.laws.search import Case
from lattice_am.memories import LatticeMemory, Memory
from lattice_am.topology import Band, Blocks, Similar, Strength, Topology

_MOST_ROUNDS = 200
#: The arrays that a theorem may take, with their axes: k patterns, n inputs and m outputs.
AXES = {"X": "kn", "Y": "km", "A": "mn", "x": "n", "y": "n"}


@dataclass(frozen=True)
class Setting:
    """An algebra and the memories over it.

    Attributes:
        primal: The algebra as a memory is given it.
        dual: Whether memories use its dual.
        prototype: The memory under test, if the subject is one. Others are made in its likeness.
    """

    primal: Algebra
    dual: bool = False
    prototype: Memory | None = None

    @property
    def algebra(self) -> Algebra:
        """The algebra that the memories compute in."""
        return self.primal.dual if self.dual else self.primal

    @property
    def lattice(self) -> Lattice:
        """Its lattice."""
        return self.algebra.lattice

    @property
    def turned_over(self) -> "Setting":
        """The same setting for the dual memories."""
        return replace(self, dual=not self.dual)

    @cached_property
    def refusal(self) -> str | None:
        """Why no memory can be made, if none can."""
        try:
            screen(self.primal, np.array([self.lattice.bottom]))
        except ValueError:
            return "memories refuse this algebra, since it fails an axiom"
        return None

    def memory(self, kind: Any = LatticeMemory, **params: Any) -> Any:
        """Return a new memory of the prototype's class, or else of `kind`."""
        like = self.prototype or kind(self.primal)
        wanted = {"dual": self.dual} | params
        return like.with_params(**{k: v for k, v in wanted.items() if k in like.parameters()})

    def fit(self, X: Array, Y: Array | None = None, **params: Any) -> Any:
        """Return a new memory that holds these patterns."""
        return self.memory(**params).fit(list(X), None if Y is None else list(Y))

    # Comparisons, and the definitions with no kernel but the bare operators.

    def same(self, a: Any, b: Any) -> bool:
        """Tell whether two arrays are equal, up to rounding."""
        return np.shape(a) == np.shape(b) and bool(Comparison(self.lattice).same(a, b).all())

    def leq(self, *chain: Any) -> bool:
        """Tell whether arrays ascend, up to rounding."""
        return all(Comparison(self.lattice).leq(a, b).all() for a, b in pairwise(chain))

    def apply(self, W: Array, x: Array) -> Array:
        """Return W ∘ x."""
        return np.asarray(self.apply_to_rows(W, x[None])[0])

    def apply_to_rows(self, W: Array, X: Array) -> Array:
        """Return W ∘ x for each row x."""
        return self.lattice.supremum(np.moveaxis(self.algebra.product(W, X[:, None]), 2, 0))

    def least_fixed_point(self, W: Array, z: Array) -> Array:
        """Return the least fixed point of W ≥ I above z, by applying W until nothing changes."""
        for count in range(_MOST_ROUNDS):
            following = self.lattice.join(z, self.apply(W, z))
            if self.algebra.has_unbounded_powers and count >= len(z):
                # Every path without a cycle has been followed, so what still rises has no bound.
                rises = ~Comparison(self.lattice).same(following, z)
                following = self.lattice.encoding.where(rises, self.lattice.top, z)
            if np.array_equal(following, z):
                break
            z = following
        return z

    def record(self, X: Array, Y: Array) -> Array:
        """Return w_ij = ⋀_ξ y_i^ξ / x_j^ξ."""
        return self.lattice.infimum(self.algebra.residual(Y[:, :, None], X[:, None, :]))

    def shown(self, memory: Any, like: Array) -> tuple[Array, Array]:
        """Return a memory's weights and threshold, in the dtype of some patterns."""
        if self._is_interval:
            return memory.weights(like.dtype), self.lattice.encoding.convert(
                memory.threshold_, like.dtype
            )
        return memory.weights(), memory.threshold_

    def nudged(self, values: Array) -> Array:
        """Raise computed floats by their rounding error, which a residual could magnify."""
        raised = values
        for sign in (-1, 1) if values.dtype.kind == "f" else ():
            moved = values + sign * 1e-13 * np.clip(np.abs(values), 1, 1e300) * (values != 0)
            inside = self.lattice.encoding.where(self.lattice.contains(moved), moved, values)
            raised = self.lattice.join(raised, inside)
        return raised

    # Cases.

    @property
    def _is_interval(self) -> bool:
        return isinstance(self.primal.lattice, UnitInterval)

    def case(self, names: Sequence[str], choose: drawing.Choose, **choices: Any) -> Case:
        """Draw a value for each variable of a theorem.

        `AXES` names the arrays. U, V and W are matrices with I ≤ U ≤ V ≤ W, and x is then a vector
        for them. Any other variable is one of its `choices`, which are made for the setting.
        """
        if "W" in names:
            U, V, W = drawing.matrix_chain(choose, self.algebra)
            return {"U": U, "V": V, "W": W, "x": drawing.array(choose, self.lattice, len(W))}
        arrays = self._arrays([name for name in names if name in AXES], choose)
        return arrays | {
            k: drawing.one_of(choose, choices[k](self)) for k in names if k not in AXES
        }

    def _arrays(self, names: list[str], choose: drawing.Choose) -> Case:
        """Draw arrays in sizes that agree. Half are `uint8`, if the product is exact on levels."""
        sizes = {"k": 1 + choose(3), "n": 2 + choose(5), "m": 1 + choose(3)}
        drawn = {
            name: drawing.array(choose, self.lattice, *(sizes[axis] for axis in AXES[name]))
            for name in names
        }
        levels = np.dtype(np.uint8)
        has_levels = self._is_interval and self.primal.working_dtype(np.zeros(0, levels)) == levels
        if has_levels and choose(2):
            # Levels that are all 0 or 1 would be read as booleans, so the level 1 is left out.
            rounded = {name: self.lattice.encoding.convert(v, levels) for name, v in drawn.items()}
            rounded = {name: v - (v == 1) for name, v in rounded.items()}
            # Nor may the mirror images be such, or the differences of which weights are made.
            if not any(holds_bits(~v) or holds_bits(np.ptp(v, axis=-1)) for v in rounded.values()):
                return rounded
        return drawn

    @cached_property
    def strong(self) -> Topology:
        """The topology of the weights that are at least the unit: Strength(1) for a t-norm."""
        return Strength(np.asarray(self.primal.unit).tolist())

    @cached_property
    def topologies(self) -> list[str]:
        """Specs of some sparse topologies, with the prototype's own if it fits any vector."""
        own = topology.get(getattr(self.prototype, "topology", None))
        choices = [Band(3), Blocks(2), Similar(2), Band(5), self.strong, Blocks(4)]
        return [
            t.spec for t in [own, *choices] if isinstance(t, Band | Blocks | Similar | Strength)
        ]


def about(kind: type[Memory]) -> Condition:
    """Require that memories of this kind can be made, and that any under test is one."""

    def condition(s: Setting) -> str | None:
        if s.prototype is not None and not isinstance(s.prototype, kind):
            return f"it is about {kind.__name__}"
        return needs_elements(s) or s.refusal

    return condition


def needs_elements(s: Setting) -> str | None:
    """Require a lattice whose elements can be drawn."""
    return drawing.cannot_draw(s.lattice)


def needs_unit(s: Setting) -> str | None:
    """Require a left unit."""
    return without_unit(s.algebra)


def needs_monoid(s: Setting) -> str | None:
    """Require a left unit and an associative product."""
    return without_unit(s.algebra) or without_associativity(s.algebra)
