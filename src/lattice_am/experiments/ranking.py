"""The leaderboard: every memory on the same damaged cues."""

import math
import operator
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd

from lattice_am import memories as registry
from lattice_am.arrays import Array, ChannelAxis
from lattice_am.encoding import full_scale, is_two_valued
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.errors import RecallWarning, TooLargeError
from lattice_am.experiments.arguments import (
    RULES,
    listed,
    named_data,
    named_memories,
    rules_of,
)
from lattice_am.experiments.runner import Answer, Runner, TooSlowError, warm_up
from lattice_am.experiments.showing import of_stored
from lattice_am.experiments.trials import UNSTORED, Data, Question, Trial, trials_of
from lattice_am.io.resources import require_memory
from lattice_am.kernels.distances import SQUARED, distances
from lattice_am.kernels.progress import shown, task
from lattice_am.memories import Memory
from lattice_am.memories.registry import is_simplified

#: Ten kinds of heavy damage, by label.
DAMAGE = {
    "half black": "lower-black:0.5",
    "half gray": "lower-gray:0.5",
    "half other": "lower-other:0.5",
    "pepper": "pepper:0.8",
    "salt and pepper": "salt-and-pepper:0.7",
    "random values": "random-values:0.7",
    "Gaussian": "gaussian:0.25",
    "faded": "gain:0.4+offset:0.1+gaussian:0.0025",
    "gamma": "gamma:2.5+gaussian:0.0025",
    "noisy half": "gaussian:0.01+lower-black:0.5",
}
#: Two-valued patterns have no tones to change.
TWO_VALUED_DAMAGE = {f"flips {share:.0%}": f"flip:{share}" for share in (0.1, 0.2, 0.3)} | {
    label: DAMAGE[label] for label in ("half black", "half other", "pepper")
}
#: Images are also moved, under light noise.
MOTIONS = {
    label: f"{spec}+gaussian:0.0025"
    for label, spec in {
        "shifted": "shift:0.1",
        "turned": "rotate:15",
        "zoomed": "zoom:0.15",
        "moved": "rotate:15+zoom:0.15+shift:0.1",
    }.items()
}
#: The settings among which a memory gets its best. Any other memory runs as it is registered.
SETTINGS = {
    "lattice": ("algebra=product", "algebra=minimum"),
    "projection": ("masking=true", "masking=true,dual=true", "dual=true"),
    "correlation": ("tnorm=minimum", "tnorm=product"),
    "similarity": ("similarity=l1", "similarity=correlation", "similarity=hamming"),
    "hopfield": ("code=auto", "code=complex"),
    "subspace": ("loss=tukey", "loss=squared"),
    "modern-hopfield": ("beta=auto", "beta=100000"),
    "sparse-hopfield": ("beta=auto", "beta=100000"),
}
_MOST_BY_DEFAULT = 1000
_COLUMNS = (
    *("memory", "setting", "rule", "stored", "noise", "trials"),
    *("right", "rnmse", "seconds", "fit_seconds", "nbytes", "status", "note"),
)


class Entry(NamedTuple):
    """A memory at one setting. All its settings share its label."""

    memory: str
    setting: str
    rule: str
    make: Callable[[], Memory]


class Cues(NamedTuple):
    """The questions of one noise, and the squared distance from each pattern to its nearest.

    Cues that were never stored have no such distances.
    """

    questions: list[Question]
    gaps: Array | None


def _entries(memories: Any, rules: Any) -> Iterator[Entry]:
    if memories is not None:
        seen = Counter[str]()
        for label, memory in named_memories(memories):
            # Two lambdas print alike, and must not pass for two settings of one memory.
            seen[label] += 1
            number = f" ({seen[label]})" if seen[label] > 1 else ""
            for rule, ending in rules_of(memory, rules).items():
                yield Entry(label + ending + number, "", rule, memory.with_params)
        return
    for name in registry.names():
        cls: Any = registry.lookup(name).func
        # A user's class may have taken the name of a preset.
        settings = SETTINGS.get(name) if cls.__module__.startswith("lattice_am.") else None
        for rule, ending in rules_of(cls, rules).items():
            for setting in settings or [""]:
                said = "simplified" if is_simplified(name) else setting
                yield Entry(name + ending, said, rule, registry.lookup(f"{name}:{setting}"))


