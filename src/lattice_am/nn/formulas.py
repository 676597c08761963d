"""An algebra's product and residuum as tensor formulas, from the definition that it has.

Each formula has two uses. Without gradients it gives values, mended as the kernels mend them. With
gradients only its slopes count, so it leaves out the mending, which is flat where the operator is
not, and moves an argument on an edge of the square just inside, where there is no 0/0.
"""

import ast
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from lattice_am.algebra import Algebra, Dual
from lattice_am.engine import Engine
from lattice_am.errors import AxiomError
from lattice_am.formulas.expression import Expression
from lattice_am.formulas.generator import Generator
from lattice_am.formulas.written import Formula, Generated
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.kernels.fold import Fold
from lattice_am.nn.parameters import definition_of
from lattice_am.nn.scalar_code import call, guarded, substitute
from lattice_am.relations.kinds import is_drastic, primal
from lattice_am.tnorms.ordinal import OrdinalSum
from lattice_am.tnorms.precise import Precise

#: `f(a, b, parameters)`, which broadcasts.
TensorFormula: TypeAlias = Callable[[Tensor, Tensor, Sequence[Tensor]], Tensor]

# Nearer to 0 than the first, a formula such as p^a − 1 has lost too many digits to have a slope.
# The second is for a conclusion of 0, which must stay below its premise.
_ABOVE_ZERO, _TINY, _BELOW_ONE = 2.0**-30, 2.0**-200, 1 - 2.0**-53
_BITS_OF_ONE = int(np.float64(1).view(np.int64))
# Between two neighbouring floats, a formula that rises by more than this has jumped.
_JUMP = 1e-6


def engine_of(algebra: Algebra, dtype: Any = np.float64) -> Engine:
    """Return the compiled operators, once the algebra has passed the screen."""
    make = algebra._unscreened_engine if is_drastic(algebra) else algebra.engine
    return make(np.zeros(0, dtype))


def fold_of(algebra: Algebra, is_residuum: bool, dtype: Any = np.float64) -> Fold:
    """Return the compiled product or left residual."""
    engine = engine_of(algebra, dtype)
    if not is_residuum:
        return engine.sup_product
    if engine.inf_left_residual is None or is_drastic(algebra):
        raise AxiomError(f"{algebra!r} has no residuum")
    return engine.inf_left_residual


def is_one_step(fold: Fold) -> bool:
    """Tell whether an operator is a few steps of plain arithmetic, which need no mending."""
    return isinstance(fold, CompiledFold) and fold.cost == 1


def formula_of(algebra: Algebra, is_residuum: bool) -> TensorFormula:
    """Return w ⊗ a or the left residual. Unless it `is_one_step`, it takes float64.

    Raises:
        ValueError: If the algebra is only Python code.
    """
    is_dual, definition = isinstance(algebra, Dual), definition_of(algebra)
    fold: Any = fold_of(algebra, is_residuum)
    if is_one_step(fold):
        return lambda a, b, _: call(fold.operators[0], a, b, fold._parameters)
    arithmetic = getattr(definition, "dual_arithmetic" if is_dual else "arithmetic", None)
    bounded = _implication if is_residuum else _t_norm
    match definition:
        case _ if isinstance(arithmetic, Precise):
            return partial(bounded, partial(_precise, arithmetic, is_residuum, is_dual), is_dual)
        case _ if is_dual:
            mirrored = formula_of(primal(algebra), is_residuum)
            return lambda a, b, p: 1 - mirrored(1 - a, 1 - b, p)
        case OrdinalSum():
            parts = [formula_of(part, is_residuum) for part in definition.parts]
            return partial(_ordinal_sum, definition, parts, is_residuum)
        case Generated():
            return partial(bounded, partial(_generated, definition.generator, is_residuum), False)
        case Formula() if is_residuum:
            form = definition.residuum_formula if definition.claims_t_norm else None
            searched = partial(_searched, formula_of(algebra, False), definition.expression)
            found = partial(_typed, form) if form else searched
            return partial(bounded, found, False) if definition.claims_t_norm else found
        case Formula() if definition.claims_t_norm:
            return partial(_t_norm, partial(_typed, definition.expression), False)
        case Formula():
            return partial(_completed, partial(_typed, definition.expression))
    raise ValueError(
        f"{algebra!r} is only Python code, which PyTorch cannot differentiate; give it as a "
        "formula or a generator"
    )


def _inside(x: Tensor, zero: float = _ABOVE_ZERO) -> Tensor:
    """Move 0 and 1 just inside the interval, and keep their gradients."""
    plain = x.detach()
    return x + (torch.where(plain == 0, zero, plain.clamp(max=_BELOW_ONE)) - plain)


def _held(x: Tensor, where: Tensor) -> Tensor:
    return torch.where(where, x.detach(), x) if x.requires_grad else x


def _t_norm(raw: TensorFormula, is_dual: bool, a: Tensor, b: Tensor, p: Sequence[Tensor]) -> Tensor:
    """Give a t-norm or a t-conorm its values on the edges, or its slopes along them."""
    top, (on_a, on_b) = float(not is_dual), ((x == 0) | (x == 1) for x in (a, b))
    if torch.is_grad_enabled():
        p = [_held(value, on_a | on_b) for value in p]
        across = raw(_held(_inside(a), on_b), _held(_inside(b), on_a), p)
        return across + b.where(a == top, 0.0) + a.where(b == top, 0.0)
    meet = torch.maximum if is_dual else torch.minimum
    low, t = meet(a, b), raw(a, b, p).nan_to_num(1 - top).clamp(0, 1)
    return torch.where(on_a | on_b, low, meet(low, t))


