"""Every continuous Archimedean t-norm is max-plus, in the coordinates u = −f(x) of its generator.

So a product of matrices takes one slow function for each entry, and an addition for each term.
Floats cannot follow every generator everywhere: f overflows, underflows or loses digits, most of
all near a family's limits. A `Chart` finds out where it agrees with the direct operator, and
whoever uses it computes directly each result that lies elsewhere.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from typing import TypeAlias

import numpy as np

from lattice_am.arrays import Array, DType, Mask
from lattice_am.engine import Arithmetic, Engine, rounding_slack
from lattice_am.kernels.compiled import CompiledFold, Judge
from lattice_am.kernels.fold import WITNESS
from lattice_am.kernels.loops import Kernel
from lattice_am.kernels.ranks import ranked_witnesses
from lattice_am.kernels.scalars import Parameters, Scalar, add
from lattice_am.kernels.spans import SPAN
from lattice_am.kernels.threads import for_blocks
from lattice_am.lattice.base import NumericChain, Opposite

#: `f(x, parameters)`.
Unary: TypeAlias = Callable[[Scalar, Parameters], Scalar]
#: A chart's `void`, and the least and the greatest coordinate that is trusted.
Limits: TypeAlias = tuple[float, float, float]

# How far a chart may stray from the direct operator, by the width of the elements.
_TOLERANCES = {4: 5e-7, 8: 5e-14}
# Small results must keep half their digits too.
_RELATIVE = {4: 1e-4, 8: 1e-8}
# A generator that magnifies an ulp this many times brings it near the tolerance.
_STEEP = 64
_MAP_COST = 32
# A product of matrices repays the chart if each entry takes part in this many terms.
_LEAST_SIDE, _LEAST_TERMS = 4, 2**18
# An entry takes about this many times as long alone as in a block of entries.
_SCATTERED = 4


@dataclass(frozen=True)
class _Depths(NumericChain):
    """[−∞, 0], where one half of the t-norm's interval lies at `-half`."""

    half: float
    bottom = np.float32(-np.inf)
    top = np.float32(0)

    def height(self, values: Array) -> Array:
        # Sums of heights must not be ruled by the few elements that lie very deep.
        return self.half / (self.half - values)


def _subtract(b: Scalar, a: Scalar, _: Parameters) -> Scalar:
    return b - a


