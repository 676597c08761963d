"""The arguments that sweeps and the leaderboard share."""

import warnings
from collections.abc import Container, Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from lattice_am import datasets
from lattice_am.arrays import Array, ChannelAxis, as_numbers, is_pandas
from lattice_am.encoding import FRACTIONS, REALS
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.encoding.labels import align, axes_of
from lattice_am.errors import SetAsideWarning
from lattice_am.experiments.scale import Scale
from lattice_am.experiments.trials import Data
from lattice_am.imaging.values import as_pixels, on_one_scale
from lattice_am.memories import Memory, TrainingSet, get
from lattice_am.memories.base import OpenEnded
from lattice_am.memories.registry import shown_name
from lattice_am.rules.patterns import read_stack

RULES = ("recall", "restore")


def listed(values: Any) -> list[Any]:
    """Return one item, or several, as a list."""
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)


def _is_numbers(array: Array) -> bool:
    return REALS.fit(array).span is None


def named_images(
    images: Any, name: str, axis: ChannelAxis = "auto"
) -> tuple[list[str], Array, ChannelAxis]:
    """Return patterns' names, their stack, with two values as booleans, and its channel axis.

    Patterns that are neither fractions nor levels stay the numbers that they are.
    """
    names: Iterable[Any] | None = None
    if isinstance(images, Mapping):
        names, images = images, list(images.values())
    elif is_pandas(images):
        names = images.index
    elif not hasattr(images, "__array__"):
        images = listed(images)
        if all(isinstance(item, str | Path) for item in images):
            found = datasets.read(images, datasets.Layout(channel_axis=axis), reals=True)
            for remark in found.remarks:
                warnings.warn(remark, SetAsideWarning, stacklevel=4)
            names, images, axis = found.names, list(found.values), found.channel_axis
    if isinstance(images, list):
        aligned = align(images, axes_of(images), name)
        arrays = on_one_scale([as_numbers(x, f"{name}[{i}]") for i, x in enumerate(aligned)])
        is_numbers = any(map(_is_numbers, arrays))
        images = [x if is_numbers else as_pixels(x, f"{name}[{i}]") for i, x in enumerate(arrays)]
    elif not _is_numbers(images := on_one_scale([as_numbers(images, name)])[0]):
        images = as_pixels(images, name)
    lattice = OpenEnded()
    stack = TrainingSet(lattice, {"patterns": read_stack(lattice, images, name)[0]}).patterns
    numbered = (f"image {number}" for number in range(len(stack)))
    return list(map(str, numbered if names is None else names)), stack, axis


def _label(memory: Memory, beside: list[Memory], swept: Container[str]) -> str:
    """Write a memory as its `repr` does, but so that a family's members are written alike.

    A number that differs among memories of one class is shown even where it is the default.
    """
    if type(memory).__repr__ is not Memory.__repr__:
        return repr(memory)
    kin = [other.get_params() for other in beside if type(other) is type(memory)]
    own = memory.get_params()
    numbers = (k for k, v in own.items() if isinstance(v, Real) and not isinstance(v, bool))
    varying = [name for name in numbers if len({repr(params[name]) for params in kin}) > 1]
    hidden = [k for k in own if ("tnorm" if k == memory.algebra_parameter else k) in swept]
    return memory._written(showing=varying, hiding=hidden)


def named_memories(memories: Any, swept: Container[str] = ()) -> list[tuple[str, Memory]]:
    """Return a label and an empty memory for each name, spec, class or memory.

    Labels leave out the `"tnorm"` or the `"topology"` if it is `swept`, and so will be replaced.
    """
    if isinstance(memories, Mapping):
        return [(str(label), get(memory)) for label, memory in memories.items()]
    made = list(map(get, items := listed(memories)))
    return [
        (shown_name(item) if isinstance(item, str) else _label(memory, made, swept), memory)
        for item, memory in zip(items, made, strict=True)
    ]


def named_data(
    images: Any, targets: Any, unstored: Any, axis: ChannelAxis
) -> tuple[list[str], Data]:
    """Return the patterns' names, and all that trials need. Unclear axes are refused at once."""
    names, stack, found = named_images(images, "images", axis)
    channel_axis_of(stack.shape[1:], found)
    others = None if unstored is None else named_images(unstored, "unstored", axis)[1]
    if others is not None and others.shape[1:] != stack.shape[1:]:
        raise ValueError(f"unstored images must have the shape {stack.shape[1:]} of stored ones")
    outputs = None if targets is None else named_images(targets, "targets")[1]
    is_scaled = _is_numbers(stack)
    own = theirs = Scale(stack if is_scaled else None)
    if others is not None:
        others = (
            own.fractions(others).clip(0, 1) if is_scaled else FRACTIONS.read(others, "unstored")
        )
    if outputs is not None:
        theirs = Scale(outputs if _is_numbers(outputs) else None)
        outputs = theirs.fractions(outputs)
    return names, Data(own.fractions(stack), outputs, others, found, (own, theirs))


def rules_of(memory: Memory | type[Memory], rules: Any) -> dict[str, str]:
    """Return the rules to run, each with what it adds to a label; without `restore`, `recall`."""
    if not (wanted := listed(rules)) or any(rule not in RULES for rule in wanted):
        raise ValueError(f"rules must be 'recall', 'restore' or both; got {rules!r}")
    used = wanted if hasattr(memory, "restore") else ["recall"]
    return {rule: ", restore" * (rule == "restore") for rule in used}
