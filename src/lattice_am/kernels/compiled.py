"""`Fold` on compiled kernels: it cuts the work into tiles and hands them to threads."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels import loops
from lattice_am.kernels.cache import compile_kernel
from lattice_am.kernels.fold import TILE, Broadcasting, Fold
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.kernels.threads import for_blocks

# A run of this many bytes from each of a few arrays stays in the first-level cache.
_RUN_BYTES = 2048
_TILE_ROWS = 32

_flat = np.ascontiguousarray


@cache
def flip(operator: Operator) -> Operator:
    """Return `operator` with its two arguments exchanged."""

    def flipped(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        return operator(b, a, p)

    return flipped


@lru_cache(maxsize=64)
def _tiles(batches: int, rows: int, columns: int, width: int) -> Array:
    """Cut a stack of matrices into tiles of about equal size, in the layout of `loops.matmul`."""
    height = max(_TILE_ROWS, _TILE_ROWS * width // columns // 8)
    group = max(1, _TILE_ROWS * width // (rows * columns) // 8)
    spans = []
    for size, most in ((batches, group), (rows, height), (columns, width)):
        starts = np.arange(0, size, most)
        spans.append(np.column_stack([starts, np.minimum(starts + most, size)]))
    grid = np.indices([len(span) for span in spans]).reshape(3, -1)
    return np.hstack([span[index] for span, index in zip(spans, grid, strict=True)])


class CompiledFold(Fold):
    """A `Fold` of scalar operators, each loop compiled on first use.

    Args:
        combine: Pairs two elements.
        merge: Folds two elements, with the accumulator first.
        merge_arrays: `merge` as a NumPy function, for work too plain to need a kernel.
        neutral: The neutral element of `merge`, in the dtype of the operands.
        parameters: Passed to both operators at run time, so new values compile nothing.
    """

    def __init__(
        self,
        combine: Operator,
        merge: Operator,
        merge_arrays: Broadcasting,
        neutral: Array,
        parameters: Parameters,
    ) -> None:
        super().__init__(self.pointwise, merge_arrays, neutral)
        self._operators, self._parameters = (combine, merge), parameters
        self._kernels: dict[tuple[Any, ...], loops.Kernel] = {}

    def flipped(self) -> Self:
        combine, merge = self._operators
        return type(self)(flip(combine), merge, self._merge, self.neutral, self._parameters)

    def _run(
        self,
        loop: Callable[..., loops.Kernel],
        operators: tuple[Operator, ...],
        *arguments: Any,
        outputs: int = 1,
    ) -> None:
        arguments = (*arguments, self._parameters)
        if (kernel := self._kernels.get((loop, operators))) is None:
            kernel = compile_kernel(loop(*operators), arguments, outputs)
            self._kernels[loop, operators] = kernel
        kernel(*arguments)

    def pointwise(self, left: Array, right: Array) -> Array:
        if left.shape != right.shape:
            left, right = np.broadcast_arrays(left, right)
        result = np.empty(left.shape, self.neutral.dtype)
        out, a, b = result.ravel(), left.ravel(), right.ravel()

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            self._run(loops.pointwise, self._operators[:1], out[part], a[part], b[part])

        for_blocks(work, out.size, 1)
        return result

    def batched_matmul(self, left: Array, right: Array) -> Array:
        out = self.empty((*left.shape[:2], right.shape[2]))
        if out.size:
            left, right = _flat(left), _flat(right)
            tiles = _tiles(*out.shape, _RUN_BYTES // out.itemsize)

            def work(start: int, stop: int) -> None:
                self._run(loops.matmul, self._operators, out, left, right, tiles[start:stop])

            for_blocks(work, len(tiles), out.size * left.shape[2] / len(tiles))
        return out

    def shifted(
        self, out: Array, rows: Array, values: Array, starts: Array, tiles: Array | None = None
    ) -> None:
        chosen = np.arange(-(-len(out) // TILE)) if tiles is None else tiles

        def work(start: int, stop: int) -> None:
            part = chosen[start:stop]
            self._run(loops.shifted, self._operators, out, rows, values, starts, part, TILE)

        for_blocks(work, len(chosen), min(TILE, len(out)) * len(starts))

    def gathered(
        self, out: Array, entries: Array, indptr: Array, indices: Array, values: Array
    ) -> None:
        def work(start: int, stop: int) -> None:
            rows = out[start:stop], entries, indptr[start : stop + 1], indices, values
            self._run(loops.gathered, self._operators, *rows)

        # A gathered step is scalar, so it counts for several vector steps.
        for_blocks(work, len(out), 4 * len(entries) / max(1, len(out)))

    def through(self, out: Array, inner: Self, left: Array, right: Array, values: Array) -> None:
        left, right, values = _flat(left), _flat(right), _flat(values)
        width = _RUN_BYTES // out.itemsize
        operators = self._operators + inner._operators

        def work(start: int, stop: int) -> None:
            part, scratch = out[start * width : stop * width], inner.empty((width,))
            operands = left, right, values, start * width, inner.neutral.reshape(1)
            self._run(loops.through, operators, part, scratch, *operands, outputs=2)

        for_blocks(work, -(-len(out) // width), min(width, len(out)) * left.size)
