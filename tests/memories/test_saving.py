import contextlib
import io
import json
import pickle
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lattice_am as la
from lattice_am import algebra, tnorms
from lattice_am.io import archive
from tests.effort import SEARCH
from tests.memories import saved
from tests.memories.saved import FLOATS, KINDS, LEVELS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.npz"


def test_every_kind_recalls_the_same_bits_in_another_process(python, tmp_path):
    for name in KINDS:
        saved.fitted(name).save(tmp_path / f"{name}.npz")
        np.save(tmp_path / f"{name}.cue.npy", saved.cue(name))
    python("""
        import pathlib, numpy as np, lattice_am as la
        for path in pathlib.Path().glob("*.npz"):
            np.save(f"{path.stem}.npy", la.load(path).recall(np.load(f"{path.stem}.cue.npy")))
    """)
    for name in KINDS:
        expected = saved.fitted(name).recall(saved.cue(name))
        np.testing.assert_array_equal(np.load(tmp_path / f"{name}.npy"), expected, strict=True)


@pytest.mark.parametrize("name", [name for name in KINDS if name != "weights"])
def test_a_loaded_or_unpickled_memory_goes_on_learning(name, path):
    make, X, Y = KINDS[name]
    begun = make().fit(np.asfortranarray(X[:2]), None if Y is None else Y[:2])
    begun.save(path)
    for memory in (la.load(path), pickle.loads(pickle.dumps(begun))):
        assert type(memory) is type(begun)
        memory.partial_fit(X[2:], None if Y is None else Y[2:])
        np.testing.assert_array_equal(
            memory.recall(saved.cue(name)), saved.fitted(name).recall(saved.cue(name))
        )


@pytest.mark.parametrize("version", range(1, archive.VERSION + 1))
@pytest.mark.parametrize("name", KINDS)
def test_files_of_every_released_format_open_whole(name, version):
    memory = la.load(saved.FORMATS / f"v{version}" / f"{name}.npz")
    result = memory.recall(np.array(memory.notes["cue"], KINDS[name][1].dtype))
    np.testing.assert_allclose(result, memory.notes["recall"], 0, 1e-12)
    if name != "weights":
        np.testing.assert_array_equal(memory.patterns_, KINDS[name][1], strict=True)


def test_a_registered_formula_is_saved_by_its_text_and_not_its_name(path):
    tnorms.register(tnorms.family("mine", formula="a*b/max(a,b,p)", params={"p": (0, 1)}))
    memory = la.ImplicativeMemory("mine:0.5").fit(FLOATS)
    expected = memory.recall(FLOATS[0] / 2)
    tnorms.register(tnorms.family("mine", formula="max(0, min(a+b-p, a, b))", params={"p": (0, 1)}))
    memory.save(path)
    np.testing.assert_array_equal(la.load(path).recall(FLOATS[0] / 2), expected)


def test_a_function_is_asked_for_and_never_mistaken_for_another(path):
    mine = tnorms.register(tnorms.from_function(lambda a, b: a * b), "mine")
    la.ImplicativeMemory("mine").fit(FLOATS).save(path)
    assert la.load(path).tnorm == mine
    tnorms.register(tnorms.from_function(lambda a, b: min(a, b)), "mine")
    with pytest.raises(la.MissingCodeError, match="computes other values"):
        la.load(path)
    del tnorms.registry.TNORMS.items["mine"]
    with pytest.raises(la.MissingCodeError, match="register it as 'mine', or pass it"):
        la.load(path)
    np.testing.assert_array_equal(la.load(path, algebra=mine).recall(FLOATS), FLOATS)


def test_a_users_algebra_and_saliency_function_are_asked_for(path):
    class Mine(algebra.Gaines):
        pass

    la.LatticeMemory(Mine()).fit(LEVELS).save(path)
    with pytest.raises(la.MissingCodeError, match="Mine"):
        la.load(path)
    np.testing.assert_array_equal(la.load(path, algebra=Mine()).recall(LEVELS), LEVELS)

    la.PotentialFieldMemory(saliency=np.sqrt).fit(FLOATS[:2]).save(path)
    memory = la.load(path)
    np.testing.assert_array_equal(memory.recall(FLOATS[0] * 0.9), FLOATS[0])
    with pytest.raises(la.MissingCodeError, match="saliency function sqrt"):
        memory.partial_fit(FLOATS[2:])
    assert len(memory.set_params(saliency=np.sqrt).partial_fit(FLOATS[2:]).patterns_) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on file size")
@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "kill"])
def test_a_failed_save_leaves_the_old_file_whole(handler, path, python):
    saved.fitted("full").save(path)
    before = path.read_bytes()
    code = f"""
        import resource, signal, numpy as np, lattice_am as la
        memory = la.ImplicativeMemory().fit(np.zeros((4, 300, 300), np.uint8))
        signal.signal(signal.SIGXFSZ, signal.{handler})
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
        memory.save("memory.npz")
    """
    process = python(code, wait=False)
    errors = process.communicate()[1]
    assert path.read_bytes() == before
    if handler == "SIG_IGN":
        assert "File too large" in errors
        assert list(path.parent.iterdir()) == [path]
    else:
        assert process.returncode < 0


