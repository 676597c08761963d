"""`decide` and `classify`, against Klement, Mesiar and Pap, and Baczyński and Jayaram."""

import pytest

from lattice_am import algebra, laws, tnorms
from lattice_am.cli import main
from lattice_am.errors import TooLargeError
from tests.effort import SEARCH

DOMINATES = "U(T(a, b), T(c, d)) >= T(U(a, c), U(b, d))"


def product(a, b):
    return a * b


@pytest.mark.parametrize(
    ("statement", "subject", "method"),
    [
        ("T(a, b) <= min(a, b)", "yager", "proved"),
        ("T(x, y) ≤ x·y", "einstein", "proved"),
        ("p >= 1 -> T(a, b) >= a + b - 1", "yager", "proved"),
        ("I(T(a, b), c) == I(a, I(b, c))", "yager:2", "proved"),
        ("T(a, b) + S(a, b) = a + b", "frank:2", "proved"),
        ("T(a, b) >= a * b", "generator:(1 - t) / t", "proved"),
        ("a == 0 or T(a, b) / a <= 1", "product", "proved"),
        ("I(a, b) >= b", "implication:reichenbach", "proved"),
        ("T(a, b) <= U(a, b)", {"T": "yager:2", "U": "yager:3"}, "proved"),
        ("p_T <= p_U -> T(a, b) >= U(a, b)", {"T": "hamacher", "U": "hamacher"}, "proved"),
        (DOMINATES, {"T": "dombi", "U": "minimum"}, "proved"),
        (DOMINATES, {"T": "lukasiewicz", "U": "product"}, "proved"),
        ("T(a, b) <= min(a, b)", algebra.LukasiewiczChain(5), "enumerated"),
        ("T(a, b) <= min(a, b)", product, "sampled"),
        ("T(a, b) >= a * b", "frank:0.5", "proved"),
        ("T(a, b) >= a * b * (1 - (1 - a) * (1 - b))", "frank:2", "sampled"),
        ("T(a, b) == T(b, a)", "max-plus", "sampled"),
    ],
)
def test_a_true_statement_holds(statement, subject, method):
    result = laws.decide(statement, subject, examples=10 * SEARCH)
    assert (bool(result), result.method) == (True, method)


@pytest.mark.parametrize(
    ("statement", "subject", "method"),
    [
        ("T(a, b) < min(a, b)", "product", "refuted"),
        ("T(a, b) / a <= 1", "product", "refuted"),
        ("T(a + b, a) <= 1", "product", "refuted"),
        ("T(a, b) >= a * b", "frank:2", "refuted"),
        ("T(a, b) >= a + b - 1", "yager", "refuted"),
        ("T(a, b) <= min(a, b)", "uninorm", "refuted"),
        (DOMINATES, {"T": "product", "U": "lukasiewicz"}, "refuted"),
        ("T(a, b) < min(a, b)", product, None),
        ("T(a, b) / a <= 1", product, None),
        ("not T(a, b) == 0.25", product, None),
        ("T(a, a) == a", algebra.LukasiewiczChain(5), None),
    ],
)
def test_a_false_statement_fails_at_a_point_that_replays(statement, subject, method):
    result = laws.decide(statement, subject, examples=10)
    assert (result.status, result.method, result.detail) == ("failed", method, "")
    assert not laws.holds(statement, subject, **result.counterexample)


def test_the_speeds_of_two_limits_are_not_carried_over_from_another_scale():
    statement = "0 < a < 1 and 0 < b < 1 -> T(a + eps, b) == T(a, b + eps)"
    assert laws.decide(statement, "lukasiewicz").method == "proved"
    assert laws.decide(statement, "yager:2").method != "proved"


def test_a_family_says_where_a_statement_holds_and_where_that_is_not_known():
    assert laws.decide("T(a, b) >= a * b", "hamacher").where == "p in [0, 1]"
    assert laws.decide("T(a, a) >= a^2 / 2.5", "hamacher").where.startswith("p in [0, 2.5]")
    assert "undecided for p in (1, inf)" in laws.decide("T(a, b) >= a * b", "frank").where


@pytest.mark.parametrize(
    ("statement", "error", "message"),
    [
        ("T(a, b)", ValueError, "must be a comparison"),
        ("T(a) < 1", ValueError, "T takes 2 arguments"),
        ("U(a, b) < 1", ValueError, "no operator is named U"),
        ("T(a, b) <= ab", ValueError, "write products with"),
        ("T <= 1", ValueError, "T is a function"),
        ("T(a, b <= 1", ValueError, "check its brackets"),
        ("T(a, b) <= open(a)", ValueError, "open of 1 arguments is not known"),
        ("a + b + c + d + f + g + h + i + j > 0", TooLargeError, "8 variables"),
    ],
)
def test_a_bad_statement_is_refused_with_its_cause(statement, error, message):
    with pytest.raises(error, match=message):
        laws.decide(statement, "product")


