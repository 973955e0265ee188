"""The generator of training lines."""

from functools import cache

import matplotlib
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import some_digits
from writing import read

from kb.features.names import SIGNS
from kb.image.crops import single_crops
from kb.synthetic.lines import drawn_line
from kb.synthetic.stock import stock_of
from kb.synthetic.texts import random_text


@cache
def stock():
    images, labels = some_digits(10)
    school = [(str(label), crop.pixels) for label, crop in zip(labels, single_crops(images), strict=True)]
    font = [f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf"]
    return stock_of([school], fonts=font, hand_fonts=font, per_style=2)


@given(st.integers(0, 10**6))
def test_a_seed_fixes_a_line_whose_writing_is_darker_than_its_paper(seed):
    (image, text, writing), again = drawn_line(stock(), seed), drawn_line(stock(), seed)
    assert (text, image.tobytes()) == (again.text, again.image.tobytes())
    assert image[writing].mean() < image[~writing].mean()


def test_texts_hold_every_digit_and_sign():
    random = np.random.default_rng(0)
    assert set("".join(random_text(random) for _ in range(500))) == {*"0123456789? ", *SIGNS}


def test_most_lines_show_their_text():
    lines = [drawn_line(stock(), seed) for seed in range(10**7, 10**7 + 80)]
    assert np.mean([read(line.image).text == line.text for line in lines if "?" not in line.text]) > 0.5
