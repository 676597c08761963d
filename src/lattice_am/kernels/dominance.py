"""Find, for each of many queries, a point that is at least as great in every coordinate.

The points are the leaves of a tree in which a node holds the greatest corner of its `WIDTH`
children. A search enters only the children whose corner reaches the query.
"""

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels import cells
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.threads import for_blocks
from lattice_am.kernels.vectors import WIDTH, at_least, lowest_bit

_LANE_BITS = WIDTH.bit_length() - 1
# A point replaces the one in hand only if its margin is this much wider, which prunes far more.
_BETTER = 1.25
# About how many nodes a whole search looks at; it only sizes the blocks.
_USUAL_VISITS = 256


def _search(
    found: Array,
    path: Array,
    corners: Array,
    firsts: Array,
    queries: Array,
    starts: Array,
    visits: int,
) -> None:
    depth, dimensions = len(firsts), queries.shape[1]
    nodes, waiting = path[0], path[1]
    for number in range(len(queries)):
        query, margin, left = queries[number], 0.0, visits
        found[number], node, level = -1, 0, 0
        while level >= 0 and (left > 0 if visits else found[number] < 0):
            place, lanes = (firsts[level] + node) * dimensions * WIDTH, -1
            for d in range(dimensions):
                lanes &= at_least(corners, place + d * WIDTH, query[d] + margin)
                if d % WIDTH == WIDTH - 1 and not lanes:
                    break
            left -= 1
            while lanes and level == depth - 1:
                lane, least = lowest_bit(lanes), np.inf
                lanes &= lanes - 1
                for d in range(dimensions):
                    least = min(least, corners[place + d * WIDTH + lane] - query[d])
                if least >= margin:
                    found[number], margin = node * WIDTH + lane, _BETTER * least + 1e-300
            nodes[level], waiting[level] = node, lanes
            while level >= 0 and not waiting[level]:
                level -= 1
            if level >= 0:
                # Children are entered in a circle, from the one on the way to the starting point.
                turn = (starts[number] >> _LANE_BITS * (depth - 1 - level)) % WIDTH
                lane = (
                    lowest_bit((waiting[level] << WIDTH | waiting[level]) >> turn) + turn
                ) % WIDTH
                waiting[level] ^= 1 << lane
                node, level = nodes[level] * WIDTH + lane, level + 1


class Tree:
    """The shape of a tree, which serves as long as its points move little.

    Args:
        points: One in each column.
    """

    def __init__(self, points: Array) -> None:
        leaves = cells.similar(points.T, WIDTH)
        spare = WIDTH - leaves.shape[1]
        self._order = np.pad(leaves, [(0, 0), (0, spare)], constant_values=-1).ravel()
        self._rng = np.random.default_rng(0)

    def dominators(self, points: Array, queries: Array, visits: int | None) -> tuple[Array, Array]:
        """Return the numbers of the queries that are found to be dominated, and by which points.

        Args:
            points: One in each column.
            queries: One for each point, in the same floats.
            visits: How many nodes a search may look at, for the point whose least margin over the
                query is widest. With `None` it finds some point wherever there is one.
        """
        order, levels = self._order, list[Array]()
        level = np.where(order < 0, -np.inf, points.take(order, axis=1))
        while not levels or level.shape[1] > 1:
            level = np.pad(level, [(0, 0), (0, -level.shape[1] % WIDTH)], constant_values=-np.inf)
            levels.insert(0, level.reshape(len(level), -1, WIDTH).swapaxes(0, 1))
            level = np.maximum.reduceat(level, np.arange(0, level.shape[1], WIDTH), axis=1)
        tree = np.concatenate(levels).ravel(), np.cumsum([0, *map(len, levels[:-1])])
        starts = np.flatnonzero(order >= 0)
        asking = order[starts]
        if visits:
            # Some queries are dominated only nearby. For the others a start far off finds a wider
            # choice of points, where searches from close by would all end at the same few.
            far = self._rng.integers(len(order), size=len(starts))
            starts = np.where(self._rng.random(len(starts)) < 1 / 4, starts, far)
        found, queries = np.empty(len(asking), np.int64), queries.T[asking]

        def work(start: int, stop: int) -> None:
            part, path = slice(start, stop), np.empty((2, len(levels)), np.int64)
            given = queries[part], starts[part], visits or 0
            run_kernel(_search, found[part], path, *tree, *given, outputs=2)

        for_blocks(work, len(asking), min(visits or _USUAL_VISITS, _USUAL_VISITS) * len(points))
        return asking[found >= 0], order[found[found >= 0]]
