"""What rules over an algebra share: they compute on its engine's codes, in any dtype."""

import copy
import math
from typing import Self

import numpy as np

from lattice_am.algebra import Lattice
from lattice_am.arrays import Array, DType, Mask, Shape
from lattice_am.engine import Engine
from lattice_am.rules.base import Rule
from lattice_am.rules.patterns import TrainingSet

_FIRST_ELEMENTS = 2**14
_SCREENED, _PAIRS_AT_ONCE = 32, 2**14


class AlgebraicRule(Rule):
    """A rule whose states are rows of an engine's codes. Give `record` and `step`.

    It is recorded for the stored dtype, and again for the last other one that a cue asked for:
    rescaled integer weights would not be exact as floats.

    Args:
        axes: The axes of a pattern from slowest to fastest, if a row is not to be in C order.

    Attributes:
        X: The codes of the patterns, one to a row.
        Y: Those of the targets; without targets, the same array.
    """

    def __init__(self, data: TrainingSet, axes: tuple[int, ...] = ()) -> None:
        super().__init__(data)
        self.algebra, self._axes = data.algebra, tuple(axis + 1 for axis in axes)
        self._other: Self | None = None
        self._use(self.algebra.engine(*self.sources))

    @property
    def sources(self) -> list[Array]:
        """The arrays that it computes with."""
        return [a for a in (self.data.patterns, self.data.targets) if a is not None]

    def _use(self, engine: Engine) -> None:
        self.engine, targets = engine, self.data.targets
        self.X = self.Y = self.rows(engine.encode(self.data.patterns))
        if targets is not None:
            self.Y = self.rows(engine.encode(targets), self.data.target_shape)
        self.record(self.X, self.Y)

    def record(self, X: Array, Y: Array) -> None:
        """Derive from the codes of the patterns and the targets whatever `step` needs."""

    def for_engine(self, engine: Engine) -> Self:
        """Return the rule as it is recorded for an engine."""
        if engine is self.engine:
            return self
        if (other := self._other) is None or other.engine is not engine:
            self._other, other = None, copy.copy(self)
            other._other = None
            other._use(engine)
            self._other = other
        return other

    def for_cues(self, cues: Array, steps: int | None) -> Self:
        return self.for_engine(self.algebra.engine(cues, *self.sources, factors=2 + (steps or 1)))

    def rows(self, stack: Array, shape: Shape | None = None) -> Array:
        """Flatten a stack of patterns, or of arrays of another `shape`."""
        if self._axes:
            stack = np.moveaxis(stack, self._axes, sorted(self._axes))
        shape = shape or self.data.shape
        rows = stack.reshape(len(stack), math.prod(shape), *stack.shape[1 + len(shape) :])
        return np.ascontiguousarray(rows)

    def unrows(self, rows: Array, shape: Shape | None = None) -> Array:
        """Turn rows back into a stack of results, or of arrays of another `shape`."""
        shape = shape or self.data.target_shape
        scanned = [shape[axis - 1] for axis in self._axes] or shape
        stack = rows.reshape(len(rows), *scanned, *rows.shape[2:])
        if self._axes:
            stack = np.ascontiguousarray(np.moveaxis(stack, sorted(self._axes), self._axes))
        return stack

    def snap(self, cues: Array) -> Array:
        """Read rows of cues in another dtype as the stored values that they stand for."""
        patterns = self.data.patterns
        is_alike = cues.dtype == patterns.dtype
        return cues if is_alike else self.algebra.lattice.encoding.snap(cues, self.rows(patterns))

    def start(self, cues: Array, known: Mask | None) -> Array:
        """Return the codes of the cues, at the bottom where they are unknown."""
        engine = self.engine
        codes = engine.encode(self.snap(cues))
        return (
            codes if known is None else engine.lattice.encoding.where(known, codes, engine.bottom)
        )

    def changed(self, before: Array, after: Array) -> Mask:
        equal = self.engine.lattice.equal
        # Most steps change some of the first elements, which spares a pass over the rest.
        if before.shape[1] > _FIRST_ELEMENTS:
            first = slice(_FIRST_ELEMENTS)
            if (changed := ~equal(before[:, first], after[:, first]).all(axis=1)).all():
                return np.asarray(changed)
        return np.asarray(~equal(before, after).all(axis=1))

    def between_cue_and_patterns(self, order: Lattice, cues: Array, results: Array) -> Array:
        """Return (y ∨ x) ∧ ⋀{x^ξ : x^ξ ≥ x} in `order`, where theory and floats call for it."""
        if results.dtype.kind != "f" or self.algebra.unit is None or self.data.targets is not None:
            return results
        capped = order.join(results, cues)
        # A few elements show, for nearly every cue and pattern, that the cue is not below.
        few = slice(None, None, 1 + cues.shape[1] // _SCREENED)
        some, count = cues[:, few].swapaxes(0, 1).copy(), 1 + _PAIRS_AT_ONCE // (1 + len(cues))
        for start in range(0, len(self.X), count):
            patterns = self.X[start : start + count]
            may_be_below = np.asarray(order.leq(some, patterns[:, few, None]).all(axis=1))
            for number in np.flatnonzero(may_be_below.any(axis=1)):
                (below,), pattern = may_be_below[number].nonzero(), patterns[number]
                below = below[order.leq(cues[below], pattern).all(axis=1)]
                capped[below] = order.meet(capped[below], pattern)
        return capped

    def finish(self, states: Array, cue: DType) -> Array:
        return self.unrows(self.engine.decode(states, self.result_dtype(cue)))
