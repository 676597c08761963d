from functools import reduce
from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from lattice_am import relations
from lattice_am.algebra import Heyting
from lattice_am.specs import get_algebra
from tests.algebras import DIAMOND

inf = np.inf


def worth(R, route, algebra):
    return reduce(algebra.product, (R[step] for step in pairwise(route)))


def simple_routes(size, start, end):
    others = set(range(size)) - {start, end}
    return [[start, *way, end] for n in range(size) for way in permutations(others, n)]


def as_sparse(R, bottom):
    return sparse.coo_array((R[bottom != R], (bottom != R).nonzero()), R.shape)


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("minimum", [0.25, 0.5, 1]),
        ("product", [0.25, 0.5, 1]),
        ("lukasiewicz", [0.5, 0.75, 1]),
        ("min-plus", [0, 0, 1, 2]),
        ("max-plus", [-3, -2, -1, 0, 1]),
        ("max-times", [0.125, 0.5, 1, 2]),
    ],
)
def test_a_best_path_is_a_shortest_simple_route_worth_the_closure(spec, values, rng):
    algebra = get_algebra(spec)
    bottom = algebra.lattice.bottom
    for trial in range(12):
        R = np.where(rng.random((5, 5)) < 0.4, rng.choice(values, (5, 5)), float(bottom))
        closed, given = relations.closure(R, spec), as_sparse(R, bottom) if trial % 2 else R
        for start, end in rng.integers(5, size=(6, 2)).tolist():
            if closed[start, end] == bottom:
                assert relations.best_path(given, start, end, spec) is None
            elif closed[start, end] == inf:
                with pytest.raises(ValueError, match="gains by going round"):
                    relations.best_path(given, start, end, spec)
            else:
                routes = simple_routes(5, start, end)
                best = [r for r in routes if worth(R, r, algebra) == closed[start, end]]
                route = relations.best_path(given, start, end, spec)
                assert route in best
                assert len(route) == min(map(len, best))


@pytest.mark.parametrize("spec", ["max-plus", "min-plus", "max-times"])
def test_cycles_that_gain_only_by_rounding_are_not_taken(spec, rng):
    for _ in range(20):
        heights = rng.random(12) + 0.1
        R = heights[:, None] / heights if spec == "max-times" else heights[:, None] - heights
        algebra = get_algebra(spec)
        R[rng.random(R.shape) < 0.5] = algebra.lattice.bottom
        route = relations.best_path(R, 0, 11, spec)
        assert len(set(route)) == len(route)
        assert worth(R, route, algebra) == pytest.approx(relations.closure(R, spec)[0, 11], 1e-12)


def test_a_path_in_a_large_sparse_graph_needs_no_dense_matrix():
    size = 300_000
    nodes = np.arange(1, size)
    tree = sparse.coo_array((np.ones(size - 1), (nodes // 2, nodes)), (size, size))
    assert relations.best_path(tree, 1, 2**18, "min-plus") == [2**n for n in range(19)]


def test_a_gain_that_is_bounded_is_refused_if_the_path_needs_it():
    R = [[0, 0.5, 0, 0], [0, 0, 0.9, 0.5], [0, 0.5, 0, 0], [0, 0, 0, 0]]
    assert relations.best_path(R, 0, 2, "uninorm") == [0, 1, 2]
    with pytest.raises(ValueError, match="from node 1"):
        relations.best_path(R, 0, 3, "uninorm")


def test_paths_keep_labels():
    grid = nx.grid_2d_graph(2, 3)
    assert relations.best_path(grid, (0, 0), (0, 2), "min-plus") == [(0, 0), (0, 1), (0, 2)]
    with pytest.raises(ValueError, match="end must be the label"):
        relations.best_path(grid, (0, 0), 5, "min-plus")


@pytest.mark.parametrize(
    ("start", "algebra", "message"),
    [(2, "minimum", "start must be"), (-1, "minimum", "start must be"),
     (0, "kleene-dienes", "brackets"), (0, Heyting(DIAMOND), "not a chain")],
)  # fmt: skip
def test_best_path_says_what_it_cannot_do(start, algebra, message):
    with pytest.raises(ValueError, match=message):
        relations.best_path([[0, 1], [1, 0]], start, 1, algebra)


@pytest.mark.parametrize(
    ("spec", "values"),
    [("max-plus", [-2, 0, 1, 3] * 5 + [inf]), ("min-plus", [0, 1, 2]), ("product", [0.3, 0.5, 1])],
)
def test_a_critical_cycle_has_the_best_mean(spec, values, rng):
    bottom = float(get_algebra(spec).lattice.bottom)
    cycles = [route for node in range(4) for route in simple_routes(4, node, node)]
    for trial in range(30):
        A = np.where(rng.random((4, 4)) < 0.35, rng.choice(values, (4, 4)), bottom)
        means = {}
        for route in cycles:
            if bottom not in (steps := [A[step] for step in pairwise(route)]):
                means[*route[:-1]] = np.mean(np.log(steps) if spec == "product" else steps)
        cycle = relations.critical_cycle(as_sparse(A, bottom) if trial % 2 else A, spec)
        if means:
            best = (min if spec == "min-plus" else max)(means.values())
            assert means[*cycle] == pytest.approx(best)
            assert cycle[0] == min(cycle)
        else:
            assert cycle is None


def test_a_critical_cycle_keeps_labels():
    graph = nx.DiGraph([("a", "c"), ("c", "b", {"weight": 9}), ("b", "a"), ("b", "b")])
    assert relations.critical_cycle(graph, "max-plus") == ["a", "c", "b"]
    assert relations.critical_cycle(graph, "min-plus") == ["b"]
