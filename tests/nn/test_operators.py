"""Operators on tensors have NumPy's values, and the slopes of their definitions."""

import itertools
from math import inf

import numpy as np
import pytest

import lattice_am as la
from lattice_am import tnorms
from lattice_am.tnorms.catalogue import ENTRIES
from tests.definitions import mp, textbook
from tests.optional import require_torch

torch = require_torch()
nn = pytest.importorskip("lattice_am.nn")

#: For each family, values across its range; the first are not extreme.
RANGES = {
    "aczel-alsina": ([0.3, 1, 2, 20], [0, 1e-3, 1e6, inf]),
    "dombi": ([0.3, 1, 2, 20], [0, 1e-3, 1e6, inf]),
    "dubois-prade": ([0.05, 0.6], [0, 1e-9, 1]),
    "frank": ([1e-4, 0.1, 1 - 1e-9, 1, 1.001, 5, 1e9], [0, 1e-300, 1e300, inf]),
    "hamacher": ([1e-6, 1, 5, 1e6], [0, 1e100, inf]),
    "mayor-torrens": ([0.05, 0.6], [0, 1]),
    "schweizer-sklar": ([-20, -1, 0, 1e-9, 0.5, 1, 5], [-inf, -1e6, 50, 1e6, inf]),
    "sugeno-weber": ([-0.9, 0, 3, 1e6], [-1, -1 + 1e-12, 1e100, inf]),
    "yager": ([0.3, 1, 2, 20], [0, 1e-3, 1e6, inf]),
}
FORMULAS = [
    "formula:a*b / (p + (1 - p)*(a + b - a*b)); p=0",
    "min(a, b) if a + b > 1 else 0",
    "b * sqrt(a) if a + b*exp(b) > 1.2 else 0",
    "generator:(1 - t)^p; p=2",
    "generator:1 - t - p*log(t); p=1.5",
    'ordinal-sum:[[0, 0.3, "product"], [0.5, 1, "yager:2"]]',
]
OTHERS = ["kleene-dienes", "uninorm", "gaines", "max-plus", "max-times", "widest-path"]
TOLERANCES = {np.float32: 1e-5, np.float64: 1e-9}
GRID = np.r_[0, 1e-300, 1e-40, 1e-12, 1e-3, 0.1, 0.25, 0.3, 1 / 3, 0.5, 0.6, 0.7, 0.75, 0.9]
GRID = np.r_[GRID, 1 - 1e-3, 1 - 1e-7, 1 - 1e-12, 1 - 2**-53, 1, np.sqrt(2) * np.r_[1:6] % 1]


def members(spec):
    values = [*itertools.chain(*RANGES.get(spec, ()))]
    return [la.get_algebra(f"{spec}:{p}") for p in values] or [la.get_algebra(spec)]


def operations(algebra):
    primal = getattr(algebra, "primal", algebra)
    yield nn.product, algebra.product
    if getattr(primal, "is_residuated", True):
        yield nn.residuum, algebra.left_residual


def square(algebra, dtype):
    low, high = sorted(map(float, (algebra.lattice.bottom, algebra.lattice.top)))
    axis = np.r_[GRID, 3, 1e30, inf, -2, -1e30, -inf]
    return np.meshgrid(*2 * [axis[(low <= axis) & (axis <= high)].astype(dtype)])


def leaves(*arrays, dtype=None):
    return [torch.tensor(array, dtype=dtype, requires_grad=True) for array in arrays]


def params_of(algebra, shift=0):
    params = getattr(getattr(algebra, "primal", algebra), "params", {})
    return {name: leaves(p + shift, dtype=torch.float64)[0] for name, p in params.items()}


def slopes(operation, spec, *values):
    a, b, *p = tensors = leaves(*values, dtype=torch.float64)
    y = operation(a, b, spec, **dict(zip("p", p, strict=False)))
    return [slope.item() for slope in torch.autograd.grad(y, tensors)]


def test_every_family_of_the_catalogue_has_values_to_try():
    assert RANGES.keys() == {name for name, entry in ENTRIES.items() if entry.p_range}


@pytest.mark.usefixtures("blockwise")
@pytest.mark.parametrize("spec", [*ENTRIES, *FORMULAS, *OTHERS])
def test_the_formula_has_the_values_of_numpy_and_finite_gradients_everywhere(spec):
    # Kernels for long formulas take time to compile, and are float64 inside whatever they take.
    is_long = spec in RANGES or spec in FORMULAS or spec == "einstein"
    for primal, dtype in itertools.product(members(spec), TOLERANCES):
        for algebra in [primal] if spec in FORMULAS[1:-1] else [primal, primal.dual]:
            for ours, theirs in operations(algebra):
                A, B = square(algebra, dtype)
                a, b = leaves(A, B)
                y = ours(a, b, algebra)
                expected = theirs(*(x.astype(float if is_long else dtype) for x in (A, B)))
                assert y.dtype == a.dtype
                tolerance, case = TOLERANCES[dtype], f"{ours.__name__} of {algebra}"
                np.testing.assert_allclose(y.detach(), expected, tolerance, tolerance, True, case)
                params = params_of(algebra)
                y = ours(a, b, algebra, **params) if params else y
                for gradient in torch.autograd.grad(y.sum(), [a, b, *params.values()]):
                    assert gradient.isfinite().all(), case


