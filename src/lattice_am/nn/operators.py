"""One operator on tensors: its values, its gradients and its witnesses.

On the CPU the compiled kernels give values and witnesses, and the tensor formula gives gradients.
On any other device the formula gives all three, a block at a time, and no value is read back.
"""

import itertools
import math
import re
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial, reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lattice_am.algebra import Algebra, ExtendedReals, NonNegativeReals, UnitInterval
from lattice_am.encoding.fractions import MARGINS
from lattice_am.engine.chart import witnessed
from lattice_am.formulas.written import Written
from lattice_am.io.resources import require_memory
from lattice_am.kernels.threads import using_threads
from lattice_am.lattice.base import upright
from lattice_am.nn.elementwise import Elementwise
from lattice_am.nn.formulas import TensorFormula, engine_of, fold_of, formula_of, is_one_step
from lattice_am.nn.gathering import Gathered
from lattice_am.nn.parameters import AlgebraLike, definition_of, is_regular, member, ranges_of

# How far the tensor formula may be from the kernel.
_TOLERANCES = {torch.float32: 1e-5, torch.float64: 1e-9}
# Elements in a block. The gradient of a long formula holds a hundred arrays of float64.
_BLOCK, _SHORT_BLOCK = 2**17, 2**14
# A gradient is taken this far from a value of a parameter at which the family's formula is 0/0.
_ASIDE = 1e-5


def has_kernels(device: torch.device) -> bool:
    """Tell whether the compiled kernels can read a device's tensors."""
    return bool(device.type == "cpu")


def bounds_of(algebra: Algebra) -> tuple[float, float]:
    """Return the least and the greatest number of its lattice, or refuse one that has others."""
    lattice = upright(algebra.lattice)
    if type(lattice) not in (UnitInterval, ExtendedReals, NonNegativeReals):
        raise ValueError(f"gradients need real numbers, and {algebra!r} is on {lattice!r}")
    return float(lattice.bottom), float(lattice.top)


