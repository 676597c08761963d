"""Updates of a network: each unit takes the value of the alphabet nearest its field (W q)_i.

A unit keeps its value unless another agrees better with the field. The energy is −½ qᴴ W q.
"""

from collections.abc import Callable

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.threads import for_blocks
from lattice_am.memories.codes import sector
from lattice_am.memories.hopfield.learning import Weights

# A field that is zero in theory is not quite zero in floats.
_LEAST_GAIN = 1e-9


def synchronous(W: Weights, states: Array, alphabet: Array) -> Array:
    """Update all units at once. On signs this ends in a fixed point, or in a cycle of two."""
    return _follow(W.fields(states), states, alphabet)


def _follow(fields: Array, states: Array, alphabet: Array) -> Array:
    best = alphabet[sector(fields, len(alphabet))] if np.iscomplexobj(fields) else np.sign(fields)
    return np.where(((best - states).conj() * fields).real > _LEAST_GAIN, best, states)


def _sweep(
    q: Array, overlaps: Array, left: Array, right: Array, diagonal: Array, alphabet: Array
) -> None:
    for i in range(q.size):
        field = -diagonal[i] * q[i]
        for r in range(overlaps.size):
            field += left[i, r] * overlaps[r]
        best = alphabet[sector(field, alphabet.size)]
        change = best - q[i]
        if (change.conjugate() * field).real > _LEAST_GAIN:
            q[i] = best
            for r in range(overlaps.size):
                overlaps[r] += right[i, r].conjugate() * change


def asynchronous(W: Weights, states: Array, alphabet: Array) -> Array:
    """Update each unit in turn, from first to last. Every change lowers the energy."""
    results, overlaps = states.copy(), W.overlaps(states)
    shared = W.left, W.right, W.diagonal, alphabet

    def work(start: int, stop: int) -> None:
        for row in range(start, stop):
            run_kernel(_sweep, results[row], overlaps[row], *shared, outputs=2)

    for_blocks(work, len(states), W.left.size + 1, "updating units")
    return results


def descending(W: Weights, states: Array, alphabet: Array) -> Array:
    """Update all units at once where that lowers the energy, and else in turn: none can cycle."""
    fields = W.fields(states)
    results = _follow(fields, states, alphabet)
    moved = np.flatnonzero((results != states).any(axis=1))
    change = results[moved] - states[moved]
    fall = np.vecdot(change, fields[moved] + W.fields(change) / 2).real
    stuck = moved[fall <= _LEAST_GAIN * states.shape[1]]
    results[stuck] = asynchronous(W, states[stuck], alphabet)
    return results


SCHEDULES: dict[str, Callable[[Weights, Array, Array], Array]] = {
    "auto": descending,
    "synchronous": synchronous,
    "asynchronous": asynchronous,
}
