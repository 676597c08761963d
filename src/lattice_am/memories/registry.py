"""Memories by name: the library's, those that users register, and installed plugins."""

from functools import partial
from typing import Any, TypeVar

from lattice_am.registry import Registry

_Class = TypeVar("_Class", bound=type)
_ALIASES = {"potential": "potential-field", "nearest-neighbor": "nearest-neighbour"}
# These presets put a published name on a plain search, which a reader of a table must be told.
_SIMPLIFIED, _MARK = ("dendritic", "theta"), " (simplified)"


def register(cls: _Class, name: str | None = None, /, **preset: Any) -> _Class:
    """Make a class of memory available by name.

    `load`, sweeps, the leaderboard and the command line then know it. Registering a name again
    replaces your earlier class, as re-running a notebook cell should. The name of a preset can be
    taken over, and that of one of the library's classes cannot.

    Args:
        cls: A subclass of `Memory`.
        name: What to call it; by default its `kind`.
        **preset: Parameters that this name stands for.

    Returns:
        The class, so that it serves as a decorator.

    Examples:
        >>> from lattice_am import SimilarityMemory, memories
        >>> _ = register(SimilarityMemory, "manhattan-mix", separation="softmax")
        >>> memories.get("manhattan-mix")
        SimilarityMemory(separation='softmax')
    """
    if not (isinstance(cls, type) and hasattr(cls, "learn") and hasattr(cls, "kind")):
        raise TypeError(f"only a subclass of Memory can be registered, not {cls!r}")
    MEMORIES.add(name or cls.kind, partial(cls, **preset))
    return cls


MEMORIES: Registry[partial[Any]] = Registry("memory", "lattice_am.memories", register, _ALIASES)


def is_simplified(spec: str) -> bool:
    """Tell whether a spec names a preset that is simpler than the published memory of its name."""
    return (
        name := MEMORIES.key(spec.partition(":")[0])
    ) in _SIMPLIFIED and name not in MEMORIES.items


def shown_name(spec: str) -> str:
    """Return a spec as it is printed."""
    return f"{spec.removesuffix(_MARK)}{_MARK}" if is_simplified(spec) else spec


def names() -> list[str]:
    """Return the names that `get` takes, and warn of each plugin that is broken.

    Examples:
        >>> {"implicative", "potential-field", "nearest-neighbour"} <= set(names())
        True
    """
    return MEMORIES.names()
