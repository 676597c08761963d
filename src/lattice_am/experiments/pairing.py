"""Two memories head to head, on the cues that both saw."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from scipy import stats

from lattice_am.experiments.summaries import means_by
from lattice_am.measurements import CONFIDENCE, SERIES, measure_named, with_columns

#: Two rows that agree in these columns had the same cue.
_CUE = ("noise", "level", "trial", "image", "cue_seed")


def _select(table: pd.DataFrame, choice: str | Mapping[str, Any]) -> tuple[str, pd.DataFrame]:
    """Return the name and the rows of one side."""
    if not isinstance(choice, Mapping):
        choice = {next((c for c in SERIES if (table[c] == choice).any()), "memory"): choice}
    with_columns(table, choice)
    rows = table[(table[list(choice)] == list(choice.values())).all(axis=1)]
    name = ", ".join(map(str, choice.values()))
    if rows.empty:
        known = ", ".join(repr(label) for column in SERIES for label in table[column].unique())
        raise ValueError(f"the table has no trials of {name!r}; its labels are {known}")
    return name, rows


def _require_same_images(left: pd.DataFrame, right: pd.DataFrame) -> None:
    """Refuse a trial that would be left out only because the two sides name different images."""
    cues = left[list(_CUE)].merge(right[list(_CUE)], "outer", indicator="side")
    ones, others = (cues[cues["side"] == side] for side in ("left_only", "right_only"))
    if len(clashes := ones.merge(others, on=[name for name in _CUE if name != "image"])):
        row = clashes.iloc[0]
        raise ValueError(
            f"trial {row.trial} of {row.noise} has the image {row.image_x!r} on one side and "
            f"{row.image_y!r} on the other; if they are one image, give them one name"
        )


def _pairs(first: pd.DataFrame, second: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Join the two sides by cue. A label that varies on both sides must agree too."""
    sides = [
        side[[*(name for name in SERIES if side[name].nunique() > 1), *_CUE, measure]]
        for side in (first, second)
    ]
    if any(side.drop(columns=measure).duplicated().any() for side in sides):
        raise ValueError("the table holds a trial twice; give each memory a label of its own")
    left, right = (
        side.dropna(subset=measure).astype({measure: float}).rename(columns={measure: name})
        for side, name in zip(sides, ("first", "second"), strict=True)
    )
    _require_same_images(left, right)
    if (pairs := left.merge(right)).empty:
        raise ValueError(f"the two have no cue in common on which {measure} was measured")
    # Two infinite PSNRs are a tie.
    difference = (pairs["first"] - pairs["second"]).mask(pairs["first"] == pairs["second"], 0.0)
    return pairs.assign(difference=difference)


def _p_value(differences: "pd.Series[float]") -> float:
    untied = differences[differences != 0]
    if untied.empty:
        return 1.0
    # With differences of one size, Wilcoxon's test is the sign test, which is exact for any number.
    if untied.abs().nunique() == 1:
        return float(stats.binomtest(int((untied > 0).sum()), len(untied)).pvalue)
    return float(stats.wilcoxon(untied).pvalue)


def compare(
    table: pd.DataFrame,
    first: str | Mapping[str, Any],
    second: str | Mapping[str, Any],
    measure: str = "rnmse",
    confidence: float = CONFIDENCE,
) -> pd.DataFrame:
    """Compare two memories of a sweep cue by cue.

    Some cues are hard for every memory, which widens the interval of each mean. That part cancels
    in the difference on one cue, so this finds a gap that two overlapping intervals would hide.

    Args:
        table: What `sweep` returned.
        first: The label of a memory, a t-norm or a topology; or several labels by their columns,
            such as `{"memory": "implicative", "tnorm": "product"}`.
        second: Likewise.
        measure: The column to compare. Low is better, except for `psnr`, `ssim` and `exact`.
        confidence: The level of the interval, which is Student's.

    Returns:
        A row for each noise and level, and for each other label that varies. `difference` is the
        mean of first minus second, between `difference_low` and `difference_high`. `wins`, `ties`
        and `losses` count the cues for the first. `p` is from Wilcoxon's two-sided signed-rank
        test, which for `exact` is McNemar's exact test. It is not corrected for the number of rows.

    Examples:
        >>> from lattice_am.experiments import sweep
        >>> X = [[0.25, 0.5, 1.0], [1.0, 0.5, 0.25]]
        >>> table = sweep(X, ["similarity", "implicative"], noises="offset:0.125", trials=6)
        >>> result = compare(table, "similarity", "implicative", "exact")
        >>> result[["difference", "wins", "ties", "losses", "p"]]  # p = 2 / 2**6
           difference  wins  ties  losses        p
        0         1.0     6     0       0  0.03125
    """
    table = with_columns(table, (*SERIES, *_CUE), measure)
    (one, ones), (other, others) = _select(table, first), _select(table, second)
    named = {"first": one, "second": other, "measure": measure}
    pairs = _pairs(ones, others, measure).assign(**named)
    labels = [*(name for name in SERIES if name in pairs), "noise", "level", *named]
    result = means_by(pairs, labels, ["difference"], confidence)
    sign = 1 if measure_named(measure).best == "high" else -1
    gains = [
        sign * group["difference"] for _, group in pairs.groupby(labels, sort=False, dropna=False)
    ]
    tallies = [((g > 0).sum(), (g == 0).sum(), (g < 0).sum(), _p_value(g)) for g in gains]
    result[["wins", "ties", "losses", "p"]] = pd.DataFrame(tallies)
    return result
