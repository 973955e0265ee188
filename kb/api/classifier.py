"""Stroke KB as a scikit-learn estimator."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from kb.api.recognizer import Recognizer
from kb.classify.decide import Decisions
from kb.image.crops import Crop, single_crops
from kb.learn.fit import fit
from kb.learn.presets import find_preset
from kb.reading.batches import GLYPHS
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.parallel import spans, streamed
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
    image. Rows are taken to be square images, unless `image_shape` gives their height and width.
    After `fit`, `model_` is a model like any other: save it, explain with it or store it.

    >>> cross_val_score(GlyphClassifier(), images, labels, cv=3)
    """

    def __init__(
        self, preset: str = "default", image_shape: tuple[int, int] | None = None, random_state: int = 0
    ) -> None:
        self.preset = preset
        self.image_shape = image_shape
        self.random_state = random_state

    def fit(self, X: Images, y: Any) -> Self:
        y = column_or_1d(y)
        check_consistent_length(X, y)
        check_classification_targets(y)
        inked = [
            (crop.pixels, str(label))
            for crop, label in zip(self._crops(X), y, strict=True)
            if not crop.is_blank
        ]
        _say_once()
        try:
            preset = find_preset(self.preset)
            self.model_ = fit(
                [crop for crop, _ in inked], [label for _, label in inked], preset, self.random_state
            )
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
        recognizer, crops = Recognizer(self.model_), self._crops(X)
        return streamed(lambda span: recognizer.decide(crops[slice(*span)]), spans(len(crops), GLYPHS))

    def _crops(self, X: Images) -> list[Crop]:
        if not len(X):
            raise ValueError("X holds no images")
        is_ragged = isinstance(X, Sequence) and len({np.shape(image) for image in X}) > 1
        images = X if is_ragged else np.asarray(X)
        if isinstance(images, np.ndarray) and images.ndim == 2:
            height, width = self.image_shape or (math.isqrt(images.shape[1]),) * 2
            if height * width != images.shape[1]:
                raise ValueError(
                    f"a row of {images.shape[1]} pixels is not {height} x {width}; set image_shape"
                )
            images = images.reshape(-1, height, width)
        try:
            return single_crops(images)
        except KbError as error:
            raise ValueError(str(error)) from error
