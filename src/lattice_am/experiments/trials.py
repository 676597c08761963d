"""One trial: a cue that depends only on the seed, a recall, and its errors."""

import math
import operator
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lattice_am import imaging
from lattice_am.arrays import Array, ChannelAxis
from lattice_am.encoding import FRACTIONS, full_scale
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.imaging.damage import damage, parse_noise
from lattice_am.memories import Memory


class Data(NamedTuple):
    """The stored images, any targets, any images that are not stored, and the images' axes."""

    images: Array
    targets: Array | None = None
    unstored: Array | None = None
    channel_axis: ChannelAxis = "auto"

    def fitted(self, memory: Memory) -> Memory:
        """Store the images in a memory."""
        targets = None if self.targets is None else list(self.targets)
        # A user's own `fit` need not know the keyword until it is needed.
        stated = {} if self.channel_axis == "auto" else {"channel_axis": self.channel_axis}
        return memory.fit(list(self.images), targets, **stated)


@dataclass(frozen=True)
class Trial:
    """A numbered trial of one noise at one level."""

    noise: str
    level: float
    number: int
    seed: int

    @property
    def _entropy(self) -> list[int]:
        return [self.seed, zlib.crc32(f"{self.noise}:{self.level!r}".encode())]

    @property
    def cue_seed(self) -> int:
        """The seed of this trial alone, from which its noise is drawn."""
        return int(np.random.SeedSequence([*self._entropy, self.number]).generate_state(1)[0])

    def image(self, count: int) -> int:
        """Return which of so many images to damage.

        Trials go through all the images in a shuffled order, and then through all again. So each
        is used equally often, to within one, and further trials leave the earlier ones as they are.
        """
        rounds, place = divmod(self.number, count)
        return int(np.random.default_rng([*self._entropy, rounds, count]).permutation(count)[place])

    def key(self, count: int) -> str:
        """Return the name under which a checkpoint keeps it, which tells the image too."""
        return f"{self!r} on image {self.image(count)}"

    def cue(
        self, images: Array, unstored: Array | None = None, channel_axis: ChannelAxis = "auto"
    ) -> tuple[int, Array]:
        """Return the number of an image and its damaged copy.

        A new background is another stored image. Any other second image must not be stored, or the
        cue would have two right answers; without `unstored`, it is another one upside down.
        """
        index, rng = self.image(len(images)), np.random.default_rng(self.cue_seed)

        def second_image(noise: str) -> Array | None:
            if noise != "background" and unstored is not None:
                return np.asarray(unstored[rng.integers(len(unstored))])
            if len(images) == 1:
                return None
            other: Array = images[(index + rng.integers(1, len(images))) % len(images)]
            rows = int(channel_axis_of(other.shape, channel_axis) == 0)
            return other if noise == "background" else np.flip(other, rows)

        return index, damage(images[index], self.noise, self.level, rng, second_image, channel_axis)


def trials_of(noise: str, count: int, seed: int) -> list[Trial]:
    """Return the first trials of a noise, which is a spec such as `"pepper:0.3"`."""
    if operator.index(count) < 1 or operator.index(seed) < 0:
        raise ValueError(f"trials must be 1 or more and seed 0 or more; got {count} and {seed}")
    return [Trial(*parse_noise(noise), number, int(seed)) for number in range(count)]


def as_fractions(memory: Memory, results: Array, wanted: Array) -> Array:
    """Return results with white at 1; those of a morphological memory may lie beyond it."""
    return np.asarray(results / full_scale((results if memory.holds_fractions else wanted).dtype))


def size_of(memory: Memory, rule: str) -> int:
    """Return all the bytes that a fitted memory needs for a rule. `restore` reads the patterns."""
    patterns = memory.patterns_
    if rule == "restore" and patterns is not None:
        return max(memory.total_nbytes, memory.nbytes + patterns.nbytes)
    return memory.total_nbytes


def _measure(memory: Any, rule: str, data: Data, trial: Trial) -> dict[str, Any]:
    images, targets, unstored, axis = data
    index, cue = trial.cue(images, unstored, axis)
    # The trace, which counts the steps, knows nothing of a subclass's own `recall`.
    trace = memory.trace(cue) if rule == "recall" and type(memory).recall is Memory.recall else None
    result = trace.states[-1] if trace else getattr(memory, rule)(cue)
    wanted = (images if targets is None else targets)[index]
    recalled = as_fractions(memory, result, wanted)
    wanted, cue = FRACTIONS.as_floats(wanted), FRACTIONS.as_floats(cue)
    return {
        "rnmse": imaging.rnmse(wanted, cue, recalled) if targets is None else math.nan,
        "nmse": imaging.nmse(wanted, recalled),
        "psnr": imaging.psnr(wanted, recalled),
        "ssim": imaging.ssim(
            wanted, recalled, channel_axis=axis if wanted.ndim == cue.ndim else "auto"
        ),
        "exact": imaging.exact_recall_rate(wanted[None], recalled[None]) == 1,
        "rule": rule,
        "steps": trace.steps if trace else math.nan,
        "density": getattr(memory, "density", math.nan),
    }


#: The memory that this process fitted last, and its size: a worker fits once for many batches.
last_fitted: dict[tuple[str, str], tuple[Memory, int]] = {}


def run(
    call: str, key: str, memory: Memory, rule: str, data: Data, trials: Sequence[Trial]
) -> dict[tuple[str, str], dict[str, Any]]:
    """Run trials on a copy of a memory, which `key` identifies within one `call` of a sweep."""
    if (last := last_fitted.get((call, key))) is None:
        last_fitted.clear()
        fitted = data.fitted(memory.with_params())
        last = last_fitted[call, key] = fitted, size_of(fitted, rule)
    fitted, nbytes = last
    return {
        (key, trial.key(len(data.images))): _measure(fitted, rule, data, trial) | {"nbytes": nbytes}
        for trial in trials
    }
