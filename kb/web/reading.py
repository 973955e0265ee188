"""Reading: the first page, taking files in, and a batch as a table."""

import tempfile
from pathlib import Path
from typing import Any

from starlette.responses import Response

from kb.api.uploads import upload
from kb.forms.template import Form
from kb.learn.lines.adapt import FEWEST_LINES
from kb.reading.batches import LARGEST_WHOLE
from kb.reading.export import EXPORTS
from kb.reading.reading import Reading
from kb.runtime.errors import UsageError
from kb.runtime.folders import EXAMPLE
from kb.store import batches, forms
from kb.store.pages import page_row
from kb.web.calls import Call, address, download, route

MOST_FILES = 10_000
"""That the page sends at once."""
ROWS, SHEETS, TROUBLES = 50, 50, 100
"""That one page of a table shows."""
SAMPLE = "Sample meter logs"


def home(call: Call) -> Response:
    database = call.bench.database
    return call.page(
        "read.html",
        batches=batches.summaries(database),
        models=call.bench.models(),
        model=call.model,
        forms=forms.form_names(database),
        form=call.text("form", ""),
        name=call.text("batch", ""),
        largest=LARGEST_WHOLE,
        most=MOST_FILES,
    )


def begin(call: Call) -> dict[str, Any]:
    """Reading starts now, and goes on while the files are sent. A batch that exists keeps its form."""
    database, name, form = call.bench.database, call.text("batch"), call.text("form", "")
    if form or all(row["batch"] != name for row in batches.summaries(database)):
        batches.create_batch(
            database, name, forms.form_from(forms.stored_form(database, form), form) if form else None
        )
    call.bench.started("read", name, batch=name, is_open=True)
    return {}


def take_file(call: Call) -> dict[str, Any]:
    """The page does not send a file that is too large, only its size."""
    database, batch, name = call.bench.database, call.text("batch"), call.text("name")
    if call.number("size") > LARGEST_WHOLE:
        error = (
            f"{name} is past the workbench's limit of {LARGEST_WHOLE // 10**6} MB; use `kb recognize --store`"
        )
        with batches.page_writer(database, batch) as take:
            take([page_row(Reading(name, error=error), batch, call.model)], [])
    else:
        upload(database, batch, name, call.body, call.model)
    if job := call.bench.jobs.get(("read", batch)):
        job.tell("more")
    return {}


def resume(call: Call) -> dict[str, Any]:
    return _read_all_sent(call, call.batch.summary["batch"])


def _read_all_sent(call: Call, name: str) -> dict[str, Any]:
    call.bench.started("read", name, batch=name, is_open=False).tell("all sent")
    return {"next": address("/batch", batch=name)}


def sample(call: Call) -> dict[str, Any]:
    database, form = call.bench.database, Form.load(EXAMPLE / "form.toml")
    batches.create_batch(database, SAMPLE, form)
    if SAMPLE not in forms.form_names(database):
        forms.save_form(database, SAMPLE, 0, forms.form_properties(form))
    for path in sorted((EXAMPLE / "sheets").iterdir()):
        upload(database, SAMPLE, path.name, path.read_bytes(), call.model)
    return _read_all_sent(call, SAMPLE)


def cancel(call: Call) -> dict[str, Any]:
    call.bench.cancel(call.text("task", "read"), call.text("batch"))
    return {}


def delete(call: Call) -> dict[str, Any]:
    for task in ("read", "teach"):
        call.bench.cancel(task, call.text("batch"))
        call.bench.jobs.pop((task, call.text("batch")), None)
    call.bench.knowledge.delete_batch(call.text("batch"))
    return {"next": "/"}


def table(call: Call) -> Response:
    batch, show, part = call.batch, call.text("show", "all"), call.number("part")
    job = call.bench.jobs.get(("read", batch.name))
    # Asked first, so that a job which ends meanwhile is not shown with the counts from before.
    is_running, summary, pages = bool(job and job.is_running), batch.summary, batch.pages()
    sheets: list[tuple[dict[str, Any], list[dict[str, Any]]]] = []
    if is_grid := summary["is_form"] and show == "all":
        read = [page for page in pages if not page["error"]]
        size, count, shown = SHEETS, len(read), read[part * SHEETS :][:SHEETS]
        entries = batch.on_pages([page["key"] for page in shown])
        sheets = [(page, [each for each in entries if each["page"] == page["key"]]) for page in shown]
    else:
        size, entries = ROWS, batch.entries(show, part * ROWS, ROWS)
        count = summary[{"all": "numbers", "to-check": "to_check", "checked": "checked"}[show]]
    troubles = [page for page in pages if page["error"] or page["doubt"]]
    return call.page(
        "batch.html",
        summary=summary,
        job=job,
        is_running=is_running,
        show=show,
        part=part,
        parts=-(-count // size),
        entries=entries,
        is_grid=is_grid,
        sheets=sheets,
        troubles=troubles[:TROUBLES],
        exports=EXPORTS,
    )


def export(call: Call) -> Response:
    if (form := call.text("format")) not in EXPORTS:
        raise UsageError(f"a batch is exported as {', '.join(EXPORTS)}")
    with tempfile.TemporaryDirectory() as scratch:
        call.batch.write(path := Path(scratch) / f"batch.{form}", form)
        return download(path.read_bytes(), f"{call.batch.name}.{form}")


def teaching(call: Call) -> Response:
    job = call.bench.jobs.get(("teach", call.batch.name))
    return call.page(
        "teach.html",
        summary=call.batch.summary,
        job=job,
        is_running=bool(job and job.is_running),
        models=call.bench.models(),
        model=call.model,
        fewest=FEWEST_LINES,
    )


def teach(call: Call) -> dict[str, Any]:
    name = call.batch.summary["batch"]
    call.bench.started("teach", name, batch=name, model=call.model)
    return {}


ROUTES = [
    route("GET", "/", home),
    route("GET", "/batch", table),
    route("GET", "/export", export),
    route("GET", "/teach", teaching),
    route("PUT", "/api/file", take_file, LARGEST_WHOLE),
    *(
        route("POST", f"/api/{each.__name__}", each)
        for each in (begin, resume, sample, cancel, delete, teach)
    ),
]
