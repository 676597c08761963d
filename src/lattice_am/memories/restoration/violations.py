r"""Find the pairs of elements that keep a state from being a fixed point.

Element j *violates* i if w_ij ⊗ z_j > z_i. In a fully connected memory over a commutative monoid,
that implies z_j / x_j ≥ z_i / x_i and z_j \ x_j ≤ z_i \ x_i for each stored x. So j dominates i in
the coordinates (z / x) − (z \ x), and a tree finds it without the weights. Any other memory looks
through its weights.

For with h = z_j \ x_j, z_i ⊗ h ≤ w_ij ⊗ z_j ⊗ h ≤ w_ij ⊗ x_j ≤ x_i. And with g = z_i / x_i, if
g ⊗ x_j > z_j, then w_ij ⊗ z_j ≤ g ⊗ w_ij ⊗ x_j ≤ g ⊗ x_i ≤ z_i, which is no violation.
"""

from functools import cached_property

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.kernels.dominance import Tree
from lattice_am.memories.restoration.heights import Heights, is_finite
from lattice_am.memories.weighted import WeightedRule
from lattice_am.weights import Product

# Up to this many elements, recall from all of them is quicker than a search for those that matter.
_LEAST_SEARCHED = 2**13


class Violations:
    """The violations in the states of one cue, which all lie near each other."""

    def __init__(self, rule: WeightedRule, heights: Heights) -> None:
        self._rule, self._heights, algebra = rule, heights, rule.algebra
        is_full = rule.W.connections == rule.data.size**2
        is_monoid = algebra.is_associative and algebra.is_commutative
        self._has_tree = is_full and is_monoid and heights.finest.bottom.dtype.kind == "f"
        self._tree: Tree | None = None

    @cached_property
    def W(self) -> Product:  # noqa: N802
        """The weights by their definition, in the finest engine."""
        rule, heights, engine = self._rule, self._heights, self._heights.finest
        X = rule.X if engine is rule.engine else heights.unrounded(heights.of(rule.X))
        return Product(engine, engine.inf_residual, X, X)

    def pairs(self, z: Array, by_violator: bool, visits: int) -> Array:
        """Return rows i, j in which j may violate i, for a state given as heights.

        Args:
            z: The state.
            by_violator: Whether to look for a partner for each j, or for each i.
            visits: How many nodes of the tree to look at for each.
        """
        if not self._has_tree:
            return self._scanned(self._heights.codes(z), by_violator)
        # Violations far smaller than rounding hides can still add up along a chain.
        found = self._dominated(z, by_violator, visits, forgiveness=0.1)
        return np.column_stack(found[::-1] if by_violator else found)

    def suspects(self, state: Array, by_violator: bool) -> Mask:
        """Mark at least the elements that violate another, or at least those that are violated."""
        # Recall on integers is as quick as the tree.
        if not self._has_tree or len(state) < _LEAST_SEARCHED or state.dtype.kind != "f":
            return np.ones(len(state), bool)
        found = self._dominated(self._heights.of(state), by_violator, None, forgiveness=0.9)
        return np.asarray(np.bincount(found[0], minlength=len(state)) > 0)

    def _dominated(
        self, z: Array, by_violator: bool, visits: int | None, forgiveness: float
    ) -> tuple[Array, Array]:
        """Search for violations of more than this share of what rounding would hide."""
        state = self._heights.unrounded(z)
        high, low = map(self._coordinates, (state, self._heights.forgiven(state, forgiveness)))
        self._tree = self._tree or Tree(np.where(is_finite(high), high, 0))
        if self._heights.step and self._heights.are_fractions:
            high, low = high.astype(np.float32), low.astype(np.float32)
        return self._tree.dominators(*((-low, -high) if by_violator else (high, low)), visits)

    def _coordinates(self, state: Array) -> Array:
        engine, of = self.W.engine, self._heights.of
        assert engine.inf_left_residual
        z = self._heights.unrounded(of(state))[None]
        over, under = (
            f.bounded(z, self.W.X) for f in (engine.inf_residual, engine.inf_left_residual)
        )
        # Where no weight passes the unit, only a greater element can violate.
        own = [of(state)] if self._rule.algebra.unit == engine.top else []
        return np.vstack([*own, of(over) - of(under)])

    def _scanned(self, state: Array, by_violator: bool) -> Array:
        """Return each element's worst violation in each piece of the weights."""
        engine, heights, found = self._rule.engine, self._heights, []
        reach, z = heights.forgiven(state), heights.of(state)
        for outputs, inputs, weights in self._rule.W.entries():
            terms = engine.sup_product.bounded(weights, state[inputs])
            where = np.nonzero(~engine.lattice.leq(terms, reach[outputs]))
            pairs = np.array([index[where] for index in np.broadcast_arrays(outputs, inputs)])
            excess, worst = heights.of(terms[where]) - z[pairs[0]], np.zeros(len(z))
            np.maximum.at(worst, own := pairs[int(by_violator)], excess)
            found.append(pairs.T[excess == worst[own]])
        return np.vstack(found)
