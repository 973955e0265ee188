"""Forms in the knowledge base: a template's text, with its blank."""

from kb.forms.blank import BlankFile
from kb.forms.template import Form, fields_of, parsed_text
from kb.runtime.errors import Conflict, Missing
from kb.store.database import Database, Row
from kb.store.glyphs import check_name
from kb.store.queries import cypher


def form_properties(form: Form) -> Row:
    return {"template": form.text, **blank_properties(form.blank)}


def blank_properties(blank: BlankFile) -> Row:
    return {"blank": blank.png, "size": list(blank.size)}


def blank_from(row: Row) -> BlankFile:
    return BlankFile(bytes(row["blank"]), tuple(row["size"]))


def form_from(row: Row, name: str) -> Form:
    blank = blank_from(row)
    return Form(blank, fields_of(parsed_text(row["template"], name), blank.size, name), text=row["template"])


def form_names(database: Database) -> list[str]:
    return [row["name"] for row in database.read(cypher("batch/forms"), name=None)]


def stored_form(database: Database, name: str) -> Row:
    for row in database.read(cypher("batch/forms"), name=name):
        return row
    raise Missing(f"there is no form named {name!r}")


def save_form(database: Database, name: str, version: int, properties: Row) -> int:
    """Returns its new version."""
    check_name(name, "form")
    for row in database.write(cypher("batch/save-form"), name=name, version=version, properties=properties):
        return row["version"]
    cause = "was changed somewhere else since you opened it" if version else "exists; choose another name"
    raise Conflict(f"the form {name!r} {cause}", {"version": stored_form(database, name)["version"]})
