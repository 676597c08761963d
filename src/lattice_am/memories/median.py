"""The median memory: the morphological memory with medians in place of minima and maxima."""

from collections.abc import Callable

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.errors import TooLargeError
from lattice_am.io.resources import require_memory
from lattice_am.kernels.threads import for_blocks
from lattice_am.memories.base import Memory
from lattice_am.memories.parameters import choose
from lattice_am.rules.base import Rule
from lattice_am.rules.patterns import TrainingSet

#: The most differences y_i^ξ − x_j^ξ that recording may take.
MOST_DIFFERENCES = 2**32


def _median(terms: Array) -> Array:
    # On short rows NumPy sorts much faster than it selects.
    terms.sort()
    middle, is_odd = divmod(terms.shape[-1], 2)
    return np.asarray((terms[..., middle] + terms[..., middle - 1 + is_odd]) / 2)


#: Each reduces the last axis of an array, which it may reorder.
AGGREGATES: dict[str, Callable[[Array], Array]] = {
    "median": _median,
    "mid": lambda terms: (terms.max(axis=-1) + terms.min(axis=-1)) / 2,
}


class MedianRule(Rule):
    """Records m_ij = med_ξ (y_i^ξ − x_j^ξ), and recalls med_j (m_ij + q_j) over the known j."""

    reads_patterns = pairs_cues = False

    def __init__(self, data: TrainingSet, aggregate: Callable[[Array], Array]) -> None:
        super().__init__(data)
        (k, n), outputs = (len(data.patterns), data.size), int(np.prod(data.target_shape))
        advice = "use smaller patterns, or a SubspaceMemory"
        if k * n * outputs > MOST_DIFFERENCES:
            raise TooLargeError(
                f"a median memory takes {outputs:,} × {n:,} differences of each of these {k:,} "
                f"patterns, and its limit is {MOST_DIFFERENCES:,} in all; {advice}"
            )
        require_memory(8 * n * outputs, "the matrix of medians", advice)
        self._aggregate, self._M = aggregate, np.empty((outputs, n))
        columns = data.X.T.copy()

        def record(start: int, stop: int) -> None:
            for i in range(start, stop):
                self._M[i] = aggregate(data.Y[:, i] - columns)

        for_blocks(record, outputs, k * n, "recording medians")

    def step(self, states: Array, known: Mask | None) -> Array:
        results = np.empty((len(states), len(self._M)))

        def recall(start: int, stop: int) -> None:
            for row, cue in enumerate(states):
                part = slice(None) if known is None or not known[row].any() else known[row]
                results[row, start:stop] = self._aggregate(self._M[start:stop, part] + cue[part])

        for_blocks(recall, len(self._M), 8 * states.size, "taking medians")
        return results.clip(0, 1)


class MedianMemory(Memory):
    """Recalls med_j (m_ij + q_j), with m_ij = med_ξ (y_i^ξ − x_j^ξ); after Sossa and others.

    If the patterns differ only by constants, it repairs any damage to fewer than half the elements.
    It does not recall unrelated patterns: it returns about their median, made as bright as the cue.
    It holds an n × n matrix.

    Args:
        aggregate: `"median"`, or `"mid"` for the mean of the least and the greatest.

    Examples:
        >>> memory = MedianMemory().fit([[0.0, 0.5, 0.25], [0.25, 0.75, 0.5]])
        >>> memory.recall([0.25, 0.0, 0.5])
        array([0.25, 0.75, 0.5 ])
    """

    takes_targets = True
    claims = ("shifted patterns",)

    def __init__(self, aggregate: str = "median") -> None:
        self.aggregate = aggregate
        choose("aggregate", aggregate, AGGREGATES)

    def learn(self, data: TrainingSet) -> MedianRule:
        return MedianRule(data, AGGREGATES[choose("aggregate", self.aggregate, AGGREGATES)])
