"""What the columns of a table of trials mean, and the mean and confidence interval of one."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

#: The columns that tell which memory ran, and those that tell what it was tried on.
SERIES = ("memory", "tnorm", "topology")
CONDITIONS = ("noise", "level", "stored")
#: The trials that agree in these columns repeat one experiment.
GROUPS = (*SERIES, "noise", "level")
#: The label of a t-norm or a topology where the memory takes none.
ABSENT = "none"
CONFIDENCE = 0.95


class Measure(NamedTuple):
    """A measured column: its title, whether `"low"` or `"high"` is best, and how it is written."""

    title: str
    best: str | None = None
    unit: str = ""


MEASURES = {
    "rnmse": Measure("RNMSE", "low"),
    "nmse": Measure("NMSE", "low"),
    "psnr": Measure("PSNR (dB)", "high"),
    "ssim": Measure("SSIM", "high"),
    "exact": Measure("share recalled exactly", "high", "%"),
    "right": Measure("share of right patterns", "high", "%"),
    "nbytes": Measure("size", "low", "B"),
    "seconds": Measure("seconds for a cue", "low"),
    "fit_seconds": Measure("seconds to fit", "low"),
}


def measure_named(name: Any) -> Measure:
    """Return what is known of a column; of a user's own, only its name."""
    return MEASURES.get(name, Measure(str(name)))


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Return a column in a dtype of NumPy's, in which NaN is the one way to be missing."""
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return column
    return column.astype(object).where(column.notna(), math.nan).infer_objects()


def with_columns(table: pd.DataFrame, names: Iterable[str], *measures: str) -> pd.DataFrame:
    """Return a table in plain dtypes, if it has rows, these columns, and numbers as measures."""
    if table.empty:
        raise ValueError("the table has no rows")
    for name in [*names, *measures]:
        if name not in table:
            known = ", ".join(map(str, table.columns))
            raise ValueError(f"the table has no column {name!r}; it has {known}")
    plain = table.copy(deep=False)
    for place, (_, column) in enumerate(table.items()):
        plain.isetitem(place, _plain(column).to_numpy())
    for name in measures:
        if plain[name].dropna().infer_objects().dtype.kind not in "biuf":
            raise ValueError(f"the column {name!r} holds text, so it is no measure")
        if plain[name].dtype == object:
            plain[name] = plain[name].astype(float)
    return plain


def _wilson(successes: float, trials: int, confidence: float) -> tuple[float, float]:
    low, high = stats.binomtest(round(successes), trials).proportion_ci(confidence, "wilson")
    return low, high


def _student(values: "pd.Series[Any]", confidence: float) -> tuple[float, float]:
    # One exact trial makes a mean PSNR infinite, and then it says nothing of the other trials.
    if np.isinf(values).any() and values.nunique() > 1:
        return -math.inf, math.inf
    if len(values) < 2 or not np.isfinite(values).all():
        return math.nan, math.nan
    margin = stats.t.ppf((1 + confidence) / 2, len(values) - 1) * values.std() / len(values) ** 0.5
    return values.mean() - margin, values.mean() + margin


def estimate(
    rows: pd.DataFrame, measure: str, confidence: float = CONFIDENCE
) -> tuple[float, float, float]:
    """Return the mean of a measure over some rows, and the ends of its confidence interval.

    The interval is Wilson's for a share, and otherwise Student's. A row of a summary has its own.
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1; got {confidence}")
    values = rows[measure]
    mean = float(values.mean(skipna=False))
    if len(rows) == 1 and f"{measure}_low" in rows:
        return mean, rows[f"{measure}_low"].iloc[0], rows[f"{measure}_high"].iloc[0]
    if values.dtype == bool or (measure == "exact" and values.isin((0, 1)).all()):
        return mean, *_wilson(values.sum(), len(values), confidence)
    if measure == "right" and "trials" in rows and not math.isnan(mean):
        trials = int(rows["trials"].sum())
        return mean, *_wilson(mean * trials, trials, confidence)
    return mean, *_student(values, confidence)
