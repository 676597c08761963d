"""Memories in files. A file names a registered kind, and holds no code."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am import specs, topology
from lattice_am.algebra import Algebra
from lattice_am.arrays import Array, ChannelAxis
from lattice_am.encoding import full_scale, holds_bits, labels
from lattice_am.errors import FormatError, MissingCodeError, TooLargeError
from lattice_am.io.archive import read_archive, write_archive
from lattice_am.memories.registry import MEMORIES
from lattice_am.memories.serialisation import from_data, to_data
from lattice_am.rules.patterns import LITERAL, TrainingSet


def save(path: str | Path, cls: Any, data: TrainingSet, params: dict[str, Any], notes: Any) -> None:
    """Write a fitted memory of a class."""
    written = {}
    for name, value in params.items():
        is_in_arrays = isinstance(value, topology.Adjacency) and "indptr" in data.arrays
        written[name] = {"kind": "adjacency"} if is_in_arrays else to_data(value)
    metadata = {"kind": cls.kind, "params": written}
    functions = [name for name, value in params.items() if holds_code(value)]
    if defaults := [name for name in functions if params[name] is cls.parameters()[name].default]:
        metadata["defaults"] = defaults
    if _library_class(cls.kind) is not cls:
        names = [name for name, maker in MEMORIES.items.items() if maker.func is cls]
        metadata |= {"class": cls.__name__, "module": _module_of(cls), "registered": names}
    if axes := {name: labels.to_data(found) for name, found in data.axes.items() if found}:
        metadata["labels"] = axes
    if len(data.shape) > 2 or data.encoding.stated_axis != "auto":
        metadata["channel_axis"] = data.encoding.stated_axis
    write_archive(path, metadata | {"notes": notes}, data.arrays)


def load(path: str | Path, *, algebra: Algebra | str | None = None, **functions: Any) -> Any:
    """Open a memory that `save` wrote. No code is run from the file.

    Args:
        path: The `.npz` file.
        algebra: The t-norm or algebra, if it rests on your own Python code and is not registered.
            It must compute the values that the saved one did.
        **functions: Any parameter that was a Python function, which no file holds.

    Returns:
        A fitted memory of the class that was saved.

    Raises:
        FormatError: If the file is damaged, foreign or of a newer format.
        MissingCodeError: If the memory needs code that was not given, or other code was.

    Examples:
        >>> import tempfile
        >>> from lattice_am import ImplicativeMemory
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ImplicativeMemory("product").fit([[0.25, 0.5]]).save(f"{folder}/memory.npz")
        ...     load(f"{folder}/memory.npz").patterns_
        array([[0.25, 0.5 ]])
    """
    metadata, arrays = read_archive(path)
    absent: set[str] = set()
    try:
        cls = _class_of(metadata, path)
        params = {k: from_data(v, algebra, k, arrays) for k, v in metadata["params"].items()}
        if metadata["version"] == 1:
            params = _from_version_1(metadata["kind"], params, arrays)
            if cls(**params).holds_fractions and _is_read_otherwise(arrays):
                arrays[LITERAL] = np.array(True)
        absent = {name for name, value in params.items() if holds_code(value)}
        spec = params.get(cls.algebra_parameter)
        if isinstance(spec, str) and not specs.is_library_spec(spec):
            raise ValueError(f"{spec!r} names no algebra of the library")
        axes = {name: labels.from_data(data) for name, data in metadata.get("labels", {}).items()}
        for name in absent:
            default, written = cls.parameters()[name].default, metadata["params"][name]
            was_default = name in metadata.get("defaults", ()) and written == to_data(default)
            params[name] = functions.get(name, default if was_default else params[name])
        memory = cls(**params)
        axis = metadata["channel_axis"] if "channel_axis" in metadata else _old_axis(memory, arrays)
        memory.store(arrays, axes, channel_axis=axis)
        object.__setattr__(memory, "notes", metadata["notes"])
    except (MissingCodeError, TooLargeError):
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        if missing := absent - functions.keys() - set(metadata.get("defaults", ())):
            raise MissingCodeError(
                f"{path} was saved with code as its {min(missing)}, which no file holds; give it "
                f"again, as in load(path, {min(missing)}=...)"
            ) from error
        reason = f"it lacks, or has an unknown, {error}" if isinstance(error, KeyError) else error
        raise FormatError(f"{path} is not a valid memory: {reason}") from error
    if unknown := functions.keys() - absent:
        raise ValueError(f"{path} was not saved with a function as its {min(unknown)}")
    if algebra is not None:
        own = memory.get_algebra()
        others = [value for value in params.values() if isinstance(value, Algebra)]
        if specs.get_algebra(algebra) not in (own, *others):
            raise ValueError(f"{path} holds its own algebra, {own!r}, not {algebra!r}")
    return memory


def _from_version_1(kind: str, params: dict[str, Any], arrays: Mapping[str, Array]) -> Any:
    """In version 1 a field's automatic width came from every pair, however many there were."""
    is_many = kind == "potential-field" and len(arrays["patterns"]) > 64
    return params | {"width": "least"} if is_many and params["width"] == "auto" else params


