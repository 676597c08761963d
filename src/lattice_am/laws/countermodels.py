"""The smallest t-norm on which a statement fails, found by trying all on each finite chain."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from lattice_am.algebra import Chain, TableAlgebra
from lattice_am.algebra.display.equations import COMPARISONS
from lattice_am.arrays import Array, Mask
from lattice_am.errors import TooLargeError
from lattice_am.formulas.interpreter import Interpreter
from lattice_am.formulas.statements import BOTTOM, TOP, Statement, parse_statement
from lattice_am.kernels import chains
from lattice_am.kernels import progress as bars
from lattice_am.laws.proving.claims import VOCABULARY
from lattice_am.laws.report import Counterexample

# The most cases on the longest chain, which take some minutes; and those that are tried at once.
_MOST_CASES, _CASES_AT_ONCE = 2 * 10**10, 2**18


class Countermodel(Counterexample):
    """A t-norm on a finite chain, and the values at which a statement fails for it.

    It is a dictionary of those values, and prints with the t-norm's table.

    Attributes:
        algebra: The t-norm, on the whole numbers from 0 to its `unit`.
        statement: The statement with `top` for 1, as `decide` and `holds` take it for that algebra.

    Examples:
        >>> from lattice_am import laws
        >>> model = countermodel("max(a, N(a)) == 1")
        >>> dict(model), model.statement
        ({'a': 1}, 'max(a, N(a)) == top')
        >>> laws.holds(model.statement, model.algebra, **model)
        False
    """

    def __init__(self, point: Mapping[str, int], algebra: TableAlgebra, statement: str) -> None:
        super().__init__(point)
        self.algebra, self.statement = algebra, re.sub(r"\b1(\.0)?\b", TOP, statement)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        table = self.algebra.table
        rows = [("T", range(len(table))), *enumerate(table)]
        lines = (f"{head:>3} |{''.join(f'{x:3}' for x in row)}" for head, row in rows)
        place = f" at {super().__repr__()}" * bool(len(self))
        return "\n".join([f"{self.statement} fails{place} on {len(table)} elements:", *lines])


def countermodel(
    statement: str, largest: int = 9, *, hypothesis: str | None = None, progress: bool = True
) -> Countermodel | None:
    """Find a smallest t-norm for which a statement fails, among all those on finite chains.

    Args:
        statement: As for `decide`, with `T`, `I`, `N`, `S`, `min` and `max`. 0 and 1 are the ends
            of the chain, and `1 - x` is the mirror image of x. No other arithmetic has a meaning.
        largest: The most elements to try. The search begins at two.
        hypothesis: Another statement. Only the t-norms for which that always holds are tried.
        progress: Whether a long call shows a bar, on a terminal or in a notebook.

    Returns:
        The values at which it fails, with the t-norm as their `algebra`; or `None` if it fails on
        no chain of up to `largest` elements, which is no proof.

    Raises:
        ValueError: If it has no meaning on a chain, or no t-norm tried satisfies the hypothesis.
        TooLargeError: If it has too many variables for that many elements.

    Examples:
        >>> countermodel("T(a, a) == a")
        T(a, a) == a fails at dict(a=1) on 3 elements:
          T |  0  1  2
          0 |  0  0  0
          1 |  0  0  1
          2 |  0  1  2
        >>> countermodel("N(N(a)) == a", hypothesis="I(I(a, b), b) == max(a, b)") is None
        True
    """
    claim, given = _read(statement), _read("0 < 1" if hypothesis is None else hypothesis)
    count = max(len(claim.variables), len(given.variables))
    _require_within_reach(operator.index(largest), count)
    is_met = False
    with bars.shown(progress), bars.task("trying t-norms", None) as advance:
        for every in _batches(largest, count):
            tables = every[_OnTables(every, given).truth().all(axis=1)]
            is_met |= bool(len(tables))
            if not (truth := _OnTables(tables, claim).truth()).all():
                size = tables.shape[1]
                shape = len(tables), *[size] * len(claim.variables)
                k, *point = map(int, np.unravel_index(truth.argmin(), shape))
                values = dict(zip(claim.variables, point, strict=True))
                return Countermodel(values, TableAlgebra(Chain(size), tables[k]), claim.text)
            advance(len(every))
    if not is_met:
        raise ValueError(f"no t-norm on up to {largest} elements satisfies {hypothesis!r}")
    return None


def _read(text: str) -> Statement:
    statement = parse_statement(text, VOCABULARY)
    known = {*statement.variables, *VOCABULARY, "min", "max", BOTTOM, TOP}
    for node in ast.walk(statement.tree):
        match node:
            case ast.Constant(0 | 1) | ast.UnaryOp(ast.Not()):
                pass
            case ast.BinOp(ast.Constant(1) | ast.Name("top"), ast.Sub()):
                pass
            case ast.Name(name) | ast.Call(ast.Name(name)) if name in known:
                pass
            case ast.Name() | ast.Call() | ast.Constant() | ast.BinOp() | ast.UnaryOp():
                raise ValueError(
                    f"{ast.unparse(node)} has no meaning on a chain, which has only T, I, N, S, "
                    "min, max, the ends 0 and 1, and 1 - x; `decide` takes one t-norm on [0, 1]"
                )
    return statement


def _require_within_reach(largest: int, variables: int) -> None:
    if largest < 2:
        raise ValueError(f"largest must be 2 or more; got {largest}")
    # Each element brings some seven times as many t-norms, and a residuum takes three variables.
    most = max(n for n in range(4, 20) if 7 ** (n - 4) * n ** max(3, variables) <= _MOST_CASES)
    if largest > most:
        raise TooLargeError(
            f"with {variables} variables, chains of up to {most} elements can be searched, and "
            f"not {largest}; make `largest` {most} or less"
        )


def _batches(largest: int, variables: int) -> Iterator[Array]:
    for size in range(2, largest + 1):
        step = max(1, _CASES_AT_ONCE // size ** max(3, variables))
        for tables in chains.tables(size):
            yield from np.split(tables, range(step, len(tables), step))


class _OnTables(Interpreter):
    """Evaluates a statement with one axis for the t-norms, and one for each variable."""

    def __init__(self, tables: Array, statement: Statement) -> None:
        self._tables, self._statement, self._top = tables, statement, tables.shape[1] - 1
        self._shape = len(tables), *[self._top + 1] * len(statement.variables)
        self._which, *values = np.indices(self._shape, np.int32, sparse=True)
        self._values = dict(zip(statement.variables, values, strict=True))

    def truth(self) -> Mask:
        """Return a row for each t-norm, which tells for each case whether the statement holds."""
        truth = np.broadcast_to(self._statement.holds_in(self), self._shape)
        return truth.reshape(len(truth), np.prod(truth.shape[1:], dtype=int))

    @cached_property
    def _residua(self) -> Array:
        # I(a, b) is the last z with T(a, z) ≤ b, and so one less than their number.
        elements = np.arange(self._top + 1, dtype=np.uint8)
        return np.asarray((self._tables[..., None] <= elements).sum(axis=2, dtype=np.uint8) - 1)

    def _look_up(self, tables: Array, a: Any, b: Any) -> Any:
        size = self._top + 1
        return tables.take((self._which * size + a) * size + b)

    def constant(self, value: Any) -> int:
        return self._top if value else 0

    def value(self, name: str) -> Any:
        return {BOTTOM: 0, TOP: self._top, **self._values}[name]

    def function(self, name: str) -> Callable[..., Any]:
        T, top = partial(self._look_up, self._tables), self._top
        functions: dict[str, Callable[..., Any]] = {
            "T": T,
            "I": lambda a, b: self._look_up(self._residua, a, b),
            "N": lambda a: self._look_up(self._residua, a, 0),
            "S": lambda a, b: top - T(top - a, top - b),
            "min": lambda *xs: reduce(np.minimum, xs),
            "max": lambda *xs: reduce(np.maximum, xs),
            "-": operator.sub,
        }
        return functions[name]

    def choose(self, test: ast.expr, body: ast.expr, other: ast.expr) -> Any:
        return np.where(self.is_so(test), self.number(body), self.number(other))

    def compares(self, relation: Any, left: ast.expr, right: ast.expr, truth: bool) -> Any:
        return COMPARISONS[relation](self.number(left), self.number(right)) == truth

    def limit(self, node: ast.expr) -> Any:
        raise TypeError("a chain has no limits")

    def all(self, parts: Iterator[Any]) -> Any:
        return reduce(np.logical_and, parts)

    def any(self, parts: Iterator[Any]) -> Any:
        return reduce(np.logical_or, parts)
