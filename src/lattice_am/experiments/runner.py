"""The runner of trials: it fits one memory, gives it cues, and times it."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from lattice_am import imaging
from lattice_am.arrays import Array
from lattice_am.encoding import FRACTIONS, full_scale
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.errors import RecallWarning
from lattice_am.experiments.trials import Data, Question
from lattice_am.memories import Memory

# A corner of this side takes the same kernels as a whole image, and compiles them.
_WARM_UP_SIDE = 40
# Batches are cut to about this long, so that a slow memory can be stopped.
_BATCH_SECONDS = 0.5


class TooSlowError(Exception):
    """A runner's time is up."""


class Answer(NamedTuple):
    """One trial, with white at 1. A morphological memory's result may lie beyond it."""

    wanted: Array
    cue: Array
    result: Array
    seconds: float
    steps: float = math.nan

    @property
    def rnmse(self) -> float:
        """The squared error of the result, over that of the cue."""
        return imaging.rnmse(self.wanted, self.cue, self.result)


def warm_up(make: Callable[[], Memory], rule: str, data: Data, cues: Sequence[Array]) -> None:
    """Run a memory on corners of the images and of some cues, so that compiling is not timed."""
    shape = data.images.shape[1:]
    side = _WARM_UP_SIDE ** (1 if len(shape) > 1 else 2)
    axis = channel_axis_of(shape, data.channel_axis)
    corner = tuple(slice(None if n == axis else side) for n in range(len(shape)))
    # What it refuses here it will refuse again, or else it needs whole patterns.
    with suppress(Exception), warnings.catch_warnings(action="ignore", category=RecallWarning):
        memory = data._replace(images=data.images[:2, *corner]).fitted(make())
        corners = np.array([cue[corner] for cue in cues])
        getattr(memory, rule)(data.scales[0].for_memory(memory).numbers(corners))


class Runner:
    """A memory that is fitted to some data, and answers cues by one rule until its time is up.

    Args:
        memory: An empty memory.
        rule: The method to call: `"recall"` or `"restore"`.
        data: What to store.
        time_limit: The seconds for the fit and all the cues.

    Attributes:
        fit_seconds: How long the fit took.
        nbytes: All that the memory needs for the rule.
    """

    def __init__(self, memory: Memory, rule: str, data: Data, time_limit: float = math.inf) -> None:
        self.rule, self._time_limit = rule, time_limit
        self._spent = self._longest = self._last = 0.0
        self._of_cues, self._of_results = (scale.for_memory(memory) for scale in data.scales)
        self.memory: Any = self._timed(data.fitted, memory)
        self.fit_seconds, self.nbytes = self._last, self.memory.total_nbytes
        if rule == "restore" and (patterns := self.memory.patterns_) is not None:
            self.nbytes = max(self.nbytes, self.memory.nbytes + patterns.nbytes)

    def answer(self, question: Question, *, counts_steps: bool = False) -> Answer:
        """Answer one cue."""
        cue = self._of_cues.numbers(question.cue)
        # The trace, which counts the steps, knows nothing of a subclass's own `recall`.
        if counts_steps and self.rule == "recall" and type(self.memory).recall is Memory.recall:
            trace = self._timed(self.memory.trace, cue)
            return self._answer(question, trace.states[-1])._replace(steps=trace.steps)
        return self._answer(question, self._timed(getattr(self.memory, self.rule), cue))

    def answers(self, questions: Sequence[Question]) -> Iterator[Answer]:
        """Answer cues in batches, which is quicker."""
        size = 1
        while batch := questions[:size]:
            cues, questions = np.array([question.cue for question in batch]), questions[size:]
            results = self._timed(getattr(self.memory, self.rule), self._of_cues.numbers(cues))
            for question, result in zip(batch, results, strict=True):
                yield self._answer(question, result, len(batch))
            size = math.ceil(size * _BATCH_SECONDS / max(self._last, 1e-6))

    def _answer(self, question: Question, result: Array, batch: int = 1) -> Answer:
        white = full_scale((result if self.memory.holds_fractions else question.wanted).dtype)
        wanted, cue = map(FRACTIONS.as_floats, question)
        return Answer(wanted, cue, self._of_results.fractions(result) / white, self._last / batch)

    def _timed(self, function: Callable[[Any], Any], argument: Any) -> Any:
        # One long call is forgiven, up to a point, since it may have compiled.
        if self._spent - min(self._longest, 2 * self._time_limit) > self._time_limit:
            raise TooSlowError(f"it needs more than the time limit of {self._time_limit:g} s")
        start = time.perf_counter()
        result = function(argument)
        self._last = time.perf_counter() - start
        self._spent, self._longest = self._spent + self._last, max(self._longest, self._last)
        return result
