"""A CSV file as `to_csv` wrote it, or as a spreadsheet or an editor has saved it since."""

import csv
import itertools
import re
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from lattice_am.datasets.cells import decimal_mark, is_number, number, read_rows, report, tidy
from lattice_am.errors import FormatError, SetAsideWarning
from lattice_am.measurements import CONDITIONS, SERIES

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null")


def _cells(path: Path, delimiter: str | None) -> pd.DataFrame:
    """Return the text of the cells, by line and by heading, and warn of the other rows."""
    found, sheets = read_rows(path, delimiter)
    every = [row for row in found if not row.is_empty]
    if not (rows := {row.line: row.split() for row in every if not row.is_comment}):
        raise ValueError("it is empty")
    columns = itertools.zip_longest(*rows.values(), fillvalue="")
    cells = pd.DataFrame(list(columns), columns=list(rows), dtype=object).T
    # A title, or a row that names groups of columns, fills few cells.
    filled = (cells != "").sum(axis=1)
    first = filled.index[filled >= filled.max() / 2][0]
    for line, row in rows.items():
        if line > first and any(row[len(rows[first]) :]):
            raise ValueError(f"line {line} has more cells than line {first}, the headings")
    cells = cells.loc[first:]
    for remark in report(path, [*(row for row in every if row.line not in cells.index), *sheets]):
        warnings.warn(remark, SetAsideWarning, stacklevel=4)
    cells = cells.loc[:, (cells != "").any()]
    return cells.iloc[1:].set_axis([name.removeprefix("'") for name in cells.iloc[0]], axis=1)


def _given(column: "pd.Series[Any]") -> list[str]:
    return [cell for cell in column.unique() if cell.strip().lower() not in _MISSING]


def _decimal_mark(columns: list["pd.Series[Any]"]) -> str:
    numeric = [cells for cells in map(_given, columns) if all(map(is_number, cells))]
    try:
        return decimal_mark(itertools.chain(*numeric))
    except ValueError:
        raise ValueError("its commas may mark decimals or thousands; use points") from None


def _values(cells: list[str], decimal: str) -> dict[str, Any]:
    """Return what each of a column's cells stands for."""
    if not all(map(is_number, cells)):
        return {cell: cell.removeprefix("'") for cell in cells}
    if all(cell.strip().lower() in ("true", "false") for cell in cells):
        return {cell: bool(number(cell, decimal)) for cell in cells}
    if all(re.fullmatch(r"[+-]?\d+\s*", cell) for cell in cells):
        return {cell: int(cell) for cell in cells}
    values = {cell: number(cell, decimal) for cell in cells}
    if wrong := [cell for cell, value in values.items() if value is None]:
        raise ValueError(f"it mixes decimal points and commas, as in {wrong[0]!r}; use one of them")
    return values


def by_line(path: str | Path, delimiter: str | None = None) -> pd.DataFrame:
    """Read a table, and label each row with its line in the file."""
    try:
        cells = _cells(Path(path), delimiter)
        columns = [column for _, column in cells.items()]
        decimal = _decimal_mark(columns)
        converted = [column.map(_values(_given(column), decimal)) for column in columns]
    except (ValueError, csv.Error) as error:
        raise FormatError(f"cannot read {path} as a table: {error}") from error
    return pd.concat(converted, axis=1).infer_objects()


def as_heading(name: str) -> str:
    """Spell the name of a column as a sweep does."""
    return tidy(name).lower().replace(" ", "_")


def read_results(path: Path, measure: str, delimiter: str | None) -> pd.DataFrame:
    """Read an experiment's results, and refuse any row that is not one, such as a row of totals."""
    table = by_line(path, delimiter).rename(columns=as_heading)
    table = table.map(lambda cell: tidy(cell) if isinstance(cell, str) else cell)
    if twice := [name for name in table.columns[table.columns.duplicated()] if name]:
        raise FormatError(f"{path} has two columns named {twice[0]!r}; rename one")
    for name in table.columns.intersection([*SERIES, *CONDITIONS]):
        if (is_empty := table[name].isna()).any():
            raise FormatError(
                f"line {is_empty.idxmax()} of {path} has no {name}; mend or delete it"
            )
    for name in table.columns.intersection(["level", "density", measure]):
        for line, cell in table[name].items():
            if isinstance(cell, str) and not is_number(cell):
                raise FormatError(f"line {line} of {path} has {cell!r} for {name}, not a number")
    return table
