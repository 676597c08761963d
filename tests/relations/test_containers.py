"""A graph keeps its edges in any container."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lattice_am as la
from lattice_am import algebra, relations
from lattice_am.topology import Adjacency

inf, SIZE = np.inf, 6

#: An algebra, the weights to draw, how parallel edges combine, and what no edge is.
ALGEBRAS = {
    "min-plus": ("min-plus", np.array([0, 4, 9]), min, inf),
    "max-plus": ("max-plus", np.array([-1.5, 0, 1.5]), max, -inf),
    "widest-path": ("widest-path", np.uint8([0, 100, 200]), max, -inf),
    "levels": ("minimum", np.uint8([128, 100, 200]), max, 0),
    "fractions": ("product", np.array([0, 0.75, 0.5]), max, 0),
    "dual": ("min-max", np.array([0, 0.75, 0.5]), min, 1),
    "sets": (algebra.Heyting(algebra.Powerset(3)), np.array([1, 3, 6]), int.__or__, 0),
}


def listed(rows, columns, weights):
    return sparse.coo_array((weights, (rows, columns)), (SIZE, SIZE))


def compressed(rows, columns, weights):
    """Compressed rows in which parallel edges stay apart."""
    order = np.argsort(rows, kind="stable")
    starts = np.searchsorted(rows[order], np.arange(SIZE + 1))
    return sparse.csr_array((weights[order], columns[order], starts), (SIZE, SIZE))


def multigraph(rows, columns, weights):
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from(zip(rows.tolist(), columns.tolist(), weights, strict=True))
    graph.add_nodes_from(range(SIZE))
    return graph


def entries(matrix, spec):
    """The matrix as the library reads it."""
    unit = relations.identity(SIZE, spec)
    return np.asarray(relations.compose(matrix, unit, spec))


def drawn(name, rng):
    spec, choices, join, absent = ALGEBRAS[name]
    (rows, columns), weights = rng.integers(SIZE, size=(2, 40)), rng.choice(choices, 40)
    best = {}
    for *edge, weight in zip(rows.tolist(), columns.tolist(), weights.tolist(), strict=True):
        best[*edge] = join(best.get((*edge,), weight), weight)
    dense = np.array([[best.get((i, j), absent) for j in range(SIZE)] for i in range(SIZE)])
    simple = *np.array(list(best)).T, np.array(list(best.values()), weights.dtype)
    return spec, (rows, columns, weights), simple, dense / 255 if name == "levels" else dense


@pytest.mark.parametrize("name", ALGEBRAS)
@pytest.mark.parametrize(
    "container",
    [listed, compressed, lambda i, j, w: compressed(j, i, w).T, multigraph],
    ids=["coo", "csr", "csc", "networkx"],
)
def test_parallel_edges_are_joined(name, container, rng):
    for _ in range(5):
        spec, edges, _, dense = drawn(name, rng)
        graph = container(*edges)
        np.testing.assert_array_equal(entries(graph, spec), dense)
        weights = la.LatticeMemory.from_weights(graph, spec).weights()
        np.testing.assert_array_equal(weights, dense)
        assert (graph.nnz if sparse.issparse(graph) else graph.number_of_edges()) == 40


@pytest.mark.parametrize("name", ALGEBRAS)
@pytest.mark.parametrize("form", ["csr", "csc", "lil", "dok", "dia", 1, 2, 3])
def test_a_format_keeps_every_edge_unless_padding_could_be_one(name, form, rng):
    for kind in (sparse.coo_array, sparse.coo_matrix):
        spec, _, edges, dense = drawn(name, rng)
        given = kind(listed(*edges))
        given = given.asformat(form) if isinstance(form, str) else given.tobsr((form, form))
        if form in ("dia", 2, 3) and ALGEBRAS[name][3] != 0:
            with pytest.raises(ValueError, match=r"padding.*eliminate_zeros"):
                entries(given, spec)
        else:
            np.testing.assert_array_equal(entries(given, spec), dense)


def test_a_vector_is_joined_too_and_left_as_it_was():
    vector = sparse.coo_array(([4, 9], ([1, 1],)), (SIZE,))
    assert (entries(vector, "min-plus")[1], vector.data.tolist()) == (4, [4, 9])


def test_diagonals_and_blocks_without_zeros_are_read():
    path = sparse.diags_array([[2.0, 3.0]], offsets=[1])
    assert relations.star(path, "min-plus")[0].tolist() == [0, 2, 5]
    blocks = sparse.kron(sparse.eye_array(2), np.ones((2, 2)), format="bsr")
    assert relations.closure(blocks, "min-plus")[0].tolist() == [1, 1, inf, inf]


@pytest.mark.parametrize("spec", ["min-plus", "max-plus", "min-times", "widest-path"])
def test_the_padding_of_a_kronecker_product_is_no_edge(spec, rng):
    for _ in range(10):
        A = rng.integers(1, 9, (2, 2)) * (np.eye(2) + (rng.random((2, 2)) < 0.5))
        B = rng.permutation([0, 0, 0, *rng.integers(1, 9, 6)]).reshape(3, 3)
        product, dense = sparse.kron(sparse.coo_array(A), sparse.coo_array(B), "bsr"), np.kron(A, B)
        assert product.nnz > np.count_nonzero(dense)
        expected = np.where(dense, dense, la.get_algebra(spec).lattice.bottom)
        np.testing.assert_array_equal(entries(product, spec), expected)


def test_a_missing_edge_and_a_free_one_make_the_same_diagonal_which_is_refused():
    free = listed([0, 1, 2], [1, 2, 3], [2, 0, 3]).todia()
    missing = listed([0, 2], [1, 3], [2, 3]).todia()
    np.testing.assert_array_equal(free.data, missing.data)
    with pytest.raises(ValueError, match="padding or edges"):
        relations.star(free, "min-plus")


@pytest.mark.parametrize("spec", ["min-plus", "max-plus", "min-times", "widest-path"])
@pytest.mark.parametrize(
    "container",
    [
        *(np.asarray, np.ndarray.tolist, pd.DataFrame, sparse.dia_array),
        lambda links: sparse.bsr_array(links, blocksize=(2, 2)),
        lambda links: listed(*np.indices(links.shape).reshape(2, -1), links.ravel()),
    ],
)
def test_false_is_no_edge_and_true_weighs_one(spec, container, rng):
    links = rng.random((SIZE, SIZE)) < 0.4
    expected = np.where(links, 1, inf if spec.startswith("min") else -inf)
    np.testing.assert_array_equal(entries(container(links), spec), expected)


def test_false_among_numbers_is_no_edge_and_zero_is_one():
    rows, expected = [[False, 0], [False, 2.5]], [[inf, 0], [inf, 2.5]]
    graph = nx.DiGraph((i, j, {"weight": rows[i][j]}) for i, j in np.ndindex(2, 2))
    for given in (rows, np.array(rows, object), pd.DataFrame(rows), graph):
        product = relations.compose(given, relations.identity(2, "min-plus"), "min-plus")
        np.testing.assert_array_equal(product, expected)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_a_networkx_graph_has_the_distances_that_networkx_finds(kind, rng):
    graph, nodes = kind(), ["a", "b", (0, 1), 7, "e", "alone"]
    for u, v, weight in rng.integers(5, size=(9, 3)).tolist():
        graph.add_edge(nodes[u], nodes[v], **{"weight": weight} if weight < 4 else {})
    graph.add_nodes_from(nodes)
    distances = relations.star(graph, "min-plus")
    assert list(distances.index) == list(distances.columns) == list(graph)
    np.testing.assert_array_equal(distances, nx.floyd_warshall_numpy(graph))


def test_what_cannot_be_read_as_a_graph_is_refused():
    with pytest.raises(ValueError, match="nodes and edges"):
        la.ImplicativeMemory().fit(nx.grid_2d_graph(2, 2))
    with pytest.raises(ValueError, match="keys"):
        relations.star(nx.path_graph(3).edges, "min-plus")
    with pytest.raises(ValueError, match="sparse frame"):
        relations.star(pd.DataFrame([[0, 1], [0, 0]], dtype=pd.SparseDtype(int, 0)), "min-plus")


def test_a_topology_links_what_any_parallel_edge_links():
    expected = Adjacency.of_lists([[1], [], [], [], [], []])
    twice = np.array([0, 0]), np.array([1, 1])
    for weights in (np.array([1, -1]), np.uint8([128, 128])):
        for container in (listed, compressed, multigraph):
            assert Adjacency(container(*twice, weights)) == expected
