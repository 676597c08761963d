"""Curves from the table of a sweep."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lattice_am.measurements import GROUPS, SERIES, with_columns
from lattice_am.plotting.common import plain
from lattice_am.plotting.curves import draw_curves
from lattice_am.plotting.families import members

# A parameter whose sizes differ by more than this factor gets a logarithmic axis.
_WIDE_RANGE = 30
_MOST_TICKS = 6


def error_against_noise(
    table: pd.DataFrame, measure: str = "rnmse", ax: Axes | None = None
) -> Axes:
    """Draw a measure against the level of noise, with a line for each memory.

    Each point is a mean, and its bar the 95% confidence interval. Lines are moved a hair to the
    side, so that none hides another. The legend stands to the right of the axes.

    Args:
        table: What `experiments.sweep` returned, or some of its rows.
        measure: The column to draw, such as `"psnr"` or `"exact"`.
        ax: The axes to draw on; by default those of a new figure.

    Returns:
        The axes.

    Examples:
        >>> from lattice_am.experiments import sweep
        >>> table = sweep([[0.25, 0.5, 1.0]], noises=["pepper:0.1", "pepper:0.5"], trials=2)
        >>> error_against_noise(table, "exact").lines[0].get_xydata().tolist()
        [[0.1, 1.0], [0.5, 1.0]]
    """
    table = with_columns(table, GROUPS, measure)
    ax = draw_curves(table, "level", (*SERIES, "noise"), measure, ax)
    noises = table["noise"].unique()
    ax.set_xlabel(f"level of {plain(noises[0])}" if len(noises) == 1 else "level")
    return ax


def error_against_density(
    table: pd.DataFrame, measure: str = "rnmse", ax: Axes | None = None
) -> Axes:
    """Draw a measure against the share of weights kept, with a line for each kind of topology.

    It is drawn as `error_against_noise` is. Memories that have no weights are left out.

    Args:
        table: What `experiments.sweep` returned, or some of its rows.
        measure: The column to draw.
        ax: The axes to draw on; by default those of a new figure.

    Returns:
        The axes.

    Examples:
        >>> from lattice_am.experiments import sweep
        >>> table = sweep([[0.25, 0.5, 1.0, 0.5]], topologies=["blocks:1", "blocks:2"], trials=2)
        >>> error_against_density(table).lines[0].get_xdata().tolist()
        [0.25, 0.5]
    """
    table = with_columns(table, (*GROUPS, "density"), measure)
    if (table := table.dropna(subset="density")).empty:
        raise ValueError("no memory in the table has weights, so none has a density")
    words = table["topology"].str.split(":")
    table = table.assign(kind=words.str[0], options=words.str[2:].str.join(":"))
    series = ("kind", "options", "memory", "tnorm", "noise", "level")
    ax = draw_curves(table, "density", series, measure, ax, {"value": "log"})
    ax.set_xlabel("share of weights kept")
    return ax


def error_against_parameter(
    table: pd.DataFrame,
    measure: str = "rnmse",
    ax: Axes | None = None,
    *,
    parameter: str | None = None,
) -> Axes:
    """Draw a measure against a family's parameter, with a line for each family.

    Sweep over several members, such as the t-norms `"frank:2"` and `"frank:100"`, the memories
    `"modern-hopfield:beta=10"` and `"modern-hopfield:beta=100"`, or two widths of a band. Whatever
    belongs to no family is a level line, for reference. It is drawn as `error_against_noise` is.
    The axis names the parameter of your own family once that is registered.

    Args:
        table: What `experiments.sweep` returned, or some of its rows.
        measure: The column to draw.
        ax: The axes to draw on; by default those of a new figure.
        parameter: The parameter's name, if several vary. By default it is the first that does,
            of a t-norm, or else of a memory, or else of a topology.

    Returns:
        The axes.

    Examples:
        >>> from lattice_am.experiments import sweep
        >>> memories = [f"modern-hopfield:beta={beta}" for beta in (1, 5)]
        >>> ax = error_against_parameter(sweep([[0.25, 0.5, 1.0]], memories, trials=2))
        >>> ax.get_xlabel(), ax.lines[0].get_xdata().tolist()
        ('beta', [1.0, 5.0])
    """
    table = with_columns(table, GROUPS, measure)
    for column in ("tnorm", "memory", "topology"):
        if found := members(table[column].unique(), parameter):
            break
    else:
        raise ValueError(
            f"no t-norm, memory or topology in the table has several values of "
            f"{parameter or 'a parameter'}; sweep over members of a family, such as frank:2 frank:9"
        )
    scale, places = _parameter_axis(member.value for member in found.values())
    table = table.assign(
        place=[places[found[k].value] if k in found else math.nan for k in table[column]],
        family=[found[k].family if k in found else k for k in table[column]],
    )
    series = ["family" if name == column else name for name in GROUPS]
    ax = draw_curves(table, "place", series, measure, ax, scale)
    ax.set_xlabel(plain(", ".join(dict.fromkeys(member.parameter for member in found.values()))))
    if ends := {at: f"{value}".replace("inf", "∞") for value, at in places.items() if value != at}:
        finite = [value for value in places if math.isfinite(value)]
        ticks = [tick for tick in ax.get_xticks() if finite and min(finite) <= tick <= max(finite)]
        ticks = ticks[:: math.ceil(len(ticks) / _MOST_TICKS)] if len(ticks) > 1 else finite
        texts = ax.xaxis.get_major_formatter().format_ticks(ticks) if len(ticks) > 1 else ticks
        ax.set_xticks([*ticks, *ends], [*map(str, texts), *ends.values()])
        ax.set_xticks([], minor=True)
    return ax


def _parameter_axis(values: Iterable[float]) -> tuple[dict[str, Any], dict[float, float]]:
    """Choose a scale for these values, and a place for each; ±∞ stand a step beyond the others."""
    places = {value: value for value in values}
    finite = np.array([value for value in places if math.isfinite(value)] or [0.0])
    sizes, low, high = np.abs(finite[finite != 0]), finite.min(), finite.max()
    scale: dict[str, Any]
    if not len(sizes) or sizes.max() <= _WIDE_RANGE * sizes.min():
        step = (high - low) / 4 or 1
        scale, ends = {"value": "linear"}, (low - step, high + step)
    else:
        factor = (sizes.max() / sizes.min()) ** 0.25
        if low > 0:
            scale, ends = {"value": "log"}, (low / factor, high * factor)
        else:
            least = 10.0 ** math.floor(math.log10(sizes.min()))
            scale = {"value": "symlog", "linthresh": least}
            ends = min(low, -least) * factor, max(high, least) * factor
    beyond = dict(zip((-math.inf, math.inf), ends, strict=True))
    return scale, {value: beyond.get(value, value) for value in places}
