"""Whether a box is ticked: by how far a stroke runs through it, as any cross, tick or slash does."""

import math
from collections.abc import Sequence

import numpy as np

from kb.forms.kinds import NO, YES
from kb.image.crops import Box
from kb.page.pieces import INK_LEVEL, RIM, Piece

LEAST_SPAN, STEEPNESS = 0.33, 22.0
"""The span, in sides of the box, at which a mark is as likely a tick as a slip; and log odds a side."""
BLACKED_OUT = 0.75
"""The share of a box under ink from which it may be a tick that was cancelled."""


def tick_in(box: Box, pieces: Sequence[Piece]) -> tuple[str, float]:
    """Yes or no, and the chance of that."""
    side, covered, spans = min(box[2:]), 0, [0.0]
    for piece in pieces:
        points = np.argwhere(piece.pixels >= INK_LEVEL)[:, ::-1] + piece.box[:2] - RIM
        inside = points[np.all((points > box[:2]) & (points < np.add(box[:2], box[2:])), axis=1)]
        covered += len(inside)
        # A mark that only comes near may be meant for it, or may have strayed from elsewhere.
        near = min(LEAST_SPAN, math.hypot(*piece.box[2:]) / side / 2)
        spans += [near, math.hypot(*np.ptp(inside, axis=0)) / side if len(inside) else 0]
    chance = 1 / (1 + math.exp(STEEPNESS * (LEAST_SPAN - max(spans))))
    if covered > BLACKED_OUT * box[2] * box[3]:
        return YES, 0.5
    return (YES, chance) if chance > 0.5 else (NO, 1 - chance)
