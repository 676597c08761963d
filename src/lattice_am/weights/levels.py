"""Quicker ways to the weights, and to W ∘ x, for patterns that are gray levels."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

import numpy as np

from lattice_am.arrays import Array
from lattice_am.encoding import FRACTIONS
from lattice_am.engine import Arithmetic, Engine
from lattice_am.engine.levels import level_tables
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.kernels.lookup import join_looked_up
from lattice_am.kernels.tables import LANES, LEVELS
from lattice_am.kernels.threads import for_blocks
from lattice_am.lattice.coding import Keys, maximum
from lattice_am.weights.base import COLUMNS_AT_ONCE, Entries, Product, Weights
from lattice_am.weights.dense import Dense
from lattice_am.weights.implicit import Implicit

# The inputs and the outputs whose weights are widened at a time, and the cost of each weight.
_PANEL, _STRIP, _STEPS_TO_WIDEN = 128, 512, 8


def _can_tabulate(engine: Engine) -> bool:
    """Tell whether an engine runs compiled, on [0, 1] in floats."""
    is_of_floats = engine.lattice.encoding is FRACTIONS and engine.bottom.dtype.kind == "f"
    return is_of_floats and isinstance(engine.inf_residual, CompiledFold)


def _are_levels(codes: Array) -> bool:
    """Tell whether floats are 8-bit levels, as those of an image that was divided by 255 are."""
    levels = FRACTIONS.convert(codes, np.dtype(np.uint8))
    return np.array_equal(FRACTIONS.convert(levels, codes.dtype), codes)


def tabulated(W: Product) -> Product:
    """Return W with its residuals looked up in a table, if they can be."""
    if _can_tabulate(W.engine) and _are_levels(W.X) and (W.Y is W.X or _are_levels(W.Y)):
        return Product(W.engine, level_tables(W.engine).inf_residual, W.Y, W.X)
    return W


def on_levels(
    W: Product, form: Callable[[], Weights], is_transitive: bool, coarse: Weights | None
) -> Weights:
    """Return a fully connected W that holds no matrix, with the shortcuts that levels allow."""
    is_of_fractions = W.engine.lattice.encoding is FRACTIONS
    if is_of_fractions and isinstance(coarse, Dense) and coarse.engine.bottom.dtype.kind == "u":
        return _Widened(W, form, coarse)
    weights = _Deferred(W, form)
    if _can_tabulate(W.engine) and W.engine.inf_left_residual:
        weights.rounded = _Rounded(W, form, is_transitive)
    return weights


class _Deferred(Weights):
    """Makes its form only when that is needed, which it is not while a shortcut gives W ∘ x."""

    nbytes = 0

    def __init__(self, W: Product, form: Callable[[], Weights]) -> None:
        self.engine, self.size, self.connections = W.engine, W.size, W.connections
        self._form = form

    def __matmul__(self, states: Array) -> Array:
        return self._form() @ states

    def erode(self, states: Array) -> Array:
        return self._form().erode(states)

    @property
    def direct(self) -> Weights:
        return self._form().direct

    def dilate_from(self, group: Array, state: Array) -> Array:
        return self._form().dilate_from(group, state)

    def erode_from(self, group: Array, state: Array) -> Array:
        return self._form().erode_from(group, state)

    def entries(self) -> Iterator[Entries]:
        return self._form().entries()


@cache
def _marks() -> Engine:
    """Return an engine that has the order of marks; tables stand in for its operators."""
    marks = Keys(np.int16(0), np.int16(2 * LEVELS - 2))
    return Arithmetic(maximum, maximum, None).engine(marks, np.dtype(np.int16))


class _Marked(Implicit):
    """The recall of `Implicit`, with patterns as places and states as marks."""

    first_batch = LANES

    def __init__(self, W: Product, is_transitive: bool) -> None:
        self._direct, places = W.engine, level_tables(W.engine).places
        X = places(W.X)
        marked = Product(_marks(), W.fold, X if W.Y is W.X else places(W.Y), X)
        super().__init__(marked, is_transitive)

    def join_columns(self, z: Array, Y: Array, X: Array, cue: Array) -> None:
        tables = level_tables(self._direct)
        for start in range(0, len(cue), COLUMNS_AT_ONCE):
            part = slice(start, start + COLUMNS_AT_ONCE)
            join_looked_up(z, tables.terms, tables.rows(X[:, part], cue[part] // 2), Y)

    def _matrix_repays(self, cues: int) -> bool:
        return False

    def _headroom(self, x: Array, patterns: Array) -> Array:
        numbers = level_tables(self._direct).headrooms[1]
        return np.asarray(numbers.take(x.astype(np.uint16) * (LEVELS // 2) + patterns))

    def _ceiling(self, headroom: Array | None, patterns: Array, live: Array) -> Array:
        assert headroom is not None
        direct, tables = self._direct, level_tables(self._direct)
        least = tables.headrooms[0][headroom.min(axis=1)]
        bounds = direct.lattice.meet(
            direct.inf_residual.bounded(tables.codes, least[:, None]),
            direct.sup_product.bounded(direct.top, tables.codes[live.max() // 2]),
        )
        ceiling = np.full(patterns.shape[1], self.engine.top)
        for marks, pattern in zip(tables.marks(bounds), patterns, strict=True):
            np.minimum(ceiling, marks.take(pattern), out=ceiling)
        return ceiling


class _Rounded(_Deferred):
    """W ∘ x rounded to 8-bit levels, for states that are such levels: one speed for any product.

    Rounding keeps order, so it may come before the joins and meets. Each term can therefore be
    rounded first, and looked up in a table.
    """

    def __init__(self, W: Product, form: Callable[[], Weights], is_transitive: bool) -> None:
        super().__init__(W, form)
        self._W, self._is_transitive = W, is_transitive

    @cached_property
    def _marked(self) -> _Marked:
        return _Marked(self._W, self._is_transitive)

    def __matmul__(self, states: Array) -> Array:
        tables = level_tables(self.engine)
        marks = self._marked @ (2 * tables.places(states).astype(np.int16))
        return np.asarray(tables.codes.take((marks + 1) // 2))


class _Widened(_Deferred):
    """W ∘ x for finer states, from a matrix of exact levels that would not fit in their dtype."""

    def __init__(self, W: Product, form: Callable[[], Weights], levels: Dense) -> None:
        super().__init__(W, form)
        (self._columns,) = levels.columns

    def __matmul__(self, states: Array) -> Array:
        engine, columns, chart = self.engine, self._columns, self.engine.chart(states.dtype)
        weights = engine.encode(np.arange(np.iinfo(columns.dtype).max + 1, dtype=columns.dtype))
        # Only Łukasiewicz's t-norm has both levels and a chart, and floats can follow all of that.
        if chart:
            engine, weights, states = chart.engine, chart.forward(weights), chart.forward(states)
        results = engine.bottoms((len(states), columns.shape[1]))

        def work(start: int, stop: int) -> None:
            part = engine.bottoms((len(states), stop - start))
            for first in range(0, len(columns), _PANEL):
                inputs = slice(first, first + _PANEL)
                panel = weights.take(columns[inputs, start:stop], mode="clip")
                engine.sup_product.flipped().accumulate(part, states[:, inputs], panel)
            results[:, start:stop] = part

        size = columns.shape[1]
        for_blocks(
            lambda start, stop: work(start * _STRIP, min(stop * _STRIP, size)),
            -(-size // _STRIP),
            _STRIP * len(columns) * (len(states) + _STEPS_TO_WIDEN),
        )
        return chart.backward(results) if chart else results
