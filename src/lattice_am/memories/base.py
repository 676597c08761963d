"""What every memory shares: parameters, storing patterns, and saving."""

import html
import inspect
import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from lattice_am.algebra.lattice import Lattice
from lattice_am.algebra.unit_interval import INTERVAL
from lattice_am.archive import write_archive
from lattice_am.arrays import Array
from lattice_am.errors import NotFittedError
from lattice_am.memories import saving
from lattice_am.memories.patterns import read_patterns, unify
from lattice_am.resources import format_bytes

Model = TypeVar("Model")


@dataclass(frozen=True)
class Trace:
    """The course of one recall.

    Attributes:
        states: The cue, and then each state that differs from the one before.
        converged: Whether a further step would change nothing.
    """

    states: list[Array]
    converged: bool

    @property
    def steps(self) -> int:
        """How many steps changed the state."""
        return len(self.states) - 1


def read_steps(steps: int | None) -> int | None:
    """Check a number of steps."""
    if steps is not None and operator.index(steps) < 0:
        raise ValueError(f"steps must be 0 or more, or None; got {steps}")
    return steps


def require_flag(name: str, value: Any) -> None:
    """Check that a parameter is a boolean."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}")


class Memory(ABC, Generic[Model]):
    """An associative memory.

    A memory is its parameters and a few named arrays. Everything else is derived from those, so
    fitting, loading and unpickling are one path.

    Attributes:
        notes: Any JSON data of your own, which `save` keeps.
    """

    #: What files and the command line call this kind of memory.
    kind: ClassVar[str]
    #: The arrays that hold one row for each stored pattern.
    _per_pattern: ClassVar[tuple[str, ...]] = ("patterns", "targets")
    #: The arrays that `_build` derives and then keeps, each with the parameters that it rests on.
    _learned: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    #: Those of them with a row for each pattern, which `_build` extends when patterns are added.
    _learned_per_pattern: ClassVar[tuple[str, ...]] = ()

    def __init__(self) -> None:
        self.notes: dict[str, Any] = {}
        self._arrays: dict[str, Array] = {}
        self._fitted: tuple[dict[str, Any], Model] | None = None
        self._check_params()

    @abstractmethod
    def _check_params(self) -> None:
        """Raise if a parameter is wrong."""

    @property
    @abstractmethod
    def _lattice(self) -> Lattice:
        """The lattice of the patterns' elements."""

    @abstractmethod
    def _build(self, arrays: dict[str, Array]) -> Model:
        """Derive the model from checked arrays, and add to them any that it learns."""

    @abstractmethod
    def recall(self, cues: Any, *, steps: int | None = None, known: Any = None) -> Array:
        """Recall from one cue, or from a batch.

        Args:
            cues: An array with the shape of a pattern, or a stack of them.
            steps: The most steps to take, in place of the memory's own rule.
            known: True where the cue is known; it broadcasts over channels and cues. Values
                elsewhere, NaN included, have no effect.
        """

    @abstractmethod
    def trace(self, cue: Any, *, steps: int | None = None, known: Any = None) -> Trace:
        """Recall from one cue as `recall` does, and keep every state."""

    # Storing.

    def fit(self, X: Any, Y: Any = None) -> Self:
        """Store the patterns X, in place of any others, and return the memory.

        Args:
            X: An array of shape `(k, *pattern_shape)`, or a list of patterns.
            Y: One target for each pattern, which makes the memory heteroassociative.
        """
        return self._install(self._read(X, Y))

    def partial_fit(self, X: Any, Y: Any = None) -> Self:
        """Add patterns. The result is what one `fit` of them all would give."""
        return self._add(self._read(X, Y))

    def _read(self, X: Any, Y: Any, *, is_stack: bool = False) -> dict[str, Array]:
        arrays = {"patterns": read_patterns(self._lattice, X, "X", is_stack=is_stack)}
        if Y is not None:
            arrays["targets"] = read_patterns(self._lattice, Y, "Y", is_stack=is_stack)
            if len(arrays["targets"]) != len(arrays["patterns"]):
                raise ValueError(
                    f"X has {len(arrays['patterns'])} patterns, but Y has {len(arrays['targets'])}"
                )
        return arrays

    def _add(self, new: dict[str, Array]) -> Self:
        if self._fitted is None:
            return self._install(new)
        if "patterns" not in self._arrays:
            raise ValueError("a memory made from weights has no patterns to add to")
        merged = {k: v for k, v in self._arrays.items() if k in self._learned_per_pattern}
        for name in self._per_pattern:
            old, added = self._arrays.get(name), new.get(name)
            if old is None and added is None:
                continue
            if old is None or added is None:
                raise ValueError(
                    f"give {name} with every call of fit and partial_fit, or with none"
                )
            if old.shape[1:] != added.shape[1:]:
                raise ValueError(
                    f"the stored {name} have shape {old.shape[1:]}, the new ones {added.shape[1:]}"
                )
            merged[name] = unify(self._lattice, [old, added])
        return self._install(merged)

    def _install(self, arrays: dict[str, Array]) -> Self:
        """Take these arrays; if that fails, the memory stays as it was."""
        self._check_params()
        model = self._build(arrays)
        for array in arrays.values():
            array.flags.writeable = False
        self._arrays, self._fitted = arrays, (saving.pinned(self.get_params(deep=False)), model)
        return self

    def _restore(self, arrays: Mapping[str, Array]) -> Self:
        """Take arrays of unknown origin."""
        checked = dict(arrays)
        if "patterns" in arrays:
            checked |= self._read(arrays["patterns"], arrays.get("targets"), is_stack=True)
        return self._install(checked)

    @property
    def _model(self) -> Model:
        if self._fitted is None:
            raise NotFittedError(f"this {type(self).__name__} is empty; call fit first")
        return self._fitted[1]

    @property
    def patterns_(self) -> Array | None:
        """The stored patterns, read-only; `None` for a memory made from weights."""
        _ = self._model
        return self._arrays.get("patterns")

    @property
    def targets_(self) -> Array | None:
        """The stored targets, read-only; `None` unless the memory is heteroassociative."""
        _ = self._model
        return self._arrays.get("targets")

    @property
    def nbytes(self) -> int:
        """The bytes that recall needs, apart from `patterns_` and `targets_`."""
        _ = self._model
        return 0

    @property
    def holds_fractions(self) -> bool:
        """Whether elements lie in [0, 1], so that unsigned integers are levels and not numbers."""
        return INTERVAL in (self._lattice, self._lattice.dual)

    # Parameters.

    @classmethod
    @cache
    def _parameter_names(cls) -> list[str]:
        return list(inspect.signature(cls.__init__).parameters)[1:]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments that the memory was made with."""
        return {name: getattr(self, name) for name in self._parameter_names()}

    def set_params(self, **params: Any) -> Self:
        """Change parameters; a fitted memory stores its patterns again under the new ones.

        A name such as `tnorm__p` reaches a parameter of the t-norm.
        """
        values = self.get_params()
        for key in sorted(params, key=len):
            name, _, inner = key.partition("__")
            if name not in values:
                raise ValueError(f"{name!r} is none of the parameters {', '.join(values)}")
            value = params[key]
            values[name] = saving.with_inner(values[name], inner, value) if inner else value
        changed = type(self)(**values)
        if self._fitted is not None:
            touched = {key.partition("__")[0] for key in params}
            stale = {name for name, basis in self._learned.items() if touched & set(basis)}
            changed._restore({k: v for k, v in self._arrays.items() if k not in stale})
        vars(self).update(vars(changed), notes=self.notes)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        arguments = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if name in saving.ALGEBRA_PARAMETERS or value != defaults[name].default
        ]
        return f"{type(self).__name__}({', '.join(arguments)})"

    def describe(self) -> dict[str, str]:
        """Return facts about the memory as labelled text."""
        facts = {"memory": repr(self)}
        for name in ("patterns", "targets", "weights"):
            if (stack := self._arrays.get(name)) is not None:
                shape = " × ".join(map(str, stack.shape[1:]))
                facts[name] = (
                    f"{len(stack)} of {shape}, {stack.dtype}, {format_bytes(stack.nbytes)}"
                )
        return facts

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th>{name}</th><td style="text-align: left">{html.escape(text)}</td></tr>'
            for name, text in self.describe().items()
        )
        return f"<table>{rows}</table>"

    # Saving.

    def save(self, path: str | Path) -> None:
        """Write the memory to a `.npz` file, atomically; `lattice_am.load` reads it."""
        _ = self._model
        params = saving.params_to_data(self._pinned_params())
        write_archive(
            path, {"kind": self.kind, "params": params, "notes": self.notes}, self._arrays
        )

    def _pinned_params(self) -> dict[str, Any]:
        return self._fitted[0] if self._fitted else saving.pinned(self.get_params())

    def __getstate__(self) -> dict[str, Any]:
        return {"params": self._pinned_params(), "arrays": self._arrays, "notes": self.notes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        type(self).__init__(self, **state["params"])
        self.notes = state["notes"]
        if state["arrays"]:
            self._install(dict(state["arrays"]))
