"""Cutting out the one glyph of an image."""

import numpy as np
import pytest
from support import drawn, some_digits
from writing import read

from kb.image.crops import single_crop, single_crops

SEVEN = np.pad(drawn([(25, 20), (75, 20), (45, 85)], size=200, pen=5), ((10, 30), (60, 0)))


@pytest.mark.parametrize("convert", [lambda x: x / 255, lambda x: 255 - x, lambda x: x.astype(int), list])
def test_arrays_of_any_scale_or_polarity_give_the_same_crops(convert):
    stack = some_digits(3)[0]
    for plain, converted in zip(single_crops(stack), single_crops(convert(stack)), strict=True):
        assert np.array_equal(plain.pixels, converted.pixels)


def test_a_distant_speck_is_left_out_and_a_loose_stroke_is_kept():
    specked = SEVEN.copy()
    specked[230:233, 3:6] = 255
    assert single_crop(specked).box == single_crop(SEVEN).box
    _, top, _, _ = single_crop(drawn([(50, 40), (50, 90)], [(45, 25), (55, 25)])).box
    assert top < 25


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_image_has_no_glyph(level):
    grain = np.random.default_rng(0).integers(-3, 4, (60, 60)) * (level == 128)
    reading = read((level + grain).astype(np.uint8), single=True)
    assert (reading.text, reading.glyphs, reading.needs_review) == ("", (), True)
