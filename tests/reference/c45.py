"""C4.5 as J48 runs it, written plainly. A case is (cells, label, weight), and a missing cell is NaN."""

from dataclasses import dataclass, field
from itertools import pairwise
from math import isnan, log2, sqrt

TINY, CONFIDENCE, Z = 1e-6, 0.25, 0.6744897501960817


@dataclass
class Node:
    cases: list
    column: int = 0
    threshold: float | None = None
    children: list = field(default_factory=list)


def weight(cases):
    return sum(w for _, _, w in cases)


def tally(cases):
    return {label: weight(c for c in cases if c[1] == label) for label in {c[1] for c in cases}}


def errors(cases):
    return weight(cases) - max(tally(cases).values(), default=0)


def information(parts):
    parts = [part for part in parts if part >= TINY]
    return sum(part * log2(sum(parts) / part) for part in parts)


def branches(cases, column, threshold, width):
    known = [case for case in cases if not isnan(case[0][column])]
    way = int if threshold is None else lambda cell: int(cell > threshold)
    return [[case for case in known if way(case[0][column]) == branch] for branch in range(width)]


def distribute(cases, column, threshold, width):
    parts = branches(cases, column, threshold, width)
    known = sum(map(weight, parts))
    shares = [weight(part) / known if known else 1 / width for part in parts]
    lacking = [case for case in cases if isnan(case[0][column])]
    return [
        part + [(cells, label, w * share) for cells, label, w in lacking if share > TINY]
        for part, share in zip(parts, shares, strict=True)
    ]


def best_test(cases, column, width, n_classes):
    """Gain, gain ratio and midpoint, or None. A width of 0 marks a number."""
    total, known = weight(cases), [case for case in cases if not isnan(case[0][column])]

    def gain_of(parts):
        after = sum(information(tally(part).values()) for part in parts)
        return (information(tally(known).values()) - after) / total

    if width:
        parts, midpoint = branches(cases, column, None, width), None
        if sum(weight(part) >= 2 - TINY for part in parts) < 2:
            return None
        gain = gain_of(parts)
    else:
        least, gain, n_cuts = min(max(0.1 * weight(known) / n_classes, 2), 25), 0, 0
        for low, high in pairwise(sorted({case[0][column] for case in known})):
            sides = branches(cases, column, low, 2)
            if min(map(weight, sides)) >= least - TINY:
                n_cuts += 1
                if gain_of(sides) > gain + TINY:
                    gain, parts, midpoint = gain_of(sides), sides, (low + high) / 2
        if not n_cuts or (gain := gain - log2(n_cuts) / total) <= TINY:
            return None
    return gain, gain * total / information([*map(weight, parts), total - weight(known)]), midpoint


def grow(cases, everything, widths, n_classes):
    node = Node(cases)
    if weight(cases) < 4 - TINY or errors(cases) < TINY:
        return node
    tests = {c: test for c, width in enumerate(widths) if (test := best_test(cases, c, width, n_classes))}
    best = 0
    for column, (gain, ratio, midpoint) in tests.items():
        if gain >= sum(test[0] for test in tests.values()) / len(tests) - 1e-3 and ratio > best + TINY:
            best, node.column, node.threshold = ratio, column, midpoint
    if best:
        if node.threshold is not None:
            cells = (case[0][node.column] for case in everything)
            node.threshold = max(cell for cell in cells if cell <= node.threshold + TINY)
        parts = distribute(cases, node.column, node.threshold, widths[node.column] or 2)
        node.children = [grow(part, everything, widths, n_classes) for part in parts]
    return node


def leaves(node):
    return [leaf for child in node.children for leaf in leaves(child)] if node.children else [node]


def collapse(node):
    if sum(errors(leaf.cases) for leaf in leaves(node)) >= errors(node.cases) - 1e-3:
        node.children = []
    for child in node.children:
        collapse(child)


def added_errors(n, e):
    if e < 1:
        base = n * (1 - CONFIDENCE ** (1 / n))
        return base + e * (added_errors(n, 1) - base)
    if e + 0.5 >= n:
        return max(n - e, 0)
    f = (e + 0.5) / n
    return n * (f + Z**2 / (2 * n) + Z * sqrt(f / n - f * f / n + Z**2 / (4 * n * n))) / (1 + Z**2 / n) - e


def cost(node, cases):
    if node.children:
        parts = distribute(cases, node.column, node.threshold, len(node.children))
        return sum(map(cost, node.children, parts))
    return errors(cases) + added_errors(weight(cases), errors(cases)) if weight(cases) > TINY else 0


def prune(node, cases):
    node.cases = cases
    if not node.children:
        return
    parts = distribute(cases, node.column, node.threshold, len(node.children))
    for child, part in zip(node.children, parts, strict=True):
        prune(child, part)
    heaviest = [c for c in node.children if weight(c.cases) >= max(map(weight, parts)) - TINY][-1]
    as_leaf, as_tree, raised = cost(Node([]), cases), cost(node, cases), cost(heaviest, cases)
    if as_leaf <= min(as_tree, raised) + 0.1 + TINY:
        node.children = []
    elif raised <= as_tree + 0.1 + TINY:
        node.column, node.threshold, node.children = heaviest.column, heaviest.threshold, heaviest.children
        prune(node, cases)


def fit(cells, labels, widths):
    cases = [(row, label, 1.0) for row, label in zip(cells, labels, strict=True)]
    root = grow(cases, cases, widths, len(set(labels)))
    collapse(root)
    prune(root, cases)
    return root


def probability(node, cells, label):
    if node.children and isnan(cells[node.column]):
        filled = [child for child in node.children if child.cases]
        return sum(weight(c.cases) * probability(c, cells, label) for c in filled) / weight(node.cases)
    if node.children and (node.threshold is not None or cells[node.column] >= 0):
        cell = cells[node.column]
        child = node.children[int(cell if node.threshold is None else cell > node.threshold)]
        if child.cases:
            return probability(child, cells, label)
    return tally(node.cases).get(label, 0) / weight(node.cases)
