"""From a subject to the definition over the real numbers that proofs are about."""

import itertools
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from lattice_am.algebra import Conjunction, IdempotentUninorm, KleeneDienes
from lattice_am.formulas.expression import Expression, constants_of_formula, parse
from lattice_am.formulas.limits import limit_at
from lattice_am.formulas.written import Written
from lattice_am.laws.proving import constructions
from lattice_am.laws.proving.definitions import Definition, Formula, Meanings, unknown
from lattice_am.laws.proving.ranges import CUTS, Range, Region
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.resolving import typical
from lattice_am.tnorms import Family, implications, negations
from lattice_am.tnorms.builtin import Builtin
from lattice_am.tnorms.catalogue import ENTRIES
from lattice_am.tnorms.ordinal import OrdinalSum


@dataclass(frozen=True)
class Piece:
    """Operators over a part of their families' ranges in which their definitions are one.

    Attributes:
        meanings: The operators by name.
        region: The ranges of the parameters that are unknowns in them.
        limits: The parameters that are at a value where a family is a limit of its formula.
        is_residuated: False where that limit is the drastic t-norm, which has no residuum.
    """

    meanings: Meanings = ()
    region: Region = ()
    limits: tuple[tuple[str, float], ...] = ()
    is_residuated: bool = True

    def covers(self, values: Mapping[str, Any]) -> bool:
        """Tell whether it holds the members with these values of the unknowns."""
        is_inside = all(values[name] in bounds for name, bounds in self.region)
        return is_inside and all(values[name] in Range(x, x) for name, x in self.limits)

    def naming(self, parameters: Mapping[str, Any]) -> "Piece":
        """Return it with names for some numbers, or for some parameters as unknowns."""
        named = ((k, _exact(dict(self.limits).get(v, v))) for k, v in parameters.items())
        return replace(self, meanings=(*self.meanings, *named))

    def __and__(self, other: "Piece") -> "Piece":
        return Piece(
            self.meanings + other.meanings,
            self.region + other.region,
            self.limits + other.limits,
            self.is_residuated and other.is_residuated,
        )


def pieces(operators: Mapping[str, Any]) -> list[Piece]:
    """Return pieces that cover all values of all parameters; none if a subject has no formula."""
    each = (_pieces(name, subject) for name, subject in operators.items())
    return [reduce(Piece.__and__, parts, Piece()) for parts in itertools.product(*each)]


def _pieces(name: str, subject: Any) -> list[Piece]:
    if not isinstance(subject, Family):
        definition = define(subject)
        return [Piece(((name, definition),))] if definition else []
    member = typical(subject)
    given = getattr(member, "definition", member)
    is_catalogued = isinstance(given, Builtin) and given.entry in ENTRIES
    whole = ENTRIES[given.entry] if is_catalogued else member
    # Only these ways of making members are known to use one definition for all of them.
    owner = getattr(subject.build, "__self__", None)
    is_rebuilt = isinstance(owner, Conjunction) and subject.build == owner.rebuilt
    if not (is_rebuilt or (is_catalogued and subject.build == whole.member)):
        return []
    held = {key: _exact(value) for key, value in member.params.items()}
    parameters = tuple((held | {k: unknown(k, name) for k in subject.ranges}).items())
    # The typical member may itself be a limit, which says nothing of the others.
    is_written = isinstance(given, Written)
    definition = (
        _written(given, given.typed, parameters) if is_written else define(whole, parameters)
    )
    if definition is None:
        return []
    limits = whole.limits if is_catalogued else {}
    region, found = [], []
    for key, (low, high) in subject.ranges.items():
        has_ends = (math.isfinite(end) and end not in limits for end in (low, high))
        region.append((unknown(key, name), Range(low, high, *has_ends)))
        for end, limit in limits.items():
            if end in (low, high):
                at_end = ((unknown(key, name), float(end)),)
                found.append(Piece(((name, define(limit, ())),), (), at_end, limit.is_residuated))
    if is_written and len(region) == len(member.params) == 1:
        [(parameter, bounds)] = region
        members = _limit_members(subject, bounds)
        regions: list[Region] = [((parameter, part),) for part in bounds.without(members)]
        found = [
            Piece(((name, define(other)),), (), ((parameter, value),), not _is_drastic(other))
            for value, other in members.items()
        ]
    else:
        regions = [] if any(bounds.is_empty for _, bounds in region) else [tuple(region)]
    return [*(Piece(((name, definition),), part) for part in regions), *found]


