"""Typical testors from their definition: all pairs of rows, and all sets of columns."""

import math
from itertools import combinations


def difference_matrix(cells, labels):
    """The columns in which each pair of differently labelled rows differs, without the empty sets."""
    pairs = combinations(zip(map(list, cells), labels, strict=True), 2)
    return {_differing(a, b) for (a, first), (b, second) in pairs if first != second} - {frozenset()}


def _differing(a, b):
    return frozenset(
        column
        for column, (x, y) in enumerate(zip(a, b, strict=True))
        if x != y and not (math.isnan(x) and math.isnan(y))
    )


def is_typical(columns, matrix):
    def is_testor(chosen):
        return all(row & chosen for row in matrix)

    return is_testor(set(columns)) and not any(is_testor(set(columns) - {column}) for column in columns)


def typical_testors(cells, labels):
    matrix, columns = difference_matrix(cells, labels), range(len(cells[0]))
    subsets = (subset for size in columns for subset in combinations(columns, size + 1))
    return {subset for subset in subsets if is_typical(subset, matrix)}
