"""The lattice memory: implicative learning over any algebra, on any topology.

M. E. Valle, "Sparsely connected autoassociative fuzzy implicative memories for the reconstruction
of large gray-scale images", defines it for t-norms. The equations are numbered as there.
"""

from functools import partial
from typing import Any, Literal, TypeAlias, cast

import numpy as np

from lattice_am import specs, tnorms
from lattice_am import topology as topologies
from lattice_am.algebra import Algebra
from lattice_am.algebra.compound import factors_of
from lattice_am.arrays import Array
from lattice_am.memories.implicative import LatticeRule
from lattice_am.memories.matrix import MatrixRule, read_weights
from lattice_am.memories.parameters import as_tnorm, require_flag
from lattice_am.memories.restoration import NOISES, Noise, restore_rows
from lattice_am.memories.weighted import WeightedMemory
from lattice_am.rules.base import Rule
from lattice_am.rules.components import ComponentsRule
from lattice_am.rules.patterns import TrainingSet
from lattice_am.rules.recall import Start, answer
from lattice_am.topology.base import Connections, Rows, Stored, Topology

Threshold: TypeAlias = bool | Literal["auto"]
# Whole numbers must stay exact in restoration through as many products as in this many steps.
_RESTORING_STEPS = 8


def _connect(topology: Topology, data: TrainingSet) -> Connections:
    """Choose the connections, and keep those that are listed among the arrays."""
    if data.target_shape != data.shape:
        raise ValueError(
            f"{topology!r} connects each element to itself, so targets must have the patterns' "
            f"shape {data.shape}, not {data.target_shape}; leave the topology out"
        )
    if "indices" in data.arrays:
        return Rows.checked(data.arrays["indptr"], data.arrays["indices"], data.size)
    stacks = data.patterns, data.patterns if data.targets is None else data.targets
    X, Y = (s.reshape(len(s), data.size, *data.lattice.element_shape) for s in stacks)
    algebra = data.algebra
    connections = topology.connect(Stored(data.encoding, X, Y, algebra, algebra.engine(X, Y)))
    if isinstance(connections, Rows):
        data.arrays.update(indptr=connections.indptr, indices=connections.indices)
    return connections


def _why_not_restorable(rule: Rule) -> str | None:
    algebra = rule.data.algebra
    if not isinstance(rule, LatticeRule | ComponentsRule):
        return "it was made from weights, or by a rule of its own"
    if rule.data.targets is not None:
        return "it is heteroassociative, so it has no fixed points"
    if not algebra.lattice.is_chain:
        return f"{algebra.lattice!r} is no chain, so some of its elements cannot be compared"
    if algebra.unit is None:
        return f"{algebra!r} has no unit, so stored patterns need not be fixed points"
    return None


class LatticeMemory(WeightedMemory):
    """The memory of any algebra: it records by the residual, and recalls by the product.

    The weights are w_ij = ⋀_ξ y_i^ξ / x_j^ξ, the threshold is θ_i = ⋀_ξ y_i^ξ, and a cue x gives
    θ ∨ W ∘ x. If the product has a left unit, it stores any number of patterns perfectly, and
    repairs cues that lie below them. A sparse memory iterates to its fixed point. A large fully
    connected one holds no matrix.

    Args:
        algebra: An `Algebra`, or a spec such as `"product"` or `"max-plus"`.
        topology: Which weights to keep; `None` keeps all.
        dual: Whether to use the dual algebra, which repairs cues that lie above a pattern.
        threshold: Whether to record θ. `"auto"` does for t-norms.

    Examples:
        >>> LatticeMemory("max-plus").fit([[0.0, 5.0], [2.0, 3.0]]).recall([-np.inf, 5.0])
        array([0., 5.])
    """

    algebra_parameter = "algebra"
    given = ("patterns", "targets", "weights", "threshold")

    def __init__(
        self,
        algebra: Algebra | str = "lukasiewicz",
        topology: Topology | str | None = None,
        *,
        dual: bool = False,
        threshold: Threshold = "auto",
    ) -> None:
        self.algebra = algebra
        self._configure(topology, dual, threshold)

    def _configure(self, topology: Topology | str | None, dual: bool, threshold: Threshold) -> None:
        self.topology, self.dual, self.threshold = topology, dual, threshold
        require_flag("dual", dual)
        self.working_algebra()
        topologies.get(topology)
        if not isinstance(threshold, bool | np.bool_) and str(threshold) != "auto":
            raise ValueError(f"threshold must be True, False or 'auto'; got {threshold!r}")

    def learn(self, data: TrainingSet) -> Rule:
        topology, threshold = topologies.get(self.topology), self.threshold
        if "patterns" in data.arrays:
            by_default = data.algebra.uses_threshold or isinstance(self, ImplicativeMemory)
            threshold = by_default if threshold == "auto" else bool(threshold)
            connections = None if topology is None else _connect(topology, data)
            learn = partial(LatticeRule, connections=connections, threshold=threshold)
            return ComponentsRule(data, learn) if factors_of(data.algebra) else learn(data)
        if topology is not None:
            raise ValueError("a memory made from weights takes no topology")
        return MatrixRule(data)

    @property
    def can_restore(self) -> bool:
        """Whether `restore` serves this fitted memory."""
        return _why_not_restorable(self.rule_) is None

    def restore(self, cues: Any, *, noise: Noise = "auto", known: Any = None) -> Array:
        """Return the fixed point nearest each cue, where `recall` gives the least one above it.

        It repairs noise that both brightens and darkens. A cue that is a fixed point comes back bit
        for bit, and the same cue always gives the same result.

        Args:
            cues: One cue or a batch, as for `recall`.
            noise: `"impulse"` changes few elements, by any amount. `"dense"` moves every element a
                little, and gives the Euclidean projection. `"auto"` tells the two apart from the
                cue, and does at least as well as `recall` on a darkened copy of a stored pattern.
            known: True where the cue is known, as for `recall`.

        Returns:
            A fixed point for each cue, in the shape and dtype that `recall` gives.

        Raises:
            ValueError: If the memory has targets or was made from weights, if its lattice is no
                chain, or if its algebra has no unit.

        Examples:
            >>> memory = ImplicativeMemory().fit([[0.25, 0.5, 0.75, 0.5], [0.5, 0.75, 1.0, 0.75]])
            >>> memory.recall([0.25, 1.0, 0.75, 0.5])
            array([0.75, 1.  , 1.  , 1.  ])
            >>> memory.restore([0.25, 1.0, 0.75, 0.5])
            array([0.25, 0.5 , 0.75, 0.5 ])
        """
        if not isinstance(noise, str) or noise not in NOISES:
            raise ValueError(f"noise must be 'auto', 'impulse' or 'dense'; got {noise!r}")
        if reason := _why_not_restorable(self.rule_):
            raise ValueError(f"restore cannot serve this memory: {reason}; use recall")

        def move(start: Start) -> Array:
            space = cast(LatticeRule, start.rule).fixed_points(start.dtype)
            return restore_rows(space, start.states, start.known, noise)

        results: Array = answer(self.rule_, cues, known, _RESTORING_STEPS, move)
        return results

    @staticmethod
    def from_weights(
        W: Any, algebra: Algebra | str, threshold: Any = None, *, dual: bool = False
    ) -> "LatticeMemory":
        """Make a memory of your own matrix, of which nothing is assumed.

        Args:
            W: The `(outputs, inputs)` matrix: an array, a frame or a SciPy sparse matrix.
            algebra: An `Algebra` or a spec.
            threshold: θ: a number, or one for each output.
            dual: Whether to use the dual algebra.

        Returns:
            A memory that applies θ ∨ W ∘ x once. Pass `steps=` to its `recall` to feed a square
            matrix its own results.

        Examples:
            >>> LatticeMemory.from_weights([[1.0, 0.5], [0.25, 1.0]], "product").recall([0.0, 1.0])
            array([0.5, 1. ])
        """
        memory = LatticeMemory(algebra, dual=dual)
        return memory.store(*read_weights(memory.lattice, W, threshold))


