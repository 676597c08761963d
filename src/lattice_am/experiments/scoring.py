"""One memory on the leaderboard's cues: how often right, how close, how fast and how large."""

import math
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from lattice_am import imaging
from lattice_am.arrays import Array
from lattice_am.encoding import FRACTIONS, full_scale
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.errors import RecallWarning, TooLargeError
from lattice_am.experiments.trials import Data, Trial, as_fractions, size_of
from lattice_am.io.resources import require_memory
from lattice_am.kernels.distances import SQUARED, distances
from lattice_am.memories import Memory

#: A corner of this side takes the same kernels as a whole image, and compiles them.
WARM_UP_SIDE = 40
# Batches are cut to about this long, so that a slow memory can be stopped.
_BATCH_SECONDS = 0.5
#: For each noise, the measures, or a status and a note of why there are none.
Outcome = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Damaged:
    """The damaged patterns of one noise.

    Attributes:
        values: The cues.
        wanted: The number of the stored pattern that each was made from.
        gaps: The squared distance from that pattern to the nearest different one.
    """

    values: Array
    wanted: Array
    gaps: Array

    @classmethod
    def draw(cls, data: Data, trials: Sequence[Trial]) -> Self:
        """Return the cues that a sweep would make."""
        patterns, _, unstored, axis = data
        require_memory(2 * len(trials) * patterns[0].nbytes, "the cues", "run fewer trials")
        wanted, values = map(
            np.array, zip(*(t.cue(patterns, unstored, axis) for t in trials), strict=True)
        )
        rows = patterns.reshape(len(patterns), -1)
        squares = distances(SQUARED, rows[wanted], rows) / full_scale(rows.dtype) ** 2
        return cls(values, wanted, np.where(squares > 0, squares, np.inf).min(axis=1))


def _score(wanted: Array, cue: Array, result: Array, gap: float) -> tuple[bool, float]:
    """Tell whether a result is the right pattern, and give its RNMSE. All are in fractions.

    It must be three times nearer the pattern than the nearest other pattern is, so that a blend of
    two is neither; and three times nearer than the cue is, so that an untouched cue earns nothing.
    """
    error, damage = (float(np.square(image - wanted).sum()) for image in (result, cue))
    return 3**2 * error < min(gap, damage or math.inf), imaging.rnmse(wanted, cue, result)


class _TooSlowError(Exception):
    pass


@dataclass(eq=False)
class Entry:
    """A memory at one setting, which runs by one rule until its time is up.

    Attributes:
        label: Its name on the leaderboard, which all its settings share.
        setting: Its parameters, as in a spec.
        rule: The method to call: `"recall"` or `"restore"`.
        make: Gives the empty memory.
    """

    label: str
    setting: str
    rule: str
    make: Callable[[], Memory]
    _times: list[float] = field(init=False, repr=False)
    _time_limit: float = field(init=False, repr=False)

    def run(self, data: Data, cues: Mapping[str, Damaged], time_limit: float) -> Outcome:
        """Fit the memory and repair the cues; `time_limit` is the seconds for all of that."""
        self._times, self._time_limit = [], time_limit
        with warnings.catch_warnings(action="ignore", category=RecallWarning):
            try:
                self._warm_up(data, cues)
                memory = self._timed(data.fitted, self.make())
                facts = {"fit_seconds": self._times[0], "nbytes": size_of(memory, self.rule)}
                return {k: facts | self._measure(memory, data.images, v) for k, v in cues.items()}
            except Exception as error:
                return dict.fromkeys(cues, _note(error))

    def _warm_up(self, data: Data, cues: Mapping[str, Damaged]) -> None:
        shape = data.images.shape[1:]
        side, axis = (
            WARM_UP_SIDE ** (1 if len(shape) > 1 else 2),
            channel_axis_of(shape, data.channel_axis),
        )
        corner = slice(2), *(slice(None if n == axis else side) for n in range(len(shape)))
        # What it refuses here it will refuse again, or else it needs whole patterns.
        with suppress(Exception):
            method = getattr(
                data._replace(images=data.images[corner]).fitted(self.make()), self.rule
            )
            method(np.array([batch.values[corner][0] for batch in cues.values()]))

    def _timed(self, function: Any, argument: Any) -> Any:
        # One long call is forgiven, up to a point, since it may have compiled.
        forgiven = min(max(self._times, default=0), 2 * self._time_limit)
        if sum(self._times) - forgiven > self._time_limit:
            raise _TooSlowError(f"it needs more than the time limit of {self._time_limit:g} s")
        start = time.perf_counter()
        result = function(argument)
        self._times.append(time.perf_counter() - start)
        return result

    def _measure(self, memory: Any, patterns: Array, cues: Damaged) -> dict[str, Any]:
        scores: list[tuple[bool, float]] = []
        first, size = len(self._times), 1
        while len(scores) < len(cues.values):
            batch = slice(len(scores), len(scores) + size)
            try:
                results = self._timed(getattr(memory, self.rule), cues.values[batch].copy())
            except _TooSlowError:
                raise
            except Exception as error:
                return _note(error)
            results = as_fractions(memory, results, patterns)
            wanted = FRACTIONS.as_floats(patterns[cues.wanted[batch]])
            given = FRACTIONS.as_floats(cues.values[batch])
            scores += map(_score, wanted, given, results, cues.gaps[batch])
            size = math.ceil(size * _BATCH_SECONDS / max(self._times[-1], 1e-6))
        right, rnmse = np.mean(scores, axis=0)
        return {"right": right, "rnmse": rnmse, "seconds": sum(self._times[first:]) / len(scores)}


def _note(error: Exception) -> dict[str, Any]:
    match error:
        case _TooSlowError():
            return {"status": "too slow", "note": str(error)}
        case TooLargeError() | MemoryError():
            return {"status": "too large", "note": str(error)}
        case ValueError():
            return {"status": "refused", "note": str(error)}
    return {"status": "failed", "note": f"{type(error).__name__}: {error}"}
