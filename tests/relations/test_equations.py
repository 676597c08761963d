import itertools

import numpy as np
import pytest
from scipy import optimize

import lattice_am as la
from lattice_am import algebra, relations
from tests.algebras import DIAMOND
from tests.relations.brute import ALL, DISTRIBUTIVE, FINITE, FINITE_CHAINS, GRIDS, as_set

inf = np.inf


def equations(small, rng, count=30):
    """Yield A and b, all vectors x, and their products; two in three equations are solvable."""
    for trial in range(count):
        A = small.random(rng, rng.integers(1, 5), rng.integers(1, 5), density=0.9)
        products = small.compose(A, vectors := small.vectors(A.shape[1]))
        b = rng.choice(products, axis=1) if trial % 3 else small.random(rng, len(A))
        yield A, b, vectors.T, products.T


@pytest.mark.parametrize("name", ALL)
def test_the_greatest_solution_and_solvability_are_those_of_a_search(name, rng):
    small = ALL[name]
    for A, b, vectors, products in equations(small, rng):
        arguments = small.given(A), small.given(b), small.algebra
        x = small.places(relations.greatest_solution(*arguments))
        below = small.leq(products, b).all(axis=1)
        np.testing.assert_array_equal(small.leq(vectors, x).all(axis=1), below)
        assert relations.is_solvable(*arguments) == (products == b).all(axis=1).any()


@pytest.mark.parametrize("name", [*FINITE_CHAINS, *DISTRIBUTIVE, *GRIDS])
def test_the_minimal_solutions_are_those_of_a_search(name, rng):
    small, most = ALL[name], 0
    for A, b, vectors, products in equations(small, rng, 60):
        solutions = vectors[(products == b).all(axis=1)]
        minimal = [x for x in solutions if small.leq(solutions, x).all(axis=1).sum() == 1]
        found = list(relations.minimal_solutions(small.given(A), small.given(b), small.algebra))
        assert as_set(map(small.places, found)) == as_set(minimal)
        assert len(found) == len(minimal)
        most = max(most, len(found))
    assert most > 2


@pytest.mark.parametrize("spec", ["product", "yager:2", "dubois-prade:0.6", "nilpotent-minimum"])
@pytest.mark.parametrize("is_dual", [False, True])
def test_minimal_solutions_in_floats_solve_and_cannot_be_lowered(spec, is_dual, rng):
    logic, sign = (la.get_algebra(spec).dual, -1) if is_dual else (la.get_algebra(spec), 1)
    for _ in range(20):
        A, x = rng.integers(1, 11, (4, 5)) / 10, rng.integers(1, 11, 5) / 10
        b = relations.compose(A, x, logic)
        found = np.array(list(relations.minimal_solutions(A, b, logic)))
        assert (sign * (found - x) < 1e-7).all(axis=1).any()
        assert len(as_set(found.round(6))) == len(found)
        for solution in found:
            np.testing.assert_allclose(relations.compose(A, solution, logic), b, 0, 1e-13)
            for k in np.flatnonzero(solution != logic.lattice.bottom):
                lower = np.clip(solution - sign * 1e-3 * (np.arange(5) == k), 0, 1)
                assert np.abs(relations.compose(A, lower, logic) - b).max() > 1e-9


def test_max_plus_minimal_solutions_of_tenths_are_those_of_the_whole_numbers(rng):
    for _ in range(60):
        A = np.where(rng.random((3, 4)) < 0.2, -inf, rng.integers(0, 3, (3, 4)))
        A = A + rng.integers(-5000, 5000, (3, 1)) + (shifts := rng.integers(-5000, 5000, 4))
        b = (A + rng.integers(0, 2, 4) - shifts).max(axis=1)
        grid = np.array(list(itertools.product([-inf, *range(-2, 4)], repeat=4))) - shifts
        solutions = grid[((A + grid[:, None]).max(axis=2) == b).all(axis=1)]
        minimal = as_set(x for x in solutions if (solutions <= x).all(axis=1).sum() == 1)
        assert as_set(relations.minimal_solutions(A, b, "max-plus")) == minimal
        tenths = list(relations.minimal_solutions(-A / 10, -b / 10, "min-plus"))
        assert as_set(np.round(-10 * np.array(tenths), 6)) == minimal


def test_minimal_solutions_come_one_at_a_time():
    # There are more choices to make than Python has room for nested calls.
    A, b = np.kron(np.eye(1024), [0.9, 0.9]), np.full(1024, 0.5)
    first = np.array(list(itertools.islice(relations.minimal_solutions(A, b, "minimum"), 50)))
    assert len(as_set(first)) == 50
    assert (np.sort(first.reshape(50, 1024, 2)) == [0, 0.5]).all()


def test_solutions_that_the_dtype_cannot_hold_are_floats():
    (x,) = relations.minimal_solutions(np.uint8([[200]]), np.uint8([70]), "product")
    np.testing.assert_allclose(x, [0.35], 1e-15)
    (x,) = relations.minimal_solutions([[1]], [1], "uninorm")
    assert 0 < x[0] < 1e-15
    assert relations.best_approximation([[1], [1]], [0, 1], "minimum") == pytest.approx([0.5])


