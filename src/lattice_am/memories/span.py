"""The linear span of the stored patterns."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from lattice_am.arrays import Array
from lattice_am.io.resources import require_memory

#: Why a memory that projects on the span of its patterns returned the cue as it was.
SPANS_EVERYTHING = (
    "the stored patterns span every cue, so recall repairs nothing; store fewer patterns than a "
    "pattern has elements, or use a SimilarityMemory"
)
# The matrix in float64, here and in a child process; LAPACK's copy, the factors, and its workspace.
_COPIES_IN_AN_SVD = 6
# About a second of work, in rows × columns × the fewer of the two.
_LONG = 2**32
_CHILD = """import pickle, sys, numpy
X = pickle.load(sys.stdin.buffer)
pickle.dump(tuple(numpy.linalg.svd(X, full_matrices=False)), sys.stdout.buffer, 5)"""


def require_room(elements: int, itemsize: int = 8) -> None:
    """Refuse patterns of so many elements in all, unless there is room to find their basis."""
    size = _COPIES_IN_AN_SVD * elements * itemsize
    require_memory(size, "a basis of the patterns", "store fewer")


def _svd(X: Array) -> Any:
    """Return the thin SVD. LAPACK heeds no Ctrl-C, so a long one runs in a process that can end."""
    if X.size * min(X.shape) < _LONG:
        return np.linalg.svd(X, full_matrices=False)
    paths, pipe = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}, subprocess.PIPE
    child: Any = subprocess.Popen(
        [sys.executable, "-Pc", _CHILD], stdin=pipe, stdout=pipe, env=os.environ | paths
    )
    with child:
        try:
            pickle.dump(X, child.stdin, 5)
            child.stdin.close()
            return pickle.load(child.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            raise ChildProcessError("the process that finds the patterns' basis failed") from error
        finally:
            child.kill()
            with suppress(BrokenPipeError):
                child.stdin.close()


def orthonormal_basis(X: Array, precision: float = 0.0) -> tuple[Array, Array]:
    """Return orthonormal rows B that span the rows of X, and the matrix C for which B = C X.

    Args:
        X: The patterns, as rows of float64 or complex128.
        precision: The relative error of an element of X, if it was rounded to fewer digits.
    """
    require_room(X.size, X.itemsize)
    # LAPACK is quicker on a tall matrix than on a wide one.
    is_wide = len(X) < X.shape[1]
    left, values, basis = _svd(X.T if is_wide else X)
    left, basis = (basis.T, left.T) if is_wide else (left, basis)
    noise = max(
        values[0] * max(X.shape) * np.finfo(X.dtype).eps, precision * np.linalg.norm(values)
    )
    rank = np.count_nonzero(values > noise)
    return np.ascontiguousarray(basis[:rank]), (left[:, :rank] / values[:rank]).conj().T
