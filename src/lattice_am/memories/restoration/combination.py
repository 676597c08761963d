"""The shortcut: a few stored patterns, joined and met, and the checks that it must pass.

On a chain, joins and meets of fixed points are fixed points. So ((x^α ∨ x^β) ∧ x^γ) ∨ … is one, in
every algebra and on every topology, and finding it takes no weights.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.kernels import cells
from lattice_am.memories.restoration.fixed_points import FixedPoints

#: Each term is a stored pattern's number, and whether it is joined to those before it, or met.
Terms: TypeAlias = list[tuple[int, bool]]
_OPERATION = {True: np.maximum, False: np.minimum}

# The search reads this many stored values, and so takes no longer than a recall.
_SAMPLED_VALUES = 2**17
# The share of the cue's squared error that the shortcut may risk, and a sample that can show it.
_TOLERATED, _LEAST_SAMPLE = 0.02, 2**11
# Standard errors: to add a term, and to call a misfit certain.
_LIKELY, _CERTAIN = 2.0, 4.0
# The most elements in the smallest cells: more would blur a misfit, and fewer hide it in the noise.
_CELL = 16


class Combinations:
    """Fits combinations to a sample of one cue's known elements, and checks them."""

    def __init__(self, space: FixedPoints, cue: Array, known: Mask) -> None:
        self._space, self._cue = space, cue
        size = max(_LEAST_SAMPLE, _SAMPLED_VALUES // len(space.patterns))
        self._elements = elements = space.sample(known, size)
        self._stored = space.heights.of(space.patterns.take(elements, axis=1))
        self._heights = heights = space.heights.of(cue[elements])
        self._is_inner = (heights.min() < heights) & (heights < heights.max())
        # Each pattern weakens the weights, so more neighbours are needed; small ones afford them.
        affordable = 2**9 * _SAMPLED_VALUES // space.patterns.size
        self.neighbours = max(space.PROBES, 8 * len(space.patterns), affordable)

    def commonest(self) -> Array:
        """Return the value, apart from the extremes, that the most elements of the sample hold."""
        counted = self._is_inner | ~self._is_inner.any()
        _, firsts, counts = np.unique(self._heights[counted], return_index=True, return_counts=True)
        return np.asarray(self._cue[self._elements[counted][firsts[counts.argmax()]]])

    def most_equal(self, trusted: Mask) -> Array:
        """Return the combination that equals the cue at the most trusted elements."""
        counted = trusted[self._elements]
        return self._search(lambda z: (z != self._heights) & counted)

    def nearest(self) -> Array:
        """Return the combination with the least absolute error."""
        cue = np.clip(self._heights, self._stored.min(), self._stored.max())
        return self._search(lambda z: np.abs(z - cue))

    def leaves_impulses(self, pattern: Array, trusted: Mask) -> bool:
        """Tell whether the trusted elements that differ from a pattern are shown to be wrong."""
        space, cue = self._space, self._cue
        agrees = trusted & space.lattice.equal(pattern, cue)
        misfits = np.flatnonzero(trusted & ~agrees)
        likely, peak = self._peak(pattern, trusted)
        if not len(misfits) or likely <= 1 / 2:
            return False
        values, count = space.heights.of(cue[misfits]), np.count_nonzero(trusted)
        errors = values - space.heights.of(pattern[misfits])
        variance = np.square(errors).sum() / count
        # A misfit is wrong if those that agree forbid even a little less of it, since noise could
        # add that little.
        lessened = cue.copy()
        lessened[misfits] = space.heights.codes(values - errors / 8)
        is_wrong = space.refuted(lessened, space.neighbours(agrees, self.neighbours))[misfits]
        # A cover is one value over most of the damage. If some of it is wrong, all of it is.
        is_covered = values == np.median(values[:: 1 + len(values) // _LEAST_SAMPLE])
        is_wrong |= is_covered & (is_covered.mean() > 1 / 2 and is_wrong[is_covered].mean() > 1 / 8)
        doubts = np.bincount(misfits[~is_wrong], errors[~is_wrong], len(cue))[self._elements]
        # Resizing spreads impulses into a faint darkening, which is systematic, so more is allowed.
        # Faint Gaussian noise can have as low a peak. Its wrong fit shows in the doubts' share.
        if peak <= 0.6 and np.square(doubts).mean() > variance / 2:
            return False
        is_gray = self._is_inner.any()
        if is_gray and is_wrong.mean() > 1 / 2 and not self._is_systematic(doubts, 2 * variance):
            return True
        return bool(peak > 1) and self.errs_at_random(pattern, trusted)

    def errs_at_random(self, pattern: Array, trusted: Mask) -> bool:
        """Tell whether the trusted elements that differ from a pattern fall as impulses would.

        That shows them where weak weights forbid little, or a wrong value agrees by chance.
        """
        lattice, cue = self._space.lattice, self._cue
        if not len(misfits := np.flatnonzero(differs := trusted & ~lattice.equal(pattern, cue))):
            return True
        values = self._space.heights.of(cue[misfits])
        # If they all have one value, they cannot show where the pattern has it too.
        can_show = trusted & ~(lattice.equal(pattern, cue[misfits[0]]) & (np.ptp(values) == 0))
        hits = (can_show * (differs - len(misfits) / can_show.sum()))[self._elements]
        are_extreme = not self._is_inner.any() or self._space.are_ends(cue[misfits])
        are_many = len(misfits) > min(2 * self._space.PROBES, trusted.sum() / 32)
        return bool(are_extreme or are_many) and not self._is_systematic(hits, hits.var())

    def leaves_noise(self, pattern: Array, known: Mask) -> bool:
        """Tell whether what a pattern leaves could all be noise, by three tests."""
        space, cue, elements = self._space, self._heights, self._elements
        fit = space.heights.of(pattern[elements])
        # Noise that was clipped on one side has a mean of 0 again if the other is treated alike.
        errors, room = cue - fit, np.minimum(fit - cue.min(), cue.max() - fit)
        beyond = np.sign(errors) * (room + np.abs(errors).mean())
        marks = np.where(np.abs(errors) < room - space.heights.step / 2, errors, beyond)
        for is_at_end in fit <= cue.min(), fit >= cue.max():
            marks[is_at_end] = np.median(errors[is_at_end]) if is_at_end.any() else 0
        # Dense noise has no errors of five deviations. Such detail may be too rare for cells.
        squares, variance = np.square(errors[self._is_inner]), np.square(errors).mean()
        outliers = squares[squares > 25 * variance].sum() / len(errors)
        if outliers >= variance / 10 or self._is_systematic(marks, variance):
            return False
        group = space.neighbours(known, self.neighbours)[::2]
        # Noise that grows with the value, as speckle does, violates a little more when shuffled.
        return space.noise_share(self._cue, group, elements, fit, _CERTAIN) >= 0.9

    def _peak(self, pattern: Array, trusted: Mask) -> Array:
        """Return how many elements equal the pattern, likely and surely, for each one step off.

        Gaussian noise gives 0.5 to 0.6. If it is of s steps it leaves 0.4 / s of the elements
        untouched, and the result is 0 unless far more are. Clipping leaves more too, so the
        extremes count only if there is nothing else.
        """
        counted = trusted[self._elements] & (self._is_inner | ~self._is_inner.any())
        moves = np.abs(self._heights - self._space.heights.of(pattern[self._elements]))[counted]
        step, untouched = moves[moves > 0].min(initial=np.inf), np.sum(moves == 0)
        deviation = np.sqrt(np.square(moves).sum() / max(1, len(moves)))
        if untouched <= len(moves) * min(1 / 2, step / (deviation or 1)):
            return np.zeros(2)
        nudged = max(1, np.sum(moves < 1.5 * step) - untouched)
        return np.asarray((untouched - np.array([_LIKELY, _CERTAIN]) * np.sqrt(untouched)) / nudged)

    def _is_systematic(self, errors: Array, variance: float) -> bool:
        """Tell whether errors, which noise would leave uncorrelated, agree within cells."""
        if np.square(errors).mean() <= _TOLERATED * variance:
            return False
        marks = np.append(errors, 0)[cells.similar(self._stored.T, _CELL, np.random.default_rng(0))]
        size, sums = marks.shape[1], np.array([marks, marks**2, np.square(marks**2)]).sum(axis=2)
        while sums.size:
            total, squares, fourths = sums
            # Over pairs of different elements of a cell: Σ m_i m_j, and its variance for noise.
            agreement, spread = (total**2 - squares).sum(), 2 * (squares**2 - fourths).sum()
            least = _TOLERATED * variance * marks.size * (size - 1)
            if agreement > max(least, _CERTAIN * np.sqrt(abs(spread))):
                return True
            size, sums = 2 * size, sums[:, :-1:2] + sums[:, 1::2]
        return False

    def _search(self, loss: Callable[[Array], Array]) -> Array:
        """Keep exchanging a term to lower the loss, or adding one that lowers it significantly."""
        stored, lattice, patterns = self._stored, self._space.lattice, self._space.patterns

        def with_best(terms: Terms, place: int, is_joined: bool) -> tuple[Terms, Array]:
            before, after = terms[:place], terms[place + 1 :]
            each = _OPERATION[is_joined](_evaluate(stored, before, np.array(-np.inf)), stored)
            losses = loss(_evaluate(stored, after, each))
            best = int(losses.sum(axis=1).argmin())
            return [*before, (best, is_joined), *after], losses[best].astype(np.float64)

        better = [with_best([], 0, is_joined=True)]
        while better:
            terms, errors = min(better, key=lambda found: found[1].sum())
            count, total = len(terms), errors.sum()
            exchanged = (with_best(terms, i, terms[i][1]) for i in range(count) if count > 1)
            better = [found for found in exchanged if found[1].sum() < total]
            for found in (with_best(terms, count, is_joined) for is_joined in _OPERATION if total):
                gains = errors - found[1]
                if gains.sum() > min(_LIKELY * np.sqrt(np.square(gains).sum()), total / 2):
                    better.append(found)
        result: Array = patterns[terms[0][0]]
        for number, is_joined in terms[1:]:
            result = (lattice.join if is_joined else lattice.meet)(result, patterns[number])
        return result


def _evaluate(stored: Array, terms: Terms, start: Array) -> Array:
    for number, is_joined in terms:
        start = _OPERATION[is_joined](start, stored[number])
    return start
