"""Saving the overlays of a batch in one folder."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from kb.image.images import OVERLAY_SUFFIX
from kb.reading.reading import Reading
from kb.runtime.outputs import Outputs

LONGEST_NAME = 180
"""Bytes of a source's name that are kept, which leaves room for our endings on any file system."""
ENDING = re.compile(rf"(\.page-\d+)?(\.\d+)?{re.escape(OVERLAY_SUFFIX)}$", re.IGNORECASE)


class OverlayFolder:
    """Saves overlays under their sources' names, which are numbered where two are alike."""

    def __init__(self, folder: Path, outputs: Outputs) -> None:
        self._folder, self._outputs, self._uses = folder, outputs, Counter[str]()

    def check(self, sources: Iterable[Path]) -> None:
        """Raise unless the overlays may be written, however many pages each source turns out to have."""
        self._outputs.check_folder(self._folder)
        if there := [path for path in self._folder.glob("*") if ENDING.search(path.name)]:
            names = {_stem(_shortened(source) + OVERLAY_SUFFIX) for source in sources}
            for path in there:
                if _stem(path.name) in names:
                    self._outputs.check(path)

    def add(self, reading: Reading) -> None:
        if reading.image is None:
            return
        name = _shortened(reading.file or "image") + (f".page-{reading.page}" if reading.page > 1 else "")
        self._uses[name.lower()] += 1
        uses = self._uses[name.lower()]
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / f"{name}{f'.{uses}' if uses > 1 else ''}{OVERLAY_SUFFIX}"
        with self._outputs.writing(path) as scratch:
            reading.overlay().save(scratch, "PNG", compress_level=1)


def _stem(name: str) -> str:
    return ENDING.sub("", name).lower()


def _shortened(source: str | Path) -> str:
    return os.fsencode(Path(source).name)[:LONGEST_NAME].decode(errors="ignore")