class Operator:
    """An algebra's product or left residual, for tensors of one dtype on one device.

    Args:
        algebra: An algebra, a family or a spec.
        is_residuum: Whether it is the left residual.
        params: Values for parameters: numbers, or tensors that hold one.
        dtype: The dtype of results. Half precision is computed in float32.
        device: Where the operands are.
    """

    def __init__(
        self,
        algebra: AlgebraLike,
        is_residuum: bool,
        params: Mapping[str, Any],
        dtype: torch.dtype,
        device: torch.device,
    ) -> None:
        self.is_residuum, self.dtype, self.device = is_residuum, dtype, device
        self.working = torch.float64 if dtype == torch.float64 else torch.float32
        self._floats = np.dtype(f"f{self.working.itemsize}")
        self._tensors, values = {}, {}
        for name, value in params.items():
            if isinstance(value, Tensor):
                if value.numel() != 1:
                    raise ValueError(f"{name} must be one number; got shape {tuple(value.shape)}")
                self._tensors[name] = value.reshape(()).to(device, torch.float64)
                is_at_hand = has_kernels(device) or has_kernels(value.device)
                value = value.item() if is_at_hand else None
            values[name] = value if value is None else float(value)
        self.algebra = member(algebra, values)
        self._low, self._high = bounds_of(self.algebra)
        self._formula = formula_of(self.algebra, is_residuum)
        self._fold = fold_of(self.algebra, is_residuum, self._floats)
        self._definition = definition_of(self.algebra)
        self.neutral = float(self._fold.neutral)

    def read(self, x: Tensor, name: str) -> Tensor:
        """Return an operand in the working dtype. On the CPU, refuse a value that is no element."""
        x = x.to(self.device, self.working)

        def needs_rounding(x: Tensor) -> bool:
            array = x.numpy(force=True)
            return self.algebra.lattice.encoding.read(array, name) is not array

        if has_kernels(self.device) and Untracked.apply(needs_rounding, x) and self._high == 1:
            return x + (x.clamp(0, 1) - x).detach()
        return x

    def __call__(self, a: Tensor, b: Tensor) -> Tensor:
        """Apply it to operands that have been `read`."""
        is_compiled, limits = has_kernels(self.device), torch.finfo(self.working)
        if not (is_compiled or is_one_step(self._fold)):
            _require_accuracy(self.algebra, self.is_residuum, _TOLERANCES[self.working])
        self._require_room(torch.broadcast_tensors(a, b)[0].numel(), 3)
        # On [0, 1] a steeper slope would cross the whole interval within one rounding.
        steepest = min(1 / limits.eps, math.sqrt(torch.finfo(self.dtype).max))
        function = Elementwise(
            self._by_formula,
            self._by_kernel if is_compiled else None,
            _SHORT_BLOCK if is_compiled and not is_one_step(self._fold) else _BLOCK,
            steepest if self._high == 1 else limits.max * limits.eps,
        )
        return function(a, b, *self._tensors.values())[0].to(self.dtype)

    def _require_room(self, count: int, arrays: int) -> None:
        if has_kernels(self.device):
            nbytes = count * arrays * self.working.itemsize
            require_memory(nbytes, f"{count:,} results", "compute a part at a time")

    def _by_kernel(self, a: Tensor, b: Tensor, *_: Tensor) -> list[Tensor]:
        fold, arrays = self._fold, (x.numpy(force=True) for x in (a, b))
        kernel = fold.bounded if self.algebra.has_indeterminate_forms else fold.pointwise
        with using_threads(torch.get_num_threads()):
            return [torch.from_numpy(kernel(*arrays))]

    def _by_formula(self, a: Tensor, b: Tensor, *tensors: Tensor) -> list[Tensor]:
        given = dict(zip(self._tensors, tensors, strict=True))
        if torch.is_grad_enabled():
            moved = {name: self._aside(name, p) for name, p in given.items() if p.requires_grad}
            formula = self._formula_aside if moved else self._formula
            return [self._evaluate(formula, a, b, given | moved)]
        low, high = self._low, self._high
        result = self._evaluate(self._formula, a.clamp(low, high), b.clamp(low, high), given)
        result = result.nan_to_num(self.neutral, math.inf, -math.inf)
        # An error would need a copy to the host, so what is out of range gives NaN.
        margin = MARGINS[self._floats] if high == 1 else 0
        checks = [(low - margin <= x) & (x <= high + margin) for x in (a, b)]
        checks += [is_regular(self.algebra, name, p) for name, p in given.items()]
        return [result.where(reduce(torch.logical_and, checks), math.nan).to(self.working)]

    def _evaluate(
        self, formula: TensorFormula, a: Tensor, b: Tensor, given: Mapping[str, Tensor]
    ) -> Tensor:
        if is_one_step(self._fold):
            return formula(a, b, ())
        a, b = a.double(), b.double()
        own = {name: a.new_full((), value) for name, value in self._definition.params.items()}
        return formula(a, b, [*{**own, **given}.values()])

    @property
    def _is_limit(self) -> bool:
        """Whether it is a user's formula that is 0/0 at these values, and so was replaced."""
        definition = self._definition
        return isinstance(definition, Written) and definition.typed != definition.expression

    def _aside(self, name: str, p: Tensor) -> Tensor:
        """Move a parameter off each value at which a special case hides the slope in it."""
        cases = re.findall(rf"\b{name} == ([\d.]+)", self._definition.formula or "")
        for point in [self._definition.params[name]] if self._is_limit else map(float, cases):
            step = _ASIDE if point < ranges_of(self.algebra)[name][1] else -_ASIDE
            p = p + torch.where((p - point).abs() < _ASIDE, point + step - p.detach(), 0.0)
        return p

    @cached_property
    def _formula_aside(self) -> TensorFormula:
        if not self._is_limit:
            return self._formula
        values, exact = self._definition.params, partial(torch.tensor, dtype=torch.float64)
        moved = {name: self._aside(name, exact(values[name])).item() for name in self._tensors}
        return formula_of(member(self.algebra, moved), self.is_residuum)

    def winners(self, A: Tensor, B: Tensor) -> Any:
        """Return the operands of the first term that attains each entry, for stacks of matrices."""
        count = math.prod(A.shape[:2]) * B.shape[2]
        self._require_room(count, 6)
        if has_kernels(self.device) and count:
            return Gathered.apply(A, B, Untracked.apply(self._compiled_witnesses, A, B))
        K = Untracked.apply(self._blockwise_witnesses, A, B, *self._tensors.values())
        return A.gather(2, K), B.gather(1, K)

    def _compiled_witnesses(self, A: Tensor, B: Tensor) -> Tensor:
        left, right = (x.numpy(force=True) for x in ((A[0], B[0]) if len(A) == 1 else (A, B)))
        engine = engine_of(self.algebra, self._floats)
        find = self._fold.witnesses if self.is_residuum else partial(witnessed, engine)
        with using_threads(torch.get_num_threads()):
            return torch.from_numpy(find(left, right)).reshape(*A.shape[:2], -1).contiguous()

    def _blockwise_witnesses(self, A: Tensor, B: Tensor, *tensors: Tensor) -> Tensor:
        found = A.new_empty((*A.shape[:2], B.shape[2]), dtype=torch.int64)
        room, runs = 8 * _BLOCK // A.shape[2], []
        for size in reversed(found.shape):
            step = max(1, min(size, room))
            runs.append([slice(start, start + step) for start in range(0, size, step)])
            room //= step
        # Both take the first of equal terms, and a NaN before any number.
        pick = torch.argmax if self.neutral == self._low else torch.argmin
        for j, i, n in itertools.product(*runs):
            (terms,) = self._by_formula(A[n, i, None, :], B.mT[n, None, j, :], *tensors)
            found[n, i, j] = pick(terms, -1)
        return found


class Untracked(torch.autograd.Function):  # type: ignore[misc]
    """Calls a function that has no gradient, on tensors that no `torch.func` transform wraps."""

    @staticmethod
    def forward(function: Any, *arguments: Any) -> Any:
        return function(*arguments)

    @staticmethod
    def setup_context(*_: Any) -> None:
        pass


@lru_cache(maxsize=256)
def _require_accuracy(algebra: Algebra, is_residuum: bool, tolerance: float) -> None:
    """Refuse an operator whose tensor formula is seen to stray from its kernel."""
    own = Operator(algebra, is_residuum, {}, torch.float64, torch.device("cpu"))
    near = np.geomspace(1e-6, 0.49, 12)
    x = torch.from_numpy(np.r_[0, 1e-30, 1e-12, near, 1 - near, 1])
    with torch.no_grad():
        (ours,), (theirs,) = own._by_formula(x[:, None], x), own._by_kernel(x[:, None], x)
    if not (error := float((ours - theirs).abs().max())) <= tolerance:
        raise ValueError(
            f"{algebra!r} is too extreme for a tensor formula, which is out by {error:.1g}; take "
            "other values of its parameters, or compute on the CPU"
        )
