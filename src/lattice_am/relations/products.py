r"""Products of matrices. With `/` and `\` the two residuals, they are as follows.

compose(A, B)[i, j]       = ⋁_k A[i, k] ⊗ B[k, j]
subproduct(A, B)[i, j]    = ⋀_k A[i, k] \ B[k, j]
superproduct(A, B)[i, j]  = ⋀_k A[i, k] / B[k, j]
"""

import operator
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra, ExtendedReals, NonNegativeReals, UnitInterval
from lattice_am.algebra.screen import screen
from lattice_am.arrays import Array
from lattice_am.encoding import labels
from lattice_am.encoding.fractions import full_scale
from lattice_am.engine.chart import composed, witnessed
from lattice_am.io.resources import require_memory
from lattice_am.kernels.checked import checked_matmul
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.lattice.base import upright
from lattice_am.relations import kinds, sparse
from lattice_am.relations.axes import PRODUCT, SQUARE
from lattice_am.relations.implications import residuals_of
from lattice_am.relations.operands import Operands, multiply, read, require_room
from lattice_am.specs import get_algebra

# From this size on, a pass over a matrix to check it costs as much as applying it to a vector.
_LARGE = 2**20
_RANGES_OF_FLOATS = (UnitInterval, ExtendedReals, NonNegativeReals)


def compose(A: Any, B: Any, algebra: Algebra | str) -> Any:
    """Return the composition A ∘ B: the matrix product, with the algebra's operations.

    Entry (i, j) is the join of A[i, k] ⊗ B[k, j] over k. Under `"minimum"` that is the max-min
    product, and under `"max-plus"` it is the greatest A[i, k] + B[k, j].

    Args:
        A: A matrix or a vector.
        B: Another, with as many rows as A has columns.
        algebra: An algebra, or its spec, such as `"minimum"` or `"max-plus"`.

    Returns:
        The product, in the shape that `A @ B` would have. It is sparse if both are.

    Examples:
        >>> compose([[0.8, 0.3], [0.4, 0.9]], [0.5, 0.6], "minimum")
        array([0.5, 0.6])
    """
    if (product := _compose_in_one_pass(A, B, algebra)) is not None:
        return product
    operands = read(algebra, PRODUCT, uses=None, A=A, B=B)
    return operands.result(operands.by_component(_compose), "ij")


def _compose(operands: Operands) -> Any:
    return operands.decode(_composed(operands, *operands.codes))


def _composed(operands: Operands, left: Any, right: Any) -> Any:
    # Without a left residual, w ⊗ bottom need not be the bottom, so absent entries count.
    right = right if operands.engine.inf_left_residual else operands.dense(right)
    if type(left) is type(right) is np.ndarray and left.ndim == right.ndim == 2:
        require_room(operands.engine.sup_product, left, right)
        return composed(operands.engine, left, right)
    return multiply(operands.engine.sup_product, left, right)


def _compose_in_one_pass(A: Any, B: Any, algebra: Algebra | str) -> Array | None:
    """Apply a large matrix of floats to a vector, and check its range on the way.

    `None` leaves any other product, and any doubt about the range, to the usual path.
    """
    if not (type(A) is type(B) is np.ndarray and max(A.size, B.size) >= _LARGE):
        return None
    is_left = A.ndim == 2 and B.shape in (A.shape[1:], (A.shape[1], 1))
    is_right = B.ndim == 2 and A.shape in (B.shape[:1], (1, len(B)))
    if not (is_left or is_right) or (A if is_left else B).dtype.kind != "f":
        return None
    matrix = A if is_left else B.T
    row = matrix[:1]
    try:
        operands = read(algebra, PRODUCT, uses=None, A=row, B=(B if is_left else A).reshape(-1, 1))
    except ValueError:
        return None
    fold, (row_codes, vector) = operands.engine.sup_product, operands.codes
    is_range = type(upright(operands.algebra.lattice)) in _RANGES_OF_FLOATS
    if not (is_range and row_codes is row and isinstance(fold, CompiledFold) and fold.cost == 1):
        return None
    top = float(operands.engine.top)
    codes = checked_matmul(fold if is_left else fold.flipped(), matrix, vector, top)
    return None if codes is None else operands.decode(codes.reshape(A.shape[:-1] + B.shape[1:]))


