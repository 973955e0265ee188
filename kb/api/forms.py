"""Drafting a form's template."""

import os
from dataclasses import dataclass
from pathlib import Path

from kb.forms.blank import BlankFile
from kb.forms.draft import drafted
from kb.forms.saving import template_text
from kb.forms.template import Form, fields_of
from kb.image.images import OVERLAY_SUFFIX
from kb.reading.overlay import drawn_over
from kb.runtime.errors import KbError, UsageError
from kb.runtime.outputs import Outputs


@dataclass(frozen=True)
class Draft:
    form: Form
    picture: Path
    """Of the blank, with each field named."""


def draft_form(blank: str | Path, out: str | Path, page: int = 1, force: bool = False) -> Draft:
    """Write a template for an image or a PDF of a blank form, and beside it a picture of its fields.

    >>> draft_form("blank.pdf", "form.toml").form.fields
    """
    blank, out = Path(blank), Path(out)
    if out.suffix.lower() != ".toml":
        raise UsageError(f"a template's name ends in .toml; got {out}")
    outputs, picture = Outputs([blank], force), out.with_suffix(OVERLAY_SUFFIX)
    outputs.check(out, picture)
    found = BlankFile.load(blank, page)
    if not (tables := drafted(found)):
        raise KbError(
            f"{blank} has no boxes or underlined spaces; is it a straight, clean copy of the blank?"
        )
    fields = fields_of({"fields": tables}, found.size, str(blank))
    with outputs.writing(picture) as scratch:
        drawn_over(found.grey(), ((each.box, each.name, True) for each in fields), True).save(scratch, "PNG")
    with outputs.writing(out) as scratch:
        name = Path(os.path.relpath(blank.resolve(), out.resolve().parent)).as_posix()
        scratch.write_text(text := template_text(name, tables, page), encoding="utf-8")
    return Draft(Form(found, fields, (out, blank), text), picture)