@pytest.mark.parametrize("spec", ["product", "min-plus", "max-times", "hamacher:2", "frank:inf"])
def test_on_the_cpu_the_values_are_those_of_numpy_to_the_last_bit(spec):
    algebra = la.get_algebra(spec)
    for (ours, theirs), dtype in itertools.product(operations(algebra), TOLERANCES):
        A, B = square(algebra, dtype)
        a, b = leaves(A, B)
        y = ours(a, b, spec)
        np.testing.assert_array_equal(y.detach(), theirs(A, B), strict=True)
        assert all(g.isfinite().all() for g in torch.autograd.grad(y.sum(), [a, b]))


@pytest.mark.parametrize("name", RANGES)
def test_the_slopes_of_a_family_are_those_of_the_textbook(name, rng):
    step = mp.mpf(10) ** -12
    for p, which, is_dual in itertools.product(RANGES[name][0], (0, 1), (False, True)):

        def definition(a, b, p, which=which, is_dual=is_dual):
            a, b = (1 - a, 1 - b) if is_dual else (a, b)
            value = 1 if which and a <= b else textbook(name, p)[which](a, b)
            return 1 - value if is_dual else value

        algebra = tnorms.get(f"{name}:{p}")
        for point in rng.uniform(0.02, 0.98, (4, 2)):
            x = np.array([*map(mp.mpf, [*point, p])])
            expected = [
                float((definition(*x + h) - definition(*x - h)) / (2 * step))
                for h in np.eye(3) * step
            ]
            operation = (nn.product, nn.residuum)[which]
            found = slopes(operation, algebra.dual if is_dual else algebra, *point, p)
            # Where the formula is 0/0 the slopes are taken a little to one side.
            is_aside = abs(p - {"frank": 1, "schweizer-sklar": 0}.get(name, inf)) < 1e-5
            tolerance = 1e-4 if is_aside else 1e-7
            np.testing.assert_allclose(found, expected, tolerance, tolerance, True, f"{x} {which}")


@pytest.mark.parametrize("spec", ["product", "lukasiewicz", "frank:5", *FORMULAS, *OTHERS[:2]])
def test_first_and_second_derivatives_pass_gradcheck(spec, rng):
    algebra = la.get_algebra(spec)
    a, b = leaves(*rng.uniform(0.05, 0.95, (2, 12)))
    params = params_of(algebra, shift=0.5)
    for operation, _ in operations(algebra):

        def function(a, b, *values, operation=operation):
            return operation(a, b, algebra, **dict(zip(params, values, strict=True)))

        assert torch.autograd.gradcheck(function, (a, b, *params.values()), fast_mode=True)
        assert torch.autograd.gradgradcheck(function, (a, b, *params.values()), fast_mode=True)


def test_a_formula_that_is_replaced_by_its_limit_still_has_a_slope_in_its_parameter():
    step, a, b = mp.mpf(10) ** -12, mp.mpf(0.5), mp.mpf(0.75)
    above, below = (textbook("schweizer-sklar", p)[0](a, b) for p in (step, -step))
    found = slopes(nn.product, "generator:(1 - t^p) / p", 0.5, 0.75, 0)
    np.testing.assert_allclose(found, [0.75, 0.5, float((above - below) / (2 * step))], 1e-4)


@pytest.mark.parametrize(
    ("operation", "spec", "point", "expected"),
    [
        # A tie or a kink of min and max has the mean of its two sides.
        ("product", "minimum", (0.5, 0.5), (0.5, 0.5)),
        ("product", "lukasiewicz", (0.25, 0.75), (0.5, 0.5)),
        ("product", "lukasiewicz", (0.75, 0.75), (1, 1)),
        # A condition has the slopes of the case that holds.
        ("residuum", "product", (0.5, 0.5), (0, 0)),
        ("residuum", "product", (0, 0), (0, 0)),
        # An edge has the slope from inside.
        ("product", "product", (0, 0.5), (0.5, 0)),
        ("product", "hamacher", (1, 0.5, 2), (0.75, 1, 0)),
        ("product", "hamacher", (0, 0.5, 2), (1 / 3, 0, 0)),
        ("product", "hamacher", (0, 0, 0), (0, 0, 0)),
        ("product", "yager", (1, 1, 2), (1, 1, 0)),
        ("product", "sugeno-weber", (0, 1, 3), (1, 0, 0)),
        ("product", "generator:1 - t - p*log(t)", (0, 1, 1.5), (1, 0, 0)),
        ("product", "generator:-log((3^t - 1) / 2)", (0, 0.5), ((3**0.5 - 1) / 2, 0)),
        ("product", "generator:log(2 / expm1(t * log(3)))", (1e-20, 0.5), ((3**0.5 - 1) / 2, 0)),
        ("product", FORMULAS[-1], (0, 0.15), (0.5, 0)),
        ("residuum", "hamacher", (1, 0.5, 1), (-0.5, 1, 0)),
        ("residuum", "hamacher", (0.5, 0, 1), (0, 2, 0)),
        # The steepest slope is 1 / eps, and an infinite result has none.
        ("residuum", "product", (1e-300, 0), (0, 2**52)),
        ("product", "max-plus", (-inf, 1), (0, 0)),
        ("product", "max-times", (0, inf), (0, 0)),
        ("product", "max-times", (1e30, 2), (2, 1e30)),
    ],
)
def test_slopes_where_there_is_no_derivative(operation, spec, point, expected):
    np.testing.assert_allclose(slopes(getattr(nn, operation), spec, *point), expected, 1e-7, 1e-7)


