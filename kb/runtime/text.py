"""Values as text for people. Users' text is never read as markup or as terminal codes."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any


def printable(text: str) -> str:
    """Control characters, but for the newline, as escapes."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.1f}"
    if isinstance(value, list):
        return ", ".join(
            f"[{cell_text(item)}]" if isinstance(item, list) else cell_text(item) for item in value
        )
    if isinstance(value, dict):
        return "{" + ", ".join(f"{cell_text(key)}: {cell_text(item)}" for key, item in value.items()) + "}"
    return "" if value is None else printable(str(value))


def html_table(columns: Sequence[str], rows: Iterable[Iterable[Any]], caption: str = "") -> str:
    """A table for a notebook. The class keeps MathJax from reading dollar signs as mathematics."""

    def line(tag: str, values: Iterable[Any]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell_text(value))}</{tag}>" for value in values) + "</tr>"

    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(printable(caption))}</caption>'
        f"<thead>{line('th', columns)}</thead>"
        f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
    )
