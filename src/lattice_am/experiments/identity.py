"""What a memory computes, as a digest: the same in every process, and new after an edit.

It covers a user's class and all that its methods reach: helpers, other classes, constants and the
user's other modules. The library and installed packages count by name alone.
"""

import inspect
import io
import pickle
import site
import sys
import sysconfig
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import cached_property, partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import joblib

from lattice_am import serialisation
from lattice_am.algebra import Algebra
from lattice_am.kernels.snapshot import describe_code, nested_code
from lattice_am.memories import Memory
from lattice_am.tnorms import TNorm

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
# Python keeps these in a class for its own use.
_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "_abc_impl", "__annotations__"}
_BOOKKEEPING |= {"__doc__", "__module__", "__firstlineno__"}


def identity(value: Any) -> str:
    """Return a digest of a memory's class and parameters, or of any other value."""
    return str(joblib.hash(repr(_Description().of(value))))


class _DataPickler(pickle.Pickler):
    """Pickles an object without the functions and classes in it, which it lists in `code`."""

    code: tuple[Any, ...] = ()

    def persistent_id(self, part: Any) -> str | None:
        if not isinstance(part, type | FunctionType):
            return None
        self.code += (part,)
        return "code"


class _Description:
    """Turns values into nested lists of text."""

    def __init__(self) -> None:
        self._plugins: set[str] = set()
        self._code: list[Any] = []

    def _is_users(self, module: str | None) -> bool:
        package = (module or "__main__").partition(".")[0]
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        is_installed = package in sys.builtin_module_names or file.startswith(_INSTALLED)
        return package != "lattice_am" and (package in self._plugins or not is_installed)

    def of(self, value: Any, names: tuple[str, ...] = (), parents: tuple[Any, ...] = ()) -> Any:
        """Describe a value; `names` are the attributes that the code at hand reads."""
        match value:
            case None | str() | bytes() | int() | float():
                return repr(value)
            case TNorm():
                return repr(value.identity())
            case Algebra():
                return serialisation.to_data(value)
            case ModuleType() if not self._is_users(value.__name__):
                return value.__name__
            case type() | FunctionType() if not self._is_users(value.__module__):
                return value.__module__, value.__qualname__
        # A function or a class is described once, and anything else once on each path to it.
        is_code = isinstance(value, type | FunctionType)
        if is_code and value in self._code:
            return "as before", self._code.index(value)
        if any(value is parent for parent in parents):
            return "recursive"
        self._code += [value] * is_code
        if isinstance(value, FunctionType):
            names = tuple(
                sorted({n for code in nested_code(value.__code__) for n in code.co_names})
            )
        return [self.of(part, names, (*parents, value)) for part in self._parts(value, names)]

    def _parts(self, value: Any, names: tuple[str, ...]) -> Any:
        match value:
            case FunctionType():
                code = repr(list(map(describe_code, nested_code(value.__code__))))
                read = {n: value.__globals__[n] for n in names if n in value.__globals__}
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                return code, read, cells, (value.__defaults__, value.__kwdefaults__)
            case Memory():
                # A plugin is installed, and yet may change under the same name.
                kinds = [base for base in type(value).__mro__ if issubclass(base, Memory)]
                self._plugins |= {kind.__module__.partition(".")[0] for kind in kinds}
                return type(value), value.portable_params()
            case type():
                members = {k: v for k, v in vars(value).items() if k not in _BOOKKEEPING}
                return value.__qualname__, value.__bases__, sorted(members.items())
            case ModuleType():
                return [(name, vars(value)[name]) for name in names if name in vars(value)]
            case Mapping():
                return value.items()
            case Set():
                return sorted(value, key=repr)
            case list() | tuple():
                return value
            case property():
                return [value.fget]
            case cached_property():
                return [value.func]
            case partial():
                return value.func, value.args, value.keywords
            case MethodType():
                return value.__func__, value.__self__
            case _ if (inner := inspect.unwrap(value)) is not value:
                return [inner]
            case _ if self._is_users(type(value).__module__):
                # Unlike `vars`, this has the values of slots too.
                return type(value), object.__getstate__(value)
        # A library's object may hold a user's functions, which a hash knows by name or not at all.
        pickler = _DataPickler(data := io.BytesIO())
        with suppress(Exception):
            pickler.dump(value)
            with suppress(Exception):
                return joblib.hash(value), pickler.code
            return data.getvalue(), pickler.code
        # Locks, open files and the like have no content to go by.
        return [type(value)]
