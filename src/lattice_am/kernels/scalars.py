"""Scalar primitives that keep their argument's type, in Python and in compiled code alike.

Ordinary arithmetic in Numba widens `uint8` to 64 bits and float32 to float64, which costs vector
lanes and changes rounding. Operators written with these helpers serve every dtype from one source.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

#: A Python or NumPy number outside a kernel, and a machine number inside one.
Scalar: TypeAlias = Any
#: Run-time parameters of an operator: numbers, or lookup tables.
Parameters: TypeAlias = tuple[Any, ...]
#: What kernels take: `f(a, b, parameters)`.
Operator: TypeAlias = Callable[[Scalar, Scalar, Parameters], Scalar]

JIT_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def like(model: Scalar, value: Scalar) -> Scalar:
    """Return `value` in the type of `model`."""
    return type(model)(value)


def complement(a: Scalar) -> Scalar:
    """Return 1 − a, where the 1 of an unsigned integer is its greatest value."""
    return ~a if isinstance(a, np.unsignedinteger) else like(a, 1) - a


def epsilon(a: Scalar) -> Scalar:
    """Return the rounding unit of a's type: 0 for an integer."""
    return like(a, 0 if isinstance(a, np.integer) else np.finfo(type(a)).eps)


def ordinal(a: Scalar) -> Scalar:
    """Return how many values of its type lie in [0, |a|)."""
    size = np.abs(a)
    return int(size.view(f"u{size.itemsize}"))


def bits(a: Scalar) -> Scalar:
    """Return a float's bits as an unsigned integer: its `ordinal`, unless it has a sign."""
    return a.view(f"u{a.itemsize}")


def from_ordinal(model: Scalar, index: Scalar) -> Scalar:
    """Return the value of `model`'s type that has this `ordinal`."""
    dtype = np.asarray(model).dtype
    return np.array(index).astype(f"u{dtype.itemsize}").view(dtype)[()]


def add(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    """Return the sum of two floats, for a loop that takes the greatest or least of many sums.

    AMD's Zen adds and compares in the same units, while its multipliers stand idle. So there
    compiled code computes a·1 + b, which has the same bits.
    """
    return a + b


def product_error(a: Scalar, b: Scalar, c: Scalar) -> Scalar:
    """Return a·b − c with a single rounding, so that its sign is right."""
    if not np.isfinite([a, b, c]).all():
        return a * b - c
    return float(Fraction(float(a)) * Fraction(float(b)) - Fraction(float(c)))


def _compiled_form(python_form: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    register: Callable[[Callable[..., Any]], Any]
    register = overload(python_form, jit_options=JIT_OPTIONS, strict=False)
    return register


@_compiled_form(like)
def _like(model: Any, value: Any) -> Any:
    return lambda model, value: type(model)(value)


@_compiled_form(complement)
def _complement(a: Any) -> Any:
    if isinstance(a, types.Integer):
        return lambda a: type(a)(~a)
    return lambda a: type(a)(1) - a


@_compiled_form(epsilon)
def _epsilon(a: Any) -> Any:
    unit = 0.0 if isinstance(a, types.Integer) else float(np.finfo(a.name).eps)
    return lambda a: type(a)(unit)


@_compiled_form(ordinal)
def _ordinal(a: Any) -> Any:
    if isinstance(a, types.Integer):
        return lambda a: np.int64(a)
    if a.bitwidth == 32:
        return lambda a: np.float32(abs(a)).view(np.int32)
    return lambda a: np.float64(abs(a)).view(np.int64)


@_compiled_form(bits)
def _bits(a: Any) -> Any:
    if a.bitwidth == 32:
        return lambda a: np.float32(a).view(np.uint32)
    return lambda a: np.float64(a).view(np.uint64)


@_compiled_form(from_ordinal)
def _from_ordinal(model: Any, index: Any) -> Any:
    if isinstance(model, types.Integer):
        return lambda model, index: type(model)(index)
    if model.bitwidth == 32:
        return lambda model, index: np.int32(index).view(np.float32)
    return lambda model, index: np.int64(index).view(np.float64)


def _sum(typing_context: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        _, processor, _ = context.codegen().magic_tuple()
        if not processor.startswith("znver"):
            return builder.fadd(*args)
        module, kind = builder.module, args[0].type
        # LLVM would fold a constant 1 away, so this is a variable that nothing writes.
        if (name := f"lattice_am.one.{kind}") not in module.globals:
            variable = cgutils.add_global_variable(module, kind, name)
            variable.linkage, variable.initializer = "linkonce_odr", kind(1)
        one = builder.load(module.globals[name])
        one.set_metadata("invariant.load", module.add_metadata([]))
        fused = module.declare_intrinsic("llvm.fmuladd", [kind], ir.FunctionType(kind, [kind] * 3))
        return builder.call(fused, [args[0], one, args[1]])

    common = typing_context.unify_types(a, b)
    return common(common, common), generate


_compiled_sum = intrinsic(_sum)


@_compiled_form(add)
def _add(a: Any, b: Any, _: Any) -> Any:
    return lambda a, b, _: _compiled_sum(a, b)


def _fused_multiply_add(_typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    return a(a, a, a), lambda _context, builder, _signature, args: builder.fma(*args)


_fma = intrinsic(_fused_multiply_add)


@_compiled_form(product_error)
def _product_error(a: Any, b: Any, c: Any) -> Any:
    return lambda a, b, c: _fma(a, b, -c)
