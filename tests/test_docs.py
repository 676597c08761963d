"""Every example in the README, the manual and `examples/` runs, and prints what it shows."""

import doctest
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

from lattice_am.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(python|pycon|sh)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "lattice-am":
        assert main(arguments) == 0, line
    elif program == "python":
        subprocess.run([sys.executable, *arguments], check=True, timeout=300)
    else:
        # These set up the environment that the tests are already running in.
        assert program in ("pip", "make"), line


@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_examples_of_a_page(page):
    namespace = {"__name__": "example"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for language, file, code in BLOCK.findall(page.read_text("utf-8")):
        if file:
            Path(file).write_text(code, "utf-8")
        elif language == "python":
            exec(code, namespace)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), 0)
            assert runner.run(example, clear_globs=False).failed == 0
            namespace |= example.globs
        else:
            for line in code.splitlines():
                run_command(line)


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda p: p.name)
def test_an_example_script_prints_or_draws(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out or list(Path().glob("*.png"))


def test_the_gallery_shows_the_catalogue_as_it_is():
    gallery = runpy.run_path(str(ROOT / "docs/tools/gallery.py"))
    assert (ROOT / "docs/gallery.md").read_text("utf-8") == gallery["page"]()
