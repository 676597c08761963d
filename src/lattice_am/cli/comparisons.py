"""The commands `sweep` and `leaderboard`."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lattice_am.arrays import Array, ChannelAxis
from lattice_am.cli.code import MEMORY_HELP, memory_spec
from lattice_am.cli.common import (
    PATTERNS_HELP,
    Commands,
    Options,
    add_code_option,
    add_run_options,
    claim_folder,
    claim_sweep,
    command,
    positive,
    say,
)
from lattice_am.cli.layouts import add_image_options, add_table_options, read_layout
from lattice_am.cli.signatures import make_memory
from lattice_am.cli.tnorms import read_algebra
from lattice_am.memories import Memory
from lattice_am.memories.registry import shown_name

_CHECKPOINT = "checkpoint.sqlite"


def _patterns(options: Options) -> tuple[dict[str, Array], ChannelAxis]:
    from lattice_am import datasets

    patterns = datasets.read(options.images, read_layout(options), reals=True)
    say(*patterns.remarks)
    return dict(zip(patterns.names, patterns.values, strict=True)), patterns.channel_axis


def _memories(texts: list[str]) -> dict[str, Memory]:
    return {shown_name(text): make_memory(memory_spec(text)) for text in texts}


def sweep(options: Options) -> None:
    """Compare memories, t-norms and topologies under noise."""
    from lattice_am import experiments
    from lattice_am.experiments.tables import all_forms, write_all

    patterns, channel_axis = _patterns(options)
    folder, rules = options.output, options.rule or ["recall"]
    memories, noises = _memories(options.memory or ["implicative"]), options.noise or ["pepper"]
    tnorms = options.tnorm and [read_algebra(text) for text in options.tnorm]
    names = ["trials.csv", *all_forms("summary")]
    claim_sweep(options, folder, names, _CHECKPOINT)
    table = experiments.sweep(
        patterns,
        memories,
        tnorms,
        options.topology,
        noises,
        options.trials,
        rules=rules,
        channel_axis=channel_axis,
        seed=options.seed,
        n_jobs=options.jobs,
        checkpoint=folder / _CHECKPOINT,
        resume=options.resume,
        force=options.force,
    )
    # The work takes long, and a file may have appeared meanwhile.
    claim_sweep(options, folder, names, _CHECKPOINT)
    experiments.to_csv(table, folder / "trials.csv")
    summary = experiments.summarise(table, ("rnmse", "nmse", "psnr", "ssim", "exact"))
    write_all(errors := experiments.wide(table), folder / "summary", summary)
    print(experiments.to_markdown(errors))
    say(f"the results are in {folder}; the commands table, compare and plot read its trials.csv")


def leaderboard(options: Options) -> None:
    """Rank every memory on the same damaged cues, with few and with many patterns stored."""
    from lattice_am import experiments
    from lattice_am.experiments import figures
    from lattice_am.experiments.arguments import RULES
    from lattice_am.experiments.tables import all_forms, write_all

    patterns, channel_axis = _patterns(options)
    folder, rules = options.output, options.rule or RULES
    memories = options.memory and _memories(options.memory)
    names = ["leaderboard.csv", *all_forms("standings"), "capacity.png"]
    claim_folder(folder, names, options.images, replace=options.force)
    board = experiments.leaderboard(
        patterns,
        memories,
        options.noise,
        options.counts,
        options.trials,
        rules=rules,
        channel_axis=channel_axis,
        time_limit=options.time_limit,
        seed=options.seed,
        n_jobs=options.jobs,
    )
    claim_folder(folder, names, replace=options.force)
    experiments.to_csv(board, folder / "leaderboard.csv")
    write_all(standings := experiments.standings(board), folder / "standings")
    figures.save(experiments.capacity_figure(board), folder / "capacity.png")
    print(
        f"Right pattern: {board['stored'].max():,} stored; trials of each noise: {options.trials}\n"
    )
    print(experiments.to_markdown(standings))
    for row in board[board["status"] != "ok"].drop_duplicates("memory").itertuples():
        say(f"{row.memory} with {row.stored} stored, {row.status}: {row.note}")
    say(f"the tables and the capacity figure are in {folder}")


def _add_comparison(commands: Commands, run: Callable[[Options], None]) -> argparse.ArgumentParser:
    parser, folder = command(commands, run), Path(f"{run.__name__}-results")
    parser.add_argument("images", nargs="+", type=Path, metavar="patterns", help=PATTERNS_HELP)
    add_image_options(parser)
    add_table_options(parser)
    parser.add_argument("-o", "--output", type=Path, default=folder, help=f"by default {folder}")
    _add_list(parser, "--memory", help=MEMORY_HELP)
    add_code_option(parser)
    _add_list(parser, "--noise", help="such as pepper:0.1 gamma:2+gaussian")
    _add_list(parser, "--rule", choices=("recall", "restore"), help="for lattice memories")
    parser.add_argument("--trials", type=positive, default=10, help="cues for each noise")
    add_run_options(parser, resumes=run is sweep)
    return parser


def _add_list(parser: argparse.ArgumentParser, name: str, **settings: Any) -> None:
    parser.add_argument(name, nargs="+", action="extend", **settings)


def add_commands(commands: Commands) -> None:
    """Add this module's commands."""
    parser = _add_comparison(commands, sweep)
    _add_list(parser, "--tnorm", help="such as minimum frank:2")
    _add_list(parser, "--topology", help="such as full band:19")

    parser = _add_comparison(commands, leaderboard)
    _add_list(parser, "--counts", type=positive, help="how many patterns to store, such as 10 100")
    parser.add_argument(
        "--time-limit", type=float, default=10.0, help="seconds for one memory at one count"
    )
