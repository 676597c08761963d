"""Weights held as diagonals, without indices, or as compressed rows."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.engine.chart import Chart
from lattice_am.kernels import progress, spreading
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.kernels.fold import TILE
from lattice_am.kernels.loops import Kernel
from lattice_am.kernels.threads import MOST_BLOCK_WORK
from lattice_am.topology.base import Diagonals, Rows
from lattice_am.weights.base import Entries, Product, Weights
from lattice_am.weights.dense import MATRIX_BYTES

_CHUNK = 2**18
_WEIGHTS_TOGETHER = 2**16
# A pass of fewer steps than this does not repay the compiling of a second loop.
_LEAST_SPREAD = 2**18
_VECTOR_BYTES = 64


def _repeated(weights: Array, count: int, axis: int) -> Array:
    repeats = [count if other == axis else 1 for other in range(weights.ndim)]
    return np.tile(weights, repeats) if count > 1 else weights


class Sparse(Weights):
    """Weights that are applied by joining their terms into what is there."""

    #: How many terms a pass over all the weights takes in the time that `_spreading` takes one.
    _lanes: float
    _weights: Array

    @abstractmethod
    def _spreading(self) -> tuple[Callable[..., Kernel], tuple[Array, ...]]:
        """Return the loop for the terms of a few inputs, and the weights as it reads them."""

    @abstractmethod
    def _join(self, count: int, pairs: Iterator[tuple[Array, Array]]) -> None:
        """Join W ∘ x into z for each pair (z, x), which is `count` states laid end to end."""

    @abstractmethod
    def terms_of(self, rows: Array) -> tuple[Array, Array, Array]:
        """List the weights of some rows that can add anything: places in `rows`, inputs, values."""

    def in_chart(self, chart: Chart) -> Self:
        """Return these weights in a generator's coordinates, before any is transposed."""
        held = copy.copy(self)
        held.engine, held._weights = chart.engine, chart.forward(self._weights)
        # At −∞, a weight that is left out adds nothing to any sum.
        held._weights[self._weights == self.engine.bottom] = -np.inf
        held.nbytes = held._weights.nbytes
        return held

    def _joined(self, results: Array, states: Array) -> Array:
        count = max(1, min(len(states), _WEIGHTS_TOGETHER // max(self.size, self.connections)))
        states, shape = np.ascontiguousarray(states), (-1, *states.shape[2:])
        parts = (slice(start, start + count) for start in range(0, len(states), count))
        self._join(count, ((results[p].reshape(shape), states[p].reshape(shape)) for p in parts))
        return results

    def __matmul__(self, states: Array) -> Array:
        return self._joined(self.engine.bottoms((len(states), self.size)), states)

    def rise(self, states: Array, previous: Array) -> Array:
        is_new = ~self.engine.lattice.equal(states, previous)
        return self.join_changes(states.copy(), states, is_new)

    def join_changes(self, results: Array, states: Array, is_new: Mask) -> Array:
        """Join W ∘ x into `results`, which only the terms of the new elements can raise."""
        fold, terms = self.engine.settling_product, len(states) * self.connections
        are_few = np.count_nonzero(is_new) * self._lanes < is_new.size
        if not (are_few and isinstance(fold, CompiledFold) and terms * fold.cost >= _LEAST_SPREAD):
            # A lazy product skips the elements at the bottom.
            news = np.where(is_new, states, self.engine.bottom) if fold.is_lazy else states
            return self._join_many(results, news, is_new)
        (loop, weights), states = self._spreading(), np.ascontiguousarray(states)
        places = np.flatnonzero(is_new)
        # In pieces, so that Ctrl-C gets through; but in one thread, as their outputs overlap.
        count = 1 + MOST_BLOCK_WORK * self.size // (self.connections * fold.cost)
        for start in range(0, len(places), count):
            fold.run(loop, (fold.step,), results, states, places[start : start + count], *weights)
        return results

    def _join_many(self, results: Array, states: Array, is_new: Mask) -> Array:
        return self._joined(results, states)


class Banded(Sparse):
    """`weights[d, i]` is the weight from element i + offsets[d] to element i, or the bottom."""

    def __init__(self, W: Product, layout: Diagonals) -> None:
        engine = self.engine = W.engine
        self.size = size = W.size
        # With the main diagonal first, a lazy product skips each term below the element itself.
        layout = self._layout = replace(layout, offsets=np.array(sorted(layout.offsets, key=abs)))
        self._margin = int(np.abs(layout.offsets).max())
        self._starts = layout.offsets + self._margin
        # A change in tile t is felt in the tiles t − hop.
        self._hops = np.union1d(layout.offsets // TILE, -(-layout.offsets // TILE))
        self._lanes = _VECTOR_BYTES / engine.bottom.nbytes

        self._weights = W.fold.empty((len(layout.offsets), size))
        self.connections, self.nbytes = 0, self._weights.nbytes
        inputs = self._padded(W.X.reshape(-1, *engine.bottom.shape))
        pattern_starts = np.arange(len(W.X)) * size + self._margin
        with progress.task("recording", len(layout.offsets)) as advance:
            for diagonal, offset in zip(self._weights, layout.offsets, strict=True):
                starts = pattern_starts + offset
                W.fold.shifted(diagonal, W.Y, inputs, starts)
                connected = layout.connected(offset)
                diagonal[~connected] = engine.bottom
                self.connections += int(np.count_nonzero(connected))
                advance(1)

    def _padded(self, values: Array) -> Array:
        margin = self.engine.bottoms((self._margin,))
        return np.concatenate([margin, values, margin])

    def _join(self, count: int, pairs: Iterator[tuple[Array, Array]]) -> None:
        diagonals = _repeated(self._weights, count, axis=1)
        for out, state in pairs:
            self.engine.settling_product.shifted(out, diagonals, self._padded(state), self._starts)

    def terms_of(self, rows: Array) -> tuple[Array, Array, Array]:
        is_kept = (weights := self._weights.take(rows, axis=1)) != self.engine.bottom
        diagonals, places = np.nonzero(is_kept)
        return places, rows[places] + self._layout.offsets[diagonals], weights[is_kept]

    def including(self, W: Product, count: int) -> "Banded":
        more = Banded(W.since(count), self._layout)
        more._weights = self.engine.lattice.meet(self._weights, more._weights)
        return more

    def _join_many(self, results: Array, states: Array, is_new: Mask) -> Array:
        """Recompute only the tiles that the changes can reach."""
        if self.size <= TILE:
            return self._joined(results, states)
        tiles = np.zeros((count := -(-self.size // TILE), TILE), bool)
        for out, state, new in zip(results, states, is_new, strict=True):
            tiles.reshape(-1)[: self.size] = new
            reached = np.unique(np.flatnonzero(tiles.any(axis=1))[:, None] - self._hops)
            operands = out, self._weights, self._padded(state), self._starts
            inside = reached[(reached >= 0) & (reached < count)]
            self.engine.settling_product.shifted(*operands, inside)
        return results

    def _spreading(self) -> tuple[Callable[..., Kernel], tuple[Array, ...]]:
        return spreading.along_diagonals, (self._weights, self._layout.offsets)

    @cached_property
    def _transposed(self) -> Array:
        """The diagonals by their inputs: `[d, j]` is the weight from j to j − offsets[d]."""
        pairs = zip(self._weights, self._margin - self._layout.offsets, strict=True)
        return np.array([self._padded(row)[start : start + self.size] for row, start in pairs])

    def erode(self, states: Array) -> Array:
        results = self.left_residual.empty(states.shape[:2])
        starts = self._margin - self._layout.offsets
        for out, state in zip(results, states, strict=True):
            self.left_residual.shifted(out, self._transposed, self._padded(state), starts)
        return results

    def entries(self) -> Iterator[Entries]:
        for diagonal, offset in zip(self._weights, self._layout.offsets, strict=True):
            outputs = np.flatnonzero(self._layout.connected(offset))
            yield outputs, outputs + offset, diagonal[outputs]


class Listed(Sparse):
    """One weight for each entry of compressed sparse rows."""

    def __init__(self, W: Product, layout: Rows) -> None:
        engine = self.engine = W.engine
        self.size, self._layout = W.size, layout
        self.connections = len(layout.indices)
        self._weights = engine.bottoms((self.connections,))
        self.nbytes = self._weights.nbytes + layout.indices.nbytes + layout.indptr.nbytes
        # Spreading takes a second copy of the weights.
        self._lanes = 2 if self.nbytes <= MATRIX_BYTES else np.inf
        with progress.task("recording", self.connections) as advance:
            for outputs, inputs, weights in self.entries():
                # A chart's residual is a bare difference, which can pass the top.
                weights[...] = engine.lattice.meet(W.at(outputs, inputs), engine.top)
                advance(len(weights))

    def _join(self, count: int, pairs: Iterator[tuple[Array, Array]]) -> None:
        indptr, indices = self._layout.indptr, self._layout.indices
        if count > 1:
            copies = np.arange(count)[:, None]
            indptr = np.append(indptr[:1], indptr[1:] + copies * self.connections)
            indices = (indices + copies * self.size).astype(indices.dtype).ravel()
        weights = _repeated(self._weights, count, axis=0)
        for out, state in pairs:
            self.engine.settling_product.gathered(out, weights, indptr, indices, state)

    def terms_of(self, rows: Array) -> tuple[Array, Array, Array]:
        starts, stops = self._layout.indptr[rows], self._layout.indptr[rows + 1]
        places = np.repeat(np.arange(len(rows)), stops - starts)
        entries = np.arange(len(places)) + (stops - np.cumsum(stops - starts))[places]
        return places, self._layout.indices[entries], self._weights[entries]

    def _spreading(self) -> tuple[Callable[..., Kernel], tuple[Array, ...]]:
        return spreading.down_columns, self._transposed

    @cached_property
    def _transposed(self) -> tuple[Array, Array, Array]:
        """The weights, pointers and indices of the compressed columns."""
        from scipy.sparse import csr_array

        rows = np.arange(self.connections), self._layout.indices, self._layout.indptr
        columns = csr_array(rows, shape=(self.size, self.size)).tocsc()
        indptr, indices = columns.indptr.astype(np.int64), columns.indices.astype(np.uint32)
        return self._weights[columns.data], indptr, indices

    def erode(self, states: Array) -> Array:
        results = self.left_residual.empty(states.shape[:2])
        for out, state in zip(results, np.ascontiguousarray(states), strict=True):
            self.left_residual.gathered(out, *self._transposed, state)
        return results

    def entries(self) -> Iterator[Entries]:
        indptr = self._layout.indptr
        for start in range(0, self.connections, _CHUNK):
            stop = min(start + _CHUNK, self.connections)
            first, last = np.searchsorted(indptr, [start, stop - 1], "right") - 1
            lengths = np.diff(np.clip(indptr[first : last + 2], start, stop))
            outputs = np.repeat(np.arange(first, last + 1), lengths)
            yield outputs, self._layout.indices[start:stop], self._weights[start:stop]
