"""SciPy's sparse matrices over an algebra. An absent entry is the bottom of the lattice."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from lattice_am.arrays import Array
from lattice_am.io.resources import require_memory
from lattice_am.kernels.compressed import sparse_matmul
from lattice_am.kernels.fold import Fold

#: What a 32-bit index reaches.
MOST_COLUMNS = 2**31 - 1


def is_sparse(matrix: Any) -> bool:
    """Tell whether this is a SciPy sparse matrix, without importing SciPy to find out."""
    if type(matrix) is np.ndarray or "scipy.sparse" not in sys.modules:
        return False
    return bool(sys.modules["scipy.sparse"].issparse(matrix))


def entries_of(matrix: Any) -> Array:
    """Return the stored entries of a sparse matrix, or a dense one itself."""
    entries: Array = matrix.data if is_sparse(matrix) else matrix
    return entries


def with_entries(matrix: Any, entries: Array) -> Any:
    """Return what has these `entries_of`, in the places where `matrix` has its own."""
    if not is_sparse(matrix):
        return entries
    if entries is matrix.data:
        return matrix
    return type(matrix)((entries[: matrix.nnz], matrix.indices, matrix.indptr), matrix.shape)


def on_entries(function: Callable[[Array], Array], matrix: Any) -> Any:
    """Apply an elementwise function to a dense matrix, or to the entries of a sparse one."""
    return with_entries(matrix, function(matrix.data)) if is_sparse(matrix) else function(matrix)


def filled(rows: Any, entries: Array, absent: Array) -> Array:
    """Return a dense array with `entries` where `rows` has its own, and `absent` elsewhere."""
    nbytes = math.prod(rows.shape) * absent.nbytes
    require_memory(nbytes, "the matrix, which this needs dense,", "take a part of it")
    dense = np.full(rows.shape, absent)
    dense[rows.tocoo().coords] = entries
    return dense


def stored_whole(matrix: Array) -> Any:
    """Return a dense matrix in compressed rows that store every entry."""
    from scipy.sparse import csr_array

    rows, columns = matrix.shape
    places = np.tile(np.arange(columns, dtype=np.int32), rows), columns * np.arange(rows + 1)
    return csr_array((matrix.ravel(), *places), matrix.shape)


def transposed(matrix: Any) -> Any:
    """Return the transpose of a matrix in compressed rows, or of a dense one of any elements."""
    return matrix.T.tocsr() if is_sparse(matrix) else matrix.swapaxes(0, 1)


def multiply_sparse(fold: Fold, left: Any, right: Any) -> Any:
    """Fold codes, of which some are sparse, over the stored entries; two sparse give sparse."""
    if not is_sparse(right):
        return _apply_rows(fold, left, right.T).T
    if not is_sparse(left):
        return _apply_rows(fold.flipped(), transposed(right), left)
    return product_of_sparse(fold, left, right)


def product_of_sparse(fold: Fold, left: Any, right: Any, *, witnesses: bool = False) -> Any:
    """Return the product of two sparse matrices, or the witness of each entry that it stores."""
    entries, indices, indptr = sparse_matmul(fold, left, right, witnesses=witnesses)
    # SciPy gives both index arrays one dtype, and this spares it a copy of the longer.
    indptr = indptr.astype(np.int32 if indptr[-1] <= MOST_COLUMNS else np.int64)
    return type(left)((entries, indices, indptr), (left.shape[0], right.shape[1]))


def _apply_rows(fold: Fold, matrix: Any, vectors: Array) -> Array:
    """Apply a sparse matrix to a vector, or to each row of a dense matrix."""
    rows = np.ascontiguousarray(np.atleast_2d(vectors))
    require_memory(len(rows) * matrix.shape[0] * rows.itemsize, "the product", "make both sparse")
    results = fold.empty((len(rows), matrix.shape[0]))
    places = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    for out, row in zip(results, rows, strict=True):
        fold.gathered(out, np.ascontiguousarray(matrix.data), *places, row)
    return results.reshape(vectors.shape[:-1] + matrix.shape[:1])
