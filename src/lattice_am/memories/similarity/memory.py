"""The universal Hopfield network: s_ξ = sim(q, x^ξ), p = sep(s), and the result is Σ_ξ p_ξ y^ξ."""

import math
from collections.abc import Callable
from functools import cached_property
from numbers import Real
from typing import Any, cast

import numpy as np

from lattice_am.arrays import Array, DType, Mask
from lattice_am.encoding import FRACTIONS, Fractions, exponent_of, has_ends
from lattice_am.memories.base import Memory
from lattice_am.memories.codes import BitPlanes, levels_of
from lattice_am.memories.parameters import choose, require_flag
from lattice_am.memories.similarity.measures import DEGREES, MEASURES, SUMS, Stored, pairwise
from lattice_am.memories.similarity.search import best
from lattice_am.memories.similarity.separations import MIXING, SELECTING
from lattice_am.rules.base import Rule
from lattice_am.rules.batch import Batch
from lattice_am.rules.patterns import TrainingSet
from lattice_am.rules.recall import start

#: By default β is this, divided by the number of known elements if the score is a sum over them.
SHARPNESS = 1000.0
# Smaller weights are lost in the rounding of the greatest, so their patterns need not be read.
_NEGLIGIBLE = 2.0**-70
# Patterns beyond these powers of two are scaled to them, so that sums of squares fit in float64.
_EXPONENTS = -64, 480
_FLOAT32, _FLOAT64 = np.finfo(np.float32), np.finfo(np.float64)

#: The published memories that are instances of it, by their registered names.
PRESETS: dict[str, dict[str, Any]] = {
    "modern-hopfield": {"similarity": "correlation", "separation": "softmax"},
    "sparse-hopfield": {"similarity": "correlation", "separation": "sparsemax"},
    "exponential-correlation": {"separation": "softmax", "bits": True},
    "dendritic": {"similarity": "chebyshev"},
    "theta": {"similarity": "jaccard", "separation": "join"},
}


class SimilarityRule(Rule):
    """Scores, separates and mixes. States keep the dtype of levels unless they are mixed."""

    def __init__(self, data: TrainingSet, memory: "SimilarityMemory") -> None:
        super().__init__(data)
        similarity, self._separation = memory.parts()
        self._measure = pairwise(similarity) if callable(similarity) else MEASURES[similarity]
        self._beta, self._mixes = memory.beta, self._separation in MIXING
        self._scales_beta, self._degree = similarity in SUMS, DEGREES.get(similarity, 0)
        self._encoding = cast(Fractions, data.encoding)
        self._target_encoding = cast(Fractions, data.target_encoding)
        targets = data.patterns if data.targets is None else data.targets
        self._targets, rows = targets.reshape(len(targets), -1), self.rows(data.patterns)

        exponent = int(exponent_of(rows)) if (are_floats := rows.dtype.kind == "f") else 0
        is_scale_free = callable(similarity) or similarity in ("cosine", "correlation")
        self._shift = 0 if is_scale_free else exponent - int(np.clip(exponent, *_EXPONENTS))
        if not (are_floats or has_ends(rows.dtype)):
            rows = rows != 0 if data.encoding.span else FRACTIONS.as_floats(rows)
        grain = _FLOAT32.dtype if are_floats and exponent < _FLOAT32.maxexp else None
        self._stored = Stored(self._shifted(rows), data.encoding.is_bipolar, grain)
        self._bounds = self._encoding.bounds

    def _shifted(self, rows: Array) -> Array:
        return np.ldexp(FRACTIONS.as_floats(rows), -self._shift) if self._shift else rows

    def start(self, cues: Array, known: Mask | None) -> Array:
        common = self._encoding.common_dtype(cues.dtype, self.data.patterns.dtype)
        states = FRACTIONS.convert(cues, _FLOAT64.dtype if self._mixes else common)
        return states if known is None else states * known

    def _operands(self, states: Array, known: Mask | None) -> tuple[Array, Stored, Mask | None]:
        return self._shifted(states), self._stored, known

    @np.errstate(over="ignore", invalid="ignore")
    def scores(self, states: Array, known: Mask | None) -> Array:
        """Return each state's similarity to each pattern."""
        scores = self._measure(*self._operands(states, known))
        return np.ldexp(scores, self._degree * self._shift) if self._shift else scores

    @np.errstate(over="ignore", invalid="ignore")
    def step(self, states: Array, known: Mask | None) -> Array:
        results = self._recall(*self._operands(states, known))
        return FRACTIONS.convert(results, states.dtype) if self.has_feedback else results

    def _recall(self, cues: Array, stored: Stored, known: Mask | None) -> Array:
        """Mix the targets by their scores, or else choose the best."""
        Y = self._targets
        if self._mixes:
            scores = self._measure(cues, stored, known)
            weights = MIXING[self._separation](scores, self._sharpness(known))
            weights[weights < _NEGLIGIBLE] = 0
            used = weights.any(axis=0)
            return np.asarray(weights[:, used] @ FRACTIONS.as_floats(Y[used]))
        first, all_of = best(self._measure, cues, stored, known)
        results = Y.take(first, axis=0)
        if self._separation == "join":
            for number, result in enumerate(results):
                result[:] = Y[all_of(number)].max(axis=0)
        return results

    @cached_property
    def _range(self) -> np.float64:
        """The range of the shifted patterns. In [0, 1] it is rounded up to a power of two."""
        ends = FRACTIONS.as_floats(np.array([self._stored.rows.min(), self._stored.rows.max()]))
        whole = np.ptp(np.ldexp(self._bounds, -self._shift))
        return np.float64(min(whole, np.ldexp(1.0, exponent_of(np.ptp(ends)))))

    def _sharpness(self, known: Mask | None) -> Array | float:
        """Return β for the scores of the shifted patterns."""
        beta = SHARPNESS if self._beta == "auto" else float(self._beta)
        if self._separation == "power":
            return beta
        unit = self._range if self._beta == "auto" else np.ldexp(1.0, -self._shift)
        if self._beta == "auto" and self._scales_beta:
            beta /= self._stored.rows.shape[1] if known is None else known.sum(1)[:, None].clip(1)
        return np.asarray(np.clip(beta * unit**-self._degree, _FLOAT64.tiny, _FLOAT64.max))

    def changed(self, before: Array, after: Array) -> Mask:
        return super().changed(before, after) if self._mixes else (before != after).any(axis=1)

    def finish(self, states: Array, cue: DType) -> Array:
        stack, dtype = states.reshape(-1, *self.data.target_shape), self.result_dtype(cue)
        write = self._target_encoding.rounded if self._mixes else self._target_encoding.convert
        return write(stack, dtype)

    @property
    def nbytes(self) -> int:
        # Its copies of the patterns in the cues' dtypes only save time.
        return 0


