"""Layers are ordinary modules, stay in range, and stand for memories."""

import copy
import io
import pickle
from math import inf

import numpy as np
import pytest

import lattice_am as la
from tests.definitions import random_values
from tests.optional import require_torch

torch = require_torch()
nn = pytest.importorskip("lattice_am.nn")

OPTIMISERS = {
    "a large step": lambda p: torch.optim.SGD(p, lr=1e4, momentum=0.9),
    "weight decay": lambda p: torch.optim.SGD(p, lr=1, weight_decay=3),
    "Adam": lambda p: torch.optim.Adam(p, lr=5, weight_decay=0.1),
    "decay to 0": lambda p: torch.optim.AdamW(p, lr=1, weight_decay=1),
    "LBFGS": lambda p: torch.optim.LBFGS(p, lr=10, max_iter=4),
    "line search": lambda p: torch.optim.LBFGS(p, max_iter=4, line_search_fn="strong_wolfe"),
}


@pytest.fixture(autouse=True)
def in_float64():
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


def train(optimiser, loss, steps):
    def closure():
        optimiser.zero_grad()
        (value := loss()).backward()
        return value

    for _ in range(steps):
        optimiser.step(closure)


@pytest.mark.parametrize(
    ("spec", "dual"), [("product", True), ("kleene-dienes", False), ("max-plus", False)]
)
def test_a_layer_recalls_as_its_memory_does_and_becomes_one_that_saves(spec, dual, rng, tmp_path):
    X, Y, cues = (random_values(rng, shape, np.float64) for shape in [(4, 6), (4, 3), (2, 5, 6)])
    memory = la.LatticeMemory(spec, dual=dual).fit(X, Y)
    layer = nn.Dilation.from_memory(memory)
    expected = memory.recall(cues.reshape(10, 6))
    np.testing.assert_array_equal(layer(torch.tensor(cues)).detach(), expected.reshape(2, 5, 3))
    np.testing.assert_array_equal(layer(torch.tensor(cues[0, 0])).detach(), expected[0])
    layer.to_memory().save(tmp_path / "memory.npz")
    again = la.load(tmp_path / "memory.npz")
    np.testing.assert_array_equal(again.recall(cues.reshape(10, 6)), expected)


def test_a_layer_starts_from_any_memory_that_has_weights(rng):
    images = random_values(rng, (3, 4, 2), np.uint8)
    x = torch.tensor(images.reshape(3, 8) / 255)
    for memory in la.ImplicativeMemory("product", "band:3"), la.CorrelationMemory("product"):
        y = nn.Dilation.from_memory(memory.fit(images))(x).detach()
        np.testing.assert_allclose(y, memory.recall(images / 255).reshape(3, 8), 1e-12)
    single = la.ImplicativeMemory("product").fit(x.float().numpy())
    assert nn.Dilation.from_memory(single)(x.float()).dtype == torch.float32
    whole = nn.Dilation.from_memory(la.MorphologicalMemory().fit(images))
    np.testing.assert_allclose(whole(x * 255).detach(), images.reshape(3, 8))
    with pytest.raises(TypeError, match="has weights"):
        nn.Dilation.from_memory(la.SimilarityMemory().fit(images))
    with pytest.raises(la.NotFittedError):
        nn.Dilation.from_memory(la.ImplicativeMemory())


def test_a_layer_does_all_the_steps_of_a_sparse_memory_or_refuses(rng, monkeypatch):
    X, cues = rng.uniform(0.4, 0.6, (2, 9)), rng.random((20, 9))
    memory = la.LatticeMemory("product", "band:3").fit(X)
    expected = memory.recall(cues)
    assert not np.allclose(expected, memory.recall(cues, steps=1))
    layer = nn.Dilation.from_memory(memory)
    np.testing.assert_allclose(layer(torch.tensor(cues)).detach(), expected, 1e-12)
    monkeypatch.setattr(memory.rule_, "is_transitive", False)
    with pytest.raises(ValueError, match="no one layer"):
        nn.Dilation.from_memory(memory)


