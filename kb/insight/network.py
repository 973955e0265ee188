"""The network of classes that fire together, and its communities."""

import networkx as nx
import numpy as np

from kb.features.english import english, type_name
from kb.features.model import Model
from kb.runtime.compiled import Array
from kb.runtime.text import printable

SHARED_FROM = 0.2
"""The hit rate from which a label shares a class."""
NEIGHBOURS = 5
"""Links from each class. Linking every similar pair would drown rare classes in common ones."""
LEAST_JACCARD = 0.3


def firing_together(matrix: Array) -> nx.Graph:
    """Links each class of a matrix [glyph, class], by position, to those whose matches are most alike."""
    columns = matrix.astype(np.float32)
    both, sizes = columns.T @ columns, columns.sum(axis=0)
    np.fill_diagonal(both, 0)
    graph = nx.Graph()
    graph.add_nodes_from(range(len(sizes)))
    for position, shared in enumerate(both):
        jaccard = shared / np.maximum(sizes[position] + sizes - shared, 1)
        close = np.flatnonzero(jaccard >= LEAST_JACCARD)
        for other in close[np.argsort(-jaccard[close], kind="stable")[:NEIGHBOURS]].tolist():
            graph.add_edge(position, other, weight=round(float(jaccard[other]), 4))
    return graph


def communities(graph: nx.Graph) -> list[list[int]]:
    """Louvain communities of two or more classes, the largest first, each led by its most central."""
    strength = dict(graph.degree(weight="weight"))
    groups = [
        sorted(members, key=lambda position: (-strength[position], position))
        for members in nx.community.louvain_communities(graph, seed=0)
        if len(members) > 1
    ]
    return sorted(groups, key=lambda members: (-len(members), members[0]))


def reuse_network(model: Model, together: nx.Graph, groups: list[list[int]]) -> nx.Graph:
    """Classes by key, labels as `label N` and part types as `type KEY`, with what joins them."""
    keys = [feature.key for feature in model.classes]
    community = {position: number for number, members in enumerate(groups, 1) for position in members}
    graph = nx.Graph()
    for number, label in enumerate(model.labels):
        graph.add_node(f"label {number}", kind="label", name=printable(label))
    for part in model.vocabulary:
        graph.add_node(f"type {part.key}", kind="part type", name=type_name(part))
    for position, feature in enumerate(model.classes):
        facts = {"structure": feature.structure, "english": english(feature)}
        graph.add_node(
            feature.key, kind="class", name=feature.key, community=community.get(position, 0), **facts
        )
        for part in feature.parts if feature.is_worded else ():
            graph.add_edge(feature.key, f"type {part.key}", kind="uses", weight=1.0)
    for first, second, jaccard in together.edges(data="weight"):
        graph.add_edge(keys[first], keys[second], kind="fires with", weight=jaccard)
    rates = model.validation.hit_rates
    for position, number in np.argwhere(rates >= SHARED_FROM).tolist():
        graph.add_edge(
            keys[position], f"label {number}", kind="hits", weight=round(float(rates[position, number]), 4)
        )
    return graph