def witnesses(A: Any, B: Any, algebra: Algebra | str) -> Any:
    """Return, for each entry (i, j) of A ∘ B, the least k at which A[i, k] ⊗ B[k, j] is best.

    The terms are compared as `algebra.product` gives them, so those of 8-bit images as levels. If
    all are the bottom, k is 0, and if there are none, it is −1.

    Args:
        A: A matrix or a vector.
        B: Another, with as many rows as A has columns.
        algebra: An algebra on a chain, or its spec.

    Returns:
        Positions among A's columns, as `int32`, in the form that `compose` gives its result: with
        its labels, or sparse with its stored entries.

    Examples:
        >>> witnesses([[0.8, 0.3], [0.4, 0.9]], [0.5, 0.6], "minimum")
        array([0, 1], dtype=int32)
    """
    operands = read(algebra, PRODUCT, uses=None, A=A, B=B)
    kinds.require_chain(operands.algebra, "a join need not be one of its terms")
    engine, (left, right), sizes = operands.engine, operands.codes, operands.sizes
    left, right = (
        (left if "i" in sizes else left[None]),
        (right if "j" in sizes else right[:, None]),
    )
    is_rounded = operands.has_levels and engine.bottom.dtype.kind == "f"
    levels = int(full_scale(operands.dtype)) if is_rounded else 0
    fold = engine.sup_product.rounded(levels) if levels else engine.sup_product
    right = right if engine.inf_left_residual else operands.dense(right)
    are_sparse = [sparse.is_sparse(left), sparse.is_sparse(right)]
    if any(are_sparse) and isinstance(fold, CompiledFold) and sizes["k"]:
        rows = (m if sparse.is_sparse(m) else sparse.stored_whole(m) for m in (left, right))
        found = sparse.product_of_sparse(fold, *rows, witnesses=True)
        found = found if all(are_sparse) else found.toarray()
    else:
        left, right = operands.dense(left), operands.dense(right)
        require_room(fold, left, right)
        found = witnessed(engine, left, right, levels)
    letters = [letter for letter in "ij" if letter in sizes]
    found = found.reshape([sizes[letter] for letter in letters]) if len(letters) < 2 else found
    if not (operands.names and letters):
        return found
    return labels.attach(found, [operands.names.get(letter) for letter in letters])


def subproduct(A: Any, B: Any, algebra: Any) -> Array:
    """Return Bandler and Kohout's A ◁ B: how far each row of A lies within each column of B.

    Entry (i, j) is the least truth, over k, of "A[i, k] implies B[k, j]".

    Args:
        A: A matrix or a vector.
        B: Another, with as many rows as A has columns.
        algebra: An algebra or its spec, whose residual is the implication. Or an implication
            itself: an object or a name from `tnorms.implications`, or I(a, b) as a function or a
            formula. A name that is also an algebra's, as `"kleene-dienes"` is, means the algebra.

    Returns:
        A dense array, in the shape that `A @ B` would have.

    Examples:
        Under the product, a implies b to the degree min(1, b / a):

        >>> subproduct([[0.5, 1.0]], [0.25, 0.75], "product")
        array([0.5])
    """
    operands = read(residuals_of(algebra), PRODUCT, A=A, B=B)
    return operands.result(operands.decode(_within(operands)), "ij")


def superproduct(A: Any, B: Any, algebra: Any) -> Array:
    """Return Bandler and Kohout's A ▷ B: how far each row of A contains each column of B.

    Entry (i, j) is the least truth, over k, of "B[k, j] implies A[i, k]".

    Args:
        A: A matrix or a vector.
        B: Another, with as many rows as A has columns.
        algebra: An algebra, its spec or an implication, as for `subproduct`.

    Returns:
        A dense array, in the shape that `A @ B` would have.

    Examples:
        >>> superproduct([[0.5, 1.0], [0.5, 0.375]], [0.25, 0.75], "product")
        array([1. , 0.5])
    """
    operands = read(residuals_of(algebra), PRODUCT, A=A, B=B)
    return operands.result(operands.decode(_containing(operands)), "ij")


