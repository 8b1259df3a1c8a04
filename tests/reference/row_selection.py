"""Row selectors by plain loops, on a matrix `d` of distances and a list `y` of labels."""

import math

import numpy as np

from tests.reference.heom import nearest, squared_distance, vote


def outvoted(d, y, k):
    return {i for i in range(len(y)) if vote([y[j] for j in nearest(d[i], k, lambda j, i=i: j != i)]) != y[i]}


def without(marked, y):
    return [i for i in range(len(y)) if i not in marked] or list(range(len(y)))


def enn(d, y, k=3):
    return without(outvoted(d, y, k), y)


def all_knn(d, y, most=3):
    return without({i for k in range(1, most + 1) for i in outvoted(d, y, k)}, y)


def adaptive_all_knn(d, y, most=3, whole_round=False):
    marked = set()
    for k in range(1, most + 1):
        new = outvoted(d, y, k)
        endangered = set(y) - {y[i] for i in range(len(y)) if i not in marked | new}
        if not (endangered and whole_round):
            marked |= {i for i in new if y[i] not in endangered}
        if endangered:
            break
    return without(marked, y)


def rng_edit(d, y):
    rows, marked = range(len(y)), set()
    for i in rows:
        joined = {
            j
            for j in rows
            if j != i and not any(max(d[i][z], d[j][z]) < d[i][j] for z in rows if z not in (i, j))
        }
        if vote([y[j] for j in nearest(d[i], len(y), joined.__contains__)]) != y[i]:
            marked.add(i)
    return without(marked, y)


def closest(distances, store):
    return min(store, key=lambda j: (distances[j], j))


def cnn(d, y):
    store, size = {y.index(label) for label in y}, 0
    while size < len(store):
        size = len(store)
        for i in range(len(y)):
            if y[closest(d[i], store)] != y[i]:
                store.add(i)
    return sorted(store)


def fcnn(d, y, seeds):
    store, new = set(), set(seeds)
    while new:
        store |= new
        cells = {}
        for i in set(range(len(y))) - store:
            if y[prototype := closest(d[i], store)] != y[i]:
                cells.setdefault(prototype, []).append(i)
        new = {closest(d[prototype], enemies) for prototype, enemies in cells.items()}
    return sorted(store)


def mcs(d, y):
    rows = range(len(y))
    store = set(rows)
    while True:
        reach = [min((d[i][j] for j in store if y[j] != y[i]), default=math.inf) for i in rows]
        candidates = [z for z in rows if not any(y[i] != y[z] and d[i][z] < reach[i] for i in rows)]
        ballots = [{z for z in candidates if z == i or d[i][z] < reach[i]} for i in rows]
        assert all(ballots)
        chosen = set()
        while ballots:
            winner = max(rows, key=lambda z, ballots=ballots: sum(z in ballot for ballot in ballots))
            chosen.add(winner)
            ballots = [ballot for ballot in ballots if winner not in ballot]
        if len(chosen) >= len(store):
            return sorted(store)
        store = chosen


def nearest_others(d):
    least = [min(row[:i] + row[i + 1 :], default=None) for i, row in enumerate(d)]
    return [{j for j, gap in enumerate(row) if j != i and gap == least[i]} for i, row in enumerate(d)]


def cse(d, y):
    rows, successors = set(range(len(y))), nearest_others(d)
    kept = {i for i in rows if {y[j] for j in successors[i]} != {y[i]}}
    discarded = set()

    def priority(i):
        waiting = sum(i in successors[j] for j in rows - kept - discarded)
        surviving = math.inf if successors[i] & kept else len(successors[i] - discarded)
        relying = sum(i in successors[j] and not successors[j] & kept for j in discarded)
        return waiting, -surviving, -relying, i

    while undecided := rows - kept - discarded:
        discarded.add(min(undecided, key=priority))
        kept |= {i for i in rows - discarded if successors[i] <= discarded}
        for i in discarded:
            if len(last := successors[i] - discarded) == 1:
                kept |= last
    return sorted(kept)


def central_rows(cells, y, is_category, spans):
    """The row nearest to each class's centroid, by label."""
    centres = {}
    for label in set(y):
        rows, centroid = [i for i in range(len(y)) if y[i] == label], []
        for column, categorical in enumerate(is_category):
            known = [cells[i][column] for i in rows if not math.isnan(cells[i][column])] or [math.nan]
            centroid.append(max(sorted(known), key=known.count) if categorical else np.mean(known))
        centres[label] = closest([squared_distance(centroid, row, is_category, spans) for row in cells], rows)
    return centres
