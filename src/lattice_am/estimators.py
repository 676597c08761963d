"""scikit-learn adapters. They need the extra `sklearn`.

Both scale each feature to [0, 1] by its range in the training data, so ordinary features will do.
A later value outside that range counts as the nearer end. Rows are sorted before they are stored,
so no result depends on their order.
"""

from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
except ModuleNotFoundError as error:
    raise ImportError("lattice_am.estimators needs scikit-learn: the extra 'sklearn'") from error
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lattice_am import memories
from lattice_am.arrays import Array, Mask
from lattice_am.memories import Memory, SimilarityMemory

_INNER = "memory__"
# Changes that are equal in theory must tie in floats too.
_GRAIN = 2.0**-36
# A training row is completed from the other folds, and then again from those as completed.
_FOLDS, _ROUNDS = 5, 2
# From about the mean of all rows to the nearest row; each is tried on so many cues.
_BETAS, _TRIALS = 3.0 ** np.arange(-6, 9), 400


def _sorted(rows: Array) -> Array:
    return np.asarray(rows[np.lexsort(rows.T)])


def _changes(each: list[Memory], cues: Array) -> Array:
    """Return the mean absolute change that each memory makes to each cue, in grains."""
    changes = [np.abs(memory.recall(cues) - cues).mean(axis=1) for memory in each]
    return np.asarray(np.rint(np.column_stack(changes) / _GRAIN))


def _recalled(memory: Any, cues: Array, known: Mask) -> Array:
    """Recall from the known features; from none, the result is the mean."""
    results, rows = np.tile(memory.patterns_.mean(axis=0), (len(cues), 1)), known.any(axis=1)
    if rows.any():
        results[rows] = memory.recall(cues[rows], known=None if known.all() else known[rows])
    return results


class _MemoryEstimator(BaseEstimator):  # type: ignore[misc]
    _default = "projection:masking=true"

    def __init__(self, memory: Memory | str | None = None) -> None:
        self.memory = memory

    def _new_memory(self) -> Any:
        return memories.get(self._default if self.memory is None else self.memory)

    def set_params(self, **params: Any) -> Self:
        """Change parameters, as a search does.

        Args:
            **params: `memory`, or a name such as `memory__tnorm` for a parameter of the memory.

        Returns:
            The estimator itself.
        """
        inner = {k[len(_INNER) :]: params.pop(k) for k in list(params) if k.startswith(_INNER)}
        super().set_params(**params)
        if inner:
            self.memory = memories.get(self._new_memory(), **inner)
        return self

    def _fit_scale(self, X: Array) -> Array:
        self._low = np.nanmin(X, axis=0)
        self._width = np.nanmax(X, axis=0) - self._low
        return self._scaled(X)

    def _scaled(self, X: Array) -> Array:
        return np.asarray(((X - self._low) / np.where(self._width, self._width, np.inf)).clip(0, 1))


