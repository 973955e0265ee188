"""The part of a scikit-learn classifier that every baseline shares."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from kb.runtime.compiled import Array
from kb.runtime.parallel import spans

BATCH = 1000
"""Rows scored together, which bounds the memory that a kernel or distance matrix takes."""


class ScoringClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Scores every label, and answers with the best."""

    @abstractmethod
    def _fit(self, rows: Array, labels: Array) -> None:
        """`labels` are positions in `classes_`."""

    @abstractmethod
    def _scores(self, rows: Array) -> Array: ...

    def fit(self, X: Array, y: Array) -> Self:
        rows, names = validate_data(self, X, y)
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("training needs two or more classes; got 1 class")
        self._fit(rows, labels)
        return self

    def label_scores(self, X: Array) -> Array:
        """[row, label]: the higher, the likelier."""
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False)
        return np.concatenate([self._scores(rows[start:stop]) for start, stop in spans(len(rows), BATCH)])

    def decision_function(self, X: Array) -> Array:
        scores = self.label_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Array) -> Array:
        best = self.label_scores(X).argmax(axis=1)
        return self.classes_[best]
