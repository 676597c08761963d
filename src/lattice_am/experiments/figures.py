"""Figures that go to files, without pyplot and so without a screen."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lattice_am import plotting
from lattice_am.io.files import replacing
from lattice_am.plotting.curves import INCHES

_SUFFIXES = (".png", ".jpg", ".jpeg", ".pdf", ".svg", ".webp")
# Lines and letters need more dots to an inch than photographs do.
_DPI, PHOTOGRAPH_DPI = 200, 110


def require_format(path: Path) -> None:
    """Refuse, before any work, a name that is not that of a figure."""
    if path.suffix.lower() not in _SUFFIXES:
        raise ValueError(f"the figure's name must end in {', '.join(_SUFFIXES)}")


def save(figure: Figure, path: Path, dpi: int = _DPI) -> None:
    """Write a figure, atomically, in the format that the suffix names."""
    # Publishers refuse the Type 3 fonts that Matplotlib embeds by default.
    with replacing(path) as file, matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=dpi)


def save_curves(
    draw: Callable[..., Axes], table: pd.DataFrame, path: Path, title: str = "", **options: Any
) -> None:
    """Write what one of the functions `plotting.error_against_*` draws of a table."""
    figure = Figure(INCHES, layout="constrained")
    legend: Any = draw(table, ax=figure.add_subplot(title=title), **options).get_legend()
    figure.set_figwidth(figure.get_figwidth() + legend.get_window_extent().width / figure.dpi)
    save(figure, path)


def save_grid(rows: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    """Write `plotting.recall_grid` of these rows."""
    shape = len(rows), max(map(len, rows.values()))
    figure = Figure(plotting.grid_size(*shape), layout="constrained")
    plotting.recall_grid(rows, figure.subplots(*shape))
    save(figure, path, PHOTOGRAPH_DPI)
