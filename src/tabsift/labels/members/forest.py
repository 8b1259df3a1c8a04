"""A random forest (Breiman, 2001) with out-of-bag votes."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from tabsift.labels.members.bins import Bins
from tabsift.labels.members.forest_kernel import BUCKETS, WALKERS, Growth, Scratch, Tree, add_votes, grow
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context
from tabsift.table import Table

_MOST_ROWS_PER_TREE = 30_000
#: Trees that are grown as one piece of work. Each row is left out of at least one in three.
_GROVE = 9


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees, and each column's share of the impurity that they removed."""

    bins: Bins
    trees: list[Tree]
    importance: Floats

    def probabilities(self, table: Table) -> Floats:
        codes, rows = self.bins.codes(table), np.arange(table.n_rows, dtype=np.int32)
        sums, places = np.zeros((table.n_rows, table.n_classes), np.float32), np.empty(WALKERS, np.intp)
        for tree in self.trees:
            add_votes(tree, codes, rows, places, sums)
        return sums / len(self.trees)


class _Plot(NamedTuple):
    """What every grove of one forest grows from."""

    codes: Ints
    by_column: Ints
    is_category: Mask
    labels: Ints
    n_classes: int
    growth: Growth


def fit_forest(table: Table, bins: Bins, context: Context, rng: np.random.Generator) -> tuple[Forest, Floats]:
    """A forest, and each row's votes from the trees that did not see it.

    Each tree sees two thirds of the rows, without replacement. Leaves of several rows outvote a wrong label.
    """
    codes = bins.codes(table)
    tries = round(max(table.n_columns**0.5, min(table.n_columns / 3, 20) if table.n_rows > 1_000 else 1))
    growth = Growth(tries, min(3, 1 + table.n_rows // 30))
    labels = table.labels.astype(np.int32)
    plot = _Plot(codes, codes.T.copy(), table.schema.is_category, labels, table.n_classes, growth)
    n_groves = 20 if table.n_rows <= 1_000 else 10 if table.n_rows <= 25_000 else 4
    trees, votes, gains = zip(
        *context.spread(_grow_grove, plot, rng.integers(2**48, size=n_groves).tolist(), "Growing trees"),
        strict=True,
    )
    importance, shares = np.sum(gains, axis=0) + 1e-9, reduce(np.add, votes)
    forest = Forest(bins, [tree for grove in trees for tree in grove], importance / importance.sum())
    return forest, shares / shares.sum(axis=1, keepdims=True)


def _grow_grove(plot: _Plot, seed: int) -> tuple[list[Tree], Floats, Floats]:
    """Some trees, the sum of their out-of-bag votes, and each column's gain."""
    rng, (n_rows, n_columns) = np.random.default_rng(seed), plot.codes.shape
    size = min(2 * n_rows // 3, _MOST_ROWS_PER_TREE)
    counts = np.zeros((BUCKETS + 1, plot.n_classes), np.int32)
    per_class = np.zeros((3, plot.n_classes + 1), np.int64)
    work = Scratch(np.arange(n_columns), np.empty(size, np.uint8), counts, *per_class)
    nodes, votes = np.empty((2 * size, 4), np.int32), np.empty((2 * size, 2), np.int32)
    room = Tree(nodes, votes, np.empty(size, np.int32), np.empty(size, np.float32))
    trees, sums, gains = [], np.zeros((n_rows, plot.n_classes), np.float32), np.zeros(n_columns)
    places = np.empty(WALKERS, np.intp)
    for index, state in enumerate(rng.integers(2**48, size=_GROVE).tolist()):
        if index % 3 == 0:
            order = np.tile(rng.permutation(n_rows).astype(np.int32), 2)
        first = index % 3 * n_rows // 3
        seen, unseen = np.sort(order[first : first + size]), np.sort(order[first + size : first + n_rows])
        n_nodes, n_votes = grow(
            plot.by_column, plot.is_category, seen, plot.labels[seen], plot.growth, state, work, room, gains
        )
        ends = (n_nodes, n_nodes, n_votes, n_votes)
        trees.append(Tree._make(part[:end].copy() for part, end in zip(room, ends, strict=True)))
        add_votes(trees[-1], plot.codes, unseen, places, sums)
    return trees, sums, gains
