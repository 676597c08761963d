"""A leaderboard as a table to read, and as a figure."""

import math
import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lattice_am.experiments.tables.numerals import Mean
from lattice_am.experiments.trials import UNSTORED
from lattice_am.measurements import estimate, with_columns
from lattice_am.memories.registry import shown_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 4
_TITLE_CHARACTERS = 24


def of_stored(board: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the cues that were made from stored patterns, if there are any."""
    rows = board[board["noise"] != UNSTORED] if "noise" in board else board
    return board if rows.empty else rows


def capacity(board: pd.DataFrame) -> pd.DataFrame:
    """Show how each memory fares as more patterns are stored.

    Args:
        board: What `leaderboard` returned.

    Returns:
        The share of right patterns over all noises, with a row for each memory, the best first,
        and a column for each number stored.

    Examples:
        >>> from lattice_am.experiments import leaderboard
        >>> board = leaderboard(np.eye(4) / 2, "similarity", "gain", counts=[2, 4])
        >>> capacity(board)  # doctest: +NORMALIZE_WHITESPACE
        stored        2    4
        memory
        similarity  1.0  1.0
    """
    board = of_stored(with_columns(board, ("memory", "stored"), "right"))
    means = board.groupby(["memory", "stored"], sort=False)["right"].agg(_mean).unstack()
    means = means.reindex(board["memory"].unique())
    return means.sort_values(list(means.columns[::-1]), ascending=False, kind="stable")


def _mean(values: "pd.Series[float]") -> float:
    """A memory that failed under one noise has no mean."""
    return values.mean(skipna=False)


def standings(board: pd.DataFrame, stored: int | None = None) -> pd.DataFrame:
    """Lay out a leaderboard for `to_markdown` or `to_latex`, with the best memory first.

    Args:
        board: What `leaderboard` returned.
        stored: Which number of stored patterns to show; by default the greatest.

    Returns:
        A row for each memory. It has the share of `right` patterns, in all and for each noise; the
        median of the noises' RNMSE; the time for a cue; and the size. For a memory that could not
        run, `right` holds the reason. Unstored cues count only in their own column.

    Examples:
        >>> from lattice_am.experiments import leaderboard
        >>> table = standings(leaderboard(np.eye(4) / 2, "similarity", "gain"))
        >>> table[["memory", "right", "gain", "RNMSE", "bytes"]]
               memory right gain RNMSE  bytes
        0  similarity   1.0  1.0   0.0  128.0
    """
    board = with_columns(board, ("memory", "stored"), "right", "rnmse", "seconds", "nbytes")
    count = board["stored"].max() if stored is None else stored
    if (part := board[board["stored"] == count]).empty:
        raise ValueError(f"the leaderboard has no rows for {stored} stored patterns")
    rows = []
    for name, right in capacity(board[board["stored"] <= count])[count].items():
        cells = part[part["memory"] == name]
        failures = cells.loc[cells["status"] != "ok", "status"]
        shares = zip(cells["noise"], cells["right"], strict=True)
        rows.append(
            {"memory": name, "setting": cells["setting"].iloc[0]}
            | {"right": failures.iloc[0] if len(failures) else Mean(right, "right")}
            | {noise: Mean(share, "right") for noise, share in shares}
            | {"RNMSE": Mean(of_stored(cells)["rnmse"].median(skipna=False), "rnmse")}
            | {"ms a cue": Mean(1000 * _mean(of_stored(cells)["seconds"]), "seconds")}
            | {"bytes": Mean(_mean(cells["nbytes"]), "nbytes")}
        )
    table = pd.DataFrame(rows, dtype=object)
    trials = part["trials"].iloc[0]
    table.attrs["note"] = (
        f"share of right patterns, {count:,} stored; trials of each noise: {trials}"
    )
    return table


def capacity_figure(board: pd.DataFrame) -> "Figure":
    """Draw `capacity` in a panel for each memory, with the other memories behind it in gray.

    Bars are Wilson's 95% confidence intervals, over the cues of all noises.

    Args:
        board: What `leaderboard` returned.

    Returns:
        A Matplotlib figure, for its `savefig`.

    Examples:
        >>> from lattice_am.experiments import leaderboard
        >>> figure = capacity_figure(leaderboard(np.eye(4) / 2, "similarity", "gain"))
        >>> [ax.get_title() for ax in figure.axes]
        ['similarity']
    """
    from matplotlib.figure import Figure

    board = of_stored(with_columns(board, ("memory", "stored"), "right"))
    shares = capacity(board) * 100
    across = min(len(shares), _PANELS_ACROSS)
    down = math.ceil(len(shares) / across)
    figure = Figure((0.8 + 1.8 * across, 0.6 + 1.6 * down), layout="constrained")
    counts, first = list(shares.columns), None
    for number, name in enumerate(shares.index):
        ax = figure.add_subplot(down, across, number + 1, sharex=first, sharey=first)
        first, own = first or ax, board[board["memory"] == name]
        ax.plot(counts, shares.T.to_numpy(), color="0.85", linewidth=0.8)
        means, *ends = 100 * np.array([estimate(c, "right") for _, c in own.groupby("stored")]).T
        ax.errorbar(counts, means, np.abs(ends - means), fmt="o-", markersize=4, capsize=2)
        ax.set(xscale="log", ylim=(-5, 105))
        ax.set_xticks(counts, [f"{count:,}" for count in counts])
        ax.minorticks_off()
        ax.tick_params(labelleft=number % across == 0, labelsize="small")
        title = textwrap.fill(shown_name(str(name)), _TITLE_CHARACTERS)
        if len(failed := own[own["status"] != "ok"]):
            title += f"\n({failed['status'].iloc[0]} at {failed['stored'].iloc[0]:,})"
        ax.set_title(title, fontsize="small", parse_math=False)
    figure.supxlabel("stored patterns", fontsize="medium")
    figure.supylabel("right pattern, %", fontsize="medium")
    return figure
