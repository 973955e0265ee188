import os
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import drawn, some_digits

import kb
from kb import GlyphClassifier, explain
from kb.learn.narrow import FreeGrowth
from kb.learn.presets import PRESETS
from kb.learn.propose import Booster

IMAGES, NAMES = some_digits(4, labels="017")
ROWS, LABELS = IMAGES.reshape(len(IMAGES), -1), NAMES.astype(int) * 2  # 14 sorts before 2 as text
UNSEEN, UNSEEN_NAMES = some_digits(20, "test", "017")


@pytest.fixture(scope="module")
def fitted():
    return GlyphClassifier().fit(ROWS, LABELS)


def test_it_predicts_the_labels_as_given_and_survives_pickling(fitted):
    assert fitted.classes_.tolist() == [0, 2, 14]
    assert pickle.loads(pickle.dumps(fitted)).score(list(UNSEEN), UNSEEN_NAMES.astype(int) * 2) > 0.85


def test_transform_gives_the_class_matrix(fitted):
    matched = set(fitted.get_feature_names_out()[fitted.transform(UNSEEN[:1])[0] == 1])
    it = explain(UNSEEN[0], fitted.model_, single=True)
    assert {reason.key for reason in it.reasons if reason.view == "plain"} <= matched
    assert it.nearest_miss.key not in matched


def test_it_works_in_a_cross_validated_pipeline_with_no_database():
    pipeline = clone(make_pipeline(GlyphClassifier(random_state=1), LogisticRegression()))
    assert cross_val_score(pipeline, ROWS / 255, LABELS, cv=2, error_score="raise").mean() > 0.7
    assert not Path(os.environ["KB_HOME"]).exists()


def test_images_may_be_of_any_size_and_the_seed_may_be_left_out(fitted, tiny_preset):
    ragged = [np.pad(image, margin) for margin, image in enumerate(UNSEEN[::10])]
    assert fitted.predict(ragged).tolist() == fitted.predict(UNSEEN[::10]).tolist()
    refitted = GlyphClassifier("tiny", random_state=None).fit(ROWS, LABELS).fit(IMAGES, LABELS)
    assert not hasattr(refitted, "n_features_in_")


class Charts(GlyphClassifier):
    """scikit-learn's checks give short rows of numbers, which are no pixels. Here each is drawn as a fan."""

    def _images(self, rows):
        angles = 0.5 * rows[:, :2] + np.pi * np.arange(rows[:, :2].shape[1])
        fans = [[[(50, 50), (50 + 45 * np.cos(a), 50 + 45 * np.sin(a))] for a in row] for row in angles]
        return np.array([drawn(*fan, size=32) for fan in fans])


@pytest.fixture
def tiny_preset(monkeypatch):
    def propose(occasion):
        booster = Booster(occasion.task)
        booster.grow([*range(occasion.label_count)] * 5, FreeGrowth(), occasion.random)
        return booster.proposals

    monkeypatch.setitem(PRESETS, "tiny", replace(PRESETS["quick"], copies=lambda _: 0, propose=propose))


@parametrize_with_checks([Charts("tiny")])
def test_scikit_learns_checks(estimator, check, tiny_preset):
    check(estimator)


def test_dir_shows_the_public_names():
    assert {"GlyphClassifier", "KnowledgeBase", "explain"} <= set(dir(kb)) == set(kb.__all__)


def test_bad_input_raises_what_scikit_learn_expects(fitted):
    with pytest.raises(NotFittedError):
        GlyphClassifier().predict(ROWS)
    with pytest.raises(ValueError, match="set image_shape"):
        GlyphClassifier().fit(ROWS[:, :700], LABELS)
    with pytest.raises(ValueError, match="expecting 784 features"):
        fitted.predict(ROWS[:, :729])
    with pytest.raises(ValueError, match="two or more labels"):
        GlyphClassifier().fit(ROWS, np.zeros(len(ROWS)))
