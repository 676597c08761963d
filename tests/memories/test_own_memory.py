"""A memory of a few lines has all that the library's own have."""

import copy
import dataclasses
import importlib.util
import inspect
from pathlib import Path
from typing import Literal

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV

import lattice_am as la
from lattice_am import laws
from lattice_am.estimators import MemoryClassifier

EXAMPLE = Path(__file__).parents[2] / "examples/plugin/lattice_am_example.py"


@pytest.fixture(scope="module")
def Softmax():
    spec = importlib.util.spec_from_file_location("example", EXAMPLE)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.SoftmaxMemory


@pytest.fixture
def X(rng):
    return rng.integers(0, 256, (4, 5, 6), np.uint8)


def test_a_step_is_the_users_formula_on_fractions(Softmax, X, rng):
    Y, cue, known = rng.random((4, 2)), rng.random((5, 6)), rng.random((5, 6)) < 0.5
    memory = Softmax(0.7).fit(X[:1], Y[:1]).partial_fit(X[1:], Y[1:])
    for mask in (None, known):
        squares = np.square(X / 255 - cue) * (1 if mask is None else mask)
        expected = softmax(-0.7 * squares.sum(axis=(1, 2))) @ Y
        np.testing.assert_allclose(memory.recall(cue, known=mask), expected, 1e-12)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, bool])
def test_it_recalls_batches_in_every_dtype(dtype, Softmax, X):
    patterns = la.algebra.UnitInterval().encoding.convert(X, np.dtype(dtype))
    memory, known = Softmax().fit(patterns), np.arange(30).reshape(5, 6) < 20
    np.testing.assert_array_equal(
        memory.recall(patterns * known, known=known), patterns, strict=True
    )
    trace = memory.trace(patterns[2] * known)
    assert trace.converged
    np.testing.assert_array_equal(trace.states[-1], memory.recall(patterns[2] * known))


def test_it_keeps_the_contract_and_serves_the_estimators(Softmax):
    assert len(inspect.getsource(Softmax.learn).splitlines()) < 10
    report = laws.check(Softmax(), examples=5)
    assert report.ok, report
    search = GridSearchCV(MemoryClassifier(Softmax()), {"memory__beta": [10, 100]}, cv=3)
    assert search.fit(*load_iris(return_X_y=True)).best_score_ > 0.9


def test_a_file_opens_only_as_the_class_that_saved_it(Softmax, X, tmp_path):
    class Louder(la.ImplicativeMemory):
        pass

    class Impostor(Softmax):
        kind = "softmax"

    path = tmp_path / "m.npz"
    la.memories.register(Impostor)
    for cls in (Louder, Softmax):
        cls().fit(X).save(path)
        with pytest.raises(la.MissingCodeError, match=f"class {cls.__name__}.*register"):
            la.load(path)
        la.memories.register(cls)
        assert type(la.load(path)) is cls
    Impostor.kind = "implicative"
    Impostor().fit(X).save(path)
    with pytest.raises(ValueError, match="belongs to the library"):
        la.memories.register(Impostor)
    la.memories.register(Impostor, "impostor")
    assert type(la.load(path)) is Impostor


def test_classes_of_one_name_are_told_apart(Softmax, X, tmp_path):
    def twin(module, name="Twin"):
        return type(name, (Softmax,), {"__module__": module})

    path = tmp_path / "m.npz"
    first, second = (la.memories.register(twin("__main__"), name) for name in ("one", "other"))
    for cls in (first, second):
        cls().fit(X).save(path)
        assert type(la.load(path)) is cls
    for cls in (twin("json", "Moved"), twin("__main__", "NearestNeighbour")):
        cls().fit(X).save(path)
        la.memories.register(twin("os", "Moved"))
        with pytest.raises(la.MissingCodeError, match=cls.__name__):
            la.load(path)


def test_a_function_is_not_taken_for_a_default_of_the_same_name(X, tmp_path):
    @la.memories.register
    class Squashing(la.Memory):
        def __init__(self, squash=np.sqrt, more=()):
            self.squash, self.more = squash, more

        def learn(self, data):
            return lambda cues: self.more[0](self.squash(cues))

    def sqrt(x):
        return x / 2

    Squashing(sqrt, [np.square]).fit(X).save(path := tmp_path / "m.npz")
    with pytest.raises(la.MissingCodeError, match="squash function sqrt"):
        la.load(path, more=[np.square]).recall(X)
    loaded = la.load(path, squash=sqrt, more=[np.square])
    np.testing.assert_array_equal(loaded.recall(X / 255), np.square(X / 255 / 2))


