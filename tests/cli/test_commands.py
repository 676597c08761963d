from pathlib import Path

import numpy as np
import pytest

import lattice_am as la
from lattice_am import experiments, imaging


@pytest.mark.parametrize(
    ("options", "memory"),
    [
        ("", la.ImplicativeMemory()),
        ("--tnorm 'a*b' --topology band:5:F", la.ImplicativeMemory("a*b", "band:5:F")),
        ("--tnorm gaines --topology window:3", la.LatticeMemory("gaines", "window:3")),
        ("--memory morphological", la.MorphologicalMemory()),
        ("--memory projection --dual", la.ProjectionMemory(dual=True)),
        ("--memory potential-field --saliency none", la.PotentialFieldMemory(saliency=None)),
    ],
)
def test_store_corrupt_recall_and_info(options, memory, run, X):
    run(f"store in -o m.npz {options}")
    run("corrupt in/1.png -o cue.png --noise pepper:0.1 --seed 4")
    assert run("recall m.npz cue.png -o out.png --plain").err == ""
    cue = imaging.pepper(X[1], 0.1, seed=4)
    np.testing.assert_array_equal(imaging.read("cue.png"), cue)
    np.testing.assert_array_equal(imaging.read("out.png"), memory.fit(X).recall(cue).clip(0))
    assert "images: 0.png, 1.png, 2.png" in run("info m.npz").out


def test_a_cue_is_prepared_as_the_stored_images_were(run, X):
    imaging.write("in/3.png", np.dstack([X[0], X[1], X[2]])[:20] * np.uint16(257))
    assert "--size 24x24" in run("store in -o m.npz", 2).err
    for options, shape in (("--size 16x12", (12, 16, 3)), ("--size 16 --gray --force", (16, 16))):
        run(f"store in -o m.npz {options}")
        for number in (0, 3):
            assert run(f"recall m.npz in/{number}.png -o out.png").err == ""
            np.testing.assert_array_equal(
                imaging.read("out.png"), la.load("m.npz").patterns_[number], strict=True
            )
            assert imaging.read("out.png").shape == shape


@pytest.mark.parametrize("size", ["", "--size 12"])
def test_what_is_not_known_has_no_effect(size, run, X):
    known, results = np.tile(np.arange(24) < 16, (24, 1)), []
    imaging.write("known.png", known)
    run(f"store in -o m.npz {size}")
    for filler in (0, 255):
        imaging.write("cue.png", np.where(known, X[0], np.uint8(filler)))
        assert run("recall m.npz cue.png --known known.png -o out.png").err == ""
        results.append(imaging.read("out.png"))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("options", ["", "--dual", "--memory morphological"])
def test_recall_repairs_two_sided_noise_unless_told_to_be_plain(options, run, X):
    run(f"store in -o m.npz {options}")
    run("corrupt in/0.png -o cue.png --noise salt-and-pepper:0.1")
    assert run("recall m.npz cue.png -o out.png").err == ""
    cue, memory = imaging.read("cue.png"), la.load("m.npz")
    assert imaging.rnmse(X[0], cue, imaging.read("out.png")) < 0.02
    for option in ("--plain", "--steps 1"):
        warning = run(f"recall m.npz cue.png -o out.png {option}").err
        np.testing.assert_array_equal(imaging.read("out.png"), memory.recall(cue).clip(0, 255))
        assert ("beyond black or white" in warning) if "morph" in options else not warning


@pytest.mark.parametrize("options", ["--memory correlation", "--targets in", "--memory projection"])
def test_a_memory_that_cannot_restore_recalls(options, run, X):
    run(f"store in -o m.npz {options}")
    run("corrupt in/0.png -o cue.png --noise gamma:2+gaussian")
    assert run("recall m.npz cue.png -o out.png").err == ""
    cue = imaging.corrupt(X[0], "gamma:2+gaussian", seed=0)
    np.testing.assert_array_equal(imaging.read("out.png"), la.load("m.npz").recall(cue))


