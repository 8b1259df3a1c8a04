"""C4.5's error-based pruning, with subtree raising."""

from __future__ import annotations

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from tabsift.rules.c45.cases_kernel import SLACK, Nodes, follow, fork, leaf_cost, subtree_cost
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

#: A recursive call that yields its own recursive calls, since trees may be deeper than Python's stack.
_Call: TypeAlias = Iterator["_Call"]

#: The simpler tree wins unless it is expected to make this many more errors.
_ALLOWANCE = 0.1 + SLACK


def prune(nodes: Nodes, table: Table, by_column: Floats, confidence: float) -> Floats:
    """Prune the tree in place, from the leaves up, and return each node's weight by class."""
    labels, z = table.labels, NormalDist().inv_cdf(1 - confidence)
    counts, costs = np.zeros((len(nodes.widths), table.n_classes)), np.zeros(len(nodes.widths))
    scratch = np.empty(table.n_classes)

    def visit(node: int, rows: Ints, weights: Floats) -> _Call:
        costs[node] = as_leaf = leaf_cost(labels, rows, weights, counts[node], confidence, z)
        while width := nodes.widths[node]:
            first = nodes.firsts[node]
            forked = fork(by_column[nodes.columns[node]], nodes.thresholds[node], width, rows, weights)
            for way in range(width):
                yield visit(first + way, *follow(forked, way, rows, weights)[1:])
            as_tree = costs[first : first + width].sum()
            heaviest = first + _last_largest(counts[first : first + width].sum(axis=1).tolist())
            raised = as_leaf
            if nodes.widths[heaviest]:
                cases = by_column, labels, rows, weights
                raised = subtree_cost(nodes, heaviest, *cases, scratch, confidence, z, as_tree + _ALLOWANCE)
            if as_leaf <= min(as_tree, raised) + _ALLOWANCE:
                nodes.widths[node] = 0
            elif raised <= as_tree + _ALLOWANCE:
                for field in nodes:
                    field[node] = field[heaviest]
            else:
                costs[node] = as_tree
                return

    calls = [visit(0, np.arange(table.n_rows), np.ones(table.n_rows))]
    while calls:
        if (inner := next(calls[-1], None)) is None:
            calls.pop()
        else:
            calls.append(inner)
    return counts


def _last_largest(weights: list[float]) -> int:
    best, most = 0, -math.inf
    for way, weight in enumerate(weights):
        if weight >= most - SLACK:
            best, most = way, weight
    return best
