"""The subspace memories: the linear combination of the stored patterns that best fits the cue."""

from collections.abc import Callable

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.encoding import exponent_of
from lattice_am.memories.base import Memory
from lattice_am.memories.parameters import choose
from lattice_am.memories.span import SPANS_EVERYTHING, orthonormal_basis, require_room
from lattice_am.rules.base import Rule
from lattice_am.rules.patterns import TrainingSet

#: The weight of an error of e standard deviations. The constants are the customary ones, which
#: keep 95% of the efficiency of least squares under Gaussian noise.
LOSSES: dict[str, Callable[[Array], Array] | None] = {
    "tukey": lambda e: np.maximum(1 - (e / 4.685) ** 2, 0) ** 2,
    "huber": lambda e: 1.345 / np.maximum(e, 1.345),
    "squared": None,
}
_MEDIAN_OF_A_GAUSSIAN = 0.6745
_ROUNDS = 50
# A fit that moves by less, or has a smaller scale of errors, is finished.
_SETTLED = 1e-11
# Each round of reweighting starts where the last one ended, so it need not be solved in full.
_SHARE_LEFT_BY_A_ROUND = 1e-3


def least_squares(B: Array, cues: Array, weights: Array, start: Array, share: float) -> Array:
    """For each cue q, find coefficients a that minimise Σ_i w_i (q − a B)_i².

    Conjugate gradients run from `start` until the gradient has fallen to `share` of its size. On
    orthonormal rows B they need few steps, and each step is two matrix products for all the cues.
    """
    a = start.copy()
    gradient = (weights * (cues - a @ B)) @ B.T
    direction, size = gradient.copy(), np.vecdot(gradient, gradient)
    enough = np.maximum(share**2 * size, (_SETTLED / 10) ** 2)
    # Exact arithmetic would need one step for each row; rounding can ask for more.
    for _ in range(4 * len(B)):
        if not len(on := np.flatnonzero(size > enough)):
            break
        curved = (weights[on] * (direction[on] @ B)) @ B.T
        length = (size[on] / np.vecdot(direction[on], curved))[:, None]
        a[on] += length * direction[on]
        gradient[on] -= length * curved
        before, size[on] = size[on], np.vecdot(gradient[on], gradient[on])
        direction[on] = gradient[on] + (size[on] / before)[:, None] * direction[on]
    return a


class SubspaceRule(Rule):
    """Regresses the cue on an orthonormal basis of the patterns, by reweighted least squares."""

    reads_patterns = pairs_cues = False

    def __init__(self, data: TrainingSet, loss: str) -> None:
        super().__init__(data)
        require_room(data.patterns.size)
        stored, X = data.patterns.dtype, data.as_floats(data.patterns)
        # The fit is made on the scale of 1, whatever that of the patterns.
        self._exponent = exponent_of(X)
        np.ldexp(X, -self._exponent, out=X)
        precision = float(np.finfo(stored).eps) if stored.kind == "f" else 0.0
        self._basis, from_patterns = orthonormal_basis(X, precision)
        self._outputs = self._basis if self.has_feedback else from_patterns @ data.Y
        self.filling, self._weight = np.ldexp(X.mean(axis=0), self._exponent), LOSSES[loss]
        # Where every pattern is 0, all fits have the same error, and it says nothing of the scale.
        self._matters = X.any(axis=0)

    def step(self, states: Array, known: Mask | None) -> Array:
        B, counts = self._basis, np.broadcast_to(self._matters, states.shape)
        states = np.ldexp(states, -self._exponent)
        a = states @ B.T
        if known is not None:
            counts = counts & known
            a = least_squares(B, states, counts, a, 0.0)
        on = np.flatnonzero(counts.any(axis=1))
        for _ in range(1, _ROUNDS):
            if self._weight is None or not len(on):
                break
            errors = np.abs(states[on] - a[on] @ B)
            medians = [np.median(row[mask]) for row, mask in zip(errors, counts[on], strict=True)]
            scale = np.array(medians)[:, None] / _MEDIAN_OF_A_GAUSSIAN
            on, errors, scale = (part[scale[:, 0] > _SETTLED] for part in (on, errors, scale))
            weights = self._weight(errors / scale) * counts[on]
            before = a[on]
            a[on] = least_squares(B, states[on], weights, before, _SHARE_LEFT_BY_A_ROUND)
            on = on[np.linalg.norm(a[on] - before, axis=1) > _SETTLED]
        results: Array = np.ldexp(a @ self._outputs, self._exponent * self.has_feedback)
        return results.clip(0, 1) if self.data.target_encoding.span else results

    def doubts(self, states: Array) -> list[str]:
        spans_everything = self.has_feedback and len(self._basis) == self.data.size
        return [SPANS_EVERYTHING] * (len(states) * spans_everything)

    @property
    def nbytes(self) -> int:
        return self._basis.nbytes + self._outputs.nbytes * (not self.has_feedback)


class SubspaceMemory(Memory):
    """Returns the linear combination of the stored patterns that fits the cue best.

    If they lie in [0, 1], it is clipped to that. It needs far fewer patterns than a pattern has
    elements. With targets, it combines them with the same coefficients.

    Args:
        loss: `"tukey"` ignores large errors, after Valle's subspace projection memory, and
            `"huber"` limits their pull. `"squared"` is Kohonen's optimal linear memory.

    Examples:
        >>> X = [[0.1, 0.9, 0.4, 0.7, 0.2, 0.6], [0.8, 0.2, 0.6, 0.1, 0.9, 0.3]]
        >>> SubspaceMemory().fit(X).recall([0.1, 0.9, 1.0, 0.7, 0.2, 0.6]).round(6)
        array([0.1, 0.9, 0.4, 0.7, 0.2, 0.6])
    """

    takes_targets = takes_reals = True

    def __init__(self, loss: str = "tukey") -> None:
        self.loss = loss
        choose("loss", loss, LOSSES)

    @property
    def claims(self) -> tuple[str, ...]:  # type: ignore[override]
        """The theorems that hold for its loss."""
        is_linear = choose("loss", self.loss, LOSSES) == "squared"
        return ("perfect recall", "fixed span") + ("orthogonal projection",) * is_linear

    def learn(self, data: TrainingSet) -> SubspaceRule:
        return SubspaceRule(data, choose("loss", self.loss, LOSSES))
