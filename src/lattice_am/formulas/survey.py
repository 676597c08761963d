"""What is true of an operator on [0, 1], as far as numbers can show. `laws` has the proofs.

Order is tested at the breakpoints and on both sides of each. Equations are tested between them,
where rounding cannot choose the wrong piece; left-continuity then carries them to the edges.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from lattice_am.algebra import continuity
from lattice_am.algebra.axioms import TOLERANCE
from lattice_am.algebra.samples import ELEMENTS, SPREAD, between, few_elements
from lattice_am.algebra.screen import Violation
from lattice_am.algebra.unit_interval import UnitInterval
from lattice_am.arrays import Array, Mask
from lattice_am.formulas import breakpoints as pieces
from lattice_am.kernels.fold import Broadcasting

_ROUND = np.arange(17) / 16
_CLOSE, _BESIDE_A_UNIT, _FAR = 1e-9, 1e-6, 2.0**-20
_HALVINGS, _DIGITS = 53, 12

#: A counterexample, or `None` if there is none.
_Case: TypeAlias = dict[str, Any] | None


def _swapped(operation: Broadcasting) -> Broadcasting:
    return lambda a, b: operation(b, a)


def _pairs(first: Array, second: Array) -> tuple[Array, Array]:
    return np.repeat(first, len(second)), np.tile(second, len(first))


def crosses(operation: Broadcasting, a: Array, z: Array, b: Array) -> Mask:
    """Tell where T(a, ·) crosses b at z."""
    below, above = (operation(a, np.clip(np.clip(z, 0, 1) + s, 0, 1)) for s in (-_CLOSE, _CLOSE))
    return np.asarray((below <= b) & (above > b) & (z == z))


class Survey:
    """The properties of an operator as it was written, before anything is mended.

    Args:
        evaluate: The operator on arrays.
        precisely: The same in higher precision. A formula can be right and yet cancel in floats,
            as aᵖ + 1 − 1 does, and this tells that from a slip.
        breakpoints: Where it changes its piece.
    """

    def __init__(
        self, evaluate: Broadcasting, precisely: Broadcasting, breakpoints: tuple[float, ...]
    ) -> None:
        self._evaluate, self._precisely, self._breakpoints = evaluate, precisely, breakpoints
        self.inner = np.unique(np.r_[SPREAD, between(breakpoints)])
        self.points = np.unique(np.r_[_ROUND, SPREAD, pieces.around(breakpoints)])

    def _first(self, error: Callable[..., Array], **case: Array) -> _Case:
        """Return the first case in which `error(operator, *case)` is more than rounding."""
        with np.errstate(invalid="ignore"):
            suspects = np.flatnonzero(~(error(self._evaluate, *case.values()) <= TOLERANCE))
            for i in suspects:
                if not error(self._precisely, *(v[i : i + 1] for v in case.values())) <= TOLERANCE:
                    return {name: float(values[i]) for name, values in case.items()}
        return None

    @cached_property
    def asymmetry(self) -> _Case:
        """Where a ⊗ b ≠ b ⊗ a."""
        a, b = _pairs(*[np.r_[0.25, 0.5, 1, self.inner]] * 2)
        return self._first(lambda T, a, b: abs(T(a, b) - T(b, a)), a=a[a < b], b=b[a < b])

    def unit_failure(self, e: float, side: Callable[[Any], Any] = lambda T: T) -> _Case:
        """Where e ⊗ a ≠ a."""
        a = np.r_[0.5, self.points, np.clip([e - _BESIDE_A_UNIT, e + _BESIDE_A_UNIT], 0, 1)]
        return self._first(lambda T, a: abs(side(T)(np.full_like(a, e), a) - a), a=a)

    @cached_property
    def units(self) -> tuple[float | None, float | None]:
        """The left unit and the right unit; of several, a simple one."""
        left = self._unit(lambda T: T)
        return left, self._unit(_swapped) if self.asymmetry else left

    def _unit(self, side: Callable[[Any], Any]) -> float | None:
        if not self.unit_failure(1.0, side):
            return 1.0
        # Any unit will serve, and the greatest is the greatest e with e ⊗ a ≤ a for every a.
        T, low, high = side(self._evaluate), 0.0, 1.0
        for _ in range(_HALVINGS):
            e = (low + high) / 2
            a = np.r_[self.inner[::3], np.nextafter(e, 0)]
            low, high = (e, high) if (T(np.full_like(a, e), a) <= a + 1e-15).all() else (low, e)
        near = [x for x in self._breakpoints if abs(x - low) < _CLOSE]
        candidates = (*near, round(low, _DIGITS), *self._breakpoints)
        return next((e for e in candidates if e > 0 and not self.unit_failure(e, side)), None)

    @cached_property
    def _square(self) -> Array:
        return self._evaluate(*_pairs(self.points, self.points)).reshape(len(self.points), -1)

    def _first_on_square(self, error: Callable[[Array, Array, Array], Array]) -> _Case:
        w, a = _pairs(self.points, self.points)
        suspect = ~(error(self._square.ravel(), w, a) <= TOLERANCE)
        return self._first(lambda T, w, a: error(T(w, a), w, a), w=w[suspect], a=a[suspect])

    @cached_property
    def is_bounded(self) -> bool:
        """Whether it lies in [0, 1], is 0 with an operand, and keeps the bounds of its units."""
        left, right = (np.nan if e is None else e for e in self.units)

        def excess(t: Array, w: Array, a: Array) -> Array:
            low = np.maximum(a * (w >= left), w * (a >= right))
            high = np.minimum(np.where(w <= left, a, a > 0), np.where(a <= right, w, w > 0))
            return np.asarray(np.maximum(low - t, t - high))

        return not self._first_on_square(excess)

    def violations(self) -> Iterator[Violation]:
        """Yield the faults of its values and of its order."""
        if case := self._first_on_square(lambda t, w, a: np.maximum(-t, t - 1)):
            yield "closure (w ⊗ a lies in [0, 1])", case
            return
        if case := self._first_on_square(lambda t, w, a: t * (np.minimum(w, a) == 0)):
            yield "keeping the bottom (0 ⊗ a = 0 = w ⊗ 0)", case
        elif case := self._fall(self._square, lambda T: T):
            yield "monotonicity (v ≤ w gives v ⊗ a ≤ w ⊗ a)", case
        elif case := self._fall(self._square.T, _swapped):
            yield "monotonicity (v ≤ w gives a ⊗ v ≤ a ⊗ w)", case

    def _fall(self, square: Array, side: Callable[[Any], Any]) -> _Case:
        row, column = np.nonzero(square[:-1] - square[1:] > TOLERANCE)
        v, w, a = self.points[row], self.points[row + 1], self.points[column]
        return self._first(lambda T, v, w, a: side(T)(v, a) - side(T)(w, a), v=v, w=w, a=a)

    # What follows takes many evaluations, and so the compiled product.

    def non_associativity(self, product: Broadcasting) -> _Case:
        """Where (a ⊗ b) ⊗ c ≠ a ⊗ (b ⊗ c)."""
        points = np.r_[few_elements(UnitInterval(), ELEMENTS), between(self._breakpoints)]
        table = product(points[:, None], points)
        for a, row in zip(points[:, None], table, strict=True):
            with np.errstate(invalid="ignore"):
                gaps = abs(product(row[:, None], points) - product(a, table))
            if (is_wrong := ~(gaps <= TOLERANCE)).any():
                b, c = points[np.argwhere(is_wrong)[0]]
                return {"a": float(a[0]), "b": float(b), "c": float(c)}
        return None

    def jumps(self, product: Broadcasting) -> Iterator[tuple[float, float]]:
        """Yield points (w, a), with w > 0, just past a jump in the first argument."""
        cell, a = _pairs(np.arange(len(self.points) - 1), np.r_[0.5, self.inner, 1.0])
        low, high = self.points[cell], self.points[cell + 1]
        start, end = product(low, a), product(high, a)
        # Follow the half that rises more, for as long as any rise is left.
        for _ in range(_HALVINGS):
            low, high, a, start, end = (
                v[end - start > TOLERANCE] for v in (low, high, a, start, end)
            )
            value = product(middle := (low + high) / 2, a)
            is_early = value - start > end - value
            high, end = np.where(is_early, (middle, value), (high, end))
            low, start = np.where(is_early, (low, start), (middle, value))
        wide = product(np.minimum(high + _FAR, 1), a) - product(np.maximum(low - _FAR, 0), a)
        is_jump = (end - start > np.maximum(TOLERANCE, continuity.PERSISTENCE * wide)) & (low > 0)
        return zip(high[is_jump].tolist(), a[is_jump].tolist(), strict=True)


def is_reached_early(function: pieces.Binary, w: float, a: float) -> bool:
    """Tell whether the upper side of a jump owns its edge, which breaks left-continuity."""
    left, right = max(w - continuity.NEAR, 0.0), min(w + continuity.NEAR, 1.0)
    before, at = (pieces.value_on_edge(function, left, end, a) for end in (left, right))
    if before is None or at is None:
        return False
    # The upper piece may be a root that is not real before the edge. Beside 1 there is no room to
    # tell such a root from a jump.
    return w < 1 - _FAR if np.isnan(at) else at - before > TOLERANCE
