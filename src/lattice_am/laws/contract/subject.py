"""A memory under test, and the cases that are drawn for it."""

import itertools
import random
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from lattice_am.algebra.axioms import Comparison
from lattice_am.arrays import Array, Shape
from lattice_am.encoding import FRACTIONS
from lattice_am.laws import drawing
from lattice_am.laws.drawing import Choose, one_of
from lattice_am.memories import Memory
from lattice_am.topology import Adjacency

_SMALL_IMAGE = (3, 4)
# A case has up to four patterns more than the fewest that the memory takes.
_MOST_NEEDED, _MOST_EXTRA = 10, 4


def _raised(action: Callable[[], Any]) -> Exception | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            action()
    except Exception as error:
        return error
    return None


@dataclass(frozen=True)
class Subject:
    """A memory under test."""

    memory: Memory

    @cached_property
    def _is_fitted(self) -> bool:
        return hasattr(self.memory, "patterns_")

    @property
    def is_of_weights(self) -> bool:
        """Whether it was made from a matrix, and so is tested as it is."""
        return self._is_fitted and self.memory.patterns_ is None

    def fit(self, X: Array, Y: Array | None = None, **params: Any) -> Any:
        """Return a memory like it, but for these parameters, that holds these patterns."""
        if self.is_of_weights:
            return self.memory
        return self.memory.with_params(**params).fit(list(X), None if Y is None else list(Y))

    def with_and_without(self, Y: Array) -> list[Array | None]:
        """Return the targets to try: none, and these if it takes any."""
        return [None, Y] if self.memory.takes_targets and not self.is_of_weights else [None]

    def same(self, a: Any, b: Any) -> bool:
        """Tell whether two results are equal, up to the rounding of floats or of the last level."""
        a, b = np.asarray(a), np.asarray(b)
        return a.shape == b.shape and bool(Comparison(self.memory.lattice).same(a, b).all())

    def _draw(self, shape: Shape, dtype: Any, count: int, rng: np.random.Generator) -> Array:
        lattice = self.memory.lattice
        drawn = lattice.sample(count * int(np.prod(shape)), rng)
        stack = drawn.reshape(count, *shape, *lattice.element_shape)
        return stack if dtype is None else FRACTIONS.convert(stack, np.dtype(dtype))

    @cached_property
    def _domain(self) -> tuple[Shape, list[Any]]:
        """A shape of patterns that it takes, small if it can be, and the dtypes that it takes."""
        own = [self.memory.rule_.data.shape] if self._is_fitted else []
        connections = getattr(self.memory, "topology", None)
        own += [(len(connections.rows.indptr) - 1,)] if isinstance(connections, Adjacency) else []
        # Two-valued patterns tie, and rounding may then decide; they are the last resort.
        fractions: list[list[Any]] = [[np.float64, np.uint8], [bool]]
        choices = fractions if self.memory.holds_fractions else [[None]]

        for shape in own if self.is_of_weights else [_SMALL_IMAGE, *own]:
            for dtypes in choices:
                trials = itertools.product(dtypes, (2, _MOST_NEEDED))
                if any(self._error(shape, dtype, count) is None for dtype, count in trials):
                    return shape, dtypes
        return _SMALL_IMAGE, choices[0]

    def _error(self, shape: Shape, dtype: Any, count: int) -> Exception | None:
        """Return what goes wrong when it stores such patterns and recalls them, if anything."""
        X = self._draw(shape, dtype, count, np.random.default_rng(0))
        return _raised(lambda: self.fit(X).recall(X))

    @cached_property
    def fewest(self) -> int:
        """How many patterns it needs: it may refuse fewer with a `ValueError`, as PCA does."""
        shape, (dtype, *_) = self._domain
        for count in range(1, 1 + _MOST_NEEDED):
            if not isinstance(self._error(shape, dtype, count), ValueError):
                return count
        return 1

    def case(self, names: Sequence[str], choose: Choose) -> dict[str, Array]:
        """Draw a value for each variable of a law, in general position, so that none tie.

        They are `X`, patterns; `Y`, a target for each; `cues` and `others`, batches of cues; and
        `known`, a mask for each cue.
        """
        (shape, dtypes), rng = self._domain, np.random.default_rng(choose(2**32))
        count, dtype = self.fewest + 1 + int(rng.integers(_MOST_EXTRA)), one_of(choose, dtypes)
        known = rng.random((count, *shape)) < 0.7
        known.reshape(count, -1)[:, 0] = True
        drawn = {name: self._draw(shape, dtype, count, rng) for name in names}
        return drawn | ({"known": known} if "known" in names else {})

    def case_with_ties(self, names: Sequence[str], choose: Choose) -> dict[str, Array]:
        """Draw such a case, but half the time with bounds, ties and rows that are alike.

        A memory may refuse to store such patterns, and then gets those in general position.
        """
        case = self.case(names, choose)
        if not choose(2):
            return case
        lattice, (shape, _), tied = self.memory.lattice, self._domain, dict(case)
        chance = random.Random(choose(2**32)).randrange
        for name in (name for name in names if name != "known"):
            rows = drawing.tied_rows(chance, lattice, len(case[name]), *shape)
            # Levels that are all 0 would be read as booleans.
            rows[0][(0,) * len(shape)] = lattice.top
            tied[name] = lattice.encoding.convert(rows, case[name].dtype)
        errors = (
            _raised(partial(self.fit, tied["X"], targets))
            for targets in self.with_and_without(tied.get("Y", tied["X"]))
        )
        return case if any(isinstance(error, ValueError) for error in errors) else tied
