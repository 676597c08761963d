"""The elements at which laws are tried. They are the same in every run."""

from collections.abc import Sequence

import numpy as np

from lattice_am.arrays import Array
from lattice_am.lattice.base import Lattice
from lattice_am.lattice.unit_interval import UnitInterval

#: How many elements to draw where every triple of them will be tried.
ELEMENTS = 32

# Multiples of this fall on no threshold that a person would choose.
_GOLDEN = (5**0.5 - 1) / 2
#: Points of (0, 1) that are evenly spread, and come near both ends.
SPREAD = np.sort(np.r_[np.arange(1, 41) * _GOLDEN % 1, 3.3e-3, 1 - 1.3e-3])
#: Those and one more near 0, for checking closed forms.
SPREAD_TO_ZERO = np.r_[1.1e-4, SPREAD]


def between(breakpoints: Sequence[float]) -> Array:
    """Return two points in each of the intervals into which breakpoints cut [0, 1]."""
    ends = np.r_[0.0, breakpoints, 1.0]
    return np.ravel(ends[:-1, None] + np.diff(ends)[:, None] * (1 - _GOLDEN, _GOLDEN))


def ordered_pairs(points: Array) -> Array:
    """Return the lesser and the greater of every two of these points, as two rows."""
    return np.sort(points[np.array(np.triu_indices(len(points), 1))], axis=0)


def few_elements(lattice: Lattice, count: int, data: Array | None = None) -> Array:
    """Return the bounds, and a sample of the lattice or else of `data`; of a small one, all."""
    elements, rng = lattice.elements(), np.random.default_rng(0)
    if elements is not None and len(elements) <= count:
        return elements
    try:
        drawn = lattice.sample(count, rng)
    except NotImplementedError:
        known = np.asarray(lattice.bottom) if data is None else data
        drawn = rng.choice(known.reshape(-1, *lattice.element_shape), count)
    # Round numbers come first, so that a counterexample can be checked by hand.
    simple = [0.25, 0.5, 0.75] if isinstance(lattice, UnitInterval) else drawn[:0]
    return np.concatenate([lattice.bounds(drawn.dtype), simple, drawn])
