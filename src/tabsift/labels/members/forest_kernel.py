"""Grow and ask classification trees on byte codes."""

from typing import Any, NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import inlined, kernel

#: A node sorts its rows into at most this many buckets of a column, so deeper nodes cut more finely.
BUCKETS = 32
#: Rows that walk down a tree together, so that their memory reads overlap.
WALKERS = 16


class Tree(NamedTuple):
    """Flat arrays for one tree.

    Attributes
    ----------
    nodes
        Column, lowest code, span and first child. A row whose code is in the span goes to the second child.
        A leaf is its own first child, and its span is empty.
    votes
        Each leaf's slice of `classes` and `shares`.
    """

    nodes: Ints
    votes: Ints
    classes: Ints
    shares: Floats


class Growth(NamedTuple):
    """How many columns a node tries, and the fewest rows in a leaf."""

    tries: int
    least_leaf: int


class Scratch(NamedTuple):
    """Working memory: `counts` is buckets by classes, and the last three have an entry for each class."""

    columns: Ints
    codes: Ints
    counts: Ints
    totals: Ints
    present: Ints
    running: Ints


@inlined
def _draw(state: int, below: int) -> tuple[int, int]:
    """The next state of a 48-bit linear congruential generator, and a number under `below`."""
    low, high = state & 0xFFFFFF, state >> 24  # Multiplied by halves, which cannot overflow.
    state = (low * 0x5DEECE66D + ((high * 0xECE66D & 0xFFFFFF) << 24) + 11) & (2**48 - 1)
    return state, ((state >> 18) * below) >> 30


@inlined
def _best_cut(
    labels: Ints,
    start: Any,
    stop: Any,
    n_present: int,
    is_category: bool,
    growth: Growth,
    draw: int,
    work: Scratch,
) -> tuple[float, int, int]:
    """The purity, lowest code and span of the best cut of ``work.codes``, or zeros if there is none."""
    codes, counts, totals, present, running = work.codes, work.counts, work.totals, work.present, work.running
    low, high = 255, 0
    for i in range(start, stop):
        # Numba compiles `min` and `max` anew for each list of types.
        code: Any = np.int64(codes[np.uint64(i)])
        low, high = min(low, code), max(high, code)
    if low == high:
        return 0.0, 0, 0
    n_buckets = min(min(BUCKETS, stop - start), high - low + 1)
    if is_category:  # Try the categories near a random row's; the last bucket takes the rest.
        n_buckets = min(BUCKETS - 1, high - low + 1)
        width, origin = 1, codes[start + draw % (stop - start)]
        origin -= (origin - low) % n_buckets
    else:
        width = (high - low + n_buckets - 2) // (n_buckets - 1)
        origin = low - draw % width
    for bucket in range(n_buckets + 1):
        for k in range(n_present):
            counts[bucket, present[k]] = 0
    inverse = (65536 + width - 1) // width
    for i in range(start, stop):
        slot = min(np.uint64((codes[i] - origin) * inverse >> 16), np.uint64(n_buckets))
        counts[slot, np.uint64(labels[i])] += 1

    best, best_bucket = 0.0, -1
    for k in range(n_present):
        running[k] = 0
    for bucket in range(n_buckets):
        inside, inside_squares, outside_squares = 0, 0, 0
        for k in range(n_present):
            count = counts[bucket, present[k]] + (0 if is_category else running[k])
            running[k] = count
            inside += count
            inside_squares += count * count
            rest = totals[present[k]] - count
            outside_squares += rest * rest
        outside = stop - start - inside
        if min(inside, outside) >= growth.least_leaf:
            purity = (inside_squares * outside + outside_squares * inside) / (inside * outside)
            if purity > best:
                best, best_bucket = purity, bucket
    if best_bucket < 0:
        return 0.0, 0, 0
    if is_category:
        return best, origin + best_bucket, 1
    return best, 0, origin + (((best_bucket + 1) << 16) + inverse - 1) // inverse


