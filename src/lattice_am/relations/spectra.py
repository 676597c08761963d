"""Eigenvalues and eigenvectors: A ∘ v = λ ⊗ v, under max-plus, max-times and their duals.

A change of sign and a logarithm turn each of them into max-plus. There the greatest eigenvalue is
the greatest mean weight of a cycle, and its eigenvectors are the columns of the star of A − λ at
the nodes of such cycles.
"""

import decimal
import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra, MaxPlus, MaxTimes, UnitInterval
from lattice_am.algebra.compound import factors_of
from lattice_am.arrays import Array, DType
from lattice_am.io.resources import require_memory
from lattice_am.relations import kinds, sparse
from lattice_am.relations.axes import SQUARE
from lattice_am.relations.cycles import best_cycles
from lattice_am.relations.graphs import graph_of
from lattice_am.relations.operands import FLOATS, Operands, multiply, read

# A root is worked out to the first of these many digits, and rounded to the second.
_DIGITS, _GOOD_DIGITS = 80, 60
# What the search holds at its peak for each entry of a matrix, and besides for each edge.
_ENTRY_BYTES, _EDGE_BYTES = 17, 120


def eigenvalue(A: Any, algebra: Algebra | str) -> Any:
    """Return the greatest λ for which A ∘ v = λ ⊗ v has a solution other than the bottom.

    Under max-plus it is the greatest mean weight of a cycle, and under max-times the greatest
    geometric mean. Under min-plus and min-times it is the least.

    Args:
        A: A square matrix, whose entry (i, j) is the weight of a step from i to j.
        algebra: One of those four, the product t-norm, or tuples or intervals of them.

    Returns:
        A float, or one for each component of a tuple. If A has no cycle, it is the bottom.

    Examples:
        The best cycle goes from 0 to 1 and back, for a mean of (5 + 2) / 2:

        >>> float(eigenvalue([[1.0, 5.0], [2.0, 0.0]], "max-plus"))
        3.5
    """
    return read(algebra, SQUARE, uses="bottom", A=A).by_component(_eigenvalue)[()]


def _eigenvalue(operands: Operands) -> Any:
    dtype = _result_dtype(operands)
    return np.array(float(_spectrum(_on_reals(operands), dtype)[0]), dtype)


def critical_cycle(A: Any, algebra: Algebra | str) -> list[Any] | None:
    """Return a cycle whose mean is `eigenvalue(A, algebra)`.

    Args:
        A: A square matrix, whose entry (i, j) is the weight of a step from i to j.
        algebra: Max-plus, min-plus, max-times, min-times or the product t-norm.

    Returns:
        Its nodes in order, from the earliest in A and without coming back to it: their labels if A
        has labels, and else their numbers. `None` if A has no cycle.

    Examples:
        >>> critical_cycle([[1.0, 5.0], [2.0, 0.0]], "max-plus")
        [0, 1]
    """
    operands = read(algebra, SQUARE, uses="bottom", A=A)
    kinds.require_chain(operands.algebra, "no one cycle need be the best")
    _, _, steps = _spectrum(_on_reals(operands), _result_dtype(operands))
    if not steps:
        return None
    cycle = [min(steps)]
    while len(cycle) < len(steps):
        cycle.append(steps[cycle[-1]])
    return operands.nodes(cycle)


def eigenvectors(A: Any, algebra: Algebra | str) -> Array:
    """Return vectors v with A ∘ v = λ ⊗ v, where λ is `eigenvalue(A, algebra)`.

    Args:
        A: A square matrix.
        algebra: Max-plus, min-plus, max-times, min-times or the product t-norm.

    Returns:
        The vectors, one to a row. Every eigenvector of λ is a join of multiples of them, and none
        can be spared. Each has the unit at a node of a best cycle; under the product t-norm it is
        scaled so that its greatest element is 1.

    Examples:
        >>> eigenvectors([[1.0, 5.0], [2.0, 0.0]], "max-plus")
        array([[ 0. , -1.5]])
    """
    given = read(algebra, SQUARE, A=A)
    if factors_of(given.algebra):
        raise ValueError("each component has eigenvectors of its own; pass one, with its algebra")
    operands, dtype = _on_reals(given), _result_dtype(given)
    engine, size = operands.engine, operands.sizes["i"]
    value, nodes, _ = _spectrum(operands, dtype)
    if value == float(engine.top):
        raise ValueError("a cycle of A has an infinite entry, so the eigenvalue is infinite")
    require_memory(3 * size * len(nodes) * FLOATS.itemsize, "the eigenvectors", "take a part of A")
    columns = engine.bottoms((size, len(nodes)))
    columns[nodes, np.arange(len(nodes))] = operands.unit
    if value != float(engine.bottom):
        columns = _best_paths_to(operands, value, columns)
    if isinstance(given.algebra.lattice, UnitInterval):
        columns /= columns.max(axis=0, initial=0)
    return operands.result(np.ascontiguousarray(columns.T, dtype), "_i")


