import tracemalloc

import numpy as np
import pandas as pd
import pytest

import lattice_am as la
from lattice_am.kernels.threads import using_threads
from lattice_am.relations import regression

inf = np.inf
PLAIN = {
    "product": lambda w, x: (w * x).max(axis=-1),
    "minimum": lambda w, x: np.minimum(w, x).max(axis=-1),
    "max-plus": lambda w, x: (w + x).max(axis=-1),
    "min-plus": lambda w, x: (w + x).min(axis=-1),
    "yager:2.5": lambda w, x: (1 - ((1 - w) ** 2.5 + (1 - x) ** 2.5) ** 0.4).max(axis=-1).clip(0),
    "hamacher:1e4": lambda w, x: (w * x / (1 + 9999 * (1 - w) * (1 - x))).max(axis=-1),
    "schweizer-sklar:3": lambda w, x: (w**3 + x**3 - 1).max(axis=-1).clip(0) ** (1 / 3),
    "schweizer-sklar:10": lambda w, x: (w**10 + x**10 - 1).max(axis=-1).clip(0) ** 0.1,
}


def problem(spec, rng, X=None, outputs=4):
    """Return 500 noisy pairs, and more inputs with their true results."""
    X = rng.random((1500, 10)) if X is None else X
    truth = PLAIN[spec](rng.random((outputs, X.shape[1])), X[:, None])
    Y = truth[:500] + rng.normal(0, 0.05, (500, outputs))
    return X[:500], Y if "plus" in spec else Y.clip(0, 1), X[500:], truth[500:]


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.mark.parametrize("inputs", ["uniform", "dark", "correlated"])
@pytest.mark.parametrize("spec", ["product", "minimum", "max-plus", "min-plus"])
def test_it_predicts_from_noisy_targets(spec, inputs, rng):
    X = rng.random((1500, 10))
    X = {"uniform": X, "dark": X**3, "correlated": 0.2 * X + 0.8 * rng.random((1500, 1))}[inputs]
    X, Y, cues, truth = problem(spec, rng, X)
    assert rmse(la.LeastSquaresMemory(spec).fit(X, Y).recall(cues), truth) < 0.02


# Under the last, no estimator expects less than 0.027, and the least squared error gives 0.05.
@pytest.mark.parametrize(("p", "most"), [(3, 0.02), (10, 0.036)])
def test_it_predicts_under_a_steep_product(p, most, rng):
    X, Y, cues, truth = problem(spec := f"schweizer-sklar:{p}", rng, outputs=30)
    assert rmse(la.LeastSquaresMemory(spec).fit(X, Y).recall(cues), truth) < most


def test_clipped_noise_does_not_lift_small_results(rng):
    X, Y, cues, truth = problem("hamacher:1e4", rng, outputs=30)
    errors = la.LeastSquaresMemory("hamacher:1e4").fit(X, Y).recall(cues) - truth
    assert abs(errors.mean()) < 0.003
    assert rmse(errors, 0) < 0.02


def test_true_zeros_do_not_count_as_clipped(rng):
    y = rng.uniform(0.5, 1, (400, 1)) * (rng.random((400, 1)) < 0.4)
    memory = la.LeastSquaresMemory("product", threshold=False).fit(np.ones_like(y), y)
    assert memory.weights().item() == pytest.approx(y.mean(), 1e-3)


def test_with_one_input_it_is_ordinary_regression(rng):
    x, y = rng.random((2, 50, 1))
    slope = la.LeastSquaresMemory("product", threshold=False).fit(x, y / 2).weights().item()
    assert slope == pytest.approx((x * y / 2).sum() / (x * x).sum(), 1e-4)
    shift = la.LeastSquaresMemory("max-plus").fit(x, y).weights().item()
    assert shift == pytest.approx((y - x).mean(), abs=1e-5)


@pytest.mark.parametrize("spec", ["product", "minimum", "max-plus"])
def test_it_is_never_worse_than_the_lattice_memory(spec, rng):
    for count in (1, 2, 5, 30):
        X, Y = rng.integers(4, size=(2, count, 3)) / 3
        errors = [
            ((kind(spec).fit(X, Y).recall(X) - Y) ** 2).sum(axis=0)
            for kind in (la.LeastSquaresMemory, la.LatticeMemory)
        ]
        assert (errors[0] <= errors[1] + 1e-12).all()


