"""One pass over the pairs of rows that scores 64 weight vectors, one in each lane.

The pairs are (i, j) with j < i, in that order. `margins` is pairs by columns, and `weights` columns by lanes.
"""

import numpy as np

from tabsift.roughsets.similarity_kernel import likeness
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import inlined, kernel
from tabsift.runtime.lanes import LANES, Lanes, add, below, choose, fill, load, multiply, store


@kernel
def fill_margins(is_category: Mask, spans: Floats, cells: Floats, levels: Floats, margins: Floats) -> None:
    """By how much each pair's likeness in each column passes that column's level; 0 if a cell is missing."""
    pair = 0
    for i in range(len(cells)):
        for j in range(i):
            for c in range(len(spans)):
                a, b = cells[i, c], cells[j, c]
                known = a == a and b == b
                margins[pair, c] = likeness(a, b, is_category[c], spans[c]) - levels[c] if known else 0.0
            pair += 1


@inlined
def _weighted_sum(margins: Floats, pair: int, weights: Floats) -> Lanes:
    total = fill(0.0)
    for c in range(margins.shape[1]):
        total = add(total, multiply(fill(margins[np.uint64(pair), np.uint64(c)]), load(weights, c * LANES)))
    return total


@kernel
def fill_sums(margins: Floats, weights: Floats, sums: Floats) -> None:
    """Each pair's weighted sum of margins, pairs by lanes."""
    for pair in range(len(margins)):
        store(sums, pair * LANES, _weighted_sum(margins, pair, weights))


@kernel
def count_similar(
    margins: Floats, labels: Ints, first: int, stop: int, weights: Floats, bars: Floats, counts: Floats
) -> None:
    """Count, for both their rows, the pairs of rows `first` to `stop` whose sum is above its lane's bar.

    `counts` is rows by (other class, own class) by lanes.
    """
    zero, one, bar = fill(0.0), fill(1.0), load(bars, 0)
    for i in range(first, stop):
        for j in range(i):
            similar = choose(below(bar, _weighted_sum(margins, i * (i - 1) // 2 + j, weights)), one, zero)
            side = 1 if labels[i] == labels[j] else 0
            for row in (i, j):
                at = (2 * row + side) * LANES
                store(counts, at, add(load(counts, at), similar))
