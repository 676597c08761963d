"""The fixed points F(W) = {z : W ∘ z = z}: one of them, all of them, or their generators."""

from dataclasses import replace
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra
from lattice_am.arrays import Array
from lattice_am.errors import TooLargeError
from lattice_am.relations import kinds
from lattice_am.relations.axes import SQUARE, SQUARE_AND_VECTOR
from lattice_am.relations.closures import closure_of, iterate
from lattice_am.relations.equations import solve
from lattice_am.relations.margins import Margins
from lattice_am.relations.operands import Operands, multiply, read

#: The most vectors that `fixed_points` will try.
MAX_CANDIDATES = 10**7
_CANDIDATE_BATCH = 2**15


def is_fixed_point(W: Any, z: Any, algebra: Algebra | str) -> bool:
    """Tell whether W ∘ z = z, so that a memory with the weights W leaves z as it is.

    Args:
        W: A square matrix.
        z: A vector.
        algebra: An algebra, or its spec, such as `"minimum"` or `"max-plus"`.

    Returns:
        Whether the two sides are equal: exactly on whole numbers, and on floats up to rounding.

    Examples:
        >>> W = [[1, 0.5], [0, 1]]
        >>> is_fixed_point(W, [0.4, 0.8], "product"), is_fixed_point(W, [0.1, 0.8], "product")
        (True, False)
    """
    operands = read(algebra, SQUARE_AND_VECTOR, uses=None, W=W, z=z)
    return all(_is_fixed(part) for part in operands.parts() or [operands])


def _is_fixed(operands: Operands) -> bool:
    fold, matrix, z = operands.engine.sup_product, *operands.codes
    if np.array_equal(multiply(fold, matrix, z := operands.dense(z)), z):
        return True
    margins = Margins(operands)
    low, high = margins.lowered(z), margins.raised(z)
    least = multiply(fold, margins.lowered(matrix), low)
    greatest = multiply(fold, margins.raised(matrix), high)
    return bool((margins.leq(least, high) & margins.leq(low, greatest)).all())


def least_fixed_point(W: Any, above: Any, algebra: Algebra | str) -> Array:
    """Return the least z ≥ `above` with W ∘ z = z.

    It exists whenever I ≤ W, that is, when every entry of the diagonal is at least the unit.

    Args:
        W: A square matrix. Its cycles count as they do for `closure`.
        above: A vector.
        algebra: An algebra, or its spec, such as `"minimum"` or `"max-plus"`.

    Returns:
        The vector at which repeating z ← z ∨ (W ∘ z) comes to rest.

    Raises:
        ValueError: If that vector is no fixed point.

    Examples:
        >>> least_fixed_point([[1, 0.5], [0, 1]], [0.1, 0.8], "product")
        array([0.4, 0.8])
    """
    operands = read(algebra, SQUARE_AND_VECTOR, uses=None, W=W, above=above)
    return operands.result(operands.by_component(_least_fixed_point), "i")


def _least_fixed_point(operands: Operands) -> Any:
    operands = operands.for_products_of(4 * operands.sizes["i"])
    engine, matrix, start = operands.engine, operands.codes[0], operands.dense(operands.codes[1])
    margins, size = Margins(operands), len(start)

    def step(W: Any, z: Array) -> Array:
        return engine.lattice.join(z, multiply(engine.settling_product, W, z))

    def without_bound(W: Any, z: Array, count: int) -> Array:
        # After `size` steps every path without a cycle has been followed.
        following = step(W, z)
        return following if count < size else np.where(following == z, z, engine.top)

    def without_creeping(z: Array, count: int) -> Array:
        following = step(matrix, z)
        return z if count == size and margins.is_rounding(z, following) else following

    if not operands.algebra.has_unbounded_powers:
        z = iterate(without_creeping, start)
    else:
        z = iterate(lambda z, count: step(matrix, z) if count < size else z, start)
        if not np.array_equal(step(matrix, z), z):
            lowered = margins.moved(matrix, -margins.around_cycles(matrix))
            bound = iterate(lambda z, count: without_bound(lowered, z, count), start)
            z = np.where(bound == engine.top, bound, z)
    reached = multiply(engine.sup_product, margins.raised(matrix), margins.raised(z))
    if not margins.leq(margins.lowered(z), reached).all():
        raise ValueError(
            "the least z ≥ above with W ∘ z ≤ z is not a fixed point, which cannot happen if I ≤ W"
        )
    return operands.decode(z)


