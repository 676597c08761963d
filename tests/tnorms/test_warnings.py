"""No operator leaks a warning of NumPy's on valid input, however near to 0 or 1."""

import numpy as np
import pytest

import lattice_am as la
from lattice_am import relations, tnorms
from tests.definitions import MEMBERS

EXTREMES = np.array([0, 5e-324, 1e-300, 1e-40, 1e-20, 0.3, 0.5, 1 - 1e-7, 1 - 2**-53, 1])


@pytest.mark.parametrize("spec", sorted({*MEMBERS, "aczel-alsina:3", "aczel-alsina:40"}))
def test_extreme_values_raise_no_floating_point_error(spec, rng):
    T, a, b = tnorms.get(spec), EXTREMES[:, None], EXTREMES
    # Large enough for the generator's coordinates to be used.
    X, cues = rng.choice(EXTREMES, (4, 300)), rng.choice(EXTREMES, (300, 300))
    with np.errstate(all="raise", under="ignore"):
        results = [f(a, b) for f in (T, T.residuum, T.conorm, T.coimplication)]
        results += [T.reduce(X), la.ImplicativeMemory(T).fit(X).recall(cues)]
        results += [relations.compose(X, cues, T)]
        results += [T.generator.inverse(T.generator(b))] if T.generator else []
    assert all(((x >= 0) & (x <= 1)).all() for x in results)
