"""The report: a model's classes on real glyphs, their reuse, and its errors, on one page."""

from functools import cache
from typing import Any

import networkx as nx
import numpy as np

from kb.classify.evaluation import Evaluation
from kb.classify.views import PLAIN
from kb.features.cypher import own_query
from kb.features.english import english
from kb.features.model import Model
from kb.insight.network import SHARED_FROM
from kb.insight.pages import Drawings, Page, render
from kb.insight.pictures import Backdrop, Picture, marked
from kb.insight.reasons import Seen
from kb.insight.reuse import Reuse
from kb.insight.sample import Sample
from kb.runtime.compiled import Array
from kb.runtime.text import printable
from kb.store.database import Database

IDENTIFIES_UP_TO = 0.005
"""The false-alarm rate up to which a class identifies a label."""
CLASSES_A_LABEL, GLYPHS_A_CLASS = 6, 4
MOST_ERRORS = 200
LINKS_A_LABEL, MOST_SHARERS = 15, 3
"""The network draws this many classes for each label, of those that so few labels share."""
ROWS_SHOWN = 8


class _Examples:
    """Draws classes on the glyphs of the sample that they match."""

    def __init__(self, reuse: Reuse) -> None:
        self._reuse, self._labels = reuse, np.array(reuse.sample.labels)
        self._backdrop = cache(lambda glyph: Backdrop.of_pixels(reuse.sample.crops[glyph]))
        self._seen = cache(lambda glyph: Seen(reuse.graphs, glyph, PLAIN.name))

    def pictures(self, position: int, label: str, count: int) -> list[Picture]:
        members = np.flatnonzero(self._reuse.matrix[:, position] & (self._labels == label))
        pictures = []
        for glyph in members[:count].tolist():
            binding = self._seen(glyph).measured.best_binding(self._reuse.model.classes[position])
            assert binding
            pictures.append(marked(self._backdrop(glyph), self._seen(glyph).strokes(binding)))
        return pictures


def _gallery(reuse: Reuse, examples: _Examples) -> dict[str, list[dict[str, Any]]]:
    """For each label, its identifying classes, each next the one that adds most glyphs; then the closest."""
    model, gallery = reuse.model, {}
    rates, alarms = model.validation.hit_rates, model.validation.false_alarm_rates
    for column, label in enumerate(model.labels):
        members = reuse.matrix[np.array(reuse.sample.labels) == label]
        identifies = (alarms[:, column] <= IDENTIFIES_UP_TO) & (rates[:, column] > 0)
        shown = members.any(axis=0) if len(members) else rates[:, column] > 0
        uncovered, cards = np.ones(len(members), bool), []
        for _ in range(min(CLASSES_A_LABEL, int(shown.sum()))):
            merit = rates[:, column] - 10 * alarms[:, column]
            merit += identifies * (1 + members[uncovered].sum(axis=0))
            position = int(np.where(shown, merit, -np.inf).argmax())
            shown[position], uncovered = False, uncovered & ~members[:, position]
            cards.append(
                {
                    "key": model.classes[position].key,
                    "english": english(model.classes[position]),
                    "hit_rate": rates[position, column],
                    "false_alarm_rate": alarms[position, column],
                    "identifies": identifies[position],
                    "pictures": examples.pictures(position, label, GLYPHS_A_CLASS),
                }
            )
        gallery[label] = cards
    return gallery


def _class_rows(reuse: Reuse, examples: _Examples, drawings: Drawings) -> list[list[Any]]:
    """In the order of the table's columns, then the Cypher and the picture."""
    model, rows = reuse.model, []
    rates, alarms = model.validation.hit_rates, model.validation.false_alarm_rates
    for position, feature in enumerate(model.classes):
        home = int(rates[position].argmax())
        rows.append(
            [
                feature.key,
                printable(model.labels[home]),
                round(100 * rates[position, home], 1),
                round(100 * alarms[position, home], 2),
                int(model.votes[position, home]),
                printable(", ".join(model.labels[i] for i in np.flatnonzero(rates[position] >= SHARED_FROM))),
                english(feature),
                own_query(feature, model.shape),
                "".join(map(drawings.svg, examples.pictures(position, model.labels[home], 1))),
            ]
        )
    return rows


def _network(reuse: Reuse) -> dict[str, Any]:
    """The labels, and the classes that a few of them share most clearly, placed in a square of 600."""
    model = reuse.model
    rates = model.validation.hit_rates
    is_shared = rates >= SHARED_FROM
    clarity = np.where(is_shared, rates, 1).min(axis=1) - np.where(is_shared, 0, rates).max(axis=1)
    few = np.flatnonzero((is_shared.sum(axis=1) > 1) & (is_shared.sum(axis=1) <= MOST_SHARERS))
    chosen = few[np.argsort(-clarity[few], kind="stable")[: LINKS_A_LABEL * len(model.labels)]].tolist()
    graph = nx.Graph()
    graph.add_nodes_from(model.labels)
    graph.add_edges_from((each, model.labels[i]) for each in chosen for i in np.flatnonzero(is_shared[each]))
    # Labels go round a circle in the order of a free layout, which puts those that share next to each other.
    free = nx.spring_layout(graph, seed=0)
    ring = nx.circular_layout(sorted(model.labels, key=lambda label: np.arctan2(*free[label])))
    random = np.random.default_rng(0)
    places = ring | {
        each: 0.85
        * np.average([ring[label] for label in model.labels], axis=0, weights=rates[each] * is_shared[each])
        + random.normal(0, 0.035, 2)
        for each in chosen
    }
    return {
        "places": {node: (place * 270 + 300).round().astype(int).tolist() for node, place in places.items()},
        "edges": list(graph.edges),
        "classes": {each: (model.classes[each].key, list(graph[each])) for each in chosen},
    }


def _heat(labels: list[str], columns: list[str], counts: Array) -> dict[str, Any]:
    """Shades leave out the diagonal, which would drown the rest."""
    is_diagonal = np.array(labels)[:, None] == np.array(columns)
    shades = np.ma.masked_array(counts / max(1, counts[~is_diagonal].max(initial=0)), is_diagonal)
    cells = [list(zip(*row, strict=True)) for row in zip(counts.tolist(), shades.tolist(), strict=True)]
    return {"columns": columns, "rows": dict(zip(labels, cells, strict=True))}


def report(database: Database, model: Model, sample: Sample) -> Page:
    reuse = Reuse(database, model, sample)
    examples, drawings = _Examples(reuse), Drawings()
    decisions, labels = sample.decisions(model), list(model.labels)
    evaluation, confidences = Evaluation(sample.labels, decisions.labels), decisions.confidences
    wrong = [i for i in np.argsort(-confidences, kind="stable") if sample.labels[i] != evaluation.read[i]]
    confusion = evaluation.confusion
    return render(
        "report.html",
        drawings,
        model=model,
        sample=sample,
        evaluation=evaluation,
        gallery=_gallery(reuse, examples),
        class_rows=_class_rows(reuse, examples, drawings),
        sharing=_heat(labels, labels, reuse.sharing),
        network=_network(reuse),
        tables={reuse.titles[name]: reuse.table(name, ROWS_SHOWN) for name in ("communities", "economy")},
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
