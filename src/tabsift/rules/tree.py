"""A decision tree, read as one rule for each leaf."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tabsift.rules.conditions import Interval, Test, Values, merged
from tabsift.rules.ruleset import NO_RULE, Decisions, Rule, RuleSet
from tabsift.rules.tree_kernel import WHOLE, Walk, walk_rows
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import UNSEEN, Schema


class Branch(NamedTuple):
    """The way into a node: its parent's position and the test to pass."""

    parent: int
    test: Test


def unseen_value(column: int) -> Values:
    """The test of the branch that takes categories new to the tree. Its leaf is no rule."""
    return Values(column, (int(UNSEEN),))


class TreeRules(RuleSet):
    """The leaves of a tree, so that a complete row satisfies exactly one rule.

    A row that lacks a tested cell goes down every branch, in the shares that training rows did, and the
    leaves' class frequencies are mixed. An empty leaf, and a category never seen, use the parent's.
    Shares are held as whole numbers, so that SQL adds them to the same result in any order.

    Parameters
    ----------
    branches
        The way into each node but the root, depth first. The root is node 0.
    counts
        The training weight at each node, by label code.
    tie_order
        The label codes, those that win ties first.
    """

    policy = (
        "A row satisfies one rule. If a cell that they ask about is missing, the rules it might satisfy vote."
    )

    def __init__(self, schema: Schema, branches: Sequence[Branch], counts: Floats, tie_order: Ints) -> None:
        self.branches, self.counts, self.tie_order = tuple(branches), counts, tie_order
        parents = np.array([0, *(branch.parent for branch in branches)], dtype=np.intp)
        weights = counts.sum(axis=1)
        informed = np.arange(len(counts))
        paths: list[tuple[Test, ...]] = [()]
        for node, (parent, test) in enumerate(branches, start=1):
            paths.append(merged([*paths[parent], test]))
            if not weights[node]:
                informed[node] = informed[parent]
        votes = _in_wholes(counts[informed] / weights[informed, None])
        labels = tie_order[votes[:, tie_order].argmax(axis=1)]

        ends = np.arange(1, len(counts) + 1)
        for node in range(len(branches), 0, -1):
            ends[parents[node]] = max(ends[parents[node]], ends[node])
        is_rule = ends == np.arange(1, len(counts) + 1)
        is_rule[1:] &= np.array([test != unseen_value(test.column) for _, test in branches], dtype=bool)
        self._rule_at = np.append(np.where(is_rule, np.cumsum(is_rule) - 1, NO_RULE), NO_RULE)

        spans = [Interval(0), *(_as_interval(branch.test) for branch in branches)]
        self.walk = Walk(
            parents,
            ends,
            np.array([span.column for span in spans], dtype=np.intp),
            np.array([span.low for span in spans], dtype=float),
            np.array([span.high for span in spans], dtype=float),
            _in_wholes(weights / weights[informed[parents]]),
            np.where(is_rule, labels, -1),
            votes,
        )
        sizes = counts[0].tolist()
        rules = (
            Rule(paths[leaf], label, float(weights[leaf]), float(counts[leaf, label]), sizes[label])
            for leaf, label in zip(np.flatnonzero(is_rule), labels[is_rule].tolist(), strict=True)
        )
        super().__init__(schema, rules, counts[0].round().astype(np.intp))

    @property
    def _work_per_row(self) -> int:
        return 256 + len(self.branches) // 16 + 4 * len(self.class_counts)

    def _decide(self, cells: Floats) -> Decisions:
        votes, loudest = np.zeros((2, len(cells), len(self.class_counts)), dtype=np.int64)
        voices, exact = np.full(votes.shape, -1, dtype=np.int64), np.ones(len(cells), dtype=bool)
        walk_rows(self.walk, cells, np.empty(len(self.counts), dtype=np.int64), votes, loudest, voices, exact)
        labels = self.tie_order[votes[:, self.tie_order].argmax(axis=1)]
        rules = self._rule_at[voices[np.arange(len(cells)), labels]]
        return Decisions(labels, votes / votes.sum(axis=1, keepdims=True), rules, exact & (rules != NO_RULE))


def _in_wholes(shares: Floats) -> Ints:
    return (shares * WHOLE).round().astype(np.int64)


def _as_interval(test: Test) -> Interval:
    if isinstance(test, Values):
        return Interval(test.column, test.codes[0] - 1, test.codes[0])
    assert isinstance(test, Interval)
    return test
