"""The data that a rule of recall holds, found by following its references."""

import gc
from collections import defaultdict
from contextlib import suppress
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from lattice_am.algebra import Algebra, Lattice
from lattice_am.arrays import Array
from lattice_am.engine import Engine
from lattice_am.rules.patterns import TrainingSet

# What these hold is code, or tables that every memory shares.
_SHARED = (type, ModuleType, Algebra, Lattice, Engine)


def _owner(value: Any) -> Any:
    """Return the array that a view looks into, or else the value itself."""
    while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        value = value.base
    return value


def _references(value: Any) -> list[Any]:
    if isinstance(value, FunctionType):
        return [value.__closure__, value.__defaults__, value.__kwdefaults__]
    if isinstance(value, _SHARED) or type(value).__module__.startswith("numba."):
        return []
    # A compiled class, such as a tree of scikit-learn's, shows its arrays only to `pickle`.
    method = getattr(type(value), "__getstate__", None)
    if method and method is not object.__getstate__ and not isinstance(method, FunctionType):
        with suppress(TypeError):
            return [method(value)]
    return gc.get_referents(value)


def _array_bytes(views: list[Array]) -> int:
    """Return how much of one array these views use: a few singular vectors are not all of them."""
    parts = {(byte_bounds(view), view.nbytes) for view in views}
    return int(min(sum(size for _, size in parts), _owner(views[0]).nbytes))


def _plain_bytes(value: Any) -> int:
    """Return the size of data that is in no array; a number counts as it would in one."""
    if isinstance(value, list):
        return 8 * sum(isinstance(item, Number) for item in value)
    return len(value) if isinstance(value, bytes | bytearray) else 0


def reachable_bytes(root: Any, data: TrainingSet) -> tuple[int, bool]:
    """Return the bytes of the data that `root` reaches, and whether it reaches the patterns.

    The patterns and the targets are left out of the bytes, and so are their rows of floats.
    """
    forms = [data, data.patterns, data.targets, *data.float_rows]
    forms += map(data.arrays.get, ("patterns", "targets"))
    stored = {id(_owner(form)) for form in forms if form is not None}
    seen: dict[int, Any] = {}
    views = defaultdict(list)
    waiting = [root]
    while waiting:
        if id(value := waiting.pop()) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, np.ndarray):
            views[id(_owner(value))].append(value)
            waiting += list(value.flat) if value.dtype == object else []
        elif value is not data:
            waiting += _references(value)
    nbytes = sum(_array_bytes(parts) for owner, parts in views.items() if owner not in stored)
    return nbytes + sum(map(_plain_bytes, seen.values())), not stored.isdisjoint([*seen, *views])
