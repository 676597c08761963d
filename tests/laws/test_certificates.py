"""Another solver, cvc5, replays the proofs."""

import pickle
import re
from functools import cache

import cvc5
import pytest

from lattice_am import algebra, laws, tnorms
from lattice_am.cli import main
from lattice_am.laws.proving import solver
from lattice_am.laws.proving.claims import holds_exactly, stated
from lattice_am.laws.proving.memories import PROOFS
from lattice_am.laws.proving.prover import prove
from lattice_am.laws.proving.ranges import UNIT
from lattice_am.laws.proving.restating import Restatement
from lattice_am.laws.questions import property_questions, statement_question
from lattice_am.laws.report import Result
from lattice_am.laws.resolving import resolve
from lattice_am.tnorms.catalogue import ENTRIES

#: cvc5's own steps for one query, so that no machine's speed decides.
WORK = 300_000


@cache
def replay(text):
    """Return cvc5's answer to each query."""
    other = cvc5.Solver(cvc5.TermManager())
    other.setOption("rlimit-per", str(WORK))
    parser = cvc5.InputParser(other)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "certificate")
    printed = ""
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(other, parser.getSymbolManager())
    return [line.split()[0] for line in printed.splitlines()]


def unfinished(results):
    """Replay each query once, though many laws share it; return the laws that are not confirmed."""
    left = set()
    for result in results:
        assert (result.certificate is not None) == (result.method == "proved")
        head, *queries = (result.certificate or "").split("(push 1)")
        logic = re.findall(r"\(set-logic \w+\)", head)
        answers = {answer for query in queries for answer in replay(f"{logic[0]}(push 1){query}")}
        assert answers <= {"unsat", "unknown"}, result
        assert bool(answers) == (result.method == "proved")
        left |= {result.law} if "unknown" in answers else set()
    return left


@pytest.mark.parametrize("name", ENTRIES)
def test_cvc5_finishes_every_axiom_and_property_of_the_catalogue(name):
    # These are what `classify` decides, without its search for the range of each.
    questions = property_questions(resolve(name)).values()
    results = [question.run(0, 1, sample=False) for question in questions]
    results += laws.check(name, theorems=False, sample=False)
    assert not unfinished(results)


def test_cvc5_finishes_every_theorem():
    report = laws.check(algebra.LukasiewiczChain(2), sample=False, examples=1)
    assert {report[name].method for name in PROOFS} == {"proved"}
    assert not unfinished(report)
    assert "associativity (enumerated)" in report["one step"].certificate


@pytest.mark.parametrize(
    ("statement", "subject", "said"),
    [
        ("T(a, b) <= min(a, b)", "a*b / (a + b - a*b)", "the rule for the edges gives"),
        ("I(T(a, b), c) == I(a, I(b, c))", "yager:2", "Taken as known: if f is continuous"),
        ("p >= 1 -> T(a, b) >= a + b - 1", "yager", "Moynihan"),
        ("T(a, b) == T(b, a)", tnorms.ordinal_sum((0, 0.5, "product")), "an ordinal sum"),
        ("mod(a, b) <= a", {"mod": "product"}, "(define-fun mod!"),
        ("T(α, x1) <= x1 + log(2) - 0.5", "minimum", "is log(2)"),
        ("T(0.5, 0.5) == 0.25", "formula:max(0, a^p + b^p - 1)^(1/p); p=0", "tends to a * b"),
    ],
)
def test_a_certificate_replays_whole_and_says_what_it_rests_on(statement, subject, said):
    result = pickle.loads(pickle.dumps(laws.decide(statement, subject)))
    text = result.certificate
    assert replay(text) == ["unsat"] * text.count("\n(check-sat)")
    assert text.isascii()
    assert said in " ".join(text.replace(";", "").split())


@pytest.mark.parametrize("text", ["a * b < a", "a < b -> a * a < a * b", "sqrt(a) <= a"])
def test_a_certificate_of_a_wrong_proof_does_not_replay(monkeypatch, text):
    def wrong(answers):
        monkeypatch.setattr(solver.Solver, "impossible", lambda *_: next(answers, 0))
        region = (("a", UNIT), ("b", UNIT))
        return prove(lambda scope: holds_exactly(stated(text), (), scope), region, [], refute=False)

    proof = next(filter(None, (wrong(iter(map(int, f"{n:03b}"))) for n in range(8))))
    assert replay(Result(text, text, "held", "proved", steps=proof.steps).certificate) == ["sat"]


@pytest.mark.parametrize(
    ("subject", "true", "false"),
    [
        ("einstein", "S(a, b) >= max(a, b)", "S(a, b) >= min(1, a + b)"),
        ("nilpotent-minimum", "T(a, T(b, c)) == T(T(a, b), c)", "T(a, b) <= abs(-a^2 + b^3)"),
        ("mayor-torrens", "p == 0 -> T(a, a) == a", "p < 1e-9 -> T(a, a) == a"),
    ],
)
def test_a_rational_statement_is_also_given_as_typed(subject, true, false):
    def restated(text):
        asked = statement_question(text, subject)
        [piece] = asked.pieces
        return "\n".join(Restatement(asked.statement, piece.meanings, piece.region).lines)

    assert "(define-fun T" in restated(true) in laws.decide(true, subject).certificate
    assert replay(f"(set-logic QF_NRA){restated(true)}(check-sat)") == ["unsat"]
    with pytest.raises(RuntimeError, match="Z3 finds it false"):
        restated(false)


def test_verify_writes_a_file_for_each_proof_and_replaces_none_unasked(tmp_path, capsys):
    folder = tmp_path / "proofs"

    def verify(law, *more):
        return main(["verify", "minimum", "--law", law, "--certificates", str(folder), *more])

    assert verify("T(a, b) <= a", "--classify") == 0
    assert {path.name for path in folder.iterdir()} == {
        f"minimum.{law}.smt2"
        for law in ("law-1", "continuous", "idempotent", "divisible", "lipschitz")
    }
    first = (file := folder / "minimum.law-1.smt2").read_text()
    assert set(replay(first)) == {"unsat"}
    assert (verify("T(a, b) <= b"), file.read_text()) == (2, first)
    assert "--force" in capsys.readouterr().err
    assert verify("T(a, b) <= b", "--force") == 0
    assert "T(a, b) <= b" in file.read_text()
    assert (verify("T(a, b) < b", "--force"), file.exists()) == (1, False)
    assert len([*folder.iterdir()]) == 4
