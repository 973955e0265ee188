"""The report: a model's portraits, part types and classes on real glyphs, and its errors, on one page."""

import base64
import gzip
import json
from typing import Any

import numpy as np

from kb.classify.evaluation import Evaluation
from kb.features.cypher import own_query
from kb.features.english import english, type_name
from kb.features.feature_class import FeatureClass
from kb.features.model import Model
from kb.insight.gallery import Gallery
from kb.insight.pages import Drawings, Page, render
from kb.insight.pictures import Backdrop, Picture
from kb.insight.reuse import Reuse
from kb.insight.sample import Sample
from kb.runtime.compiled import Array
from kb.runtime.text import printable
from kb.store.classes import spoken_for
from kb.store.database import Database
from kb.store.queries import library
from kb.store.results import ask

GLYPHS_A_PORTRAYING_CLASS = 6
MOST_ERRORS = 200
ROWS_SHOWN = 8
RATE_DECIMALS = 4


def _portraits(database: Database, model: Model, gallery: Gallery) -> dict[str, list[dict[str, Any]]]:
    positions = {feature.key: position for position, feature in enumerate(model.classes)}
    query, portraits = library()["portrait"], {}
    for label in model.labels:
        rows = ask(database, query, {"model": model.name, "label": label}).rows
        pictures = gallery.of_portrait(
            [positions[row["class"]] for row in rows], label, GLYPHS_A_PORTRAYING_CLASS
        )
        portraits[label] = [row | {"pictures": own} for row, own in zip(rows, pictures, strict=True)]
    return portraits


def _classes(reuse: Reuse, gallery: Gallery, drawings: Drawings) -> list[dict[str, Any]]:
    model, rows = reuse.model, []
    rates, alarms = model.validation.hit_rates, model.validation.false_alarm_rates
    for position, (feature, label) in enumerate(zip(model.classes, spoken_for(model), strict=True)):
        home = int(rates[position].argmax()) if label is None else model.labels.index(label)
        rows.append(
            {
                "key": feature.key,
                "english": english(feature),
                "cypher": own_query(feature, model.shape),
                "types": [part.key for part in feature.parts if feature.is_worded],
                "home": home,
                "speaks": label is not None,
                "rates": rates[position].round(RATE_DECIMALS).tolist(),
                "alarms": round(alarms[position, home], RATE_DECIMALS),
                "votes": model.votes[position].tolist(),
                "picture": "".join(map(drawings.svg, gallery.of_class(position, model.labels[home], 1))),
            }
        )
    return rows


def _types(reuse: Reuse, gallery: Gallery, drawings: Drawings) -> list[dict[str, Any]]:
    hierarchy, model = reuse.hierarchy, reuse.model
    main_labels = {row["key"]: row["labels"] for row in reuse.table("vocabulary")}
    return [
        {
            "key": part.key,
            "name": type_name(part),
            "cypher": own_query(FeatureClass((part,)), model.shape),
            "uses": int(hierarchy.uses[:, column].sum()),
            "served": hierarchy.served[column].tolist(),
            "labels": [model.labels.index(label) for label in main_labels.get(part.key, [])],
            "rates": hierarchy.rates[column].round(RATE_DECIMALS).tolist(),
            "picture": "".join(map(drawings.svg, gallery.of_type(column))),
            "members": {label: drawings.svg(each) for label, each in gallery.members_of_type(column).items()},
        }
        for column, part in enumerate(hierarchy.types)
    ]


def _packed(data: dict[str, Any]) -> str:
    """As text, thousands of classes with their Cypher and pictures would be too large to mail."""
    return base64.b64encode(gzip.compress(json.dumps(data).encode(), compresslevel=6, mtime=0)).decode()


def _heat(labels: list[str], columns: list[str], counts: Array) -> dict[str, Any]:
    """Shades leave out the diagonal, which would drown the rest."""
    is_diagonal = np.array(labels)[:, None] == np.array(columns)
    shades = np.ma.masked_array(counts / max(1, counts[~is_diagonal].max(initial=0)), is_diagonal)
    cells = [list(zip(*row, strict=True)) for row in zip(counts.tolist(), shades.tolist(), strict=True)]
    return {"columns": columns, "rows": dict(zip(labels, cells, strict=True))}


def report(
    database: Database, model: Model, sample: Sample, header: str = "", members: str | None = None
) -> Page:
    """The workbench gives its `header`, and the address at which a class's `members` are shown."""
    reuse = Reuse(database, model, sample)
    gallery, drawings = Gallery(reuse), Drawings()
    decisions, labels = sample.decisions(model), list(model.labels)
    evaluation, confidences = Evaluation(sample.labels, decisions.labels), decisions.confidences
    wrong = [i for i in np.argsort(-confidences, kind="stable") if sample.labels[i] != evaluation.read[i]]
    confusion = evaluation.confusion
    portraits = _portraits(database, model, gallery)
    data = {
        "labels": list(map(printable, labels)),
        "classes": _classes(reuse, gallery, drawings),
        "types": _types(reuse, gallery, drawings),
        "membersAt": members,
        "isWorded": model.is_worded,
        "portraits": [
            [[row["class"], "".join(map(drawings.svg, row["pictures"]))] for row in rows]
            for rows in portraits.values()
        ],
    }
    analyses = [
        name for name in ("growth", "sizes", "pairs", "communities", "economy") if name in reuse.telling
    ]
    return render(
        "report.html",
        drawings,
        header=header,
        model=model,
        sample=sample,
        evaluation=evaluation,
        portraits=portraits,
        data=_packed(data),
        sharing=_heat(labels, labels, reuse.sharing),
        tables={reuse.titles[name]: reuse.table(name, ROWS_SHOWN) for name in analyses},
        confusion=_heat(
            list(confusion), labels, np.array([[row[x] for x in labels] for row in confusion.values()])
        ),
        error_count=len(wrong),
        errors=[
            (
                Picture(Backdrop.of_pixels(sample.crops[i])),
                sample.names[i],
                sample.labels[i],
                evaluation.read[i],
                confidences[i],
            )
            for i in wrong[:MOST_ERRORS]
        ],
    )
