"""Touching glyphs, and marks that are none."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import digits, drawn
from writing import read, recognizer, write, written

from kb.classify.evaluation import PageEvaluation
from kb.datasets.pages import pairs
from kb.image.paper import page_ink
from kb.line.lattice import lattice_of
from kb.line.strip import AREA, Setting, Strip
from kb.page.pieces import find_pieces
from kb.page.writing import WrittenLine

LETTER_K = [(30, 10), (30, 90)], [(72, 10), (30, 52), (75, 90)]


@pytest.mark.parametrize(("overlaps", "most_wrong"), [(None, 0.15), ((0.25, 0.5), 0.3)])
def test_pairs_are_parted(overlaps, most_wrong):
    images, labels = (each[:400] for each in digits("test"))
    given, found = zip(
        *((text, read(image).text) for image, text in pairs(images, labels, overlaps)), strict=True
    )
    assert PageEvaluation(given, found).digit_error < most_wrong


def test_a_chain_of_touching_digits():
    page = written("20035", gap=-9)
    assert len(find_pieces(page_ink(page))) <= 2
    assert read(page).text == "20035"


@given(st.integers(0, 498), st.floats(0, 0.5))
def test_a_lattice_offers_each_piece_whole_and_no_path_loses_ink(index, overlap):
    images, labels = (each[2 * index : 2 * index + 2] for each in digits("test"))
    ((image, _),) = pairs(images, labels, (overlap, overlap))
    ink = page_ink(image)
    pieces = find_pieces(ink)
    strip = Strip(WrittenLine.of(pieces), Setting(ink.pixels.shape, (), 60))
    lattice = lattice_of(strip, np.zeros(len(pieces), bool))
    assert set(lattice.pieces) - {-1} == set(range(len(pieces)))
    least = np.append(0, np.full(lattice.span.stops[-1], np.inf))
    for start, stop, area in zip(*lattice.span, lattice.extents[:, AREA], strict=True):
        least[stop] = min(least[stop], least[start] + area)
    assert least[-1] == strip.extents[:, AREA].sum()


def test_plain_separate_digits_cost_one_candidate_each(monkeypatch):
    matched, engine = [], recognizer().scorer.engine
    monkeypatch.setattr(
        engine, "match", lambda graphs, match=engine.match: matched.append(len(graphs)) or match(graphs)
    )
    assert read(written("2035")).text == "2035"
    assert matched == [4]


def test_a_doubtful_number_names_the_reading_that_came_second():
    images, labels = (each[:120] for each in digits("test"))
    found = [
        (number, text) for image, text in pairs(images, labels, (0.25, 0.5)) for number in read(image).numbers
    ]
    assert all(number.second != number.text for number, _ in found)
    assert all(number.confidence + number.second_confidence <= 1.0002 for number, _ in found)
    assert any(number.second == text for number, text in found)
    sure, unsure = ([n.text == text for n, text in found if n.needs_review == flag] for flag in (False, True))
    assert np.mean(sure) > np.mean(unsure)


def test_a_letter_among_digits_shows_and_a_line_of_letters_does_not():
    page = written("27")
    page[35:105, 150:220] = drawn(*LETTER_K, size=70)
    write(page, "35", 220, 100)
    for x in (60, 120, 180):
        page[150:220, x : x + 70] |= drawn(*LETTER_K, size=70)
    reading = read(page)
    assert (reading.text, reading.needs_review) == ("27?35", True)
    assert [glyph.label for glyph in reading.glyphs] == ["2", "7", None, "3", "5", None, None, None]


@pytest.mark.parametrize("tilt", [0, 14])
def test_a_struck_out_number_is_refused(tilt):
    page = written("3058 26")
    cv2.line(page, (45, 70 + tilt), (290, 70 - tilt), 255, 4)
    assert read(page).text == "? 26"


def test_an_underlined_number_is_read():
    assert read(cv2.line(written("3058"), (45, 99), (290, 97), 255, 4)).text == "3058"


def test_a_gate_tally_is_refused():
    gate = drawn(*([(x, 20), (x, 80)] for x in (26, 42, 58, 74)), [(14, 68), (86, 32)], pen=4)
    reading = read(gate)
    assert (reading.text, [glyph.label for glyph in reading.glyphs], reading.needs_review) == (
        "",
        [None],
        True,
    )


def test_least_confidence_trades_coverage_for_accuracy():
    images, labels = digits("test")
    blurred = [cv2.blur(image, (4, 4)) for image in images[:300]]
    loose, strict = (
        [
            (read(image, single=True, min_confidence=least).text, label)
            for image, label in zip(blurred, labels, strict=False)
        ]
        for least in (0, 0.99)
    )
    kept = [text == label for text, label in strict if text != "?"]
    assert 0 < len(kept) < 300
    assert np.mean(kept) > np.mean([text == label for text, label in loose])
