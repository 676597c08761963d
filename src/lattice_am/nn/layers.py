"""Layers: the dilation by which a lattice memory recalls, and its adjoint erosion."""

from __future__ import annotations

from typing import Any, ClassVar, Literal, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import Parameter

from lattice_am.algebra import Algebra
from lattice_am.memories import LatticeMemory
from lattice_am.memories.weighted import WeightedMemory
from lattice_am.nn.formulas import engine_of, formula_of
from lattice_am.nn.functional import eager, matmul, prepare
from lattice_am.nn.operators import Untracked, bounds_of
from lattice_am.nn.parameters import definition_of, is_regular, member, ranges_of
from lattice_am.relations import closure
from lattice_am.specs import get_algebra


class _Layer(torch.nn.Module):  # type: ignore[misc]
    """Weights over an algebra, which are put back in range whenever they are read.

    That makes any optimiser a projected one. A squashed weight could never reach a bound, and a
    clamped one would have no gradient beyond it.
    """

    _is_erosion: ClassVar[bool]

    def __init__(
        self,
        inputs: int,
        outputs: int,
        algebra: Algebra | str,
        *,
        tune: bool = False,
        device: Any = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.inputs, self.outputs, self._algebra = inputs, outputs, get_algebra(algebra)
        self._bounds = bounds_of(self._algebra)
        formula_of(self._algebra, self._is_erosion)
        self._last: dict[str, Tensor] = {}
        shape = (inputs, outputs) if self._is_erosion else (outputs, inputs)
        self.weight = Parameter(torch.rand(shape, device=device, dtype=dtype))
        self.register_parameter("threshold", None)
        self.params = torch.nn.ParameterDict()
        if tune and not ranges_of(self._algebra):
            raise ValueError(f"{self._algebra!r} has no parameter to tune")
        for name, value in definition_of(self._algebra).params.items() if tune else ():
            start = torch.tensor(value, dtype=dtype, device="cpu")
            if not is_regular(self._algebra, name, start):
                raise ValueError(f"{name} cannot be tuned from {start}, a limit of its family")
            self.params[name] = Parameter(start.to(self.weight.device, copy=True))
            self._last[f"params.{name}"] = start
        self.register_state_dict_pre_hook(_Layer._project_all)

    def __getattr__(self, name: str) -> Any:
        value = super().__getattr__(name)
        if name in ("weight", "threshold") and isinstance(value, Parameter):
            Untracked.apply(self._project_elements, name, value)
        elif name == "params" and value and all(isinstance(p, Parameter) for p in value.values()):
            Untracked.apply(self._project_params, [*value], *value.values())
        return value

    def _project_all(self, *_: Any) -> Any:
        return self.weight, self.threshold, self.params

    def _before(self, key: str, x: Tensor) -> Tensor:
        """Return a tensor as it was when it was last read."""
        last = self._last.get(key, x)
        return x if last.is_meta or last.shape != x.shape else last.to(x)

    def _project_elements(self, name: str, x: Tensor) -> None:
        # A write to `data` leaves graphs valid, as they are: a second projection changes nothing.
        x = x.data.clamp_(*self._bounds)
        if np.isinf(self._bounds).any():
            # Weight decay makes ∞ − ∞ of an infinite weight, which no step should move.
            last = self._before(name, x)
            self._last[name] = torch.where(x.isnan() & last.isinf(), last, x)
            x.copy_(self._last[name])

    def _project_params(self, names: list[str], *params: Tensor) -> None:
        before, moved = {}, {}
        for name, p in zip(names, params, strict=True):
            before[name] = last = self._before(f"params.{name}", p)
            # At an end of its range a family is flat in p, so a step past that goes only halfway.
            halfway = (last + p.clamp(*ranges_of(self._algebra)[name])) / 2
            instead = halfway.where(is_regular(self._algebra, name, halfway), last)
            moved[name] = p.where(is_regular(self._algebra, name, p), instead)
        try:
            # A user's formula need not say for which values it is a conjunction.
            if not self._algebra.is_verified and params[0].is_cpu:
                engine_of(member(self._algebra, {name: p.item() for name, p in moved.items()}))
        except ValueError:
            moved = before
        for name, p in zip(names, params, strict=True):
            self._last[f"params.{name}"] = p.data.copy_(moved[name]).clone()

    @property
    def algebra(self) -> Algebra:
        """Its algebra, with the values that its parameters have now."""
        return member(self._algebra, {name: p.item() for name, p in self.params.items()})

    @eager
    def forward(self, x: Tensor) -> Tensor:
        """Map each vector on the last axis of x, from `inputs` values to `outputs`."""
        W = self.weight.mT if self._is_erosion else self.weight
        operator, W, x = prepare(self._algebra, self._is_erosion, self.params, weight=W, x=x)
        if x.shape[-1:] != W.shape[1:]:
            raise ValueError(f"x must end in an axis of {W.shape[1]}; got shape {tuple(x.shape)}")
        y = matmul(operator, W, x[..., None]).squeeze(-1)
        if (threshold := self.threshold) is None:
            return y
        join = torch.maximum if operator.neutral == self._bounds[0] else torch.minimum
        return join(y, operator.read(threshold, "threshold").to(y.dtype))

    @classmethod
    def from_memory(cls, memory: WeightedMemory, **options: Any) -> Self:
        """Start a layer from a fitted memory's weights, its threshold and its algebra.

        A dilation then recalls as the memory does. A sparse memory takes many steps, so it gives
        the closure of its weights, which needs one. A layer takes flat vectors of floats: gray
        levels as x / 255, and two values as 0 and 1.

        Args:
            memory: A memory that has `weights()`.
            **options: `tune`, `device` and `dtype`. The dtype is by default float32 for a memory
                of float32, and otherwise float64.

        Returns:
            A new layer.
        """
        if not isinstance(memory, WeightedMemory):
            raise TypeError(f"a layer starts from a memory that has weights, not from {memory!r}")
        algebra, (_, stored) = memory.rule_.algebra, memory.rule_.shown_dtype()
        bounds_of(algebra)
        weights = memory.weights()
        if memory.rule_.iterates:
            if not getattr(memory.rule_, "is_transitive", False):
                raise ValueError(
                    f"no one layer does all the steps of {memory!r}; for one step, start from "
                    "LatticeMemory.from_weights"
                )
            weights = closure(weights, algebra)
        W, threshold = torch.tensor(weights), torch.tensor(memory.threshold_)
        inputs, outputs = W.shape if cls._is_erosion else W.mT.shape
        options.setdefault("dtype", torch.float32 if stored == np.float32 else torch.float64)
        layer = cls(inputs, outputs, algebra, **options)
        layer.weight = Parameter(W.to(layer.weight))
        # It has θ if any new layer over this algebra would, or if θ has an effect.
        is_idle = bool((threshold == float(algebra.lattice.bottom)).all())
        if not cls._is_erosion and (layer.threshold is not None or not is_idle):
            layer.threshold = Parameter(threshold.to(layer.weight))
        return layer

    def to_memory(self) -> LatticeMemory:
        """Make a memory of a copy of its weights, to be saved, checked, or used without PyTorch.

        Returns:
            A memory whose recall is the dilation, and whose `adjunction` has the erosion.
        """
        W, threshold = (
            x if x is None else x.to(torch.promote_types(x.dtype, torch.float32)).numpy(force=True)
            for x in (self.weight, self.threshold)
        )
        return LatticeMemory.from_weights(W, self.algebra, threshold)

    def extra_repr(self) -> str:
        algebra = self._algebra if self.weight.is_meta else self.algebra
        return f"{self.inputs}, {self.outputs}, {algebra!r}"


class Dilation(_Layer):
    """The layer θ ∨ W ∘ x, by which a lattice memory recalls: y_i = θ_i ∨ ⋁_j w_ij ⊗ x_j.

    Weights and thresholds start uniform in [0, 1]. They and the learnt parameters stay in range
    under any optimiser.

    Args:
        inputs: The length of x.
        outputs: The length of y.
        algebra: An algebra or a spec, on [0, 1] or on the reals.
        threshold: Whether it has θ. `"auto"` gives one to t-norms and their duals.
        tune: Whether the algebra's parameters are learnt too.
        device: Where to hold the weights.
        dtype: Their dtype.

    Attributes:
        weight: W, of shape `(outputs, inputs)`.
        threshold: θ, or `None`.
        params: The parameters that are learnt, by name.

    Examples:
        >>> layer = Dilation(4, 2, "yager:2", tune=True)
        >>> layer(torch.rand(5, 4)).shape, list(layer.state_dict())
        (torch.Size([5, 2]), ['weight', 'threshold', 'params.p'])
    """

    _is_erosion = False

    def __init__(
        self,
        inputs: int,
        outputs: int,
        algebra: Algebra | str,
        *,
        threshold: bool | Literal["auto"] = "auto",
        tune: bool = False,
        device: Any = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(inputs, outputs, algebra, tune=tune, device=device, dtype=dtype)
        if threshold not in (True, False, "auto"):
            raise ValueError(f"threshold must be True, False or 'auto'; got {threshold!r}")
        if self._algebra.uses_threshold if threshold == "auto" else threshold:
            self.threshold = Parameter(torch.rand(outputs, device=device, dtype=dtype))

    def adjoint(self) -> Erosion:
        """Make the erosion that shares its weights and parameters.

        Returns:
            The layer ε for which `self(x)` ≤ y exactly when x ≤ ε(y), for any y ≥ θ.
        """
        erosion = Erosion(self.outputs, self.inputs, self._algebra, device="meta")
        erosion.weight, erosion.params, erosion._last = self.weight, self.params, self._last
        return erosion


class Erosion(_Layer):
    r"""The adjoint of W ∘ x, which gives the greatest x with W ∘ x ≤ y: x_j = ⋀_i w_ij \ y_i.

    It takes the arguments of `Dilation`, but has no threshold. Its `weight` has the shape
    `(inputs, outputs)`: it is the W of the dilation that runs the other way.

    Examples:
        >>> dilation = Dilation(4, 2, "product")
        >>> x = torch.rand(5, 4)
        >>> bool((dilation.adjoint()(dilation(x)) >= x - 1e-6).all())
        True
    """

    _is_erosion = True
