"""The loops of the booster. A tree's nodes are numbered as they are made, so children follow their parent."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import kernel

Codes: TypeAlias = NDArray[np.uint8]


@kernel
def grow_tree(
    codes: Codes,
    sums: Floats,
    rows: Ints,
    features: Ints,
    n_codes: Ints,
    is_category: Mask,
    penalty: float,
    fewest_rows: int,
    histograms: Floats,
    work: Floats,
    order: Ints,
    spans: Ints,
    gains: Floats,
    feature: Ints,
    left: Ints,
    goes_right: Mask,
) -> int:
    """Split the leaf that gains most until `feature` is full. Returns the number of nodes.

    `sums` holds each row's gradients, then its curvature. Of two children, only the smaller is counted:
    the other's histogram is what remains of their parent's. `spans` holds each node's start and end in
    `rows`, and its place in `histograms`.
    """
    width = sums.shape[1]
    spans[0, 0], spans[0, 1], spans[0, 2] = 0, len(rows), 0
    n_nodes, newest, smaller, larger = 1, 0, 0, -1
    while True:
        counted = histograms[spans[smaller, 2]]
        for place in range(len(features)):
            for code in range(n_codes[features[place]]):
                for k in range(width + 1):
                    counted[place, code, k] = 0.0
        for position in range(spans[smaller, 0], spans[smaller, 1]):
            row = rows[position]
            if width == 2:
                gradient, curvature = sums[row, 0], sums[row, 1]
                for place in range(len(features)):
                    cell = codes[row, features[place]]
                    counted[place, cell, 0] += gradient
                    counted[place, cell, 1] += curvature
                    counted[place, cell, 2] += 1.0
            else:
                for place in range(len(features)):
                    cell = codes[row, features[place]]
                    for k in range(width):
                        counted[place, cell, k] += sums[row, k]
                    counted[place, cell, width] += 1.0
        if larger >= 0:
            rest = histograms[spans[larger, 2]]
            for place in range(len(features)):
                for code in range(n_codes[features[place]]):
                    for k in range(width + 1):
                        rest[place, code, k] -= counted[place, code, k]

        for node in range(newest, n_nodes):
            left[node], gains[node] = 0, 0.0
            if spans[node, 1] - spans[node, 0] >= 2 * fewest_rows:
                gains[node], feature[node] = _best_split(
                    histograms[spans[node, 2]],
                    features,
                    n_codes,
                    is_category,
                    penalty,
                    fewest_rows,
                    work,
                    order,
                    goes_right[node],
                )
        best = 0
        for node in range(n_nodes):
            if gains[node] > gains[best]:
                best = node
        if gains[best] <= 0.0 or n_nodes + 2 > len(feature):
            return n_nodes

        start, end = spans[best, 0], spans[best, 1]
        middle = start
        for position in range(start, end):
            row = rows[position]
            rows[position], rows[middle] = rows[middle], row
            middle += not goes_right[best, codes[row, feature[best]]]
        newest, left[best], gains[best] = n_nodes, n_nodes, 0.0
        spans[newest, 0], spans[newest, 1] = start, middle
        spans[newest + 1, 0], spans[newest + 1, 1] = middle, end
        smaller = newest + (middle - start > end - middle)
        larger = 2 * newest + 1 - smaller
        spans[larger, 2], spans[smaller, 2] = spans[best, 2], (newest + 1) // 2
        n_nodes += 2


@kernel
def _best_split(
    histogram: Floats,
    features: Ints,
    n_codes: Ints,
    is_category: Mask,
    penalty: float,
    fewest_rows: int,
    work: Floats,
    order: Ints,
    goes_right: Mask,
) -> tuple[float, int]:
    """The gain and the feature of a node's best split. Categories are cut in the order of their gradients."""
    count = histogram.shape[2] - 1
    curvature = count - 1
    total, below, keys = work[0], work[1], work[2]
    for k in range(count + 1):
        total[k] = 0.0
        for code in range(n_codes[features[0]]):
            total[k] += histogram[0, code, k]
    unsplit = 0.0
    for k in range(curvature):
        unsplit += total[k] * total[k] / (total[curvature] + penalty)

    best_gain, best_feature = 0.0, 0
    for place in range(len(features)):
        feature, n_present = features[place], 0
        for code in range(n_codes[feature]):
            if histogram[place, code, count] > 0.0:
                slot = n_present
                if is_category[feature]:
                    keys[code] = histogram[place, code, 0] / (histogram[place, code, curvature] + penalty)
                    while slot > 0 and keys[order[slot - 1]] > keys[code]:
                        order[slot] = order[slot - 1]
                        slot -= 1
                order[slot] = code
                n_present += 1
        for k in range(count + 1):
            below[k] = 0.0
        cut = -1
        for slot in range(n_present - 1):
            low, high = 0.0, 0.0
            for k in range(count + 1):
                below[k] += histogram[place, order[slot], k]
            for k in range(curvature):
                low += below[k] * below[k]
                high += (total[k] - below[k]) * (total[k] - below[k])
            gain = low / (below[curvature] + penalty) - unsplit
            gain += high / (total[curvature] - below[curvature] + penalty)
            if gain > best_gain and fewest_rows <= below[count] <= total[count] - fewest_rows:
                best_gain, best_feature, cut = gain, feature, slot
        if cut >= 0:
            # A category that the node has not met goes with those whose gradient is nil, as its own would be.
            border = (order[cut] + order[cut + 1]) // 2
            for code in range(len(goes_right)):
                goes_right[code] = keys[order[cut]] < 0.0 if is_category[feature] else code > border
            for slot in range(n_present):
                goes_right[order[slot]] = slot > cut
    return best_gain, best_feature