def _counts(counts: Any, available: int) -> list[int]:
    if counts is None:
        most = min(available, _MOST_BY_DEFAULT)
        return sorted({most, *(most // part for part in (4, 16, 64) if most >= 2 * part)})
    found = sorted(set(map(operator.index, listed(counts))))
    if not found or found[0] < 1 or found[-1] > available:
        raise ValueError(f"counts must lie between 1 and the {available} patterns; got {found}")
    return found


def _noises(stack: Array, axis: ChannelAxis) -> dict[str, str]:
    is_image = stack.ndim - 1 - (channel_axis_of(stack.shape[1:], axis) is not None) == 2
    damage = TWO_VALUED_DAMAGE if is_two_valued(stack) else DAMAGE
    return damage | (MOTIONS if is_image else {}) | {UNSTORED: UNSTORED}


def _unstored(data: Data, trials: Sequence[Trial]) -> Cues:
    """Draw patterns that are not stored; with none to spare, stored ones upside down."""
    rows = int(channel_axis_of(data.images.shape[1:], data.channel_axis) == 0)
    others = np.flip(data.images, 1 + rows) if data.unstored is None else data.unstored
    stored = {image.tobytes() for image in data.images}
    others = others[[image.tobytes() not in stored for image in others]]
    drawn = [others[trial.image(len(others))] for trial in trials] if len(others) else []
    return Cues([Question(image, image) for image in drawn], None)


def _draw(data: Data, trials: Sequence[Trial]) -> Cues:
    require_memory(2 * len(trials) * data.images[0].nbytes, "the cues", "run fewer trials")
    if trials[0].noise == UNSTORED:
        return _unstored(data, trials)
    questions, rows = [t.question(data) for t in trials], data.images.reshape(len(data.images), -1)
    wanted = np.array([question.wanted.ravel() for question in questions])
    squares = distances(SQUARED, wanted, rows) / full_scale(rows.dtype) ** 2
    return Cues(questions, np.where(squares > 0, squares, np.inf).min(axis=1))


def _score(answer: Answer, gap: float) -> dict[str, Any]:
    """Measure a result, and tell whether it is the right pattern.

    It must be three times nearer the pattern than the nearest other pattern is, so that a blend of
    two is neither; and three times nearer than the cue is, so that an untouched cue earns nothing.
    """
    error, damage = (np.square(x - answer.wanted).sum() for x in (answer.result, answer.cue))
    is_right = 3**2 * error < min(gap, damage or math.inf)
    return {"right": is_right, "rnmse": answer.rnmse, "seconds": answer.seconds}


def _note(error: Exception) -> dict[str, Any]:
    match error:
        case TooSlowError():
            return {"status": "too slow", "note": str(error)}
        case TooLargeError() | MemoryError():
            return {"status": "too large", "note": str(error)}
        case ValueError():
            return {"status": "refused", "note": str(error)}
    return {"status": "failed", "note": f"{type(error).__name__}: {error}"}


def _refusals(runner: Runner, cues: Cues) -> Iterator[dict[str, Any]]:
    """The right answer to a cue that was never stored is a warning."""
    for question in cues.questions:
        with warnings.catch_warnings(record=True, action="always", category=RecallWarning) as said:
            seconds = runner.answer(question).seconds
        yield {"right": any(one.category is RecallWarning for one in said), "seconds": seconds}


def _means(runner: Runner, cues: Cues) -> dict[str, Any]:
    """Return the mean scores under one noise. A memory may fail under it, and run under others."""
    try:
        if cues.gaps is None:
            scores = pd.DataFrame(_refusals(runner, cues))
        else:
            scores = pd.DataFrame(map(_score, runner.answers(cues.questions), cues.gaps))
    except TooSlowError:
        raise
    except Exception as error:
        return _note(error)
    return dict(scores.mean(skipna=False), status="ok", note="")


def _run(entry: Entry, data: Data, drawn: Mapping[str, Cues], limit: float) -> pd.DataFrame:
    """Return a row for each noise, with its measures or a note of why there are none."""
    with warnings.catch_warnings(action="ignore", category=RecallWarning):
        try:
            warm_up(entry.make, entry.rule, data, [c.questions[0].cue for c in drawn.values()])
            runner = Runner(entry.make(), entry.rule, data, limit)
            facts = {"fit_seconds": runner.fit_seconds, "nbytes": runner.nbytes}
            rows = [facts | _means(runner, cues) for cues in drawn.values()]
        except Exception as error:
            rows = [_note(error)] * len(drawn)
    labels = {"memory": entry.memory, "setting": entry.setting, "rule": entry.rule}
    return pd.DataFrame(rows, columns=list(_COLUMNS)).assign(noise=list(drawn), **labels)


def _merit(rows: pd.DataFrame) -> tuple[float, float]:
    """Order settings by the share that is right, and then by the error."""
    rows = of_stored(rows)
    return rows["right"].fillna(-1).sum(), -rows["rnmse"].fillna(math.inf).sum()


def leaderboard(
    patterns: Any,
    memories: Any = None,
    noises: Any = None,
    counts: Any = None,
    trials: int = 10,
    *,
    rules: Any = RULES,
    unstored: Any = None,
    channel_axis: ChannelAxis = "auto",
    time_limit: float = 10.0,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Put every registered memory on the same damaged cues, with few and with many patterns stored.

    The cues are those of `sweep`, and no memory is told which elements are damaged. A result is
    *right* if its Euclidean distance from the pattern is less than a third of the cue's, and of
    the nearest other pattern's. The answer to an `"unstored"` cue is right if it has a warning.

    Args:
        patterns: Arrays, a dictionary of them, a frame of rows, or files and folders.
        memories: As for `sweep`, to run just these as they are. By default every registered memory
            runs, and the library's are shown at the best of their `SETTINGS` on these cues.
        noises: Specs, or a dictionary of them by label. By default `DAMAGE`, or for two-valued
            patterns `TWO_VALUED_DAMAGE`; for images also `MOTIONS`; and `"unstored"`.
        counts: How many patterns to store, from the first. By default all, up to 1,000, and a
            quarter, a sixteenth and a sixty-fourth of that.
        trials: How many cues for each noise.
        rules: `"recall"`, `"restore"` or both. A memory that has no `restore` recalls.
        unstored: Other patterns, for `"unstored"` and `"lower-other"`; by default any that are
            left over, or else the stored ones upside down.
        channel_axis: Which axis of one image holds its channels, as for `Memory.fit`.
        time_limit: The seconds that one memory may take at one count. It is stopped after that,
            and is not run at greater counts.
        seed: Fixes every cue.
        n_jobs: As in joblib. Workers that share a machine slow each other's times.
        progress: Whether to show a progress bar on long work.

    Returns:
        A row for each memory, count (`stored`) and noise: the share `right`, the mean `rnmse`, the
        `seconds` for a cue, `fit_seconds`, and `nbytes`, which is all that recall needs. Unless
        the `status` is `"ok"`, measures are missing and the `note` says why.

    Examples:
        >>> X = [[0.25, 0.5, 1.0], [1.0, 0.5, 0.25]]
        >>> board = leaderboard(X, ["similarity", "projection"], noises="gain:0.75")
        >>> board[["memory", "stored", "right"]]
               memory  stored  right
        0  similarity       2    1.0
        1  projection       2    0.0
    """
    if not time_limit > 0:
        raise ValueError(f"time_limit must be more than 0; got {time_limit}")
    stack, _, others, axis, scales = named_data(patterns, None, unstored, channel_axis)[1]
    counts = _counts(counts, len(stack))
    if others is None and counts[-1] < len(stack):
        others = stack[counts[-1] :]
    if noises is None:
        noises = _noises(stack, axis)
    specs = noises if isinstance(noises, Mapping) else {spec: spec for spec in listed(noises)}
    plans = {
        str(label): trials_of(spec, trials, seed)
        for label, spec in specs.items()
        if spec != UNSTORED
    }
    if UNSTORED in specs.values():
        plans[UNSTORED] = [replace(t, noise=UNSTORED) for t in trials_of("gain:1", trials, seed)]
    if not ((entries := list(_entries(memories, rules))) and plans):
        raise ValueError("a leaderboard needs at least one memory and one noise")

    # An entry that was too slow runs no more, and so keeps its rows at greater counts.
    latest: dict[int, pd.DataFrame] = {}
    rivals: dict[tuple[str, int], list[pd.DataFrame]] = {}
    left = dict(enumerate(entries))
    with shown(progress), task("memories", len(entries) * len(counts)) as advance:
        for count in counts:
            data = Data(stack[:count], None, others, axis, scales)
            drawn = {label: _draw(data, plan) for label, plan in plans.items()}
            # Patterns that are their own mirror images leave no cue that is not stored.
            if not (drawn := {label: cues for label, cues in drawn.items() if cues.questions}):
                raise ValueError("unstored cues need patterns that are not stored; give unstored=")
            jobs = (joblib.delayed(_run)(e, data, drawn, time_limit) for e in left.values())
            advance(len(entries) - len(left))
            finished = joblib.Parallel(n_jobs, return_as="generator")(jobs)
            for number, rows in zip(left, finished, strict=True):
                latest[number] = rows
                advance(1)
            left = {n: entry for n, entry in left.items() if latest[n]["status"][0] != "too slow"}
            for number, rows in latest.items():
                settings = rivals.setdefault((entries[number].memory, count), [])
                settings.append(rows.assign(stored=count, trials=trials))
    return pd.concat([max(settings, key=_merit) for settings in rivals.values()], ignore_index=True)
