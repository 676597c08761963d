import numpy as np
import pytest

import lattice_am as la
from lattice_am import imaging, tnorms
from lattice_am.memories.potential.kernel import DerivedKernel, kernel_of


@pytest.fixture
def X(rng):
    return rng.integers(0, 256, (4, 12, 10, 3), np.uint8)


@pytest.mark.parametrize("penalty", ["quadratic", "robust"])
@pytest.mark.parametrize(
    ("spec", "kappa", "slope"),
    [
        ("product", lambda u: np.exp(-u), lambda u: np.exp(-u)),
        ("hamacher:0", lambda u: 1 / (1 + u), lambda u: (1 + u) ** -2),
        ("lukasiewicz", lambda u: np.maximum(0, 1 - u), lambda u: 1.0 * (u < 1)),
    ],
)
def test_recall_is_the_plain_iteration(spec, kappa, slope, penalty, rng):
    X, maps, x = rng.random((3, 9001)), rng.uniform(0.1, 1, (3, 9001)), rng.random(9001)
    known = rng.random(9001) < 0.7
    memory = la.PotentialFieldMemory(spec, penalty=penalty, width=0.9).fit(X, saliency_maps=maps)
    trace = memory.trace(np.where(known, x, np.nan), steps=2, known=known)
    s = maps / (maps * known).sum(axis=1, keepdims=True)
    for step in (1, 2):
        squares = known * (x - X) ** 2
        rho, rho_prime = (
            (squares, 1)
            if penalty == "quadratic"
            else (squares / (squares + 0.15**2), 0.15**2 / (squares + 0.15**2) ** 2)
        )
        u = (s * rho).sum(axis=1) / 0.81
        assert trace.energy[step - 1] == pytest.approx(-kappa(u).sum(), rel=1e-6)
        pulls = slope(u)[:, None] * s * rho_prime
        x = (pulls * X).sum(axis=0) / pulls.sum(axis=0)
        # Saliency is held in float32.
        np.testing.assert_allclose(trace.states[min(step, trace.steps)], x, 0, 1e-6)


def test_a_users_generator_gives_a_field_with_no_further_code():
    u = np.array([1e-9, 0.5, 3.0, 5000.0])
    derived = DerivedKernel(tnorms.get("product").generator)
    np.testing.assert_allclose([derived.log_value(u), derived.log_slope(u)], [-u, -u])
    einstein = kernel_of(tnorms.from_generator("log((2-t)/t)"))
    np.testing.assert_allclose(einstein.log_slope(u), np.log(2) + u - 2 * np.logaddexp(0, u))
    unsolved = kernel_of(tnorms.from_generator("1 - t - log(t)"))
    log_t = unsolved.log_value(u)
    np.testing.assert_allclose(-np.expm1(log_t) - log_t, u)
    np.testing.assert_allclose(unsolved.log_slope(u), log_t - np.log1p(np.exp(log_t)))


def test_a_t_norm_without_a_generator_is_refused_by_name(X):
    with pytest.raises(ValueError, match="minimum has no known additive generator"):
        la.PotentialFieldMemory("minimum").fit(X)


@pytest.mark.parametrize(
    "saliency", ["auto", None, "spectral-residual", "frequency-tuned", np.square]
)
def test_mixed_noise_is_removed_exactly(saliency, X):
    cues = imaging.salt_and_pepper(imaging.gaussian(X, seed=0), 0.3, seed=0)
    memory = la.PotentialFieldMemory(saliency=saliency).fit(X)
    np.testing.assert_array_equal(memory.recall(cues), X, strict=True)
    np.testing.assert_array_equal(memory.recall(cues / 255), X / 255, strict=True)
    assert memory.trace(cues[2]).index == 2
    np.testing.assert_allclose(memory.saliency_.sum(axis=(1, 2, 3)), 1)


@pytest.mark.parametrize("spec", ["yager:0.5", "dombi:3", "aczel-alsina:0.5", "schweizer-sklar:3"])
def test_the_energy_never_rises_even_where_the_kernel_is_not_convex(spec, rng):
    memory = la.PotentialFieldMemory(spec, width=0.8).fit(rng.random((4, 5)))
    for cue in rng.random((5, 5)):
        trace = memory.trace(cue)
        assert trace.converged
        assert trace.steps > 0
        assert (np.diff(trace.energy) <= 0).all()


@pytest.mark.parametrize("options", [{}, {"penalty": "robust"}, {"width": 0.01}])
def test_a_clean_half_of_a_photograph_is_completed(options):
    images, known = (
        list(imaging.sample_images(64, colour=True).values()),
        np.indices((64, 64))[0] < 32,
    )
    np.testing.assert_array_equal(
        la.PotentialFieldMemory(**options).fit(images).recall(images, known=known), images
    )