@pytest.mark.parametrize("spec", ["kleene-dienes", "max-plus"])
def test_the_erosion_is_adjoint_to_the_dilation(spec):
    dilation = nn.Dilation(3, 2, spec, threshold=False)
    x, y = torch.rand(200, 3), torch.rand(200, 2) * (2 if spec == "max-plus" else 1)
    for erosion in dilation.adjoint(), nn.Erosion.from_memory(dilation.to_memory()):
        is_below = (dilation(x) <= y).all(1)
        assert 0 < is_below.sum() < len(x)
        assert torch.equal(is_below, (x <= erosion(y)).all(1))
        np.testing.assert_array_equal(erosion.to_memory().adjunction.erode(y), erosion(y).detach())
    assert dilation.adjoint().weight is dilation.weight


@pytest.mark.parametrize("kind", ["Dilation", "Erosion"])
@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_weights_and_parameters_stay_in_range(kind, optimiser):
    for spec, high in ("yager:2", inf), ("dubois-prade:0.6", 1):
        layer = getattr(nn, kind)(4, 3, spec, tune=True)
        x, y = torch.rand(20, 4), torch.rand(20, 3)
        stepper = OPTIMISERS[optimiser](layer.parameters())
        for _ in range(4):
            train(stepper, lambda: (layer(x) - y).square().mean(), 1)  # noqa: B023
            state = layer.state_dict()
            assert 0 <= state.pop("params.p") == layer.algebra.params["p"] <= high
            assert layer.algebra.is_residuated
            assert all(((values >= 0) & (values <= 1)).all() for values in state.values())


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_infinite_weights_stay_so(optimiser):
    W = np.array([[0, -inf], [1.0, 2]])
    layer = nn.Dilation.from_memory(la.LatticeMemory.from_weights(W, "max-plus", [0.5, -inf]))
    x = torch.rand(5, 2)
    train(OPTIMISERS[optimiser](layer.parameters()), lambda: layer(x).square().mean(), 3)
    assert layer.weight[0, 1] == layer.threshold[1] == -inf
    assert layer.weight.isfinite().sum() == 3


# With one weight there is no witness to find, so these two need no kernel compiled for that.
@pytest.mark.usefixtures("blockwise")
@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("spec", ["product", "hamacher:2", "frank:5"])
def test_a_weight_leaves_its_bound_at_the_next_step(spec, direction):
    layer, x = nn.Dilation(1, 1, spec, threshold=False), torch.tensor([0.5])
    train(torch.optim.SGD(layer.parameters(), 1e6), lambda: direction * layer(x).sum(), 2)
    assert layer.weight.item() == (direction < 0)
    train(torch.optim.SGD(layer.parameters(), 0.1), lambda: -direction * layer(x).sum(), 1)
    assert 0.01 < layer.weight.item() < 0.99


@pytest.mark.usefixtures("blockwise")
@pytest.mark.parametrize("spec", ["frank:5", "hamacher:2", "dubois-prade:0.9"])
def test_a_parameter_comes_back_from_a_step_past_its_range(spec):
    layer, x = nn.Dilation(1, 1, spec, threshold=False, tune=True), torch.tensor([0.25])
    torch.nn.init.constant_(layer.weight, 0.25)
    start = layer.algebra.params["p"]
    train(torch.optim.SGD(layer.params.values(), 1e6), lambda: -layer(x).sum(), 1)
    assert layer.algebra.params["p"] == start / 2
    train(torch.optim.SGD(layer.params.values(), 1), lambda: layer(x).sum(), 1)
    assert layer.algebra.params["p"] > start / 2


