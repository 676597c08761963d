"""The contract: what every memory must do, whatever its rule. These laws run the memory."""

import copy
import tempfile
import uuid
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lattice_am.algebra.axioms import Proposition, law
from lattice_am.arrays import Array
from lattice_am.errors import RecallWarning
from lattice_am.laws.contract.claims import CLAIMS
from lattice_am.laws.contract.subject import Subject
from lattice_am.laws.drawing import cannot_draw
from lattice_am.laws.law import Law, drawn
from lattice_am.memories import MEMORIES, Memory, load
from lattice_am.memories.saving import holds_code

CONTRACT: list[Proposition] = []


def _needs_patterns(s: Subject) -> str | None:
    return "it is made from weights" if s.is_of_weights else None


@law(CONTRACT, "batches", "a batch gives what its cues give one by one, in a pattern's shape")
def _batches(s: Subject, X: Array, Y: Array, cues: Array, known: Array) -> bool:
    def agrees(memory: Memory) -> bool:
        whole, masked = memory.recall(cues), memory.recall(cues, known=known)
        each = [memory.recall(cue, known=mask) for cue, mask in zip(cues, known, strict=True)]
        has_shape = s.is_of_weights or whole.shape == cues.shape
        return has_shape and s.same(whole, [*map(memory.recall, cues)]) and s.same(masked, each)

    return all(agrees(s.fit(X, targets)) for targets in s.with_and_without(Y))


@law(
    CONTRACT,
    "partial_fit",
    "storing patterns in two parts gives what one fit does",
    _needs_patterns,
)
def _partial_fit(s: Subject, X: Array, Y: Array, cues: Array) -> bool:
    first = s.fewest

    def agrees(Y: Array | None) -> bool:
        memory = s.fit(X[:first], None if Y is None else Y[:first])
        # What a first recall leaves behind must not outlast the patterns that it came from.
        memory.recall(cues)
        memory.partial_fit(list(X[first:]), None if Y is None else list(Y[first:]))
        return s.same(memory.recall(cues), s.fit(X, Y).recall(cues))

    return all(map(agrees, s.with_and_without(Y)))


@law(CONTRACT, "unknown elements", "the values where a cue is not known have no effect")
def _unknown_elements(s: Subject, X: Array, cues: Array, others: Array, known: Array) -> bool:
    memory, changed = s.fit(X), s.memory.lattice.encoding.where(known, cues, others)
    return s.same(memory.recall(cues, known=known), memory.recall(changed, known=known))


@law(CONTRACT, "inputs untouched", "fit and recall change neither their arguments nor the memory")
def _inputs_untouched(s: Subject, X: Array, cues: Array) -> bool:
    given = X.copy(), cues.copy()
    memory = s.fit(given[0])
    first = np.copy(result := memory.recall(given[1]))
    is_intact = np.array_equal(given[0], X) and np.array_equal(given[1], cues)
    for array in (*given, result):
        array[...] = array[::-1].copy()
    return is_intact and np.array_equal(memory.recall(cues), first)


@law(CONTRACT, "trace", "a trace ends where recall does")
def _trace(s: Subject, X: Array, Y: Array, cues: Array) -> bool:
    memories = (s.fit(X, targets) for targets in s.with_and_without(Y))
    return all(s.same(m.trace(cues[0]).states[-1], m.recall(cues[0])) for m in memories)


@law(CONTRACT, "targets", "targets are refused, or results rest on them", _needs_patterns)
def _targets(s: Subject, X: Array, Y: Array) -> bool:
    if not s.memory.takes_targets:
        try:
            s.fit(X, Y)
        except ValueError:
            return True
        return False
    ends = [np.broadcast_to(end, Y.shape) for end in s.memory.lattice.bounds(Y.dtype)]
    low, high = (s.fit(X, end).recall(X) for end in ends)
    return s.fit(X, Y).recall(X).shape == Y.shape and not np.array_equal(low, high)


@law(CONTRACT, "saving", "a saved or copied memory is of the same class, and recalls the same bits")
def _saving(s: Subject, X: Array, Y: Array, cues: Array) -> bool:
    return all(_is_saved_whole(s.fit(X, targets), cues) for targets in s.with_and_without(Y))


def _is_saved_whole(memory: Memory, cues: Array) -> bool:
    functions = {name: value for name, value in memory.get_params().items() if holds_code(value)}
    with tempfile.TemporaryDirectory() as folder:
        memory.save(path := Path(folder, "memory.npz"))
        # The class need not be registered to be checked.
        MEMORIES.items[name := uuid.uuid4().hex] = partial(memory.__class__)
        try:
            copies = load(path, algebra=memory.get_algebra(), **functions), copy.deepcopy(memory)
        finally:
            del MEMORIES.items[name]
    expected = memory.recall(cues)
    return all(type(m) is type(memory) and np.array_equal(m.recall(cues), expected) for m in copies)


def contract(memory: Memory) -> Iterator[Law]:
    """Yield the contract of a memory, and then the theorems that it claims."""
    if isinstance(memory.claims, str):
        raise TypeError(f"claims must be a tuple, such as {(memory.claims,)}")
    claims = {claim.name: claim for claim in CLAIMS}
    if unknown := set(memory.claims) - claims.keys():
        raise ValueError(f"no theorem is named {min(unknown)!r}; claim any of {', '.join(claims)}")
    subject, reason = Subject(memory), cannot_draw(memory.lattice)
    for rule in (*CONTRACT, *map(claims.__getitem__, dict.fromkeys(memory.claims))):
        # The contract admits ties. A theorem may not, and so its counterexample is not rounded.
        draw = subject.case_with_ties if rule in CONTRACT else subject.case
        own = drawn(replace(rule, holds=partial(_quietly, rule)), subject, draw, rounds=False)
        yield replace(own, inapplicable=own.inapplicable or reason)


def _quietly(rule: Proposition, subject: Subject, /, **case: Any) -> Any:
    with warnings.catch_warnings(action="ignore", category=RecallWarning):
        return rule.holds(subject, **case)
