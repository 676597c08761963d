import itertools
import pickle
from functools import cache
from math import exp, inf

import numpy as np
import pytest

import lattice_am as la
from lattice_am import tnorms
from lattice_am.tnorms.catalogue import ENTRIES
from tests.definitions import MEMBERS, mp, textbook

PARAMETERS = {
    "hamacher": [0, 1e-300, 1e-9, 0.5, 1, 2, 1e9, 1e300, inf],
    "frank": [0, 1e-300, exp(-80), 0.1, 1 - 1e-12, 1, 1 + 1e-9, 2, 1e9, 1e200, 1e308, inf],
    "yager": [0, 1e-4, 0.01, 0.5, 1, 2, 400, 1e9, inf],
    "dombi": [0, 1e-4, 0.01, 0.5, 1, 2, 200, 1e9, inf],
    "aczel-alsina": [0, 1e-3, 0.1, 0.5, 1, 2, 200, 1e9, inf],
    "schweizer-sklar": [-inf, -1e9, -200, -1, -1e-17, 0, 1e-200, 1e-17, 0.5, 1, 2, 200, inf],
    "sugeno-weber": [-1, -1 + 1e-12, -0.5, 0, 1e-17, 2, 1e12, 1e300, inf],
    "dubois-prade": [0, 1e-300, 0.3, 0.5, 1],
    "mayor-torrens": [0, 1e-300, 0.3, 0.5, 1],
}
SINGLES = ["minimum", "product", "lukasiewicz", "nilpotent-minimum", "einstein", "drastic"]
EVERY = [(name, None) for name in SINGLES] + [(n, p) for n, ps in PARAMETERS.items() for p in ps]
POINTS = [0, 1e-20, 1e-3, 0.31, 0.5, 0.5 + 1e-9, 0.83, 1 - 1e-6, 1 - 2**-53, 1]
#: Every operator is within this of its definition, absolutely.
TOLERANCE = 1e-13
GIVE = mp.mpf(2) ** -50


def test_every_entry_is_covered():
    assert sorted(ENTRIES) == sorted([*SINGLES, *PARAMETERS])
    assert {m.partition(":")[0] for m in MEMBERS} == set(ENTRIES) - {"drastic"}


@pytest.mark.parametrize(("name", "p"), EVERY)
def test_all_four_operators_agree_with_mpmath(name, p):
    t = tnorms.get(name if p is None else f"{name}:{p!r}")
    a, b = np.array(list(itertools.product(POINTS, POINTS))).T
    with mp.workdps(400):
        T, implies = textbook(name, p)
        pairs = [(mp.mpf(x), mp.mpf(y)) for x, y in zip(a, b, strict=True)]

        def operation(x, y):
            return min(x, y) if max(x, y) == 1 else T(x, y)

        @cache
        def residuum(x, y):
            return 1 if x <= y else y if x == 1 else implies(x, y)

        expected = {t: [operation(x, y) for x, y in pairs]}
        expected[t.conorm] = [1 - operation(1 - x, 1 - y) for x, y in pairs]
        for operator, values in expected.items():
            np.testing.assert_allclose(operator(a, b), np.array(values, float), 0, TOLERANCE)
        if implies is None:
            return
        # A residuum gives way until the adjunction holds as computed. Where T is nearly flat,
        # that takes it to the true residuum of a b that is a few ulps away.
        lowest = [residuum(x, y * (1 - GIVE)) for x, y in pairs]
        highest = [1 - residuum(1 - x, max(0, 1 - y * (1 + GIVE))) for x, y in pairs]
        for values, low, high in (
            (t.residuum(a, b), lowest, [residuum(x, y) for x, y in pairs]),
            (t.coimplication(a, b), [1 - residuum(1 - x, 1 - y) for x, y in pairs], highest),
        ):
            assert (np.array(low, float) - TOLERANCE <= values).all()
            assert (values <= np.array(high, float) + TOLERANCE).all()
            assert (values[a == b] == values[0]).all()