class MemoryClassifier(ClassifierMixin, _MemoryEstimator):  # type: ignore[misc]
    """Keeps one memory for each class, and predicts the class whose memory changes a sample least.

    Of several such classes it predicts that of the nearest training sample in L1, and then the
    largest. Labels never decide, unless two classes hold just the same samples.

    Args:
        memory: The memory to copy for each class, or its spec; by default
            `ProjectionMemory(masking=True)`. Search over its parameters as `memory__tnorm`, or a
            family's as `memory__tnorm__p`.

    Attributes:
        classes_: The labels, in order.
        memories_: The memory of each of `classes_`.

    Examples:
        >>> classifier = MemoryClassifier().fit([[0, 10], [10, 0]], ["tall", "wide"])
        >>> classifier.predict([[1, 9], [8, 3]]).tolist()
        ['tall', 'wide']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Store each class's samples in its memory.

        Args:
            X: The samples, one to a row.
            y: The label of each.

        Returns:
            The classifier itself.
        """
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        scaled = self._fit_scale(X)
        samples = [_sorted(scaled[labels == c]) for c in range(len(self.classes_))]
        self.memories_ = [self._new_memory().fit(rows) for rows in samples]
        keys = [(-len(rows), rows.tobytes()) for rows in samples]
        self._precedence = np.argsort(sorted(range(len(keys)), key=keys.__getitem__), kind="stable")
        return self

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        cues = self._scaled(validate_data(self, X, dtype=np.float64, reset=False))
        changes = _changes(self.memories_, cues)
        if (tied := (changes == changes.min(axis=1, keepdims=True)).sum(axis=1) > 1).any():
            gaps = _changes(
                [SimilarityMemory().fit(m.patterns_) for m in self.memories_], cues[tied]
            )
            order = np.lexsort(np.broadcast_arrays(self._precedence, gaps))
            # Less than a grain, which orders equal changes and no others.
            changes[tied] += order.argsort(axis=1, kind="stable") / len(self.classes_)
        return changes * -_GRAIN

    def decision_function(self, X: Any) -> Array:
        """Score each class by minus the mean absolute change that its memory makes to a sample.

        Args:
            X: The samples, one to a row.

        Returns:
            A row of scores for each sample. With two classes there is one number for each: the
            second class's score less the first's.
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """Classify samples.

        Args:
            X: The samples, one to a row.

        Returns:
            For each sample, the label of the memory that changes it least.
        """
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


class MemoryTransformer(OneToOneFeatureMixin, TransformerMixin, _MemoryEstimator):  # type: ignore[misc]
    """Stores the training samples, and fills the gaps of a sample by recall. NaN marks a gap.

    A sample with gaps keeps its known values.

    Args:
        memory: The memory to copy, or its spec. By default it is `SimilarityMemory("l2",
            "sparsemax")`, with the `beta` that best restores values hidden in the training samples.
        denoise: Whether to replace a sample that has no gaps by its recall. By default it is, if
            you give a memory and the training samples have no gaps either.

    Attributes:
        memory_: The fitted memory. It holds the scaled training samples, with their gaps filled.

    Examples:
        >>> MemoryTransformer("similarity").fit([[8, 8, 0], [0, 0, 8]]).transform([[7, np.nan, 1]])
        array([[7., 8., 1.]])
        >>> MemoryTransformer("implicative").fit([[8, 8, 0], [0, 0, 8]]).transform([[8, 0, 0]])
        array([[8., 8., 0.]])
    """

    _default = "similarity:similarity=l2,separation=sparsemax"

    def __init__(self, memory: Memory | str | None = None, *, denoise: bool | None = None) -> None:
        self.memory, self.denoise = memory, denoise

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _read(self, X: Any, *, reset: bool) -> Array:
        options = {"dtype": np.float64, "ensure_all_finite": "allow-nan", "reset": reset}
        return np.asarray(validate_data(self, X, **options))

    def _tuned(self, rows: Array, known: Mask) -> Any:
        """Return an empty memory; the default one is tried on rows that it does not store."""
        memory, rng = self._new_memory(), np.random.default_rng(0)
        if self.memory is not None or len(rows) < _FOLDS:
            return memory
        errors, count = np.zeros(len(_BETAS)), _TRIALS // _FOLDS
        for fold in range(_FOLDS):
            own = np.arange(len(rows)) % _FOLDS == fold
            tried = np.resize(rng.permutation(np.flatnonzero(own)), count)
            hidden = known[tried] & (rng.random((count, rows.shape[1])) < 1 / _FOLDS)
            for number, beta in enumerate(_BETAS):
                trial = memory.with_params(beta=float(beta)).fit(rows[~own])
                results = trial.recall(rows[tried], known=known[tried] & ~hidden)
                errors[number] += np.square(results - rows[tried])[hidden].sum()
        return memory.with_params(beta=float(_BETAS[np.rint(errors / _GRAIN).argmin()]))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Store the samples, after filling the gaps of each from other samples.

        Args:
            X: The samples, one to a row.
            y: Not used; a pipeline passes it.

        Returns:
            The transformer itself.
        """
        if len(empty := np.flatnonzero(np.isnan(X := self._read(X, reset=True)).all(axis=0))):
            raise ValueError(f"column {empty[0]} of X has no known value; drop it")
        known = ~np.isnan(rows := _sorted(self._fit_scale(X)))
        rows = np.where(known, rows, np.nanmean(rows, axis=0))
        folds, has_gaps = np.arange(len(rows)) % _FOLDS, ~known.all(axis=1)
        for _ in range(_ROUNDS if has_gaps.any() else 1):
            memory = self._tuned(rows, known)
            for fold in np.unique(folds[has_gaps]):
                own = (folds == fold) & has_gaps
                results = _recalled(memory.fit(rows[~own]), rows[own], known[own])
                rows[own] = np.where(known[own], rows[own], results.clip(0, 1))
        self.memory_ = memory.fit(rows)
        is_denoiser = self.memory is not None and not has_gaps.any()
        self._denoises = is_denoiser if self.denoise is None else self.denoise
        return self

    def transform(self, X: Any) -> Array:
        """Recall from the known values of each sample.

        Args:
            X: The samples, one to a row.

        Returns:
            A row for each sample, in the units of the training samples.
        """
        check_is_fitted(self)
        results = self._read(X, reset=False).copy()
        known = ~np.isnan(results)
        kept = known & ~(known.all(axis=1, keepdims=True) & self._denoises)
        rows = ~kept.all(axis=1)
        recalled = _recalled(self.memory_, self._scaled(results[rows]), known[rows])
        results[rows] = np.where(kept[rows], results[rows], self._low + self._width * recalled)
        return results
