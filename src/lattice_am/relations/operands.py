"""From the arguments of a call to the codes of an engine, and from codes back to its result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from lattice_am.algebra import Algebra
from lattice_am.algebra.compound import factors_of
from lattice_am.algebra.screen import screen
from lattice_am.arrays import Array, DType, as_numbers, is_graph
from lattice_am.encoding import LEVEL_DTYPES, Encoding, Fractions, beyond_the_ends, labels
from lattice_am.engine import Engine
from lattice_am.io.resources import require_memory
from lattice_am.kernels.fold import Fold
from lattice_am.lattice.compound import stacked
from lattice_am.relations import axes, kinds, sparse
from lattice_am.relations.containers import as_frame, as_matrix
from lattice_am.specs import get_algebra
from lattice_am.tnorms.implications import Implication

FLOATS = np.dtype(np.float64)


@dataclass
class Operands:
    """Validated arrays, and the engine that computes with them.

    Attributes:
        algebra: A screened algebra.
        arrays: Its elements: dense, or in compressed sparse rows.
        encoding: It writes a result as the operands were written.
        sizes: The size of each axis, by its letter.
        names: The labels of each axis that has them.
        factors: How many entries one product may have, which whole numbers need room for.
    """

    algebra: Algebra
    arrays: list[Any]
    encoding: Encoding
    sizes: dict[str, int]
    names: dict[str, Any]
    factors: int = 3

    def __post_init__(self) -> None:
        entries = [sparse.entries_of(array) for array in self.arrays]
        self.dtype: DType = self.algebra.lattice.encoding.common_dtype(*[e.dtype for e in entries])
        algebra = self.algebra
        make = algebra._unscreened_engine if kinds.is_drastic(algebra) else algebra.engine
        self.engine: Engine = make(*entries, factors=self.factors)

    def for_products_of(self, factors: int) -> Self:
        """Return the same operands, with room for products of so many entries."""
        return replace(self, factors=max(factors, self.factors))

    def in_floats(self) -> Self:
        """Return the same operands as float64."""
        convert = partial(self.algebra.lattice.encoding.convert, dtype=FLOATS)
        return replace(self, arrays=[sparse.on_entries(convert, a) for a in self.arrays])

    def with_unit(self, purpose: str) -> Self:
        """Return the operands in a dtype that holds the unit, which `purpose` needs."""
        if self.algebra.unit is None:
            raise ValueError(f"{self.algebra!r} has no unit, and so no {purpose}")
        is_whole = np.all(self.algebra.unit == np.floor(self.algebra.unit))
        return self if is_whole or self.dtype.kind == "f" else self.in_floats()

    def with_real_results(self) -> Self:
        """Return the operands as floats if they are levels that the product does not keep to."""
        leaves_levels = self.engine.bottom.dtype.kind == "f" and self.has_levels
        return self.in_floats() if leaves_levels else self

    @property
    def has_levels(self) -> bool:
        """Whether the elements are fractions held as whole numbers, as in an image."""
        if self.dtype not in LEVEL_DTYPES:
            return False
        parts = factors_of(self.algebra) or (self.algebra,)
        return all(isinstance(part.lattice.encoding, Fractions) for part in parts)

    def parts(self) -> list[Self]:
        """Split tuples or intervals into their components; of other elements there are none."""
        return [
            replace(
                self,
                algebra=factor,
                arrays=[factor.lattice.encoding.read(a[..., i]) for a in self.arrays],
            )
            for i, factor in enumerate(factors_of(self.algebra))
        ]

    def by_component(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return the elements `function(operands, *arguments)`, each of the `parts` by itself."""
        if not (parts := self.parts()):
            return function(self, *arguments)
        results = [np.asarray(function(part, *arguments)) for part in parts]
        dtype = self.algebra.lattice.encoding.common_dtype(self.dtype, *(r.dtype for r in results))
        return stacked([part.algebra.lattice for part in parts], results, dtype)

    @cached_property
    def codes(self) -> list[Any]:
        """The arrays as codes. Sparse matrices stay sparse, if SciPy can hold the codes."""
        return [self._encode(array) for array in self.arrays]

    def _encode(self, array: Any) -> Any:
        if not sparse.is_sparse(array):
            return self.engine.encode(array)
        codes = self.engine.encode(array.data)
        if array.ndim == 2 and codes.dtype == self.engine.bottom.dtype and codes.dtype != object:
            return sparse.with_entries(array, codes)
        return sparse.filled(array, codes, self.engine.bottom)

    def dense(self, codes: Any) -> Array:
        """Return codes as a dense array."""
        is_sparse = sparse.is_sparse(codes)
        dense: Array = sparse.filled(codes, codes.data, self.engine.bottom) if is_sparse else codes
        return dense

    @property
    def unit(self) -> Array:
        """The code of the unit."""
        return self.engine.encode(np.asarray(self.algebra.unit))

    @property
    def residual(self) -> Fold:
        """The fold of the residual."""
        screen(self.algebra, sparse.entries_of(self.arrays[0]))
        return self.engine.inf_residual

    @property
    def left_residual(self) -> Fold:
        """The fold of the left residual, which not every algebra has."""
        screen(self.algebra, sparse.entries_of(self.arrays[0]))
        if self.engine.inf_left_residual is None:
            raise ValueError(f"{self.algebra!r} has no left residual")
        return self.engine.inf_left_residual

    def decode(self, codes: Any) -> Any:
        """Return codes as elements, in the operands' dtype."""
        return sparse.on_entries(lambda entries: self.engine.decode(entries, self.dtype), codes)

    def decode_towards(self, codes: Array, end: Array) -> Array:
        """Decode, and round to levels towards `end`: the engine's bottom or its top."""
        if self.has_levels:
            return self.engine.levels_towards(codes, self.dtype, end)
        return self.engine.decode(codes, self.dtype)

    def nodes(self, places: list[int]) -> list[Any]:
        """Return the rows of a square relation that have these numbers: by label, if it has any."""
        return list(self.names["i"].take(places)) if "i" in self.names else list(map(int, places))

    def result(self, elements: Any, letters: str) -> Array:
        """Return elements, whose axes have these letters, in the form that the operands had."""
        written: Array = sparse.on_entries(self.encoding.write, elements)
        if not self.names or written.ndim not in (1, 2):
            return written
        letters += axes.ELEMENT * len(self.algebra.lattice.element_shape)
        # Of the axes that operands may have, those that these lack are not in the result.
        present = [letter for letter in letters if letter in self.sizes or letter not in "ij"]
        labelled: Array = labels.attach(written, [self.names.get(letter) for letter in present])
        return labelled


