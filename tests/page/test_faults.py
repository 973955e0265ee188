"""Kinds of page that readers of numbers often get wrong."""

import cv2
import numpy as np
import pytest
from support import curve, drawn
from writing import on_paper, printed, read, write, written

FACES = [None, "Sans", "Serif", "Sans-Bold"]
LARGE = {
    "1": ([(32, 28), (52, 10), (52, 90)], [(28, 90), (78, 90)]),
    "2": ([*curve(42, 30, 18, 190, 400), (22, 88), (84, 88)],),
    "5": ([(70, 12), (36, 12), (33, 48), *curve(48, 66, 23, 230, 500)],),
    "7": ([(18, 12), (80, 12), (42, 90)],),
    "8": (curve(50, 29, 17), curve(50, 67, 21)),
    "9": (curve(46, 30, 19), [(65, 12), (65, 92)]),
}


@pytest.mark.parametrize("face", FACES)
@pytest.mark.parametrize(
    "text",
    ["-730.2", "$6100.00", "73%", "(480)", "17/25", "16:45", "04 57 28 36", "2,470.85", "#27", "8+7=15"],
)
def test_printed_signs_and_spaces(text, face):
    assert read(255 - printed(text, face=face)).text == text


def test_written_signs():
    ink = np.zeros((200, 900), np.uint8)
    x = write(ink, "27", 90, 130)
    cv2.ellipse(ink, (82, 100), (20, 44), 0, 110, 250, 255, 5)
    cv2.ellipse(ink, (x + 2, 100), (20, 44), 0, -70, 70, 255, 5)
    x = write(ink, "3", x + 40, 130)
    cv2.line(ink, (x, 145), (x + 38, 55), 255, 5)
    write(ink, "58", x + 46, 130)
    assert read(on_paper(ink)).text == "(27)3/58"


@pytest.mark.parametrize("face", FACES[:3])
def test_a_printed_letter_is_no_digit(face):
    reading = read(255 - printed("26T47", face=face))
    assert (reading.text, reading.needs_review) == ("26?47", True)


def test_small_print():
    assert read(255 - printed("405\n3096\n2680", 13, "Sans")).text == "405\n3096\n2680"


@pytest.mark.parametrize(("size", "pen"), [(300, 2), (900, 0.35)])
@pytest.mark.parametrize("digit", LARGE)
def test_a_large_thin_digit_keeps_its_long_strokes(digit, size, pen):
    ink = drawn(*LARGE[digit], size=size, pen=pen)
    assert read(255 - ink).text == read(on_paper(ink)).text == digit


def test_a_hard_shadow():
    ink = written("5283", (160, 360))
    ys, xs = np.indices(ink.shape)
    light = cv2.GaussianBlur(np.where(xs + ys / 2 > 230, 85.0, 215.0), (0, 0), 8)
    assert read((light * (1 - 0.75 * ink / 255)).astype(np.uint8)).text == "5283"


def test_light_ink_on_a_dark_row_of_a_light_page():
    page = 255 - written("204\n58\n736", (400, 500))
    page[220:330, 20:480] = 255 - page[220:330, 20:480] * 0.85
    assert read(page).text == "204\n58\n736"


@pytest.mark.parametrize("digit", "358")
def test_a_bold_crop_with_no_margin(digit):
    assert read((235 - 0.7 * printed(digit, 56, "Serif-Bold", margin=0)).astype(np.uint8)).text == digit


def test_a_comb_s_ticks_are_not_read():
    ink = np.zeros((180, 560), np.uint8)
    cv2.line(ink, (40, 135), (520, 135), 255, 4)
    for cell, digit in enumerate("507134 "):
        cv2.line(ink, (40 + 80 * cell, 135), (40 + 80 * cell, 108), 255, 4)
        write(ink, digit, 56 + 80 * cell, 122)
    assert read(255 - ink).text == "507134"


def test_a_small_lone_one_is_read_or_flagged():
    for height in range(40, 100, 10):
        ink = np.zeros((900, 900), np.uint8)
        write(ink, "3", 60, 420, height=360)
        cv2.line(ink, (700, 700), (702, 700 + height), 255, height // 6)
        reading = read(ink)
        assert reading.text == "3\n1" or reading.needs_review
