"""A memory that takes any finite numbers needs no `--range`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

TABLES = {
    "signed": lambda rng: rng.normal(size=(4, 12)),
    "tiny": lambda rng: rng.normal(size=(4, 12)) * 1e-200,
    "huge": lambda rng: rng.normal(size=(4, 12)) * 1e200,
    "integers": lambda rng: rng.integers(-900, 900, (4, 12)),
    "fractions": lambda rng: rng.random((4, 12)),
    "counts": lambda rng: rng.integers(256, size=(4, 12)),
}


@pytest.mark.parametrize("table", TABLES)
def test_cues_beyond_the_stored_range_give_the_stored_numbers(table, run, rng):
    X = TABLES[table](rng)
    cues = X + 0.0
    cues[:, 0], cues[0, 1] = X.min() - np.ptp(X) / 4, np.nan
    for name, values in (("x.csv", X), ("cues.csv", cues)):
        pd.DataFrame(values).to_csv(name, header=False, index=False)
    run("store x.csv -o m.npz --memory similarity --no-header --label-column none")
    run("recall m.npz cues.csv -o out.csv")
    np.testing.assert_array_equal(np.loadtxt("out.csv", delimiter=","), X)


def test_targets_and_sweeps_take_embeddings_too(run, rng):
    X, Y = rng.normal(size=(2, 4, 12)).astype(np.float32)
    np.save("x.npy", X)
    np.save("y.npy", Y)
    run("store x.npy --targets y.npy -o m.npz --memory nearest-neighbour")
    assert "real numbers" in run("info m.npz").out
    run("recall m.npz x.npy -o out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), Y, strict=True)
    assert "--range" in run("store x.npy -o other.npz", 2).err
    assert "theta (simplified)" in run("sweep x.npy --memory theta --noise gaussian:0.001 -o r").out
    assert pd.read_csv(Path("r/trials.csv"))["exact"].all()
