"""The options that say how files hold their patterns."""

import argparse
import re
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from lattice_am.arrays import ChannelAxis, Shape
from lattice_am.cli.common import Options

if TYPE_CHECKING:
    from lattice_am.datasets import Layout

#: The options that targets have for themselves, as `--target-shape` and so on.
OWN_TO_TARGETS = (
    "variable",
    "delimiter",
    "header",
    "label-column",
    "shape",
    "channel-axis",
    "range",
)


def _lengths(text: str) -> Shape:
    parts = re.split("[xX×,]", text)
    return tuple(map(int, parts)) if all(re.fullmatch(r"\s*[1-9]\d*\s*", p) for p in parts) else ()


def _size(text: str) -> tuple[int, int]:
    if len(lengths := _lengths(text)) not in (1, 2):
        raise argparse.ArgumentTypeError(f"write a size as 512, or as 640x480; got {text!r}")
    return lengths[-1], lengths[0]


def _shape(text: str) -> Shape:
    if not (lengths := _lengths(text)):
        raise argparse.ArgumentTypeError(f"write a shape as 64, 8x8 or 8x8x3; got {text!r}")
    return lengths


def _delimiter(text: str) -> str:
    mark = {"tab": "\t", r"\t": "\t", "space": " "}.get(text.lower(), text)
    if len(mark) != 1 or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one character, tab or space; got {text!r}")
    return mark


def _channel_axis(text: str) -> ChannelAxis:
    axes: dict[str, ChannelAxis] = {"first": 0, "last": -1, "none": None, "auto": "auto"}
    axes |= {"0": 0, "-1": -1, "2": -1}
    if text.lower() not in axes:
        raise argparse.ArgumentTypeError(f"expected first (0), last (-1) or none; got {text!r}")
    return axes[text.lower()]


TABLE_OPTIONS: dict[str, dict[str, Any]] = {
    "variable": {"metavar": "NAME", "help": "which array of a .npz or .mat, or sheet of a .xlsx"},
    "delimiter": {
        "type": _delimiter,
        "metavar": "MARK",
        "help": "what stands between cells: a character, tab or space",
    },
    "header": {
        "action": argparse.BooleanOptionalAction,
        "help": "whether a first row of numbers names the columns",
    },
    "label-column": {
        "action": "append",
        "metavar": "COLUMN",
        "help": "a column that is no part of the patterns: a heading, a number from 0, or none",
    },
    "shape": {"type": _shape, "metavar": "ROWSxCOLUMNS", "help": "the shape of one pattern"},
    "order": {
        "choices": ("C", "F"),
        "default": "C",
        "help": "F if a flat pattern lists its columns in turn, as MATLAB's x(:) does",
    },
    "transpose": {
        "action": argparse.BooleanOptionalAction,
        "help": "patterns are columns, or lie on the last axis",
    },
    "channel-axis": {
        "type": _channel_axis,
        "default": "auto",
        "metavar": "AXIS",
        "help": "where an array's images have their channels: first (0), last (-1) or none",
    },
    "range": {
        "type": float,
        "nargs": 2,
        "metavar": ("LOW", "HIGH"),
        "help": "the numbers that stand for 0 and 1",
    },
    "decimal": {"choices": (".", ","), "metavar": "MARK", "help": "the decimal mark, . or ,"},
}


def add_table_options(
    parser: argparse.ArgumentParser, *, without: str = "", targets: bool = False
) -> None:
    """Add the options for what a table cannot say of itself."""
    group = parser.add_argument_group("tables of patterns")
    for name, settings in TABLE_OPTIONS.items():
        if name != without:
            group.add_argument(f"--{name}", **settings)
    for name in OWN_TO_TARGETS if targets else ():
        settings = TABLE_OPTIONS[name] | {"help": f"as --{name}, for the targets"}
        group.add_argument(f"--target-{name}", **settings)


def add_image_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that bring images to one form."""
    parser.add_argument("--size", type=_size, metavar="WxH", help="resize every image to this")
    parser.add_argument("--gray", action="store_true", help="turn colour into gray")


def read_layout(options: Options, prefix: str = "") -> "Layout":
    """Return the layout that the options give; with a prefix, those that have it come first."""
    from lattice_am.datasets import Layout

    given = vars(options)
    names = [field.name for field in fields(Layout) if field.name in given]
    return Layout(**{name: given.get(prefix + name, given[name]) for name in names})
