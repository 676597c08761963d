"""What a memory learns: where a cue starts, one step of recall, and how it ends."""

import math
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from lattice_am.arrays import Array, DType, Mask, as_numbers
from lattice_am.encoding import LEVEL_DTYPES, Fractions
from lattice_am.rules.patterns import TrainingSet
from lattice_am.rules.sizes import reachable_bytes

#: The most steps that recall takes before it raises `ConvergenceError`, unless a rule needs more.
STEP_LIMIT = 10_000
# An iteration in floats may never stop moving in its last bits.
_STILL, _STILL_IN_FLOAT32 = 1e-12, 1e-6
# So many pairs of a cue and a pattern at a time, but enough cues for a quick product.
_MOST_PAIRS, _ENOUGH_CUES = 2**20, 128


@dataclass(frozen=True)
class Trace:
    """The course of one recall, as `Memory.trace` gives it.

    Attributes:
        states: The cue, and then each state that differs from the one before.
        converged: Whether a further step would change nothing.

    Examples:
        >>> from lattice_am import ImplicativeMemory
        >>> trace = ImplicativeMemory().fit([[0.25, 0.5], [0.5, 0.75]]).trace([0.5, 0.0])
        >>> trace.states, trace.steps, trace.converged
        ([array([0.5, 0. ]), array([0.5, 0.5])], 1, True)
    """

    states: list[Array]
    converged: bool

    @property
    def steps(self) -> int:
        """How many steps changed the state."""
        return len(self.states) - 1


