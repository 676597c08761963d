from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import lattice_am as la
from lattice_am import datasets, experiments, imaging

ROWS = [[0.25, 0.5, 1.0], [0.75, 0.0, 0.125]]
NAMES = ["a", "b", "é"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("0.25,0.5,1\n0.75,0,0.125", "ascii"),
        ("  2.5e-01   .5 1.\r0.75\t0 0.125\r\r", "ascii"),
        ("0,25 0,5 1\n0,75 0 0,125\n", "ascii"),
        ("a,b,é\r\n25%,50%,100%\r\n\r\n75%,0%,12.5%\r\n,,\r\n", "utf-8-sig"),
        ("sep=;\nMy patterns;;;\n;;;\na;b;é;\n0,25;0,5;1;\n0,75;0;0,125;\n", "cp1252"),
        ("a\tb\té\r\n0.25\t0.5\tTRUE\r\n0.75\tFALSE\t0.125\r\n", "utf-16"),
        ('"a","b","é"\n"0,25","0,5","1"\n"0,75","0","0,125"\n', "utf-8"),
        ("# written in 2020 by hand for a test\n# a b é\n0.25 0.5 1\n0.75 0 0.125\n", "utf-8"),
        (",a,b,é\n0,0.25,0.5,1\n1,0.75,0,0.125\n", "utf-8"),
        (",0,1,2\n0,0.25,0.5,1\n1,0.75,0,0.125\n", "utf-8"),
        ("0,1,2\n0.25,0.5,1\n0.75,0,0.125\n", "utf-8"),
        ('"a" "b" "é"\n"1" 0.25 0.5 1\n"2" 0.75 0 0.125\n', "utf-8"),
        (",Signs,,\nname,a,b,é\n,mm,mm,mm\np,0.25,0.5,1\nq,0.75,0,0.125\n", "utf-8"),
        ("Label,a,b,é\n7,0.25,0.5,1\n1,0.75,0,0.125\n", "utf-8"),
        ("p,0.25,0.5,1\nsep=1,0.75,0,0.125\n", "ascii"),
        ("A;B 0.25 0.5 1\na|b 0.75 0 0.125\n", "ascii"),
        ("0.25,\t0.5,\t1\n0.75,\t0,\t0.125\n", "ascii"),
        ("0.25,0.5,1,cat\n0.75,0,0.125,dog\n", "ascii"),
        ("#1, 0.25, 0.5, 1\n#2, 0.75, 0, 0.125\n", "ascii"),
    ],
)
def test_a_table_as_people_save_it(text, encoding, tmp_path):
    (path := tmp_path / "table").write_bytes(text.encode(encoding))
    patterns = datasets.read([path])
    assert patterns.values.tolist() == ROWS
    assert (patterns.columns == NAMES) == ("é" in text)


@pytest.mark.parametrize("name", ["λ=∞", "°C", "€", "±", "coding=cp1252 é"])
def test_valid_utf_8_is_never_taken_for_a_code_page(name, tmp_path):
    (path := tmp_path / "x.csv").write_bytes(f"{name},b\n0,1\n".encode())
    assert datasets.read([path]).columns == [name, "b"]


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("1,2\n3,x\n", "line 2, column 1, holds 'x'", None, None),
        ("1,x,2\n3,4,5\n", "line 1, column 1, holds 'x'", None, None),
        ("a,b\n1,2\n3,\n", "line 3, column 'b', is empty", None, None),
        ("1,2,3\n\n4,5\n6,7,8\n", "line 3 has 2 values", None, None),
        ("p,1,2\nTotal,1,2\n", "'Total'", None, None),
        ("a,b\n", "no numbers", None, None),
        ("", "no numbers", None, None),
        ("1,250;2\n3;4\n", "--decimal", "--decimal .", [[1250, 2], [3, 4]]),
        ("0,1,2\n9,8,7\n", "--no-header", "--header", [[9, 8, 7]]),
        ("0,1,2\n9,8,7\n", "--no-header", "--no-header", [[0, 1, 2], [9, 8, 7]]),
        ("10,20,30\n1,0,1\n", "--no-header", "--no-header", [[10, 20, 30], [1, 0, 1]]),
        (",a,b,y\n0,1,0,7\n1,0,1,3\n", "column 3", "--label-column y", [[1, 0], [0, 1]]),
        (".5,1,7\n0,1,3\n", "--label-column 2", "--label-column -1", [[0.5, 1], [0, 1]]),
        ("1,9,8\n2,5,6\n3,7,7\n", "labels", "--label-column 0", [[9, 8], [5, 6], [7, 7]]),
        ("1,0,7\n0,1,3\n", "labels", "--label-column none", [[1, 0, 7], [0, 1, 3]]),
        ("-2,0.5\n3,3\n", "--range -2.0 3.0", "--range -2 3", [[0, 0.5], [1, 1]]),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(text, message, options, expected, run):
    Path("x.csv").write_text(text)
    assert message in run("store x.csv -o m.npz", 2).err
    if options:
        run(f"store x.csv -o m.npz {options}")
        assert la.load("m.npz").patterns_.tolist() == expected


