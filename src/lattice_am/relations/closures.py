"""The transitive closure of a relation, and its star."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra
from lattice_am.arrays import Array, Mask
from lattice_am.engine import Engine
from lattice_am.errors import ConvergenceError
from lattice_am.io.resources import require_memory
from lattice_am.kernels import paths
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.relations import kinds
from lattice_am.relations.axes import SQUARE
from lattice_am.relations.margins import Margins
from lattice_am.relations.operands import Operands, read

_LEAST_ROUNDS = 10_000


def closure(R: Any, algebra: Algebra | str) -> Array:
    """Return the transitive closure: the least C ≥ R with C ∘ C ≤ C.

    Entry (i, j) is the worth of the best path of one step or more from i to j, where a path is
    worth the product ⊗ of its steps. Under max-plus and max-times, a path through a cycle that
    gains is worth infinity. A cycle that gains only by rounding, such as 0.1, 0.2, −0.3, does not
    count as gaining.

    Args:
        R: A square matrix, whose entry (i, j) is the worth of a step from i to j.
        algebra: An algebra, or its spec, such as `"minimum"` or `"max-plus"`.

    Returns:
        A matrix of R's shape. It is dense, even if R is sparse.

    Examples:
        >>> closure([[0, 0.8], [0.5, 0]], "minimum")
        array([[0.5, 0.8],
               [0.5, 0.5]])
    """
    operands = read(algebra, SQUARE, uses=None, R=R)
    return operands.result(operands.by_component(closure_of), "ii")


def star(R: Any, algebra: Algebra | str) -> Array:
    """Return R*, the best paths of any number of steps, including none.

    It is the closure joined with the identity. Under `"min-plus"` it holds the shortest distances.

    Args:
        R: A square matrix, whose entry (i, j) is the worth of a step from i to j.
        algebra: An algebra with a unit, or its spec.

    Returns:
        A matrix of R's shape. It is dense, even if R is sparse.

    Examples:
        >>> star([[0, 0.8], [0.5, 0]], "minimum")
        array([[1. , 0.8],
               [0.5, 1. ]])
    """
    operands = read(algebra, SQUARE, uses="unit", R=R).with_unit("star; closure needs none")
    return operands.result(operands.by_component(partial(closure_of, is_reflexive=True)), "ii")


def closure_of(operands: Operands, *, is_reflexive: bool = False) -> Any:
    """Return the closure of the first operand, or its star, as elements."""
    size = operands.sizes["i"]
    operands = operands.for_products_of(8 * size)
    require_memory(2 * size**2 * operands.engine.bottom.nbytes, "the closure", "take a part of R")
    with np.errstate(over="ignore", invalid="ignore"):
        closed = _close(operands, operands.dense(operands.codes[0]))
    if is_reflexive:
        diagonal = np.diag_indices(size)
        closed[diagonal] = operands.engine.lattice.join(closed[diagonal], operands.unit)
    return operands.decode(closed)


def _close(operands: Operands, matrix: Array) -> Array:
    algebra, engine = operands.algebra, operands.engine
    fold, is_annihilating = engine.sup_product, engine.inf_left_residual is not None
    takes_meets = kinds.takes_meets(algebra)
    is_bottleneck = takes_meets and algebra.lattice.is_chain and len(matrix) > paths.BLOCK
    if is_bottleneck and isinstance(fold, CompiledFold) and paths.is_symmetric(matrix):
        return paths.bottlenecks(fold, matrix)
    if len(matrix) > paths.BLOCK and (charted := _close_as_sums(engine, matrix)) is not None:
        return charted
    closed = paths.eliminate(fold, matrix, is_annihilating=is_annihilating)
    # Floyd and Warshall's one pass is enough in a semiring, unless a cycle is worth going round.
    is_semiring = algebra.is_associative and algebra.is_commutative and algebra.unit is not None
    if algebra.has_unbounded_powers:
        closed = _with_gaining_cycles(operands, matrix, closed)
        if is_semiring:
            return closed
    elif is_semiring and not _gains(operands, closed).any():
        # A product that rounds is not quite associative, and more passes make C ∘ C ≤ C exact.
        if takes_meets or closed.dtype.kind != "f":
            return closed
    elif is_semiring and matrix.ndim == 2:
        margins = Margins(operands)
        if (allowed := _sort_cycles(operands, margins, matrix, closed)[1]).any():
            closed = margins.moved(matrix, -2 * allowed)

    def step(state: Array, _: int) -> Array:
        return paths.eliminate(engine.settling_product, state, is_annihilating=is_annihilating)

    return engine.lattice.join(iterate(step, closed), matrix)


def _close_as_sums(engine: Engine, matrix: Array) -> Array | None:
    """Close a relation in its t-norm's coordinates, if floats can follow every path there."""
    if (chart := engine.chart(np.dtype(np.float64))) is None:
        return None
    edges = chart.forward(matrix)
    sums = paths.eliminate(chart.engine.sup_product, edges)
    if chart.doubts(sums).any():
        return None
    return np.where(sums == edges, matrix, engine.lattice.join(chart.backward(sums), matrix))