def _capped_difference(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return b - a if b < a else a - a


def is_doubted(u: Scalar, limits: Limits) -> Scalar:
    """Tell whether a coordinate, or each of an array, stands for an untrusted result."""
    void, low, high = limits
    return ((u > void) & (u < low)) | ((u > high) & (u < 0))


def _forward(f: Unary, is_dual: bool) -> Kernel:
    def forward(out: Array, x: Array, p: Parameters) -> None:
        values, at_zero, least, most = p
        for i in range(out.size):
            t = 1.0 - x[i] if is_dual else np.float64(x[i])
            # Only the two ends may reach 0 and ∞, so that overflow and underflow can be seen.
            depth = max(least, min(most, f(t, values)))
            is_top, is_bottom = x[i] == (not is_dual), x[i] == is_dual
            out[i] = 0.0 if is_top else -at_zero if is_bottom else -depth

    return forward


def _backward(inverse: Unary, is_dual: bool) -> Kernel:
    def backward(out: Array, u: Array, p: Parameters) -> None:
        values, at_zero, _, _ = p
        for i in range(out.size):
            depth = -np.float64(u[i])
            t = min(1.0, max(0.0, inverse(depth, values)))
            t = 1.0 if depth <= 0 else 0.0 if depth >= at_zero else t
            out[i] = 1.0 - t if is_dual else t

    return backward


class Chart:
    """The coordinates of one engine's codes, in which its product is a sum.

    Args:
        direct: The engine of a t-norm or of its dual, on floats.
        f: The generator.
        inverse: Its inverse.
        values: Their parameters.
        dtype: The floats that hold coordinates.

    Attributes:
        engine: Max-plus on [−∞, 0]. It is upright for a dual too.
        tolerance: How far a trusted result may be from the direct one.
        void: The sum below which a nilpotent t-norm is 0, whatever rounding has done.
    """

    def __init__(
        self, direct: Engine, f: Unary, inverse: Unary, values: Parameters, dtype: DType
    ) -> None:
        self.direct, self._functions = direct, (f, inverse)
        self._is_dual = isinstance(direct.lattice, Opposite)
        self.tolerance = _TOLERANCES[direct.bottom.itemsize]
        with np.errstate(all="ignore"):
            at_zero, half = (np.float64(f(np.float64(t), values)) for t in (0, 0.5))
        at_zero = at_zero if at_zero > 0 else np.float64(np.inf)
        limits = np.finfo(dtype)
        parameters = values, at_zero, np.float64(limits.tiny), np.float64(limits.max / 4)
        arithmetic = Arithmetic(
            add,
            _subtract,
            _capped_difference,
            parameters=parameters,
            slack=4 * rounding_slack(dtype),
        )
        self.engine = arithmetic.engine(_Depths(float(np.clip(half, 1e-30, 1e30))), dtype)
        self.void = -float(at_zero) * (1 + self.engine.slack)
        self._low, self._high = self._trusted_range()

    def _map(self, loop: Callable[..., Kernel], function: Unary, x: Array, dtype: DType) -> Array:
        fold, result = self.engine.sup_product, np.empty(x.shape, dtype)
        assert isinstance(fold, CompiledFold)
        out, flat = result.ravel(), x.ravel()

        def work(start: int, stop: int) -> None:
            fold.run(loop, (function, self._is_dual), out[start:stop], flat[start:stop])

        for_blocks(work, out.size, _MAP_COST)
        return result

    def forward(self, codes: Array) -> Array:
        """Return the coordinates of the direct engine's codes."""
        return self._map(_forward, self._functions[0], codes, self.engine.bottom.dtype)

    def backward(self, coordinates: Array) -> Array:
        """Return the direct engine's codes."""
        return self._map(_backward, self._functions[1], coordinates, self.direct.bottom.dtype)

    def allowed(self, values: Array) -> Array | float:
        """Return how far the chart may be from these direct results."""
        if self._is_dual or np.isfinite(self.void):
            return self.tolerance
        return np.asarray(np.minimum(self.tolerance, _RELATIVE[values.itemsize] * values))

    def _trusted_range(self) -> tuple[float, float]:
        """Return the coordinates between which sums give what the direct operator does."""
        dtype = self.direct.bottom.dtype
        # The probes are not round numbers, since those hide cancellation.
        tiny, eps = np.finfo(dtype).tiny, np.finfo(dtype).eps
        small = np.append(np.geomspace(np.sqrt(tiny), eps, 32), np.geomspace(eps, 0.497, 96))
        x = np.concatenate([small, 1 - small, np.arange(64) * np.sqrt(2) % 1, [1]])
        x = np.unique(x.astype(dtype))
        u = self.forward(x)
        sums = u[:, None] + u
        expected = self.direct.sup_product.pointwise(x[:, None], x)
        is_wrong = ~(np.abs(self.backward(sums) - expected) <= self.allowed(expected))
        middle = self.forward(np.array([0.5], dtype))[0]
        low = sums[is_wrong & (sums <= middle)].max(initial=-np.inf)
        high = sums[is_wrong & (sums >= middle)].min(initial=0)
        # Step back from the failures by a few probes, since one can pass by luck.
        inside = np.unique(u[(u > low) & (u < high)])
        if len(inside) < 6:
            return 0.0, -np.inf
        return self.void if low < self.void else float(inside[2]), float(inside[-3])

    @property
    def is_useful(self) -> bool:
        """Whether any results can be trusted."""
        return self._low < self._high

    @cached_property
    def has_same_weights(self) -> bool:
        """Whether the weights nearest the top act as those do that the direct engine can hold.

        Near the drastic end of a family, the last float before 1 lies far from it in coordinates.
        """
        step = np.finfo(self.direct.top.dtype).eps
        last, half = self.forward(
            np.array([abs(self.direct.top - step), 0.5], self.direct.top.dtype)
        )
        return bool(last / half < 4 * np.sqrt(step))

    def doubts(self, coordinates: Array) -> Mask:
        """Tell which results must be computed directly."""
        return np.asarray(is_doubted(coordinates, (self.void, self._low, self._high)))

    @cached_property
    def limits(self) -> Limits:
        """Those of results that are fed back, where a steep generator magnifies their last bit."""
        top = self.direct.top
        distances = np.geomspace(np.finfo(top.dtype).eps, 0.5, 128)
        u = self.forward(np.abs(top - distances).astype(top.dtype))
        high = u[u / u[-1] > _STEEP * distances].min(initial=self._high)
        return self.void, float(self._low), float(high)

    @cached_property
    def for_bytes(self) -> Engine | None:
        """The engine from 8-bit levels to coordinates and back, unless a rounding is in doubt."""
        direct = self.direct
        levels = direct.encode(np.arange(256, dtype=np.uint8))
        if self.doubts(self.forward((levels[:-1] + levels[1:]) / 2)).any():
            return None

        def decode(coordinates: Array, dtype: DType) -> Array:
            return direct.decode(self.backward(coordinates), dtype)

        return replace(self.engine, encode=self.forward(levels).take, decode=decode)

    @cached_property
    def reaches_top(self) -> bool:
        """Whether results near the top are trusted, which is where a join of many terms lies."""
        near = np.array([abs(self.direct.top - 1e-4)], self.direct.top.dtype)
        return not self.doubts(self.forward(near)).any()

    def floors(self, totals: Array, levels: int) -> Array:
        """Return, for each greatest sum, a sum below which no direct term can be the greatest.

        Direct terms may count as equal if they are rounded to so many `levels`.
        """
        # NumPy 2.0 takes no uint64 index. A negative one wraps round to the same entry.
        leading = totals.view(f"i{totals.itemsize}") >> 8 * totals.itemsize - 16
        with np.errstate(invalid="ignore"):
            floors: Array = totals - _margins(self, levels).take(leading)
        floors[floors <= self.void * (1 - 2 * self.engine.slack)] = -np.inf
        floors[totals <= self.void] = np.inf
        return floors


@lru_cache(maxsize=8)
def _margins(chart: Chart, levels: int) -> Array:
    """Tabulate how far a floor lies below its sum, by the sum's leading 16 bits."""
    dtype = chart.engine.bottom.dtype
    with np.errstate(all="ignore"):
        sums = (np.arange(2**16, dtype=f"u{dtype.itemsize}") << 8 * dtype.itemsize - 16).view(dtype)
        # Only trusted sums can be ruled out, so the top takes the floor of one.
        sums, sums[:2] = -np.abs(sums), 2 * chart._high
        values = chart.backward(sums)
        # The best sum and the best direct term may each be off, and by more than the probes were.
        errors = 4 * chart.allowed(values) + np.finfo(values.dtype).tiny + (levels and 1 / levels)
        lowered = np.clip(values + (errors if chart.direct.bottom else -errors), 0, 1)
        margins = np.where(chart.doubts(sums), np.inf, np.fmax(sums - chart.forward(lowered), 0))
        margins[0] -= sums[0]
    return np.asarray(np.maximum(margins, np.roll(margins, -1)))


def _chart_for(engine: Engine, left: Array, right: Array) -> Chart | None:
    """Return the chart that makes the product of two matrices quicker, if one does."""
    sides = (*left.shape[:2], right.shape[1])
    if min(sides) < _LEAST_SIDE or math.prod(sides) < _LEAST_TERMS:
        return None
    narrow, wide = engine.chart(engine.bottom.dtype), np.dtype(np.float64)
    chart: Chart | None = narrow if narrow and narrow.reaches_top else engine.chart(wide)
    return chart


def composed(engine: Engine, left: Array, right: Array) -> Array:
    """Return the engine's product of two matrices, through its charts if that is quicker."""
    if (chart := _chart_for(engine, left, right)) is None:
        return engine.sup_product.matmul(left, right)
    sums = chart.engine.sup_product.matmul(chart.forward(left), chart.forward(right))
    product, is_doubted = chart.backward(sums), chart.doubts(sums)
    rows, columns = (np.flatnonzero(is_doubted.any(axis=axis)) for axis in (1, 0))
    if _SCATTERED * np.count_nonzero(is_doubted) < len(rows) * len(columns):
        for row in rows:
            own = np.flatnonzero(is_doubted[row])
            product[row, own] = engine.sup_product.matmul(left[[row]], right[:, own])[0]
    elif len(rows):
        product[np.ix_(rows, columns)] = engine.sup_product.matmul(left[rows], right[:, columns])
    return product


def witnessed(engine: Engine, left: Array, right: Array, levels: int = 0) -> Array:
    """Return the `Fold.witnesses` of the engine's product, its terms rounded to any `levels`.

    A chart only rules terms out, and the direct operator decides between the rest. So the result
    does not depend on whether the matrices are large enough for a chart.
    """
    fold = engine.sup_product.rounded(levels) if levels else engine.sup_product
    if left.ndim == 3 and len(left) and _chart_for(engine, left[0], right[0]):
        return np.stack([witnessed(engine, a, b, levels) for a, b in zip(left, right, strict=True)])
    if left.ndim == 3 or (chart := _chart_for(engine, left, right)) is None:
        return fold.witnesses(left, right)
    if (found := ranked_witnesses(fold, left, right)) is not None:
        return found
    if len(right) < SPAN:
        more, bottom = SPAN - len(right), float(engine.bottom)
        left = np.pad(left, [(0, 0), (0, more)], constant_values=bottom)
        right = np.pad(right, [(0, more), (0, 0)], constant_values=bottom)
    sums, found = chart.engine.sup_product, np.empty((len(left), right.shape[1]), WITNESS)
    assert isinstance(fold, CompiledFold)
    assert isinstance(sums, CompiledFold)
    u, v = chart.forward(left), chart.forward(right)
    if np.isfinite(chart.void):
        # The bottom lies at the edge of the void, where each term would be judged.
        u[left == engine.bottom] = v[right == engine.bottom] = -np.inf

    def leading(values: Array, coordinates: Array, axis: int) -> tuple[Array, Array]:
        """Return the greatest coordinates, with and without those of the best value."""
        best = (values.max if engine.top else values.min)(axis, keepdims=True)
        others = np.where(values == best, -np.inf, coordinates)
        return coordinates.max(axis, keepdims=True), others.max(axis, keepdims=True)

    leaders = cache(lambda: (*leading(left, u, 1), *leading(right, v, 0)))

    def rivals(rows: slice, columns: slice) -> Array:
        u1, u2, v1, v2 = leaders()
        return np.asarray(np.maximum(u1[rows] + v2[:, columns], u2[rows] + v1[:, columns]))

    floors = partial(chart.floors, levels=levels)
    top, void = engine.top * (levels or 1), max(chart.void, float(np.finfo(u.dtype).min))
    sums.search(found, u, v, Judge(fold, left, right, top, void, floors, rivals))
    return found
