"""Mathematical morphology: the dilation and the erosion of an image by a structuring element."""

import math
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from lattice_am import labels
from lattice_am.algebra import Adjunction, Algebra, Gaines
from lattice_am.algebra.lattice import Lattice, NumericChain, upright
from lattice_am.algebra.screen import screen
from lattice_am.algebra.values import Fractions, holds_bits
from lattice_am.arrays import Array, Mask, Shape, as_numbers, channel_axis_of, is_pandas
from lattice_am.kernels.fold import Fold
from lattice_am.relations import kinds
from lattice_am.relations.operands import read
from lattice_am.relations.sparse import densify, is_sparse
from lattice_am.resources import require_memory
from lattice_am.specs import get_algebra


def morphology(structure: Any, algebra: Algebra | str) -> Adjunction:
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

    Returns:
        An `Adjunction`, whose `dilate`, `erode`, `opening` and `closing` each take an image with
        the axes of s. The image may also have up to four channels after those axes, or axes before
        them that make it a stack.

    Examples:
        >>> line, spike = morphology([0.0, 0.0, 0.0], "max-plus"), [0.0, 0.0, 5.0, 0.0, 0.0]
        >>> line.dilate(spike), line.opening(spike)
        (array([0., 5., 5., 5., 0.]), array([0., 0., 0., 0., 0.]))
    """
    lattice, dense = get_algebra(algebra).lattice, structure
    if is_sparse(structure) and structure.dtype == bool:
        dense = structure.toarray()
    elif is_sparse(structure):
        dense = densify(structure, read(algebra, None, structure=structure).algebra.lattice)
    array = np.array(as_numbers(dense, "the structure"))
    # As scikit-image makes them.
    is_footprint = isinstance(lattice.carrier, Fractions) and holds_bits(array)
    if array.dtype == bool or is_footprint:
        array, ndim = array > 0, array.ndim
    else:
        operands = read(algebra, None, structure=array)
        screen(operands.algebra, array)
        lattice, ndim = operands.algebra.lattice, array.ndim - len(lattice.element_shape)
        algebra = operands.algebra if operands.algebra is kinds.on_the_reals(algebra) else algebra
    if not (ndim and array.size):
        raise ValueError(f"the structure must have an axis and an element; got shape {array.shape}")
    if is_sparse(structure) and array.dtype != bool and kinds.on_the_reals(algebra):
        # Which bottom an absent entry stands for depends on whether the image lies in [0, 1].
        array = structure.copy()
    apply = partial(_apply, array, algebra)
    return Adjunction(partial(apply, dilates=True), partial(apply, dilates=False), lattice, lattice)


# A new algebra is screened before its first use, which takes longer than a small image does.
_gaines_of_numbers = lru_cache(maxsize=8)(Gaines)


def _flat(lattice: Lattice) -> Algebra:
    """Return an algebra whose product by the top changes nothing, on any lattice and dtype."""
    is_of_numbers = isinstance(upright(lattice), NumericChain)
    return _gaines_of_numbers(lattice) if is_of_numbers else Gaines(lattice)


def _apply(structure: Any, algebra: Algebra | str, image: Any, *, dilates: bool) -> Any:
    """Dilate or erode an image by a structure, which is flat if it holds booleans."""
    if structure.dtype == bool:
        operands = read(algebra, None, image=image)
        operands = replace(operands, algebra=_flat(operands.algebra.lattice))
        engine, is_used = operands.engine, structure
        weights = engine.inf_residual.empty(structure.shape)
        fold = (engine.sup_product if dilates else operands.left_residual).flipped()
    else:
        operands = read(algebra, None, image=image, structure=structure)
        engine, weights = operands.engine, operands.dense(operands.codes[1])
        is_absent = engine.lattice.equal(weights, engine.bottom)
        is_used = ~is_absent | (engine.inf_left_residual is None)
        fold = engine.sup_product if dilates else engine.inf_residual
    codes = operands.dense(operands.codes[0])
    offsets = _offsets(is_used, codes.shape[: codes.ndim - fold.neutral.ndim])
    codes = _correlate(fold, codes, weights[is_used], -offsets if dilates else offsets)
    result = operands.decode_towards(codes, engine.top if dilates else engine.bottom)
    written = operands.write(result)
    return labels.attach(written, image.axes) if is_pandas(image) else written


def _offsets(is_used: Mask, shape: Shape) -> Array:
    """Return how far each used point lies from the origin, along every axis of an image."""
    if len(shape) < is_used.ndim:
        raise ValueError(f"the structure has {is_used.ndim} axes, and the image only {len(shape)}")
    channels = int(is_used.ndim == 2 and channel_axis_of(shape) == 2)
    offsets = np.argwhere(is_used) - np.array(is_used.shape) // 2
    return np.pad(offsets, [(0, 0), (len(shape) - is_used.ndim - channels, channels)])


def _correlate(fold: Fold, codes: Array, weights: Array, offsets: Array) -> Array:
    """Fold codes[x + offset] with each offset's weight; beyond the border the codes are neutral.

    In a padded image laid out in one line, each offset is one shift.
    """
    shape, element = np.array(codes.shape[: offsets.shape[1]]), fold.neutral.shape
    is_near = (np.abs(offsets) < shape).all(axis=1)
    weights, offsets = weights[is_near], offsets[is_near]
    if not len(offsets):
        return fold.empty(tuple(shape))
    before, after = -offsets.min(axis=0, initial=0), offsets.max(axis=0, initial=0)
    whole = tuple((before + shape + after).tolist())
    require_memory(2 * math.prod(whole) * fold.neutral.nbytes, "the image", "take a part of it")
    padded, out = fold.empty(whole), fold.empty(whole)
    padded[tuple(map(slice, before, before + shape))] = codes
    starts = np.ravel_multi_index(tuple((offsets + before).T), whole)
    count = np.ravel_multi_index(tuple(shape - 1), whole) + 1
    lines = out.reshape(-1, *element)[:count], weights, padded.reshape(-1, *element)
    fold.correlated(*lines, starts)
    return np.ascontiguousarray(out[tuple(map(slice, shape))])
