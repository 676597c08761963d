"""The containers that a graph comes in. Each gives the same edges, or is refused.

An entry that is absent or false is no edge, which is the bottom of the lattice. A stored zero is
an edge. Parallel edges are joined.
"""

from typing import Any

import numpy as np

from lattice_am.algebra import ExtendedReals, NonNegativeReals
from lattice_am.arrays import Array, as_numbers, is_graph, is_pandas
from lattice_am.encoding import labels
from lattice_am.errors import TooLargeError
from lattice_am.lattice.base import Lattice, NumericChain, upright
from lattice_am.relations.sparse import MOST_COLUMNS, filled, is_sparse


def edges_of(graph: Any, *, weight: str | None = "weight") -> tuple[Any, Any]:
    """Return a NetworkX graph as SciPy's list of edges, and its nodes as labels.

    Nodes keep the graph's order, unless they are the numbers from 0. An edge that has no weight
    weighs 1.
    """
    import pandas as pd
    from scipy import sparse

    nodes = range(len(graph)) if set(graph) == set(range(len(graph))) else list(graph)
    places = {node: place for place, node in enumerate(nodes)}
    edges = [edge for edge in graph.edges(data=True) if not _is_false(edge[2].get(weight))]
    edges += [] if graph.is_directed() else [(v, u, data) for u, v, data in edges]
    weights = as_numbers([data.get(weight, 1) for *_, data in edges], "the graph's weights")
    ends = np.array([(places[u], places[v]) for u, v, _ in edges], np.int64).reshape(-1, 2)
    matrix: Any = sparse.coo_array((weights, (ends[:, 0], ends[:, 1])), (len(nodes),) * 2)
    return matrix, pd.Index(nodes, tupleize_cols=False)


def as_frame(graph: Any, lattice: Lattice) -> Any:
    """Return a NetworkX graph as a frame, and anything else as it is."""
    if not is_graph(graph):
        return graph
    edges, nodes = edges_of(graph)
    return labels.attach(as_dense(edges, lattice), [nodes, nodes])


def as_matrix(values: Any, lattice: Lattice, name: str) -> Any:
    """Return an array, or compressed rows with each entry once. It may share the user's data."""
    if is_sparse(values):
        return _as_rows(values, lattice, name)
    for dtype in np.ravel(values.dtypes) if is_pandas(values) else ():
        if hasattr(dtype, "fill_value") and np.any(dtype.fill_value != lattice.bottom):
            raise ValueError(
                f"{name} is a sparse frame, whose gaps may be {dtype.fill_value} or no edges; pass "
                ".sparse.to_dense() for the first, or .sparse.to_coo() for the second"
            )
    array = as_numbers(values, name, allow_nan=True)
    if not _is_zero_an_edge(lattice):
        return array
    if array.dtype == bool:
        return np.where(array, 1.0, lattice.bottom)
    if _may_mix_types(values) and (is_zero := array == 0).any():
        items = np.array(values.astype(object) if is_pandas(values) else values, object)
        is_zero[is_zero] = list(map(_is_false, items[is_zero]))
        return np.where(is_zero, lattice.bottom, array) if is_zero.any() else array
    return array


def as_dense(values: Any, lattice: Lattice, name: str = "the matrix") -> Array:
    """Return an array, with the bottom where there is no edge."""
    matrix = as_matrix(values, lattice, name)
    if not is_sparse(matrix):
        return np.asarray(matrix)
    bottom = lattice.bounds(matrix.dtype)[0]
    return filled(matrix, lattice.encoding.convert(matrix.data, bottom.dtype), bottom)


def _is_zero_an_edge(lattice: Lattice) -> bool:
    """Tell whether these are real numbers, among which false must not be taken for 0."""
    return isinstance(upright(lattice), ExtendedReals | NonNegativeReals) and lattice.bottom != 0


def _is_false(value: Any) -> bool:
    return value is False or value is np.False_


def _may_mix_types(values: Any) -> bool:
    """Tell whether a container can hold booleans among its numbers."""
    if is_pandas(values):
        return any(dtype.kind in "bO" for dtype in np.ravel(values.dtypes))
    return isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.object_


def _as_rows(matrix: Any, lattice: Lattice, name: str) -> Any:
    from scipy import sparse

    if lattice.element_shape:
        raise ValueError(f"a sparse matrix holds numbers, but elements of {lattice!r} are arrays")
    if max(matrix.shape) > MOST_COLUMNS:
        raise TooLargeError(f"a sparse matrix may have {MOST_COLUMNS:,} rows or columns")
    # These formats fill out their diagonals or blocks with zeros.
    has_blocks = matrix.format == "bsr" and matrix.blocksize != (1, 1)
    is_padded = (has_blocks or matrix.format == "dia") and lattice.bottom != 0
    if is_padded and matrix.dtype != bool:
        _refuse_unclear_zeros(matrix, name)
    if is_padded or (matrix.dtype == bool and _is_zero_an_edge(lattice)):
        matrix = matrix.tocoo(copy=True)
        matrix.eliminate_zeros()
    # SciPy adds up the parallel entries of a vector in place.
    rows = sparse.csr_array(matrix if matrix.ndim == 2 else matrix.copy())
    rows.check_format()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    # SciPy adds parallel edges, so its rows are right only if there were none.
    if rows.nnz == matrix.nnz or matrix.format == "dia":
        return rows
    return _with_parallel_edges_joined(matrix.tocoo(), lattice, name)


def _refuse_unclear_zeros(matrix: Any, name: str) -> None:
    """Refuse zeros that may be padding or edges: graphs with and without them are stored alike.

    `sparse.kron` picks BSR unasked, and pads each of its blocks in the same places.
    """
    if matrix.format == "bsr" and len(matrix.data) > 1:
        is_clear = ((matrix.data == 0) == (matrix.data[0] == 0)).all() and matrix.data[0].any()
    else:
        is_clear = matrix.nnz == matrix.count_nonzero()
    if not is_clear:
        raise ValueError(
            f"{name} is a {matrix.format.upper()} matrix that holds zeros, which may be padding or "
            "edges of weight 0; if they are all padding, take .tocsr() and call its "
            ".eliminate_zeros(), and if not, list the edges in coo_array((weights, (from, to)))"
        )


def _with_parallel_edges_joined(edges: Any, lattice: Lattice, name: str) -> Any:
    from scipy import sparse

    keys = np.ravel_multi_index(edges.coords, edges.shape)
    order = np.argsort(keys, kind="stable")
    keys, entries = keys[order], edges.data[order]
    if not isinstance(upright(lattice), NumericChain):
        entries = lattice.encoding.read(entries, name)
    # Each round joins the first of a run of parallel edges with the second, the third with the
    # fourth, and so on.
    while (is_second := (np.arange(len(keys)) - np.searchsorted(keys, keys)) % 2 == 1).any():
        firsts = np.flatnonzero(is_second) - 1
        entries[firsts] = lattice.join(entries[firsts], entries[is_second])
        keys, entries = keys[~is_second], entries[~is_second]
    places: Any = np.unravel_index(keys, edges.shape)
    return sparse.csr_array(sparse.coo_array((entries, places), edges.shape))
