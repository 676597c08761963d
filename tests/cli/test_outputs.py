import itertools
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import lattice_am as la
from lattice_am import experiments, imaging
from lattice_am.experiments import demo, sweeping

SWEEP = "sweep in -o paper --trials 2"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(run, monkeypatch):
    """Run a command that must stop before any work, and change nothing."""

    def refused(line):
        before = contents()
        with monkeypatch.context() as patch:
            patch.delattr(sweeping, "Runner")
            patch.delattr(demo, "_repair")
            error = run(line, 2).err
        assert contents() == before
        return error

    return refused


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (SWEEP, "paper/summary.tex"),
        (f"{SWEEP} --resume", "paper/trials.csv"),
        ("leaderboard in -o paper", "paper/capacity.png"),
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
    ("line", "name"),
    [
        ("store in", "b.npz"),
        ("recall m.npz in/0.png", "b.npz"),
        ("recall m.npz in/0.png", "b.png"),
        ("corrupt in/0.png", "b.npz"),
        ("table paper/trials.csv", "b.csv"),
        ("compare paper/trials.csv implicative implicative", "b.md"),
        ("plot paper/trials.csv", "b.svg"),
    ],
)
def test_a_saved_memory_is_replaced_only_under_force(line, name, run, refused, X):
    run(SWEEP)
    for path in ("m.npz", name):
        la.ImplicativeMemory().fit(X[:2]).save(path)
    saved = Path(name).read_bytes()
    assert "--force" in refused(f"{line} -o {name}")
    run(f"{line} -o {name} --force")
    assert Path(name).read_bytes() != saved


@pytest.mark.parametrize(
    "change",
    ["--noise salt", "--seed 1", "--trials 1", "--tnorm product", "--topology band:3", "--size 8"],
)
def test_another_sweep_needs_force(change, run, refused):
    run(SWEEP)
    before = contents()
    assert "--force" in refused(f"{SWEEP} {change}")
    assert "this sweep lacks" in refused(f"{SWEEP} {change} --resume")
    run(f"{SWEEP} {change} --force")
    assert Path("paper/trials.csv").read_bytes() != before[Path("paper/trials.csv")]
    run(f"{SWEEP} {change} --resume")


READS_A_FILE = """
import pathlib, lattice_am as la
class Dim(la.Memory):
    def learn(self, data):
        return lambda cues: float(pathlib.Path("gain").read_text()) * cues
"""


@pytest.mark.parametrize("flags", list(itertools.product(["", "--resume", "--force"], repeat=2)))
def test_trials_are_reused_only_under_resume_and_lost_only_under_force(flags, run, refused):
    Path("dim.py").write_text(READS_A_FILE)
    errors = []
    for count, flag in enumerate(["", *flags], 1):
        Path("gain").write_text(str(gain := 1 / 2**count))
        line = f"sweep in -o paper --memory dim.py --noise pepper:0 --trials {count} {flag}"
        if errors and not flag:
            assert "--resume" in refused(line)
            continue
        run(line)
        errors = errors * (flag == "--resume")
        errors += [(1 - gain) ** 2] * (count - len(errors))
        table = experiments.read_csv("paper/trials.csv")
        assert table["nmse"].tolist() == pytest.approx(errors, abs=0.01)
    assert not list(Path().rglob(".*"))


def test_a_sweep_goes_on_wherever_its_folder_is_moved_but_not_with_other_images(run, refused, X):
    run(SWEEP)
    Path("paper/summary.md").unlink()
    shutil.move("paper", "moved")
    run(line := "sweep ./in -o moved --trials 3 --noise pepper:0.3 salt --resume")
    assert len(experiments.read_csv("moved/trials.csv")) == 6
    imaging.write("in/0.png", ~X[0])
    assert "this sweep lacks" in refused(line)


def test_resuming_replaces_no_memory(run, refused, X):
    run(SWEEP)
    la.ImplicativeMemory().fit(X).save("paper/summary.md")
    assert "saved memory" in refused(f"{SWEEP} --resume")


def test_a_sweep_that_failed_at_once_is_not_in_the_way(run):
    run(f"{SWEEP} --memory hopfield:code=bipolar", 2)
    run(SWEEP)


def test_a_file_that_appears_during_the_work_is_kept(run, monkeypatch):
    work = sweeping.Runner

    def meanwhile(*arguments):
        Path("paper/summary.tex").write_text("mine")
        return work(*arguments)

    monkeypatch.setattr(sweeping, "Runner", meanwhile)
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
