"""The commands `tnorms` and `verify`, and reading a t-norm from the command line."""

import argparse
import inspect
import itertools
import re
from pathlib import Path
from typing import Any

from lattice_am import algebra, specs
from lattice_am import tnorms as catalogue
from lattice_am.algebra import Algebra, Lattice
from lattice_am.cli.code import MODULE_NAME, file_in, memory_classes, run_file
from lattice_am.cli.common import Commands, Options, add_force_option, claim_folder, command
from lattice_am.io.files import replacing
from lattice_am.memories import Memory
from lattice_am.tnorms.registry import NAMED_ALGEBRAS

SPEC_HELP = "a spec such as frank:2, a formula in a and b, FILE.py or FILE.py:NAME"
_KINDS = (Algebra, catalogue.Family, Lattice, catalogue.implications.Implication)


def _subjects(text: str, *, with_memories: bool = False) -> list[Any]:
    """Return what an argument names: itself if it is a spec, or what a Python file defines."""
    file, name, params = file_in(text)
    if file is None or params:
        return [text]
    members = run_file(file)
    kinds = (*_KINDS, Memory) if with_memories else _KINDS
    for key, cls in memory_classes(members).items() if with_memories else ():
        is_made = any(type(value) is cls for value in members.values())
        if name == key or not (name or is_made):
            members[key] = _default(cls)
    if name:
        if name not in members:
            raise ValueError(f"{file} defines no {name!r}")
        found = [members[name]]
        if not (isinstance(found[0], kinds) or callable(found[0])):
            raise ValueError(f"{found[0]!r} is no t-norm, algebra or function")
    else:
        public = [value for key, value in members.items() if not key.startswith("_")]
        found = [value for value in public if isinstance(value, kinds)]
        functions = [value for value in public if _is_operation(value)]
        if not found and len(functions) != 1:
            raise ValueError(
                f"{file} defines no t-norm, and {len(functions)} functions of two arguments; "
                f"name one as {file}:NAME"
            )
        found = found or functions
    return found


def _default(cls: type[Memory]) -> Memory:
    try:
        return cls()
    except TypeError as error:
        raise ValueError(f"{error}; make one in the file, and name it as FILE.py:NAME") from error


def _is_operation(value: Any) -> bool:
    is_own = inspect.isfunction(value) and value.__module__ == MODULE_NAME
    return is_own and len(inspect.signature(value).parameters) == 2


def _as_algebra(value: Any) -> Any:
    if isinstance(value, str):
        return specs.get_algebra(value)
    if isinstance(value, catalogue.Family):
        return value(**value.typical)
    return value if isinstance(value, _KINDS) else algebra.from_function(value)


def read_algebra(text: str) -> Algebra | str:
    """Return the one algebra that an argument names."""
    if specs.is_library_spec(text):
        return text
    algebras = [found for found in map(_as_algebra, _subjects(text)) if isinstance(found, Algebra)]
    if len(algebras) != 1:
        raise ValueError(f"{text} defines {len(algebras)} algebras; name one as {text}:NAME")
    return algebras[0]


def tnorms(_: Options) -> None:
    """List the t-norms, with those of installed plugins."""
    rows = [("name", "parameters", "kind", "generator")]
    for name in catalogue.names():
        found = catalogue.lookup(name)
        t = _as_algebra(found)
        ranges = found.describe_ranges() if isinstance(found, catalogue.Family) else ""
        kind = "continuous" if t.is_continuous else "left-continuous" if t.is_verified else ""
        generator = t.generator.equation.formula if t.generator else ""
        rows.append((name, ranges, kind if t.is_residuated else "no residuum", generator))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print(f"\nOther algebras: {', '.join(NAMED_ALGEBRAS)}")


def _named_operator(text: str) -> tuple[str, str]:
    name, _, spec = text.partition("=")
    if not (name.strip().isidentifier() and spec.strip()):
        raise argparse.ArgumentTypeError(f"write an operator as U=product; got {text!r}")
    return name.strip(), spec.strip()


def _range(text: str) -> tuple[str, tuple[float, float]]:
    try:
        name, low, high = re.split("[=:]", text)
        return name.strip(), (float(low), float(high))
    except ValueError:
        raise argparse.ArgumentTypeError(f"write a range as p=-1:1.5; got {text!r}") from None


def _only(text: str) -> Any:
    first, *others = _subjects(text)
    if others:
        raise ValueError(f"{text} defines {1 + len(others)} operators; name one as {text}:NAME")
    return first


