"""Noise by name: a spec is `name:level`, or a chain such as `"gain:0.4+gaussian:0.01"`."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from lattice_am.arrays import Array, ChannelAxis
from lattice_am.encoding import FRACTIONS, holds_bits
from lattice_am.imaging import noise, regions
from lattice_am.imaging.values import from_floats, read_pixels
from lattice_am.registry import normalise, parse_spec

#: The noise models, by their names in a spec. Each is called as `noise(image, level, seed=seed)`.
NOISES: dict[str, Callable[..., Array]] = {
    "pepper": noise.pepper,
    "salt": noise.salt,
    "salt-and-pepper": noise.salt_and_pepper,
    "gaussian": noise.gaussian,
    "speckle": noise.speckle,
    "occlusion": regions.occlude,
    "background": regions.change_background,
    "random-values": noise.random_values,
    "flip": noise.flip,
    "gain": noise.gain,
    "offset": noise.offset,
    "gamma": noise.gamma,
    "lower-black": regions.replace_lower,
    "lower-gray": partial(regions.replace_lower, fill=0.5),
    "lower-other": partial(regions.replace_lower, fill=None),
    "shift": regions.shift,
    "rotate": regions.rotate,
    "zoom": regions.zoom,
}
# The noises that show a second image, and the keyword by which each takes it.
_SECOND_IMAGE = {"background": "background", "lower-other": "fill"}
_OF_REGIONS = {*_SECOND_IMAGE, "occlusion", "lower-black", "lower-gray", "shift", "rotate", "zoom"}


@lru_cache(maxsize=256)
def _steps(spec: str) -> tuple[tuple[str, float], ...]:
    steps = []
    # The sign in 1e+3 joins nothing.
    for part in re.split(r"\+(?=\s*[^\W\d])", spec):
        typed, levels, named = parse_spec(part)
        if (name := normalise(typed)) not in NOISES:
            raise ValueError(f"no noise is named {typed!r}; the names are {', '.join(NOISES)}")
        default = list(inspect.signature(NOISES[name]).parameters.values())[1].default
        try:
            (level,) = map(float, [*levels, *named] or [default])
            steps.append((name, level))
        except ValueError:
            raise ValueError(
                f"the level in {part!r} must be a number, as in {name}:{default}"
            ) from None
    return tuple(steps)


@lru_cache(maxsize=256)
def parse_noise(spec: str) -> tuple[str, float]:
    """Return the name and the level in a spec; without a level, the model's default.

    A chain has the level of its last step, and all that goes before is its name.

    Examples:
        >>> parse_noise("Salt_and_Pepper:0.3"), parse_noise("gamma + pepper")
        (('salt-and-pepper', 0.3), ('gamma:2.5+pepper', 0.3))
    """
    *earlier, (name, level) = steps = _steps(spec)
    for step, value in steps:
        NOISES[step](np.zeros((1, 1)), value)
    return "".join(f"{step}:{value!r}+" for step, value in earlier) + name, level


def damage(
    pattern: Array,
    name: str,
    level: float,
    rng: np.random.Generator,
    second_image: Callable[[str], Array | None] = lambda _: None,
    channel_axis: ChannelAxis = "auto",
) -> Array:
    """Apply a noise to one pattern of a checked stack, where levels of 0 and 1 are just dark.

    A chain is rounded to the pattern's dtype only at its end. `second_image` is given the name of
    each step that can show one.
    """
    steps = _steps(f"{name}:{level!r}")
    in_floats = len(steps) > 1 or holds_bits(pattern)
    values = FRACTIONS.as_floats(pattern) if in_floats else pattern
    for step, value in steps:
        other = second_image(step) if step in _SECOND_IMAGE else None
        options: dict[str, Any] = {"channel_axis": channel_axis} if step in _OF_REGIONS else {}
        if other is not None:
            options[_SECOND_IMAGE[step]] = FRACTIONS.as_floats(other)
        values = NOISES[step](values, value, seed=rng, **options)
    return from_floats(values, pattern.dtype) if in_floats else values


def damage_each(
    patterns: Array,
    noises: Iterable[tuple[str, float]],
    seed: Any,
    channel_axis: ChannelAxis = "auto",
) -> Array:
    """Apply named noises, at their levels and in turn, to each pattern of a stack."""
    (stack, as_given), rng = read_pixels(patterns), np.random.default_rng(seed)
    for name, level in noises:
        stack = np.stack(
            [damage(pattern, name, level, rng, channel_axis=channel_axis) for pattern in stack]
        )
    return as_given(stack)


def corrupt(
    image: Any, spec: str, *, seed: Any = None, channel_axis: ChannelAxis = "auto"
) -> Array:
    """Damage an image by a noise that is named in text, as the command line and sweeps do.

    Args:
        image: An image or a vector.
        spec: A name from `NOISES` and, if not the default, its level, as in `"pepper:0.3"`. Several
            may be joined by `+`; they are applied in turn, and rounded once at the end.
        seed: Anything that `numpy.random.default_rng` takes.
        channel_axis: Which axis holds the channels: 0, −1 or `None`. By default the shape says.

    Returns:
        A new image, of the same shape and dtype.

    Examples:
        >>> corrupt([1.0, 0.5, 1.0, 1.0], "gain:0.5+lower-black")
        array([0.5 , 0.25, 0.  , 0.  ])
    """
    pixels, as_given = read_pixels(image)
    rng = np.random.default_rng(seed)
    return as_given(damage(pixels, *parse_noise(spec), rng, channel_axis=channel_axis))
