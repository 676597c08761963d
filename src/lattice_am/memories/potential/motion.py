"""Following a cue that was shifted, turned or zoomed.

Thumbnails of the cue under a grid of motions are correlated with those of all the patterns. The
best patterns are laid on the cue ever more finely, and the few that are left are then chosen among,
and tested, as if they had been stored that way.
"""

import cmath
import itertools
import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lattice_am.arrays import Array, Shape
from lattice_am.encoding import FRACTIONS, Encoding
from lattice_am.kernels.motion import align, inside, moved
from lattice_am.memories.potential.choice import Choice, choose, nearest
from lattice_am.memories.potential.confidence import FEWEST, MARGIN, SURE, Evidence, flattery
from lattice_am.memories.potential.levels import Cues, Distance, Levels, parts

_SHIFTS, _DEGREES, _ZOOMS = (-0.1, -0.05, 0, 0.05, 0.1), (-14, -7, 0, 7, 14), (0.87, 1, 1.15)
# The most pixels on a side of a thumbnail, and of the images that are tested.
_SMALL, _TESTED = 16, 128
# The sides at which the few best patterns are aligned, once the many have been as thumbnails.
_FINER, _FEW, _MANY = (32, 64), 12, 96
_LEAST_SIDE = 8
# Images that correlate more than this are twins.
_TWINS = 0.99
# This many standard errors are no accident, and this many make a pattern the likelier of two.
_SIGNIFICANT, _LIKELIER = 3, 2
# A winner must be sure by this many times its strain more, or the cue is searched.
_CLEAR = 4
_STILL = np.array([[1, 0]], complex)


class Motion(NamedTuple):
    """How a pattern was moved to give a cue: turned and zoomed about its centre, and then shifted.

    Attributes:
        shift: How many pixels down, and how many to the right.
        angle: The turn in degrees, anticlockwise.
        zoom: The factor by which it was enlarged.
    """

    shift: tuple[float, float]
    angle: float
    zoom: float


def _standardised(stack: Array) -> Array:
    """Return flat rows of mean 0 and norm 1."""
    rows = stack.reshape(len(stack), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.sqrt(np.square(rows).sum(axis=1, keepdims=True) + 1e-18))


def _signatures(thumbnails: Array) -> Array:
    """Standardise all but the rim, to whole numbers whose products add up exactly in any order."""
    return np.asarray(np.rint(2**11 * _standardised(thumbnails[:, 1:-1, 1:-1])), np.float32)


def _is_mostly_noise(cue: Array, image: Array, known: Array) -> bool:
    """Tell whether most of a gray cue is white noise, and the rest is the image, which is not.

    A motion's errors are not white, so a search would then have nothing to explain.
    """

    def is_white(x: Array) -> bool:
        products = np.r_[(x[1:] * x[:-1]).ravel(), (x[:, 1:] * x[:, :-1]).ravel()]
        return bool(products.sum() <= _SIGNIFICANT * math.sqrt(np.square(products).sum()))

    q, x = ((y - (y * known).sum() / known.sum()) * known for y in (cue, image))
    fit = x * ((q * x).sum() / (np.square(x).sum() + 1e-18))
    return 2 * np.square(fit).sum() < np.square(q).sum() and is_white(q - fit) and not is_white(x)


