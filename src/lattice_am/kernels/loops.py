"""The loops. Each function here makes a kernel from scalar operators.

`combine` pairs two elements (a t-norm, a residuum, a sum), `merge` folds the results (a join or a
meet), and a `step` is the two together. Five facts shape the code:

- LLVM vectorises `out[j] = step(out[j], a, b[j])`, but not a float reduction. So inner loops run
  along the output, and are unrolled over the folded index to save loads and stores.
- `merge` is idempotent, so an unrolled loop repeats its last index and needs no remainder loop.
- LLVM turns a lone `x[j] = max(x[j], y)` into a masked store, which some processors run slower
  than scalar code. So every store follows at least two steps.
- The accumulator is always `merge`'s first argument. `max` and `min` then ignore a NaN, which is
  what ∞ − ∞ and 0·∞ must mean in a residuated lattice.
- A slice takes Numba longer to compile than the rest of a loop. So functions that know no operator
  take the slices, and are compiled once for all operators.
"""

from collections.abc import Callable
from typing import TypeAlias

from lattice_am.arrays import Array
from lattice_am.kernels.scalars import Operator, Parameters, Scalar, like

Kernel: TypeAlias = Callable[..., None]
#: `step(total, a, b, parameters)` is `merge(total, combine(a, b))`.
Step: TypeAlias = Callable[[Scalar, Scalar, Scalar, Parameters], Scalar]
#: `is_idle(total, a, b, parameters)` is true only if that step would leave the total as it is.
IdleTest: TypeAlias = Step

#: Rows of the right operand that stay in the second-level cache while a tile uses them.
PANEL_DEPTH, PACKED_DEPTH = 64, 128


