"""The fixed points of matrices of two or three rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from lattice_am import relations
from lattice_am.algebra import Algebra
from lattice_am.arrays import Array
from lattice_am.encoding import labels
from lattice_am.plotting.common import add_legend, given_or_new, plain
from lattice_am.relations import kinds
from lattice_am.relations.axes import SQUARE
from lattice_am.relations.operands import FLOATS, read

# How many values of each element are tried, and the area of their marks, in a plane and in space.
_STEPS = {2: 301, 3: 21}
_MARK_AREAS = {2: 3, 3: 12}
_FINITE_MARK_AREA = 70
_ROOM = 1.3


def fixed_points(
    W: Any,
    algebra: Algebra | str,
    ax: Axes | None = None,
    *,
    patterns: Any = None,
    limits: tuple[float, float] | None = None,
) -> Axes:
    """Draw F(W), the vectors of two or three elements that W leaves as they are.

    Diamonds mark its generators. Under max-plus and min-plus a fixed point stays one if a constant
    is added, so three elements are drawn in a plane, less the first.

    Args:
        W: A matrix as `relations.fixed_point_generators` takes it; or several by name, as in
            `{"F(V)": V, "F(W)": W}`. Later sets are drawn darker and on top, so start large.
        algebra: An associative algebra on numbers, with a unit, or its spec.
        ax: Axes to draw on; for a picture in space, with `projection="3d"`.
        patterns: Vectors to mark with stars, as rows, such as the stored patterns.
        limits: The least and the greatest value shown, if the lattice has no finite bounds.

    Returns:
        The axes.

    Examples:
        >>> ax = fixed_points([[0.0, -1.0], [-2.0, 0.0]], "max-plus")  # the strip -1 ≤ z₀ − z₁ ≤ 2
        >>> points = ax.collections[0].get_offsets()
        >>> gaps = points[:, 0] - points[:, 1]
        >>> round(float(gaps.min()), 9), round(float(gaps.max()), 9)
        (-1.0, 2.0)
    """
    matrices = dict(W) if isinstance(W, Mapping) else {"F(W)": W}
    if not matrices or {np.shape(m) for m in matrices.values()} not in ({(2, 2)}, {(3, 3)}):
        shapes = [np.shape(matrix) for matrix in matrices.values()]
        raise ValueError(f"F(W) is drawn for 2 × 2 or for 3 × 3 matrices of numbers; got {shapes}")
    first = next(iter(matrices.values()))
    names = labels.axes_of(first)[:1]
    given = [labels.align(m, [*names, *names], "W") for m in matrices.values()]
    algebra = read(algebra, SQUARE, W=given[0]).algebra
    lattice, size = algebra.lattice, np.shape(first)[0]
    is_projected = size == 3 and kinds.adds(algebra)
    dimensions = size - is_projected

    def place(vectors: Any) -> Array:
        elements = lattice.encoding.read_operands(vectors=np.atleast_2d(vectors))[0][0]
        points = lattice.encoding.convert(elements, FLOATS)
        points = points[np.isfinite(points).all(axis=1)]
        return points[:, 1:] - points[:, :1] if is_projected else points

    spans = [np.asarray(relations.fixed_point_generators(m, algebra)) for m in given]
    generators = list(map(place, spans))
    stored = [] if patterns is None else [place(labels.align(patterns, names, "patterns"))]
    values = _values(algebra, limits, np.concatenate(generators + stored), _STEPS[dimensions])
    grid = np.stack(np.meshgrid(*[values] * dimensions)).reshape(dimensions, -1)
    grid = np.pad(grid, [(int(is_projected), 0), (0, 0)])

    is_new, ax = ax is None, given_or_new(ax, projection="3d" if dimensions == 3 else None)
    if (ax.name == "3d") != (dimensions == 3):
        raise ValueError(f"this picture has {dimensions} dimensions, and the axes given do not")
    marks: Any = ax
    # In space too, the order of drawing decides what is in front.
    marks.computed_zorder = False
    shades = colormaps["Blues"](np.linspace(0.75, 0.2, len(given))[::-1])
    is_finite, handles = lattice.elements() is not None, []
    for number, (rows, corners) in enumerate(zip(spans, generators, strict=True)):
        # The greatest fixed point below each point of the grid.
        below = relations.compose(
            rows.T, relations.greatest_solution(rows.T, grid, algebra), algebra
        )
        points = place(below.T)
        points = np.unique(points[((points >= values[0]) & (points <= values[-1])).all(1)], axis=0)
        # Where marks cover each other, later ones are smaller, so that all can be seen.
        area = _FINITE_MARK_AREA * (len(given) - number) if is_finite else _MARK_AREAS[dimensions]
        style = {"color": shades[number], "marker": "s" if dimensions == 2 else "o"}
        marks.scatter(*points.T, s=area, linewidths=0, rasterized=not is_finite, **style)
        style |= {"marker": "D", "edgecolors": "black"}
        handles.append(marks.scatter(*corners.T, s=40, zorder=3, clip_on=False, **style))
    for points in stored:
        style = {"color": "white", "marker": "*", "edgecolors": "black"}
        handles.append(marks.scatter(*points.T, s=140, zorder=4, clip_on=False, **style))
    titles = [plain(name) for name in names[0]] if names else [f"z[{i}]" for i in range(size)]
    titles = [f"{title} − {titles[0]}" for title in titles[1:]] if is_projected else titles
    margin = 0.5 if is_finite else 0
    for axis, title in zip("xyz", titles, strict=False):
        marks.set(**{f"{axis}label": title, f"{axis}lim": values[[0, -1]] + [-margin, margin]})
    marks.set_aspect("equal")
    legend = [*map(str, matrices), *["patterns"] * len(stored)]
    add_legend(ax, handles, legend, widen=is_new)
    return ax


def _values(algebra: Algebra, limits: tuple[float, float] | None, seen: Array, steps: int) -> Array:
    """Return the values to try for each element, in ascending order."""
    lattice = algebra.lattice
    if (elements := lattice.elements()) is not None:
        return np.unique(elements.astype(np.int64)[:: -(-len(elements) // steps)])
    low, high = sorted([lattice.bottom, lattice.top])
    reach = _ROOM * np.abs(seen).max(initial=0) or 1
    start, stop = limits or np.nan_to_num([low, high], neginf=-reach, posinf=reach)
    return np.linspace(start, stop, steps)
