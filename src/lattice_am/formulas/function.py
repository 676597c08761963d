"""Conjunctions from plain Python functions."""

import copy
import inspect
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from types import CodeType, FunctionType
from typing import Any, Self

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from lattice_am.algebra.base import lazy
from lattice_am.algebra.screen import breakpoints as pieces
from lattice_am.engine.mending import ScalarFunction, spread
from lattice_am.errors import UncompiledWarning
from lattice_am.formulas.custom import Surveyed, call_text, checked
from lattice_am.kernels import loops
from lattice_am.kernels.cache import compile_kernel
from lattice_am.kernels.scalars import Operator, Parameters, Scalar
from lattice_am.kernels.snapshot import digest, snapshot


class Function(Surveyed):
    """T(a, b) as a scalar Python function, as it and all that it reads stood when it was given."""

    def __init__(
        self,
        function: ScalarFunction,
        residuum: ScalarFunction | None,
        params: Mapping[str, Any],
        *,
        as_t_norm: bool,
    ) -> None:
        if not callable(function) or not (residuum is None or callable(residuum)):
            raise TypeError("from_function takes functions; for text, use from_formula")
        self.label = getattr(function, "__name__", type(function).__name__)
        taken = _positional_names(function)[2:][: len(params)] if params else []
        if sorted(taken) != sorted(params):
            raise ValueError(
                f"{self.label} must take a and b, and then {', '.join(params)}, by position"
            )
        self._mends_residuum = residuum is None
        self.params = checked({name: params[name] for name in taken})
        self._keep(function, residuum)
        self._classify(as_t_norm)

    def _keep(self, function: ScalarFunction, residuum: ScalarFunction | None) -> None:
        self._function, self._given_residuum = snapshot(function), residuum and snapshot(residuum)

    def with_values(self, params: Mapping[str, float]) -> Self:
        other = copy.copy(self)
        other.params = checked(params)
        other._classify(self._is_offered_as_t_norm)
        return other

    @property
    def _scalar(self) -> Callable[..., Any]:
        return self._function

    @lazy
    def breakpoints(self) -> tuple[float, ...]:
        constants = _constants((self.values, self._function))
        return pieces.find(lambda a, b: self._function(a, b, *self.values), constants)

    @lazy
    def _is_compilable(self) -> bool:
        points = np.zeros(0)
        try:
            for function in filter(None, (self._function, self._given_residuum)):
                kernel = loops.pointwise(spread(function))
                compile_kernel(kernel, (points, points, points, self.values))
        except (NumbaError, UnsupportedBytecodeError):
            message = (
                f"Numba cannot compile {self.label}, so it runs as slow plain Python; keep to "
                "arithmetic, math and scalar NumPy calls"
            )
            warnings.warn(message, UncompiledWarning, stacklevel=2)
            return False
        return True

    def _operator(self, function: ScalarFunction) -> Operator:
        return spread(function) if self._is_compilable else _lenient(spread(function), self.label)

    @property
    def _operation(self) -> Operator:
        return self._operator(self._function)

    @property
    def _in_python(self) -> Operator:
        return _lenient(spread(self._function), self.label)

    def _residuum(self) -> Operator | None:
        return self._given_residuum and self._operator(self._given_residuum)

    def _closed_forms(self, *, left: bool) -> Sequence[Operator]:
        return [residuum] if left and (residuum := self._residuum()) else []

    def identity(self) -> tuple[Any, ...]:
        digests = (digest(f) for f in (self._function, self._given_residuum) if f)
        return "function", self.claims_t_norm, *digests, *self.params.items()

    def __getstate__(self) -> dict[str, Any]:
        import cloudpickle

        # By value: a notebook's function cannot be imported by a worker.
        state = super().__getstate__()
        state["_functions"] = cloudpickle.dumps(
            (state.pop("_function"), state.pop("_given_residuum"))
        )
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        import cloudpickle

        self._keep(*cloudpickle.loads(state.pop("_functions")))
        for name, value in state.items():
            setattr(self, name, value)

    def __repr__(self) -> str:
        return call_text(self, "from_function", self.label)


def _positional_names(function: ScalarFunction) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [parameter.name for parameter in parameters if parameter.kind < parameter.VAR_POSITIONAL]


def _constants(value: Any, parents: tuple[Any, ...] = ()) -> Iterator[float]:
    """Yield the numbers that a snapshot of a function holds or reads, and its helpers'."""
    parts: Iterable[Any] = ()
    match value:
        case float() | np.floating():
            yield float(value)
        case CodeType():
            parts = value.co_consts
        case tuple() | list() | np.ndarray():
            parts = value.ravel() if isinstance(value, np.ndarray) else value
        case FunctionType():
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            read = [value.__globals__.get(name) for name in value.__code__.co_names]
            parts = value.__code__, value.__defaults__, *cells, *read
    if not any(value is parent for parent in parents):
        for part in islice(parts, pieces.MAX_BREAKPOINTS):
            yield from _constants(part, (*parents, value))


def _lenient(operator: Operator, label: str) -> Operator:
    """Give NaN, as compiled code does, where Python raises on log(0) and the like."""

    def lenient(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
        try:
            return float(operator(a, b, p))
        except (ArithmeticError, ValueError):
            return math.nan
        except Exception as error:
            raise ValueError(
                f"{label} fails at ({a}, {b}): {type(error).__name__}: {error}"
            ) from error

    return lenient
