"""Mathematical morphology: the dilation and the erosion of an image by a structuring element."""

import math
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from lattice_am.algebra import Adjunction, Algebra, Gaines
from lattice_am.algebra.screen import screen
from lattice_am.arrays import Array, ChannelAxis, Mask, Shape, as_numbers, is_pandas
from lattice_am.encoding import Fractions, holds_bits, labels
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.io.resources import require_memory
from lattice_am.kernels.fold import Fold
from lattice_am.lattice.base import Lattice, NumericChain, upright
from lattice_am.relations.containers import as_dense
from lattice_am.relations.operands import Operands, read
from lattice_am.relations.sparse import is_sparse
from lattice_am.specs import get_algebra

# How many shifts one pass over a flat structure's runs joins.
_PASS = 4


def morphology(
    structure: Any, algebra: Algebra | str, *, channel_axis: ChannelAxis = "auto"
) -> Adjunction:
    """Return the dilation and the erosion of images by a structuring element s.

    Dilation spreads what is bright over the neighbourhood that s describes, and erosion spreads
    what is dark. The dilation of f at x is the join of f(x − y) ⊗ s(y), and the erosion is the meet
    of f(x + y) / s(y), over the y for which those points lie in the image. The origin y = 0 is at
    `shape // 2`.

    Args:
        structure: An array of elements, where the bottom means no neighbour. Booleans are a flat
            structure, under which a neighbour counts as it is or not at all.
        algebra: An algebra or its spec. On levels the dilation is rounded up and the erosion down,
            so that they stay adjoint.
        channel_axis: Where an image has more axes than s: −1 if the last holds channels, and 0 or
            `None` if s spans the last ones. By default its last three axes must show which.

    Returns:
        An `Adjunction`, whose `dilate`, `erode`, `opening` and `closing` each take an image with
        the axes of s. The image may also have channels, and axes before those that make it a stack.

    Examples:
        >>> line, spike = morphology([0.0, 0.0, 0.0], "max-plus"), [0.0, 0.0, 5.0, 0.0, 0.0]
        >>> line.dilate(spike), line.opening(spike)
        (array([0., 5., 5., 5., 0.]), array([0., 0., 0., 0., 0.]))
    """
    lattice, name = (resolved := get_algebra(algebra)).lattice, "the structure"
    array = np.array(as_numbers(structure.toarray() if is_sparse(structure) else structure, name))
    # As scikit-image makes footprints. Where 0 is the bottom and 1 the unit, they are flat anyway.
    is_flat = isinstance(lattice.encoding, Fractions) or (
        not lattice.element_shape and (lattice.bottom, resolved.unit) == (0, 1)
    )
    if holds_bits(array) and not is_flat:
        raise ValueError(
            f"the structure is {array.dtype} and holds only 0 and 1, which may be a footprint or "
            "elements; pass .astype(bool) for a flat structure, or .astype(int) for elements"
        )
    if array.dtype == bool or holds_bits(array):
        array, ndim = array > 0, array.ndim
    else:
        array = as_dense(structure, lattice, name) if is_sparse(structure) else array
        screen(read(algebra, None, uses="bottom", structure=array).algebra, array)
        ndim = array.ndim - len(lattice.element_shape)
    if not (ndim and array.size):
        raise ValueError(f"the structure must have an axis and an element; got shape {array.shape}")
    apply = partial(_apply, array, algebra, channel_axis)
    return Adjunction(partial(apply, dilates=True), partial(apply, dilates=False), lattice, lattice)


# A new algebra is screened before its first use, which takes longer than a small image does.
_gaines_of_numbers = lru_cache(maxsize=8)(Gaines)


def _flat(lattice: Lattice) -> Algebra:
    """Return an algebra whose product by the top changes nothing, on any lattice and dtype."""
    is_of_numbers = isinstance(upright(lattice), NumericChain)
    return _gaines_of_numbers(lattice) if is_of_numbers else Gaines(lattice)


