"""Scalar arithmetic with control over the last bit."""

import math
from collections.abc import Callable

import numpy as np

from lattice_am.kernels.scalars import (
    Parameters,
    Scalar,
    from_ordinal,
    like,
    ordinal,
    product_error,
)

#: A first step with which `edge_search` bisects from the start.
BISECT = 2**62


def monus(a: Scalar, b: Scalar) -> Scalar:
    """Return max(0, a − b), which is one saturating instruction on levels."""
    return like(a, max(a, b) - b)


def below(a: Scalar) -> Scalar:
    """Return the float before a positive float."""
    return from_ordinal(a, ordinal(a) - 1)


def above(a: Scalar) -> Scalar:
    """Return the float after a float that is not negative."""
    return from_ordinal(a, ordinal(a) + 1)


def add_down(a: Scalar, b: Scalar) -> Scalar:
    """Return a + b rounded towards −∞, from the exact error of Knuth's two-sum."""
    total = a + b
    part = total - a
    overflowed = (total == math.inf) & (max(a, b) < math.inf)
    lowered = below(total) if total > 0 else -above(total)
    return lowered if ((a - (total - part)) + (b - part) < 0) | overflowed else total


def multiply_down(a: Scalar, b: Scalar) -> Scalar:
    """Return a·b rounded towards zero, for floats that are not negative."""
    product = a * b
    return below(product) if product_error(a, b, product) < 0 else product


def edge_search(
    holds: Callable[[Scalar, Scalar, Scalar, Parameters], bool],
) -> Callable[[Scalar, Scalar, Scalar, Parameters, int], Scalar]:
    """Make a search for the float nearest a failed guess at which `holds(z, a, b, p)`.

    The search assumes that z = b holds. It gallops from the guess towards b, starting `step` floats
    away, and then bisects: two evaluations for a guess that is one float out, 62 for no guess.
    """

    def search(guess: Scalar, a: Scalar, b: Scalar, p: Parameters, step: int) -> Scalar:
        bad, good = np.int64(ordinal(guess)), np.int64(ordinal(b))
        while abs(bad - good) > 1:
            move: Scalar = min(step, abs(bad - good) // 2)
            probe = bad - move if bad > good else bad + move
            if holds(from_ordinal(b, probe), a, b, p):
                good = probe
            else:
                bad, step = probe, 4 * min(step, BISECT // 4)
        return from_ordinal(b, good)

    return search
