"""A *filled sheet*: a photo laid over its form's blank, with the strokes of each field."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from kb.forms.align import Aligner, Warp
from kb.forms.blank import ink_of
from kb.forms.kinds import TICK
from kb.forms.template import Form
from kb.forms.unprint import nearness, without_print
from kb.image.components import above
from kb.image.crops import Box, grown, window
from kb.page.cells import NOBODY, cell_pieces, shared_out
from kb.page.pieces import Piece
from kb.runtime.compiled import Array
from kb.runtime.errors import WrongSheet

REACH, MOST_REACH = 0.3, 30
"""How far outside its box a field's writing may lie: in its heights, and at most in pixels."""
PRINT_LEVEL = 0.3
"""Of the blank's darkest: what must be found again on a sheet."""
SAME_FORM, SAME_FIELD = 0.9, 0.75
"""The share of the print that must be found: on the whole sheet, and round each field."""
NAMED = 3
"""Fields in a message."""


class Layout:
    """What every sheet of a form has in common, at the working size."""

    def __init__(self, form: Form) -> None:
        written = [field.box for field in form.fields if field.type != TICK]
        self.form, self.scale = (
            form,
            form.blank.working_scale(written or [field.box for field in form.fields]),
        )
        grey = form.blank.grey(self.scale)
        self.boxes = [_scaled(field.box, self.scale) for field in form.fields]
        self.aligner, printed = Aligner(grey), ink_of(grey)[0]
        self.near, self.is_print = nearness(printed), printed > max(20, PRINT_LEVEL * printed.max())
        self.is_by_print = cv2.dilate(self.is_print.view(np.uint8), np.ones((5, 5), np.uint8))
        self.surrounds = [grown(box, min(MOST_REACH, int(REACH * min(box[2:])))) for box in self.boxes]
        self.owners = np.full(grey.shape, NOBODY, np.int16)
        for share in (1, 0.5, 0.25, 0):
            for index, (box, surround) in enumerate(zip(self.boxes, self.surrounds, strict=True)):
                self.owners[window(grown(box, int(share * (surround[3] - box[3]) / 2)))] = index
        self.is_near_fields = cv2.dilate(
            (self.owners != NOBODY).view(np.uint8), np.ones((2 * MOST_REACH + 1,) * 2, np.uint8)
        )


layout_of = lru_cache(2)(Layout)


@dataclass(frozen=True, eq=False)
class Filled:
    layout: Layout
    warp: Warp
    grey: Array
    """The photo, aligned."""
    pieces: dict[int, list[Piece]]
    """By the position of their field."""
    contested: set[int]

    def in_photo(self, box: Box) -> Box:
        return cv2.boundingRect(self.warp.moved(_corners(box)))  # type: ignore[return-value]

    @property
    def turned(self) -> int:
        """Degrees anticlockwise, to the nearest quarter, by which the photo was turned."""
        left, right = self.warp.moved(_corners((0, 0, *self.grey.shape[::-1])))[:2]
        return 90 * (round(np.arctan2(*(right - left)[::-1]) / (np.pi / 2)) % 4)


def filled(photo: Array, form: Form) -> Filled:
    """Raises `WrongSheet` unless the photo shows all the fields of this form."""
    layout, fault, best = layout_of(form), "is not a sheet of this form, or is too unclear to tell", 0.0
    for warp in layout.aligner.warps(photo):
        grey = warp.applied(photo, layout.aligner.shape)
        ink, floor = ink_of(grey)
        share, objection = _match(
            layout, warp, photo.shape, above(cv2.dilate(ink, np.ones((3, 3), np.uint8)), floor / 2)
        )
        if not objection:
            pieces = cell_pieces(
                without_print(ink, layout.near) * layout.is_near_fields, floor, layout.is_by_print
            )
            return Filled(
                layout, warp, grey, *shared_out(pieces, layout.owners, [min(box[2:]) for box in layout.boxes])
            )
        if share > max(best, SAME_FIELD):
            fault, best = objection, share
    raise WrongSheet(fault)


def _match(layout: Layout, warp: Warp, shape: tuple[int, ...], is_inked: Array) -> tuple[float, str | None]:
    """The share of the print in view that is found, and what is wrong with the sheet."""

    def is_in_view(points: Array) -> Array:
        return np.all(
            np.abs(warp.moved(points) - np.divide(shape[::-1], 2)) < np.divide(shape[::-1], 2), axis=-1
        )

    points = np.argwhere(layout.is_print[::3, ::3])[:, ::-1] * 3
    points = points[:: 1 + len(points) // 30_000]
    xs, ys = points[is_in_view(points)].T if len(points) else points.T
    share = float(is_inked[ys, xs].mean()) if len(xs) else 0.0
    is_cut = [not is_in_view(_corners(box)).all() for box in layout.boxes]
    if any(is_cut):
        return share, f"is cut off at {_named(layout, is_cut)}"
    windows = list(map(window, layout.surrounds))
    found = [is_inked[each][layout.is_print[each]] for each in windows]
    is_lost = [len(each) > 20 and each.mean() < SAME_FIELD for each in found]
    if any(is_lost):
        return share, f"is another form, or is covered or torn at {_named(layout, is_lost)}"
    return share, None if share > SAME_FORM else "is another form, or part of it is covered"


def _named(layout: Layout, flags: Sequence[bool]) -> str:
    names = [field.name for field, flag in zip(layout.form.fields, flags, strict=True) if flag]
    return ", ".join(names[:NAMED]) + f" and {len(names) - NAMED} more" * (len(names) > NAMED)


def _corners(box: Sequence[int]) -> Array:
    x, y, width, height = box
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], np.float32)


def _scaled(box: Box, scale: float) -> Box:
    x, y, width, height = (round(scale * each) for each in box)
    return x, y, max(1, width), max(1, height)
