"""Weights held as diagonals, without indices, or as compressed rows."""

from collections.abc import Iterator

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels import progress
from lattice_am.kernels.fold import TILE
from lattice_am.memories.networks.base import Entries, Lessons, Network
from lattice_am.topology.base import Diagonals, Rows

_CHUNK = 2**18


class Banded(Network):
    """`diagonals[d, i]` is the weight from element i + offsets[d] to element i, or the bottom."""

    def __init__(self, lessons: Lessons, layout: Diagonals) -> None:
        engine = self.engine = lessons.engine
        self.threshold, self._layout = lessons.threshold(), layout
        self._size = size = len(self.threshold)
        self._margin = int(np.abs(layout.offsets).max())
        self._starts = layout.offsets + self._margin
        # A change in tile t is felt in the tiles t − hop.
        self._hops = np.union1d(layout.offsets // TILE, -(-layout.offsets // TILE))

        self._diagonals = engine.inf_residual.empty((len(layout.offsets), size))
        self.connections, self.nbytes = 0, self._diagonals.nbytes
        inputs = self._padded(lessons.inputs.reshape(-1, *engine.bottom.shape))
        pattern_starts = np.arange(len(lessons.inputs)) * size + self._margin
        with progress.task("recording", len(layout.offsets)) as advance:
            for diagonal, offset in zip(self._diagonals, layout.offsets, strict=True):
                starts = pattern_starts + offset
                engine.inf_residual.shifted(diagonal, lessons.outputs, inputs, starts)
                connected = layout.connected(offset)
                diagonal[~connected] = engine.bottom
                self.connections += int(np.count_nonzero(connected))
                advance(1)

    def _padded(self, values: Array) -> Array:
        margin = self.engine.bottoms((self._margin,))
        return np.concatenate([margin, values, margin])

    def step(self, states: Array) -> Array:
        results = np.repeat(self.threshold[None], len(states), axis=0)
        for out, state in zip(results, states, strict=True):
            padded = self._padded(state)
            self.engine.settling_product.shifted(out, self._diagonals, padded, self._starts)
        return results

    def rise(self, state: Array) -> Iterator[Array]:
        """Recompute only the tiles that the last step's changes can reach."""
        lattice, tile_starts = self.engine.lattice, np.arange(0, self._size, TILE)
        following, tiles = lattice.join(state, self.threshold), np.arange(len(tile_starts))
        while True:
            padded = self._padded(state)
            self.engine.settling_product.shifted(
                following, self._diagonals, padded, self._starts, tiles
            )
            span = slice(tiles[0] * TILE, (tiles[-1] + 1) * TILE)
            unchanged = lattice.equal(following[span], state[span])
            steady = np.logical_and.reduceat(unchanged, tile_starts[: tiles[-1] + 1 - tiles[0]])
            if steady.all():
                return
            yield (state := following)
            reached = np.unique(tiles[0] + np.flatnonzero(~steady)[:, None] - self._hops)
            following, tiles = state.copy(), reached[(reached >= 0) & (reached < len(tile_starts))]

    def entries(self) -> Iterator[Entries]:
        for diagonal, offset in zip(self._diagonals, self._layout.offsets, strict=True):
            outputs = np.flatnonzero(self._layout.connected(offset))
            yield outputs, outputs + offset, diagonal[outputs]


class Listed(Network):
    """One weight for each entry of compressed sparse rows."""

    def __init__(self, lessons: Lessons, layout: Rows) -> None:
        engine = self.engine = lessons.engine
        self.threshold, self._layout = lessons.threshold(), layout
        self.connections = len(layout.indices)
        self._weights = engine.bottoms((self.connections,))
        self.nbytes = self._weights.nbytes + layout.indices.nbytes + layout.indptr.nbytes
        with progress.task("recording", self.connections) as advance:
            for outputs, inputs, weights in self.entries():
                pairs = lessons.outputs.take(outputs, axis=1), lessons.inputs.take(inputs, axis=1)
                weights[...] = engine.lattice.infimum(engine.inf_residual.bounded(*pairs))
                advance(len(weights))

    def step(self, states: Array) -> Array:
        results = np.repeat(self.threshold[None], len(states), axis=0)
        rows = self._weights, self._layout.indptr, self._layout.indices
        for out, state in zip(results, np.ascontiguousarray(states), strict=True):
            self.engine.settling_product.gathered(out, *rows, state)
        return results

    def entries(self) -> Iterator[Entries]:
        indptr = self._layout.indptr
        for start in range(0, self.connections, _CHUNK):
            stop = min(start + _CHUNK, self.connections)
            first, last = np.searchsorted(indptr, [start, stop - 1], "right") - 1
            lengths = np.diff(np.clip(indptr[first : last + 2], start, stop))
            outputs = np.repeat(np.arange(first, last + 1), lengths)
            yield outputs, self._layout.indices[start:stop], self._weights[start:stop]
