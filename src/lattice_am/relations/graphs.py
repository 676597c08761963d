"""The graph of a square matrix: an edge for each entry that is not the bottom."""

from typing import Any, NamedTuple

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.relations.sparse import entries_of, is_sparse


class Graph(NamedTuple):
    """A directed graph: how many nodes it has, and its edges in the order of their sources."""

    size: int
    sources: Array
    targets: Array

    def only(self, edges: Array) -> "Graph":
        """Return the graph of some of the edges."""
        return Graph(self.size, self.sources[edges], self.targets[edges])

    def _links(self) -> Any:
        from scipy.sparse import csr_array

        indptr = np.searchsorted(self.sources, np.arange(self.size + 1))
        return csr_array((np.ones(len(self.targets)), self.targets, indptr), (self.size,) * 2)

    def between(self, start: int, end: int) -> Array:
        """Return the nodes that `start` reaches, and that reach `end`."""
        from scipy.sparse.csgraph import breadth_first_order as reached

        links = self._links()
        return np.intersect1d(reached(links, start)[0], reached(links.T, end)[0])

    def cycles(self) -> tuple[Array, Array]:
        """Return the edges that lie on a cycle, and the strongly connected component of each."""
        from scipy.sparse import csgraph

        components = csgraph.connected_components(self._links(), connection="strong")[1]
        edges = np.flatnonzero(components[self.sources] == components[self.targets])
        return edges, components[self.sources[edges]]


def graph_of(matrix: Any, bottom: Array) -> tuple[Graph, Mask]:
    """Return the graph of a matrix of numbers, and which of the `entries_of` it are its edges."""
    is_edge = entries_of(matrix) != bottom
    sources, targets = matrix.tocoo().coords if is_sparse(matrix) else np.indices(matrix.shape)
    return Graph(matrix.shape[0], sources[is_edge], targets[is_edge]), is_edge
