"""Weights held as matrices: one for a fully connected memory, or one for each block."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from lattice_am.arrays import Array
from lattice_am.engine import Engine
from lattice_am.kernels.fold import Fold
from lattice_am.weights.base import WEIGHTS_AT_ONCE, Entries, Product, Weights

#: The largest matrix that is held where recall could do without it.
MATRIX_BYTES = 2**28


def _by_block(rows: Array, blocks: int) -> Array:
    return rows.reshape(len(rows), blocks, rows.shape[1] // blocks, *rows.shape[2:]).swapaxes(0, 1)


def _by_blocks(fold: Fold, states: Array, blocks: Array) -> Array:
    """Fold each run of the states with its block, whose entries are the first operands."""
    products = fold.flipped().stacked_matmul(_by_block(states, len(blocks)), blocks)
    size = len(blocks) * blocks.shape[2]
    return products.swapaxes(0, 1).reshape(len(states), size, *products.shape[3:])


class Dense(Weights):
    """Equal blocks down the diagonal, held as `columns[block, j, i]` = w_ij.

    By columns, a step runs along the outputs, which is the direction that vectorises.
    """

    def __init__(self, engine: Engine, columns: Array) -> None:
        self.engine, self.size = engine, len(columns) * columns.shape[2]
        self.columns = np.ascontiguousarray(columns)
        self.connections, self.nbytes = int(np.prod(columns.shape[:3])), columns.nbytes

    @classmethod
    def of(cls, W: Product, blocks: int = 1) -> "Dense":
        """Compute `blocks` squares of equal size down the diagonal of W, or all of it."""
        X, Y = _by_block(W.X, blocks), _by_block(W.Y, blocks)
        return cls(W.engine, W.fold.flipped().stacked_matmul(X.swapaxes(1, 2), Y))

    def __matmul__(self, states: Array) -> Array:
        return _by_blocks(self.engine.sup_product, states, self.columns)

    def including(self, W: Product, count: int) -> "Dense":
        more = Dense.of(W.since(count), len(self.columns)).columns
        return Dense(self.engine, self.engine.lattice.meet(self.columns, more))

    @cached_property
    def _rows(self) -> Array:
        return np.ascontiguousarray(self.columns.swapaxes(1, 2))

    def erode(self, states: Array) -> Array:
        return _by_blocks(self.left_residual, states, self._rows)

    def dilate_from(self, group: Array, state: Array) -> Array:
        if len(self.columns) > 1:
            return super().dilate_from(group, state)
        fold = self.engine.sup_product.flipped()
        return np.asarray(fold.matmul(state[None, group], self.columns[0, group])[0])

    def erode_from(self, group: Array, state: Array) -> Array:
        if len(self.columns) > 1:
            return super().erode_from(group, state)
        fold = self.left_residual.flipped()
        return np.asarray(fold.matmul(state[None, group], self._rows[0, group])[0])

    def entries(self) -> Iterator[Entries]:
        blocks, inputs, outputs = self.columns.shape[:3]
        columns = self.columns.reshape(blocks * inputs, *self.columns.shape[2:])
        count = max(1, WEIGHTS_AT_ONCE // outputs)
        for start in range(0, len(columns), count):
            part = columns[start : start + count]
            numbers = start + np.arange(len(part))[:, None]
            yield numbers // inputs * outputs + np.arange(outputs), numbers, part


class BlockDiagonal(Weights):
    """Independent square matrices over consecutive runs of the elements."""

    def __init__(self, parts: Sequence[Weights]) -> None:
        self.engine = parts[0].engine
        self.size = sum(part.size for part in parts)
        self.connections = sum(part.connections for part in parts)
        self.nbytes = sum(part.nbytes for part in parts)
        ends = np.cumsum([0, *(part.size for part in parts)])
        self._parts = list(zip(parts, pairwise(ends), strict=True))

    def __matmul__(self, states: Array) -> Array:
        results = [part @ states[:, start:stop] for part, (start, stop) in self._parts]
        return np.concatenate(results, axis=1)

    def including(self, W: Product, count: int) -> "BlockDiagonal | None":
        parts = [part.including(W.block(slice(*span)), count) for part, span in self._parts]
        return BlockDiagonal(kept) if len(kept := [*filter(None, parts)]) == len(parts) else None

    def erode(self, states: Array) -> Array:
        results = [part.erode(states[:, start:stop]) for part, (start, stop) in self._parts]
        return np.concatenate(results, axis=1)

    def entries(self) -> Iterator[Entries]:
        for part, (start, _) in self._parts:
            for outputs, inputs, weights in part.entries():
                yield outputs + start, inputs + start, weights
