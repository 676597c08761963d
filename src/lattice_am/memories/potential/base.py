"""The potential U = −Σ_ξ κ(d_ξ / σ²), whatever its distance, and points in it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.encoding import full_scale
from lattice_am.memories.potential.kernel import Kernel

#: A state this near a stored pattern, in every element, is that pattern.
ROUNDING = 1e-11
#: A cue is cut off this far out, so that sums of fourth powers stay finite.
FARTHEST = 1e60
# No penalty is more than this many times the squared error.
_STEEPEST = 100
_RUN = 2**14


def log_sum_exp(logs: Array) -> float:
    """Return log Σ exp, keeping the small terms' digits: descent is judged by them."""
    first = logs.argmax()
    if logs[first] == -np.inf:
        return -np.inf
    return float(logs[first] + np.log1p(np.exp(np.delete(logs, first) - logs[first]).sum()))


@dataclass(frozen=True, eq=False)
class Point:
    """A state in a field. What the field is there is computed when it is first asked for.

    Attributes:
        values: The state, as floats or levels.
        index: The stored pattern that it is, if any.
        measured: Its distances, if they are known already.
    """

    field: "Potential"
    values: Array
    index: int | None
    measured: Array | None = None

    @cached_property
    def state(self) -> Array:
        """The state, as float64."""
        return self.field.as_state(self.values)

    @cached_property
    def distances(self) -> Array:
        """d_ξ."""
        return self.field.distances(self.state) if self.measured is None else self.measured

    @cached_property
    def log_depth(self) -> float:
        """log(−U)."""
        return log_sum_exp(self.field.kernel.log_value(self.distances / self.field.variance))


@dataclass(frozen=True)
class Potential(ABC):
    """U = −Σ_ξ κ(d_ξ / σ²), for some distance d and width σ.

    Attributes:
        patterns: One to a row, as floats or levels.
        known: The elements that distances are measured over, or `None` for all.
    """

    patterns: Array
    kernel: Kernel
    known: Mask | None

    @property
    @abstractmethod
    def penalty_name(self) -> str:
        """What its distance is called."""

    @property
    def confidence(self) -> float:
        """How sure it is that the cue is a copy of a pattern, if that was tested; else 0."""
        return 0.0

    @property
    @abstractmethod
    def variance(self) -> float:
        """σ²."""

    @abstractmethod
    def distances(self, state: Array) -> Array:
        """Return d_ξ."""

    @abstractmethod
    def at(self, values: Array) -> Point:
        """Return the point of a state, or of the stored pattern that it is within rounding of."""

    @abstractmethod
    def mean(self, state: Array, distances: Array) -> Array:
        """Return m, towards which the flow ẋ = η (m − x) runs; beyond every kernel, x itself."""

    @abstractmethod
    def step(self, point: Point) -> Point | None:
        """Return a lower point, or `None` at a resting place."""

    def as_state(self, rows: Array) -> Array:
        """Return floats or levels as the kernels read them, so that a pattern is at distance 0."""
        if rows.dtype == np.float64:
            return np.ascontiguousarray(rows)
        return np.asarray(rows * np.float64(1 / full_scale(rows.dtype)))

    def index(self, state: Array, distances: Array, tolerance: float = ROUNDING) -> int | None:
        """Return the nearest stored pattern that the state is within `tolerance` of, if any."""
        near = np.flatnonzero(distances <= distances.min() + _STEEPEST * tolerance**2)
        for index in near[np.argsort(distances[near], kind="stable")]:
            if self.is_within(state, self.patterns[index], tolerance):
                return int(index)
        return None

    def is_within(self, state: Array, other: Array, tolerance: float) -> bool:
        """Compare run by run, which stays in cache and stops at the first difference."""
        if state.dtype == other.dtype and state.dtype.kind != "f":
            return np.array_equal(state, other)
        runs = (slice(start, start + _RUN) for start in range(0, len(state), _RUN))
        errors = (self.as_state(other[run]) - self.as_state(state[run]) for run in runs)
        return all(np.abs(error).max() <= tolerance for error in errors)
