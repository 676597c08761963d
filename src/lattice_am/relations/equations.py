r"""The equation A ∘ x = b: its greatest solution, whether it has any, and the next best thing.

By the adjunction, A ∘ x ≤ b exactly when x ≤ A \ b, whose element k is the meet of A[i, k] \ b[i].
"""

from bisect import bisect_left
from functools import partial
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra, Chain
from lattice_am.algebra.compound import has_intervals
from lattice_am.arrays import Array
from lattice_am.lattice.base import NumericChain, upright
from lattice_am.relations import kinds
from lattice_am.relations.axes import EQUATIONS
from lattice_am.relations.margins import Margins
from lattice_am.relations.operands import Operands, multiply, read
from lattice_am.relations.sparse import transposed
from lattice_am.specs import get_algebra


def greatest_solution(A: Any, b: Any, algebra: Algebra | str) -> Array:
    """Return the greatest x with A ∘ x ≤ b. If A ∘ x = b has any solution, this is one.

    Args:
        A: A matrix.
        b: A vector with an element for each row of A, or a matrix whose columns are such vectors.
        algebra: An algebra, or its spec, such as `"minimum"` or `"max-plus"`.

    Returns:
        A vector with an element for each column of A, or a matrix with one such vector for each
        column of b. If the operands are `uint8` or `uint16` levels, it is rounded down to levels.

    Examples:
        >>> greatest_solution([[0.8, 0.3], [0.4, 0.9]], [0.5, 0.6], "minimum")
        array([0.5, 0.6])
    """
    operands = read(algebra, EQUATIONS, A=A, b=b)
    x = solve(operands, *operands.codes)
    return operands.result(operands.decode_towards(x, operands.engine.bottom), "kj")


def solve(operands: Operands, matrix: Any, wanted: Any) -> Array:
    r"""Return matrix \ wanted, all as codes."""
    x: Array = multiply(operands.left_residual, transposed(matrix), operands.dense(wanted))
    return x


def generous_solutions(
    operands: Operands, margins: Margins, matrix: Any, wanted: Array
) -> tuple[Array, Array]:
    """Return the greatest solution with the terms of sums moved in its favour, and it loosened."""
    x = solve(operands, margins.lowered(matrix), margins.raised(wanted))
    loose = margins.loosened(wanted)
    return x, x if loose is wanted else margins.loosened(solve(operands, matrix, loose))


def is_solvable(A: Any, b: Any, algebra: Algebra | str) -> bool:
    """Tell whether A ∘ x = b has a solution.

    Args:
        A: A matrix.
        b: A vector with an element for each row of A, or a matrix whose columns are such vectors.
        algebra: An algebra, or its spec, such as `"minimum"` or `"max-plus"`.

    Returns:
        Whether `greatest_solution` reaches b: exactly on whole numbers, and on floats up to
        rounding.

    Examples:
        >>> is_solvable([[0.8, 0.3]], [0.5], "minimum"), is_solvable([[0.8, 0.3]], [0.9], "minimum")
        (True, False)
    """
    # Under the meet, a solution may be cut off at the greatest operand, so the top is not needed.
    uses = (
        None if kinds.on_the_reals(algebra) and kinds.takes_meets(get_algebra(algebra)) else "top"
    )
    operands = read(algebra, EQUATIONS, uses=uses, A=A, b=b).for_products_of(4)
    parts = [] if has_intervals(operands.algebra) else operands.parts()
    return all(_is_solvable(part, *part.codes) for part in parts or [operands])


def _is_solvable(operands: Operands, matrix: Any, wanted: Any) -> bool:
    margins, wanted = Margins(operands), operands.dense(wanted)
    product = partial(multiply, operands.engine.sup_product, margins.raised(matrix))
    reached = margins.reached(product, *generous_solutions(operands, margins, matrix, wanted))
    return bool(margins.leq(margins.lowered(wanted), reached).all())


