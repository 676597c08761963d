"""What each name in a user's statement stands for. One that could mean two things is refused."""

import ast
import math
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from lattice_am.algebra import Lattice, UnitInterval
from lattice_am.algebra.definition import format_number
from lattice_am.formulas.expression import FUNCTIONS, names_in
from lattice_am.formulas.statements import BOTTOM, EPS, TOP, Statement, parse_statement
from lattice_am.formulas.written import Written
from lattice_am.laws.proving.definitions import unknown
from lattice_am.laws.proving.ranges import Range
from lattice_am.laws.resolving import Operators, describe, typical
from lattice_am.tnorms import Family
from lattice_am.tnorms.negations import Negation

#: The operator and the parameter that each of some names stands for.
Parameters: TypeAlias = dict[str, tuple[str, str]]

_CONSTANTS = {
    "pi": "the number 3.14159...",
    EPS: "a positive number that tends to 0",
    BOTTOM: "the least element",
    TOP: "the greatest element",
}
_RESERVED = {*_CONSTANTS, *FUNCTIONS, "min", "max", "limit"}
_DERIVED = {"I": "the residuum of T", "S": "the dual of T", "N": "the negation I(a, 0)"}


def require_names(operators: Mapping[str, Any]) -> None:
    """Refuse a name under which a statement could not call its operator."""
    for name, operator in operators.items():
        if not (isinstance(name, str) and name.isidentifier()) or name in _RESERVED:
            raise ValueError(f"{name!r} cannot be the name of an operator; take a letter such as U")
        if name == "I" and isinstance(operator, Negation):
            raise ValueError("I takes two arguments, so it cannot be a negation; name that N")


def _owners(operators: Operators) -> dict[str, list[tuple[str, str]]]:
    """Return every name for a parameter, short or in full, with all that it could stand for."""
    owners: dict[str, list[tuple[str, str]]] = {}
    for name, subject in operators.named.items():
        for key in getattr(typical(subject), "params", ()):
            short = "λ" if key == "lambda" else key
            for public in (short, unknown(short, name)):
                owners.setdefault(public, []).append((name, key))
    return owners


def read(text: str, operators: Operators, functions: Collection[str]) -> Statement:
    """Read a statement that may call these functions, and name the operators' parameters."""
    arities = {name: 1 if name == "N" else 2 for name in functions}
    arities |= {k: 1 if isinstance(s, Negation) else 2 for k, s in operators.named.items()}
    owners = _owners(operators)
    statement = parse_statement(text, arities, owners)
    calls = (node for node in ast.walk(statement.tree) if isinstance(node, ast.Call))
    arguments = (x for call in calls if ast.unparse(call.func) in arities for x in call.args)
    in_arguments = set().union(*map(names_in, arguments))
    for public in sorted(statement.names & owners.keys()):
        in_full = " or ".join(unknown(key, name) for name, key in owners[public])
        if public in _RESERVED or public in arities:
            raise ValueError(
                f"{public} has a meaning of its own in a statement, and is also a parameter; give "
                "the parameter another name"
            )
        is_short = public not in in_full.replace("lambda", "λ").split()
        if len(owners[public]) > 1 or (is_short and public in in_arguments):
            reason = (
                "of several operators" if len(owners[public]) > 1 else "where a variable stands"
            )
            raise ValueError(
                f"{public} is ambiguous: it is the name of a parameter, {reason}. Write {in_full} "
                "for the parameter, or take another letter for a variable"
            )
    return statement


def parameters(statement: Statement, operators: Operators) -> Parameters:
    """Return the parameters that a statement names."""
    return {k: found[0] for k, found in _owners(operators).items() if k in statement.names}


def meanings(statement: Statement, operators: Operators, lattice: Lattice) -> dict[str, str]:
    """Say what each name in a statement is taken for."""
    used = parameters(statement, operators)
    named = {name: _operator(subject) for name, subject in operators.named.items()}
    named |= {k: v for k, v in _DERIVED.items() if k in statement.names and k not in named}
    for public, (name, key) in used.items():
        if isinstance(subject := operators.named[name], Family):
            ends = subject.ranges[key]
            value = f"any value in {Range(*ends, *map(math.isfinite, ends))}"
        else:
            value = format_number(subject.params[key])
        named[public] = f"the parameter of {name}, {value}"
    elements = "value in [0, 1]" if isinstance(lattice, UnitInterval) else f"element of {lattice!r}"
    named |= dict.fromkeys(statement.variables, f"any {elements}")
    return named | {name: text for name, text in _CONSTANTS.items() if name in statement.names}


def _operator(subject: Any) -> str:
    given = getattr(subject, "definition", None)
    if isinstance(given, Written) and given.expression != given.typed:
        return f"{describe(subject)}, taken for its limit {given.expression.text}"
    return describe(subject)
