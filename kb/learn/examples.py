"""The examples of a training run: distinct, in a fixed order, split, and with their perturbed copies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kb.learn.perturb import perturbed
from kb.runtime.compiled import Array
from kb.runtime.errors import KbError
from kb.runtime.parallel import spans
from kb.runtime.progress import log, progress
from kb.shape.describe import canvases, describe
from kb.shape.graphs import Graphs
from kb.shape.settings import ShapeSettings

FEWEST_TO_SPLIT = 10
"""A label with fewer examples keeps them all for growing, and is validated on perturbed copies."""
COPIES_A_LABEL = 20
"""Perturbed validation glyphs for such a label."""


def distinct(digests: Sequence[str], labels: Sequence[str]) -> list[int]:
    """One index for each image, sorted by content. An image with two different labels is left out."""
    found: dict[str, list[int]] = {}
    for index, digest in enumerate(digests):
        found.setdefault(digest, []).append(index)
    agreed = [
        found[digest][0] for digest in sorted(found) if len({labels[index] for index in found[digest]}) == 1
    ]
    if len(agreed) < len(found):
        log.warning("Left out %d images that are stored under more than one label", len(found) - len(agreed))
    return agreed


def encode_labels(labels: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """The sorted names, and each label's position among them."""
    names = tuple(sorted(set(labels)))
    if len(names) < 2:
        found = f"only the label {names[0]!r}" if names else "no labelled glyphs"
        raise KbError(f"training needs glyphs of two or more labels, and found {found}")
    positions = {name: position for position, name in enumerate(names)}
    return names, np.array([positions[label] for label in labels])


def hold_out(labels: Array, random: np.random.Generator, most: int, one_in: int) -> Array:
    """A mask of the validation glyphs: a share of each label, up to about `most` in all."""
    held = np.zeros(len(labels), bool)
    cap = max(2, most // (labels.max() + 1))
    for label in range(labels.max() + 1):
        members = random.permutation(np.flatnonzero(labels == label))
        if len(members) >= FEWEST_TO_SPLIT:
            held[members[: min(len(members) // one_in, cap)]] = True
    return held


@dataclass(frozen=True)
class Pool:
    """Examples followed by perturbed copies of them."""

    graphs: Graphs
    labels: Array
    sources: Array
    """For each glyph, the example that it is or was copied from."""
    originals: int
    is_broken: Array
    """Which copies have had gaps cut in them."""

    def typical(self, most: int, random: np.random.Generator) -> Array:
        """Some of its glyphs: the examples first, and then copies, but no broken one."""
        copies = self.originals + np.flatnonzero(~self.is_broken[self.originals :])
        return np.sort(np.append(random.permutation(self.originals), random.permutation(copies))[:most])


def pool(
    crops: Sequence[Array],
    labels: Array,
    chosen: Array,
    copies: int,
    shape: ShapeSettings,
    random: np.random.Generator,
) -> Pool:
    """The chosen examples and about `copies` copies, shared equally among labels and then among examples."""
    present = np.unique(labels[chosen])
    by_label = [random.permutation(np.flatnonzero(labels[chosen] == label)) for label in present]
    copied = np.concatenate([np.resize(members, copies // len(present)) for members in by_label] or [chosen])
    own_crops = [crops[index] for index in chosen]
    drawn, _ = canvases(own_crops, shape)
    batches = [(describe(own_crops, shape), np.zeros(len(chosen), bool))]
    with progress("Making perturbed copies", len(copied)) as advance:
        for start, stop in spans(len(copied), 8192):
            batches.append(perturbed(drawn, copied[start:stop], shape, random))
            advance(stop - start)
    sources = np.concatenate([chosen, chosen[copied]])
    graphs, is_broken = zip(*batches, strict=True)
    return Pool(Graphs.joined(graphs), labels[sources], sources, len(chosen), np.concatenate(is_broken))
