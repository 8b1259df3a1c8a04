"""Leave-one-out accuracy and Dasarathy's backward search, by plain loops."""

import math

from tests.reference.heom import distance_matrix
from tests.reference.row_selection import closest, mcs, rng_edit


def projected_distances(cells, is_category, spans, columns):
    weights = [float(column in columns) for column in range(len(spans))]
    return distance_matrix(cells, cells, is_category, spans, weights)


def n_correct(d, y, rows):
    return sum(y[closest(d[i], others)] == y[i] for i in range(len(y)) if (others := set(rows) - {i}))


def backward_search(cells, y, is_category, spans):
    def judge(columns):
        d = projected_distances(cells, is_category, spans, columns)
        edited = rng_edit(d, y)
        rows = [edited[i] for i in mcs([[d[i][j] for j in edited] for i in edited], [y[i] for i in edited])]
        return round(math.hypot(n_correct(d, y, rows) / len(y), 1 - len(rows) / len(y)), 12), rows, columns

    best = judge(list(range(len(spans))))
    while len(best[2]) > 1:
        challenger = max((judge([c for c in best[2] if c != out]) for out in best[2]), key=lambda s: s[0])
        if challenger[0] <= best[0]:
            break
        best = challenger
    return best[1:]
