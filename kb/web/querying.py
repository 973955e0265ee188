"""Running a library query or a person's own, and drawing the glyphs in its rows."""

from collections.abc import Iterator
from typing import Any

from starlette.responses import Response

from kb.insight.pictures import Backdrop, Picture
from kb.runtime.errors import KbError, Unreachable, UsageError
from kb.store.database import Database
from kb.store.glyphs import decode_crop
from kb.store.queries import Query, cypher, library
from kb.store.results import Table
from kb.web.calls import Call, route

SECONDS, MOST_ROWS, MOST_DRAWN = 20, 500, 600
SOURCE_COLUMNS = ("source", "examples")
"""In the names of columns whose texts may be glyphs' sources. Finding those takes a look at every glyph."""
FIRST_CYPHER = (
    "MATCH (g:Glyph)-->(a:Loop) WHERE a.y <= 36\nRETURN DISTINCT g.kb_id AS glyph, g.label AS label LIMIT 20"
)


def query(call: Call) -> Response:
    known, name, text = library(), call.text("name", ""), call.text("cypher", "")
    if name and name not in known:
        raise UsageError(f"there is no query named {name!r}")
    own = (
        [each for each in known[name].parameters.values() if each.name not in ("model", "shape")]
        if name
        else []
    )
    given = {each.name: call.text(each.name, each.default or "") for each in own}
    table, error = None, None
    try:
        if text or (name and all(given.values())):
            chosen = known[name] if name else Query("the query", text)
            needs_model = name or chosen.uses("model") or chosen.uses("shape")
            table = call.bench.knowledge.glance(
                chosen, given, call.model if needs_model else None, SECONDS, MOST_ROWS + 1
            )
    except Unreachable:
        raise
    except KbError as problem:
        error = str(problem)
    return call.page(
        "query.html",
        models=call.bench.models(),
        model=call.model,
        library=known,
        name=name,
        parameters=own,
        given=given,
        cypher=text or FIRST_CYPHER,
        table=table,
        error=error,
        most=MOST_ROWS,
        seconds=SECONDS,
        pictures=_pictures(call.bench.database, table) if table else {},
    )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        yield from (text for each in value for text in _texts(each))
    elif isinstance(text := value.get("kb_id") if isinstance(value, dict) else value, str):
        yield text


def _pictures(database: Database, table: Table) -> dict[str, Picture]:
    """By the key or the source that stands for each."""

    def texts(columns: list[str]) -> list[str]:
        return list(dict.fromkeys(text for row in table for name in columns for text in _texts(row[name])))

    keys, sourced = (
        texts(list(table.columns)),
        [name for name in table.columns if name.endswith(SOURCE_COLUMNS)],
    )
    sources = [] if "glyph" in table.columns else texts(sourced)[:MOST_DRAWN]
    rows = database.read(cypher("load/named-glyphs"), keys=keys[: 10 * MOST_DRAWN], sources=sources)
    return {row["name"]: Picture(Backdrop.of_pixels(decode_crop(row["crop"]))) for row in rows[:MOST_DRAWN]}


ROUTES = [route("GET", "/query", query)]
