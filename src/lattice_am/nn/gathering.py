"""Picks the pair of operands behind each entry of a product, on the CPU in one compiled pass.

Two calls of `Tensor.gather` do the same, but make a large product a sixth slower.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from lattice_am.arrays import Array
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.compiled import SCALAR_STEP
from lattice_am.kernels.threads import for_blocks, using_threads


def _gather(a: Array, b: Array, K: Array, A: Array, B: Array, layout: tuple[int, ...]) -> None:
    first, rows, a_stack, a_row, a_term, b_stack, b_term, b_column = layout
    for r in range(len(K)):
        n, i = divmod(first + r, rows)
        row, matrix = A[n * a_stack + i * a_row :], B[n * b_stack :]
        for j in range(K.shape[1]):
            a[r, j], b[r, j] = row[K[r, j] * a_term], matrix[K[r, j] * b_term + j * b_column]


def _span(x: Tensor) -> Any:
    """Return all the memory from a tensor's first element to its last."""
    length = 1 + sum((size - 1) * step for size, step in zip(x.shape, x.stride(), strict=True))
    return x.as_strided((length,), (1,)).numpy(force=True)


class Gathered(torch.autograd.Function):  # type: ignore[misc]
    """`A.gather(2, K)` and `B.gather(1, K)`, for stacks of matrices that are not empty."""

    @staticmethod
    def forward(A: Tensor, B: Tensor, K: Tensor) -> tuple[Tensor, Tensor]:
        pair = A.new_empty(K.shape), B.new_empty(K.shape)
        matrices, spans = [x.flatten(0, 1).numpy() for x in (*pair, K)], (_span(A), _span(B))

        def work(start: int, stop: int) -> None:
            layout = start, K.shape[1], *A.stride(), *B.stride()
            run_kernel(_gather, *(x[start:stop] for x in matrices), *spans, layout, outputs=2)

        with using_threads(torch.get_num_threads()):
            for_blocks(work, len(matrices[0]), SCALAR_STEP * K.shape[2])
        return pair

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Tensor, ...], pair: Any) -> None:
        context.shapes = inputs[0].shape, inputs[1].shape
        context.save_for_backward(inputs[2])
        context.set_materialize_grads(False)
        sides = zip(pair, context.needs_input_grad, strict=False)
        context.mark_non_differentiable(*(x for x, is_wanted in sides if not is_wanted))

    @staticmethod
    def backward(context: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        K = context.saved_tensors[0].long()
        sides = zip(gradients, context.shapes, (2, 1), strict=True)
        sums = (g if g is None else g.new_zeros(s).scatter_add_(axis, K, g) for g, s, axis in sides)
        return *sums, None
