"""Touching glyphs, and marks that are none."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import digits, drawn
from writing import read, write, written

from kb.classify.evaluation import PageEvaluation
from kb.datasets.pages import pairs
from kb.image.paper import page_ink
from kb.page.candidates import Candidates
from kb.page.pieces import INK_LEVEL, find_pieces
from kb.page.stroke_graph import StrokeGraph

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
def test_segments_hold_the_ink_and_every_candidate_takes_some_of_the_rest(index, overlap):
    images, labels = (each[2 * index : 2 * index + 2] for each in digits("test"))
    ((image, _),) = pairs(images, labels, (overlap, overlap))
    pieces = find_pieces(page_ink(image))
    cut, uncut = (StrokeGraph(pieces, [flag] * len(pieces), 60) for flag in (True, False))
    ink = [np.count_nonzero(graph.drawn(graph.everything) >= INK_LEVEL) for graph in (cut, uncut)]
    assert 0.7 * ink[1] <= ink[0] <= ink[1]
    candidates = Candidates(cut)
    for first in candidates.leading(cut.everything)[:3]:
        assert all(chosen & ~first for chosen in candidates.leading(cut.everything & ~first))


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
