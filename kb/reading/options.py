"""What a caller can say about how images are to be read."""

from dataclasses import dataclass

from kb.runtime.compiled import Array
from kb.runtime.errors import UsageError

Region = tuple[float, float, float, float]
"""x, y, width and height, in fractions of the page."""


@dataclass(frozen=True)
class Options:
    single: bool = False
    region: Region | None = None
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        x, y, width, height = self.region or (0, 0, 1, 1)
        if not (x >= 0 and y >= 0 and 0 < width <= 1 - x + 1e-9 and 0 < height <= 1 - y + 1e-9):
            raise UsageError(f"a region is X,Y,W,H in fractions, and lies within the page; got {self.region}")
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(f"the least confidence must be from 0 to 1; got {self.min_confidence}")

    def part_of(self, image: Array) -> tuple[Array, tuple[int, int]]:
        """The region's pixels, and the x and y of its corner."""
        rows, columns = image.shape
        x, y, width, height = self.region or (0, 0, 1, 1)
        left, top = min(int(x * columns), columns - 1), min(int(y * rows), rows - 1)
        return image[
            top : top + max(1, round(height * rows)), left : left + max(1, round(width * columns))
        ], (left, top)
