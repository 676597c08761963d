"""Tables as CSV, for programs, and as Markdown and LaTeX, for readers.

In all three, text stays text: no file name becomes a formula, a number or a command. An index
that does more than number the rows becomes the first columns.
"""

import csv
import re
from pathlib import Path
from typing import Any

import pandas as pd

from lattice_am.experiments.tables import latex, markdown
from lattice_am.experiments.tables.numerals import Mean
from lattice_am.experiments.tables.reading import by_line
from lattice_am.experiments.tables.sheet import flatten, lay_out
from lattice_am.io.files import replacing

# What a spreadsheet or pandas would run, or read as a number, a date, a truth value or as missing.
_NOT_PLAIN_TEXT = re.compile(
    r"\s*(['=+\-@#<＝＋－＠−].*|[\d.,:/%\s-]*(e[+-]?\d+)?|true|false|n/?a|nan|null|(?-i:None)|inf(inity)?)\s*",
    re.IGNORECASE | re.DOTALL,
)


def _deliver(text: str, path: str | Path | None) -> str:
    if path is not None:
        with replacing(path) as file:
            file.write(text.encode(errors="backslashreplace"))
    return text


def _protect(value: Any) -> Any:
    if isinstance(value, Mean):
        value = value.text or float(value)
    return f"'{value}" if isinstance(value, str) and _NOT_PLAIN_TEXT.fullmatch(value) else value


def to_csv(table: pd.DataFrame, path: str | Path | None = None) -> str:
    """Write a table as CSV, with every column and every digit.

    A label that a spreadsheet would run or convert gets a leading apostrophe, which `read_csv`
    removes.

    Args:
        table: Any frame or series.
        path: A file to write, if any.

    Returns:
        The text.

    Examples:
        >>> print(to_csv(pd.DataFrame({"image": ["007"], "rnmse": [0.25]})), end="")
        "image","rnmse"
        "'007",0.25
    """
    flat = flatten(table, "index")[0]
    labelled = flat.apply(lambda c: c if str(c.name).endswith("_version") else c.map(_protect))
    safe = labelled.rename(columns=_protect)
    text = safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    return _deliver(text, path)


def read_csv(path: str | Path) -> pd.DataFrame:
    """Read what `to_csv` wrote, even after a spreadsheet has saved it in its own way.

    Args:
        path: The file, such as the `trials.csv` of `lattice-am sweep`.

    Returns:
        The table, with every digit and every label as it was.

    Examples:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = to_csv(pd.DataFrame({"image": ["007"], "rnmse": [0.1]}), f"{folder}/trials.csv")
        ...     read_csv(f"{folder}/trials.csv").to_dict("list")
        {'image': ['007'], 'rnmse': [0.1]}
    """
    return by_line(path).reset_index(drop=True)


def to_markdown(
    table: pd.DataFrame, path: str | Path | None = None, *, best: str | None = "auto"
) -> str:
    """Write a table as Markdown, with aligned digits and the best results in bold.

    A column that is the same in every row becomes a note under the table.

    Args:
        table: Any frame or series, such as those of `wide`, `summarise` and `compare`.
        path: A file to write, if any.
        best: `"auto"` knows whether low or high is best for the library's measures. Give `"low"`
            or `"high"` for numbers of your own, or `None` for no bold. Only results under the same
            noise compete, and those that are written alike tie.

    Returns:
        The text.

    Examples:
        >>> table = pd.DataFrame({"memory": ["a", "b"], "noise": "salt", "rnmse": [0.25, 1.5]})
        >>> print(to_markdown(table), end="")
        | memory |    rnmse |
        | ------ | -------: |
        | a      | **0.25** |
        | b      |   1.50   |
        <BLANKLINE>
        noise: salt
    """
    return _deliver(markdown.write(*lay_out(table, best)), path)


def to_latex(
    table: pd.DataFrame,
    path: str | Path | None = None,
    *,
    best: str | None = "auto",
    width: float | None = None,
) -> str:
    r"""Write the table of `to_markdown` as a LaTeX `tabular` that fits the page.

    It needs pdflatex and the package `booktabs`, and nothing else. TeX sets it in the largest type
    that fits the line. A table of more than about 80 letters across has its labels wrapped; if that
    is not enough, or if it is longer than a page, it continues in a further `tabular`.

    Args:
        table: Any frame or series.
        path: A file to write, if any.
        best: As for `to_markdown`.
        width: The width of your text, in points, if it differs much from that of `article`.

    Returns:
        The text.

    Examples:
        >>> print(to_latex(pd.DataFrame({"t-norm": ["λ = 2"], "steps": [3]})), end="")
        \begin{tabular}{lr}
        \toprule
        t-norm & steps \\
        \midrule
        $\lambda$ = 2 & 3 \\
        \bottomrule
        \end{tabular}
    """
    return _deliver(latex.write(*lay_out(table, best), width), path)


WRITERS: dict[str, Any] = {".csv": to_csv, ".md": to_markdown, ".tex": to_latex}


def all_forms(stem: str) -> list[str]:
    """Return the names of the files that `write_all` writes."""
    return [stem + suffix for suffix in WRITERS]


def write_all(table: pd.DataFrame, stem: Path, data: pd.DataFrame | None = None) -> None:
    """Write a table as `stem.md` and `stem.tex`, and it or else fuller `data` as `stem.csv`."""
    for suffix, write in WRITERS.items():
        content = data if suffix == ".csv" and data is not None else table
        write(content, stem.with_name(stem.name + suffix))
