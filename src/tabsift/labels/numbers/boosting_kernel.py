"""Grow and ask regression trees on byte codes, which are columns by rows.

A tree is complete and stored as a heap: node 1 is the root, and a row at node i goes on to 2i, or to 2i + 1
if its code is above the node's cut. A node that is not split has the highest cut.
"""

from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.jit import kernel

UNSPLIT = 255
#: A leaf is shrunk towards zero as if it held so many more rows with no residual.
SHRINKAGE = 3.0


class Trees(NamedTuple):
    """Trees by nodes. `values` has an entry for each node of the level below the last cuts."""

    columns: Ints
    cuts: Ints
    values: Floats


@kernel
def split_level(
    codes: Ints,
    n_codes: Ints,
    tried: Ints,
    sums: Floats,
    nodes: Ints,
    first: int,
    least_leaf: float,
    histogram: Floats,
    columns: Ints,
    cuts: Ints,
    gains: Floats,
) -> None:
    """Give each node from `first` to twice that its best cut among the `tried` columns, and move its rows on.

    `sums` holds each row's weighted residual and weight. `histogram` is zeroed scratch, nodes by codes by 2.
    """
    for column in tried:
        line = codes[column]
        for row in range(len(nodes)):
            place, slot = np.uint64(nodes[row] - first), line[row]
            histogram[place, slot, 0] += sums[row, 0]
            histogram[place, slot, 1] += sums[row, 1]
        for node in range(first):
            total = weight = left = left_weight = 0.0
            for code in range(n_codes[column]):
                total += histogram[node, code, 0]
                weight += histogram[node, code, 1]
            unsplit = total * total / (weight + SHRINKAGE)
            for code in range(n_codes[column] if weight > 0 else 0):
                if histogram[node, code, 1] == 0:
                    continue
                left += histogram[node, code, 0]
                left_weight += histogram[node, code, 1]
                histogram[node, code, 0] = histogram[node, code, 1] = 0
                right, right_weight = total - left, weight - left_weight
                if left_weight >= least_leaf and right_weight >= least_leaf:
                    gain = left * left / (left_weight + SHRINKAGE) - unsplit
                    gain += right * right / (right_weight + SHRINKAGE)
                    if gain > gains[first + node]:
                        gains[first + node], columns[first + node], cuts[first + node] = gain, column, code
    for row in range(len(nodes)):
        node = nodes[row]
        nodes[row] = 2 * node + (codes[columns[node], row] > cuts[node])


@kernel
def add_trees(codes: Ints, columns: Ints, cuts: Ints, values: Floats, predictions: Floats) -> None:
    """Add each row's leaf of every tree. Rows walk in blocks, so that their memory reads overlap."""
    n_leaves, nodes = values.shape[1], np.empty(256, np.uint8)
    for start in range(0, len(predictions), 256):
        size = min(256, len(predictions) - start)
        for tree in range(len(values)):
            column_of, cut_of = columns[tree], cuts[tree]
            for row in range(size):
                nodes[row] = 1
            width = 1
            while width < n_leaves:
                for row in range(size):
                    node = nodes[row]
                    nodes[row] = 2 * node + (codes[column_of[node], np.uint64(start + row)] > cut_of[node])
                width *= 2
            for row in range(size):
                predictions[start + row] += values[tree, np.uint64(nodes[row] - n_leaves)]
