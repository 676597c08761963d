"""Topologies that list their connections: chosen from the patterns, or given by the user."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lattice_am.algebra import NonNegativeReals
from lattice_am.arrays import Array, Mask, as_numbers, is_graph, is_pandas
from lattice_am.encoding import FRACTIONS, labels
from lattice_am.io.resources import require_memory
from lattice_am.kernels import progress
from lattice_am.kernels.threads import for_blocks
from lattice_am.topology.base import Rows, Stored, Topology, require_count
from lattice_am.topology.neighbours import nearest_neighbours

_INDEX_BYTES = 4
_SAMPLED_ROWS = 256
_BLOCK_WEIGHTS = 2**21
# A strength such as 0.8 is meant as the weights that equal it but for rounding, such as 204/255.
_DECIMAL_ERROR = 1e-12
_ROUNDING_ULPS = 8


def _require_room(topology: Topology, stored: Stored, count: float, alternative: str) -> None:
    """Allow for the weights, and for the indices twice while they are gathered."""
    nbytes = count * (2 * _INDEX_BYTES + stored.engine.bottom.nbytes)
    require_memory(nbytes, f"the {count:,.0f} connections of {topology!r}", alternative)


@dataclass(frozen=True, repr=False)
class Strength(Topology):
    """Keeps only the strong weights of the fully connected memory.

    Every weight is computed, a few rows at a time, so fitting n elements takes time of order n².

    Args:
        alpha: The least weight to keep. A dual memory keeps the mirror images of those weights.

    Examples:
        Without the topology, the 0 would be a weight of 0.5:

        >>> from lattice_am import ImplicativeMemory
        >>> ImplicativeMemory(topology=Strength(0.75)).fit([[0.25, 0.5, 0.75]]).weights()
        array([[1.  , 0.75, 0.  ],
               [1.  , 1.  , 0.75],
               [1.  , 1.  , 1.  ]])
    """

    alpha: Any

    def __post_init__(self) -> None:
        alpha = np.asarray(self.alpha)
        if alpha.dtype.kind not in "buif" or alpha.ndim > 1 or not np.isfinite(alpha).all():
            raise ValueError(f"Strength needs a finite alpha; got {self.alpha!r}")
        object.__setattr__(self, "alpha", tuple(alpha.tolist()) if alpha.ndim else alpha.item())

    def connect(self, stored: Stored) -> Rows:
        engine, size = stored.engine, stored.size
        inputs, outputs = engine.encode(stored.patterns), engine.encode(stored.targets)
        least, is_excluded = self._least_code(stored)

        def strong(rows: Array) -> Mask:
            weights = engine.inf_residual.matmul(outputs[:, rows].swapaxes(0, 1), inputs)
            order = engine.lattice
            keep = ~order.leq(weights, least) if is_excluded else order.leq(least, weights)
            keep[np.arange(len(rows)), rows] = True
            return keep

        height = max(1, _BLOCK_WEIGHTS // size)
        alternative = "raise alpha, or use Similar(count) or the fully connected memory"
        if size > 4 * _SAMPLED_ROWS:
            sample = np.random.default_rng(0).choice(size, _SAMPLED_ROWS, replace=False)
            parts = np.array_split(sample, -(-_SAMPLED_ROWS // height))
            found = sum(np.count_nonzero(strong(rows)) for rows in parts)
            _require_room(self, stored, found * size / _SAMPLED_ROWS, alternative)

        indptr = np.zeros(size + 1, np.int64)
        pieces: dict[int, Array] = {}

        def collect(start: int, stop: int) -> None:
            for block in range(start, stop):
                rows = np.arange(block * height, min((block + 1) * height, size))
                entries = np.flatnonzero(strong(rows))
                ends = np.searchsorted(entries, np.arange(len(rows) + 1) * size)
                indptr[rows + 1] = np.diff(ends)
                pieces[block] = (entries % size).astype(np.uint32)

        for_blocks(collect, -(-size // height), height * inputs.size, "choosing connections")
        _require_room(self, stored, int(indptr.sum()), alternative)
        return Rows(np.cumsum(indptr), np.concatenate([pieces[b] for b in sorted(pieces)]))

    def _least_code(self, stored: Stored) -> tuple[Array, bool]:
        """Return the code that weights are compared with, and whether it falls short of alpha."""
        lattice, engine = stored.algebra.lattice, stored.engine
        alpha = stored.algebra.strength(self.alpha)
        code = engine.encode(alpha)
        is_rounded = lattice.encoding is FRACTIONS or stored.patterns.dtype.kind == "f"
        if code.dtype.kind == "f" and is_rounded:
            terms = code
            # A difference is as uncertain as the numbers that it is taken between; a ratio is not.
            if not any(isinstance(side, NonNegativeReals) for side in (lattice, lattice.dual)):
                terms = np.r_[engine.encode(stored.patterns).ravel(), code.ravel()]
            scale = np.abs(terms[np.isfinite(terms)]).max(initial=0)
            error = _ROUNDING_ULPS * np.finfo(code.dtype).eps * scale
            ends = code - error, code + error
            moved = (lattice.encoding.where(lattice.contains(end), end, code) for end in ends)
            return engine.lattice.meet(*moved), False
        if alpha.dtype.kind != "f" or not lattice.is_chain:
            return code, False
        held = engine.decode(code, alpha.dtype)
        is_same = code.dtype.kind != "f" and np.allclose(held, alpha, 0, _DECIMAL_ERROR)
        return code, not (is_same or lattice.leq(alpha, held))


@dataclass(frozen=True, repr=False)
class Similar(Topology):
    """Connects each element to those that vary most like it from one stored pattern to the next.

    Elements are compared as the vectors of their values in the stored patterns, each less its own
    mean. The search is exact up to 8,192 elements. Beyond, it uses the 16 leading principal
    components, and gives the same answer each time.

    Args:
        count: How many connections each element has, counting the one to itself.

    Examples:
        Elements 0 and 2 rise together, and 1 and 3 fall together:

        >>> from lattice_am import ImplicativeMemory
        >>> patterns = [[0.25, 0.75, 0.5, 1.0], [0.5, 0.5, 0.75, 0.75]]
        >>> ImplicativeMemory(topology=Similar(2)).fit(patterns).weights()[:2] > 0
        array([[ True, False,  True, False],
               [False,  True, False,  True]])
    """

    count: int

    def __post_init__(self) -> None:
        require_count(self, "count")

    def connect(self, stored: Stored) -> Rows:
        size, count = stored.size, min(self.count, stored.size)
        _require_room(self, stored, size * count, "lower the count")
        values = np.nan_to_num(stored.patterns.astype(np.float64), posinf=0, neginf=0)
        values -= values.mean(axis=0)
        with progress.task("choosing connections", size) as advance:
            neighbours = nearest_neighbours(values.swapaxes(0, 1).reshape(size, -1), count, advance)
        return Rows(np.arange(size + 1) * count, neighbours.ravel())


@dataclass(frozen=True, repr=False, init=False, eq=False)
class Adjacency(Topology):
    """Connects the elements that you choose.

    Elements are counted in C order, as `pattern.ravel()` lists them.

    Args:
        matrix: A square array, SciPy sparse matrix, frame or NetworkX graph. Element i connects to
            j where `matrix[i, j]` is true, or the graph has an edge. A frame is matched by label
            with itself; it, or a graph's nodes, with patterns that have labels.

    Examples:
        >>> Adjacency([[0, 1, 0], [0, 0, 0], [1, 0, 0]])
        Adjacency.of_lists([[0, 1], [1], [0, 2]])
    """

    rows: Rows
    _labels = None

    def __init__(self, matrix: Any) -> None:
        from scipy import sparse

        from lattice_am.relations.containers import edges_of

        name = "the adjacency matrix"
        if is_graph(matrix):
            matrix, nodes = edges_of(matrix, weight=None)
            object.__setattr__(self, "_labels", nodes)
        elif is_pandas(matrix):
            matrix = labels.align(matrix, [matrix.index], name)
            object.__setattr__(self, "_labels", matrix.index)
        given: Any = matrix if sparse.issparse(matrix) else as_numbers(matrix, name, allow_nan=True)
        if given.ndim != 2 or not 0 < given.shape[0] == given.shape[1]:
            raise ValueError(f"Adjacency needs a square matrix; got shape {given.shape}")
        edges: Any = sparse.coo_array(given)
        if edges.dtype.kind not in "buif" or np.isnan(edges.data).any():
            raise ValueError("Adjacency needs a matrix of booleans or numbers, without NaN")
        # As booleans, parallel edges cannot cancel.
        links = sparse.csr_array((edges.data != 0, edges.coords), edges.shape)
        links = links + sparse.eye_array(size := given.shape[0], dtype=bool, format="csr")
        links.sum_duplicates()
        object.__setattr__(self, "rows", Rows.checked(links.indptr, links.indices, size))

    @classmethod
    def of_rows(cls, rows: Rows) -> "Adjacency":
        """Make the topology from the sparse indices of a saved memory.

        Args:
            rows: The indices, which must have been checked.

        Returns:
            The topology that has these connections.
        """
        adjacency = cls.__new__(cls)
        object.__setattr__(adjacency, "rows", rows)
        return adjacency

    @classmethod
    def of_lists(cls, neighbours: list[list[int]]) -> "Adjacency":
        """Make the topology from a list of neighbours for each element.

        Args:
            neighbours: For each element, the numbers of those that it connects to.

        Returns:
            The topology that has these connections, and that of each element to itself.

        Examples:
            >>> Adjacency.of_lists([[1], []]) == Adjacency([[0, 1], [0, 0]])
            True
        """
        lists = [np.union1d(row, [i]).astype(np.int64) for i, row in enumerate(neighbours)]
        indptr = np.cumsum([0, *map(len, lists)])
        return cls.of_rows(Rows.checked(indptr, np.concatenate(lists), len(lists)))

    def connect(self, stored: Stored) -> Rows:
        if (size := len(self.rows.indptr) - 1) != stored.size:
            raise ValueError(
                f"the adjacency matrix is {size} × {size}, but a pattern has {stored.size} elements"
            )
        if self._labels is None or len(stored.encoding.labels) != 1:
            return self.rows
        numbers = labels.attach(np.arange(size), [self._labels])
        order = labels.align(numbers, stored.encoding.labels, "the adjacency matrix").to_numpy()
        places = np.argsort(order, kind="stable")
        lists = np.split(self.rows.indices, self.rows.indptr[1:-1])
        return Adjacency.of_lists([places[lists[element]] for element in order]).rows

    @property
    def spec(self) -> str:
        return "adjacency"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Adjacency)
            and np.array_equal(self.rows.indptr, other.rows.indptr)
            and np.array_equal(self.rows.indices, other.rows.indices)
        )

    def __hash__(self) -> int:
        return hash((self.rows.indptr.tobytes(), self.rows.indices.tobytes()))

    def __repr__(self) -> str:
        indptr, indices = self.rows.indptr, self.rows.indices
        if len(indices) > np.get_printoptions()["threshold"]:
            return f"<Adjacency of {len(indptr) - 1} elements with {len(indices)} connections>"
        return f"Adjacency.of_lists({[row.tolist() for row in np.split(indices, indptr[1:-1])]})"
