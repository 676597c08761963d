"""Memories × t-norms × topologies × noises × trials, as one tidy table."""

import itertools
import math
import platform
import re
import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from lattice_am import imaging, topology
from lattice_am.arrays import ChannelAxis
from lattice_am.experiments.arguments import (
    listed,
    named_data,
    named_memories,
    rules_of,
)
from lattice_am.experiments.checkpoint import Results, add_results, open_checkpoint, results_in
from lattice_am.experiments.runner import Runner
from lattice_am.experiments.trials import Data, Trial, trials_of
from lattice_am.kernels.progress import shown, task
from lattice_am.measurements import ABSENT
from lattice_am.memories import LatticeMemory, Memory, get
from lattice_am.rules.patterns import by_pattern

# An interruption costs at most the batches that are running.
_BATCH = 10
_PACKAGES = ("lattice-am", "numpy", "numba", "scipy", "scikit-image")


def _variants(
    memories: Any, tnorms: Any, topologies: Any, rules: Any
) -> Iterator[tuple[dict[str, str], Memory, str]]:
    """Yield each memory under each t-norm and topology that it has a parameter for, with labels."""
    swept = ["tnorm"] * (tnorms is not None) + ["topology"] * (topologies is not None)
    for label, prototype in named_memories(memories, swept):
        axes = {
            name: listed(values)
            for name, values in ((prototype.algebra_parameter, tnorms), ("topology", topologies))
            if name and name in prototype.parameters() and values is not None
        }
        for choice in itertools.product(*axes.values()):
            memory: Any = get(prototype, **dict(zip(axes, choice, strict=True)))
            algebra = memory.get_params().get(memory.algebra_parameter or "", ABSENT)
            labels = {
                "memory": label,
                "tnorm": getattr(algebra, "spec", None) or str(algebra),
                "topology": ABSENT,
            }
            # Another memory's parameter of that name may mean something else.
            if "topology" in axes or isinstance(memory, LatticeMemory):
                kept = topology.get(memory.topology)
                labels["topology"] = kept.spec if kept else "full"
            for rule, ending in rules_of(memory, rules).items():
                yield labels | {"memory": label + ending}, memory, rule


def _settings(memory: Memory) -> str:
    """Write a memory's class and parameters, without the addresses that differ in each process."""
    return re.sub(r" at 0x\w+", "", f"{memory.kind} {memory.portable_params()}")


def _measure(runner: Runner, data: Data, trial: Trial) -> dict[str, Any]:
    wanted, cue, result, _, steps = answer = runner.answer(trial.question(data), counts_steps=True)
    axis = data.channel_axis if wanted.ndim == cue.ndim else "auto"
    zero = data.scales[1].fractions(np.zeros(()))
    return {
        "rnmse": answer.rnmse if data.targets is None else math.nan,
        "nmse": imaging.nmse(wanted - zero, result - zero),
        "psnr": imaging.psnr(wanted, result),
        "ssim": imaging.ssim(wanted, result, channel_axis=axis),
        "exact": imaging.exact_recall_rate(wanted[None], result[None]) == 1,
        "rule": runner.rule,
        "steps": steps,
        "density": getattr(runner.memory, "density", math.nan),
        "nbytes": runner.nbytes,
    }


# A worker fits a memory once for many batches.
_last_runner: dict[tuple[str, str], Runner] = {}


def _run(
    call: str, key: str, memory: Memory, rule: str, data: Data, trials: Sequence[Trial]
) -> Results:
    """Run trials on a copy of a memory, which `key` identifies within one `call` of a sweep."""
    if (runner := _last_runner.get((call, key))) is None:
        _last_runner.clear()
        runner = _last_runner[call, key] = Runner(memory.with_params(), rule, data)
    return {(key, trial.key(len(data.images))): _measure(runner, data, trial) for trial in trials}


