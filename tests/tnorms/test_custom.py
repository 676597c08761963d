import math
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy

import lattice_am as la
from lattice_am import algebra, tnorms
from lattice_am.formulas import symbolic
from lattice_am.formulas.expression import parse
from tests.definitions import MEMBERS, exactly, on_reals

GRID = np.meshgrid(*[np.array([0, 0.01, 0.25, 0.3, 0.5, 0.72, 0.99, 1])] * 2)
EINSTEIN = "a*b/(2-a-b+a*b)"


def frank(a, b, p):
    return math.log(1 + (p**a - 1) * (p**b - 1) / (p - 1)) / math.log(p)


WAYS_IN = {
    "formula": ("einstein", lambda: tnorms.from_formula(EINSTEIN)),
    "0/0 corner": ("hamacher:0", lambda: tnorms.from_formula("x*y/(x+y-x*y)")),
    "parameter": ("yager:2", lambda: tnorms.from_formula("max(0,1-((1-a)^p+(1-b)^p)^(1/p))", p=2)),
    "cases": ("nilpotent-minimum", lambda: tnorms.from_formula("min(a,b) if a+b > 1 else 0")),
    "strict generator": ("hamacher:0", lambda: tnorms.from_generator("(1-t)/t")),
    "nilpotent generator": ("yager:2", lambda: tnorms.from_generator("(1-t)^p", p=2)),
    "function": ("frank:5", lambda: tnorms.from_function(frank, p=5)),
    "with residuum": (
        "product",
        lambda: tnorms.from_function(lambda a, b: a * b, lambda a, b: b / a),
    ),
    "ordinal sum": ("dubois-prade:0.6", lambda: tnorms.ordinal_sum((0, 0.6, "product"))),
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_each_way_in_gives_a_full_t_norm_that_survives_pickling(way, rng):
    spec, make = WAYS_IN[way]
    t, definition = pickle.loads(pickle.dumps(make())), on_reals(spec)
    a, b = GRID if way != "cases" else np.round(np.multiply(GRID, 16)) / 16
    x, y = exactly(a), exactly(b)
    assert t == make()
    np.testing.assert_allclose(t(a, b), definition.T(x, y).astype(float), 0, 1e-14)
    np.testing.assert_allclose(t.residuum(a, b), definition.implies(x, y).astype(float), 0, 1e-12)
    np.testing.assert_allclose(
        t.conorm(a, b), 1 - definition.T(1 - x, 1 - y).astype(float), 0, 1e-14
    )
    X = rng.random((3, 6))
    np.testing.assert_array_equal(la.ImplicativeMemory(t).fit(X).recall(X), X)


SCHWEIZER_SKLAR = "(1 - t^lambda) / lambda"
EVERY_WAY = {way: make for way, (_, make) in WAYS_IN.items()} | {
    "catalogue": lambda: tnorms.get("lukasiewicz"),
    "catalogue's family": lambda: tnorms.get("frank:2"),
    "catalogue's limit": lambda: tnorms.get("frank:0"),
    "spec": lambda: tnorms.get("generator:1 - t"),
    "SymPy": lambda: tnorms.from_formula(sympy.Symbol("a") * sympy.Symbol("b")),
    "formula found to be one": lambda: algebra.from_formula(EINSTEIN),
    "function found to be one": lambda: algebra.from_function(frank, p=5),
    "member found to be one": lambda: algebra.from_formula("a * b^p", p=2).with_params(p=1),
    "family": lambda: tnorms.family("power", generator="(1-t)^p", params={"p": (1, 4)})(3),
    "limit": lambda: tnorms.from_generator(SCHWEIZER_SKLAR, **{"lambda": 0}),
    "named": lambda: tnorms.from_generator(SCHWEIZER_SKLAR, **{"lambda": 2}).named("mine"),
    "nested sum": lambda: tnorms.ordinal_sum(
        (0.1, 0.4, tnorms.from_generator(SCHWEIZER_SKLAR, **{"lambda": -1})),
        (0.4, 1, tnorms.ordinal_sum((0, 0.5, "hamacher:0"), (0.5, 1, "yager:2"))),
    ),
}
ONLY_CODE = {"function", "with residuum", "function found to be one"}


def members(t):
    return {name for name in dir(t) if not name.startswith("_") and hasattr(t, name)}


@pytest.mark.parametrize("way", EVERY_WAY)
def test_a_t_norm_has_the_same_members_however_it_was_made(way):
    t = EVERY_WAY[way]()
    assert type(t) is tnorms.TNorm
    assert members(t) == members(tnorms.get("product")) > {"formula", "generator", "residuum"}
    assert (t.formula is None) == (t.residuum_formula is None) == (way in ONLY_CODE)
    if way in ONLY_CODE:
        return
    b, a = np.sort(np.random.default_rng(0).random((2, 200)), axis=0)
    values = t.params.values()
    np.testing.assert_allclose(parse(t.formula, "ab", [*t.params])(a, b, *values), t(a, b), 0, 1e-7)
    np.testing.assert_allclose(t.residuum_formula(a, b, *values), t.residuum(a, b), 0, 1e-7)


@pytest.mark.parametrize("spec", [*MEMBERS, "schweizer-sklar:0", "frank:1", "yager:inf"])
def test_the_formula_of_a_sum_holds_that_of_any_summand(spec):
    inner, text = tnorms.get(spec), tnorms.ordinal_sum((0.25, 0.75, spec)).formula
    a, b = np.random.default_rng(0).random((2, 50))
    computed = parse(text, "ab")(0.25 + a / 2, 0.25 + b / 2)
    np.testing.assert_allclose(computed, 0.25 + inner(a, b) / 2, 0, 1e-7)


def test_no_formula_confuses_a_generators_parameter_with_an_argument():
    assert tnorms.from_generator("1 - t^a", a=2).formula is None


@pytest.mark.parametrize(
    ("formula", "params", "has_generator"),
    [
        (EINSTEIN, {}, True),
        ("max(0, a+b-1)", {}, True),
        ("log(1+(p^a-1)*(p^b-1)/(p-1))/log(p)", {"p": 2}, True),
        ("1/(1+((1/a-1)^p+(1/b-1)^p)^(1/p))", {"p": 2}, True),
        ("exp(-((-ln(a))^p+(-ln(b))^p)^(1/p))", {"p": 3}, True),
        ("a*b/max(a,b,p)", {"p": 0.5}, False),
        ("min(a, b)", {}, False),
    ],
)
def test_sympy_derives_the_closed_forms_that_exist(formula, params, has_generator):
    t = tnorms.from_formula(formula, **params)
    assert t.residuum_formula is not None
    assert (t.generator is not None) == has_generator
    if f := t.generator:
        assert f.inverse(f(0.8) + f(0.7)) == pytest.approx(
            t.definition.expression(0.8, 0.7, *params.values())
        )


def test_without_time_or_a_right_form_bisection_finds_the_greatest_float(monkeypatch, rng):
    monkeypatch.setattr(symbolic, "WORK_LIMIT", 0)
    t = tnorms.from_formula("a*b/(3 - 2*(a+b-a*b))")
    assert t.residuum_formula is None
    b, a = np.sort(rng.random((2, 500)), axis=0)
    z = t.residuum(a, b)
    assert (t(a, z) <= b).all()
    assert (t(a, np.nextafter(z, 1)) > b).all()


def test_a_derived_form_that_is_wrong_is_not_trusted(monkeypatch):
    from lattice_am.formulas import derivation

    wrong = [parse("b/a", "ab")]
    monkeypatch.setattr(derivation, "residuum_candidates", lambda _: wrong)
    assert tnorms.from_formula(EINSTEIN).residuum_formula is None


def test_a_generator_with_no_inverse_in_closed_form_is_inverted_by_search():
    def f(t):
        return 1 - t - mpmath.log(t)

    expected = mpmath.findroot(lambda t: f(t) - f(0.7) - f(0.6), 0.4)
    t = tnorms.from_generator("1 - t - log(t)")
    assert t(0.7, 0.6) == pytest.approx(float(expected), 1e-14)
    assert t.formula is t.residuum_formula is None


@pytest.mark.parametrize(
    ("text", "message"),
    [("t", r"f\(1\) must be 0"), ("t*(1-t)", "decrease"), ("min(1, 2-2*t)", "decrease")],
)
def test_what_is_no_generator_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        tnorms.from_generator(text)


@pytest.mark.parametrize(
    "make",
    [
        lambda: tnorms.from_generator("1 - t^p", p=5),
        lambda: tnorms.from_formula("max(a^lambda + b^lambda - 1, 0)^(1/lambda)", **{"lambda": 5}),
    ],
)
def test_a_right_formula_that_cancels_in_floats_is_accepted(make):
    t = make()
    assert (t(0.9, 0.95), t(1, 1e-4)) == (pytest.approx((0.9**5 + 0.95**5 - 1) ** 0.2), 1e-4)
    assert la.ImplicativeMemory(t).fit([[0.2, 0.7]]).recall([0.2, 0.7]).tolist() == [0.2, 0.7]
    assert eval(repr(t)) == t


def test_sympy_expressions_keep_their_cases_and_digits():
    a, b = sympy.symbols("a b")
    assert tnorms.from_formula(sympy.Max(0, a + b - 1))(0.75, 0.5) == 0.25
    cases = sympy.Piecewise((sympy.Min(a, b), (a + b > 1) & (a > 0)), (0, True))
    assert tnorms.from_formula(cases).definition.expression([0.75, 0.25], 0.5).tolist() == [0.5, 0]
    for constant in (sympy.Float(0.1 + 0.2) * a, "(0.1+0.2)*a"):
        assert tnorms.from_formula(constant).definition.expression(1, 1) == 0.30000000000000004


def test_a_function_that_numba_cannot_compile_runs_as_python():
    t = tnorms.from_function(lambda a, b: mpmath.mpf(a) * b)
    with pytest.warns(la.UncompiledWarning):
        assert t.residuum(0.5, 0.25) == 0.5
    assert t.conorm(0.5, 0.5) == 0.75


def test_an_ordinal_sum_scales_each_summand_into_its_square():
    t = tnorms.ordinal_sum([(0.5, 1, "lukasiewicz"), (0, 0.5, tnorms.get("hamacher:0"))])
    np.testing.assert_allclose(t([0.25, 0.25, 0.75], [0.25, 0.75, 0.875]), [1 / 6, 0.25, 0.625])
    np.testing.assert_allclose(t.residuum([0.875, 0.75], [0.625, 0.25]), [0.75, 0.25])
    assert tnorms.get(t.spec) == eval(repr(t)) == t
    for summands in (
        [(0, 0.6, "product"), (0.5, 1, "product")],
        [(0.5, 0.5, "product")],
        [],
        [(1, 2)],
    ):
        with pytest.raises(ValueError, match=r"overlap|summand"):
            tnorms.ordinal_sum(*summands)


@pytest.mark.parametrize(
    "form",
    [
        {"formula": "log(1+(p^a-1)*(p^b-1)/(p-1))/log(p)"},
        {"generator": "log((p-1)/(p^t-1))"},
        {"function": frank},
    ],
)
def test_a_registered_family_works_wherever_a_spec_does(form):
    tnorms.register(tnorms.family("Mine", params={"p": (1.5, 100)}, **form))
    t = la.get_algebra("mine:5")
    assert (t.spec, t(0.5, 0.75)) == ("mine:5", pytest.approx(frank(0.5, 0.75, 5)))
    assert pickle.loads(pickle.dumps(t)).with_params(p=7).spec == "mine:7"
    with pytest.raises(ValueError, match=r"p in \[1.5, 100\]"):
        t.with_params(p=1)


def test_the_catalogue_cannot_be_replaced_and_a_name_is_needed():
    t = tnorms.from_formula("a*b")
    with pytest.raises(ValueError, match="belongs to the library"):
        tnorms.register(t, "Łukasiewicz")
    with pytest.raises(ValueError, match="needs a name"):
        tnorms.register(t)


@pytest.mark.parametrize(
    ("make", "law"),
    [
        (lambda: "drastic", "left-continuity"),
        (lambda: "yager:0", "left-continuity"),
        (lambda: "a*b*(1+(1-a)*(1-b))", "associativity"),
        (lambda: "a*b/2", "unit"),
        (lambda: tnorms.ordinal_sum((0.4, 0.45, "a*b*(1+(1-a)*(1-b))")), "associativity"),
        (lambda: "a+b-1", "closure"),
        (lambda: tnorms.ordinal_sum((0.1, 0.7, "drastic")), "left-continuity"),
        (lambda: tnorms.from_function(lambda a, b: a * b, lambda a, b: 1 - a + b), "too large"),
    ],
)
def test_a_memory_refuses_what_is_no_residuated_t_norm(make, law):
    memory = la.ImplicativeMemory(make())
    with pytest.raises(la.AxiomError, match=f"{law}.* at .* = "):
        memory.fit([[0.2, 0.7]])


def test_an_installed_plugin_adds_its_t_norms_and_a_broken_one_is_named(python, tmp_path):
    source = shutil.copytree(Path(__file__).parents[2] / "examples/plugin", tmp_path / "source")
    project, group = source / "pyproject.toml", '"lattice_am.tnorms"]\n'
    faulty = 'faulty = "lattice_am_example:missing"\n'
    project.write_text(project.read_text().replace(group, group + faulty))
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    code = """
        import warnings
        from lattice_am import algebra, tnorms
        print(tnorms.get("quadratic")(0.75, 0.75), tnorms.get("rational:2")(0.5, 0.5))
        with warnings.catch_warnings(record=True) as caught:
            print("quadratic" in tnorms.names(), caught[0].message)
    """
    values, listing = python(code, PYTHONPATH=tmp_path / "site").splitlines()
    assert list(map(float, values.split())) == pytest.approx([0.125**0.5, 0.2])
    assert listing.startswith(
        "True the t-norm plugin 'faulty' (lattice_am_example:missing) is broken"
    )


@pytest.mark.parametrize("spec", ["frank:2", "formula:a*b/max(a,b,p); p=0.75"])
def test_parameters_cannot_be_changed_behind_the_kernels(spec):
    t = tnorms.get(spec)
    with pytest.raises(TypeError):
        t.params["p"] = 0.25
    with pytest.raises(AttributeError):
        t.params = {"p": 0.25}
    assert t.with_params(p=0.25).params == {"p": 0.25} != t.params


def test_a_spec_gives_one_object_until_a_name_in_it_is_registered_anew():
    specs = "again:2", 'ordinal-sum:[[0, 1, "again:2"]]'
    for formula, value in (("a*b / max(a, b, 1/p)", 0.125), ("min(a, b) + 0*p", 0.25)):
        tnorms.register(tnorms.family("again", formula=formula, params={"p": (1, 4)}))
        for spec in specs:
            assert tnorms.get(spec) is tnorms.get(spec)
            assert tnorms.get(spec)(0.25, 0.25) == value