class Rule(ABC):
    """What a memory has learned: where a cue starts, one step of recall, and how it ends.

    `Memory.learn` returns one where a plain function is not enough. A subclass need only give
    `step`. States come in batches, one to a row. They are flat float64 vectors, like the rows of
    `data.X`, unless a rule overrides `start`, `changed` and `finish` to hold them otherwise.

    Args:
        data: What is stored.

    Attributes:
        has_feedback: Whether what `step` returns is a state, and not a target.
        iterates: Whether recall goes on to a fixed point by default, or takes one step.
        is_idempotent: Whether a second step can change nothing.
        pairs_cues: Whether it may hold a number for each cue and pattern. If so, a large batch
            comes to it in blocks.
        filling: What unknown elements start from; `None` stands for the mean of the patterns, or on
            a lattice of whole numbers for the first pattern.

    Examples:
        >>> from lattice_am import Memory
        >>> class Filling(Rule):
        ...     def step(self, states, known):
        ...         return states if known is None else np.where(known, states, self.data.X.max(0))
        >>> class FillingMemory(Memory):
        ...     def learn(self, data):
        ...         return Filling(data)
        >>> FillingMemory().fit([[0.25, 0.5], [1.0, 0.75]]).recall([0.1, 0], known=[True, False])
        array([0.1 , 0.75])
    """

    iterates = False
    is_idempotent = False
    pairs_cues = True
    filling: Array | float | None = None

    def __init__(self, data: TrainingSet) -> None:
        self.data, self.has_feedback = data, data.targets is None

    @abstractmethod
    def step(self, states: Array, known: Mask | None) -> Array:
        """Update each state once.

        Args:
            states: The states, one to a row.
            known: On a first step, true where each cue is known; otherwise `None`.

        Returns:
            The new states; or with targets, the results.
        """

    def advance(self, states: Array, previous: Array) -> Array:
        """Take a later step, which can save work by seeing what the last one changed.

        Args:
            states: The states, one to a row.
            previous: What each was before the last step.

        Returns:
            What `step` would.
        """
        return self.step(states.copy(), None)

    def for_cues(self, cues: Array, steps: int | None) -> Self:
        """Choose the rule for one call of `recall`, if one rule does not serve every call.

        Args:
            cues: The checked cues, in their own dtype.
            steps: The `steps` of that call.

        Returns:
            This rule, or a changed copy.
        """
        return self

    def rows(self, stack: Array) -> Array:
        """Flatten cues, or their masks.

        Args:
            stack: An array of shape `(count, *pattern_shape)`.

        Returns:
            A row for each.
        """
        return stack.reshape(len(stack), self.data.size, *stack.shape[1 + len(self.data.shape) :])

    def start(self, cues: Array, known: Mask | None) -> Array:
        """Turn cues into the first states.

        Args:
            cues: One to a row, in their own dtype.
            known: True where each is known, or `None` if all is.

        Returns:
            Rows of floats, in which unknown elements are taken from `filling`.
        """
        states = self.data.as_floats(cues)
        if known is None:
            return states
        if (filling := self.filling) is None:
            filling = self.data.X[0] if self._is_discrete else self.data.X.mean(axis=0)
        return np.where(self._by_number(known), states, filling)

    def _by_number(self, known: Mask) -> Mask:
        """Repeat a mask for each number of an element, such as each channel of a colour."""
        return known.repeat(math.prod(self.data.lattice.element_shape), axis=-1)

    @property
    def _is_discrete(self) -> bool:
        return np.asarray(self.data.lattice.bottom).dtype.kind != "f"

    def changed(self, before: Array, after: Array) -> Mask:
        """Tell which states a step has changed by more than rounding.

        Args:
            before: The states that it was given.
            after: Those that it returned.

        Returns:
            A boolean for each state.
        """
        as_numbers(after, "the result of a step")
        still = _STILL_IN_FLOAT32 if after.dtype == np.float32 else _STILL
        with np.errstate(invalid="ignore"):
            return np.asarray((np.abs(after - before) > still * self._scales).any(axis=1))

    @cached_property
    def _scales(self) -> Array | float:
        """The size of each element: the greatest stored there, or for fractions anywhere."""
        if self.data.encoding.span:
            return float(self.data.as_floats(self.data.patterns.max(keepdims=True))[0, 0]) or 1.0
        sizes: Array = np.abs(np.nan_to_num(self.data.X, posinf=0, neginf=0)).max(axis=0)
        return np.where(sizes > 0, sizes, sizes[sizes > 0].min(initial=1.0))

    def cap(self, starts: Array, states: Array) -> Array:
        """Undo rounding that has carried states outside the bounds that theory gives.

        Args:
            starts: The first states.
            states: The last ones.

        Returns:
            The last states, by default as they are.
        """
        return states

    def result_dtype(self, cue: DType) -> DType:
        """Choose the dtype of the results.

        Args:
            cue: The dtype of the cues.

        Returns:
            The targets' dtype, or else the finer of the cues' and the patterns'.
        """
        data, encoding = self.data, self.data.target_encoding
        if data.targets is None:
            return encoding.common_dtype(cue, data.patterns.dtype)
        if data.is_literal and (cue.kind != "f" or data.patterns.dtype.kind == "f"):
            return data.targets.dtype
        # Floats are how −1 and +1 may be written, and so ask for no finer result.
        if data.encoding.is_bipolar and data.targets.dtype in LEVEL_DTYPES:
            return data.targets.dtype
        return encoding.target_dtype(data.targets.dtype, data.patterns.dtype, cue)

    def finish(self, states: Array, cue: DType) -> Array:
        """Turn the last states into results.

        Args:
            states: The states, one to a row.
            cue: The dtype of the cues.

        Returns:
            A stack of patterns or targets. Values of [0, 1] are clipped, and rounded to the dtype.
            Any others must be elements of the lattice, and real numbers stay floats.
        """
        name, lattice = "the result of a step", self.data.lattice
        shape = self.data.target_shape + lattice.element_shape
        results = as_numbers(states, name).astype(np.float64, copy=False)
        results = results.reshape(len(states), *shape)
        if isinstance(encoding := self.data.target_encoding, Fractions):
            return encoding.rounded(results, self.result_dtype(cue))
        if not self._is_discrete or (results % 1).any():
            return lattice.encoding.read(results, name)
        elements = lattice.encoding.read(results.astype(np.int64), name)
        return lattice.encoding.convert(elements, self.result_dtype(cue))

    def doubts(self, states: Array) -> list[str]:
        """Say why results may be wrong. `recall` turns each reason into a `RecallWarning`.

        Args:
            states: The last states.

        Returns:
            A reason for each doubtful state.
        """
        return []

    def trace(self, course: list[Array], cue: DType, converged: bool) -> Trace:
        """Describe the course of one recall.

        Args:
            course: Its states, each as a batch of one.
            cue: The dtype of the cue.
            converged: Whether a further step would change nothing.

        Returns:
            What `Memory.trace` returns.
        """
        shown = [self.finish(state, cue)[0] for state in course]
        changes = [now for before, now in pairwise(shown) if (now != before).any()]
        return Trace([shown[0], *changes], converged)

    @property
    def cues_at_once(self) -> int:
        """The most cues that a step is given."""
        most = max(_MOST_PAIRS // len(self.data.patterns), min(self.data.size, _ENOUGH_CUES))
        return most if self.pairs_cues else sys.maxsize

    @property
    def step_limit(self) -> int:
        """The most steps that recall may take."""
        return STEP_LIMIT

    @property
    def nbytes(self) -> int:
        """The bytes that recall needs, apart from the patterns and targets."""
        return reachable_bytes((self, self.data.arrays), self.data)[0]

    @property
    def reads_patterns(self) -> bool:
        """Whether recall reads the stored patterns and targets, which then count in its size."""
        return True
