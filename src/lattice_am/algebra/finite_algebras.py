"""Algebras on finite lattices: from a table, and the t-norms on a chain."""

import html
import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lattice_am.algebra.base import Algebra, CompiledAlgebra
from lattice_am.algebra.elementwise import elementwise
from lattice_am.arrays import Array, DType, is_pandas, positions
from lattice_am.encoding import labels
from lattice_am.engine import Arithmetic, Engine
from lattice_am.errors import AxiomError, TooLargeError
from lattice_am.kernels import chains
from lattice_am.kernels.rounding import monus
from lattice_am.kernels.scalars import Parameters, Scalar, like
from lattice_am.lattice.base import ByArguments, Lattice
from lattice_am.lattice.finite import MAX_TABULATED, Chain, FiniteLattice, greatest_elements

# Listing and counting the t-norms take minutes on these chains, and soon hours on longer ones.
_LONGEST_LISTED, _LONGEST_COUNTED = 12, 14
_LARGEST_SHOWN = 32


class TableAlgebra(ByArguments, Algebra):
    """A product on a finite lattice, as a table. Its residuals and its properties are derived.

    Args:
        lattice: A finite lattice.
        table: `table[i][j]` is w ⊗ a for the i-th and j-th of `lattice.elements()`. A data frame is
            read by its labels.

    Raises:
        AxiomError: If the product has no residual; the message has the elements that show it.

    Examples:
        >>> both = TableAlgebra(Chain(2), [[0, 0], [0, 1]])
        >>> int(both.unit), both.is_commutative, both.residual(0, [0, 1])
        (1, True, array([1, 0]))
    """

    def __init__(self, lattice: Lattice, table: Any) -> None:
        elements = lattice.elements()
        if elements is None or len(elements) > MAX_TABULATED:
            raise ValueError(f"a table needs a finite lattice of at most {MAX_TABULATED} elements")
        holds_labels = np.asarray(table).dtype.kind == "U"
        if is_pandas(table):
            import pandas as pd

            names = lattice.labels if isinstance(lattice, FiniteLattice) else elements.tolist()
            table = labels.align(table, [pd.Index(names)] * 2, "the table").to_numpy().tolist()
            holds_labels = all(cell in names for row in table for cell in row)
        if isinstance(lattice, FiniteLattice) and holds_labels:
            table = lattice.encode(table)
        self.lattice, self._elements, size = lattice, elements, len(elements)
        self._products = products = positions(elements, lattice.encoding.read(table, "the table"))
        if products.shape != (size, size):
            raise ValueError(f"the table must be {size} × {size}; got shape {products.shape}")
        order = lattice.leq(elements[:, None], elements[None, :])
        self._residuals = np.array([greatest_elements(order, order[col].T) for col in products.T]).T
        if (self._residuals < 0).any():
            b, a = np.argwhere(self._residuals < 0)[0]
            solutions = self._names(np.flatnonzero(order[products[:, a], b]))
            a, b = self._names([a, b])
            raise AxiomError(
                f"the product is not residuated: the w with w ⊗ {a!r} ≤ {b!r} are {solutions}, "
                "and not all that lies below one element"
            )
        units = np.flatnonzero((products == np.arange(size)).all(axis=1))
        self.unit = elements[units[0]] if len(units) else None
        self.is_commutative = bool((products == products.T).all())
        self.is_associative = all((products[row] == row[products]).all() for row in products)

    def _names(self, numbers: Any) -> Any:
        chosen = self._elements[numbers]
        lattice = self.lattice
        return lattice.decode(chosen) if isinstance(lattice, FiniteLattice) else chosen.tolist()

    def _look_up(self, table: Array, first: Any, second: Any) -> Array:
        row, column = positions(self._elements, first), positions(self._elements, second)
        return np.asarray(self._elements[table[row, column]])

    @elementwise
    def product(self, w: Array, a: Array) -> Array:
        return self._look_up(self._products, w, a)

    @elementwise
    def residual(self, b: Array, a: Array) -> Array:
        return self._look_up(self._residuals, b, a)

    @property
    def table(self) -> Array:
        """The product of each pair of `lattice.elements()`. A notebook shows this table."""
        return np.asarray(self._elements[self._products])

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.lattice, self.table.tolist()

    def _repr_html_(self) -> str | None:
        def cells(tag: str, numbers: Any) -> str:
            return "".join(f"<{tag}>{html.escape(str(x))}</{tag}>" for x in self._names(numbers))

        if (size := len(self._products)) > _LARGEST_SHOWN:
            return None
        rows = (cells("th", [w]) + cells("td", row) for w, row in enumerate(self._products))
        lines = ["<th>⊗</th>" + cells("th", np.arange(size)), *rows]
        return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def tnorms_on_chain(size: int) -> Iterator[TableAlgebra]:
    """Go through every t-norm on `Chain(size)`, from the drastic one to the minimum.

    Args:
        size: The number of elements, up to 12.

    Returns:
        An iterator, which makes each t-norm only when it is asked for.

    Examples:
        >>> [t.table.tolist() for t in tnorms_on_chain(3)]
        [[[0, 0, 0], [0, 0, 1], [0, 1, 2]], [[0, 0, 0], [0, 1, 1], [0, 1, 2]]]
    """
    chain = _short_chain(size, _LONGEST_LISTED, "listed")
    return (TableAlgebra(chain, table) for batch in chains.tables(chain.size) for table in batch)


def count_tnorms(size: int) -> int:
    """Count the t-norms on a chain, by going through them all.

    Args:
        size: The number of elements, up to 14. Each one more takes about ten times as long.

    Returns:
        How many `tnorms_on_chain` gives.

    Examples:
        >>> [count_tnorms(size) for size in range(1, 8)]
        [1, 1, 2, 6, 22, 94, 451]
    """
    return chains.count(_short_chain(size, _LONGEST_COUNTED, "counted").size)


def _short_chain(size: int, longest: int, action: str) -> Chain:
    if operator.index(size) > longest:
        raise TooLargeError(f"t-norms can be {action} on up to {longest} elements; got {size}")
    return Chain(size)


def _truncated_sum(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
    return monus(b, like(a, p[0] - a))


def _truncated_difference(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
    return like(a, p[0] - monus(a, b))


@dataclass(frozen=True)
class LukasiewiczChain(CompiledAlgebra):
    """Łukasiewicz's t-norm on whole numbers: w ⊗ a = max(0, w + a − top), where top = size − 1.

    Args:
        size: The number of elements of its `Chain`.

    Examples:
        >>> LukasiewiczChain(5).product(3, [0, 2, 4])
        array([0, 1, 3])
    """

    size: int
    is_associative = is_commutative = is_verified = uses_threshold = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "lattice", Chain(self.size))
        object.__setattr__(self, "size", int(self.size))
        object.__setattr__(self, "unit", self.size - 1)

    def build_engine(self, dtype: DType) -> Engine:
        small = np.min_scalar_type(self.unit)
        arithmetic = Arithmetic.commutative(_truncated_sum, _truncated_difference)
        return replace(arithmetic, parameters=(small.type(self.unit),)).engine(self.lattice, small)

    def build_dual_engine(self, dtype: DType) -> Engine:
        # The involution is exact, so the same kernels can run on negated elements.
        engine, negate = self.build_engine(dtype), self.lattice.negate
        return replace(
            engine,
            encode=lambda values: engine.encode(negate(values)),
            decode=lambda codes, wanted: engine.decode(negate(codes), wanted),
        )
