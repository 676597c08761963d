"""The kernel method: a few elements tell each pattern from the others, and then recall it whole.

Ritter, Sussner and Díaz de León recall W_ZY(M_ZZ(q)). If each pattern x^ξ is 1 at an element j_ξ
at which all the others are 0, the erosion M_ZZ keeps the cue's values h_ξ at those elements, and
the dilation W_ZY makes ⋁_ξ (y^ξ + h_ξ − 1) ∨ ⋀_ξ y^ξ of them.

Real patterns seldom have such elements, and the published method writes them in, which no real cue
then carries. Here the patterns stay as they are. A kernel is as many elements as it takes to differ
from every other pattern, and h_ξ is the least of the cue's values there, each on a scale that runs
from the other patterns at 0 to x^ξ at 1.
"""

from collections.abc import Callable, Iterator

import numpy as np

from lattice_am.arrays import Array
from lattice_am.io.resources import require_memory
from lattice_am.memories.base import Memory
from lattice_am.rules.patterns import TrainingSet

# An element is chosen by its contrast with this many of the patterns that are still to be excluded.
_SAMPLE = 16


def find_kernel(x: Array, X: Array, others: Array) -> Iterator[tuple[int, float]]:
    """Yield elements j, each with a gap x_j − x'_j, that tell x from the rows `others` of X.

    Each other row, which must differ from x, is at least the gap away at one of the elements.
    """
    while len(others):
        gaps = x - X[others[:_SAMPLE]]
        above = np.maximum(gaps, 0).sum(axis=0)
        sign, element = divmod(int(np.argmax([above, above - gaps.sum(axis=0)])), len(x))
        direction = -1 if sign else 1
        margins = direction * (x[element] - X[others, element])
        is_excluded = margins >= np.maximum(margins[:_SAMPLE], 0).mean() / 2
        yield element, direction * margins[is_excluded].min()
        others = others[~is_excluded]


class KernelMemory(Memory):
    """Recalls a pattern from the few elements that tell it from the others: its kernel.

    A cue that is intact at the kernels returns its pattern exactly, whatever the rest holds, so
    noise may be both darker and lighter. Damage to a kernel fades the pattern, or mixes others in.
    It is after the kernel method of Ritter, Sussner and Díaz de León.

    Examples:
        >>> memory = KernelMemory().fit([[1.0, 0.0, 0.25, 0.75], [0.0, 1.0, 0.5, 0.25]])
        >>> memory.recall([1.0, 0.0, 0.9, 0.1])
        array([1.  , 0.  , 0.25, 0.75])
    """

    takes_targets = True
    claims = ("perfect storage", "perfect recall", "intact kernels")

    def learn(self, data: TrainingSet) -> Callable[[Array], Array]:
        # The patterns as floats and as keys; as many gaps as are sampled; the targets, in recall.
        targets = data.patterns if data.targets is None else data.targets
        floats = 2 * (data.patterns.size + targets.size + min(_SAMPLE, len(targets)) * data.size)
        require_memory(8 * floats, "the search for kernels", "store fewer or smaller patterns")
        X, Y, first = data.X, data.Y, dict[bytes, int]()
        # Adding zero turns −0.0 into 0.0, whose bytes differ.
        copies = np.array([first.setdefault((x + 0.0).tobytes(), i) for i, x in enumerate(X)])
        found = [
            (number, *pair)
            for number, x in enumerate(X)
            for pair in find_kernel(x, X, np.flatnonzero(copies != copies[number]))
        ]
        owners, elements, gaps = np.array(found).reshape(-1, 3).T
        owners, elements = owners.astype(np.intp), elements.astype(np.intp)
        data.arrays["kernels"] = np.unique(elements)
        values, floor = X[owners, elements], Y.min(axis=0)

        def recall(cue: Array) -> Array:
            shortfall = np.zeros(len(X))
            np.maximum.at(shortfall, owners, (values - cue[elements]) / gaps)
            active = shortfall < 1
            return np.asarray(np.vstack([floor, Y[active] - shortfall[active, None]]).max(axis=0))

        return lambda cues: np.array([recall(cue) for cue in cues])

    @property
    def kernels_(self) -> Array:
        """A mask in the shape of a pattern, true at the only elements that recall reads."""
        data = self.rule_.data
        return np.isin(np.arange(data.size), data.arrays["kernels"]).reshape(data.shape)
