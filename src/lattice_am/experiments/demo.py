"""Store eight photographs, damage one in several ways, and restore it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lattice_am import imaging
from lattice_am.arrays import Array
from lattice_am.experiments.figures import save_grid
from lattice_am.experiments.runner import Runner, warm_up
from lattice_am.experiments.trials import Data, Question
from lattice_am.io.resources import format_bytes
from lattice_am.memories import (
    ImplicativeMemory,
    Memory,
    PotentialFieldMemory,
    ProjectionMemory,
    SimilarityMemory,
)
from lattice_am.topology import Band, Similar, Window


@dataclass(frozen=True)
class Outcome:
    """One restoration: its RNMSE, all the bytes that it needed, and seconds."""

    damage: str
    memory: str
    image: Array
    error: float
    nbytes: int
    fit_seconds: float
    recall_seconds: float

    @property
    def caption(self) -> str:
        """Two lines for a figure."""
        error = f"RNMSE {self.error:.2g}" if self.error else "exact"
        return f"{self.memory}\n{error}, {format_bytes(self.nbytes)}"


def _repair(
    memories: Mapping[str, Memory], images: list[Array], original: Array, cues: dict[str, Array]
) -> Iterator[Outcome]:
    """Run each memory on each cue, by `restore` if its label ends in that, and else by `recall`."""
    data = Data(np.array(images))
    for label, memory in memories.items():
        rule = "restore" if label.endswith("restore") else "recall"
        warm_up(memory.with_params, rule, data, list(cues.values()))
        runner = Runner(memory, rule, data)
        for damage, cue in cues.items():
            answer = runner.answer(Question(original, cue))
            costs = runner.nbytes, runner.fit_seconds, answer.seconds
            yield Outcome(damage, label, answer.result, answer.rnmse, *costs)


def run(path: Path, size: int = 512) -> list[Outcome]:
    """Run the demonstration, write its figure, and return what it measured."""
    gray, colour = (list(imaging.sample_images(size, colour=c).values()) for c in (False, True))
    eroded = {
        "30% pepper noise": imaging.pepper(gray[0], seed=0),
        "half missing": imaging.replace_lower(gray[0]),
    }
    mixed = imaging.corrupt(colour[0], "gaussian:0.05+salt-and-pepper:0.3+occlusion:0.1", seed=0)
    join = np.maximum(gray[0], gray[1])
    noisy = imaging.salt_and_pepper(join, 0.3, seed=0)

    full = {"full, recall": ImplicativeMemory()}
    sparse = {repr(t): ImplicativeMemory(topology=t) for t in (Similar(19), Window(5), Band(19))}
    restoring = {"full, restore": ImplicativeMemory()}
    nearest = {"nearest neighbour": SimilarityMemory()}
    field = {"potential field": PotentialFieldMemory()}
    projection = {"projection, masked": ProjectionMemory(masking=True)}
    parts: list[tuple[Mapping[str, Memory], list[Array], Array, dict[str, Array]]] = [
        (full | sparse, gray, gray[0], eroded),
        ({**full, **projection, **nearest, **field}, colour, colour[0], {"mixed noise": mixed}),
        ({**full, **restoring, **nearest, **field}, gray, join, {"unstored join": noisy}),
    ]
    outcomes = [outcome for part in parts for outcome in _repair(*part)]
    rows = {
        damage: {"original": original, "cue": cue}
        | {outcome.caption: outcome.image for outcome in outcomes if outcome.damage == damage}
        for *_, original, cues in parts
        for damage, cue in cues.items()
    }
    save_grid(rows, path)
    return sorted(outcomes, key=lambda outcome: list(rows).index(outcome.damage))
