"""The commands `tnorms` and `verify`, and reading a t-norm from the command line."""

import inspect
import re
import runpy
import sys
from pathlib import Path
from typing import Any

from lattice_am import specs
from lattice_am import tnorms as catalogue
from lattice_am.algebra import Algebra, Lattice
from lattice_am.cli.common import Commands, Options, command

SPEC_HELP = "a spec such as frank:2, a formula in a and b, FILE.py or FILE.py:NAME"
_MODULE_NAME = "lattice_am_user_file"


def _run_file(path: Path) -> dict[str, Any]:
    """Run the user's file as Python would run a script, but not as `__main__`."""
    path.stat()
    sys.path.insert(0, str(path.resolve().parent))
    try:
        return runpy.run_path(str(path), run_name=_MODULE_NAME)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{path} failed: {type(error).__name__}: {error}") from error
    finally:
        del sys.path[0]


def file_in(text: str | None) -> tuple[Path | None, str | None]:
    """Return the Python file that an argument names, if any, and the name to take from it."""
    match = re.fullmatch(r"(.+\.py)(?::(\w+))?", text or "", re.IGNORECASE | re.DOTALL)
    return (Path(match[1]), match[2]) if match else (None, None)


def _subjects(text: str) -> list[Any]:
    """Return what an argument names: a spec's algebra, or what a Python file defines."""
    file, name = file_in(text)
    if file is None:
        return [specs.get_algebra(text)]
    members = _run_file(file)
    if name:
        if name not in members:
            raise ValueError(f"{file} defines no {name!r}")
        found = [members[name]]
    else:
        public = [value for key, value in members.items() if not key.startswith("_")]
        kinds = (Algebra, catalogue.Family, Lattice, catalogue.implications.Implication)
        found = [value for value in public if isinstance(value, kinds)]
        functions = [value for value in public if _is_operation(value)]
        if not found and len(functions) != 1:
            raise ValueError(
                f"{file} defines no t-norm, and {len(functions)} functions of two arguments; "
                f"name one as {file}:NAME"
            )
        found = found or functions
    return [_as_subject(value) for value in found]


def _is_operation(value: Any) -> bool:
    is_own = inspect.isfunction(value) and value.__module__ == _MODULE_NAME
    return is_own and len(inspect.signature(value).parameters) == 2


def _as_subject(value: Any) -> Any:
    if isinstance(value, catalogue.Family):
        return value(**value.typical)
    if isinstance(value, Algebra | Lattice | catalogue.implications.Implication):
        return value
    if not callable(value):
        raise ValueError(f"{value!r} is no t-norm, algebra or function")
    return catalogue.from_function(value)


def read_algebra(text: str) -> Algebra | str:
    """Return the one algebra that an argument names."""
    if specs.is_library_spec(text):
        return text
    algebras = [subject for subject in _subjects(text) if isinstance(subject, Algebra)]
    if len(algebras) != 1:
        raise ValueError(f"{text} defines {len(algebras)} algebras; name one as {text}:NAME")
    return algebras[0]


def tnorms(_: Options) -> None:
    """List the t-norms, with those of installed plugins."""
    rows = [("name", "parameters", "kind", "generator")]
    for name in catalogue.names():
        found = catalogue.lookup(name)
        t = found(**found.typical) if isinstance(found, catalogue.Family) else found
        ranges = found.describe_ranges() if isinstance(found, catalogue.Family) else ""
        kind = "continuous" if t.is_continuous else "left-continuous" if t.is_verified else ""
        generator = t.generator.formula.text if t.generator else ""
        rows.append((name, ranges, kind if t.is_residuated else "no residuum", generator))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print(f"\nOther algebras: {', '.join(specs.NAMED_ALGEBRAS)}")


def verify(options: Options) -> int:
    """Check the axioms and the theorems; the status is 1 if any fails."""
    from lattice_am import laws

    is_sound = True
    for subject in _subjects(options.subject):
        report = laws.check(subject, seed=options.seed, examples=options.examples)
        print(report)
        is_sound &= report.ok
    return 0 if is_sound else 1


def add_commands(commands: Commands) -> None:
    """Add this module's commands."""
    command(commands, tnorms)
    parser = command(commands, verify)
    parser.add_argument("subject", help=SPEC_HELP)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--examples", type=int, default=60, help="cases drawn for each law")
