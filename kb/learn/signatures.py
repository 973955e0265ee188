"""Signatures: the paper's highly informative mid-level features (§3.4).

A signature identifies a label on its own. It has two or more parts and only frame-free ranges, so
it does not need the glyph to stand alone. Each of a label's signatures is grown on the glyphs that
its earlier ones missed.
"""

import numpy as np

from kb.features.feature_class import FeatureClass
from kb.features.matcher import MemoryEngine
from kb.learn.bindings import FRAME_FREE
from kb.learn.examples import Pool
from kb.learn.narrow import Draft
from kb.learn.propose import Grown
from kb.runtime.compiled import Array
from kb.runtime.parallel import on_all_cores
from kb.runtime.progress import progress
from kb.shape.measure import LENGTH

A_LABEL = 4
FALSE_ALARMS = 0.003
"""The most allowed while growing. It leaves room below the 0.5% at which a class identifies."""
POSITIVES, NEGATIVES = 600, 5400
"""Sample sizes. Such rare false alarms need many negatives to show."""
FIRST_PRICE, LAST_PRICE = 0.4, 30.0
"""What 1% of false alarms costs, in % of hits. It rises bound by bound, so early bounds stay wide."""
PRICE_STEP = 1.8
BOUNDS = ((3, 8), (3, 4, 5))
"""The most bounds after each part, for classes of two parts and of three."""
ENOUGH_ORIGINALS = 10_000
"""With this many, perturbed copies are left out: they would narrow the ranges more than needed."""


def signatures(pool: Pool, label_count: int, tries: int, random: np.random.Generator) -> list[Grown]:
    usable = pool.originals if pool.originals >= ENOUGH_ORIGINALS else len(pool.labels)
    labels = pool.labels[:usable]
    # A broken copy can look like anything, so it would only narrow the ranges.
    is_whole = ~pool.is_broken[:usable]
    missed = is_whole.copy()
    found: list[Grown] = []

    def attempts(job: tuple[int, np.random.Generator]) -> list[Grown]:
        label, own_random = job
        wanted, unwanted = (
            np.flatnonzero(missed & (labels == label)),
            np.flatnonzero(is_whole & (labels != label)),
        )
        grown = [_attempt(pool, label, wanted, unwanted, own_random) for _ in range(tries) if len(wanted)]
        advance(1)
        return list(filter(None, grown))

    with progress("Growing identifying classes", A_LABEL * label_count) as advance:
        for _ in range(A_LABEL):
            by_label = on_all_cores(attempts, enumerate(random.spawn(label_count)))
            for label, candidates in enumerate(by_label):
                if best := _best(pool, candidates, labels == label, is_whole & (labels != label), missed):
                    found.append(best)
    return found


def _best(
    pool: Pool, candidates: list[Grown], is_label: Array, is_other: Array, missed: Array
) -> Grown | None:
    """The candidate that finds most missed glyphs, of those in which every part counts. Updates `missed`."""
    variants: list[FeatureClass] = []
    for each in candidates:
        variants += [
            each.feature,
            *(each.feature.without_part(part) for part in range(len(each.feature.parts))),
        ]
    matrix = MemoryEngine(variants).match(pool.graphs.part(0, len(missed))).dense()
    false_alarms, finds = matrix[is_other].mean(axis=0), matrix[is_label & missed].sum(axis=0)
    best, best_column, column = None, 0, 0
    for each in candidates:
        parts = len(each.feature.parts)
        without_one = false_alarms[column + 1 : column + 1 + parts].min()
        is_sound = false_alarms[column] <= FALSE_ALARMS and without_one >= 3 * max(
            false_alarms[column], FALSE_ALARMS / 2
        )
        if is_sound and finds[column] > (finds[best_column] if best else 0):
            best, best_column = each, column
        column += 1 + parts
    if best:
        missed &= ~(matrix[:, best_column] & is_label)
    return best


def _attempt(
    pool: Pool, label: int, wanted: Array, unwanted: Array, random: np.random.Generator
) -> Grown | None:
    positives, negatives = random.permutation(wanted)[:POSITIVES], random.permutation(unwanted)[:NEGATIVES]
    seed = int(positives[0])
    rows = np.array(pool.graphs.rows(seed))
    if len(rows) < 2:
        return None
    # Long primitives first, by chance: a mid-level feature is most of its glyph.
    lengths = pool.graphs.primitives.exact[rows, LENGTH]
    rows = rows[np.argsort(random.exponential(size=len(rows)) / lengths**2)]

    def weights(price: float) -> Array:
        return np.repeat(
            [0, 1 / len(positives), -price / len(negatives)], [1, len(positives), len(negatives)]
        )

    price = FIRST_PRICE
    draft = Draft(
        pool.graphs.primitives,
        np.concatenate([[seed], positives, negatives]),
        weights(price),
        0.5,
        FRAME_FREE,
    )
    for row, most_bounds in zip(rows.tolist(), BOUNDS[random.integers(len(BOUNDS))], strict=False):
        draft.add_part(row)
        for _ in range(most_bounds):
            draft.add_bound()
            price = min(LAST_PRICE, price * PRICE_STEP)
            draft.weights = weights(price)
    draft.refine()
    draft.add_bound()
    return Grown(draft.feature_class(), label, seed) if draft.gain else None