def test_a_cue_that_resizing_has_lifted_is_repaired(run):
    Path("large").mkdir()
    for name, image in imaging.sample_images(128).items():
        imaging.write(f"large/{name}.png", image)
    run("store large -o m.npz --size 64")
    for path in Path("large").iterdir():
        run(f"corrupt {path} -o cue.png --noise pepper:0.02")
        assert run("recall m.npz cue.png -o out.png").err == ""
        original, cue = (imaging.prepare(imaging.read(p), (64, 64)) for p in (path, "cue.png"))
        assert (cue > original).any()
        assert imaging.rnmse(original, cue, imaging.read("out.png")) < 0.05


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("store in -o m.npz", "--force"),
        ("store in -o in/0.png --force", "is an input"),
        ("store in -o typo.py --tnorm typo.py --force", "is an input"),
        ("store in -o new.npz --tnorm typo.py", "NameError"),
        ("info m.npz --tnorm minimum", "its own algebra"),
        ("store missing.png -o new.npz", "missing.png: No such file"),
        ("store empty -o new.npz", "no images"),
        ("store cut.npz -o new.npz", "damaged"),
        ("store in -o nowhere/new.npz", "no folder"),
        ("store in -o new.npz --tnorm lukas", "lukasiewicz"),
        ("store in -o new.npz --tnorm frank:-2", "p in [0, inf]"),
        ("store in -o new.npz --tnorm drastic", "left-continuity"),
        ("store in -o new.npz --topology band:0", "1 or more"),
        ("store in -o new.npz --memory correlation --dual", "takes no --dual"),
        ("store in -o new.npz --size 99999", "pixels"),
        ("store in -o new.npz --size big", "640x480"),
        ("recall m.npz in/0.png -o link.png", "is an input"),
        ("recall m.npz small.png -o out.png", "5x4"),
        ("recall cut.npz in/0.png -o out.png", "damaged"),
        ("recall m.npz in/0.png -o out.xyz", "must end in"),
        ("corrupt in/0.png -o in/0.png", "is an input"),
        ("corrupt in/0.png -o out.png --noise pepper:30", "[0, 1]"),
        ("info in/0.png", "not a saved memory"),
        ("verify 9**9**9", "float can hold"),
        ("verify missing.py", "No such file"),
        ("sweep in -o in", "another folder"),
        ("", "COMMAND"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(line, message, run, X):
    run("store in -o m.npz")
    Path("empty").mkdir()
    Path("typo.py").write_text("def mine(a, b):\n    return a * c\n")
    Path("link.png").symlink_to("in/0.png")
    Path("cut.npz").write_bytes(Path("m.npz").read_bytes()[:300])
    imaging.write("small.png", X[0, :4, :5])

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before, (error,) = contents(), run(line, 2).err.splitlines()
    assert message in error
    assert contents() == before


def test_verify_takes_a_spec_a_formula_or_a_file(run):
    Path("my.python").mkdir()
    for name in ("mine.py", "my.python/MINE.PY"):
        Path(name).write_text("def mine(a, b):\n    return a * b\n", encoding="utf-8-sig")
    axioms = run("verify my.python/MINE.PY --axioms --examples 2").out
    assert " 0 failed" in axioms
    assert "attractors" not in axioms
    report = run("verify 'a*b/2' --examples 2", 1).out
    assert "FAILED  unit" in report
    assert "attractors" in report
    assert "FAILED  left-continuity" in run("verify drastic --examples 2", 1).out
    run("store in -o m.npz --tnorm mine.py:mine")
    assert "Python code" in run("info m.npz", 2).err
    assert "mine" in run("info m.npz --tnorm mine.py").out


def test_recall_says_when_nothing_stored_matches(run, X):
    run("store in -o m.npz --memory potential-field")
    run("corrupt in/1.png -o moved.png --noise shift+rotate+zoom --seed 1")
    assert run("recall m.npz moved.png -o out.png").err == ""
    np.testing.assert_array_equal(imaging.read("out.png"), X[1])
    imaging.write("other.png", X[1][::-1])
    assert "no stored pattern" in run("recall m.npz other.png -o guess.png").err
    run("store in -o still.npz --memory potential-field --no-align")
    assert "no stored pattern" in run("recall still.npz moved.png -o still.png").err


def test_a_file_may_be_the_target_of_two_images(run, X):
    run("store in -o m.npz --memory potential-field --targets in/2.png in/2.png in/0.png")
    np.testing.assert_array_equal(la.load("m.npz").targets_, X[[2, 2, 0]])


def test_a_mask_of_zeros_and_ones_means_what_it_does_in_python(run, X):
    np.save("ones.npy", np.ones((24, 24), np.uint8))
    run("store in -o m.npz")
    run("recall m.npz in/1.png --known ones.npy -o out.png")
    np.testing.assert_array_equal(imaging.read("out.png"), X[1])


def test_tnorms_lists_the_catalogue(run):
    rows = [" ".join(line.split()) for line in run("tnorms").out.splitlines()[1:-2]]
    assert [row.split()[0] for row in rows] == la.tnorms.names()
    assert {
        "drastic no residuum",
        "nilpotent-minimum left-continuous",
        "yager p in [0, inf] continuous (1 - t) ** p",
    } <= set(rows)


def test_sweep_writes_trials_and_summaries(run):
    assert (
        "band:3" in run("sweep in --topology full band:3 --noise pepper salt --trials 3 -o out").out
    )
    assert len(experiments.read_csv("out/trials.csv")) == 12
    means = experiments.read_csv("out/trials.csv").groupby(["topology", "noise"], sort=False)
    summary = experiments.read_csv("out/summary.csv")
    np.testing.assert_allclose(summary["nmse"], means["nmse"].mean())
    assert "topology & pepper 0.3 & salt 0.01" in Path("out/summary.tex").read_text()


def test_leaderboard_ranks_and_says_who_refused(run):
    line = "leaderboard in --memory similarity hopfield:code=bipolar --noise gain+salt -o out"
    result = run(line)
    cells = [row.replace(" ", "").split("|")[1:3] for row in result.out.splitlines()[4:6]]
    assert [cell[0] for cell in cells] == ["similarity", "hopfield:code=bipolar"]
    assert cells[1][1] == "refused"
    assert "two-valued" in result.err
    assert experiments.read_csv("out/leaderboard.csv")["status"].tolist() == ["ok", "refused"]
    assert imaging.read("out/capacity.png").std() > 10
    assert "--force" in run(line, 2).err
    run(f"{line} --force")


def test_the_demo_prints_errors_and_writes_its_figure(run):
    lines = run("demo --size 64").out.splitlines()
    rows = lines[3:8]
    assert [float(row[51:60]) < 0.01 for row in rows] == [True] * 5
    # The threshold and the eight images.
    assert rows[0][60:70].strip() == f"{9 * 64**2 / 1000:.1f} kB"
    assert imaging.read("lattice-am-demo.png").std() > 20
    assert "--force" in run("demo --size 48", 2).err


def test_reproduce_scafim_keeps_published_figures_apart(run, monkeypatch):
    monkeypatch.setattr("lattice_am.experiments.scafim.LARGE", 80)
    assert "80 x 80" in run("reproduce scafim in --trials 2 --large-trials 1").out
    table = experiments.read_csv("scafim-results/scafim-64-table.csv").set_index(
        ["quantity", "source"]
    )
    assert table.loc["density", "blocks:256:F"].tolist() == ["6.25%", "6.25%"]
    assert table.loc[("salt-and-pepper: RNMSE (steps)", "restore (ours)"), "full"] == "exact"
    computed, published, _ = table.loc["pepper: log10 RNMSE (steps)", "band:19:F"]
    assert computed != published == "-1.78 (2.3)"
    assert Path("scafim-results/scafim-64-table.tex").read_text().count("toprule") == 1
    assert "published" not in Path("scafim-results/scafim-80-table.md").read_text()


def test_reproduce_saliency_reports_the_baseline_too(run, monkeypatch):
    monkeypatch.setattr("lattice_am.experiments.saliency.SIZE", 24)
    lines = run("reproduce saliency in --trials 1").out.splitlines()
    header, _, mildest = ([cell.strip() for cell in line.split("|")] for line in lines[2:5])
    rates = dict(zip(header, mildest, strict=True))
    assert rates["noise"] == "salt-and-pepper"
    for name in ("SD-AAM-HAM", "U-AAM", "default field (ours)", "nearest neighbour, L1"):
        assert rates[name].split()[0] == "**100%**"
    # Its recall cannot darken, so the salt stays.
    assert rates["implicative"].split()[0] == "0%"
    assert len(list(Path("saliency-results").glob("*.png"))) == 2
    assert "--resume" in run("reproduce saliency in --trials 1", 2).err
    monkeypatch.delattr("lattice_am.experiments.sweeping.Runner")
    assert run("reproduce saliency in --trials 1 --resume").out.splitlines() == lines
