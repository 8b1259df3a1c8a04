"""One pass over the pairs of rows that scores 64 weight vectors, one in each lane.

The pairs are (i, j) with j < i, in that order, so row i's start at position ``i * (i - 1) / 2``.
"""

import numpy as np

from tabsift.roughsets.similarity_kernel import likeness
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import kernel
from tabsift.runtime.lanes import LANES, add, below, choose, fill, load, multiply, store


@kernel
def fill_margins(is_category: Mask, spans: Floats, cells: Floats, threshold: float, margins: Floats) -> None:
    """By how much each pair's likeness in each column passes the threshold; 0 if a cell is missing.

    A pair is similar when its weighted margins sum above 0, with no need to renormalise the weights.
    """
    pair = 0
    for i in range(len(cells)):
        for j in range(i):
            for c in range(len(spans)):
                a, b = cells[i, c], cells[j, c]
                known = a == a and b == b
                margins[pair, c] = likeness(a, b, is_category[c], spans[c]) - threshold if known else 0.0
            pair += 1


@kernel
def count_similar(
    margins: Floats, labels: Ints, first: int, stop: int, weights: Floats, counts: Floats
) -> None:
    """Add the similar pairs of rows `first` to `stop` to both rows' `counts`.

    `weights` is columns by lanes. `counts` is rows by (other class, own class) by lanes.
    """
    zero, one = fill(0.0), fill(1.0)
    for i in range(first, stop):
        for j in range(i):
            pair, total = i * (i - 1) // 2 + j, zero
            for c in range(margins.shape[1]):
                margin = fill(margins[np.uint64(pair), np.uint64(c)])
                total = add(total, multiply(margin, load(weights, c * LANES)))
            similar = choose(below(zero, total), one, zero)
            side = 1 if labels[i] == labels[j] else 0
            for row in (i, j):
                at = (2 * row + side) * LANES
                store(counts, at, add(load(counts, at), similar))
