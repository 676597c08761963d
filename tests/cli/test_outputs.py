import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from lattice_am import experiments, imaging
from lattice_am.experiments import demo, trials

SWEEP = "sweep in -o paper --trials 2"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(run, monkeypatch):
    """Run a command that must stop before any work, and change nothing."""

    def refused(line):
        before = contents()
        with monkeypatch.context() as patch:
            patch.delattr(trials, "run")
            patch.delattr(demo, "_repair")
            error = run(line, 2).err
        assert contents() == before
        return error

    return refused


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (SWEEP, "paper/summary.tex"),
        (SWEEP, "paper/trials.csv"),
        ("reproduce scafim in -o paper", "paper/scafim-512-density.png"),
        ("reproduce saliency in", "saliency-results/saliency-summary.md"),
        ("demo", "lattice-am-demo.png"),
    ],
)
def test_a_file_of_the_users_is_not_replaced(line, name, refused):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("mine")
    assert f"{Path(name)} exists" in refused(line)


@pytest.mark.parametrize(
    "change",
    ["--noise salt", "--seed 1", "--trials 1", "--tnorm product", "--topology band:3", "--size 8"],
)
def test_another_sweep_needs_force(change, run, refused):
    run(SWEEP)
    before = contents()
    assert "another run" in refused(f"{SWEEP} {change}")
    run(f"{SWEEP} {change} --force")
    assert Path("paper/trials.csv").read_bytes() != before[Path("paper/trials.csv")]
    run(f"{SWEEP} {change}")


def test_another_leaderboard_needs_force(run, refused):
    code = "import lattice_am as la\nclass Dim(la.Memory): learn = lambda _, d: lambda q: q / 2"
    Path("dim.py").write_text(code)
    run(line := "leaderboard in --memory dim.py --noise pepper --trials 1")
    run(line)
    assert "another run" in refused(f"{line} --time-limit 5")
    Path("dim.py").write_text(code.replace("2", "4"))
    assert "another run" in refused(line)


def test_edited_inputs_or_outputs_make_another_sweep(run, refused, X):
    Path("mine.py").write_text("def mine(a, b):\n    return a * b\n")
    run(line := f"{SWEEP} --tnorm mine.py")
    run(line)
    Path("mine.py").write_text("def mine(a, b):\n    return min(a, b)\n")
    assert "another run" in refused(line)
    run(f"{SWEEP} --force")
    imaging.write("in/0.png", ~X[0])
    assert "another run" in refused(SWEEP)
    imaging.write("in/0.png", X[0])
    with Path("paper/summary.md").open("a") as file:
        file.write("My remarks.")
    assert "summary.md has been changed" in refused(SWEEP)


def test_the_same_sweep_resumes_and_continues_wherever_its_folder_is_moved(run):
    run(SWEEP)
    Path("paper/summary.md").unlink()
    run(f"{SWEEP} --noise pepper:0.3 --jobs 1")
    shutil.move("paper", "moved")
    run("sweep ./in -o moved --trials 3")
    assert len(experiments.read_csv("moved/trials.csv")) == 3


def test_a_file_that_appears_during_the_work_is_kept(run, monkeypatch):
    work = trials.run

    def meanwhile(*arguments):
        Path("paper/summary.tex").write_text("mine")
        return work(*arguments)

    monkeypatch.setattr(trials, "run", meanwhile)
    assert "summary.tex exists" in run(SWEEP, 2).err
    assert Path("paper/summary.tex").read_text() == "mine"


def test_not_even_force_replaces_an_input(refused):
    Path("trials.csv").write_text("0,1\n1,0\n")
    assert "is an input" in refused("sweep trials.csv -o . --force")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_commands_print_in_any_encoding(encoding, run):
    Path("in/0.png").rename("in/Łukasz 猫.png")
    with Path("out").open("w", encoding=encoding) as out, redirect_stdout(out):
        for line in ("store in -o m.npz", "info m.npz", "tnorms", "sweep in --trials 1"):
            run(line)
        for name in ("store", "recall", "corrupt", "verify", "sweep", "reproduce"):
            run(f"{name} --help")
    printed = Path("out").read_text(encoding)
    assert r"\u0141ukasz \u732b.png" in printed
    assert printed.count("usage: lattice-am") == 6


def test_plain_images_and_tables_need_no_slow_library(python, X):
    Path("x.csv").write_text("0.25,0.5,1\n0.75,0,0.125\n")
    code = """
        import sys
        from lattice_am.cli import main
        for line in ("corrupt in/0.png -o a.png --noise salt+gaussian", "corrupt x.csv -o y.csv"):
            assert main(line.split()) == 0
        print(list({"pandas", "scipy.io", "scipy.sparse", "skimage", "tifffile"} & {*sys.modules}))
    """
    assert python(code) == "[]"
