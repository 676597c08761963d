"""The witnesses of matrices with few distinct values, whose terms tie too often to judge each.

Each pair of values is combined once, and the results are ranked. The *key* of a term is its rank
and then −k, in one integer, so the greatest key tells the witness. For a given k the keys of a row
depend on one value alone, and are looked up once for all the rows that have it.
"""

import numpy as np

from lattice_am.arrays import Array, Shape
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.compiled import aligned
from lattice_am.kernels.fold import WITNESS, Fold
from lattice_am.kernels.spans import SPAN
from lattice_am.kernels.threads import for_blocks, get_threads

_HEIGHT, _ROW_BYTES, _DEPTH = 1024, 1024, 8
_SLOT_BITS, _GOLDEN = 14, np.uint64(0x9E3779B97F4A7C15)


def _number(codes: Array, values: Array, slots: Array, bits: Array) -> None:
    """Number the distinct `bits` by a hash table, until `values` is full."""
    count = 0
    for i in range(bits.size):
        slot = np.uint16(bits[i] * _GOLDEN >> np.uint64(64 - _SLOT_BITS))
        while slots[slot] and values[slots[slot]] != bits[i]:
            slot = np.uint16(slot + 1)
        if not slots[slot]:
            slots[slot] = count = count + 1
            if count == values.size:
                return
            values[count] = bits[i]
        codes[i] = slots[slot] - 1


def _numbered(matrix: Array, sharers: int) -> tuple[Array, Array] | None:
    """Return the distinct values and each entry's number, if so many rows repay their lookups."""
    most, bits = min(256, 16 + sharers // 4), matrix.ravel().view(f"u{matrix.itemsize}")
    codes, values = np.empty(matrix.shape, np.uint8), np.zeros(1 + most, bits.dtype)
    slots = np.zeros(2**_SLOT_BITS + 1 + most, np.uint16)
    run_kernel(_number, codes.ravel(), values, slots, bits, outputs=3)
    return None if (count := slots.max()) > most else (values[1:][:count].view(matrix.dtype), codes)


def _raise(
    out: Array, rows: Array, keys: Array, places: Array, left: Array, right: Array, corner: Shape
) -> None:
    """Raise a tile by a span of terms, which starts at this `corner` of the right operand."""
    for k0 in range(corner[0], min(corner[0] + SPAN, len(right)), _DEPTH):
        for k in range(k0, k0 + _DEPTH):
            codes = right[k, corner[1] : corner[1] + out.shape[1]]
            for value in range(len(keys)):
                row, key = rows[k - k0, value], keys[value]
                for j in range(codes.size if places[value] == value else 0):
                    row[j] = key[codes[j]] - k
        for i in range(len(out)):
            best, n = out[i], left[i, k0:]
            a, b, c = rows[0, places[n[0]]], rows[1, places[n[1]]], rows[2, places[n[2]]]
            d, e, f = rows[3, places[n[3]]], rows[4, places[n[4]]], rows[5, places[n[5]]]
            g, h = rows[6, places[n[6]]], rows[7, places[n[7]]]
            for j in range(best.size):
                best[j] = max(best[j], a[j], b[j], c[j], d[j], e[j], f[j], g[j], h[j])


def ranked_witnesses(fold: Fold, left: Array, right: Array) -> Array | None:
    """Return `fold.witnesses` of two matrices of numbers, or `None` if they have many values."""
    height, width = len(left), right.shape[1]
    if not ((first := _numbered(left, height)) and (second := _numbered(right, width))):
        return None
    # A repeated term is no witness.
    more = 0, -len(right) % _DEPTH
    A, B = np.pad(first[1], [(0, 0), more], "edge"), np.pad(second[1], [more, (0, 0)], "edge")
    terms, found = fold.bounded(first[0][:, None], second[0]), np.empty((height, width), WITNESS)
    ranks = np.unique(-terms if (terms < fold.neutral).any() else terms, return_inverse=True)[1]
    keys = (ranks.reshape(terms.shape) + 1) * len(B) - 1
    keys, highest = keys.astype(np.min_scalar_type(keys.max() + 256)), keys.max(axis=1)
    run = min(_ROW_BYTES // keys.itemsize, 64 * -(-width // (64 * get_threads())))
    corners = [(i, j) for i in range(0, height, _HEIGHT) for j in range(0, width, run)]

    def work(start: int, stop: int) -> None:
        rows = aligned(_DEPTH * len(keys) * run, keys.dtype).reshape(_DEPTH, -1, run)
        for i, j in corners[start:stop]:
            part, codes = found[i : i + _HEIGHT, j : j + run], A[i : i + _HEIGHT]
            out = aligned(part.size, keys.dtype).reshape(part.shape)
            out[...] = 0
            for k in range(0, len(B), SPAN):
                # A value that can raise no entry gives way to the weakest, and is not looked up.
                if (is_live := highest - k > out.min()).any():
                    places = np.where(is_live, np.arange(len(keys)), highest.argmin())
                    run_kernel(_raise, out, rows, keys, places, codes, B, (k, j), outputs=2)
            part[...] = len(B) - 1 - out % len(B)

    for_blocks(work, len(corners), found.size * len(B) / len(corners))
    return found
