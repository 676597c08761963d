"""Implicative learning: the lattice memory's rule, with the equations of Valle's paper."""

import copy
from typing import Self

import numpy as np

from lattice_am.arrays import Array, DType
from lattice_am.memories.restoration import FixedPoints
from lattice_am.memories.weighted import WeightedRule
from lattice_am.rules.patterns import TrainingSet
from lattice_am.topology.base import Connections, Diagonals, Runs
from lattice_am.weights import Product, Weights, hold


class LatticeRule(WeightedRule):
    """Records by the residual, and recalls by equation (1); `weights` has fast ways to do both."""

    def __init__(self, data: TrainingSet, connections: Connections | None, threshold: bool) -> None:
        algebra, self.connections, self.has_threshold = data.algebra, connections, threshold
        # With a left unit I ≤ W, so recall rises; with associativity too, W ∘ W = W.
        rises = algebra.unit is not None and data.targets is None
        self.is_transitive = algebra.unit is not None and algebra.is_associative
        is_full = connections is None or isinstance(connections, Runs)
        self.is_idempotent = rises and self.is_transitive and is_full
        self.iterates = rises and connections is not None and not self.is_idempotent
        axes = connections.axes if isinstance(connections, Runs | Diagonals) else ()
        super().__init__(data, axes)

    def record(self, X: Array, Y: Array) -> None:
        """Equation (5): w_ij = ⋀_ξ y_i^ξ / x_j^ξ, and θ_i = ⋀_ξ y_i^ξ."""
        engine = self.engine
        W = Product(engine, engine.inf_residual, Y, X)
        self.threshold = (
            engine.lattice.infimum(Y) if self.has_threshold else engine.bottoms((W.size,))
        )
        # A copy of the rule that is recorded for another dtype still has the stored dtype's W.
        coarse = getattr(self, "W", None)
        self.W = hold(W, self.connections, self.is_transitive, coarse, self._earlier(X, Y))
        self._fixed_points: dict[DType, FixedPoints] = {}
        self._for_bytes: Self | None = None

    def advance(self, x: Array, previous: Array) -> Array:
        """Equation (11): x is above θ and W ∘ previous, so only what has changed can raise it."""
        return self.W.rise(x, previous) if self.iterates else self.step(x, None)

    def _earlier(self, X: Array, Y: Array) -> tuple[Weights, int] | None:
        """Return the first patterns' weights and their number, if `partial_fit` left those."""
        earlier = self.data.earlier
        if not isinstance(earlier, LatticeRule) or earlier.engine is not self.engine:
            return None
        # A later pattern can change how the earlier ones are read.
        count = len(earlier.X)
        is_same = np.array_equal(earlier.X, X[:count]) and np.array_equal(earlier.Y, Y[:count])
        return (earlier.W, count) if is_same else None

    def for_cues(self, cues: Array, steps: int | None) -> Self:
        """From bytes to bytes, one step may round each term first, and many may stay in a chart."""
        rule = super().for_cues(cues, steps)
        if any(array.dtype != np.uint8 for array in (cues, *self.sources)):
            return rule
        if (self.is_idempotent or steps in (None, 1)) and (W := rule.W.rounded):
            rule = copy.copy(rule)
            rule.W = W
        elif self.iterates and steps is None and (charted := rule.W.in_coordinates):
            if self._for_bytes is None:
                other = copy.copy(rule)
                other.engine, other.W = charted
                other.threshold = other.engine.encode(
                    rule.engine.decode(rule.threshold, cues.dtype)
                )
                # Results are rounded to levels, so no pattern need cap them.
                other.X = other.X[:0]
                self._for_bytes = other
            return self._for_bytes
        return rule

    def fixed_points(self, cue: DType) -> FixedPoints:
        """Return the fixed points among which cues of this dtype are restored."""
        if (dtype := self.result_dtype(cue)) not in self._fixed_points:
            self._fixed_points[dtype] = FixedPoints(self, dtype)
        return self._fixed_points[dtype]

    def cap(self, starts: Array, states: Array) -> Array:
        return self.between_cue_and_patterns(self.engine.lattice, starts, states)

    @property
    def step_limit(self) -> int:
        """Enough steps for a change to pass through every element."""
        return max(super().step_limit, self.data.size + 1)
