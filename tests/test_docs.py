"""The examples in the README and the manual print what they show, and the reference is whole."""

import doctest
import importlib
import inspect
import pkgutil
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

import lattice_am as la
from lattice_am.cli import main
from tests.optional import require_torch

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(python|pycon|sh)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
DIRECTIVE = re.compile(r"^\.\. (\w+):: (\S+)\n(?: +:members: (.+))?", re.MULTILINE)
PUBLIC = [
    *("algebra", "estimators", "experiments", "imaging", "laws", "laws.strategies", "memories"),
    *("plotting", "relations", "tnorms", "tnorms.implications", "tnorms.negations", "topology"),
]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    pyplot.close("all")
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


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
    if "import torch" in page.read_text("utf-8"):
        require_torch()
    namespace = {"__name__": "example"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for language, file, code in BLOCK.findall(page.read_text("utf-8")):
        if file:
            Path(file).write_text(code, "utf-8")
            importlib.invalidate_caches()
        elif language == "python":
            exec(code, namespace)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), 0)
            assert runner.run(example, clear_globs=False).failed == 0
            namespace |= example.globs
        else:
            for line in code.splitlines():
                run_command(line)


def test_the_gallery_shows_the_catalogue_as_it_is():
    gallery = runpy.run_path(str(ROOT / "docs/tools/gallery.py"))
    assert (ROOT / "docs/gallery.md").read_text("utf-8") == gallery["page"]()


def exports(module):
    """Return what a module offers, by name: its `__all__`, or else what it defines."""
    own = [n for n, v in vars(module).items() if getattr(v, "__module__", None) == module.__name__]
    return {n: getattr(module, n) for n in getattr(module, "__all__", own) if n[0] != "_"}


def shown_in_the_reference(pages):
    for page in pages:
        for directive, name, members in DIRECTIVE.findall(page.read_text("utf-8")):
            if directive.endswith("module"):
                yield (module := importlib.import_module(name))
            if directive == "automodule":
                names = members.split(", ") if members else exports(module)
                # Autodoc passes over the modules and the constants that a package imports.
                yield from filter(callable, (getattr(module, name) for name in names))
            elif directive == "data":
                yield getattr(module, name)
            elif directive != "module":
                yield pkgutil.resolve_name(name)


@pytest.mark.parametrize("needs_torch", [False, True], ids=["without torch", "nn"])
def test_every_public_name_is_in_the_reference_and_has_a_docstring(needs_torch):
    if needs_torch:
        require_torch()
    pages = [page for page in ROOT.glob("docs/api/*.rst") if (page.stem == "nn") == needs_torch]
    shown = {*map(id, shown_in_the_reference(pages))}
    names = ["nn"] if needs_torch else PUBLIC
    modules = [importlib.import_module(f"lattice_am.{name}") for name in names]
    public = {
        f"{module.__name__}.{name}": value
        for module in (modules if needs_torch else [la, *modules])
        for name, value in exports(module).items()
    }
    assert [name for name, value in public.items() if id(value) not in shown] == []
    code = {n: v for n, v in public.items() if inspect.isclass(v) or inspect.isroutine(v)}
    assert [name for name, value in code.items() if not value.__doc__] == []
