import itertools
import signal
import tracemalloc

import numpy as np
import psutil
import pytest

import lattice_am as la
from lattice_am.io import resources
from lattice_am.memories import span

WEIGHTS = {
    "squared": np.ones_like,
    "huber": lambda e: np.minimum(1, 1.345 / e),
    "tukey": lambda e: np.maximum(1 - (e / 4.685) ** 2, 0) ** 2,
}


def reweighted(X, cue, loss):
    root = np.ones(len(cue))
    for _ in range(50):
        a = np.linalg.lstsq((X * root).T, cue * root)[0]
        errors = np.abs(cue - a @ X)
        root = np.sqrt(WEIGHTS[loss](errors * 0.6745 / np.median(errors)))
    return a


@pytest.mark.parametrize("loss", WEIGHTS)
def test_a_subspace_memory_regresses_the_known_elements_on_the_patterns(loss, rng):
    X, Y = rng.uniform(0.2, 0.8, (4, 90)), rng.uniform(0.2, 0.8, (4, 3))
    cues = np.where(rng.random(X.shape) < 0.2, 1, X + rng.normal(0, 0.03, X.shape))
    for known in (np.ones(X.shape, bool), rng.random(X.shape) < 0.7):
        a = np.array([reweighted(X[:, m], q[m], loss) for q, m in zip(cues, known, strict=True)])
        for targets in (X, Y):
            memory = la.SubspaceMemory(loss).fit(X, None if targets is X else targets)
            np.testing.assert_allclose(memory.recall(cues, known=known), a @ targets, atol=1e-6)


def test_tukeys_loss_ignores_a_background_that_is_black_in_every_pattern(rng):
    X = rng.integers(1, 256, (3, 300), np.uint8) * (np.arange(300) < 100)
    cues = X * (rng.random(X.shape) < 0.8)
    np.testing.assert_array_equal(la.SubspaceMemory().fit(X).recall(cues), X)


def test_patterns_that_depend_on_others_up_to_rounding_add_nothing_to_the_span(rng):
    X, cue = rng.random((2, 20), np.float32), rng.random(20)
    more = np.vstack([X, X[0] / 3 + X[1] / 2, X[0]])
    results = [la.SubspaceMemory("squared").fit(stack).recall(cue) for stack in (X, more)]
    np.testing.assert_allclose(*results, atol=1e-6)


def test_on_patterns_that_carry_kernels_the_method_is_the_published_pair_of_products(rng):
    X, Z = rng.random((3, 9)), np.eye(3, 9)
    X[:, :3] = np.eye(3)
    cues = rng.random((20, 9)) * (np.arange(9) < 8)
    M = (Z[:, :, None] - Z[:, None, :]).max(axis=0)
    W = (X[:, :, None] - Z[:, None, :]).min(axis=0)
    hidden = (M + cues[:, None, :]).min(axis=2)
    memory = la.KernelMemory().fit(X)
    np.testing.assert_allclose(memory.recall(cues), (W + hidden[:, None, :]).max(axis=2))
    assert np.flatnonzero(memory.kernels_).tolist() == [0, 1, 2]


def test_kernels_tell_apart_every_two_valued_pattern_even_those_inside_others():
    X = np.array(list(itertools.product([False, True], repeat=6)))
    np.testing.assert_array_equal(la.KernelMemory().fit(X).recall(X), X)


def test_a_few_images_have_small_kernels(rng):
    X = rng.integers(256, size=(8, 32, 32), dtype=np.uint8)
    memory = la.KernelMemory().fit(X)
    assert memory.kernels_.sum() <= 2 * len(X)
    np.testing.assert_array_equal(memory.recall(np.where(memory.kernels_, X, ~X)), X)


@pytest.mark.parametrize("count", [3, 4])
@pytest.mark.parametrize(("name", "quantiles"), [("median", [0.5]), ("mid", [0, 1])])
def test_the_median_memory_is_as_defined(name, quantiles, count, rng):
    X, Y, cue = rng.random((count, 7)), rng.random((count, 5)), rng.random(7)
    M = np.quantile(Y[:, :, None] - X[:, None, :], quantiles, axis=0).mean(axis=0)
    for known in (np.ones(7, bool), np.arange(7) % 2 == 0):
        expected = np.quantile((M + cue)[:, known], quantiles, axis=1).mean(axis=0).clip(0, 1)
        np.testing.assert_allclose(
            la.MedianMemory(name).fit(X, Y).recall(cue, known=known), expected
        )


def test_the_median_memory_refuses_a_large_image():
    with pytest.raises(la.TooLargeError, match="smaller patterns"):
        la.MedianMemory().fit(np.zeros((2, 512, 512), np.uint8))


@pytest.mark.parametrize("name", ["kernel", "subspace", "hopfield"])
def test_a_fit_that_has_no_room_is_refused_before_it_copies(name, monkeypatch):
    monkeypatch.setattr(resources, "available_bytes", lambda: 10**7)
    X = np.zeros((100, 20_000), np.uint8)
    tracemalloc.start()
    with pytest.raises(la.TooLargeError, match="store fewer"):
        la.memories.get(name).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


@pytest.fixture
def heeding_ctrl_c():
    """A suite that runs in the background inherits an ignored SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("heeding_ctrl_c")
def test_a_basis_from_a_child_process_is_the_same_and_ctrl_c_ends_the_child(monkeypatch, rng):
    X, cue = rng.random((5, 40)), rng.random(40)
    expected = la.SubspaceMemory().fit(X).recall(cue)
    monkeypatch.setattr(span, "_LONG", 0)
    np.testing.assert_allclose(la.SubspaceMemory().fit(X).recall(cue), expected, 1e-12)
    children = psutil.Process().children()
    # This child presses Ctrl-C, and then never answers.
    stalled = (
        "import os, sys, time; sys.stdin.buffer.read(); os.kill(os.getppid(), 2); time.sleep(99)"
    )
    monkeypatch.setattr(span, "_CHILD", stalled)
    with pytest.raises(KeyboardInterrupt):
        la.SubspaceMemory().fit(X)
    assert psutil.Process().children() == children
    monkeypatch.setattr(span, "_CHILD", "pass")
    with pytest.raises(ChildProcessError, match="basis failed"):
        la.SubspaceMemory().fit(X)
