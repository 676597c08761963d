"""Summaries with confidence intervals, and tables as CSV, Markdown and LaTeX.

In all three, text stays text: no file name becomes a formula, a number or a command.
"""

import csv
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from lattice_am.files import replacing

GROUPS = ("memory", "tnorm", "topology", "noise", "level")

# What a spreadsheet or pandas would run, or read as a number, a date, a truth value or as missing.
_NOT_PLAIN_TEXT = re.compile(
    r"\s*(['=+\-@#<＝＋－＠].*|[\d.,:/%\s-]*(e[+-]?\d+)?|true|false|n/?a|nan|null|(?-i:None)|inf(inity)?)\s*",
    re.IGNORECASE | re.DOTALL,
)
_LATEX = str.maketrans(
    {c: rf"\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)


def _interval(values: "pd.Series[Any]", confidence: float) -> tuple[float, float]:
    if values.dtype == bool:
        test = stats.binomtest(int(values.sum()), len(values))
        low, high = test.proportion_ci(confidence, "wilson")
        return low, high
    if len(values) < 2 or not np.isfinite(values).all():
        return math.nan, math.nan
    margin = stats.t.ppf((1 + confidence) / 2, len(values) - 1) * values.std() / len(values) ** 0.5
    return values.mean() - margin, values.mean() + margin


def summarise(
    table: pd.DataFrame,
    measures: str | Sequence[str] = ("rnmse", "exact"),
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Return the mean of each measure for each memory and noise, with a confidence interval.

    The interval is Student's, or Wilson's for the share recalled exactly.
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1; got {confidence}")
    rows = []
    for key, group in table.groupby(list(GROUPS), sort=False):
        row: dict[str, Any] = dict(zip(GROUPS, key, strict=True), trials=len(group))
        for name in [measures] if isinstance(measures, str) else measures:
            row[name] = group[name].mean()
            row[f"{name}_low"], row[f"{name}_high"] = _interval(group[name], confidence)
        rows.append(row)
    return pd.DataFrame(rows)


def _deliver(text: str, path: str | Path | None) -> str:
    if path is not None:
        with replacing(path) as file:
            file.write(text.encode(errors="backslashreplace"))
    return text


def to_csv(table: pd.DataFrame, path: str | Path | None = None) -> str:
    """Return a table as CSV, and write it if a path is given.

    Text that would be read as anything else gets a leading apostrophe, which `read_csv` removes.
    """

    def protect(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and _NOT_PLAIN_TEXT.fullmatch(value) else value

    labelled = table.apply(lambda c: c if str(c.name).endswith("_version") else c.map(protect))
    safe = labelled.rename(columns=protect)
    return _deliver(
        safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"), path
    )


def read_csv(path: str | Path) -> pd.DataFrame:
    """Read what `to_csv` wrote, with every digit and every label as it was."""

    def restore(value: Any) -> Any:
        return value.removeprefix("'") if isinstance(value, str) else value

    return pd.read_csv(path).map(restore).rename(columns=restore)


def _cells(table: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    """Return the header and the rows as text, with each interval beside its mean."""

    def number(value: Any) -> str:
        if isinstance(value, float):
            return "" if math.isnan(value) else f"{value:.3g}"
        return escape(" ".join(str(value).splitlines()))

    columns = {}
    for name in table.columns:
        if f"{name}_low" in table and f"{name}_high" in table:
            triples = zip(table[name], table[f"{name}_low"], table[f"{name}_high"], strict=True)
            columns[name] = [
                number(mean) + ("" if math.isnan(low) else f" ({number(low)}, {number(high)})")
                for mean, low, high in triples
            ]
        elif re.sub("_(low|high)$", "", str(name)) not in columns:
            columns[name] = [f"{v:g}" if name == "level" else number(v) for v in table[name]]
    return [list(map(number, columns)), *map(list, zip(*columns.values(), strict=True))]


def to_markdown(table: pd.DataFrame, path: str | Path | None = None) -> str:
    """Return a table as Markdown, and write it if a path is given."""
    rows = _cells(table, lambda text: re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text))
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = (" | ".join(map(str.ljust, row, widths)) for row in rows)
    return _deliver("".join(f"| {line} |\n" for line in lines), path)


def to_latex(table: pd.DataFrame, path: str | Path | None = None) -> str:
    """Return a table as a LaTeX `tabular` with booktabs rules, and write it if a path is given."""
    cells = _cells(table, lambda text: re.sub("-(?=-)", "-{}", text.translate(_LATEX)))
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    start = rf"\begin{{tabular}}{{{'l' * len(cells[0])}}}"
    lines = [start, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""]
    return _deliver("\n".join(lines), path)


def write_all(table: pd.DataFrame, stem: Path) -> None:
    """Write a table in all three forms, as `stem.csv`, `stem.md` and `stem.tex`."""
    for suffix, write in ((".csv", to_csv), (".md", to_markdown), (".tex", to_latex)):
        write(table, stem.with_name(stem.name + suffix))
