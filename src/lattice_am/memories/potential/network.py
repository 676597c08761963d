"""The paper's network, ẋ = F(x) + W G(x) + H, with dynamic self-synapses."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from lattice_am.algebra.lattice import as_numbers
from lattice_am.algebra.unit_interval import INTERVAL
from lattice_am.arrays import Array, Shape
from lattice_am.errors import ConvergenceError
from lattice_am.memories.patterns import read_cues
from lattice_am.memories.potential.field import Field

# The flow closes its distance as exp(−η t), so this leaves 1e-13 of it.
_TIME_CONSTANTS = 30.0
_ACCURACY = 1e-9
_ARRIVED = 1e-6
_BISECTIONS = 60


@dataclass(frozen=True)
class Trajectory:
    """The network's course in continuous time.

    Attributes:
        times: When the states were taken.
        states: The states, as float64.
        synapses: The diagonal of W at each state; it has no other entries.
        energy: U at each state.
        index: The stored pattern that the last state is within 1e-6 of, or `None`.
    """

    times: Array
    states: Array
    synapses: Array
    energy: Array
    index: int | None


@dataclass(frozen=True)
class Network:
    """A recurrent network whose synapses w_ii = (η (m_i − x_i) − f_i − h_i) / g_i descend U.

    `PotentialFieldMemory.network` makes one.
    """

    field: Field
    shape: Shape
    f: Callable[[Array], Any]
    g: Callable[[Array], Any]
    h: Any
    rate: float

    def __post_init__(self) -> None:
        if not 0 < self.rate < math.inf:
            raise ValueError(f"rate must be a positive number; got {self.rate}")
        self._finite(self.h, "h")

    def _finite(self, values: Any, name: str) -> Array:
        array = np.broadcast_to(as_numbers(values, name), self.shape).astype(np.float64)
        if not np.isfinite(array).all():
            raise ValueError(f"{name} must be finite")
        return array

    def _activation(self, x: Array) -> Array:
        g = self._finite(self.g(x), "g")
        if (g == 0).any():
            raise _zero_activation(x[g == 0][0])
        return g

    def _start(self, state: Any, known: Any) -> tuple[Field, Array]:
        cues = read_cues(INTERVAL, self.shape, state, known)
        if cues.is_batch:
            raise ValueError("the network takes one state at a time")
        field = self.field.over(None if cues.known is None else cues.known.ravel())
        return field, field.as_state(cues.values[0])

    def _terms(self, field: Field, x: Array) -> tuple[Array, Array, Array]:
        """Return F(x) + H, the diagonal of W, and G(x)."""
        flat = x.flatten()
        flow = self.rate * (field.mean(flat, field.distances(flat)) - flat).reshape(self.shape)
        drive, g = self._finite(self.f(x), "f") + self.h, self._activation(x)
        return drive, (flow - drive) / g, g

    def synapses(self, state: Any, *, known: Any = None) -> Array:
        """Return the self-synapse w_ii of each element, at a state."""
        return self._terms(*self._start(state, known))[1]

    def integrate(
        self, cue: Any, *, duration: float | None = None, frames: int = 31, known: Any = None
    ) -> Trajectory:
        """Run the network from a cue, with SciPy's `solve_ivp`.

        Args:
            cue: The initial state.
            duration: How long to run; by default 30 / rate.
            frames: How many evenly spaced states to keep.
            known: As for `recall`.
        """
        from scipy.integrate import solve_ivp

        field, start = self._start(cue, known)
        end = _TIME_CONSTANTS / self.rate if duration is None else duration
        if not 0 < end < math.inf or frames < 2:
            raise ValueError("the duration must be positive, and there must be 2 frames or more")

        def velocity(_: float, flat: Array) -> Array:
            drive, w, g = self._terms(field, flat.reshape(self.shape))
            return np.ravel(drive + w * g)

        times = np.linspace(0, end, frames)
        solution = solve_ivp(
            velocity, (0, end), start.ravel(), t_eval=times, rtol=_ACCURACY, atol=_ACCURACY
        )
        if not solution.success:
            raise ConvergenceError(f"the network could not be integrated: {solution.message}")
        rows = np.clip(np.ascontiguousarray(solution.y.T), 0, 1)
        states = rows.reshape(frames, *self.shape)
        index = field.index(rows[-1], field.distances(rows[-1]), _ARRIVED)
        limit = [] if index is None else [field.as_state(field.patterns[index]).reshape(self.shape)]
        for before, after in pairwise([*states, *limit]):
            self._require_no_crossing(before, after)
        synapses = np.array([self._terms(field, state)[1] for state in states])
        energy = -np.exp([field.at(row).log_depth for row in rows])
        return Trajectory(times, states, synapses, energy, index)

    def _require_no_crossing(self, before: Array, after: Array) -> None:
        """Where g changes sign, tell a jump, which is allowed, from a passage through zero."""
        first, last = self._activation(before), self._activation(after)
        if not (changes := np.sign(first) != np.sign(last)).any():
            return
        for _ in range(_BISECTIONS):
            middle = (before + after) / 2
            same = np.sign(self._activation(middle)) == np.sign(first)
            before, after = np.where(same, middle, before), np.where(same, after, middle)
        least = np.minimum(np.abs(self._activation(before)), np.abs(self._activation(after)))
        if (vanishes := changes & (least < _ARRIVED * np.abs(first - last))).any():
            raise _zero_activation(before[vanishes][0])


def _zero_activation(x: float) -> ValueError:
    return ValueError(f"g reaches zero at x = {x:.6g}, where no synapse can act; g must be nonzero")
