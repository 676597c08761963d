"""The paper's network, ẋ = F(x) + W G(x) + H, with dynamic self-synapses."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lattice_am.arrays import Array, Shape, as_numbers
from lattice_am.errors import ConvergenceError
from lattice_am.memories.potential.base import Potential
from lattice_am.memories.potential.rule import FieldRule
from lattice_am.rules.batch import Batch
from lattice_am.rules.recall import start

# The flow closes its distance as exp(−η t), so this leaves 1e-13 of it.
_TIME_CONSTANTS = 30.0
_ACCURACY = 1e-9
_ARRIVED = 1e-6
_SAMPLES, _NARROWINGS, _VANISHED = 64, 64, 1e-9


@dataclass(frozen=True)
class Trajectory:
    """The network's course in continuous time.

    Attributes:
        times: When the states were taken.
        states: The states, as float64.
        synapses: The diagonal of W at each state; it has no other entries.
        energy: U at each state.
        log_depth: log(−U), which does not underflow.
        index: The stored pattern that the last state is within 1e-6 of, or `None`.
    """

    times: Array
    states: Array
    synapses: Array
    energy: Array
    log_depth: Array
    index: int | None


@dataclass(frozen=True)
class Network:
    """A recurrent network whose synapses w_ii = (η (m_i − x_i) − f_i − h_i) / g_i descend U.

    `PotentialFieldMemory.network` makes one, and describes its arguments.

    Examples:
        >>> from lattice_am import PotentialFieldMemory
        >>> network = PotentialFieldMemory().fit([[0.1, 0.9], [0.8, 0.2]]).network()
        >>> network.integrate([0.7, 0.3]).states[-1].round(6)
        array([0.8, 0.2])
    """

    rule: FieldRule
    f: Callable[[Array], Any]
    g: Callable[[Array], Any]
    h: Any
    rate: float

    def __post_init__(self) -> None:
        if not 0 < self.rate < math.inf:
            raise ValueError(f"rate must be a positive number; got {self.rate}")
        self._finite(self.h, "h")

    @property
    def shape(self) -> Shape:
        """The shape of a state."""
        return self.rule.data.shape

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

    def _start(self, state: Any, known: Any) -> tuple[Potential, Array]:
        if (batch := Batch(self.rule.data, state, known)).is_stack:
            raise ValueError("the network takes one state at a time")
        point = start(self.rule, batch.groups[0].cues, batch.known).states[0]
        return point.field, self.rule.encoding.from_unit(point.state).reshape(self.shape).copy()

    def _terms(self, field: Potential, x: Array) -> tuple[Array, Array, Array]:
        """Return F(x) + H, the diagonal of W, and G(x)."""
        encoding = self.rule.encoding
        unit = encoding.to_unit(x.flatten())
        mean = encoding.from_unit(field.mean(unit, field.distances(unit)))
        flow = self.rate * (mean.reshape(self.shape) - x)
        drive, g = self._finite(self.f(x), "f") + self.h, self._activation(x)
        return drive, (flow - drive) / g, g

    def synapses(self, state: Any, *, known: Any = None) -> Array:
        """Return the self-synapse w_ii of each element, in the shape of a pattern.

        Args:
            state: Where the network is.
            known: As for `recall`.
        """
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

        Returns:
            The states, with the synapses and the energy at each.
        """
        from scipy.integrate import solve_ivp

        field, start = self._start(cue, known)
        end = _TIME_CONSTANTS / self.rate if duration is None else duration
        if not 0 < end < math.inf or frames < 2:
            raise ValueError("the duration must be positive, and there must be 2 frames or more")

        def velocity(_: float, flat: Array) -> Array:
            drive, w, g = self._terms(field, flat.reshape(self.shape))
            return np.ravel(drive + w * g)

        times, encoding = np.linspace(0, end, frames), self.rule.encoding
        allowed = _ACCURACY * (encoding.bounds[1] - encoding.bounds[0])
        solution = solve_ivp(
            velocity, (0, end), start.ravel(), t_eval=times, rtol=_ACCURACY, atol=allowed
        )
        if not solution.success:
            raise ConvergenceError(f"the network could not be integrated: {solution.message}")
        # The flow never leaves the range of the cue and the patterns; only rounding does.
        low, high = np.minimum(start, encoding.bounds[0]), np.maximum(start, encoding.bounds[1])
        states = np.clip(np.ascontiguousarray(solution.y.T).reshape(frames, *self.shape), low, high)
        rows = encoding.to_unit(states.reshape(frames, -1))
        index = field.index(rows[-1], field.distances(rows[-1]), _ARRIVED)
        limit = [] if index is None else [encoding.as_floats(self.rule.data.patterns[index])]
        visited = np.array([*states, *limit])
        self._require_nonzero_between(visited.min(axis=0), visited.max(axis=0))
        synapses = np.array([self._terms(field, state)[1] for state in states])
        depths = np.array([field.at(row).log_depth for row in rows])
        return Trajectory(times, states, synapses, -np.exp(depths), depths, index)

    def _require_nonzero_between(self, low: Array, high: Array) -> None:
        """Search the range that each element has run through for a zero of g; a jump is none."""
        step = (high - low) / _SAMPLES
        before = self._activation(low)
        least, greatest, valley = np.abs(before), np.abs(before), low
        suspects = []
        for count in range(1, _SAMPLES + 1):
            x = np.minimum(high, low + count * step)
            g = self._activation(x)
            if (np.sign(g) != np.sign(before)).any():
                suspects.append(x - step / 2)
            valley, before = np.where(np.abs(g) < least, x, valley), g
            least, greatest = np.minimum(least, np.abs(g)), np.maximum(greatest, np.abs(g))
        for centre in (valley, *suspects):
            x = self._lowest(np.maximum(low, centre - step), np.minimum(high, centre + step))
            if (vanishes := np.abs(self._activation(x)) < _VANISHED * greatest).any():
                raise _zero_activation(x[vanishes][0])

    def _lowest(self, low: Array, high: Array) -> Array:
        """Return where |g| is least, element by element, by ternary search."""
        for _ in range(_NARROWINGS):
            left, right = (2 * low + high) / 3, (low + 2 * high) / 3
            falls = np.abs(self._activation(left)) > np.abs(self._activation(right))
            low, high = np.where(falls, left, low), np.where(falls, high, right)
        return low


def _zero_activation(x: float) -> ValueError:
    return ValueError(f"g reaches zero at x = {x:.6g}, where no synapse can act; g must be nonzero")
