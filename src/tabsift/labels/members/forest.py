"""A random forest (Breiman, 2001) with out-of-bag votes."""

from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from tabsift.evaluation.splits import fold_numbers
from tabsift.labels.members.forest_kernel import BUCKETS, WALKERS, Growth, Scratch, Tree, add_votes, grow
from tabsift.labels.members.weights import drawn, row_weights
from tabsift.learners.bins import ByteCodes
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context
from tabsift.table import Table

_MOST_ROWS_PER_TREE = 30_000
_FOLDS = 3
#: The trees of so many splits are one piece of work.
_SPLITS_PER_BATCH = 3


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees, and each column's share of the impurity that they removed."""

    coding: ByteCodes
    trees: list[Tree]
    importance: Floats

    def probabilities(self, table: Table) -> Floats:
        codes, rows = self.coding.codes(table), np.arange(table.n_rows, dtype=np.int32)
        sums, places = np.zeros((table.n_rows, table.n_classes), np.float32), np.empty(WALKERS, np.intp)
        for tree in self.trees:
            add_votes(tree, codes, rows, places, sums)
        return sums / len(self.trees)


class _Training(NamedTuple):
    """What every tree of one forest grows from."""

    codes: Ints
    by_column: Ints
    is_category: Mask
    labels: Ints
    weights: Floats
    n_classes: int
    growth: Growth


def fit_forest(
    table: Table, coding: ByteCodes, context: Context, rng: np.random.Generator
) -> tuple[Forest, Floats]:
    """A forest, and each row's votes from the trees that saw neither it nor its unit.

    Three trees share a split into three folds, and each leaves one out. Leaves of several rows outvote a
    wrong label.
    """
    codes = coding.codes(table)
    tries = round(max(table.n_columns**0.5, min(table.n_columns / 3, 20) if table.n_rows > 1_000 else 1))
    growth = Growth(tries, min(3, 1 + table.n_rows // 30))
    labels, weights = table.labels.astype(np.int32), row_weights(table)
    training = _Training(
        codes, codes.T.copy(), table.schema.is_category, labels, weights, table.n_classes, growth
    )
    n_batches = 20 if table.n_rows <= 1_000 else 10 if table.n_rows <= 25_000 else 4
    batches: list[tuple[list[Ints], int]] = [
        ([fold_numbers(table, _FOLDS, rng).astype(np.int8) for _ in range(_SPLITS_PER_BATCH)], seed)
        for seed in rng.integers(2**48, size=n_batches).tolist()
    ]
    trees, votes, gains = zip(*context.spread(_grow_batch, training, batches, "Growing trees"), strict=True)
    importance, shares = np.sum(gains, axis=0) + 1e-9, reduce(np.add, votes)
    forest = Forest(coding, [tree for batch in trees for tree in batch], importance / importance.sum())
    return forest, shares / shares.sum(axis=1, keepdims=True)


def _grow_batch(data: _Training, batch: tuple[list[Ints], int]) -> tuple[list[Tree], Floats, Floats]:
    """The trees of some splits, the sum of their out-of-bag votes, and each column's gain."""
    (splits, seed), (n_rows, n_columns) = batch, data.codes.shape
    rng, size = np.random.default_rng(seed), min(n_rows, _MOST_ROWS_PER_TREE)
    counts = np.zeros((BUCKETS + 1, data.n_classes), np.int32)
    per_class = np.zeros((3, data.n_classes + 1), np.int64)
    work = Scratch(np.arange(n_columns), np.empty(size, np.uint8), counts, *per_class)
    nodes, votes = np.empty((2 * size, 4), np.int32), np.empty((2 * size, 2), np.int32)
    room = Tree(nodes, votes, np.empty(size, np.int32), np.empty(size, np.float32))
    trees, sums, gains = [], np.zeros((n_rows, data.n_classes), np.float32), np.zeros(n_columns)
    places = np.empty(WALKERS, np.intp)
    for folds, fold in product(splits, range(_FOLDS)):
        known, held_out = (np.flatnonzero(side).astype(np.int32) for side in (folds != fold, folds == fold))
        rows = np.sort(drawn(known, data.weights, min(size, len(known)), rng))
        state = int(rng.integers(2**48))
        n_nodes, n_votes = grow(
            data.by_column, data.is_category, rows, data.labels[rows], data.growth, state, work, room, gains
        )
        ends = (n_nodes, n_nodes, n_votes, n_votes)
        trees.append(Tree._make(part[:end].copy() for part, end in zip(room, ends, strict=True)))
        add_votes(trees[-1], data.codes, held_out, places, sums)
    return trees, sums, gains
