"""Three orders on 8-bit RGB colours. With Gaines's pair they give sparse colour memories."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lattice_am.arrays import Array, DType, Mask
from lattice_am.encoding import Encoding
from lattice_am.kernels.scalars import Parameters, Scalar, like
from lattice_am.lattice.base import Lattice
from lattice_am.lattice.coding import Coding, Keys, Packable

_SHIFTS = np.array([16, 8, 0], np.uint32)
_FARTHEST = 3 * 255**2


def _pack(colours: Any) -> Array:
    red, green, blue = np.moveaxis(np.asarray(colours, np.uint32), -1, 0)
    return np.asarray(red << _SHIFTS[0] | green << _SHIFTS[1] | blue)


def _unpack(codes: Array, _: DType | None = None) -> Array:
    return np.asarray(codes[..., None] >> _SHIFTS).astype(np.uint8)


class _Bytes(Encoding):
    def read(self, values: ArrayLike, name: str = "the array") -> Array:
        array = super().read(values, name)
        if array.dtype.kind not in "iu":
            raise ValueError(f"{name} is {array.dtype}, but colours are 8-bit; use img_as_ubyte")
        return array.astype(np.uint8, copy=False)

    def common_dtype(self, *dtypes: DType) -> DType:
        return np.dtype(np.uint8)


class _Colours(Packable):
    """A lattice whose elements are arrays (red, green, blue) of whole numbers up to 255."""

    @property
    def bottom(self) -> Array:
        return np.zeros(3, np.uint8)

    @property
    def top(self) -> Array:
        return np.full(3, 255, np.uint8)

    def negate(self, a: Any) -> Array:
        return np.asarray(255 - np.asarray(a))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        # Colours that share channels exercise the ties.
        return rng.choice(rng.integers(256, size=6, dtype=np.uint8), (count, 3))

    def contains(self, values: Array) -> Mask:
        return np.asarray(((values >= 0) & (values <= 255)).all(axis=-1))

    @property
    def encoding(self) -> Encoding:
        return _Bytes(self)


class _ColourChain(_Colours):
    """A total order on colours, given by a key whose low 24 bits are the colour."""

    is_chain = True

    @abstractmethod
    def _key(self, colours: Any) -> Array: ...

    def join(self, a: Any, b: Any) -> Array:
        return _unpack(np.asarray(np.maximum(self._key(a), self._key(b))))

    def meet(self, a: Any, b: Any) -> Array:
        return _unpack(np.asarray(np.minimum(self._key(a), self._key(b))))

    def coding(self) -> Coding:
        least, greatest = self._key(self.bottom), self._key(self.top)
        return Coding(Keys(least[()], greatest[()]), least.dtype, self._key, _unpack)


@dataclass(frozen=True)
class LexicographicRGB(_ColourChain):
    """8-bit colours ordered as words are in a dictionary: by red, then by green, then by blue.

    Examples:
        >>> LexicographicRGB().join([200, 0, 0], [100, 255, 255]).tolist()
        [200, 0, 0]
    """

    def _key(self, colours: Any) -> Array:
        return _pack(colours)


@dataclass(frozen=True)
class ReferenceRGB(_ColourChain):
    """8-bit colours ordered by nearness to a reference colour; ties go by red, green and blue.

    The top is the reference, and the bottom the corner of the colour cube that is farthest from it.

    Args:
        reference: The greatest colour, as red, green and blue up to 255.

    Examples:
        >>> ReferenceRGB((0, 0, 255)).join([200, 0, 0], [0, 0, 100]).tolist()
        [0, 0, 100]
    """

    reference: tuple[int, ...] = (255, 255, 255)

    def __post_init__(self) -> None:
        colour = LexicographicRGB().encoding.read(self.reference, "the reference")
        if colour.ndim != 1:
            raise ValueError(f"the reference must be one colour; got shape {colour.shape}")
        object.__setattr__(self, "reference", tuple(colour.tolist()))

    @property
    def bottom(self) -> Array:
        return np.where(self.top < 128, 255, 0).astype(np.uint8)

    @property
    def top(self) -> Array:
        return np.array(self.reference, np.uint8)

    def negate(self, a: Any) -> Array:
        return Lattice.negate(self, a)

    def _key(self, colours: Any) -> Array:
        distance = np.square(np.asarray(colours, np.int64) - self.reference).sum(axis=-1)
        return np.asarray((_FARTHEST - distance) << 24 | _pack(colours))


def _bytewise_max(a: Scalar, b: Scalar, _: Parameters) -> Scalar:
    return like(
        a, max(a & 0xFF0000, b & 0xFF0000) | max(a & 0xFF00, b & 0xFF00) | max(a & 255, b & 255)
    )


def _bytewise_min(a: Scalar, b: Scalar, p: Parameters) -> Scalar:
    return like(a, a ^ b ^ _bytewise_max(a, b, p))


class _PackedMarginal(Lattice):
    """The marginal order on packed colours."""

    bottom, top = np.uint32(0), np.uint32(0xFFFFFF)

    def join(self, a: Any, b: Any) -> Array:
        masks = (np.uint32(255) << shift for shift in _SHIFTS)
        return np.asarray(sum(np.maximum(a & mask, b & mask) for mask in masks))

    def meet(self, a: Any, b: Any) -> Array:
        return np.asarray(a ^ b ^ self.join(a, b))

    def height(self, values: Array) -> Array:
        return np.asarray(_unpack(values).sum(axis=-1, dtype=np.float32))


@dataclass(frozen=True)
class MarginalRGB(_Colours):
    """8-bit colours ordered channel by channel. A join can be a colour that neither operand is.

    Examples:
        >>> MarginalRGB().join([200, 0, 0], [0, 0, 100]).tolist()
        [200, 0, 100]
    """

    def join(self, a: Any, b: Any) -> Array:
        return np.asarray(np.maximum(a, b))

    def meet(self, a: Any, b: Any) -> Array:
        return np.asarray(np.minimum(a, b))

    def coding(self) -> Coding:
        dtype = np.dtype(np.uint32)
        return Coding(_PackedMarginal(), dtype, _pack, _unpack, _bytewise_max, _bytewise_min)
