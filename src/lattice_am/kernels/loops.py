"""The loops. Each function here makes a kernel from scalar operators.

`combine` pairs two elements (a t-norm, a residuum, a sum) and `merge` folds the results (a join or
a meet). Three facts shape the code:

- LLVM vectorises `out[j] = merge(out[j], combine(a, b[j]))`, but not a float reduction. So inner
  loops run along the output, and are unrolled over the folded index to save loads and stores.
- `merge` is idempotent, so an unrolled loop repeats its last index and needs no remainder loop.
- The accumulator is always `merge`'s first argument. `max` and `min` then ignore a NaN, which is
  what ∞ − ∞ and 0·∞ must mean in a residuated lattice.
"""

from collections.abc import Callable
from typing import TypeAlias

from lattice_am.arrays import Array
from lattice_am.kernels.scalars import Operator, Parameters

Kernel: TypeAlias = Callable[..., None]

#: Columns of the tables that describe tiles of a batched matrix product.
BATCH_START, BATCH_STOP, ROW_START, ROW_STOP, COLUMN_START, COLUMN_STOP = range(6)
#: Rows of the right operand that stay in the second-level cache while a tile uses them.
PANEL_DEPTH = 64


def pointwise(combine: Operator) -> Kernel:
    """Make `out[i] = combine(left[i], right[i])`."""

    def pointwise(out: Array, left: Array, right: Array, p: Parameters) -> None:
        for i in range(out.size):
            out[i] = combine(left[i], right[i], p)

    return pointwise


def _row_update(combine: Operator, merge: Operator) -> Kernel:
    """Make `out[j] merge= combine(left[k], right[k, start + j])`, over all k."""

    def row_update(out: Array, left: Array, right: Array, start: int, p: Parameters) -> None:
        last = left.size - 1
        for k0 in range(0, left.size, 4):
            k1, k2, k3 = min(k0 + 1, last), min(k0 + 2, last), min(k0 + 3, last)
            a0, a1, a2, a3 = left[k0], left[k1], left[k2], left[k3]
            b0, b1 = right[k0, start:], right[k1, start:]
            b2, b3 = right[k2, start:], right[k3, start:]
            for j in range(out.size):
                c = merge(merge(out[j], combine(a0, b0[j], p), p), combine(a1, b1[j], p), p)
                out[j] = merge(merge(c, combine(a2, b2[j], p), p), combine(a3, b3[j], p), p)

    return row_update


def matmul(combine: Operator, merge: Operator) -> Kernel:
    """Make `out[b, i, j] merge= combine(left[b, i, k], right[b, k, j])`, over all k, in tiles."""
    row_update = _row_update(combine, merge)

    def matmul(out: Array, left: Array, right: Array, tiles: Array, p: Parameters) -> None:
        for t in range(len(tiles)):
            start, stop = tiles[t, COLUMN_START], tiles[t, COLUMN_STOP]
            for b in range(tiles[t, BATCH_START], tiles[t, BATCH_STOP]):
                for k in range(0, right.shape[1], PANEL_DEPTH):
                    panel = right[b, k : k + PANEL_DEPTH]
                    for i in range(tiles[t, ROW_START], tiles[t, ROW_STOP]):
                        row = left[b, i, k : k + PANEL_DEPTH]
                        row_update(out[b, i, start:stop], row, panel, start, p)

    return matmul


def shifted(combine: Operator, merge: Operator) -> Kernel:
    """Make `out[i] merge= combine(rows[d, i], values[starts[d] + i])`, over all d, in tiles."""

    def shifted(
        out: Array,
        rows: Array,
        values: Array,
        starts: Array,
        tiles: Array,
        width: int,
        p: Parameters,
    ) -> None:
        last = starts.size - 1
        for t in range(tiles.size):
            i = tiles[t] * width
            tile = out[i : i + width]
            for d0 in range(0, starts.size, 2):
                d1 = min(d0 + 1, last)
                a0, a1 = rows[d0, i:], rows[d1, i:]
                b0, b1 = values[starts[d0] + i :], values[starts[d1] + i :]
                for j in range(tile.size):
                    c = merge(tile[j], combine(a0[j], b0[j], p), p)
                    tile[j] = merge(c, combine(a1[j], b1[j], p), p)

    return shifted


def gathered(combine: Operator, merge: Operator) -> Kernel:
    """Make `out[i] merge= combine(entries[e], values[indices[e]])`, over the entries of row i."""

    def gathered(
        out: Array, entries: Array, indptr: Array, indices: Array, values: Array, p: Parameters
    ) -> None:
        for i in range(out.size):
            row, columns = entries[indptr[i] :], indices[indptr[i] : indptr[i + 1]]
            c = out[i]
            for e in range(columns.size):
                c = merge(c, combine(row[e], values[columns[e]], p), p)
            out[i] = c

    return gathered


def through(
    combine: Operator, merge: Operator, inner_combine: Operator, inner_merge: Operator
) -> Kernel:
    """Make `out[i] merge= combine(w[j, i], values[j])`, where w is a matrix product never stored.

    `w[j, i]` is the inner fold of `left[j, k]` with `right[k, start + i]`.
    """
    row_update = _row_update(inner_combine, inner_merge)

    def through(
        out: Array,
        scratch: Array,
        left: Array,
        right: Array,
        values: Array,
        start: int,
        inner_neutral: Array,
        p: Parameters,
    ) -> None:
        neutral = inner_neutral[0]
        for i in range(0, out.size, scratch.size):
            tile = out[i : i + scratch.size]
            w = scratch[: tile.size]
            for j in range(values.size):
                row_update(w, left[j], right, start + i, p)
                value = values[j]
                for e in range(tile.size):
                    tile[e] = merge(tile[e], combine(w[e], value, p), p)
                    w[e] = neutral

    return through
