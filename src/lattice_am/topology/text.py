"""Topologies as the command line spells them."""

import json
from collections.abc import Callable
from typing import Any

from lattice_am.registry import normalise, parse_spec
from lattice_am.topology.base import Topology
from lattice_am.topology.irregular import Similar, Strength
from lattice_am.topology.regular import Band, Blocks, Window

KINDS: dict[str, Callable[..., Topology]] = {
    "band": Band,
    "blocks": Blocks,
    "similar": Similar,
    "strength": Strength,
    "window": Window,
}
_BRACKETS = str.maketrans("()", "[]")
EXAMPLES = "full, band:19, band:19:F, blocks:256, window:5, similar:19 or strength:0.961"


def get(spec: Topology | str | None) -> Topology | None:
    """Return the topology that a spec names.

    Args:
        spec: A name and its arguments, with colons between them: `"full"`, `"band:19"`,
            `"band:19:F"`, `"blocks:256"`, `"window:5"`, `"similar:19"` or `"strength:0.961"`. A
            topology or `None` is returned as it is.

    Returns:
        The topology, or `None` for the fully connected one.

    Examples:
        >>> get("band:19:F"), get("full")
        (Band(19, 'F'), None)
    """
    if spec is None or isinstance(spec, Topology):
        return spec
    if not isinstance(spec, str):
        raise TypeError(
            f"a topology is an object such as Band(19), a spec or None, not {type(spec).__name__}; "
            "wrap a matrix in Adjacency"
        )
    name, unnamed, texts = parse_spec(spec)
    if normalise(name) == "full" and not (unnamed or texts):
        return None
    try:
        named = {key: _argument(text) for key, text in texts.items()}
        return KINDS[normalise(name)](*map(_argument, unnamed), **named)
    except (LookupError, TypeError, json.JSONDecodeError, RecursionError):
        raise ValueError(f"cannot read the topology {spec!r}; write it as {EXAMPLES}") from None


def _argument(text: str) -> Any:
    """Read an order's letter, a number, or a tuple of them for a lattice of small arrays."""
    if len(text) == 1 and text.isalpha():
        return text.upper()
    return json.loads(f"0{text}" if text.startswith(".") else text.translate(_BRACKETS))