def _best_paths_to(operands: Operands, value: Fraction | float, columns: Array) -> Array:
    """Apply the star of A / λ. Everything is rounded so that no cycle gains."""
    engine, scale = operands.engine, np.array(float(value))
    if float(scale) != value and (float(scale) < value) == (engine.bottom < engine.top):
        scale = np.asarray(np.nextafter(scale, engine.top))
    scaled = sparse.on_entries(lambda a: engine.inf_residual.bounded(a, scale), operands.codes[0])
    for _ in range(len(columns)):
        following = engine.lattice.join(columns, multiply(engine.settling_product, scaled, columns))
        if np.array_equal(following, columns):
            break
        columns = following
    return columns


def _result_dtype(operands: Operands) -> DType:
    return operands.dtype if operands.dtype.kind == "f" else FLOATS


def _on_reals(operands: Operands) -> Operands:
    """Return the operands as float64, in max-plus, max-times or a dual, or say why not."""
    algebra = operands.algebra
    if isinstance(kinds.primal(algebra), MaxPlus | MaxTimes):
        return operands.in_floats()
    if kinds.multiplies(algebra) and isinstance(algebra.lattice, UnitInterval):
        return replace(operands.in_floats(), algebra=MaxTimes())
    raise ValueError(
        f"an eigenvalue is the mean of a cycle, which needs a product that adds or multiplies, as "
        f"max-plus, min-plus, max-times and min-times do; for W ∘ z = z under {algebra!r}, use "
        "fixed_point_generators"
    )


def _spectrum(operands: Operands, dtype: DType) -> tuple[Fraction | float, Array, dict[int, int]]:
    """Return the exact eigenvalue, a node for each eigenvector, and the steps of a best cycle."""
    engine, matrix, size = operands.engine, operands.codes[0], operands.sizes["i"]
    stored = sparse.entries_of(matrix)
    nbytes = _ENTRY_BYTES * stored.size + _EDGE_BYTES * np.count_nonzero(stored != engine.bottom)
    require_memory(
        int(nbytes), "the search for cycles", "take a part of A, or drop its weakest edges"
    )
    graph, is_edge = graph_of(matrix, engine.bottom)
    if not len(on_cycles := graph.cycles()[0]):
        return float(engine.bottom), np.setdiff1d(np.arange(size), graph.targets), {}
    graph, entries = graph.only(on_cycles), stored[is_edge][on_cycles]
    adds, is_top = kinds.adds(operands.algebra), entries == engine.top
    weights = (entries if adds else np.log(entries)) * (1 if engine.bottom < engine.top else -1)
    # Every cycle through an infinite entry is a best one.
    weights = 1.0 * is_top if is_top.any() else weights
    # A relative error in a factor is an absolute one in its logarithm.
    sizes = np.abs(weights) + (not adds)
    cycle, nodes = best_cycles(graph, weights, sizes, float(np.finfo(dtype).eps))
    steps = dict(zip(graph.sources[cycle].tolist(), graph.targets[cycle].tolist(), strict=True))
    if is_top.any():
        return float(engine.top), nodes, steps
    return (_mean if adds else _geometric_mean)(entries[cycle].tolist()), nodes, steps


def _mean(values: list[float]) -> Fraction:
    return sum(map(Fraction, values), Fraction()) / len(values)


def _geometric_mean(values: list[float]) -> Fraction:
    with decimal.localcontext(
        decimal.Context(_DIGITS, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    ):
        product = math.prod(map(decimal.Decimal, values), start=decimal.Decimal(1))
        root = product ** (decimal.Decimal(1) / len(values))
    return Fraction(decimal.Context(_GOOD_DIGITS).plus(root))
