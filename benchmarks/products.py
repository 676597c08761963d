"""Dense products."""

import time
from functools import partial

import numpy as np

import lattice_am as la
from benchmarks.common import header, once, row, seconds, show_ratio, show_time
from lattice_am import tnorms
from lattice_am.relations import compose, subproduct

N = 1024
# The slow peers get this many rows of the product, and their time is scaled up.
SLOW_ROWS = 32
rng = np.random.default_rng(0)


def rested(work):
    """Time work once the other libraries' threads have stopped spinning."""
    time.sleep(0.3)
    return seconds(work)


def numpy_product(A, B, combine):
    return np.array([combine(a[:, None], B).max(axis=0) for a in A])


def against_peers():
    import graphblas
    import skfuzzy
    import tropical_gemm

    graphblas.ss.config["nthreads"] = la.get_threads()
    A, B = rng.random((2, N, N))
    A32, B32 = A.astype(np.float32), B.astype(np.float32)
    A8, B8 = rng.integers(0, 256, (2, N, N), np.uint8)
    left, right = (graphblas.Matrix.from_dense(matrix) for matrix in (A32, B32))
    few = slice(SLOW_ROWS)
    header("1024³ product", "this library", "peer", "its time", "ratio")

    def compare(work, ours, peer, theirs, share=1):
        expected = np.reshape(theirs(), (-1, N))
        np.testing.assert_array_equal(ours()[: len(expected)], expected)
        own, other = rested(ours), rested(theirs) * share
        row(work, show_time(own), peer, show_time(other), show_ratio(other / own))

    def compare_with_sgemm(work, ours):
        own, other = rested(ours), rested(lambda: A32 @ B32)
        row(work, show_time(own), "`sgemm`", show_time(other), show_ratio(other / own))

    plus32, plus64 = partial(compose, A32, B32, "max-plus"), partial(compose, A, B, "max-plus")
    gemm32, gemm64 = tropical_gemm.maxplus_matmul, tropical_gemm.maxplus_matmul_f64
    compare("max-plus, float32", plus32, "tropical-gemm", lambda: gemm32(A32, B32))
    compare("max-plus, float64", plus64, "tropical-gemm", lambda: gemm64(A, B))

    least, scale = partial(compose, A32, B32, "minimum"), N / SLOW_ROWS
    name, max_min = "max-min, float32", graphblas.semiring.max_min
    compare(name, least, "python-graphblas", lambda: left.mxm(right, max_min).new().to_dense())
    compare(name, least, "scikit-fuzzy", lambda: skfuzzy.maxmin_composition(A32[few], B32), scale)
    compare(name, least, "NumPy", lambda: numpy_product(A32[few], B32, np.minimum), scale)
    compare_with_sgemm(name, least)

    def bounded_sum(a, b):
        return np.maximum(b, ~a) - ~a

    name, levels = "Łukasiewicz, `uint8`", partial(compose, A8, B8, "lukasiewicz")
    compare(name, levels, "NumPy", lambda: numpy_product(A8[few], B8, bounded_sum), scale)
    compare_with_sgemm(name, levels)

    threads, together = la.get_threads(), rested(least)
    la.set_threads(1)
    alone = rested(least)
    la.set_threads(None)
    times = show_time(together), "one thread", show_time(alone), show_ratio(alone / together)
    row(f"max-min, {threads} threads", *times)


def shapes():
    header("max-min, float32: rows × depth × columns", "time", "10⁹ steps a second")
    for rows, depth, columns in (
        *((1024, 1024, 1024), (1000, 999, 1001), (257, 257, 257), (4096, 8, 4096)),
        *((1, 4096, 4096), (4096, 4096, 1), (4096, 4096, 8), (8, 262144, 8), (262144, 8, 8)),
    ):
        A, B = rng.random((rows, depth), np.float32), rng.random((depth, columns), np.float32)
        best = seconds(partial(compose, A, B, "minimum"), 0.3)
        row(
            f"{rows} × {depth} × {columns}", show_time(best), f"{A.size * columns / best / 1e9:.1f}"
        )


def other_tnorms():
    A, B = rng.random((2, 256, 256))
    named = ("product", "lukasiewicz", "nilpotent-minimum", "einstein", "frank:2", "yager:2")
    subjects = {spec: tnorms.get(spec) for spec in (*named, "dombi:2", "aczel-alsina:2")}
    subjects["Einstein, from its formula"] = tnorms.from_formula("a*b/(2-a-b+a*b)")
    subjects["Einstein, as a function"] = tnorms.from_function(
        lambda a, b: a * b / (2 - a - b + a * b)
    )
    header("256³, float64", "product, ns a step", "residuum, ns a step")
    for name, t in subjects.items():
        cells = []
        for product in (compose, subproduct):
            product(A[:16], B, t)
            best = min(once(partial(product, A, B, t))[0] for _ in range(2))
            cells.append(f"{best / 256**3 * 1e9:.2g}")
        row(name, *cells)