def iterate(step: Callable[[Array, int], Array], state: Array) -> Array:
    """Repeat `step(state, count)` until it changes nothing."""
    for count in limited_rounds(len(state)):
        if np.array_equal(following := step(state, count), state):
            break
        state = following
    return following


def limited_rounds(size: int) -> Iterator[int]:
    """Count the rounds of a search for a fixed point of this size, and give up after too many."""
    yield from range(limit := _LEAST_ROUNDS + 3 * size)
    raise ConvergenceError(f"no fixed point was reached in {limit} rounds")


def _gains(operands: Operands, closed: Array) -> Mask:
    """Tell which nodes have a cycle that is worth more than the unit."""
    return ~operands.engine.lattice.leq(closed[np.diag_indices(len(closed))], operands.unit)


def on_gaining_cycles(operands: Operands, matrix: Array) -> Mask:
    """Tell from which nodes a cycle can be run that gains by more than rounding."""
    with np.errstate(over="ignore", invalid="ignore"):
        closed = paths.eliminate(operands.engine.sup_product, matrix)
        return _sort_cycles(operands, Margins(operands), matrix, closed)[0]


def _sort_cycles(
    operands: Operands, margins: Margins, matrix: Array, closed: Array
) -> tuple[Mask, Array]:
    """Tell real gains in `closed` from those of rounding, which each pivot may have doubled.

    A cycle really gains if it does when its entries are lowered by their margins.

    Returns:
        The nodes from which a cycle that really gains can be run; and the margins of the entries
        that lie among cycles that only seemed to, with 0 for the others.
    """
    engine, gaining = operands.engine, _gains(operands, closed)
    if not margins.eps:
        return gaining, np.zeros(())
    reaches = closed != engine.bottom
    together = reaches & reaches.T
    suspects, allowed = together[gaining].any(axis=0), margins.around_cycles(matrix)
    lowered = margins.moved(matrix, -allowed)[np.ix_(suspects, suspects)]
    gaining[suspects] = _gains(operands, paths.eliminate(engine.settling_product, lowered))
    gaining = np.asarray(together[gaining].any(axis=0))
    return gaining, allowed * (together & suspects & ~gaining)


def _with_gaining_cycles(operands: Operands, matrix: Array, closed: Array) -> Array:
    """Mend one pass of elimination, where a cycle that gains can be run without bound."""
    if not _gains(operands, closed).any():
        return closed
    engine, margins = operands.engine, Margins(operands)
    gaining, allowed = _sort_cycles(operands, margins, matrix, closed)
    reaches = ~engine.lattice.equal(closed, engine.bottom)
    if allowed.any():
        bounded = np.where(gaining[:, None], engine.bottom, matrix)
        closed = _balanced_closure(operands, margins, bounded, allowed)
    entering, leaving = reaches[:, gaining], reaches[gaining]
    closed[entering.astype(np.float32) @ leaving.astype(np.float32) > 0] = engine.top
    return closed


def _balanced_closure(operands: Operands, margins: Margins, matrix: Array, allowed: Array) -> Array:
    """Close a matrix whose cycles gain no more than the margins `allowed` for its entries.

    The entries are lowered until no cycle gains, and the less they are, the more exact the result.
    """
    engine, least = operands.engine, np.minimum(margins.one_ulp(matrix), allowed)
    for discount in (least, allowed / 8, 2 * allowed):
        closed = paths.eliminate(engine.settling_product, margins.moved(matrix, -discount))
        if not _gains(operands, closed).any():
            break
    closed = engine.lattice.join(closed, matrix)
    # A cycle leaves each node at most once.
    reaches = closed != engine.bottom
    most_lost = 3 * ((reaches & reaches.T) @ discount.max(axis=1))
    nodes = np.flatnonzero(np.abs(closed.diagonal() - operands.unit) < most_lost)
    closed[nodes, nodes] = operands.unit
    return closed
