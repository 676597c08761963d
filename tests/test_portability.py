"""No result depends on the processor, and the source runs on every later Python."""

import ast
import symtable
import sys
from pathlib import Path

import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__

import lattice_am

COMPREHENSIONS = ("listcomp", "setcomp", "dictcomp")


def shadowed(scope):
    """Yield the variables of comprehensions that their function also takes from an outer one."""
    for child in scope.get_children():
        if child.get_name() in COMPREHENSIONS and isinstance(scope, symtable.Function):
            names = set(child.get_locals()) & set(scope.get_frees())
            yield from ((name, child.get_lineno()) for name in names)
        yield from shadowed(child)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="comprehensions have no symbol table")
def test_no_comprehension_shadows_a_variable_of_a_closure():
    # Python 3.12.1 and 3.13.0 inline the comprehension, and the closure then raises NameError.
    faulty = "def f(x): return lambda: ([x for x in ()], lambda: x)"
    assert [*shadowed(symtable.symtable(faulty, "faulty", "exec"))] == [("x", 1)]
    for path in Path(lattice_am.__file__).parent.rglob("*.py"):
        assert not [*shadowed(symtable.symtable(path.read_text("utf-8"), path.name, "exec"))], path


def unstable_sorts(source):
    """Yield the lines whose order of equal keys NumPy leaves to the processor's vector code."""
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", None)
        is_stable = "kind='stable'" in map(ast.unparse, call.keywords)
        if name == "argpartition" or (name in ("argsort", "sort_values") and not is_stable):
            yield call.lineno


def test_every_sort_breaks_its_ties_by_index():
    assert [*unstable_sorts("np.argsort(a)\na.argsort(kind='stable')\na.argpartition(1)")] == [1, 3]
    for path in Path(lattice_am.__file__).parent.rglob("*.py"):
        assert not [*unstable_sorts(path.read_text("utf-8"))], path


def test_results_are_the_same_without_vector_code_and_on_one_thread(python):
    code = """
        import hashlib, numpy as np, lattice_am as la
        from lattice_am import imaging
        images = np.array(list(imaging.sample_images(96).values()))
        median, digest = np.median(images[:3], axis=0).astype(np.uint8), hashlib.sha256()
        for noise in "gaussian:0.0001", "gaussian:0.01", "salt-and-pepper:0.3", "random-values:0.3":
            cue = imaging.corrupt(median, noise, seed=0)
            digest.update(la.ImplicativeMemory().fit(images).restore(cue))
        floats = la.ImplicativeMemory().fit(images / 255)
        digest.update(floats.restore(imaging.gaussian(median / 255, 0.001, seed=0)))
        digest.update(la.ImplicativeMemory(topology="similar:5").fit(images).recall(cue))
        print(digest.hexdigest())
    """
    narrow = {
        "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__),
        "OPENBLAS_CORETYPE": "Nehalem",
    }
    assert python(code) == python(code, NUMBA_NUM_THREADS=1, **narrow)
