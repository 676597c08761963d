"""Which form of the weights serves a topology best."""

from functools import cache, partial

import numpy as np

from lattice_am.io.resources import require_memory
from lattice_am.topology.base import Connections, Diagonals, Rows, Runs
from lattice_am.weights.base import Product, Weights
from lattice_am.weights.charted import Charted
from lattice_am.weights.dense import MATRIX_BYTES, BlockDiagonal, Dense
from lattice_am.weights.implicit import Implicit
from lattice_am.weights.levels import on_levels, tabulated
from lattice_am.weights.sparse import Banded, Listed

# Recall without the matrix needs more columns the more patterns there are. It wins once there are
# about this many weights for each pair of patterns.
_BREAK_EVEN = 2**14
# Each block without a matrix costs a round trip through Python, which shorter blocks cannot repay.
_LEAST_IMPLICIT_BLOCK = 2**10
# Fewer terms than this do not repay the search for a chart, nor fewer residuals a table of them.
_LEAST_CHARTED, _LEAST_TABULATED = 2**16, 2**20
# Sparse recall takes about this many steps.
_STEPS = 8
_ALTERNATIVE = "use fewer connections, or the fully connected memory, which holds no weights"


def hold(
    W: Product,
    connections: Connections | None,
    is_transitive: bool,
    coarse: Weights | None,
    earlier: tuple[Weights, int] | None,
) -> Weights:
    """Return the weights of W that a topology keeps, in the form that is quickest to apply.

    Args:
        W: The weights, by their definition.
        connections: Which to keep; `None` stands for all.
        is_transitive: Whether the algebra is associative and has a unit.
        coarse: The same weights in the patterns' own dtype, if W is in a finer one.
        earlier: The weights of the first patterns, and how many those are.
    """
    if connections is not None or not _needs_no_matrix(W, is_transitive):
        W = _tabulated(W)
        # Listed connections may depend on the patterns, so the earlier ones may be others.
        is_same = not isinstance(connections, Rows)
        extended = earlier[0].including(W, earlier[1]) if earlier and is_same else None
        return extended or _charted(W, connections, is_transitive)
    form = cache(lambda: _charted(_tabulated(W), None, is_transitive))
    return on_levels(W, form, is_transitive, coarse)


def _tabulated(W: Product) -> Product:
    return tabulated(W) if W.fold.cost > 1 and W.X.size * W.size >= _LEAST_TABULATED else W


def _charted(W: Product, connections: Connections | None, is_transitive: bool) -> Weights:
    """Return the form for these connections, in a generator's coordinates if that is quicker."""
    form = partial(_form, connections=connections, is_transitive=is_transitive)
    run = connections.size if isinstance(connections, Runs) else None
    # Recall under Łukasiewicz's t-norm would gain little, and it is exact as it is.
    repays = W.fold.cost > 1 and _terms(W, connections) >= _LEAST_CHARTED
    chart = W.engine.chart(np.dtype(np.float64)) if repays else None
    if chart and (chart.has_same_weights or isinstance(connections, Diagonals | Rows)):
        return Charted(W, chart, form, run)
    return form(W)


def _terms(W: Product, connections: Connections | None) -> int:
    """Return about how many terms a recall takes."""
    match connections:
        case None:
            return W.connections
        case Runs(size=run):
            return W.size * run
        case Diagonals(offsets=offsets):
            return _STEPS * W.size * len(offsets)
        case Rows(indices=indices):
            return _STEPS * len(indices)


def _needs_no_matrix(W: Product, is_transitive: bool) -> bool:
    fits = W.connections * W.engine.bottom.nbytes <= MATRIX_BYTES
    return not fits or (is_transitive and W.connections > _BREAK_EVEN * len(W.X) ** 2)


def _form(W: Product, connections: Connections | None, is_transitive: bool) -> Weights:
    size, itemsize = W.X.shape[1], W.engine.bottom.nbytes
    match connections:
        case None:
            return Implicit(W, is_transitive) if _needs_no_matrix(W, is_transitive) else Dense.of(W)
        case Runs(size=run):
            if size * run * itemsize > MATRIX_BYTES and run >= _LEAST_IMPLICIT_BLOCK:
                spans = (slice(start, start + run) for start in range(0, size, run))
                return BlockDiagonal([Implicit(W.block(span), is_transitive) for span in spans])
            require_memory(size * run * itemsize, f"blocks of {run} weights", _ALTERNATIVE)
            whole = size - size % run
            parts = [Dense.of(W.block(slice(whole)), whole // run)]
            if whole < size:
                parts.append(Dense.of(W.block(slice(whole, size))))
            return BlockDiagonal(parts)
        case Diagonals(offsets=offsets):
            require_memory(
                len(offsets) * size * itemsize, f"{len(offsets)} diagonals", _ALTERNATIVE
            )
            return Banded(W, connections)
        case Rows(indices=indices):
            require_memory(len(indices) * itemsize, f"{len(indices):,} weights", _ALTERNATIVE)
            return Listed(W, connections)
