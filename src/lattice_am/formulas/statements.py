"""Statements: conditions in the formula language that may call named operators, such as T(a, b)."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from lattice_am.errors import TooLargeError
from lattice_am.formulas.expression import (
    FUNCTIONS,
    SPELLINGS,
    Reader,
    names_in,
    require_short,
    syntax_tree,
    with_every_digit,
)
from lattice_am.formulas.interpreter import Interpreter

#: The most variables of a statement; a grid over more would be too coarse to mean anything.
MAX_VARIABLES = 8
#: Names that are no variables: a positive quantity that tends to 0, and the lattice's bounds.
EPS, BOTTOM, TOP = "eps", "bottom", "top"

_LOGIC = str.maketrans(
    {"≠": "!=", "¬": " not "} | dict.fromkeys("→⇒⟹", "->") | dict.fromkeys("↔⇔⟺", "<->")
)
# Python has two forms that bind more loosely than `or`, and they stand in for the arrows.
_ARROWS = {"<[-=]>": ", ..., ", "[-=]>": " if ... else "}
_SINGLE_EQUALS = re.compile(r"(?<![<>=!])=(?!=)")


@dataclass(frozen=True)
class Statement:
    """A checked statement about all values of its variables.

    Attributes:
        text: The statement in one standard spelling.
        variables: Its variables, in the order in which they first appear.
        premises: If it is an implication, what stands before its last `->`.
        is_denial: Whether it says that `text` is nowhere true, and not that it is true everywhere.
    """

    text: str
    variables: tuple[str, ...]
    premises: str = field(default="", compare=False, repr=False)
    is_denial: bool = field(default=False, repr=False)

    @cached_property
    def tree(self) -> ast.expr:
        """Its syntax tree."""
        return ast.parse(self.text, mode="eval").body

    @cached_property
    def premise_tree(self) -> ast.expr:
        """The syntax tree of its premises."""
        return ast.parse(self.premises, mode="eval").body

    @cached_property
    def names(self) -> set[str]:
        """Every name in it, of a function or of a number."""
        return names_in(self.tree)

    @property
    def constants(self) -> set[float]:
        """The numbers that are written in it."""
        return {cast(float, n.value) for n in ast.walk(self.tree) if isinstance(n, ast.Constant)}

    @property
    def conjuncts(self) -> list["Statement"]:
        """The statements that its outermost `and` joins, or else itself."""
        is_conjunction = isinstance(self.tree, ast.BoolOp) and isinstance(self.tree.op, ast.And)
        if self.is_denial or not is_conjunction:
            return [Statement(self.text, self.variables, is_denial=self.is_denial)]
        return [
            Statement(ast.unparse(part), tuple(v for v in self.variables if v in names_in(part)))
            for part in getattr(self.tree, "values", [])
        ]

    @property
    def vacuity(self) -> "Statement":
        """The statement that nothing satisfies its premises."""
        names = names_in(self.premise_tree)
        variables = tuple(name for name in self.variables if name in names)
        return Statement(self.premises, variables, is_denial=True)

    def holds_in(self, interpreter: Interpreter) -> Any:
        """Tell whether it holds for the values that an interpreter has."""
        return interpreter.is_so(self.tree) != self.is_denial

    def uses_order_alone(self, *operators: str) -> bool:
        """Tell whether it has only these operators, min, max, 0, 1 and limits, and no arithmetic.

        Such a statement means the same after any rising change of scale of [0, 1].
        """
        nodes = list(ast.walk(self.tree))
        arithmetic = [node for node in nodes if isinstance(node, ast.BinOp | ast.USub)]
        uses_of_eps = sum(isinstance(node, ast.Name) and node.id == EPS for node in nodes)
        # One variable may be approached from one side. The speeds of two would change with scale.
        approaches = [{f"{name} {sign} {EPS}"} for name in self.variables for sign in "+-"]
        return (
            {ast.unparse(node) for node in arithmetic} in (set(), *approaches)
            and uses_of_eps == len(arithmetic)
            and self.constants <= {0, 1}
            and self.names <= {*self.variables, *operators, "min", "max", "limit", EPS, BOTTOM, TOP}
        )


def parse_statement(
    text: str, operators: Mapping[str, int], parameters: Iterable[str] = ()
) -> Statement:
    """Read a statement. Each name that is no operator, parameter or function is a variable.

    Args:
        text: Comparisons joined by `not`, `and`, `or`, `->` and `<->`, which bind in that order.
        operators: The name of each operator, with the number of its arguments.
        parameters: Names that stand for given numbers.

    Examples:
        >>> parse_statement("a ≤ b → T(a, b) = a", {"T": 2})
        Statement(text='not a <= b or T(a, b) == a', variables=('a', 'b'))
    """
    if not isinstance(text, str):
        raise TypeError(f"a statement is text, such as 'T(a, b) <= a'; got {text!r}")
    require_short(text, "statement")
    plain = " ".join(text.translate(SPELLINGS).translate(_LOGIC).split())
    plain = with_every_digit(re.sub(r"\blambda(?![^\W_])", "λ", plain))
    for arrow, stand_in in _ARROWS.items():
        plain = re.sub(arrow, stand_in, plain)
    advice = "check its brackets, and write products with *"
    tree = syntax_tree(_SINGLE_EQUALS.sub("==", plain), f"the statement {text!r}: {advice}")
    called = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    typed = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and id(n) not in called}
    if bare := typed & {*operators, *FUNCTIONS}:
        raise ValueError(f"{min(bare)} is a function: give it its arguments, as in T(a, b)")
    given = {*parameters, EPS, BOTTOM, TOP}
    # Every letter is a variable, e and E too; Euler's number is exp(1).
    free = typed - given - {"pi"}
    variables = tuple(dict.fromkeys(w for w in re.findall(r"\w+", ast.unparse(tree)) if w in free))
    if long := [name for name in variables if not re.fullmatch(r"[^\W\d_]_?\d*", name)]:
        raise ValueError(
            f"a variable is a letter, with a number if need be; for {long[0]!r}, write products "
            "with *"
        )
    if len(variables) > MAX_VARIABLES:
        raise TooLargeError(f"a statement may have {MAX_VARIABLES} variables; got {len(variables)}")
    names = (*variables, *given)
    reader = _StatementReader(names, {name: name for name in names}, {**operators, "limit": 1})
    *premises, _ = _implication(tree)
    given_that = " and ".join(f"({ast.unparse(reader.condition(p, 0))})" for p in premises)
    return Statement(ast.unparse(reader.condition(tree, 0)), variables, given_that)


def _is_arrow(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def _implication(node: ast.expr) -> list[ast.expr]:
    """Return p, q and r for `p -> q -> r`, and any other condition alone."""
    premises: list[ast.expr] = []
    while isinstance(node, ast.IfExp) and _is_arrow(node.test):
        premises, node = [*premises, node.body], node.orelse
    return [*premises, node]


@dataclass(frozen=True)
class _StatementReader(Reader):
    operators: Mapping[str, int]

    def condition(self, node: ast.expr, depth: int) -> ast.expr:
        match _implication(node):
            case [ast.Tuple([left, arrow, right])] if _is_arrow(arrow):
                p, q = (ast.unparse(self.condition(x, self._deeper(depth))) for x in (left, right))
                require_short(p + q, "statement, with <-> written out,")
                return syntax_tree(f"(not ({p}) or ({q})) and (not ({q}) or ({p}))", "<->")
            case [ast.Tuple(parts)] if any(map(_is_arrow, parts)):
                raise ValueError("<-> joins two conditions; put brackets around each pair")
            case [*premises, conclusion] if premises:
                negated = (ast.UnaryOp(ast.Not(), premise) for premise in premises)
                node = ast.BoolOp(ast.Or(), [*negated, conclusion])
        return super().condition(node, depth)

    def number(self, node: ast.expr, depth: int) -> ast.expr:
        if any(map(_is_arrow, [node, *ast.iter_child_nodes(node)])):
            raise ValueError("-> and <-> join conditions, not values; the residuum is I(a, b)")
        match node:
            case ast.Call(ast.Name(name), arguments, []) if name in self.operators:
                if len(arguments) != (count := self.operators[name]):
                    raise ValueError(f"{name} takes {count} arguments; got {len(arguments)}")
                inner = self._deeper(depth)
                return ast.Call(ast.Name(name), [self.number(a, inner) for a in arguments], [])
            case ast.Call(ast.Name(name)) if len(name) == 1:
                known = ", ".join(other for other in self.operators if other != "limit")
                raise ValueError(f"no operator is named {name}; this subject has {known}")
        return super().number(node, depth)

    def _finite(self, node: ast.expr) -> ast.expr:
        return node if names_in(node) & self.operators.keys() else super()._finite(node)
