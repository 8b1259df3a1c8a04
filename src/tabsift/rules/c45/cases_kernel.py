"""Weighted cases, their way down a tree's branches, and the errors expected of them there."""

import math
from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.jit import kernel

#: Weights and scores this close are equal, as in J48.
SLACK = 1e-6


class Nodes(NamedTuple):
    """A tree in the making. The root is node 0.

    Attributes
    ----------
    columns, thresholds
        What a node tests. The threshold is NaN for a category, whose code is its branch.
    firsts, widths
        Its children, which are consecutive. A leaf has a width of 0.
    """

    columns: Ints
    thresholds: Floats
    firsts: Ints
    widths: Ints


class Fork(NamedTuple):
    """Cases sorted by branch, those that lack the cell last, and each branch's share of the known weight."""

    order: Ints
    starts: Ints
    shares: Floats


@kernel
def fork(cells: Floats, threshold: float, width: int, rows: Ints, weights: Floats) -> Fork:
    """Test the cases at `rows` on one column's `cells`."""
    ways, starts, shares = np.empty(len(rows), np.intp), np.zeros(width + 3, np.intp), np.zeros(width + 1)
    for case in range(len(rows)):
        cell = cells[rows[case]]
        way = width if cell != cell else int(cell) if threshold != threshold else int(cell > threshold)
        ways[case] = way
        starts[way + 2] += 1
        shares[way] += weights[case]
    known = 0.0
    for way in range(width):
        known += shares[way]
        starts[way + 3] += starts[way + 2]
    for way in range(width):
        shares[way] = shares[way] / known if known > SLACK else 1 / width
    order = np.empty(len(rows), np.intp)
    for case in range(len(rows)):
        order[starts[ways[case] + 1]] = case
        starts[ways[case] + 1] += 1
    return Fork(order, starts, shares)


@kernel
def follow(forked: Fork, way: int, rows: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    """The positions, rows and weights of one branch's cases, with its share of those that lack the cell."""
    order, starts, shares = forked
    own, lacking = starts[way + 1] - starts[way], starts[len(shares) - 1]
    size = own + (len(order) - lacking if shares[way] > SLACK else 0)
    positions, new_rows, new_weights = np.empty(size, np.intp), np.empty(size, np.intp), np.empty(size)
    for at in range(size):
        case = order[starts[way] + at if at < own else lacking + at - own]
        positions[at], new_rows[at] = case, rows[case]
        new_weights[at] = weights[case] if at < own else weights[case] * shares[way]
    return positions, new_rows, new_weights


@kernel
def added_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors, less those seen. `z` is the normal deviate."""
    at_least_one = max(errors, 1.0)
    if at_least_one + 0.5 >= weight:
        added = max(weight - at_least_one, 0.0)
    else:
        rate = (at_least_one + 0.5) / weight
        spread = math.sqrt(rate / weight - rate * rate / weight + z * z / (4 * weight * weight))
        added = weight * (rate + z * z / (2 * weight) + z * spread) / (1 + z * z / weight) - at_least_one
    if errors >= 1:
        return added
    at_none = weight * (1 - confidence ** (1 / weight))
    return at_none + errors * (added - at_none)


@kernel
def leaf_cost(
    labels: Ints, rows: Ints, weights: Floats, counts: Floats, confidence: float, z: float
) -> float:
    """The errors expected of a leaf that holds these cases. Its weight by class goes into `counts`."""
    for label in range(len(counts)):
        counts[label] = 0.0
    weight = most = 0.0
    for case in range(len(rows)):
        counts[labels[rows[case]]] += weights[case]
    for count in counts:
        weight += count
        most = max(most, count)
    return weight - most + added_errors(weight, weight - most, confidence, z) if weight > SLACK else 0.0


@kernel
def subtree_cost(
    nodes: Nodes,
    top: int,
    by_column: Floats,
    labels: Ints,
    rows: Ints,
    weights: Floats,
    counts: Floats,
    confidence: float,
    z: float,
    ceiling: float,
) -> float:
    """The errors expected if the inner node `top` received these cases, or any figure above `ceiling`."""
    cost, waiting = 0.0, [(top, rows, weights)]
    while len(waiting) > 0 and cost <= ceiling:
        node, rows, weights = waiting.pop()
        forked = fork(
            by_column[nodes.columns[node]], nodes.thresholds[node], nodes.widths[node], rows, weights
        )
        for way in range(nodes.widths[node]):
            _, own_rows, own_weights = follow(forked, way, rows, weights)
            child = nodes.firsts[node] + way
            if nodes.widths[child] == 0:
                cost += leaf_cost(labels, own_rows, own_weights, counts, confidence, z)
            else:
                waiting.append((child, own_rows, own_weights))
    return cost
