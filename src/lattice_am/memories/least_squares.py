"""The lattice memory whose weights have the least squared error, for targets with noise."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra
from lattice_am.arrays import Array, DType
from lattice_am.errors import AxiomError
from lattice_am.io.resources import require_memory
from lattice_am.memories.implicative import LatticeRule
from lattice_am.memories.lattice import LatticeMemory, Threshold
from lattice_am.memories.parameters import require_flag
from lattice_am.memories.weighted import WeightedMemory, WeightedRule
from lattice_am.rules.patterns import TrainingSet
from lattice_am.weights import Dense

# A parameter's range is cut into this many parts, and then halved about the best value so far.
_PARTS, _HALVINGS = 8, 7


class LearntRule(WeightedRule):
    """Applies the weights and the threshold that are among the arrays."""

    @property
    def sources(self) -> list[Array]:
        return [*super().sources, self.data.arrays["weights"]]

    def record(self, X: Array, Y: Array) -> None:
        read, arrays = self.data.lattice.encoding.read, self.data.arrays
        W, threshold = (read(arrays[name], name) for name in ("weights", "threshold"))
        if (*W.shape, *threshold.shape) != (Y.shape[1], X.shape[1], Y.shape[1]):
            raise ValueError("the weights or the threshold do not fit the patterns and targets")
        self.W, self.threshold = Dense(self.engine, W.T[None]), threshold

    def result_dtype(self, cue: DType) -> DType:
        # Levels stand for fractions, but a fit to whole numbers is not whole.
        dtype = super().result_dtype(cue)
        return dtype if dtype.kind == "f" or self.data.encoding.span else self.threshold.dtype

    @property
    def reads_patterns(self) -> bool:
        return False


class LeastSquaresMemory(WeightedMemory):
    """The memory for noisy targets: θ ∨ W ∘ x comes as near them as it can, in the sum of squares.

    A `LatticeMemory` never recalls above a target, so one that is too low spoils every cue. This
    memory starts from those weights and lowers their error, to a local optimum. Each weight then
    moves to the middle of the values that fit about as well, which predicts better. The same data
    give the same weights. Without targets, and over an algebra with a unit, the two are the same.

    Args:
        algebra: An `Algebra` on a chain of floats, or a spec such as `"product"` or `"max-plus"`.
        dual: Whether to use the dual algebra.
        threshold: Whether to learn θ. `"auto"` does for t-norms.
        tune: Whether to learn the algebra's parameters too, such as the p of `"yager:2"`.

    Examples:
        >>> X, Y = [[0.0], [0.0], [4.0]], [[0.5], [1.5], [5.0]]
        >>> LeastSquaresMemory("max-plus").fit(X, Y).recall([2.0]).round(6)
        array([3.])
    """

    algebra_parameter = "algebra"

    def __init__(
        self,
        algebra: Algebra | str = "product",
        *,
        dual: bool = False,
        threshold: Threshold = "auto",
        tune: bool = False,
    ) -> None:
        self.algebra, self.dual = algebra, dual
        self.threshold, self.tune = threshold, tune
        require_flag("tune", tune)
        # That memory takes the other parameters too, and checks them.
        lattice = LatticeMemory(algebra, dual=dual, threshold=threshold).lattice
        is_real = np.asarray(lattice.bottom).dtype.kind == "f" and lattice.elements() is None
        if not (lattice.is_chain and is_real):
            raise ValueError(f"a squared error needs a chain of floats, and {lattice!r} is none")

    @property
    def algebra_(self) -> Algebra:
        """The algebra that it recalls by, before any dual is taken, with its learnt parameters."""
        algebra: Algebra = self.rule_.algebra
        return algebra.dual if self.dual else algebra

    def learn(self, data: TrainingSet) -> WeightedRule:
        if self.tune and not getattr(self.get_algebra(), "params", None):
            raise ValueError(f"{self.algebra!r} has no parameter to tune; 'yager:2', for one, has")
        arrays, threshold = data.arrays, self.threshold
        threshold = data.algebra.uses_threshold if threshold == "auto" else bool(threshold)
        if data.targets is None and data.algebra.unit is not None:
            return LatticeRule(data, None, threshold)
        if "weights" not in arrays:
            arrays |= self._learnt(data, threshold)
        data.algebra = self._member(arrays["params"].tolist())
        return LearntRule(data)

    def _member(self, values: list[float]) -> Algebra:
        """Return the working algebra, with these values of the parameters that are learnt."""
        algebra: Any = self.get_algebra()
        if self.tune:
            algebra = algebra.with_params(**dict(zip(algebra.params, values, strict=True)))
        member: Algebra = algebra.dual if self.dual else algebra
        return member

    def _learnt(self, data: TrainingSet, threshold: bool) -> dict[str, Array]:
        from lattice_am.relations.regression import least_squares

        outputs = math.prod(data.target_shape)
        require_memory(4 * 8 * outputs * data.size, "the matrix of weights", "use smaller patterns")
        X = data.as_floats(data.patterns).T.copy()
        Y = X if data.targets is None else data.as_floats(data.targets).T.copy()

        def fitted(values: list[float], centre: bool) -> tuple[float, dict[str, Array]]:
            algebra = self._member(values)
            engine = algebra.engine(X, Y)
            # θ comes from the weight of one more input, which never changes.
            unit = engine.top if algebra.unit is None else algebra.unit
            constant = np.full((int(threshold), X.shape[1]), unit, X.dtype)
            both, errors = least_squares(engine, np.vstack([constant, X]), Y, centre=centre)
            first, W = np.hsplit(both, [len(constant)])
            floors = engine.sup_product.matmul(first, constant[:, :1])[:, 0]
            params = np.array(values, np.float64)
            return math.fsum(errors), {"weights": W.copy(), "threshold": floors, "params": params}

        if not self.tune:
            return fitted([], True)[1]
        return fitted(_tuned(self.get_algebra(), lambda tried: fitted(tried, False)[0]), True)[1]

    def describe(self) -> dict[str, str]:
        is_learnt = self._fitted and self.tune
        return super().describe() | ({"learnt algebra": repr(self.algebra_)} if is_learnt else {})


def _tuned(algebra: Any, error_of: Callable[[list[float]], float]) -> list[float]:
    """Search the ranges of an algebra's parameters, moving one at a time, for the least error."""
    given, family = list(algebra.params.values()), algebra.family
    ranges = family.ranges.values() if family else [(-math.inf, math.inf)] * len(given)
    given_error = error_of(given)

    @cache
    def error_at(shares: tuple[float, ...]) -> float:
        if not all(0 < share < 1 for share in shares):
            return math.inf
        try:
            return error_of(list(map(_in_range, shares, ranges, given)))
        except AxiomError:
            return math.inf

    def best_near(shares: tuple[float, ...], moves: list[float]) -> tuple[float, ...]:
        near = [(*shares[:i], s + d, *shares[i + 1 :]) for i, s in enumerate(shares) for d in moves]
        best_shares = min(shares, *near, key=error_at)
        return shares if best_shares == shares else best_near(best_shares, moves)

    shares = best_near((0.5,) * len(given), [n / _PARTS for n in range(-_PARTS, _PARTS)])
    for step in (1 / (_PARTS << n) for n in range(1, 1 + _HALVINGS)):
        shares = best_near(shares, [-step, step])
    return list(map(_in_range, shares, ranges, given)) if error_at(shares) < given_error else given


def _in_range(share: float, ends: tuple[float, float], given: float) -> float:
    """Map (0, 1) onto a range, without a function whose last bit may depend on the processor."""
    (low, high), odds = ends, share / (1 - share)
    if math.isfinite(high - low):
        return low + share * (high - low)
    if math.isinf(low) and math.isinf(high):
        return (given if math.isfinite(given) else 0) + odds - 1 / odds
    return low + odds * odds if math.isfinite(low) else high - odds * odds