class Keeping(la.Memory):
    def __init__(self, name="kept", value=0.5):
        self.name, self.value = name, value

    def learn(self, data):
        gain = abs(np.sum(data.arrays.setdefault(self.name, np.random.random() * self.value)))
        return lambda cues: gain * cues


def test_what_is_saved_can_be_opened(X, tmp_path):
    la.memories.register(Keeping)
    for value in (0.5, np.array([0.25])):
        (memory := Keeping(value=value).fit(X)).rule_.data.arrays["phases"] = np.array([1j])
        memory.save(path := tmp_path / "m.npz")
        assert la.load(path).rule_.data.arrays["phases"] == 1j
        np.testing.assert_array_equal(la.load(path).recall(X), memory.recall(X))
    with pytest.raises(ValueError, match="cannot be named 'metadata'"):
        Keeping("metadata").fit(X).save(path)
    memory.rule_.data.arrays["words"] = np.array(["a"])
    with pytest.raises(TypeError, match="arrays of numbers"):
        memory.save(path)


def test_an_array_parameter_is_saved_as_it_was_fitted(X):
    memory = Keeping(value=(value := np.ones(2))).fit(X)
    value[:] = 0
    assert copy.deepcopy(memory).value.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("centre=no", False),
        ("norm=none", "none"),
        ("mode=none", "none"),
        ("label=12", "12"),
        ("label=None", None),
        ("width=0.5", 0.5),
        ("count=3", 3),
    ],
)
def test_text_is_read_by_the_parameter_that_it_is_for(text, value):
    @la.memories.register
    @dataclasses.dataclass
    class Typed(la.Memory):
        centre: bool = True
        norm: object = "none"
        mode: Literal["all", "none"] = "all"
        label: str | None = ""
        width: float | str = "auto"
        count: int = 1
        learn = None

    assert getattr(la.memories.get(f"typed:{text}"), text.partition("=")[0]) == value
    with pytest.raises(ValueError, match="true or false for centre"):
        la.memories.get("typed:centre=maybe")


def test_a_class_may_take_the_name_of_a_preset(Softmax):
    @la.memories.register
    class ModernHopfield(Softmax):
        pass

    assert type(la.memories.get("modern-hopfield")) is ModernHopfield


def test_parameters_and_learned_arrays_of_any_plain_sort_are_saved(X, tmp_path):
    @la.memories.register
    class RandomMixMemory(la.Memory):
        def __init__(self, options, squash=np.sqrt):
            self.options, self.squash = options, squash

        def learn(self, data):
            mix = data.arrays.setdefault("mix", np.random.default_rng().random(data.size))
            return lambda cues: self.squash(cues * mix)

    options = {"kind": (1, np.inf), 2: [None, "a"], "t": la.tnorms.get("product")}
    RandomMixMemory(options).fit(X).save(tmp_path / "default.npz")
    assert la.load(tmp_path / "default.npz").squash is np.sqrt
    (memory := RandomMixMemory(options, np.square).fit(X)).save(path := tmp_path / "m.npz")
    for other in (la.load(path, squash=np.square), copy.deepcopy(memory)):
        assert other.options == options
        np.testing.assert_array_equal(other.recall(X), memory.recall(X))
    with pytest.raises(la.MissingCodeError, match="squash function square"):
        la.load(path).recall(X)
    with pytest.raises(ValueError, match="autoassociative and takes no targets"):
        memory.fit(X, X)
    assert "random-mix" in la.memories.names()


