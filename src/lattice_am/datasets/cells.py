"""The numbers that the cells of a text table stand for, as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(_MISSING, math.nan)


def _form(mark: str, other: str) -> re.Pattern[str]:
    """Return the form of a number whose thousands the other mark, or a fixed space, may group."""
    whole = rf"[1-9]\d{{0,2}}(?:[{other}\u00a0\u202f]\d{{3}})+|\d+"
    digits = rf"(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"([+-]?(?:inf(?:inity)?|(?:{digits})(?:e[+-]?\d{{1,4}})?))\s*(%?)")


_OTHER_MARK = {".": ",", ",": "."}
_FORMS = {mark: _form(mark, other) for mark, other in _OTHER_MARK.items()}


def number(cell: str, decimal: str) -> float | None:
    """Return a cell's number, NaN if it is empty, or `None` if it is text.

    Examples:
        >>> [number(cell, ",") for cell in ("−0,5", "1.234,5", "TRUE", "7%", "NA", "cat")]
        [-0.5, 1234.5, 1.0, 0.07, nan, None]
    """
    if "_" not in cell and _OTHER_MARK[decimal] not in cell:
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            pass
    text = cell.strip().lower().replace("−", "-")
    if (match := _FORMS[decimal].fullmatch(text)) is None:
        return _WORDS.get(text)
    digits = re.sub(rf"[^\w+\-{decimal}]", "", match[1]).replace(",", ".")
    return float(Decimal(digits) / 100 if match[2] else digits)


@lru_cache(2**12)
def is_text(cell: str) -> bool:
    """Tell whether a cell is neither empty nor a number under either decimal mark."""
    return all(number(cell, mark) is None for mark in _FORMS)


@lru_cache(2**12)
def is_number(cell: str) -> bool:
    """Tell whether a cell holds a number under either decimal mark."""
    return cell.strip().lower() not in _MISSING and not is_text(cell)


def tidy(label: str) -> str:
    """Give one spelling to labels that look alike, whatever their spaces and accents."""
    return " ".join(unicodedata.normalize("NFC", label).split())


def folded(label: str) -> str:
    """Return a label as it is compared, without its letter case."""
    return tidy(label).casefold()


def comparable(first: list[str], second: list[str]) -> tuple[list[str], list[str]]:
    """Return two lists of labels folded, unless that would make two of one list alike."""
    if any(len(set(map(folded, labels))) < len(set(labels)) for labels in (first, second)):
        return first, second
    return list(map(folded, first)), list(map(folded, second))


def decimal_mark(cells: Iterable[str]) -> str:
    """Return the decimal mark that these cells show, or raise if they leave it open."""
    marked = list(dict.fromkeys(cell for cell in cells if "," in cell or "." in cell))
    with_commas = [cell for cell in marked if "," in cell and number(cell, ",") is not None]
    if not with_commas or any(number(c, ",") is None and is_number(c) for c in marked):
        return "."
    if any(number(cell, ".") is None for cell in with_commas):
        return ","
    raise ValueError(
        f"the comma in {with_commas[0]!r} may mark decimals or thousands; add --decimal , or "
        "--decimal ."
    )
