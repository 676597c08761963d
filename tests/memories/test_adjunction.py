"""A fitted memory's dilation and erosion, against their definitions and the adjunction's laws."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings

import lattice_am as la
from tests import definitions as plain
from tests.algebras import OTHERS
from tests.definitions import drawn_values, exactly, random_values
from tests.effort import SEARCH

TOPOLOGIES = [None, "band:3:F", "blocks:4", "window:3", "similar:3"]


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("spec", ["lukasiewicz", "product"])
@settings(max_examples=5 * SEARCH)
@given(X=drawn_values((3, 2, 3), np.uint8), x=drawn_values((4, 2, 3), np.uint8))
def test_on_levels_the_adjunction_is_exact(spec, dual, topology, X, x):
    assume(X.max() > 1)
    memory = la.ImplicativeMemory(spec, topology, dual=dual).fit(X)
    pair, leq = memory.adjunction, np.greater_equal if dual else np.less_equal
    # Images that sit on the edge of the equivalence, and those just beside it.
    xs = np.concatenate([x, X, pair.erode(x), np.maximum(pair.erode(x), 1) - 1])
    ys = np.concatenate([x, X, pair.dilate(x), np.maximum(pair.dilate(x), 1) - 1])
    np.testing.assert_array_equal(
        leq(pair.dilate(xs)[:, None], ys).all(axis=(2, 3)),
        leq(xs[:, None], pair.erode(ys)).all(axis=(2, 3)),
    )
    for function in (pair.dilate, pair.erode, pair.opening, pair.closing):
        np.testing.assert_array_equal(function(X), X, strict=True)


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("spec", ["minimum", "product", "max-plus"])
def test_recall_is_the_dilation_above_the_threshold(spec, topology, rng):
    X, x = random_values(rng, (2, 3, 4, 5), np.float64)
    memory = la.LatticeMemory(spec, topology).fit(X)
    pair, floor = memory.adjunction, memory.threshold_.reshape(4, 5)
    np.testing.assert_allclose(np.maximum(floor, pair.dilate(x)), memory.recall(x), 0, 1e-12)
    # The erosion is the greatest fixed point below: repeat the definition until it is still.
    W, expected = memory.weights()[..., None], x.reshape(3, 20).T
    for _ in range(20):
        expected = memory.working_algebra().left_residual(W, expected[:, None]).min(axis=0)
    np.testing.assert_allclose(pair.erode(x), expected.T.reshape(x.shape), 0, 1e-12)


@pytest.mark.parametrize("outputs", [None, 5])
@pytest.mark.parametrize("copies", [1, 50])
@pytest.mark.parametrize("spec", ["product", "frank:5", "yager:2"])
def test_the_erosion_of_any_form_of_weights_is_its_definition(spec, copies, outputs, rng):
    X, Y = (random_values(rng, (3, size), np.float64) for size in (14, outputs or 14))
    Y, y, definition = Y if outputs else X, rng.random(Y.shape[1]), plain.on_reals(spec)
    W = definition.weights(exactly(X), exactly(Y))
    expected = definition.implies(W, exactly(y)[:, None]).min(axis=0).astype(float)
    targets = np.tile(Y, copies) if outputs else None
    pair = la.ImplicativeMemory(spec).fit(np.tile(X, copies), targets).adjunction
    np.testing.assert_allclose(pair.erode(np.tile(y, copies)), np.tile(expected, copies), 0, 1e-12)


@pytest.mark.parametrize("name", ["diamond", "non-commutative", "chain"])
def test_on_other_lattices_an_opening_lowers_and_a_closing_raises(name, rng):
    lattice = OTHERS[name].lattice
    X, x = (lattice.sample(18, rng).reshape(3, 6) for _ in range(2))
    pair = la.LatticeMemory(OTHERS[name]).fit(X, X[:, 1:5][::-1]).adjunction
    assert lattice.leq(pair.opening(x[:, :4]), x[:, :4]).all()
    assert lattice.leq(x, pair.closing(x)).all()
    np.testing.assert_array_equal(pair.dilate(pair.closing(x)), pair.dilate(x))


def test_a_correlation_memory_erodes_by_its_weights(rng):
    X, Y, y = rng.random((3, 6)), rng.random((3, 4)), rng.random(4)
    W = (Y[:, :, None] * X[:, None]).max(axis=0)
    pair = la.CorrelationMemory("product").fit(X, Y).adjunction
    np.testing.assert_allclose(pair.erode(y), np.minimum(1, y[:, None] / W).min(axis=0))


def test_labels_run_the_other_way_and_unknown_targets_bound_nothing():
    W = pd.DataFrame([[1.0, 0.5, 0.25], [0.5, 1.0, 1.0]], ["p", "q"], ["a", "b", "c"])
    pair = la.LatticeMemory.from_weights(W, "product").adjunction
    eroded = pair.erode(pd.Series({"q": 0.5, "p": 0.125}))
    assert eroded.to_dict() == {"a": 0.125, "b": 0.25, "c": 0.5}
    assert pair.dilate(pd.Series({"c": 1.0, "b": 0.0, "a": 0.0})).to_dict() == {"p": 0.25, "q": 1.0}
    assert pair.erode(np.ma.array([0.0, 0.5], mask=[True, False])).tolist() == [1, 0.5, 0.5]


def test_two_valued_patterns_keep_their_notation():
    pair = la.ImplicativeMemory().fit([[1, 1, -1], [-1, -1, 1]]).adjunction
    assert pair.dilate([1, -1, -1]).tolist() == [1, 1, -1]
    assert pair.erode([1, -1, 1]).tolist() == [-1, -1, 1]
