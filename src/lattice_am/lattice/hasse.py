"""Hasse diagrams in SVG: each element stands above those that it covers, joined to them by lines.

A notebook may show the picture on any background and tells it nothing of its theme. So each label
brings its own ground, and the lines are a grey that shows on both black and white.
"""

import html
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lattice_am.arrays import Array, Mask

#: Past either of these a lattice is drawn as its two ends and its size.
MOST_ELEMENTS, MOST_ROWS = 100, 24

_LONGEST_LABEL, _SWEEPS = 24, 4
# In pixels.
_LETTER, _BOX_HEIGHT, _GAP, _ROW = 8, 22, 14, 56
_LINE, _GROUND, _INK = "#808a96", "#eef2f7", "#16202b"


def diagram(order: Mask, labels: Sequence[str]) -> str:
    """Draw the lattice in which `order[a, b]` tells whether a ≤ b."""
    below = order & ~np.eye(len(order), dtype=bool)
    rank = np.zeros(len(order), int)
    for element in np.argsort(below.sum(axis=0), kind="stable"):
        rank[element] = rank[below[:, element]].max(initial=-1) + 1
    if rank.max() >= MOST_ROWS:
        return outline(labels[int(rank.argmin())], labels[int(rank.argmax())], len(order))
    ranks, paths = rank.tolist(), []
    for lower, upper in np.argwhere(below & ~(below @ below)):
        # A line takes a place of its own in each row that it crosses, and so misses the labels.
        crossed = range(rank[lower] + 1, rank[upper])
        paths.append([lower, *range(len(ranks), len(ranks) + len(crossed)), upper])
        ranks += crossed
    return _svg(labels, np.array(ranks), paths)


def outline(bottom: str, top: str, size: int) -> str:
    """Draw a lattice that is too large to show: its bottom, its top, and how much lies between."""
    labels = bottom, f"{size - 2:,} more", top
    return _svg(labels, np.arange(3), [[0, 1], [1, 2]], 'stroke-dasharray="2 4"')


def _across(ranks: Array, widths: Array, paths: list[list[int]]) -> Array:
    """Return each node's distance from the middle, near its neighbours' so that few lines cross."""
    links = np.zeros((len(ranks), len(ranks)), bool)
    for lower, upper in (step for path in paths for step in pairwise(path)):
        links[lower, upper] = True
    x, top = np.zeros(len(ranks)), ranks.max()
    sweep = [(r, links.T) for r in range(1, top)] + [(r, links) for r in range(top - 1, 0, -1)]
    for rank, neighbours in sweep * _SWEEPS:
        row = np.flatnonzero(ranks == rank)
        pull = neighbours[row] @ x / neighbours[row].sum(axis=1).clip(1)
        row = row[np.lexsort((x[row], pull))]
        room = np.maximum(widths[row], _BOX_HEIGHT) + _GAP
        x[row] = room.cumsum() - room / 2 - room.sum() / 2
    return x


def _fitted(label: str) -> tuple[str, int]:
    """Return a label as it is shown, and the width of its box."""
    text = "".join(letter if letter.isprintable() else " " for letter in label)
    text = text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
    cells = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
    return html.escape(text), _LETTER * cells + _GAP


def _svg(labels: Sequence[str], ranks: Array, paths: list[list[int]], style: str = "") -> str:
    texts, boxes = zip(*map(_fitted, labels), strict=True)
    widths = np.r_[boxes, np.zeros(len(ranks) - len(boxes))]
    x = _across(ranks, widths, paths)
    width = 2 * (abs(x) + widths / 2).max() + _GAP
    # Long rows stand further apart, or their lines would lie flat.
    step = max(_ROW, width // 10)
    x, y = x + width / 2, (ranks.max() - ranks) * step + _BOX_HEIGHT
    height = y.max() + _BOX_HEIGHT
    # A line slants only between rows, where it cannot pass behind a label.
    upright = [
        f"{u:g},{v + _BOX_HEIGHT / 2:g} {u:g},{v - _BOX_HEIGHT / 2:g}" for u, v in np.c_[x, y]
    ]
    lines = (" ".join(upright[node] for node in path) for path in paths)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
            f'viewBox="0 0 {width:g} {height:g}" role="img" aria-label="Hasse diagram" '
            'font-family="monospace" font-size="13" text-anchor="middle">',
            *(
                f'<polyline points="{line}" fill="none" stroke="{_LINE}" {style}/>'
                for line in lines
            ),
            *(
                f'<rect x="{x[i] - box / 2:g}" y="{y[i] - _BOX_HEIGHT / 2:g}" width="{box}" '
                f'height="{_BOX_HEIGHT}" rx="{_BOX_HEIGHT / 2:g}" fill="{_GROUND}" '
                f'stroke="{_LINE}"/><text x="{x[i]:g}" y="{y[i]:g}" dy="4.5" fill="{_INK}">{text}'
                "</text>"
                for i, (text, box) in enumerate(zip(texts, boxes, strict=True))
            ),
            "</svg>",
        ]
    )
