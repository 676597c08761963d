"""The commands `store`, `recall` and `info`."""

import argparse
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lattice_am import memories
from lattice_am.cli.code import MEMORY_HELP, file_in, memory_spec, register_files
from lattice_am.cli.common import (
    PATTERNS_HELP,
    Commands,
    Options,
    add_code_option,
    add_force_option,
    command,
    printable,
    require_output,
    say,
)
from lattice_am.cli.layouts import OWN_TO_TARGETS, add_image_options, add_table_options, read_layout
from lattice_am.cli.signatures import add_memory_options, make_memory, typed_params
from lattice_am.cli.tnorms import read_algebra
from lattice_am.memories.registry import shown_name

if TYPE_CHECKING:
    from lattice_am.datasets import Patterns


def _print_facts(facts: dict[str, str]) -> None:
    for name, text in facts.items():
        print(printable(f"{name}: {text}"))


def _described(memory: memories.Memory) -> dict[str, str]:
    """Return a memory's facts, with the `--range` that the numbers of its files are in."""
    from lattice_am.datasets import Stored

    facts, stored = memory.describe(), Stored.of(memory)
    for name, part in (("encoding", stored), ("target encoding", stored.targets)):
        if name in facts and part and (span := part.note("range", list)):
            facts[name] += f"; in files, --range {' '.join(map(str, span))}"
    return facts


def _for_targets(advice: str) -> str:
    return re.sub(f"--(no-)?(?={'|'.join(OWN_TO_TARGETS)})", r"--\1target-", advice)


def _read_targets(options: Options, taken: dict[str, bool]) -> "Patterns":
    from lattice_am import datasets

    try:
        return datasets.read(options.targets, read_layout(options, "target_"), **taken)
    except ValueError as error:
        raise ValueError(_for_targets(str(error))) from error


def _add_choice_of_memory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--memory", default="implicative", help=MEMORY_HELP)
    add_code_option(parser)


def parse_store(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> Options:
    """Read the arguments of `store`, among which are the options of the memory that they choose."""
    _add_choice_of_memory(first := type(parser)(parser.prog, add_help=False, allow_abbrev=False))
    choice = first.parse_known_args(arguments)[0]
    register_files(choice.code)
    taken = add_memory_options(parser, spec := memory_spec(choice.memory))
    if {"-h", "--help"} & set(arguments):
        names = ", ".join(map(shown_name, memories.names()))
        parser.epilog = f"The memories are {names}; each has its own --help."
    options, unknown = parser.parse_known_args(arguments, Options(spec=spec))
    if (options.memory, options.code) != (choice.memory, choice.code):
        parser.error("write --memory and --code in full")
    if unknown:
        parser.error(f"the memory {choice.memory} takes no {unknown[0]}")
    for option in sorted(set(taken) & {word.partition("=")[0] for word in arguments}):
        say(f"warning: {option} is the command's own; --help shows how to set the memory's")
    return options


def store(options: Options) -> None:
    """Store images or a table of patterns in a memory, and save it."""
    from lattice_am import datasets
    from lattice_am.imaging.finding import find

    params = typed_params(options)
    code = [*options.code, *(file_in(text)[0] for text in (options.memory, *params.values()))]
    files = find(options.images)
    require_output(options.output, [*files, *find(options.targets), *code], force=options.force)
    if options.output.exists() and not options.force:
        raise FileExistsError(f"{options.output} exists; add --force to replace it")
    memory = make_memory(options.spec, params)
    taken = {"fractions": memory.holds_fractions, "reals": memory.takes_reals}
    patterns = datasets.read(files, read_layout(options), **taken)
    notes, targets = patterns.notes(), None
    say(*patterns.remarks)
    if options.targets:
        given = _read_targets(options, taken)
        say(*map(_for_targets, given.remarks))
        paired = given.paired_with(patterns)
        notes["targets"], targets = paired.notes(), paired.labelled()
    axis = patterns.channel_axis
    memory.fit(patterns.labelled(), targets, **{} if axis == "auto" else {"channel_axis": axis})
    memory.notes.update(notes)
    memory.save(options.output)
    aside = ", ".join(notes.get("label_columns", ()))
    _print_facts(_described(memory) | ({"label columns": aside} if aside else {}))


def _load(options: Options) -> Any:
    return memories.load(options.memory, algebra=options.tnorm and read_algebra(options.tnorm))


def recall(options: Options) -> None:
    """Restore an image, or each cue of a table, from a saved memory."""
    from lattice_am import datasets

    code = [*options.code, file_in(options.tnorm)[0]]
    inputs = [options.memory, options.cue, options.known, *code]
    require_output(options.output, inputs, force=options.force)
    memory = _load(options)
    layout, stored = read_layout(options), datasets.Stored.of(memory)
    cues = datasets.read_cues(options.cue, layout, stored, options.frame, options.known)
    cues.require_room(options.output)
    if options.plain or options.steps is not None or not getattr(memory, "can_restore", False):
        results = cues.recalled_by(partial(memory.recall, steps=options.steps))
    else:
        results = cues.recalled_by(memory.restore)
    say(*cues.write_results(options.output, results))


def info(options: Options) -> None:
    """Describe a saved memory."""
    memory = _load(options)
    names = memory.notes.get("names") if isinstance(memory.notes, dict) else None
    listed = {"images": ", ".join(map(str, names))} if isinstance(names, list) else {}
    _print_facts(_described(memory) | listed)


def add_commands(commands: Commands) -> None:
    """Add this module's commands."""
    parser = command(commands, store)
    parser.add_argument("images", nargs="+", type=Path, metavar="patterns", help=PATTERNS_HELP)
    add_image_options(parser)
    add_table_options(parser, targets=True)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the .npz file to write")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    _add_choice_of_memory(parser)
    parser.add_argument("--targets", nargs="+", type=Path, default=[], help="one for each pattern")

    recalling = command(commands, recall)
    for parser in (recalling, command(commands, info)):
        parser.add_argument("memory", type=Path, help="a saved .npz file")
        parser.add_argument(
            "--tnorm", metavar="FILE.py", help="the t-norm that the memory rests on"
        )
        add_code_option(parser)
    recalling.add_argument("cue", type=Path, help="an image, or a table of cues")
    add_table_options(recalling, without="shape")
    recalling.add_argument("-o", "--output", type=Path, required=True)
    add_force_option(recalling)
    recalling.add_argument("--known", type=Path, help="an image or table: white, or 1, where known")
    recalling.add_argument(
        "--plain", action="store_true", help="use a lattice memory's recall, and not its restore"
    )
    recalling.add_argument("--steps", type=int, help="stop the plain rule after this many steps")
    recalling.add_argument("--frame", type=int, help="which frame of a cue of several")
