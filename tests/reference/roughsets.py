"""Rough sets, similarity and IRBASIR's covering by plain loops. Cells are floats, with NaN for missing."""

import math
from collections import Counter
from itertools import combinations


def certain_rows(codes, labels, columns):
    """The positive region."""
    keys = [tuple(row[column] for column in columns) for row in codes]
    classes = {}
    for key, label in zip(keys, labels, strict=True):
        classes.setdefault(key, set()).add(label)
    return [row for row, key in enumerate(keys) if len(classes[key]) == 1]


def all_reducts(codes, labels, slack=0):
    everything = range(len(codes[0]))
    enough, found = len(certain_rows(codes, labels, everything)) - slack, []
    for size in range(len(everything) + 1):
        for columns in combinations(everything, size):
            is_new = not any(reduct <= set(columns) for reduct in found)
            if is_new and len(certain_rows(codes, labels, columns)) >= enough:
                found.append(set(columns))
    return found


def entropy(labels):
    return -sum(count / len(labels) * math.log2(count / len(labels)) for count in Counter(labels).values())


def mdl_cuts(values, labels):
    rows = sorted((value, label) for value, label in zip(values, labels, strict=True) if value == value)
    values, labels, n = [row[0] for row in rows], [row[1] for row in rows], len(rows)
    sizes = [size for size in range(1, n) if values[size - 1] < values[size]]
    if not sizes:
        return []
    remaining = {s: (s * entropy(labels[:s]) + (n - s) * entropy(labels[s:])) / n for s in sizes}
    size = min(sizes, key=lambda s: round(remaining[s], 10))
    whole, below, above = (len(set(part)) * entropy(part) for part in (labels, labels[:size], labels[size:]))
    delta = math.log2(3 ** len(set(labels)) - 2) - whole + below + above
    if entropy(labels) - remaining[size] <= max(0, (math.log2(n - 1) + delta) / n):
        return []
    middle = (values[size - 1] + values[size]) / 2
    return [*mdl_cuts(values[:size], labels[:size]), middle, *mdl_cuts(values[size:], labels[size:])]


def similarity(a, b, weights, is_category, spans):
    alike = compared = 0.0
    for x, y, weight, category, span in zip(a, b, weights, is_category, spans, strict=True):
        if not (math.isnan(x) or math.isnan(y)):
            alike += weight * (float(x == y) if category else max(0.0, 1 - abs(x - y) / span))
            compared += weight
    return alike / compared if compared else 0.0


def neighbourhoods(cells, threshold, *measure):
    return [
        [j for j, b in enumerate(cells) if i == j or similarity(a, b, *measure) >= threshold - 1e-12]
        for i, a in enumerate(cells)
    ]


def quality_of_similarity(labels, similar):
    agreements = [
        sum(labels[j] == label for j in rows) / (len(rows) / 2 + labels.count(label) / 2)
        for label, rows in zip(labels, similar, strict=True)
    ]
    return sum(agreements) / len(labels)


def typical(cells, is_category):
    """The mean, or the category that first reaches the highest count."""
    known = [cell for cell in cells if not math.isnan(cell)]
    if not known:
        return math.nan
    if not is_category:
        return sum(known) / len(known)
    return known[max(range(len(known)), key=lambda at: known[: at + 1].count(known[at]))]


def cover(cells, labels, similar, is_category):
    """Each rule's prototype and label."""
    used, rules = set(), []
    for seed, rows in enumerate(similar):
        if seed not in used:
            votes = Counter(labels[row] for row in rows)
            label = max(votes, key=lambda k: (votes[k], k == labels[seed], -k))
            members = [row for row in rows if labels[row] == label]
            used |= {seed, *members}
            columns = zip(*(cells[row] for row in members), strict=True)
            rules.append((list(map(typical, columns, is_category)), label))
    return rules
