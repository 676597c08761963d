"""How the time grows with the number of patterns, with batches, and for tiny calls."""

from functools import partial

import numpy as np

import lattice_am as la
from benchmarks.common import header, once, photographs, row, seconds, show_ratio, show_time
from lattice_am import imaging, relations, tnorms
from lattice_am.topology import Band, Strength

SIDE = 192
rng = np.random.default_rng(0)


def double_loop(images, cue):
    """Recall from every column with the same compiled kernel, and no pruning."""
    X = images.reshape(len(images), -1)
    engine, result = tnorms.get("lukasiewicz").engine(X), X.min(axis=0)
    for part in np.array_split(np.arange(X.shape[1]), X.shape[1] // 1024):
        columns, values = X[:, part].T, cue.ravel()[part]
        engine.sup_product.through(result, engine.inf_residual.flipped(), columns, X, values)
    return result.reshape(cue.shape)


def pattern_counts():
    photos, starts = photographs(), range(0, 512 - SIDE, 100)
    crops = np.array(
        [p[i : i + SIDE, j : j + SIDE] for i in starts for j in starts for p in photos]
    )
    header(f"full memory, {SIDE} × {SIDE}", "patterns", "cue", "recall", "double loop", "ratio")
    for name, pool in (
        ("photographs", crops),
        ("noise", rng.integers(0, 256, crops.shape, np.uint8)),
    ):
        for count in (2, 8, 32, 128):
            memory = la.ImplicativeMemory().fit(pool[:count])
            for noise in ("pepper", "gaussian"):
                cue = imaging.NOISES[noise](pool[0], seed=0)
                result, own = memory.recall(cue), once(partial(memory.recall, cue))[0]
                plain, expected = once(partial(double_loop, pool[:count], cue))
                np.testing.assert_array_equal(result, expected)
                row(name, count, noise, show_time(own), show_time(plain), show_ratio(plain / own))


def calls():
    header("call", "time")
    X, x = rng.random((3, 10)), rng.random(10)
    full, sparse = la.ImplicativeMemory().fit(X), la.ImplicativeMemory(topology=Band(3)).fit(X)
    for name, work in {
        "10 elements: `fit`": partial(full.fit, X),
        "10 elements: `recall`": partial(full.recall, x),
        "10 elements: `recall`, `Band(3)`": partial(sparse.recall, x),
        "10 elements: `compose`": partial(relations.compose, X, x, "lukasiewicz"),
    }.items():
        row(name, show_time(seconds(work, 0.3)))
    for name, images, count in (("10 elements", X, 1000), ("64 × 64", photographs(64), 100)):
        cues = imaging.pepper(images[rng.integers(len(images), size=count)], seed=0)
        for topology in ("full", "band:19"):
            memory = la.ImplicativeMemory(topology=topology).fit(images)
            each = seconds(partial(memory.recall, cues), 0.3) / count
            row(f"{name}, {topology}: each of {count} cues in a batch", show_time(each))
    images = photographs(256)
    for alpha in (1, 0.961):
        memory = la.ImplicativeMemory(topology=Strength(alpha))
        memory.fit(images[:, :64, :64])
        elapsed = once(partial(memory.fit, images))[0]
        name = f"256 × 256, `Strength({alpha})`, {memory.density:.2%} kept"
        row(f"{name}: `fit`", show_time(elapsed))
        cue = imaging.pepper(images[0], seed=0)
        row(f"{name}: `recall`", show_time(seconds(partial(memory.recall, cue), 0.3)))
