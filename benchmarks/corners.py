"""Tuples beside their components, and flat morphology beside SciPy and OpenCV."""

from functools import partial

import numpy as np

import lattice_am as la
from benchmarks.common import header, photographs, row, seconds, show_ratio, show_time
from lattice_am import relations
from lattice_am.algebra import IntervalAlgebra, ProductAlgebra


def _fit_and_recall(make, algebra, X, cues):
    memory = make(algebra)
    return np.array(
        [seconds(partial(f, x), 0.05) for f, x in ((memory.fit, X), (memory.recall, cues))]
    )


def tuples():
    images = photographs(128)
    levels = np.sort(np.stack([images, np.roll(images, 3, axis=1)], axis=-1))
    rng = np.random.default_rng(0)
    short = np.sort(rng.random((10, 200, 2)))
    patterns = {"128², `uint8`": levels, "128², floats": levels / 255, "200 floats": short}
    memories = {
        "full": la.LatticeMemory,
        "`band:19`": partial(la.LatticeMemory, topology="band:19"),
        "projection": la.ProjectionMemory,
    }
    header("time over the components'", "memory", "patterns", "fit", "recall")
    pair = "lukasiewicz", "product"
    for algebra in (ProductAlgebra(*pair), *map(IntervalAlgebra, pair)):
        for name, make in memories.items():
            for label, X in patterns.items():
                cues = np.sort(X[0] * (rng.random(X[0].shape) > 0.3))
                parts = sum(
                    _fit_and_recall(make, factor, X[..., n].copy(), cues[..., n].copy())
                    for n, factor in enumerate(algebra.factors)
                )
                ratios = _fit_and_recall(make, algebra, X, cues) / parts
                row(
                    f"{type(algebra).__name__}, {algebra.factors[1].name}",
                    name,
                    label,
                    *map(show_ratio, ratios),
                )


def flat_morphology():
    import cv2
    from scipy import ndimage
    from skimage.morphology import disk

    cv2.setNumThreads(la.get_threads())
    header("dilation of 512²", "dtype", "time", "against SciPy", "against OpenCV")
    levels = photographs()[0]
    boxes = {f"box of {n}": np.ones((n, n), bool) for n in (5, 15, 51)}
    for name, footprint in (boxes | {"disk of 15": disk(7, bool)}).items():
        for image in (levels, levels / np.float32(255), levels / 255):
            own, *peers = (
                seconds(partial(dilate, image), 0.1)
                for dilate in (
                    relations.morphology(footprint, "minimum").dilate,
                    partial(ndimage.grey_dilation, footprint=footprint),
                    partial(cv2.dilate, kernel=footprint.astype(np.uint8)),
                )
            )
            row(name, image.dtype, show_time(own), *(show_ratio(peer / own) for peer in peers))
