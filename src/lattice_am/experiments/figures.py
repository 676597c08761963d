"""Figures that go to files, without pyplot and so without a screen."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from lattice_am import plotting
from lattice_am.files import replacing


def save(figure: Figure, path: Path) -> None:
    """Write a figure, atomically, in the format that the suffix names."""
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=110)


def save_grid(rows: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    """Write `plotting.recall_grid` of these rows."""
    shape = len(rows), max(map(len, rows.values()))
    figure = Figure(plotting.grid_size(*shape), layout="constrained")
    plotting.recall_grid(rows, figure.subplots(*shape))
    save(figure, path)
