"""What a MODEL or FORM argument refers to."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from kb.features.model import Model
from kb.features.model_file import load_model, shipped_model
from kb.features.names import LINES, lines_name, looks_like_file, shipped_name

if TYPE_CHECKING:
    from kb.forms.template import Form

FormReference: TypeAlias = "Form | Path | str | None"
"""A form, or the path of its template."""
ModelReference = Model | Path | str | None
"""A model, a model file, the name of a stored model, or None for the one that ships in the package."""


def referred_model(reference: ModelReference) -> Model:
    """The model. Only a stored model's name opens the knowledge base, or loads its driver."""
    if found := model_outside_store(reference):
        return found
    from kb.store.models import read_model
    from kb.store.opening import open_database

    with closing(open_database()) as database:
        return read_model(database, str(reference))


def referred_form(reference: FormReference) -> "Form | None":
    if reference is None:
        return None
    from kb.forms.template import Form

    return Form.load(reference)


def owner_of_lines(reference: ModelReference) -> str | None:
    """The model whose line reader this refers to, if it refers to one."""
    is_lines = isinstance(reference, str) and reference.endswith(LINES)
    return lines_name(str(reference).removesuffix(LINES)).removesuffix(LINES) if is_lines else None


def model_outside_store(reference: ModelReference) -> Model | None:
    """The model, or None if the reference is a name that only the knowledge base can answer."""
    if isinstance(reference, Model):
        return reference
    if reference is None or reference == shipped_name():
        return shipped_model()
    if isinstance(reference, Path) or looks_like_file(reference) or Path(reference).is_file():
        return load_model(Path(reference))
    return None