def fixed_points(W: Any, algebra: Algebra | str) -> Array:
    """List every z with W ∘ z = z, by trying each vector of a small finite lattice.

    Args:
        W: A square matrix.
        algebra: A finite algebra, such as `"boolean"` or `LukasiewiczChain(5)`.

    Returns:
        The fixed points, one to a row.

    Raises:
        TooLargeError: If there are more than `MAX_CANDIDATES` vectors to try.

    Examples:
        Here the second element switches the first on:

        >>> fixed_points([[True, True], [False, True]], "boolean").tolist()
        [[False, False], [True, False], [True, True]]
    """
    operands = read(algebra, SQUARE, W=W)
    engine, size = operands.engine, operands.sizes["i"]
    if (elements := operands.algebra.lattice.elements()) is None:
        raise ValueError(
            "fixed_points needs a small finite lattice, such as LukasiewiczChain(5); "
            "fixed_point_generators describes F(W) on any"
        )
    if (total := len(elements) ** size) > MAX_CANDIDATES:
        raise TooLargeError(
            f"there are {len(elements)}^{size} vectors, past the limit of {MAX_CANDIDATES:,}; "
            "use fixed_point_generators or least_fixed_point"
        )
    matrix, codes, found = operands.dense(operands.codes[0]), engine.encode(elements), []
    places = len(elements) ** np.arange(size)[::-1, None]
    for start in range(0, total, _CANDIDATE_BATCH):
        numbers = np.arange(start, min(start + _CANDIDATE_BATCH, total))
        columns = codes[numbers // places % len(elements)]
        fixed = engine.lattice.equal(engine.sup_product.matmul(matrix, columns), columns)
        found.append(columns[:, fixed.all(axis=0)].swapaxes(0, 1))
    return operands.result(operands.decode(np.concatenate(found)), "_i")


def fixed_point_generators(W: Any, algebra: Algebra | str) -> Array:
    """Return a few vectors from which every fixed point of W can be made.

    The z with W ∘ z = z are exactly the combinations ⋁ g ⊗ c of these vectors g, with any factors
    c. For a memory's weights, the combinations that are no stored pattern are its spurious states.

    Args:
        W: A square matrix. Unless the algebra is finite or its product is the meet, each entry of
            the diagonal must be at least the unit, as in the weights of an autoassociative memory.
        algebra: An associative algebra with a unit, or its spec.

    Returns:
        The vectors, one to a row. None is a combination of the others. If I ≤ W they are columns
        of the closure of W. Levels give floats if the product does not keep to them.

    Examples:
        The second column is the first less 1, and so is left out:

        >>> fixed_point_generators([[0.0, -1, -3], [1, 0, -2], [-1, -2, 0]], "max-plus")
        array([[ 0.,  1., -1.],
               [-3., -2.,  0.]])
    """
    operands = read(algebra, SQUARE, W=W).with_unit("generators of F(W)").with_real_results()
    if reason := kinds.why_no_matrix_monoid(operands.algebra):
        raise ValueError(f"{reason}: the multiples of a fixed point need not be fixed")
    diagonal = operands.dense(operands.codes[0])[np.diag_indices(operands.sizes["i"])]
    short = np.flatnonzero(~Margins(operands).leq(operands.unit, diagonal))
    if len(short) and diagonal.dtype.kind == "f" and not kinds.takes_meets(operands.algebra):
        raise ValueError(
            f"under {operands.algebra!r} generators need I ≤ W, but W[{short[0]}, {short[0]}] is "
            "not at least the unit; those of star(W) generate the z with W ∘ z ≤ z"
        )
    operands = replace(operands, arrays=[operands.by_component(closure_of)], factors=4)
    closed = operands.codes[0]
    if len(short):
        # The powers of the closure fall until W leaves them as they are.
        closed = iterate(lambda C, _: operands.engine.sup_product.matmul(C, C), closed)
    kept = _needed_columns(operands, closed, is_reflexive=not len(short))
    closed = operands.decode(closed)
    return operands.result(np.ascontiguousarray(closed[:, kept].swapaxes(0, 1)), "_i")


def _needed_columns(operands: Operands, closed: Array, *, is_reflexive: bool) -> Array:
    """Drop in turn, from the last, each column that is a combination of those that remain."""
    engine, margins = operands.engine, Margins(operands)
    low, high = margins.lowered(closed), margins.raised(closed)
    # Row j holds the greatest multiple of each column that stays below column j.
    multiples = np.ascontiguousarray(solve(operands, low, high).swapaxes(0, 1))
    is_kept = np.ones(len(closed), bool)
    for j in reversed(range(len(closed))):
        is_kept[j] = False
        factors = engine.lattice.encoding.where(is_kept, multiples[j], engine.bottom)
        # Column j is the least fixed point with the unit at j, if the unit is one on both sides.
        rows = [j] if is_reflexive and operands.algebra.is_commutative else slice(None)
        reached = multiply(engine.sup_product, high[rows], factors)
        is_kept[j] = not margins.leq(low[rows, j], reached).all()
    return is_kept
