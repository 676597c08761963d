import numpy as np
import pytest

from lattice_am import laws
from lattice_am.tnorms import implications, negations

a, b = np.meshgrid(np.arange(9) / 8, np.arange(9) / 8)
NAMED = {
    "Łukasiewicz": np.minimum(1, 1 - a + b),
    "Gödel": np.where(a <= b, 1, b),
    "Goguen": np.where(a <= b, 1, b / np.maximum(a, 1e-9)),
    "Reichenbach": 1 - a + a * b,
    "Kleene-Dienes": np.maximum(1 - a, b),
    "Rescher": 1.0 * (a <= b),
    "Yager": b**a,
    "Weber": np.where(a < 1, 1, b),
    "Fodor": np.where(a <= b, 1, np.maximum(1 - a, b)),
}


@pytest.mark.parametrize("name", NAMED)
def test_the_nine_named_implications(name):
    np.testing.assert_allclose(implications.get(name)(a, b), NAMED[name], 0, 1e-15)
    assert laws.check(implications.get(name)).ok


def test_the_three_constructions():
    sugeno = (1 - a) / (1 + 2 * a)
    np.testing.assert_allclose(implications.r_implication("product")(a, b), NAMED["Goguen"])
    material = implications.sn_implication("lukasiewicz", negations.sugeno(2))
    np.testing.assert_allclose(material(a, b), np.minimum(1, sugeno + b))
    quantum = implications.ql_implication("product", conorm_of="lukasiewicz")
    np.testing.assert_allclose(quantum(a, b), NAMED["Reichenbach"])


@pytest.mark.parametrize(
    ("negation", "expected"),
    [
        (negations.standard, 1 - a),
        (negations.sugeno(-0.5), (1 - a) / (1 - a / 2)),
        (negations.yager(3), (1 - a**3) ** (1 / 3)),
    ],
)
def test_negations(negation, expected):
    np.testing.assert_allclose(negation(a), expected, 0, 1e-15)
    assert laws.check(negation).ok


def test_wrong_names_and_parameters_are_refused():
    for make, value in ((negations.sugeno, -1), (negations.yager, 0), (implications.get, "zadeh")):
        with pytest.raises(ValueError, match=r"needs|names are"):
            make(value)
