"""Reading a whole page. Where there are two ways to take its ink, both are read and the better is kept."""

from collections.abc import Iterator
from contextlib import suppress

from kb.image.crops import enclosing
from kb.line.scoring import Scorer
from kb.page.sheet import Approach, Sheet
from kb.page.small import closer_look
from kb.reading.attempt import UNREAD_COST, WORST_COST, Attempt
from kb.reading.options import Options
from kb.reading.reading import Reading, joined
from kb.runtime.compiled import Array
from kb.runtime.errors import PageTooFull

DOUBTFUL = WORST_COST / 6
"""The cost above which other ways are tried."""
FEW_PIECES, FEW_RULES = 40, 4
"""A page with more is no single broken line, and no single large glyph."""
SHORT_RULE = 8
"""In heights of the writing."""
MOST_RETRIED = 2000
"""Pieces. A page with more that reads badly is noise."""


def read_page(grey: Array, scorer: Scorer, options: Options) -> Reading:
    return joined([_read_part(*part, scorer, options.min_confidence) for part in options.parts_of(grey)])


def _read_part(grey: Array, origin: tuple[int, int], scorer: Scorer, min_confidence: float) -> Reading:
    as_given = Sheet(grey, Approach())
    page = _best_attempt(as_given, grey, scorer)
    if look := closer_look(as_given.pieces, as_given.scale, has_writing=page.sure > 0):
        (x, y, width, height), shrink = look
        # A table's empty columns count too, so a ruled page is kept whole.
        part, x, y = (grey, 0, 0) if as_given.rules else (grey[y : y + height, x : x + width], x, y)
        # Grain that shrinking had smoothed away is no reason to refuse the page.
        with suppress(PageTooFull):
            closer = _best_attempt(Sheet(part, Approach(shrink=shrink)), part, scorer)
            if closer.sure > page.sure:
                page, origin = closer, (origin[0] + x, origin[1] + y)
    return page.reading(origin, min_confidence)


def _best_attempt(sheet: Sheet, grey: Array, scorer: Scorer) -> Attempt:
    page = Attempt(sheet, scorer)
    if page.cost > DOUBTFUL and len(sheet.pieces) > MOST_RETRIED:
        return page
    if page.cost > DOUBTFUL and (turned := _turned(page, grey, scorer)):
        return turned
    cost = _with_rules_unread(page) if _may_be_one_glyph(page) or _may_be_feet(sheet) else page.cost
    for approach in _alternatives(page):
        with suppress(PageTooFull):
            other = Attempt(Sheet(grey, approach), scorer)
            if other.cost < cost / 2 and other.sure >= max(page.sure, approach.is_reversed):
                page, cost = other, other.cost
    return page


def _with_rules_unread(page: Attempt) -> float:
    """Its cost, if its rules are ink that it has not accounted for."""
    ruled, written = sum(map(len, page.sheet.rules)), sum(piece.length for piece in page.sheet.pieces)
    return (page.cost * written + UNREAD_COST * ruled) / (written + ruled)


def _may_be_one_glyph(page: Attempt) -> bool:
    """Whether its rules may be the strokes of a large one: they make no box, and none crosses the page."""
    sheet, upright = page.sheet, sum(rule.is_upright for rule in page.sheet.rules)
    is_few = 0 < len(sheet.rules) <= FEW_RULES >= page.size and min(upright, len(sheet.rules) - upright) < 2
    return is_few and not _has_crossing_rule(sheet)


def _has_crossing_rule(sheet: Sheet) -> bool:
    return any(len(rule) >= 0.95 * sheet.shape[not rule.is_upright] for rule in sheet.rules)


def _may_be_feet(sheet: Sheet) -> bool:
    """Whether its rules may be the tops and feet of small glyphs that have run together."""
    is_short = bool(sheet.rules) and max(map(len, sheet.rules)) < SHORT_RULE * sheet.usual_height
    return is_short and not _has_crossing_rule(sheet)


def _may_be_one_line(sheet: Sheet) -> bool:
    """As a glyph that is broken across, or made of dashes, is."""
    boxes = [piece.box for piece in sheet.pieces]
    return 1 < len(boxes) <= FEW_PIECES and enclosing(boxes)[3] < 5 * max(box[3] for box in boxes)


def _alternatives(page: Attempt) -> Iterator[Approach]:
    sheet, approach = page.sheet, page.sheet.approach
    if _may_be_one_glyph(page) or (page.cost > DOUBTFUL / 8 and _may_be_feet(sheet)):
        yield approach._replace(keeps_rules=True)
    if page.sure < 2 and page.cost > DOUBTFUL / 4 and len(sheet.lines) != 1 and _may_be_one_line(sheet):
        yield approach._replace(is_one_line=True)
    is_bare = not page.sure and page.cost > UNREAD_COST and len(sheet.pieces) <= FEW_PIECES
    if is_bare or page.cost > WORST_COST / 2:
        yield approach._replace(is_reversed=True)


def _turned(page: Attempt, grey: Array, scorer: Scorer) -> Attempt | None:
    if len(page.sheet.pieces) < 2:
        return None
    with suppress(PageTooFull):
        sheets = (Sheet(grey, page.sheet.approach._replace(turns=turns)) for turns in (1, 2, 3))
        best = min((Attempt(sheet, scorer, quick=True) for sheet in sheets), key=lambda each: each.cost)
        if best.cost < 0.7 * page.cost:
            turned = Attempt(best.sheet, scorer)
            # Lines of 0, 1, 6, 8 and 9 read as well upside down, so only a clear gain counts.
            if turned.cost < page.cost / 2 and (page.cost - turned.cost) * turned.sure > 1.2 * WORST_COST:
                return turned
    return None
