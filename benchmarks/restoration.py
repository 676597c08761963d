"""How well and how fast `restore` repairs noise on both sides of a pattern."""

from functools import partial

import numpy as np

import lattice_am as la
from benchmarks.common import data, header, photographs, row, seconds, show_ratio, show_time
from lattice_am import imaging

NOISES = {
    "pepper 0.3": (imaging.pepper, 0.3),
    "salt 0.01": (imaging.salt, 0.01),
    "salt and pepper 0.05": (imaging.salt_and_pepper, 0.05),
    "salt and pepper 0.3": (imaging.salt_and_pepper, 0.3),
    "salt and pepper 0.7": (imaging.salt_and_pepper, 0.7),
    "random values 0.3": (imaging.random_values, 0.3),
    "Gaussian 0.01": (imaging.gaussian, 0.01),
    "speckle 0.04": (imaging.speckle, 0.04),
}
PAPERS_NOISES = ("pepper 0.3", "salt 0.01", "salt and pepper 0.05", "Gaussian 0.01", "speckle 0.04")
TYPICAL_NOISES = ("salt and pepper 0.3", "random values 0.3", "Gaussian 0.01")


def originals(images, count=8):
    """Return fixed points of the Łukasiewicz memory of some images, by kind."""
    a, b, c, d = (np.roll(images, -shift, axis=0)[:count] for shift in range(4))
    return {
        "stored": a,
        "join": np.maximum(a, b),
        "mean": ((a.astype(int) + b) // 2).astype(np.uint8),
        "join of meets": np.maximum(np.minimum(a, b), np.minimum(c, d)),
    }


def damaged(clean, noise):
    damage, level = (NOISES | {"Gaussian 0.0001": (imaging.gaussian, 0.0001)})[noise]
    return damage(clean, level, seed=0)


def error(repair, clean, noise):
    """Return the mean RNMSE over a stack of originals."""
    cues = damaged(clean, noise)
    return np.mean([imaging.rnmse(x, cue, repair(cue)) for x, cue in zip(clean, cues, strict=True)])


def show(value):
    if 0 < value < 1e-6:
        return "< 0.000001"
    return np.format_float_positional(value, 2, fractional=False, trim="-")


def accuracy(cases=((64, 8), (512, 4))):
    for size, count in cases:
        images = photographs(size)
        restore, kinds = la.ImplicativeMemory().fit(images).restore, originals(images, count)
        header(f"{size} × {size}", *kinds)
        for noise in NOISES:
            row(noise, *(show(error(restore, clean, noise)) for clean in kinds.values()))
        print()


def levels(size=64, seeds=3):
    """Each cell has the mean and the worst RNMSE, over eight originals and some seeds."""
    images, variances = photographs(size), (0.00005, 0.0005, 0.005, 0.01, 0.1)
    a, b, c = (np.roll(images, -shift, axis=0).astype(int) for shift in range(3))
    kinds = {
        "a + 30": a + 30,
        "(a − 20) ∨ (b + 15) ∨ (c − 5)": np.max([a - 20, b + 15, c - 5], axis=0),
        "median of three": np.median([a, b, c], axis=0),
        "mean": (a + b) // 2,
        "another photograph": 0.7 * np.array(list(imaging.sample_images(size).values())),
    }
    header("algebra", "recall of", *map(show, variances))
    for name in ("lukasiewicz", "product", "minimum"):
        memory = la.ImplicativeMemory(name).fit(images)
        for kind, values in kinds.items():
            clean, cells = np.clip(values, 0, 255).astype(np.uint8), []
            while not np.array_equal(recalled := memory.recall(clean), clean):
                clean = recalled
            for variance in variances:
                errors = []
                for seed in range(seeds):
                    cues = imaging.gaussian(clean, variance, seed=seed)
                    errors += map(imaging.rnmse, clean, cues, memory.restore(cues))
                cells.append(f"{show(np.mean(errors))}; {show(max(errors))}")
            row(f"`{name}`", kind, *cells)


def rivals(size=128):
    """Each filter has the best of its settings for each cell, which flatters it."""
    from scipy.ndimage import median_filter
    from skimage.restoration import denoise_tv_chambolle

    images = photographs(size)
    memory = la.ImplicativeMemory().fit(images)
    methods = {
        "`restore`": [memory.restore],
        "`recall`": [memory.recall],
        "nearest neighbour": [la.SimilarityMemory("l1").fit(images).recall],
        "masked projection": [la.ProjectionMemory(masking=True).fit(images).recall],
        "subspace": [la.SubspaceMemory().fit(images).recall],
        "median filter": [partial(median_filter, size=side) for side in (3, 5, 7)],
        "total variation": [partial(denoise_tv_chambolle, weight=w) for w in (0.05, 0.1, 0.2, 0.4)],
    }
    header("original", "noise", *methods)
    for kind, clean in originals(images).items():
        for noise in TYPICAL_NOISES:
            best = (min(error(f, clean, noise) for f in settings) for settings in methods.values())
            row(kind, noise, *map(show, best))


def topologies(size=64):
    """Each cell has the stored images, and then the joins of meets, which every memory fixes."""
    images = photographs(size)
    kinds = [originals(images)[kind] for kind in ("stored", "join of meets")]
    sparse = ("band:19", "window:5", "similar:19", "blocks:64", "strength:1")
    header("memory", *PAPERS_NOISES)
    for name, memory in {
        **{topology: la.ImplicativeMemory(topology=topology) for topology in sparse},
        **{t: la.ImplicativeMemory(t) for t in ("product", "minimum", "nilpotent-minimum")},
    }.items():
        restore = memory.fit(images).restore
        cells = ([show(error(restore, clean, noise)) for clean in kinds] for noise in PAPERS_NOISES)
        row(f"`{name}`", *map("; ".join, cells))


def fading(counts=(8, 32, 128, 400)):
    """Each cell has the stored faces, their joins, their means and their joins of meets."""
    if (folder := data("faces")) is None:
        return
    people = [list(imaging.read_all(folder / f"s{n}").values()) for n in range(1, 41)]
    faces = np.concatenate(np.swapaxes(people, 0, 1))
    header("faces stored", *TYPICAL_NOISES)
    for count in counts:
        restore = la.ImplicativeMemory().fit(faces[:count]).restore
        kinds = originals(faces[:count], 4)
        cells = (
            [show(error(restore, x, noise)) for x in kinds.values()] for noise in TYPICAL_NOISES
        )
        row(count, *map("; ".join, cells))


def times(size=512):
    images = photographs(size)
    memory, kinds = la.ImplicativeMemory().fit(images), originals(images, 1)
    unit = seconds(partial(memory.recall, damaged(images[0], "pepper 0.3")))
    header(f"against recall of a peppered cue, {show_time(unit)}", *kinds)
    for noise in ("salt 0.01", *TYPICAL_NOISES, "Gaussian 0.0001"):
        cues = (damaged(clean[0], noise) for clean in kinds.values())
        row(noise, *(show_ratio(seconds(partial(memory.restore, cue)) / unit) for cue in cues))
