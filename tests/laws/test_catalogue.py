import pytest

from lattice_am import algebra, laws, tnorms
from lattice_am.laws.proving.memories import PROOFS
from tests.algebras import OTHERS
from tests.definitions import MEMBERS
from tests.effort import SEARCH

EXAMPLES = 12 * SEARCH
NO_HARM = "dense restoration does no harm"


@pytest.mark.parametrize("spec", [*MEMBERS, "dombi:8", "schweizer-sklar:-10"])
def test_every_residuated_t_norm_passes(spec):
    report = laws.check(spec, examples=EXAMPLES)
    assert report.ok, report
    inapplicable = {result.law for result in report.results if result.status != "held"}
    assert inapplicable <= {"isomorphism", "descent", "attractors", NO_HARM}
    sampled = {result.law for result in report if result.method == "sampled"}
    assert not sampled & {"associativity", "left-continuity", "left residual", *PROOFS}
    assert (report["descent"].status == "held") == (tnorms.get(spec).generator is not None)


@pytest.mark.parametrize("name", OTHERS)
def test_every_other_algebra_passes(name):
    report = laws.check(OTHERS[name], examples=EXAMPLES)
    assert report.ok, report
    assert report["optimal recording"].status == "held"
    if name in ("diamond", "pentagon", "non-commutative"):
        assert report["inclusion"].method == report["associativity"].method == "enumerated"
    if name == "kleene-dienes":
        assert report["perfect storage"].detail == "no left unit"


def test_the_report_says_what_was_proved_and_is_repeatable():
    first, second = (laws.check("a*b/(2-a-b+a*b)", seed=3, examples=5) for _ in range(2))
    assert first == second
    assert (first["associativity"].method, first["monotonicity"].method) == ("proved", "proved")
    assert "proved by Z3; sampled" in repr(first)
    assert first["duality"].method == "sampled"
    assert "δε" in first._repr_html_()


test_a_lattice = laws.as_test(algebra.IntervalLattice())
test_an_adjunction = laws.as_test(tnorms.get("product").adjunction(0.5).dual)


def test_a_failing_one_line_test_shows_the_counterexample():
    with pytest.raises(AssertionError, match=r"FAILED +left-continuity.* dict\(w=1.0"):
        laws.as_test("drastic", examples=5)()
