"""The product of two matrices in compressed sparse rows, whose absent entries are neutral."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lattice_am.arrays import Array
from lattice_am.io.resources import require_memory
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.kernels.fold import WITNESS, Fold
from lattice_am.kernels.loops import Kernel, Step
from lattice_am.kernels.scalars import Operator, Parameters
from lattice_am.kernels.threads import for_blocks

#: About how many terms one piece of a product has. Each needs room until the piece is done.
TERMS_AT_ONCE = 2**22


class Rows(NamedTuple):
    """A matrix as SciPy's CSR format holds it."""

    entries: Array
    indices: Array
    indptr: Array


def _rows_of(matrix: Any) -> Rows:
    # Unsigned indices spare the kernel the test for one that counts from the end.
    indices = np.ascontiguousarray(matrix.indices, np.int32).view(np.uint32)
    return Rows(np.ascontiguousarray(matrix.data), indices, matrix.indptr.astype(np.int64))


def sparse_matmul(fold: Fold, A: Any, B: Any, *, witnesses: bool = False) -> Rows:
    """Multiply SciPy matrices, and leave out neutral entries. A row's columns come in no order.

    With `witnesses`, which takes a compiled fold and sorted rows, each entry gives way to its own.
    """
    left, right, columns = _rows_of(A), _rows_of(B), B.shape[1]
    # The number of terms of the product before each row, and in all.
    counts = np.zeros(len(A.indices) + 1, np.int64)
    np.cumsum(np.diff(B.indptr).take(A.indices), out=counts[1:])
    before = counts[A.indptr]
    most = min(int(before[-1]), A.shape[0] * columns)
    require_memory(2 * most * (4 + A.data.itemsize), "the product", "compute it by rows")
    cuts = [0, *np.flatnonzero(np.diff(before[:-1] // TERMS_AT_ONCE)) + 1, len(before) - 1]
    spans, pieces = list(pairwise(cuts)), dict[int, Rows]()

    def work(start: int, stop: int) -> None:
        for first, last in spans[start:stop]:
            part = left._replace(indptr=left.indptr[first : last + 1])
            if isinstance(fold, CompiledFold):
                room = min(before[last] - before[first], (last - first) * columns)
                pieces[first] = _by_kernel(fold, part, right, columns, room, witnesses)
            else:
                pieces[first] = _by_sorting(fold, part, right, columns)

    for_blocks(work, len(spans), max(1, before[-1] / len(spans)))
    if len(pieces) == 1:
        return pieces[0]
    entries, indices, indptrs = zip(*(pieces[first] for first, _ in spans), strict=True)
    indptr = np.concatenate([[0], *map(np.diff, indptrs)]).cumsum()
    return Rows(np.concatenate(entries), np.concatenate(indices), indptr)


def _by_kernel(
    fold: CompiledFold, left: Rows, right: Rows, columns: int, room: int, witnesses: bool
) -> Rows:
    entries, indices = np.empty(room, fold.neutral.dtype), np.empty(room, np.int32)
    indptr, ends = np.zeros(len(left.indptr), np.int64), np.zeros(columns, np.uint32)
    found = np.empty(room * witnesses, WITNESS)
    operands = entries, found, indices, indptr, ends, *left, *right, fold.neutral.reshape(1)
    fold.run(_gustavson, (fold.step, fold.operators[1], witnesses), *operands, outputs=5)
    for array in (kept := found if witnesses else entries, indices):
        array.resize(indptr[-1], refcheck=False)
    return Rows(kept, indices, indptr)


def _gustavson(step: Step, merge: Operator, witnesses: bool) -> Kernel:
    """Make the row-by-row product. `ends[j]` is one past the place where column j last stood."""

    def gustavson(
        out: Array,
        found: Array,
        out_indices: Array,
        out_indptr: Array,
        ends: Array,
        left: Array,
        left_indices: Array,
        left_indptr: Array,
        right: Array,
        right_indices: Array,
        right_indptr: Array,
        neutrals: Array,
        p: Parameters,
    ) -> None:
        count, neutral = 0, neutrals[0]
        for i in range(left_indptr.size - 1):
            start = count
            for e in range(left_indptr[i], left_indptr[i + 1]):
                a, k = left[e], left_indices[e]
                first, stop = right_indptr[k], right_indptr[k + 1]
                entries, columns = right[first:], right_indices[first:stop]
                for f in range(columns.size):
                    j, term = columns[f], step(neutral, a, entries[f], p)
                    if ends[j] > start:
                        total = out[ends[j] - 1]
                        out[ends[j] - 1] = merged = merge(total, term, p)
                        if witnesses and merged != total:
                            found[ends[j] - 1] = k
                    elif term != neutral:
                        out[count], out_indices[count] = term, j
                        if witnesses:
                            found[count] = k
                        count += 1
                        ends[j] = count
            out_indptr[i + 1] = count

    return gustavson


def _by_sorting(fold: Fold, left: Rows, right: Rows, columns: int) -> Rows:
    """List the terms of each entry of the product, and fold them, for operators on arrays."""
    own = np.arange(left.indptr[0], left.indptr[-1])
    counts = np.diff(right.indptr)[left.indices[own]]
    first = np.repeat(own, counts)
    within = np.arange(len(first)) - np.repeat(counts.cumsum() - counts, counts)
    second = right.indptr[left.indices[first]] + within
    keys = (np.searchsorted(left.indptr, first, "right") - 1) * columns + right.indices[second]
    order = np.argsort(keys, kind="stable")
    places, starts = np.unique(keys[order], return_index=True)
    out = fold.empty(places.shape)
    terms = left.entries[first[order]], np.r_[starts, len(keys)], second[order]
    fold.gathered(out, *terms, right.entries)
    rows, indices = np.divmod(places[is_kept := out != fold.neutral], max(1, columns))
    return Rows(out[is_kept], indices, np.searchsorted(rows, np.arange(len(left.indptr))))
