"""The fixed points among which restoration searches, and the ways to reach one.

With a left unit, z is a fixed point when w_ij ⊗ z_j ≤ z_i for all i and j. So above any state there
is a least one, and below it a greatest. With a threshold the search stays between θ and ⋁_ξ x^ξ,
which are fixed points themselves; otherwise a white image would explain salt noise.
"""

import numpy as np

from lattice_am.algebra.values import FRACTIONS
from lattice_am.arrays import Array, DType, Mask
from lattice_am.errors import ConvergenceError
from lattice_am.kernels.fold import Fold
from lattice_am.memories.recall import iterate
from lattice_am.memories.restoration.heights import heights_for
from lattice_am.memories.weighted import WeightedRule

# A damaged cue nearly always shows a violation among this many elements.
_PROBES = 64


class FixedPoints:
    """The fixed points of an autoassociative memory over a chain with a unit, as rows of codes.

    Args:
        rule: The fitted memory.
        has_threshold: Whether it has a threshold.
        dtype: The dtype of results. If it is coarser than the codes, recall rounds to it, and the
            fixed points are those of recall with that rounding.

    Attributes:
        least: The lower bound of the search.
        greatest: Its upper bound.
        is_full: Whether every element connects to every other.
        is_transitive: Whether, besides, W ∘ W = W.
        spacing: How many elements a random group needs to hold about one neighbour of each element.
    """

    def __init__(self, rule: WeightedRule, has_threshold: bool, dtype: DType) -> None:
        engine = self._engine = rule.engine
        self._rule, self._dtype, size = rule, dtype, rule.data.size
        self._rounds = rule.data.lattice.carrier is FRACTIONS and dtype != engine.bottom.dtype
        self.patterns, self.lattice = rule.X, engine.lattice
        self.heights = heights_for(engine, rule.X)
        self.is_full = rule.W.connections == size**2
        self.is_transitive = self.is_full and rule.algebra.is_associative
        self.spacing = int(size**2 // rule.W.connections)
        self.least = rule.threshold
        self.greatest = (
            self.lattice.supremum(rule.X) if has_threshold else engine.inf_residual.empty((size,))
        )

    def clip(self, state: Array) -> Array:
        """Bring a state within the bounds of the search."""
        return self.lattice.meet(self.lattice.join(state, self.least), self.greatest)

    def is_in_bounds(self, state: Array) -> Mask:
        """Tell which elements lie within the bounds of the search."""
        return self.lattice.leq(self.least, state) & self.lattice.leq(state, self.greatest)

    # From any state to a fixed point.

    def least_above(self, state: Array) -> Array:
        """Return the least fixed point above a state that has been clipped."""
        state = self._rounded(self.clip(state))
        for _ in range(self._rule.step_limit):
            # The upper bound is a fixed point, so only rounding can carry recall past it.
            risen = self.lattice.meet(self.lattice.join(state, self._recall(state)), self.greatest)
            before, state = state, self._rounded(risen)
            # Rounding up can disturb a fixed point, as can a product that rounds.
            is_exact = not self._rounds and state.dtype.kind != "f"
            if is_exact or not self._exceeds(state, before).any():
                return state
        raise ConvergenceError("restore reached no fixed point: rounding keeps raising the result")

    def _recall(self, state: Array) -> Array:
        rule = self._rule
        if rule.is_idempotent:
            return np.asarray(rule.step(state[None], None)[0])
        states, is_still = iterate(rule, state[None], None, rule.step_limit + 1, lambda _: None)
        if not is_still:
            raise ConvergenceError(f"restore reached no fixed point in {rule.step_limit} steps")
        return np.asarray(states[0])

    def _greatest_below(self, state: Array, left_residual: Fold) -> Array:
        state = self.clip(state)
        for _ in range(self._rule.step_limit):
            eroded = self._rule.W.erode(state, left_residual)
            before, state = state, self.lattice.meet(state, eroded)
            if self._rule.is_idempotent or not self._exceeds(before, state).any():
                break
        return state

    def near(self, state: Array) -> Array:
        """Return a fixed point near a state that is nearly one.

        Elements that violate others first come down to midway between the greatest fixed point
        below the state and the least above. The others then rise as far as they must.
        """
        above = self.least_above(state)
        if (left_residual := self._engine.inf_left_residual) is None:
            return above
        below = self._greatest_below(state, left_residual)
        middle = (self.heights.of(below) + self.heights.of(above)) / 2
        return self.least_above(self.lattice.meet(state, self.heights.codes(middle, state)))

    def extend(self, cue: Array, kept: Mask, filling: Array) -> Array:
        """Return a fixed point that equals the cue where it is kept, and is near `filling`."""
        where = self.lattice.carrier.where
        ceiling = self.least
        if (left_residual := self._engine.inf_left_residual) is not None:
            ceiling = self._greatest_below(where(kept, cue, self.greatest), left_residual)
        result = self.least_above(where(kept, cue, self.lattice.meet(filling, ceiling)))
        return where(kept & ~self._exceeds(result, cue), cue, result)

    # Violations: j violates i if w_ij ⊗ x_j > x_i.

    def keeps(self, cue: Array, known: Mask) -> bool:
        """Tell whether some fixed point equals the cue wherever that is known."""
        if (known & ~self.is_in_bounds(cue)).any():
            return False
        # A residual can magnify rounding, so it only names suspects, and products decide.
        probes = self.sample(known, _PROBES)
        suspects = self.sample(known & self.conflicts(cue, probes), _PROBES)
        if (known & self._exceeds(self.floor(cue, np.union1d(probes, suspects)), cue)).any():
            return False
        return not (known & self._exceeds(self.least_above(cue), cue)).any()

    def violations(self, cue: Array, elements: Array) -> Mask:
        """Tell, for a fully connected memory, whether `elements[j]` violates `elements[i]`."""
        engine, X, x = self._engine, self.patterns.take(elements, axis=1), cue[elements]
        W = engine.inf_residual.matmul(X.swapaxes(0, 1), X)
        return self._exceeds(engine.sup_product.bounded(W, x[None]), x[:, None])

    def conflicts(self, cue: Array, group: Array) -> Mask:
        """Tell which elements violate one of a group of elements, or are violated by one."""
        violated = self._exceeds(self.floor(cue, group), cue)
        if (left_residual := self._engine.inf_left_residual) is None:
            return violated
        ceiling = self._rule.W.erode_from(group, cue, left_residual)
        return np.asarray(violated | self._exceeds(cue, ceiling))

    def floor(self, cue: Array, group: Array) -> Array:
        """Return ⋁_j w_ij ⊗ x_j over a group of elements j."""
        return self._rule.W.dilate_from(group, cue)

    def sample(self, among: Mask, neighbours: int) -> Array:
        """Draw a group that holds about this many neighbours of each element."""
        elements, size = np.flatnonzero(among), neighbours * self.spacing
        if len(elements) <= size:
            return elements
        return np.random.default_rng(0).choice(elements, size, replace=False)

    def _exceeds(self, a: Array, b: Array) -> Mask:
        """Tell where a > b by more than rounding."""
        if self._rounds:
            return ~self.lattice.leq(self._rounded(a), self._rounded(b))
        return ~self.lattice.leq(a, self.heights.forgiven(b))

    def _rounded(self, codes: Array) -> Array:
        engine = self._engine
        return engine.encode(engine.decode(codes, self._dtype)) if self._rounds else codes
