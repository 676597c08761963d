"""What the commands share."""

import argparse
import os
import sys
import zipfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from lattice_am.io.files import require_writable

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Options: TypeAlias = argparse.Namespace

PATTERNS_HELP = "images, folders of them, or tables: CSV, text, .xlsx, .npy, .npz or .mat"


def command(commands: Commands, run: Callable[[Options], int | None]) -> argparse.ArgumentParser:
    """Add the command that a function is named for; its docstring is the help."""
    parser = commands.add_parser(run.__name__.strip("_"), help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_code_option(parser: argparse.ArgumentParser) -> None:
    """Add `--code`."""
    text = "run this file first; its memories count as registered"
    parser.add_argument(
        "--code", type=Path, action="append", default=[], metavar="FILE.py", help=text
    )


def add_force_option(parser: argparse.ArgumentParser) -> None:
    """Add `--force`."""
    text = "replace a saved memory, or earlier results, that would stop the command"
    parser.add_argument("--force", action="store_true", help=text)


def add_run_options(parser: argparse.ArgumentParser, *, resumes: bool) -> None:
    """Add the options of a command that runs trials."""
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="worker processes; -1 for one on each CPU")
    add_force_option(parser)
    if resumes:
        text = "reuse an earlier run's trials; your code, and all it reads, must be unchanged"
        parser.add_argument("--resume", action="store_true", help=text)


def positive(text: str) -> int:
    """Read an argument that is a count."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of 1 or more; got {text!r}")
    return int(text)


def printable(text: str) -> str:
    """Return text as one line that cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def say(*messages: str) -> None:
    """Print a line for each message to the standard error."""
    for message in messages:
        print(f"lattice-am: {printable(message)}", file=sys.stderr)


def _is_memory(path: Path) -> bool:
    """Tell a saved memory by its list of members, so that one which does not open counts too."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "metadata.npy" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def require_output(output: Path, inputs: Iterable[Path | None], *, force: bool) -> None:
    """Refuse, before any work, an output that cannot be written, is an input or is a memory."""
    require_writable(output)
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise ValueError(f"{output} is an input of this command; write to another file")
    if output.exists() and not force and _is_memory(output):
        raise FileExistsError(f"{output} exists, and is a saved memory; add --force to replace it")


def claim_folder(
    folder: Path, names: Iterable[str], inputs: Sequence[Path] = (), *, replace: bool
) -> None:
    """Make a folder for files that a command names by itself, and refuse if any would be lost."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} exists, and is not a folder")
    if any(path.resolve() == folder.resolve() for path in inputs):
        raise ValueError(f"{folder} holds input images; write the results to another folder")
    for path in filter(os.path.lexists, (folder / name for name in names)):
        require_output(path, inputs, force=True)
        if not replace:
            raise FileExistsError(f"{path} exists; write elsewhere, or add --force to replace it")
    folder.mkdir(parents=True, exist_ok=True)


def claim_sweep(options: Options, folder: Path, names: list[str], checkpoint: str) -> None:
    """Claim a folder for a sweep; `--resume` may rewrite the tables beside its checkpoint."""
    was_begun = (folder / checkpoint).exists()
    replace = options.force or (options.resume and was_begun)
    try:
        claim_folder(folder, names, options.images, replace=replace)
    except FileExistsError as error:
        raise FileExistsError(f"{error}{', or --resume to go on' * was_begun}") from None
    for name in names:
        require_output(folder / name, (), force=options.force)