def _old_axis(memory: Any, arrays: Mapping[str, Array]) -> ChannelAxis:
    """Before files said so, channels came last; a scan took more than four for no channels."""
    if "patterns" not in arrays:
        return "auto"
    shape = arrays["patterns"].shape[
        1 : arrays["patterns"].ndim - len(memory.lattice.element_shape)
    ]
    links = topology.get(memory.topology) if hasattr(memory, "from_weights") else None
    is_scan = isinstance(links, topology.Band | topology.Blocks)
    is_used = is_scan or isinstance(links, topology.Window) or hasattr(memory, "saliency")
    if len(shape) < 3 or not (is_used or shape[-1] <= 4):
        return "auto"
    return None if len(shape) > 3 or (is_scan and shape[-1] > 4) else -1


def _is_read_otherwise(arrays: Mapping[str, Array]) -> bool:
    """In version 1 levels of 0 and 1 were not two-valued, and integer targets were rounded."""
    stacks = [arrays[name] for name in ("patterns", "targets", "weights") if name in arrays]
    has_whole_targets = "targets" in arrays and full_scale(arrays["targets"].dtype) == 1
    return any(map(holds_bits, stacks)) or (
        has_whole_targets and arrays["targets"].dtype.kind != "f"
    )


def _library_class(kind: str) -> Any:
    makers = *(MEMORIES.items[name] for name in MEMORIES.reserved), *MEMORIES.presets.values()
    classes: list[Any] = [maker.func for maker in makers]
    return next((cls for cls in classes if cls.kind == kind), None)


def _class_of(metadata: Mapping[str, Any], path: str | Path) -> Any:
    kind, name, module = metadata["kind"], metadata.get("class"), metadata.get("module")
    library_class = _library_class(kind)
    if name is None:
        if library_class is None:
            raise KeyError(kind)
        return library_class
    # Several classes may be alike in all this. The names that it had decide, and then the latest.
    latest_first, own_names = MEMORIES.names()[::-1], metadata.get("registered", ())
    for key in sorted(latest_first, key=lambda key: key not in own_names):
        cls: Any = MEMORIES.lookup(key).func
        is_namesake = cls is not library_class and (cls.kind, cls.__name__) == (kind, name)
        if is_namesake and (module is None or _module_of(cls) in (module, None)):
            return cls
    raise MissingCodeError(
        f"{path} was saved by the class {name}{f' of {module}' if module else ''}, which no file "
        "holds; register that class with lattice_am.memories.register, install its plugin, or give "
        "the command --code FILE.py"
    )


def _module_of(cls: type) -> str | None:
    """Return the module of a class, or `None` for a script or a notebook, which have no name."""
    is_imported = cls.__module__ != "__main__" and cls.__module__ in sys.modules
    return cls.__module__ if is_imported else None


def holds_code(value: Any) -> bool:
    """Tell whether a parameter is or holds a function, and so must be given again to `load`."""
    if isinstance(value, list | tuple | dict):
        return any(map(holds_code, value.values() if isinstance(value, dict) else value))
    return callable(value) and not isinstance(value, Algebra)
