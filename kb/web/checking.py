"""Checking: one entry at a time, its page, and why it was read so."""

from typing import Any

from starlette.responses import HTMLResponse, Response

from kb.api.explainer import explanations_of
from kb.reading.reading import Number
from kb.runtime.errors import UsageError
from kb.store.batches import one
from kb.store.pages import glyphs_from
from kb.web.calls import Call, route

QUEUE = 60
"""Entries that the page holds ready."""
FRAMED = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"


def check(call: Call) -> Response:
    return call.page("check.html", summary=call.batch.summary)


def queue(call: Call) -> dict[str, Any]:
    return {
        "entries": call.batch.entries("to-check", limit=QUEUE + call.number("passed")),
        "summary": call.batch.summary,
    }


def entry(call: Call) -> dict[str, Any]:
    return call.batch.entry(call.text("key"))


def correct(call: Call) -> dict[str, Any]:
    change = call.sent("text", str), call.sent("is_number", bool), call.sent("checked", bool)
    return call.batch.correct(call.text("key"), call.number("version"), *change)


def picture(call: Call) -> Response:
    """A key stands for the same pixels for ever."""
    content = call.batch.stored_bytes(call.text("key"))
    return Response(content, media_type="image/jpeg", headers={"cache-control": "private, max-age=600"})


def sheet(call: Call) -> Response:
    batch, key = call.batch, call.text("key")
    entries = [each for each in batch.on_pages([key]) if each["listed"]]
    return call.page(
        "sheet.html", summary=batch.summary, sheet=one(batch.pages(key), "page"), entries=entries
    )


def add(call: Call) -> dict[str, Any]:
    if len(spot := call.sent("spot", list)) != 4 or not all(type(each) in (int, float) for each in spot):
        raise UsageError("a spot is four numbers")
    return call.batch.add(call.text("key"), spot, call.sent("text", str))


def why(call: Call) -> Response:
    found = call.batch.entry(key := call.text("key"))
    if not (glyphs := glyphs_from(call.batch.stored_bytes(key, "glyphs"))):
        return call.page("unexplained.html", entry=found)
    text = "".join(glyph.label or "?" for glyph in glyphs)
    second = found["second"], found["second_confidence"] or 0.0
    number = Number(1, 1, text, tuple(found["box"]), glyphs, found["confidence"], *second)
    page = explanations_of(call.bench.recognizer(found["model"]), number).page()
    return HTMLResponse(page.html, headers={"content-security-policy": FRAMED})


ROUTES = [
    *(route("GET", f"/{each.__name__}", each) for each in (check, picture, sheet, why)),
    *(route("GET", f"/api/{each.__name__}", each) for each in (queue, entry)),
    *(route("POST", f"/api/{each.__name__}", each) for each in (correct, add)),
]
