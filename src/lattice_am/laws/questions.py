"""The user's own questions: whether a statement holds, and which properties a subject has."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra, Conjunction, Lattice, UnitInterval
from lattice_am.algebra.axioms import without_left_residual
from lattice_am.algebra.unit_interval import INTERVAL
from lattice_am.formulas.statements import Statement, parse_statement
from lattice_am.laws import formal, numerical, proofs, properties
from lattice_am.laws.families import FamilyLaw, where
from lattice_am.laws.formal import Piece
from lattice_am.laws.law import Law
from lattice_am.laws.proving.definitions import unknown
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.report import Classification, Result
from lattice_am.laws.resolving import Operators, describe, require_search, resolve, typical
from lattice_am.tnorms.implications import Implication
from lattice_am.tnorms.negations import Negation

#: The operator and the parameter that each name in a statement may stand for.
_Parameters = dict[str, tuple[str, str]]


def decide(
    statement: str, subject: Any = None, /, *, seed: int = 0, examples: int = 200, **named: Any
) -> Result:
    """Prove, refute or sample a statement about operators, for all values of its variables.

    Args:
        statement: Comparisons between formulas, joined by `and`, `or`, `not` and `->` (implies).
            Beside a t-norm or other conjunction `T`, it may call the residuum `I`, the dual `S`,
            and the negation `N(a)`, which is `I(a, 0)`. It may name the subject's parameters. Any
            other letter is a variable.
        subject: An algebra, a family or a spec, which is `T`; an implication, which is `I`; a
            negation, which is `N`; or a dictionary of operators by name.
        seed: The same seed gives the same result.
        examples: How many random cases are drawn, beside a grid, if there is no proof.
        **named: Further operators, such as `U="product"`.

    Returns:
        A `Result`, which is true if the statement held. Its `method` tells a proof from a sample.

    Examples:
        >>> decide("T(a, b) <= min(a, b)", "product").method
        'proved'
        >>> decide("T(a, b) <= U(a, b)", T="product", U="lukasiewicz").counterexample
        dict(a=0.5, b=0.75)
    """
    require_search(seed, examples)
    return _answer(statement_question(statement, subject, **named), seed, examples)


def classify(subject: Any, *, seed: int = 0, examples: int = 60) -> Classification:
    """Report the usual properties of a conjunction, a family or an implication.

    A conjunction may be `continuous`, `archimedean`, `strict`, `nilpotent`, `idempotent`,
    `divisible`, `involutive` or `lipschitz`. An implication may have `neutrality`, `exchange`,
    `identity`, `ordering` or `contraposition`. The `statement` of each result defines its property.

    Args:
        subject: A t-norm or other algebra, a family or an implication, or the spec of one.
        seed: The same seed gives the same report.
        examples: How many cases are drawn for a property that is neither proved nor refuted.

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
    require_search(seed, examples)
    resolved = resolve(subject)
    results = tuple(_answer(q, seed, examples) for q in property_questions(resolved).values())
    if not results:
        raise TypeError(f"classify takes an algebra, a family or an implication, not {subject!r}")
    return Classification(describe(resolved), seed, results)


@dataclass(frozen=True)
class Question(FamilyLaw):
    """A statement as a law, with the definitions that its proof is about."""

    statement: Statement
    pieces: Sequence[Piece]


def statement_question(text: str, subject: Any, /, **named: Any) -> Question:
    """Return a statement as a law of a subject and any further operators."""
    operators = _operators(subject, named)
    return _question(text, operators, _parameters(operators))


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
        questions[name] = _question(found.statement, operators, {}, **own)
    return questions


def _answer(asked: Question, seed: int, examples: int) -> Result:
    with np.errstate(all="ignore"):
        result = asked.run(seed, examples, sample=False)
    names = list(asked.operators.public_names().values())
    if len(names) != 1 or result.method not in ("proved", "refuted"):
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
        k: s.product if isinstance(s, Algebra) else s for k, s in member.named.items()
    }
    if isinstance(T := member.named.get("T"), Algebra):
        known.setdefault("I", T.left_residual)

        def conorm(a: Any, b: Any) -> Any:
            return T.dual.product(a, b)

        known.setdefault("S", conorm)
    if "I" in known:
        bottom = _lattice(member).bottom
        known.setdefault("N", lambda a: known["I"](a, np.broadcast_to(bottom, np.shape(a))))
    return known


def _question(text: str, operators: Operators, parameters: _Parameters, **own: Any) -> Question:
    """Read a statement that may name these parameters. `own` replaces attributes of its law."""
    example = operators.member(operators.typical)
    arities = {name: 1 if name == "N" else 2 for name in _functions(example)}
    arities |= {k: 1 if isinstance(s, Negation) else 2 for k, s in example.named.items()}
    statement = parse_statement(text, arities, parameters)
    used = {public: place for public, place in parameters.items() if public in statement.names}

    def law_on(pieces: Sequence[Piece], member: Operators) -> Law:
        values = {public: member.named[name].params[key] for public, (name, key) in used.items()}
        names, special = _functions(member) | values, partial(_special_points, statement, member)
        law = numerical.for_all(statement, _lattice(member), names, special).law(text, text)
        T = member.named.get("T")
        needs_residual = statement.names & {"I", "N"} and len(member.named) == 1
        if needs_residual and not isinstance(T, Conjunction | None):
            law = replace(law, inapplicable=law.inapplicable or without_left_residual(T))
        return proofs.proving(replace(law, **own), statement, pieces)

    def for_member(member: Operators) -> Law:
        return law_on(_pieces(member, used), member)

    pieces = _pieces(operators, used)
    law = law_on(pieces, example)
    return Question(operators, law, for_member, statement.variables, statement, pieces)


def _special_points(statement: Statement, member: Operators) -> list[float]:
    """Return the quarters, a statement's own numbers, and where its operators change piece."""
    if not isinstance(_lattice(member), UnitInterval):
        return []
    breakpoints = (x for s in member.named.values() for x in getattr(s, "breakpoints", ()))
    return sorted(x for x in {0.25, 0.5, 0.75, *statement.constants, *breakpoints} if 0 < x < 1)


def _parameters(operators: Operators) -> _Parameters:
    own = [
        (k, key) for k, s in operators.named.items() for key in getattr(typical(s), "params", ())
    ]
    keys = [key for _, key in own]
    in_full = {unknown(key, name): (name, key) for name, key in own}
    return in_full | {key: (name, key) for name, key in own if keys.count(key) == 1}


def _pieces(operators: Operators, used: _Parameters) -> list[Piece]:
    """Return the pieces with the parameters that a statement names; ∞ is no value for those."""
    pieces = []
    for piece in formal.pieces(operators.named):
        values: dict[str, Any] = dict(piece.limits) | {name: name for name, _ in piece.region}
        numbers = {
            public: values.get(unknown(key, name), typical(operators.named[name]).params[key])
            for public, (name, key) in used.items()
        }
        if not any(value in (math.inf, -math.inf) for value in numbers.values()):
            meanings = ((k, v if isinstance(v, str) else rational(v)) for k, v in numbers.items())
            pieces.append(replace(piece, meanings=(*piece.meanings, *meanings)))
    return pieces