@pytest.mark.parametrize("direction", [1, -1])
def test_a_step_to_a_value_that_breaks_a_formula_is_undone(direction):
    layer = nn.Dilation(1, 1, "generator:(1 - t)^p; p=2", threshold=False, tune=True)
    torch.nn.init.constant_(layer.weight, 0.75)
    optimiser = torch.optim.SGD(layer.params.values(), 1e9)
    train(optimiser, lambda: direction * layer(torch.tensor([0.5])).sum(), 2)
    assert layer.params["p"].grad != 0
    assert layer.algebra.params["p"] == 2


def test_what_is_written_by_hand_before_the_first_call_is_put_in_range_too():
    layer = nn.Dilation(2, 2, "yager:2", tune=True).float()
    for parameter in layer.parameters():
        parameter.data.fill_(-5)
    assert [x.unique().item() for x in layer.state_dict().values()] == [0, 0, 1]


def test_training_finds_the_weights_and_the_parameter_behind_data(rng):
    W, X = rng.uniform(0.4, 1, (2, 3)), rng.random((200, 3))
    x, y = torch.tensor(X), torch.tensor(la.relations.compose(X, W.T, "yager:2.5"))
    layer = nn.Dilation(3, 2, "yager:1.5", threshold=False, tune=True)
    torch.nn.init.constant_(layer.weight, 0.8)
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=60, line_search_fn="strong_wolfe")
    train(optimiser, lambda: (layer(x) - y).square().sum(), 1)
    np.testing.assert_allclose(layer.weight.detach(), W, atol=1e-3)
    assert layer.to_memory().working_algebra().params["p"] == pytest.approx(2.5, abs=1e-2)


@pytest.mark.parametrize("spec", ["yager:2", "generator:(1 - t)^p; p=2"])
def test_a_layer_is_an_ordinary_module(spec):
    def make():
        return torch.nn.Sequential(nn.Dilation(4, 3, spec, tune=True), nn.Erosion(3, 2, "product"))

    model, x = make(), torch.rand(5, 4)
    train(torch.optim.Adam(model.parameters(), 0.3), lambda: model(x).sum(), 2)
    torch.save(model.state_dict(), file := io.BytesIO())
    (loaded := make()).load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    widened = copy.deepcopy(model).float().double()
    for other in loaded, copy.deepcopy(model), pickle.loads(pickle.dumps(model)), widened:
        torch.testing.assert_close(other(x), model(x), rtol=0, atol=1e-6 * (other is widened))
        assert other[0].weight is not model[0].weight
    with torch.inference_mode():
        y = model(x)
    model(x).sum().backward()
    assert torch.equal(torch.func.functional_call(model, model.state_dict(), x), y)
    assert torch.func.jacrev(model)(x[0]).shape == (2, 4)
    assert repr(model[0].algebra) in repr(model)


def test_a_memory_does_not_change_with_its_layer():
    layer = nn.Dilation(2, 2, "product")
    memory, before = layer.to_memory(), layer.weight.tolist()
    for other in layer, nn.Dilation.from_memory(memory):
        torch.nn.init.zeros_(other.weight)
    assert memory.weights().tolist() == before


def test_mistakes_are_refused():
    with pytest.raises(ValueError, match="no parameter to tune"):
        nn.Dilation(2, 2, "product", tune=True)
    with pytest.raises(ValueError, match="a limit of its family"):
        nn.Dilation(2, 2, "frank:0", tune=True)
    with pytest.raises(ValueError, match="no residuum"):
        nn.Erosion(2, 2, "drastic")
    with pytest.raises(ValueError, match="threshold must be"):
        nn.Dilation(2, 2, "product", threshold=0.5)
    with pytest.raises(ValueError, match=r"an axis of 2; got shape \(2, 3\)"):
        nn.Dilation(2, 2, "product")(torch.rand(2, 3))
    with pytest.raises(ValueError, match=r"x holds 2"):
        nn.Dilation(2, 2, "product")(torch.tensor([0.0, 2.0]))
