from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import label
from support import some_digits

from kb import Recognizer
from kb.datasets.pages import pairs
from kb.datasets.scenes import multi_glyph_scenes, single_glyph_scenes, with_gaps
from kb.synthetic.styles import styled_digits

SEEDS = st.integers(0, 2**32)


def gap_between(first, second):
    return np.hypot(
        *(max(0, first[i] - second[i] - second[i + 2], second[i] - first[i] - first[i + 2]) for i in (0, 1))
    )


@settings(max_examples=8)
@given(SEEDS)
def test_a_scene_holds_its_glyphs_apart_and_nothing_else(seed):
    (scene,) = multi_glyph_scenes(*some_digits(1), per_scene=10, seed=seed)
    assert all(gap_between(first, second) > 0 for first, second in combinations(scene.boxes, 2))
    inside = [
        np.count_nonzero(scene.image[y : y + height, x : x + width]) for x, y, width, height in scene.boxes
    ]
    assert min(inside) > 0
    assert sum(inside) == np.count_nonzero(scene.image)


def test_the_seed_fixes_the_scenes():
    first, again, other = (
        [scene.boxes for scene in single_glyph_scenes(*some_digits(1), seed=seed)] for seed in (1, 1, 2)
    )
    assert first == again != other


@settings(max_examples=10)
@given(SEEDS)
def test_gaps_take_their_share_of_the_ink(seed):
    images = some_digits(1)[0]
    damaged = with_gaps(images, seed=seed)
    assert (damaged <= images).all()
    assert (damaged.sum(axis=(1, 2)) <= 0.85 * images.sum(axis=(1, 2))).all()
    assert damaged.sum() > 0.75 * images.sum()


@settings(max_examples=10)
@given(SEEDS)
def test_a_touching_pair_is_one_piece(seed):
    images, labels = some_digits(2, labels="038")
    assert [label(image > 127, np.ones((3, 3)))[1] for image, _ in pairs(images, labels, seed=seed)] == [
        1,
        1,
        1,
    ]


def test_the_shipped_model_knows_the_drawn_styles():
    images, labels = styled_digits(3, seed=99)
    assert np.mean(np.equal(Recognizer.load().classify(images), labels)) > 0.97
