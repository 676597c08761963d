import numpy as np
import pytest
from matplotlib import pyplot

import lattice_am as la
from lattice_am import experiments, imaging, plotting


@pytest.fixture(autouse=True)
def drawn_and_closed():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


@pytest.fixture
def X(rng):
    return rng.integers(0, 256, (3, 12, 12), np.uint8)


def test_a_grid_shows_images_on_one_scale_under_plain_titles(X):
    grid = plotting.recall_grid(
        {"row": {r"$\nonsense$": X[0], "b": X[1] / 255}, "short": {"c": X[2]}}
    )
    np.testing.assert_array_equal(grid[0, 0].images[0].get_array(), X[0] / 255)
    assert (grid.shape, grid[0, 1].images[0].get_clim()) == ((2, 2), (0, 1))


def test_error_curves_show_the_means_of_a_sweep(X):
    table = experiments.sweep(
        X, topologies=["band:3", "band:9"], noises=["pepper:0.1", "pepper:0.4"], trials=2
    )
    means = table["rnmse"].to_numpy().reshape(2, 2, 2).mean(axis=2)
    given = pyplot.figure().add_subplot()
    assert plotting.error_against_noise(table, ax=given) is given
    assert [line.get_label() for line in given.lines] == ["band:3", "band:9"]
    np.testing.assert_allclose([line.get_ydata() for line in given.lines], means)
    np.testing.assert_allclose(
        [line.get_ydata() for line in plotting.error_against_density(table).lines], means.T
    )


def test_sparsity_shows_the_kept_weights(X):
    shown = (
        plotting.sparsity(la.ImplicativeMemory(topology="blocks:12").fit(X)).images[0].get_array()
    )
    np.testing.assert_array_equal(shown, np.kron(np.eye(12), np.ones((12, 12))))


def test_surfaces_and_overlays(X):
    assert plotting.tnorm_surface("product").name == "3d"
    assert (
        plotting.tnorm_surface("minimum", pyplot.figure().gca(), of="residuum").get_title()
        == "minimum, residuum"
    )
    np.testing.assert_array_equal(
        plotting.saliency_overlay(X[0]).images[1].get_array(), imaging.saliency(X[0])
    )


def test_the_trajectory_ends_on_its_pattern_in_the_plane(X):
    memory = la.PotentialFieldMemory().fit(X)
    trace = memory.trace(imaging.pepper(X[1], 0.1, seed=0))
    path, corners = (
        line.get_xydata()
        for line in plotting.potential_plane(memory, trace=trace, resolution=9).lines
    )
    np.testing.assert_allclose(path[-1], corners[1])
    assert np.linalg.norm(corners[2] - corners[1]) == pytest.approx(
        np.sqrt(np.mean((X[2] / 255 - X[1] / 255) ** 2))
    )
    np.testing.assert_array_equal(
        plotting.energy_curve(trace).lines[0].get_ydata(), -trace.log_depth
    )
