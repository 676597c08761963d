"""Similarities of cues q to stored patterns x. Each gives a row of scores for each cue.

A greater score means more alike, so distances are negated. Only the known elements of a cue count.
Levels stay whole numbers until the last division, so that ties are exact.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lattice_am.algebra import MaxPlus
from lattice_am.arrays import Array, DType, Mask
from lattice_am.encoding import FRACTIONS, full_scale
from lattice_am.kernels import vectors
from lattice_am.kernels.distances import ABSOLUTE, SQUARED, UNEQUAL, byte_sums, distances

_BYTE, _FLOAT32, _FLOAT64 = np.dtype(np.uint8), np.dtype(np.float32), np.dtype(np.float64)
# A variance below this share of the mean square is what rounding leaves of none.
_FLAT = 1e-11
# Ratios of sums that are equal in theory must tie in floats too.
_DECIMALS = 12
# With fewer patterns than this, a shortlist has too little to rule out.
_LEAST_SHORTLISTED = 64


def _holds(dtype: DType, values: Array) -> bool:
    there_and_back = FRACTIONS.convert(FRACTIONS.convert(values, dtype), values.dtype)
    return there_and_back is values or np.array_equal(there_and_back, values)


class Stored:
    """Patterns as rows, in each form that a similarity asks for.

    Args:
        is_bipolar: Whether products are of −1 and +1, in place of 0 and 1.
    """

    def __init__(self, rows: Array, is_bipolar: bool = False) -> None:
        self.rows = rows if rows.dtype.kind == "f" or full_scale(rows.dtype) > 1 else rows != 0
        self.is_bipolar, self._copies = is_bipolar, {self.rows.dtype: self.rows}

    def beside(self, cues: Array, dtype: DType | None = None) -> tuple[Array, Array, int]:
        """Return the cues and the patterns in one dtype, and the number that stands for 1 in it.

        By default that is the patterns' own dtype if it holds the cues, and float64 if not.
        """
        if dtype is None:
            dtype = self.rows.dtype if _holds(self.rows.dtype, cues) else _FLOAT64
        if dtype not in self._copies:
            self._copies[dtype] = FRACTIONS.convert(self.rows, dtype)
        return FRACTIONS.convert(cues, dtype), self._copies[dtype], full_scale(dtype)


Measure: TypeAlias = Callable[[Array, Stored, Mask | None], Array]


def l1(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """−Σ |q − x|."""
    q, X, one = stored.beside(cues)
    sums = distances(ABSOLUTE, q, X, known)
    sums /= -one
    return sums


def l2(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """−Σ (q − x)²."""
    q, X, one = stored.beside(cues)
    return np.asarray(distances(SQUARED, q, X, known) / -np.float64(one**2))


def _shortlisted(measure: Measure, p: int) -> Measure:
    """Return a measure with the same best patterns as −‖q − x‖ₚᵖ, and −∞ for most others.

    Rounding to bytes moves a vector by half a level at each element at most. So bytes, which are
    many times quicker than floats, rule out most patterns.
    """

    def shortlisted(cues: Array, stored: Stored, known: Mask | None) -> Array:
        X = stored.rows
        if len(X) < _LEAST_SHORTLISTED or (X.itemsize == 1 and _holds(X.dtype, cues)):
            return measure(cues, stored, known)
        levels, coarse, top = stored.beside(cues, _BYTE)
        rough = (-measure(levels, Stored(coarse), known)) ** (1 / p)
        # Cue and pattern both move, on the way to the winner and to its rival; the rest is slack.
        is_near = rough <= rough.min(axis=1, keepdims=True) + 2.01 * X.shape[1] ** (1 / p) / top
        if 4 * np.count_nonzero(is_near) > is_near.size:
            return measure(cues, stored, known)
        scores = np.where(is_near, 0, -np.inf)
        for row in np.flatnonzero(is_near.sum(axis=1) > 1):
            near, seen = is_near[row], None if known is None else known[[row]]
            scores[row, near] = measure(cues[[row]], Stored(X[near]), seen)[0]
        return scores

    return shortlisted


def hamming(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """Minus the number of elements that differ, once rounded to the stored levels or to float32."""
    own = stored.rows.dtype
    q, X, _ = stored.beside(cues, _FLOAT32 if own.kind == "f" else own)
    return -distances(UNEQUAL, q, X, known).astype(np.float64)


def chebyshev(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """−⋁ |q − x|, from two max-plus products."""
    q, X, one = stored.beside(cues)
    engine = MaxPlus().engine(q, X)
    q, X = engine.encode(q), engine.encode(X)
    low, high = (side.T if known is None else np.where(known, side, -np.inf).T for side in (q, -q))
    least, greatest = engine.inf_residual.matmul(X, low), engine.sup_product.matmul(X, high)
    return np.asarray(np.maximum(-least, greatest).clip(0).T / -np.float64(one), np.float64)


class Moments(NamedTuple):
    """Σ 1, Σ q, Σ q², Σ x, Σ x² and Σ q x, which broadcast to a row for each cue; and their 1."""

    n: Array
    q: Array
    qq: Array
    x: Array
    xx: Array
    qx: Array
    one: int


def _moments(cues: Array, stored: Stored, known: Mask | None) -> Moments:
    q, X, one = stored.beside(cues)
    weights = np.ones((1, X.shape[1]), np.uint8) if known is None else known.view(np.uint8)
    if X.itemsize > 1:
        q, X, one = stored.beside(cues, _FLOAT64)
        squares = np.vecdot(X, X) if known is None else weights @ np.square(X).T
        qx, x, xx = q * weights @ X.T, weights @ X.T, squares
    elif known is None:
        (qx,) = byte_sums(vectors.product, X.view(np.uint8), q.view(np.uint8))
        _, x, xx = byte_sums(vectors.moments, X.view(np.uint8), weights, weights)
    else:
        qx, x, xx = byte_sums(vectors.moments, X.view(np.uint8), q.view(np.uint8), weights)
    seen = (q * weights).astype(np.float64)
    n, own, own_squares = weights.sum(axis=1, dtype=float), seen.sum(axis=1), np.vecdot(seen, seen)
    return Moments(n[:, None], own[:, None], own_squares[:, None], x, xx, qx, one)


def _products(cues: Array, stored: Stored, known: Mask | None) -> tuple[Array, ...]:
    """Return Σ q x, Σ q² and Σ x², of fractions or else of signs."""
    m = _moments(cues, stored, known)
    sums = (m.qx, m.q + m.x), (m.qq, 2 * m.q), (m.xx, 2 * m.x)
    # (2a − 1)(2b − 1) = 4ab − 2(a + b) + 1
    return tuple(
        4 * ab - 2 * both + m.n if stored.is_bipolar else ab / m.one**2 for ab, both in sums
    )


def dot(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """Σ q x."""
    return _products(cues, stored, known)[0]


def cosine(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """Σ q x / ‖q‖ ‖x‖. Zero is wholly like itself, and at right angles to all else."""
    qx, qq, xx = _products(cues, stored, known)
    return _ratio(qx, np.sqrt(qq.clip(0) * xx), qq == xx)


def correlation(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """The cosine of q and x once each has lost its mean.

    Constant patterns have no such cosine: two are as alike as their values are.
    """
    m = _moments(cues, stored, known)
    q_spread, x_spread = (
        np.where((spread := m.n * squares - sums**2) > _FLAT * m.n * squares, spread, 0)
        for sums, squares in ((m.q, m.qq), (m.x, m.xx))
    )
    if_flat = (q_spread == x_spread) * (1 - np.abs(m.q - m.x) / (m.one * m.n.clip(1)))
    return _ratio(m.n * m.qx - m.q * m.x, np.sqrt(q_spread * x_spread), if_flat)


def _overlap(whole: Callable[[Array, Array, Array], Array]) -> Measure:
    """Return Σ (q ∧ x) / `whole(Σq, Σx, Σ(q ∧ x))`, in which 0 / 0 is 1."""

    def measure(cues: Array, stored: Stored, known: Mask | None) -> Array:
        q, X, _ = stored.beside(cues)
        own = q.sum(axis=1, dtype=np.float64, keepdims=True, where=known is None or known)
        theirs = distances(ABSOLUTE, np.zeros_like(q[:1] if known is None else q), X, known)
        shared = (own + theirs - distances(ABSOLUTE, q, X, known)) / 2
        return _ratio(shared, whole(own, theirs, shared), 1).round(_DECIMALS)

    return measure


def _ratio(top: Array, bottom: Array, otherwise: Any) -> Array:
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), otherwise)


def pairwise(similarity: Callable[[Array, Array], Any]) -> Measure:
    """Return the measure of a user's `similarity(cue, pattern)`, a number from two vectors."""

    def measure(cues: Array, stored: Stored, known: Mask | None) -> Array:
        q, X, _ = stored.beside(cues, _FLOAT64)
        scores = np.empty((len(q), len(X)))
        for index, cue in enumerate(q):
            part = np.ones(len(cue), bool) if known is None else known[index]
            row = np.array([similarity(cue[part], x) for x in X[:, part]], np.float64)
            if row.shape != (len(X),) or not np.isfinite(row).all():
                raise ValueError(
                    "similarity(cue, pattern) must return one finite number for two vectors, "
                    f"but over the stored patterns it gave {row}"
                )
            scores[index] = row
        return scores

    return measure


MEASURES: dict[str, Measure] = {
    "l1": l1,
    "l2": l2,
    "hamming": hamming,
    "chebyshev": chebyshev,
    "dot": dot,
    "cosine": cosine,
    "correlation": correlation,
    "subsethood": _overlap(lambda q, x, shared: q),
    "supersethood": _overlap(lambda q, x, shared: x),
    "jaccard": _overlap(lambda q, x, shared: q + x - shared),
}
#: Quicker forms of measures, for a memory that needs only the best scores.
SHORTLISTED: dict[Measure, Measure] = {l1: _shortlisted(l1, 1), l2: _shortlisted(l2, 2)}
#: The measures that grow with the number of elements. The others lie within [−1, 1].
SUMS = ("l1", "l2", "hamming", "dot")
