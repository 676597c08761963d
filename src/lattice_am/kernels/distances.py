"""Sums over the elements of every cue against every pattern.

On levels they are exact. On floats they are taken in a fixed order, so no result depends on the
number of threads.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.kernels import vectors
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.compiled import aligned
from lattice_am.kernels.loops import Kernel
from lattice_am.kernels.scalars import Scalar
from lattice_am.kernels.threads import for_blocks
from lattice_am.kernels.vectors import ROWS, RUN

# This many bytes of cues stay in the second-level cache while the patterns go by.
_CUE_BYTES = 2**18
_CUES_FOR_A_COPY = 8
#: The bytes of a vector, to which shorter rows are padded.
LANES = 64


@cache
def _byte_loop(sums: Callable[..., Any], count: int, depth: int) -> Kernel:
    """Make the loop that adds `count` sums over `depth` planes into `out[sum, cue, pattern]`."""

    def one(planes: Array, cue: int, i: int) -> Any:
        return (planes[0, cue, i:],)

    def two(planes: Array, cue: int, i: int) -> Any:
        return planes[0, cue, i:], planes[1, cue, i:]

    def three(planes: Array, cue: int, i: int) -> Any:
        return planes[0, cue, i:], planes[1, cue, i:], planes[2, cue, i:]

    planes_at = (one, two, three)[depth - 1]

    def byte_sums(
        out: Array, room: Array, copies: Array, planes: Array, X: Array, start: int, stop: int
    ) -> None:
        cues, size, last = planes.shape[1], X.shape[1], stop - 1
        height = max(1, _CUE_BYTES // (depth * min(size, RUN)))
        for i in range(0, size, RUN):
            length, padded = min(RUN, size - i), min(RUN, planes.shape[2] - i)
            for first in range(0, cues, height):
                for k in range(start, stop, ROWS):
                    k1, k2, k3 = min(k + 1, last), min(k + 2, last), min(k + 3, last)
                    rows = X[k, i:], X[k1, i:], X[k2, i:], X[k3, i:]
                    # Loads that straddle cache lines are slow, and so is a part of a vector.
                    # `copies` is `room`, read-only.
                    if cues >= _CUES_FOR_A_COPY or length < padded:
                        for row in range(ROWS):
                            source, target = rows[row], room[row]
                            for e in range(length):
                                target[e] = source[e]
                            target[length:padded] = 0
                        rows = copies[0], copies[1], copies[2], copies[3]
                    for cue in range(first, min(first + height, cues)):
                        found = sums(rows, planes_at(planes, cue, i), padded)
                        for row in range(min(ROWS, stop - k)):
                            for term in range(count):
                                out[term, cue, k + row] += found[row * count + term]

    return byte_sums


def byte_sums(sums: Callable[..., Any], patterns: Array, *planes: Array) -> Array:
    """Return one of the sums of `vectors` as a `(terms, cues, patterns)` array of floats.

    Each plane has a row of bytes for each cue.
    """
    count = 3 if sums is vectors.moments else 1
    # Zeros add nothing to any sum, and fill each row to whole vectors.
    cues, size = planes[0].shape
    shape = len(planes), cues, size + -size % LANES
    stacked = aligned(math.prod(shape), patterns.dtype).reshape(shape)
    stacked[..., size:] = 0
    np.stack(planes, out=stacked[..., :size])
    kernel, rows = _byte_loop(sums, count, len(planes)), np.ascontiguousarray(patterns)
    out = np.zeros((count, stacked.shape[1], len(rows)))

    def work(start: int, stop: int) -> None:
        room = aligned(ROWS * RUN, rows.dtype).reshape(ROWS, RUN)
        span = start * ROWS, min(stop * ROWS, len(rows))
        run_kernel(kernel, out, room, room, stacked, rows, *span, outputs=2)

    # A step on bytes is worth a fraction of one on floats.
    for_blocks(work, -(-len(rows) // ROWS), stacked.size * count / 2)
    return out


def within(cues: Array, reach: Array | int) -> tuple[Array, Array]:
    """Return the least and the greatest byte within `reach` of each byte of the cues."""
    return cues - np.minimum(cues, reach), cues + np.minimum(~cues, reach)


class Term(NamedTuple):
    """What one element adds to a distance.

    Attributes:
        of_error: The term as a function of the absolute error, on any numbers.
        on_bytes: The same as a sum of `vectors`, with each error cut off at `reach`.
    """

    of_error: Callable[[Scalar], Scalar]
    on_bytes: Callable[..., Any]
    reach: int = 255


def _itself(error: Scalar) -> Scalar:
    return error


def _square(error: Scalar) -> Scalar:
    return error * error


def _one(error: Scalar) -> Scalar:
    return 1.0


ABSOLUTE = Term(_itself, vectors.clipped_absolute)
SQUARED = Term(_square, vectors.clipped_squared)
UNEQUAL = Term(_one, vectors.clipped_absolute, reach=1)


@cache
def _plain_loop(of_error: Callable[[Scalar], Scalar]) -> Kernel:
    def plain_sums(
        out: Array, lanes: Array, cues: Array, known: Array, X: Array, start: int, stop: int
    ) -> None:
        for k in range(start, stop):
            for cue in range(len(cues)):
                lanes[:] = 0.0
                for i in range(0, X.shape[1], LANES):
                    x, q, seen = X[k, i : i + LANES], cues[cue, i:], known[cue % len(known), i:]
                    for j in range(x.size):
                        # Equal infinities are no distance apart.
                        term = of_error(abs(np.float64(x[j]) - np.float64(q[j])))
                        lanes[j] += term if seen[j] & (x[j] != q[j]) else 0.0
                for j in range(min(LANES, X.shape[1])):
                    out[cue, k] += lanes[j]

    return plain_sums


def distances(term: Term, cues: Array, patterns: Array, known: Mask | None = None) -> Array:
    """Return the sum of a term over the known elements, for each cue and each pattern, as floats.

    Cues and patterns are rows of one dtype, and are taken as the numbers that they are.
    """
    if patterns.dtype == bool:
        cues, patterns = cues.view(np.uint8), patterns.view(np.uint8)
    if patterns.dtype == np.uint8:
        if term is ABSOLUTE and known is None:
            return np.asarray(byte_sums(vectors.absolute, patterns, cues)[0])
        reach = term.reach if known is None else known * np.uint8(term.reach)
        return np.asarray(byte_sums(term.on_bytes, patterns, cues, *within(cues, reach))[0])
    kernel, out = _plain_loop(term.of_error), np.zeros((len(cues), len(patterns)))
    seen = np.ones((1, patterns.shape[1]), bool) if known is None else known
    operands = [np.ascontiguousarray(rows) for rows in (cues, seen, patterns)]
    for_blocks(
        lambda *span: run_kernel(kernel, out, np.empty(LANES), *operands, *span, outputs=2),
        len(patterns),
        cues.size,
    )
    return out
