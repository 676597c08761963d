"""Project a vector on a box and on half-spaces p z_i − q z_j ≥ c, by Hildreth's method.

Each constraint in turn pushes the vector to its boundary, or takes back what it has pushed too far.
A step raises the dual objective by half its *gain*. For every y that meets the constraints, the
squared distance to y is then less than it was at the start, by at least the sum of the gains.
"""

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.threads import MOST_BLOCK_WORK

# Any factor below 2 gains at each step, and stepping past the boundary saves sweeps.
_OVERSHOOT = 1.6


class Hildreth:
    """A projection under way, to which half-spaces can be added.

    Attributes:
        z: The vector so far.
        gain: The sum of the gains.
    """

    def __init__(self, start: Array, least: Array, greatest: float) -> None:
        self.z, self.gain, self._box = start.copy(), 0.0, (least, greatest)
        self._pairs, self._planes = np.zeros((0, 2), np.intp), np.zeros((0, 3))
        self._pushes, self._box_pushes = np.zeros(0), np.zeros(len(start))

    def add(self, pairs: Array, planes: Array) -> None:
        """Add rows i, j and p, q, c with p² + q² = 1, in place of those that no longer push."""
        is_pushing = self._pushes > 0
        self._pairs = np.vstack([self._pairs[is_pushing], pairs])
        self._planes = np.vstack([self._planes[is_pushing], planes])
        self._pushes = np.append(self._pushes[is_pushing], np.zeros(len(pairs)))

    def sweep(self, count: int) -> float:
        """Visit every constraint `count` times, and return the gain."""
        gained, state = np.zeros(1), (self.z, self._pushes, self._box_pushes)
        # Short calls let Ctrl-C through.
        most = max(1, MOST_BLOCK_WORK // (len(self._pushes) + len(self.z)))
        for done in range(0, count, most):
            given = self._pairs, self._planes, *self._box, min(most, count - done)
            run_kernel(_sweep, gained, *state, *given, outputs=4)
        self.gain += gained[0]
        return float(gained[0])


def _sweep(
    gained: Array,
    z: Array,
    pushes: Array,
    box_pushes: Array,
    pairs: Array,
    planes: Array,
    least: Array,
    greatest: float,
    count: int,
) -> None:
    gain = 0.0
    for _ in range(count):
        for k in range(len(pushes)):
            i, j, p, q = pairs[k, 0], pairs[k, 1], planes[k, 0], planes[k, 1]
            excess = planes[k, 2] + q * z[j] - p * z[i]
            step = max(_OVERSHOOT * excess, -pushes[k])
            pushes[k] += step
            z[i] += p * step
            z[j] -= q * step
            gain += step * (2 * excess - step)
        for i in range(len(z)):
            free = z[i] - box_pushes[i]
            inside = min(greatest, max(least[i], free))
            gain += (inside - z[i]) ** 2
            z[i], box_pushes[i] = inside, inside - free
    gained[0] += gain
