"""The terms of a few inputs of a sparse matrix, merged into the outputs that they reach.

`out` and `x` hold a state in each row, and `places` are flat indices of the inputs in `x`.
"""

from lattice_am.arrays import Array
from lattice_am.kernels.loops import Kernel, Step
from lattice_am.kernels.scalars import Parameters


def along_diagonals(step: Step) -> Kernel:
    """Make the loop for `diagonals[d, i]`, the weight from element i + offsets[d] to element i."""

    def along_diagonals(
        out: Array, x: Array, places: Array, diagonals: Array, offsets: Array, p: Parameters
    ) -> None:
        for place in places:
            n, j = divmod(place, x.shape[1])
            for d in range(offsets.size):
                i = j - offsets[d]
                if i >= 0 and i < x.shape[1]:
                    out[n, i] = step(out[n, i], diagonals[d, i], x[n, j], p)

    return along_diagonals


def down_columns(step: Step) -> Kernel:
    """Make the loop for compressed sparse columns."""

    def down_columns(
        out: Array, x: Array, places: Array, w: Array, indptr: Array, rows: Array, p: Parameters
    ) -> None:
        for place in places:
            n, j = divmod(place, x.shape[1])
            for e in range(indptr[j], indptr[j + 1]):
                out[n, rows[e]] = step(out[n, rows[e]], w[e], x[n, j], p)

    return down_columns