@kernel
def grow(
    by_column: Ints,
    is_category: Mask,
    rows: Ints,
    labels: Ints,
    growth: Growth,
    state: int,
    work: Scratch,
    tree: Tree,
    gains: Floats,
) -> tuple[int, int]:
    """Grow a tree by Gini impurity, reordering `rows` and their `labels`. Returns its nodes and its votes."""
    nodes, votes, columns, totals, present = tree.nodes, tree.votes, work.columns, work.totals, work.present
    codes = work.codes
    votes[0, 0], votes[0, 1] = 0, len(rows)  # Until a node is visited, this is its slice of the rows.
    node, n_nodes, n_votes = 0, 1, 0
    while node < n_nodes:
        start, stop = np.int64(votes[node, 0]), np.int64(votes[node, 1])
        n_present, squares = 0, 0
        for i in range(start, stop):
            label = labels[i]
            present[n_present] = label
            n_present += totals[label] == 0
            squares += 2 * totals[label] + 1
            totals[label] += 1

        best, best_column, best_low, best_span, tried = 0.0, 0, 0, 0, 0
        for attempt in range(len(columns) if n_present > 1 and stop - start >= 2 * growth.least_leaf else 0):
            state, ahead = _draw(state, len(columns) - attempt)
            column = columns[attempt + ahead]
            columns[attempt + ahead], columns[attempt] = columns[attempt], column
            for i in range(start, stop):
                codes[np.uint64(i)] = by_column[np.uint64(column), np.uint64(rows[np.uint64(i)])]
            state, draw = _draw(state, 1 << 30)
            purity, low, span = _best_cut(
                labels, start, stop, n_present, is_category[column], growth, draw, work
            )
            if purity > best:
                best, best_column, best_low, best_span = purity, column, low, span
            tried += span > 0
            if tried == growth.tries:
                break

        nodes[node, 0], nodes[node, 1], nodes[node, 2] = best_column, best_low, best_span
        if best_span == 0:
            nodes[node, 3] = node
            votes[node, 0], votes[node, 1] = n_votes, n_votes + n_present
            for k in range(n_present):
                tree.classes[n_votes], tree.shares[n_votes] = present[k], totals[present[k]] / (stop - start)
                n_votes += 1
        else:
            # Even a useless column gains about the node's impurity by chance.
            gains[best_column] += max(0.0, best - squares / (stop - start) - 3.0)
            middle = start
            for i in range(start, stop):
                row, label = rows[i], labels[i]
                rows[i], labels[i] = rows[middle], labels[middle]
                rows[middle], labels[middle] = row, label
                middle += np.uint64(by_column[best_column, row] - np.int64(best_low)) >= np.uint64(best_span)
            nodes[node, 3] = n_nodes
            votes[n_nodes, 0], votes[n_nodes, 1] = start, middle
            votes[n_nodes + 1, 0], votes[n_nodes + 1, 1] = middle, stop
            n_nodes += 2
        for k in range(n_present):
            totals[present[k]] = 0
        node += 1
    return n_nodes, n_votes


@kernel
def add_votes(tree: Tree, codes: Ints, rows: Ints, places: Ints, sums: Floats) -> None:
    """Add the class shares of each row's leaf to its line of `sums`. `places` is scratch for the walkers."""
    nodes = tree.nodes
    for first in range(0, len(rows), WALKERS):
        n_walkers = min(WALKERS, len(rows) - first)
        for walker in range(n_walkers):
            places[walker] = 0
        moved = True
        while moved:
            moved = False
            for walker in range(n_walkers):
                node = np.uint64(places[walker])
                code = np.int64(codes[np.uint64(rows[np.uint64(first + walker)]), np.uint64(nodes[node, 0])])
                child = nodes[node, 3] + (np.uint64(code - nodes[node, 1]) < np.uint64(nodes[node, 2]))
                moved |= child != places[walker]
                places[walker] = child
        for walker in range(n_walkers):
            for vote in range(tree.votes[places[walker], 0], tree.votes[places[walker], 1]):
                sums[rows[first + walker], tree.classes[vote]] += tree.shares[vote]
