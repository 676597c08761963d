"""Whatever way a user's rule is written, it gives the right result or a clear error."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsRegressor

import lattice_am as la
from lattice_am import algebra, experiments, laws
from lattice_am.memories import Rule

CORNERS = [[0.0, 1.0], [1.0, 0.0]]


def memory(learn, **members):
    return type("Mine", (la.Memory,), {"learn": lambda _, data: learn(data)} | members)()


def nearest(data):
    return lambda cues: data.Y[cdist(cues, data.X).argmin(axis=1)]


def test_a_masked_cue_meets_the_patterns_in_their_own_dtype():
    def learn(data):
        return lambda cues: data.Y[cdist(cues, data.patterns / 255).argmin(axis=1)]

    X = np.array([[0, 1, 9], [1, 0, 200], [0, 0, 250]], np.uint8)
    results = memory(learn, takes_targets=True).fit(X).recall(X, known=[1, 1, 0])
    np.testing.assert_array_equal(results, X)


@pytest.mark.parametrize("name", ["X", "Y", "patterns"])
def test_learn_cannot_overwrite_what_is_stored(name):
    with pytest.raises(ValueError, match="read-only"):
        memory(lambda data: getattr(data, name).fill(0)).fit(CORNERS)


def test_a_rule_may_step_in_place_and_iterates_if_its_memory_does():
    class Halfway(Rule):
        def step(self, states, known):
            states += (nearest(self.data)(states) - states) / 2
            return states

    trace = memory(Halfway, iterates=True).fit(CORNERS).trace([0.25, 0.75])
    np.testing.assert_array_equal(trace.states[:3], [[2**-n, 1 - 2**-n] for n in (2, 3, 4)])
    np.testing.assert_allclose(trace.states[-1], CORNERS[0], atol=1e-11)


def test_a_rule_must_give_a_row_for_each_cue():
    class Transposing(Rule):
        def step(self, states, known):
            return states.T

    with pytest.raises(ValueError, match="3 rows for 2 cues"):
        memory(Transposing).fit(X := np.eye(2, 3)).recall(X)


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_iteration_on_the_reals_ends_alike_at_every_scale(scale, rng):
    def learn(data):
        return lambda cues: cues @ np.linalg.pinv(data.X) @ data.X

    X, cue = rng.random((3, 12)), rng.random(12)
    projecting = memory(learn, lattice=algebra.ExtendedReals(), iterates=True).fit(scale * X)
    expected = np.linalg.lstsq(X.T, cue)[0] @ X
    np.testing.assert_allclose(projecting.recall(scale * cue), scale * expected, 1e-9)


@pytest.mark.parametrize("takes_targets", [False, True])
@pytest.mark.parametrize(
    "lattice",
    [algebra.Powerset(3), algebra.MarginalRGB(), algebra.IntervalLattice(algebra.UnitInterval())],
    ids=repr,
)
def test_it_serves_lattices_of_whole_numbers_and_of_arrays(lattice, takes_targets, rng):
    X = lattice.sample(40, rng).reshape(2, 20, *lattice.element_shape)
    mine = memory(nearest, lattice=lattice, takes_targets=takes_targets)
    np.testing.assert_array_equal(mine.fit(X).recall(X, known=np.arange(20) > 1), X, strict=True)
    assert laws.check(mine, examples=2).ok


@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_result_must_be_an_element(factor):
    scaling = memory(lambda _: lambda cues: factor * cues, lattice=algebra.Chain(5))
    with pytest.raises(ValueError, match="whole numbers from 0 to 4"):
        scaling.fit([[0, 3]]).recall([0, 3])


@pytest.mark.parametrize(
    "parent", [la.ImplicativeMemory, la.ProjectionMemory, la.PotentialFieldMemory]
)
def test_a_subclass_may_fix_the_algebra(parent, rng):
    class Hamacher(parent):
        def __init__(self, p=2.0):
            super().__init__(f"hamacher:{p}")
            self.p = p

    X = rng.random((3, 8))
    cue = X[0] * rng.uniform(0.95, 1, 8)
    expected = parent("hamacher:3").fit(X).recall(cue)
    np.testing.assert_array_equal(Hamacher().fit(X).set_params(p=3).recall(cue), expected)


def test_a_subclass_of_a_lattice_memory_may_bring_its_own_rule():
    class Nearest(la.ImplicativeMemory):
        def learn(self, data):
            return nearest(data)

    mine = Nearest().fit(CORNERS)
    assert ("connections" in mine.describe(), mine.can_restore) == (False, False)


def test_a_parameter_is_reached_by_its_own_name_before_an_alias():
    class Two(la.Memory):
        algebra_parameter = "algebra"

        def __init__(self, algebra="product", tnorm="minimum"):
            self.algebra, self.tnorm = algebra, tnorm

        def learn(self, data):
            return lambda cues: data.algebra.product(cues, 0.5)

    assert la.memories.get(Two, tnorm="einstein").algebra == "product"
    table = experiments.sweep([[0.5] * 4], Two, ["minimum", "product"], noises="pepper:0", trials=1)
    assert table["nmse"].tolist() == [0, 0.25]


def test_a_sweep_runs_a_subclasss_own_recall_and_leaves_its_own_topology():
    class Dark(la.Memory):
        def __init__(self, topology="hexagonal"):
            self.topology = topology

        def learn(self, data):
            return nearest(data)

        def recall(self, cues):
            return 0 * super().recall(cues)

    table = experiments.sweep([[0.5] * 4], Dark, noises="pepper:0", trials=1)
    assert table["nmse"].tolist() == [1]


def test_a_parameter_cannot_hide_a_method():
    with pytest.raises(TypeError, match="its own trace; rename"):
        memory(nearest, __init__=lambda self, trace=1: setattr(self, "trace", trace)).fit(CORNERS)


class Regressing(la.Memory):
    takes_targets = True

    def __init__(self, model):
        self.model = model

    def learn(self, data):
        return self.model.fit(data.X, data.Y).predict


def test_a_model_among_the_parameters_is_not_shared():
    first = Regressing(KNeighborsRegressor(1)).fit(CORNERS)
    first.with_params().fit([[0.5, 0.5]])
    assert first.recall([0.25, 0], known=[True, False]).tolist() == CORNERS[0]
    assert first.recall([0.75, 0.25]).tolist() == CORNERS[1]


def test_a_marker_and_a_module_among_the_parameters_stay_themselves():
    auto = object()

    class Marked(la.Memory):
        def __init__(self, gain=auto, xp=np):
            self.gain, self.xp = gain, xp

        def learn(self, data):
            return self.xp.sqrt if self.gain is auto else self.xp.square

    assert Marked().fit(CORNERS).recall([0.25, 1]).tolist() == [0.5, 1]


def test_the_contract_stores_as_many_patterns_as_a_memory_needs():
    report = laws.check(Regressing(KNeighborsRegressor(3)), examples=2)
    # No file holds a model.
    assert [result.law for result in report.failures] == ["saving"]


def test_a_large_element_does_not_hide_a_change_in_a_small_one():
    X = [[1.7e18, 20, 0.3], [1.8e18, 25, 0.9]]
    mine = memory(nearest, lattice=algebra.ExtendedReals(), iterates=True).fit(X)
    assert mine.recall([1.7e18, 21, 0.8]).tolist() == X[0]


def test_nan_is_no_fixed_point():
    class Overflowing(Rule):
        def step(self, states, known):
            return states * np.nan

    with pytest.raises(ValueError, match="result of a step holds nan"):
        memory(Overflowing, iterates=True).fit(CORNERS).recall([0.5, 0.5])


def test_each_step_is_clipped():
    mine = memory(lambda _: lambda cues: cues @ [[2, -0.5], [0, 1]]).fit(CORNERS)
    assert mine.recall([0.75, 1], steps=2).tolist() == [1, 1 - 0.75 / 2 - 1 / 2]


def test_a_step_in_float32_settles_to_its_own_precision():
    def learn(_):
        ends = np.float32([0.5, np.nextafter(np.float32(0.5), 1)])
        return lambda cues: np.where(cues > 0.5, *ends)

    assert memory(learn, iterates=True).fit(CORNERS).recall([1.0, 1.0]).tolist() == [0.5, 0.5]


def test_a_subclass_without_a_dual_is_not_held_to_duality():
    class Fixed(la.ImplicativeMemory):
        def __init__(self):
            super().__init__("lukasiewicz")

    report = laws.check(Fixed(), examples=1)
    assert (report.ok, report["duality"].status) == (True, "not applicable")