def test_an_infinite_slope_is_steep_and_keeps_its_sign():
    assert 1e7 < slopes(nn.product, "yager:0.5", 1, 0.5)[0] <= 2**52


@pytest.mark.filterwarnings("ignore:Anomaly Detection")
def test_a_branch_that_is_not_taken_spoils_no_gradient():
    formula = "a*b if a + b <= 1 or not a < 2 else a*b + 0 * sqrt(a + b - 1)"
    a, b = leaves([0.25, 0.75], [0.5, 0.5], dtype=torch.float64)
    with torch.autograd.detect_anomaly():
        (slope,) = torch.autograd.grad(nn.product(a, b, formula).sum(), a, create_graph=True)
        assert slope.tolist() == [0.5, 0.5]
        assert torch.autograd.grad(slope.sum(), b)[0].tolist() == [1, 1]


def test_a_parameter_may_be_given_in_any_way():
    a, p = torch.tensor([0.5], dtype=torch.float64), torch.tensor([2.0])
    for spec in "hamacher", "hamacher:7", tnorms.lookup("hamacher"), tnorms.get("hamacher:inf"):
        assert nn.product(a, 0.5, spec, p=p) == nn.product(a, 0.5, spec, p=2) == 0.2
    assert nn.product(a, 0.5, tnorms.get("hamacher:7").dual, p=p) == 0.8


@pytest.mark.parametrize(
    ("spec", "params", "message"),
    [
        ("yager", {}, "takes p in"),
        ("yager", {"p": -1}, "takes p in"),
        ("yager", {"p": np.nan}, "takes p in"),
        ("yager", {"p": [1.0, 2.0]}, "one number"),
        ("yagr", {"p": 2}, "nearest names are yager"),
        ("yager:2", {"q": 2}, "no parameter 'q'"),
        ("max-plus", {"p": 2}, "no parameter 'p'"),
        ("boolean", {}, "need real numbers"),
        ("drastic", {}, "no residuum"),
        ("(a + b) / 2", {}, "fails"),
    ],
)
def test_a_wrong_algebra_is_refused(spec, params, message):
    tensors = {name: torch.tensor(value) for name, value in params.items()}
    with pytest.raises(ValueError, match=message):
        nn.residuum(torch.tensor(0.5), 0.5, spec, **tensors)


def test_an_operator_that_is_only_python_is_refused_however_it_is_wrapped():
    mine = tnorms.from_function(lambda a, b: a * b)
    for algebra in mine, mine.dual, tnorms.ordinal_sum((0, 0.5, mine)):
        with pytest.raises(ValueError, match="only Python code"):
            nn.product(torch.tensor(0.5), 0.5, algebra)


@pytest.mark.usefixtures("blockwise")
def test_a_formula_that_strays_from_the_kernel_is_refused(monkeypatch):
    monkeypatch.setattr("lattice_am.nn.formulas._typed", lambda _, a, b, p: a * b * (1 - 1e-7))
    a = torch.tensor(0.5)
    assert nn.product(a, a, FORMULAS[0], p=1) == pytest.approx(0.25)
    with pytest.raises(ValueError, match="too extreme"):
        nn.product(a.double(), a, FORMULAS[0], p=1)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_compiled_model_leaves_the_operators_as_they_are(monkeypatch):
    seen, fold_of = [], nn.operators.fold_of

    def watch(*arguments):
        seen.append(torch.compiler.is_compiling())
        return fold_of(*arguments)

    monkeypatch.setattr(nn.operators, "fold_of", watch)
    function = torch.compile(lambda a: nn.product(a / 2, a, "product") + 1, backend="eager")
    assert (function(torch.tensor(0.5)), seen) == (1.125, [False])


def test_the_transforms_of_torch_func_apply():
    def function(a):
        return nn.compose(a, torch.eye(2) / 2, "product") ** 2

    a = torch.tensor([0.5, 0.25])
    assert torch.func.jacrev(function)(a).tolist() == [[0.25, 0], [0, 0.125]]
