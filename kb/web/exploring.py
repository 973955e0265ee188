"""Exploring: drawing a glyph, wandering through the report, and building a class from words."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from starlette.responses import HTMLResponse, Response

from kb.features.cypher import own_query
from kb.features.english import english
from kb.features.phrases import class_from_english
from kb.image.crops import single_crop
from kb.insight.choosing import choices
from kb.insight.explanation import Explanation
from kb.insight.pages import Drawings
from kb.runtime.errors import KbError, UsageError
from kb.store.pages import key_of
from kb.web.bench import Bench
from kb.web.calls import Call, address, route
from kb.web.guard import POLICY

PAD, PEN = 200, 11
"""The side of the pad in the units of its strokes, and the pen's width."""
MOST_POINTS = 20_000
FIRST_WORDS = "a loop at the top"


def _explained(bench: Bench, model: str, strokes: list[Any]) -> Explanation:
    try:
        lines = [np.array(each, np.float32).reshape(-1, 2).clip(0, PAD) + PEN for each in strokes]
    except (TypeError, ValueError) as error:
        raise UsageError("a stroke is a list of x and y") from error
    if (
        not all(len(each) and np.isfinite(each).all() for each in lines)
        or not 0 < sum(map(len, lines)) <= MOST_POINTS
    ):
        raise UsageError(f"a drawing has 1 to {MOST_POINTS:,} points")
    ink, recognizer = np.zeros((PAD + 2 * PEN,) * 2, np.uint8), bench.recognizer(model)
    doubled = [each.repeat(2, axis=0).astype(np.int32) for each in lines]
    cv2.polylines(ink, doubled, False, (255,), PEN, cv2.LINE_AA)
    return Explanation(recognizer.model, recognizer.engine, single_crop(cv2.pyrDown(ink)))


def warm_up(bench: Bench) -> None:
    """So that the first drawing need not wait for the model to load."""
    with suppress(KbError):
        why = _explained(bench, bench.shipped, [[40, 40, 150, 40, 90, 170]])
        why.paragraph, why.stages  # noqa: B018


def pad(call: Call) -> Response:
    return call.page("draw.html", models=call.bench.models(), model=call.model)


def drawing(call: Call) -> dict[str, Any]:
    why = _explained(call.bench, call.model, call.sent("strokes", list))
    first, second = map(why.model.labels.index, (why.best, why.runner_up))
    return {
        "label": why.best,
        "html": call.html("drawn.html", it=why, model=call.model, first=first, second=second),
    }


def digits(call: Call) -> Response:
    """The report, which takes a while to make and is then kept."""
    bench, model = call.bench, call.model
    key, models = key_of(model, bench.version_of(model)), bench.models()
    if (job := bench.jobs.get(("report", key))) and job.result:
        # Its script is part of the page, as it must be in a file.
        headers = {"content-security-policy": f"{POLICY}; script-src 'self' 'unsafe-inline'"}
        return HTMLResponse(Path(job.result["path"]).read_bytes(), headers=headers)
    if job and job.error:
        raise KbError(bench.jobs.pop(("report", key)).error)
    header, members = (
        call.html("header.html", model=model),
        address("/query", name="members", model=model, limit=12),
    )
    path = str(Path(bench.scratch.name) / key)
    job = bench.started("report", key, model=model, path=path, header=header, members=members)
    return call.page("waiting.html", job=job, models=models, model=model)


def build(call: Call) -> Response:
    feature, trial = class_from_english(call.text("words", FIRST_WORDS)), call.bench.trial(call.model)
    part = min(call.number("part"), len(feature.parts) - 1)
    return call.page(
        "build.html",
        Drawings(),
        models=call.bench.models(),
        model=call.model,
        words=english(feature),
        part=part,
        sample=trial.sample,
        choices=choices(feature, part),
        hits=trial.hits(feature),
        cypher=own_query(feature, trial.shape),
    )


ROUTES = [
    route("GET", "/draw", pad),
    route("GET", "/digits", digits),
    route("GET", "/build", build),
    route("POST", "/api/drawing", drawing),
]