def read(
    spec: Algebra | str, signature: axes.Signature | None, *, uses: str | None = "top", **given: Any
) -> Operands:
    """Validate a call's operands, by name, and screen its algebra.

    `uses` is what the answer may hold beside joins and products of the operands: `"top"`, as a
    residual may, `"unit"`, `"bottom"` or nothing. A name such as `"max-min"` takes numbers beyond
    [0, 1] only if that is the same on the reals.
    """
    if isinstance(spec, Implication):
        raise TypeError(
            f"{spec.name} is an implication, and this needs a product: give an algebra, or use "
            "subproduct, superproduct or squareproduct"
        )
    algebra = get_algebra(spec)
    lattice, names, matrices = algebra.lattice, dict[str, Any](), given
    entries = given
    if not all(type(v) is np.ndarray and v.dtype.kind in "iuf" for v in given.values()):
        if signature:
            matrices = {name: as_frame(v, lattice) for name, v in given.items()}
            matrices, names = axes.aligned(signature, matrices, len(lattice.element_shape))
        # Operands without a signature are images, whose false is black and not the lack of an edge.
        matrices = {
            k: as_matrix(v, lattice, k) if signature or sparse.is_sparse(v) else as_numbers(v, k)
            for k, v in matrices.items()
        }
        entries = dict(map(_named_entries, matrices, matrices.values()))
    # A first row usually tells, and finding the offender in a large matrix is slow.
    wide = kinds.on_the_reals(spec)
    beyond = wide and _beyond({name: v[:1] if v.ndim else v for name, v in entries.items()})
    try:
        if not beyond:
            values, encoding = lattice.encoding.read_operands(**entries)
    except ValueError:
        if not (beyond := wide and _beyond(entries)):
            raise
    if wide and beyond:
        dtypes = [array.dtype for array in entries.values()]
        has_gaps = bool in dtypes or any(sparse.is_sparse(v) or is_graph(v) for v in given.values())
        used = {uses, "bottom" if has_gaps else None} - {None}
        if used - set(wide[1]) or any(dtype in LEVEL_DTYPES for dtype in dtypes):
            raise ValueError(
                f"{beyond} holds numbers outside [0, 1], the lattice of {spec!r}, and here the "
                f"answer depends on the lattice; use {wide[0]!r} for real numbers"
            )
        algebra = get_algebra(wide[0])
        values, encoding = algebra.lattice.encoding.read_operands(**entries)
    arrays = list(map(sparse.with_entries, matrices.values(), values))
    rank = len(lattice.element_shape)
    shapes = tuple([array.shape[: array.ndim - rank] for array in arrays])
    sizes = axes.sizes_of(signature, shapes) if signature else {}
    return Operands(algebra, arrays, encoding, sizes, names)


def _named_entries(name: str, values: Any) -> tuple[str, Any]:
    is_sparse = sparse.is_sparse(values)
    return (f"{name}, in its list of stored entries,", values.data) if is_sparse else (name, values)


def _beyond(entries: dict[str, Array]) -> str | None:
    """Return the name of an operand that holds a number outside [0, 1], if one does."""
    for name, values in entries.items():
        array = as_numbers(values, name, allow_nan=True)
        if array.dtype not in LEVEL_DTYPES and np.count_nonzero(beyond_the_ends(array)):
            return name
    return None


def multiply(fold: Fold, left: Any, right: Any) -> Any:
    """Return the product of codes: matrices, sparse or dense, or vectors as `@` takes them."""
    if sparse.is_sparse(left) or sparse.is_sparse(right):
        return sparse.multiply_sparse(fold, left, right)
    matrix_ndim = fold.neutral.ndim + 2
    shape = left.shape[: left.ndim == matrix_ndim] + right.shape[1:]
    left = left if left.ndim == matrix_ndim else left[None]
    right = right if right.ndim == matrix_ndim else right[:, None]
    require_room(fold, left, right)
    return fold.matmul(left, right).reshape(shape)


def require_room(fold: Fold, left: Array, right: Array) -> None:
    """Refuse a product of dense matrices that would not fit in memory."""
    nbytes = len(left) * right.shape[1] * fold.neutral.nbytes
    require_memory(2 * nbytes, "the product", "compute it a few rows at a time")
