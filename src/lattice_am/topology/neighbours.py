"""Repeatable nearest neighbours of many short vectors."""

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels.progress import Advance
from lattice_am.kernels.threads import get_threads

# Up to this many points the search is exact. Beyond it, a neighbour may be 1 + _SLACK times as far
# as the true one, and only the leading principal axes count.
_EXACT_POINTS = 2**13
_SLACK = 1.0
_AXES = 16
_CHUNK = 2**14
_TIE_BREAK = 1e-9


def nearest_neighbours(points: Array, count: int, advance: Advance) -> Array:
    """Return for each point the ascending indices of its `count` nearest, itself among them."""
    from scipy.spatial import KDTree

    size = len(points)
    points = points / (np.abs(points).max() or 1.0)
    is_exact = size <= _EXACT_POINTS
    if not is_exact:
        _, axes = np.linalg.eigh(points.T @ points)
        # BLAS rounds differently on each processor, and the last bits decide ties.
        points = np.einsum("ij,jk->ik", points, axes[:, -_AXES:].round(4))
    # Equal points would share one leaf, which takes quadratic time; their order tells them apart.
    points = np.column_stack([points, np.linspace(0, _TIE_BREAK, size)])
    tree = KDTree(points, leafsize=32)
    neighbours = np.empty((size, count), np.uint32)
    # Neighbouring queries visit the same leaves, so the tree's own order keeps them in cache.
    for chunk in np.array_split(tree.indices, -(-size // _CHUNK)):
        slack = 0.0 if is_exact else _SLACK
        _, found = tree.query(points[chunk], count, eps=slack, workers=get_threads())
        found = np.reshape(found, (len(chunk), count))
        lacks_itself = (found != chunk[:, None]).all(axis=1)
        found[lacks_itself, -1] = chunk[lacks_itself]
        neighbours[chunk] = np.sort(found)
        advance(len(chunk))
    return neighbours
