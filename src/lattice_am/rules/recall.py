"""The path from cue to result, which every memory takes: read, start, step, finish, write."""

import operator
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lattice_am.arrays import Array, DType, Mask
from lattice_am.errors import ConvergenceError, RecallWarning
from lattice_am.io.resources import require_memory
from lattice_am.kernels import progress
from lattice_am.rules.base import Rule, Trace
from lattice_am.rules.batch import Batch


class Start(NamedTuple):
    """Where the recall of some cues begins.

    Attributes:
        rule: The rule for these cues.
        states: Their first states, one to a row.
        known: True where each is known, or `None` if all is.
        dtype: The dtype of their elements.
    """

    rule: Rule
    states: Array
    known: Mask | None
    dtype: DType


def start(rule: Rule, cues: Array, known: Mask | None, steps: int | None = None) -> Start:
    """Turn a stack of elements into first states."""
    if steps is not None and operator.index(steps) < 0:
        raise ValueError(f"steps must be 0 or more, or None; got {steps}")
    if steps not in (None, 1) and not rule.has_feedback:
        raise ValueError(f"a heteroassociative memory takes one step, not {steps}")
    rule = rule.for_cues(cues, steps)
    known = None if known is None else rule.rows(known)
    return Start(rule, rule.start(rule.rows(cues), known), known, cues.dtype)


def answer(
    rule: Rule, given: Any, known: Any, steps: int | None, move: Callable[[Start], Array]
) -> Any:
    """Read cues, let `move` take their first states to their last, and write those as results."""

    def results(cues: Array, known: Mask | None) -> Array:
        first = start(rule, cues, known, steps)
        return _finish(first.rule, move(first), cues)

    batch = Batch(rule.data, given, known)
    return batch.write(batch.map(results, rule.data.target_encoding.concatenate, rule.cues_at_once))


def _finish(rule: Rule, states: Array, cues: Array) -> Array:
    """Return last states as results that share no memory with the cues or the patterns."""
    results, not_ours = rule.finish(states, cues.dtype), (cues, *rule.data.arrays.values())
    is_shared = any(np.may_share_memory(results, array) for array in not_ours)
    return results.copy() if is_shared else results


def recall(rule: Rule, given: Any, known: Any, steps: int | None, cap: bool) -> Any:
    """Return where the recall of each cue ends."""
    doubts: list[str] = []
    counts: list[int] = []

    def move(first: Start) -> Array:
        rule, (limit, must_settle) = first.rule, _limit(first.rule, steps)
        if limit == 1:
            states = rule.step(first.states, first.known)
        else:
            states = _run(first, limit + must_settle, must_settle, lambda _: None)
        if len(states) != len(first.states):
            raise ValueError(f"a step gave {len(states)} rows for {len(first.states)} cues")
        doubts.extend(rule.doubts(states))
        counts.append(len(states))
        return rule.cap(first.states, states) if cap else states

    results = answer(rule, given, known, steps, move)
    for reason in dict.fromkeys(doubts):
        share = f" ({doubts.count(reason)} of {sum(counts)} cues)" * (sum(counts) > 1)
        warnings.warn(reason + share, RecallWarning, stacklevel=3)
    return results


def trace(rule: Rule, given: Any, known: Any, steps: int | None, cap: bool) -> Trace:
    """Return every state of the recall of one cue."""
    if (batch := Batch(rule.data, given, known)).is_stack:
        raise ValueError("trace follows one cue; call it for each cue of a batch")
    cue = batch.groups[0].cues
    rule, states, known, _ = first = start(rule, cue, batch.known, steps)
    if not rule.has_feedback:
        result = batch.write(_finish(rule, rule.step(states, known), cue))
        return Trace([batch.write_cue(cue.copy()), result], converged=True)
    course, (limit, must_settle) = [states.copy()], _limit(rule, steps)

    def keep(following: Array) -> None:
        if len(course).bit_count() == 1:
            # The trace has doubled; there must be room for it to do so again.
            require_memory(len(course) * following.nbytes, "the trace", "pass steps=, or recall")
        course.append(rule.cap(states, following) if cap else following)

    # One step more than was asked for shows whether recall had converged.
    is_sure = rule.is_idempotent and limit == 1
    _run(first, limit if is_sure else limit + 1, must_settle, keep)
    shown = course[: limit + 1]
    found = rule.trace(shown, cue.dtype, len(shown) == len(course))
    for number, state in enumerate(found.states):
        is_result = number == found.steps or rule.data.targets is None
        found.states[number] = (batch.write if is_result else batch.write_cue)(state[None])
    return found


def _limit(rule: Rule, steps: int | None) -> tuple[int, bool]:
    """Return the most steps to take, and whether they must reach a fixed point."""
    must_settle = steps is None and rule.iterates and rule.has_feedback
    if steps is None:
        steps = rule.step_limit if must_settle else 1
    return min(steps, 1) if rule.is_idempotent else steps, must_settle


def _run(first: Start, limit: int, must_settle: bool, watch: Callable[[Array], object]) -> Array:
    rule = first.rule
    with progress.task("recalling", None) as advance:
        states, is_still = iterate(
            rule, first.states, first.known, limit, lambda s: (advance(1), watch(s))
        )
    if must_settle and limit > rule.step_limit and not is_still:
        raise ConvergenceError(
            f"recall reached no fixed point in {rule.step_limit} steps; pass steps= to stop earlier"
        )
    return states


def iterate(
    rule: Rule, states: Array, known: Mask | None, limit: int, watch: Callable[[Array], object]
) -> tuple[Array, bool]:
    """Step each state until it is still, at most `limit` times, and tell whether all now are."""
    results, moving, previous = np.empty_like(states), np.arange(len(states)), None
    for _ in range(limit):
        # A step may work in place, and the states are still needed to see what it changed.
        if previous is None:
            following = rule.step(states.copy(), known)
        else:
            following = rule.advance(states, previous)
        if not (changed := rule.changed(states, following)).all():
            if len(moving) == len(results) and not changed.any():
                return states, True
            results[moving[~changed]] = states[~changed]
            moving, states, following = moving[changed], states[changed], following[changed]
        if not len(moving):
            return results, True
        previous, states = states, following
        watch(states)
    results[moving] = states
    return results, False
