import sqlite3
from contextlib import closing

import joblib
import numpy as np
import pandas as pd
import pytest

import lattice_am as la
from lattice_am import experiments, imaging, tnorms
from lattice_am.experiments import sweeping, trials


@pytest.fixture
def X(rng):
    return rng.integers(0, 256, (3, 10, 12), np.uint8)


def test_one_row_for_each_trial_of_each_memory_on_the_same_cues(X):
    memories = ["implicative", "morphological", "dual-projection", "nearest-neighbour"]
    table = experiments.sweep(
        X, memories, ["minimum", "product"], ["full", "band:3"], ["pepper", "salt:0.2"], 3
    )
    assert table.groupby("memory", sort=False).size().tolist() == [24, 12, 12, 6]
    assert (table.groupby(["noise", "trial"])[["image", "cue_seed"]].nunique() == 1).all(axis=None)
    assert (table["numpy_version"] == np.__version__).all()

    row = table.query("tnorm == 'product' and topology == 'band:3'").iloc[1]
    image = X[int(row["image"].removeprefix("image "))]
    cue = imaging.pepper(image, row["level"], seed=row["cue_seed"])
    result = la.ImplicativeMemory("product", "band:3").fit(X).recall(cue) / 255
    assert row["nmse"] == pytest.approx(
        ((result - image / 255) ** 2).sum() / ((image / 255) ** 2).sum()
    )


def test_trials_are_balanced_over_the_images_and_more_leave_the_first_alone(rng):
    options = {"images": rng.random((8, 2)), "memories": "similarity", "noises": ["salt", "pepper"]}
    few, more = (experiments.sweep(**options, trials=count) for count in (10, 16))
    for _, images in few.groupby("noise")["image"]:
        assert sorted(images.value_counts()) == [1] * 6 + [2] * 2
    assert set(more["image"].value_counts()) == {4}
    pd.testing.assert_frame_equal(more[more["trial"] < 10].reset_index(drop=True), few)
    assert experiments.sweep(**options, seed=1)["image"].tolist() != few["image"].tolist()


def own_sweep(X, **options):
    p = 2
    tnorms.register(
        tnorms.from_function(lambda a, b: a * b / (p + (1 - p) * (a + b - a * b))), "own"
    )
    return experiments.sweep(
        X, tnorms=["own", "minimum"], noises=["pepper", "background"], trials=12, **options
    )


def test_memories_that_print_alike_are_summarised_apart(X):
    lambdas = [tnorms.from_function(f) for f in (lambda a, b: a * b, lambda a, b: min(a, b))]
    summary = experiments.summarise(experiments.sweep(X, tnorms=[*lambdas, "max-plus"], trials=2))
    assert summary["memory"].tolist() == ["implicative", "implicative (2)", "implicative"]
    assert summary["rnmse"].max() < 1


def test_workers_do_not_change_the_table(X):
    pd.testing.assert_frame_equal(own_sweep(X, n_jobs=2), own_sweep(X), check_exact=True)


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_it_runs_on_a_dask_cluster_with_a_users_t_norm(X):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        with joblib.parallel_config(backend="dask"):
            table = own_sweep(X)
        assert any(client.run(lambda: len(la.experiments.sweeping._last_runner)).values())
        assert {client.submit(la.get_threads).result(), *client.run(la.get_threads).values()} == {1}
    pd.testing.assert_frame_equal(table, own_sweep(X), check_exact=True)


def test_an_interrupted_sweep_resumes_without_losing_or_repeating_trials(X, tmp_path, monkeypatch):
    expected, measure, calls = own_sweep(X), sweeping._measure, []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 21:
            raise KeyboardInterrupt
        return measure(*arguments)

    monkeypatch.setattr(sweeping, "_measure", interrupted)
    with pytest.raises(KeyboardInterrupt):
        own_sweep(X, checkpoint=tmp_path / "done")
    with pytest.raises(FileExistsError, match="resume=True"):
        own_sweep(X, checkpoint=tmp_path / "done")
    pd.testing.assert_frame_equal(
        own_sweep(X, checkpoint=tmp_path / "done", resume=True), expected, check_exact=True
    )
    assert len(calls) == len(expected) + 1


def test_a_checkpoint_serves_no_other_images_seed_or_operator(X, tmp_path):
    for images, seed, formula in (
        (X, 0, "a*b"),
        (~X, 0, "a*b"),
        (X, 1, "a*b"),
        (X, 0, "min(a, b)"),
    ):
        tnorms.register(tnorms.from_formula(formula), "own")
        options = {"images": images, "tnorms": "own", "trials": 2, "seed": seed}
        kept = experiments.sweep(**options, checkpoint=tmp_path / "done", resume=True, force=True)
        pd.testing.assert_frame_equal(kept, experiments.sweep(**options))


