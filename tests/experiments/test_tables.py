import csv

import pandas as pd
import pytest

from lattice_am import experiments
from lattice_am.experiments.tables import GROUPS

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
    "",
]


def test_intervals_are_students_and_wilsons():
    table = pd.DataFrame(
        {**dict.fromkeys(GROUPS, "x"), "rnmse": [1.0, 2, 3, 6], "exact": [True] * 4}
    )
    row = experiments.summarise(table).iloc[0]
    margin = 3.182446 * (14 / 3) ** 0.5 / 2
    assert [row.rnmse, row.rnmse_low, row.rnmse_high] == pytest.approx(
        [3, 3 - margin, 3 + margin], 1e-5
    )
    assert [row.exact_low, row.exact_high] == pytest.approx([4 / (4 + 1.959964**2), 1])
    assert "| 3 (-0.437, 6.44) | 1 (0.51, 1) " in experiments.to_markdown(
        experiments.summarise(table.assign(level=1))
    )


def test_text_stays_text_in_csv(tmp_path):
    for names in (NAMES, *([name] for name in NAMES)):
        table = pd.DataFrame({"image": names, "error": -0.1 - 0.2})
        experiments.to_csv(table, path := tmp_path / "a.csv")
        pd.testing.assert_frame_equal(experiments.read_csv(path), table, check_exact=True)
        assert all(isinstance(name, str) for name in pd.read_csv(path)["image"])
        with path.open(encoding="utf-8", newline="") as file:
            assert not any(row[0][0] in "=+-@" for row in csv.reader(file))


def test_text_stays_text_in_latex_and_markdown():
    table = pd.DataFrame({"file_name": [r"[a] & 50%_\input{x}|<b>--$"]})
    assert experiments.to_latex(table).splitlines()[2:5:2] == [
        r"file\_name \\",
        r"{[}a{]} \& 50\%\_\textbackslash{}input\{x\}\textbar{}\textless{}b\textgreater{}-{}-\$ \\",
    ]
    assert (
        experiments.to_markdown(table).splitlines()[2] == r"| \[a\] \& 50%\_\\input{x}\|\<b\>--\$ |"
    )
