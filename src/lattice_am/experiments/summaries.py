"""From trials to means: a row for each experiment, or a wide table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lattice_am.experiments.arguments import listed
from lattice_am.experiments.tables.numerals import Mean, as_label
from lattice_am.measurements import (
    ABSENT,
    CONDITIONS,
    CONFIDENCE,
    GROUPS,
    SERIES,
    estimate,
    measure_named,
    with_columns,
)


def means_by(
    table: pd.DataFrame, labels: Sequence[str], measures: Sequence[str], confidence: float
) -> pd.DataFrame:
    """Return a summary that has a row for each group of trials with the same labels."""
    rows = []
    for key, group in table.groupby(list(labels), sort=False, dropna=False):
        row: dict[str, Any] = dict(zip(labels, key, strict=True), trials=len(group))
        for name in measures:
            row[name], row[f"{name}_low"], row[f"{name}_high"] = estimate(group, name, confidence)
        rows.append(row)
    summary = pd.DataFrame(rows)
    summary.attrs["confidence"] = confidence
    return summary


def summarise(
    table: pd.DataFrame,
    measures: str | Sequence[str] = ("rnmse", "exact"),
    confidence: float = CONFIDENCE,
) -> pd.DataFrame:
    """Average the trials of each memory under each noise, and give confidence intervals.

    Args:
        table: What `sweep` returned.
        measures: The columns to average.
        confidence: The level of the intervals. They are Student's, or Wilson's for `exact`.

    Returns:
        A row for each memory, t-norm, topology, noise and level. It has the number of `trials`
        and three columns for each measure, such as `rnmse`, `rnmse_low` and `rnmse_high`.

    Examples:
        >>> from lattice_am.experiments import sweep
        >>> table = sweep([[0.25, 0.5, 1.0], [1.0, 0.5, 0.25]], noises="pepper:0", trials=4)
        >>> summarise(table, "exact").iloc[:, -4:].round(2)
           trials  exact  exact_low  exact_high
        0       4    1.0       0.51         1.0
    """
    table = with_columns(table, GROUPS, *listed(measures))
    return means_by(table, GROUPS, listed(measures), confidence)


def _varying(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    return [name for name in names if len(set(table[name]) - {ABSENT}) > 1]


def _remark(table: pd.DataFrame, name: str, shown: Sequence[str]) -> str | None:
    """Say what a column holds, if it is constant or follows from a column that is shown."""
    if table[name].nunique() == 1:
        value = table[name].iloc[0]
        return "" if value == ABSENT else f"{name}: {as_label(value)}"
    for other in shown:
        if table.groupby(other)[name].nunique().max() == 1:
            owners = table[table[name] != ABSENT].groupby(name, sort=False)[other].unique()
            uses = (f"{as_label(k)} ({', '.join(map(as_label, v))})" for k, v in owners.items())
            return f"{name}: {', '.join(uses)}"
    return None


def wide(
    table: pd.DataFrame,
    rows: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    measure: str = "rnmse",
    *,
    intervals: bool = True,
) -> pd.DataFrame:
    """Lay the means of one measure out as rows by columns, as a paper would.

    Different experiments are never averaged together. Whatever else tells them apart is added to
    the rows, and whatever they share goes into a note, which is written under the table.

    Args:
        table: What `sweep`, `summarise` or `leaderboard` returned.
        rows: The column, or several, whose values label the rows. By default, the memories.
        columns: Likewise for the columns. By default, the noises and their levels.
        measure: The column to average.
        intervals: Whether `to_latex` and `to_markdown` show the confidence interval of each mean.

    Returns:
        A frame of means, for `to_latex` and `to_markdown`. The note is in `attrs["note"]`.

    Examples:
        >>> trials = pd.DataFrame({"memory": list("aabb"), "level": [0.1, 0.3] * 2})
        >>> trials["rnmse"] = [1, 2, 3, 4]
        >>> wide(trials, rows="level", columns="memory")  # doctest: +NORMALIZE_WHITESPACE
        memory    a    b
        level
        0.1     1.0  3.0
        0.3     2.0  4.0
    """
    down, across = ([] if names is None else listed(names) for names in (rows, columns))
    table = with_columns(table, down + across, measure)
    if len({*down, *across}) < len(down + across):
        raise ValueError(f"name each column only once; got the rows {down} and columns {across}")
    series, conditions = (
        [name for name in names if name in table and name not in down + across]
        for names in (SERIES, CONDITIONS)
    )
    # An axis that the user left open takes what the other one lacks.
    is_turned = bool(set(down) & set(CONDITIONS) or set(across) & set(SERIES))
    first, second = (conditions, series) if is_turned else (series, conditions)
    down = down or _varying(table, first) or first[:1]
    across = across or _varying(table, second)
    # With one noise, the last way in which the memories differ can run across.
    if not across and rows is None and len(down) > 1 and ABSENT not in set(table[down[-1]]):
        across = [down.pop()]
    across = across or second[:1]
    if not (down and across):
        raise ValueError("name both the rows and the columns of this table")

    remarks = []
    for name in (name for name in series + conditions if name not in down + across):
        remarks.append(remark := _remark(table, name, down + across))
        down += [name] * (remark is None)
    means, counts = {}, set()
    for key, group in table.groupby(down + across, sort=False, dropna=False):
        mean, low, high = estimate(group, measure)
        ends = (low, high) if intervals or np.isinf(low) else (np.nan, np.nan)
        means[key[: len(down)], key[len(down) :]] = Mean(mean, measure, *ends)
        counts.add(int(group["trials"].sum()) if "trials" in group else len(group))
    lines, headings = (list(dict.fromkeys(keys)) for keys in zip(*means, strict=True))
    result = pd.DataFrame(
        [[means.get((line, heading), np.nan) for heading in headings] for line in lines],
        _index(lines, down),
        _index(headings, across),
        dtype=object,
    )
    trials = " to ".join(map(str, sorted({min(counts), max(counts)})))
    facts = [f"mean {measure_named(measure).title}", *filter(None, remarks), f"trials: {trials}"]
    if measure == "psnr" and np.inf in means.values():
        facts.append("a mean is infinite if any trial was exact")
    confidence = table.attrs.get("confidence") if f"{measure}_low" in table else CONFIDENCE
    result.attrs = {"note": "; ".join(facts), "confidence": confidence}
    return result


def _index(keys: list[Any], names: list[str]) -> "pd.Index[Any]":
    index = pd.MultiIndex.from_tuples(keys, names=names)
    return index if len(names) > 1 else index.get_level_values(0)
