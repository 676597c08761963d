"""`restore` keeps every fixed point, and its dense form is the projection on them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import LinearConstraint, minimize

import lattice_am as la
from lattice_am.kernels.dominance import Tree

CONVEX = ["lukasiewicz", "max-plus", "product", "frank:2"]
TOPOLOGIES = [None, None, "band:3", "blocks:5"]


@st.composite
def cases(draw, algebras, dtypes=(np.uint8, np.float64)):
    """A memory, three of its fixed points of any brightness, and a noisy copy of the first."""
    dtype, size = draw(st.sampled_from(dtypes)), draw(st.integers(2, 48))
    X = draw(arrays(np.uint8, (draw(st.integers(1, 4)), size), fill=st.nothing()))
    X[0, 0] = max(X[0, 0], 2)  # Bytes that are all 0 or 1 would be two-valued.
    rng = np.random.default_rng(draw(st.integers(0, 999)))

    def typed(levels):
        inside = np.clip(levels, 0, 255)
        return np.rint(inside).astype(dtype) if dtype is np.uint8 else inside / 255

    options = draw(st.sampled_from(algebras)), draw(st.sampled_from(TOPOLOGIES))
    memory = la.LatticeMemory(*options, dual=draw(st.booleans())).fit(typed(X))
    shifts = draw(arrays(np.int8, (3, len(X), 1)))
    fixed = typed((X + shifts.astype(float)).max(axis=1))
    while not np.allclose(recalled := memory.recall(fixed), fixed, rtol=0, atol=1e-15):
        fixed = recalled
    scale = 255 if dtype is np.float64 else 1
    noise = rng.normal(0, draw(st.sampled_from([1e-4, 0.5, 2, 10, 60])), size)
    return memory, recalled, typed(recalled[0] * scale + noise)


@given(
    cases([*CONVEX, "minimum", "nilpotent-minimum"]), st.sampled_from(["auto", "impulse", "dense"])
)
def test_fixed_points_come_back_bit_for_bit_and_every_result_is_one(case, noise):
    memory, fixed, cue = case
    assert np.array_equal(memory.restore(fixed, noise=noise), fixed)
    result = memory.restore(cue, noise=noise)
    np.testing.assert_allclose(memory.recall(result), result, rtol=0, atol=1e-13)
    assert np.array_equal(memory.restore(result, noise=noise), result)


@given(cases(CONVEX))
def test_dense_restoration_leaves_a_cue_no_farther_from_any_fixed_point(case):
    memory, fixed, cue = case
    result, others = (
        memory.restore(cue, noise="dense"),
        [*fixed, *memory.patterns_, memory.recall(cue)],
    )
    rounding = np.sqrt(len(cue)) * (1e-10 if cue.dtype.kind == "f" else 1)
    for z in np.array(others, float):
        assert np.linalg.norm(result - z) <= np.linalg.norm(cue - z) + rounding


@pytest.mark.parametrize("name", ["lukasiewicz", "max-plus", "product"])
def test_dense_restoration_is_the_solution_of_the_quadratic_programme(name, rng):
    for _ in range(5):
        X, cue = rng.uniform(0.05, 1, (3, 12)), rng.random(12)
        i, j = np.nonzero(~np.eye(12, dtype=bool))
        differences, ratios = (X[:, i] - X[:, j]).min(axis=0), (X[:, i] / X[:, j]).min(axis=0)
        slopes, offsets = {
            "lukasiewicz": (np.ones(len(i)), np.minimum(differences, 0)),
            "max-plus": (np.ones(len(i)), differences),
            "product": (np.minimum(ratios, 1), 0),
        }[name]
        expected = minimize(
            lambda z, cue=cue: np.square(z - cue).sum(),
            X[0],
            method="SLSQP",
            bounds=None if name == "max-plus" else [(least, 1) for least in X.min(axis=0)],
            constraints=LinearConstraint(np.eye(12)[i] - slopes[:, None] * np.eye(12)[j], offsets),
            tol=1e-12,
        ).x
        result = la.LatticeMemory(name).fit(X).restore(cue, noise="dense")
        np.testing.assert_allclose(result, expected, atol=1e-5)


@pytest.mark.parametrize("name", ["lukasiewicz", "minimum", "nilpotent-minimum", "product"])
def test_a_large_float_memory_finds_a_lone_violation_without_its_weights(name, rng):
    X = rng.integers(256, size=(3, 9000)) / 256
    memory, fixed = la.ImplicativeMemory(name).fit(X), np.median(X, axis=0)
    assert np.array_equal(memory.restore(fixed), fixed)
    for place in rng.choice(np.flatnonzero(fixed < 0.9), 3):
        cue = fixed + (np.arange(9000) == place) / 256
        is_fixed = np.allclose(memory.recall(cue), cue, rtol=0, atol=1e-13)
        assert np.array_equal(memory.restore(cue, noise="dense"), cue) == is_fixed


@pytest.mark.parametrize("count", [1, 15, 16, 17, 300, 5000])
def test_the_tree_finds_a_dominating_point_wherever_there_is_one(count, rng):
    points = rng.integers(9, size=(5, count)).astype(np.float64)
    queries = points + rng.integers(3, size=points.shape)
    tree = Tree(points)
    for visits in (4, None):
        asked, found = tree.dominators(points, queries, visits)
        assert (points[:, found] >= queries[:, asked]).all()
    expected = (points[:, None] >= queries[:, :, None]).all(axis=0).any(axis=1)
    assert np.array_equal(np.sort(asked), np.flatnonzero(expected))


@pytest.mark.parametrize(("name", "bottom"), [("max-times", 0.0), ("max-plus", -np.inf)])
def test_an_element_that_is_the_bottom_in_every_pattern_returns_there(name, bottom):
    memory = la.LatticeMemory(name).fit([[bottom, 1.0, 2.0]])
    assert memory.restore([0.01, 1, 2], noise="dense").tolist() == [bottom, 1, 2]


def test_the_projection_on_one_pattern_under_max_plus_adds_the_mean_difference(rng):
    pattern = rng.random(300)
    cue = pattern + rng.normal(0, 0.01, 300)
    result = la.MorphologicalMemory().fit([pattern]).restore(cue, noise="dense")
    np.testing.assert_allclose(result, pattern + (cue - pattern).mean(), atol=1e-7)