def best_approximation(A: Any, b: Any, algebra: Algebra | str) -> Array:
    """Return an x for which the greatest difference between A ∘ x and b is least.

    An element of b that is infinitely far from every A ∘ x is left out of account.

    Args:
        A: A matrix.
        b: A vector, or a matrix of several, each of which is approximated by itself.
        algebra: An algebra on numbers, tuples or intervals, or its spec.

    Returns:
        The greatest such x, which for a solvable equation is the greatest solution. It holds
        floats, unless the algebra keeps to a finite chain or to the levels that were given.

    Examples:
        No x is both 1 and 2, and 1.5 comes nearest:

        >>> best_approximation([[0.0], [0.0]], [1.0, 2.0], "max-plus")
        array([1.5])
    """
    operands = read(algebra, EQUATIONS, A=A, b=b)
    are_intervals = has_intervals(operands.algebra)
    x = _approximate(operands) if are_intervals else operands.by_component(_approximate)
    return operands.result(x, "kj")


def _approximate(operands: Operands) -> Any:
    numbers = upright(kinds.ends(operands.algebra).lattice)
    if not isinstance(numbers, NumericChain):
        raise ValueError(
            f"the elements of {numbers!r} have no distance, so no x is nearest; "
            "greatest_solution gives the best from below"
        )
    is_discrete = isinstance(numbers, Chain) or operands.has_levels
    if not (is_discrete or operands.dtype.kind == "f"):
        operands = operands.in_floats()
    operands = operands.with_real_results()
    matrix, wanted = operands.codes[0], operands.dense(operands.codes[1])
    if "j" not in operands.sizes:
        return operands.decode(_nearest(operands, matrix, wanted))
    x = operands.engine.bottoms((matrix.shape[1], wanted.shape[1]))
    for j in range(wanted.shape[1]):
        x[:, j] = _nearest(operands, matrix, wanted[:, j])
    return operands.decode(x)


def _nearest(operands: Operands, matrix: Any, wanted: Array) -> Array:
    r"""Return A \ (b + δ), for the least δ at which A composed with that reaches b − δ."""
    engine, dtype, greatest = operands.engine, operands.dtype, solve(operands, matrix, wanted)
    if _is_solvable(operands, matrix, wanted):
        return greatest
    wide: Any = dtype if dtype.kind == "f" else np.dtype(np.int64)
    bottom, top, b = (
        engine.decode(codes, dtype).astype(wide) for codes in (engine.bottom, engine.top, wanted)
    )
    upward = np.where(top > bottom, 1, -1).astype(wide)
    low, high, backward = np.minimum(bottom, top), np.maximum(bottom, top), transposed(matrix)

    def within(delta: Any) -> Array:
        ceiling = np.clip(b + upward * delta, low, high).astype(dtype)
        x: Array = multiply(operands.left_residual, backward, engine.encode(ceiling))
        return x

    def shortfall(x: Array) -> Array:
        reached = engine.decode(multiply(engine.sup_product, matrix, x), dtype).astype(wide)
        return np.where(reached == b, 0, upward * (b - reached))

    with np.errstate(over="ignore", invalid="ignore"):
        if kinds.adds(operands.algebra):
            short = shortfall(greatest)
            return np.asarray(greatest + upward * short[np.isfinite(short)].max(initial=0) / 2)
        # Floats that are not negative are in the order of their bits, so both kinds are counted.
        counts = np.dtype(f"i{wide.itemsize}")
        most = np.array(np.sqrt(np.finfo(wide).max) if wide.kind == "f" else high.max(), wide)
        matters = np.isfinite(shortfall(within(most)))

        def is_enough(count: int) -> bool:
            delta = np.array(count, counts).view(wide)
            return bool((shortfall(within(delta))[matters] <= delta).all())

        least = bisect_left(range(int(most.view(counts))), True, key=is_enough)
        return within(np.array(least, counts).view(wide))