@pytest.mark.parametrize(
    ("header", "row", "late", "expected"),
    [
        ("a,b,name", "0.5,1,p", "0.25,1e-3, q ", [0.25, 0.001]),
        ("a,b,name", "0.5,1,p", '25%,TRUE, "q"', [0.25, 1]),
        ("a,b,name", "0.5,1,p", '# a remark, in words\n,,\n\n0,0,"q"', [0, 0]),
        ("a;b;name;", "0,5;1;p;", "0,25;0;q;", [0.25, 0]),
        ("a;b;name", "0;1;p", "0,25;0;q", [0.25, 0]),
        ("a b name", "0.5  1 p", " 0.1 0.30000000000000004\tq", [0.1, 0.1 + 0.2]),
        ("a,b,name", "0.5,1,p", "0,1_0,q", "line 102, column 'b', holds '1_0'"),
        ("a,b,name", "0.5,1,p", "\n0,nan,q", "line 103, column 'b', holds 'nan'"),
        ("a,b,name", "0.5,1,p", "0,1", "line 102 has 2 values"),
        ("a,b,name", "0.5,1,p", "0,1,q,1", "line 102 has 4 values"),
        ("a,b,name", "0.5,1,p", "0,1,Total", "line 102 is named 'Total'"),
        ("a,b,c", "0.5,1,", "0,1,1", "line 2, column 'c', is empty"),
    ],
)
def test_the_last_row_of_a_long_table_is_read_as_carefully(header, row, late, expected, tmp_path):
    (path := tmp_path / "x.csv").write_text("\n".join([header, *[row] * 100, late]))
    if isinstance(expected, str):
        with pytest.raises(la.FormatError, match=expected):
            datasets.read([path])
    else:
        patterns = datasets.read([path])
        assert patterns.values.tolist() == [[0.5 * (".5" in row or ",5" in row), 1]] * 100 + [
            expected
        ]
        assert (patterns.columns, patterns.rows) == (["a", "b"], ["p"] * 100 + ["q"])


@pytest.fixture
def stack(rng):
    return rng.integers(0, 256, (5, 4, 4), np.uint8)


def save(name, **arrays):
    if name.endswith(".mat"):
        scipy.io.savemat(name, arrays)
    elif name.endswith(".npz"):
        np.savez(name, **arrays)
    elif name.endswith(".npy"):
        np.save(name, arrays["X"])
    else:
        np.savetxt(name, arrays["X"], delimiter={"csv": ",", "tsv": "\t", "txt": " "}[name[-3:]])


def load(name):
    if name.endswith((".mat", ".npz")):
        return scipy.io.loadmat(name)["X"] if name.endswith(".mat") else dict(np.load(name))["X"]
    return np.load(name) if name.endswith(".npy") else np.loadtxt(name, delimiter=delimiter(name))


def delimiter(name):
    return "," if name.endswith(".csv") else None


@pytest.mark.parametrize(
    ("suffix", "laid_out", "options", "shape"),
    [
        (".npy", lambda x: x, "", (4, 4)),
        (".npy", lambda x: x[:, None], "", (4, 4)),
        (".npy", lambda x: x.reshape(5, 16).astype(int), "", (16,)),
        (".npz", lambda x: x[..., None], "", (4, 4)),
        (".mat", lambda x: x / 1, "", (4, 4)),
        (".mat", lambda x: np.moveaxis(x, 0, -1) / 1, "", (4, 4)),
        (".mat", lambda x: x.reshape(5, 16).T / 1, "--transpose", (16,)),
        (".mat", lambda x: x.T.reshape(16, 5), "--transpose --shape 4x4 --order F", (4, 4)),
        (".csv", lambda x: x.reshape(5, 16), "--shape 4x4", (4, 4)),
        (".tsv", lambda x: x.reshape(5, 16), "", (16,)),
        (".txt", lambda x: x.reshape(5, 16).T, "--transpose", (16,)),
    ],
)
def test_a_table_of_cues_comes_back_as_it_was_laid_out(
    suffix, laid_out, options, shape, run, stack
):
    cues = imaging.pepper(stack, seed=0)
    save(f"x{suffix}", X=laid_out(stack), y=np.arange(5))
    save(f"cues{suffix}", X=laid_out(cues))
    run(f"store x{suffix} -o m.npz {options}")
    stored = la.load("m.npz").patterns_
    np.testing.assert_array_equal(stored, stack.reshape(5, *shape), strict=True)
    assert run(f"recall m.npz cues{suffix} -o out{suffix}").err == ""
    expected = la.ImplicativeMemory().fit(list(stack)).restore(cues)
    np.testing.assert_array_equal(load(f"out{suffix}"), laid_out(expected))
    noises = ["pepper", "occlusion", "background"]
    run(f"sweep x{suffix} --trials 2 --noise {' '.join(noises)} {options}")
    direct = experiments.sweep(list(stored), "implicative", noises=noises, trials=2, seed=0)
    swept = experiments.read_csv("sweep-results/trials.csv")
    np.testing.assert_allclose(swept["nmse"], direct["nmse"], 1e-12)


