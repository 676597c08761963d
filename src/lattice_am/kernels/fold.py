"""A pair of operators folded over matrices of any storage, and its NumPy implementation."""

from collections.abc import Callable, Iterator
from typing import Self, TypeAlias

import numpy as np

from lattice_am.arrays import Array, Shape
from lattice_am.errors import TooLargeError

Broadcasting: TypeAlias = Callable[[Array, Array], Array]

#: Elements in one tile of `Fold.shifted`.
TILE = 2048
#: The dtype of the indices that `Fold.witnesses` returns.
WITNESS = np.dtype(np.int32)
_BLOCK_ELEMENTS = 2**18


class Fold:
    """`merge` over `combine`: the sup-T product is `Fold(T, max, 0)`.

    This implementation takes broadcasting NumPy functions, so it serves any algebra, with elements
    of any shape on the trailing axes. `CompiledFold` overrides its loops.

    Args:
        combine: Pairs two elements.
        merge: An idempotent, commutative and associative operation: a join or a meet.
        neutral: The neutral element of `merge`, in the dtype of the operands.

    Attributes:
        cost: About how many vector steps one compiled `combine` is worth.
        is_lazy: Whether it skips each term that a cheap bound shows to change nothing.
    """

    cost, is_lazy = 1, False

    def __init__(self, combine: Broadcasting, merge: Broadcasting, neutral: Array) -> None:
        self._combine, self._merge, self.neutral = combine, merge, neutral

    def flipped(self) -> Self:
        """Return the fold whose `combine` takes its arguments the other way round."""
        return type(self)(lambda a, b: self._combine(b, a), self._merge, self.neutral)

    def rounded(self, levels: int) -> Self:
        """Return the fold that rounds its terms, which are float64, to a number of 1 / `levels`."""
        return type(self)(
            lambda a, b: np.rint(self._combine(a, b) * levels), self._merge, self.neutral * levels
        )

    def empty(self, shape: Shape) -> Array:
        """Return the result of folding nothing: an array of neutral elements."""
        out = np.empty(shape + self.neutral.shape, self.neutral.dtype)
        out[...] = self.neutral
        return out

    def pointwise(self, left: Array, right: Array) -> Array:
        """Return `combine(left, right)`, broadcast."""
        return np.array(self._combine(*np.broadcast_arrays(left, right)), self.neutral.dtype)

    def bounded(self, left: Array, right: Array) -> Array:
        """Return the fold of the single term `combine(left, right)`, in which NaN is neutral."""
        terms = self.pointwise(left, right)
        if terms.dtype.kind in "fO":
            np.copyto(terms, self.neutral, where=terms != terms)
        return terms

    def reduce(self, values: Array) -> Array:
        """Merge along the first axis."""
        if not len(values):
            return np.broadcast_to(self.neutral, values.shape[1:]).copy()
        while len(values) > 1:
            half = (len(values) + 1) // 2
            values = self._merge(values[:half], values[-half:])
        return np.array(values[0], self.neutral.dtype)

    def matmul(self, left: Array, right: Array) -> Array:
        """Return the matrix product: `out[i, j]` folds `left[i, k]` with `right[k, j]`."""
        return self._plain(left[None], right[None]).reshape(
            len(left), *right.shape[1:2], *self.neutral.shape
        )

    def accumulate(self, out: Array, left: Array, right: Array) -> None:
        """Merge the matrix product into `out`, which is C-contiguous and overlaps neither."""
        out[...] = self._merge(out, self.matmul(left, right))

    def stacked_matmul(self, left: Array, right: Array) -> Array:
        """Return the matrix products of two stacks of matrices."""
        return self.matmul(left[0], right[0])[None] if len(left) == 1 else self._plain(left, right)

    def _plain(self, left: Array, right: Array) -> Array:
        out = self.empty((*left.shape[:2], right.shape[2]))
        for _, terms in self._terms(left, right, out.size):
            out[...] = self._merge(out, self.reduce(terms))
        return out

    def _terms(self, left: Array, right: Array, size: int) -> Iterator[tuple[int, Array]]:
        """Yield the terms of a stack of products, for a few k at a time, and the first such k."""
        depth = max(1, _BLOCK_ELEMENTS // max(1, size))
        for k in range(0, left.shape[2], depth):
            terms = self.bounded(left[:, :, k : k + depth, None], right[:, None, k : k + depth, :])
            yield k, np.moveaxis(terms, 2, 0)

    def witnesses(self, left: Array, right: Array) -> Array:
        """Return, for each entry of a product on a chain, the least k whose term it is.

        The operands are matrices, or equally long stacks of them. With no terms, k is −1.
        """
        if left.ndim == 2 + self.neutral.ndim:
            return np.asarray(self.witnesses(left[None], right[None])[0])
        if (depth := left.shape[2]) > (most := np.iinfo(WITNESS).max):
            raise TooLargeError(f"a witness is one of {most:,} terms at most; got {depth:,}")
        found = np.zeros((*left.shape[:2], right.shape[2]), WITNESS)
        if found.size and depth:
            self._find(found, left, right)
        return found if depth else found - 1

    def _find(self, found: Array, left: Array, right: Array) -> None:
        totals, within = self.empty(found.shape), tuple(range(-self.neutral.ndim, 0))
        for k, terms in self._terms(left, right, totals.size):
            earlier, totals = totals, self._merge(totals, self.reduce(terms))
            firsts = (terms == totals).all(within).argmax(0)
            np.copyto(found, k + firsts, where=(totals != earlier).any(within))

    def shifted(
        self, out: Array, rows: Array, values: Array, starts: Array, tiles: Array | None = None
    ) -> None:
        """Merge `combine(rows[d, i], values[starts[d] + i])` into `out[i]`, for every d.

        `tiles` numbers the runs of `TILE` elements outside which the caller expects no change.
        """
        for row, start in zip(rows, starts, strict=True):
            out[...] = self._merge(out, self.bounded(row, values[start : start + len(out)]))

    def correlated(self, out: Array, weights: Array, values: Array, starts: Array) -> None:
        """Merge `combine(values[starts[d] + i], weights[d])` into `out[i]`, for every d."""
        for d, start in enumerate(starts):
            terms = self.bounded(values[start : start + len(out)], weights[d : d + 1])
            out[...] = self._merge(out, terms)

    def gathered(
        self, out: Array, entries: Array, indptr: Array, indices: Array, values: Array
    ) -> None:
        """Merge the product of a compressed-sparse-row matrix and `values` into `out`."""
        lengths = np.diff(indptr)
        for slot in range(lengths.max(initial=0)):
            rows = np.flatnonzero(lengths > slot)
            at = indptr[rows] + slot
            out[rows] = self._merge(out[rows], self.bounded(entries[at], values[indices[at]]))

    def through(self, out: Array, inner: Self, left: Array, right: Array, values: Array) -> None:
        """Merge `combine(w[j, i], values[j])` into `out[i]`, for `w = inner.matmul(left, right)`.

        The matrix w is never held whole. Each further term of the inner fold must leave a w that
        does no more to `out`, as a meet of residuals does in recall.
        """
        rows = max(1, _BLOCK_ELEMENTS // max(1, len(out)))
        for j in range(0, len(values), rows):
            w = inner.matmul(left[j : j + rows], right)
            terms = self.bounded(w, values[j : j + rows, None])
            out[...] = self._merge(out, self.reduce(terms))
