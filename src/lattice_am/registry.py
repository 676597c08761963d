"""Specs, and things by name: the library's, those that users register, and installed plugins."""

import difflib
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

_PLAIN_LETTERS = str.maketrans("_ –łöéá", "---loea")
_NAME = re.compile(r"[^\W\d][\w.-]*")
_KEYWORD = re.compile(r"(?:^|,)\s*([\w-]+)\s*=(?!=)")
# One between brackets is part of its argument.
_SEPARATOR = re.compile(r"[,:](?![^(\[]*[)\]])")

Item = TypeVar("Item")


def normalise(name: str) -> str:
    """Return the one spelling of a name.

    Examples:
        >>> normalise(" Łukasiewicz"), normalise("Salt_and Pepper")
        ('lukasiewicz', 'salt-and-pepper')
    """
    return name.strip().lower().translate(_PLAIN_LETTERS)


def parse_spec(spec: str) -> tuple[str, list[str], dict[str, str]]:
    """Split the spec of a t-norm, a memory, a topology or a noise into its name and its arguments.

    Arguments follow the name and a colon. Those that go by position come first, with commas or
    colons between them. A named one runs to the next name, and so may be a spec itself.

    Examples:
        >>> parse_spec("band:19:F"), parse_spec("implicative:topology=band:3, dual=true")
        (('band', ['19', 'F'], {}), ('implicative', [], {'topology': 'band:3', 'dual': 'true'}))
    """
    name, _, rest = spec.partition(":")
    named = {}
    if "=" in rest:
        rest, *parts = _KEYWORD.split(rest)
        pairs = zip(parts[::2], parts[1::2], strict=True)
        named = {key.replace("-", "_"): text.strip() for key, text in pairs}
    return name, list(map(str.strip, _SEPARATOR.split(rest))) if rest.strip() else [], named


class Registry(Generic[Item]):
    """The items of one sort. A plugin is imported when its name is first used.

    Args:
        sort: What messages call an item, such as `"t-norm"`.
        group: The entry points that add items.
        register: The public function that checks an item and calls `add`, given it and its name.
        aliases: Other names for the library's items.

    Attributes:
        items: What is registered, by name.
        reserved: The names that users cannot take.
        presets: The library's items under names that a user or a plugin may take over.
    """

    def __init__(
        self,
        sort: str,
        group: str,
        register: Callable[[Any, str], object],
        aliases: Mapping[str, str] = {},
    ) -> None:
        self._sort, self._group, self._register, self._aliases = sort, group, register, aliases
        self.items: dict[str, Item] = {}
        self.reserved: set[str] = set()
        self.presets: dict[str, Item] = {}

    def key(self, name: str) -> str:
        """Return the name under which an item is held."""
        return self._aliases.get(plain := normalise(name), plain)

    def add(self, name: str, item: Item) -> None:
        """Hold an item under a name, in place of any that a user gave before."""
        if not _NAME.fullmatch(key := self.key(name)):
            raise ValueError(f"a {self._sort} needs a name such as 'my-own'; got {name!r}")
        if key in self.reserved:
            raise ValueError(f"the name {key!r} belongs to the library; register it under another")
        self.items[key] = item

    def __contains__(self, name: str) -> bool:
        return any(self.key(name) in held for held in (self.items, self.presets, self._plugins))

    def lookup(self, name: str, others: Iterable[str] = ()) -> Item:
        """Return the item of this name, or suggest the nearest of its own names and `others`."""
        if (key := self.key(name)) not in self.items and (plugin := self._plugins.get(key)):
            try:
                self._register(plugin.load(), key)
            except Exception as error:
                raise ImportError(
                    f"the {self._sort} plugin {plugin.name!r} ({plugin.value}) is broken: {error}"
                ) from error
        if key not in self.items and key not in self.presets:
            known = dict.fromkeys([*self.items, *self.presets, *self._plugins, *others])
            nearest = ", ".join(difflib.get_close_matches(key, known, cutoff=0.5) or self.items)
            raise ValueError(f"no {self._sort} is named {name!r}; the nearest names are {nearest}")
        return self.items[key] if key in self.items else self.presets[key]

    def names(self) -> list[str]:
        """List every name, and warn of each plugin that is broken."""
        for name in sorted(self._plugins.keys() - self.items.keys()):
            try:
                self.lookup(name)
            except ImportError as error:
                warnings.warn(str(error), RuntimeWarning, stacklevel=3)
        return list(dict.fromkeys([*self.items, *self.presets]))

    @cached_property
    def _plugins(self) -> dict[str, Any]:
        from importlib.metadata import entry_points

        return {self.key(plugin.name): plugin for plugin in entry_points(group=self._group)}
