"""The smallest t-norm on which a statement fails, found by trying all on each finite chain."""

import ast
import operator
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from lattice_am.algebra import Chain, TableAlgebra
from lattice_am.arrays import Array, Mask
from lattice_am.errors import TooLargeError
from lattice_am.formulas.statements import BOTTOM, TOP, Statement, parse_statement
from lattice_am.kernels import chains
from lattice_am.kernels import progress as bars
from lattice_am.laws.numerical import OnArrays
from lattice_am.laws.proving.claims import VOCABULARY
from lattice_am.laws.report import Counterexample

# The most cases on the longest chain, which take a minute or two; and those that are tried at once.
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
        self.algebra, self.statement = algebra, statement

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
            tables = every[_truth(given, every).reshape(len(every), -1).all(axis=1)]
            is_met |= bool(len(tables))
            if not (truth := _truth(claim, tables)).all():
                k, *point = map(int, np.unravel_index(truth.argmin(), truth.shape))
                values = dict(zip(claim.variables, point, strict=True))
                return Countermodel(
                    values, TableAlgebra(Chain(len(tables[k])), tables[k]), claim.text
                )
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
    return Statement(re.sub(r"\b1(\.0)?\b", TOP, statement.text), statement.variables)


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


def _truth(statement: Statement, tables: Array) -> Mask:
    """Tell where a statement holds, with one axis for the t-norms and one for each variable."""
    size, top = tables.shape[1], tables.shape[1] - 1
    shape = len(tables), *[size] * len(statement.variables)
    which, *values = np.indices(shape, np.int32, sparse=True)

    def look_up(tables: Array, a: Any, b: Any) -> Any:
        return tables.take((which * size + a) * size + b)

    names: dict[str, Any] = {"T": partial(look_up, tables), "-": operator.sub}
    names["S"] = lambda a, b: top - look_up(tables, top - a, top - b)
    if statement.names & {"I", "N"}:
        # I(a, b) is the last z with T(a, z) ≤ b, and so one less than their number.
        residua = (tables[..., None] <= np.arange(size, dtype=np.uint8)).sum(2, np.uint8) - 1
        names |= {"I": partial(look_up, residua), "N": partial(look_up, residua, b=0)}
    names |= zip(statement.variables, values, strict=True)
    return np.broadcast_to(statement.holds_in(OnArrays(Chain(size), names, set())), shape)
