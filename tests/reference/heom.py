"""HEOM and nearest neighbours by plain loops. Cells are floats, with NaN for missing."""

import math


def squared_distance(a, b, is_category, spans, weights=None):
    total = 0.0
    for column, (x, y) in enumerate(zip(a, b, strict=True)):
        if math.isnan(x) or math.isnan(y):
            term = 1.0
        elif is_category[column]:
            term = float(x != y)
        else:
            gap = (x - y) / spans[column]
            term = gap * gap
        total += term if weights is None else weights[column] * term
    return total


def distance_matrix(left, right, is_category, spans, weights=None):
    """Squared distances, as a list of lists."""
    right = [list(row) for row in right]
    return [[squared_distance(a, b, is_category, spans, weights) for b in right] for a in map(list, left)]


def nearest(distances, k, allowed=lambda row: True):
    """The k nearest positions in one row of a distance matrix, the lower first on ties."""
    return sorted(filter(allowed, range(len(distances))), key=lambda row: (distances[row], row))[:k]


def vote(labels):
    """The commonest label of a list sorted by distance, the nearest on ties."""
    return max(labels, key=labels.count)
