"""Table 1 and Figure 2 of Valle's SCAFIM paper, and the same comparison at full size."""

import math
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lattice_am import plotting
from lattice_am.arrays import Array
from lattice_am.experiments import figures, tables
from lattice_am.experiments.arguments import RULES
from lattice_am.experiments.sweeping import sweep
from lattice_am.experiments.tables.numerals import Mean
from lattice_am.experiments.trials import Trial
from lattice_am.memories import ImplicativeMemory

SMALL, LARGE = 64, 512
NOISES = {"pepper": 0.3, "salt": 0.01, "salt-and-pepper": 0.05, "gaussian": 0.01, "speckle": 0.04}
#: The paper calls all five rows logarithms, but only these two are.
LOGARITHMIC = ("pepper", "salt")
PAPER_TOPOLOGIES = (
    *("full", "blocks:256:F", "blocks:64:F", "band:19:F"),
    *("strength:0.893", "strength:0.961", "strength:1"),
)
#: Strength would keep hundreds of millions of weights at this size.
LARGE_TOPOLOGIES = (*PAPER_TOPOLOGIES[:4], "window:5", "similar:19")

#: Table 1 as published, by `PAPER_TOPOLOGIES`. These are only ever shown beside computed values.
PUBLISHED_DENSITY = (100, 6.25, 1.56, 0.46, 6.3, 1.42, 0.48)
PUBLISHED_MEGABYTES = (134.2, 16.8, 4.2, 1.3, 17.0, 4.2, 1.3)
PUBLISHED_ERROR = {
    "pepper": (-3.05, -2.47, -1.93, -1.78, -2.37, -1.27, -0.62),
    "salt": (1.85, 1.55, 1.13, 0.97, 1.80, 1.51, 0.96),
    "salt-and-pepper": (13.84, 9.53, 5.00, 3.76, 13.08, 8.01, 3.17),
    "gaussian": (6.40, 3.50, 2.18, 1.64, 4.97, 2.78, 1.35),
    "speckle": (7.64, 4.27, 2.67, 1.80, 5.47, 2.17, 1.09),
}
PUBLISHED_STEPS = {
    "pepper": (1, 1, 1, 2.3, 2.6, 2.7, 1),
    "salt": (1, 1, 1, 5.3, 8.9, 9.7, 1),
    "salt-and-pepper": (1, 1, 1, 3.7, 7.6, 6.7, 1),
    "gaussian": (1, 1, 1, 4.1, 7.5, 7.3, 1),
    "speckle": (1, 1, 1, 4.8, 8.7, 8.1, 1),
}
# A row, a column and a value in the paper's sparse matrices; a value alone in its dense one.
_SPARSE_WEIGHT_BYTES, _DENSE_WEIGHT_BYTES = 16, 8
_OURS = "restore (ours)"


def mean_errors(trials: pd.DataFrame, noise: str) -> list[float]:
    """Return one row of the table: the mean RNMSE of each memory, or for two noises its log10."""
    means = trials[trials["noise"] == noise].groupby("topology", sort=False)["rnmse"].mean()
    if noise in LOGARITHMIC:
        return [math.log10(mean) if mean else -math.inf for mean in means]
    return list(means)


def _errors(errors: Iterable[float], steps: Iterable[float]) -> list[Mean]:
    pairs = zip(errors, steps, strict=True)
    return [Mean(error, "rnmse", text=f"{error:.2f} ({count:.1f})") for error, count in pairs]


def _restored(error: float, noise: str) -> Mean:
    is_exact = error == (-math.inf if noise in LOGARITHMIC else 0)
    is_tiny = noise not in LOGARITHMIC and error < 0.01
    text = f"{error:.0e}".replace("e-0", "e-") if is_tiny else f"{error:.2f}"
    return Mean(error, "rnmse", text="exact" if is_exact else text)


def _percents(shares: Collection[float]) -> list[Mean]:
    decimals = 2 if min(shares) >= 0.1 else 4
    return [Mean(share, text=f"{share:.{decimals}f}%") for share in shares]


def _megabytes(values: Iterable[float]) -> list[Mean]:
    return [Mean(value, "nbytes", text=f"{value:.2f}") for value in values]