@kernel
def find_leaves(
    codes: Codes, feature: Ints, left: Ints, goes_right: Mask, rows: Ints, spans: Ints, leaves: Ints
) -> None:
    """Part the rows node by node, as many at once as `rows` holds, which is quicker than a walk for each.

    Unsigned positions spare Numba's test for negative ones.
    """
    for first in range(0, len(codes), len(rows)):
        spans[0, 0], spans[0, 1] = 0, len(rows) if first + len(rows) < len(codes) else len(codes) - first
        for position in range(spans[0, 1]):
            rows[position] = first + position
        node, n_nodes = 0, 1
        while node < n_nodes:
            start, end, child = spans[node, 0], spans[node, 1], left[node]
            if child == 0:
                for position in range(start, end):
                    leaves[np.uint64(rows[np.uint64(position)])] = node
            else:
                column, sides, middle = np.uint64(feature[node]), goes_right[node], start
                for position in range(start, end):
                    row = rows[np.uint64(position)]
                    rows[np.uint64(position)], rows[np.uint64(middle)] = rows[np.uint64(middle)], row
                    middle += not sides[codes[np.uint64(row), column]]
                spans[child, 0], spans[child, 1] = start, middle
                spans[child + 1, 0], spans[child + 1, 1] = middle, end
                n_nodes = child + 2 if child + 2 > n_nodes else n_nodes
            node += 1


@kernel
def sum_by_node(leaves: Ints, in_bag: Mask, slopes: Floats, curves: Floats, left: Ints, sums: Floats) -> None:
    """Add up gradients and curvatures by node: out of the bag in ``sums[0]``, and in it in ``sums[1]``."""
    for row in range(len(leaves)):
        side = 1 * in_bag[row]
        for k in range(slopes.shape[1]):
            sums[side, 0, leaves[row], k] += slopes[row, k]
            sums[side, 1, leaves[row], k] += curves[row, k]
    for node in range(len(left) - 1, -1, -1):
        child = left[node]
        if child > 0:
            for side in range(2):
                for kind in range(2):
                    for k in range(slopes.shape[1]):
                        sums[side, kind, node, k] = (
                            sums[side, kind, child, k] + sums[side, kind, child + 1, k]
                        )


@kernel
def add_without_unit(
    leaves: Ints,
    units: Ints,
    by_unit: Ints,
    slopes: Floats,
    curves: Floats,
    leaf_slopes: Floats,
    leaf_curves: Floats,
    own: Floats,
    rate: float,
    scores: Floats,
) -> None:
    """Add to each row's score the value that its leaf has from other units' rows. `own` starts as zeros."""
    start = 0
    while start < len(by_unit):
        end = start
        while end < len(by_unit) and units[by_unit[end]] == units[by_unit[start]]:
            row = by_unit[end]
            for k in range(slopes.shape[1]):
                own[0, leaves[row], k] += slopes[row, k]
                own[1, leaves[row], k] += curves[row, k]
            end += 1
        for position in range(start, end):
            row, leaf = by_unit[position], leaves[by_unit[position]]
            for k in range(slopes.shape[1]):
                slope, curve = leaf_slopes[leaf, k] - own[0, leaf, k], leaf_curves[leaf, k] - own[1, leaf, k]
                scores[row, k] += rate * slope / curve
        for position in range(start, end):
            for k in range(slopes.shape[1]):
                own[0, leaves[by_unit[position]], k] = own[1, leaves[by_unit[position]], k] = 0.0
        start = end
