"""Which laws a subject must obey, and running them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from lattice_am.algebra import Adjunction, Algebra, Lattice
from lattice_am.laws import calls, elementary, formal, proofs, questions
from lattice_am.laws.contract import contract
from lattice_am.laws.families import MEMBERS, FamilyLaw, members
from lattice_am.laws.formal import Piece
from lattice_am.laws.law import Law
from lattice_am.laws.proving.memories import PROOFS
from lattice_am.laws.report import Report, Result
from lattice_am.laws.resolving import Operators, describe, resolve, typical
from lattice_am.laws.theorems import theorem_laws
from lattice_am.laws.theorems.setting import Setting
from lattice_am.memories import Memory
from lattice_am.tnorms import Family
from lattice_am.tnorms.implications import Implication
from lattice_am.tnorms.negations import Negation

# The names of the laws' variables, which a family's parameter must not take in a counterexample.
_VARIABLES = (*"abcstvwxyAUVWXY", "x2", "y2")


def _laws(subject: Any, theorems: bool = True) -> Iterator[Law]:
    match subject:
        case Lattice():
            yield from elementary.lattice_laws(subject)
        case Adjunction():
            yield from elementary.adjunction_laws(subject)
        case Implication():
            yield from elementary.implication_laws(subject)
        case Negation():
            yield from elementary.negation_laws(subject)
        case Memory():
            yield from contract(subject)
            if (algebra := subject.get_algebra()) is not None:
                own = _algebra_laws(Setting(algebra, subject.is_dual, subject), theorems)
                yield from (law for law in own if law.name not in subject.claims)
        case _:
            pieces = formal.pieces({"T": subject})
            yield from _algebra_laws(Setting(typical(subject)), theorems, pieces)


def _algebra_laws(
    setting: Setting, theorems: bool, pieces: Sequence[Piece] | None = None
) -> Iterator[Law]:
    yield from elementary.lattice_laws(setting.primal.lattice)
    yield from elementary.algebra_laws(setting.primal, pieces)
    if theorems:
        yield from elementary.consequences(setting.primal)
        yield from theorem_laws(setting)


def _family_laws(subject: Any, theorems: bool) -> dict[str, FamilyLaw]:
    """Return each law by name. For a subject that is no family, each is just that law."""
    operators = Operators({"T": subject})

    @cache
    def laws_of(member: Algebra) -> dict[str, Law]:
        return {law.name: law for law in _laws(member, theorems)}

    def for_member(law: Law, member: Operators) -> Law:
        absent = replace(law, inapplicable="it is not asked of this member")
        return laws_of(member.named["T"]).get(law.name, absent)

    def of_the_family(law: Law) -> FamilyLaw:
        exempt = drastic if law.name in (*proofs.RESIDUATION, "left-continuity") else ()
        own = partial(for_member, law)
        return FamilyLaw(operators, law, own, _VARIABLES, is_asked=lambda row: row not in exempt)

    drastic = _drastic_members(subject)
    own = {MEMBERS: members(operators)} if operators.families else {}
    return own | {law.name: of_the_family(law) for law in _laws(subject, theorems)}


def _drastic_members(subject: Any) -> list[dict[str, float]]:
    pieces = formal.pieces({"T": subject}) if isinstance(subject, Family) else []
    return [dict(piece.limits) for piece in pieces if not piece.is_residuated]


def check(
    subject: Any,
    *,
    seed: int = 0,
    examples: int = 60,
    theorems: bool = True,
    sample: bool = True,
    effort: float = 1,
    progress: bool = True,
) -> Report:
    """Check every axiom and theorem that applies, and report on each.

    The axioms are what makes the subject what it claims to be: a t-norm must be commutative, for
    one. The theorems are what the memories built on it promise, such as perfect storage. Each law
    is proved or refuted for the subject's formula over the real numbers, if it can be. The compiled
    code is tested as well, since floats are not real numbers.

    Args:
        subject: A t-norm or any algebra, or its spec; a family, or its name, which is checked over
            its whole range; a lattice; an adjunction; an implication; a negation; or a memory, its
            class or its name.
        seed: The same seed gives the same report.
        examples: How many random cases are drawn for each law. Axioms are also tried on a grid.
        theorems: With False, only the axioms are checked.
        sample: With False, the compiled code is tested only where there is no proof.
        effort: Multiplies the bound on the prover's work. What is not proved within it is sampled.
        progress: Whether a long call shows a bar, on a terminal or in a notebook with ipywidgets.

    Returns:
        A `Report`, with a `Result` for each law. A law that fails raises no error.

    Examples:
        >>> report = check("0 if max(a, b) < 1/3 else min(a, b)", theorems=False, sample=False)
        >>> report["associativity"].method, report["left-continuity"].counterexample
        ('proved', dict(w=Fraction(1, 3), a=Fraction(1, 4)))
    """
    with calls.call("checking laws", seed, examples, effort, progress) as call:
        resolved = resolve(subject)
        laws = _family_laws(resolved, theorems)
        axioms = (
            {law.name for law in _laws(resolved, False)} if isinstance(resolved, Family) else ()
        )
        results: dict[str, Result] = {}
        for name, law in laws.items():
            # A proof about the definition of a memory says nothing of some memory's own code.
            if name in PROOFS and isinstance(resolved, Algebra | Family):
                law = replace(law, law=proofs.with_theorem_proof(law.law, results))
            if name not in axioms:
                law = replace(law, for_member=None)
            results[name] = call.step(partial(law.run, seed, examples, sample=sample))
    every = tuple(result for result in results.values() if not (result.law == MEMBERS and result))
    return Report(describe(resolved) + _without_residuum(resolved), seed, every)


def _without_residuum(subject: Any) -> str:
    ends = [f"{end:g}" for member in _drastic_members(subject) for end in member.values()]
    note = " (at {} it is drastic, and is held only to the axioms of a t-norm)"
    return note.format(" and ".join(ends)) if ends else ""


def holds(law: str, subject: Any, /, **case: Any) -> bool:
    """Tell whether a law holds in one case, such as a counterexample from a report.

    Args:
        law: The name of a law or of a property, or a statement as `decide` takes it.
        subject: As for `check` or `decide`.
        **case: A value for each variable, and for each parameter of a family. Floats are put to
            the compiled code. If any is a `Fraction`, the formula is evaluated exactly.

    Returns:
        Whether the law holds for those values.

    Examples:
        >>> holds("commutativity", "product", a=0.25, b=0.5)
        True
        >>> holds("T(a, a) == a", "product", a=0.5)
        False
    """
    resolved = subject if isinstance(subject, Mapping) else resolve(subject)
    found: FamilyLaw | None
    if any(sign in law for sign in "<>=≤≥≠"):
        found = questions.statement_question(law, resolved)
    elif (found := _family_laws(resolved, False).get(law)) is None:
        # Stating the theorems already computes with the subject, so they are looked at last.
        laws = _family_laws(resolved, True)
        if (found := laws.get(law) or questions.property_questions(resolved).get(law)) is None:
            raise ValueError(f"no law is named {law!r}; the names are {', '.join(laws)}")
    with np.errstate(all="ignore"):
        return bool(np.all(found.holds(case)))


def as_test(subject: Any, **options: Any) -> Callable[[], None]:
    """Turn `check` into a test for pytest to collect.

    Args:
        subject: As for `check`.
        **options: The keywords of `check`.

    Returns:
        A function that raises `AssertionError`, with the whole report, if any law fails. Give it a
        name that starts with `test_`, in a file of tests.

    Examples:
        >>> test_laws = as_test("product", theorems=False, sample=False)
        >>> test_laws()
    """

    def test_laws() -> None:
        report = check(subject, **options)
        if not report.ok:
            raise AssertionError(repr(report))

    return test_laws
