"""Forms: drafting, editing and saving their templates."""

import json
from pathlib import Path, PurePosixPath
from typing import Any

from starlette.responses import Response

from kb.forms.blank import BlankFile
from kb.forms.draft import drafted
from kb.forms.kinds import KINDS
from kb.forms.saving import template_text
from kb.forms.template import fields_of, parsed_text
from kb.reading.batches import LARGEST_WHOLE
from kb.runtime.decoding import decoded
from kb.runtime.errors import UsageError
from kb.store import forms
from kb.store.queries import cypher
from kb.web.calls import Call, address, download, route


def listing(call: Call) -> Response:
    return call.page("forms.html", names=forms.form_names(call.bench.database), largest=LARGEST_WHOLE)


def create(call: Call) -> dict[str, Any]:
    """The request holds a template of `split` bytes, if there is one, and then the blank."""
    name, file, split = call.text("name"), PurePosixPath(call.text("file")).name, call.number("split")
    if split:
        template = parsed_text(text := decoded(call.body[:split]), "the template")
        blank = BlankFile.load(Path(file), template.get("page", 1), call.body[split:])
        fields_of(template, blank.size, "the template")
    else:
        blank = BlankFile.load(Path(file), 1, call.body)
        text = template_text(file, drafted(blank))
    forms.save_form(call.bench.database, name, 0, {"template": text, **forms.blank_properties(blank)})
    return {"next": address("/form", name=name)}


def _stored(call: Call) -> dict[str, Any]:
    return forms.stored_form(call.bench.database, call.text("name"))


def editor(call: Call) -> Response:
    stored = _stored(call)
    tables = parsed_text(stored["template"], stored["name"]).get("fields", {})
    fields = [
        {key.lower(): value for key, value in table.items()} | {"name": name}
        for name, table in tables.items()
    ]
    # A date or a time in TOML becomes text, which means the same.
    data = {
        "fields": json.loads(json.dumps(fields, default=str)),
        "size": stored["size"],
        "version": stored["version"],
    }
    return call.page("form.html", name=stored["name"], data=data, kinds=KINDS)


def save(call: Call) -> dict[str, Any]:
    stored, tables = _stored(call), dict[str, Any]()
    for table in call.sent("fields", list):
        if not (isinstance(table, dict) and isinstance(name := table.pop("name", None), str)):
            raise UsageError("each field needs a name")
        if name in tables:
            raise UsageError(f"two fields are named {name!r}")
        tables[name] = {key: value for key, value in table.items() if value is not None}
    fields_of({"fields": tables}, stored["size"], stored["name"])
    old = parsed_text(stored["template"], stored["name"])
    text = template_text(str(old.get("blank", "blank.png")), tables, old.get("page", 1))
    return {
        "version": forms.save_form(
            call.bench.database, stored["name"], call.number("version"), {"template": text}
        )
    }


def blank(call: Call) -> Response:
    return Response(bytes(_stored(call)["blank"]), media_type="image/png")


def template(call: Call) -> Response:
    return download(_stored(call)["template"].encode(), f"{call.text('name')}.toml")


def delete(call: Call) -> dict[str, Any]:
    call.bench.database.write(cypher("batch/delete-form"), name=call.text("name"))
    return {"next": "/forms"}


ROUTES = [
    route("GET", "/forms", listing),
    route("GET", "/form", editor),
    route("GET", "/form/blank", blank),
    route("GET", "/form/template", template),
    route("PUT", "/api/form", create, LARGEST_WHOLE),
    route("POST", "/api/form/save", save),
    route("POST", "/api/form/delete", delete),
]
