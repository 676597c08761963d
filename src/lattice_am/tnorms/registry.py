"""T-norms by name: the catalogue, what users register, and installed plugins."""

import difflib
import re
import warnings
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from lattice_am.tnorms.base import TNorm
from lattice_am.tnorms.catalogue import ENTRIES
from lattice_am.tnorms.families import Family

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "lattice_am.tnorms"
_ALIASES = {"godel": "minimum", "goedel": "minimum", "min": "minimum", "goguen": "product"}
_PLAIN_LETTERS = str.maketrans("_ –łöéá", "---loea")
_NAME = re.compile(r"[^\W\d][\w.-]*")

_Named = TypeVar("_Named", TNorm, Family)
_registered: dict[str, TNorm | Family] = {name: entry.publish() for name, entry in ENTRIES.items()}
#: Names that mean other algebras, which `specs` adds.
reserved_names: set[str] = {"formula", "generator", "ordinal-sum"}


def normalise(name: str) -> str:
    """Return the one spelling of a name.

    Examples:
        >>> normalise(" Łukasiewicz"), normalise("Nilpotent_Minimum"), normalise("Gödel")
        ('lukasiewicz', 'nilpotent-minimum', 'minimum')
    """
    plain = name.strip().lower().translate(_PLAIN_LETTERS)
    return _ALIASES.get(plain, plain)


def register(tnorm: _Named, name: str | None = None) -> _Named:
    """Make a t-norm or a family available by name, wherever a spec is taken, and return it.

    Registering a name again replaces your earlier t-norm, as re-running a notebook cell should.
    The names of the catalogue cannot be replaced.
    """
    if not isinstance(tnorm, TNorm | Family):
        raise TypeError(f"only a t-norm or a family can be registered, not {tnorm!r}")
    key = normalise(name or tnorm.name or "")
    if not _NAME.fullmatch(key):
        raise ValueError(f"register needs a name, as in register(t, 'my-norm'); got {name!r}")
    if key in ENTRIES or key in reserved_names:
        raise ValueError(f"the name {key!r} belongs to the library; choose another")
    _registered[key] = named = tnorm.named(key)
    return named


def names() -> list[str]:
    """List the names of all t-norms and families, and warn of each plugin that is broken."""
    for name in _plugins().keys() - _registered.keys():
        try:
            lookup(name)
        except ImportError as error:
            warnings.warn(str(error), RuntimeWarning, stacklevel=2)
    return list(_registered)


def is_known(name: str) -> bool:
    """Tell whether a name is registered or belongs to an installed plugin."""
    return normalise(name) in _registered or normalise(name) in _plugins()


def lookup(name: str) -> TNorm | Family:
    """Return the t-norm or the family of this name."""
    key = normalise(name)
    if key not in _registered and key in _plugins():
        plugin = _plugins()[key]
        try:
            register(plugin.load(), key)
        except Exception as error:
            raise ImportError(
                f"the t-norm plugin {plugin.name!r} ({plugin.value}) is broken: {error}"
            ) from error
    if key in reserved_names:
        raise ValueError(
            f"{key} is not a t-norm; LatticeMemory and get_algebra take other algebras"
        )
    if key not in _registered:
        known = [*_registered, *_plugins(), *sorted(reserved_names)]
        nearest = difflib.get_close_matches(key, known, cutoff=0.5) or list(_registered)
        raise ValueError(f"nothing is named {name!r}; the nearest names are {', '.join(nearest)}")
    return _registered[key]


@cache
def _plugins() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {normalise(plugin.name): plugin for plugin in entry_points(group=ENTRY_POINT_GROUP)}


def by_name(spec: str) -> TNorm:
    """Return the t-norm that a spec such as `"product"` or `"frank:2"` names."""
    name, _, arguments = spec.partition(":")
    found = lookup(name)
    pairs = [part.rpartition("=") for part in arguments.split(",")] if arguments.strip() else []
    try:
        values = [(key.strip(), float(text.replace("∞", "inf"))) for key, _, text in pairs]
    except ValueError:
        raise ValueError(f"the parameters in {spec!r} must be numbers") from None
    positional = [value for key, value in values if not key]
    named = {key: value for key, value in values if key}
    if isinstance(found, Family):
        return found(*positional, **named)
    if len(positional) > len(found.params):
        raise ValueError(f"{found.name} takes {len(found.params) or 'no'} parameters; got {spec!r}")
    named |= zip(found.params, positional, strict=False)
    return found.with_params(**named) if named else found
