r"""The fully connected memory without its matrix.

Column j of W can be computed from the patterns in O(nk), and few columns are needed:

- W ∘ W = W, so every term W[:, j] ⊗ x_j, and any join z of them are fixed points of W. A column
  with x_j ≤ z_j can therefore add nothing to z: it is no longer *live*.
- If x_j ⊗ λ_ξ ≤ x_j^ξ for all live j, they can raise z_i no further than x_i^ξ / λ_ξ, since
  (w_ij ⊗ x_j) ⊗ λ_ξ ≤ x_i^ξ. A row that has reached that bound for some ξ is finished.

So recall joins a batch of live columns into z, drops dead columns and finished rows, and repeats.
The order of the columns affects only the speed; those that determine λ_ξ are taken first.
"""

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels import progress
from lattice_am.weights.base import COLUMNS_AT_ONCE, Product
from lattice_am.weights.dense import MATRIX_BYTES, Dense

_SCALE_SAMPLES = 1024
# What a recall without the matrix costs at the least, in vector steps.
_STEPS_PER_CUE = 2**26
# How much more the nearest pattern counts than any other when columns are ranked.
_LEAD = 1024


def _least(keys: Array, count: int) -> Array:
    """Return the places of the `count` least keys; of equal ones, the first on every processor."""
    keys = np.fmin(keys, np.inf)  # NaN goes last
    edge = np.partition(keys, count - 1)[count - 1]
    less = np.flatnonzero(keys < edge)
    return np.append(less, np.flatnonzero(keys == edge)[: count - len(less)])


class Implicit(Product):
    """Holds no weights: it derives the columns that a cue needs from the patterns."""

    first_batch = 32

    def __init__(self, W: Product, is_transitive: bool) -> None:
        super().__init__(W.engine, W.fold, W.Y, W.X)
        self._is_transitive = is_transitive
        # On a bounded interval rounding errors are of the size of typical values; on the whole
        # line, where elements may differ by many orders, only a value's own size is safe.
        self._scale = 0.0
        if self.engine.slack and np.isfinite([self.engine.bottom, self.engine.top]).all():
            stride = -(-self.X.size // _SCALE_SAMPLES)
            self._scale = float(np.median(self.X.ravel()[::stride]))

    def __matmul__(self, states: Array) -> Array:
        if self._matrix_repays(len(states)):
            return Dense.of(self) @ states
        if not self._is_transitive:
            return super().__matmul__(states)
        results = self.engine.bottoms((len(states), self.size))
        for out, cue in zip(results, states, strict=True):
            closure, used = self._close(cue)
            if self.Y is self.X:
                out[...] = closure
            else:
                # The columns that span the inputs' own memory span every other one too.
                self.join_columns(out, self.Y, self.X[:, used], cue[used])
        return results

    def erode(self, states: Array) -> Array:
        if self._matrix_repays(len(states)):
            return Dense.of(self).erode(states)
        return super().erode(states)

    def _eroded(self, state: Array) -> Array:
        """Meet in only the live rows, as recall joins columns: first those that lie deepest."""
        if not self._is_transitive or self.Y is not self.X:
            return super()._eroded(state)
        lattice, batch = self.engine.lattice, self.first_batch
        z, reach = self.left_residual.empty((self.size,)), self._forgiving(state)
        while len(live := np.flatnonzero(~lattice.leq(z, reach))):
            low, high = lattice.height(state[live]), lattice.height(z[live])
            if len(live) > batch and low is not None and high is not None:
                with np.errstate(over="ignore", invalid="ignore"):
                    live = live[_least(low - high, batch)]
            live, batch = live[:batch], min(2 * batch, COLUMNS_AT_ONCE)
            z = lattice.meet(z, self.erode_from(live, state))
            z[live] = lattice.meet(z[live], state[live])
        return z

    def _matrix_repays(self, cues: int) -> bool:
        """Tell whether a batch is quicker through the matrix, and sure to get the same bits."""
        steps = self.connections * (len(self.X) + cues)
        fits = self.connections * self.engine.bottom.nbytes <= MATRIX_BYTES
        is_exact = self.engine.bottom.dtype.kind != "f"
        return cues > 1 and fits and is_exact and steps < cues * _STEPS_PER_CUE

    def _close(self, cue: Array) -> tuple[Array, Array]:
        """Return W ∘ x for the autoassociative memory, and the columns that it took."""
        lattice, patterns = self.engine.lattice, self.X
        result = self.engine.bottoms((len(cue),))
        # The unfinished rows: their numbers, and their parts of the state, cue and patterns.
        rows: Array = np.arange(len(cue))
        z, x = result, cue
        used, batch, rank = [rows[:0]], self.first_batch, None
        with progress.task("recalling", len(cue)) as advance:
            while not (dead := lattice.leq(x, reach := self._forgiving(z))).all():
                headroom = self._headroom(
                    lattice.encoding.where(dead, self.engine.bottom, x), patterns
                )
                rank = self._rank(headroom) if rank is None else rank
                finished = dead & lattice.leq(self._ceiling(headroom, patterns, x[~dead]), reach)
                if np.count_nonzero(finished) > len(rows) // 4:
                    result[rows], kept = z, np.flatnonzero(~finished)
                    advance(len(rows) - len(kept))
                    rows, z, x, dead, rank = (a[kept] for a in (rows, z, x, dead, rank))
                    patterns = patterns.take(kept, axis=1)
                live = np.flatnonzero(~dead)
                if len(live) > batch:
                    live = live[_least(rank[live], batch)]
                self.join_columns(z, patterns, patterns.take(live, axis=1), x[live])
                z[live] = lattice.join(z[live], x[live])
                used.append(rows[live])
                batch = min(2 * batch, COLUMNS_AT_ONCE)
        result[rows] = z
        return lattice.join(result, cue), np.concatenate(used)

    def _forgiving(self, z: Array) -> Array:
        """Raise z by its rounding error, or rows an ulp short of their bound would never finish."""
        if not self.engine.slack:
            return z
        size = np.minimum(np.abs(z), np.finfo(z.dtype).max / 2)
        with np.errstate(over="ignore"):
            raised = z + self.engine.slack * (size + self._scale)
        # A uninorm can jump just above the bottom, however smooth it is elsewhere.
        return np.where(z == self.engine.bottom, z, raised)

    def _headroom(self, x: Array, patterns: Array) -> Array | None:
        r"""Return x_j \ x_j^ξ, which is low where the cue stands high over a pattern."""
        fold = self.engine.inf_left_residual
        return None if fold is None else fold.bounded(x[None], patterns)

    def _ceiling(self, headroom: Array | None, patterns: Array, live: Array) -> Array:
        """Return a bound on what the live columns can give each row."""
        engine = self.engine
        ceiling = engine.sup_product.bounded(engine.top, engine.lattice.supremum(live))
        if headroom is None:
            return ceiling
        least = engine.lattice.infimum(headroom.swapaxes(0, 1))
        return engine.lattice.meet(
            ceiling, engine.inf_residual.flipped().matmul(least[None], patterns)[0]
        )

    def _rank(self, headroom: Array | None) -> Array:
        """Put first the columns that hold up the nearest pattern's bound, then the highest."""
        heights = None if headroom is None else self.engine.lattice.height(headroom)
        if heights is None:
            return np.arange(self.X.shape[1])
        nearest = heights.sum(axis=1).argmax()
        return np.asarray(_LEAD * heights[nearest] + heights.sum(axis=0))
