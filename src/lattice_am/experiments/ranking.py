"""The leaderboard: every memory on the same damaged cues."""

import math
import operator
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import joblib
import pandas as pd

from lattice_am import memories as registry
from lattice_am.arrays import ChannelAxis
from lattice_am.encoding import is_two_valued
from lattice_am.experiments.arguments import (
    RULES,
    listed,
    named_data,
    named_memories,
    rules_of,
)
from lattice_am.experiments.scoring import Damaged, Entry, Outcome
from lattice_am.experiments.trials import Data, trials_of
from lattice_am.kernels.progress import shown, task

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
                yield Entry(name + ending, setting, rule, registry.lookup(f"{name}:{setting}"))


def _counts(counts: Any, available: int) -> list[int]:
    if counts is None:
        most = min(available, _MOST_BY_DEFAULT)
        return sorted({most, *(most // part for part in (4, 16, 64) if most >= 2 * part)})
    found = sorted(set(map(operator.index, listed(counts))))
    if not found or found[0] < 1 or found[-1] > available:
        raise ValueError(f"counts must lie between 1 and the {available} patterns; got {found}")
    return found


def _is_too_slow(outcome: Outcome) -> bool:
    return any(cell.get("status") == "too slow" for cell in outcome.values())


def _merit(rows: list[dict[str, Any]]) -> tuple[float, float]:
    """Order settings by the share that is right, and then by the error."""
    right = sum(row.get("right", -1) for row in rows)
    return right, -sum(row.get("rnmse", math.inf) for row in rows)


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
    the nearest other pattern's.

    Args:
        patterns: Arrays, a dictionary of them, a frame of rows, or files and folders.
        memories: As for `sweep`, to run just these as they are. By default every registered memory
            runs, and the library's are shown at the best of their `SETTINGS` on these cues.
        noises: Specs, or a dictionary of them by label. By default `DAMAGE`, or for two-valued
            patterns `TWO_VALUED_DAMAGE`.
        counts: How many patterns to store, from the first. By default all, up to 1,000, and a
            quarter, a sixteenth and a sixty-fourth of that.
        trials: How many cues for each noise.
        rules: `"recall"`, `"restore"` or both. A memory that has no `restore` recalls.
        unstored: Other patterns, for the noise `"lower-other"`; by default any that are left over.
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
    stack, _, others, axis = named_data(patterns, None, unstored, channel_axis)[1]
    counts = _counts(counts, len(stack))
    if others is None and counts[-1] < len(stack):
        others = stack[counts[-1] :]
    if noises is None:
        noises = TWO_VALUED_DAMAGE if is_two_valued(stack) else DAMAGE
    specs = noises if isinstance(noises, Mapping) else {spec: spec for spec in listed(noises)}
    plans = {str(label): trials_of(spec, trials, seed) for label, spec in specs.items()}
    if not ((entries := list(_entries(memories, rules))) and plans):
        raise ValueError("a leaderboard needs at least one memory and one noise")

    # An entry that was too slow runs no more, and so keeps that outcome at greater counts.
    outcomes: dict[Entry, Outcome] = {entry: {} for entry in entries}
    rivals: dict[tuple[str, int], list[list[dict[str, Any]]]] = {}
    with shown(progress), task("memories", len(entries) * len(counts)) as advance:
        for count in counts:
            data = Data(stack[:count], None, others, axis)
            cues = {label: Damaged.draw(data, plan) for label, plan in plans.items()}
            left = [entry for entry in entries if not _is_too_slow(outcomes[entry])]
            jobs = (joblib.delayed(entry.run)(data, cues, time_limit) for entry in left)
            finished = joblib.Parallel(n_jobs, return_as="generator")(jobs)
            advance(len(entries) - len(left))
            for entry, outcome in zip(left, finished, strict=True):
                outcomes[entry] = outcome
                advance(1)
            for entry, outcome in outcomes.items():
                facts = {"memory": entry.label, "setting": entry.setting, "rule": entry.rule}
                usual = {"stored": count, "trials": trials, "status": "ok", "note": ""}
                rows = [facts | usual | {"noise": k} | cell for k, cell in outcome.items()]
                rivals.setdefault((entry.label, count), []).append(rows)
    best = [row for settings in rivals.values() for row in max(settings, key=_merit)]
    return pd.DataFrame(best, columns=list(_COLUMNS))