class Search:
    """Finds the stored image that a cue is a moved copy of.

    Args:
        levels: The patterns.
        axis: The axis of a pattern that holds its channels, if any.
    """

    def __init__(self, levels: Levels, axis: int | None) -> None:
        self._levels, self._axis = levels, axis
        self.extent: Shape = self._images(levels.rows[:1]).shape[1:3]

    def _images(self, rows: Array) -> Array:
        """Return flat rows as `(count, rows, columns, channels)`."""
        stack = rows.reshape(len(rows), *self._levels.shape)
        return np.moveaxis(stack, 1, -1) if self._axis == 0 else stack.reshape(*stack.shape[:3], -1)

    def _size(self, side: int) -> Shape:
        return tuple(min(side, own) for own in self.extent)

    def _shrunk(self, images: Array, side: int) -> Array:
        size = self._size(side)
        return images if images.shape[1:3] == size else moved(images, _STILL, self.extent, size)

    def _gray(self, images: Array, side: int) -> Array:
        return self._shrunk(images.mean(axis=-1, keepdims=True), side)

    @property
    def nbytes(self) -> int:
        """The bytes of the thumbnails and their signatures, which the first search makes."""
        rows, columns = self._size(_SMALL)
        return len(self._levels.rows) * (rows * columns + 4 * (rows - 2) * (columns - 2))

    @cached_property
    def _thumbnails(self) -> Array:
        rows = self._levels.rows
        small = [self._gray(self._images(rows[part]), _SMALL) for part in parts(*rows.shape)]
        return np.asarray(np.rint(np.concatenate(small)), np.uint8)

    @cached_property
    def _signatures(self) -> Array:
        return _signatures(self._thumbnails)

    @cached_property
    def _grid(self) -> tuple[Array, Array]:
        """The motions that bring a cue back, and their inverses, which lay a pattern on it."""
        height, width = self.extent
        grid = [
            (cmath.rect(zoom, math.radians(angle)), complex(across * width, down * height))
            for zoom, angle, down, across in itertools.product(_ZOOMS, _DEGREES, _SHIFTS, _SHIFTS)
        ]
        return np.array(grid), np.array([(1 / a, -b / a) for a, b in grid])

    def _reduced(self, cue: Array, known: Array, side: int) -> tuple[Array, Array]:
        """Return a smaller cue, made of what is known, and how much of each pixel that is."""
        weights = self._shrunk(known, side)
        small = self._shrunk(cue * known, side) / np.maximum(weights, 1e-9)
        return np.where(weights > 0, small, (cue * known).mean() / known.mean()), weights

    def _aligned(
        self, stack: Array, motions: Array, cue: Array, known: Array, side: int
    ) -> tuple[Array, Array]:
        """Lay images on the cue, both in gray and this small; return their order and motions."""
        gray, weights = self._reduced(cue.mean(axis=-1, keepdims=True), known, side)
        images = self._gray(stack, side)[..., 0]
        motions, left = align(images, motions, gray[0, ..., 0], weights[0, ..., 0], self.extent)
        order = np.argsort(left, kind="stable")
        return order, motions[order]

    def _stored(self, row: int) -> Array:
        """Return one pattern, unrounded, at the size at which it is tested."""
        levels = self._levels
        values = levels.as_levels(levels.patterns[[levels.first[row]]])
        return self._shrunk(self._images(values), _TESTED)

    def _candidates(self, cue: Array, known: Array) -> tuple[Array, Array, Array]:
        """Return the rows that fit best, the best first, with their images and their motions."""
        (back, forth), small = self._grid, self._thumbnails
        gray = self._reduced(cue.mean(axis=-1, keepdims=True), known, _SMALL)[0]
        tries = _signatures(moved(gray, back, self.extent, self._size(_SMALL))).T
        scores = [
            (self._signatures[part] @ tries).max(axis=1) for part in parts(len(small), _SMALL)
        ]
        rows = np.argsort(-np.concatenate(scores), kind="stable")[:_MANY]
        motions = forth[(self._signatures[rows] @ tries).argmax(axis=1)]
        order, motions = self._aligned(small[rows], motions, cue, known, _SMALL)
        rows, motions = rows[order[:_FEW]], motions[:_FEW]
        images = np.concatenate([self._stored(row) for row in rows])
        for side in _FINER:
            order, motions = self._aligned(images, motions, cue, known, side)
            rows, images = rows[order], images[order]
            if side >= max(self.extent):
                break
        return rows, images, motions

    def undo(
        self, cue: Cues, aligned: Choice, only: Distance | None
    ) -> tuple[Choice, Motion | None]:
        """Return the choice among moved patterns and its motion; or `aligned`, if it is as good."""
        if aligned.odds >= SURE + _CLEAR * aligned.strain:
            return aligned, None
        both = cue.values[0], self._levels.rows[aligned.row], cue.plain[0] > 0
        if _is_mostly_noise(*self._images(np.array(both)).mean(axis=-1)):
            return aligned, None
        known = np.asarray(self._images(cue.plain > 0).all(axis=-1, keepdims=True), np.float64)
        if not known.any():
            return aligned, None
        image, known = self._reduced(self._images(cue.values), known, _TESTED)
        rows, images, motions = self._candidates(image, known)
        size = image.shape[1:3]
        shown = (known[0, ..., 0] > 0) & inside(motions[0], self.extent, size)
        if np.count_nonzero(shown) < 2 * FEWEST:
            return aligned, None
        mask = np.broadcast_to(shown[..., None], image.shape).reshape(1, -1)
        tried, margin = len(self._levels.rows) * len(self._grid[0]), flattery(mask.sum())

        def read(stack: Array) -> tuple[Levels, Cues]:
            # The patterns' own dtype is as fine as they are, and needs no other kernels.
            dtype, flat = self._levels.patterns.dtype, stack.reshape(len(stack), -1)
            levels = Levels(FRACTIONS.rounded(flat / 255, dtype), image.shape[1:])
            return levels, levels.read(image.reshape(1, -1) / 255, mask)

        def chosen(stack: Array) -> tuple[int, float]:
            levels, cues = read(stack)
            [choice] = choose(Evidence(levels, tried, margin, are_moved=True), cues, only)
            return levels.first[choice.row], choice.odds

        laid = moved(images, motions, self.extent, size)
        best, odds = chosen(laid)
        # One that would be sure but for the margin is the likelier answer.
        is_likely = odds + margin >= SURE
        if aligned.odds >= max(odds, 0) and (rows[best] == aligned.row or not is_likely):
            return aligned, None
        if not is_likely:
            # Failing that, it must explain most of the cue, and win by the other's own distance.
            levels, cues = read(np.r_[self._stored(aligned.row), laid[[best]]])
            [duel] = nearest(levels, aligned.distance, cues, cues.weights(aligned.distance))
            correlation = _standardised(np.r_[image, laid[[best]]][:, shown]).prod(axis=0).sum()
            if correlation < math.sqrt(1 / 2) or duel.row == 0 or duel.lead < _LIKELIER:
                return aligned, None
        # The margin is not needed over a twin, which is flattered just as much.
        is_twin = (_standardised(laid) * _standardised(laid[[best]])).sum(axis=1) > _TWINS
        if odds < 0 and is_twin.sum() > 1:
            odds = min(odds + margin - MARGIN, chosen(np.r_[laid[[best]], laid[~is_twin]])[1])
        a, b = motions[best].tolist()
        motion = Motion(((-b / a).imag, (-b / a).real), math.degrees(cmath.phase(a)), 1 / abs(a))
        return replace(aligned, row=int(rows[best]), odds=odds), motion


def search_among(levels: Levels, encoding: Encoding) -> Search | None:
    """Return the search among these patterns, if they are images."""
    try:
        axis = encoding.channel_axis
    except ValueError:
        return None
    sides = [side for number, side in enumerate(levels.shape) if number != axis]
    return Search(levels, axis) if len(sides) == 2 and min(sides) >= _LEAST_SIDE else None
