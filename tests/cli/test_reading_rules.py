"""What holds of every file of patterns or cues, on drawn tables."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import scipy.io

import lattice_am as la
from lattice_am import datasets, experiments, imaging
from lattice_am.errors import SetAsideWarning

LABELS = ["Bacteria;Firmicutes", "Smith, J", "case 7", "a|b", "é", 'a "b"', "x\ty", "flu"]


def drawn_table(rng):
    """Return numbers, and the rows of cells that hold them, with any header and labels."""
    count, width = rng.choice([1, 3, 31, 32, 40]), rng.integers(3, 6)
    values = (2 * rng.integers(0, 32, (count, width)) + 1) / 64
    rows = [list(map(str, row)) for row in values]
    header = [f"c{n}" for n in range(width)] if rng.random() < 0.5 else None
    if rng.random() < 0.5:
        rows = [[str(rng.choice(LABELS)), *row] for row in rows]
        header = header and ["Name", *header]
    return values, header, rows


def as_lines(rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().splitlines()


@pytest.mark.parametrize("seed", range(4))
def test_every_line_is_used_or_reported(seed, tmp_path):
    rng, path = np.random.default_rng(seed), tmp_path / "x.csv"
    for _ in range(60):
        values, header, rows = drawn_table(rng)
        delimiter = str(rng.choice(list(",;\t|")))
        if delimiter == ";" and rng.random() < 0.5:
            rows = [[cell.replace("0.", "0,") for cell in row] for row in rows]
        lines = [(line, True) for line in as_lines([header] * bool(header) + rows, delimiter)]
        bare = delimiter * (len(rows[0]) - 1)
        extras = [
            (rng.integers(len(lines) + 1), ["#" + lines[-1][0]]),
            (rng.integers(1, len(lines) + 1), [bare]),
            (0, ["Results of 2024" + bare, bare] if rng.random() < 0.5 else ["Results of 2024"]),
            (99, [bare, "Source: a survey" + bare]),
        ]
        for place, added in extras:
            lines[place:place] = [(line, False) for line in added] * (rng.random() < 0.3)
        path.write_text("\n".join(line for line, _ in lines), "utf-8")
        patterns = datasets.read([path])
        np.testing.assert_array_equal(patterns.values, values)
        assert patterns.columns == (header and header[-values.shape[1] :])
        assert (patterns.rows or []) == [row[0] for row in rows if len(row) > values.shape[1]]
        reported = list(map(int, re.findall(r"line (\d+)", "".join(patterns.remarks))))
        assert reported == [n for n, (_, is_used) in enumerate(lines, 1) if not is_used][:5]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda row: ["Smith", " J", *row[1:]],
        lambda row: row[:-1],
        lambda row: [*row[:-1], "O.5"],
        lambda row: [*row[:-1], ""],
        lambda row: ["flu", *[""] * (len(row) - 1)],
    ],
)
def test_a_spoilt_row_never_vanishes(spoil, rng, tmp_path):
    for _ in range(60):
        _, header, rows = drawn_table(rng)
        if len(rows) == 1:
            continue
        place = rng.choice([0, 1, len(rows) - 1])
        rows[place] = spoil(rows[place])
        lines = as_lines([header] * bool(header) + rows, ",")
        (path := tmp_path / "x.csv").write_text("\n".join(lines), "utf-8")
        try:
            said = "".join(datasets.read([path]).remarks)
        except la.FormatError as error:
            said = str(error)
        assert re.search(rf"line {place + 1 + bool(header)}\b", said)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("name,2019,2020,2021\np,10,20,5\nq,7,9,8\n", ["2019", "2020", "2021"]),
        ("ID,2021,2020,2019\n7,10,20,5\n3,7,9,8\n", ["2021", "2020", "2019"]),
        (",400,450,600\np,10,20,5\nq,7,9,8\n", ["400", "450", "600"]),
        ("country,2000,2005,2010\np,1000,2000,5\nq,7,9,8\n", None),
        ("2019,2020,2021\n1000,2000,5\n7,9,8\n", None),
        ("400.5,450.5,600\n0.5,0.25,1\n0.75,0,0.5\n", None),
    ],
)
def test_numbers_over_the_columns_are_no_pattern(text, columns, run):
    Path("x.csv").write_text(text)
    if columns:
        assert "line 1 (the header)" in run("store x.csv -o m.npz").err
        assert la.load("m.npz").notes["columns"] == columns
    else:
        assert "--header" in run("store x.csv -o m.npz", 2).err
        run("store x.csv -o m.npz --header")
    assert len(la.load("m.npz").patterns_) == 2
    run("recall m.npz x.csv -o out.csv")
    assert Path("out.csv").read_text() == text


@pytest.mark.parametrize("classes", [(1, 2), (0, 1), (-1, 1), (3, 3)])
@pytest.mark.parametrize("span", [(0, 1), (-3, 3)])
def test_a_column_of_classes_beside_fractions_is_refused(classes, span, run, rng):
    values = rng.uniform(*span, (6, 5))
    for place in (0, 5):
        np.savetxt("x.tsv", np.insert(values, place, classes * 3, axis=1), delimiter="\t")
        line = "store x.tsv -o m.npz --memory morphological --force"
        assert f"--label-column {place}" in run(line, 2).err
        assert f"label columns: {place}" in run(f"{line} --label-column {place}").out
        np.testing.assert_array_equal(la.load("m.npz").patterns_, values)


def results(run, lines):
    Path("cues.csv").write_text("".join(f"{line}\n" for line in lines))
    run("recall m.npz cues.csv -o out.csv")
    return Path("out.csv").read_text().splitlines()


@pytest.mark.parametrize("memory", ["", "--memory morphological", "--targets y.csv"])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1), (0, 5), (0, 255), (0, 4000)])
def test_each_cue_gets_one_result_whatever_is_beside_it(low, high, memory, run, rng):
    patterns = rng.choice([low, high] if high == 1 else high + 1, (3, 4))
    np.savetxt("x.csv", patterns, "%d", ",", header="a,b,c,d", comments="")
    np.savetxt("y.csv", patterns[:, 1:], "%d", ",", header="b,c,d", comments="")
    run(f"store x.csv -o m.npz {memory}")
    cues = [",".join(map(str, row)) for row in patterns]
    cues += ["0,0.9,1,1", "1,0,1,1", ",,,", f"{high},,,0.5", "0,0,0,0"]
    alone = {cue: results(run, ["a,b,c,d", cues[0], cue])[2:] for cue in cues}
    for _ in range(3):
        shuffled = rng.permutation(cues)
        assert [[row] for row in results(run, ["A,B,C,D", *shuffled])[1:]] == [
            alone[cue] for cue in shuffled
        ]
    if "targets" not in memory:
        assert [alone[cue] for cue in cues[:3]] == [[cue] for cue in cues[:3]]


def test_a_cue_is_read_on_the_scale_that_storing_fixed(run):
    Path("x.csv").write_text("0,1,1\n5,4,5\n3,0,2\n")
    assert "levels from 0 to 255" in run("store x.csv -o m.npz --memory similarity").out
    assert results(run, ["0,0.9,1", "4.5,4,5"]) == ["0,1,1", "5,4,5"]
    run("store x.csv -o m.npz --force --range 0 5")
    assert "--range 0.0 5.0" in run("info m.npz").out
    Path("x.csv").write_text("0,1,1\n1,0,0\n")
    run("store x.csv -o m.npz --force")
    Path("cues.csv").write_text("0,1,1\n1,2,0\n")
    assert "line 2 of cues.csv holds 2" in run("recall m.npz cues.csv -o out.csv", 2).err
    Path("known.csv").write_text("1,0,1\n")
    run("recall m.npz cues.csv -o out.csv --known known.csv")
    assert Path("out.csv").read_text() == "0,1,1\n1,0,0\n"
    Path("known.csv").write_text("1,0,2\n")
    assert "0 or 1" in run("recall m.npz cues.csv -o out.csv --known known.csv", 2).err


@pytest.mark.parametrize("text", ["a,b,c\nabout 1,,\n0,0,1\n", "0,0,1\n#DIV/0!,,\n"])
def test_a_cue_whose_only_number_is_spoilt_is_refused(text, run):
    Path("x.csv").write_text("a,b,c\n0.25,0.5,1\n")
    Path("cues.csv").write_text(text)
    run("store x.csv -o m.npz")
    assert "line 2, column" in run("recall m.npz cues.csv -o out.csv", 2).err


def test_fractions_in_a_table_do_not_pass_for_the_levels_of_images(run, X):
    run("store in -o m.npz")
    np.savetxt("cue.csv", X[1].reshape(1, -1) / 255, delimiter=",")
    assert "--range 0 1" in run("recall m.npz cue.csv -o out.png", 2).err
    run("recall m.npz cue.csv -o out.png --range 0 1")
    np.testing.assert_array_equal(imaging.read("out.png"), X[1])


def test_the_number_of_cues_does_not_turn_a_table(run):
    Path("x.csv").write_text("0.25,0.5,1\n0.75,0,0.125\n")
    run("store x.csv -o m.npz")
    for count in (2, 3, 4):
        Path("cues.csv").write_text("0.25,0.5,1,0\n" * count)
        assert "a stored pattern has 3" in run("recall m.npz cues.csv -o out.csv", 2).err


def test_a_cube_from_matlab_is_not_turned_by_the_number_of_its_cues(run, rng):
    images = rng.integers(0, 256, (4, 4, 5), np.uint8)
    scipy.io.savemat("x.mat", {"X": images})
    scipy.io.savemat("cues.mat", {"X": images[..., :4]})
    run("store x.mat -o m.npz")
    assert "--transpose" in run("recall m.npz cues.mat -o out.mat", 2).err
    run("recall m.npz cues.mat -o out.mat --transpose")
    np.testing.assert_array_equal(scipy.io.loadmat("out.mat")["X"], images[..., :4])


def test_matlabs_doubles_are_numbers_even_if_it_saves_them_as_bytes(run):
    Path("x.csv").write_text("1000,200,100\n30,2000,900\n")
    scipy.io.savemat("cue.mat", {"X": np.uint8([[0, 200, 100]])})
    saved = bytearray(Path("cue.mat").read_bytes())
    # The class of the first variable: 9 is uint8, and 6 is double.
    assert saved[144] == 9
    saved[144] = 6
    Path("cue.mat").write_bytes(saved)
    run("store x.csv -o m.npz --memory similarity")
    run("recall m.npz cue.mat -o out.csv")
    assert Path("out.csv").read_text() == "1000,200,100\n"
    run("store x.csv cue.mat -o both.npz")
    assert la.load("both.npz").patterns_[2].tolist() == [0, 200, 100]


def test_a_cues_label_is_not_taken_for_a_number_because_its_last_is_unknown(run):
    Path("x.csv").write_text("0,0.25,0.5,1\n1,0.75,0,0.125\n")
    run("store x.csv -o m.npz --label-column 0")
    assert results(run, ["1,0.75,0,0.125"]) == ["1,0.75,0,0.125"]
    Path("cues.csv").write_text("1,0.75,0,\n")
    assert "--label-column 0" in run("recall m.npz cues.csv -o out.csv", 2).err


def test_one_column_may_have_decimal_commas(tmp_path):
    (path := tmp_path / "y.csv").write_text("dose\n0,5\n0,25\n")
    assert datasets.read([path], datasets.Layout(decimal=",")).values.tolist() == [[0.5], [0.25]]


def test_a_delimiter_can_be_named(run):
    Path("x.txt").write_text("a:b:c\n0.25:0.5:1\n")
    assert "--delimiter" in run("store x.txt -o m.npz", 2).err
    run("store x.txt -o m.npz --delimiter :")
    assert la.load("m.npz").patterns_.tolist() == [[0.25, 0.5, 1]]


def test_a_workbook_is_read_as_its_text_would_be(run):
    book, rows = openpyxl.Workbook(), [["p, q", 0.1, 1e-5, True], ["r", "0.5", 0, 0.25]]
    for row in (["Cases"], [], ["name", "a", "b", "c"], *rows):
        book.active.append([None, *row])
    book.create_sheet("Notes").append(["By hand"])
    book.save("x.xlsx")
    assert "line 1 ('Cases')" in run("store x.xlsx -o m.npz").err
    run("recall m.npz x.xlsx -o out.csv")
    assert Path("out.csv").read_text() == 'name,a,b,c\n"p, q",0.1,1e-05,1\nr,0.5,0,0.25\n'
    book["Notes"].append([0, 1, 1])
    book.save("x.xlsx")
    assert "--variable" in run("store x.xlsx -o n.npz", 2).err
    assert "the sheet 'Sheet'" in run("store x.xlsx -o n.npz --variable Notes").err
    Path("x.xlsx").write_bytes(Path("x.xlsx").read_bytes()[:-40])
    assert "damaged" in run("store x.xlsx -o o.npz", 2).err


def test_a_sweep_in_python_says_what_it_set_aside(tmp_path):
    (path := tmp_path / "x.csv").write_text("#0.5,0.5\n0.25,1\n")
    with pytest.warns(SetAsideWarning, match="line 1"):
        experiments.sweep(path, trials=1)


def test_targets_whose_labels_half_match_are_refused(run):
    Path("x.csv").write_text("p,1,0\nq,0,1\nr,1,1\n")
    Path("y.csv").write_text("Q,0.25\nP,0.5\ns,1\n")
    assert "lacks 'r'" in run("store x.csv -o m.npz --targets y.csv", 2).err
    Path("x.csv").write_text("p,1,0\nP,0,1\n")
    Path("y.csv").write_text("P,0.25\np,0.5\n")
    run("store x.csv -o m.npz --targets y.csv")
    assert la.load("m.npz").targets_.tolist() == [[0.5], [0.25]]


@pytest.mark.parametrize("channels", [1, 3, 5])
def test_image_axes_can_be_stated(channels, run, rng):
    last = rng.integers(1, 256, (3, 8, 8, channels), np.uint8)
    first, noises = np.moveaxis(last, -1, 1), ["lower-black:0.5", "lower-other:0.5", "occlusion"]
    options = {"memories": "projection", "noises": noises, "trials": 3}
    expected = experiments.sweep(last, channel_axis=-1, **options)[["nmse", "ssim"]]
    stated = {"channel_axis": 0} if channels == 5 else {}
    np.testing.assert_allclose(
        experiments.sweep(first, **stated, **options)[["nmse", "ssim"]], expected
    )
    board = experiments.leaderboard(first, "similarity", "lower-black:0.25", **stated)
    assert board["right"].tolist() == [1]

    np.save("x.npy", first)
    line = f"sweep x.npy --memory projection --trials 3 --noise {' '.join(noises)}"
    if stated:
        assert "--channel-axis" in run(line, 2).err
    run(f"{line} --channel-axis first")
    swept = experiments.read_csv("sweep-results/trials.csv")
    np.testing.assert_allclose(swept[["nmse", "ssim"]], expected)
    run("corrupt x.npy -o cues.npy --noise lower-black:0.25 --channel-axis 0")
    np.testing.assert_array_equal(np.load("cues.npy"), first * (np.arange(8) < 6)[:, None])
    run("store x.npy -o m.npz --memory similarity --channel-axis 0")
    run("recall m.npz cues.npy -o out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), first, strict=True)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (",,\n", 1),
        ("\t\t\n\t\t\n", 2),
        ("name,a,b,c\nflu,,,\n", 1),
        ("\t0,25\t\n\t\t\n", 2),
        ("My cues\nq,,,\np,0.5,,\n", 2),
        ("My cues\n,,\n0.5,,\n", 2),
        ("My cues,,\n,,\n0.5,,\n", 1),
        ("p,0.5,,\n,,,\nq,,,\n", 2),
        ("0.5,,\nA note\n,,\n", 2),
    ],
)
def test_a_cue_with_nothing_known_gets_a_result_wherever_it_stands(text, count, run):
    Path("x.csv").write_text("0.5,0.25,1\n")
    Path("cues.csv").write_text(text)
    run("store x.csv -o m.npz")
    run("recall m.npz cues.csv -o out.npy")
    assert np.load("out.npy").tolist() == [[0.5, 0.25, 1]] * count


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"p,0.5,0\n"q,0.25,1\nr,0,0\n', "line 1 has a stray quotation mark"),
        ("[0.5, 0.25, 1]\n[0, 0.75, 1]\n", "holds '[0.5'"),
        ("country,2019,2020\np,1000,2000\nq,300,4000\n", "--header"),
    ],
)
def test_what_would_lose_a_row_or_a_column_is_refused(text, message, run):
    Path("x.csv").write_text(text)
    assert message in run("store x.csv -o m.npz", 2).err


def test_the_spaces_of_a_label_part_no_cells(tmp_path):
    (path := tmp_path / "x.csv").write_text("day 1 rep 0, 0.5\nday 0 rep 1, 0.25\n")
    assert datasets.read([path]).values.tolist() == [[0.5], [0.25]]


@pytest.mark.parametrize("header", ["", "name,a,b\n"])
def test_a_mask_goes_by_the_labels_of_the_cues(header, run):
    Path("x.csv").write_text(f"{header}p,1,0.25\nq,0.25,1\n")
    Path("cues.csv").write_text(
        "name,b,a\np,1,1\nq,1,1\n" if header else "name,a,b\np,1,1\nq,1,1\n"
    )
    Path("known.csv").write_text("name,b,a\nq,1,0\np,0,1\n")
    run("store x.csv -o m.npz --memory similarity")
    run("recall m.npz cues.csv --known known.csv -o out.csv")
    found = experiments.read_csv("out.csv")
    assert found[["a", "b"]].to_numpy().tolist() == [[1, 0.25], [0.25, 1]]
    if header:
        Path("known.csv").write_text("0,1\n")
        assert "a header" in run("recall m.npz cues.csv --known known.csv -o out.csv", 2).err
