"""Which fixed point is nearest a cue, for each kind of noise."""

from typing import Literal, TypeAlias, get_args

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.kernels import progress
from lattice_am.memories.restoration.antichain import MOST_EXACT, keep_most
from lattice_am.memories.restoration.combination import Combinations
from lattice_am.memories.restoration.fixed_points import FixedPoints
from lattice_am.memories.restoration.heights import is_finite
from lattice_am.memories.restoration.projection import project
from lattice_am.memories.restoration.regression import regress

Noise: TypeAlias = Literal["auto", "impulse", "dense"]
NOISES: tuple[Noise, ...] = get_args(Noise)

# However a share f ≤ 0.99 of the elements is chosen from under Gaussian noise, their mean absolute
# error is at least this, times f, times that of the others.
_THINNEST_LAYER = 1 / 4
# On fewer elements chance passes the tests for dense noise. A cue is then a combination if no fixed
# point keeps more of it, and otherwise it is projected, which does no harm.
_LEAST_FOR_STATISTICS = 128
# A cell's variance passes that of its noise by this factor by chance.
_CHANCE = 1.25


def restore_rows(space: FixedPoints, cues: Array, known: Mask | None, noise: Noise) -> Array:
    """Restore each row of codes by itself, so that a batch gives what its cues would alone."""
    results = np.empty_like(cues)
    masks = np.ones(cues.shape[:2], bool) if known is None else known
    with progress.task("restoring", len(cues)) as advance:
        for out, cue, mask in zip(results, cues, masks, strict=True):
            out[...] = _restore(space, cue, mask, noise)
            advance(1)
    return results


def _restore(space: FixedPoints, cue: Array, known: Mask, noise: Noise) -> Array:
    """Return the fixed point nearest one cue, whose unknown elements are at the bottom."""
    lattice, patterns = space.lattice, space.patterns
    covering = patterns[lattice.leq(cue, patterns).all(axis=1)]
    if (lattice.equal(cue, covering) | ~known).all(axis=1).any():
        return lattice.infimum(covering)
    result = _nearest(space, cue, known, noise)
    if noise != "auto" or not len(covering):
        return result
    # A darkened copy keeps some of its pattern, where a darker fixed point with noise keeps none.
    is_least, is_greatest = _extremes(space, cue, known)
    is_inner = known & ~is_least & ~is_greatest
    untouched = lattice.equal(cue, covering) & (is_inner if is_inner.any() else ~is_least)
    if untouched.sum(axis=1).max() >= known.sum() // 100 and not lattice.leq(cue, result).all():
        result = space.least_above(lattice.join(result, cue))
    return lattice.meet(result, lattice.infimum(covering))


def _nearest(space: FixedPoints, cue: Array, known: Mask, noise: Noise) -> Array:
    """Try the explanations of a cue in turn: no damage, salt and pepper, a shortcut, the rest."""
    if (is_kept := space.keeps(cue, known)) and known.all():
        return cue
    lattice, combinations = space.lattice, Combinations(space, cue, known)
    extremes = _extremes(space, cue, known)
    inner = known & ~extremes[0] & ~extremes[1]
    simple = combinations.most_equal(inner if inner.sum() > space.PROBES / 4 else known)
    differs, possible = known & ~lattice.equal(simple, cue), known & lattice.leq(space.least, cue)
    if is_kept or not differs.any():
        return _complete(space, cue, known, simple)
    is_explained = not (differs & inner).any()
    is_sound = is_explained or space.keeps(cue, inner)
    if noise == "impulse" and space.is_transitive and len(cue) <= MOST_EXACT:
        # White is a fixed point, and would explain any salt.
        is_salt = lattice.equal(cue, space.top) & ~lattice.equal(cue, space.patterns).any(axis=0)
        return _complete(space, cue, keep_most(space, cue, possible & ~is_salt), simple)
    if not is_finite(space.heights.of(cue[[at.argmax() for at in extremes]])).all():
        finite = known & is_finite(space.heights.of(cue))
        return _nearest(space, cue, finite, noise) if finite.any() else simple
    if noise == "dense":
        return project(space, _filled(space, cue, known, simple))

    # Sound elements refute no right value, so among them few conflicts are enough.
    share = 1 / 4 if not is_sound else 0 if space.is_full else 1 / 32
    for count in space.PROBES // 4, combinations.neighbours:
        is_wrong = ~possible | space.refuted(cue, space.neighbours(inner, count))
        pepper, salt = (_flood(at & differs, is_wrong, share) for at in extremes)
        if not (differs & ~inner & ~salt & ~pepper).any():
            break
    unflooded, flooded = known & ~salt & ~pepper, np.count_nonzero(salt | pepper)
    is_short = noise == "auto" and known.sum() < _LEAST_FOR_STATISTICS
    # In a short cue, faint noise may spoil only the two extremes.
    if is_sound and inner.any() and flooded > (2 if is_short else 0):
        # Weak weights may refute the salt and not the pepper, which is then told by chance alone.
        is_at_ends = is_explained and space.are_ends(cue[differs])
        if is_at_ends and not is_short and combinations.errs_at_random(simple, unflooded):
            return simple
        return _complete(space, cue, inner, simple, unflooded)
    if combinations.leaves_impulses(simple, unflooded):
        return simple
    if is_short:
        most = keep_most(space, cue, possible & unflooded).sum()
        is_simple = (known & ~differs).sum() >= max(most, known.sum() / 2)
        return simple if is_simple else project(space, _filled(space, cue, known, simple))
    # A cover, or salt that is not the brightest, is one common value in conflict with the rest.
    if 32 * (cover := inner & lattice.equal(cue, combinations.commonest())).sum() > known.sum():
        rest = unflooded & ~cover
        is_wrong = space.refuted(cue, space.neighbours(rest, combinations.neighbours))
        if np.array_equal(_flood(cover, is_wrong, 1 / 4), cover) and space.keeps(cue, rest):
            return _complete(space, cue, rest, simple)
    if noise == "impulse":
        return _complete(space, cue, keep_most(space, cue, possible & unflooded), simple)
    nearest = combinations.nearest()
    if inner.any() and combinations.leaves_noise(nearest, known):
        return nearest

    kept, errors = _undamaged(space, cue, unflooded, inner, simple)
    if errors is None:
        return _complete(space, cue, kept, simple)
    # Clipped elements err at most twice as much as others. Many that err more, and more than a
    # Gaussian's tail, are salt, pepper or a cover, which only hide the pattern.
    flood, others = errors[salt | pepper], errors[unflooded]
    is_heavy = flooded > space.PROBES / 4 and np.square(flood).sum() > np.square(others).sum() / 10
    if is_heavy and flood.mean() > 2.5 * others.mean():
        return _nearest(space, cue, unflooded, noise)
    return _smooth(space, cue, known, kept, nearest)


