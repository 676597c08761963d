"""The loops that find the witnesses of a deep product on a chain.

Noting each k that moves a total, as `loops.tracked_matmul` does, takes three times as long as the
product. So these fold a *span* of terms at a time, note the span that wins, and search only that.

They search for the terms that *reach* a floor. That is the total itself, unless the terms only
estimate those of another fold, the *judge*, which then decides between all that come close.
"""

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels.loops import Kernel, Step, pack, packed_update
from lattice_am.kernels.scalars import Operator, Parameters, Scalar, like

SPAN = 64
_CACHED_COLUMNS = 64


def noted(step: Step, merge: Operator, width: int, has_judge: bool) -> Kernel:
    """Make the product with the columns of `right` from `start` on.

    `found` gets the start of the first best span, and `seconds` the best total of another span.
    """
    update = packed_update(step, width)

    def noted(
        found: Array,
        totals: Array,
        seconds: Array,
        scratch: Array,
        left: Array,
        right: Array,
        start: int,
        neutral: Scalar,
        p: Parameters,
    ) -> None:
        count = found.shape[1]
        for k0 in range(0, len(right), SPAN):
            panel = right[k0 : k0 + SPAN]
            pack(scratch, panel, start, count, width)
            for first in range(0, len(left), 4):
                for j in range(4 * width):
                    scratch[j] = neutral
                update(scratch, left, first, k0, len(panel), count, p)
                for i in range(first, min(first + 4, len(left))):
                    span = scratch[(i - first) * width :]
                    for j in range(count):
                        old, k = totals[i, j], found[i, j]
                        totals[i, j] = total = merge(old, span[j], p)
                        found[i, j] = k if total == old else like(k, k0)
                        if has_judge:
                            loser = span[j] if total == old else old
                            seconds[i, j] = merge(seconds[i, j], loser, p)

    return noted


def searched(step: Step, merge: Operator, has_judge: bool) -> Kernel:
    """Make the search of the spans that `noted` found. `columns` is the right operand, turned.

    Where several terms may reach the floor, the first in that span is k, and `found` gets ~k.
    """

    def searched(
        found: Array,
        floors: Array,
        seconds: Array,
        left: Array,
        columns: Array,
        neutral: Scalar,
        p: Parameters,
    ) -> None:
        for j0 in range(0, len(columns), _CACHED_COLUMNS):
            for i in range(len(left)):
                for j in range(j0, min(j0 + _CACHED_COLUMNS, len(columns))):
                    a, b, floor, k0 = left[i], columns[j], floors[i, j], _span(found[i, j], left)
                    first, last = np.int32(SPAN), np.int32(-1)
                    for e in range(SPAN):
                        term = step(neutral, a[k0 + np.uint64(e)], b[k0 + np.uint64(e)], p)
                        reaches = merge(floor, term, p) == term
                        first = min(first, np.int32(e if reaches else SPAN))
                        last = max(last, np.int32(e if reaches else -1))
                    k = int(np.int64(k0) + first)
                    if has_judge:
                        is_close = merge(floor, seconds[i, j], p) == seconds[i, j]
                        k = ~k if is_close | (first < last) else 0 if first > last else k
                    found[i, j] = k

    return searched


def _span(k: Scalar, rows: Array) -> Scalar:
    """Return the start of a whole span that holds k. As an index without a sign, it is quicker."""
    return np.uint64(min(k, rows.shape[1] - SPAN))


def settled(step: Step, merge: Operator, judge: Step) -> Kernel:
    """Make the search of every span, for the entries that are negative.

    The judge is spared the pairs that are like the best so far, and all after one at the ceiling.
    """

    def settled(
        found: Array,
        floors: Array,
        left: Array,
        columns: Array,
        neutral: Scalar,
        ceilings: Array,
        left_of_judge: Array,
        columns_of_judge: Array,
        neutral_of_judge: Scalar,
        p_of_judge: Parameters,
        p: Parameters,
    ) -> None:
        for i in range(len(left)):
            for j in range(len(columns)):
                if found[i, j] >= 0:
                    continue
                a, b, floor = left_of_judge[i], columns_of_judge[j], floors[i, j]
                best, total, start = -1, neutral_of_judge, 0
                while start < a.size and total != ceilings[i, j]:
                    k0, first = _span(start, left), np.int32(SPAN)
                    best_a, best_b, seen = a[best], b[best], np.int32(start - np.int64(k0))
                    for e in range(SPAN):
                        k = k0 + np.uint64(e)
                        term = step(neutral, left[i, k], columns[j, k], p)
                        is_new = (best < 0) | (a[k] != best_a) | (b[k] != best_b)
                        counts = (np.int32(e) >= seen) & is_new & (merge(floor, term, p) == term)
                        first = min(first, np.int32(e if counts else SPAN))
                    start = int(np.int64(k0) + first)
                    if first < SPAN:
                        moved = judge(total, a[start], b[start], p_of_judge)
                        best, total, start = (best if moved == total else start), moved, start + 1
                found[i, j] = max(best, 0)

    return settled


def turned(out: Array, matrix: Array, start: int) -> None:
    """Transpose the columns from `start` on, in a fifth of the time that NumPy takes."""
    for k0 in range(0, len(matrix), 8):
        for j in range(len(out)):
            for k in range(k0, min(k0 + 8, len(matrix))):
                out[j, k] = matrix[k, np.uint64(start + j)]
