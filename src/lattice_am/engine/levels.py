"""Any product on [0, 1], tabulated for 8-bit images.

On 256 levels a residual has 65,536 values, and a term (v / a) ⊗ c of a recall has 256³. Rounding
keeps order, so it passes through meets and joins, and a recall that ends on levels can round each
term first. The tables hold what the engine's own operators give.
"""

from functools import cached_property, lru_cache

import numpy as np

from lattice_am.arrays import Array
from lattice_am.engine import Engine
from lattice_am.kernels.compiled import CompiledFold
from lattice_am.kernels.fold import Fold
from lattice_am.kernels.scalars import Parameters, Scalar
from lattice_am.kernels.tables import LEVELS
from lattice_am.lattice.base import Opposite

_BYTE, _TOP = np.dtype(np.uint8), LEVELS - 1
_LOOKUP_COST = 8
# A term comes from two operators, each of which may be a few times less exact than a product.
_SLACKS = 8


def _look_up(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
    return p[0][np.uint8(a * _TOP + 0.5), np.uint8(b * _TOP + 0.5)]


class LevelTables:
    """The operators of an engine on floats, at the levels.

    Levels are numbered by their *places*, from the engine's bottom. A *mark* stands for any
    value: 2p if it is at the level in place p or rounds down to it, and 2p − 1 if it rounds up.

    Attributes:
        terms: In row 256 a + c, the mark of (v / a) ⊗ c for each v, once `rows` has named it.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine, self._is_dual = engine, isinstance(engine.lattice, Opposite)
        self.codes = engine.encode(self._turned(np.arange(LEVELS, dtype=_BYTE)))
        self._residuals = engine.inf_residual.bounded(self.codes, self.codes[:, None])
        self.terms = np.empty((LEVELS**2, LEVELS), np.int16)
        self._is_filled = np.zeros(LEVELS**2, bool)

    def _turned(self, levels: Array) -> Array:
        return ~levels if self._is_dual else levels

    def places(self, codes: Array) -> Array:
        """Return the place of the level nearest each code."""
        return self._turned(self._engine.decode(codes, _BYTE))

    def marks(self, codes: Array) -> Array:
        """Return the mark of each code; a rounding error does not put it below a level."""
        engine, places = self._engine, self.places(codes)
        forgiven = codes + _SLACKS * engine.slack * (codes != engine.bottom)
        is_short = ~engine.lattice.leq(self.codes.take(places), forgiven)
        # Near the top, a steep product turns the least shortfall into a wide one.
        is_short |= (places == _TOP) & (codes != engine.top)
        return np.asarray(2 * places.astype(np.int16) - is_short)

    def rows(self, a: Array, c: Array) -> Array:
        """Return the rows of `terms` for these places, and fill those that are new."""
        rows: Array = a.astype(np.intp) * LEVELS + c
        if len(new := np.unique(rows[~self._is_filled[rows]])):
            weights, values = self._residuals[new // LEVELS], self.codes[new % LEVELS, None]
            self.terms[new] = self.marks(self._engine.sup_product.bounded(weights, values))
            self._is_filled[new] = True
        return rows

    @cached_property
    def headrooms(self) -> tuple[Array, Array]:
        r"""The distinct c \ a from the bottom up, and at 256 c + a the number of each."""
        assert self._engine.inf_left_residual
        values = self._engine.inf_left_residual.bounded(self.codes[:, None], self.codes).ravel()
        sign = -1 if self._is_dual else 1
        distinct, numbers = np.unique(sign * values, return_inverse=True)
        return sign * distinct, numbers.astype(np.uint16)

    @cached_property
    def inf_residual(self) -> Fold:
        """The engine's `inf_residual`, for codes that are levels."""
        fold = self._engine.inf_residual
        assert isinstance(fold, CompiledFold)
        table = self._residuals[::-1, ::-1] if self._is_dual else self._residuals
        rest = self._engine.lattice.meet, fold.neutral, (table.T.copy(),), _LOOKUP_COST
        return CompiledFold(_look_up, fold.operators[1], *rest)


#: Tables can grow to 32 MiB, so only those of the last few engines are kept.
level_tables = lru_cache(maxsize=4)(LevelTables)
