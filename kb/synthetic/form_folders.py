"""A folder of drawn sheets, as `kb evaluate --form` takes it."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from kb.forms.saving import template_text
from kb.runtime.spreadsheet import write_rows
from kb.synthetic.blanks import DrawnBlank
from kb.synthetic.filling import Glyphs, drawn_sheet


def write_form_folder(folder: Path, blank: DrawnBlank, glyphs: Glyphs, seeds: Iterable[int]) -> Path:
    (folder / "sheets").mkdir(parents=True, exist_ok=True)
    Image.fromarray(blank.grey).save(folder / "blank.png", optimize=True)
    (folder / "form.toml").write_text(template_text("blank.png", blank.fields), encoding="utf-8")
    rows = [["file", *blank.fields]]
    for number, seed in enumerate(seeds, 1):
        photo, values = drawn_sheet(blank, glyphs, seed)
        Image.fromarray(photo).save(folder / "sheets" / f"{number:02}.jpg", quality=80)
        rows.append([f"{number:02}.jpg", *values.values()])
    with (folder / "truth.csv").open("w", encoding="utf-8", newline="") as file:
        write_rows(file, rows)
    return folder
