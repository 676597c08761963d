"""All the t-norms on a chain: counting them, and searching them for a countermodel."""

from functools import partial

import numba
import numpy as np

from benchmarks.common import header, once, row, show_ratio, show_time
from lattice_am import algebra, laws


@numba.njit
def plainly(T, i, j):
    """Count the ways to complete a table from entry (i, j) on, trying each value in turn."""
    if j == len(T) - 1:
        return 1
    found = 0
    for value in range(max(T[i - 1, j], T[i, j - 1] if i < j else 0), i + 1):
        T[i, j] = T[j, i] = value
        for a in range(1, i + 1):
            if not T[T[a, i], j] == T[a, value] == T[T[a, j], i]:
                break
        else:
            found += plainly(T, i + 1, j) if i < j else plainly(T, 1, j + 1)
    return found


def every_tnorm(size=12):
    header("task", "time", "speed over plain backtracking in Numba")
    plainly(np.zeros((4, 4), np.uint8), 1, 1), laws.countermodel("T(a, a) == a")
    own, count = once(partial(algebra.count_tnorms, size))
    other, expected = once(partial(plainly, np.zeros((size, size), np.uint8), 1, 1))
    assert count == expected
    row(f"count the {count:,} on {size} elements", show_time(own), show_ratio(other / own))
    own, model = once(partial(laws.countermodel, "I(T(a, b), c) == I(a, I(b, c))"))
    assert model is None
    row("try a law of three variables on all up to 9 elements", show_time(own), "")
