"""The theorems that a memory may list in `claims`.

Four suit any memory. The rest are about the similarity, Hopfield, subspace, kernel and median ones.
"""

from typing import Any

import numpy as np

from lattice_am.algebra.axioms import Comparison, Proposition, law
from lattice_am.arrays import TOLERANCE, Array
from lattice_am.encoding import FRACTIONS
from lattice_am.laws.contract.subject import Subject
from lattice_am.registry import normalise

CLAIMS: list[Proposition] = []
_NORMS = {"l1": 1, "l2": 2, "chebyshev": np.inf, "hamming": 0}
_JUST_UNDER = 0.999


@law(CLAIMS, "perfect storage", "every stored pattern is a fixed point")
def _perfect_storage(s: Subject, X: Array) -> bool:
    return s.same(s.fit(X).recall(X), X)


@law(CLAIMS, "perfect recall", "every stored pattern gives its target")
def _perfect_recall(s: Subject, X: Array, Y: Array) -> bool:
    return s.same(s.fit(X, Y).recall(X), Y)


@law(CLAIMS, "idempotence", "recalling a result changes nothing")
def _idempotence(s: Subject, X: Array, cues: Array) -> bool:
    memory = s.fit(X)
    once = memory.recall(FRACTIONS.as_floats(cues) if memory.holds_fractions else cues)
    return s.same(memory.recall(once), once)


@law(CLAIMS, "monotone recall", "a greater cue gives a greater result")
def _monotone(s: Subject, X: Array, cues: Array, others: Array) -> bool:
    memory, lattice = s.fit(X), s.memory.lattice
    return bool(
        Comparison(lattice).leq(*map(memory.recall, (cues, lattice.join(cues, others)))).all()
    )


def _flat(*stacks: Array) -> list[Array]:
    return [FRACTIONS.as_floats(stack).reshape(len(stack), -1) for stack in stacks]


def _best_and_lead(scores: Array) -> tuple[int, float]:
    second, first = np.sort(scores)[-2:]
    return int(scores.argmax()), float(first - second)


def _never_rises(energies: Any) -> bool:
    return bool((np.diff(energies) <= TOLERANCE).all())


@law(CLAIMS, "best score", "the result is the target of the best pattern, or the join of such")
def _best_score(s: Subject, X: Array, Y: Array, cues: Array) -> bool:
    memory, Y = s.fit(X, Y), FRACTIONS.as_floats(Y)
    kept = slice(None if memory.parts()[1] == "join" else 1)
    best = [Y[row == row.max()][kept].max(axis=0) for row in memory.scores(cues)]
    return s.same(FRACTIONS.as_floats(memory.recall(cues)), best)


@law(CLAIMS, "half the gap", "a cue within half the gap to the next pattern returns its own")
def _half_the_gap(s: Subject, X: Array, cues: Array) -> bool:
    X, cues = _flat(X, cues)
    memory, x = s.fit(X), X[-1]
    order = _NORMS[memory.parts()[0]]
    reach = _JUST_UNDER * np.linalg.norm(X[:-1] - x, order, axis=1).min() / 2
    errors = np.vstack([X[:-1], cues]) - x
    if order == 0:
        errors *= (errors != 0).cumsum(axis=1) <= reach
    else:
        errors *= np.minimum(1, reach / np.linalg.norm(errors, order, axis=1, keepdims=True))
    return s.same(memory.recall(x + errors), [x] * len(errors))


@law(CLAIMS, "convex mix", "the result is a mean of the patterns, with weights that follow scores")
def _convex_mix(s: Subject, X: Array, cues: Array) -> bool:
    X, cues = _flat(X, cues)
    # With the rows of the identity as targets, the result is the weights.
    weigher = s.fit(X, np.eye(len(X)), beta=2)
    weights, scores = weigher.recall(cues), weigher.scores(cues)
    best_first = np.argsort(-scores, axis=1, kind="stable")
    follow = _never_rises(np.take_along_axis(weights, best_first, axis=1))
    is_mean = np.allclose(weights.sum(axis=1), 1)
    return follow and is_mean and s.same(s.fit(X, beta=2).recall(cues), weights @ X)


@law(CLAIMS, "exponential approach", "with a lead g, a step lands within (k - 1) exp(-beta g)")
def _exponential_approach(s: Subject, X: Array, cues: Array) -> bool:
    X, cues = _flat(X, cues)
    best, lead = _best_and_lead(s.fit(X).scores(cues[0]))
    return lead < TOLERANCE or all(
        np.abs(s.fit(X, beta=product / lead).recall(cues[0]) - X[best]).max()
        <= (len(X) - 1) * np.exp(-product) + TOLERANCE
        for product in (2, 8)
    )


