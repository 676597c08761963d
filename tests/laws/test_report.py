"""A check works wherever it is called from, and its report prints anywhere."""

from functools import partial
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lattice_am import algebra, laws


def test_a_report_prints_in_ascii_and_leaves_the_folder_as_it_was(python, tmp_path):
    code = """
        from lattice_am import algebra, cli, laws, memories
        report = laws.check("drastic", examples=2)
        print(report, report.failures, report["unit"])
        assert laws.decide("T(a, b) <= a", "drastic")
        assert laws.classify("implication:rescher")["identity"]
        assert laws.check(algebra.UnitInterval())
        assert laws.check(memories.KernelMemory(), examples=6)
        assert cli.main(["verify", "max-plus", "--law", "T(a, b) <= a"]) == 1
    """
    text = python(code, PYTHONIOENCODING="ascii")
    assert "(b / a) * a <= b fails" in text
    assert "\\u" not in text
    assert not list(tmp_path.iterdir())


@settings(max_examples=1)
@given(st.integers(0, 9))
def test_a_check_runs_inside_a_hypothesis_test(seed):
    report = laws.check("minimum", seed=seed, examples=3)
    assert report.ok
    assert report["perfect storage"].status == "held"


@pytest.mark.parametrize(
    ("part", "error"), [("proofs.verdict_on", ZeroDivisionError), ("drawing.array", MemoryError)]
)
def test_an_error_of_the_checker_is_raised_and_is_no_verdict(monkeypatch, part, error):
    monkeypatch.setattr(f"lattice_am.laws.{part}", Mock(side_effect=error))
    with pytest.raises(error):
        laws.check(algebra.UnitInterval())


@pytest.mark.parametrize(
    "options",
    [
        {"seed": -1},
        {"seed": 0.5},
        {"examples": 0},
        {"examples": 2.5},
        {"effort": 0},
        {"effort": "2"},
    ],
)
def test_a_bad_seed_or_count_is_refused_and_is_no_verdict(options):
    for ask in (laws.check, laws.classify, partial(laws.decide, "T(a, b) == T(b, a)")):
        with pytest.raises(ValueError, match=f"{min(options)} must be"):
            ask("max-plus", **options)


def test_a_mistyped_law_is_answered_with_the_names():
    report = laws.check("minimum", theorems=False, sample=False)
    with pytest.raises(KeyError, match=r"'asociativity'.* associativity"):
        report["asociativity"]
    with pytest.raises(ValueError, match=r"'asociativity'.* associativity"):
        laws.holds("asociativity", "minimum")
