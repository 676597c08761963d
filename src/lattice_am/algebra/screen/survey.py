"""What is true of an operator on [0, 1], as far as numbers can show. `laws` has the proofs.

Order is tested at the breakpoints and on both sides of each. Equations are tested between them,
where rounding cannot choose the wrong piece; left-continuity then carries them to the edges.

Every monotone function of floats has a greatest solution of T(a, z) ≤ b, so the adjunction cannot
show a failure of left-continuity. A jump is looked for directly, and the question is which of its
sides owns the edge. A `Survey` asks that of the comparisons in the operator's own code, wherever
the jump lies. `first_jump` needs only values, and so asks where floats are exact enough to tell.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np

from lattice_am.algebra.screen.breakpoints import Binary, around, value_on_edge
from lattice_am.arrays import TOLERANCE, Array, Mask
from lattice_am.kernels.fold import Broadcasting
from lattice_am.lattice.samples import ELEMENTS, SPREAD, between, few_elements
from lattice_am.lattice.unit_interval import UnitInterval

#: A law with its statement, and the elements at which it fails.
Violation: TypeAlias = tuple[str, dict[str, Any]]
#: A counterexample, or `None` if there is none.
_Case: TypeAlias = dict[str, Any] | None

LEFT_CONTINUITY = "w ⊗ a is the limit of v ⊗ a as v rises to w"
_IN_THE_SECOND = "a ⊗ w is the limit of a ⊗ v as v rises to w"

_ROUND, _DYADIC, _DECIMAL = np.arange(17) / 16, np.arange(1, 129) / 128, np.arange(1, 101) / 100
#: How many points `first_jump` tries.
JUMP_POINTS = (len(_DYADIC) + len(_DECIMAL)) * (len(_DYADIC) - 1)
_CLOSE, _BESIDE_A_UNIT = 1e-9, 1e-6
_HALVINGS, _DIGITS = 53, 12
# A rise across the least of these distances is compared with that across a longer one: the longest
# on a grid, and the shorter where bisection has placed it.
_NEAR, _ASIDE, _FAR, _FAR_ON_A_GRID = 2.0**-48, 2.0**-30, 2.0**-20, 2.0**-12
# Over that range of distances a root as steep as x^0.01 still falls by a fifth; a jump does not.
_PERSISTENCE = 0.85


class Product(Protocol):
    """What a search for jumps needs of an algebra on [0, 1]."""

    @property
    def breakpoints(self) -> tuple[float, ...]: ...

    @property
    def is_continuous_by_construction(self) -> bool: ...

    def product(self, w: Any, a: Any) -> Array: ...


def _is_jump(near: Array, far: Array) -> Mask:
    """Tell a jump from a steep rise, by the rises across a tiny distance and a longer one."""
    return np.asarray(near > np.maximum(TOLERANCE, _PERSISTENCE * far))


def jumps(algebra: Product, w: Array, a: Array) -> Mask:
    """Tell where the product jumps as its first operand rises to w."""
    value = algebra.product(w, a)
    rises = (value - algebra.product(np.maximum(w - s, 0), a) for s in (_NEAR, _FAR_ON_A_GRID))
    found = _is_jump(*rises)
    return np.asarray(found & (found.any() and not algebra.is_continuous_by_construction))


def first_jump(algebra: Product) -> _Case:
    """Return a point at which the product is not left-continuous, if a grid holds one."""
    rounded = np.r_[_DECIMAL, algebra.breakpoints]
    for points, asides in ((_DYADIC, [0.0]), (rounded, [0.0, -_ASIDE, _ASIDE])):
        w, a = np.meshgrid(points, _DYADIC[:-1])
        # A decimal is rounded, so there only a jump that does not move with a can be placed.
        found = np.all([jumps(algebra, w, a + aside) for aside in asides], axis=0)
        if found.any():
            at = np.argmin(np.where(found, np.abs(a - 0.5), np.inf))
            return {"w": float(w.flat[at]), "a": float(a.flat[at])}
    return None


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
        function: The operator on two numbers, whose comparisons can be watched.
        evaluate: The same on arrays.
        precisely: The same in higher precision. A formula can be right and yet cancel in floats,
            as aᵖ + 1 − 1 does, and this tells that from a slip.
        compiled: The same for searches that take many evaluations. It may rest on the `units`,
            `asymmetry` and `is_bounded`.
        breakpoints: Where it changes its piece.
    """

    def __init__(
        self,
        function: Binary,
        evaluate: Broadcasting,
        precisely: Broadcasting,
        compiled: Broadcasting,
        breakpoints: tuple[float, ...],
    ) -> None:
        self._function, self._compiled = function, compiled
        self._evaluate, self._precisely, self._breakpoints = evaluate, precisely, breakpoints
        self.inner = np.unique(np.r_[SPREAD, between(breakpoints)])
        self.points = np.unique(np.r_[_ROUND, SPREAD, around(breakpoints)])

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

    def _unit_failure(self, e: float, side: Callable[[Any], Any] = lambda T: T) -> _Case:
        """Where e ⊗ a ≠ a."""
        a = np.r_[0.5, self.points, np.clip([e - _BESIDE_A_UNIT, e + _BESIDE_A_UNIT], 0, 1)]
        return self._first(lambda T, a: abs(side(T)(np.full_like(a, e), a) - a), a=a)

    @cached_property
    def units(self) -> tuple[float | None, float | None]:
        """The left unit and the right unit; of several, a simple one."""
        left = self._unit(lambda T: T)
        return left, self._unit(_swapped) if self.asymmetry else left

    def _unit(self, side: Callable[[Any], Any]) -> float | None:
        if not self._unit_failure(1.0, side):
            return 1.0
        # Any unit will serve, and the greatest is the greatest e with e ⊗ a ≤ a for every a.
        T, low, high = side(self._evaluate), 0.0, 1.0
        for _ in range(_HALVINGS):
            e = (low + high) / 2
            a = np.r_[self.inner[::3], np.nextafter(e, 0)]
            low, high = (e, high) if (T(np.full_like(a, e), a) <= a + 1e-15).all() else (low, e)
        near = [x for x in self._breakpoints if abs(x - low) < _CLOSE]
        candidates = (*near, round(low, _DIGITS), *self._breakpoints)
        return next((e for e in candidates if e > 0 and not self._unit_failure(e, side)), None)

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

    def _faults_of_order(self) -> Iterator[Violation]:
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

    @cached_property
    def non_associativity(self) -> _Case:
        """Where (a ⊗ b) ⊗ c ≠ a ⊗ (b ⊗ c)."""
        points = np.r_[few_elements(UnitInterval(), ELEMENTS), between(self._breakpoints)]
        product = self._compiled
        table = product(points[:, None], points)
        for a, row in zip(points[:, None], table, strict=True):
            with np.errstate(invalid="ignore"):
                gaps = abs(product(row[:, None], points) - product(a, table))
            if (is_wrong := ~(gaps <= TOLERANCE)).any():
                b, c = points[np.argwhere(is_wrong)[0]]
                return {"a": float(a[0]), "b": float(b), "c": float(c)}
        return None

    @cached_property
    def jumps(self) -> tuple[list[tuple[float, float]], ...]:
        """Points (w, a) just past the jumps of w ⊗ a in w, and those of a ⊗ w."""
        first = [*self._jumps(self._compiled)]
        return first, [*self._jumps(_swapped(self._compiled))] if self.asymmetry else first

    def _jumps(self, product: Broadcasting) -> Iterator[tuple[float, float]]:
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
        is_jump = _is_jump(end - start, wide) & (low > 0)
        return zip(high[is_jump].tolist(), a[is_jump].tolist(), strict=True)

    # The verdicts.

    @property
    def is_symmetric_below_minimum(self) -> bool:
        """Whether it is a t-norm in all but associativity and `faults`."""
        return not self.asymmetry and self.units[0] == 1 and self.is_bounded

    @property
    def is_t_norm(self) -> bool:
        """Whether it obeys the equations of a t-norm; `faults` has the rest."""
        return self.is_symmetric_below_minimum and not self.non_associativity

    @cached_property
    def faults(self) -> list[Violation]:
        """The ways in which it fails to keep joins, and so to have a residual."""
        if faults := [*self._faults_of_order()]:
            return faults
        sides = {LEFT_CONTINUITY: self._function, _IN_THE_SECOND: _swapped(self._function)}
        for (statement, side), places in zip(sides.items(), self.jumps, strict=True):
            for w, a in sorted(places, key=lambda point: abs(point[1] - 0.5)):
                if _is_reached_early(side, w, a):
                    return [(f"left-continuity ({statement})", {"w": w, "a": a})]
        return []

    def faults_as_t_norm(self) -> Iterator[Violation]:
        """Yield the equations of a t-norm that it breaks."""
        if self.units[0] != 1:
            yield "unit (1 ⊗ a = a)", self._unit_failure(1.0) or {}
        if case := self.asymmetry:
            yield "commutativity (a ⊗ b = b ⊗ a)", case
        if case := self.non_associativity:
            yield "associativity ((a ⊗ b) ⊗ c = a ⊗ (b ⊗ c))", case


def _is_reached_early(function: Binary, w: float, a: float) -> bool:
    """Tell whether the upper side of a jump owns its edge, which breaks left-continuity."""
    left, right = max(w - _NEAR, 0.0), min(w + _NEAR, 1.0)
    before, at = (value_on_edge(function, left, end, a) for end in (left, right))
    if before is None or at is None:
        return False
    # The upper piece may be a root that is not real before the edge. Beside 1 there is no room to
    # tell such a root from a jump.
    return w < 1 - _FAR if np.isnan(at) else at - before > TOLERANCE
