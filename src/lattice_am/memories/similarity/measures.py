"""Similarities of cues q to stored patterns x. Each gives a row of scores for each cue.

A greater score means more alike, so distances are negated. Only the known elements of a cue count.
Levels stay whole numbers until the last division, so that ties are exact.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from lattice_am.algebra import MaxPlus
from lattice_am.arrays import Array, DType, Mask
from lattice_am.encoding import FRACTIONS, exponent_of, full_scale
from lattice_am.kernels import vectors
from lattice_am.kernels.distances import ABSOLUTE, SQUARED, UNEQUAL, byte_sums, distances

_FLOAT64 = np.dtype(np.float64)
# A part of a unit vector with a smaller square has lost too many digits to the rest.
_FAINT = 2.0**-16
# Ratios of sums that are equal in theory must tie in floats too.
_DECIMALS = 12


@dataclass
class Stored:
    """Patterns as rows, in each form that a similarity asks for.

    Attributes:
        rows: Booleans, levels or floats.
        is_bipolar: Whether products are of −1 and +1, in place of 0 and 1.
        grain: The dtype in which two elements are equal, if it is not that of the rows.
        decides: Whether last bits matter, so that sums are taken in a fixed order.
    """

    rows: Array
    is_bipolar: bool = False
    grain: DType | None = None
    decides: bool = False
    _forms: dict[Any, Any] = field(default_factory=dict, init=False)

    def only(self, numbers: Array) -> Self:
        """Return some of the patterns, to decide among them."""
        return replace(self, rows=self.rows[numbers], decides=True)

    def kept(self, form: Callable[..., Any], *arguments: Any) -> Any:
        """Return `form(rows, *arguments)`, which is computed once."""
        if (form, arguments) not in self._forms:
            self._forms[form, arguments] = form(self.rows, *arguments)
        return self._forms[form, arguments]

    def holds(self, cues: Array) -> bool:
        """Tell whether the patterns' dtype holds these values exactly."""
        there_and_back = FRACTIONS.convert(FRACTIONS.convert(cues, self.rows.dtype), cues.dtype)
        return there_and_back is cues or np.array_equal(there_and_back, cues)

    def beside(self, cues: Array, dtype: DType | None = None) -> tuple[Array, Array, int]:
        """Return the cues and the patterns in one dtype, and the number that stands for 1 in it.

        By default that is the patterns' own dtype if it holds the cues, and float64 if not.
        """
        if dtype is None:
            dtype = self.rows.dtype if self.holds(cues) else _FLOAT64
        return (
            FRACTIONS.convert(cues, dtype),
            self.kept(FRACTIONS.convert, dtype),
            full_scale(dtype),
        )

    def are_bytes(self, cues: Array) -> bool:
        """Tell whether cues and patterns fit in bytes, on which every sum is exact."""
        return self.rows.itemsize == 1 and self.holds(cues)

    def inner(self, rows: Array, others: Array) -> Array:
        """Return the dot product of each row with each of the others."""
        return np.asarray((rows[:, None] * others).sum(axis=2) if self.decides else rows @ others.T)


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


