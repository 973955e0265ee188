"""The intersection kernel, the sum of min(a, b), evaluated directly and by Maji, Berg and Malik's tables.

Histograms are held as bytes. A table with an entry for each of the 256 levels is then exact, where
real values would need a search among the support vectors, or an approximation.
"""

import numpy as np

from kb.runtime.compiled import Array, kernel

LEVELS = 256
BLOCK = 64
"""Rows that stay in the processor's cache while all the others pass by."""


@kernel
def intersections(first: Array, second: Array) -> Array:
    """The kernel between each row of one uint8 array and each row of another."""
    result = np.empty((len(first), len(second)), np.float64)
    for start in range(0, len(first), BLOCK):
        for column in range(len(second)):
            other = second[column]
            for row in range(start, min(start + BLOCK, len(first))):
                own, total = first[row], np.int32(0)
                for index in range(len(own)):
                    total = np.int32(total + min(own[index], other[index]))
                result[row, column] = total
    return result


def lookup_tables(support: Array, weights: Array) -> Array:
    """[dimension, level, label]: the sum over support vectors of weight * min(level, the vector's value)."""
    tables = np.zeros((support.shape[1], LEVELS, weights.shape[1]))
    _add_at_levels(np.ascontiguousarray(support.T), weights, tables)
    # Going up one level adds the weight of every vector that is at least that high.
    at_least = tables[:, :0:-1].cumsum(axis=1)[:, ::-1]
    tables[:, 0], tables[:, 1:] = 0, at_least.cumsum(axis=1)
    return tables


@kernel
def _add_at_levels(columns: Array, weights: Array, tables: Array) -> None:
    for dimension, column in enumerate(columns):
        for vector, level in enumerate(column):
            for label in range(weights.shape[1]):
                tables[dimension, level, label] += weights[vector, label]


@kernel
def looked_up(tables: Array, rows: Array) -> Array:
    """`intersections(rows, support) @ weights`, at one look-up a dimension however many vectors there are."""
    scores = np.zeros((len(rows), tables.shape[2]))
    for start in range(0, len(tables), BLOCK):
        for row in range(len(rows)):
            for dimension in range(start, min(start + BLOCK, len(tables))):
                level = rows[row, dimension]
                if level:
                    for label in range(tables.shape[2]):
                        scores[row, label] += tables[dimension, level, label]
    return scores
