"""The minimal solutions of A ∘ x = b.

A solution lies below the greatest one, so it never exceeds b, and need only reach it. Split b into
*needs*: values that some single term A[i, k] ⊗ x[k] must reach. On a chain they are the b[i]
themselves. A *choice* gives one x[k] a value, and covers the needs that it then reaches. The
minimal solutions are the joins of the covers that have no choice to spare or to lower.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lattice_am.algebra import Algebra
from lattice_am.arrays import Array, Mask
from lattice_am.lattice.base import NumericChain, upright
from lattice_am.lattice.finite import MAX_TABULATED
from lattice_am.relations import kinds
from lattice_am.relations.axes import EQUATION
from lattice_am.relations.covers import minimal_covers
from lattice_am.relations.equations import generous_solutions, solve
from lattice_am.relations.margins import Margins
from lattice_am.relations.operands import Operands, read


class _Column(NamedTuple):
    """The choices for one x[k]: their values, and for each the needs that it covers."""

    values: Array
    covers: Mask


def minimal_solutions(A: Any, b: Any, algebra: Algebra | str) -> Iterator[Array]:
    """Find the solutions of A ∘ x = b in which no element can be lowered.

    The solutions are the x that lie between one of these and `greatest_solution`.

    Args:
        A: A matrix.
        b: A vector with an element for each row of A.
        algebra: An algebra on a chain or on a finite distributive lattice, or its spec. If its
            product jumps, so that no real number is the least to reach b, the least float serves.

    Returns:
        An iterator that gives each minimal solution once, and none if there is no solution. There
        can be exponentially many, so each is found only when it is asked for. Levels give floats
        if the product does not keep to them.

    Examples:
        >>> [x.tolist() for x in minimal_solutions([[0.8, 0.5]], [0.5], "minimum")]
        [[0.5, 0.0], [0.0, 0.5]]
    """
    operands = read(algebra, EQUATION, A=A, b=b).for_products_of(4).with_real_results()
    lattice, matrix, wanted = operands.engine.lattice, *map(operands.dense, operands.codes)
    is_numeric = isinstance(upright(lattice), NumericChain)
    count, columns = (_on_numbers if is_numeric else _on_finite)(operands, matrix, wanted)
    values = np.concatenate([wanted[:0], *(column.values for column in columns)])
    if not np.array_equal(operands.engine.encode(operands.decode(values)), values):
        # Two-valued data, and a product that reaches 1 from a fraction.
        operands = operands.in_floats()
        count, columns = _on_numbers(operands, *map(operands.dense, operands.codes))
    return _solutions(operands, count, columns)


def _solutions(operands: Operands, count: int, columns: list[_Column]) -> Iterator[Array]:
    engine, choices, covers, own = operands.engine, [], [], []
    for k, (values, covered) in enumerate(columns):
        for place, value in enumerate(values):
            is_lower = engine.lattice.leq(values, value) & (np.arange(len(values)) != place)
            choices.append((k, value))
            covers.append(covered[place])
            own.append(covered[place] & ~covered[is_lower].any(axis=0))
    for cover in minimal_covers(count, covers, own):
        x = engine.bottoms((len(columns),))
        for k, value in (choices[choice] for choice in cover):
            x[k] = engine.lattice.join(x[k], value)
        yield operands.result(operands.decode(x), "k")


def _on_numbers(operands: Operands, matrix: Array, wanted: Array) -> tuple[int, list[_Column]]:
    algebra, engine, margins = operands.algebra, operands.engine, Margins(operands)
    product, greatest = engine.sup_product.bounded, solve(operands, matrix, wanted)
    generous, loose = generous_solutions(operands, margins, matrix, wanted)
    is_needed = ~margins.leq(wanted, engine.bottom)
    matrix, wanted = matrix[is_needed], wanted[is_needed]
    reached = margins.reached(partial(product, margins.raised(matrix)), generous, loose)
    covers = margins.leq(margins.lowered(wanted)[:, None], reached).T
    if algebra.has_unbounded_powers and (covers & (engine.top == matrix.T)).any():
        raise ValueError("any finite x reaches b through an infinite entry of A, so none is least")
    if algebra.has_unbounded_powers or getattr(kinds.primal(algebra), "generator", None):
        # Above the bottom these products rise strictly, so nothing less than the greatest will do.
        return len(wanted), [_Column(greatest[[k]], covers[[k]]) for k in range(len(covers))]
    columns, rows = np.nonzero(covers)
    least = engine.lattice.meet(wanted[rows], reached[rows, columns])
    if not kinds.takes_meets(algebra):
        least = _least_to_reach(operands, matrix[rows, columns], least, greatest[columns])
        least = np.where(margins.leq(greatest[columns], least), greatest[columns], least)
    starts = np.searchsorted(columns, np.arange(len(covers) + 1))

    def choices(k: int) -> _Column:
        tried = np.unique(least[starts[k] : starts[k + 1]])[:, None]
        loosened = np.where(tried == greatest[k], loose[k], margins.loosened(tried))
        terms = margins.reached(partial(product, matrix[:, k]), tried, loosened)
        return _Column(tried[:, 0], margins.leq(wanted, terms))

    return len(wanted), list(map(choices, range(len(covers))))


def _least_to_reach(operands: Operands, weights: Array, wanted: Array, enough: Array) -> Array:
    """Bisect for the least x with weights ⊗ x ≥ wanted, among all values of the codes' dtype."""
    engine, dtype = operands.engine, enough.dtype
    bits = np.dtype(f"i{dtype.itemsize}") if dtype.kind == "f" else dtype

    def number(values: Array) -> Array:
        count = np.abs(values).view(bits).astype(np.int64)
        return np.where(values < 0, -count, count)

    def value(numbers: Array) -> Array:
        size = np.abs(numbers).astype(bits).view(dtype)
        return np.where(numbers < 0, -size, size)

    fails, holds = number(engine.bottoms(enough.shape)), number(enough)
    for _ in range(8 * dtype.itemsize):
        middle = (fails >> 1) + (holds >> 1) + (fails & holds & 1)
        reaches = engine.lattice.leq(wanted, engine.sup_product.bounded(weights, value(middle)))
        fails, holds = np.where(reaches, fails, middle), np.where(reaches, middle, holds)
    return value(holds)


