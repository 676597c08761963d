"""The command `lattice-am`: arguments in, text and files out."""

import argparse
import io
import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from lattice_am import __version__
from lattice_am.cli import comparisons, experiments, images, memories, results, tnorms
from lattice_am.cli.code import register_files
from lattice_am.cli.common import Options, say
from lattice_am.errors import ConvergenceError, RecallWarning, SetAsideWarning
from lattice_am.kernels import progress

_BAD_INPUT, _INTERRUPTED = 2, 130
_REFUSALS = (ValueError, OSError, MemoryError, ImportError, OverflowError, ConvergenceError)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_BAD_INPUT, f"{self.prog}: error: {message} (see --help)\n")


def _parse(arguments: Sequence[str]) -> Options:
    parser = _Parser(prog="lattice-am", description="Lattice-algebra associative memories.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (memories, images, tnorms, comparisons, experiments, results):
        module.add_commands(commands)
    if list(arguments[:1]) == ["store"]:
        return memories.parse_store(commands.choices["store"], arguments[1:])
    options = parser.parse_args(arguments)
    register_files(getattr(options, "code", []))
    return options


def _describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, or 1 if a law failed, or 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # The decoders log what they then raise, and one line is enough.
    for library in ("imagecodecs", "tifffile", "PIL"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    try:
        with progress.watching(progress.bar), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            for category in (RecallWarning, SetAsideWarning):
                warnings.simplefilter("always", category)
            options = _parse(sys.argv[1:] if arguments is None else arguments)
            return int(options.run(options) or 0)
    except KeyboardInterrupt:
        say("interrupted")
        return _INTERRUPTED
    except _REFUSALS as error:
        say(f"error: {_describe(error)}")
        return _BAD_INPUT
