"""From text to rows of cells, without the titles and comments around them."""

import csv
import re
from collections import Counter

from lattice_am.datasets.cells import is_number, is_text


def lines_and_delimiter(text: str) -> tuple[list[str], str]:
    """Return the lines of a table, and what stands between the cells of a typical one."""
    lines = [f"{line}\n" for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n")]
    with_digits = [line for line in lines if re.match(r"(?![#%])\D*\d", line)] or lines
    sample = re.sub(r'"[^"]*"', "0", with_digits[len(with_digits) // 2])
    is_spaced = re.search(r"\d +[-+.\d]", sample) and all(map(is_number, sample.split()))
    delimiter = " " if is_spaced else next((mark for mark in "\t;|," if mark in sample), " ")
    if delimiter == " ":
        lines = [re.sub(r"^#\s+", "#", " ".join(line.split())) for line in lines]
    return lines, delimiter


def split(lines: list[str], delimiter: str) -> dict[int, list[str]]:
    """Return the cells of each line that has any, by the line's number."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    numbered = ((reader.line_num, list(map(str.strip, row))) for row in reader)
    rows = {n: row for n, row in numbered if any(row)}
    # Excel's hint of the delimiter is no row.
    if lines[0].lower().startswith("sep="):
        rows.pop(1, None)
    # Two-valued patterns are often typed with nothing between their digits.
    is_bits = all(len(row) == 1 and re.fullmatch("[01]{3,}", row[0]) for row in rows.values())
    return {n: list(row[0]) for n, row in rows.items()} if is_bits else rows


def header_and_body(rows: dict[int, list[str]]) -> tuple[list[str], dict[int, list[str]]]:
    """Set titles and comments aside, and return the header, blank if none, and the other rows."""
    widths = Counter(len(row) for row in rows.values() if any(map(is_number, row)))
    if not widths:
        raise ValueError("it holds no numbers")
    width = max(reversed(widths), key=widths.__getitem__)
    header, body = [""] * width, dict[int, list[str]]()
    for line, row in rows.items():
        start = next(filter(None, row))
        is_comment = start[0] in "#%"
        is_remark = is_comment or (not body and is_text(start))
        if not body and any(map(is_text, row)) and not any(map(is_number, row)):
            # Of several rows of words, such as groups, names and units, the names differ most.
            names = list(filter(None, row))
            is_wide = len(row) >= width - 1 and (len(names) > 1 or width <= 2)
            if is_wide and len(set(names)) > len(set(header) - {""}):
                header = row
        elif is_remark and len(row) != width and sum(map(is_text, row)) > 1:
            continue
        elif not is_comment or any(map(is_number, row)):
            body[line] = row
    if not body:
        raise ValueError("it holds no rows of numbers")
    for line, row in body.items():
        if len(row) < width or any(row[width:]):
            other = next(n for n, cells in body.items() if len(cells) == width)
            raise ValueError(f"line {line} has {len(row)} values, but line {other} has {width}")
    if any(header[width:]):
        raise ValueError(f"its header has {len(header)} names, but its rows {width} values")
    # R leaves out the heading over the rows' names.
    header = ["", *header] if len(header) < width and body[min(body)][-1] else [*header, ""]
    return header[:width], {line: row[:width] for line, row in body.items()}
