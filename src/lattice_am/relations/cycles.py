"""The cycles of greatest mean weight in a graph, by policy iteration after Howard.

Each node follows one of its edges, or stops. Take the best mean so far from every weight, and let
nodes switch to whatever makes their path heavier. If their edges close a cycle, its mean is greater
than the best so far. If no node can switch, no cycle has a greater mean.
"""

import math

import numpy as np

from lattice_am.arrays import Array
from lattice_am.errors import ConvergenceError
from lattice_am.relations.graphs import Graph
from lattice_am.relations.margins import TERM_ULPS

_STOP = -1
_SWITCH_ERROR = 2 * np.finfo(np.float64).eps
_LEAST_ROUNDS = 10_000


def best_cycles(graph: Graph, weights: Array, sizes: Array, eps: float) -> tuple[Array, Array]:
    """Find the greatest cycle mean, in a graph whose edges all lie on cycles.

    Args:
        graph: The graph, with one edge at least.
        weights: The finite weight of each edge.
        sizes: For each weight, the size that its rounding error follows.
        eps: The rounding unit of the data; means that differ by no more than rounding are equal.

    Returns:
        The edges of one best cycle, and the first node of each component that the best cycles form.
    """
    _, sources, targets = graph
    nodes, starts = np.unique(sources, return_index=True)

    def best_edges(offers: Array) -> tuple[Array, Array]:
        best = np.zeros(graph.size)
        best[nodes] = np.maximum.reduceat(offers, starts)
        edges, winners = np.full(graph.size, _STOP), np.flatnonzero(offers == best[sources])
        edges[sources[winners]] = winners
        return best, edges

    policy, mean, cycle = best_edges(weights)[1], -math.inf, np.zeros(0, int)
    for _ in range(_LEAST_ROUNDS + 10 * graph.size):
        found = _cut_cycles(graph, weights, policy)
        if len(found) and (found_mean := math.fsum(weights[found] / len(found))) > mean:
            mean, cycle = found_mean, found
        gains, errors = weights - mean, sizes + abs(mean)
        worth, error = _along_paths(graph, policy, gains, errors)
        offers, doubts = gains + worth[targets], errors + error[targets]
        best, edges = best_edges(offers - _SWITCH_ERROR * doubts)
        if not (switches := np.maximum(best, 0) > worth + _SWITCH_ERROR * error).any():
            is_tight = offers - worth[sources] >= -TERM_ULPS * eps * (doubts + error[sources])
            is_tight[cycle] = True
            return cycle, _first_nodes(graph.only(is_tight))
        policy = np.where(switches, np.where(best > 0, edges, _STOP), policy)
    raise ConvergenceError("the search for the greatest cycle mean did not end")


def _cut_cycles(graph: Graph, weights: Array, policy: Array) -> Array:
    """Make one node of each of the policy's cycles stop, and return the edges of the best cycle."""
    followed = policy[policy != _STOP]
    on_cycles, components = graph.only(followed).cycles()
    if not len(edges := followed[on_cycles]):
        return np.asarray(edges)
    _, first, cycles = np.unique(components, return_index=True, return_inverse=True)
    policy[graph.sources[edges[first]]] = _STOP
    means = np.bincount(cycles, weights[edges] / np.bincount(cycles)[cycles])
    return np.asarray(edges[cycles == means.argmax()])


def _along_paths(graph: Graph, policy: Array, *quantities: Array) -> Array:
    """Sum quantities of edges along each node's path, doubling the steps taken in each round."""
    moves = policy != _STOP
    ahead = np.where(moves, graph.targets[policy], np.arange(graph.size))
    sums = np.where(moves, [quantity[policy] for quantity in quantities], 0)
    while moves[ahead].any():
        sums, ahead = sums + sums[:, ahead], ahead[ahead]
    return np.asarray(sums)


def _first_nodes(graph: Graph) -> Array:
    """Return the first node of each component that has a cycle."""
    edges, components = graph.cycles()
    return np.sort(graph.sources[edges[np.unique(components, return_index=True)[1]]])