CONTINUOUS = {"continuous", "divisible"}
STRICT = CONTINUOUS | {"archimedean", "strict"}
NILPOTENT = CONTINUOUS | {"archimedean", "nilpotent", "involutive"}


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("minimum", CONTINUOUS | {"idempotent", "lipschitz"}),
        ("product", STRICT | {"lipschitz"}),
        ("lukasiewicz", NILPOTENT | {"lipschitz"}),
        ("drastic", {"archimedean"}),
        ("nilpotent-minimum", {"involutive"}),
        ("hamacher:2.5", STRICT),
        ("yager:0.9", NILPOTENT),
        ("generator:-log(t)", STRICT | {"lipschitz"}),
        (tnorms.ordinal_sum((0, 0.5, "yager:2")), CONTINUOUS | {"lipschitz"}),
        ("implication:godel", {"neutrality", "exchange", "identity", "ordering"}),
        ("implication:reichenbach", {"neutrality", "exchange", "contraposition"}),
        ("implication:rescher", {"identity", "ordering", "contraposition"}),
    ],
    ids=lambda value: "" if isinstance(value, set) else str(value),
)
def test_the_properties_of_an_operator_are_all_decided(subject, expected):
    report = laws.classify(subject)
    assert {result.law for result in report if result} == expected
    assert {result.method for result in report} <= {"proved", "refuted"}
    for result in report.failures:
        assert not laws.holds(result.law, subject, **result.counterexample)


def test_what_has_no_formula_is_classified_by_sampling_or_enumerating():
    assert {r.law for r in laws.classify(product) if r.method == "sampled"} == STRICT | {
        "lipschitz"
    }
    chain = laws.classify(algebra.LukasiewiczChain(4))
    assert {r.law for r in chain if r.method == "enumerated"} == {"divisible", "involutive"}
    assert chain["strict"].status == "not applicable"


@pytest.mark.parametrize(
    ("family", "name", "expected"),
    [
        ("schweizer-sklar", "strict", "p in (-inf, 0]"),
        ("schweizer-sklar", "nilpotent", "p in (0, inf)"),
        ("schweizer-sklar", "lipschitz", "p in [-inf, 1]"),
        ("yager", "idempotent", "p = inf"),
        ("yager", "strict", ""),
    ],
)
def test_a_family_has_a_property_on_its_published_range(family, name, expected):
    assert laws.classify(family)[name].where == expected


def test_verify_checks_a_family_in_a_file_over_its_whole_range(tmp_path, capsys):
    file = tmp_path / "mine.py"
    file.write_text(
        "from lattice_am import tnorms\n"
        "mine = tnorms.family('mine', formula='0 if a + b <= p else min(a, b)', "
        "params={'p': (0, 1.01)})\n"
    )
    assert main(["verify", str(file), "--axioms", "--examples", "2"]) == 1
    assert "FAILED  unit" in capsys.readouterr().out


def test_verify_checks_a_class_of_memory_in_a_file(tmp_path, capsys):
    file = tmp_path / "mine.py"
    file.write_text(
        "import lattice_am as la\n"
        "class Broken(la.ProjectionMemory):\n"
        "    def recall(self, cues, **options):\n"
        "        raise RuntimeError('no recall')\n"
    )
    assert main(["verify", str(file), "--axioms", "--examples", "1"]) == 1
    assert "RuntimeError: no recall" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["yager", "--axioms"], 0, "16 held (16 proved)"),
        (["a*b/(1-p*(1-a)*(1-b))", "--range", "p=-1:1.5", "--axioms"], 1, "FAILED  closure"),
        (["yager", "--range", "p=1:3", "--law", "T(a,b) >= a+b-1"], 0, "proved"),
        (["product", "--law", "T(a,b) <= U(a,b)", "--operator", "U=einstein"], 1, "fails at"),
        (["implication:godel", "--classify"], 0, "no      contraposition"),
        (["yager", "--range", "p=-1:3"], 2, "yager takes p in [0, inf]"),
        (["product", "--range", "p=0:1"], 2, "is no family"),
    ],
)
def test_the_command_line_reaches_it_all(capsys, arguments, status, shown):
    assert main(["verify", *arguments, "--examples", "2"]) == status
    assert shown in "".join(capsys.readouterr())
