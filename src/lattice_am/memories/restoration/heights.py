"""Numbers for the elements of a chain, so that they can be averaged and their distances summed.

Heights only guide a search. Whatever is estimated with them is then made a fixed point by the
algebra itself.
"""

from abc import ABC, abstractmethod
from functools import cmp_to_key

import numpy as np

from lattice_am.arrays import Array, DType, Mask
from lattice_am.encoding import FRACTIONS, full_scale
from lattice_am.engine import Engine
from lattice_am.lattice.base import NumericChain, Opposite, upright
from lattice_am.lattice.coding import Keys
from lattice_am.rules.algebraic import AlgebraicRule

# Stands for infinity, so that sums of fourth powers of heights do not overflow.
_GREATEST = 1e70
# A weight and then a product are each a few ulps from the truth, under any operator.
_ROUNDING_ULPS = 16


def is_finite(heights: Array) -> Mask:
    """Tell which heights are not those of an infinity."""
    return np.asarray(np.abs(heights) < _GREATEST)


class Heights(ABC):
    """Between a rule's codes and float64, in the same order.

    Attributes:
        finest: The engine that tells the most heights apart: for real numbers, that of float64.
        step: The distance between two results that differ least, or 0 if results are floats.
    """

    finest: Engine
    step, are_fractions = 1.0, False

    @abstractmethod
    def of(self, codes: Array) -> Array:
        """Return the heights of the rule's codes, or of those of `finest`."""

    @abstractmethod
    def unrounded(self, heights: Array) -> Array:
        """Return the nearest codes of `finest`."""

    def codes(self, heights: Array) -> Array:
        """Return the rule's codes of the nearest results."""
        return self.unrounded(heights)

    def forgiven(self, codes: Array, share: float = 1.0) -> Array:
        """Raise codes by a share of the excess that would be lost in a result's rounding."""
        return codes


class _Numbers(Heights):
    """Codes that are numbers are their own heights; levels are fractions of 1."""

    def __init__(self, rule: AlgebraicRule, dtype: DType) -> None:
        engine = self._engine = self.finest = rule.engine
        self._sign = -1.0 if isinstance(engine.lattice, Opposite) else 1.0
        self._dtype, self.are_fractions = dtype, rule.data.lattice.encoding is FRACTIONS
        if self.are_fractions or engine.bottom.dtype.kind == "f":
            self.finest = rule.algebra.engine(np.zeros(0), *rule.sources)
        self._least, self._greatest = sorted([float(self.finest.bottom), float(self.finest.top)])
        levels = full_scale(dtype) if self.are_fractions else 1
        self.step = 0.0 if dtype.kind == "f" else 1 / levels
        some = self.of(rule.X.ravel()[:: -(-rule.X.size // 4096)])
        self._typical = float(np.median(np.abs(some[is_finite(some)]).tolist() or [0]))

    def of(self, codes: Array) -> Array:
        heights = codes.astype(np.float64)
        if self.are_fractions:
            heights /= full_scale(codes.dtype)
        else:
            np.clip(heights, -_GREATEST, _GREATEST, out=heights)
        return heights if self._sign > 0 else np.negative(heights, out=heights)

    def unrounded(self, heights: Array) -> Array:
        values = self._sign * np.where(is_finite(heights), heights, np.copysign(np.inf, heights))
        values, dtype = np.clip(values, self._least, self._greatest), self.finest.bottom.dtype
        if dtype.kind == "O":
            return np.array([int(v) if np.isfinite(v) else v for v in np.rint(values)], object)
        return np.asarray(values if dtype.kind == "f" else np.rint(values), dtype)

    def codes(self, heights: Array) -> Array:
        values = self.unrounded(heights)
        if self.are_fractions:
            return self._engine.encode(FRACTIONS.convert(values, self._dtype))
        if self.step and values.dtype.kind == "f":
            values = np.rint(values)
        with np.errstate(over="ignore"):
            return values.astype(self._engine.bottom.dtype)

    def forgiven(self, codes: Array, share: float = 1.0) -> Array:
        if codes.dtype.kind != "f":
            return codes
        excess = self.step / 2
        if not self.step or self.are_fractions:
            limits = np.finfo(codes.dtype if self.step else self._engine.bottom.dtype)
            size = np.minimum(np.abs(codes), limits.max / 2) + self._typical
            excess += _ROUNDING_ULPS * float(limits.eps) * size
        with np.errstate(over="ignore"):
            return np.asarray(codes + self._sign * share * excess)


class _Ranks(Heights):
    """On any other chain, the height of an element is its rank among the stored ones."""

    def __init__(self, rule: AlgebraicRule) -> None:
        self.finest, lattice = rule.engine, rule.engine.lattice
        stored = rule.X.reshape(-1, *lattice.element_shape)
        distinct = np.unique(stored, axis=0 if lattice.element_shape else None)
        if (keys := lattice.height(distinct)) is not None:
            self._ascending = distinct[np.argsort(keys, kind="stable")]
        else:
            order = cmp_to_key(lambda a, b: -1 if lattice.leq(a, b) else 1)
            self._ascending = np.array(sorted(distinct, key=order))

    def of(self, codes: Array) -> Array:
        lattice, ascending = self.finest.lattice, self._ascending
        rank = np.zeros(codes.shape[: codes.ndim - len(lattice.element_shape)], np.intp)
        for bit in reversed(range(len(ascending).bit_length())):
            higher = np.minimum(rank + (1 << bit), len(ascending) - 1)
            rank = np.where(lattice.leq(ascending[higher], codes), higher, rank)
        # An element that is not stored lies half a rank from the one that was found.
        found = ascending[rank]
        return np.asarray(rank + 0.5 * lattice.leq(found, codes) - 0.5 * lattice.leq(codes, found))

    def unrounded(self, heights: Array) -> Array:
        ranks = np.clip(np.rint(heights), 0, len(self._ascending) - 1)
        return np.asarray(self._ascending[ranks.astype(np.intp)])


def heights_for(rule: AlgebraicRule, dtype: DType) -> Heights:
    """Return the heights for a rule whose results are in this dtype."""
    chain = upright(rule.engine.lattice)
    is_numeric = isinstance(chain, NumericChain) and not isinstance(chain, Keys)
    return _Numbers(rule, dtype) if is_numeric else _Ranks(rule)
