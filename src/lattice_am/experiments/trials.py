"""What a memory is asked in a trial: a cue that depends only on the seed."""

import operator
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lattice_am.arrays import Array, ChannelAxis
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.experiments.scale import Scale
from lattice_am.imaging.damage import damage, parse_noise
from lattice_am.memories import Memory

#: What the leaderboard has in place of a noise for cues that were never stored.
UNSTORED = "unstored"


class Data(NamedTuple):
    """The stored images, any targets, any images that are not stored, and the images' axes.

    All are fractions or levels. `scales` lead back to the user's numbers, for images and results.
    """

    images: Array
    targets: Array | None = None
    unstored: Array | None = None
    channel_axis: ChannelAxis = "auto"
    scales: tuple[Scale, Scale] = Scale(), Scale()

    def fitted(self, memory: Memory) -> Memory:
        """Store the images in a memory."""
        own, theirs = (scale.for_memory(memory) for scale in self.scales)
        targets = None if self.targets is None else list(theirs.numbers(self.targets))
        # A user's own `fit` need not know the keyword until it is needed.
        stated = {} if self.channel_axis == "auto" else {"channel_axis": self.channel_axis}
        return memory.fit(list(own.numbers(self.images)), targets, **stated)


class Question(NamedTuple):
    """What a memory should return, and the cue that it gets."""

    wanted: Array
    cue: Array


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

    def question(self, data: Data) -> Question:
        """Return the cue, with the image that it was made from or else that image's target."""
        index, cue = self.cue(data.images, data.unstored, data.channel_axis)
        return Question((data.images if data.targets is None else data.targets)[index], cue)


def trials_of(noise: str, count: int, seed: int) -> list[Trial]:
    """Return the first trials of a noise, which is a spec such as `"pepper:0.3"`."""
    if operator.index(count) < 1 or operator.index(seed) < 0:
        raise ValueError(f"trials must be 1 or more and seed 0 or more; got {count} and {seed}")
    return [Trial(*parse_noise(noise), number, int(seed)) for number in range(count)]