def test_workers_keep_no_memory_from_an_earlier_sweep(X, tmp_path):
    class Scaled(la.Memory):
        def learn(self, data):
            gain = float((tmp_path / "gain").read_text())
            return lambda cues: gain * cues

    for gain in (0.5, 0.25):
        (tmp_path / "gain").write_text(str(gain))
        table = experiments.sweep(X / 255, Scaled, noises="pepper:0", trials=40, n_jobs=2)
        np.testing.assert_allclose(table["nmse"], (1 - gain) ** 2)


def test_a_foreign_file_is_not_taken_for_a_checkpoint(X, tmp_path):
    (tmp_path / "notes").write_text("important " * 99)
    with pytest.raises(la.FormatError, match="checkpoint"):
        experiments.sweep(X, checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "important " * 99
    with closing(sqlite3.connect(path := tmp_path / "clinic")) as connection:
        connection.execute("CREATE TABLE trials (drug, dose, outcome)")
    before = path.read_bytes()
    with pytest.raises(la.FormatError, match="another program"):
        experiments.sweep(X, checkpoint=path)
    assert path.read_bytes() == before


def test_a_memory_that_can_runs_by_either_rule(X):
    options = {"noises": "salt-and-pepper:0.2", "trials": 1}
    table = experiments.sweep(
        X, ["implicative", "projection"], rules=["recall", "restore"], **options
    )
    assert table["memory"].tolist() == ["implicative", "implicative, restore", "projection"]
    index, cue = trials.Trial("salt-and-pepper", 0.2, 0, 0).cue(X)
    memory = la.ImplicativeMemory().fit(X)
    errors = [imaging.rnmse(X[index], cue, f(cue)) for f in (memory.recall, memory.restore)]
    assert table["rnmse"][:2].tolist() == pytest.approx(errors)
    matrix = (X[0].size + 1) * X[0].size
    assert table["nbytes"].tolist() == [matrix, matrix + X.nbytes, X.nbytes]
    with pytest.raises(ValueError, match="rules must be"):
        experiments.sweep(X, rules="repair")


def test_a_foreign_half_is_no_stored_images(X):
    trial, unstored = trials.Trial("gain:1.0+lower-other", 0.5, 0, 0), ~X[:1]
    for others, halves in ((unstored, unstored[:, 5:]), (None, X[:, 4::-1])):
        index, cue = trial.cue(X, others)
        np.testing.assert_array_equal(cue[:5], X[index, :5])
        assert (cue[5:] == halves).all(axis=(1, 2)).sum() == 1


def test_the_baseline_returns_the_nearest_pattern_in_its_norm():
    X, cue = [[0.5, 0.5, 0.5], [0.0, 0.0, 1.0]], [0.0, 0.0, 0.0]
    assert [experiments.NearestNeighbour(n).fit(X).recall(cue).tolist() for n in (2, 1)] == X


def test_two_values_in_any_notation_give_the_table_of_booleans(rng):
    bits = rng.random((3, 30)) < 0.5
    options = {
        "memories": ["implicative", "morphological", "nearest-neighbour"],
        "noises": [f"{name}:0.3" for name in imaging.NOISES],
        "trials": 2,
    }
    expected = experiments.sweep(bits, **options).drop(columns="image")
    frame = pd.DataFrame(2 * bits - 1, ["p", "q", "r"])
    shuffled = [row.add_prefix("x").sample(frac=1, random_state=0) for _, row in frame.iterrows()]
    shuffled[0] = frame.iloc[0].add_prefix("x")
    for given in (bits.astype(np.uint8), 2.0 * bits - 1, list(2 * bits - 1), shuffled, frame):
        table = experiments.sweep(given, **options)
        pd.testing.assert_frame_equal(table.drop(columns="image"), expected)
    assert set(table["image"]) == {"p", "q", "r"}


def test_a_dark_image_among_levels_is_not_taken_for_two_values():
    X = np.uint8([[1, 0], [0, 200]])
    table = experiments.sweep(X, ["nearest-neighbour", "implicative"], noises="pepper:0", trials=8)
    assert set(table["image"]) == {"image 0", "image 1"}
    assert table["exact"].all()


def test_targets_are_paired_with_patterns_by_name():
    X = pd.DataFrame(np.eye(2), ["p", "q"])
    Y = pd.DataFrame([[0.5, 0.25], [1.0, 0.0]], ["p", "q"])
    for form in (pd.DataFrame, lambda frame: dict(frame.iterrows())):
        tables = (
            experiments.sweep(form(X), targets=form(y), noises="gaussian") for y in (Y, Y[::-1])
        )
        pd.testing.assert_frame_equal(*tables)


def test_labels_show_a_familys_every_value_and_nothing_that_the_sweep_replaces(X):
    class Scaled(la.Memory):
        def __init__(self, gain=1.0):
            self.gain = gain

        def learn(self, data):
            return lambda cues: self.gain * cues

    memories = [*map(Scaled, [np.float64(0.5), 1.0]), la.ImplicativeMemory(topology="band:3")]
    table = experiments.sweep(X, memories, "minimum", "full", trials=1)
    assert list(table["memory"]) == ["Scaled(gain=0.5)", "Scaled(gain=1.0)", "ImplicativeMemory()"]