def rewrite(name, path, metadata=None, **changes):
    with np.load(saved.FORMATS / "v1" / f"{name}.npz") as file:
        arrays = dict(file)
    data = json.loads(arrays["metadata"].item())
    if metadata:
        metadata(data)
    arrays |= {"metadata": np.array(json.dumps(data).encode())}
    arrays |= {key: change(arrays[key]) for key, change in changes.items()}
    np.savez(path, **{key: value for key, value in arrays.items() if value is not None})


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("full", {"metadata": lambda d: d.update(version=99)}, "version 99.*upgrade"),
        ("full", {"metadata": lambda d: d.update(kind="boltzmann")}, "boltzmann"),
        (
            "full",
            {"metadata": lambda d: d["params"].update(tnorm={"kind": "os", "arguments": []})},
            "os",
        ),
        ("full", {"patterns": lambda a: a.astype(object)}, "does not hold"),
        ("full", {"patterns": lambda a: a * 2.0}, r"\[0, 1\]"),
        ("full", {"patterns": lambda a: None}, "lacks"),
        ("targets", {"targets": lambda a: a[1:]}, "3 patterns"),
        ("similar", {"indices": lambda a: a + 1}, "sparse indices"),
        ("similar", {"indices": lambda a: a.astype(int) - 1}, "sparse indices"),
        ("similar", {"indptr": lambda a: a * 2}, "sparse indices"),
        ("similar", {"indices": lambda a: a[::-1]}, "ascend"),
        (
            "formula",
            {"metadata": lambda d: d["params"]["tnorm"].update(text="print(a)")},
            "not known",
        ),
        (
            "formula",
            {"metadata": lambda d: d["params"]["tnorm"].update(derived={"residuum": "b"})},
            "belong",
        ),
        ("potential-field", {"saliency": lambda a: a[:, 1:]}, "shape"),
    ],
)
def test_a_file_with_wrong_contents_is_refused(name, changes, message, path):
    rewrite(name, path, **changes)
    with pytest.raises(la.FormatError, match=message):
        la.load(path)


def test_missing_truncated_and_foreign_files_are_refused(path):
    with pytest.raises(FileNotFoundError):
        la.load(path)
    np.savez(foreign := io.BytesIO(), weights=np.ones(3))
    whole = (saved.FORMATS / "v1/full.npz").read_bytes()
    for content in (b"", b"some text", whole[: len(whole) // 2], foreign.getvalue()):
        path.write_bytes(content)
        with pytest.raises(la.FormatError, match="not a saved memory"):
            la.load(path)


def test_a_header_that_overstates_its_array_is_refused_before_any_allocation(path):
    rewrite("full", path, patterns=lambda _: None)
    with zipfile.ZipFile(path, "a") as file, file.open("patterns.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (2**21, 2**21)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(la.FormatError, match="claims the shape"):
        la.load(path)


def opens_or_is_refused(path, name):
    memory = None
    with contextlib.suppress(la.FormatError, la.MissingCodeError, la.TooLargeError):
        memory = la.load(path)
    if memory is not None and name != "weights":
        np.testing.assert_array_equal(memory.patterns_, KINDS[name][1])
    return memory


@settings(max_examples=300 * SEARCH)
@given(
    st.sampled_from(["similar", "full"]),
    st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 255)), max_size=4),
)
def test_damaged_bytes_are_noticed_or_harmless(tmp_path_factory, name, damage):
    content = bytearray((saved.FORMATS / "v1" / f"{name}.npz").read_bytes())
    for position, value in damage:
        content[position % len(content)] = value
    (path := tmp_path_factory.getbasetemp() / "bytes.npz").write_bytes(content)
    assert opens_or_is_refused(path, name) is not None or damage


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "a", "Chain", "code", "tuple"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["kind", "arguments", "spec"]), inner)
    ),
    max_leaves=5,
)


@settings(max_examples=300 * SEARCH)
@given(st.sampled_from(list(KINDS)), st.lists(st.integers(0, 20), max_size=5), JSON)
def test_any_metadata_opens_or_is_refused(tmp_path_factory, name, route, value):
    def replace(data):
        parent, key = data, "params"
        for turn in route:
            if isinstance(child := parent[key], dict | list) and child:
                parent, key = (
                    child,
                    (list(child) if isinstance(child, dict) else range(len(child)))[
                        turn % len(child)
                    ],
                )
        parent[key] = value

    rewrite(name, path := tmp_path_factory.getbasetemp() / "metadata.npz", replace)
    opens_or_is_refused(path, name)


def test_levels_of_0_and_1_in_a_file_of_version_1_stay_levels(path):
    rewrite("full", path, patterns=lambda a: (a > np.median(a)).astype(np.uint8))
    for _ in range(2):
        memory = la.load(path)
        gray = np.full(memory.patterns_.shape[1:], 100, np.uint8)
        gray.flat[0] = 0
        # Weights between such levels are nearly 1, so the gray elements raise the black one.
        assert memory.patterns_.dtype == np.uint8
        assert memory.recall(gray).flat[0] >= 99
        memory.save(path)


def test_integer_targets_in_a_file_of_version_1_are_still_rounded(path):
    rewrite("full", path, lambda d: d["arrays"].append("targets"), patterns=lambda a: a / a.max())
    with np.load(path) as file:
        arrays = dict(file)
    np.savez(path, **arrays, targets=np.eye(len(arrays["patterns"]), dtype=int))
    memory = la.load(path)
    assert memory.recall(0.9 * memory.patterns_[0]).dtype == int