@pytest.mark.parametrize("spec", MEMBERS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_unit_and_the_adjunction_hold_to_the_last_bit(spec, dtype, rng):
    t = tnorms.get(spec)
    values = np.r_[np.arange(256) / 255, 10.0 ** -rng.uniform(0, 45, 40), 1 - rng.random(20) ** 20]
    a, b = np.meshgrid(values.astype(dtype), values.astype(dtype))
    assert (t(t.residuum(a, b), a) <= b).all()
    np.testing.assert_array_equal(t(np.ones_like(a), a), a)
    np.testing.assert_array_equal(t(a, b), t(b, a))
    if dtype is np.float64:
        assert (t.conorm(t.coimplication(a, b), a) >= b).all()
        np.testing.assert_array_equal(t.conorm(np.zeros_like(a), a), a)


@pytest.mark.parametrize(
    ("spec", "operator", "a", "b", "expected"),
    [
        ("hamacher:0", "product", 0, 0, 0),
        ("hamacher:0", "conorm", 1, 1, 1),
        ("hamacher:0", "product", 0.5, 0.5, 1 / 3),
        ("product", "residuum", 0, 0, 1),
        (f"frank:{exp(-80)}", "product", 0.5, 0.5, 0.49133566024300068),
        ("frank:1e200", "product", 0.9, 0.9, 0.8),
        ("yager:400", "product", 0.9, 0.9, 0.89982656297653043),
        ("dombi:200", "product", 0.01, 0.5, 0.01),
        ("schweizer-sklar:1e-17", "product", 0.5, 0.5, 0.25),
        ("schweizer-sklar:0.5", "product", 0.04, 0.04, 0),
        ("schweizer-sklar:2", "product", 0.5, 0.5, 0),
        ("schweizer-sklar:-1", "product", 0.5, 0.5, 1 / 3),
        ("aczel-alsina:2", "product", 0.5, 1, 0.5),
        ("nilpotent-minimum", "product", 1e-20, 1, 1e-20),
    ],
)
def test_values_that_other_libraries_got_wrong(spec, operator, a, b, expected):
    result = getattr(tnorms.get(spec), operator)(float(a), float(b))
    assert result == pytest.approx(expected, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    "spec",
    [*MEMBERS, "hamacher:3", "frank:1", "frank:0.1", "schweizer-sklar:2", "sugeno-weber:-0.5"],
)
def test_a_generator_generates_its_t_norm(spec):
    name, _, p = spec.partition(":")
    f = tnorms.get(spec).generator
    assert (f is None) == (
        name in ("minimum", "nilpotent-minimum", "dubois-prade", "mayor-torrens")
    )
    for a, b in itertools.product([0, 0.2, 0.7, 0.9, 1] if f else [], repeat=2):
        expected = textbook(name, p or None)[0](mp.mpf(a), mp.mpf(b))
        assert f.inverse(f(a) + f(b)) == pytest.approx(float(expected), abs=1e-14)


@pytest.mark.parametrize("spec", [*MEMBERS, "drastic", "frank:inf"])
def test_entries_are_values_with_formulas_and_sources(spec):
    t = tnorms.get(spec)
    assert t == eval(repr(t)) == tnorms.get(t.spec) == pickle.loads(pickle.dumps(t))
    assert t.spec == spec
    assert t != tnorms.get("frank:3")
    assert t.latex in t._repr_latex_()
    assert t.source


@pytest.mark.parametrize(
    ("typed", "spec"),
    [
        ("Łukasiewicz", "lukasiewicz"),
        (" NILPOTENT_minimum ", "nilpotent-minimum"),
        ("Gödel", "minimum"),
        ("goguen", "product"),
        ("Aczél–Alsina: 2.0", "aczel-alsina:2"),
        ("frank:p=2", "frank:2"),
    ],
)
def test_specs_are_read_as_people_type_them(typed, spec):
    assert la.get_algebra(typed).spec == spec


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("lukasievich", "nearest names are lukasiewicz"),
        ("frank", r"takes p in \[0, inf\]"),
        ("frank:-1", "got p = -1"),
        ("frank:nan", "got p = nan"),
        ("frank:1,2", "takes p"),
        ("frank:two", "must be numbers"),
        ("product:2", "takes no parameters"),
        ("max-plus", "not a t-norm"),
    ],
)
def test_a_wrong_spec_is_explained(spec, message):
    with pytest.raises(ValueError, match=message):
        tnorms.get(spec)


def test_the_drastic_product_has_no_residuum():
    with pytest.raises(la.AxiomError, match="no residuum"):
        tnorms.get("drastic").residuum(0.5, 0.25)


def test_operators_keep_levels_and_refuse_what_is_no_degree():
    levels = np.array([200, 100], np.uint8)
    assert tnorms.get("lukasiewicz")(levels, levels[0]).tolist() == [145, 45]
    assert tnorms.get("product")(levels, levels).tolist() == [157, 39]
    for wrong in ([np.nan, 0.5], [0.5, np.nan], [1.5, 0], [2, 1]):
        with pytest.raises(ValueError, match="holds"):
            tnorms.get("minimum")(wrong, 0.5)


def test_naming_or_copying_a_member_leaves_the_shared_one_alone():
    named = pickle.loads(pickle.dumps(tnorms.get("frank:2").named("paper")))
    assert (named.spec, tnorms.get("frank:2").spec) == ("paper:2", "frank:2")
    assert pickle.loads(pickle.dumps(tnorms.lookup("frank")))(2) == named
