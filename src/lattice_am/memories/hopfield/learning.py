"""Three rules for the weights W of n units, from k patterns that are the rows of X.

Each W is Hermitian, and is a product of two thin matrices with its diagonal set to zero.
"""

from collections.abc import Callable

import numpy as np

from lattice_am.arrays import Array
from lattice_am.memories.span import orthonormal_basis


class Weights:
    """W = L Rᴴ without its diagonal, for L and R of n rows; the n × n matrix is never formed."""

    def __init__(self, left: Array, right: Array | None = None) -> None:
        self.left = np.ascontiguousarray(left)
        self.right = self.left if right is None else np.ascontiguousarray(right)
        self.diagonal = np.vecdot(self.right, self.left).real.copy()

    def overlaps(self, states: Array) -> Array:
        """Return Rᴴ q for each row q."""
        return np.asarray((states.conj() @ self.right).conj())

    def fields(self, states: Array) -> Array:
        """Return W q for each row q."""
        return np.asarray(self.overlaps(states) @ self.left.T - self.diagonal * states)

    def energy(self, states: Array) -> Array:
        """Return −½ qᴴ W q for each row q."""
        return np.asarray(-np.vecdot(states, self.fields(states)).real / 2)

    @property
    def nbytes(self) -> int:
        """The bytes that it holds."""
        right = self.right.nbytes * (self.right is not self.left)
        return int(self.left.nbytes + right + self.diagonal.nbytes)


def hebb(X: Array) -> Weights:
    """W = Σ_ξ x^ξ (x^ξ)ᴴ / n."""
    return Weights(X.T / np.sqrt(X.shape[1]))


def projection(X: Array) -> Weights:
    """W is the orthogonal projection on the span of the patterns."""
    return Weights(orthonormal_basis(X)[0].T)


def storkey(X: Array) -> Weights:
    """For each x in turn, with h = W x, W ← W + (x xᵀ − x hᵀ − h xᵀ + 2W) / n.

    That adds x uᵀ + u xᵀ to a multiple of W, for u = (x / 2 − h) / n; so two rows for each pattern
    hold W, until they would outnumber its own.
    """
    k, n = X.shape
    growth = 1 + 2 / n
    if 2 * k > n:
        W = np.zeros((n, n))
        for x in X:
            pair = np.array([x, (x / 2 - W @ x) / n])
            W *= growth
            W += pair.T @ pair[::-1]
            np.fill_diagonal(W, 0)
        return Weights(W, np.eye(n))
    # W is `scale` times the sum so far, which spares a pass over U for each pattern.
    U, diagonal, scale = np.empty_like(X), np.zeros(n), 1.0
    for i, x in enumerate(X):
        h = scale * ((U[:i] @ x) @ X[:i] + (X[:i] @ x) @ U[:i] - diagonal * x)
        scale *= growth
        U[i] = (x / 2 - h) / (n * scale)
        diagonal += 2 * x * U[i]
    return Weights(scale * np.hstack([X.T, U.T]), np.hstack([U.T, X.T]))


RULES: dict[str, Callable[[Array], Weights]] = {
    "projection": projection,
    "hebb": hebb,
    "storkey": storkey,
}
