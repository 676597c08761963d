"""The parameters of a memory as JSON data, and back: algebras, topologies and plain values."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from lattice_am import algebra, tnorms, topology
from lattice_am.algebra import Algebra, Conjunction, Lattice
from lattice_am.arrays import Array
from lattice_am.errors import MissingCodeError
from lattice_am.formulas.written import Written
from lattice_am.lattice.samples import few_elements
from lattice_am.specs import get_algebra, is_library_spec
from lattice_am.tnorms.builtin import Builtin
from lattice_am.tnorms.ordinal import OrdinalSum
from lattice_am.tnorms.registry import TNORMS
from lattice_am.topology.base import Rows
from lattice_am.topology.text import KINDS

#: The classes that saved data may name. Nothing else is ever looked up or called.
_CLASSES: dict[str, Any] = {
    name: getattr(algebra, name)
    for name in algebra.__all__
    if name not in ("Adjunction", "Algebra", "Boolean", "Conjunction", "Lattice")
}
_WRITTEN: dict[str, Any] = {
    "conjunction": algebra.from_formula,
    "formula": tnorms.from_formula,
    "generator": tnorms.from_generator,
}
_MAX_DEPTH = 40
_PROBE_POINTS = 64
# Mathematical libraries differ in their last bits from one machine to another.
_SAME = 1e-10


def to_data(value: Any) -> Any:
    """Return a parameter as JSON data.

    An algebra that rests on the user's code is recorded by its name and by its values on a sample,
    so that `from_data` can tell it from another of that name. A function leaves only its name.
    """
    match value:
        case Conjunction(definition=Builtin() as entry):
            return {"kind": "catalogue", "spec": entry.catalogue_spec, "name": value.name}
        case Conjunction(definition=Written() as text):
            _ = value.arithmetic
            # JSON's numbers lack the infinities.
            params = {k: v if np.isfinite(v) else repr(v) for k, v in value.params.items()}
            definition = {"text": text.typed.text, "params": params}
            return {"kind": text.kind, "name": value.name, "derived": text.derived, **definition}
        case Conjunction(definition=OrdinalSum() as whole) if not _rests_on_code(value):
            summands = [[low, high, to_data(tnorm)] for low, high, tnorm in whole.summands]
            return {"kind": "ordinal-sum", "name": value.name, "summands": summands}
        case Algebra() | Lattice() if not _rests_on_code(value):
            return {"kind": type(value).__name__, "arguments": to_data(list(_arguments(value)))}
        case Algebra():
            name = value.spec if isinstance(value, Conjunction) and value.name else None
            probe = few_elements(value.lattice, _PROBE_POINTS)
            return {
                "kind": "code",
                "name": name,
                "description": repr(value),
                "points": _as_text(probe),
                "values": _as_text(_behaviour(value, probe)),
            }
        case topology.Adjacency(rows):
            lists = {"indptr": rows.indptr.tolist(), "indices": rows.indices.tolist()}
            return {"kind": "adjacency", **lists}
        case topology.Topology() if type(value) in KINDS.values():
            return {"kind": "topology", "spec": value.spec}
        case np.generic():
            return to_data(value.item())
        case np.ndarray() if value.dtype.kind in "buif":
            return {"kind": "array", "dtype": value.dtype.name, "items": to_data(value.tolist())}
        case float() if not math.isfinite(value):
            return {"kind": "float", "text": str(value)}
        case list():
            return [to_data(item) for item in value]
        case tuple():
            return {"kind": "tuple", "items": to_data(list(value))}
        case dict():
            return {"kind": "dict", "items": to_data(list(value.items()))}
        case None | str() | int() | float():
            return value
        case _ if callable(value):
            return {"kind": "function", "name": getattr(value, "__name__", type(value).__name__)}
    hint = "; save it as an Adjacency instead" * isinstance(value, topology.Topology)
    raise TypeError(f"the parameter {value!r} rests on Python code, which no file holds{hint}")


def from_data(
    data: Any,
    supplied: Algebra | str | None = None,
    parameter: str = "parameter",
    arrays: Mapping[str, Array] = {},
    depth: int = 0,
) -> Any:
    """Rebuild what `to_data` recorded. No code is taken from the data.

    Args:
        data: What `to_data` returned.
        supplied: The algebra, if it rests on code and is not registered under its name.
        parameter: What an error should call it.
        arrays: The memory's arrays, where an adjacency may keep its indices.
        depth: How many objects enclose it.
    """
    if depth > _MAX_DEPTH:
        raise ValueError(f"the {parameter} is nested too deeply")

    def inner(part: Any) -> Any:
        return from_data(part, supplied, parameter, arrays, depth + 1)

    tnorm: Any
    match data:
        case {"kind": "catalogue", "spec": str(spec)} if is_library_spec(spec):
            tnorm = tnorms.get(spec)
        case {"kind": str(kind), "text": str(text), "params": dict(params)} if kind in _WRITTEN:
            tnorm = _WRITTEN[kind](text, **params)
            tnorm.definition.derived = dict(data["derived"])
        case {"kind": "ordinal-sum", "summands": list(summands)}:
            tnorm = tnorms.ordinal_sum([(low, high, inner(t)) for low, high, t in summands])
        case {"kind": "code"}:
            return _matching_code(data, supplied)
        case {"kind": "adjacency"}:
            indptr, indices = (np.asarray({**arrays, **data}[k]) for k in ("indptr", "indices"))
            return topology.Adjacency.of_rows(Rows.checked(indptr, indices, len(indptr) - 1))
        case {"kind": "topology", "spec": str(spec)}:
            return topology.get(spec)
        case {"kind": "function", "name": str(name)}:
            return AbsentFunction(parameter, name)
        case {"kind": "float", "text": str(text)}:
            return float(text)
        case {"kind": "array", "dtype": str(dtype)} if np.dtype(dtype).kind in "buif":
            return np.array(inner(data["items"]), dtype)
        case {"kind": "tuple", "items": list(items)} | {"kind": "tuple", "arguments": list(items)}:
            return tuple(inner(items))
        case {"kind": "dict", "items": list(items)}:
            return dict(inner(items))
        case {"kind": str(kind), "arguments": list(arguments)} if kind in _CLASSES:
            return _CLASSES[kind](*inner(arguments))
        case dict():
            raise ValueError(f"no {parameter} is of the kind {data.get('kind')!r}")
        case list():
            return [inner(item) for item in data]
        case _:
            return data
    return tnorm if data["name"] == tnorm.name else tnorm.named(str(data["name"]))


def _arguments(value: Any) -> tuple[Any, ...]:
    if isinstance(value, algebra.Dual):
        return (value.primal,)
    if hasattr(value, "arguments"):
        return tuple(value.arguments)
    return tuple(getattr(value, field.name) for field in dataclasses.fields(value))


def _rests_on_code(value: Any) -> bool:
    match value:
        case Conjunction(definition=Builtin() | Written() | OrdinalSum()):
            return any(map(_rests_on_code, value.parts))
    if not isinstance(value, Algebra | Lattice):
        return False
    return type(value) not in _CLASSES.values() or any(map(_rests_on_code, _arguments(value)))


def _behaviour(value: Algebra, points: Array) -> Array:
    a, b = np.broadcast_arrays(points[:, None], points[None, :])
    return np.array([value.product(a, b), value.residual(a, b), value.lattice.join(a, b)])


def _as_text(array: Array) -> dict[str, Any]:
    # Text keeps infinities, which JSON's numbers lack.
    numbers = " ".join(map(repr, (array + 0).ravel().tolist()))
    return {"dtype": (array + 0).dtype.name, "shape": array.shape, "numbers": numbers}


def _from_text(data: dict[str, Any]) -> Array:
    if np.dtype(data["dtype"]).kind not in "iuf":
        raise ValueError("a sample must hold numbers")
    return np.array(data["numbers"].split(), data["dtype"]).reshape(data["shape"])


def _matching_code(data: dict[str, Any], supplied: Algebra | str | None) -> Algebra:
    name, description = data["name"], data["description"]
    is_registered = isinstance(name, str) and name.partition(":")[0] in TNORMS
    if supplied is None and not is_registered:
        advice = f"register it as {name!r}, or " if name else ""
        raise MissingCodeError(
            f"this memory rests on Python code that no file holds, {description}; {advice}pass it "
            "as load(path, algebra=...) or --tnorm FILE.py"
        )
    candidate = get_algebra(name if supplied is None else supplied)
    points, expected = _from_text(data["points"]), _from_text(data["values"])
    if len(points) > 2 * _PROBE_POINTS:
        raise ValueError("the sample of the algebra is too large")
    if points.shape[1:] != candidate.lattice.element_shape or not (
        candidate.lattice.contains(points).all()
        and np.allclose(_behaviour(candidate, points), expected, _SAME, _SAME)
    ):
        raise MissingCodeError(
            f"this memory was saved with {description}, and {candidate!r} computes other values; "
            "pass the original as load(path, algebra=...) or --tnorm FILE.py"
        )
    return candidate


class AbsentFunction:
    """Stands in a loaded memory for a parameter that was a function, until that is needed."""

    def __init__(self, parameter: str, name: str) -> None:
        self._parameter, self.__name__ = parameter, name

    def __call__(self, *_: Any, **__: Any) -> Array:
        """Say what is missing."""
        raise MissingCodeError(
            f"this memory was saved with the {self._parameter} function {self.__name__}, which no "
            f"file holds; give it again, as in load(path, {self._parameter}=...)"
        )

    def __repr__(self) -> str:
        return f"<function {self.__name__}, not saved>"
