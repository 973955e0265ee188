"""Bringing a knowledge base of format 1 up to date. If it is stopped, it goes on when next opened."""

from functools import partial

from kb.features.cypher import own_query
from kb.runtime.parallel import spans, streamed
from kb.runtime.progress import log, progress
from kb.shape.measurements import LINKED, STORED_ON_PAIR, UNMEASURED
from kb.store.database import FORMAT, Database
from kb.store.models import list_models, read_model
from kb.store.queries import cypher

GLYPHS_A_TRANSACTION, CLASSES_A_TRANSACTION = 20, 1000


def migrate(database: Database) -> None:
    log.info("Updating the knowledge base to format %d (once). It is safe to stop.", FORMAT)
    database.constrain()
    database.write(cypher("migrate/begin"), format=FORMAT)
    keys = [row["key"] for row in database.read(cypher("migrate/glyphs"))]
    with progress("Updating glyphs", len(keys)) as advance:
        portions = (keys[slice(*span)] for span in spans(len(keys), GLYPHS_A_TRANSACTION))
        for count in streamed(partial(_move_pairs, database), portions):
            advance(count)
    for row in list_models(database):
        model = read_model(database, row["model"])
        classes = [*model.classes, *(model.refusal.classes if model.refusal else ())]
        for span in spans(len(classes), CLASSES_A_TRANSACTION):
            queries = {feature.key: own_query(feature, model.shape) for feature in classes[slice(*span)]}
            database.write(cypher("migrate/classes"), model=model.name, queries=queries)
    database.write(cypher("migrate/end"))


def _move_pairs(database: Database, keys: list[str]) -> int:
    names = [each.name for each in STORED_ON_PAIR]
    lists = (
        f"a.{name} = CASE WHEN '{name}' = 'bearing' OR any(pair IN pairs WHERE pair.{name} IS NOT NULL) "
        f"THEN [pair IN pairs | coalesce(pair.{name}, {UNMEASURED})] END"
        for name in names
    )
    others = ", ".join(f"r.{name}" for name in names if name not in LINKED)
    query = (
        cypher("migrate/pairs")
        .replace("/* each list */", ", ".join(lists))
        .replace("/* the others */", others)
    )
    database.write(query, keys=keys)
    return len(keys)
