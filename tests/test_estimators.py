import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris, load_wine
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import lattice_am as la
from lattice_am.estimators import MemoryClassifier, MemoryTransformer


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("adapter", [MemoryClassifier, MemoryTransformer])
@pytest.mark.parametrize(
    "memory",
    [None, la.ImplicativeMemory(), la.ProjectionMemory(masking=True)],
    ids=repr,
)
def test_scikit_learn_accepts_them(adapter, memory):
    results = check_estimator(adapter(memory))
    passed = {result["check_name"] for result in results if result["status"] == "passed"}
    assert {result["check_name"] for result in results} - passed <= {"check_array_api_input"}
    assert passed & {"check_classifiers_train", "check_transformer_general"}


def test_grid_search_reaches_a_t_norm_and_its_parameter():
    X, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(MemoryClassifier(la.ProjectionMemory("frank:5", masking=True)))
    prefix = "memoryclassifier__memory__"
    grid = [
        {f"{prefix}algebra__p": [0.01, 100]},
        {f"{prefix}algebra": ["minimum"], f"{prefix}dual": [True]},
    ]
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.9
    assert (
        pipeline.set_params(**{f"{prefix}algebra__p": 7}).fit(X, y)[0].memories_[0].algebra.spec
        == "frank:7"
    )


def test_features_may_have_any_units():
    X, y = load_iris(return_X_y=True)
    shifted = X * [1024, 1, 2**-9, 8] - 64
    predictions = [
        MemoryClassifier().fit(data[::2], y[::2]).predict(data[1::2]) for data in (X, shifted)
    ]
    np.testing.assert_array_equal(*predictions)
    transformer = MemoryTransformer(la.ImplicativeMemory())
    np.testing.assert_allclose(transformer.fit_transform(shifted), shifted)
    assert make_pipeline(transformer, LogisticRegression(max_iter=999)).fit(X, y).score(X, y) > 0.9


def test_a_search_reaches_the_t_norm_of_the_default_memory():
    grid = [{"memory__tnorm": ["minimum"]}, {"memory__tnorm": ["frank:2"], "memory__tnorm__p": [5]}]
    search = GridSearchCV(MemoryClassifier(), grid, cv=3, error_score="raise")
    assert search.fit(*load_iris(return_X_y=True)).best_score_ > 0.9
    chosen = MemoryClassifier().set_params(memory__tnorm="frank:2", memory__tnorm__p=5).memory
    assert (chosen.algebra.spec, chosen.masking) == ("frank:5", True)


@pytest.mark.parametrize("load", [load_wine, load_iris, load_diabetes])
@pytest.mark.parametrize("has_gaps", [False, True])
def test_gaps_are_filled_about_as_well_as_by_neighbours_and_the_rest_is_kept(load, has_gaps, rng):
    X = rng.permutation(load().data)[:150]
    scale, gaps = np.ptp(X, axis=0), rng.random(X.shape) < 0.2
    gaps[:100] &= has_gaps
    given = np.where(gaps, np.nan, X)
    training = given if has_gaps else given[:100]
    own = MemoryTransformer().fit(training).transform(given)
    mean, neighbours = (
        np.linalg.norm(imputer.fit(training / scale).transform(given / scale) - X / scale)
        for imputer in (SimpleImputer(), KNNImputer())
    )
    assert np.linalg.norm((own - X) / scale) < min(mean, 1.1 * neighbours)
    np.testing.assert_array_equal(own[~gaps], X[~gaps])
    other = MemoryTransformer().fit(training[::-1] * 2.0**-700).transform(given * 2.0**-700)
    np.testing.assert_allclose(other * 2.0**700, own)


@pytest.mark.parametrize("memory", [None, "projection:masking=true", "implicative", "kernel"])
def test_any_memory_fills_gaps_in_a_pipeline_of_frames(memory, rng):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X = X.mask(rng.random(X.shape) < 0.1).assign(constant=7.0)
    X.iloc[0] = np.nan
    pipeline = make_pipeline(MemoryTransformer(memory), LogisticRegression(max_iter=999))
    assert pipeline.set_output(transform="pandas").fit(X, y).score(X, y) > 0.8
    assert (filled := pipeline[0].transform(X)).mask(X.isna()).equals(X)
    assert (filled["constant"] == 7).all()
    with pytest.raises(ValueError, match="column 5 of X has no known value"):
        pipeline.fit(X.assign(empty=np.nan), y)


@pytest.mark.parametrize("memory", [None, "implicative:tnorm=minimum", "hopfield:rule=storkey"])
def test_neither_labels_nor_the_order_of_rows_break_a_tie(memory, rng):
    X, y = load_iris(return_X_y=True)
    # Rounding leaves equal samples in different classes.
    X, order, names = X.round(), rng.permutation(len(X)), np.array(["c", "a", "b"])
    classifier = MemoryClassifier(memory).fit(X, y)
    predicted = classifier.predict(X)
    renamed = MemoryClassifier(memory).fit(X[order], names[y[order]])
    np.testing.assert_array_equal(renamed.predict(X), names[predicted])
    np.testing.assert_array_equal(classifier.decision_function(X).argmax(axis=1), predicted)
    assert {*predicted} == {0, 1, 2}


def test_only_a_denoiser_changes_a_sample_that_has_no_gaps():
    X, cues = np.array([[8.0, 8, 0], [0, 0, 8]]), np.array([[7, 6, 1], [7, np.nan, 1]])
    recalled, kept = [[8, 8, 0], [7, 8, 1]], [[7, 6, 1], [7, 8, 1]]
    for transformer, stored, expected in (
        (MemoryTransformer("similarity"), X, recalled),
        (MemoryTransformer("similarity", denoise=False), X, kept),
        (MemoryTransformer("similarity"), [*X, [0, np.nan, 8]], kept),
    ):
        np.testing.assert_array_equal(transformer.fit(stored).transform(cues), expected)
    np.testing.assert_array_equal(MemoryTransformer().fit(X).transform(cues[:1]), cues[:1])
