"""Moving images, and finding the motion that lays one on another.

A place is the complex number `across + i·down`, from an image's centre. A motion (a, b) shows at
the place z what was at a·z + b, and so is a turn, a zoom and a shift. An image of any resolution
covers the same `extent`, in rows and columns.
"""

import math

import numpy as np

from lattice_am.arrays import Array, Mask, Shape
from lattice_am.kernels.cache import run_kernel
from lattice_am.kernels.mixtures import eliminate

# The unknowns of a step are four of the motion, a gain and an offset; the cue comes last.
_GAIN, _OFFSET, _CUE = 4, 5, 6
# Alignment ends after this many steps, or with one of less than this many pixels.
_STEPS, _SETTLED = 5, 0.02


def _cell(place: float, side: int) -> tuple[np.uintp, np.uintp, float]:
    """Return the pixels on either side of a place, and how far it lies between them."""
    place = min(max(place + (side - 1) / 2, 0.0), side - 1.0)
    before = min(int(place), side - 2)
    return np.uintp(before), np.uintp(before + 1), place - before


def _moved(out: Array, images: Array, motions: Array, height: float, width: float) -> None:
    _, rows, columns, channels = out.shape
    tall, wide = images.shape[1:3]
    down, across = -(-tall // rows), -(-wide // columns)
    for n in range(len(out)):
        image, motion = images[n % len(images)], motions[n % len(motions)]
        a, b = motion[0], motion[1]
        step = a * (width / (columns * across))
        for i in range(rows * down):
            y = ((i + 0.5) / (rows * down) - 0.5) * height
            first = a * complex(-width / 2, y) + b + step / 2
            for j in range(columns):
                pixel = out[n, i // down, j]
                for part in range(across):
                    z = first + step * float(j * across + part)
                    top, bottom, v = _cell(z.imag * (tall / height), tall)
                    left, right, u = _cell(z.real * (wide / width), wide)
                    for c in range(channels):
                        upper = image[top, left, c] * (1 - u) + image[top, right, c] * u
                        lower = image[bottom, left, c] * (1 - u) + image[bottom, right, c] * u
                        pixel[c] += upper * (1 - v) + lower * v


def moved(images: Array, motions: Array, extent: Shape, size: Shape) -> Array:
    """Return images `(count, rows, columns, channels)` under motions `(count, 2)`, at a new size.

    Either count may be 1. A pixel is the mean of bilinear samples, and the edge goes on for ever.
    """
    out = np.zeros((max(len(images), len(motions)), *size, images.shape[3]))
    operands = np.ascontiguousarray(images, np.float64), np.ascontiguousarray(motions, complex)
    run_kernel(_moved, out, *operands, *map(float, extent))
    out /= math.prod(-(-old // new) for old, new in zip(images.shape[1:3], size, strict=True))
    return out


def inside(motion: Array, extent: Shape, size: Shape) -> Mask:
    """Mark the pixels of a moved image that come from well within its frame."""
    (a, b), (height, width), (rows, columns) = motion.tolist(), extent, size
    y = ((np.arange(rows)[:, None] + 0.5) / rows - 0.5) * height
    x = ((np.arange(columns) + 0.5) / columns - 0.5) * width
    across, down = a.real * x - a.imag * y + b.real, a.imag * x + a.real * y + b.imag
    is_within = abs(down) / height <= 0.5 - 0.75 / rows
    return np.asarray(is_within & (abs(across) / width <= 0.5 - 0.75 / columns))


def _normal_equations(
    gram: Array, image: Array, motion: Array, cue: Array, weights: Array, down: float, across: float
) -> None:
    """Add up the products of the moved image's derivatives, the image, 1 and the cue."""
    rows, columns = cue.shape
    gram[:] = 0.0
    for i in range(rows):
        for j in range(columns):
            x, y = (j - (columns - 1) / 2) / across, (i - (rows - 1) / 2) / down
            z, weight = motion[0] * complex(x, y) + motion[1], weights[i, j]
            # Outside the image's frame, and on it, the cue shows whatever filled the gap.
            if abs(z.imag * down) <= rows / 2 - 1 and abs(z.real * across) <= columns / 2 - 1:
                top, bottom, v = _cell(z.imag * down, rows)
                left, right, u = _cell(z.real * across, columns)
                upper = image[top, right] - image[top, left]
                lower = image[bottom, right] - image[bottom, left]
                value = image[top, left] + upper * u
                rise = image[bottom, left] + lower * u - value
                dx, dy = (upper * (1 - v) + lower * v) * across, rise * down
                terms = dx * x + dy * y, dy * x - dx * y, dx, dy, value + rise * v, 1.0, cue[i, j]
                for s in range(_CUE + 1):
                    for t in range(s + 1):
                        gram[s, t] += weight * terms[s] * terms[t]
    for s in range(_CUE + 1):
        # A direction in which nothing changes is held still, and nothing is divided by 0.
        gram[s, s] = gram[s, s] * (1 + 1e-9) + 1e-9
        for t in range(s):
            gram[t, s] = gram[s, t]


def _align(
    left: Array,
    motions: Array,
    gram: Array,
    images: Array,
    cue: Array,
    weights: Array,
    down: float,
    across: float,
) -> None:
    for n in range(len(images)):
        for _ in range(_STEPS):
            _normal_equations(gram, images[n], motions[n], cue, weights, down, across)
            eliminate(gram, _OFFSET)
            total = gram[_CUE, _CUE]
            for s in range(_OFFSET):
                eliminate(gram, s)
            gain = gram[_GAIN, _CUE] / gram[_GAIN, _GAIN]
            left[n] = gram[_CUE, _CUE] / total if gain > 0 else 1.0
            if not gain > 0:
                break
            turn = complex(gram[0, _CUE] / gram[0, 0], gram[1, _CUE] / gram[1, 1]) / gain
            shift = complex(gram[2, _CUE] / gram[2, 2], gram[3, _CUE] / gram[3, 3]) / gain
            by_turn = (turn.real**2 + turn.imag**2) * cue.size / 6
            pixels = math.sqrt(by_turn + (shift.real * across) ** 2 + (shift.imag * down) ** 2)
            # The gradient says nothing of what lies more than a pixel away.
            motions[n, 0] += turn / max(pixels, 1.0)
            motions[n, 1] += shift / max(pixels, 1.0)
            if pixels < _SETTLED:
                break


def align(
    images: Array, motions: Array, cue: Array, weights: Array, extent: Shape
) -> tuple[Array, Array]:
    """Improve the motion of each gray image by Gauss and Newton's method.

    Returns:
        The motions, and the share of the cue's variance that each image then leaves unexplained.
    """
    left, motions = np.zeros(len(images)), np.array(motions, complex)
    operands = (np.ascontiguousarray(values, np.float64) for values in (images, cue, weights))
    gram, scales = np.empty((_CUE + 1, _CUE + 1)), np.divide(cue.shape, extent)
    run_kernel(_align, left, motions, gram, *operands, *scales, outputs=3)
    return motions, left
