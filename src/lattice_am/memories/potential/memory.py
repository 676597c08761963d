"""The potential-field memory and its parameters."""

import math
import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from lattice_am import tnorms
from lattice_am.algebra.screen import screen
from lattice_am.arrays import Array, Mask
from lattice_am.memories.base import Memory
from lattice_am.memories.parameters import choose
from lattice_am.memories.potential import maps
from lattice_am.memories.potential.field import PENALTIES, Field
from lattice_am.memories.potential.kernel import kernel_of
from lattice_am.memories.potential.levels import DISTANCES
from lattice_am.memories.potential.network import Network
from lattice_am.memories.potential.rule import FieldRule, FieldTrace
from lattice_am.rules.batch import Batch
from lattice_am.rules.patterns import TrainingSet
from lattice_am.rules.recall import start

_PENALTY_NAMES = dict.fromkeys(["auto", *PENALTIES, *DISTANCES])


class PotentialFieldMemory(Memory):
    """Recalls by descending a potential whose minima are the stored patterns.

    It restores a whole stored pattern, of any finite numbers, from damage of unknown kind. `recall`
    emits `RecallWarning` if the cue is no copy of any, or if it ends anywhere but on one. With
    `penalty="quadratic"` it is the paper's saliency-driven autoassociative memory (SD-AAM); with
    `saliency=None` too, the uniform one (U-AAM); and with targets, SD-AAM-HAM.

    Args:
        tnorm: An Archimedean t-norm. The kernel is the pseudo-inverse of its additive generator.
        saliency: A method of `imaging.saliency`, a function from a pattern to its map, or `None`
            for uniform weights. `"auto"` is `"barrier"` for images, and uniform for anything else.
        penalty: `"auto"` chooses a distance for each cue. `"quadratic"` and `"robust"` weigh the
            errors by saliency. `"match"`, `"truncated"`, `"correlation"`,
            `"weighted-correlation"` and `"edges"` are the others that `"auto"` chooses from.
        width: The width σ of the well around each pattern. `"auto"` makes each stored pattern a
            fixed point. `"least"` always takes it from the two nearest of all k patterns, in time
            of order k². With that or a number, or with a nilpotent t-norm, `penalty="auto"` means
            `"quadratic"`. For patterns outside [0, 1] it is a share of their range.
        align: Whether to search for a shift, a turn and a zoom when an image matches no pattern as
            it is. The penalties `"quadratic"` and `"robust"` never search.

    Examples:
        >>> memory = PotentialFieldMemory().fit([[0.1, 0.9, 0.5], [0.8, 0.2, 0.4]])
        >>> memory.recall([0.3, 0.7, 0.9])
        array([0.1, 0.9, 0.5])
    """

    algebra_parameter = "tnorm"
    takes_targets = takes_reals = True
    given = ("patterns", "targets", "saliency_maps")
    incremental = ("saliency",)

    def __init__(
        self,
        tnorm: tnorms.TNorm | str = "product",
        *,
        saliency: str | Callable[[Array], Array] | None = "auto",
        penalty: str = "auto",
        width: float | Literal["auto", "least"] = "auto",
        align: bool = True,
    ) -> None:
        self.tnorm, self.saliency, self.penalty, self.width = tnorm, saliency, penalty, width
        self.align = align
        self.get_algebra()
        maps.require_method(saliency)
        choose("penalty", penalty, _PENALTY_NAMES)
        is_number = isinstance(width, numbers.Real) and 1e-100 < float(width) < 1e100
        if not is_number and str(width) not in ("auto", "least"):
            raise ValueError(f"width must be a positive number, 'auto' or 'least'; got {width!r}")

    def get_algebra(self) -> tnorms.TNorm:
        return tnorms.get(self.tnorm)

    def read_extras(self, patterns: Array, saliency_maps: Any = None) -> dict[str, Array]:
        """Take `fit(X, saliency_maps=...)`: your own map for each pattern, in place of `saliency`.

        Args:
            patterns: The patterns of the same call.
            saliency_maps: Numbers that are not negative, on any scale. Each map has the shape of
                a pattern, with or without its channels.

        Returns:
            The maps, each scaled to a peak of 1.
        """
        if saliency_maps is None:
            return {}
        return {"saliency_maps": maps.read(saliency_maps, patterns)}

    def learn(self, data: TrainingSet) -> FieldRule:
        screen(tnorm := self.get_algebra(), data.patterns)
        kernel = kernel_of(tnorm)
        penalty = choose("penalty", self.penalty, _PENALTY_NAMES)
        width = self.width if isinstance(self.width, str) else float(self.width)
        # A given width, and a kernel's bounded support, are lengths in one fixed distance.
        if penalty not in PENALTIES and (width != "auto" or kernel.support < math.inf):
            if penalty != "auto":
                raise ValueError(f"the penalty {penalty!r} needs a strict t-norm and width='auto'")
            penalty = "quadratic"
        return FieldRule(data, kernel, self.saliency, penalty, width, self.align)

    @property
    def saliency_(self) -> Array:
        """The weight of each element of each pattern; a pattern's weights sum to 1."""
        weights = self.field_.saliency.astype(np.float64)
        weights /= weights.sum(axis=1, keepdims=True)
        return weights.reshape(-1, *self.rule_.data.shape)

    @property
    def field_(self) -> Field:
        """The potential of a fixed penalty, by default the quadratic, over flat float64 states."""
        field: Field = self.rule_.field
        return field

    @property
    def width_(self) -> float:
        """σ of `field_`: as given, or from the two nearest patterns."""
        return math.sqrt(self.field_.variance)

    if TYPE_CHECKING:

        def trace(self, cue: Any, **options: Any) -> FieldTrace: ...

    def log_depth(self, states: Any, *, known: Any = None) -> Array:
        """Return log(−U), which unlike the potential U does not underflow far from the patterns.

        Args:
            states: One state, or a batch.
            known: True at the elements that count, as for `recall`.
        """
        batch = Batch(self.rule_.data, states, known)

        def of_group(cues: Array, known: Mask | None) -> Array:
            return np.array([point.log_depth for point in start(self.rule_, cues, known).states])

        depths = batch.map(of_group, at_once=self.rule_.cues_at_once)
        return depths if batch.is_stack else depths[0, ...]

    def energy(self, states: Any, *, known: Any = None) -> Array:
        """Return the potential U at one state, or at each of a batch.

        Unless the penalty is `"quadratic"` or `"robust"`, each state is taken as a cue, which has
        a field of its own. `trace(cue).energy` follows one field.

        Args:
            states: One state, or a batch.
            known: True at the elements that count, as for `recall`.

        Examples:
            >>> memory = PotentialFieldMemory(penalty="quadratic", width=1).fit([[0.5, 0.5]])
            >>> memory.energy([[0.5, 0.5], [1.0, 0.0]]).round(4)  # −exp(−mean squared error)
            array([-1.    , -0.7788])
        """
        return np.asarray(-np.exp(self.log_depth(states, known=known)))

    def network(
        self,
        f: Callable[[Array], Any] = np.negative,
        g: Callable[[Array], Any] = np.ones_like,
        h: Any = 0.0,
        *,
        rate: float = 1.0,
    ) -> Network:
        """Return the paper's network ẋ = F(x) + W G(x) + H, whose synapses make it descend U.

        Args:
            f: The gain, applied to an array of states.
            g: The activation, which may be discontinuous but must not be zero.
            h: The bias: a number, or an array of a pattern's shape.
            rate: The speed η of the flow ẋ = η (m − x) towards the weighted mean m of the patterns.
        """
        return Network(self.rule_, f, g, h, rate)
