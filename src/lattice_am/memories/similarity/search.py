"""The best patterns for each cue. A quick screen rules out most, and the measure decides.

A screen returns a mask with a row for each cue, which is true at all the best and maybe at others.
Its rounding may depend on the processor, but it allows for that, so the best do not.
"""

from collections.abc import Callable

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.encoding import FRACTIONS, exponent_of
from lattice_am.kernels.distances import ABSOLUTE, SQUARED, distances
from lattice_am.memories.similarity import measures
from lattice_am.memories.similarity.measures import Measure, Stored
from lattice_am.memories.similarity.separations import greatest

# With fewer patterns than this, a copy in a coarser dtype has too little to rule out.
_FEW = 64
# So few cues, against more stored elements than this, wait on memory, and bytes are the least.
_FEW_CUES, _CACHED = 4, 2**21
_FLOAT32 = np.finfo(np.float32)
# Far more than the rounding of a sum in float64, as a share of its terms.
_HALF_THE_DIGITS = 2.0**-26


def _bytes(rows: Array) -> tuple[Array, Callable[[Array], tuple[Array, Array]]]:
    """Return the patterns in 256 levels, and a map of cues to those and to what lies beyond."""
    low, high = (FRACTIONS.as_floats(end(rows, axis=0)) for end in (np.min, np.max))
    width = (high - low).max() or 1.0

    def levels(inside: Array) -> Array:
        return FRACTIONS.convert((inside - low) / width, np.dtype(np.uint8))

    def of_cues(cues: Array) -> tuple[Array, Array]:
        inside = (floats := FRACTIONS.as_floats(cues)).clip(low, high)
        return levels(inside), (floats - inside) / width * 255

    return levels(FRACTIONS.as_floats(rows)), of_cues


def _in_bytes(measure: Measure, cues: Array, stored: Stored, known: Mask | None) -> Mask:
    """Screen in L1 or L2. Rounding moves cue, winner and rival by half a level at each element."""
    X, of_cues = stored.kept(_bytes)
    q, beyond = of_cues(cues)
    if measure is measures.l1:
        # Beyond every pattern, an element adds as much to one distance as to another.
        rough, slack = distances(ABSOLUTE, q, X, known), 2 * X.shape[1]
    else:
        # In L2 a clipped cue is no farther from any pattern, and nearer by at most its move.
        rough = np.sqrt(distances(SQUARED, q, X, known))
        slack = 2 * X.shape[1] ** 0.5 + np.linalg.norm(beyond, axis=1, keepdims=True)
    return np.asarray(rough <= rough.min(axis=1, keepdims=True) + slack + 1)


def _singles(rows: Array) -> tuple[Array, Callable[[Array], Array]]:
    """Return the patterns about their mean in float32, each followed by ‖x‖², and the same map."""
    centre = (floats := FRACTIONS.as_floats(rows)).mean(axis=0)
    scale = np.ldexp(1.0, -exponent_of([floats.min(axis=0), floats.max(axis=0)] - centre))

    def singles(values: Array) -> Array:
        moved = FRACTIONS.as_floats(values) - centre
        return np.asarray(np.multiply(moved, scale, out=np.empty(moved.shape, np.float32)))

    return np.column_stack([X := singles(floats), np.vecdot(X, X)]), singles


def _in_float32(cues: Array, stored: Stored, known: Mask | None) -> Mask:
    """Screen in L2 by ‖x‖² − 2 q·x, whose error is below `share` of ‖x‖² + ‖q‖², in any order."""
    X, singles = stored.kept(_singles)
    q = singles(cues) if known is None else np.where(known, singles(cues), 0)
    share, least = 2 * (q.shape[1] + 8) * _FLOAT32.eps, _FLOAT32.tiny / _FLOAT32.eps
    lower = np.column_stack([-2 * q, np.full_like(q[:, 0], (known is None) - share)]) @ X.T
    if known is not None:
        lower += known @ np.square(X[:, :-1]).T
    first = lower.argmin(axis=1)
    upper = lower[np.arange(len(q)), first] + 2 * share * (X[first, -1] + np.vecdot(q, q) + least)
    # A cue that overflows makes this bound infinite or NaN, and then nothing is ruled out.
    return np.asarray(~(lower > upper[:, None]))


def _screen(measure: Measure, cues: Array, stored: Stored, known: Mask | None) -> Mask | None:
    """Return the patterns that may be the best, unless it is as quick to measure them all."""
    if stored.are_bytes(cues):
        return None
    if measure in (measures.dot, measures.cosine, measures.correlation):
        scores, size = measure(cues, stored, known), 1.0
        if measure is measures.dot:
            sums = np.abs(measures.factors(cues, stored.is_bipolar)).sum(axis=1, keepdims=True)
            size = np.ldexp(sums, stored.kept(exponent_of))
        return np.asarray(scores >= greatest(scores) - _HALF_THE_DIGITS * size)
    if measure not in (measures.l1, measures.l2) or len(stored.rows) < _FEW:
        return None
    if measure is measures.l1 or (len(cues) <= _FEW_CUES and stored.rows.size > _CACHED):
        is_near = _in_bytes(measure, cues, stored, known)
    else:
        is_near = _in_float32(cues, stored, known)
    return is_near if 4 * np.count_nonzero(is_near) < is_near.size else None


def best(measure: Measure, cues: Array, stored: Stored, known: Mask | None) -> Mask:
    """Tell which patterns have the greatest score, in a row for each cue."""
    if (is_best := _screen(measure, cues, stored, known)) is None:
        scores = measure(cues, stored, known)
        return np.asarray(scores == greatest(scores))
    for row in np.flatnonzero(np.bincount(np.flatnonzero(is_best) // len(stored.rows)) > 1):
        near, seen = np.flatnonzero(is_best[row]), None if known is None else known[[row]]
        scores = measure(cues[[row]], stored.only(near), seen)
        is_best[row, near] = scores == greatest(scores)
    return is_best
