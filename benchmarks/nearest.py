"""Finding the nearest of many stored images, beside OpenCV."""

import tracemalloc
import warnings
from functools import partial
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

import lattice_am as la
from benchmarks.common import data, header, row, seconds, show_ratio, show_time
from lattice_am import imaging
from lattice_am.io.resources import format_bytes


def masked_projection(X, cue, nearest):
    """Return Łukasiewicz's projection of a cue that is joined with a pattern, by its definition."""
    levels = X.reshape(len(X), -1).astype(np.int16)
    coefficients = (np.maximum(cue, nearest).ravel() - levels).min(axis=1).clip(max=0)
    return (coefficients[:, None] + levels).max(axis=0).clip(0).reshape(cue.shape)


def _embeddings(count=100):
    """L2 on floats, beside the usual product in the same dtype; and the room that a mix takes."""
    rng = np.random.default_rng(0)
    header(f"nearest in L2, {count} cues", "this library", "BLAS", "ratio")
    for shape, dtype in product([(500, 784), (20_000, 384), (20_000, 8), (5000, 32)], ["f8", "f4"]):
        X = rng.normal(size=shape).astype(dtype)
        cues, squares = X[:count] + X[-count:] / 2, np.vecdot(X, X)
        recall = partial(la.SimilarityMemory("l2").fit(X).recall, cues)

        def search(X=X, cues=cues, squares=squares):
            return X[(squares - 2 * cues @ X.T).argmin(axis=1)]

        np.testing.assert_array_equal(recall(), search())
        with threadpool_limits(la.get_threads()):
            own, peer = seconds(recall, 0.3), seconds(search, 0.3)
        name = f"{shape[0]:,} patterns of {shape[1]}, {X.dtype}"
        row(name, show_time(own), show_time(peer), show_ratio(peer / own))
    memory = la.memories.get("modern-hopfield").fit(rng.random((20_000, 16)))
    tracemalloc.start()
    memory.recall(rng.random((4000, 16)))
    peak = format_bytes(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    print(f"\n`modern-hopfield` peaks at {peak} for 4,000 cues and 20,000 patterns of 16.\n")


def _short_rows():
    """L1 on short rows. OpenCV takes no float64."""
    import cv2

    cv2.setNumThreads(la.get_threads())
    rng, shapes = np.random.default_rng(0), [(100_000, 1), (5000, 10), (5000, 200), (200, 2000)]
    header("L1 against OpenCV", *(f"{cues:,} among {stored:,}" for stored, cues in shapes))
    for (dtype, sums), size in product([("u1", cv2.CV_32S), ("f4", cv2.CV_32F)], (8, 32, 128)):
        ratios = []
        for shape in shapes:
            X, cues = ((256 * rng.random((count, size))).astype(dtype) for count in shape)
            recall = partial(la.SimilarityMemory("l1").fit(X).recall, cues)

            def search(X=X, cues=cues, sums=sums):
                return X[cv2.batchDistance(cues, X, sums, normType=cv2.NORM_L1, K=1)[1][:, 0]]

            np.testing.assert_array_equal(recall(), search())
            ratios.append(seconds(search, 0.05) / seconds(recall, 0.05))
        row(f"{size} elements, {X.dtype}", *map(show_ratio, ratios))
    print()


def _gaps():
    """The RMSE of filled gaps, with each column scaled to [0, 1]."""
    from sklearn import datasets
    from sklearn.impute import KNNImputer, SimpleImputer

    from lattice_am.estimators import MemoryTransformer

    header("a fifth missing, `fit_transform`", "column mean", "`KNNImputer`", "`MemoryTransformer`")
    for name in ("wine", "iris", "breast_cancer", "diabetes"):
        X = getattr(datasets, f"load_{name}")().data
        X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
        gaps = np.random.default_rng(0).random(X.shape) < 0.2
        imputers = SimpleImputer(), KNNImputer(), MemoryTransformer()
        errors = [(i.fit_transform(np.where(gaps, np.nan, X)) - X)[gaps] for i in imputers]
        row(name.replace("_", " "), *(f"{np.sqrt(np.mean(e**2)):.3f}" for e in errors))
    print()


def nearest():
    _embeddings()
    _short_rows()
    _gaps()
    _images()


def _images(stored=2500, count=100):
    import cv2

    if (folder := data("patterns")) is None:
        return
    with np.load(folder / "cifar10.npz") as arrays:
        X = arrays["images"][:stored]
    noise = imaging.NOISES["salt-and-pepper"]
    cues = np.array([noise(image, 0.3, seed=seed) for seed, image in enumerate(X[:count])])
    cv2.setNumThreads(la.get_threads())

    def search(images=cues):
        rows = images.reshape(count, -1), X.reshape(stored, -1)
        return X[cv2.batchDistance(*rows, cv2.CV_32S, normType=cv2.NORM_L1, K=1)[1][:, 0]]

    found = search()
    projected = [masked_projection(X, *pair) for pair in zip(cues, found, strict=True)]
    memories = {
        '`SimilarityMemory("l1")`': (la.SimilarityMemory("l1"), found),
        "`PotentialFieldMemory()`": (la.PotentialFieldMemory(), None),
        "`ProjectionMemory(masking=True)`": (la.ProjectionMemory(masking=True), projected),
    }
    title = f"{count} cues, {stored:,} CIFAR-10 images"
    header(title, "right pattern", "this library", "`cv2.batchDistance`", "ratio")
    for name, (memory, expected) in memories.items():
        recall = partial(memory.fit(X).recall, cues)
        with warnings.catch_warnings(action="ignore", category=la.RecallWarning):
            results = recall()
            own, peer = seconds(recall), seconds(search)
        # The field chooses its own distance, so it need not agree with the nearest pattern in L1.
        if expected is not None:
            np.testing.assert_array_equal(results, expected)
        right = (search(results) == X[:count]).all(axis=(1, 2, 3)).mean()
        row(name, f"{right:.0%}", show_time(own), show_time(peer), show_ratio(peer / own))
    right = (found == X[:count]).all(axis=(1, 2, 3)).mean()
    print(f"\nOpenCV's nearest pattern is the right one for {right:.0%} of the cues.")