def _table(trials: pd.DataFrame, size: int, *, with_published: bool) -> pd.DataFrame:
    """Lay trials on patterns of `size` elements out as Table 1."""
    recalled, restored = (trials[trials["rule"] == rule] for rule in RULES)
    density = recalled.groupby("topology", sort=False)["density"].first()
    rows = {("density", "computed"): _percents(100 * density)}
    rows["density", "published"] = _percents(PUBLISHED_DENSITY)
    for source, part in (("computed", recalled), (_OURS, restored)):
        held = part.groupby("topology", sort=False)["nbytes"].first()
        rows["MB that recall needs here", source] = _megabytes(held / 1e6)
    weight_bytes = np.where(density == 1, _DENSE_WEIGHT_BYTES, _SPARSE_WEIGHT_BYTES)
    name = "MB of weights, at the paper's 16 bytes a sparse one"
    rows[name, "computed"] = _megabytes(density * size**2 * weight_bytes / 1e6)
    rows[name, "published"] = _megabytes(PUBLISHED_MEGABYTES)
    for noise in NOISES:
        name = f"{noise}: {'log10 ' * (noise in LOGARITHMIC)}RNMSE (steps)"
        steps = recalled[recalled["noise"] == noise].groupby("topology", sort=False)["steps"].mean()
        rows[name, "computed"] = _errors(mean_errors(recalled, noise), steps)
        rows[name, "published"] = _errors(PUBLISHED_ERROR[noise], PUBLISHED_STEPS[noise])
        rows[name, _OURS] = [_restored(error, noise) for error in mean_errors(restored, noise)]
    rows = {key: cells for key, cells in rows.items() if with_published or "published" not in key}
    index = pd.MultiIndex.from_tuples(rows, names=["quantity", "source"])
    table = pd.DataFrame(list(rows.values()), index, density.index, dtype=object)
    table.attrs["note"] = f"means; trials: {trials['trial'].nunique()}" + with_published * (
        "; the published rows are the paper's own, for eight images that it does not name"
    )
    return table


def _recall_figure(images: Mapping[str, Array], topologies: Any, seed: int, path: Path) -> None:
    stack = np.array(list(images.values()))
    memories = {spec: ImplicativeMemory(topology=spec).fit(list(stack)) for spec in topologies}
    shown = list(images.items())[: len(memories) + 1]
    rows = {
        "stored": {f"{n + 1}. {Path(name).stem}": image for n, (name, image) in enumerate(shown)}
    }
    for noise, level in NOISES.items():
        _, cue = Trial(noise, level, 0, seed).cue(stack)
        rows[f"{noise} {level}"] = {"cue": cue} | {k: m.recall(cue) for k, m in memories.items()}
    figures.save_grid(rows, path)


def checkpoint(size: int) -> str:
    """Return the name of the checkpoint that `reproduce` keeps for images of a size."""
    return f"scafim-{size}-checkpoint.sqlite"


def files(size: int) -> list[str]:
    """Return the names of the tables and figures that it writes for them."""
    ends = ("trials.csv", *tables.all_forms("table"), "recall.png", "density.png")
    return [f"scafim-{size}-{end}" for end in ends]


def reproduce(images: Mapping[str, Array], folder: Path, seed: int, **options: Any) -> pd.DataFrame:
    """Run the comparison, write its tables and figures into `folder`, and return the table.

    Images of 64 × 64 get the paper's seven memories beside the published figures. Any others get
    the full and structured memories, `Window` and `Similar`. The `seed` and the `options` are
    those of `sweep`.
    """
    first = next(iter(images.values()))
    is_paper = first.shape == (SMALL, SMALL)
    topologies = PAPER_TOPOLOGIES if is_paper else LARGE_TOPOLOGIES
    stem = f"scafim-{len(first)}"
    noises = [f"{name}:{level}" for name, level in NOISES.items()]
    options["checkpoint"] = folder / checkpoint(len(first))
    results = sweep(images, topologies=topologies, noises=noises, rules=RULES, seed=seed, **options)
    tables.to_csv(results, folder / f"{stem}-trials.csv")
    laid_out = _table(results, first.size, with_published=is_paper)
    tables.write_all(laid_out, folder / f"{stem}-table")
    _recall_figure(images, topologies, seed, folder / f"{stem}-recall.png")
    recalled = results[(results["noise"] == "pepper") & (results["rule"] == "recall")]
    title = f"30% pepper noise, {len(first)} × {len(first)}"
    figures.save_curves(
        plotting.error_against_density, recalled, folder / f"{stem}-density.png", title
    )
    return laid_out
