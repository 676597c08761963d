"""Distances in L1 to short patterns that lie side by side.

A vector along one such pattern would mostly add up its own lanes.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.compiled import aligned
from lattice_am.kernels.threads import for_blocks
from lattice_am.kernels.vectors import ABREAST, WORD, abreast

#: Where some panels start and stop.
Span: TypeAlias = tuple[int, ...]

#: The longest rows: their sums of bytes fit 16 bits.
SHORT = 256
# How many patterns of floats lie side by side.
_WIDTH = 512
# So many words of patterns stay in the first-level cache while the cues go by.
_CACHED = 2**11


def _padded(rows: Array) -> Array:
    """Fill each row with zeros, to a multiple of the elements that one pass takes."""
    if not (more := -rows.shape[1] % WORD) and rows.flags.c_contiguous:
        return rows
    padded = np.zeros((len(rows), rows.shape[1] + more), rows.dtype)
    padded[:, : rows.shape[1]] = rows
    return padded


def _panels(groups: Array) -> Array:
    """Return a row for each group of patterns, with their first elements first."""
    panels = aligned(groups.size, groups.dtype).reshape(groups.mT.shape)
    panels[...] = groups.mT
    return panels.reshape(len(groups), -1)


def _share(work: Callable[[slice, Span], None], out: Array, panels: Array) -> None:
    """Call `work(cues, panels)` in threads, which share out whichever of the two are more."""
    count, whole = max(len(out), len(panels)), (0, len(panels))

    def block(*span: int) -> None:
        work(*((slice(*span), whole) if len(out) > len(panels) else (slice(None), span)))

    for_blocks(block, count, (len(out) * panels.nbytes / 16 + out.nbytes / 2) / count)


def _byte_sums(out: Array, cues: Array, panels: Array, span: Span) -> None:
    (start, stop), count, last = span, _CACHED // panels.shape[1], out.shape[1] - ABREAST
    for first in range(start, stop, count):
        for cue in range(len(cues)):
            for k in range(first, min(first + count, stop)):
                abreast(out[cue, min(k * ABREAST, last) :], panels[k], cues[cue])


class BytePanels:
    """Patterns of bytes, to which distances are exact."""

    def __init__(self, patterns: Array) -> None:
        self._count, self._width = len(patterns), max(len(patterns), ABREAST)
        # The last panel overlaps the one before, so that no row of distances needs padding.
        firsts = np.arange(0, self._width, ABREAST).clip(max=self._width - ABREAST)
        numbers = firsts[:, None] + np.arange(ABREAST).reshape(-1, 4).T.ravel()
        self._panels = _panels(_padded(patterns).view(np.uint64).take(numbers, axis=0, mode="clip"))

    def distances(self, cues: Array) -> Array:
        """Return a row for each cue."""
        out = np.empty((len(cues), self._width), np.uint16)
        words = _padded(cues).view(np.uint64)

        def work(rows: slice, span: Span) -> None:
            run_kernel(_byte_sums, out[rows], words[rows], self._panels, span)

        _share(work, out, self._panels)
        return out[:, : self._count]


def _float_sums(
    out: Array, room: Array, cues: Array, panels: Array, sums: Array, span: Span
) -> None:
    """Take Σ |x − q| as 2 Σ (x ∨ q) − Σ q − Σ x, which has fewer steps."""
    for k in range(*span):
        count = min(_WIDTH, out.shape[1] - k * _WIDTH)
        # Whole vectors leave nothing for the scalar loop.
        totals, own = room[: count + -count % ABREAST], sums[k * _WIDTH :]
        for cue in range(len(cues)):
            for j in range(totals.size):
                totals[j] = -own[j]
            for i in range(0, cues.shape[1], WORD):
                x, c = panels[k, i * _WIDTH :], cues[cue, i:]
                q = c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]
                of_cue = q[0] + q[1] + q[2] + q[3] + q[4] + q[5] + q[6] + q[7]
                for j in range(totals.size):
                    joined = max(x[j], q[0])
                    for e in range(1, WORD):
                        joined += max(x[e * _WIDTH + j], q[e])
                    totals[j] += joined + joined - of_cue
            row = out[cue, k * _WIDTH :]
            for j in range(count):
                row[j] = totals[j]


class FloatPanels:
    """Patterns of floats, to which distances are rounded in their dtype."""

    def __init__(self, patterns: Array) -> None:
        whole = np.pad(_padded(patterns), [(0, -len(patterns) % _WIDTH), (0, 0)])
        self._panels = _panels(whole.reshape(-1, _WIDTH, whole.shape[1]))
        self._count, self._sums = len(patterns), whole.sum(axis=1)

    def distances(self, cues: Array) -> Array:
        """Return a row for each cue."""
        out, padded = np.empty((len(cues), self._count), self._sums.dtype), _padded(cues)

        def work(rows: slice, span: Span) -> None:
            operands = aligned(_WIDTH, out.dtype), padded[rows], self._panels, self._sums, span
            run_kernel(_float_sums, out[rows], *operands, outputs=2)

        _share(work, out, self._panels)
        return out
