import time

import numpy as np
import pandas as pd
import pytest

import lattice_am as la
from lattice_am import experiments
from lattice_am.experiments import ranking
from lattice_am.experiments.trials import Trial
from lattice_am.imaging.damage import parse_noise


@pytest.fixture
def X(rng):
    return rng.integers(0, 256, (9, 6, 8), np.uint8)


class Echo(la.Memory):
    def learn(self, data):
        return lambda cues: cues


def test_every_registered_memory_runs_at_its_best_setting(X):
    la.memories.register(Echo)
    la.memories.register(Echo, "modern-hopfield")
    options = {"noises": ["salt:0.4"], "counts": 4, "trials": 4, "time_limit": 600}
    board = experiments.leaderboard(X, **options).set_index("memory")
    assert {*la.memories.names(), "implicative, restore"} <= set(board.index)
    assert set(board["status"]) == {"ok"}
    assert {*board.index[board["setting"] == "simplified"]} == {"dendritic", "theta"}
    specs = [f"projection:{setting}" for setting in ranking.SETTINGS["projection"]]
    rivals = experiments.leaderboard(X, specs, **options)
    assert board.loc["projection", "right"] == rivals["right"].max() > rivals["right"].min()


def test_the_measures_are_their_definitions_on_the_cues_of_a_sweep(X):
    board = experiments.leaderboard(X, ["similarity", "implicative"], counts=[3, 7], trials=6)
    assert len(board) == 3 * 2 * (10 + 4 + 1)
    noises = experiments.DAMAGE | experiments.MOTIONS
    board = board.query("noise != 'unstored'")
    for row in board.query("memory == 'similarity'").itertuples():
        stored, noise = X[: row.stored], parse_noise(noises[row.noise])
        drawn = [Trial(*noise, number, 0).cue(stored, X[7:]) for number in range(6)]
        assert np.ptp(np.bincount([i for i, _ in drawn], minlength=row.stored)) <= 1
        right = [np.abs(stored - cue / 1).sum(axis=(1, 2)).argmin() == i for i, cue in drawn]
        assert (row.right, row.nbytes) == (np.mean(right), stored.nbytes)
    assert 0 < board.query("memory == 'similarity'")["right"].mean() < 1

    specs = list(noises.values())
    table = experiments.sweep(X[:7], noises=specs, trials=6, unstored=X[7:], rules="restore")
    errors = board.query("memory == 'implicative, restore' and stored == 7")["rnmse"]
    np.testing.assert_allclose(errors, table["rnmse"].to_numpy().reshape(14, 6).mean(axis=1))


@pytest.mark.parametrize("spare", [0, 3])
def test_an_unstored_cue_is_right_if_it_gets_a_warning(spare, rng):
    X = rng.integers(0, 256, (6 + spare, 100), np.uint8)
    X[0] = X[1, ::-1]
    board = experiments.leaderboard(X, ["potential-field", "similarity"], counts=6, trials=4)
    assert set(board["noise"]) == {*experiments.DAMAGE, "unstored"}
    table = experiments.standings(board).set_index("memory")
    assert table["unstored"].to_dict() == {"potential-field": 1, "similarity": 0}
    stored = board.query("noise != 'unstored'").groupby("memory")["right"].mean()
    assert table["right"].to_dict() == pytest.approx(stored.to_dict())
    assert table["RNMSE"].notna().all()


def test_an_untouched_cue_or_a_blend_is_not_right(X):
    class Mean(la.Memory):
        def learn(self, data):
            return lambda cues: 0 * cues + data.X.mean(axis=0)

    board = experiments.leaderboard(X, [Echo, Mean], ["gaussian:0.0001", "flip:1"])
    assert (board["right"] == 0).all()


def test_a_repeated_pattern_is_right_as_either_copy(X):
    board = experiments.leaderboard([X[0], X[0], X[1]], "similarity", "gaussian")
    assert board["right"].tolist() == [1]


def test_a_memory_that_cannot_run_is_reported(X):
    class Broken(la.Memory):
        def learn(self, data):
            return lambda cues: cues[:, 999]

    class Huge(la.Memory):
        def learn(self, data):
            raise la.TooLargeError("no room")

    class Slow(la.Memory):
        def learn(self, data):
            fits.append(len(data.X))
            return lambda cues: time.sleep(0.1) or cues

    fits, memories = [], [Broken, Huge, "hopfield:code=bipolar", Slow]
    board = experiments.leaderboard(X, memories, counts=[3, 9], time_limit=0.15)
    statuses = ["failed", "too large", "refused", "too slow"]
    assert board.groupby("memory", sort=False)["status"].agg(set).tolist() == [
        {s} for s in statuses
    ]
    assert 9 not in fits
    assert board["right"].isna().all()
    assert experiments.standings(board)["right"].tolist() == statuses
    titles = [ax.get_title() for ax in experiments.capacity_figure(board).axes]
    assert [title.splitlines()[-1] for title in titles] == [f"({s} at 3)" for s in statuses]


def test_the_capacity_figure_shows_each_share_with_its_interval():
    rows = {"memory": "m", "stored": [2, 2, 8, 8], "right": [1, 1, 0, 0], "trials": 5}
    (ax,) = experiments.capacity_figure(pd.DataFrame(rows).assign(status="ok")).axes
    line, _, (bars,) = ax.containers[0]
    assert line.get_xydata().tolist() == [[2, 100], [8, 0]]
    wilson = 100 * 10 / (10 + 1.959964**2)
    ends = np.array(bars.get_segments())[..., 1]
    np.testing.assert_allclose(ends, [[wilson, 100], [0, 100 - wilson]], atol=1e-4)


def test_standings_put_the_best_first_and_workers_change_nothing(rng):
    bits = rng.integers(2, size=(8, 200))
    boards = [experiments.leaderboard(bits, [Echo, "similarity"], n_jobs=n) for n in (None, 2)]
    pd.testing.assert_frame_equal(*(b.drop(columns=["seconds", "fit_seconds"]) for b in boards))
    table = experiments.standings(boards[0])
    assert table[["memory", "flips 10%"]].to_numpy().tolist() == [
        ["similarity", 1],
        ["Echo()", 0],
    ]


@pytest.mark.parametrize(
    "options", [{"counts": 10}, {"trials": 0}, {"noises": []}, {"unstored": [[0.5]]}, {"rules": []}]
)
def test_bad_arguments_are_refused(options, X):
    with pytest.raises(ValueError, match=r"must|needs"):
        experiments.leaderboard(X, **options)


def test_memories_that_print_alike_are_ranked_apart(X):
    lambdas = [la.tnorms.from_function(f) for f in (lambda a, b: a * b, lambda a, b: min(a, b))]
    memories = list(map(la.ImplicativeMemory, lambdas))
    board = experiments.leaderboard(X, memories, "pepper", 9, rules="recall", time_limit=600)
    assert board["memory"].tolist() == [repr(memories[0]), f"{memories[0]!r} (2)"]
