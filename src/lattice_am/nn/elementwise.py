"""Differentiates a function of single elements, in bounded memory and to finite gradients.

Autograd would keep every intermediate array of a formula. Here only the arguments are kept, and
the backward pass evaluates the formula a block at a time. That pass is again a function of single
elements, so the same class differentiates it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, TypeAlias

import torch
from torch import Tensor

#: Takes tensors of one shape, and returns some of that shape.
Function: TypeAlias = Callable[..., Sequence[Tensor]]


@dataclass(frozen=True)
class Elementwise:
    """A function of tensors that broadcast, element by element.

    Attributes:
        formula: What is differentiated, and without `kernel` also what gives the values.
        kernel: A quicker way to the values, for whole tensors.
        block: The most elements that `formula` is given at once.
        steepest: A slope counts as no steeper than this.
    """

    formula: Function
    kernel: Function | None
    block: int
    steepest: float

    def __call__(self, *arguments: Tensor) -> Sequence[Tensor]:
        results: Sequence[Tensor] = _Recomputed.apply(self, *torch.broadcast_tensors(*arguments))
        return results

    def values(self, *arguments: Tensor) -> Sequence[Tensor]:
        """Return its values, without gradients."""
        if self.kernel:
            return self.kernel(*arguments)
        flat = [x.detach().reshape(-1) for x in arguments]
        results: list[Tensor] = []
        for start in range(0, max(1, len(flat[0])), self.block):
            block = slice(start, start + self.block)
            parts = self.formula(*(x[block] for x in flat))
            results = results or [part.new_empty(arguments[0].shape) for part in parts]
            for result, part in zip(results, parts, strict=True):
                result.view(-1)[block] = part
        return results

    def gradients(self, is_wanted: Sequence[bool], *arguments: Tensor) -> Sequence[Tensor]:
        """Take its arguments and the gradients of its results, and return those that are wanted."""
        is_nested, count = torch.is_grad_enabled(), len(is_wanted)
        # A branch that is not taken may hold NaN, which is no anomaly.
        with torch.enable_grad(), torch.autograd.set_detect_anomaly(False):
            inputs = [
                x.detach().requires_grad_() if wanted and not x.requires_grad else x
                for x, wanted in zip(arguments, is_wanted, strict=False)
            ]
            chosen = [x for x, wanted in zip(inputs, is_wanted, strict=True) if wanted]
            slopes = [_slopes(y, chosen, is_nested) for y in self.formula(*inputs)]
        terms = (
            [s.nan_to_num().clamp_(-self.steepest, self.steepest).mul_(g) for s in row]
            for g, row in zip(arguments[count:], slopes, strict=True)
        )
        return [reduce(torch.add, column) for column in zip(*terms, strict=True)]


def _slopes(y: Tensor, inputs: Sequence[Tensor], is_nested: bool) -> Any:
    if not y.requires_grad:
        return [*map(torch.zeros_like, inputs)]
    # A result that is infinite or undefined has no slope. This is quicker than `isfinite`.
    is_finite = (y.detach() * 0).add_(1).nan_to_num_(0)
    return torch.autograd.grad(y, inputs, is_finite, True, is_nested, materialize_grads=True)


class _Recomputed(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(function: Elementwise, *arguments: Tensor) -> tuple[Tensor, ...]:
        return tuple(function.values(*arguments))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], _: Any) -> None:
        context.function = inputs[0]
        context.save_for_backward(*inputs[1:])

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        function, is_wanted = context.function, context.needs_input_grad[1:]
        adjoint = replace(function, formula=partial(function.gradients, is_wanted), kernel=None)
        found = iter(adjoint(*context.saved_tensors, *gradients))
        return None, *(next(found) if wanted else None for wanted in is_wanted)

    @staticmethod
    def vmap(_: Any, axes: Sequence[int | None], function: Elementwise, *arguments: Tensor) -> Any:
        pairs = zip(arguments, axes[1:], strict=True)
        return function(*(x if axis is None else x.movedim(axis, 0) for x, axis in pairs)), 0