def _apply(
    structure: Any, algebra: Algebra | str, channel_axis: ChannelAxis, image: Any, *, dilates: bool
) -> Any:
    """Dilate or erode an image by a structure, which is flat if it holds booleans."""
    end = "bottom" if dilates else "top"
    if structure.dtype == bool:
        # With its origin, a flat structure gives only values of the image.
        has_origin = structure[tuple(side // 2 for side in structure.shape)]
        operands = read(algebra, None, uses=None if has_origin else end, image=image)
        operands = replace(operands, algebra=_flat(operands.algebra.lattice))
        engine, is_used = operands.engine, structure
        weights = engine.inf_residual.empty(structure.shape)
        fold = (engine.sup_product if dilates else operands.left_residual).flipped()
    else:
        operands = read(algebra, None, uses=end, image=image, structure=structure)
        engine, weights = operands.engine, operands.codes[1]
        is_absent = engine.lattice.equal(weights, engine.bottom)
        is_used = ~is_absent | (engine.inf_left_residual is None)
        fold = engine.sup_product if dilates else engine.inf_residual
    codes = operands.dense(operands.codes[0])
    is_flat = structure.dtype == bool or _are_units(operands, weights[is_used])
    shape = codes.shape[: codes.ndim - fold.neutral.ndim]
    plan = _plan(is_used.tobytes(), is_used.shape, shape, channel_axis, dilates, is_flat)
    codes = _correlate(fold, codes, weights[is_used][plan.is_near], plan)
    result = operands.decode_towards(codes, engine.top if dilates else engine.bottom)
    written = operands.encoding.write(result)
    return labels.attach(written, image.axes) if is_pandas(image) else written


def _are_units(operands: Operands, weights: Array) -> bool:
    """Tell whether these weights leave every value as it is."""
    algebra = operands.algebra
    has_unit = algebra.is_commutative and algebra.unit is not None
    return has_unit and bool(operands.engine.lattice.equal(weights, operands.unit).all())


def _offsets(is_used: Mask, shape: Shape, channel_axis: ChannelAxis) -> Array:
    """Return how far each used point lies from the origin, along every axis of an image."""
    if (extra := len(shape) - (ndim := is_used.ndim)) < 0:
        raise ValueError(f"the structure has {ndim} axes, and the image only {len(shape)}")
    # A first axis of channels is passed over as that of a stack is.
    one_image = shape[-1 - (ndim if channel_axis != "auto" else max(ndim, 2)) :]
    is_last = bool(extra and channel_axis_of(one_image, channel_axis))
    offsets = np.argwhere(is_used) - np.array(is_used.shape) // 2
    return np.pad(offsets, [(0, 0), (extra - is_last, int(is_last))])


class _Plan(NamedTuple):
    """In a padded image laid out in one line, each point of a structure is one shift.

    Attributes:
        is_near: Which of the used points can reach from one element of the image to another.
        whole: The shape of the padded image.
        inside: Where the image lies in it.
        passes: Shifts to join first, one set after another.
        starts: The shifts of the last pass.
    """

    is_near: Mask
    whole: Shape
    inside: tuple[slice, ...]
    passes: list[Array]
    starts: Array


# Planning takes as long as to dilate a large image of bytes.
@lru_cache(maxsize=8)
def _plan(
    used: bytes, sides: Shape, shape: Shape, channel_axis: ChannelAxis, dilates: bool, is_flat: bool
) -> _Plan:
    """Plan for images of a shape, given the bytes and sides of the mask of the used points."""
    offsets = _offsets(np.frombuffer(used, bool).reshape(sides), shape, channel_axis)
    is_near = np.asarray((np.abs(offsets) < shape).all(axis=1))
    offsets = -offsets[is_near] if dilates else offsets[is_near]
    before, after = -offsets.min(axis=0, initial=0), offsets.max(axis=0, initial=0)
    whole, passes = tuple((before + shape + after).tolist()), list[Array]()
    strides = [math.prod(whole[n + 1 :]) for n in range(len(whole))]
    starts = (offsets + before) @ strides
    if is_flat and len(starts) > _PASS**2:
        starts, passes = _factored(starts, strides)
    return _Plan(is_near, whole, tuple(map(slice, before, before + shape)), passes, starts)


def _correlate(fold: Fold, codes: Array, weights: Array, plan: _Plan) -> Array:
    """Fold the shifted codes with each shift's weight; beyond the border the codes are neutral."""
    whole, element = plan.whole, fold.neutral.shape
    shape, size = codes.shape[: len(whole)], math.prod(whole)
    if not len(weights):
        return fold.empty(shape)
    require_memory(2 * size * fold.neutral.nbytes, "the image", "take a part of it")
    # One block, since the allocator hands two back to the system, and must then page them in again.
    values, out = fold.empty((2, size))
    values.reshape(*whole, *element)[plan.inside] = codes
    # Each pass takes in all that the one before it did, so neither line need be cleared.
    for shifts in plan.passes:
        fold.correlated(out[: size - shifts[-1]], weights[: len(shifts)], values, shifts)
        values, out = out, values
    if plan.passes:
        out[...] = fold.neutral
    count = np.ravel_multi_index([side - 1 for side in shape], whole) + 1
    fold.correlated(out[:count], weights[: len(plan.starts)], values, plan.starts)
    return np.ascontiguousarray(out.reshape(*whole, *element)[tuple(map(slice, shape))])


def _factored(starts: Array, strides: list[int]) -> tuple[Array, list[Array]]:
    """Write a set of shifts as the sums of fewer shifts and of one from each of some short passes.

    Along each axis the set is made of runs. The shortest run is a factor of them all, and a run of
    n takes log n passes, since a join does not mind meeting a value twice.
    """
    passes = []
    for stride in dict.fromkeys(strides):
        starts = starts[np.lexsort((starts, starts % stride))]
        ends = np.flatnonzero(np.append(np.diff(starts) != stride, True))
        lengths = np.diff(ends, prepend=-1)
        reach, run = 1, lengths.min()
        starts = starts[np.repeat(ends, lengths) - np.arange(len(starts)) >= run - 1]
        while reach < run:
            passes.append(stride * np.minimum(reach * np.arange(_PASS), run - reach))
            reach *= _PASS
    return starts, passes
