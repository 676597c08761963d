"""The potential field, and a recall's way down it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lattice_am.arrays import Array
from lattice_am.memories import PotentialFieldMemory
from lattice_am.memories.potential import FieldTrace, Trajectory
from lattice_am.plotting.common import given_or_new


def energy_curve(trace: FieldTrace | Trajectory, ax: Axes | None = None) -> Axes:
    """Draw how the potential U falls during one recall.

    U is negative, and rounds to 0 far from every pattern, so −log(−U) is drawn in its place.

    Args:
        trace: What a `PotentialFieldMemory`'s `trace` returned, or its network's `integrate`.
        ax: The axes to draw on; by default those of a new figure.

    Returns:
        The axes.

    Examples:
        >>> memory = PotentialFieldMemory(penalty="quadratic").fit([[0.0, 0.5], [1.0, 0.5]])
        >>> heights = energy_curve(memory.trace([0.25, 0.5])).lines[0].get_ydata()
        >>> bool(heights[-1] < heights[0])
        True
    """
    ax = given_or_new(ax)
    is_continuous = isinstance(trace, Trajectory)
    when = getattr(trace, "times", np.arange(len(trace.states)))
    ax.plot(when, -trace.log_depth, marker="o")
    ax.set(xlabel="time" if is_continuous else "step", ylabel="−log(−U)")
    ax.locator_params(axis="x", integer=True)
    return ax


def potential_plane(
    memory: PotentialFieldMemory,
    through: Sequence[int] = (0, 1, 2),
    trace: Any = None,
    ax: Axes | None = None,
    *,
    resolution: int = 41,
) -> Axes:
    """Draw the potential over the plane through three stored patterns, as −log(−U).

    Args:
        memory: A fitted memory.
        through: The numbers of three stored patterns that are not in one line. Stars mark them.
        trace: A recall's `trace`, or a network's trajectory, to project onto the plane.
        ax: The axes to draw on; by default those of a new figure.
        resolution: At how many points along each side the potential is computed.

    Returns:
        The axes. A distance on them is the root-mean-square difference between two patterns.

    Examples:
        >>> memory = PotentialFieldMemory(penalty="quadratic").fit(np.eye(3) / 2)
        >>> [text.get_text() for text in potential_plane(memory, resolution=5).texts]
        ['0', '1', '2']
    """
    field = memory.field_
    origin, *others = field.as_state(field.patterns[list(through)])
    if len(others) != 2 or np.linalg.matrix_rank(others - origin) < 2:
        raise ValueError("through must number three stored patterns that are not in one line")
    # In these units a distance is a root-mean-square difference.
    basis = np.linalg.qr((others - origin).T)[0].T * np.sqrt(origin.size)

    def place(states: Sequence[Array]) -> Array:
        return np.array([basis @ (np.ravel(state) - origin) / origin.size for state in states])

    corners = place([origin, *others])
    states = [] if trace is None else list(trace.states)
    if isinstance(trace, FieldTrace) and memory.targets_ is not None:
        states.pop()
    path = place([field.as_state(memory.rule_.fractions(state)) for state in states]).reshape(-1, 2)
    points = np.vstack([corners, path])
    margin = 0.25 * np.ptp(points, axis=0).max()
    xs, ys = np.linspace(points.min(axis=0) - margin, points.max(axis=0) + margin, resolution).T
    heights = [[-field.at(origin + [x, y] @ basis).log_depth for x in xs] for y in ys]

    ax = given_or_new(ax)
    contours = ax.contourf(xs, ys, np.ma.masked_invalid(heights), 20, cmap="viridis")
    ax.figure.colorbar(contours, ax=ax, label="−log(−U)")
    ax.plot(*path.T, "o-", color="tab:orange", markersize=4)
    ax.plot(*corners.T, "*", color="white", markersize=11)
    for number, corner in zip(through, corners, strict=True):
        ax.annotate(str(number), corner, (7, 5), textcoords="offset points", color="white")
    ax.set(aspect="equal", xlabel="RMS difference", ylabel="RMS difference")
    return ax
