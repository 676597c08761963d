"""A memory's parameters: the arguments of its class, kept as attributes of the same names."""

import copy
import inspect
from collections.abc import Collection, Container, Mapping
from contextlib import suppress
from functools import cache, partial
from numbers import Real
from types import NoneType
from typing import Any, ClassVar, Self

import numpy as np

from lattice_am import specs, tnorms
from lattice_am.algebra import Algebra, Chain
from lattice_am.registry import normalise
from lattice_am.topology import Topology

#: Either reaches the parameter that holds a memory's algebra, whichever it is called.
ALGEBRA_ALIASES = ("algebra", "tnorm")
# These do not change, and some hold compiled code, so copies of a memory share them.
_SHARED = (str, int, float, NoneType, Algebra, Topology, partial)
# What the library uses of every memory, and a parameter of the same name would hide.
_TAKEN = {"fit", "given", "learn", "notes", "parameters", "recall", "save", "store", "trace"}


def require_flag(name: str, value: Any) -> None:
    """Check that a parameter is a boolean."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}")


def choose(parameter: str, value: Any, names: Collection[str]) -> str:
    """Return the name that a value spells, or raise a `ValueError` that lists the names."""
    if not isinstance(value, str) or normalise(value) not in names:
        raise ValueError(f"{parameter} must be one of {', '.join(names)}; got {value!r}")
    return normalise(value)


def as_tnorm(spec: Algebra | str) -> Algebra:
    """Return the t-norm of a spec; one on a finite chain, such as a countermodel's, will do."""
    if isinstance(spec, Algebra) and isinstance(spec.lattice, Chain):
        is_monoid = spec.is_commutative and spec.is_associative
        if is_monoid and spec.unit == spec.lattice.top:
            return spec
    return tnorms.get(spec)


def copies(params: Mapping[str, Any]) -> dict[str, Any]:
    """Return parameters that no later change to these can reach, such as fitting an inner model."""
    copied = dict(params)
    for name, value in params.items():
        # A bare object is a marker that is told by its identity.
        if not isinstance(value, _SHARED) and type(value) is not object:
            # What cannot be copied, such as a module or an open file, is shared.
            with suppress(Exception):
                copied[name] = copy.deepcopy(value)
    return copied


def copy_attributes(source: object, target: object, apart_from: Collection[str] = ()) -> None:
    """Give `target` the attributes of `source`, also those in slots, without its `__setattr__`."""
    state: Any = object.__getstate__(source)
    for attributes in state if isinstance(state, tuple) else (state,):
        for name, value in (attributes or {}).items():
            if name not in apart_from:
                object.__setattr__(target, name, value)


class Parametrised:
    """Something that is made from its parameters alone, as in scikit-learn.

    Attributes:
        algebra_parameter: The parameter that holds a t-norm or another algebra, if one does. If a
            subclass fixes the algebra, this is an attribute and no parameter.
    """

    algebra_parameter: ClassVar[str | None] = None

    @classmethod
    @cache
    def parameters(cls) -> Mapping[str, inspect.Parameter]:
        """Return the parameters of the class, by name."""
        found = inspect.signature(cls).parameters
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in found.values()):
            raise TypeError(f"{cls.__name__}.__init__ must name each of its parameters")
        if taken := found.keys() & _TAKEN:
            raise TypeError(f"every memory has its own {min(taken)}; rename that parameter")
        return found

    @classmethod
    def parameter_named(cls, name: str) -> str:
        """Return the parameter that a name reaches: its own, or for an alias the algebra's."""
        is_alias = name in ALGEBRA_ALIASES and name not in cls.parameters()
        return (cls.algebra_parameter or name) if is_alias else name

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments that the memory was made with, by name.

        Args:
            deep: It has no effect; scikit-learn passes it.
        """
        for name in type(self).parameters():
            if not hasattr(self, name):
                raise TypeError(f"{type(self).__name__}.__init__ must keep {name} as self.{name}")
        return {name: getattr(self, name) for name in self.parameters()}

    def get_algebra(self) -> Algebra | None:
        """Return the algebra that its parameters name, before any dual is taken, or `None`."""
        name = self.algebra_parameter
        return None if name is None else specs.get_algebra(getattr(self, name))

    def working_algebra(self) -> Algebra | None:
        """Return the algebra that it computes in: that of `get_algebra`, or its dual."""
        algebra = self.get_algebra()
        return algebra.dual if algebra is not None and self.is_dual else algebra

    @property
    def is_dual(self) -> bool:
        """Whether it has a parameter `dual` that is True."""
        return isinstance(dual := getattr(self, "dual", False), bool | np.bool_) and bool(dual)

    def with_params(self, **params: Any) -> Self:
        """Return a new, empty memory that is like this one but for some parameters.

        Args:
            **params: The new values, as for `set_params`.
        """
        values = self.get_params()
        for key in sorted(params, key=len):
            name, _, inner = key.partition("__")
            if (name := self.parameter_named(name)) not in values:
                known = ", ".join(values)
                raise ValueError(
                    f"{type(self).__name__} takes no {name}: it is none of the parameters ({known})"
                )
            values[name] = _with_inner(values[name], inner, params[key]) if inner else params[key]
        return type(self)(**values)

    @classmethod
    def _from_copies(cls, params: Mapping[str, Any]) -> Self:
        """Make an empty memory that may do as it likes with its parameters."""
        made = cls(**(given := copies(params)))
        for name, new in made.get_params().items():
            if (old := given[name]) is new:
                continue
            # A class that alters a number each time it is made could be neither copied nor saved.
            if isinstance(old, Real) and isinstance(new, Real) and (old < new or new < old):
                raise TypeError(
                    f"{cls.__name__}.__init__ must keep {name} unchanged as self.{name}; "
                    "derive other values from it in learn"
                )
        return made

    def over(self, algebra: Algebra | str) -> Any:
        """Return an empty memory like this one, over another algebra.

        Args:
            algebra: An `Algebra` or a spec.
        """
        return self.with_params(**{self.algebra_parameter or "algebra": algebra})

    def portable_params(self) -> dict[str, Any]:
        """Return the parameters, with the algebra for a name that only this process knows."""
        params, name = self.get_params(), self.algebra_parameter
        if name in params and not specs.is_library_spec(params[name]):
            params[name] = self.get_algebra()
        return params

    def _written(self, showing: Container[str] = (), hiding: Container[str] = ()) -> str:
        """Write the call that makes it, with its algebra and all that differs from its default."""
        arguments = [
            f"{name}={value.item() if isinstance(value, np.generic) else value!r}"
            for name, value in self.get_params().items()
            if name not in hiding
            and (
                name == self.algebra_parameter
                or name in showing
                or repr(value) != repr(self.parameters()[name].default)
            )
        ]
        return f"{type(self).__name__}({', '.join(arguments)})"

    def __repr__(self) -> str:
        return self._written()


def _with_inner(spec: Any, name: str, value: float) -> Algebra:
    algebra: Any = specs.get_algebra(spec)
    if not hasattr(algebra, "with_params"):
        raise ValueError(f"{algebra!r} has no parameter {name!r}")
    changed: Algebra = algebra.with_params(**{name: value})
    return changed
