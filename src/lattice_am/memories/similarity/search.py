"""The best patterns for each cue. A quick screen rules out most, and the measure decides.

A screen gives rough distances, and how much farther than the nearest of them the best may lie. Its
rounding may depend on the processor, but it allows for that, so the best do not.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.encoding import FRACTIONS, exponent_of
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.distances import ABSOLUTE, LANES, SQUARED, distances
from lattice_am.kernels.panels import SHORT, BytePanels, FloatPanels
from lattice_am.memories.similarity import measures
from lattice_am.memories.similarity.measures import Measure, Stored
from lattice_am.memories.similarity.separations import greatest

#: A row of rough distances for each cue, the place of the least, and the slack beyond that.
Screen: TypeAlias = tuple[Array, Array, Array | float]
#: The number of each cue's first best pattern, and a function from a cue's number to all its best.
Best: TypeAlias = tuple[Array, Callable[[int], Array]]

# To decide for one cue takes as long as to measure this many patterns.
_FEW = 64
# So few cues, against more stored elements than this, wait on memory, and bytes are the least.
_FEW_CUES, _CACHED = 4, 2**21
# On rows longer than this, NumPy finds the least as quickly as a kernel.
_LONG_ROW = 2**12
_FLOAT32 = np.finfo(np.float32)
# Far more than the rounding of a sum in float64, as a share of its terms.
_HALF_THE_DIGITS = 2.0**-26
# On floats these are rounded as the processor pleases, unless they decide.
_PRODUCTS = measures.dot, measures.cosine, measures.correlation


def _first_of_shorts(first: Array, rows: Array) -> None:
    for i in range(len(rows)):
        least = np.uint32(2**32 - 1)
        for j in range(rows.shape[1]):
            least = min(least, np.uint32(np.uint32(rows[i, j]) << 16 | j))
        first[i] = least & 0xFFFF


def _first(rows: Array) -> Array:
    """Return the place of the least of each row. NumPy is slow on short rows of 16 bits."""
    if rows.dtype != np.uint16 or rows.shape[1] > _LONG_ROW:
        return np.asarray(rows.argmin(axis=1))
    run_kernel(_first_of_shorts, first := np.empty(len(rows), np.intp), np.ascontiguousarray(rows))
    return first


def _least(rows: Array) -> tuple[Array, Array]:
    """Return the place of the least of each row, and that value; `min` is slower on short rows."""
    return (first := _first(rows)), rows[np.arange(len(rows)), first]


def _is_short(stored: Stored, known: Mask | None) -> bool:
    """Tell whether to measure L1 across the patterns, and not along each."""
    return known is None and stored.rows.shape[1] <= min(SHORT, 8 * len(stored.rows))


def _of_bytes(measure: Measure, cues: Array, stored: Stored, known: Mask | None) -> Array:
    """Return the exact sums of L1 or L2."""
    if measure is measures.l1 and _is_short(stored, known):
        return np.asarray(stored.kept(BytePanels).distances(cues))
    return distances(ABSOLUTE if measure is measures.l1 else SQUARED, cues, stored.rows, known)


def _bytes(rows: Array) -> tuple[Stored, Callable[[Array], tuple[Array, Array]]]:
    """Return the patterns in 256 levels, and a map of cues to those and to what lies beyond."""
    low, high = (FRACTIONS.as_floats(end(rows, axis=0)) for end in (np.min, np.max))
    width = (high - low).max() or 1.0

    def levels(inside: Array) -> Array:
        return FRACTIONS.convert((inside - low) / width, np.dtype(np.uint8))

    def of_cues(cues: Array) -> tuple[Array, Array]:
        inside = (floats := FRACTIONS.as_floats(cues)).clip(low, high)
        return levels(inside), (floats - inside) / width * 255

    return Stored(levels(FRACTIONS.as_floats(rows))), of_cues


def _in_bytes(measure: Measure, cues: Array, stored: Stored, known: Mask | None) -> Screen:
    """Screen in L1 or L2. Rounding moves cue, winner and rival by half a level at each element."""
    X, of_cues = stored.kept(_bytes)
    q, beyond = of_cues(cues)
    first = _first(rough := _of_bytes(measure, q, X, known))
    if measure is measures.l1:
        # Beyond every pattern, an element adds as much to one distance as to another.
        return rough, first, 2.0 * q.shape[1] + 1
    # In L2 a clipped cue is no farther from any pattern, and nearer by at most its move.
    return np.sqrt(rough), first, 2 * q.shape[1] ** 0.5 + np.linalg.norm(beyond, axis=1) + 1


def _centred(out: Array, values: Array, centre: Array, scale: float) -> None:
    for i in range(len(out)):
        for j in range(centre.size):
            out[i, j] = (values[i, j] - centre[j]) * scale


def _singles(rows: Array, form: Callable[[Array], Any]) -> tuple[Any, Callable[..., Array]]:
    """Return a form of the patterns about their mean in float32, and the same map.

    The map can leave room for `more` columns.
    """
    centre = (floats := FRACTIONS.as_floats(rows)).mean(axis=0)
    scale = np.ldexp(1.0, -exponent_of([floats.min(axis=0), floats.max(axis=0)] - centre))

    def singles(values: Array, more: int = 0) -> Array:
        values = values if values.dtype == np.float32 else FRACTIONS.as_floats(values)
        out = np.empty((len(values), len(centre) + more), np.float32)
        run_kernel(_centred, out, np.ascontiguousarray(values), centre, scale)
        return out

    return form(singles(floats)), singles


def _with_squares(X: Array) -> Array:
    return np.asfortranarray(np.column_stack([-2 * X, np.vecdot(X, X)]))


def _in_float32(measure: Measure, cues: Array, stored: Stored, known: Mask | None) -> Screen:
    """Screen in L1, or in L2 by ‖x‖² − 2 q·x. Errors are below `share` of the norms of x and q."""
    share, least = 2 * (cues.shape[1] + 8) * _FLOAT32.eps, _FLOAT32.tiny / _FLOAT32.eps
    X, singles = stored.kept(_singles, FloatPanels if measure is measures.l1 else _with_squares)
    if measure is measures.l1:
        first, nearest = _least(rough := X.distances(q := singles(cues)))
        # ‖x‖ is at most ‖q‖ and their distance.
        norms = 2 * np.einsum("ij->i", np.abs(q)) + nearest
        return rough, first, 3 * share * (norms + least)
    q = (factors := singles(cues, more=1))[:, :-1]
    factors[:, -1] = (known is None) - share
    if known is None:
        lower = factors @ X.T
    else:
        q[~known] = 0
        lower = factors @ X.T + known @ np.square(X[:, :-1] / 2).T
    first = lower.argmin(axis=1)
    return lower, first, 2 * share * (X[first, -1] + np.vecdot(q, q) + least)


def _screens(measure: Measure, cues: Array, stored: Stored, known: Mask | None) -> Iterator[Screen]:
    """Yield the screens that may be quicker than to measure all patterns, the quickest first."""
    is_many, size = len(stored.rows) >= _FEW, stored.rows.size
    if measure is measures.l1:
        is_short = _is_short(stored, known)
        if is_many and not (is_short and 4 * size <= _CACHED):
            yield _in_bytes(measure, cues, stored, known)
        if is_short:
            yield _in_float32(measure, cues, stored, known)
    elif measure is measures.l2 and is_many:
        waits = len(cues) <= _FEW_CUES and size > _CACHED and stored.rows.shape[1] >= LANES
        yield (_in_bytes if waits else _in_float32)(measure, cues, stored, known)
    elif measure in _PRODUCTS:
        scores, scale = measure(cues, stored, known), 1.0
        first, nearest = _least(np.negative(scores, out=scores))
        greatest(nearest[:, None])
        if measure is measures.dot:
            sums = np.abs(measures.factors(cues, stored.is_bipolar)).sum(axis=1)
            scale = np.ldexp(sums, stored.kept(exponent_of))
        yield scores, first, _HALF_THE_DIGITS * scale


def _decided(first: Array, winners: dict[int, Array]) -> Best:
    return first, lambda cue: winners.get(cue, first[[cue]])


def _of_table(losses: Array) -> Best:
    first = _first(losses)
    return first, lambda cue: np.flatnonzero(losses[cue] == losses[cue, first[cue]])


def best(measure: Measure, cues: Array, stored: Stored, known: Mask | None) -> Best:
    """Find the patterns with the greatest score for each cue."""
    if (are_bytes := stored.are_bytes(cues)) and measure in (measures.l1, measures.l2):
        return _of_table(_of_bytes(measure, stored.beside(cues)[0], stored, known))
    for rough, first, slack in () if are_bytes else _screens(measure, cues, stored, known):
        # A cue that overflows makes this bound infinite or NaN, and then nothing is ruled out.
        upper = rough[own := (np.arange(len(cues)), first)] + slack
        rough[own] = np.inf if rough.dtype.kind == "f" else np.iinfo(rough.dtype).max
        if not len(rivalled := np.flatnonzero(~(_least(rough)[1] > upper))):
            return _decided(first, {})
        is_near = ~(rough[rivalled] > upper[rivalled, None])
        is_near[np.arange(len(rivalled)), first[rivalled]] = True
        work = 4 * np.count_nonzero(is_near) + _FEW * len(rivalled)
        if work < rough.size or measure in _PRODUCTS:
            winners = {}
            for row, near in zip(rivalled.tolist(), map(np.flatnonzero, is_near), strict=True):
                seen = None if known is None else known[[row]]
                scores = measure(cues[[row]], stored.only(near), seen)
                winners[row] = near[(scores == greatest(scores))[0]]
                first[row] = winners[row][0]
            return _decided(first, winners)
    scores = measure(cues, stored, known)
    return _of_table(scores != greatest(scores))
