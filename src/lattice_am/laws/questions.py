"""The user's own questions: whether a statement holds, and which properties a subject has."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from lattice_am.algebra import Algebra, Conjunction, Lattice, UnitInterval
from lattice_am.algebra.axioms import without_left_residual
from lattice_am.formulas.statements import EPS, Statement
from lattice_am.lattice.unit_interval import INTERVAL
from lattice_am.laws import calls, formal, letters, numerical, proofs, properties
from lattice_am.laws.families import FamilyLaw
from lattice_am.laws.formal import Piece
from lattice_am.laws.law import UNTESTED, Law
from lattice_am.laws.letters import Parameters
from lattice_am.laws.optimising import Optimiser
from lattice_am.laws.proving.definitions import unknown
from lattice_am.laws.report import Classification, Result
from lattice_am.laws.resolving import Members, Operators, describe, resolve, typical
from lattice_am.laws.search import Case, Search
from lattice_am.laws.where import where
from lattice_am.tnorms.implications import Implication
from lattice_am.tnorms.negations import Negation


def decide(
    statement: str,
    subject: Any = None,
    /,
    *,
    seed: int = 0,
    examples: int = 200,
    effort: float = 1,
    progress: bool = True,
    **named: Any,
) -> Result:
    """Prove, refute or sample a statement about operators, for all values of its variables.

    Args:
        statement: Comparisons between formulas, joined by `not`, `and`, `or`, `->` and `<->`.
            Beside a t-norm or other conjunction `T`, it may call the residuum `I`, the dual `S`,
            and the negation `N(a)`, which is `I(a, 0)`. It may name the subject's parameters. Any
            other letter is a variable.
        subject: An algebra, a family or a spec, which is `T`; an implication, which is `I`; a
            negation, which is `N`; or a dictionary of operators by name.
        seed: The same seed gives the same result.
        examples: How many random cases are drawn, beside a grid, if there is no proof.
        effort: Multiplies the bound on the prover's work. What is not proved within it is sampled.
        progress: Whether a long call shows a bar, on a terminal or in a notebook.
        **named: Further operators, such as `U="product"`.

    Returns:
        A `Result`, which is true if the statement held. Its `method` tells a proof from a sample,
        and its `letters` say what each name was taken for.

    Raises:
        ValueError: If a name could mean two things, or nothing satisfies the premises.

    Examples:
        >>> decide("T(a, b) <= min(a, b)", "product").method
        'proved'
        >>> decide("T(a, b) <= U(a, b)", T="product", U="lukasiewicz").counterexample
        dict(a=0.5, b=0.75)
    """
    with calls.call("deciding", seed, examples, effort, progress) as call:
        asked = statement_question(statement, subject, **named)
        result = call.step(partial(asked.run, seed, examples, sample=False))
        if asked.statement.premises and (result or result.detail == UNTESTED):
            result = _with_premises_met(asked, result, seed, examples)
        result = call.step(partial(_with_where, asked, result))
    names = letters.meanings(asked.statement, asked.operators, _lattice(asked.operators))
    return replace(result, letters=names)


def classify(
    subject: Any, *, seed: int = 0, examples: int = 60, effort: float = 1, progress: bool = True
) -> Classification:
    """Report the usual properties of a conjunction, a family or an implication.

    A conjunction may be `continuous`, `archimedean`, `strict`, `nilpotent`, `idempotent`,
    `divisible`, `involutive` or `lipschitz`. An implication may have `neutrality`, `exchange`,
    `identity`, `ordering` or `contraposition`. The `statement` of each result defines its property.
    `archimedean` is refuted only for a monotone T with values in [0, 1].

    Args:
        subject: A t-norm or other algebra, a family or an implication, or the spec of one.
        seed: The same seed gives the same report.
        examples: How many cases are drawn for a property that is neither proved nor refuted.
        effort: Multiplies the bound on the prover's work. What is not proved within it is sampled.
        progress: Whether a long call shows a bar, on a terminal or in a notebook.

    Returns:
        A report whose entries are true for the properties that the subject has. A family has those
        that all its members have, and `where` gives the range of its parameter for each.

    Examples:
        >>> report = classify("product")
        >>> bool(report["continuous"]), report["idempotent"].counterexample
        (True, dict(a=0.5))
        >>> classify("hamacher")["lipschitz"].where
        'p in [0, 2]'
    """
    with calls.call("classifying", seed, examples, effort, progress) as call:
        resolved = resolve(subject)
        asked = property_questions(resolved).values()
        found = [call.step(partial(_on_property, question, seed, examples)) for question in asked]
        results = tuple(
            call.step(partial(_with_where, *pair)) for pair in zip(asked, found, strict=True)
        )
    if not results:
        raise TypeError(f"classify takes an algebra, a family or an implication, not {subject!r}")
    return Classification(describe(resolved), seed, results)


@dataclass(frozen=True)
class Question(FamilyLaw):
    """A statement as a law, with the definitions that its proof is about."""

    statement: Statement
    pieces: Sequence[Piece]

    IF_NONE_IS_TRIED: ClassVar = UNTESTED


def statement_question(text: str, subject: Any, /, **named: Any) -> Question:
    """Return a statement as a law of a subject and any further operators."""
    operators = _operators(subject, named)
    statement = letters.read(text, operators, _functions(operators.member(operators.typical)))
    return _question(
        statement, operators, letters.parameters(statement, operators), name=text, statement=text
    )


def property_questions(subject: Any) -> dict[str, Question]:
    """Return, by name, each property that a subject of its kind may have, as a law."""
    if not isinstance(typical(subject), Algebra | Implication):
        return {}
    is_implication, operators = isinstance(subject, Implication), _operators(subject, {})
    known = properties.OF_IMPLICATIONS if is_implication else properties.OF_CONJUNCTIONS
    questions = {}
    for name, found in known.items():
        own = {"name": name, "statement": found.meaning}
        if name not in properties.OF_ALGEBRAS and not isinstance(_lattice(operators), UnitInterval):
            own["inapplicable"] = "the lattice is not [0, 1]"
        # A property's variables are its own, whatever the subject's parameters are called.
        questions[name] = _question(found.claim, operators, {}, found.if_associative, **own)
    return questions


def _on_property(asked: Question, seed: int, examples: int) -> Result:
    """Decide a property. A failed test of its criterion counts only if the criterion applies."""
    result = asked.run(seed, examples, sample=False)
    if result.status == "failed" and result.method is None:
        for claim in getattr(asked.statement, "needs", ()):
            if not _question(claim, asked.operators, {}).run(seed, examples, sample=False):
                reason = "it is decided only for a monotone T with values in [0, 1]"
                return Result(result.law, result.statement, "not applicable", detail=reason)
    return result


def _with_premises_met(asked: Question, result: Result, seed: int, examples: int) -> Result:
    """Refuse a statement that held only because its premises never do."""
    vacuity, operators = asked.statement.vacuity, asked.operators
    question = _question(vacuity, operators, letters.parameters(asked.statement, operators))
    if result and question.law.proof().status == "refuted":
        return result
    if not (never := question.run(seed, examples, sample=False)) and result:
        return result
    is_certain = never.method in ("proved", "enumerated")
    if result.method == "proved" and not is_certain:
        return replace(result, detail="no values were found that satisfy its premises")
    names = letters.meanings(vacuity, operators, _lattice(operators))
    raise ValueError(
        f"{'nothing' if is_certain else 'no case that was tried'} satisfies the "
        f"premises of {result.law!r}, so it says nothing. "
        + "; ".join(f"{name} is {meaning}" for name, meaning in names.items())
    )


def _with_where(asked: Question, result: Result) -> Result:
    names = list(asked.operators.public_names().values())
    if len(names) != 1 or not asked.pieces or result.method not in ("proved", "refuted"):
        return result
    return replace(result, where=where(asked.statement, asked.pieces, names[0]))


def _operators(subject: Any, named: Mapping[str, Any]) -> Operators:
    given = dict(subject if isinstance(subject, Mapping) else {}) | dict(named)
    operators = {name: resolve(value) for name, value in given.items()}
    if subject is not None and not isinstance(subject, Mapping):
        first = resolve(subject)
        name = {Implication: "I", Negation: "N"}.get(type(first), "T")
        if name in operators:
            raise ValueError(f"the subject is {name} already; give the other operator another name")
        operators = {name: first} | operators
    if not operators:
        raise TypeError("decide needs a subject, as in decide('T(a, b) <= a', 'product')")
    for name, operator in operators.items():
        if not isinstance(typical(operator), Algebra | Implication | Negation):
            raise TypeError(
                f"{name} must be an algebra, a family, an implication or a negation: {operator!r}"
            )
    letters.require_names(operators)
    return Operators(operators)


def _lattice(operators: Operators) -> Lattice:
    first, *others = (getattr(typical(s), "lattice", INTERVAL) for s in operators.named.values())
    if any(other != first for other in others):
        raise ValueError("the operators of one statement must be on the same lattice")
    lattice: Lattice = first
    return lattice


def _functions(member: Operators) -> dict[str, Callable[..., Any]]:
    """Return the compiled operators by name, with those that come with T and I."""
    known: dict[str, Any] = {
        k: s.product if isinstance(s, Algebra | Members) else s for k, s in member.named.items()
    }
    if isinstance(T := member.named.get("T"), Algebra | Members):
        known.setdefault("I", T.left_residual)

        def conorm(a: Any, b: Any) -> Any:
            return T.dual.product(a, b)

        known.setdefault("S", conorm)
    if "I" in known:
        bottom = _lattice(member).bottom
        known.setdefault("N", lambda a: known["I"](a, np.broadcast_to(bottom, np.shape(a))))
    return known


def _question(
    statement: Statement,
    operators: Operators,
    used: Parameters,
    if_associative: Statement | None = None,
    /,
    **own: Any,
) -> Question:
    """Make a law of a statement that names these parameters. `own` replaces attributes of it."""
    # Floats only estimate a limit, and an optimiser would find where they do that worst.
    is_searched = EPS not in statement.names and isinstance(_lattice(operators), UnitInterval)

    def law_on(pieces: Sequence[Piece], member: Operators) -> Law:
        values = {public: member.named[name].params[key] for public, (name, key) in used.items()}
        names, special = _functions(member) | values, partial(_special_points, statement, member)
        T, tested = member.named.get("T"), statement
        # A formula is taken at its word here, since finding out would compile it.
        if if_associative and T and (T.claims_t_norm if pieces else T.is_associative):
            tested = if_associative
        for_all = numerical.for_all(tested, _lattice(member), names, special)
        law = for_all.law(statement.text, statement.text)
        needs_residual = statement.names & {"I", "N"} and len(member.named) == 1
        if needs_residual and isinstance(T, Algebra) and not isinstance(T, Conjunction):
            law = replace(law, inapplicable=law.inapplicable or without_left_residual(T))
        law = proofs.proving(replace(law, **own), statement, pieces)
        if not (is_searched and statement.variables):
            return law
        optimiser = Optimiser(law, statement, lambda _: names, bool(pieces))
        return replace(law, holds=optimiser.holds, search=optimiser.run)

    def for_member(member: Operators) -> Law:
        return law_on(_pieces(member, used), member)

    pieces = _pieces(operators, used)
    law = law_on(pieces, operators.member(operators.typical))
    named = {k: unknown(key, name) for k, (name, key) in used.items() if name in operators.families}
    premises = Statement(statement.premises, ()).conjuncts if statement.premises else []
    on_parameters = [part for part in premises if part.names <= named.keys()]

    def is_asked(row: Mapping[str, float]) -> bool:
        values = {public: row[name] for public, name in named.items()}
        tests = (numerical.for_all(part, INTERVAL, values).predicate for part in on_parameters)
        return all(map(math.isfinite, values.values())) and all(test() for test in tests)

    def names_at(row: Case) -> dict[str, Any]:
        fixed = {k: typical(operators.named[name]).params[key] for k, (name, key) in used.items()}
        return _functions(operators.members(row)) | fixed | {k: row[x] for k, x in named.items()}

    def search(seed: int) -> Search:
        if not (is_searched and pieces and (ranges := operators.movable)):
            return Search()
        with np.errstate(all="ignore"):
            return Optimiser(law, statement, names_at, True, ranges).search(seed)

    turns = {sign * x for x in statement.constants for sign in (1, -1)} if named else ()
    options: Any = {"is_asked": is_asked, "turns": turns, "search": search}
    return Question(operators, law, for_member, statement.variables, statement, pieces, **options)


def _special_points(statement: Statement, member: Operators) -> list[float]:
    """Return the quarters, a statement's own numbers, and where its operators change piece."""
    if not isinstance(_lattice(member), UnitInterval):
        return []
    breakpoints = (x for s in member.named.values() for x in getattr(s, "breakpoints", ()))
    return sorted(x for x in {0.25, 0.5, 0.75, *statement.constants, *breakpoints} if 0 < x < 1)


def _pieces(operators: Operators, used: Parameters) -> list[Piece]:
    """Return the pieces with the parameters that a statement names; ∞ is no value for those."""
    values = {
        public: unknown(key, name)
        if name in operators.families
        else operators.named[name].params[key]
        for public, (name, key) in used.items()
    }
    pieces = (piece.naming(values) for piece in formal.pieces(operators.named))
    return [
        p for p in pieces if all(dict(p.meanings)[k] not in (math.inf, -math.inf) for k in used)
    ]
