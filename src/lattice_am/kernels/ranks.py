"""The witnesses of matrices with few distinct values, whose terms tie too often to judge each.

Each pair of values is combined once, and the results are ranked. The *key* of a term is its rank
and then −k, in one integer, so the greatest key tells the witness. For a given k the keys of a row
depend on one value alone, and are looked up once for all the rows that have it.
"""

import numpy as np

from lattice_am.arrays import Array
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


def _four(rows: Array, places: Array, codes: Array, first: int) -> tuple[Array, ...]:
    last = codes.size - 1
    k0, k1, k2, k3 = (
        min(first, last),
        min(first + 1, last),
        min(first + 2, last),
        min(first + 3, last),
    )
    a, b, c, d = places[codes[k0]], places[codes[k1]], places[codes[k2]], places[codes[k3]]
    return rows[k0, a], rows[k1, b], rows[k2, c], rows[k3, d]


def _greatest(
    out: Array,
    rows: Array,
    keys: Array,
    places: Array,
    left: Array,
    right: Array,
    first: int,
    start: int,
) -> None:
    for k0 in range(first, min(first + SPAN, len(right)), _DEPTH):
        for k in range(k0, min(k0 + _DEPTH, len(right))):
            codes = right[k, start : start + out.shape[1]]
            for value in range(len(keys)):
                row, key = rows[k - k0, value], keys[value]
                for j in range(codes.size if places[value] == value else 0):
                    row[j] = key[codes[j]] - k
        for i in range(len(out)):
            best, codes = out[i], left[i, k0 : k0 + _DEPTH]
            (a, b, c, d), (e, f, g, h) = (
                _four(rows, places, codes, 0),
                _four(rows, places, codes, 4),
            )
            for j in range(best.size):
                best[j] = max(best[j], a[j], b[j], c[j], d[j], e[j], f[j], g[j], h[j])


def ranked_witnesses(fold: Fold, left: Array, right: Array) -> Array | None:
    """Return `fold.witnesses` of two matrices of numbers, or `None` if they have many values."""
    shape, depth = (len(left), right.shape[1]), len(right)
    if not ((first := _numbered(left, shape[0])) and (second := _numbered(right, shape[1]))):
        return None
    terms = fold.bounded(first[0][:, None], second[0])
    # The neutral element is the least or the greatest number.
    ranks = np.unique(-terms if (terms < fold.neutral).any() else terms, return_inverse=True)[1]
    keys = ranks.reshape(terms.shape) * depth + depth - 1
    keys, found = keys.astype(np.min_scalar_type(keys.max() + 256)), np.empty(shape, WITNESS)
    share = 64 * -(-shape[1] // (64 * get_threads()))
    highest, width = keys.max(axis=1), min(_ROW_BYTES // keys.itemsize, share)
    corners = [(i, j) for i in range(0, shape[0], _HEIGHT) for j in range(0, shape[1], width)]

    def work(start: int, stop: int) -> None:
        rows = aligned(_DEPTH * len(keys) * width, keys.dtype).reshape(_DEPTH, -1, width)
        for i, j in corners[start:stop]:
            part, codes = found[i : i + _HEIGHT, j : j + width], first[1][i : i + _HEIGHT]
            out = aligned(part.size, keys.dtype).reshape(part.shape)
            out[...] = 0
            for k in range(0, depth, SPAN):
                # A value that can raise no entry gives way to the weakest, and is not looked up.
                places = np.where(
                    is_live := highest - k > out.min(), np.arange(len(keys)), highest.argmin()
                )
                if is_live.any():
                    run_kernel(
                        _greatest, out, rows, keys, places, codes, second[1], k, j, outputs=2
                    )
            part[...] = depth - 1 - out % depth

    for_blocks(work, len(corners), found.size * depth / len(corners))
    return found
