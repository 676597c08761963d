"""Hopfield's memory: code the cue, apply a linear map, quantise, and repeat."""

import copy
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lattice_am.arrays import Array, DType, Mask
from lattice_am.io.resources import require_memory
from lattice_am.memories.base import Memory
from lattice_am.memories.codes import BitPlanes, Circle, levels_of
from lattice_am.memories.hopfield.learning import RULES
from lattice_am.memories.hopfield.updates import SCHEDULES, synchronous
from lattice_am.memories.parameters import choose
from lattice_am.memories.span import SPANS_EVERYTHING
from lattice_am.rules.base import Rule, Trace
from lattice_am.rules.patterns import TrainingSet

CODES = ("auto", "bipolar", "bit-planes", "complex")
_MOST_LEVELS = 2**16
_CYCLE = "recall ended in a cycle of two states; schedule='auto' always reaches a fixed point"


@dataclass(frozen=True)
class HopfieldTrace(Trace):
    """The course of a recall by Hopfield's network.

    Attributes:
        energy: −½ qᴴ W q at each state, summed over any bit planes. An unknown unit counts as 0.
    """

    energy: Array


class HopfieldRule(Rule):
    """One network for each plane of a code. An unknown unit starts at 0, and so has no say.

    Attributes:
        networks: The weights of each plane.
    """

    iterates = True
    reads_patterns = pairs_cues = False
    _stops_cycles = False
    _known: Mask | None = None

    def __init__(
        self, data: TrainingSet, code: BitPlanes | Circle, rule: str, schedule: str
    ) -> None:
        super().__init__(data)
        self.code, self._update = code, SCHEDULES[schedule]
        top, dtype = code.levels - 1, code.alphabet.dtype
        # It lies between two levels near the middle, and so shows where an element is unknown.
        self.filling = (code.levels // 2 - 0.5) / top
        # Coding takes about as much room as three planes.
        planes = code.planes * (4 if rule == "storkey" else 1) + 3
        require_memory(planes * data.patterns.size * dtype.itemsize, "the weights", "store fewer")
        units = code.encode(np.rint(data.as_floats(data.patterns) * top) / top)
        self.networks = [RULES[rule](plane.astype(dtype)) for plane in units.swapaxes(0, 1)]
        ranks = {W.left.shape[1] for W in self.networks}
        self._spans_everything = rule == "projection" and ranks == {data.size}

    def start(self, cues: Array, known: Mask | None) -> Array:
        # Each call has its own copy of the rule, from `for_cues`.
        self._known = known
        return super().start(cues, known)

    def step(self, states: Array, known: Mask | None) -> Array:
        units = self.code.encode(states)
        units = units if known is None else units * known[:, None]
        return self.code.decode(self._updated(units, np.ones(units.shape[:2], bool)))

    def advance(self, states: Array, previous: Array) -> Array:
        """Leave alone each plane that was wholly known, and that the last step did not change."""
        units, before = self.code.encode(states), self.code.encode(previous)
        was_partial = (previous == self.filling).any(axis=1, keepdims=True)
        after = self._updated(units.copy(), (units != before).any(axis=2) | was_partial)
        if self._stops_cycles:
            is_cycle = (after == before).all(axis=2) & ~was_partial
            after[is_cycle] = units[is_cycle]
        return self.code.decode(after)

    def _updated(self, units: Array, is_moving: Mask) -> Array:
        alphabet = self.code.alphabet
        for plane, rows, W in zip(units.swapaxes(0, 1), is_moving.T, self.networks, strict=True):
            plane[rows] = self._update(W, plane[rows].astype(alphabet.dtype), alphabet)
        return units

    def for_cues(self, cues: Array, steps: int | None) -> Self:
        """Without a number of steps, let synchronous updates end where they begin to cycle."""
        rule = copy.copy(self)
        rule._stops_cycles = steps is None and self._update is synchronous
        return rule

    def _cycles(self, states: Array) -> int:
        return int(self._stops_cycles and self.changed(states, self.step(states, None)).sum())

    def doubts(self, states: Array) -> list[str]:
        spanned = len(states) * self._spans_everything
        return [SPANS_EVERYTHING] * spanned + [_CYCLE] * self._cycles(states)

    def trace(self, course: list[Array], cue: DType, converged: bool) -> HopfieldTrace:
        found = super().trace(course, cue, converged and not self._cycles(course[-1]))
        units = self.code.encode(self.data.as_floats(np.array(found.states)))
        if self._known is not None and found.steps:
            units[0] *= self._known
        energy = sum(W.energy(q) for W, q in zip(self.networks, units.swapaxes(0, 1), strict=True))
        return HopfieldTrace(found.states, found.converged, np.asarray(energy))

    @property
    def nbytes(self) -> int:
        return sum(W.nbytes for W in self.networks)


class HopfieldMemory(Memory):
    """Hopfield's network: each unit takes the sign of its field (W q)_i, until none changes.

    No rule forms the n × n matrix W unless that is the smaller form, so large images fit.

    Args:
        rule: `"projection"` fixes every stored pattern. `"hebb"` and `"storkey"` hold only a few,
            and only if those are little correlated.
        code: `"bipolar"` is for two-valued patterns. For gray levels, `"bit-planes"` gives each
            bit of their Gray code a network, and `"complex"` makes each level a phase. `"auto"` is
            the first of these that the patterns allow.
        schedule: `"synchronous"` updates all units at once, and can cycle. `"asynchronous"` takes
            them in turn. `"auto"` is synchronous while that lowers the energy, so it always ends.
        levels: How many gray levels to round to; by default the patterns' own, and 256 for floats.

    Examples:
        >>> memory = HopfieldMemory().fit([[1, 1, 1, -1, -1, -1], [1, -1, 1, -1, 1, -1]])
        >>> memory.recall([-1, 1, 1, -1, -1, -1])
        array([ 1,  1,  1, -1, -1, -1])
    """

    def __init__(
        self,
        rule: str = "projection",
        code: str = "auto",
        *,
        schedule: str = "auto",
        levels: int | None = None,
    ) -> None:
        self.rule, self.code, self.schedule, self.levels = rule, code, schedule, levels
        rule, code, _ = self.parts()
        if (rule, code) == ("storkey", "complex"):
            raise ValueError("Storkey's rule is for signs; use code='bit-planes' for gray levels")
        if levels is None:
            return
        if not (isinstance(levels, Integral) and 2 <= levels <= _MOST_LEVELS):
            raise ValueError(f"levels must be a whole number from 2 to 65,536; got {levels!r}")
        if code != "complex" and levels & (levels - 1):
            raise ValueError(f"bit planes need a power of two as levels; got {levels}")
        if code == "bipolar" and levels != 2:
            raise ValueError(f"the bipolar code has 2 levels, not {levels}")

    def parts(self) -> tuple[str, str, str]:
        """Return the rule, the code and the schedule, with each name in its one spelling."""
        return (
            choose("rule", self.rule, RULES),
            choose("code", self.code, CODES),
            choose("schedule", self.schedule, SCHEDULES),
        )

    @property
    def claims(self) -> tuple[str, ...]:  # type: ignore[override]
        """The theorems that hold for its rule and schedule."""
        rule, _, schedule = self.parts()
        course = "cycles of two" if schedule == "synchronous" else "quadratic energy"
        return (course,) + ("storage of levels",) * (rule == "projection")

    def learn(self, data: TrainingSet) -> HopfieldRule:
        rule, code, schedule = self.parts()
        levels = int(self.levels or levels_of(data.patterns))
        if code == "bipolar" and levels != 2:
            raise ValueError(
                "the bipolar code is for two-valued patterns, and these have gray levels; use "
                "code='auto', or levels=2 to round them"
            )
        return HopfieldRule(
            data, (Circle if code == "complex" else BitPlanes)(levels), rule, schedule
        )

    def weights(self) -> Array:
        """Return the n × n matrix W, made on demand; for bit planes a stack, the highest bit first.

        Examples:
            >>> HopfieldMemory("hebb").fit([[1, 1, -1, -1]]).weights()[0]
            array([ 0.  ,  0.25, -0.25, -0.25])
        """
        networks, n, dtype = (
            self.rule_.networks,
            self.rule_.data.size,
            self.rule_.code.alphabet.dtype,
        )
        require_memory(len(networks) * n * n * dtype.itemsize, "the matrix", "recall needs none")
        stack = np.empty((len(networks), n, n), dtype)
        for matrix, W in zip(stack, networks, strict=True):
            np.fill_diagonal(np.matmul(W.left, W.right.conj().T, out=matrix), 0)
        return stack if len(stack) > 1 else stack[0]

    if TYPE_CHECKING:

        def trace(self, cue: Any, **options: Any) -> HopfieldTrace: ...
