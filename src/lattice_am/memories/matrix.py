"""The rule of a matrix that the user gives, of which nothing is assumed."""

from typing import Any

from lattice_am.algebra import Lattice
from lattice_am.arrays import Array, DType, is_pandas
from lattice_am.encoding import labels
from lattice_am.memories.weighted import WeightedRule
from lattice_am.rules.patterns import TrainingSet
from lattice_am.weights import Dense


def read_weights(lattice: Lattice, W: Any, threshold: Any) -> tuple[dict[str, Array], Any]:
    """Return a matrix and its threshold as the arrays of a memory, with their labels."""
    from lattice_am.relations.containers import as_dense, as_frame

    W, axes = as_frame(W, lattice), {}
    if is_pandas(W) and W.ndim == 2:
        # A square matrix can be fed its own results only if both axes are in one order.
        W = labels.align(W, [W.index], "W") if set(W.index) == set(W.columns) else W
        axes = {"patterns": [W.columns], "targets": [W.index]}
        threshold = labels.align(threshold, [W.index], "the threshold")
    given = {"weights": as_dense(W, lattice, "weights"), "threshold": threshold}
    validate = lattice.encoding.read
    return {name: validate(v, name).copy() for name, v in given.items() if v is not None}, axes


class MatrixRule(WeightedRule):
    """Applies θ ∨ W ∘ x, where the rows of W take the place of patterns."""

    def __init__(self, data: TrainingSet) -> None:
        W, lattice = data.patterns, data.lattice
        if len(data.shape) != 1:
            raise ValueError(f"W must be a matrix of (outputs, inputs); got shape {W.shape}")
        self._given = [W]
        if (threshold := data.arrays.get("threshold")) is not None:
            # A threshold of levels is often dark, so it is two-valued only if the weights are.
            by_dtype = W.dtype != bool or threshold.size == 1
            self._given.append(
                lattice.encoding.fit(threshold[None], by_dtype=by_dtype).read(threshold)
            )
            if threshold.size not in (W[:, 0].size, W[0, 0].size):
                raise ValueError(
                    f"W has {len(W)} outputs, but the threshold has shape {threshold.shape}"
                )
        super().__init__(data)
        self.has_feedback = data.target_shape == data.shape

    @property
    def sources(self) -> list[Array]:
        return self._given

    def record(self, X: Array, Y: Array) -> None:
        engine = self.engine
        self.W, self.threshold = Dense(engine, X.swapaxes(0, 1)[None]), engine.bottoms(X.shape[:1])
        for values in self._given[1:]:
            self.threshold[...] = engine.encode(values).reshape(-1, *engine.bottom.shape)

    def snap(self, cues: Array) -> Array:
        # Floats may be read as levels, but weights are no values for a cue to stand for.
        return cues if self.data.patterns.dtype.kind == "f" else super().snap(cues)

    def result_dtype(self, cue: DType) -> DType:
        return self.algebra.lattice.encoding.common_dtype(cue, self.shown_dtype()[1])
