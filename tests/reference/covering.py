"""MLEM2, MODLEM's score, EXPLORE and LERS voting, written plainly. A block is the rows of a condition."""

from itertools import combinations, pairwise
from math import isnan, log2


def blocks_of(cells, is_category):
    """Each column's blocks. A number's come in pairs: at most, and above, each cut."""
    found = []
    for column, category in enumerate(is_category):
        known = {row: held[column] for row, held in enumerate(cells) if not isnan(held[column])}
        values = sorted(set(known.values()))
        if category:
            found += [(column, "=", v, {row for row in known if known[row] == v}) for v in values]
        else:
            cuts = [(low + high) / 2 for low, high in pairwise(values)]
            found += [(column, "<=", c, {row for row in known if known[row] <= c}) for c in cuts]
            found += [(column, ">", c, {row for row in known if known[row] > c}) for c in cuts]
    return found


def _rows(conditions):
    return set.intersection(*(condition[3] for condition in conditions))


def mlem2(blocks, concept):
    """The rows that each rule covers."""
    goal, rules = set(concept), []
    while goal:
        chosen, aim = [], set(goal)
        while not chosen or not _rows(chosen) <= concept:
            implied = [b for b in blocks if any(c[:2] == b[:2] and c[3] <= b[3] for c in chosen)]
            options = [b for b in blocks if b not in implied and b[3] & aim]
            if not options:
                break
            chosen.append(max(options, key=lambda b, aim=aim: (len(b[3] & aim), -len(b[3]))))
            aim &= chosen[-1][3]
        else:
            for condition in chosen[::-1]:
                if (rest := [c for c in chosen if c is not condition]) and _rows(rest) <= concept:
                    chosen = rest
            rules.append(_rows(chosen))
            aim = rules[-1]
        goal -= aim
    for rule in list(rules):
        if rule <= set().union(*(other for other in rules if other is not rule)):
            rules = [other for other in rules if other is not rule]
    return rules


def split_entropy(inside, rows, concept):
    def information(part):
        sizes = len(part & concept), len(part - concept)
        return sum(size * log2(len(part) / size) for size in sizes if size)

    return (information(rows & inside) + information(rows - inside)) / len(rows)


def explore(blocks, concept, strength, confidence, length):
    """The rows that each rule covers, over blocks of categories."""
    found = []
    for size in range(1, length + 1):
        for conditions in combinations(blocks, size):
            rows = _rows(conditions)
            right = len(rows & concept)
            satisfactory = right >= strength and right / len(rows) >= confidence
            if satisfactory and not any(all(c in conditions for c in shorter) for shorter in found):
                found.append(conditions)
    return [_rows(conditions) for conditions in found]


def lers_support(rules, n_classes):
    """From each rule's label, strength and whether each of its conditions holds."""
    full = [
        sum(s * len(held) for k, s, held in rules if k == label and all(held)) for label in range(n_classes)
    ]
    return (
        full
        if any(full)
        else [sum(s * sum(held) for k, s, held in rules if k == label) for label in range(n_classes)]
    )
