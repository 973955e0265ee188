"""What a caller can say about how images are to be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kb.runtime.compiled import Array
from kb.runtime.errors import UsageError

if TYPE_CHECKING:
    from kb.forms.template import Form

Region = tuple[float, float, float, float]
"""x, y, width and height, in fractions of the page."""
Regions = Region | Sequence[Region] | None
"""One region, several, or the whole page."""
WHOLE = (0.0, 0.0, 1.0, 1.0)


def listed(regions: Regions) -> tuple[Region, ...]:
    try:
        rows = np.atleast_2d(np.array(() if regions is None else regions, float)).tolist()
        return tuple((x, y, width, height) for x, y, width, height in filter(None, rows))
    except (TypeError, ValueError) as error:
        raise UsageError(f"a region is four fractions, X,Y,W,H; got {regions!r}") from error


@dataclass(frozen=True)
class Options:
    single: bool = False
    regions: tuple[Region, ...] = ()
    """With none, the whole page is read."""
    min_confidence: float = 0.0
    form: "Form | None" = None

    def __post_init__(self) -> None:
        if self.form and (self.single or self.regions):
            raise UsageError(
                "a form says where its fields are, so it goes with neither --single nor --region"
            )
        for region in self.regions:
            x, y, width, height = region
            if not (x >= 0 and y >= 0 and 0 < width <= 1 - x + 1e-9 and 0 < height <= 1 - y + 1e-9):
                raise UsageError(f"a region is X,Y,W,H in fractions, and lies within the page; got {region}")
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(f"the least confidence must be from 0 to 1; got {self.min_confidence}")

    def parts_of(self, image: Array) -> Iterator[tuple[Array, tuple[int, int]]]:
        """Each region's pixels, and the x and y of its corner."""
        rows, columns = image.shape
        for x, y, width, height in self.regions or [WHOLE]:
            left, top = min(int(x * columns), columns - 1), min(int(y * rows), rows - 1)
            right, bottom = left + max(1, round(width * columns)), top + max(1, round(height * rows))
            yield image[top:bottom, left:right], (left, top)
