"""Sums over rows of bytes, and comparisons of short rows, written in LLVM's generic vectors.

Numba widens a byte to 64 bits before it subtracts or multiplies, which leaves four to a register.
Said in narrow vectors, the same sums become a processor's instructions for sums of absolute
differences and for dot products, whichever it has. Only the sums within words must be asked for by
name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from lattice_am.arrays import Array
from lattice_am.kernels.scalars import JIT_OPTIONS

#: How many patterns one call takes, and the most elements, so that no sum passes 32 bits.
ROWS, RUN = 4, 4096
#: The greatest weight of `moments`: its product with a byte must fit 16 bits, and the sums 32.
MOST_WEIGHT = 16
#: How many floats `at_least` compares.
WIDTH = 16
#: How many patterns `abreast` takes, and the bytes of a word.
ABREAST, WORD = 32, 8
# The instructions that sum absolute differences within each word, and the words of their vectors.
_INSTRUCTIONS = {"+avx512bw": ("avx512.psad.bw.512", 8), "+avx2": ("avx2.psad.bw", 4)}


@dataclass(frozen=True)
class _Vector:
    builder: Any
    value: Any

    def _call(self, name: str, *others: Any) -> "_Vector":
        kind, arguments = self.value.type, [self.value, *others]
        signature = ir.FunctionType(kind, [argument.type for argument in arguments])
        name = f"llvm.{name}.v{kind.count}{kind.element}"
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return _Vector(self.builder, self.builder.call(function, arguments))

    def widen(self, bits: int) -> "_Vector":
        """Bytes have no sign, and wider integers have one."""
        kind = self.value.type
        extend = self.builder.zext if kind.element.width == 8 else self.builder.sext
        return _Vector(
            self.builder, extend(self.value, ir.VectorType(ir.IntType(bits), kind.count))
        )

    def clip(self, low: "_Vector", high: "_Vector") -> "_Vector":
        return self._call("umax", low.value)._call("umin", high.value)

    def __abs__(self) -> "_Vector":
        return self._call("abs", cgutils.true_bit)

    def __sub__(self, other: "_Vector") -> "_Vector":
        return _Vector(self.builder, self.builder.sub(self.value, other.value))

    def __mul__(self, other: "_Vector") -> "_Vector":
        return _Vector(self.builder, self.builder.mul(self.value, other.value))

    def dot(self, other: "_Vector") -> "_Vector":
        """Multiply in 32 bits, and add neighbouring lanes."""
        product, count = (self.widen(32) * other.widen(32)).value, self.value.type.count // 2
        lanes = ir.VectorType(ir.IntType(32), count)
        halves = (ir.Constant(lanes, list(range(first, 2 * count, 2))) for first in (0, 1))
        even, odd = (self.builder.shuffle_vector(product, product, half) for half in halves)
        return _Vector(self.builder, self.builder.add(even, odd))


def _sums(count: int, width: int) -> Callable[[Callable[..., list[_Vector]]], Any]:
    """Make `f(rows, planes, size)` from `count` terms of a pattern's bytes and those of the planes.

    It returns the sum of each term over the first `size` elements, for each of `ROWS` patterns.
    `size` must be a multiple of `width`.
    """

    def make(terms: Callable[..., list[_Vector]]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            rows, planes = (
                [
                    context.make_array(kind.dtype)(context, builder, a).data
                    for a in cgutils.unpack_tuple(builder, values)
                ]
                for kind, values in zip(signature.args[:2], arguments[:2], strict=True)
            )
            totals = _loop(builder, terms, rows, planes, arguments[2], width)
            return context.make_tuple(builder, signature.return_type, totals)

        def typed(_context: Any, rows: Any, planes: Any, size: Any) -> Any:
            return types.UniTuple(types.uint32, ROWS * count)(rows, planes, types.intp), generate

        compiled = intrinsic(typed)
        overload(terms, jit_options=JIT_OPTIONS, strict=False)(
            lambda rows, planes, size: lambda rows, planes, size: compiled(rows, planes, size)
        )
        return terms

    return make


def _loop(
    builder: Any, terms: Any, rows: list[Any], planes: list[Any], size: Any, width: int
) -> list[Any]:
    """Emit the loop over `width` elements at a time, and return its sums."""
    pointer, totals = ir.VectorType(ir.IntType(8), width).as_pointer(), {}
    with cgutils.for_range_slice(builder, size.type(0), size, size.type(width)) as (index, _):

        def load(data: Any) -> _Vector:
            address = builder.bitcast(builder.gep(data, [index]), pointer)
            return _Vector(builder, builder.load(address, align=1))

        shared = [load(plane) for plane in planes]
        for number, term in enumerate(t for row in rows for t in terms(load(row), *shared)):
            with builder.goto_entry_block():
                totals[number] = total = builder.alloca(term.value.type)
                builder.store(term.value.type(None), total)
            builder.store(builder.add(builder.load(total), term.value), total)
        latch = builder.basic_block
    # Once the loop is unrolled, LLVM no longer sees a sum of absolute differences in it.
    module = builder.module
    hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, hint)
    latch.terminator.set_metadata("llvm.loop", loop)
    sums = []
    for total in totals.values():
        kind = (lanes := builder.load(total)).type
        name, signature = (
            f"llvm.vector.reduce.add.v{kind.count}i32",
            ir.FunctionType(kind.element, [kind]),
        )
        sums.append(
            builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [lanes])
        )
        builder.store(kind(None), total)
    return sums


@_sums(1, 64)
def absolute(x: _Vector, cue: _Vector) -> list[_Vector]:
    """Σ |x − cue|."""
    return [abs(x.widen(32) - cue.widen(32))]


@_sums(1, 64)
def clipped_absolute(x: _Vector, cue: _Vector, low: _Vector, high: _Vector) -> list[_Vector]:
    """Σ |x − cue|, with x clipped to an interval about the cue."""
    return absolute(x.clip(low, high), cue)  # type: ignore[no-any-return]


@_sums(1, 16)
def clipped_squared(x: _Vector, cue: _Vector, low: _Vector, high: _Vector) -> list[_Vector]:
    """Σ (x − cue)², with x clipped to an interval about the cue."""
    error = x.clip(low, high).widen(16) - cue.widen(16)
    return [error.dot(error)]


@_sums(1, 16)
def product(x: _Vector, cue: _Vector) -> list[_Vector]:
    """Σ x · cue."""
    return [x.widen(16).dot(cue.widen(16))]


@_sums(3, 16)
def moments(x: _Vector, cue: _Vector, weight: _Vector) -> list[_Vector]:
    """Σ w · x · cue, Σ w · x and Σ w · x²."""
    wide, w = x.widen(16), weight.widen(16)
    return [(w * wide).dot(cue.widen(16)), w.dot(wide), (w * wide).dot(wide)]


def _word_sums(builder: Any, instruction: str | None, a: Any, b: Any) -> Any:
    """Emit Σ |a − b| over the bytes of each word of two vectors."""
    words, octets = a.type, ir.VectorType(ir.IntType(8), WORD * a.type.count)
    operands = [builder.bitcast(vector, octets) for vector in (a, b)]

    def call(name: str, result: Any) -> Any:
        kind = ir.FunctionType(result, [octets] * 2)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)

    if instruction:
        return call(f"llvm.x86.{instruction}", words)
    sums = builder.sub(*(call(f"llvm.{end}.v{octets.count}i8", octets) for end in ("umax", "umin")))
    for bits in (16, 32, 64):
        lanes = ir.VectorType(ir.IntType(bits), count := sums.type.count // 2)
        halves = (ir.VectorType(ir.IntType(32), count)([*range(n, 2 * count, 2)]) for n in (0, 1))
        even, odd = (builder.zext(builder.shuffle_vector(sums, sums, h), lanes) for h in halves)
        sums = builder.add(even, odd)
    return sums


def abreast(out: Array, panel: Array, cue: Array) -> None:
    """Put in `out` the distance in L1 from a cue to each of `ABREAST` patterns, as 16 bits.

    Bytes come in words. The panel has the first word of each pattern, then the second, and so on.
    Its patterns are in the order 0, 4, 8, … 1, 5, 9, … of their distances.
    """
    words = panel.view(np.uint8).reshape(len(cue), ABREAST, WORD).astype(int)
    sums = np.abs(words - cue.view(np.uint8).reshape(-1, 1, WORD)).sum(axis=(0, 2))
    out[:ABREAST] = sums.reshape(4, -1).T.ravel()


def _abreast(_context: Any, out: Any, panel: Any, cue: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        features = context.codegen().magic_tuple()[2].split(",")
        known = (found for feature, found in _INSTRUCTIONS.items() if feature in features)
        instruction, width = next(known, (None, 2))
        target, source, words = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        vector, number = ir.VectorType(ir.IntType(64), width), words.nitems.type

        def nth(data: Any, n: int) -> Any:
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [number(n)])

        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(ABREAST // width)]
        with cgutils.for_range(builder, words.nitems) as loop:
            word = builder.load(builder.gep(words.data, [loop.index]))
            one = builder.insert_element(vector(None), word, number(0))
            q = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), width)(None))
            first = builder.gep(source.data, [builder.mul(loop.index, number(ABREAST))])
            for n, total in enumerate(totals):
                sums = _word_sums(builder, instruction, builder.load(nth(first, n), align=8), q)
                builder.store(builder.add(builder.load(total), sums), total)
        # Four sums share a word, so nothing has to cross the lanes.
        for n in range(count := len(totals) // 4):
            packed = vector(None)
            for quarter, total in enumerate(totals[n::count]):
                moved = builder.shl(builder.load(total), vector([16 * quarter] * width))
                packed = builder.or_(packed, moved)
            builder.store(packed, nth(target.data, n), align=2)

    return types.void(out, panel, cue), generate


def at_least(values: Any, start: int, bound: float) -> int:
    """Return the number whose bit b tells whether `values[start + b] >= bound`, for b < `WIDTH`."""
    return sum(int(value >= bound) << b for b, value in enumerate(values[start : start + WIDTH]))


def _at_least(_context: Any, values: Any, start: Any, bound: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(values)(context, builder, arguments[0]).data
        kind, first = ir.VectorType(arguments[2].type, WIDTH), ir.IntType(32)(0)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())
        one = builder.insert_element(kind(None), arguments[2], first)
        bounds = builder.shuffle_vector(one, one, ir.VectorType(first.type, WIDTH)(None))
        bits = builder.fcmp_ordered(">=", builder.load(address, align=1), bounds)
        return builder.zext(builder.bitcast(bits, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(values, types.intp, values.dtype), generate


def lowest_bit(bits: int) -> int:
    """Return the place of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def _lowest_bit(_context: Any, bits: Any) -> Any:
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


_measure, _compare, _count_zeros = map(intrinsic, (_abreast, _at_least, _lowest_bit))
overload(abreast, jit_options=JIT_OPTIONS, strict=False)(
    lambda out, panel, cue: lambda out, panel, cue: _measure(out, panel, cue)
)
overload(at_least, jit_options=JIT_OPTIONS, strict=False)(
    lambda values, start, bound: lambda values, start, bound: _compare(values, start, bound)
)
overload(lowest_bit, jit_options=JIT_OPTIONS, strict=False)(
    lambda bits: lambda bits: _count_zeros(bits)
)
