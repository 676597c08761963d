"""What the default potential field accepts, and how it follows moved cues."""

import warnings
from functools import partial

import numpy as np
from skimage import transform

import lattice_am as la
from benchmarks.common import data, header, row, seconds, show_ratio, show_time
from benchmarks.quality import public_images
from lattice_am import experiments, imaging
from lattice_am.experiments.trials import trials_of

FILLS = ({"mode": "edge"}, {"cval": 0.0}, {"cval": 1.0})


def data_sets():
    """Yield a name, the patterns to store, and others that are not stored."""
    for name, file in {
        "MNIST": "mnist",
        "Fashion-MNIST": "fashion-mnist",
        "CIFAR-10": "cifar10",
    }.items():
        images = public_images(file)
        yield f"1,000 {name}", images[1250:2250], images[2250:2500]
    faces = np.array(
        [[imaging.read(data("faces") / f"s{n}/{i}.pgm") for i in (8, 9, 10)] for n in range(1, 41)]
    )
    yield "32 faces", faces[8:, 0], np.concatenate([*faces[:8], faces[8:, 1]])
    scenes = imaging.read_all(data("saliency") / "images", (96, 72))
    scenes = np.array(list(scenes.values()))[25:]
    yield "12 photographs", scenes[:12], scenes[12:]
    yield "2 photographs", scenes[:2], scenes[2:]
    yield (
        "5 Fashion-MNIST",
        public_images("fashion-mnist")[3000:3005],
        public_images("fashion-mnist")[3005:3255],
    )


def moved(image, rng):
    """Shift by up to 10%, turn by up to 15° and zoom by up to 15%, and add light noise."""
    sides, (*shift, angle, zoom) = np.array(image.shape[1::-1]), rng.uniform(-1, 1, 4)
    centre = (sides - 1) / 2
    motion = transform.SimilarityTransform(translation=-centre) + transform.SimilarityTransform(
        scale=1 + 0.15 * zoom,
        rotation=np.radians(15 * angle),
        translation=centre + sides * shift / 10,
    )
    floats = transform.warp(image, motion.inverse, **FILLS[rng.integers(len(FILLS))])
    return np.rint(255 * imaging.gaussian(floats, 0.0025, seed=rng)).astype(np.uint8)


def damaged(patterns, others, count):
    """Return pairs of a pattern's number and its cue, under the leaderboard's ten damages."""
    plans = (trials_of(spec, count // 10, 0) for spec in experiments.DAMAGE.values())
    return [trial.cue(patterns, others) for trials in plans for trial in trials]


def _outcomes(memory, pairs):
    """Return whether each answer is right, and whether it is accepted."""
    traces = ((index, memory.trace(cue)) for index, cue in pairs)
    return np.array([(t.index == index, t.confidence >= 0.5) for index, t in traces]).T


def acceptance(count=200):
    if data("patterns") is None:
        return
    header(
        *("stored", "damaged: right", "accepted", "moved: right", "accepted", "wrong and accepted"),
        *("unstored: accepted", "damaged", "moved"),
    )
    for name, X, others in data_sets():
        memory, rng = la.PotentialFieldMemory().fit(X), np.random.default_rng(0)
        aligned = _outcomes(memory, damaged(X, others, count))
        right, accepted = _outcomes(
            memory, [(n, moved(X[n], rng)) for n in rng.integers(len(X), size=count)]
        )
        unstored = (
            enumerate(others[:count]),
            damaged(others, others[::-1], count),
            enumerate(moved(x, rng) for x in rng.choice(others, count // 2)),
        )
        row(
            name,
            *(f"{part.mean():.1%}" for part in (*aligned, right, accepted)),
            f"{(accepted & ~right).sum()} of {(~right).sum()}",
            *(f"{_outcomes(memory, pairs)[1].mean():.1%}" for pairs in unstored),
        )


def times(count=50):
    if data("patterns") is None:
        return
    header("a cue of a batch", "the ten damages", "with `align=False`", "ratio", "moved")
    for name, X, others in list(data_sets())[:4]:
        rng = np.random.default_rng(0)
        cues = np.array([cue for _, cue in damaged(X, others, count)])
        shifted = np.array([moved(x, rng) for x in X[:10]])
        on, off = (la.PotentialFieldMemory(align=align).fit(X) for align in (True, False))
        with warnings.catch_warnings(action="ignore", category=la.RecallWarning):
            default, plain, search = (
                seconds(partial(memory.recall, batch), 0.2) / len(batch)
                for memory, batch in ((on, cues), (off, cues), (on, shifted))
            )
        row(name, *map(show_time, (default, plain)), show_ratio(default / plain), show_time(search))
