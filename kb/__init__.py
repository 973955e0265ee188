"""Stroke KB reads handwritten digits and can always say why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kb.runtime.errors import KbError
from kb.runtime.progress import show_progress

if TYPE_CHECKING:
    from kb.api.classifier import GlyphClassifier
    from kb.api.explainer import explain
    from kb.api.forms import draft_form
    from kb.api.knowledge_base import KnowledgeBase
    from kb.api.recognizer import Recognizer
    from kb.api.saving import save_readings
    from kb.forms.template import Form
    from kb.learn.correct import AddClass, Disable, Enable, SetRange

__all__ = [
    "AddClass",
    "Disable",
    "Enable",
    "Form",
    "GlyphClassifier",
    "KbError",
    "KnowledgeBase",
    "Recognizer",
    "SetRange",
    "draft_form",
    "explain",
    "save_readings",
    "show_progress",
]

# Imported on first use, so that `kb --help` does not wait for numba or the database driver.
_MODULES = {
    "GlyphClassifier": "api.classifier",
    "KnowledgeBase": "api.knowledge_base",
    "Recognizer": "api.recognizer",
    "Form": "forms.template",
    "draft_form": "api.forms",
    "save_readings": "api.saving",
    "explain": "api.explainer",
} | dict.fromkeys(("AddClass", "Disable", "Enable", "SetRange"), "learn.correct")


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'kb' has no attribute {name!r}")
    return getattr(import_module(f"kb.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
