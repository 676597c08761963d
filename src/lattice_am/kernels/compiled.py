"""`Fold` on compiled kernels: it cuts the work into tiles and hands them to threads."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from lattice_am.arrays import Array, DType, Shape
from lattice_am.kernels import loops, spans
from lattice_am.kernels.cache import Kernels, run_kernel
from lattice_am.kernels.fold import TILE, Broadcasting, Fold
from lattice_am.kernels.loops import IdleTest
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.kernels.threads import MOST_BLOCK_WORK, for_blocks

# A run of this many bytes from each of a few arrays stays in the first-level cache.
_RUN_BYTES = 2048
_CACHE_LINE = 64
# Products with fewer steps than this take the plain loop, so that they compile nothing more.
_SMALL = 2**18
# An output row shorter than this is too short for the vector loop.
_NARROW_BYTES = 128
_PACKED_ROWS, _LAZY_LANES = 128, 8
#: What an operator that does not vectorise costs. A loop loses nothing by branching on one.
SCALAR_COST = 32
#: How many vector steps one step of a loop is worth, where the loop itself does not vectorise.
SCALAR_STEP = 8

_flat = np.ascontiguousarray
_unflipped: dict[Operator, Operator] = {}


@cache
def flip(operator: Operator) -> Operator:
    """Return `operator` with its arguments exchanged. Twice gives it back, and so its kernels."""

    def flipped(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return operator(b, a, p)

    if operator in _unflipped:
        return _unflipped[operator]
    _unflipped[flipped] = operator
    return flipped


def exchanged(is_idle: IdleTest) -> IdleTest:
    """Return the test for a term whose operands come the other way round."""

    def exchanged(total: Scalar, a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return is_idle(total, b, a, p)

    return exchanged


def _counted(operator: Operator, levels: int) -> Operator:
    def counted(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return np.rint(operator(a, b, p) * levels)

    return counted


@lru_cache(maxsize=64)
def _tiles(shape: Shape, most: Shape) -> Array:
    """Cut a stack of matrices into tiles of about equal size, in the layout of `loops.matmul`."""
    spans = []
    for size, limit, grain in zip(shape, most, (1, 4, _CACHE_LINE), strict=True):
        even = -(-size // -(-size // limit))
        step = min(limit, -(-even // grain) * grain)
        starts = np.arange(0, size, step)
        spans.append(np.column_stack([starts, np.minimum(starts + step, size)]))
    grid = np.indices([len(span) for span in spans]).reshape(3, -1)
    return np.hstack([span[index] for span, index in zip(spans, grid, strict=True)])


def aligned(size: int, dtype: DType) -> Array:
    """Return scratch space that starts on a cache line, so that no vector straddles two."""
    padded = np.empty(size + _CACHE_LINE, dtype)
    return padded[-padded.ctypes.data % _CACHE_LINE // dtype.itemsize :][:size]


def _by_rows(matrix: Array) -> Array:
    """Return a matrix in the order of its rows, quickly even if it is in that of its columns."""
    if matrix.flags.c_contiguous or not matrix.flags.f_contiguous:
        return _flat(matrix)
    out = aligned(matrix.size, matrix.dtype).reshape(matrix.shape)

    def work(start: int, stop: int) -> None:
        run_kernel(spans.turned, out[start:stop], matrix.T, start)

    for_blocks(work, len(out), SCALAR_STEP * matrix.shape[1])
    return out


class Judge(NamedTuple):
    """The fold and the operands whose witnesses are wanted, where another's terms estimate them.

    No term passes `top`, and those estimated below `void` are neutral. `floors` takes estimated
    totals, and gives estimates below which no term can be a witness. `rivals` bounds, for each
    entry of a tile, the estimates of all its pairs of values but one.
    """

    fold: "CompiledFold"
    left: Array
    right: Array
    top: Array
    void: float
    floors: Callable[[Array], Array]
    rivals: Callable[[slice, slice], Array]


class CompiledFold(Fold):
    """A `Fold` of scalar operators, each loop compiled on first use.

    Args:
        combine: Pairs two elements.
        merge: Folds two elements, with the accumulator first.
        merge_arrays: `merge` as a NumPy function, for work too plain to need a kernel.
        neutral: The neutral element of `merge`, in the dtype of the operands.
        parameters: Passed to both operators at run time, so new values compile nothing.
        cost: About how many vector steps one call of `combine` is worth; it sizes the blocks.
        bound: A cheap operator that `combine` never goes beyond, if `combine` is slow.
        is_idle: A quicker test than `combine` that a term would leave the total as it is.
    """

    def __init__(
        self,
        combine: Operator,
        merge: Operator,
        merge_arrays: Broadcasting,
        neutral: Array,
        parameters: Parameters,
        cost: int = 1,
        bound: Operator | None = None,
        is_idle: IdleTest | None = None,
    ) -> None:
        super().__init__(self.pointwise, merge_arrays, neutral)
        self.operators, self._parameters, self.cost = (combine, merge, bound), parameters, cost
        self.step = loops.make_step(combine, merge, bound, is_idle)
        self.is_lazy, self._is_idle = bound is not None, is_idle
        self._flipped: Self | None = None
        self._rounded: dict[int, Self] = {}
        # A fold has one dtype and one kind of parameters, so its keys need not tell them.
        self._kernels = Kernels()

    def flipped(self) -> Self:
        if self._flipped is None:
            combine, merge, bound = self.operators
            rest = self._merge, self.neutral, self._parameters, self.cost
            shortcuts = bound and flip(bound), self._is_idle and exchanged(self._is_idle)
            self._flipped = type(self)(flip(combine), merge, *rest, *shortcuts)
        return self._flipped

    def with_combine(self, combine: Operator) -> Self:
        """Return the fold that pairs elements by another operator, and merges them as this does."""
        rest = self._merge, self.neutral, self._parameters, self.cost
        return type(self)(combine, self.operators[1], *rest)

    def rounded(self, levels: int) -> Self:
        if levels not in self._rounded:
            combine, merge, bound = self.operators
            rest = self._merge, self.neutral * levels, self._parameters, self.cost
            counted = _counted(combine, levels), bound and _counted(bound, levels)
            self._rounded[levels] = type(self)(counted[0], merge, *rest, counted[1])
        return self._rounded[levels]

    def run(
        self,
        loop: Callable[..., loops.Kernel],
        operators: tuple[Any, ...],
        *arguments: Any,
        outputs: int = 1,
    ) -> None:
        """Call the kernel `loop(*operators)`, which may write to its first `outputs` arguments."""
        self._kernels[loop, operators, outputs](*arguments, self._parameters)

    def pointwise(self, left: Array, right: Array) -> Array:
        if left.shape != right.shape:
            shape = np.broadcast(left, right).shape
            left, right = np.broadcast_to(left, shape), np.broadcast_to(right, shape)
        result = np.empty(left.shape, self.neutral.dtype)
        out, a, b, combine = result.ravel(), left.ravel(), right.ravel(), self.operators[0]
        if combine in _unflipped:
            # A residual and its residuum then share one kernel.
            combine, a, b = flip(combine), b, a

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            self.run(loops.pointwise, (combine,), out[part], a[part], b[part])

        for_blocks(work, out.size, self.cost)
        return result

    def matmul(self, left: Array, right: Array) -> Array:
        """Choose the loop whose innermost run is long, and which copies least."""
        (rows, depth), columns = left.shape, right.shape[1]
        if rows * depth * columns * self.cost < _SMALL:
            return super().matmul(left, right)
        if columns * left.itemsize < _NARROW_BYTES:
            is_deep = depth * left.itemsize >= 4 * _NARROW_BYTES
            if rows > columns and (not is_deep or left.T.flags.c_contiguous):
                return _flat(self.flipped().matmul(right.T, left.T).T)
            if is_deep:
                return self._inner(_flat(left), _flat(right.T))
        elif self._repays_packing(left, right):
            self._packed(out := self.empty((rows, columns)), _flat(left), _flat(right))
            return out
        return super().matmul(left, right)

    def accumulate(self, out: Array, left: Array, right: Array) -> None:
        if self._repays_packing(left, right):
            self._packed(out, _flat(left), _flat(right))
        else:
            super().accumulate(out, left, right)

    def _repays_packing(self, left: Array, right: Array) -> bool:
        is_wide = right.shape[1] * right.itemsize >= _NARROW_BYTES
        is_large = min(left.shape) >= _PACKED_ROWS // 8 and len(left) * right.size >= _SMALL
        return is_wide and is_large and self.cost == 1

    def _inner(self, left: Array, right: Array) -> Array:
        out = self.empty((len(left), len(right)))
        # Enough lanes to repay entering the loop, and few enough to repay merging them.
        count = min(_RUN_BYTES // out.itemsize, 1 << (left.shape[1] // 8).bit_length())
        # A lazy step skips by its lane's total, and a lane that sees few terms has a poor one.
        count = _LAZY_LANES if self.is_lazy else count

        def work(start: int, stop: int) -> None:
            tree = aligned(2 * count, out.dtype)
            operands = out[start:stop], tree, left[start:stop], right
            self.run(loops.inner, (self.step, self.operators[1]), *operands, outputs=2)

        for_blocks(work, len(out), right.size * self.cost)
        return out

    def _packed(self, out: Array, left: Array, right: Array) -> None:
        width = _RUN_BYTES // 2 // out.itemsize
        tiles = _tiles((1, *out.shape), (1, _PACKED_ROWS, width))

        def work(start: int, stop: int) -> None:
            scratch = aligned((4 + loops.PACKED_DEPTH) * width, out.dtype)
            operands = out, scratch, left, right, tiles[start:stop]
            self.run(loops.packed_matmul, (self.step, width), *operands, outputs=2)

        for_blocks(work, len(tiles), out.size * len(right) / len(tiles))

    def _plain(self, left: Array, right: Array) -> Array:
        out = self.empty((*left.shape[:2], right.shape[2]))
        if out.size:
            self._in_tiles(loops.matmul, (out,), _flat(left), _flat(right))
        return out

    def _find(self, found: Array, left: Array, right: Array) -> None:
        (count, rows, depth), columns = left.shape, right.shape[2]
        is_large = rows * depth * columns * self.cost >= _SMALL
        is_narrow = is_large and columns * left.itemsize < _NARROW_BYTES
        is_deep = depth >= 2 * spans.SPAN and self.cost == 1
        if is_deep and (is_narrow or self._repays_packing(left[0], right[0])):
            for b in range(count):
                self.search(found[b], left[b], right[b])
        elif is_narrow and rows > columns:
            found[...] = self.flipped().witnesses(right.mT, left.mT).mT
        else:
            outs = self.empty(found.shape), found
            self._in_tiles(loops.tracked_matmul, outs, _flat(left), _flat(right))

    def search(self, found: Array, left: Array, right: Array, judge: Judge | None = None) -> None:
        """Put in `found` the witnesses of two matrices, a span deep or more; or the judge's."""
        left, columns, right = _by_rows(left), _by_rows(right.T), _by_rows(right)
        operators, neutral = (self.step, self.operators[1]), self.neutral[()]
        fold, own = (judge.fold, (judge.left, judge.right.T)) if judge else (self, (left, columns))
        width, has_judge = _RUN_BYTES // 2 // left.itemsize, judge is not None
        # Taller tiles read the columns less often, but a few rows must still be shared out.
        height = min(2 * _PACKED_ROWS, max(_PACKED_ROWS, len(left) // 4))
        tiles = _tiles((1, *found.shape), (1, height, width))
        own_left, own_columns = map(_by_rows, own)

        def work(start: int, stop: int) -> None:
            for *_, top, bottom, first, last in tiles[start:stop].tolist():
                a, b = left[top:bottom], columns[first:last]
                part = np.zeros((len(a), len(b)), found.dtype)
                if judge or len(columns) * b.itemsize >= _NARROW_BYTES:
                    totals, seconds = self.empty((2, *part.shape))
                    outs = part, totals, seconds, aligned((4 + spans.SPAN) * width, a.dtype)
                    loop = *operators, width, has_judge
                    self.run(spans.noted, loop, *outs, a, right, first, neutral, outputs=4)
                    floors = judge.floors(totals) if judge else totals
                    operands = part, floors, seconds, a, b, neutral
                    self.run(spans.searched, (*operators, has_judge), *operands)
                else:
                    floors, part[...] = self._inner(a, b), -1
                if judge and np.count_nonzero(part < 0) > len(a) + len(b):
                    is_alone = floors > judge.rivals(slice(top, bottom), slice(first, last))
                    part ^= (part >> 31) * is_alone
                if part.min() < 0:
                    ceilings = np.full(part.shape, judge.top) if judge else floors
                    floors = np.maximum(floors, judge.void) if judge else floors
                    judged = own_left[top:bottom], own_columns[first:last], fold.neutral[()]
                    known = part, floors, a, b, neutral, ceilings, *judged, fold._parameters
                    self.run(spans.settled, (*operators, fold.step), *known)
                found[top:bottom, first:last] = part

        for_blocks(work, len(tiles), found.size * len(right) / len(tiles))

    def _in_tiles(
        self, loop: Callable[..., loops.Kernel], outs: tuple[Array, ...], left: Array, right: Array
    ) -> None:
        out = outs[0]
        cost, width = max(1, left.shape[2]) * self.cost, _RUN_BYTES // out.itemsize
        height = max(1, 4 * _SMALL // (cost * min(width, out.shape[2])))
        tiles = _tiles(out.shape, (max(1, height // out.shape[1]), height, width))

        def work(start: int, stop: int) -> None:
            self.run(loop, (self.step,), *outs, left, right, tiles[start:stop], outputs=len(outs))

        for_blocks(work, len(tiles), out.size * cost / len(tiles))

    def shifted(
        self, out: Array, rows: Array, values: Array, starts: Array, tiles: Array | None = None
    ) -> None:
        chosen = np.arange(-(-len(out) // TILE)) if tiles is None else tiles

        def work(start: int, stop: int) -> None:
            part = chosen[start:stop]
            self.run(loops.shifted, (self.step,), out, rows, values, starts, part, TILE)

        for_blocks(work, len(chosen), min(TILE, len(out)) * len(starts) * self.cost)

    def correlated(self, out: Array, weights: Array, values: Array, starts: Array) -> None:
        def work(start: int, stop: int) -> None:
            part = out[start:stop], weights, values[start:], starts, _RUN_BYTES // out.itemsize
            self.run(loops.correlated, (self.step,), *part)

        # A cheap step on narrow elements is over before a thread has woken.
        for_blocks(
            work, len(out), len(starts) * (self.cost if self.cost > 1 else out.itemsize / 16)
        )

    def gathered(
        self, out: Array, entries: Array, indptr: Array, indices: Array, values: Array
    ) -> None:
        def work(start: int, stop: int) -> None:
            rows = out[start:stop], entries, indptr[start : stop + 1], indices, values
            self.run(loops.gathered, (self.step,), *rows)

        for_blocks(work, len(out), (SCALAR_STEP + self.cost) * len(entries) / max(1, len(out)))

    def through(self, out: Array, inner: Self, left: Array, right: Array, values: Array) -> None:
        left, right, values = _flat(left), _flat(right), _flat(values)
        cost = left.size * inner.cost + len(values) * self.cost
        # Narrower runs keep an item short when the operators are slow.
        width = max(1, min(_RUN_BYTES // out.itemsize, 4 * MOST_BLOCK_WORK // max(1, cost)))
        operators = self.step, inner.step
        loop = loops.through_until_idle if inner.cost >= SCALAR_COST else loops.through

        def work(start: int, stop: int) -> None:
            part, scratch = out[start * width : stop * width], aligned(2 * width, out.dtype)
            scratch[:] = inner.neutral
            operands = left, right, values, start * width, inner.neutral[None], inner._parameters
            self.run(loop, operators, part, scratch, *operands, outputs=2)

        # Narrow elements fill more lanes, so a block of them can be longer.
        share = min(1, out.itemsize / 4) if self.cost == 1 else 1
        for_blocks(work, -(-len(out) // width), min(width, len(out)) * cost * share)