def hamming(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """Minus the number of elements that differ, once rounded to the stored levels or to float32."""
    q, X, _ = stored.beside(cues, stored.grain or stored.rows.dtype)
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
    if known is None:
        (qx,) = byte_sums(vectors.product, X.view(np.uint8), q.view(np.uint8))
        _, x, xx = byte_sums(vectors.moments, X.view(np.uint8), weights, weights)
    else:
        qx, x, xx = byte_sums(vectors.moments, X.view(np.uint8), q.view(np.uint8), weights)
    seen = (q * weights).astype(np.float64)
    n, own, own_squares = weights.sum(axis=1, dtype=float), seen.sum(axis=1), np.vecdot(seen, seen)
    return Moments(n[:, None], own[:, None], own_squares[:, None], x, xx, qx, one)


def _products(cues: Array, stored: Stored, known: Mask | None) -> tuple[Array, ...]:
    """Return Σ q x, Σ q² and Σ x² of bytes, as fractions or else as signs."""
    m = _moments(cues, stored, known)
    sums = (m.qx, m.q + m.x), (m.qq, 2 * m.q), (m.xx, 2 * m.x)
    # (2a − 1)(2b − 1) = 4ab − 2(a + b) + 1
    return tuple(
        4 * ab - 2 * both + m.n if stored.is_bipolar else ab / m.one**2 for ab, both in sums
    )


def factors(rows: Array, is_bipolar: bool, known: Mask | None = None) -> Array:
    """Return the floats that a dot product multiplies, with 0 where they are unknown."""
    floats = 2 * FRACTIONS.as_floats(rows) - 1 if is_bipolar else FRACTIONS.as_floats(rows)
    return floats if known is None else floats * known


def _directions(
    rows: Array, is_bipolar: bool, is_centred: bool, known: Mask | None = None
) -> tuple[Array, Mask]:
    """Return rows of length 1, each maybe less its mean first, and which have no direction."""
    floats, seen = factors(rows, is_bipolar, known), True if known is None else known
    floats = np.ldexp(floats, -exponent_of(floats, axis=1))
    if is_centred:
        # Close numbers subtract exactly, so no contrast is too low, and a constant row becomes 0.
        floats -= floats.max(axis=1, keepdims=True, where=seen, initial=-1) * seen
        count = floats.shape[1] if known is None else known.sum(axis=1, keepdims=True).clip(1)
        floats -= floats.sum(axis=1, keepdims=True) / count * seen
    norms = np.sqrt(np.square(floats).sum(axis=1, keepdims=True))
    floats /= np.where(norms > 0, norms, 1)
    return floats, norms[:, 0] == 0


def _cosines(cues: Array, stored: Stored, known: Mask | None, is_centred: bool) -> Array:
    """Return the cosine or the correlation of floats."""
    options = stored.is_bipolar and not is_centred, is_centred
    (q, is_flat), (X, are_flat) = (
        _directions(cues, *options, known),
        stored.kept(_directions, *options),
    )
    scores = stored.inner(q, X)
    if known is None:
        a, b = FRACTIONS.as_floats(cues[is_flat, :1]), FRACTIONS.as_floats(stored.rows[are_flat, 0])
        size = np.maximum(np.abs(a), np.abs(b)).clip(1)
        scores[np.ix_(is_flat, are_flat)] = 1 - np.abs(a / size - b / size)
        return scores
    weights, counts = known.astype(np.float64), known.sum(axis=1, keepdims=True)
    spreads = stored.inner(weights, np.square(X))
    if is_centred:
        spreads -= stored.inner(weights, X) ** 2 / counts.clip(1)
    scores /= np.sqrt(spreads.clip(_FAINT))
    for row in np.flatnonzero(((spreads < _FAINT) & (counts > 0)).any(axis=1)):
        faint, seen = spreads[row] < _FAINT, known[row]
        part = replace(stored, rows=stored.rows[np.ix_(faint, seen)])
        scores[row, faint] = _cosines(cues[[row]][:, seen], part, None, is_centred)[0]
    return scores


def dot(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """Σ q x."""
    if stored.are_bytes(cues):
        return _products(cues, stored, known)[0]
    X = stored.kept(factors, stored.is_bipolar)
    return stored.inner(factors(cues, stored.is_bipolar, known), X)


def cosine(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """Σ q x / ‖q‖ ‖x‖. Zero is wholly like itself, and at right angles to all else."""
    if not stored.are_bytes(cues):
        return _cosines(cues, stored, known, is_centred=False)
    qx, qq, xx = _products(cues, stored, known)
    return _ratio(qx, np.sqrt(qq.clip(0) * xx), qq == xx)


def correlation(cues: Array, stored: Stored, known: Mask | None) -> Array:
    """The cosine of q and x once each has lost its mean.

    Constant patterns have no such cosine: two are as alike as their values are.
    """
    if not stored.are_bytes(cues):
        return _cosines(cues, stored, known, is_centred=True)
    m = _moments(cues, stored, known)
    q_spread, x_spread = m.n * m.qq - m.q**2, m.n * m.xx - m.x**2
    if_flat = (q_spread == x_spread) * (1 - np.abs(m.q - m.x) / (m.one * m.n.clip(1)))
    return _ratio(m.n * m.qx - m.q * m.x, np.sqrt(q_spread * x_spread), if_flat)


def _overlap(whole: Callable[[Array, Array, Array], Array]) -> Measure:
    """Return Σ (q ∧ x) / `whole(Σq, Σx, Σ(q ∧ x))`, in which 0 / 0 is 1.

    Signed numbers count by their size, and two of opposite signs share nothing.
    """

    def measure(cues: Array, stored: Stored, known: Mask | None) -> Array:
        q, X, _ = stored.beside(cues)
        own = np.abs(q).sum(axis=1, dtype=np.float64, keepdims=True, where=known is None or known)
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
#: The measures that grow with the number of elements.
SUMS = ("l1", "l2", "hamming", "dot")
#: The power of c by which a measure grows when cue and pattern are multiplied by c, unless it is 0.
DEGREES = {"l1": 1, "l2": 2, "chebyshev": 1, "dot": 2}
