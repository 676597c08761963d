"""The linear span of the stored patterns."""

import numpy as np

from lattice_am.arrays import Array
from lattice_am.io.resources import require_memory

#: Why a memory that projects on the span of its patterns returned the cue as it was.
SPANS_EVERYTHING = (
    "the stored patterns span every cue, so recall repairs nothing; store fewer patterns than a "
    "pattern has elements, or use a SimilarityMemory"
)
# LAPACK's copy of the matrix, the factors, and its workspace.
_COPIES_IN_AN_SVD = 4


def orthonormal_basis(X: Array, precision: float = 0.0) -> tuple[Array, Array]:
    """Return orthonormal rows B that span the rows of X, and the matrix C for which B = C X.

    Args:
        X: The patterns, as rows of float64 or complex128.
        precision: The relative error of an element of X, if it was rounded to fewer digits.
    """
    require_memory(_COPIES_IN_AN_SVD * X.nbytes, "a basis of the patterns", "store fewer")
    left, values, basis = np.linalg.svd(X, full_matrices=False)
    noise = max(
        values[0] * max(X.shape) * np.finfo(X.dtype).eps, precision * np.linalg.norm(values)
    )
    rank = np.count_nonzero(values > noise)
    return basis[:rank], (left[:, :rank] / values[:rank]).conj().T
