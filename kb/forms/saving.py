"""Writing a template."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from kb.forms.kinds import KINDS
from kb.forms.template import KEYS

Tables = Mapping[str, Mapping[str, Any]]
"""Each field's keys and values, by its name."""


def template_text(blank: str, fields: Tables, page: int = 1) -> str:
    document = tomlkit.document()
    document.add(tomlkit.comment(f"A box is x, y, width and height. The types are {', '.join(KINDS)}."))
    document.add(tomlkit.comment(f"A field may also have {', '.join(KEYS[2:])}."))
    document.update({"blank": blank, **({"page": page} if page > 1 else {}), "fields": fields})
    return tomlkit.dumps(document)
