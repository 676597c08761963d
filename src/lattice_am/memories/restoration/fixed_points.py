"""The fixed points among which restoration searches, and the ways to reach one.

With a left unit, z is a fixed point when z ≥ θ and w_ij ⊗ z_j ≤ z_i for all i and j. So above any
state there is a least one, and below any that is above θ a greatest.
"""

import numpy as np

from lattice_am.arrays import Array, DType, Mask
from lattice_am.encoding import FRACTIONS
from lattice_am.errors import ConvergenceError
from lattice_am.memories.restoration.heights import heights_for
from lattice_am.memories.restoration.violations import Violations
from lattice_am.memories.weighted import WeightedRule
from lattice_am.rules.recall import iterate


class FixedPoints:
    """The fixed points of an autoassociative memory over a chain with a unit, as rows of codes.

    Args:
        rule: The fitted memory.
        dtype: The dtype of results. If it is coarser than the codes, recall rounds to it, and the
            fixed points are those of recall with that rounding.

    Attributes:
        least: The threshold.
        is_full: Whether every element connects to every other.
        is_transitive: Whether, besides, W ∘ W = W.
        spacing: How many elements a random group needs to hold about one neighbour of each element.
    """

    #: A damaged cue nearly always shows a violation among this many neighbours of each element.
    PROBES = 64

    def __init__(self, rule: WeightedRule, dtype: DType) -> None:
        engine = self._engine = rule.engine
        self._rule, self._dtype, size = rule, dtype, rule.data.size
        self._rounds = rule.data.lattice.encoding is FRACTIONS and dtype != engine.bottom.dtype
        self.patterns, self.lattice = rule.X, engine.lattice
        self.least, self.bottom, self.top = rule.threshold, engine.bottom, engine.top
        self.heights = heights_for(rule, dtype)
        self.is_full = rule.W.connections == size**2
        self.is_transitive = self.is_full and rule.algebra.is_associative
        self.spacing = int(size**2 // rule.W.connections)

    def violations(self) -> Violations:
        """Return a new search for violations, which may remember what it learns of one cue."""
        return Violations(self._rule, self.heights)

    # From any state to a fixed point.

    def least_above(self, state: Array, violations: Violations | None = None) -> Array:
        """Return the least fixed point above a state."""
        state = self._rounded(self.lattice.join(state, self.least))
        return self._closed(state, (violations or self.violations()).suspects(state, True))

    def _closed(self, state: Array, rising: Mask) -> Array:
        """Recall until nothing changes, from a state in which only some elements can violate."""
        for _ in range(self._rule.step_limit):
            recalled = self._recall(self.lattice.encoding.where(rising, state, self.bottom))
            before, state = state, self._rounded(self.lattice.join(state, recalled))
            # Rounding up can disturb a fixed point, as can a product that rounds.
            is_exact = not self._rounds and state.dtype.kind != "f"
            if is_exact or not (rising := self.exceeds(state, before)).any():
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

    def _greatest_below(self, state: Array) -> Array:
        if self._engine.inf_left_residual is None:
            return self.least
        return self.lattice.meet(state, self._rule.adjunction.erode(state[None])[0])

    def settle(self, z: Array, violations: Violations) -> Array:
        """Return a fixed point near some heights, however the product bends or jumps.

        The fixed points within a radius of z lie between two of them. For about the least radius
        that leaves any, each element in turn takes its allowed value nearest z, and narrows both.
        """
        heights, lattice, where = self.heights, self.lattice, self.lattice.encoding.where
        state = heights.codes(z)
        low = self.least_above(state, violations)
        radius = (heights.of(low) - z).max()
        while (less := 3 / 4 * radius) > heights.step / 2:
            lower = self.least_above(heights.codes(z - less), violations)
            if self.exceeds(lower, heights.codes(z + less)).any() or np.array_equal(lower, low):
                break
            low, radius = lower, less
        high = lattice.join(low, self._greatest_below(heights.codes(z + radius)))
        order = np.argsort(np.abs(heights.of(low) + heights.of(high) - 2 * z), kind="stable")
        # Those nearest the middle of their bounds go first, in groups that double.
        for group in np.split(order, 2 ** np.arange(len(z).bit_length())):
            is_next = np.bincount(group, minlength=len(z)) > 0
            nearest = lattice.meet(state, high)
            rising = is_next & ~lattice.leq(nearest, low)
            low = self._closed(self._rounded(where(rising, nearest, low)), rising)
            high = lattice.meet(
                high, self._greatest_below(where(is_next & ~lattice.leq(high, low), low, self.top))
            )
        return low

    def extend(self, cue: Array, kept: Mask, filling: Array) -> Array:
        """Return a fixed point that equals the cue where it is kept, and is near `filling`."""
        where, violations = self.lattice.encoding.where, self.violations()
        violated = kept & violations.suspects(where(kept, cue, filling), by_violator=False)
        ceiling = self._greatest_below(where(violated, cue, self.top))
        result = self.least_above(where(kept, cue, self.lattice.meet(filling, ceiling)), violations)
        return where(kept & ~self.exceeds(result, cue), cue, result)

    # Violations: j violates i if w_ij ⊗ x_j > x_i.

    def keeps(self, cue: Array, known: Mask) -> bool:
        """Tell whether some fixed point equals the cue wherever that is known."""
        if (known & ~self.lattice.leq(self.least, cue)).any():
            return False
        # A residual can magnify rounding, so it only names suspects, and products decide.
        for count in self.PROBES // 8, self.PROBES:
            probes = self.neighbours(known, count)
            suspects = self.neighbours(known & self.conflicts(cue, probes), count)
            floor = self._rule.W.dilate_from(np.union1d(probes, suspects), cue)
            if (known & self.exceeds(floor, cue)).any():
                return False
        partial = self.lattice.encoding.where(known, cue, self.bottom)
        return not (known & self.exceeds(self.least_above(partial), cue)).any()

    def violation_matrix(self, cue: Array, elements: Array) -> Mask:
        """Tell, for a fully connected memory, whether `elements[j]` violates `elements[i]`."""
        engine, X, x = self._engine, self.patterns.take(elements, axis=1), cue[elements]
        W = engine.inf_residual.matmul(X.swapaxes(0, 1), X)
        return self.exceeds(engine.sup_product.bounded(W, x[None]), x[:, None])

    def conflicts(self, cue: Array, group: Array) -> Mask:
        """Tell which elements violate one of a group of elements, or are violated by one."""
        floor, ceiling = self.bounds(cue, group)
        return np.asarray(self.exceeds(floor, cue) | self.exceeds(cue, ceiling))

    def refuted(self, cue: Array, group: Array) -> Mask:
        """Tell which elements conflict with a group, in which a few may be wrong themselves."""
        if not self.is_full:
            return self.conflicts(cue, group)
        # Here one wrong element reaches all the others, so both halves must agree.
        return self.conflicts(cue, group[::2]) & self.conflicts(cue, group[1::2])

    def noise_share(
        self, cue: Array, group: Array, elements: Array, estimate: Array, benefit: float = 0.0
    ) -> float:
        """Estimate what share of the squared distance from the cue to some heights is noise.

        Noise violates as much wherever it is laid, and detail only where it does not belong. So
        the violations by a group are measured before and after the differences are moved to other
        elements: by their sum and by their mean, of which the lesser ratio counts. Each ratio is
        raised by `benefit` standard errors.
        """
        floor = self._rule.W.dilate_from(group, cue)
        floor[group] = self.bottom
        heights, floor = self.heights.of(cue[elements]), self.heights.of(floor[elements])
        errors, squares = heights - estimate, []
        shuffled = estimate + np.random.default_rng(0).permutation(errors)
        for state in heights, np.maximum(shuffled, heights.min()):
            squares.append(np.square(floor - state)[floor > state + self.heights.step / 2])
        # A few typical violations on both sides keep a handful from deciding the ratio.
        given, moved = (part.sum() + 4 * np.square(errors).mean() for part in squares)
        many, few = (len(part) + 32 for part in squares)
        given += benefit * np.sqrt(2 * np.square(squares[0]).sum())
        return float(given / (moved or 1) * min(1, (few + benefit * np.sqrt(many + few)) / many))

    def bounds(self, cue: Array, group: Array) -> tuple[Array, Array]:
        """Return the least and the greatest value that a group of elements allows each element."""
        W, residual = self._rule.W, self._engine.inf_left_residual
        ceiling = (
            W.erode_from(group, cue) if residual else self._engine.inf_residual.empty((len(cue),))
        )
        return W.dilate_from(group, cue), ceiling

    def sample(self, among: Mask, count: int) -> Array:
        """Draw up to `count` of some elements, one from each run of equally many."""
        if len(elements := np.flatnonzero(among)) <= count:
            return elements
        runs = np.arange(count + 1) * len(elements) // count
        return elements[np.random.default_rng(0).integers(runs[:-1], runs[1:])]

    def neighbours(self, among: Mask, count: int) -> Array:
        """Draw a group that holds about this many neighbours of each element."""
        return self.sample(among, count * self.spacing)

    def are_ends(self, values: Array) -> bool:
        """Tell whether these are all the bottom or the top, as pepper and salt are."""
        equal = self.lattice.equal
        return bool((equal(values, self.bottom) | equal(values, self.top)).all())

    def exceeds(self, a: Array, b: Array) -> Mask:
        """Tell where a > b by more than rounding."""
        return ~self.lattice.leq(a, self.heights.forgiven(b))

    def _rounded(self, codes: Array) -> Array:
        engine = self._engine
        return engine.encode(engine.decode(codes, self._dtype)) if self._rounds else codes
