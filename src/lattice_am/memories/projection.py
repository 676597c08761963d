"""The projection memory: the greatest combination of stored patterns below the cue."""

from functools import partial

import numpy as np

from lattice_am.algebra import Algebra
from lattice_am.algebra.compound import factors_of, has_intervals
from lattice_am.arrays import Array, Mask
from lattice_am.kernels.distances import ABSOLUTE, distances
from lattice_am.memories.base import Memory
from lattice_am.memories.parameters import require_flag
from lattice_am.rules.algebraic import AlgebraicRule
from lattice_am.rules.base import Rule
from lattice_am.rules.components import ComponentsRule
from lattice_am.rules.patterns import TrainingSet
from lattice_am.weights import combinations

# With this many patterns, a product runs across the patterns and not along each one.
_MANY = 128


class ProjectionRule(AlgebraicRule):
    """Finds the greatest coefficients that fit, and combines the targets with them."""

    def __init__(self, data: TrainingSet, masking: bool) -> None:
        super().__init__(data)
        self.masking, self.is_idempotent = masking, self.has_feedback

    def record(self, X: Array, Y: Array) -> None:
        """Keep the patterns as columns too, if a product would otherwise copy them on each call."""
        self._columns = X.swapaxes(0, 1).copy() if len(X) >= _MANY else X.swapaxes(0, 1)

    @property
    def nbytes(self) -> int:
        return self._columns.nbytes * self._columns.flags.owndata

    def step(self, states: Array, known: Mask | None) -> Array:
        """Erode by the patterns and dilate by the targets; without targets, that is an opening."""
        coefficients = combinations(self.engine, self.X, self._columns).erode(states)
        return combinations(self.engine, self.Y).dilate(coefficients)

    def start(self, cues: Array, known: Mask | None) -> Array:
        """Let unknown elements constrain nothing, and mask the cue with its nearest pattern."""
        lattice, codes = self.engine.lattice, super().start(cues, None)
        if self.masking and len(codes):
            codes = lattice.join(codes, self.X[self._nearest(codes, known)])
        return codes if known is None else lattice.encoding.where(known, codes, self.engine.top)

    def _nearest(self, cues: Array, known: Mask | None) -> Array:
        """Return the number of the stored pattern that is nearest each cue in L1."""
        # Levels stay whole numbers, so that ties are exact and go to the first pattern.
        encoding = self.algebra.lattice.encoding
        numeric = encoding.common_dtype(self.engine.bottom.dtype, np.dtype(np.uint8))
        stored, given = (self.engine.decode(rows, numeric) for rows in (self.X, cues))
        # The channels of a colour are known together.
        mask = None if known is None else known.repeat(np.size(stored[0, 0]), axis=1)
        given, stored = given.reshape(len(given), -1), stored.reshape(len(stored), -1)
        if numeric.kind == "f" or numeric.itemsize < 8:
            return np.asarray(distances(ABSOLUTE, given, stored, mask).argmin(axis=1))
        # The kernel sums in float64, which would round whole numbers as large as these can be.
        gaps = (np.maximum(stored, cue) - np.minimum(stored, cue) for cue in given)
        masks = np.ones(len(given), bool) if mask is None else mask
        return np.array([(g * m).sum(axis=1).argmin() for g, m in zip(gaps, masks, strict=True)])

    def cap(self, starts: Array, states: Array) -> Array:
        return self.between_cue_and_patterns(self.engine.lattice.dual, starts, states)


class ProjectionMemory(Memory):
    """Recalls the greatest combination of the stored patterns that lies below the cue.

    That is ⋁_ξ λ_ξ ⊗ x^ξ, with λ_ξ = ⋀_j x_j / x_j^ξ. It has no weights, and takes time linear in
    the size of a pattern. It repairs cues that lie above a stored pattern, and its dual those that
    lie below. With targets, it combines them with the same coefficients.

    Args:
        algebra: An `Algebra` or a spec. `"gaines"` gives Zadeh's memory.
        dual: Whether to use the dual algebra.
        masking: Whether first to join the cue with the stored pattern nearest in L1, which makes
            the memory tolerate mixed noise.

    Examples:
        >>> ProjectionMemory().fit([[0.25, 0.5, 1.0], [1.0, 0.5, 0.0]]).recall([0.25, 1.0, 1.0])
        array([0.25, 0.5 , 1.  ])
    """

    algebra_parameter = "algebra"
    takes_targets = True

    def __init__(
        self, algebra: Algebra | str = "lukasiewicz", *, dual: bool = False, masking: bool = False
    ) -> None:
        self.algebra, self.dual, self.masking = algebra, dual, masking
        require_flag("dual", dual)
        require_flag("masking", masking)
        self.working_algebra()

    def learn(self, data: TrainingSet) -> Rule:
        learn = partial(ProjectionRule, masking=bool(self.masking))
        # The nearest pattern, and a coefficient that is an interval, rest on all the components.
        splits = factors_of(data.algebra) and not (self.masking or has_intervals(data.algebra))
        return ComponentsRule(data, learn) if splits else learn(data)
