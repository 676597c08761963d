"""Witnesses, and the least-squares memory."""

from functools import partial

import numpy as np

import lattice_am as la
from benchmarks.common import header, once, row, seconds, show_ratio, show_time
from benchmarks.products import N, rested
from lattice_am.relations import compose, witnesses

CONTINUOUS = (
    *("minimum", "product", "lukasiewicz", "einstein", "frank:10", "yager:2.5", "dombi:2"),
    *("aczel-alsina:0.5", "schweizer-sklar:2", "dubois-prade:0.5"),
)
# Near the drastic product, which jumps, and under which most targets are clipped at 0.
STEEP = (
    *(f"schweizer-sklar:{p}" for p in (3, 4, 5, 10)),
    *("yager:0.2", "sugeno-weber:-0.99", "hamacher:1e5", "dombi:0.1"),
)
PAIRS, INPUTS, NOISE, SEEDS = 500, 10, 0.05, 10


def witness_times():
    import tropical_gemm

    A, B = np.random.default_rng(0).random((2, N, N), np.float32)
    ours = partial(witnesses, A, B, "max-plus")
    theirs = partial(tropical_gemm.maxplus_matmul_with_argmax, A, B)
    np.testing.assert_array_equal(ours(), np.reshape(theirs()[1], (N, N)))
    own, other = rested(ours), rested(theirs)
    header("1024³, float32", "`witnesses`", "tropical-gemm's argmax", "ratio")
    row("max-plus", show_time(own), show_time(other), show_ratio(other / own))
    print()
    kinds = {
        "uniform": lambda M: M,
        "tenths": lambda M: M.round(1),
        "hundredths": lambda M: M.round(2),
        "0 or 1": lambda M: (M < 0.03).astype(M.dtype),
        "95% zero": lambda M: np.maximum(0, 20 * M - 19),
        "constant": lambda M: np.full_like(M, 0.7),
        "clipped": lambda M: M.clip(0, 0.9),
    }
    header("`witnesses` over `compose`", *kinds)
    for spec in ("max-plus", "nilpotent-minimum", *CONTINUOUS):
        # This one has no generator, and so is too slow for all the rows.
        rows, ratios = A[: N // 128] if spec.startswith("dubois") else A, []
        for kind in kinds.values():
            operands = kind(rows), kind(B), spec
            own, plain = (seconds(partial(f, *operands), 0) for f in (witnesses, compose))
            ratios.append(show_ratio(own / plain))
        row(spec, *ratios)


def noisy_pairs(spec, seed, outputs):
    """Return pairs with noise on their targets, and new inputs with their true results."""
    rng, lattice = np.random.default_rng(seed), la.get_algebra(spec).lattice
    X, W = rng.random((5 * PAIRS, INPUTS)), rng.random((INPUTS, outputs))
    truth = compose(X, W, spec)
    Y = np.clip(truth + rng.normal(0, NOISE, truth.shape), lattice.bottom, lattice.top)
    return (X[:PAIRS], Y[:PAIRS]), X[PAIRS:], truth[PAIRS:]


def least_squares():
    header("RMSE, 5 outputs", "least squares", "its worst seed", "implicative", "time to fit")
    for spec in ("max-plus", *CONTINUOUS, *STEEP):
        errors, times = [], []
        for seed in range(SEEDS):
            pairs, cues, truth = noisy_pairs(spec, seed, 5)
            time, memory = once(partial(la.LeastSquaresMemory(spec).fit, *pairs))
            results = memory.recall(cues), la.LatticeMemory(spec).fit(*pairs).recall(cues)
            errors.append([np.sqrt(np.mean((result - truth) ** 2)) for result in results])
            times.append(time)
        own, implicative = np.transpose(errors)
        cells = f"{own.mean():.4f}", f"{own.max():.4f}", f"{implicative.mean():.2f}"
        row(spec, *cells, show_time(np.median(times)))
    print()
    header("Yager's p = 2.5, learnt with W", "median error", "worst seed")
    for outputs in (1, 5):
        memory = la.LeastSquaresMemory("yager:1", tune=True)
        found = [
            memory.fit(*noisy_pairs("yager:2.5", seed, outputs)[0]).algebra_.params["p"]
            for seed in range(SEEDS)
        ]
        errors = np.abs(np.array(found) / 2.5 - 1)
        row(f"outputs: {outputs}", f"{np.median(errors):.1%}", f"{errors.max():.1%}")