@pytest.mark.parametrize(("spec", "sign"), [("max-plus", 1), ("min-plus", -1)])
def test_tolerances_follow_the_size_of_the_terms(spec, sign, rng):
    A = sign * np.array([[500.3], [-60]])
    assert relations.is_solvable(A, relations.compose(A, [sign * -500.2], spec), spec)
    for _ in range(100):
        A = rng.normal(size=(6, 3)) * 10.0 ** rng.integers(-9, 9, (6, 1))
        x = -A[0] + rng.normal(size=3) * 1e-3 * np.abs(A[0])
        assert relations.is_solvable(A, relations.compose(A, x, spec), spec)
    assert not relations.is_solvable([[0], [0]], [1e-20, 2e-20], spec)
    assert not relations.is_solvable([[0], [0], [1e15]], [0.5, 0.5 + 1e-9, 1e15], spec)
    W = sign * np.array([[0, 500.3], [-inf, 0]])
    assert relations.is_fixed_point(W, sign * np.array([0.1, -500.2]), spec)
    assert not relations.is_fixed_point(W, sign * np.array([0.1 - 1e-9, -500.2]), spec)


def test_intervals_of_reals_are_solved_as_intervals():
    intervals = algebra.IntervalAlgebra(la.get_algebra("max-plus"))
    A = np.array([[[500.3, 500.4]], [[-60, -59]]])
    assert relations.is_solvable(A, A[:, 0] + [-500.2, -500.2], intervals)
    assert not relations.is_solvable(A[1:], [[0, 0.5]], intervals)
    assert relations.best_approximation(A[1:], [[0, 0.5]], intervals) == pytest.approx(59.75)


@pytest.mark.parametrize("spec", ["product", "minimum", "max-times"])
def test_small_numbers_count_where_nothing_cancels(spec):
    assert not relations.is_solvable([[1.0], [1.0]], [1e-20, 1e-16], spec)
    assert not relations.is_fixed_point([[1e-30]], [1e-15], spec)


@pytest.mark.parametrize("spec", ["minimum", "product", "lukasiewicz", "yager:2"])
def test_a_composition_is_solvable(spec, rng):
    A = rng.random((5, 4))
    assert relations.is_solvable(A, relations.compose(A, rng.random((4, 30)), spec), spec)


def test_a_steep_product_is_forgiven_its_last_bits_and_a_jump_is_not(rng):
    uninorm = algebra.from_formula("a*b/(a*b+(1-a)*(1-b))")
    for A, x in zip(rng.random((300, 3, 3)) ** 3, rng.random((300, 3)) ** 0.1, strict=True):
        b = relations.compose(A, x, uninorm)
        assert relations.is_solvable(A, b, uninorm)
        least = next(relations.minimal_solutions(A, b, uninorm))
        np.testing.assert_allclose(relations.compose(A, least, uninorm), b, 0, 1e-7)
    assert not relations.is_solvable([[0.7]], [0.3], "nilpotent-minimum")


@pytest.mark.parametrize("name", [*FINITE_CHAINS, "intervals"])
def test_the_best_approximation_is_the_greatest_of_least_error(name, rng):
    small = FINITE[name]
    for A, _, vectors, products in equations(small, rng):
        b = small.given(small.random(rng, len(A)))
        gaps = np.abs(small.given(products).astype(int) - b)
        errors = gaps.reshape(len(vectors), -1).max(axis=1)
        x = small.places(relations.best_approximation(small.given(A), b, small.algebra))
        best = vectors[errors == errors.min()]
        assert tuple(x) in as_set(best)
        assert small.leq(best, x).all()


@pytest.mark.parametrize("spec", ["minimum", "min-max", "product", "kleene-dienes", "uninorm"])
def test_no_point_of_a_fine_grid_approximates_better(spec, rng):
    grid = np.array(list(itertools.product(np.linspace(0, 1, 201), repeat=2))).T
    for _ in range(15):
        A, b = rng.random((4, 2)), rng.random(4)
        error = np.abs(relations.compose(A, relations.best_approximation(A, b, spec), spec) - b)
        least = np.abs(relations.compose(A, grid, spec) - b[:, None]).max(axis=0).min()
        assert error.max() <= least + 1e-15


def test_approximations_on_the_reals():
    A, b = np.array([[1.0], [3.0], [0.5]]), np.array([40.0, 2.0, 7.0])
    least = optimize.minimize_scalar(lambda x: np.abs(A[:, 0] * x - b).max(), tol=1e-12).x
    assert relations.best_approximation(A, b, "max-times") == pytest.approx([least])
    for spec in ("max-plus", "min-plus"):
        both = relations.best_approximation([[0], [0]], [[1, 5], [2, 5]], spec)
        assert both.tolist() == [[1.5, 5]]
    assert relations.best_approximation([[0], [0], [-inf]], [1, 2, 9], "max-plus") == [1.5]
    assert relations.best_approximation([[9], [9]], [2, 5], "widest-path") == pytest.approx([3.5])
    assert relations.best_approximation(
        [[9], [9], [-inf]], [2, 5, 0], "widest-path"
    ) == pytest.approx(3.5)
    levels = relations.best_approximation(np.uint8([[255], [255]]), np.uint8([10, 250]), "minimum")
    assert (levels.tolist(), levels.dtype) == ([130], np.uint8)


def test_what_has_no_answer_is_refused_at_once():
    for function, A, b, logic, message in (
        (relations.minimal_solutions, [[1]], [1], FINITE["pentagon"].algebra, "distributive"),
        (relations.minimal_solutions, [[1]], [1], algebra.Heyting(algebra.Powerset(20)), "chain"),
        (relations.minimal_solutions, [[inf]], [inf], "max-plus", "none is least"),
        (relations.minimal_solutions, [[1]], [[1]], "minimum", "a vector b"),
        (relations.best_approximation, [[1]], [1], algebra.Heyting(DIAMOND), "no distance"),
        (relations.greatest_solution, [[1]], [1, 1], "minimum", r"\(1, 1\) and \(2,\)"),
    ):
        with pytest.raises(ValueError, match=message):
            function(A, b, logic)
