"""The slow, obvious definitions that the library is compared with. None uses the library."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import mpmath
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

mp = mpmath.MPContext()
mp.dps = 50


def generated(f, inverse):
    """Return T and I from an additive generator."""
    f, inverse = cache(f), cache(inverse)

    def at(u):
        return inverse(u) if u < f(mp.zero) else mp.zero

    return lambda a, b: at(f(a) + f(b)), lambda a, b: at(f(b) - f(a))


def textbook(name, p=None):
    """Return T(a, b) and, for a > b, I(a, b), as Klement, Mesiar and Pap define them."""
    p = None if p is None else mp.mpf(p)

    def strict(f):
        return lambda t: f(t) if t else mp.inf

    limits = {
        ("frank", 0): "minimum",
        ("frank", 1): "product",
        ("frank", mp.inf): "lukasiewicz",
        ("hamacher", mp.inf): "drastic",
        ("schweizer-sklar", -mp.inf): "minimum",
        ("schweizer-sklar", 0): "product",
        ("schweizer-sklar", mp.inf): "drastic",
        ("sugeno-weber", -1): "drastic",
        ("sugeno-weber", 0): "lukasiewicz",
        ("sugeno-weber", mp.inf): "product",
    }
    for family in ("yager", "dombi", "aczel-alsina"):
        limits |= {(family, 0): "drastic", (family, mp.inf): "minimum"}
    match limits.get((name, p), name):
        case "minimum":
            return min, lambda a, b: b
        case "product":
            return lambda a, b: a * b, lambda a, b: b / a
        case "lukasiewicz":
            return lambda a, b: max(0, a + b - 1), lambda a, b: 1 - a + b
        case "nilpotent-minimum":
            return lambda a, b: min(a, b) if a + b > 1 else 0, lambda a, b: max(1 - a, b)
        case "drastic":
            return lambda a, b: min(a, b) if max(a, b) == 1 else 0, None
        case "einstein":
            return textbook("hamacher", 2)
        case "hamacher" if p == 0:
            return textbook("dombi", 1)
        case "hamacher":
            f = strict(lambda t: mp.log((p + (1 - p) * t) / t))
            return generated(f, lambda u: p / (mp.exp(u) + p - 1))
        case "frank":
            f = strict(lambda t: mp.log((p - 1) / (p**t - 1)))
            return generated(f, lambda u: mp.log(1 + (p - 1) * mp.exp(-u), p))
        case "yager":
            return generated(lambda t: (1 - t) ** p, lambda u: 1 - u ** (1 / p))
        case "dombi":
            return generated(strict(lambda t: (1 / t - 1) ** p), lambda u: 1 / (1 + u ** (1 / p)))
        case "aczel-alsina":
            return generated(strict(lambda t: (-mp.log(t)) ** p), lambda u: mp.exp(-(u ** (1 / p))))
        case "schweizer-sklar":
            return (
                lambda a, b: max(0, a**p - 1 + b**p) ** (1 / p) if a * b else 0,
                lambda a, b: (1 - a**p + b**p) ** (1 / p) if b or p > 0 else 0,
            )
        case "sugeno-weber":
            f = lambda t: 1 - mp.log(1 + p * t) / mp.log(1 + p)  # noqa: E731
            return generated(f, lambda u: ((1 + p) ** (1 - u) - 1) / p)
        case "dubois-prade":
            return (
                lambda a, b: a * b and a * b / max(a, b, p),
                lambda a, b: b * p / a if a < p else b,
            )
        case "mayor-torrens":
            return (
                lambda a, b: max(0, a + b - p) if max(a, b) <= p else min(a, b),
                lambda a, b: p - a + b if a <= p else b,
            )


#: One member of every catalogue entry that has a residuum.
MEMBERS = [
    *("minimum", "product", "lukasiewicz", "nilpotent-minimum", "einstein", "hamacher:0"),
    *("frank:5", "yager:2", "dombi:1.5", "aczel-alsina:2", "schweizer-sklar:-2"),
    *("sugeno-weber:3", "dubois-prade:0.6", "mayor-torrens:0.6"),
]
CLOSED_ON_LEVELS = ("minimum", "lukasiewicz", "nilpotent-minimum")


def scale(dtype):
    return np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1


@dataclass
class Definition:
    """Equations (1), (5) and (11) of the SCAFIM paper, for broadcasting T and I."""

    T: Any
    implies: Any
    bottom: Any = 0

    def weights(self, X, Y=None):
        return self.implies(X[:, None, :], (X if Y is None else Y)[:, :, None]).min(axis=0)

    def step(self, W, threshold, x):
        return np.maximum(threshold, self.T(W, x[None, :]).max(axis=1))

    def iterate(self, W, threshold, x):
        states = [x]
        while ((following := self.step(W, threshold, states[-1])) > states[-1] + 1e-30).any():
            states.append(following)
        return states


def on_levels(name, top):
    """Return the exact definition on whole numbers, which must be of a signed type."""
    T, implies = {
        "minimum": (np.minimum, lambda a, b: b),
        "lukasiewicz": (lambda a, b: np.maximum(0, a + b - top), lambda a, b: top - a + b),
        "nilpotent-minimum": (
            lambda a, b: np.where(a + b > top, np.minimum(a, b), 0),
            lambda a, b: np.maximum(top - a, b),
        ),
    }[name]
    return Definition(T, lambda a, b: np.where(a <= b, top, implies(a, b)))


def on_reals(spec):
    """Return the definition on arrays of mpmath numbers."""
    name, _, p = spec.partition(":")
    T, implies = textbook(name, float(p) if p else None)
    whole = np.frompyfunc(lambda a, b: mp.one if a <= b else implies(a, b), 2, 1)
    return Definition(np.frompyfunc(lambda a, b: T(mp.mpf(a), mp.mpf(b)), 2, 1), whole)


def exactly(values):
    """Return floats or levels as mpmath numbers."""
    return np.frompyfunc(lambda v: mp.mpf(v) / scale(values.dtype), 1, 1)(values)


MAX_PLUS = Definition(np.add, lambda a, b: b - a, -np.inf)


def scan_positions(shape, order):
    """Return the place of each element in a scan by rows or columns, one channel after another."""
    planes = shape[2] if len(shape) == 3 else 1
    plane = np.arange(np.prod(shape[:2])).reshape(shape[:2], order=order)
    return np.stack([plane + c * plane.size for c in range(planes)], axis=-1).ravel()


def band(shape, width, order="C"):
    place = scan_positions(shape, order)
    return np.abs(place[:, None] - place) <= (width - 1) / 2


def blocks(shape, size, order="C"):
    block = scan_positions(shape, order) // size
    return block[:, None] == block


def window(shape, size):
    rows, columns = np.indices(shape).reshape(len(shape), -1)[:2]
    return np.maximum(np.abs(rows[:, None] - rows), np.abs(columns[:, None] - columns)) <= size // 2


def random_values(rng, shape, dtype):
    """Return elements of [0, 1] among which ties and both ends are common."""
    values = np.where(rng.random(shape) < 0.3, rng.integers(0, 5, shape) / 4, rng.random(shape))
    return (values if scale(dtype) == 1 else np.rint(values * scale(dtype))).astype(dtype)


def drawn_values(shape, dtype):
    """Return a strategy for such arrays, whose every element is drawn, and so can shrink."""
    top = scale(dtype)
    if top == 1:
        elements = st.sampled_from(np.arange(5) / 4) | st.integers(0, 9973).map(lambda n: n / 9973)
    else:
        elements = st.sampled_from([0, top // 2, top]) | st.integers(0, top)
    return arrays(dtype, shape, elements=elements.map(dtype), fill=st.nothing())
