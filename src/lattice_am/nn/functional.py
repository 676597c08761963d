"""An algebra's operations on tensors: element by element, and as products of matrices."""

import math
from collections.abc import Callable, Mapping
from functools import reduce, wraps
from typing import Any, TypeVar, cast

import torch
from torch import Tensor

from lattice_am.arrays import as_numbers
from lattice_am.nn.operators import Operator
from lattice_am.nn.parameters import AlgebraLike

_Function = TypeVar("_Function", bound=Callable[..., Tensor])


def eager(function: _Function) -> _Function:
    """Keep `torch.compile` out of a function, where it would trace Numba itself."""

    # Disabling it at once would import the compiler, which takes seconds.
    @wraps(function)
    def wrapper(*arguments: Any, **options: Any) -> Tensor:
        run = torch.compiler.disable(function) if torch.compiler.is_compiling() else function
        return run(*arguments, **options)

    return cast(_Function, wrapper)


@eager
def product(a: Any, b: Any, algebra: AlgebraLike, **params: Any) -> Tensor:
    """Return a ⊗ b, element by element: T(a, b) for a t-norm, and a + b for max-plus.

    Args:
        a: A tensor of floats, or numbers. In a memory, these are the weights.
        b: Another, which broadcasts with it.
        algebra: An algebra, a family or a spec, on [0, 1] or on the reals.
        **params: Values for its parameters. A tensor that holds one number gets a gradient.

    Returns:
        A tensor in the operands' dtype, on their device.

    Raises:
        ValueError: If the operator is only a Python function. On the CPU, also if a value is NaN or
            out of range; on another device that gives NaN.

    Examples:
        >>> a, p = torch.tensor(0.5, requires_grad=True), torch.tensor(1.0, requires_grad=True)
        >>> t = product(a, 0.5, "hamacher", p=p)
        >>> t.item(), torch.autograd.grad(t, (a, p))
        (0.25, (tensor(0.5000), tensor(-0.0625)))
    """
    operator, a, b = prepare(algebra, False, params, a=a, b=b)
    return operator(a, b)


@eager
def residuum(a: Any, b: Any, algebra: AlgebraLike, **params: Any) -> Tensor:
    """Return the fuzzy "if a then b", element by element: the greatest z with a ⊗ z ≤ b.

    Args:
        a: The premises.
        b: Conclusions that broadcast with them.
        algebra: As for `product`.
        **params: As for `product`.

    Returns:
        A tensor in the operands' dtype, on their device.

    Examples:
        >>> residuum(0.5, torch.tensor([0.25, 0.75]), "product")
        tensor([0.5000, 1.0000])
    """
    operator, a, b = prepare(algebra, True, params, a=a, b=b)
    return operator(a, b)


@eager
def compose(A: Any, B: Any, algebra: AlgebraLike, **params: Any) -> Tensor:
    """Return A ∘ B, whose entry (i, j) is the join of A[i, k] ⊗ B[k, j] over k.

    It never holds all the terms. An entry's gradient goes to the least k that attains it.

    Args:
        A: A vector, a matrix or a batch of matrices.
        B: Another. Batch axes broadcast as in `torch.matmul`.
        algebra: As for `product`.
        **params: As for `product`.

    Returns:
        The product, in the shape that `A @ B` would have.

    Examples:
        >>> A = torch.tensor([[0.8, 0.3], [0.4, 0.9]], requires_grad=True)
        >>> compose(A, [0.5, 0.6], "product").sum().backward()
        >>> A.grad
        tensor([[0.5000, 0.0000],
                [0.0000, 0.6000]])
    """
    return matmul(*prepare(algebra, False, params, A=A, B=B))


@eager
def subproduct(A: Any, B: Any, algebra: AlgebraLike, **params: Any) -> Tensor:
    """Return A ◁ B, whose entry (i, j) is the least truth, over k, of "A[i, k] implies B[k, j]".

    Args:
        A: As for `compose`.
        B: As for `compose`.
        algebra: As for `product`. Its `residuum` is the implication.
        **params: As for `product`.

    Returns:
        The product, in the shape that `A @ B` would have.

    Examples:
        >>> subproduct(torch.tensor([[0.5, 1.0]]), [0.25, 0.75], "product")
        tensor([0.5000])
    """
    return matmul(*prepare(algebra, True, params, A=A, B=B))


def prepare(
    algebra: AlgebraLike, is_residuum: bool, params: Mapping[str, Any], **given: Any
) -> tuple[Operator, Tensor, Tensor]:
    """Return an operator and its two operands. Plain numbers take the dtype of a tensor."""
    tensors = [x for x in given.values() if isinstance(x, Tensor)]
    for name, x in given.items():
        if isinstance(x, Tensor) and not (x.is_floating_point() and x.layout == torch.strided):
            raise TypeError(
                f"{name} must be a dense tensor of floats, not {x.dtype} with {x.layout}; pass "
                "gray levels as x / 255"
            )
    # As in PyTorch's own operations, a tensor of no axes gives way to one that has some.
    leading = [x for x in tensors if x.ndim] or tensors or [torch.empty(0)]
    dtype, device = reduce(torch.promote_types, (x.dtype for x in leading)), leading[0].device
    if any(x.device != device for x in leading):
        raise ValueError(f"the operands are on two devices: {device} and {leading[1].device}")
    operator = Operator(algebra, is_residuum, params, dtype, device)
    for name, x in given.items():
        tensor = x if isinstance(x, Tensor) else torch.from_numpy(as_numbers(x, name).copy())
        given[name] = operator.read(tensor, name)
    first, second = given.values()
    return operator, first, second


def matmul(operator: Operator, A: Tensor, B: Tensor) -> Tensor:
    """Return the operator's product of vectors, matrices or batches of them."""
    if not (A.ndim and B.ndim) or A.shape[-1] != B.shape[-min(B.ndim, 2)]:
        raise ValueError(f"the shapes {tuple(A.shape)} and {tuple(B.shape)} have no product")
    if B.ndim == 1:
        return matmul(operator, A, B[:, None]).squeeze(-1)
    if A.ndim == 1:
        return matmul(operator, A[None], B).squeeze(-2)
    count = max(A.ndim, B.ndim) - 2
    A, B = (x.reshape((1,) * (count + 2 - x.ndim) + x.shape) for x in (A, B))
    # A batch axis that only one operand has joins its rows or its columns, so that the other
    # operand is not repeated, and neither is its gradient.
    shared = [axis for axis in range(count) if A.shape[axis] == B.shape[axis]]
    rows = [axis for axis in range(count) if axis not in shared and B.shape[axis] == 1]
    columns = [axis for axis in range(count) if axis not in shared and A.shape[axis] == 1]
    if len(shared + rows + columns) < count:
        raise ValueError(f"the batches of {tuple(A.shape)} and {tuple(B.shape)} do not broadcast")
    left = _grouped(A, shared, [*rows, *columns, count], [count + 1])
    right = _grouped(B, shared, [count], [*rows, *columns, count + 1])
    if left.shape[2]:
        result = operator(*operator.winners(left, right))
    else:
        result = (left @ right + operator.neutral).to(operator.dtype)
    first, second = [*shared, *rows, count], [*columns, count + 1]
    shape = [A.shape[axis] for axis in first] + [B.shape[axis] for axis in second]
    return result.view(shape).movedim([*range(count + 2)], first + second).contiguous()


def _grouped(x: Tensor, *groups: list[int]) -> Tensor:
    """Merge each group of axes into one."""
    sizes = [math.prod(x.shape[axis] for axis in group) for group in groups]
    return x.permute([axis for group in groups for axis in group]).reshape(sizes)
