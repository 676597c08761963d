"""The commands `table`, `compare` and `plot`, which read the results of an experiment."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lattice_am.cli.common import Commands, Options, add_force_option, command, require_output
from lattice_am.cli.layouts import TABLE_OPTIONS

_AXES = ("noise", "density", "parameter")


def _read(options: Options) -> Any:
    from lattice_am.experiments.tables.reading import read_results

    if options.output:
        require_output(options.output, [options.results], force=options.force)
    return read_results(options.results, options.measure, options.delimiter)


def _heading(text: str) -> str:
    from lattice_am.experiments.tables.reading import as_heading

    return as_heading(text)


def _show(result: Any, options: Options) -> None:
    from lattice_am.experiments import tables

    if path := options.output:
        if path.suffix.lower() not in tables.WRITERS:
            raise ValueError(f"the table's name must end in {', '.join(tables.WRITERS)}")
        tables.WRITERS[path.suffix.lower()](result, path)
    print(tables.to_markdown(result), end="")


def table(options: Options) -> None:
    """Lay out an experiment's results as a table, with the rows and columns that you choose."""
    from lattice_am.experiments import wide

    layout = options.rows, options.columns, options.measure
    _show(wide(_read(options), *layout, intervals=options.intervals), options)


def compare(options: Options) -> None:
    """Compare two memories, t-norms or topologies of a sweep, cue by cue."""
    from lattice_am import experiments
    from lattice_am.datasets.cells import tidy

    sides = tidy(options.first), tidy(options.second)
    _show(experiments.compare(_read(options), *sides, options.measure), options)


def plot(options: Options) -> None:
    """Draw a sweep's error against the noise level, the density or a family's parameter."""
    from lattice_am import plotting
    from lattice_am.experiments import figures

    figures.require_format(options.output)
    against, extras = options.against, {}
    if against not in _AXES:
        against, extras = "parameter", {"parameter": against}
    draw = getattr(plotting, f"error_against_{against}")
    figures.save_curves(draw, _read(options), options.output, measure=options.measure, **extras)


def _add(
    commands: Commands, run: Callable[[Options], None], **output: Any
) -> argparse.ArgumentParser:
    parser = command(commands, run)
    parser.add_argument("results", type=Path, help="such as sweep-results/trials.csv")
    parser.add_argument(
        "--measure", type=_heading, default="rnmse", help="a column; by default rnmse"
    )
    output = {"help": "also write it as .tex, .md or .csv"} | output
    parser.add_argument("-o", "--output", type=Path, **output)
    add_force_option(parser)
    parser.add_argument("--delimiter", **TABLE_OPTIONS["delimiter"])
    return parser


def add_commands(commands: Commands) -> None:
    """Add this module's commands."""
    parser = _add(commands, table)
    for name, text in (("--rows", "such as memory tnorm"), ("--columns", "such as noise level")):
        parser.add_argument(name, nargs="+", type=_heading, metavar="COLUMN", help=text)
    parser.add_argument("--no-intervals", dest="intervals", action="store_false", help="means only")

    parser = _add(commands, compare)
    for side in ("first", "second"):
        parser.add_argument(side, help="the label of a memory, a t-norm or a topology")

    parser = _add(commands, plot, required=True, help="a figure, such as errors.pdf")
    text = "noise (the default), density, parameter, or a parameter's name"
    parser.add_argument("--against", default="noise", help=text)
