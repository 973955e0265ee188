"""Reading forms and tables with the shipped model and default options. It rewrites the manual's tables.

The step `speed` needs rapidocr, onnxruntime and an idle core.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

from feature_speed import PEAK
from harness import ROOT, Bench, percent, publish
from matplotlib.figure import Figure
from timing import KB, apart, output_of, timed

from kb import Form, Recognizer, draft_form
from kb.datasets.sources import crops_by_label, page_texts, read_source
from kb.forms.template import overlap
from kb.image.images import load_pages
from kb.reading.workbook import TO_CHECK
from kb.runtime.folders import EXAMPLE
from kb.synthetic.blanks import meter_log, score_sheet, stock_count
from kb.synthetic.form_folders import write_form_folder

DRAWN = ((meter_log, 30), (stock_count, 12), (score_sheet, 12))
"""Each blank, and how many sheets of it."""
SAME_BOX = 0.8
SHEETS_TIMED = 6
UNSCORED, EMPTY = "*", "_"


def _row(name: str, folder: Path) -> list[Any]:
    form = Form.load(folder / "form.toml")
    found = Recognizer.load().evaluate_form(folder, form)
    with tempfile.TemporaryDirectory() as scratch:
        drafted = draft_form(form.files[1], Path(scratch) / "draft.toml").form.fields
    hits = sum(any(overlap(field.box, each.box) > SAME_BOX for each in drafted) for field in form.fields)
    return [
        name,
        f"{len(found.scores):,}",
        percent([each.is_right for each in found.scores]),
        percent([each.flagged for each in found.scores]),
        percent([not each.is_right for each in found.scores if not each.flagged]),
        len(found.errors),
        f"{hits} of {len(form.fields)}, and {len(drafted) - hits} more",
    ]


def sheets(bench: Bench) -> dict[str, Any]:
    rows = [_row("`forms/`", bench.data / "forms")]
    glyphs = crops_by_label(read_source(bench.data / "unipen/digits.npz", per_class=200))
    with tempfile.TemporaryDirectory() as scratch:
        for draw, count in DRAWN:
            write_form_folder(
                folder := Path(scratch) / draw.__name__, draw(), glyphs, range(500, 500 + count)
            )
            rows.append(_row(draw.__name__.replace("_", " "), folder))
    return {"sheets": rows}


def grids(bench: Bench) -> dict[str, Any]:
    """The page's largest table must have the right rows and columns, or all its cells are wrong."""
    texts, right = dict(page_texts(bench.data / "grids")), []
    for reading in Recognizer.load().read_all(texts):
        given = [line.split() for line in texts[Path(reading.file or "")].split("|")]
        table = max(reading.tables, key=lambda each: each.box[2] * each.box[3], default=None)
        rows = table.rows if table and list(map(len, table.rows)) == list(map(len, given)) else None
        right += [
            rows is not None and rows[row][column] == cell.strip(EMPTY)
            for row, cells in enumerate(given)
            for column, cell in enumerate(cells)
            if cell != UNSCORED
        ]
    return {"grids": [len(texts), f"{len(right):,}", percent(right)]}


def _both_seconds(folder: Path) -> list[float]:
    from kb.baselines.pages import rapidocr_reader

    files, form = sorted((folder / "sheets").iterdir())[:SHEETS_TIMED], Form.load(folder / "form.toml")
    ours, theirs = Recognizer.load(), rapidocr_reader(True, 1)
    return [
        timed(lambda: [ours.read(file, form=form) for file in files], 2)[0] / len(files),
        timed(lambda: [theirs(next(load_pages(file))) for file in files], 2)[0] / len(files),
    ]


def speed(bench: Bench) -> dict[str, Any]:
    return {"seconds": apart(1, _both_seconds, bench.data / "forms")}


def memory(bench: Bench) -> dict[str, Any]:
    """Megabytes, for a hundred and a thousand of the example's sheets."""
    files, peaks = sorted((EXAMPLE / "sheets").iterdir()), []
    with tempfile.TemporaryDirectory() as scratch:
        for count in (100, 1000):
            (folder := Path(scratch) / str(count)).mkdir()
            for index in range(count):
                (folder / f"{index}.jpg").write_bytes(files[index % len(files)].read_bytes())
            options = ("--form", EXAMPLE / "form.toml", "--out", folder.with_suffix(".xlsx"))
            peaks.append(
                int(output_of(sys.executable, "-c", PEAK, *KB, "recognize", folder, *options)) / 1000
            )
    return {"megabytes": peaks}


def picture(_: Bench) -> dict[str, Any]:
    readings = list(Recognizer.load().read_all([EXAMPLE / "sheets"], form=EXAMPLE / "form.toml"))
    figure = Figure((11, 3), layout="constrained")
    photo, table = figure.subplots(1, 2, width_ratios=(1, 2))
    photo.imshow(readings[0].image, "gray")
    rows = [list((reading.fields or {}).values()) for reading in readings]
    table.table(
        [[field.text for field in row] for row in rows],
        [[TO_CHECK if field.needs_review else "white" for field in row] for row in rows],
        rowLabels=[Path(reading.file or "").name for reading in readings],
        colLabels=list(readings[0].fields or ()),
        loc="center",
    ).scale(1, 2)
    for axes in (photo, table):
        axes.set_axis_off()
    figure.savefig(ROOT / "docs/images/form.png", dpi=90)
    return {}


if __name__ == "__main__":
    if figures := Bench("forms", __doc__).run([sheets, grids, speed, memory, picture]):
        shares = ["right, %", "flagged, %", "wrong among the unflagged, %"]
        columns = ["form", "fields", *shares, "sheets refused", "the draft finds"]
        publish("accuracy.md", "sheets", columns, figures["sheets"])
        publish("accuracy.md", "grids", ["grids", "cells", "right and in place, %"], [figures["grids"]])
        (ours, theirs), (few, many) = figures["seconds"], figures["megabytes"]
        rows = [
            [
                "a sheet of `forms/`, one core",
                f"{ours:.2f} s",
                f"RapidOCR: {theirs:.2f} s",
                f"{theirs / ours:.1f}",
            ],
            ["peak memory, 1,000 sheets to xlsx", f"{many:.0f} MB", f"100 sheets: {few:.0f} MB", ""],
        ]
        publish("speed.md", "forms", ["work", "ours", "beside", "ratio"], rows)