def sweep(
    images: Any,
    memories: Any = "implicative",
    tnorms: Any = None,
    topologies: Any = None,
    noises: Any = "pepper",
    trials: int = 10,
    *,
    targets: Any = None,
    rules: Any = "recall",
    unstored: Any = None,
    channel_axis: ChannelAxis = "auto",
    seed: int = 0,
    n_jobs: int | None = None,
    checkpoint: str | Path | None = None,
    resume: bool = False,
    force: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Store the images in every memory, damage one in each trial, and measure how well it returns.

    Every memory sees the same cues, and the table does not depend on the number of workers. Each
    image is damaged equally often, to within one trial. Each of the first five arguments may be one
    item or a list.

    Args:
        images: Arrays, a dictionary of them by name, a frame of rows, or files and folders.
        memories: Memories, their classes, or specs such as `"dual-projection:masking=true"`, as
            `memories.get` takes them; or a dictionary of those by label.
        tnorms: T-norms or specs, for the memories that take one; by default each keeps its own.
        topologies: Topologies or specs, likewise.
        noises: Specs such as `"pepper:0.3"` or `"gamma+gaussian"`, from `imaging.NOISES`.
        trials: How many cues for each noise.
        targets: One target for each image, for heteroassociation.
        rules: `"recall"`, `"restore"` or both. A memory that has no `restore` recalls.
        unstored: Other images, for the noise `"lower-other"`.
        channel_axis: Which axis of one image holds its channels, as for `Memory.fit`.
        seed: Fixes every cue.
        n_jobs: As in joblib. Inside `joblib.parallel_config(backend="dask")` it runs on a cluster.
        checkpoint: A file that keeps finished trials. If it has some, say what becomes of them.
        resume: Whether to reuse them. You vouch that your code, and all it reads, is unchanged.
        force: Whether to delete them; with `resume`, only those that are no part of this sweep.
        progress: Whether to show a progress bar on long work.

    Returns:
        One row for each trial of each memory, with its errors, seeds and package versions.

    Raises:
        FileExistsError: If the checkpoint holds trials that may be neither reused nor deleted.

    Examples:
        >>> X = {"rising": [0.25, 0.5, 1.0], "falling": [1.0, 0.5, 0.25]}
        >>> table = sweep(X, "similarity", noises="gain:0.75", trials=4)
        >>> table.groupby("image")["exact"].sum().to_dict()
        {'falling': 2, 'rising': 2}
    """
    targets = by_pattern(targets, images, "targets")
    if isinstance(images, Mapping) and isinstance(targets, Mapping):
        targets = [targets[key] for key in images] if targets.keys() == images.keys() else targets
    names, data = named_data(images, targets, unstored, channel_axis)
    planned = (t for noise in listed(noises) for t in trials_of(noise, trials, seed))
    plan = {trial.key(len(names)): trial for trial in planned}
    versions = {f"{name.replace('-', '_')}_version": version(name) for name in _PACKAGES}
    versions["python_version"] = platform.python_version()

    given = joblib.hash((data[:3], data.scales, repr((data.channel_axis, versions))))
    variants, seen = {}, Counter[tuple[str, ...]]()
    for labels, memory, rule in _variants(memories, tnorms, topologies, rules):
        # Two lambdas or two adjacency matrices print alike, and a summary must not merge them.
        seen[alike := tuple(labels.values())] += 1
        labels["memory"] += f" ({seen[alike]})" * (seen[alike] > 1)
        key = joblib.hash(repr((given, labels, rule, _settings(memory))))
        variants[key] = labels, memory, rule
    if not (variants and plan):
        raise ValueError("a sweep needs at least one memory, t-norm, topology and noise")
    if resume and checkpoint is None:
        raise ValueError("resume=True needs the checkpoint= to go on from")

    # Workers outlive a call, and must not serve a memory that they fitted for an earlier one.
    call = secrets.token_hex()
    wanted = set(itertools.product(variants, plan))
    with open_checkpoint(checkpoint, wanted, resume=resume, force=force) as kept:
        done = results_in(kept)
        left = {key: [t for name, t in plan.items() if (key, name) not in done] for key in variants}
        batches = (
            joblib.delayed(_run)(call, key, *variants[key][1:], data, todo[i : i + _BATCH])
            for key, todo in left.items()
            for i in range(0, len(todo), _BATCH)
        )
        try:
            with shown(progress), task("trials", sum(map(len, left.values()))) as advance:
                for results in joblib.Parallel(n_jobs, return_as="generator_unordered")(batches):
                    add_results(kept, results)
                    advance(len(results))
        finally:
            _last_runner.clear()
        done = results_in(kept)

    return pd.DataFrame(
        labels
        | {"noise": trial.noise, "level": trial.level, "trial": trial.number}
        | {"image": names[trial.image(len(names))]}
        | done[key, name]
        | {"seed": trial.seed, "cue_seed": trial.cue_seed}
        | versions
        for key, (labels, *_) in variants.items()
        for name, trial in plan.items()
    )
