"""Growing and descending one tree whose questions are about arrangements of tags.

An arrangement is a graph: its vertices are tags, and each after the first lies in some relation
to an earlier one, its anchor. A question asks whether the arrangement found so far can take one more
vertex. "Yes" keeps the vertex, and "no" leaves the arrangement as it was. Since the graph has no
cycles, it is enough to keep the places that each vertex can have, and not every instance of it.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from kb.runtime.compiled import Array, kernel, leaf_kernel

MOST_VERTICES = 20
SAMPLE = 1000
"""Images on which a node's questions are tried."""
LEAST_RIVALS = 3
"""A node is split only if this many of its images differ from its commonest label."""
FIRST_TAG, ANCHOR, RELATION, TAG, YES, VERTICES = range(6)
"""The columns of a node. Its "no" child follows its "yes" child, and a leaf has neither.

VERTICES is the size of the arrangement so far. While that is empty, a question names FIRST_TAG too.
"""
Places = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


@leaf_kernel
def _reached(places: Array, regions: Array) -> Places:
    """The union of the regions round some places."""
    first = second = third = fourth = np.uint64(0)
    for word in range(len(places)):
        bits = places[word]
        while bits:
            place = 64 * word + np.int64(trailing_zeros(bits))
            first, second = first | regions[place, 0], second | regions[place, 1]
            third, fourth = third | regions[place, 2], fourth | regions[place, 3]
            bits &= bits - np.uint64(1)
    return first, second, third, fourth


@leaf_kernel
def _meets(reached: Places, tags: Array, tag: int) -> bool:
    shared = reached[0] & tags[tag, 0] | reached[1] & tags[tag, 1]
    return (shared | reached[2] & tags[tag, 2] | reached[3] & tags[tag, 3]) != 0


@leaf_kernel
def _asked_region(question: Array, tags: Array, found: Array, regions: Array) -> Places:
    anchor = found[question[ANCHOR]] if question[VERTICES] else tags[question[FIRST_TAG]]
    return _reached(anchor, regions[question[RELATION]])


@leaf_kernel
def _narrow(found: Array, vertex: int, other: int, regions: Array) -> bool:
    """Keep the places of a vertex that another's reach, and say whether any went."""
    changed = False
    for word, bits in enumerate(_reached(found[other], regions)):
        changed |= found[vertex, word] & ~bits != 0
        found[vertex, word] &= bits
    return changed


@leaf_kernel
def _answer(question: Array, tags: Array, found: Array, links: Array, regions: Array) -> bool:
    """Ask one image. On "yes", add the vertex to its `found` places and to its `links`."""
    reached = _asked_region(question, tags, found, regions)
    if not _meets(reached, tags, question[TAG]):
        return False
    newest = max(1, question[VERTICES])
    for word, bits in enumerate(reached):
        if not question[VERTICES]:
            found[0, word] = tags[question[FIRST_TAG], word]
        found[newest, word] = tags[question[TAG], word] & bits
    links[newest, 0], links[newest, 1] = question[ANCHOR], question[RELATION]
    # The new constraint passes up through the anchors, then down to what hangs from those that it changed.
    vertex, changed = newest, 0
    while vertex and _narrow(found, links[vertex, 0], vertex, regions[links[vertex, 1] ^ 1]):
        vertex = links[vertex, 0]
        changed |= 1 << vertex
    for vertex in range(1, newest):
        anchor, relation = links[vertex, 0], links[vertex, 1]
        if changed >> anchor & 1 and _narrow(found, vertex, anchor, regions[relation]):
            changed |= 1 << vertex
    return True


@leaf_kernel
def _spread(counts: Array, column: int, totals: Array, costs: Array) -> float:
    """The entropy of the labels that a question leaves, times the number of images."""
    yes = everything = 0
    spread = 0.0
    for label in range(len(totals)):
        count = counts[label, column]
        spread -= costs[count] + costs[totals[label] - count]
        yes, everything = yes + count, everything + totals[label]
    return spread + costs[yes] + costs[everything - yes] if 0 < yes < everything else math.inf


@kernel
def _choose(
    node: Array,
    sample: Array,
    places: Array,
    labels: Array,
    found: Array,
    regions: Array,
    costs: Array,
    tries: int,
    label_count: int,
    random: np.random.Generator,
) -> bool:
    """Write the best question into the node, of `tries` random anchors and relations with every tag."""
    tag_count = places.shape[1]
    questions = np.zeros((tries, len(node)), np.int64)
    for question in questions:
        question[VERTICES] = node[VERTICES]
        question[FIRST_TAG] = int(random.random() * tag_count)
        question[ANCHOR] = int(random.random() * node[VERTICES])
        question[RELATION] = int(random.random() * len(regions))
    counts, totals = np.zeros((tries, label_count, tag_count), np.int32), np.zeros(label_count, np.int32)
    for image in sample:
        tags, label = places[image], labels[image]
        totals[label] += 1
        for attempt in range(tries):
            reached = _asked_region(questions[attempt], tags, found[image], regions)
            for tag in range(tag_count):
                counts[attempt, label, tag] += _meets(reached, tags, tag)
    least = math.inf
    for attempt in range(tries):
        for tag in range(tag_count):
            spread = _spread(counts[attempt], tag, totals, costs)
            if spread < least:
                least, node[TAG] = spread, tag
                for column in (FIRST_TAG, ANCHOR, RELATION):
                    node[column] = questions[attempt, column]
    return least < math.inf


@kernel
def grow_tree(
    places: Array, labels: Array, label_count: int, regions: Array, tries: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """The nodes, and how many images of each label reach each."""
    count = len(places)
    nodes, counts = np.zeros((2 * count, 6), np.int32), np.zeros((2 * count, label_count), np.int32)
    found = np.zeros((count, MOST_VERTICES, places.shape[2]), np.uint64)
    links = np.zeros((count, MOST_VERTICES, 2), np.uint8)
    costs = np.array([size * math.log(max(size, 1)) for size in range(SAMPLE + 1)])
    waiting, size = [(0, np.arange(count))], 1
    while waiting:
        index, images = waiting.pop()
        node = nodes[index]
        for image in images:
            counts[index, labels[image]] += 1
        if len(images) - counts[index].max() < LEAST_RIVALS or node[VERTICES] == MOST_VERTICES:
            continue
        sample = images[:: len(images) // SAMPLE + 1]
        if not _choose(node, sample, places, labels, found, regions, costs, tries, label_count, random):
            continue
        yes = np.array(
            [_answer(node, places[image], found[image], links[image], regions) for image in images]
        )
        node[YES] = size
        nodes[size, VERTICES], nodes[size + 1, VERTICES] = max(2, node[VERTICES] + 1), node[VERTICES]
        waiting.append((size, images[yes]))
        waiting.append((size + 1, images[~yes]))
        size += 2
    return nodes[:size].copy(), counts[:size].copy()


@kernel
def leaves(nodes: Array, places: Array, regions: Array) -> Array:
    """The node at which each image ends."""
    ends = np.zeros(len(places), np.int64)
    found, links = (
        np.zeros((MOST_VERTICES, places.shape[2]), np.uint64),
        np.zeros((MOST_VERTICES, 2), np.uint8),
    )
    for image, tags in enumerate(places):
        while nodes[ends[image], YES]:
            node = nodes[ends[image]]
            ends[image] = node[YES] + (not _answer(node, tags, found, links, regions))
    return ends
