"""A small, quick gradient booster that needs no validation rows.

Each tree is shaped by a random half of the rows and tried on the other half (Friedman's stochastic boosting,
2002). Those trials say when to stop, and what each feature is worth, with no favour for features that have
many values. One tree serves all classes, and is shaped by a few random mixtures of their gradients
(SketchBoost; Iosipoi and Vakhrushev, 2022).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from tabsift.learners.bins import N_CODES, ByteCodes
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context
from tabsift.sift.booster_kernel import Codes, add_without_unit, find_leaves, grow_tree, sum_by_node
from tabsift.table import Table

#: A wider table gets fewer codes, since a tree's time and memory grow with the codes of all columns.
_WIDE, _FEW_CODES = 200, 32
_MIXTURES = 4
_PENALTY = 3.0
_FEWEST_IN_LEAF = 5
_FEWEST_TREES = 10
#: So many rows stay in the processor's cache.
_PARTED_AT_ONCE = 8192


class Effort(NamedTuple):
    """How closely to fit.

    Attributes
    ----------
    overrun
        Earlier trees have seen the rows that try a later one, so the trials turn against boosting too soon.
        It goes on to this multiple of the number of trees that they favour.
    """

    learning_rate: float
    leaves: int
    feature_share: float
    overrun: float
    most_trees: int


class Coder:
    """Cells as the bytes that the booster reads, learned from one table."""

    def __init__(self, table: Table) -> None:
        self._bytes, self._divisors = ByteCodes(table), None
        if table.n_columns > _WIDE:
            highest = self._bytes.codes(table).max(axis=0)
            self._divisors = np.where(table.schema.is_category, 1, 1 + highest // _FEW_CODES).astype(np.uint8)

    def codes(self, table: Table) -> Codes:
        """Rows by columns. In a wide table, neighbouring quantiles and rare categories are merged."""
        codes = self._bytes.codes(table)
        return codes if self._divisors is None else np.minimum(codes // self._divisors, _FEW_CODES - 1)


class _Tree(NamedTuple):
    feature: Ints
    left: Ints
    goes_right: Mask

    def leaves(self, codes: Codes) -> Ints:
        found = np.empty(len(codes), dtype=np.intp)
        memory = np.empty(_PARTED_AT_ONCE, dtype=np.intp), np.empty((len(self.left), 2), dtype=np.intp)
        find_leaves(codes, self.feature, self.left, self.goes_right, *memory, found)
        return found


@dataclass(frozen=True, eq=False)
class Booster:
    """Fitted trees. An answer is a row of class probabilities, or a row of one number.

    Attributes
    ----------
    gains
        How much each feature's splits lowered the loss of rows that had not shaped them.
    """

    loss: "_Loss"
    trees: list[tuple[_Tree, Floats]]
    gains: Floats

    def predict(self, codes: Codes) -> Floats:
        scores = np.tile(self.loss.start, (len(codes), 1))
        for tree, values in self.trees:
            scores += values.take(tree.leaves(codes), axis=0)
        return self.loss.answers(scores)


def boost(
    codes: Codes, is_category: Mask, table: Table, effort: Effort, rng: np.random.Generator, context: Context
) -> tuple[Booster, Floats]:
    """Fit the target of `table` from `codes`, with its rows' weights. A bag takes whole units.

    Also gives each row's answer from leaves whose values leave its unit out. This stands in for
    cross-fitting, at half of the cost and with all rows to learn from.
    """
    weights = np.ones(table.n_rows) if table.rows.weights is None else table.rows.weights
    weights = (weights / (weights.mean() or 1.0))[:, None]
    units = table.rows.units
    units = np.arange(table.n_rows) if units is None else np.unique(units, return_inverse=True)[1]
    by_unit, loss = np.argsort(units, kind="stable"), _Loss.of(table, weights)
    targets, (scores, left_out) = loss.targets(table), np.tile(loss.start, (2, table.n_rows, 1))
    grower = _Grower(codes, is_category, len(loss.start), effort)
    trees: list[tuple[_Tree, Floats]] = []
    trials = []
    while len(trees) < effort.most_trees:
        context.check_cancelled()
        expected = loss.expected(scores)
        slopes = weights * (targets - expected)
        curves = weights if loss.is_squared else weights * expected * (1 - expected)
        in_bag = (rng.random(table.n_rows) < 0.5)[units]
        tree = grower.grow(slopes, curves, np.flatnonzero(in_bag), rng)
        leaves, sums = tree.leaves(codes), np.zeros((2, 2, len(tree.left), len(loss.start)))
        sum_by_node(leaves, in_bag, slopes, curves, tree.left, sums)
        trials.append(_trial_gains(tree, sums, effort.learning_rate, codes.shape[1]))

        slope, curve = sums.sum(axis=0)
        rate, curve = effort.learning_rate, curve + _PENALTY
        values = rate * slope / curve
        scores += values.take(leaves, axis=0)
        add_without_unit(leaves, units, by_unit, slopes, curves, slope, curve, 0 * sums[0], rate, left_out)
        trees.append((tree, values))
        favoured = 1 + int(np.argmax(np.cumsum(np.sum(trials, axis=1))))
        if len(trees) >= max(_FEWEST_TREES, effort.overrun * favoured):
            break
    return Booster(loss, trees, np.sum(trials[:favoured], axis=0)), loss.answers(left_out)


def _trial_gains(tree: _Tree, sums: Floats, learning_rate: float, n_features: int) -> Floats:
    """By feature, the loss that the rows outside the bag save if the nodes take their values from the bag."""
    (slope, curve), (bag_slope, bag_curve) = sums
    values = learning_rate * bag_slope / (bag_curve + _PENALTY)
    saved = (values * slope - values**2 * curve / 2).sum(axis=1)
    parents = np.flatnonzero(tree.left)
    gains = saved[tree.left[parents]] + saved[tree.left[parents] + 1] - saved[parents]
    return np.bincount(tree.feature[parents], gains, n_features).astype(float)


@dataclass(frozen=True, eq=False)
class _Loss:
    """Squared error on standardised numbers, or log loss, which needs one score for two classes."""

    start: Floats
    is_squared: bool = False
    scale: float = 1.0

    @classmethod
    def of(cls, table: Table, weights: Floats) -> "_Loss":
        if table.is_numeric:
            scale = float(table.y.std()) or 1.0
            return cls(np.mean(weights * table.y[:, None], axis=0) / scale, True, scale)
        logs = np.log(np.bincount(table.y, weights[:, 0], table.n_classes) + 0.01)
        return cls(np.diff(logs) if table.n_classes == 2 else logs)

    def targets(self, table: Table) -> Floats:
        if self.is_squared:
            return table.y[:, None] / self.scale
        return 1.0 * (table.y[:, None] == np.arange(table.n_classes)[-len(self.start) :])

    def expected(self, scores: Floats) -> Floats:
        if self.is_squared:
            return scores
        return expit(scores) if len(self.start) == 1 else softmax(scores, axis=1)

    def answers(self, scores: Floats) -> Floats:
        expected = self.expected(scores)
        if self.is_squared:
            return expected * self.scale
        return np.hstack([1 - expected, expected]) if len(self.start) == 1 else expected


class _Grower:
    """Grows trees on one matrix, reusing its working memory."""

    def __init__(self, codes: Codes, is_category: Mask, n_scores: int, effort: Effort) -> None:
        self._codes, self._is_category = codes, np.array(is_category)
        self._n_codes = codes.max(axis=0).astype(np.intp) + 1
        self._n_features = int(np.ceil(effort.feature_share * codes.shape[1]))
        self._n_mixtures = min(n_scores, _MIXTURES)
        leaves = effort.leaves * self._n_mixtures
        self._n_nodes = 2 * leaves - 1
        self._memory = (
            np.empty((leaves, self._n_features, self._n_codes.max(), self._n_mixtures + 2)),
            np.empty((3, N_CODES)),
            np.empty(N_CODES, dtype=np.intp),
            np.empty((self._n_nodes, 3), dtype=np.intp),
            np.empty(self._n_nodes),
        )

    def grow(self, slopes: Floats, curves: Floats, rows: Ints, rng: np.random.Generator) -> _Tree:
        if slopes.shape[1] > 1:
            mixtures = np.linalg.qr(rng.normal(size=(slopes.shape[1], self._n_mixtures)))[0]
            slopes, curves = np.einsum("rc,cm->rm", slopes, mixtures), curves.sum(axis=1, keepdims=True) / 2
        tree = _Tree(
            np.zeros(self._n_nodes, dtype=np.intp),
            np.zeros(self._n_nodes, dtype=np.intp),
            np.zeros((self._n_nodes, N_CODES), dtype=bool),
        )
        grow_tree(
            self._codes,
            np.hstack([slopes, curves]),
            rows,
            np.sort(rng.permutation(len(self._n_codes))[: self._n_features]),
            self._n_codes,
            self._is_category,
            _PENALTY,
            _FEWEST_IN_LEAF,
            *self._memory,
            *tree,
        )
        return tree