def _on_finite(operands: Operands, matrix: Array, wanted: Array) -> tuple[int, list[_Column]]:
    engine, primes = operands.engine, _join_primes(operands)
    rows, parts = np.nonzero(engine.lattice.leq(primes, wanted[:, None]))
    columns = []
    for k, greatest in enumerate(solve(operands, matrix, wanted)):
        tried = primes[engine.lattice.leq(primes, greatest)]
        terms = engine.sup_product.bounded(matrix[None, :, k], tried[:, None])
        columns.append(_Column(tried, engine.lattice.leq(primes[parts], terms[:, rows])))
    return len(rows), columns


def _join_primes(operands: Operands) -> Array:
    """Return the codes that a join reaches only if one of its terms does.

    A finite lattice is distributive exactly when every element is a join of them.
    """
    given, lattice = operands.algebra.lattice, operands.engine.lattice
    if (elements := given.elements()) is None or len(elements) > MAX_TABULATED:
        raise ValueError(
            f"minimal solutions need a chain of numbers, or a lattice of at most {MAX_TABULATED} "
            f"elements; {given!r} is neither"
        )
    codes, join = operands.engine.encode(elements), operands.engine.sup_product.reduce
    order = lattice.leq(codes[:, None], codes[None])
    is_prime = np.array([not lattice.leq(p, join(codes[~order[k]])) for k, p in enumerate(codes)])
    if len(np.unique(order[is_prime], axis=1).T) < len(codes):
        raise ValueError(f"minimal solutions need a distributive lattice, and {given!r} is not")
    return np.asarray(codes[is_prime])
