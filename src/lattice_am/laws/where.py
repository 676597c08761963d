"""Dividing a parameter's range into where a statement is proved, is refuted, and is undecided.

A range counts as refuted only by a proof that the statement fails for every member in it. That
proof takes one member's counterexample, and shows that it, or one of its shape, serves them all.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

import sympy

from lattice_am.formulas.statements import EPS, Statement
from lattice_am.laws import proofs
from lattice_am.laws.formal import Piece
from lattice_am.laws.proving import budget, prover, tactics
from lattice_am.laws.proving.cases import Case
from lattice_am.laws.proving.definitions import Definition, Formula, Meanings
from lattice_am.laws.proving.prover import Scope
from lattice_am.laws.proving.ranges import CUTS, Range, at, describe_ranges
from lattice_am.laws.proving.solver import Solver
from lattice_am.laws.proving.verdicts import Verdict, Witness

#: Moves a coordinate of a counterexample, given an infinitesimal and the parameter.
_Move: TypeAlias = Callable[[Any, Any, Any], Any]
_DEEPEST_SPLIT, _MOST_CUTS = 6, 3


def where(statement: Statement, pieces: Sequence[Piece], parameter: str) -> str:
    """Say for which values of a family's one parameter a statement is proved, or left undecided."""
    found: dict[str, list[Range]] = {"proved": [], "unknown": [], "refuted": []}
    for piece in pieces:
        for _, end in piece.limits:
            found[proofs.confirmed(statement, piece.meanings, ()).status].append(Range(end, end))
        for name, whole in piece.region:
            for status, part in _statuses(statement, piece.meanings, name, whole, _DEEPEST_SPLIT):
                found[status].append(part)
    proved, undecided = (describe_ranges(parameter, found[key]) for key in ("proved", "unknown"))
    return f"{proved or f'no {parameter}'} (undecided for {undecided})" if undecided else proved


def _statuses(
    statement: Statement, meanings: Meanings, name: str, part: Range, depth: int
) -> Iterator[tuple[str, Range]]:
    """Split a range until each part is proved, or is refuted throughout, or seems hopeless."""
    verdict = proofs.confirmed(statement, meanings, ((name, part),))
    if verdict or part.is_point:
        yield verdict.status, part
        return
    smaller = part.split(CUTS)
    if len(smaller) == 1 and verdict.status == "refuted" and verdict.witness:
        is_refuted, turns = _fails_throughout(verdict.witness)
        if is_refuted and verdict.witness.region[0] == (name, part):
            yield "refuted", part
            return
        cuts = sorted((x for x in turns if x in part), key=lambda x: (x.denominator, x))
        smaller = part.split(cuts[:_MOST_CUTS])
    if len(smaller) == 1:
        smaller = part.split(_numbers(statement, meanings))
    if len(smaller) == 1 and verdict.status == "refuted":
        fails = (_fails(statement, meanings, {name: x}, verdict) for x in part.spread())
        smaller = smaller if all(fails) else part.split([part.simplest()])
    if len(smaller) == 1 or depth < 0 or budget.current().is_spent:
        yield "unknown", part
    else:
        for each in smaller:
            yield from _statuses(statement, meanings, name, each, depth - 1)


def _numbers(statement: Statement, meanings: Meanings) -> Iterator[Any]:
    """Yield the values at which a verdict is likely to turn: other parameters, and constants."""
    yield from statement.constants
    for _, meaning in meanings:
        own = meaning.meanings if isinstance(meaning, Formula) else ()
        yield from (value for _, value in own if not isinstance(value, str | Definition))


def _fails(statement: Statement, meanings: Meanings, member: Any, known: Verdict) -> bool:
    """Tell whether a statement is refuted for a member; first where it is for another."""
    point = {name: known.point.get(name, 0) for name in statement.variables}
    if known.has_point and tactics.truth_at(statement, meanings, at(member), point) is False:
        return True
    return tactics.decide(statement, meanings, at(member)).status == "refuted"


def _fails_throughout(witness: Witness) -> tuple[bool, set[Fraction]]:
    """Try to prove that a witness serves every member; return too the values at which it turns."""
    [(name, part), *_], turns = witness.region, set()
    point = {k: x for k, x in witness.point.items() if k != name}
    for move in _moves(point, witness.point[name], part):
        is_refuted, own = _fails_everywhere(witness.predicate, name, part, (*point.items(),), move)
        if is_refuted:
            return True, set()
        turns |= own
    return False, turns


def _fails_everywhere(
    predicate: Any, name: str, part: Range, point: Any, move: _Move
) -> tuple[bool, set[Fraction]]:
    def fails(scope: Scope) -> bool:
        step = scope[EPS].infinitesimal()
        step.path.uses_slopes = True
        moved = {k: move(prover.number(step, x), step, scope[name]) for k, x in point}
        return all(0 <= x <= 1 for x in moved.values()) and not prover.holds(
            predicate, {**scope, **moved}
        )

    whole, turns = Case(), set()
    for path in prover.runs(fails, {name: part}, whole, Solver()):
        own = (key for key in path.signs if key.free_symbols == {*path.unknowns[:1]})
        turns |= {Fraction(x.p, x.q) for key in own for x in sympy.Poly(key).ground_roots()}
        # Where it does not serve, one such case shows where it turns.
        if path.case.state in ("open", "failed"):
            break
    return bool(whole.truth), turns


def _moves(point: dict[str, Any], member: Fraction, part: Range) -> Iterator[_Move]:
    """Yield ways to move a point as the parameter moves."""
    yield lambda x, step, p: x
    if not all(isinstance(x, Fraction) for x in (*point.values(), member)):
        return
    if 0 <= part.low < part.high <= 1:
        # With the parameter, which is often where an operator changes its piece.
        yield (
            lambda x, step, p: (
                x * p / member if x <= member else 1 - (1 - x) * (1 - p) / (1 - member)
            )
        )
    # This makes the coordinates equal, and so is far less work than the moves after it.
    yield lambda x, step, p: 1 - step
    for last in (0, *sorted({x for x in point.values() if 0 < x < 1}, reverse=True)):
        yield partial(_into_the_corners, last)


def _into_the_corners(last: Any, x: Any, step: Any, _: Any) -> Any:
    """Move what is at most `last` infinitely near to 0, and the rest to 1."""
    return x * step if x <= last else 1 - (1 - x) * step