def test_known_elements_alone_choose_the_pattern(X):
    known = np.arange(12)[:, None] < np.full(10, 2)
    cues = np.where(known[..., None], X, X[::-1])
    np.testing.assert_array_equal(la.PotentialFieldMemory().fit(X).recall(cues, known=known), X)
    with pytest.raises(ValueError, match="no element"):
        la.PotentialFieldMemory().fit(X).recall(X[0], known=False)


@pytest.mark.parametrize(
    ("options", "cue", "known"),
    [
        ({"width": 5.0}, [0.1, 0.1], None),
        ({}, [0.5, 0.5], None),
        ({"tnorm": "lukasiewicz", "width": 0.01}, [0.3, 0.9], None),
        ({}, [0.0, 0.5], [False, True]),
    ],
)
def test_ending_off_every_pattern_is_reported(options, cue, known):
    memory = la.PotentialFieldMemory(**options).fit([[0.0, 0.5], [1.0, 0.5]])
    with pytest.warns(la.RecallWarning):
        memory.recall(cue, known=known)
    assert memory.trace(cue, known=known).index is None


def test_flat_images_zero_maps_duplicates_and_single_patterns_work(X):
    flat = np.full_like(X[0], 90)
    for patterns, maps in (
        ([flat, X[1]], None),
        (X, np.zeros((4, 12, 10))),
        ([X[0], X[0], X[1]], None),
        (X[:1], None),
    ):
        memory = la.PotentialFieldMemory().fit(patterns, saliency_maps=maps)
        np.testing.assert_array_equal(
            memory.recall(imaging.pepper(patterns[0], 0.1, seed=0)), patterns[0]
        )


def test_targets_of_another_shape_are_chained_behind(X, rng):
    Y, cues = rng.random((4, 5)), imaging.salt_and_pepper(X, 0.3, seed=0)
    memory = la.PotentialFieldMemory().fit(X, Y)
    np.testing.assert_array_equal(memory.recall(cues), Y)
    np.testing.assert_array_equal(memory.trace(cues[1]).states[-1], Y[1])
    memory.fit(X[[0, 0]], Y[:2])
    with pytest.warns(la.RecallWarning):
        np.testing.assert_allclose(memory.recall(X[0]), Y[:2].mean(axis=0))


def test_partial_fit_gives_what_one_fit_would(X):
    whole, piecemeal = (
        la.PotentialFieldMemory().fit(X),
        la.PotentialFieldMemory().fit(X[:1]).partial_fit(X[1:]),
    )
    np.testing.assert_array_equal(piecemeal.saliency_, whole.saliency_)
    assert piecemeal.width_ == whole.width_
    assert np.ptp(whole.set_params(saliency=None).saliency_) == 0


@pytest.mark.parametrize(
    "g", [np.ones_like, lambda x: 2 + np.sin(x), lambda x: np.where(x < 0.5, -1.0, 3.0)]
)
def test_the_network_ends_where_the_fast_recall_does(g, X):
    memory, cue = la.PotentialFieldMemory().fit(X), imaging.salt_and_pepper(X[2], 0.4, seed=0)
    network = memory.network(f=lambda x: -np.tanh(x), g=g, h=0.3, rate=2)
    course, x = network.integrate(cue), cue / 255
    assert course.index == 2
    np.testing.assert_allclose(course.states[-1], memory.recall(x), 0, 1e-6)
    assert (np.diff(course.energy) <= 1e-9).all()
    velocity = -np.tanh(x) + network.synapses(cue) * g(x) + 0.3
    np.testing.assert_allclose(velocity, 2 * (X[2] / 255 - x), 0, 1e-6)


@pytest.mark.parametrize(
    "g",
    [
        np.zeros_like,
        lambda x: x - 0.3712,
        lambda x: x,
        lambda x: (x - 0.31) * (x - 0.32),
        lambda x: abs(x - 0.3712),
    ],
)
def test_an_activation_that_reaches_zero_is_an_error(g):
    network = la.PotentialFieldMemory().fit([[0.0, 0.9]]).network(g=g)
    with pytest.raises(ValueError, match="g reaches zero"):
        network.integrate([0.6, 0.1])


def test_bad_parameters_and_maps_are_explained(X):
    for options in (
        {"width": 0},
        {"penalty": "huber"},
        {"saliency": "itti"},
        {"saliency": np.ones(3)},
    ):
        with pytest.raises(ValueError, match=next(iter(options))):
            la.PotentialFieldMemory(**options)
    for maps in (np.ones((3, 12, 10)), np.ones((4, 10, 12)), -np.ones((4, 12, 10))):
        with pytest.raises(ValueError, match=r"saliency.maps"):
            la.PotentialFieldMemory().fit(X, saliency_maps=maps)
