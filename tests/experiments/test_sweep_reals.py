"""Sweeps on numbers beyond [0, 1], whose least is black and whose greatest is white."""

import numpy as np
import pandas as pd
import pytest

import lattice_am as la
from lattice_am.experiments import leaderboard, sweep

NOISES = ["gaussian:0.01", "pepper:0.3", "lower-other:0.4"]


@pytest.mark.parametrize("form", [np.asarray, list, pd.DataFrame, np.float32])
@pytest.mark.parametrize("scale", [1e-30, 1.0, 1e30])
def test_noises_and_measures_follow_the_range_of_the_patterns(form, scale, rng):
    levels = np.vstack([rng.integers(257, size=(5, 40)), np.arange(40) % 2 * 256])
    memories, X = ["similarity", "implicative"], form((levels - 100) * scale)
    own, unit = (sweep(x, memories, noises=NOISES, trials=3) for x in (X, levels / 256))
    for measure in ("rnmse", "psnr", "ssim", "exact"):
        is_clear = own["memory"].eq("similarity") | (measure != "exact")
        np.testing.assert_allclose(own[measure][is_clear], unit[measure][is_clear], 1e-4)
    assert own["exact"][own["memory"] == "similarity"].any()


def test_a_memory_that_takes_reals_gets_the_users_own_numbers(rng):
    X, Y, seen = rng.normal(size=(3, 50)), rng.normal(size=(3, 4)), []

    class First(la.Memory):
        takes_targets = takes_reals = True

        def learn(self, data):
            np.testing.assert_array_equal(data.X, X)
            return lambda cues: seen.extend(cues) or data.Y[[0] * len(cues)]

    table = sweep(X, First, noises="pepper:0.3", trials=3, targets=Y).sort_values(
        "image", kind="stable"
    )
    assert np.isin(seen, X).all()
    expected = np.square(Y - Y[0]).sum(axis=1) / np.square(Y).sum(axis=1)
    np.testing.assert_allclose(table["nmse"], expected)


def test_the_leaderboard_takes_embeddings_and_marks_the_simplified_presets(rng):
    X, names = rng.normal(size=(9, 64)), ["modern-hopfield", "dendritic", "theta:beta=2"]
    board = leaderboard(X, names, ["gaussian:0.001", "lower-other:0.1"], counts=8, trials=4)
    assert [*board["memory"].unique()] == [names[0], *(f"{n} (simplified)" for n in names[1:])]
    assert (board["right"][:2] == 1).all()
