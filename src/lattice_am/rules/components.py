"""A rule over tuples or intervals, as one rule for each component, at that component's speed."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np

from lattice_am.algebra.compound import factors_of, has_intervals
from lattice_am.arrays import Array, DType, Mask
from lattice_am.lattice.base import Opposite
from lattice_am.lattice.compound import apart, stacked
from lattice_am.rules.algebraic import AlgebraicRule
from lattice_am.rules.base import Rule
from lattice_am.rules.patterns import LITERAL, TrainingSet


def _packed(states: Iterable[Array]) -> Array:
    """Return a record for each cue, with a field for each component in its own codes."""
    parts = list(states)
    fields = [(f"f{n}", part.dtype, part.shape[1:]) for n, part in enumerate(parts)]
    records = np.empty(len(parts[0]), np.dtype(fields, align=True))
    for (name, *_), part in zip(fields, parts, strict=True):
        records[name] = part
    return records


class ComponentsRule(Rule):
    """Runs the rules of the components side by side.

    A residual of intervals is lowered at its start to that of its end. For implicative learning
    that is the same as to let the starts store the ends too.

    Args:
        learn: Gives the rule of a training set, whether of tuples or of one component.
    """

    def __init__(self, data: TrainingSet, learn: Callable[[TrainingSet], AlgebraicRule]) -> None:
        super().__init__(data)
        self._learn, self._has_intervals = learn, has_intervals(data.algebra)
        self._start = int(isinstance(data.lattice, Opposite))
        sides = ("patterns", "targets")
        given = {k: apart(array) for k, array in data.arrays.items() if k in sides}
        self._parts = parts = list[AlgebraicRule]()
        for n, factor in enumerate(factors_of(data.algebra)):
            own = slice(2) if self._has_intervals and n == self._start else slice(n, n + 1)
            arrays = {k: a[own].reshape(-1, *a.shape[2:]) for k, a in given.items()}
            arrays[LITERAL] = np.array(True)
            parts.append(learn(TrainingSet(factor.lattice, arrays, algebra=factor)))
        self.is_idempotent = all(part.is_idempotent for part in parts)
        self.iterates = not self.is_idempotent and all(p.iterates or p.is_idempotent for p in parts)
        self.pairs_cues = parts[0].pairs_cues

    @cached_property
    def whole(self) -> AlgebraicRule:
        """The same rule on whole tuples, which is slower, but can show its weights."""
        return self._learn(self.data)

    def _each(self, *records: Array) -> Iterator[tuple[Any, ...]]:
        for n, part in enumerate(self._parts):
            yield part, *(np.ascontiguousarray(states[f"f{n}"]) for states in records)

    def _split(self, cues: Array) -> Iterator[tuple[AlgebraicRule, Array]]:
        for part, own in zip(self._parts, apart(cues), strict=True):
            yield part, part.data.lattice.encoding.read(own)

    def for_cues(self, cues: Array, steps: int | None) -> Self:
        rule = copy.copy(self)
        rule._parts = [part.for_cues(own, steps) for part, own in self._split(cues)]
        return rule

    def rows(self, stack: Array) -> Array:
        return stack

    def start(self, cues: Array, known: Mask | None) -> Array:
        return _packed(
            part.start(part.rows(own), None if known is None else part.rows(known))
            for part, own in self._split(cues)
        )

    def step(self, states: Array, known: Mask | None) -> Array:
        return _packed(part.step(own, None) for part, own in self._each(states))

    def advance(self, states: Array, previous: Array) -> Array:
        return _packed(
            part.advance(own, before) if part.changed(before, own).any() else own
            for part, own, before in self._each(states, previous)
        )

    def changed(self, before: Array, after: Array) -> Mask:
        each = [part.changed(*pair) for part, *pair in self._each(before, after)]
        return np.asarray(np.any(each, axis=0))

    def cap(self, starts: Array, states: Array) -> Array:
        return _packed(part.cap(*pair) for part, *pair in self._each(starts, states))

    def finish(self, states: Array, cue: DType) -> Array:
        dtype = self.result_dtype(cue)
        results = [part.unrows(part.engine.decode(own, dtype)) for part, own in self._each(states)]
        lattices = [part.data.lattice for part in self._parts]
        if self._has_intervals:
            # The two ends round apart, and must not cross.
            results[self._start] = lattices[0].meet(*map(lattices[0].encoding.read, results))
        return stacked(lattices, results, dtype)

    @property
    def step_limit(self) -> int:
        return max(part.step_limit for part in self._parts)

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self._parts)

    @property
    def reads_patterns(self) -> bool:
        return any(part.reads_patterns for part in self._parts)