def test_specs_name_memories_and_their_parameters(Softmax):
    la.memories.register(Softmax, "sharp", beta=500)
    assert repr(la.memories.get("Sharp")) == "SoftmaxMemory(beta=500)"
    assert la.memories.get("sharp:beta=2.5").beta == 2.5
    assert repr(la.memories.get("dual-implicative:tnorm=frank:2, topology=band:3")) == repr(
        la.ImplicativeMemory("frank:2", "band:3", dual=True)
    )
    assert type(la.memories.get("implicative", tnorm="gaines")) is la.LatticeMemory
    with pytest.raises(ValueError, match="nearest names are projection"):
        la.memories.get("projectoin")


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize(("spec", "scale"), [("product", 1), ("max-plus", 100)])
def test_a_memory_with_an_algebra_takes_the_elements_of_its_lattice(spec, scale, dual, rng):
    @dataclasses.dataclass
    class Projecting(la.Memory):
        algebra: str = "minimum"
        dual: bool = False
        algebra_parameter = "algebra"

        def learn(self, data):
            X, algebra = data.X, data.algebra
            factors = lambda cues: la.relations.superproduct(cues, X.T, algebra)  # noqa: E731
            return lambda cues: la.relations.compose(factors(cues), X, algebra)

    X, cues = scale * rng.random((2, 3, 7))
    algebra = la.get_algebra(spec).dual if dual else la.get_algebra(spec)
    least, greatest = (np.max, np.min) if dual else (np.min, np.max)
    factors = least(algebra.residual(cues[:, None], X), axis=2)
    expected = greatest(algebra.product(factors[:, :, None], X), axis=1)
    memory = la.memories.get(Projecting, tnorm=spec, dual=dual).fit(X)
    np.testing.assert_allclose(memory.recall(cues), expected, 1e-12)
    assert memory.compare(X[0] / 2) == (True, False)


def test_a_mistake_in_the_class_is_named(X):
    class Forgetful(la.Memory):
        def __init__(self, beta=1):
            pass

        def learn(self, data):
            return lambda cues: cues[0]

    with pytest.raises(TypeError, match=r"keep beta as self\.beta"):
        Forgetful().fit(X)
    Forgetful.beta = 1
    with pytest.raises(ValueError, match=r"a row like those of data\.Y"):
        Forgetful().fit(X).recall(X)


class InAttributes(la.Memory):
    takes_targets = True

    def __init__(self, scale=None):
        self.scale = scale

    def learn(self, data):
        self.X, self.Y, self.scale = data.X, data.Y, self.scale or 1 / len(data.X)
        return self.step

    def step(self, cues):
        return self.scale * self.Y[np.abs(cues[:, None] - self.X).sum(axis=2).argmin(axis=1)]


def test_a_mask_leaves_what_learn_kept_in_attributes():
    memory = InAttributes(1).fit([[0.9, 0.0, 0.0], [0.8, 1.0, 1.0]])
    assert memory.recall([0.9, 1, 1], known=[1, 0, 0]).tolist() == [0.9, 0, 0]
    assert memory.recall([0.9, 1, 1]).tolist() == [0.8, 1, 1]


def test_a_default_that_learn_fills_in_is_filled_in_afresh():
    memory = InAttributes().fit([[1.0, 0.0]]).partial_fit([[0.0, 1.0]])
    assert memory.scale is None
    assert memory.recall([1, 0]).tolist() == [0.5, 0]


def test_a_class_that_alters_its_parameter_is_refused():
    class Halving(InAttributes):
        def __init__(self, scale=1.0):
            self.scale = scale / 2

    with pytest.raises(TypeError, match="keep scale unchanged"):
        Halving().fit([[1.0, 0.0]])


@pytest.mark.parametrize("style", [{}, {"frozen": True}, {"slots": True}], ids=str)
def test_a_memory_may_be_a_dataclass(style):
    @dataclasses.dataclass(**style)
    class Scaling(la.Memory):
        scale: float = 1.0

        def learn(self, data):
            return lambda cues: self.scale * cues

    memory = Scaling().fit([[1.0, 0.0]]).set_params(scale=0.5).partial_fit([[0.0, 1.0]])
    assert memory.scale == 0.5
    assert copy.deepcopy(memory).recall([1, 0]).tolist() == [0.5, 0]
    assert laws.check(memory, examples=1).ok


def test_an_adjacency_is_saved_as_a_parameter_of_any_memory():
    class Linked(InAttributes):
        def __init__(self, scale=1, links=None):
            self.scale, self.links = scale, links

    links = la.topology.Adjacency.of_lists([[1], [], [0, 1]])
    assert laws.check(Linked(links=links), examples=1).ok
