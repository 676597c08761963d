"""LaTeX that plain pdflatex takes, and that fits the page."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from lattice_am import experiments
from lattice_am.experiments.tables.typesetting import escape, length, wrap


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("λ ≤ ∞", r"$\lambda$ $\leq$ $\infty$"),
        ("Łukasiewicz", r"\L{}ukasiewicz"),
        ("é e\u0301 í Gödel", r"\'{e} \'{e} \'{\i} G\"{o}del"),
        ("a^2 x² L₁", r"a\textasciicircum{}2 x\textsuperscript{2} L\textsubscript{1}"),
        ("µ\tﬁ", r"$\mu$ fi"),
        ("猫", "{[}U+732B{]}"),
    ],
)
def test_a_label_is_spelt_in_commands_of_latex_itself(text, latex):
    assert escape(text) == latex


def test_any_character_becomes_printable_ascii_in_balanced_groups():
    for character in map(chr, [*range(0x500), *range(0x2000, 0x2300), 0xD800, 0x1F600]):
        bare = re.sub(r"\\[^a-zA-Z]", "", latex := escape(character))
        assert latex.isascii(), latex
        assert latex.isprintable(), latex
        assert (bare.count("{") - bare.count("}"), bare.count("$") % 2) == (0, 0), latex
        assert not set(bare) & set("&%#_^~"), latex


@pytest.mark.parametrize("text", ["W" * 99, "formula:a*b / (2 - a - b + a*b); p=2", "a b"])
def test_wrapping_loses_nothing_and_keeps_within_the_width(text):
    lines = wrap(text, 40)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(length, lines)) <= 40


def parts(latex):
    """Return the rows of each tabular, as cells."""
    bodies = re.findall(r"\\midrule\n(.*?)\\bottomrule", latex, re.DOTALL)
    return [[row.removesuffix(r" \\").split(" & ") for row in b.splitlines()] for b in bodies]


@pytest.mark.parametrize("width", [345, 200])
def test_a_large_table_continues_with_its_labels_and_each_part_fits(width):
    numbers = np.arange(100_000, 102_000).reshape(100, 20)
    table = pd.DataFrame(numbers, [f"r{row}" for row in range(100)])
    found = {}
    for part in parts(experiments.to_latex(table, width=width)):
        # In \scriptsize a digit takes 4 points, and a line at most 9.5.
        assert sum(4 * len(cell) + 4.8 for cell in part[-1]) <= width
        assert 9.5 * len(part) < 500
        for label, *cells in part:
            found.setdefault(label, []).extend(map(int, cells))
    assert found == dict(zip(table.index, numbers.tolist(), strict=True))


def test_a_word_among_numbers_stays_a_word():
    assert parts(experiments.to_latex(pd.DataFrame({"x": [1, "inf-1e5"]}))) == [
        [["1"], ["inf-1e5"]]
    ]


def test_numbers_are_mathematics_and_the_best_is_bold():
    table = pd.DataFrame({"psnr": [np.inf, -1.5], "rnmse": [2.5, 3e-9]})
    assert parts(experiments.to_latex(table)) == [
        [
            [
                r"\textbf{\boldmath$\infty$}",
                r"2.5\phantom{$\times$10\textsuperscript{$-$9}}",
            ],
            ["$-$1.5", r"\textbf{3.0}$\times$10\textsuperscript{$-$9}"],
        ]
    ]


def test_an_interval_under_its_mean_shares_the_place_of_its_power_of_ten():
    ends = {"": 0, "_low": -1e-9, "_high": 1e-9}.items()
    means = {f"{name}{end}": [2e-9 + gap, 3e-9 + gap] for name in "abcd" for end, gap in ends}
    (part,) = parts(experiments.to_latex(pd.DataFrame(means, ["first", "second"])))
    assert part[1][1] == r"$\pm$ 1.0$\times$10\textsuperscript{$-$9}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(("options", "width"), [("10pt", None), ("12pt", None), ("twocolumn", 220)])
def test_tex_sets_every_table_within_the_page(options, width, rng, tmp_path):
    tables = [
        pd.DataFrame(rng.random((60, 20)), [f"row {row}" for row in range(60)]),
        pd.DataFrame({c: ["W" * 99, "m" * 40, "猫" * 30, "λ ≤ 2 & #1"] for c in "abcd"}),
        pd.DataFrame([["W" * 8] * 9, ["M" * 8] * 9]),
        pd.DataFrame({"in the note": "W" * 300, "rnmse": [1e-9, 2]}),
    ]
    body = "\n".join(experiments.to_latex(table, width=width) for table in tables)
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}"
    (tmp_path / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "paper"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    if "booktabs.sty' not found" in log:
        pytest.skip("booktabs is not installed")
    assert "Output written" in log
    assert re.findall(r"^!.*|Overfull.*", log, re.MULTILINE) == []
