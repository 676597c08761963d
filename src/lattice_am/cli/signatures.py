"""The options of a memory, which come from the signature and the docstring of its class."""

import argparse
import inspect
import re
from collections.abc import Mapping
from typing import Any

from lattice_am import memories
from lattice_am.cli.common import Options
from lattice_am.cli.tnorms import SPEC_HELP, read_algebra
from lattice_am.memories.parameters import ALGEBRA_ALIASES
from lattice_am.memories.specs import read_argument, type_hint

# It keeps the memory's parameters apart from the command's own options.
_PREFIX = "parameter "
_ARGUMENT = re.compile(r"^( +)(\w+)(?: \(.*?\))?: (.*(?:\n\1 +\S.*)*)", re.MULTILINE)


def _descriptions(cls: type) -> dict[str, str]:
    """Return what the `Args:` sections of a class and its parents say of each parameter."""
    docs = (part.__doc__ or "" for base in cls.__mro__[::-1] for part in (base, base.__init__))  # type: ignore[misc]
    entries = (_ARGUMENT.findall(doc.partition("Args:")[2]) for doc in docs)
    return {name: " ".join(text.split()) for found in entries for _, name, text in found}


def _settings(parameter: inspect.Parameter) -> dict[str, Any]:
    if type_hint(parameter) == "bool":
        return {"action": argparse.BooleanOptionalAction}
    return {"metavar": "VALUE"}


def add_memory_options(parser: argparse.ArgumentParser, spec: str) -> list[str]:
    """Add an option for each parameter of a memory, and return those that were taken already."""
    maker = memories.lookup(spec)
    cls: Any = maker.func
    summary = inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0]
    group, texts = parser.add_argument_group(f"options of {cls.__name__}"), _descriptions(cls)
    taken = []
    for name, parameter in cls.parameters().items():
        names, text = [name], texts.get(name, "")
        if name == cls.algebra_parameter:
            names += [alias for alias in ALGEBRA_ALIASES if cls.parameter_named(alias) == name]
            text = f"{text} Here: {SPEC_HELP}."
        default = maker.keywords.get(name, parameter.default)
        text += " (required)" if default is parameter.empty else f" (default: {default})"
        options = [f"--{alias.replace('_', '-')}" for alias in dict.fromkeys(names)]
        try:
            group.add_argument(
                *options,
                dest=_PREFIX + name,
                default=argparse.SUPPRESS,
                help=text.replace("%", "%%"),
                **_settings(parameter),
            )
        except argparse.ArgumentError:
            summary += f" Give its {name} as --memory {spec.partition(':')[0]}:{name}=VALUE."
            taken += options * (name not in maker.keywords)
    group.description = summary
    return taken


def typed_params(options: Options) -> dict[str, str]:
    """Return the parameters that were given as options, as text."""
    given = vars(options).items()
    return {k.removeprefix(_PREFIX): str(value) for k, value in given if k.startswith(_PREFIX)}


def make_memory(spec: str, params: Mapping[str, str] = {}) -> memories.Memory:
    """Return the memory of a spec and of typed parameters."""
    cls: Any = memories.lookup(spec).func
    algebra = cls.algebra_parameter
    given = {
        name: read_algebra(text) if name == algebra else read_argument(cls, name, text)
        for name, text in params.items()
    }
    try:
        return memories.get(spec, **given)
    except TypeError as error:
        raise ValueError(str(error)) from error
