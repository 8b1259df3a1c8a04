"""Random forests (Breiman, 2001) and extra trees (Geurts, Ernst and Wehenkel, 2006), with out-of-bag votes."""

from dataclasses import dataclass

import numpy as np

from tabsift.labels.members.bins import Bins
from tabsift.labels.members.forest_kernel import BUCKETS, WALKERS, Growth, Scratch, Tree, add_votes, grow
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.table import Table

_MOST_ROWS_PER_TREE = 25_000
#: Trees that are grown as one piece of work. Each row is left out of exactly one in three.
_GROVE = 12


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


def fit_forest(
    table: Table, context: Context, rng: np.random.Generator, extra: bool = False
) -> tuple[Forest, Floats]:
    """A forest, and each row's votes from the trees that did not see it."""
    bins = Bins(table)
    codes = bins.codes(table)
    tries = max(1, round(max(table.n_columns**0.5, min(table.n_columns / 3, 30))))
    least_leaf = 1 if extra else 2 if table.n_rows < 5_000 else 4
    growth = Growth(tries, 2 if extra else BUCKETS, least_leaf)
    shared = (table.relabelled(table.labels), codes, np.ascontiguousarray(codes.T), growth)
    seeds = rng.integers(2**48, size=10 if table.n_rows < 5_000 else 5).tolist()
    groves = context.map(lambda seed: _grow_grove(shared, seed), seeds)
    gains = sum(grove[2] for grove in groves) + 1e-9
    votes = sum(grove[1] for grove in groves) + 1e-9
    forest = Forest(bins, [tree for grove in groves for tree in grove[0]], gains / gains.sum())
    return forest, votes / votes.sum(axis=1, keepdims=True)


def _grow_grove(shared: tuple[Table, Ints, Ints, Growth], seed: int) -> tuple[list[Tree], Floats, Floats]:
    table, codes, by_column, growth = shared
    rng, labels, n_rows = np.random.default_rng(seed), table.labels.astype(np.int32), table.n_rows
    size = min(2 * n_rows // 3, _MOST_ROWS_PER_TREE)
    per_class = np.zeros((3, table.n_classes + 1), np.int64)
    counts = np.zeros((BUCKETS + 1, table.n_classes), np.int32)
    work = Scratch(np.arange(table.n_columns), np.empty(size, np.uint8), counts, *per_class)
    room = Tree(
        np.empty((2 * size + 1, 4), np.int32),
        np.empty((2 * size + 1, 2), np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.float32),
    )
    trees, sums, gains = [], np.zeros((n_rows, table.n_classes), np.float32), np.zeros(table.n_columns)
    places = np.empty(WALKERS, np.intp)
    for index, state in enumerate(rng.integers(2**48, size=_GROVE).tolist()):
        if index % 3 == 0:
            order = np.tile(rng.permutation(n_rows).astype(np.int32), 2)
        first = index % 3 * n_rows // 3
        seen, unseen = order[first : first + size].copy(), order[first + size : first + n_rows]
        n_nodes, n_votes = grow(
            by_column, table.schema.is_category, seen, labels[seen], growth, state, work, room, gains
        )
        ends = (n_nodes, n_nodes, n_votes, n_votes)
        trees.append(Tree(*(part[:end].copy() for part, end in zip(room, ends, strict=True))))
        add_votes(trees[-1], codes, unseen, places, sums)
    return trees, sums, gains