def _undamaged(
    space: FixedPoints, cue: Array, among: Mask, inner: Mask, simple: Array
) -> tuple[Mask, Array | None]:
    """Return elements without a conflict; if the noise is dense, with the errors of their fit."""
    # Where the best choice can be found exactly, a sample shows dense noise soonest.
    sampled = np.bincount(space.sample(among, MOST_EXACT), minlength=len(cue)) > 0
    has_sample = space.is_transitive and (sampled != among).any()
    for judged in (sampled, among) if has_sample else (among,):
        kept = keep_most(space, cue, judged & space.lattice.leq(space.least, cue))
        if not np.array_equal(kept, judged):
            heights = space.heights.of(cue)
            errors = np.abs(heights - regress(space, heights, kept, space.heights.of(simple))[0])
            layer = _THINNEST_LAYER * kept.sum() / judged.sum()
            # Clipping leaves the extremes exact under dense noise too.
            telling = kept & inner if inner.any() else kept
            if not telling.any() or errors[telling].mean() > layer * errors[judged & ~kept].mean():
                return kept, errors
    return kept, None


def _extremes(space: FixedPoints, cue: Array, known: Mask) -> tuple[Mask, Mask]:
    """Mark where the cue has its least value, and where its greatest."""
    lattice, values = space.lattice, cue if known.all() else cue[known]
    least, greatest = lattice.infimum(values), lattice.supremum(values)
    return known & lattice.equal(cue, least), known & lattice.equal(cue, greatest)


def _flood(places: Mask, is_wrong: Mask, share: float) -> Mask:
    """Distrust a value where it is wrong, and everywhere if that is over a share of its places."""
    wrong = places & is_wrong
    return places if np.count_nonzero(wrong) > share * np.count_nonzero(places) else wrong


def _complete(
    space: FixedPoints, cue: Array, kept: Mask, simple: Array, trusted: Mask | None = None
) -> Array:
    """Return a fixed point that equals the cue where it is kept: `simple`, if that does.

    More elements may be trusted. Those keep their values as far as the others allow.
    """
    if kept.all():
        return cue
    trusted = kept if trusted is None else trusted
    if (space.lattice.equal(simple, cue) | ~trusted).all():
        return simple
    return space.extend(cue, kept, space.heights.codes(_filled(space, cue, trusted, simple)))


def _filled(space: FixedPoints, cue: Array, kept: Mask, simple: Array) -> Array:
    """Return the cue's heights where they are kept, and estimates elsewhere."""
    heights, guess = space.heights.of(cue), space.heights.of(simple)
    if kept.all():
        return heights
    # Some kept elements set bounds, and the others show where between them the pattern lies.
    group, others = space.neighbours(kept, 2 * MOST_EXACT)[::2], kept.copy()
    others[group] = False
    bounds = map(space.heights.of, space.bounds(cue, group))
    estimate = regress(space, heights, others, guess, *bounds)[0]
    return np.where(kept, heights, np.where(is_finite(guess), estimate, guess))


def _smooth(space: FixedPoints, cue: Array, known: Mask, kept: Mask, simple: Array) -> Array:
    """Project the cue, after moving it to its regression as far as its noise can account for."""
    heights = _filled(space, cue, known, simple)
    elements, guess = np.flatnonzero(known), space.heights.of(simple)
    estimate, variances = regress(space, heights, known, guess)
    group = space.neighbours(kept, 2 * MOST_EXACT)[::2]
    share = _CHANCE * space.noise_share(cue, group, elements, estimate[elements])
    noise = np.minimum(variances, share * np.square(heights - estimate)[known].mean())
    # The extremes may have been clipped, so they go to about the mean of the tail beyond them.
    for side, extreme in (-1, heights[known].min()), (1, heights[known].max()):
        room = np.maximum(0, side * (extreme - estimate))
        beyond = (np.sqrt(room * room + 8 / np.pi * noise) - room) / 2
        heights = heights + side * beyond * (known & (heights == extreme))
    estimate, variances = regress(space, heights, known, guess)
    residuals = np.where(known, heights - estimate, 0)
    level = share * np.square(residuals[known]).mean()
    # Wiener's factor, squared, since the projection removes noise too, but puts no detail back.
    moves = residuals * np.square(level / np.maximum(variances, level or 1.0))
    found = project(space, heights - moves, np.square(moves).sum())
    return min(found, simple, key=lambda z: np.square(space.heights.of(z) - heights + moves).sum())