def squareproduct(A: Any, B: Any, algebra: Any) -> Array:
    """Return Bandler and Kohout's A □ B: how far each row of A equals each column of B.

    It is the meet of the subproduct and the superproduct.

    Args:
        A: A matrix or a vector.
        B: Another, with as many rows as A has columns.
        algebra: An algebra, its spec or an implication, as for `subproduct`.

    Returns:
        A dense array, in the shape that `A @ B` would have.

    Examples:
        >>> squareproduct([[0.25, 0.75], [0.5, 1.0]], [0.25, 0.75], "product")
        array([1. , 0.5])
    """
    operands = read(residuals_of(algebra), PRODUCT, A=A, B=B)
    both = operands.engine.lattice.meet(_within(operands), _containing(operands))
    return operands.result(operands.decode(both), "ij")


def _within(operands: Operands) -> Any:
    r"""Return the codes of A ◁ B. A may stay sparse, since bottom \ b is the top."""
    left, right = operands.codes
    return multiply(operands.left_residual, left, operands.dense(right))


def _containing(operands: Operands) -> Any:
    left, right = operands.codes
    right = right if operands.engine.inf_left_residual else operands.dense(right)
    return multiply(operands.residual, operands.dense(left), right)


def identity(n: int, algebra: Algebra | str) -> Array:
    """Return the matrix I for which I ∘ x = x.

    Args:
        n: The number of rows and of columns.
        algebra: An algebra with a unit, or its spec.

    Returns:
        An n × n array with the unit on its diagonal and the bottom of the lattice elsewhere.

    Examples:
        >>> identity(2, "max-plus")
        array([[  0., -inf],
               [-inf,   0.]])
    """
    resolved = get_algebra(algebra)
    if not kinds.is_drastic(resolved):
        screen(resolved, np.asarray(resolved.lattice.bottom))
    if resolved.unit is None:
        raise ValueError(f"{resolved!r} has no unit, and so no identity matrix")
    require_memory(operator.index(n) ** 2 * 9, "the identity matrix", "use a sparse matrix")
    lattice = resolved.lattice
    return lattice.encoding.where(np.eye(n, dtype=bool), resolved.unit, lattice.bottom)


def power(R: Any, n: int, algebra: Algebra | str) -> Any:
    """Return R ∘ … ∘ R with n factors: the best paths of exactly n steps.

    Args:
        R: A square matrix, whose entry (i, j) is the worth of a step from i to j.
        n: A whole number; 0 gives the identity matrix.
        algebra: An algebra or its spec. For n > 2 it must be associative.

    Returns:
        A matrix of R's shape. It is sparse if R is.

    Examples:
        >>> power([[1.0, 5.0], [2.0, 0.0]], 2, "max-plus")
        array([[7., 6.],
               [3., 7.]])
    """
    if (n := operator.index(n)) < 0:
        raise ValueError(f"n must be 0 or more, since a relation has no inverse; got {n}")
    operands = read(algebra, SQUARE, uses=None if n else "unit", R=R)
    if n > 2 and (reason := kinds.why_no_matrix_monoid(operands.algebra)):
        raise ValueError(f"{reason}: a power would depend on its brackets; use compose")
    if n == 0:
        return operands.result(_zeroth_power(operands.with_unit("identity matrix")), "ii")
    return operands.result(operands.for_products_of(n).by_component(_power, n), "ii")


def _power(operands: Operands, n: int) -> Any:
    matrix = operands.codes[0]
    result = matrix.copy()
    for digit in f"{n:b}"[1:]:
        result = _composed(operands, result, result)
        if digit == "1":
            result = _composed(operands, result, matrix)
    return operands.decode(result)


def _zeroth_power(operands: Operands) -> Any:
    matrix, size = operands.codes[0], operands.sizes["i"]
    if sparse.is_sparse(matrix):
        rows = np.full(size, operands.unit, matrix.dtype), np.arange(size), np.arange(size + 1)
        return operands.decode(type(matrix)(rows, matrix.shape))
    codes = operands.engine.bottoms((size, size))
    codes[np.diag_indices(size)] = operands.unit
    return operands.decode(codes)
