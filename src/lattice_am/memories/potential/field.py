"""The field of a fixed, saliency-weighted penalty, and its descent."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.encoding import full_scale
from lattice_am.kernels import field as loops
from lattice_am.kernels.field import Penalty
from lattice_am.kernels.scalars import Scalar
from lattice_am.memories.potential.base import Point, Potential
from lattice_am.memories.potential.kernel import LEAST_DISTANCE

#: The error at which the robust penalty has reached half its bound.
ROBUST_SCALE = 0.15
#: Up to this many patterns, the automatic width comes from every pair of them.
MOST_PAIRED = 64

_STILL = 1e-14
# Saliency and ρ′ can favour a pattern by 10⁵ at most, which leaves a smaller share below rounding.
_NEGLIGIBLE_LOG_SHARE = -52.0
_HALVINGS = 40


def _square(square: Scalar) -> Scalar:
    return square


def _one(square: Scalar) -> Scalar:
    return 1.0


def _saturating(square: Scalar) -> Scalar:
    return square / (square + ROBUST_SCALE**2)


def _saturating_slope(square: Scalar) -> Scalar:
    return ROBUST_SCALE**2 / (square + ROBUST_SCALE**2) ** 2


PENALTIES = {"quadratic": Penalty(_square, _one), "robust": Penalty(_saturating, _saturating_slope)}


@dataclass(frozen=True)
class Field(Potential):
    """The field of a fixed penalty ρ, with d_ξ = Σ_i s_i^ξ ρ(x_i − x_i^ξ).

    Attributes:
        saliency: Positive weights of the patterns' shape, on any scale.
        width: σ; or `"least"` or `"auto"`, as `PotentialFieldMemory` has them.
    """

    saliency: Array
    penalty: Penalty
    width: float | str

    @property
    def penalty_name(self) -> str:
        return next(name for name, penalty in PENALTIES.items() if penalty is self.penalty)

    def over(self, known: Mask | None) -> "Field":
        """Return the field as a partly known cue sees it."""
        return self if known is None or known.all() else replace(self, known=known)

    @cached_property
    def _unit(self) -> float:
        return 1 / full_scale(self.patterns.dtype)

    @cached_property
    def _seen(self) -> Array:
        ones = np.ones(self.patterns.shape[1], np.uint8)
        return ones if self.known is None else ones * self.known

    @cached_property
    def _weights(self) -> Array:
        return self.saliency if self.known is None else self.saliency * self.known

    @cached_property
    def _totals(self) -> Array:
        """What each pattern's saliency is divided by, so that it sums to 1 over known elements."""
        return np.asarray(self._weights.sum(axis=1, dtype=np.float64))

    def distances(self, state: Array) -> Array:
        """Return d_ξ = Σ_i s_i^ξ ρ(x_i − x_i^ξ)."""
        sums = loops.distances(self.penalty, state, self.patterns, self._weights, self._unit)
        return np.asarray(sums / self._totals)

    @cached_property
    def _measured(self) -> dict[int, Array]:
        return {}

    def _gaps(self, index: int) -> Array:
        """Return the distances at a stored pattern; those of a few patterns are measured once."""
        if (gaps := self._measured.get(index)) is None:
            gaps = self.distances(self.as_state(self.patterns[index]))
            if len(self._measured) < MOST_PAIRED:
                self._measured[index] = gaps
        return gaps

    def _at_pattern(self, index: int) -> Point:
        return Point(self, self.patterns[index], index, self._gaps(index))

    @cached_property
    def variance(self) -> float:
        """σ². By default, the greatest under which every stored pattern is a fixed point."""
        if not isinstance(self.width, str):
            return self.width**2
        return self._variance_apart(range(len(self.patterns)))

    def _variance_apart(self, indices: Iterable[int]) -> float:
        """Return the greatest σ² under which no other pattern pulls at any of these."""
        least = min(
            gaps[gaps > LEAST_DISTANCE].min(initial=np.inf) for gaps in map(self._gaps, indices)
        )
        if least == np.inf:
            # One pattern has no rival. No distance exceeds 1, so this reaches every cue.
            return 2 / min(1.0, self.kernel.support)
        return float(least / self.kernel.reach(least))

    def start(self, values: Array) -> Point:
        """Return the point of a cue. Among many patterns, its nearest alone sets the width."""
        point = self.at(values)
        if self.width != "auto" or len(self.patterns) <= MOST_PAIRED:
            return point
        # The copy shares what has been computed, which `replace` would not.
        focused = copy.copy(self)
        variance = self._variance_apart([int(point.distances.argmin())])
        object.__setattr__(focused, "variance", variance)
        return replace(point, field=focused)

    def at(self, values: Array) -> Point:
        distances = self.distances(state := self.as_state(values))
        if (index := self.index(state, distances)) is not None:
            return self._at_pattern(index)
        return Point(self, state, None, distances)

    def mean(self, state: Array, distances: Array) -> Array:
        return self._mean(state, self._shares(distances))

    def _shares(self, distances: Array) -> Array:
        """Return −κ′ for each pattern, scaled so that the greatest is 1, or all 0 if none pulls."""
        u = np.maximum(distances, LEAST_DISTANCE) / self.variance
        logs = self.kernel.log_slope(u) - np.log(self._totals)
        logs -= max(logs.max(), np.finfo(float).min)
        return np.asarray(np.where(logs > _NEGLIGIBLE_LOG_SHARE, np.exp(logs), 0.0))

    def _mean(self, state: Array, shares: Array) -> Array:
        if not shares.any():
            return state
        operands = state, self._seen, self.patterns, self.saliency, shares, self._unit
        return loops.means(self.penalty, *operands)

    def step(self, point: Point) -> Point | None:
        """Move to m, which descends where κ is convex; elsewhere shorten the step until it does."""
        shares = self._shares(point.distances)
        if np.count_nonzero(shares) == 1 and point.index is None:
            # One pattern pulls alone, so m is that pattern.
            following = self._at_pattern(int(shares.argmax()))
            if following.log_depth >= point.log_depth:
                return following
        target = self._mean(point.state, shares)
        # Unknown elements do not count in the energy, so they are filled in whatever it says.
        filled = target if self.known is None else np.where(self.known, point.state, target)
        is_unfilled = self.known is not None and not self.is_within(point.state, filled, _STILL)
        for _ in range(_HALVINGS):
            if self.is_within(point.state, target, _STILL):
                break
            if (following := self.at(target)).log_depth > point.log_depth:
                return following
            if is_unfilled:
                return self.at(filled)
            target = (target + point.state) / 2
        return None
