"""The best paths of a weighted graph: Floyd and Warshall's elimination, and spanning trees.

A path is worth the `combine` of its edges, paths are compared by `merge`, and the neutral element
is no edge.
"""

from typing import Any

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels import loops
from lattice_am.kernels.compiled import SCALAR_STEP, CompiledFold
from lattice_am.kernels.fold import Fold
from lattice_am.kernels.loops import Kernel, Step
from lattice_am.kernels.scalars import Operator, Parameters
from lattice_am.kernels.threads import for_blocks

#: Pivots that are eliminated together: as many as one panel of the product kernel holds.
BLOCK = loops.PACKED_DEPTH


def eliminate(fold: Fold, matrix: Array, *, is_annihilating: bool = True) -> Array:
    """Return a square matrix after one pass of Floyd and Warshall's algorithm.

    Nearly all of its n³ steps are matrix products, one for each block of pivots. Rows that reach
    no pivot are left out. So are columns that no pivot reaches, if `is_annihilating`: if an edge
    followed by no edge is no path.
    """
    closed = np.array(matrix, order="C")
    if len(closed) <= BLOCK:
        return _eliminate_each(fold, closed)
    for start in range(0, len(closed), BLOCK):
        pivots = slice(start, start + BLOCK)
        within = _eliminate_each(fold, closed[pivots, pivots].copy())
        entering, leaving = closed[:, pivots].copy(), closed[pivots]
        is_reached = _has_edges(fold, leaving.swapaxes(0, 1)) | (not is_annihilating)
        columns = _selection(is_reached)
        onward = leaving[:, columns].copy(order="C")
        fold.accumulate(onward, within, leaving[:, columns])
        leaving[:, columns] = onward
        leaving[:, pivots] = within
        onward, is_entering = np.ascontiguousarray(leaving[:, columns]), _has_edges(fold, entering)
        for side in (slice(0, start), slice(start + BLOCK, None)):
            rows = _selection(is_entering[side])
            _accumulate_at(fold, closed[side], rows, columns, entering[side][rows], onward)
    return closed


def _has_edges(fold: Fold, rows: Array) -> Array:
    return np.asarray((rows != fold.neutral).any(axis=tuple(range(1, rows.ndim))))


def _selection(is_chosen: Array) -> Any:
    """Index the chosen places: by a slice, which is cheaper, if they fill most of one."""
    places = np.flatnonzero(is_chosen)
    if len(places) and 4 * len(places) >= 3 * (places[-1] - places[0]):
        return slice(places[0], places[-1] + 1)
    return places


def _accumulate_at(
    fold: Fold, matrix: Array, rows: Any, columns: Any, left: Array, right: Array
) -> None:
    if not (left.size and right.size):
        return
    has_slice = isinstance(rows, slice) or isinstance(columns, slice)
    where = (rows, columns) if has_slice else np.ix_(rows, columns)
    part = np.ascontiguousarray(matrix[where])
    fold.accumulate(part, left, right)
    if not np.may_share_memory(part, matrix):
        matrix[where] = part


def _eliminate_each(fold: Fold, matrix: Array) -> Array:
    """Eliminate the pivots one by one; `matrix` is overwritten."""
    if not isinstance(fold, CompiledFold):
        for k in range(len(matrix)):
            fold.accumulate(matrix, matrix[:, [k]], matrix[[k]])
        return matrix
    other = np.empty_like(matrix)
    fold.run(_pivots, (fold.step,), matrix, other, outputs=2)
    return other if len(matrix) % 2 else matrix


def _pivots(step: Step) -> Kernel:
    """Make Floyd and Warshall's loop. It goes to and fro between two arrays, and so vectorises."""

    def pivots(source: Array, target: Array, p: Parameters) -> None:
        for k in range(len(source)):
            onward = source[k]
            for i in range(len(source)):
                old, new, first = source[i], target[i], source[i, k]
                for j in range(new.size):
                    new[j] = step(old[j], first, onward[j], p)
            source, target = target, source

    return pivots


def is_symmetric(matrix: Array) -> bool:
    """Tell whether a matrix is its own transpose, by tiles that stay in the cache."""
    tiles = [slice(start, start + BLOCK) for start in range(0, len(matrix), BLOCK)]
    return all(
        (matrix[rows, columns] == matrix[columns, rows].T).all()
        for count, rows in enumerate(tiles)
        for columns in tiles[count:]
    )


def bottlenecks(fold: CompiledFold, matrix: Array) -> Array:
    """Return the closure of a symmetric matrix on a chain, where `combine` is the meet, in O(n²).

    List the nodes as Prim's algorithm adds them to a maximum spanning tree, each with the edge
    that added it. The best path between two is worth the least such edge after one, up to the
    other.
    """
    (meet, join, _), size, matrix = fold.operators, len(matrix), np.ascontiguousarray(matrix)
    order, edges = np.arange(size, dtype=np.uint32), fold.empty((size + 1,))
    fold.run(_prim, (join,), order, edges, matrix, outputs=2)
    closed = np.empty_like(matrix)

    def work(start: int, stop: int) -> None:
        fold.run(_least_between, (meet, join), closed, order, edges, matrix, start, stop)

    for_blocks(work, size, SCALAR_STEP * size)
    return closed


def _prim(join: Operator) -> Kernel:
    def prim(order: Array, edges: Array, matrix: Array, p: Parameters) -> None:
        for added in range(1, order.size):
            row, nodes, links = matrix[order[added - 1]], order[added:], edges[added:]
            best, strongest = 0, edges[0]
            for r in range(nodes.size):
                link = links[r] = join(links[r], row[nodes[r]], p)
                if join(strongest, link, p) != strongest:
                    best, strongest = r, link
            # The rest stay sorted, so that each row is read from left to right.
            node = nodes[best]
            for r in range(best + 1):
                nodes[r], node = node, nodes[r]
                links[r], strongest = strongest, links[r]

    return prim


def _least_between(meet: Operator, join: Operator) -> Kernel:
    def least_between(
        out: Array, order: Array, edges: Array, matrix: Array, start: int, stop: int, p: Parameters
    ) -> None:
        for place in range(start, stop):
            node = order[place]
            row, earlier, later = out[node], edges[place], edges[place + 1]
            row[node] = join(matrix[node, node], join(earlier, later, p), p)
            nodes, links = order[place + 1 :], edges[place + 1 :]
            for r in range(nodes.size):
                row[nodes[r]] = later = meet(later, links[r], p)
            for back in range(place):
                r = max(0, place - 1 - back)
                row[order[r]] = earlier = meet(earlier, edges[r + 1], p)

    return least_between