def _implication(
    raw: TensorFormula, is_dual: bool, a: Tensor, b: Tensor, p: Sequence[Tensor]
) -> Tensor:
    """Extend a residuum that is given for 1 > a > b to the whole square."""
    top = float(not is_dual)
    is_top = a == top
    if torch.is_grad_enabled():
        p = [_held(value, is_top) for value in p]
        z = raw(_inside(a), _held(_inside(b, _TINY), is_top), p) + b.where(is_top, 0.0)
    else:
        join = torch.minimum if is_dual else torch.maximum
        z = torch.where(is_top, b, join(b, raw(a, b, p).nan_to_num(top).clamp(0, 1)))
    return torch.where(a >= b if is_dual else a <= b, top, z)


def _completed(raw: TensorFormula, a: Tensor, b: Tensor, p: Sequence[Tensor]) -> Tensor:
    """Give any conjunction its values on the edges, by the rule of `formulas.corners`."""
    if torch.is_grad_enabled():
        return raw(_held(_inside(a), b == 0), _held(_inside(b), a == 0), p)
    t, limit = raw(a, b, p), raw(_inside(a), _inside(b), p).nan_to_num(0, 0, 0)
    return torch.where((a == 0) | (b == 0), 0.0, t.where(t.isfinite(), limit).clamp(0, 1))


def _precise(
    arithmetic: Precise, is_residuum: bool, is_dual: bool, a: Tensor, b: Tensor, p: Sequence[Tensor]
) -> Tensor:
    if not is_residuum:
        low, high = torch.minimum(a, b), torch.maximum(a, b)
        a, b = (low, high) if is_dual else (high, low)
    # Einstein's product has no parameter, but its formula is that of a family.
    values = p or [a.new_full((), value) for value in arithmetic.parameters]
    return call(arithmetic.formulas[is_residuum], a, b, values).clamp(0, 1)


def _typed(formula: Expression, a: Tensor, b: Tensor, p: Sequence[Tensor]) -> Tensor:
    return substitute(formula, a, b, *p)


def _generated(
    generator: Generator, is_residuum: bool, a: Tensor, b: Tensor, p: Sequence[Tensor]
) -> Tensor:
    def f(t: Tensor) -> Tensor:
        return substitute(generator.formula, t, *p)

    end = f(a.new_zeros(())).nan_to_num(float(generator(0.0)), np.inf)
    u = (f(b).where(b > 0, end) - f(a)).clamp(min=0) if is_residuum else f(a) + f(b)
    # A closed inverse may cancel near 0, which leaves its values right but not its slopes.
    closed = None if torch.is_grad_enabled() else generator.inverse_formula
    t = substitute(closed, u, *p) if closed else _root(lambda t: u - f(t), u)
    return torch.where(u < end, t.where(u > 0, 1.0), 0.0)


def _ordinal_sum(
    whole: OrdinalSum, parts: list[TensorFormula], is_residuum: bool, a: Tensor, b: Tensor, _: Any
) -> Tensor:
    least, most = torch.minimum(a, b), torch.maximum(a, b)
    result = least
    for (low, high, tnorm), part in zip(whole.summands, parts, strict=True):
        width, p = high - low, [a.new_full((), value) for value in tnorm.params.values()]
        x, y = (((t - low) / width).clamp(0, 1) for t in (a, b))
        result = torch.where((low <= least) & (most <= high), low + width * part(x, y, p), result)
    return torch.where(a <= b, 1.0, result) if is_residuum else result


def _searched(
    product: TensorFormula, formula: Expression, a: Tensor, b: Tensor, p: Sequence[Tensor]
) -> Tensor:
    """Return the greatest z with T(a, z) ≤ b."""

    def conditions(z: Tensor) -> Iterator[Tensor]:
        for node in ast.walk(formula.tree):
            if isinstance(node, ast.Compare):
                for sides in itertools.pairwise([node.left, *node.comparators]):
                    text = "({}) - ({})".format(*map(ast.unparse, sides))
                    yield substitute(Expression(text, formula.names), a, z, *p)

    return _root(lambda z: product(a, z, p) - b, a + b, conditions)


def _root(
    excess: Callable[[Tensor], Tensor],
    model: Tensor,
    conditions: Callable[[Tensor], Iterator[Tensor]] = lambda z: iter(()),
) -> Tensor:
    """Bisect for the greatest z in [0, 1] at which a rising function is not above 0.

    The gradient is that of the implicit function theorem. Where the function jumps over 0, the
    root is that of the one of its `conditions` that changes sign there.
    """
    with torch.no_grad():
        low = torch.zeros_like(model, dtype=torch.int64)
        high = low + _BITS_OF_ONE + 1
        for _ in range(_BITS_OF_ONE.bit_length()):
            middle = (low + high) >> 1
            is_past = excess(middle.view(torch.float64)) > 0
            low, high = low.where(is_past, middle), middle.where(is_past, high)
        root, z = low.view(torch.float64), high.view(torch.float64).clamp(max=1)
    if not torch.is_grad_enabled():
        return root
    with torch.no_grad():
        jumps = excess(z) - excess(root) > _JUMP
        sides = zip(conditions(root), conditions(z), strict=True)
        turns = [jumps & (before.sign() != after.sign()) for before, after in sides]

    def equation(z: Tensor) -> Tensor:
        value = excess(z)
        for turn, condition in zip(turns, conditions(z), strict=True):
            value = torch.where(turn, condition, value)
        return value

    (slope,) = torch.autograd.grad(equation(z.requires_grad_()).sum(), z)
    # Each of Newton's steps leaves z where it is, and makes one more of its derivatives right.
    for _ in range(2):
        value = equation(z)
        z = z - guarded(torch.div, value - value.detach(), slope.where(slope != 0, np.inf))
    return z.where(root < 1, 1.0)
