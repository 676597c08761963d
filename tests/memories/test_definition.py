"""Every fast path equals the plain definition: exactly on levels, on floats within TOLERANCE."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lattice_am as la
from lattice_am.encoding.fractions import holds_bits
from lattice_am.topology import Adjacency, Band, Blocks, Similar, Strength, Window
from lattice_am.weights import choice
from tests import definitions as plain
from tests.definitions import CLOSED_ON_LEVELS, MEMBERS, drawn_values, exactly, random_values, scale
from tests.effort import SEARCH

TOLERANCE = {np.float64: 1e-12, np.float32: 1e-5}
DTYPES = [np.uint8, np.uint16, np.float32, np.float64]


def reference(spec, dtype):
    """Return the definition, how to give it numbers, its 1, and the tolerance in dtype units."""
    if spec in CLOSED_ON_LEVELS and scale(dtype) > 1:
        return plain.on_levels(spec, scale(dtype)), lambda v: v.astype(int), scale(dtype), 0
    return plain.on_reals(spec), exactly, 1, TOLERANCE.get(dtype, 0.5 + 1e-9)


def topologies(draw, shape, memory_with):
    """Yield each topology with its connections; `None` stands for those that the memory reports."""
    size, order = int(np.prod(shape)), draw(st.sampled_from("CF"))
    width = draw(st.integers(1, size + 2))
    links = draw(arrays(bool, (size, size), fill=st.nothing()))
    yield None, np.ones((size, size), bool)
    yield Band(width, order), plain.band(shape, width, order)
    yield Blocks(width, order), plain.blocks(shape, width, order)
    yield Window(3), plain.window(shape, 3)
    yield Adjacency(links), links | np.eye(size, dtype=bool)
    # Which connections these two choose is tested with the topologies.
    for learned in (Similar(3), Strength(0.7)):
        kept = memory_with(learned).sparse_weights()
        kept.data[:] = 1
        yield learned, kept.toarray() == 1


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("spec", MEMBERS)
@settings(max_examples=4 * SEARCH)
@given(data=st.data(), shape=st.sampled_from([(3, 4), (2, 2, 3), (5, 1)]), count=st.integers(1, 3))
def test_recall_on_every_topology(spec, dtype, data, shape, count):
    X, cue = (data.draw(drawn_values(s, dtype)) for s in ((count, *shape), shape))
    assume(not holds_bits(X))
    definition, given_as, one, tolerance = reference(spec, dtype)
    rows, x = given_as(X.reshape(len(X), -1)), given_as(cue.ravel())
    W = definition.weights(rows)
    for topology, kept in topologies(
        data.draw, shape, lambda t: la.ImplicativeMemory(spec, t).fit(X)
    ):
        memory = la.ImplicativeMemory(spec, topology).fit(X)
        states = definition.iterate(np.where(kept, W, 0), rows.min(axis=0), x)
        for steps, state in ((1, states[:2][-1]), (None, states[-1])):
            result = memory.recall(cue, steps=steps, cap=False)
            assert result.dtype == dtype
            expected = state.astype(float) * (scale(dtype) / one)
            np.testing.assert_allclose(result.ravel(), expected, 0, tolerance)
        np.testing.assert_array_equal(memory.recall(X), X)
        assert memory.density == kept.mean()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("spec", MEMBERS)
@settings(max_examples=4 * SEARCH)
@given(data=st.data(), threshold=st.booleans(), is_below=st.booleans())
def test_recall_without_the_matrix(spec, dtype, data, threshold, is_below):
    X, Y, cue = (data.draw(drawn_values(shape, dtype)) for shape in ((3, 14), (3, 5), 14))
    assume(not (holds_bits(X) or holds_bits(Y)))
    cue = np.minimum(cue, X[0]) if is_below else cue
    definition, given_as, one, tolerance = reference(spec, dtype)
    # Repeating elements makes the patterns long and leaves the definition short.
    inputs, outputs = np.random.default_rng(0).permutation(700) % 14, np.arange(500) % 5
    for targets, copies in ((None, inputs), (Y, outputs)):
        rows = given_as(X if targets is None else Y)
        floor = rows.min(axis=0) * threshold
        expected = definition.step(definition.weights(given_as(X), rows), floor, given_as(cue))
        memory = la.ImplicativeMemory(spec, threshold=threshold)
        memory.fit(X[:, inputs], None if targets is None else Y[:, outputs])
        assert memory.nbytes <= 8 * len(copies)
        result = memory.recall(cue[inputs], cap=False)
        np.testing.assert_allclose(
            result, expected[copies].astype(float) * (scale(dtype) / one), 0, tolerance
        )


def test_weights_and_threshold_are_equation_five(rng):
    X, Y = random_values(rng, (3, 2, 4), np.uint8), random_values(rng, (3, 5), np.uint8)
    expected = plain.on_levels("lukasiewicz", 255).weights(
        X.reshape(3, 8).astype(int), Y.astype(int)
    )
    memory = la.ImplicativeMemory().fit(X, Y)
    np.testing.assert_array_equal(memory.weights(np.uint8), expected, strict=False)
    np.testing.assert_allclose(memory.weights(), expected / 255, 0, 1e-15)
    np.testing.assert_array_equal(memory.threshold_, Y.min(axis=0) / 255)


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("spec", CLOSED_ON_LEVELS)
@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("seed", range(SEARCH))
def test_pruning_and_tiles_change_nothing_on_thousands_of_distinct_elements(
    spec, dual, seed, count
):
    rng, shape = np.random.default_rng(seed), (50, 45)
    X = np.clip(rng.normal(0, 9, (count, *shape)).cumsum(axis=2) + 128, 0, 255).astype(np.uint8)
    noisy = np.clip(X[0] + rng.normal(0, 20, shape), 0, 255).astype(np.uint8)
    cues = np.array([X[0] * (rng.random(shape) < 0.1), noisy])
    definition, rows = plain.on_levels(spec, 255), X.reshape(count, -1).astype(np.int16)
    W, mirror = definition.weights(rows), np.invert if dual else np.copy
    for topology, kept in ((None, True), (Window(3), plain.window(shape, 3))):
        memory = la.ImplicativeMemory(spec, topology, dual=dual).fit(mirror(X))
        V, states = np.where(kept, W, 0), []
        for cue in cues:
            states.append(definition.iterate(V, rows.min(axis=0), cue.ravel().astype(np.int16)))
            trace = memory.trace(mirror(cue))
            np.testing.assert_array_equal(
                mirror(trace.states).reshape(-1, rows.shape[1]), states[-1]
            )
        batch = mirror(memory.recall(mirror(cues)))
        np.testing.assert_array_equal(batch.reshape(2, -1), [course[-1] for course in states])


def test_blocks_too_large_to_hold_are_recalled_without_their_matrices(monkeypatch, rng):
    X, cue = random_values(rng, (2, 2500), np.uint8), random_values(rng, 2500, np.uint8)
    monkeypatch.setattr(choice, "MATRIX_BYTES", 0)
    memory = la.ImplicativeMemory(topology=Blocks(1100)).fit(X)
    definition = plain.on_levels("lukasiewicz", 255)
    V = definition.weights(X.astype(np.int16)) * plain.blocks((2500,), 1100)
    assert memory.nbytes == 2500
    np.testing.assert_array_equal(memory.weights(np.uint8), V)
    np.testing.assert_array_equal(memory.recall(cue), definition.step(V, X.min(axis=0), cue))


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float64])
@settings(max_examples=5 * SEARCH)
@given(X=drawn_values((3, 3, 4), np.float64), cue=drawn_values((3, 4), np.float64), data=st.data())
def test_morphological_recall_on_every_topology(dtype, dual, X, cue, data):
    shape, sign, top = cue.shape, -1 if dual else 1, 255 if dtype is np.uint8 else 10**9
    X, cue = (X * top).astype(dtype), (cue * top).astype(dtype)
    rows, x = sign * X.reshape(3, -1).astype(float), sign * cue.ravel().astype(float)
    W = plain.MAX_PLUS.weights(rows)
    for topology, kept in topologies(
        data.draw, shape, lambda t: la.MorphologicalMemory(t, dual=dual).fit(X)
    ):
        memory, V, state = (
            la.MorphologicalMemory(topology, dual=dual).fit(X),
            np.where(kept, W, -np.inf),
            x,
        )
        for _ in range(12):
            state = plain.MAX_PLUS.step(V, -np.inf, state)
        np.testing.assert_allclose(sign * memory.weights(), V, 1e-15)
        np.testing.assert_allclose(sign * memory.recall(cue, cap=False).ravel(), state, 1e-14, 1e-5)
        np.testing.assert_array_equal(memory.recall(X), X)
    copies = np.arange(600) % 12
    wide = la.MorphologicalMemory(dual=dual).fit(X.reshape(3, -1)[:, copies])
    expected = plain.MAX_PLUS.step(W, -np.inf, x)[copies]
    np.testing.assert_allclose(
        sign * wide.recall(cue.ravel()[copies], cap=False), expected, 1e-14, 1e-5
    )
