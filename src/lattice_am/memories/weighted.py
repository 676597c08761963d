"""Memories that recall by θ ∨ W ∘ x, and their weights as users see them."""

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import DTypeLike

from lattice_am.algebra import Adjunction
from lattice_am.arrays import Array, DType, Mask
from lattice_am.io.resources import format_bytes, require_memory
from lattice_am.memories.base import Memory
from lattice_am.rules.algebraic import AlgebraicRule
from lattice_am.rules.base import Rule
from lattice_am.rules.batch import Batch
from lattice_am.rules.components import ComponentsRule
from lattice_am.weights import Weights

if TYPE_CHECKING:
    from scipy import sparse

_EXPORTED_ENTRY_BYTES = 48


class WeightedRule(AlgebraicRule):
    """A rule whose `record` sets a matrix `W` and a vector `threshold`, as codes."""

    W: Weights
    threshold: Array
    pairs_cues = False

    def step(self, states: Array, known: Mask | None) -> Array:
        """Return θ ∨ W ∘ x."""
        return self.engine.lattice.join(self.threshold, self.W @ states)

    @property
    def adjunction(self) -> Adjunction:
        """All of recall but θ, and its erosion, on rows of codes."""
        once = self.W.adjunction
        if not self.iterates:
            return once
        dilate, erode = (partial(self._repeated, step) for step in (once.dilate, once.erode))
        return replace(once, dilate=dilate, erode=erode)

    def _repeated(self, step: Callable[[Array], Array], states: Array) -> Array:
        # Around a cycle of weights, an erosion in floats can lose an ulp for ever.
        creeps = states.dtype.kind == "f" and (self.engine.slack or self.data.encoding.span)
        changed = partial(Rule.changed, self) if creeps else self.changed
        states, moving = states.copy(), np.arange(len(states))
        for _ in range(self.step_limit):
            before = states[moving]
            states[moving] = after = step(before)
            if not len(moving := moving[changed(before, after)]):
                break
        return states

    @property
    def nbytes(self) -> int:
        return self.W.nbytes + self.threshold.nbytes

    @property
    def reads_patterns(self) -> bool:
        """The patterns give the weights that are not held, and mend the rounding of floats."""
        return self.W.nbytes < self.W.connections or self.threshold.dtype.kind == "f"

    def shown_dtype(self) -> tuple[DType, DType]:
        """Return the dtype in which weights are shown by default, and that of their sources."""
        encoding = self.algebra.lattice.encoding
        stored = encoding.common_dtype(*(array.dtype for array in self.sources))
        return encoding.weight_dtype(stored), stored


def _adjoint_map(rule: WeightedRule, erodes: bool, given: Any) -> Any:
    """Apply one map of a rule's adjunction to values as users write them."""
    data = rule.data.reversed() if erodes else rule.data

    def results(values: Array, known: Mask | None) -> Array:
        own = rule.for_engine(rule.algebra.engine(values, *rule.sources))
        if erodes:
            own = copy.copy(own)
            own.W = own.W.direct
        # An erosion is a dilation of the opposite lattice, and is rounded and masked as one.
        pair, engine = own.adjunction.dual if erodes else own.adjunction, own.engine
        codes = engine.encode(own.rows(values, data.shape))
        if known is not None:
            least = engine.top if erodes else engine.bottom
            codes = engine.lattice.encoding.where(own.rows(known, data.shape), codes, least)
        dtype = data.lattice.encoding.common_dtype(values.dtype, rule.shown_dtype()[1])
        if data.encoding.span and dtype.kind != "f":
            found = engine.levels_towards(pair.dilate(codes), dtype, pair.target.top)
        else:
            found = engine.decode(pair.dilate(codes), dtype)
        return own.unrows(found, data.target_shape)

    batch = Batch(data, given, None)
    return batch.write(batch.map(results, data.target_encoding.concatenate))


