"""Numbers for the elements of a chain, so that they can be averaged and their distances summed.

Heights only guide a search. Whatever is estimated with them is then made a fixed point by the
algebra itself. Each of the two kinds has three methods:

- `of` maps codes to float64, and keeps their order;
- `codes` gives the codes nearest some heights, of the kind that the patterns and the cue hold;
- `forgiven` raises codes by the rounding error of a product, if products round.
"""

from functools import cmp_to_key

import numpy as np

from lattice_am.algebra.engine import Engine
from lattice_am.algebra.engine.coding import Keys
from lattice_am.algebra.lattice import Lattice, NumericChain, Opposite, upright
from lattice_am.arrays import Array, Mask

# Stands for infinity, so that sums of squares of heights do not overflow.
_GREATEST = 1e100
_ROUNDING_ULPS = 16


def is_finite(heights: Array) -> Mask:
    """Tell which heights are not those of an infinity."""
    return np.asarray(np.abs(heights) < _GREATEST)


class _Numbers:
    """Codes that are numbers are their own heights."""

    def __init__(self, engine: Engine, patterns: Array) -> None:
        self._sign = -1.0 if isinstance(engine.lattice, Opposite) else 1.0
        self._lowest, self._highest = sorted([float(engine.bottom), float(engine.top)])
        self._dtype = patterns.dtype
        some = self.of(patterns.ravel()[:: -(-patterns.size // 4096)])
        self._scale = float(np.median(np.abs(some[is_finite(some)]).tolist() or [0]))
        self._is_whole = self._are_whole(patterns)

    def _are_whole(self, codes: Array) -> bool:
        # Max-plus holds whole numbers in floats, for the sake of the infinities.
        return self._dtype.kind != "f" or bool((codes == np.rint(codes)).all())

    def of(self, codes: Array) -> Array:
        heights = codes.astype(np.float64)
        if self._dtype.kind in "fO":
            np.clip(heights, -_GREATEST, _GREATEST, out=heights)
        return heights if self._sign > 0 else np.negative(heights, out=heights)

    def codes(self, heights: Array, cue: Array) -> Array:
        values = np.clip(self._sign * heights, self._lowest, self._highest)
        if self._is_whole and self._are_whole(cue):
            values = np.rint(values)
        if self._dtype.kind == "O":
            return np.array(list(map(int, values)), object)
        with np.errstate(over="ignore"):
            return np.asarray(values.astype(self._dtype))

    def forgiven(self, codes: Array) -> Array:
        if self._is_whole and self._are_whole(codes):
            return codes
        limits = np.finfo(self._dtype)
        size = np.minimum(np.abs(codes), limits.max / 2) + self._scale
        with np.errstate(over="ignore"):
            return np.asarray(codes + self._sign * _ROUNDING_ULPS * float(limits.eps) * size)


class _Ranks:
    """On any other chain, the height of an element is its rank among the stored ones."""

    def __init__(self, lattice: Lattice, patterns: Array) -> None:
        self._lattice = lattice
        stored = patterns.reshape(-1, *lattice.element_shape)
        distinct = np.unique(stored, axis=0 if lattice.element_shape else None)
        if (keys := lattice.height(distinct)) is not None:
            self._ascending = distinct[np.argsort(keys)]
        else:
            order = cmp_to_key(lambda a, b: -1 if lattice.leq(a, b) else 1)
            self._ascending = np.array(sorted(distinct, key=order))

    def of(self, codes: Array) -> Array:
        lattice, ascending = self._lattice, self._ascending
        rank = np.zeros(codes.shape[: codes.ndim - len(lattice.element_shape)], np.intp)
        for bit in reversed(range(len(ascending).bit_length())):
            higher = np.minimum(rank + (1 << bit), len(ascending) - 1)
            rank = np.where(lattice.leq(ascending[higher], codes), higher, rank)
        # An element that is not stored lies half a rank from the one that was found.
        found = ascending[rank]
        return np.asarray(rank + 0.5 * lattice.leq(found, codes) - 0.5 * lattice.leq(codes, found))

    def codes(self, heights: Array, cue: Array) -> Array:
        ranks = np.clip(np.rint(heights), 0, len(self._ascending) - 1)
        return np.asarray(self._ascending[ranks.astype(np.intp)])

    def forgiven(self, codes: Array) -> Array:
        return codes


def heights_for(engine: Engine, patterns: Array) -> _Numbers | _Ranks:
    """Return the heights of an engine's codes."""
    if isinstance(chain := upright(engine.lattice), NumericChain) and not isinstance(chain, Keys):
        return _Numbers(engine, patterns)
    return _Ranks(engine.lattice, patterns)
