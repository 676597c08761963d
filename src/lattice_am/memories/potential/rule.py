"""Recall by descent, and the step from a pattern to its target."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from lattice_am.arrays import Array, DType, Mask
from lattice_am.encoding import FRACTIONS, LEVEL_DTYPES, Fractions
from lattice_am.memories.potential import maps
from lattice_am.memories.potential.base import FARTHEST, Point
from lattice_am.memories.potential.chosen import Chooser
from lattice_am.memories.potential.confidence import DOUBTFUL
from lattice_am.memories.potential.field import PENALTIES, Field
from lattice_am.memories.potential.kernel import Kernel
from lattice_am.memories.potential.levels import DISTANCES, Levels
from lattice_am.memories.potential.motion import Motion, search_among
from lattice_am.rules.base import Rule, Trace
from lattice_am.rules.patterns import TrainingSet


@dataclass(frozen=True)
class FieldTrace(Trace):
    """The course of a descent. With targets, the last state is the target that was reached.

    Attributes:
        energy: U at each state. Far from every pattern it underflows to 0.
        log_depth: log(−U) at each state, which does not.
        index: The stored pattern that was reached, or `None`.
        penalty: The name of the distance whose field was descended.
        confidence: From 0 to 1, how sure it is that the cue is a damaged copy of that pattern.
            It is `None` for `"quadratic"` and `"robust"` when they are asked for by name.
        motion: How the pattern had been moved to give the cue, or `None` if nothing was undone.

    Examples:
        >>> from lattice_am import PotentialFieldMemory
        >>> trace = PotentialFieldMemory().fit([[0.1, 0.9], [0.8, 0.2]]).trace([0.7, 0.2])
        >>> trace.index, trace.penalty
        (1, 'quadratic')
    """

    energy: Array
    log_depth: Array
    index: int | None
    penalty: str
    confidence: float | None
    motion: Motion | None


class FieldRule(Rule):
    """Its states are `Point`s, each of the field that its cue sees."""

    iterates = True

    def __init__(
        self,
        data: TrainingSet,
        kernel: Kernel,
        saliency: Any,
        penalty: str,
        width: float | str,
        align: bool,
    ) -> None:
        super().__init__(data)
        self.encoding = cast(Fractions, data.encoding)
        self.has_feedback, self._rows = True, self.fractions(self.rows(data.patterns))
        self._kernel, self._width = kernel, width
        self._penalty = PENALTIES.get(penalty, PENALTIES["quadratic"])
        self._saliency = maps.Saliency(data, saliency, is_needed=penalty in PENALTIES)
        self._chooser = None
        if penalty not in PENALTIES:
            of_pattern = None if self._saliency.is_uniform else self._saliency.of
            levels = Levels(self._rows, data.shape)
            search = search_among(levels, data.encoding) if align else None
            self._chooser = Chooser(levels, kernel, of_pattern, DISTANCES.get(penalty), search)

    def fractions(self, elements: Array) -> Array:
        """Return floats or levels in which the patterns lie in [0, 1]; the field works on those."""
        if self.encoding.span is None:
            with np.errstate(over="ignore"):
                return self.encoding.to_unit(elements).clip(-FARTHEST, FARTHEST)
        is_kept = elements.dtype.kind == "f" or elements.dtype in LEVEL_DTYPES
        return elements if is_kept else FRACTIONS.convert(elements, LEVEL_DTYPES[0])

    @cached_property
    def field(self) -> Field:
        """The field of the fixed penalty; where cues choose their own, the quadratic one."""
        weights = self._saliency.weights
        return Field(self._rows, self._kernel, None, weights, self._penalty, self._width)

    @property
    def nbytes(self) -> int:
        if self._chooser is None:
            return self.field.saliency.nbytes
        # The patterns' edges, and whatever other forms of the patterns had to be made.
        rows, search, data = self._chooser.levels.rows, self._chooser.search, self.data
        forms = [rows, data.arrays.get("saliency"), None if rows is self._rows else self._rows]
        made = [f.nbytes for f in forms if not (f is None or np.may_share_memory(f, data.patterns))]
        return int(rows.nbytes + sum(made) + (search.nbytes if search else 0))

    def start(self, cues: Array, known: Mask | None) -> Array:
        cues = self.fractions(self.encoding.snap(cues, self.rows(self.data.patterns)))
        if known is not None:
            if not known.any(axis=1).all():
                raise ValueError("no element of the cue is known, so it points to no pattern")
            cues = cues * known
        chosen = [None] * len(cues) if self._chooser is None else self._chooser.fields(cues, known)
        points, field = np.empty(len(cues), object), None
        for number, (cue, own) in enumerate(zip(cues, chosen, strict=True)):
            if own is None:
                seen = None if known is None else known[number]
                # A field keeps what it has measured, for the next cue that has the same mask.
                if field is None or not np.array_equal(seen, field.known):  # type: ignore[arg-type]
                    field = (self.field if self._chooser is None else self._radial).over(seen)
                points[number] = field.start(field.as_state(cue).clip(-FARTHEST, FARTHEST))
            else:
                points[number] = own.at(cue)
        return points

    def step(self, states: Array, known: Mask | None) -> Array:
        """Descend, unless a point is a stored pattern and has no unknown elements to fill in."""
        following = states.copy()
        for number, point in enumerate(states):
            if point.index is None or (known is not None and point.field.known is not None):
                following[number] = point.field.step(point) or point
        return following

    def changed(self, before: Array, after: Array) -> Mask:
        return np.array([a is not b for a, b in zip(before, after, strict=True)], bool)

    def _pattern(self, point: Point, cue: DType) -> Array:
        """Return a point as a pattern; if it is a stored one, that pattern itself."""
        patterns, encoding = self.data.patterns, self.encoding
        dtype = encoding.common_dtype(cue, patterns.dtype)
        if point.index is not None:
            return encoding.convert(patterns[point.index], dtype).copy()
        return encoding.rounded(encoding.from_unit(point.state), dtype).reshape(self.data.shape)

    def _pair(self, point: Point) -> int | None:
        """Return the stored pair that a point is; equal patterns may have different targets."""
        patterns, targets, index = self.data.patterns, self.data.targets, point.index
        if targets is None or index is None:
            return index
        twins = np.flatnonzero(point.distances == point.distances[index])
        twins = twins[[np.array_equal(patterns[twin], patterns[index]) for twin in twins]]
        return index if (targets[twins] == targets[index]).all() else None

    @cached_property
    def _radial(self) -> Field:
        uniform, quadratic = np.ones(self._rows.shape, np.uint8), PENALTIES["quadratic"]
        return Field(self._rows, self._kernel, None, uniform, quadratic, "auto")

    def _target(self, point: Point, targets: Array, dtype: DType) -> Array:
        """Return the minimum over y of Σ_ξ K_ξ(x) ‖y − y^ξ‖², for radial kernels K."""
        encoding = cast(Fractions, self.data.target_encoding)
        if (index := self._pair(point)) is not None:
            return encoding.convert(targets[index], dtype)
        radial = self._radial.start(point.state)
        distances = radial.distances
        logs = self._kernel.log_value(distances / radial.field.variance)
        shares = np.exp(logs - logs.max()) if logs.max() > -np.inf else distances == distances.min()
        blend = np.average(encoding.as_floats(targets), axis=0, weights=shares)
        return encoding.rounded(blend, dtype)

    def finish(self, states: Array, cue: DType) -> Array:
        targets, dtype = self.data.targets, self.result_dtype(cue)
        results = [
            self._pattern(point, cue) if targets is None else self._target(point, targets, dtype)
            for point in states
        ]
        return np.array(results) if results else np.empty((0, *self.data.target_shape), dtype)

    def _confidence(self, point: Point) -> float | None:
        return None if self._chooser is None else float(point.field.confidence)

    def doubts(self, states: Array) -> list[str]:
        reasons = []
        for point in states:
            if self._pair(point) is None:
                reasons.append("recall ended off every stored pattern")
            elif (confidence := self._confidence(point)) is not None and confidence < DOUBTFUL:
                reasons.append("no stored pattern stands out as a match; the result is a guess")
        return reasons

    def trace(self, course: list[Array], cue: DType, converged: bool) -> FieldTrace:
        points = [batch[0] for batch in course]
        states = [self._pattern(point, cue) for point in points]
        if self.data.targets is not None:
            states.append(self.finish(course[-1], cue)[0])
            points.append(points[-1])
        depths = np.array([point.log_depth for point in points])
        index, penalty = self._pair(points[-1]), points[0].field.penalty_name
        confidence = self._confidence(points[0])
        found = index, penalty, confidence, getattr(points[0].field, "motion", None)
        return FieldTrace(states, converged, -np.exp(depths), depths, *found)
