"""What every form of the weights can do, and the form that is only their definition."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from lattice_am.algebra import Adjunction
from lattice_am.arrays import Array
from lattice_am.engine import Engine
from lattice_am.kernels.fold import Fold

#: Output indices, input indices and the weights between them; the three broadcast together.
Entries: TypeAlias = tuple[Array, Array, Array]
#: The most weights that are listed in one piece.
WEIGHTS_AT_ONCE = 2**22
#: The most columns that are computed in one call of a kernel.
COLUMNS_AT_ONCE = 1024


def combinations(engine: Engine, rows: Array, columns: Array | None = None) -> Adjunction:
    """Pair λ ↦ ⋁_ξ λ_ξ ⊗ x^ξ with the greatest coefficients that fit: λ_ξ = ⋀_j x_j / x_j^ξ.

    Args:
        engine: What to compute with.
        rows: The x^ξ, as codes.
        columns: Their transpose, if a contiguous one is at hand.
    """
    columns = rows.swapaxes(0, 1) if columns is None else columns
    return Adjunction(
        lambda coefficients: engine.sup_product.matmul(coefficients, rows),
        lambda states: engine.inf_residual.matmul(states, columns),
        engine.lattice,
        engine.lattice,
    )


class Weights(ABC):
    """A matrix W, as codes of one engine.

    Attributes:
        connections: How many weights the topology keeps.
        size: How many outputs it has.
        nbytes: The size of the weights and indices that are held.
        rounded: A quicker form for 8-bit patterns, states and results, if there is one.
    """

    engine: Engine
    size: int
    connections: int
    nbytes: int
    rounded: "Weights | None" = None

    @abstractmethod
    def __matmul__(self, states: Array) -> Array:
        """Return W ∘ x for each row x."""

    @abstractmethod
    def erode(self, states: Array) -> Array:
        r"""Return the greatest x with W ∘ x ≤ y for each row y: x_j = ⋀_i w_ij \ y_i."""

    @property
    def adjunction(self) -> Adjunction:
        """W ∘ x and its erosion, on rows of codes."""
        return Adjunction(self.__matmul__, self.erode, self.engine.lattice, self.engine.lattice)

    @property
    def direct(self) -> "Weights":
        """The same weights in a form whose erosion is right to the last bits, and no estimate."""
        return self

    @property
    def in_coordinates(self) -> "tuple[Engine, Weights] | None":
        """Other codes for 8-bit levels, if a step is quicker in those, and the weights in them."""
        return None

    @property
    def left_residual(self) -> Fold:
        r"""The fold of w \ y, of which every erosion is made."""
        if (fold := self.engine.inf_left_residual) is None:
            raise ValueError("the algebra has no left residual, so its weights have no erosion")
        return fold

    @abstractmethod
    def entries(self) -> Iterator[Entries]:
        """List the weights that the topology keeps, in pieces."""

    def rise(self, states: Array, previous: Array) -> Array:
        """Return W ∘ x for each row x, given I ≤ W and W ∘ previous ≤ x."""
        return self @ states

    def dilate_from(self, group: Array, state: Array) -> Array:
        """Return W ∘ x for one state that counts as the bottom outside a group of elements."""
        partial = self.engine.bottoms((len(state),))
        partial[group] = state[group]
        return np.asarray((self @ partial[None])[0])

    def erode_from(self, group: Array, state: Array) -> Array:
        """Erode one state that counts as the top outside a group of elements."""
        partial = self.left_residual.empty((len(state),))
        partial[group] = state[group]
        return np.asarray(self.erode(partial[None])[0])

    def including(self, W: "Product", count: int) -> "Weights | None":
        """Return W in this form, if it helps that these are the weights of its first patterns."""
        return None


class Product(Weights):
    """The matrix whose w_ij folds `Y[ξ, i]` with `X[ξ, j]` over ξ, computed as it is needed.

    Any such matrix can list its entries. To be applied, its fold must be a meet.
    """

    nbytes = 0

    def __init__(self, engine: Engine, fold: Fold, Y: Array, X: Array) -> None:
        self.engine, self.fold, self.Y, self.X = engine, fold, Y, X
        self.size, self.connections = Y.shape[1], Y.shape[1] * X.shape[1]

    def block(self, span: slice) -> "Product":
        """Return the square on the diagonal that a run of elements spans."""
        X = self.X[:, span].copy()
        return Product(self.engine, self.fold, X if self.Y is self.X else self.Y[:, span].copy(), X)

    def since(self, count: int) -> "Product":
        """Return the weights of all but the first `count` patterns."""
        X = self.X[count:]
        return Product(self.engine, self.fold, X if self.Y is self.X else self.Y[count:], X)

    def at(self, outputs: Array, inputs: Array) -> Array:
        """Return w_ij for each pair of an output i and an input j."""
        terms = self.fold.bounded(self.Y.take(outputs, axis=1), self.X.take(inputs, axis=1))
        return self.fold.reduce(terms)

    def join_columns(self, z: Array, Y: Array, X: Array, cue: Array) -> None:
        """Join W[:, j] ⊗ x_j into z, for the rows that Y holds and the columns that X does."""
        for start in range(0, len(cue), COLUMNS_AT_ONCE):
            part = slice(start, start + COLUMNS_AT_ONCE)
            columns = X[:, part].swapaxes(0, 1)
            self.engine.sup_product.through(z, self.fold.flipped(), columns, Y, cue[part])

    def __matmul__(self, states: Array) -> Array:
        results = self.engine.bottoms((len(states), self.size))
        for out, cue in zip(results, states, strict=True):
            self.join_columns(out, self.Y, self.X, cue)
        return results

    def dilate_from(self, group: Array, state: Array) -> Array:
        result = self.engine.bottoms((self.size,))
        self.join_columns(result, self.Y, self.X.take(group, axis=1), state[group])
        return result

    def erode_from(self, group: Array, state: Array) -> Array:
        result = self.left_residual.empty(self.X.shape[1:2])
        for start in range(0, len(group), COLUMNS_AT_ONCE):
            part = group[start : start + COLUMNS_AT_ONCE]
            outputs = self.Y.take(part, axis=1).swapaxes(0, 1)
            self.left_residual.through(result, self.fold, outputs, self.X, state[part])
        return result

    def erode(self, states: Array) -> Array:
        results = self.left_residual.empty((len(states), self.X.shape[1]))
        for out, state in zip(results, states, strict=True):
            out[...] = self._eroded(state)
        return results

    def _eroded(self, state: Array) -> Array:
        return self.erode_from(np.arange(self.size), state)

    def entries(self) -> Iterator[Entries]:
        height = max(1, WEIGHTS_AT_ONCE // self.X.shape[1])
        for start in range(0, self.size, height):
            rows = self.Y[:, start : start + height].swapaxes(0, 1)
            numbers = start + np.arange(len(rows))
            yield numbers[:, None], np.arange(self.X.shape[1]), self.fold.matmul(rows, self.X)