def verify(options: Options) -> int:
    """Prove or test the axioms and the theorems, or your own laws; the status is 1 if any fails."""
    from lattice_am import laws

    if options.subject is None:
        return _verify_on_chains(options)
    if options.hypothesis is not None or options.largest is not None:
        raise ValueError("--hypothesis and --largest are about every t-norm; give no subject")
    if options.operator and not options.law:
        raise ValueError("--operator names an operator for --law; give a law that calls it")
    if taken := {"seed", "examples", "effort", "progress"} & dict(options.operator).keys():
        raise ValueError(f"{min(taken)} cannot be the name of an operator; take a letter such as U")
    others = {name: _only(text) for name, text in options.operator}
    common = {"seed": options.seed, "examples": options.examples, "effort": options.effort}
    is_sound, results = True, []
    for found in _subjects(options.subject, with_memories=True):
        subject = laws.over_ranges(found, dict(options.range)) if options.range else found
        name = found if isinstance(found, str) else getattr(found, "name", None) or options.subject
        if options.classify:
            print(properties := laws.classify(subject, **common))
            results += [(name, result.law, result) for result in properties]
        for number, statement in enumerate(options.law, 1):
            print(result := laws.decide(statement, subject, **common, **others))
            results.append((name, f"law {number}", result))
            is_sound &= bool(result)
        if options.axioms or not (options.law or options.classify):
            print(report := laws.check(subject, theorems=not options.axioms, **common))
            results += [(name, result.law, result) for result in report]
            is_sound &= report.ok
    if options.certificates:
        _write_certificates(options.certificates, results, replace=options.force)
    return 0 if is_sound else 1


def _verify_on_chains(options: Options) -> int:
    from lattice_am import laws

    others = ("axioms", "classify", "operator", "range", "certificates")
    if not options.law or any(getattr(options, name) for name in others):
        raise ValueError(
            "give a subject; or, to ask about every t-norm, --law without --" + ", --".join(others)
        )
    largest, status = 9 if options.largest is None else options.largest, 0
    for statement in options.law:
        model = laws.countermodel(statement, largest, hypothesis=options.hypothesis)
        print(model or f"{statement} has no countermodel on up to {largest} elements; not a proof")
        status |= bool(model)
    return status


def _write_certificates(
    folder: Path, results: list[tuple[str, str, Any]], *, replace: bool
) -> None:
    """Write a file for each proof, and remove an earlier one of a law that is not now proved."""
    texts: dict[str, str | None] = {}
    for subject, law, result in results:
        stem = ".".join("-".join(re.findall(r"[a-z0-9]+", x.lower()))[:60] for x in (subject, law))
        names = (f"{stem}{f'.{n}' * (n > 1)}.smt2".lstrip(".") for n in itertools.count(1))
        texts[next(name for name in names if name not in texts)] = result.certificate
    claim_folder(folder, texts, replace=replace)
    for name, text in texts.items():
        if text is None:
            (folder / name).unlink(missing_ok=True)
        else:
            with replacing(folder / name) as file:
                file.write(text.encode())
    print(f"Certificates written to {folder}: {sum(text is not None for text in texts.values())}")


def add_commands(commands: Commands) -> None:
    """Add this module's commands."""
    command(commands, tnorms)
    add = (parser := command(commands, verify)).add_argument
    text = "without one, each --law is put to every t-norm on the short chains"
    add("subject", nargs="?", help=f"a family's name, implication:NAME, {SPEC_HELP}; {text}")
    add("--axioms", action="store_true", help="check the axioms, and not the theorems")
    add("--classify", action="store_true", help="report its properties, such as strict")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--law", metavar="STATEMENT", help="decide a law such as 'T(a,b) <= a'", **repeated)
    add(
        "--operator",
        type=_named_operator,
        metavar="U=SPEC",
        help="one that a law calls",
        **repeated,
    )
    add("--range", type=_range, metavar="p=LOW:HIGH", help="a parameter's range", **repeated)
    add("--hypothesis", metavar="STATEMENT", help="without a subject: what the t-norms must obey")
    add(
        "--largest",
        type=int,
        metavar="N",
        help="without a subject: the longest chain, by default 9",
    )
    add("--seed", type=int, default=0)
    add("--examples", type=int, default=60, help="cases drawn for each law")
    add("--effort", type=float, default=1, help="multiplies the bound on the prover's work")
    text = "write each proof there as SMT-LIB 2, for another solver to replay"
    add("--certificates", type=Path, metavar="FOLDER", help=text)
    add_force_option(parser)
