"""Reading photos and cheques with Stroke KB, and with RapidOCR and Tesseract where they are installed."""

import hashlib
import io
import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from PIL import Image

from kb.api.recognizer import Recognizer
from kb.baselines.names import OURS
from kb.baselines.results import PageTrial, Results
from kb.classify.evaluation import PageEvaluation
from kb.datasets.sources import page_texts
from kb.features.model import Model
from kb.image.images import load_pages
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.progress import log, progress

Reader = Callable[[Array], str]
"""From a page's upright grey pixels to its text."""
TESSERACT_BLOCK, TESSERACT_LINE = "6", "7"
"""Its page segmentation modes."""


@dataclass(frozen=True)
class Pages:
    files: list[Path]
    texts: list[str]
    name: str

    @staticmethod
    def load(folder: Path) -> "Pages":
        """From a folder whose `labels.csv` gives each file's text."""
        listed = page_texts(folder)
        if not listed:
            raise KbError(f"{folder} must be a folder whose labels.csv has the columns 'file' and 'text'")
        files, texts = zip(*listed, strict=True)
        return Pages(list(files), list(texts), (folder if folder.is_dir() else folder.parent).resolve().name)

    def digest(self) -> str:
        contents = [hashlib.sha256(file.read_bytes()).hexdigest() for file in self.files]
        return hashlib.sha256(repr((contents, self.texts)).encode()).hexdigest()


def page_trials(pages: Pages, results: Results, model: Model | None = None) -> list[PageTrial]:
    """Each OCR engine reads once looking for lines, and once told that the image is a single line.

    Ours reads with `model`, whatever has been saved, or else with the shipped model.
    """
    no_rapidocr = not (find_spec("rapidocr") and find_spec("onnxruntime"))
    no_tesseract = not shutil.which("tesseract")
    readers: list[tuple[str, bool, Callable[[], Reader]]] = [
        ("rapidocr", no_rapidocr, partial(rapidocr_reader, True)),
        ("rapidocr-line", no_rapidocr, partial(rapidocr_reader, False)),
        ("tesseract", no_tesseract, lambda: partial(_tesseract, TESSERACT_BLOCK)),
        ("tesseract-line", no_tesseract, lambda: partial(_tesseract, TESSERACT_LINE)),
        (OURS, False, partial(_ours, model)),
    ]
    trials, digest = [], pages.digest()[:16]
    for system, is_missing, make_reader in readers:
        key, measure = f"{system} {digest}", partial(_measured, system, make_reader, pages)
        if is_missing and not results.holds(key):
            log.warning("Leaving out %s, which is not installed", system)
        else:
            trials.append(results.get(key, PageTrial, measure, again=system == OURS and model is not None))
    return trials


def _measured(system: str, make_reader: Callable[[], Reader], pages: Pages) -> PageTrial:
    read, texts = make_reader(), []
    read(next(load_pages(pages.files[0])))  # Loads models and compiled code.
    start = _cpu_seconds()
    with progress(f"{system} on {pages.name}", len(pages.files)) as advance:
        for file in pages.files:
            texts.append("".join(map(read, load_pages(file))))
            advance(1)
    seconds = round((_cpu_seconds() - start) / len(texts), 4)
    evaluation = PageEvaluation(pages.texts, texts)
    return PageTrial(system, pages.name, len(texts), evaluation.exact, evaluation.digit_error, seconds)


def _cpu_seconds() -> float:
    """With those of child processes, since Tesseract is one."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _ours(model: Model | None) -> Reader:
    recognizer = Recognizer.load(model)
    return lambda page: recognizer.read(page).text


def rapidocr_reader(finds_lines: bool, threads: int = 1) -> Reader:
    """With `finds_lines` it detects first, and falls back on its recognizer alone if that gives no text.

    Its detector misses a glyph that fills the image. Transparency is flattened when a page is loaded.
    """
    from rapidocr import RapidOCR

    # More threads would spin while they wait, which counts as CPU time. The step that turns lines
    # upside down is off, as the pages are upright.
    engine = RapidOCR(
        params={"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": threads}
    )

    def read(page: Array, detects: bool) -> str:
        output = engine(page, use_det=detects, use_cls=False, text_score=0)
        return " ".join(getattr(output, "txts", None) or ())

    return lambda page: (finds_lines and read(page, True)) or read(page, False)


def _tesseract(mode: str, page: Array) -> str:
    image = io.BytesIO()
    Image.fromarray(page).save(image, "PPM")
    done = subprocess.run(
        ["tesseract", "stdin", "stdout", "--psm", mode, "-c", "tessedit_char_whitelist=0123456789"],
        input=image.getvalue(),
        capture_output=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    if done.returncode:
        raise KbError(f"tesseract failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode()