def test_a_variable_is_chosen_only_if_it_is_the_one_matrix(run):
    sparse = scipy.sparse.csc_array(np.eye(2, 3))
    save("x.mat", X=np.array(ROWS), Y=sparse, title="text")
    assert "X (2x3), Y (2x3); choose one with --variable" in run("store x.mat -o m.npz", 2).err
    line = "store x.mat -o m.npz --variable X --targets x.mat"
    assert "--target-variable" in run(line, 2).err
    run(f"{line} --target-variable Y")
    assert la.load("m.npz").targets_.tolist() == [[1, 0, 0], [0, 1, 0]]
    save("x.npz", X=np.array(ROWS), y=np.array([1, 0]), names=np.array([{}, {}]))
    run("store x.npz -o v.npz --targets x.npz --target-variable y")
    assert la.load("v.npz").targets_.tolist() == [[1], [0]]
    assert datasets.read(["x.npz"]).values.tolist() == ROWS


@pytest.mark.parametrize("suffix", [".mat", ".npz", ".npy"])
def test_a_damaged_array_file_is_named(suffix, run, stack):
    save(name := f"x{suffix}", X=stack)
    whole = Path(name).read_bytes()
    for length in (0, 20, len(whole) - 30):
        Path(name).write_bytes(whole[:length])
        assert name in run(f"store {name} -o m.npz", 2).err


@pytest.mark.parametrize("options", ["", "--shape 1x3"])
def test_cues_and_masks_go_by_heading_and_keep_their_labels(options, run):
    Path("x.csv").write_text("name,a,b,c\np,200,100,50\nq,20,90,240\n")
    Path("cues.csv").write_text("c,id,b,a\n,=1+1,,200\n240,007,0,0\n")
    Path("lies.csv").write_text("c,b,a\n255,255,200\n")
    Path("known.csv").write_text("b,a,c\n0,1,0\n")
    run(f"store x.csv -o m.npz {options}")
    run("recall m.npz cues.csv -o out.csv --label-column id")
    assert Path("out.csv").read_text() == "c,id,b,a\n50,'=1+1,100,200\n240,007,90,20\n"
    run("recall m.npz lies.csv --known known.csv -o out.tsv")
    assert Path("out.tsv").read_text() == "c\tb\ta\n50\t100\t200\n"
    Path("cues.csv").write_text("a,b,z\n1,2,3\n")
    assert "lacks 'c' and adds 'z'" in run("recall m.npz cues.csv -o out.csv", 2).err


def test_the_heading_over_one_pattern_does_not_name_its_elements(run):
    Path("x.csv").write_text("signal\n0.25\n0.5\n1\n")
    Path("cue.csv").write_text("a,b,c\n,,1\n")
    run("store x.csv -o m.npz --shape 3")
    run("recall m.npz cue.csv -o out.csv")
    assert Path("out.csv").read_text() == "a,b,c\n0.25,0.5,1\n"


def test_targets_go_by_their_rows_labels_and_bring_their_header(run):
    Path("x.csv").write_text("name,a,b\np,1,0\nq,0,1\n")
    Path("y.csv").write_text("name,up,down\nq,0.25,0.5\np,1,0\n")
    run("store x.csv -o m.npz --targets y.csv")
    run("recall m.npz x.csv -o out.csv")
    assert Path("out.csv").read_text() == "name,up,down\np,1,0\nq,0.25,0.5\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("0,1,1\n1,0,0\n", ""),
        ("0.1,0.30000000000000004,1\n0.7,0,1e-05\n", ""),
        ("0,300,7\n65535,1,0\n", ""),
        ("-2.1,0,5.3\n7.7,0.1,-3\n", "--range -3 7.7"),
        ("-20,0,300.5\n7,1,-3\n", "--memory morphological"),
    ],
)
def test_stored_rows_come_back_in_their_own_numbers(text, options, run):
    Path("x.csv").write_text(text)
    run(f"store x.csv -o m.npz {options}")
    run("recall m.npz x.csv -o out.csv")
    assert Path("out.csv").read_text() == text


