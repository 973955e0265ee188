"""Stroke KB as a scikit-learn estimator."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, assert_all_finite, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from kb.api.recognizer import Recognizer
from kb.classify.decide import Decisions
from kb.image.crops import Crop, single_crops
from kb.learn.fit import fit
from kb.learn.presets import find_preset
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.progress import log

Images = Array | Sequence[Array]


@cache
def _say_once() -> None:
    log.warning(
        "GlyphClassifier proposes and weighs classes but selects none, because selection is Cypher; "
        "KnowledgeBase.train does all three"
    )


class GlyphClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learns feature classes with no database. It runs the proposal steps only, and keeps every class.

    `X` is a stack of images [image, y, x], a list of images of any sizes, or a row of pixels for each
    image. Rows are taken to be square images, unless `image_shape` gives their height and width. As for any
    estimator, rows must be as long as those that it was fitted on; images may be of any size.
    After `fit`, `model_` is a model like any other: save it, explain with it or store it.

    >>> cross_val_score(GlyphClassifier(), images, labels, cv=3)
    """

    def __init__(
        self, preset: str = "default", image_shape: tuple[int, int] | None = None, random_state: Any = 0
    ) -> None:
        self.preset = preset
        self.image_shape = image_shape
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Images, y: Any) -> Self:
        crops = self._crops(X, fitting=True)
        y = column_or_1d(y, warn=True)
        check_consistent_length(crops, y)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        if len(np.unique(y)) < 2:
            raise ValueError("training needs glyphs of two or more labels, and y holds only one class")
        inked = [(crop.pixels, str(label)) for crop, label in zip(crops, y, strict=True) if not crop.is_blank]
        state = self.random_state
        seed = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1))
        _say_once()
        try:
            preset = find_preset(self.preset)
            self.model_ = fit([crop for crop, _ in inked], [label for _, label in inked], preset, seed)
        except KbError as error:
            raise ValueError(str(error)) from error
        self.classes_ = np.array(
            [label for label in np.unique(y) if str(label) in self.model_.labels], y.dtype
        )
        return self

    def predict(self, X: Images) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Images) -> Array:
        """[image, label], in the order of `classes_`."""
        probabilities = np.concatenate([decisions.probabilities for decisions in self._decisions(X)])
        return probabilities[:, [self.model_.labels.index(str(label)) for label in self.classes_]]

    def transform(self, X: Images) -> Array:
        """The class matrix [image, class]: 1 where the image matches the class, in the plain view."""
        return np.concatenate([each.looks[0].matches.dense() for each in self._decisions(X)]).astype(np.uint8)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The keys of the classes."""
        check_is_fitted(self)
        return np.array([feature.key for feature in self.model_.classes], object)

    def _decisions(self, X: Images) -> Iterator[Decisions]:
        check_is_fitted(self)
        crops = self._crops(X, fitting=False)
        return Recognizer(self.model_).decisions(crops, len(crops))

    def _crops(self, X: Any, fitting: bool) -> list[Crop]:
        if fitting:
            for stale in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(stale, None)
        if not _holds_images(X):
            images = self._images(validate_data(self, X, reset=fitting))
        elif isinstance(X, Sequence) and len({np.shape(image) for image in X}) > 1:
            images = X
        else:
            images = np.asarray(X)
        if not len(images):
            raise ValueError("X holds no images")
        try:
            return single_crops(images)
        except KbError as error:
            raise ValueError(str(error)) from error

    def _images(self, rows: Array) -> Images:
        height, width = self.image_shape or (math.isqrt(rows.shape[1]),) * 2
        if height * width != rows.shape[1]:
            raise ValueError(f"a row of {rows.shape[1]} pixels is not {height} x {width}; set image_shape")
        return rows.reshape(-1, height, width)


def _holds_images(X: Any) -> bool:
    """As against rows of pixels, or anything else that is scikit-learn's to judge."""
    if isinstance(X, Sequence) or (isinstance(X, np.ndarray) and X.ndim == 1):
        return len(X) > 0 and np.ndim(X[0]) >= 2
    return len(getattr(X, "shape", ())) > 2
