"""What "up to rounding" means. On whole numbers and finite lattices it means exactly.

A sum can cancel, so its error follows the size of its terms and not its own. There the terms are
moved by their margins before they are added. Other products do not cancel, or have terms of size
1, and there the results are compared.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.relations import kinds, sparse
from lattice_am.relations.graphs import graph_of
from lattice_am.relations.operands import Operands

#: How far an entry may be from what was meant, in units in the last place.
TERM_ULPS = 16
#: How far two results may differ.
RESULT_ULPS = 64
# An entry may come from a difference of greater ones, but keeps this share of its digits.
_DIGITS_KEPT = 2 / 3


class Margins:
    """The rounding errors that are forgiven among some operands.

    Attributes:
        eps: The unit of rounding, or 0 if nothing is rounded.
    """

    def __init__(self, operands: Operands) -> None:
        engine, algebra = operands.engine, kinds.ends(operands.algebra)
        self._lattice, dtype = engine.lattice, engine.bottom.dtype
        rounds = dtype.kind == "f" and (operands.dtype.kind == "f" or bool(engine.slack))
        self.eps = float(np.finfo(dtype).eps) if rounds else 0.0
        self._upward = 1.0 if np.all(engine.top > engine.bottom) else -1.0
        self._adds = kinds.adds(algebra)
        self._is_relative = kinds.multiplies(algebra) or kinds.takes_meets(algebra)
        self._operands = operands

    @cached_property
    def _widest(self) -> Array:
        """The greatest margin of a term, among all the operands."""
        values = [sparse.entries_of(codes).ravel() for codes in self._operands.codes]
        return self._widest_in_groups(np.concatenate(values), np.zeros(1, int))

    def _widest_in_groups(self, values: Array, starts: Array) -> Array:
        """Return the greatest margin in each run of values: none, if they are whole and exact."""
        sizes = np.abs(values, where=np.isfinite(values), out=np.zeros_like(values))
        sizes = np.append(sizes, sizes.dtype.type(0))
        largest = np.maximum.reduceat(sizes, starts) * self.eps
        is_rounded = np.logical_or.reduceat(sizes != np.rint(sizes), starts) | (largest >= 1)
        return np.asarray(TERM_ULPS * largest * is_rounded)

    def around_cycles(self, matrix: Any) -> Array:
        """Return the margin of each of the `entries_of` a square matrix, as a step of a cycle.

        Only the entries with which it can share a cycle bear on it.
        """
        entries = sparse.entries_of(matrix)
        if not (self._adds and self.eps):
            return np.full(entries.shape, TERM_ULPS * self.eps, entries.dtype)
        graph, is_edge = graph_of(matrix, self._operands.engine.bottom)
        edges, components = graph.cycles()
        order = np.argsort(components, kind="stable")
        _, starts, counts = np.unique(components[order], return_index=True, return_counts=True)
        places, widest = np.flatnonzero(is_edge)[edges[order]], np.zeros_like(entries)
        widest.flat[places] = self._widest_in_groups(entries.flat[places], starts).repeat(counts)
        return self._capped(entries, widest)

    def _capped(self, terms: Array, widest: Array) -> Array:
        return np.asarray(np.minimum(self.eps**_DIGITS_KEPT * np.abs(terms), widest))

    def one_ulp(self, matrix: Any) -> Array:
        """Return the margin that only the last rounding of each entry needs."""
        entries = sparse.entries_of(matrix)
        return np.asarray(self.eps * (np.abs(entries) if self._adds else np.ones_like(entries)))

    def moved(self, codes: Any, margins: Array) -> Any:
        """Move entries up by signed margins, which for factors are relative."""
        if not self.eps:
            return codes
        entries, steps = sparse.entries_of(codes), self._upward * margins
        with np.errstate(over="ignore"):
            moved = entries + steps if self._adds else entries * (1 + steps)
        return sparse.with_entries(codes, self._lattice.join(moved, self._operands.engine.bottom))

    def _terms_moved(self, terms: Any, sign: int) -> Any:
        if not (self._adds and self.eps):
            return terms
        return self.moved(terms, sign * self._capped(sparse.entries_of(terms), self._widest[0]))

    def raised(self, terms: Any) -> Any:
        """Return the greatest that the terms of a sum may have been meant as."""
        return self._terms_moved(terms, 1)

    def lowered(self, terms: Any) -> Any:
        """Return the least that the terms of a sum may have been meant as."""
        return self._terms_moved(terms, -1)

    def loosened(self, codes: Array) -> Array:
        """Raise elements by their margins, if the product may be steep enough to magnify those."""
        if self._adds or self._is_relative or not self.eps:
            return codes
        engine = self._operands.engine
        ends = np.minimum(engine.bottom, engine.top), np.maximum(engine.bottom, engine.top)
        return np.asarray(np.clip(codes + self._upward * TERM_ULPS * self.eps, *ends))

    def reached(self, product: Callable[[Array], Array], x: Array, loose: Array) -> Array:
        """Return the product with a loosened x, or where that makes it jump, with x itself."""
        if self._adds or self._is_relative or not self.eps:
            return product(x)
        exact, raised = product(x), product(loose)
        return np.where(np.isclose(raised, exact, 0, self.eps**0.5), raised, exact)

    def is_rounding(self, before: Array, after: Array) -> bool:
        """Tell whether a step has changed no element by more than a few ulps of itself."""
        return bool(self.eps) and np.allclose(before, after, TERM_ULPS * self.eps, 0)

    def leq(self, a: Array, b: Array) -> Mask:
        """Tell whether a ≤ b, for results of `lowered` and of `raised` terms."""
        is_below = self._lattice.leq(a, b)
        if self._adds or not self.eps:
            return is_below
        tolerance = RESULT_ULPS * self.eps
        absolute = 0.0 if self._is_relative else tolerance
        close = np.isclose(self._lattice.join(a, b), b, tolerance, absolute)
        return is_below | self._lattice.equal(close, True)
