"""From a subject to the definition over the real numbers that proofs are about."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from lattice_am.algebra import Conjunction, IdempotentUninorm, KleeneDienes
from lattice_am.formulas.breakpoints import constants_of_formula
from lattice_am.formulas.expression import Expression, parse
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
from lattice_am.tnorms.user_defined import GeneratedTNorm


@dataclass(frozen=True)
class Piece:
    """Operators over a part of their families' ranges in which their definitions are one.

    Attributes:
        meanings: The operators by name.
        region: The ranges of the parameters that are unknowns in them.
        limits: The parameters that are at an end of their range, where a family is another t-norm.
        is_residuated: False at an end where the catalogue says that there is no residuum.
    """

    meanings: Meanings = ()
    region: Region = ()
    limits: tuple[tuple[str, float], ...] = ()
    is_residuated: bool = True

    def covers(self, values: Mapping[str, Any]) -> bool:
        """Tell whether it holds the members with these values of the unknowns."""
        is_inside = all(values[name] in bounds for name, bounds in self.region)
        return is_inside and all(values[name] == value for name, value in self.limits)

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
    is_catalogued = isinstance(member, Builtin) and member.entry in ENTRIES
    whole = ENTRIES[member.entry] if is_catalogued else member
    # Only these ways of making members are known to use one definition for all of them.
    maker = getattr(subject.build, "__name__", None), getattr(subject.build, "__self__", None)
    if maker != ("member", whole) and not (maker[0] == "rebuilt" and maker[1] == member):
        return []
    held = {key: rational(value) for key, value in member.params.items()}
    parameters = tuple((held | {k: unknown(k, name) for k in subject.ranges}).items())
    # The typical member may itself be a limit, which says nothing of the others.
    is_written = isinstance(member, Written)
    definition = (
        _written(member, member.typed, parameters) if is_written else define(whole, parameters)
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
    if is_written and len(region) == 1:
        [(parameter, bounds)] = region
        return [
            Piece(((name, _written(member, formula, parameters)),), ((parameter, part),))
            for part, formula in _formulas_over(bounds, member)
        ]
    return [Piece(((name, definition),), tuple(region)), *found]


def _formulas_over(bounds: Range, member: Written) -> list[tuple[Range, Expression]]:
    """Cut a parameter's range at the values where the members are a limit of the formula.

    Only likely values are looked at. Any other stays with the formula, which has no value there,
    so that nothing is proved.
    """
    typed, values = member.typed, tuple(member.params.values())
    numbers = (sign * float(c) for c in constants_of_formula(typed, values) for sign in (1, -1))
    likely = (float(x) for x in (bounds.low, bounds.high, *CUTS, *numbers) if math.isfinite(x))
    formulas = {x: limit_at(typed, (x,)) for x in likely if x in bounds}
    limits = {x: formula for x, formula in formulas.items() if formula != typed}
    at_limits = [(Range(x, x), formula) for x, formula in limits.items()]
    return [*((part, typed) for part in bounds.without(limits)), *at_limits]


def define(subject: Any, parameters: Meanings | None = None) -> Any:
    """Return the definition of one operator, or `None` if it is given only as code.

    Its parameters have their own values, unless they are given other meanings.
    """
    if parameters is None:
        params = getattr(subject, "params", {}).items()
        parameters = tuple((k, rational(value)) for k, value in params if math.isfinite(value))
    names = [name for name, _ in parameters]
    match subject:
        case Builtin():
            own = subject.generator_texts
            texts = (own, *subject.special_generators.values()) if own else ()
            known = tuple(parse(f, "t", names) for f, _ in texts)
            return Formula(parse(subject.formula, "ab", names), parameters, "t-norm", known)
        case Written():
            return _written(subject, subject.expression, parameters)
        case OrdinalSum():
            parts = [
                (rational(low), rational(high), define(t)) for low, high, t in subject.summands
            ]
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
    if isinstance(subject, GeneratedTNorm):
        return constructions.Generated(Formula(formula, meanings))
    return Formula(formula, meanings, "t-norm" if subject.claims_t_norm else "conjunction")
