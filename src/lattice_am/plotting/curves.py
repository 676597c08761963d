"""Means with their confidence intervals, in styles that differ even when printed in gray."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from lattice_am.arrays import Array
from lattice_am.measurements import ABSENT, CONFIDENCE, estimate, measure_named
from lattice_am.plotting.common import add_legend, given_or_new, plain

#: The size of a figure without its legend, at which its letters can be read on a page.
INCHES = 4.6, 3.6
# Twelve markers, hollow or filled, and five dashes make 120 styles without any colour.
_MARKERS = "osD^vP*Xp<>h"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1.5, 1, 1.5, 1, 1.5)))
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#882255", "#999933", "#332288", "#777777", "#8c564b"),
)
# Series that share an x are moved apart by so many points each, and at most so many in all.
_SHIFT, _ALL_SHIFTS = 3.0, 16.0
_LOGARITHMIC = ("rnmse", "nmse")
# Errors below this are rounding, and are drawn as good as at zero.
_LEAST_ERROR = 1e-8
_MOST_TICKS = 5


def _series(table: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Split a table by these columns, and name each part by what tells it from the others."""
    telling: list[str] = []
    for column in columns:
        kinds = (
            table.groupby(telling)[column].nunique().max() if telling else table[column].nunique()
        )
        telling += [column] * bool(kinds > 1)
    for key, part in table.groupby(telling or [columns[0]], sort=False):
        yield ", ".join(str(word) for word in key if word not in (ABSENT, "")) or ABSENT, part


def _style(number: int) -> dict[str, Any]:
    colour = _COLOURS[number % len(_COLOURS)]
    return {
        "color": colour,
        "linestyle": _DASHES[number % len(_DASHES)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "markerfacecolor": colour if (number + number // 12 + number // 60) % 2 else "white",
        "linewidth": 1.2,
    }


def _scale(ax: Axes, measure: str, means: Array) -> None:
    """Give errors a logarithmic axis; before anything is drawn, so that the limits suit it."""
    positive = means[(means > 0) & np.isfinite(means)]
    if measure not in _LOGARITHMIC or not len(positive):
        return
    if positive.min() < _LEAST_ERROR or (means == 0).any():
        # Exact recall is an error of zero, which a plain logarithmic axis would leave out.
        least = 10.0 ** math.floor(math.log10(max(positive.min(), _LEAST_ERROR)))
        ax.set_yscale("symlog", linthresh=least, linscale=0.7)
        ax.locator_params(axis="y", numticks=_MOST_TICKS)
    elif positive.max() > 10 * positive.min():
        ax.set_yscale("log")


def draw_curves(
    table: pd.DataFrame,
    x: str,
    series: Sequence[str],
    measure: str,
    ax: Axes | None,
    x_scale: Mapping[str, Any] = {},
) -> Axes:
    """Draw a measure against the column `x`, with a line for each value of the columns `series`.

    A series whose `x` is missing is drawn as a level across the axes. `x_scale` holds the
    arguments of `set_xscale`.
    """
    is_new, ax = ax is None, given_or_new(ax, INCHES)
    if x_scale:
        ax.set_xscale(**x_scale)
    ax.set_xmargin(0.08)
    curves = [
        (label, np.array([(at, *estimate(rows, measure)) for at, rows in points], float).T)
        for label, part in _series(table, series)
        for points in [part.groupby(x, dropna=False)]
    ]
    _scale(ax, measure, np.concatenate([curve[1] for _, curve in curves]))
    is_crowded = sum(np.isfinite(curve[0]).sum() for _, curve in curves) > table[x].nunique()
    # On a logarithmic axis even a small shift would read as another value.
    is_shifted = is_crowded and ax.get_xscale() == "linear"
    shift = min(_SHIFT, _ALL_SHIFTS / len(curves)) / 72 * is_shifted
    lines, labels = [], []
    for number, (label, (places, means, lows, highs)) in enumerate(curves):
        style = _style(number)
        lows = np.maximum(lows, 0) if measure in _LOGARITHMIC else lows
        if np.isnan(places).all():
            line = ax.axhline(means[0], markevery=[1], **style)
            line.set_data([0, (number + 0.5) / len(curves), 1], [means[0]] * 3)
            if lows[0] < highs[0] < math.inf:
                ax.axhspan(lows[0], highs[0], color=style["color"], alpha=0.08, linewidth=0)
        else:
            (line,) = ax.plot(places, means, **style)
            shown = np.where(np.isfinite(means), means, np.nan)
            reach = np.nan_to_num([shown - lows, highs - shown]).clip(0)
            bars = ax.errorbar(places, shown, reach, fmt="none", ecolor=style["color"], lw=0.8)
            inches = shift * (number - (len(curves) - 1) / 2), 0
            aside = ScaledTranslation(*inches, ax.figure.dpi_scale_trans)
            for artist in (line, *bars.lines[2]):
                artist.set_transform(ax.transData + aside)
        line.set_label(plain(label))
        lines.append(line)
        labels.append(label + " (∞ left out)" * bool(np.isinf(means).any()))
    confidence = table.attrs.get("confidence") if f"{measure}_low" in table else CONFIDENCE
    has_intervals = any(np.isfinite(curve[2]).any() for _, curve in curves)
    interval = f", with {100 * confidence:g}% interval" if confidence and has_intervals else ""
    ax.set_ylabel(plain(measure_named(measure).title) + interval)
    add_legend(ax, lines, labels, widen=is_new)
    return ax