class ImplicativeMemory(LatticeMemory):
    """The lattice memory over a t-norm, for values in [0, 1] and the gray levels of images.

    It recalls every stored pattern exactly, and repairs cues that have only been darkened. The
    papers call it the autoassociative fuzzy implicative memory (AFIM); with targets, the
    implicative fuzzy associative memory (IFAM); and with a topology, the sparsely connected AFIM
    (SCAFIM).

    Args:
        tnorm: A t-norm, on [0, 1] or a finite chain, or a spec such as `"frank:2"`.
        topology: Which weights to keep; `None` keeps all.
        dual: Whether to use the t-conorm, which repairs salt noise in place of pepper noise.
        threshold: Whether to record θ; `"auto"` does.

    Examples:
        >>> memory = ImplicativeMemory("lukasiewicz").fit([[0.25, 0.5, 1.0], [0.5, 0.75, 0.25]])
        >>> memory.recall([0.25, 0.0, 1.0])
        array([0.25, 0.5 , 1.  ])
    """

    algebra_parameter = "tnorm"

    def __init__(
        self,
        tnorm: Algebra | str = "lukasiewicz",
        topology: Topology | str | None = None,
        *,
        dual: bool = False,
        threshold: Threshold = "auto",
    ) -> None:
        self.tnorm = tnorm
        self._configure(topology, dual, threshold)

    def get_algebra(self) -> Algebra:
        return as_tnorm(self.tnorm)

    def over(self, algebra: Algebra | str) -> Any:
        """Return an empty memory like this one; over what is no t-norm, a `LatticeMemory`.

        Args:
            algebra: An `Algebra` or a spec.
        """
        if type(self) is ImplicativeMemory and not isinstance(
            specs.get_algebra(algebra), tnorms.TNorm
        ):
            return LatticeMemory(algebra, self.topology, dual=self.dual, threshold=self.threshold)
        return super().over(algebra)


class MorphologicalMemory(LatticeMemory):
    """The lattice memory over max-plus: Ritter and Sussner's W, or with `dual` their M.

    Patterns are any numbers, with ±∞ among the floats. Integer results are exact, and come back in
    a signed type that is wide enough.

    Args:
        topology: Which weights to keep; `None` keeps all.
        dual: Whether to use min-plus, which repairs cues that lie above a pattern.

    Examples:
        >>> memory = MorphologicalMemory().fit(np.array([[10, 200, 30], [50, 60, 70]], np.uint8))
        >>> memory.recall(np.array([255, 200, 30], np.uint8))
        array([255, 265, 275], dtype=int16)
    """

    algebra = "max-plus"

    def __init__(self, topology: Topology | str | None = None, *, dual: bool = False) -> None:
        self._configure(topology, dual, threshold=False)