class BitwiseRule(SimilarityRule):
    """The same on the bits of the levels, each of which is rounded after mixing."""

    reads_patterns = False

    def __init__(self, data: TrainingSet, memory: "SimilarityMemory") -> None:
        super().__init__(data, memory)
        patterns, targets = self.rows(data.patterns), self._targets
        if not data.encoding.span:
            patterns = self._encoding.to_unit(patterns)
        if not data.target_encoding.span:
            targets = self._target_encoding.to_unit(targets)
        self._code, self._target_code = (BitPlanes(levels_of(rows)) for rows in (patterns, targets))
        bits = self._code.bits(patterns) > 0
        self._stored = Stored(bits.reshape(len(bits), -1), is_bipolar=True)
        bits = bits if self.has_feedback else self._target_code.bits(targets) > 0
        self._targets, self._shift, self._bounds = bits.reshape(len(bits), -1), 0, FRACTIONS.bounds

    def start(self, cues: Array, known: Mask | None) -> Array:
        return FRACTIONS.as_floats(super().start(cues, known))

    def _operands(self, states: Array, known: Mask | None) -> tuple[Array, Stored, Mask | None]:
        bits = self._code.bits(self._encoding.to_unit(states))
        on_bits = None if known is None else np.tile(known, self._code.planes)
        return bits.reshape(len(states), self._stored.rows.shape[1]), self._stored, on_bits

    def _recall(self, cues: Array, stored: Stored, known: Mask | None) -> Array:
        code = self._target_code
        bits = FRACTIONS.convert(super()._recall(cues, stored, known), np.dtype(bool))
        planes = bits.reshape(len(bits), code.planes, bits.shape[1] // code.planes)
        return self._target_encoding.from_unit(code.fractions(planes))

    @property
    def nbytes(self) -> int:
        return self._stored.rows.nbytes + self._targets.nbytes * (not self.has_feedback)


class SimilarityMemory(Memory):
    """Scores each stored pattern against the cue, and returns the best, or a mix that favours it.

    The defaults give the nearest neighbour in L1. `memories.get` knows the published instances as
    `"nearest-neighbour"`, `"modern-hopfield"`, `"sparse-hopfield"` and
    `"exponential-correlation"`. `"dendritic"` and `"theta"` are simpler than their namesakes.

    Args:
        similarity: `"l1"`, `"l2"`, `"hamming"`, `"chebyshev"`, `"dot"`, `"cosine"`,
            `"correlation"`, `"subsethood"`, `"supersethood"` or `"jaccard"`; or a function
            `similarity(cue, pattern)` of two vectors, which is greater for a closer pair.
        separation: `"argmax"` returns the best pattern, and of equals the first; `"join"` the
            maximum of all the best. `"softmax"`, `"sparsemax"` and `"power"` mix the patterns.
        beta: How sharply a mix favours the best: the factor of the scores, or for `"power"` the
            exponent. By default it is 1,000, and as the factor of a sum over n elements, 1,000 / n;
            the unit is then the patterns' range, in [0, 1] rounded up to a power of two.
        bits: Whether to compare and mix the bits of the gray levels, and round each bit.

    Examples:
        >>> memory = SimilarityMemory().fit([[0.0, 1.0, 0.5], [1.0, 0.5, 0.0]])
        >>> memory.recall([0.25, 1.0, 0.0]), memory.scores([0.25, 1.0, 0.0])
        (array([0. , 1. , 0.5]), array([-0.75, -1.25]))
    """

    takes_targets = takes_reals = True

    def __init__(
        self,
        similarity: str | Callable[[Array, Array], float] = "l1",
        separation: str = "argmax",
        *,
        beta: float | str = "auto",
        bits: bool = False,
    ) -> None:
        self.similarity, self.separation, self.beta, self.bits = similarity, separation, beta, bits
        self.parts()
        require_flag("bits", bits)
        if not (0 < float(beta) < math.inf if isinstance(beta, Real) else beta == "auto"):
            raise ValueError(f"beta must be a positive, finite number, or 'auto'; got {beta!r}")

    def parts(self) -> tuple[Any, str]:
        """Return the similarity and the separation, with each name in its one spelling."""
        given = self.similarity
        similarity = given if callable(given) else choose("similarity", given, MEASURES)
        return similarity, choose("separation", self.separation, [*SELECTING, *MIXING])

    @property
    def claims(self) -> tuple[str, ...]:  # type: ignore[override]
        """The theorems that hold for its similarity and separation."""
        similarity, separation = self.parts()
        if self.bits:
            return ("exponential capacity",) * ((similarity, separation) == ("l1", "softmax"))
        is_metric = similarity in ("l1", "l2", "hamming", "chebyshev")
        tells_apart = is_metric or similarity in ("cosine", "correlation", "jaccard")
        claimed = {
            "best score": separation in SELECTING,
            "perfect storage": separation in SELECTING and tells_apart,
            "perfect recall": separation in SELECTING and tells_apart,
            "half the gap": separation in SELECTING and is_metric,
            "convex mix": separation in MIXING,
            "exponential approach": separation == "softmax",
            "log-sum-exp energy": (similarity, separation) == ("dot", "softmax"),
            "exact retrieval": separation == "sparsemax",
        }
        return tuple(name for name, holds in claimed.items() if holds)

    def learn(self, data: TrainingSet) -> SimilarityRule:
        return (BitwiseRule if self.bits else SimilarityRule)(data, self)

    def scores(self, cues: Any, *, known: Any = None) -> Array:
        """Measure how like each stored pattern a cue is.

        Args:
            cues: One cue, or a batch.
            known: True at the elements that count, as for `recall`.

        Returns:
            A score for each pattern, greater for a closer one; for a batch, a row for each cue.
        """

        def of_group(cues: Array, known: Mask | None) -> Array:
            first = start(self.rule_, cues, known)
            scores: Array = self.rule_.scores(first.states, first.known)
            return scores

        batch = Batch(self.rule_.data, cues, known)
        scores = batch.map(of_group, at_once=self.rule_.cues_at_once)
        return scores if batch.is_stack else scores[0]


class NearestNeighbour(SimilarityMemory):
    """Returns the stored pattern nearest the cue: the baseline for any memory of a few images.

    Args:
        norm: 1 for the sum of absolute differences, or 2 for the Euclidean distance.

    Examples:
        >>> NearestNeighbour().fit([[0.0, 0.5], [1.0, 0.5]]).recall([0.75, 0.25])
        array([1. , 0.5])
    """

    def __init__(self, norm: int = 2) -> None:
        if norm not in (1, 2):
            raise ValueError(f"norm must be 1 or 2; got {norm!r}")
        super().__init__("l1" if norm == 1 else "l2")
        self.norm = norm
