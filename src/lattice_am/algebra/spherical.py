"""The quantale of CIELab colours in spherical coordinates about a reference colour.

An element is a pair (a, u): the nearness a = −log ρ of a colour at the distance ρ from the
reference, and its direction u, whose two angles are ranked in one chain with top ⊤. Pairs are
ordered by a, and then by u, and

    (a, u) ⊗ (b, v) = (a + b, u ∧ v),    (b, v) / (a, u) = (b − a, ⊤ if u ≤ v, else v).

Ties in a decide the direction, so all three numbers are whole, and are packed in one key.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lattice_am.algebra.base import CompiledAlgebra, lazy
from lattice_am.arrays import Array, DType, Mask
from lattice_am.encoding import Encoding
from lattice_am.engine import Arithmetic, Engine
from lattice_am.kernels.scalars import Parameters, Scalar
from lattice_am.lattice.base import Lattice
from lattice_am.lattice.coding import Coding, Keys, Packable
from lattice_am.lattice.colours import ReferenceRGB

_COLOURS, _COORDINATES = np.dtype(np.uint8), np.dtype(np.int64)
# These steps are fine enough for every 8-bit colour to come back as itself.
_NEARNESS_STEPS, _POLAR_STEPS, _AZIMUTH_STEPS = 2**19, 2**19, 2**20
_DIRECTIONS = _POLAR_STEPS * _AZIMUTH_STEPS
_SHIFT, _LAST_DIRECTION = _DIRECTIONS.bit_length() - 1, _DIRECTIONS - 1
_BOTTOM, _TOP = -(2**63), 2**63 - 1
_LEAST, _GREATEST = _BOTTOM >> _SHIFT, _TOP >> _SHIFT
# The reference itself needs a finite nearness; no two colours are as near, or as far, as these.
_LEAST_RADIUS, _GREATEST_RADIUS = 1e-3, 300.0


def _pack(coordinates: Array) -> Array:
    nearness, polar, azimuth = np.moveaxis(coordinates, -1, 0)
    direction = polar % _POLAR_STEPS * _AZIMUTH_STEPS + azimuth % _AZIMUTH_STEPS
    return np.asarray(nearness << _SHIFT | direction)


def _unpack(keys: Array) -> Array:
    polar, azimuth = np.divmod(keys & _LAST_DIRECTION, _AZIMUTH_STEPS)
    return np.stack([keys >> _SHIFT, polar - _POLAR_STEPS, azimuth - _AZIMUTH_STEPS], axis=-1)


def _lab(colours: Any) -> Array:
    from skimage.color import rgb2lab

    return np.asarray(rgb2lab(np.asarray(colours) / 255))


def _coordinates_of(colours: Array, centre: Array) -> Array:
    # Without rounding, the last bits would give the reference a direction at random.
    lightness, red, yellow = np.moveaxis((_lab(colours) - centre).round(9) + 0.0, -1, 0)
    chroma = np.hypot(red, yellow)
    nearness = -np.log(np.hypot(lightness, chroma).clip(_LEAST_RADIUS)) * _NEARNESS_STEPS
    polar = np.arctan2(chroma, lightness) / np.pi * (_POLAR_STEPS - 1) - _POLAR_STEPS
    azimuth = np.rint(np.arctan2(yellow, red) / (2 * np.pi) * _AZIMUTH_STEPS) % _AZIMUTH_STEPS
    steps = np.stack([nearness, polar, azimuth - _AZIMUTH_STEPS], axis=-1)
    return np.asarray(np.rint(steps), _COORDINATES)


def _colours_at(coordinates: Array, centre: Array) -> Array:
    from skimage.color import lab2rgb

    nearness, polar, azimuth = np.moveaxis(coordinates, -1, 0)
    radius = np.minimum(np.exp(-nearness / _NEARNESS_STEPS), _GREATEST_RADIUS)
    polar = (polar + _POLAR_STEPS) * (np.pi / (_POLAR_STEPS - 1))
    azimuth = azimuth * (2 * np.pi / _AZIMUTH_STEPS)
    unit = np.cos(polar), np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth)
    lab = centre + radius[..., None] * np.stack(unit, axis=-1)
    # Past this yellow, Z would be negative; scikit-image would clip it too, but with a warning.
    lab[..., 2] = np.minimum(lab[..., 2], 200 * (lab[..., 0] + 16) / 116 - 1e-9)
    return np.asarray(np.rint(255 * lab2rgb(lab)), _COLOURS)


class _ColoursOrCoordinates(Encoding):
    """Colours are held in `uint8`, and coordinates in `int64`."""

    def read(self, values: Any, name: str = "the array") -> Array:
        array = super().read(values, name)
        if array.dtype.kind not in "iu":
            raise ValueError(f"{name} is {array.dtype}, but colours are 8-bit; use img_as_ubyte")
        is_colours = array.size and array.min() >= 0
        return (
            array.astype(_COLOURS, copy=False) if is_colours else self.convert(array, _COORDINATES)
        )

    def common_dtype(self, *dtypes: DType) -> DType:
        return _COLOURS if all(dtype == _COLOURS for dtype in dtypes) else _COORDINATES

    def weight_dtype(self, stored: DType) -> DType:
        return _COORDINATES

    def holds_exactly(self, wanted: DType, working: DType, stored: DType) -> bool:
        return wanted == _COORDINATES

    def convert(self, values: Array, dtype: DType) -> Array:
        """Return the coordinates of colours, or the colours that are nearest to coordinates."""
        if values.dtype == dtype == _COLOURS:
            return values
        coordinates = values.astype(_COORDINATES)
        if (is_colour := coordinates[..., 2] >= 0).any():
            coordinates[is_colour] = _coordinates_of(coordinates[is_colour], self.lattice.centre)
        if dtype != _COLOURS:
            return coordinates
        # The bottom has no direction, and is shown as the far corner of the colour cube.
        far, centre = ReferenceRGB(self.lattice.reference).bottom, self.lattice.centre
        return self.where(coordinates[..., 0] == _LEAST, far, _colours_at(coordinates, centre))


@dataclass(frozen=True)
class SphericalOrder(Packable):
    """The chain of `SphericalLab`: nearer the reference is greater, and the angles break ties."""

    reference: tuple[int, ...]
    is_chain = True

    @cached_property
    def centre(self) -> Array:
        """The reference in CIELab."""
        return _lab(self.reference)

    @property
    def bottom(self) -> Array:
        return _unpack(np.array(_BOTTOM))

    @property
    def top(self) -> Array:
        return _unpack(np.array(_TOP))

    @property
    def encoding(self) -> Encoding:
        return _ColoursOrCoordinates(self)

    def _key(self, elements: Any) -> Array:
        return _pack(self.encoding.convert(np.asarray(elements), _COORDINATES))

    def _element(self, keys: Any, dtype: DType) -> Array:
        return self.encoding.convert(_unpack(np.asarray(keys)), dtype)

    def equal(self, a: Any, b: Any) -> Mask:
        return np.asarray(self._key(a) == self._key(b))

    def leq(self, a: Any, b: Any) -> Mask:
        return np.asarray(self._key(a) <= self._key(b))

    def join(self, a: Any, b: Any) -> Array:
        return self.encoding.where(self.leq(b, a), a, b)

    def meet(self, a: Any, b: Any) -> Array:
        return self.encoding.where(self.leq(a, b), a, b)

    def bounds(self, dtype: DType) -> tuple[Array, Array]:
        """Return the bottom and the top as coordinates, since neither is a colour."""
        return self.bottom, self.top

    def contains(self, values: Array) -> Mask:
        is_colour = ((values >= 0) & (values <= 255)).all(axis=-1)
        is_finite = (values > [_LEAST, -_POLAR_STEPS - 1, -_AZIMUTH_STEPS - 1]) & (
            values < [_GREATEST, 0, 0]
        )
        is_bound = (values == self.bottom).all(axis=-1) | (values == self.top).all(axis=-1)
        return np.asarray(is_colour | is_finite.all(axis=-1) | is_bound)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        # Few values of the nearness exercise the ties.
        nearness = rng.integers(-4, 3, count) * (_NEARNESS_STEPS // 2)
        return _unpack(nearness << _SHIFT | rng.integers(_DIRECTIONS, size=count))

    def coding(self) -> Coding:
        return Coding(
            Keys(np.int64(_BOTTOM), np.int64(_TOP)), _COORDINATES, self._key, self._element
        )


def _key(nearness: Scalar, direction: Scalar) -> Scalar:
    finite = nearness << _SHIFT | direction
    return _BOTTOM if nearness <= _LEAST else _TOP if nearness >= _GREATEST else finite


def _product(w: Scalar, a: Scalar, _: Parameters) -> Scalar:
    finite = _key((w >> _SHIFT) + (a >> _SHIFT), min(w & _LAST_DIRECTION, a & _LAST_DIRECTION))
    return _BOTTOM if min(w, a) == _BOTTOM else _TOP if max(w, a) == _TOP else finite


def _implication(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    u, v = a & _LAST_DIRECTION, b & _LAST_DIRECTION
    finite = _key((b >> _SHIFT) - (a >> _SHIFT), _LAST_DIRECTION if u <= v else v)
    return _TOP if a == _BOTTOM or b == _TOP else _BOTTOM if a == _TOP or b == _BOTTOM else finite


@dataclass(frozen=True)
class SphericalLab(CompiledAlgebra):
    """Colours by their distance and direction from a reference in CIELab; after Valle and Sussner.

    A `LatticeMemory` over it takes and returns 8-bit RGB images, and repairs noise that moves
    colours away from the reference. Weights, products and residuals need not be colours. They come
    as coordinates: the nearness −log ρ in steps of 2⁻¹⁹, which past ±32 is infinite, and two angles
    as negative whole numbers.

    Args:
        reference: The greatest colour, as red, green and blue up to 255.

    Examples:
        >>> from lattice_am import LatticeMemory
        >>> X = np.array([[[250, 240, 200], [200, 30, 30]], [[90, 90, 90], [0, 0, 255]]], np.uint8)
        >>> LatticeMemory(SphericalLab()).fit(X).recall(X[0]).tolist()
        [[250, 240, 200], [200, 30, 30]]
    """

    reference: tuple[int, ...] = (255, 255, 255)

    is_associative = is_commutative = is_verified = has_unbounded_powers = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "reference", ReferenceRGB(self.reference).reference)

    @lazy
    def lattice(self) -> Lattice:
        """Its chain."""
        return SphericalOrder(self.reference)

    @lazy
    def unit(self) -> Array:
        """(0, ⊤)."""
        return _unpack(np.array(_LAST_DIRECTION))

    def working_dtype(self, *values: Array, factors: int = 3) -> DType:
        return _COORDINATES

    def build_engine(self, dtype: DType) -> Engine:
        coding = SphericalOrder(self.reference).coding()
        return Arithmetic.commutative(_product, _implication).coded_engine(coding)

    def on_elements(self, choose: Any, a: Array, b: Array, apply: Any = None) -> Array:
        return super().on_elements(choose, self.lattice.encoding.convert(a, _COORDINATES), b, apply)
