"""Which form of the weights serves a topology best."""

from lattice_am.memories.networks.base import Lessons, Network
from lattice_am.memories.networks.dense import MATRIX_BYTES, Dense, SideBySide
from lattice_am.memories.networks.implicit import Implicit
from lattice_am.memories.networks.sparse import Banded, Listed
from lattice_am.resources import require_memory
from lattice_am.topology.base import Connections, Diagonals, Rows, Runs

# Recall without the matrix needs more columns the more patterns there are. It wins once there are
# about this many weights for each pair of patterns.
_BREAK_EVEN = 2**14
# Each block without a matrix costs a round trip through Python, which shorter blocks cannot repay.
_LEAST_IMPLICIT_BLOCK = 2**10
_ALTERNATIVE = "use fewer connections, or the fully connected memory, which holds no weights"


def record(lessons: Lessons, layout: Connections | None) -> Network:
    """Record the weights of these connections; `None` stands for all."""
    size, itemsize = lessons.inputs.shape[1], lessons.engine.bottom.nbytes
    match layout:
        case None:
            weights = size * lessons.outputs.shape[1]
            is_quicker = weights <= _BREAK_EVEN * len(lessons.inputs) ** 2
            if weights * itemsize <= MATRIX_BYTES and (is_quicker or not lessons.is_transitive):
                return Dense.record(lessons)
            return Implicit(lessons)
        case Runs(size=run):
            if size * run * itemsize > MATRIX_BYTES and run >= _LEAST_IMPLICIT_BLOCK:
                spans = (slice(start, start + run) for start in range(0, size, run))
                return SideBySide([Implicit(lessons.part(span)) for span in spans])
            require_memory(size * run * itemsize, f"blocks of {run} weights", _ALTERNATIVE)
            whole = size - size % run
            parts = [Dense.record(lessons.part(slice(whole)), whole // run)]
            if whole < size:
                parts.append(Dense.record(lessons.part(slice(whole, size))))
            return SideBySide(parts)
        case Diagonals(offsets=offsets):
            require_memory(
                len(offsets) * size * itemsize, f"{len(offsets)} diagonals", _ALTERNATIVE
            )
            return Banded(lessons, layout)
        case Rows(indices=indices):
            require_memory(len(indices) * itemsize, f"{len(indices):,} weights", _ALTERNATIVE)
            return Listed(lessons, layout)
