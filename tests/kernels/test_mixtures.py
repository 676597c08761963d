"""The costs of stating a cue are those of plain weighted least squares."""

import numpy as np
import pytest
from scipy import ndimage

from lattice_am.kernels import mixtures
from lattice_am.kernels.fits import View
from lattice_am.kernels.vectors import MOST_WEIGHT


def nats(cue, weights, *terms):
    """Return the cost of the errors, and the price of each coefficient as it is added."""
    count, design = weights.sum(), np.column_stack([np.ones(len(cue)), *terms])
    y, roots = cue / np.sqrt(np.cov(cue, aweights=weights, ddof=0)), np.sqrt(weights)
    errors = np.array(
        [
            np.linalg.lstsq(roots[:, None] * design[:, : n + 1], roots * y)[1][0]
            for n in range(design.shape[1])
        ]
    )
    prices = np.log1p(count * (errors[:-1] / errors[1:] - 1)) / 2
    return count / 2 * np.log(errors[-1] / errors[0]) + prices.sum()


@pytest.mark.parametrize("shape", [(700,), (30, 41), (20, 25, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_a_mixture_of_two_patterns_is_found_term_by_term(shape, seed):
    rng, size = np.random.default_rng(seed), np.prod(shape)
    X, weights = rng.integers(256, size=(3, size), dtype=np.uint8), rng.integers(3, size=size) / 2
    cue = 0.7 * X[0] + 0.2 * X[1] + rng.normal(0, 3, size)
    view = View(cue[None], np.uint8(MOST_WEIGHT * weights[None]), X, (0.0, 1.0, 0))
    costs = mixtures.costs(view, np.array([[0, 0, 1, 2]]), mixtures.Grid.of(shape), 2, False)
    assert costs.plain - costs.noise == pytest.approx(nats(cue, weights, X[0]))
    # A term that helps by chance alone saves a few nats more.
    assert -8 < costs.plain_helped - costs.noise - nats(cue, weights, X[0], X[1]) < 1e-6


def test_smoothing_is_the_binomial_blur_at_each_octave(rng):
    image = expected = rng.random((40, 30))
    for octave in range(3):
        taps = np.zeros(2 * 2**octave + 1)
        taps[:: 2**octave] = 0.25, 0.5, 0.25
        expected = ndimage.convolve(expected, np.outer(taps, taps))
    found = mixtures.smoothed(image.reshape(1, -1), mixtures.Grid.of(image.shape))
    np.testing.assert_allclose(found.reshape(40, 30)[7:-7, 7:-7], expected[7:-7, 7:-7], rtol=1e-5)