@law(CLAIMS, "log-sum-exp energy", "|q|^2 / 2 - log(sum exp(beta x.q)) / beta never rises")
def _log_sum_exp_energy(s: Subject, X: Array, cues: Array) -> bool:
    (X, cues), beta = _flat(X, cues), 3.0
    q = np.array(s.fit(X, beta=beta).trace(cues[0], steps=5).states)
    return _never_rises(np.vecdot(q, q) / 2 - np.logaddexp.reduce(beta * q @ X.T, axis=1) / beta)


@law(CLAIMS, "exact retrieval", "with a lead g, a step gives the pattern just when beta g >= 1")
def _exact_retrieval(s: Subject, X: Array, cues: Array) -> bool:
    X, cues = _flat(X, cues)
    best, lead = _best_and_lead(s.fit(X).scores(cues[0]))
    return lead < TOLERANCE or [
        s.same(s.fit(X, beta=product / lead).recall(cues[0]), X[best]) for product in (0.99, 1)
    ] == [False, True]


@law(CLAIMS, "exponential capacity", "if exp(beta) > k - 1, a step gives the one nearest pattern")
def _exponential_capacity(s: Subject, X: Array, cues: Array) -> bool:
    X, cues = (rows > 0.5 for rows in _flat(X, cues))
    memory = s.fit(X, beta=np.log((len(X) - 1) / _JUST_UNDER))
    leads = [_best_and_lead(-(cue != X).sum(axis=1)) for cue in cues]
    return all(
        not lead or s.same(result, X[best])
        for result, (best, lead) in zip(memory.recall(cues), leads, strict=True)
    )


def _on_levels(memory: Any, stack: Array) -> Array:
    top = memory.rule_.code.levels - 1
    return np.asarray(np.rint(FRACTIONS.as_floats(stack) * top) / top)


@law(CLAIMS, "storage of levels", "every pattern, rounded to the levels, is a fixed point")
def _storage_of_levels(s: Subject, X: Array) -> bool:
    rounded = _on_levels(memory := s.fit(X), X)
    return s.same(memory.recall(rounded), rounded)


@law(CLAIMS, "quadratic energy", "-q.Wq / 2 never rises in any plane, and recall ends")
def _quadratic_energy(s: Subject, X: Array, cues: Array) -> bool:
    memory = s.fit(X)
    rule, trace = memory.rule_, memory.trace(_on_levels(memory, cues[0]))
    planes = rule.code.encode(*_flat(np.array(trace.states))).swapaxes(0, 1)
    return trace.converged and all(
        _never_rises(-np.vecdot(q, W.fields(q)).real / 2)
        for q, W in zip(planes, rule.networks, strict=True)
    )


@law(CLAIMS, "cycles of two", "synchronous updates end in a fixed point or in a cycle of two")
def _cycles_of_two(s: Subject, X: Array, cues: Array) -> bool:
    memory, seen = s.fit(X), dict[bytes, int]()
    state = _on_levels(memory, cues[0])
    while state.tobytes() not in seen and len(seen) < memory.rule_.step_limit:
        seen[state.tobytes()] = len(seen)
        state = memory.recall(state, steps=1)
    return len(seen) - seen.get(state.tobytes(), 0) <= 2


@law(CLAIMS, "fixed span", "every linear combination of the patterns in [0, 1] is a fixed point")
def _fixed_span(s: Subject, X: Array, Y: Array) -> bool:
    X, Y = _flat(X, Y)
    combination = (Y[:, 0] - 0.5) @ (X := X / 4 + 0.5) / (2 * len(X)) + 0.8 * X[0]
    return s.same(s.fit(X).recall(combination), combination)


@law(CLAIMS, "orthogonal projection", "the cue less the result is at right angles to each pattern")
def _orthogonal_projection(s: Subject, X: Array, cues: Array) -> bool:
    # Values near one half keep the projection inside [0, 1], where nothing is clipped.
    X, cues = (rows / 8 + 0.4 for rows in _flat(X, cues))
    results = s.fit(X).recall(cues)
    rank = np.linalg.matrix_rank(np.vstack([X, results]), TOLERANCE)
    return bool(rank <= len(X) and np.abs((cues - results) @ X.T).max() <= TOLERANCE)


@law(CLAIMS, "intact kernels", "a cue that is intact at the kernels returns its target exactly")
def _intact_kernels(s: Subject, X: Array, Y: Array, cues: Array) -> bool:
    memory = s.fit(X, Y)
    return np.array_equal(memory.recall(np.where(memory.kernels_, X, cues)), Y)


@law(CLAIMS, "shifted patterns", "if patterns differ by constants, x + e returns x + med(e)")
def _shifted_patterns(s: Subject, X: Array, cues: Array) -> bool:
    X, cues = _flat(X, cues)
    memory = s.fit(family := (X[0] + X[:, :1]) / 4 + 0.25)
    errors = (cues - 0.5) / 2
    is_mid = normalise(memory.aggregate) == "mid"
    centres = np.quantile(errors, [0, 1] if is_mid else [0.5], axis=1).mean(axis=0)
    return s.same(memory.recall(family + errors), family + centres[:, None])
