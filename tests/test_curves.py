"""What the curves of a sweep show, on trials that are made up."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from lattice_am import plotting

# Student's 97.5% point at three degrees of freedom, times the standard error of 4, 5, 5 and 6.
MARGIN = 3.182446 * (2 / 3) ** 0.5 / 2


def trials(scale=1, **labels):
    usual = {"memory": "m", "tnorm": "none", "topology": "none", "noise": "salt", "level": 0.1}
    return pd.DataFrame(usual | labels | {"rnmse": scale * np.array([4.0, 5, 5, 6])})


def axes(layout=None):
    return Figure(layout=layout).subplots()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_each_mean_has_its_confidence_interval():
    table = pd.concat([trials(), trials(2, level=0.3)]).assign(exact=True)
    ax = plotting.error_against_noise(table, ax=axes())
    assert ax.lines[0].get_xydata().tolist() == [[0.1, 5], [0.3, 10]]
    bars = np.array(ax.collections[0].get_segments())
    np.testing.assert_allclose(bars[..., 1], np.outer([1, 2], [5 - MARGIN, 5 + MARGIN]), 1e-6)
    bars = plotting.error_against_noise(table, "exact", axes()).collections[0].get_segments()
    np.testing.assert_allclose(bars[0][:, 1], [4 / (4 + 1.959964**2), 1], 1e-6)


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_many_series_differ_without_colour_and_their_legend_is_beside_them(layout):
    names = [f"_{number}" for number in range(26)]
    ax = plotting.error_against_noise(pd.concat(trials(memory=n) for n in names), ax=axes(layout))
    looks = [(a.get_marker(), a.get_linestyle(), a.get_mfc() == "white") for a in ax.lines]
    assert len(set(looks)) == len(names)
    assert len({a.get_marker() for a in ax.lines[:12]}) == 12
    assert len({a.get_color() for a in ax.lines[:12]}) == 12
    assert legend(ax) == names
    ax.figure.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    assert not box.overlaps(ax.bbox)
    assert ax.figure.bbox.count_contains(box.corners()) == 4
    assert len({a.get_transform().transform((0.1, 5))[0] for a in ax.lines}) == len(names)


def test_exact_recall_stays_in_sight_and_infinities_are_owned_up_to():
    table = pd.concat([trials(0), trials(1e-6, level=0.2), trials(level=0.3)])
    low, high = plotting.error_against_noise(table, ax=axes()).get_ylim()
    assert -1e-5 < low < 0 < 5 + MARGIN < high
    for psnr in (np.inf, [np.inf, 20, 30, 40]):
        ax = plotting.error_against_noise(trials().assign(psnr=psnr), "psnr", axes())
        assert legend(ax) == ["m (∞ left out)"]


def test_two_scans_of_one_density_are_not_averaged():
    table = pd.concat([trials(topology="band:3"), trials(2, topology="band:3:F")])
    ax = plotting.error_against_density(table.assign(density=0.5), ax=axes())
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[0.5, 5]], [[0.5, 10]]]


@pytest.mark.parametrize(
    ("column", "form", "name", "family"),
    [
        ("tnorm", "frank:{}", "p", "frank:p"),
        ("tnorm", "formula:min(a,1)*b^q; r=1; q={}", "q", "formula:min(a,1)*b^q; r=1; q"),
        ("memory", "Soft(beta={}), restore", "beta", "Soft(beta), restore"),
        ("topology", "band:{}:F", "parameter", "band:F"),
    ],
)
def test_a_family_is_a_curve_in_its_parameter_and_anything_else_a_level(column, form, name, family):
    labels = [*map(form.format, ("10", "0.5", "1e+03")), "other"]
    table = pd.concat(trials(scale, **{column: label}) for scale, label in enumerate(labels, 1))
    ax = plotting.error_against_parameter(table, ax=axes())
    curve, level = ax.lines
    assert curve.get_xydata().tolist() == [[0.5, 10], [10, 5], [1000, 15]]
    assert set(level.get_ydata()) == {20}
    assert (ax.get_xlabel(), ax.get_xscale(), legend(ax)) == (name, "log", [family, "other"])


def test_the_limits_of_a_family_are_on_the_axis():
    table = pd.concat(trials(tnorm=f"frank:{p}") for p in (0, 0.1, 100, "inf"))
    ax = plotting.error_against_parameter(table, ax=axes())
    *finite, last = ax.lines[0].get_xdata()
    assert (finite, ax.get_xticks()[-1]) == ([0, 0.1, 100], last)
    assert ax.get_xticklabels()[-1].get_text() == "∞"
    assert -1 < ax.get_xlim()[0] < 0 < 100 < last < ax.get_xlim()[1]


def test_one_of_two_parameters_can_be_chosen():
    table = pd.concat(trials(a + b, memory=f"m:a={a},b={b}") for a in (1, 2) for b in (3, 5))
    ax = plotting.error_against_parameter(table, ax=axes(), parameter="b")
    assert [line.get_ydata().tolist() for line in ax.lines] == [[20, 30], [25, 35]]
    with pytest.raises(ValueError, match="several values of c"):
        plotting.error_against_parameter(table, parameter="c")
    with pytest.raises(ValueError, match="no rows"):
        plotting.error_against_noise(table[:0])


def test_a_lone_curve_is_not_moved_aside_for_level_lines():
    table = pd.concat(trials(tnorm=name) for name in ("frank:2", "frank:5", "minimum", "product"))
    ax = plotting.error_against_parameter(table, ax=axes())
    assert ax.lines[0].get_transform().transform((2, 5))[0] == ax.transData.transform((2, 5))[0]


def test_points_on_a_logarithmic_axis_stand_at_their_values():
    table = pd.concat(trials(tnorm=f"{name}:{p}") for name in ("frank", "yager") for p in (2, 1e6))
    ax = plotting.error_against_parameter(table, ax=axes())
    places = [line.get_transform().transform((2, 5))[0] for line in ax.lines]
    assert places == [ax.transData.transform((2, 5))[0]] * 2


def test_the_axis_promises_intervals_only_if_there_are_any():
    titles = [plotting.error_against_noise(trials()[:n], ax=axes()).get_ylabel() for n in (1, 2)]
    assert titles == ["RNMSE", "RNMSE, with 95% interval"]
