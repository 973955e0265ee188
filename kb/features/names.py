"""What models are called. Queries need this and no more, so it loads nothing heavy."""

import hashlib
from pathlib import Path

from kb.runtime.folders import PACKAGE_DATA

SHIPPED_FILE = PACKAGE_DATA / "shipped-model.json.gz"
SIGNS = tuple(".,-+/:()$%#=")
LINES = ":lines"
"""After a model's name, it means that model's line reader. `shipped:lines` is the shipped model's."""


def shipped_name() -> str:
    """It carries a hash, so that a later release's model can be stored beside this one."""
    return f"shipped-{hashlib.sha256(SHIPPED_FILE.read_bytes()).hexdigest()[:6]}"


def lines_name(reference: object) -> str:
    """What the line reader of a model, by its name or None, is called."""
    return f"{shipped_name() if reference in (None, 'shipped') else reference}{LINES}"


def looks_like_file(reference: str) -> bool:
    """Whether a `--model` value is a path, even to nothing, and so never a name in the knowledge base."""
    return Path(reference).name != reference or reference.lower().endswith((".json", ".gz"))
