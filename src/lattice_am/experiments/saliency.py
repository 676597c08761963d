"""The potential-field memories against noise, beside lattice memories and the nearest neighbour.

The design follows the outline of Ge, Li and Lee's paper. No figure here is the paper's.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lattice_am import imaging, plotting
from lattice_am.arrays import Array
from lattice_am.experiments import figures, tables
from lattice_am.experiments.summaries import summarise, wide
from lattice_am.experiments.sweeping import sweep
from lattice_am.memories import (
    ImplicativeMemory,
    PotentialFieldMemory,
    ProjectionMemory,
    SimilarityMemory,
)

SIZE = 128
LEVELS = {
    "salt-and-pepper": (0.1, 0.3, 0.5, 0.7, 0.9),
    "gaussian": (0.05, 0.25, 1.0, 2.0, 4.0),
    "speckle": (0.1, 0.5, 2.0, 4.0, 8.0),
    "occlusion": (0.1, 0.25, 0.4, 0.55, 0.7),
    "background": (0.2, 0.4, 0.5, 0.6, 0.8),
}
_MEASURES = {"exact": "recalled exactly", "nmse": "NMSE"}


def _run_trials(images: Mapping[str, Array], kept: Path, **options: Any) -> pd.DataFrame:
    """Run every memory on the same cues. Each target is the next image, gray and half the size."""
    memories = {
        "SD-AAM": PotentialFieldMemory(penalty="quadratic"),
        "U-AAM": PotentialFieldMemory(penalty="quadratic", saliency=None),
        "default field (ours)": PotentialFieldMemory(),
        "implicative": ImplicativeMemory(),
        "projection, masked": ProjectionMemory(masking=True),
        "nearest neighbour, L1": SimilarityMemory("l1"),
        "nearest neighbour, L2": SimilarityMemory("l2"),
    }
    noises = [f"{name}:{level}" for name, levels in LEVELS.items() for level in levels]
    small = [
        imaging.prepare(x, (-(-x.shape[0] // 2), -(-x.shape[1] // 2))) for x in images.values()
    ]
    chained = {"SD-AAM-HAM": PotentialFieldMemory(penalty="quadratic")}
    auto = sweep(images, memories, noises=noises, checkpoint=kept, **options)
    options |= {"targets": small[1:] + small[:1], "checkpoint": kept.with_suffix(".targets.sqlite")}
    hetero = sweep(images, chained, noises=noises, **options)
    return pd.concat([auto, hetero], ignore_index=True)


def _curves(results: pd.DataFrame, path: Path) -> None:
    figure = Figure((8, 2.1 * len(LEVELS) + 0.6), layout="constrained")
    grid = figure.subplots(len(LEVELS), 2)
    for row, noise in zip(grid, LEVELS, strict=True):
        for ax, (measure, title) in zip(row, _MEASURES.items(), strict=True):
            plotting.error_against_noise(results[results["noise"] == noise], measure, ax)
            ax.set_ylabel(title)
            ax.get_legend().remove()
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(),
        title="means, with 95% confidence intervals",
        loc="outside lower center",
        ncols=3,
        handlelength=3.5,
        frameon=False,
    )
    figures.save(figure, path, dpi=150)


def _landscape(images: list[Array], seed: int, path: Path) -> None:
    memory = PotentialFieldMemory(penalty="quadratic").fit(images)
    cue = imaging.salt_and_pepper(images[0], 0.5, seed=seed)
    figure = Figure((13, 4), layout="constrained")
    overlay, curve, plane = figure.subplots(1, 3, width_ratios=(1, 1, 1.4))
    plotting.saliency_overlay(images[0], ax=overlay).set_title("barrier saliency")
    plotting.energy_curve(memory.trace(cue), curve).set_title("recall from salt and pepper 0.5")
    directions = [np.ravel(image / 1.0 - images[0]) for image in images[:3]]
    if np.linalg.matrix_rank(directions) == 2:
        plotting.potential_plane(memory, trace=memory.network().integrate(cue), ax=plane)
        plane.set_title("the network's course, projected")
    else:
        plane.set_axis_off()
    figures.save(figure, path, dpi=110)


def checkpoint(_size: int) -> str:
    """Return the name of the first checkpoint that `reproduce` keeps, at any size."""
    return "saliency-checkpoint.sqlite"


def files(_size: int) -> list[str]:
    """Return the names of the tables and figures that it writes."""
    ends = ("trials.csv", *tables.all_forms("summary"), "curves.png", "landscape.png")
    return [f"saliency-{end}" for end in ends]


def reproduce(images: Mapping[str, Array], folder: Path, seed: int, **options: Any) -> pd.DataFrame:
    """Run the comparison, write tables and figures into `folder`, and return the success rates.

    The `seed` and the `options` are those of `sweep`.
    """
    results = _run_trials(images, folder / checkpoint(SIZE), seed=seed, **options)
    tables.to_csv(results, folder / "saliency-trials.csv")
    rates = wide(results, ["noise", "level"], "memory", "exact")
    summary = summarise(results, list(_MEASURES))
    tables.write_all(rates, folder / "saliency-summary", summary)
    _curves(results, folder / "saliency-curves.png")
    _landscape(list(images.values()), seed, folder / "saliency-landscape.png")
    return rates
