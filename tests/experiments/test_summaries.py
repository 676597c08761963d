"""Means, intervals, wide tables and paired comparisons, on trials that are made up."""

import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from lattice_am import experiments, plotting

# Student's 97.5% point at three degrees of freedom, and the normal one.
T, Z = 3.182446, 1.959964


def trials(memory, rnmse, level=0.1, tnorm="none", **columns):
    numbers = range(len(rnmse))
    labels = {"memory": memory, "tnorm": tnorm, "topology": "none", "noise": "salt", "level": level}
    cues = {"trial": numbers, "image": "x", "cue_seed": numbers}
    return pd.DataFrame(labels | cues | {"rnmse": np.array(rnmse, float)} | columns)


def test_intervals_are_students_and_wilsons():
    summary = experiments.summarise(trials("a", [1, 2, 3, 6], exact=True))
    row, margin = summary.iloc[0], T * (14 / 3) ** 0.5 / 2
    assert [row.rnmse, row.rnmse_low, row.rnmse_high] == pytest.approx(
        [3, 3 - margin, 3 + margin], 1e-5
    )
    assert [row.exact_low, row.exact_high] == pytest.approx([4 / (4 + Z**2), 1])
    assert "| 3.00 ± 3.44 | 100% (51, 100) |" in experiments.to_markdown(summary)


RECASTS = {
    "nullable": lambda table: table.convert_dtypes(),
    "objects": lambda table: table.astype(object),
    "nullable objects": lambda table: table.convert_dtypes().astype(object),
    "categories": lambda table: table.astype("category"),
    "ones": lambda table: table.astype({"exact": int}) if "exact" in table else table,
    "floats": lambda table: table.astype({"exact": "Float64"}) if "exact" in table else table,
}


@pytest.mark.parametrize("recast", RECASTS.values(), ids=RECASTS)
def test_no_result_depends_on_the_dtypes_of_a_table(recast, rng):
    def curves(table, measure):
        ax = plotting.error_against_noise(table, measure, Figure().add_subplot())
        return [str(bars.get_segments()) for bars in ax.collections]

    table = pd.concat(
        trials(name, rng.integers(0, 9, 3), level, exact=rng.random(3) < 0.6, psnr=rng.random(3))
        for name in "ab"
        for level in (1.0, 2.0)
    ).reset_index(drop=True)
    table.loc[4, "psnr"] = np.nan
    for measure in ("rnmse", "exact", "psnr"):
        for view in (
            lambda t, m: experiments.to_markdown(experiments.summarise(t, m)),
            lambda t, m: experiments.to_markdown(experiments.wide(t, measure=m)),
            lambda t, m: experiments.to_markdown(experiments.compare(t, "a", "b", m)),
            curves,
        ):
            assert view(recast(table), measure) == view(table, measure)
    summary = experiments.summarise(table, ["exact", "psnr"])
    for view in (lambda t: t, lambda t: experiments.wide(t, measure="psnr")):
        shown = [experiments.to_markdown(view(t)) for t in (summary, summary.convert_dtypes())]
        assert shown[0] == shown[1]


def test_trials_without_a_label_are_not_left_out():
    table = pd.concat([trials("a", [1, 2]), trials("b", [3, 5], tnorm=None)])
    assert experiments.summarise(table, "rnmse")["rnmse"].tolist() == [1.5, 4]


@pytest.fixture
def table():
    choices = itertools.product({"p": 1, "q": 2}.items(), (0.1, 0.3))
    parts = [trials("a", [n + level] * 2, level, tnorm) for (tnorm, n), level in choices]
    return pd.concat([*parts, trials("b", [0, 1]), trials("b", [5, 5], 0.3)])


def test_a_wide_table_has_the_rows_and_columns_that_were_asked_for(table):
    wide = experiments.wide(table)
    assert wide.index.tolist() == [("a", "p"), ("a", "q"), ("b", "none")]
    assert wide.columns.tolist() == [0.1, 0.3]
    assert wide.to_numpy().tolist() == [[1.1, 1.3], [2.1, 2.3], [0.5, 5]]
    assert wide.attrs["note"] == "mean RNMSE; noise: salt; trials: 2"
    turned = experiments.wide(table, rows="level")
    assert experiments.to_markdown(turned) == experiments.to_markdown(
        experiments.wide(experiments.summarise(table, "rnmse"), "level", ["memory", "tnorm"])
    )
    pd.testing.assert_frame_equal(turned, wide.T)
    assert "±" in experiments.to_markdown(wide)
    assert "±" not in experiments.to_markdown(experiments.wide(table, intervals=False))


