"""Order between t-norms, proved through their generators, and what is near it and false."""

import pytest

from lattice_am import laws
from lattice_am.laws.proving import tactics
from lattice_am.laws.proving.ranges import cells
from lattice_am.laws.questions import statement_question
from tests.laws.test_certificates import unfinished

BELOW = "T(a, b) <= U(a, b)"


@pytest.mark.parametrize(
    ("statement", "T", "U"),
    [
        (f"p_T <= p_U -> {BELOW}", "yager", "yager"),
        (f"p_T <= p_U -> {BELOW}", "dombi", "dombi"),
        ("p_U < p_T -> T(x, y) >= U(y, x)", "aczel-alsina", "aczel-alsina"),
        (f"p_T >= p_U -> {BELOW}", "schweizer-sklar", "schweizer-sklar"),
        (f"p_T >= p_U -> {BELOW}", "frank", "frank"),
        ("T(T(a, b), c) <= U(U(a, b), c)", "yager:2.5", "generator:(1 - t)^2.50001"),
        (BELOW, "generator:(1/t - 1)^(7/5)", "generator:(1/t - 1)^1.7"),
        ("p <= 1 -> S(a, b) >= a + b - a*b and U(a, b) <= a", "aczel-alsina", "product"),
        (f"p_U >= 1 -> {BELOW}", "hamacher:0", "dombi"),
    ],
)
def test_an_order_is_proved(statement, T, U):
    assert laws.decide(statement, T=T, U=U).proof == "proved through the ratio of the generators"


def test_cvc5_replays_a_proof_of_order():
    result = laws.decide(BELOW, T="schweizer-sklar:-1.5", U="schweizer-sklar:-2.5")
    assert "l'Hopital" in result.certificate
    assert not unfinished([result])


def test_a_t_norm_on_its_own_is_compared_with_the_product():
    assert laws.decide("T(a, b) >= a * b", "aczel-alsina").where == "p in [1, inf]"


@pytest.mark.parametrize(
    ("statement", "T", "U"),
    [
        (BELOW, "yager:2.50001", "yager:2.5"),
        (f"p_T <= p_U + 1e-9 -> {BELOW}", "dombi", "dombi"),
        (f"p_T <= p_U -> {BELOW}", "schweizer-sklar", "schweizer-sklar"),
        (f"p_T >= p_U - 1e-9 -> {BELOW}", "frank", "frank"),
        # 1 / df is linear for both, but does not begin at 0 for a generator that is bounded.
        (BELOW, "product", "generator:log(2 / (1 + t))"),
        ("0 < a < 1 -> T(a, a) < U(a, a)", "yager:2.5", "yager:2.6"),
        ("T(a, b + 1e-9 * (1 - b)) <= U(a, b)", "yager:2.5", "yager:2.6"),
        ("T(a, b) == U(a, b)", "dombi:2.5", "dombi:2.50001"),
        # The ratio falls near one end only, so at each t it shows one order or the other.
        (BELOW, "aczel-alsina:2.5", "yager:40.5"),
        (f"{BELOW} or T(c, d) >= U(c, d)", "generator:(1 - t)^2.5", "generator:(1/t - 1)^1.5"),
        # The ratio of the slopes is constant, but for a kink.
        (BELOW, "lukasiewicz", "generator:2*(1 - t) + 0.5 - sqrt((t - 0.5)^2)"),
        # It is Yager's t-norm but in one small square.
        (BELOW, "a if a == b == 0.123 else max(0, 1 - ((1-a)^2.5 + (1-b)^2.5)^0.4)", "yager:2.6"),
    ],
)
def test_a_near_miss_is_not_proved_before_any_number_is_tried(statement, T, U):
    asked = statement_question(statement, {"T": T, "U": U})
    [piece, *_] = asked.pieces
    assert not tactics._by_axioms(asked.statement, piece.meanings, cells(piece.region)[-1])
