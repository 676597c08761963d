"""The operands of an elementwise call, as users hold them."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np

from lattice_am.arrays import Array, is_pandas
from lattice_am.encoding import FRACTIONS, Encoding, holds_bits, labels
from lattice_am.encoding.fractions import unclear_levels
from lattice_am.kernels.checked import checked_pointwise
from lattice_am.kernels.compiled import SCALAR_COST, CompiledFold
from lattice_am.kernels.fold import Fold

# Validating shorter operands takes too little time to be worth compiling another kernel.
_LONG = 2**16
_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
_NAMES = ("the first operand", "the second operand")


def apply(encoding: Encoding, operation: Callable[..., Array], *operands: Any) -> Array:
    """Run an operation of validated arrays, each read by its dtype; frames go by label.

    Levels that hold only 0 and 1 may be meant as false and true, and are refused if that matters.
    """
    axes = max(map(labels.axes_of, operands), key=len)
    given = {name: labels.align(v, axes, name) for name, v in zip(_NAMES, operands, strict=False)}
    arrays = {name: encoding.read(values, name) for name, values in given.items()}
    result: Array = np.asarray(operation(*arrays.values()))[()]
    if encoding is FRACTIONS and (
        bits := [k for k, v in arrays.items() if v.size > 1 and holds_bits(v)]
    ):
        truths, _ = FRACTIONS.read_operands(**arrays)
        if not np.array_equal(result, operation(*truths)):
            raise unclear_levels(bits[0], arrays[bits[0]].dtype, "and its 1 decides the result")
    return labels.attach(result, axes) if any(map(is_pandas, operands)) else result


def are_long_floats(encoding: Encoding, a: Any, b: Any) -> bool:
    """Tell whether operands are long, bare arrays of floats, alike, and meant to lie in [0, 1]."""
    is_long = type(a) is type(b) is np.ndarray and a.size >= _LONG and a.shape == b.shape
    return is_long and encoding is FRACTIONS and a.dtype == b.dtype and a.dtype in _FLOATS


def apply_in_one_pass(fold: Fold | None, a: Array, b: Array) -> Array | None:
    """Validate such operands while pairing them, or return `None` if that takes `apply`."""
    if (
        isinstance(fold, CompiledFold)
        and fold.cost <= SCALAR_COST
        and fold.neutral.dtype == a.dtype
    ):
        return checked_pointwise(fold, a, b)
    return None


def elementwise(method: Callable[..., Array]) -> Callable[..., Array]:
    """Let an algebra's operation on validated arrays take what `apply` takes."""
    signature = inspect.signature(method)

    @wraps(method)
    def operation(*arguments: Any, **named: Any) -> Array:
        algebra, *operands = signature.bind(*arguments, **named).args
        return apply(algebra.lattice.encoding, partial(method, algebra), *operands)

    return operation
