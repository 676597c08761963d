"""Every t-norm on the chain 0 < 1 < … < top, as a table.

Take away the element j just below the top, and a t-norm is still one. So those on a chain come from
those on the next shorter one, by filling in the column of j from the bottom. T(i, j) lies between
its two lower neighbours and i. Once it is set, associativity on (a, i, j) for a ≤ i needs only
entries that are known, and with commutativity those triples stand for all.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from lattice_am.arrays import Array
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.threads import for_blocks

# How many tables are extended at once, and roughly the steps that it takes to extend one twice.
_BATCH, _STEPS = 2**13, 2**15


def _extend(counts: Array, columns: Array, scratch: Array, tables: Array) -> None:
    """Count the last columns that complete each table, and list as many as there is room for."""
    j, found = tables.shape[1] - 1, 0
    # Sets of elements are bits: the values left to try for T(i, j), and the v with T(a, v) = w.
    column, untried, solutions = scratch[0], scratch[1], scratch[2:]
    for k in range(len(tables)):
        # In the shorter chain j is the top, so T is read only below j. T(a, j) is column[a].
        T, i, before = tables[k], 1, found
        for a in range(1, j):
            for w in range(j):
                solutions[a, w] = 0
            for v in range(j):
                solutions[a, T[a, v]] |= 1 << v
        untried[1] = 4 - (1 << T[1, j - 1])
        while i > 0:
            if not untried[i]:
                i -= 1
                continue
            column[i] = value = trailing_zeros(untried[i])
            untried[i] &= untried[i] - 1
            if i == j:
                for a in range(j + 1 if found < len(columns) else 0):
                    columns[found, a] = column[a]
                found += 1
            elif T[i, value] == column[T[i, i]]:
                i += 1
                if i < j:
                    allowed = (2 << i) - (1 << max(value, T[i, j - 1]))
                    for a in range(1, i):
                        w = column[T[i, a]]
                        allowed &= solutions[a, w] * (T[i, column[a]] == w)
                else:
                    allowed = (2 << j) - (1 << value)
                    for a in range(1, j):
                        w = column[column[a]]
                        allowed &= solutions[a, w] | (column[a] == w) << j
                untried[i] = allowed
        counts[k] = found - before


def _completions(tables: Array, room: int = 0) -> tuple[Array, Array]:
    size = tables.shape[1]
    counts, columns = np.empty(len(tables), np.int64), np.empty((room, size), np.uint8)
    run_kernel(_extend, counts, columns, np.zeros((size + 2, size), np.uint32), tables, outputs=3)
    return counts, columns


def _extensions(shorter: Array) -> Array:
    """Return every table on one more element that comes from these."""
    counts, columns = _completions(shorter, int(_completions(shorter)[0].sum()))
    size = shorter.shape[1] + 1
    longer = np.empty((len(columns), size, size), np.uint8)
    longer[:, :-1, :-1] = np.repeat(shorter, counts, axis=0)
    longer[:, -2, :-1] = longer[:, :-1, -2] = columns
    longer[:, -1] = longer[:, :, -1] = np.arange(size)
    return longer


def tables(size: int) -> Iterator[Array]:
    """Yield the tables of all t-norms on a chain, in batches, and always in the same order."""
    if size <= 2:
        yield np.indices((1, size, size), np.uint8)[1:].min(axis=0)
    for longer in map(_extensions, tables(size - 1)) if size > 2 else ():
        yield from np.split(longer, range(_BATCH, len(longer), _BATCH))


def count(size: int) -> int:
    """Return how many tables there are, without writing them out."""
    if size <= 3:
        return len(next(tables(size)))
    sums: list[int] = []

    def work(shorter: Array, start: int, stop: int) -> None:
        sums.append(int(_completions(_extensions(shorter[start:stop]))[0].sum()))

    for shorter in tables(size - 2):
        for_blocks(partial(work, shorter), len(shorter), _STEPS, "counting t-norms")
    return sum(sums)
