"""The prover proves only what is true and refutes only what is false."""

import pytest

from lattice_am.formulas.statements import parse_statement
from lattice_am.laws.proving import solver
from lattice_am.laws.proving.claims import holds_exactly
from lattice_am.laws.proving.prover import prove
from lattice_am.laws.proving.ranges import UNIT


def verdict(text):
    statement = parse_statement(text, {})
    region = tuple((name, UNIT) for name in statement.variables)
    return prove(lambda scope: holds_exactly(statement, (), scope), region, [text])


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("a * b <= a", "a * b < a"),
        ("a > 0 -> a / a == 1", "a / a == 1"),
        ("a > 0 -> 0 * log(a) == 0", "0 * log(a) == 0"),
        ("a > 0 -> not 1 / a < 0", "not 1 / a < 0"),
        ("sqrt((a - b)^2) == abs(a - b)", "sqrt((a - b)^2) == a - b"),
        ("(a - 1)^13 <= 0", "(a - 1)^14 <= 0"),
        ("a^0 == 1", "0^a == 0"),
        ("exp(a + b) == exp(a) * exp(b)", "exp(a * b) == exp(a) * exp(b)"),
        ("a < 1 -> log((a - 1)^2) == 2 * log(1 - a)", "a < 1 -> log((a - 1)^2) == 2 * log(a - 1)"),
        ("a < b -> a^0.7 < b^0.7", "0 < a < b -> a^-0.7 < b^-0.7"),
        ("a < b -> cos(pi * a) > cos(pi * b)", "a < b -> sin(pi * a) < sin(pi * b)"),
        ("tanh(atanh(a / 2)) == a / 2", "atanh(a) >= 0"),
        ("log(2) < 0.69315", "log(2) < 0.69314"),
        ("a^2 != 2", "2 * a^2 != 1"),
        ("limit(sqrt(a + eps)) == sqrt(a)", "limit(eps / (a + eps)) == 0"),
        ("limit(1 if a - eps > 0.3 else 0) == (1 if a > 0.3 else 0)", "limit(1 / eps) > 0"),
        ("a <= a * a + 1 / 4", "a < a * a + 1 / 4"),
        ("limit(exp(-1 / eps)) == 0", "limit(1 if a + eps > 0.3 else 0) == (1 if a > 0.3 else 0)"),
    ],
)
def test_a_truth_is_proved_and_its_near_miss_refuted(true, false):
    assert (verdict(true).status, verdict(false).status) == ("proved", "refuted")


@pytest.mark.parametrize("text", ["exp(a) >= 1 + a", "limit(eps * log(eps)) == 0"])
def test_a_truth_beyond_the_prover_is_unknown(text):
    assert verdict(text).status == "unknown"


@pytest.mark.parametrize("limit", ["QUERY_WORK", "SEARCH_WORK"])
def test_running_out_of_work_proves_nothing(monkeypatch, limit):
    text = "a + b > 0 -> a * b / (a + b - a * b) <= a"
    assert verdict(text).status == "proved"
    monkeypatch.setattr(solver, limit, 16)
    assert verdict(text).status == "unknown"