def test_a_wide_table_averages_no_two_experiments_and_loses_no_label(table):
    assert experiments.wide(table, "memory", "level").index.names == ["memory", "tnorm"]
    wide = experiments.wide(table[table["tnorm"] != "q"], "level", "memory")
    assert wide.columns.tolist() == ["a", "b"]
    assert "tnorm: p (a)" in wide.attrs["note"]


@pytest.mark.parametrize("layout", [{"rows": "level"}, {"columns": "level"}])
def test_the_best_under_each_noise_is_bold_either_way_round(layout, table):
    text = experiments.to_markdown(experiments.wide(table, **layout, intervals=False))
    assert sorted(map(float, text.split("**")[1::2])) == [0.5, 1.3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": "colour"}, "no column 'colour'"),
        ({"measure": "image"}, "holds text"),
        ({"rows": "level", "columns": "level"}, "only once"),
    ],
)
def test_a_layout_that_cannot_be_is_refused(options, message, table):
    with pytest.raises(ValueError, match=message):
        experiments.wide(table, **options)


def test_a_comparison_pairs_trials_by_cue():
    first = trials("a", [10, 20, 30, 40], psnr=[np.inf, 2, 3, 4])
    second = trials("b", [11, 22, 33, 46], psnr=[np.inf, 1, 1, 9])[::-1]
    table, margin = pd.concat([first, second]), T * (14 / 3) ** 0.5 / 2
    row = experiments.compare(table, "a", "b").iloc[0]
    assert [row.difference, row.difference_low, row.difference_high] == pytest.approx(
        [-3, -3 - margin, -3 + margin], 1e-5
    )
    # Of the 16 ways to sign four ranks, two are all alike.
    assert [row.wins, row.ties, row.losses, row.p] == [4, 0, 0, 2 / 16]
    row = experiments.compare(table, "a", "b", "psnr").iloc[0]
    assert [row.wins, row.ties, row.losses, row.difference] == [2, 1, 1, -0.5]
    assert experiments.compare(table, "a", "a")[["ties", "p"]].to_numpy().tolist() == [[4, 1]]


def test_shares_are_compared_by_mcnemars_test():
    first, second = [True] * 18 + [False] * 2, [False] * 15 + [True] * 5
    table = pd.concat([trials("a", [0] * 20, exact=first), trials("b", [0] * 20, exact=second)])
    row = experiments.compare(table, "a", "b", "exact").iloc[0]
    assert [row.wins, row.ties, row.losses] == [15, 3, 2]
    assert row.p == pytest.approx(2 * (1 + 17 + 136) / 2**17)


def test_a_comparison_keeps_experiments_apart(table):
    result = experiments.compare(table, "a", "b")
    assert result[["tnorm", "level"]].to_numpy().tolist() == [
        [tnorm, level] for tnorm in "pq" for level in (0.1, 0.3)
    ]
    assert result["difference"].tolist() == pytest.approx([0.6, -3.7, 1.6, -2.7])
    result = experiments.compare(table, "q", {"memory": "a", "tnorm": "p"})
    assert result["difference"].tolist() == pytest.approx([1, 1])


def test_a_comparison_without_pairs_is_refused(table):
    with pytest.raises(ValueError, match="its labels are 'a', 'b'"):
        experiments.compare(table, "a", "c")
    with pytest.raises(ValueError, match="no cue in common"):
        experiments.compare(pd.concat([trials("a", [1]), trials("b", [1], cue_seed=7)]), "a", "b")
    with pytest.raises(ValueError, match="twice"):
        experiments.compare(pd.concat([table, table]), "a", "b")


def test_a_cue_is_not_left_out_because_its_image_has_two_names():
    table = pd.concat([trials("a", [1, 2]), trials("b", [3, 5], image=["x", "y"])])
    with pytest.raises(ValueError, match="trial 1 of salt has the image 'x' on one side and 'y'"):
        experiments.compare(table, "a", "b")


@pytest.mark.parametrize("intervals", [True, False])
def test_one_exact_trial_does_not_make_the_best_psnr(intervals):
    psnrs = {"lucky": [np.inf, 3], "good": [50, 60], "exact": [np.inf, np.inf]}
    table = pd.concat(trials(name, [0, 0], psnr=psnr) for name, psnr in psnrs.items())
    for rows, expected in ((table, ["exact"]), (table[:4], [])):
        text = experiments.to_markdown(experiments.wide(rows, measure="psnr", intervals=intervals))
        assert [line.split()[1] for line in text.splitlines() if "**" in line] == expected
