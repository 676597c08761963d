"""Separations: each turns rows of scores s into weights, and the more sharply the greater β is."""

from collections.abc import Callable

import numpy as np

from lattice_am.arrays import Array


def greatest(scores: Array) -> Array:
    """Return the best score of each row, as a column."""
    if not np.isfinite(best := scores.max(axis=1, keepdims=True)).all():
        raise ValueError("a cue lies so far beyond the patterns that its scores overflow")
    return np.asarray(best)


def softmax(scores: Array, beta: Array | float) -> Array:
    """Return weights in proportion to exp(β s)."""
    z = beta * (scores - greatest(scores))
    return _shares(np.exp(z, out=z))


def sparsemax(scores: Array, beta: Array | float) -> Array:
    """Return the weights max(β s − τ, 0), where τ makes their sum 1."""
    z = beta * (scores - greatest(scores))
    # Were the j best the only ones with weight, τ would be this; the true τ is the greatest.
    thresholds = (np.sort(z)[:, ::-1].cumsum(axis=1) - 1) / np.arange(1, z.shape[1] + 1)
    return np.asarray(np.maximum(z - thresholds.max(axis=1, keepdims=True), 0))


def power(scores: Array, beta: Array | float) -> Array:
    """Return weights in proportion to max(s, 0)^β; or, if no score is positive, to (1 / |s|)^β."""
    best = greatest(scores)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(best > 0, np.maximum(scores, 0) / best, best / scores)
    return _shares(np.where(scores == best, 1, np.abs(ratios)) ** beta)


def _shares(weights: Array) -> Array:
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


#: The separations that mix the patterns.
MIXING: dict[str, Callable[[Array, Array | float], Array]] = {
    "softmax": softmax,
    "sparsemax": sparsemax,
    "power": power,
}
#: Those that pick the first of the best, or join all the best.
SELECTING = ("argmax", "join")