class WeightedMemory(Memory):
    """A memory that has weights."""

    takes_targets = True

    @property
    def _weighted(self) -> WeightedRule:
        rule: Any = self.rule_
        return cast(WeightedRule, rule.whole if isinstance(rule, ComponentsRule) else rule)

    @property
    def adjunction(self) -> Adjunction:
        r"""Recall's dilation δ, with its adjoint erosion ε, and so an opening and a closing.

        Recall is θ ∨ δ(x), where δ(x) is W ∘ x, repeated if the memory iterates. ε(y) is the
        greatest cue whose dilation lies below y. Both take one pattern or a batch. On gray levels δ
        rounds up and ε down, so that δ(x) ≤ y exactly when x ≤ ε(y).

        Examples:
            >>> from lattice_am import MorphologicalMemory
            >>> pair = MorphologicalMemory().fit([[0.0, 5.0], [2.0, 3.0]]).adjunction
            >>> pair.dilate([0.0, 9.0]), pair.erode([0.0, 9.0])
            (array([4., 9.]), array([0., 5.]))
        """
        dilate, erode = (partial(_adjoint_map, self._weighted, erodes) for erodes in (False, True))
        return Adjunction(dilate, erode, self.lattice, self.lattice)

    def _exporter(self, dtype: DTypeLike | None) -> tuple[WeightedRule, DType, Array, Array]:
        """Return the rule to show, its dtype, and the places in C order of outputs and inputs."""
        own = self._weighted
        wanted, stored = own.shown_dtype()
        wanted = wanted if dtype is None else np.dtype(dtype)
        engine = own.algebra.engine(*own.sources, np.zeros(0, wanted))
        is_exact = own.algebra.lattice.encoding.holds_exactly(wanted, engine.bottom.dtype, stored)
        if dtype is not None and not is_exact:
            raise ValueError(
                f"the weights of {own.algebra!r} for {stored} patterns are not exact in {wanted}; "
                "leave dtype out"
            )
        inputs = own.rows(np.arange(own.data.size).reshape(1, *own.data.shape))[0]
        is_square = own.data.target_shape == own.data.shape
        return (
            own.for_engine(engine),
            wanted,
            inputs if is_square else np.arange(len(own.threshold)),
            inputs,
        )

    def weights(self, dtype: DTypeLike | None = None) -> Array:
        """Make the matrix of weights, which recall itself may never form.

        Args:
            dtype: By default a t-norm's weights are float64. `np.uint8` gives exact levels.

        Returns:
            A new `(outputs, inputs)` array, with elements counted in C order. Weights that the
            topology leaves out are the bottom of the lattice.

        Raises:
            TooLargeError: If the matrix would not fit in memory.

        Examples:
            >>> from lattice_am import ImplicativeMemory
            >>> ImplicativeMemory().fit([[0.25, 0.5], [0.5, 1.0]]).weights()
            array([[1. , 0.5],
                   [1. , 1. ]])
        """
        rule, dtype, outputs, inputs = self._exporter(dtype)
        require_memory(
            len(outputs) * len(inputs) * (rule.engine.bottom.nbytes + dtype.itemsize),
            f"the {len(outputs):,} × {len(inputs):,} matrix of weights",
            "recall does not need it, and a sparse memory has sparse_weights()",
        )
        matrix = rule.engine.bottoms((len(outputs), len(inputs)))
        for rows, columns, weights in rule.W.entries():
            matrix[outputs[rows], inputs[columns]] = weights
        return rule.engine.decode(matrix, dtype)

    def sparse_weights(self, dtype: DTypeLike | None = None) -> "sparse.csr_array[Any]":
        """List the weights that the topology keeps.

        Args:
            dtype: As for `weights`.

        Returns:
            A SciPy array. An absent entry stands for the bottom of the lattice, which for max-plus
            is −∞ and not 0.
        """
        from scipy import sparse

        if self.lattice.element_shape:
            raise ValueError("a SciPy array holds numbers only, and these weights are arrays")
        count = self._weighted.W.connections
        require_memory(
            count * _EXPORTED_ENTRY_BYTES, f"{count:,} listed weights", "use a sparser topology"
        )
        rule, dtype, outputs, inputs = self._exporter(dtype)
        pieces = [np.broadcast_arrays(*entries) for entries in rule.W.entries()]
        rows, columns, weights = (
            np.concatenate(part, axis=None) for part in zip(*pieces, strict=True)
        )
        return sparse.csr_array(
            (rule.engine.decode(weights, dtype), (outputs[rows], inputs[columns])),
            shape=(len(outputs), len(inputs)),
        )

    def describe(self) -> dict[str, str]:
        facts = super().describe()
        if self._fitted and isinstance(self._weighted, WeightedRule):
            facts["connections"] = f"{self._weighted.W.connections:,} ({100 * self.density:.3g}%)"
            facts["weights, indices and threshold"] = format_bytes(self.nbytes)
        return facts

    @property
    def threshold_(self) -> Array:
        """θ, as a vector in the dtype of `weights()`; all bottom if the memory has none."""
        rule = self._weighted
        values = rule.engine.decode(rule.threshold, rule.shown_dtype()[0])
        return rule.unrows(values[None]).reshape(values.shape).copy()

    @property
    def density(self) -> float:
        """The share of all possible weights that the topology keeps."""
        rule = self._weighted
        return rule.W.connections / math.prod(rule.data.shape + rule.data.target_shape)