def make_step(
    combine: Operator, merge: Operator, bound: Operator | None, is_idle: IdleTest | None
) -> Step:
    """Make a step. If a cheap `bound` on `combine` cannot move the total, `combine` is skipped."""

    def whole_step(total: Scalar, a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return merge(total, combine(a, b, p), p)

    step = _pruned(whole_step, is_idle) if is_idle else whole_step
    if bound is None:
        return step

    def lazy_step(total: Scalar, a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return total if merge(total, bound(a, b, p), p) == total else step(total, a, b, p)

    return lazy_step


def _pruned(step: Step, is_idle: IdleTest) -> Step:
    def pruned(total: Scalar, a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return total if is_idle(total, a, b, p) else step(total, a, b, p)

    return pruned


def pointwise(combine: Operator) -> Kernel:
    """Make `out[i] = combine(left[i], right[i])`."""

    def pointwise(out: Array, left: Array, right: Array, p: Parameters) -> None:
        for i in range(out.size):
            out[i] = combine(left[i], right[i], p)

    return pointwise


def _four_terms(left: Array, right: Array, k0: int, start: int) -> tuple[Scalar, ...]:
    last = left.size - 1
    k1, k2, k3 = min(k0 + 1, last), min(k0 + 2, last), min(k0 + 3, last)
    b0, b1, b2, b3 = right[k0, start:], right[k1, start:], right[k2, start:], right[k3, start:]
    return left[k0], left[k1], left[k2], left[k3], b0, b1, b2, b3


def _row_update(step: Step) -> Kernel:
    """Make `out[j] merge= combine(left[k], right[k, start + j])`, over all k."""

    def row_update(out: Array, left: Array, right: Array, start: int, p: Parameters) -> None:
        for k in range(0, left.size, 4):
            a0, a1, a2, a3, b0, b1, b2, b3 = _four_terms(left, right, k, start)
            for j in range(out.size):
                c = step(step(out[j], a0, b0[j], p), a1, b1[j], p)
                out[j] = step(step(c, a2, b2[j], p), a3, b3[j], p)

    return row_update


def _tile(tiles: Array, t: int) -> tuple[range, range, int, int]:
    """Return the matrices and the rows of a tile, and where its columns start and stop."""
    batch, rows = range(tiles[t, 0], tiles[t, 1]), range(tiles[t, 2], tiles[t, 3])
    return batch, rows, tiles[t, 4], tiles[t, 5]


def _panel(
    out: Array, left: Array, right: Array, b: int, i: int, k: int, start: int, stop: int
) -> tuple[Array, Array, Array]:
    return out[b, i, start:stop], left[b, i, k : k + PANEL_DEPTH], right[b, k : k + PANEL_DEPTH]


def matmul(step: Step) -> Kernel:
    """Make `out[b, i, j] merge= combine(left[b, i, k], right[b, k, j])`, over all k, in tiles."""
    row_update = _row_update(step)

    def matmul(out: Array, left: Array, right: Array, tiles: Array, p: Parameters) -> None:
        for t in range(len(tiles)):
            batch, rows, start, stop = _tile(tiles, t)
            for b in batch:
                for k in range(0, right.shape[1], PANEL_DEPTH):
                    for i in rows:
                        run, row, panel = _panel(out, left, right, b, i, k, start, stop)
                        row_update(run, row, panel, start, p)

    return matmul


def tracked_matmul(step: Step) -> Kernel:
    """Make `matmul`, which also notes in `found` the last k that moved each entry."""

    def tracked_matmul(
        out: Array, found: Array, left: Array, right: Array, tiles: Array, p: Parameters
    ) -> None:
        for t in range(len(tiles)):
            batch, rows, start, stop = _tile(tiles, t)
            for b in batch:
                for k0 in range(0, right.shape[1], PANEL_DEPTH):
                    for i in rows:
                        run, row, panel = _panel(out, left, right, b, i, k0, start, stop)
                        moved = found[b, i, start:]
                        for k in range(0, row.size, 4):
                            a0, a1, a2, a3, b0, b1, b2, b3 = _four_terms(row, panel, k, start)
                            for j in range(run.size):
                                c, last = run[j], moved[j]
                                c0 = step(c, a0, b0[j], p)
                                c1 = step(c0, a1, b1[j], p)
                                c2 = step(c1, a2, b2[j], p)
                                run[j] = c3 = step(c2, a3, b3[j], p)
                                last = like(last, k0 + k) if c0 != c else last
                                last = like(last, k0 + k + 1) if c1 != c0 else last
                                last = like(last, k0 + k + 2) if c2 != c1 else last
                                moved[j] = like(last, k0 + k + 3) if c3 != c2 else last

    return tracked_matmul


def pack(scratch: Array, right: Array, start: int, count: int, width: int) -> None:
    """Copy a panel of the right operand to where `packed_update` reads it."""
    for k in range(len(right) + len(right) % 2):
        _copy(scratch[(4 + k) * width :], right[min(k, len(right) - 1), start:], count)


def packed_update(step: Step, width: int) -> Kernel:
    """Make the product of four rows and a panel, at the full rate of the vector units.

    `scratch` holds four rows of the output and then the panel, `width` apart. The strides are then
    constants, so the compiler keeps eight left operands in registers, and does eight steps for
    every six loads.
    """

    def packed_update(
        scratch: Array, left: Array, i: int, k0: int, depth: int, count: int, p: Parameters
    ) -> None:
        last, c, panel = len(left) - 1, scratch[: 4 * width], scratch[4 * width :]
        a0, a1 = left[i, k0:], left[min(i + 1, last), k0:]
        a2, a3 = left[min(i + 2, last), k0:], left[min(i + 3, last), k0:]
        for k in range(0, depth, 2):
            b, m = panel[k * width :], min(k + 1, depth - 1)
            first, second = (a0[k], a1[k], a2[k], a3[k]), (a0[m], a1[m], a2[m], a3[m])
            for j in range(count):
                b0, b1 = b[j], b[j + width]
                for r in range(4):
                    value = step(c[j + r * width], first[r], b0, p)
                    c[j + r * width] = step(value, second[r], b1, p)

    return packed_update


def packed_matmul(step: Step, width: int) -> Kernel:
    """Make `matmul` for one large product, by `packed_update`."""
    update = packed_update(step, width)

    def packed_matmul(
        out: Array, scratch: Array, left: Array, right: Array, tiles: Array, p: Parameters
    ) -> None:
        for t in range(len(tiles)):
            _, rows, start, stop = _tile(tiles, t)
            count, last = stop - start, rows.stop - 1
            for k0 in range(0, len(right), PACKED_DEPTH):
                panel = right[k0 : k0 + PACKED_DEPTH]
                pack(scratch, panel, start, count, width)
                for i in range(rows.start, rows.stop, 4):
                    for r in range(4):
                        _copy(scratch[r * width :], out[min(i + r, last), start:], count)
                    update(scratch, left[: rows.stop], i, k0, len(panel), count, p)
                    for r in range(4):
                        _copy(out[min(i + r, last), start:], scratch[r * width :], count)

    return packed_matmul


def _copy(target: Array, source: Array, count: int) -> None:
    for j in range(count):
        target[j] = source[j]


def inner(step: Step, merge: Operator) -> Kernel:
    """Make `out[i, j] merge= combine(left[i, k], right[j, k])`, for few j and many k.

    It folds along k in independent lanes, the leaves of a binary `tree`, and then up the tree.
    """

    def inner(out: Array, tree: Array, left: Array, right: Array, p: Parameters) -> None:
        count, depth = tree.size // 2, left.shape[1]
        lanes, last = tree[count:], depth - count
        for i in range(len(out)):
            for j in range(len(right)):
                neutral = out[i, j]
                for lane in range(count):
                    lanes[lane] = neutral
                for k in range(0, depth, 2 * count):
                    k0, k1 = min(k, last), min(k + count, last)
                    a0, a1, b0, b1 = left[i, k0:], left[i, k1:], right[j, k0:], right[j, k1:]
                    for e in range(count):
                        lanes[e] = step(step(lanes[e], a0[e], b0[e], p), a1[e], b1[e], p)
                half = count // 2
                while half:
                    level, lower, upper = tree[half:], tree[2 * half :], tree[3 * half :]
                    for e in range(half):
                        level[e] = merge(lower[e], upper[e], p)
                    half //= 2
                out[i, j] = tree[1]

    return inner


def _two_diagonals(
    out: Array, rows: Array, values: Array, starts: Array, d0: int, i: int, width: int
) -> tuple[Array, ...]:
    d1 = min(d0 + 1, starts.size - 1)
    b0, b1 = values[starts[d0] + i :], values[starts[d1] + i :]
    return out[i : i + width], rows[d0, i:], rows[d1, i:], b0, b1


def shifted(step: Step) -> Kernel:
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
        for t in range(tiles.size):
            for d in range(0, starts.size, 2):
                i = tiles[t] * width
                tile, a0, a1, b0, b1 = _two_diagonals(out, rows, values, starts, d, i, width)
                for j in range(tile.size):
                    tile[j] = step(step(tile[j], a0[j], b0[j], p), a1[j], b1[j], p)

    return shifted


def correlated(step: Step) -> Kernel:
    """Make `out[i] merge= combine(values[starts[d] + i], weights[d])`, over all d, in tiles."""

    def correlated(
        out: Array, weights: Array, values: Array, starts: Array, width: int, p: Parameters
    ) -> None:
        for i in range(0, out.size, width):
            tile = out[i : i + width]
            for d0 in range(0, starts.size, 2):
                d1 = min(d0 + 1, starts.size - 1)
                a0, a1 = values[starts[d0] + i :], values[starts[d1] + i :]
                b0, b1 = weights[d0], weights[d1]
                for j in range(tile.size):
                    tile[j] = step(step(tile[j], a0[j], b0, p), a1[j], b1, p)

    return correlated


def _sparse_row(entries: Array, indptr: Array, indices: Array, i: int) -> tuple[Array, Array]:
    return entries[indptr[i] :], indices[indptr[i] : indptr[i + 1]]


def gathered(step: Step) -> Kernel:
    """Make `out[i] merge= combine(entries[e], values[indices[e]])`, over the entries of row i."""

    def gathered(
        out: Array, entries: Array, indptr: Array, indices: Array, values: Array, p: Parameters
    ) -> None:
        for i in range(out.size):
            row, columns = _sparse_row(entries, indptr, indices, i)
            c = out[i]
            for e in range(columns.size):
                c = step(c, row[e], values[columns[e]], p)
            out[i] = c

    return gathered


def through(step: Step, inner_step: Step) -> Kernel:
    """Make `out[i] merge= combine(w[j, i], values[j])`, where w is a matrix product never stored.

    `w[j, i]` is the inner fold of `left[j, k]` with `right[k, start + i]`.
    """
    row_update = _row_update(inner_step)

    def through(
        out: Array,
        scratch: Array,
        left: Array,
        right: Array,
        values: Array,
        start: int,
        inner_neutral: Array,
        inner_p: Parameters,
        p: Parameters,
    ) -> None:
        neutral, width = inner_neutral[0], scratch.size // 2
        for i in range(0, out.size, width):
            tile = out[i : i + width]
            w0, w1 = scratch[: tile.size], scratch[width : width + tile.size]
            for j in range(0, values.size, 2):
                m = min(j + 1, values.size - 1)
                row_update(w0, left[j], right, start + i, inner_p)
                row_update(w1, left[m], right, start + i, inner_p)
                v0, v1 = values[j], values[m]
                for e in range(tile.size):
                    tile[e] = step(step(tile[e], w0[e], v0, p), w1[e], v1, p)
                    w0[e] = w1[e] = neutral

    return through


def through_until_idle(step: Step, inner_step: Step) -> Kernel:
    """Make `through` for a slow inner fold.

    It leaves a w as soon as that cannot move `out[i]`, and starts from the term that last did so.
    """

    def through_until_idle(
        out: Array,
        _: Array,
        left: Array,
        right: Array,
        values: Array,
        start: int,
        inner_neutral: Array,
        inner_p: Parameters,
        p: Parameters,
    ) -> None:
        for i in range(out.size):
            total, k = out[i], 0
            for j in range(values.size):
                w, moved = inner_neutral[0], total
                for _term in range(len(right)):
                    w = inner_step(w, left[j, k], right[k, start + i], inner_p)
                    moved = step(total, w, values[j], p)
                    if moved == total:
                        break
                    k = k + 1 if k + 1 < len(right) else 0
                total = moved
            out[i] = total

    return through_until_idle
