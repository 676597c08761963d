import csv

import pandas as pd
import pytest

from lattice_am import experiments

NAMES = [
    "=1+1.png",
    "@x",
    "-a",
    "007",
    "1e5",
    "NA",
    "True",
    "'quoted",
    'a,"b"\nc',
    "é 50%_#1.png",
    "none",
    "猫¤ λ=∞",
    "−1",
    " a;b\t",
    "",
]


def shown(table, **options):
    """Return the Markdown's columns by heading, and its note."""
    grid, _, note = experiments.to_markdown(table, **options).partition("\n\n")
    heading, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in grid.splitlines())
    return dict(zip(heading, map(list, zip(*rows, strict=True)), strict=True)), note.strip()


@pytest.mark.parametrize(
    ("name", "values", "cells"),
    [
        ("x", [12.3456, 0.5, -3.0], ["12.35", "0.50", "-3.00"]),
        ("x", [3.21, 0.000234, 0.0], ["3.21000", "0.00023", "0.00000"]),
        ("x", [3.21, 4.5e-9, 0.0], ["3.2", "4.5e-9", "0.0"]),
        ("x", [2**62 + 1, 7], [str(2**62 + 1), "7"]),
        ("level", [0.125, 4.0], ["0.125", "4.000"]),
        ("exact", [0.125, 1.0], ["12.5%", "100.0%"]),
        ("nbytes", [78_400, 5_100_000], ["78.4 kB", "5,100.0 kB"]),
    ],
)
def test_the_digits_of_a_column_line_up(name, values, cells):
    table = pd.DataFrame({name: values})
    assert shown(table, best=None)[0] == {name: cells}
    assert len({line.find(".") for line in experiments.to_markdown(table).splitlines()[2:]}) == 1


def test_the_best_under_each_noise_is_bold_and_so_are_its_ties():
    numbers = [1.0001, 1.0002, 3, 8, 9]
    table = pd.DataFrame({"noise": list("aaabb"), "rnmse": numbers, "ssim": numbers, "x": numbers})

    def bold(name, **options):
        return [i for i, cell in enumerate(shown(table, **options)[0][name]) if "**" in cell]

    assert (bold("rnmse"), bold("ssim"), bold("x")) == ([0, 1, 3], [2, 4], [])
    assert (bold("x", best="high"), bold("rnmse", best=None)) == ([2, 4], [])
    with pytest.raises(ValueError, match="best must be"):
        bold("x", best="least")


def test_constant_columns_become_a_note_but_a_grid_keeps_its_shape():
    table = pd.DataFrame({"memory": ["a", "b"], "noise": "50%", "level": 0.3, "exact": 1.0})
    assert shown(table) == ({"memory": ["a", "b"]}, "noise: 50%; level: 0.3; exact: 100%")
    assert r"noise: 50\%; level: 0.3" in experiments.to_latex(table)
    assert "noise" in experiments.to_csv(table)
    assert shown(table.pivot_table("exact", "memory", "level"))[0]["0.3"] == ["1", "1"]


def test_text_stays_text_in_csv(tmp_path):
    for names in (NAMES, *([name] for name in NAMES)):
        table = pd.DataFrame({"image": names, "error": -0.1 - 0.2})
        experiments.to_csv(table, path := tmp_path / "a.csv")
        pd.testing.assert_frame_equal(experiments.read_csv(path), table, check_exact=True)
        assert all(isinstance(name, str) for name in pd.read_csv(path)["image"])
        with path.open(encoding="utf-8", newline="") as file:
            assert not any(row[0][0] in "=+-@" for row in csv.reader(file))


def tabular(table):
    """Return the lines of a table's LaTeX from where its tabular begins."""
    latex = experiments.to_latex(table)
    return latex[latex.index(r"\begin{tabular}") :].splitlines()


def test_text_stays_text_in_latex_and_markdown():
    table = pd.DataFrame({"file_name": [r"[a] & 50%_\input{x}|<b>--$"]})
    assert tabular(table)[2:5:2] == [
        r"file\_name \\",
        r"{[}a{]} \& 50\%\_\textbackslash{}input\{x\}\textbar{}\textless{}b\textgreater{}-{}-\$ \\",
    ]
    assert (
        experiments.to_markdown(table).splitlines()[2] == r"| \[a\] \& 50%\_\\input{x}\|\<b\>--\$ |"
    )


RESULTS = pd.DataFrame(
    {"memory": ["a", "b"], "level": [0.1234, 0.5], "x": [1.0, 2], "x_low": [0, 1]}
)


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (RESULTS.set_index("memory")[["x", "x_low"]], ["memory,x,x_low", "a,1,0", "b,2,1"]),
        (RESULTS.groupby(["memory", "level"])["x"].sum(), ["memory,level,x", "a,0.1234,1"]),
        (RESULTS.pivot_table("x", "memory", "level"), ["memory,0.1234,0.5", "a,1,", "b,,2"]),
        (RESULTS.groupby("memory")[["x"]].agg(["min", "max"]), ["memory,x min,x max", "a,1,1"]),
        (RESULTS.set_index("memory", drop=False)[["memory"]], ["memory,memory", "a,a"]),
        (RESULTS[["x"]].set_axis(["p", "q"]), [",x", "p,1", "q,2"]),
        (RESULTS[["x"]].set_axis([64, 128]), [",x", "64,1", "128,2"]),
        (RESULTS[["x"]][::-1], ["x", "2", "1"]),
        (RESULTS[["memory", "x"]][1:], ["memory,x", "b,2"]),
    ],
)
def test_an_index_is_kept_unless_it_only_numbers_the_rows(table, rows):
    markdown = experiments.to_markdown(table).replace("\\", "").splitlines()
    latex = [line.replace("\\", "") for line in tabular(table)]
    comma_separated = experiments.to_csv(table).replace("index", "").replace(".0", "")
    for cells in (
        [line.split("|")[1:-1] for line in (markdown[0], *markdown[2:])],
        [line.split("&") for line in (latex[2], *latex[4:])],
        csv.reader(comma_separated.splitlines()),
    ):
        assert [",".join(map(str.strip, row)) for row in cells][: len(rows)] == rows
