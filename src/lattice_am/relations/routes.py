"""The route behind an entry of the closure, by Bellman and Ford's method.

Round t finds the nodes to which t steps are strictly better than fewer. Going back through the
rounds gives a best route of the fewest steps, and that takes no cycle which does not gain.
"""

import operator
from collections import Counter
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra
from lattice_am.arrays import Array
from lattice_am.relations import kinds, sparse
from lattice_am.relations.axes import SQUARE
from lattice_am.relations.closures import limited_rounds, on_gaining_cycles
from lattice_am.relations.graphs import graph_of
from lattice_am.relations.margins import Margins
from lattice_am.relations.operands import Operands, multiply, read


def best_path(R: Any, start: Any, end: Any, algebra: Algebra | str) -> list[Any] | None:
    """Return the nodes of a best path, whose steps multiply to an entry of `closure(R, algebra)`.

    Of equally good paths it has the fewest steps, and it passes no node twice. As in the closure,
    a path has one step or more, so from a node to itself it is the best round trip.

    Args:
        R: A square matrix, whose entry (i, j) is the worth of a step from i to j.
        start: The first node: its label if R has labels, and else its number.
        end: The last node.
        algebra: An associative algebra on a chain, or its spec.

    Returns:
        The nodes from `start` to `end`, or `None` if every path is worth the bottom.

    Raises:
        ValueError: If a path gains by going round a cycle, so that none of that kind is best.

    Examples:
        >>> best_path([[0, 0.9, 0.5], [0, 0, 0.8], [0, 0, 0]], 0, 2, "product")
        [0, 1, 2]
    """
    operands = read(algebra, SQUARE, uses="bottom", R=R)
    kinds.require_chain(operands.algebra, "the best worth need not be that of any one path")
    if reason := kinds.why_no_matrix_monoid(operands.algebra):
        raise ValueError(f"{reason}: the worth of a path would depend on its brackets")
    first, last = _place(operands, start, "start"), _place(operands, end, "end")
    operands = operands.for_products_of(8 * operands.sizes["i"])
    matrix = operands.codes[0]
    if operands.algebra.has_unbounded_powers:
        matrix = _without_gains(operands, matrix, first, last)
    if (route := _route(operands, matrix, first, last)) is None:
        return None
    node, visits = Counter(route[first == last :]).most_common(1)[0]
    if visits > 1:
        raise _gain_at(operands, node)
    return operands.nodes(route)


def _place(operands: Operands, node: Any, name: str) -> int:
    size, labels = operands.sizes["i"], operands.names.get("i")
    if labels is None:
        if 0 <= operator.index(node) < size:
            return int(node)
        raise ValueError(f"{name} must be the number of one of R's {size} nodes; got {node}")
    if node not in labels or not isinstance(place := labels.get_loc(node), int):
        raise ValueError(f"{name} must be the label of exactly one node of R; got {node!r}")
    return place


def _gain_at(operands: Operands, node: int) -> ValueError:
    return ValueError(
        f"no path is best: on the way, it gains by going round a cycle from node "
        f"{operands.nodes([node])[0]!r}"
    )


def _without_gains(operands: Operands, matrix: Any, first: int, last: int) -> Any:
    """Keep the edges that lie on the way, lowered so that no cycle gains even by rounding."""
    engine, entries = operands.engine, sparse.entries_of(matrix)
    if engine.lattice.leq(entries, operands.unit).all():
        return matrix
    graph, is_kept = graph_of(matrix, engine.bottom)
    is_on_the_way = np.isin(graph.targets, nodes := graph.between(first, last))
    is_on_the_way &= np.isin(graph.sources, nodes)
    is_kept[is_kept.nonzero()], graph = is_on_the_way, graph.only(is_on_the_way)
    matrix = sparse.with_entries(matrix, np.where(is_kept, entries, engine.bottom))
    edges, components = graph.cycles()
    can_gain = ~engine.lattice.leq(entries[is_kept][edges], operands.unit)
    if not len(
        suspects := np.unique(graph.sources[edges[np.isin(components, components[can_gain])]])
    ):
        return matrix
    is_gaining = on_gaining_cycles(operands, operands.dense(matrix[np.ix_(suspects, suspects)]))
    if is_gaining.any():
        raise _gain_at(operands, suspects[is_gaining.argmax()])
    margins = Margins(operands)
    return margins.moved(matrix, -2 * margins.around_cycles(matrix))


def _route(operands: Operands, matrix: Any, first: int, last: int) -> list[int] | None:
    engine, fold = operands.engine, operands.engine.settling_product
    best, rounds = engine.bottoms((operands.sizes["i"],)), list[tuple[Array, Array]]()

    def offers() -> tuple[Array, Array]:
        """Return the nodes one step past those of the last round, and the worth of each."""
        if not rounds:
            row = matrix[[first]]
        elif sparse.is_sparse(matrix):
            row = multiply(fold, sparse.stored_whole(rounds[-1][1][None]), matrix[rounds[-1][0]])
        else:
            row = multiply(fold, rounds[-1][1][None], matrix[rounds[-1][0]])
        return (row.indices, row.data) if sparse.is_sparse(row) else (np.arange(len(best)), row[0])

    for _ in limited_rounds(len(best)):
        nodes, worths = offers()
        if not (is_better := ~engine.lattice.leq(worths, best[nodes])).any():
            break
        order = np.argsort(nodes[is_better], kind="stable")
        rounds.append((nodes[is_better][order], worths[is_better][order]))
        best[rounds[-1][0]] = rounds[-1][1]
    while rounds and last not in rounds[-1][0]:
        rounds.pop()
    if not rounds:
        return None
    route = [last]
    for nodes, worths in reversed(rounds[:-1]):
        steps = operands.dense(matrix[nodes][:, route[-1:]])
        route.append(int(nodes[fold.witnesses(worths[None], steps)[0, 0]]))
    return [first, *reversed(route)]