def _limit_members(family: Family, bounds: Range) -> dict[float, Conjunction]:
    """Return the members of a family with one parameter that are a limit of its formula.

    Only likely values are looked at. Any other stays with the formula, of which nothing is then
    proved, since it must be shown to have values.
    """
    member = typical(family).definition
    constants = constants_of_formula(member.typed, tuple(member.params.values()))
    likely = (bounds.low, bounds.high, *CUTS, *(sign * c for c in constants for sign in (1, -1)))
    members = {}
    for value in sorted({float(x) + 0.0 for x in likely if bounds.low <= x <= bounds.high}):
        # A value that gives no member is reported by the law "members".
        with suppress(ValueError):
            if limit_at(member.typed, (value,)) != member.typed:
                members[value] = family(value)
    return members


def _exact(value: Any) -> Any:
    """Return a finite number as it is written, and anything else as it is."""
    return value if isinstance(value, str) or math.isinf(value) else rational(value)


def _is_drastic(member: Conjunction) -> bool:
    written: Any = member.definition
    return bool(written.expression.text == parse(ENTRIES["drastic"].formula, "ab").text)


def define(subject: Any, parameters: Meanings | None = None) -> Any:
    """Return the definition of one operator, or `None` if it is given only as code.

    Its parameters have their own values, unless they are given other meanings.
    """
    if parameters is None:
        params = getattr(subject, "params", {}).items()
        parameters = tuple((k, _exact(x)) for k, x in params)
    names = [name for name, _ in parameters]
    match given := getattr(subject, "definition", subject):
        case Builtin():
            own = given.generator_texts
            texts = (own, *given.special_generators.values()) if own else ()
            # The form that is shown has shorter derivatives than the one that is computed.
            forms = [f for f, _ in texts]
            forms[:1] = [given.plain_generator] if given.plain_generator else forms[:1]
            known = tuple(parse(f, "t", names) for f in forms)
            return Formula(parse(given.formula, "ab", names), parameters, True, known)
        case Written():
            return _written(given, given.expression, parameters)
        case OrdinalSum():
            parts = [(rational(low), rational(high), define(t)) for low, high, t in given.summands]
            summands = tuple((low, high, t) for low, high, t in parts if t)
            return constructions.OrdinalSum(summands) if len(summands) == len(parts) else None
        case implications.Implication(name, formula):
            named = implications.get(name) if name in implications.names() else None
            if named and named.equation and formula == named.formula:
                return Formula(parse(named.equation.formula, "ab"))
            owner = getattr(formula, "__self__", None)
            is_residuum = isinstance(owner, Conjunction) and formula == owner.residuum
            conjunction = define(owner) if is_residuum else None
            return conjunction and constructions.Residuum(conjunction)
    if subject is negations.standard:
        return Formula(parse("1 - a", "a"))
    is_named = type(subject) in (KleeneDienes, IdempotentUninorm)
    return Formula(parse(subject.formula, "ab")) if is_named else None


def _written(subject: Written, formula: Expression, parameters: Meanings) -> Definition:
    # A parameter may have another name inside the formula, as `lambda` does.
    inner = dict(zip([*subject.params][::-1], formula.names[::-1], strict=False))
    meanings = tuple((inner[name], value) for name, value in parameters)
    if subject.kind == "generator":
        return constructions.Generated(Formula(formula, meanings, typed=subject.typed))
    return Formula(formula, meanings, has_corners=True, typed=subject.typed)