def test_a_dark_cue_is_read_on_the_stored_scale(run):
    Path("x.csv").write_text("1000,200,1\n0,0,0\n")
    Path("cue.csv").write_text("0,200,0\n")
    run("store x.csv -o m.npz")
    run("recall m.npz cue.csv -o out.csv")
    assert Path("out.csv").read_text() == "200,200,1\n"


def test_tables_and_images_serve_as_each_others_cues(run, X):
    save("x.csv", X=X.reshape(3, -1))
    save("one.csv", X=X[1].reshape(1, -1))
    for source, cue in (("x.csv", "in/1.png"), ("in", "one.csv")):
        run(f"store {source} -o m.npz --force")
        run(f"recall m.npz {cue} -o out.png")
        np.testing.assert_array_equal(imaging.read("out.png"), X[1])
    assert "could hold one" in run("recall m.npz x.csv -o out.png", 2).err


@pytest.mark.parametrize(("low", "high"), [(-1, 1), (0, 1), (0, 255)])
def test_corrupt_damages_each_row_in_its_own_values(low, high, run):
    frame = pd.DataFrame([[high] * 8, [high] * 7 + [low]], ["p", "q"], list("abcdefgh"))
    frame.to_csv("x.csv")
    run("corrupt x.csv -o cues.csv --noise occlusion:0.5 --seed 3")
    cues = pd.read_csv("cues.csv", index_col=0)
    assert (list(cues.index), list(cues.columns)) == (["p", "q"], list("abcdefgh"))
    assert sorted(cues.loc["p"]) == [low] * 4 + [high] * 4
    assert (cues.loc["q"] == low).sum() in (4, 5)


@pytest.mark.parametrize("shape", [(16, 16), (4, 4, 3)])
def test_an_image_kept_as_an_array_is_one_cue(shape, run, rng):
    imaging.write("cue.png", cue := rng.integers(0, 256, shape, np.uint8))
    np.save("cue.npy", cue)
    run("store in -o m.npz --size 4")
    for suffix in ("png", "npy"):
        run(f"recall m.npz cue.{suffix} -o out.{suffix}")
    np.testing.assert_array_equal(np.load("out.npy"), imaging.read("out.png"), strict=True)


@pytest.mark.parametrize("memory", ["implicative", "potential-field"])
@pytest.mark.parametrize("suffix", [".csv", ".mat", ".npy"])
@pytest.mark.parametrize("low", [-1, 0])
def test_two_valued_tables_come_back_in_their_own_values(low, suffix, memory, run):
    patterns = np.where([[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]], 1, low)
    cues = np.where([[1, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1]], 1, low)
    dtype = float if suffix == ".mat" and low else np.int8 if low else np.uint8
    save(f"x{suffix}", X=patterns.astype(dtype))
    save(f"cues{suffix}", X=cues.astype(dtype))
    run(f"store x{suffix} -o m.npz --memory {memory}")
    run(f"recall m.npz cues{suffix} -o out{suffix}")
    np.testing.assert_array_equal(load(f"out{suffix}"), patterns)


def test_headings_and_a_frames_labels_are_the_same_thing(run):
    frame = pd.DataFrame([[0.25, 0.5, 1], [1, 0, 0]], columns=list("abc"))
    frame.to_csv("x.csv", index=False)
    run("store x.csv -o m.npz")
    cue = frame.iloc[0, ::-1]
    assert la.load("m.npz").recall(cue).to_dict() == cue.to_dict()
    la.ImplicativeMemory().fit(frame).save("m.npz")
    Path("cue.csv").write_text("c,b,a\n1,,0\n")
    run("recall m.npz cue.csv -o out.csv")
    assert Path("out.csv").read_text() == "c,b,a\n1,0.5,0.25\n"


@pytest.mark.parametrize(
    ("shape", "stored", "other"), [((4, 6), (4, 6), (1, 4, 6)), ((6, 6), (1, 6, 6), (6, 6))]
)
def test_a_lone_npy_matrix_is_not_read_in_silence(shape, stored, other, run, rng):
    np.save("x.npy", rng.random(shape))
    option = run("store x.npy -o a.npz").err.split("; ")[1].split()[:2]
    assert run(f"store x.npy -o b.npz {' '.join(option)}").err == ""
    assert [la.load(f"{name}.npz").patterns_.shape for name in "ab"] == [stored, other]


@pytest.mark.parametrize("other", [[[0, 0.5], [1, 0.25]], np.uint16([[0, 32768], [65535, 9]])])
def test_zeros_and_ones_stay_two_values_beside_another_dtype(other, tmp_path):
    np.save(tmp_path / "a.npy", bits := np.uint8([[0, 1], [1, 1]]))
    np.save(tmp_path / "b.npy", other)
    first = datasets.read([tmp_path / "a.npy", tmp_path / "b.npy"]).values[0]
    np.testing.assert_array_equal(first, bits * np.max(other))