def test_it_learns_a_threshold_and_recalls_by_its_weights(rng):
    X = rng.random((400, 2))
    Y = np.maximum(0.4, 0.9 * X[:, :1]) + rng.normal(0, 0.02, (400, 1))
    memory = la.LeastSquaresMemory("product").fit(X, Y.clip(0, 1))
    W, threshold = memory.weights(), memory.threshold_
    assert (W[0, 0], threshold[0]) == pytest.approx((0.9, 0.4), abs=0.01)
    expected = np.maximum(threshold, PLAIN["product"](W, X[:, None]))
    np.testing.assert_array_equal(memory.recall(X), expected)


def test_noise_that_is_clipped_at_the_bottom_makes_no_threshold(rng):
    X = rng.random((600, 1)) * (rng.random((600, 1)) < 0.2)
    Y = np.maximum([0, 0.05], X) + rng.normal(0, 0.05, (600, 2))
    threshold = la.LeastSquaresMemory("product").fit(X, Y.clip(0, 1)).threshold_
    assert threshold.tolist() == [0, pytest.approx(0.05, abs=0.01)]


def test_the_dual_is_the_mirror_image(rng):
    X, Y, cues, truth = problem("product", rng)
    memory = la.LeastSquaresMemory("product", dual=True).fit(1 - X, 1 - Y)
    assert rmse(memory.recall(1 - cues), 1 - truth) < 0.02


def test_a_learnt_parameter_is_saved_with_the_weights(rng, tmp_path, monkeypatch):
    X, Y, cues, _ = problem("yager:2.5", rng, outputs=3)
    memory = la.LeastSquaresMemory("yager:0.5", tune=True).fit(X, Y)
    assert memory.algebra_.params["p"] == pytest.approx(2.5, 0.15)
    memory.save(tmp_path / "memory.npz")
    monkeypatch.delattr(regression, "least_squares")
    loaded = la.load(tmp_path / "memory.npz")
    assert (loaded.algebra, loaded.algebra_) == ("yager:0.5", memory.algebra_)
    np.testing.assert_array_equal(loaded.recall(cues), memory.recall(cues))


def test_threads_and_other_outputs_change_no_weight(rng):
    X, Y, *_ = problem("product", rng, outputs=7)
    with using_threads(1):
        W = la.LeastSquaresMemory().fit(X, Y).weights()
    with using_threads(3):
        np.testing.assert_array_equal(la.LeastSquaresMemory().fit(X, Y).weights(), W)
    np.testing.assert_array_equal(la.LeastSquaresMemory().fit(X, Y[:, 2:3]).weights(), W[2:3])


def test_it_holds_no_array_of_all_the_terms(rng, monkeypatch):
    monkeypatch.setattr(regression, "_MOST_TURNS", 1)
    X, Y = rng.random((300, 80)), rng.random((300, 80))
    # Compiling takes memory too, so it comes first.
    la.LeastSquaresMemory().fit(X, Y)
    tracemalloc.start()
    with using_threads(1):
        la.LeastSquaresMemory().fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes * 80 / 2


def test_results_are_written_as_the_targets_were(rng):
    X, Y, cues, truth = problem("product", rng)
    X8, Y8, cues8 = (np.rint(255 * a).astype(np.uint8) for a in (X, Y, cues))
    levels = la.LeastSquaresMemory().fit(X8, Y8).recall(cues8)
    assert levels.dtype == np.uint8
    assert rmse(levels / 255, truth) < 0.02
    np.testing.assert_array_equal(la.LeastSquaresMemory().fit(X8[:9]).recall(X8[:9]), X8[:9])
    whole = la.LeastSquaresMemory("max-plus").fit(
        pd.DataFrame({"x": [0, 0]}), pd.DataFrame({"y": [1, 2]})
    )
    assert whole.recall(pd.Series({"x": 1})).to_dict() == {"y": pytest.approx(2.5, 1e-4)}


def test_absent_inputs_are_no_obstacle(rng):
    X = np.where(rng.random((1500, 4)) < 0.5, -inf, rng.random((1500, 4)))
    X[np.arange(1500), rng.integers(4, size=1500)] = 0
    X, Y, cues, truth = problem("max-plus", rng, X)
    assert rmse(la.LeastSquaresMemory("max-plus").fit(X, Y).recall(cues), truth) < 0.02


def test_it_says_what_it_cannot_fit():
    with pytest.raises(ValueError, match="chain of floats"):
        la.LeastSquaresMemory(la.algebra.Heyting(la.algebra.Chain(3)))
    with pytest.raises(ValueError, match="no parameter"):
        la.LeastSquaresMemory("product", tune=True).fit([[0.5]], [[0.5]])
    with pytest.raises(ValueError, match="squared error is infinite"):
        la.LeastSquaresMemory("max-plus").fit([[0.0], [1.0]], [[inf], [1.0]])
