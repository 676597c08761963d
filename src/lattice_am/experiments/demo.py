"""Store eight photographs, damage some in five ways, and repair each by the memory that suits."""

import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from lattice_am import imaging, memories, plotting
from lattice_am.experiments import figures
from lattice_am.experiments.runner import Answer, Runner, warm_up
from lattice_am.experiments.trials import Data, Question

_CAPTION = (
    "Each memory stores eight photographs. It is given the cue above, is told nothing of the "
    "damage, and returns the image below. The error left is the result's squared error, as a "
    "share of the cue's."
)


class _Case(NamedTuple):
    """A memory, and a noise for the maximum of some of its images."""

    damage: str
    noise: str
    images: tuple[int, ...]
    label: str
    memory: str
    rule: str = "recall"
    is_in_colour: bool = False


_SPARSE, _FIELD = "implicative:topology=similar:19", "potential-field"
_WRECKED = "gaussian:0.05+salt-and-pepper:0.3+occlusion:0.3"
_MOVED = "rotate:15+zoom:0.15+shift:0.1+gaussian:0.01"
_DOUBLE = "a noisy double exposure"
_CASES = (
    _Case("half missing", "lower-black:0.5", (1,), "lattice memory", "implicative"),
    _Case("80% of pixels black", "pepper:0.8", (2,), "sparse lattice memory", _SPARSE),
    _Case(
        _DOUBLE, "salt-and-pepper:0.5", (0, 1), "lattice memory, restore", "implicative", "restore"
    ),
    _Case("noisy and covered", _WRECKED, (3,), "potential field", _FIELD, is_in_colour=True),
    _Case("turned, zoomed, shifted", _MOVED, (0,), "the same field", _FIELD, is_in_colour=True),
)


class Outcome(NamedTuple):
    """One repair, with the memory that made it."""

    damage: str
    memory: str
    runner: Runner
    answer: Answer


def _repair(case: _Case, size: int) -> Outcome:
    data = Data(np.array([*imaging.sample_images(size, colour=case.is_in_colour).values()]))
    original = data.images[list(case.images)].max(axis=0)
    cue, memory = imaging.corrupt(original, case.noise, seed=1), memories.get(case.memory)
    warm_up(memory.with_params, case.rule, data, [cue])
    runner = Runner(memory, case.rule, data)
    return Outcome(case.damage, case.label, runner, runner.answer(Question(original, cue)))


def _draw(outcomes: list[Outcome], path: Path) -> None:
    results = {}
    for _, memory, _, answer in outcomes:
        error = f"{answer.rnmse:.2%} of the error left" if answer.rnmse else "exact"
        results[f"{memory}\n{error}"] = answer.result
    width, height = plotting.grid_size(2, len(outcomes))
    figure = Figure((width, height + 0.3), layout="constrained")
    cues = {outcome.damage: outcome.answer.cue for outcome in outcomes}
    plotting.recall_grid({"cue": cues, "result": results}, figure.subplots(2, len(outcomes)))
    figure.supxlabel(textwrap.fill(_CAPTION, 120), fontsize="medium")
    figures.save(figure, path, figures.PHOTOGRAPH_DPI)


def run(path: Path, size: int = 512) -> list[Outcome]:
    """Run the demonstration, write its figure, and return what it measured."""
    _draw(outcomes := [_repair(case, size) for case in _CASES], path)
    return outcomes
