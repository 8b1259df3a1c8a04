"""The C4.5 estimator."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from tabsift.estimators.constraints import FLAG, Constraint, number, whole
from tabsift.rules.c45.cases_kernel import Nodes
from tabsift.rules.c45.growth import Grower
from tabsift.rules.c45.pruning import prune
from tabsift.rules.c45.simplifying import Simplifier
from tabsift.rules.conditions import Interval, Test, Values
from tabsift.rules.learner import RuleLearner
from tabsift.rules.ordered import OrderedRules
from tabsift.rules.ruleset import RuleSet
from tabsift.rules.tree import Branch, TreeRules, unseen_value
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.table import Schema, Table
from tabsift.table.cells import category_text

#: A list is drawn from at most this many rows, and then counted on all.
MAX_LIST_ROWS = 100_000


class C45(RuleLearner):
    """Grow and prune a C4.5 decision tree, and read each leaf as a rule.

    This is release 8 (Quinlan, 1993 and 1996) with the choices of Weka's J48: gain ratio among tests of at
    least average gain, one branch for each category, fractional cases for missing cells, and error-based
    pruning with subtree raising. Categories and classes that the data type declares count even if no
    training row has them, and ties follow the declared order.

    It departs from J48 in one way: J48 never cuts between values closer than 1e-5, and here that gap
    shrinks for a column whose whole range is below 0.01.

    Parameters
    ----------
    confidence
        The confidence factor of pruning. Less prunes more.
    min_leaf
        The rows that at least two branches of a test must receive.
    simplify
        Turn the leaves into a much shorter ordered list, in the manner of C4.5rules. Each rule loses the
        conditions that do not lower its pessimistic error, the most reliable rules go first, and a rule or
        condition that does not earn its place in the list is dropped. The tree behind it also discounts
        the gain that a column of more than ten categories would have by chance.
    condition_cost
        With `simplify`, the training errors that a condition must save. More gives a shorter list.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> X = [[1.0], [2.0], [3.0], [7.0], [8.0], [9.0]]
    >>> C45().fit(X, ["low"] * 3 + ["high"] * 3).explain([[2.5]])["reason"].tolist()
    ['if x0 <= 3 then class = low']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "confidence": number(1e-9, 0.5),
        "min_leaf": whole(1),
        "simplify": FLAG,
        "condition_cost": number(0, 1e9),
    }

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: int = 2,
        *,
        simplify: bool = False,
        condition_cost: float = 0.5,
        n_jobs: int | None = None,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.simplify = simplify
        self.condition_cost = condition_cost
        self.n_jobs = n_jobs

    @property
    def n_leaves_(self) -> int:
        """The leaves, empty ones too, as J48 counts them. With `simplify`, the rules."""
        return len(self.rules_)

    def _induce(self, table: Table, context: Context) -> RuleSet:
        table = Table(_with_declared_categories(table.schema), table.cells, table.labels.astype(np.intp))
        if not self.simplify:
            return self._tree(table, context)
        sample = table
        if table.n_rows > MAX_LIST_ROWS:
            context.note(
                f"The rules come from {MAX_LIST_ROWS:,} of the {table.n_rows:,} rows, and are counted on all."
            )
            evenly = np.linspace(0, table.n_rows - 1, MAX_LIST_ROWS).astype(np.intp)
            sample = table.take(np.sort(table.labels.argsort(kind="stable")[evenly]))
        simplifier = Simplifier(sample, float(self.confidence), self.condition_cost)
        return OrderedRules.counted_on(table, simplifier.simplify(self._tree(sample, context)))

    def _tree(self, table: Table, context: Context) -> TreeRules:
        schema = table.schema
        codes = [_declared_order(column.categories, column.declared) for column in schema.columns]
        by_column = np.array(table.cells.T, order="C")
        for column in np.flatnonzero(schema.is_category):
            # Branches go in the declared order, and a category unknown to the schema counts as missing.
            ways = np.append(np.argsort(codes[column]), np.nan)
            by_column[column] = ways[np.nan_to_num(by_column[column], nan=-1).astype(np.intp)]

        nodes = Grower(table, by_column, self.min_leaf, self.simplify, context).grow()
        counts = prune(nodes, table, by_column, float(self.confidence))
        tie_order = _declared_order(schema.classes, schema.target.declared)
        return TreeRules(schema, *_depth_first(nodes, counts, codes), tie_order)


def _with_declared_categories(schema: Schema) -> Schema:
    """The schema with codes for declared categories that training did not see, after those that it did."""
    columns = []
    for column in schema.columns:
        by_text = {category_text(value): value for value in column.categories}
        for value in column.declared:
            by_text.setdefault(category_text(value), value if isinstance(value, int | float) else str(value))
        columns.append(replace(column, categories=tuple(by_text.values())))
    return replace(schema, columns=tuple(columns))


def _declared_order(values: Iterable[Any], declared: Sequence[Any]) -> Ints:
    rank = {category_text(value): position for position, value in enumerate(declared)}
    return np.argsort([rank.get(category_text(value), len(rank)) for value in values], kind="stable")


def _depth_first(nodes: Nodes, counts: Floats, codes: list[Ints]) -> tuple[list[Branch], Floats]:
    """The nodes still in the tree, with a branch for unseen values after those of each category."""

    def children(node: int) -> list[tuple[int, Test]]:
        if node < 0 or not nodes.widths[node]:
            return []
        column, threshold, first = int(nodes.columns[node]), float(nodes.thresholds[node]), nodes.firsts[node]
        if not np.isnan(threshold):
            return [(first, Interval(column, high=threshold)), (first + 1, Interval(column, low=threshold))]
        seen = [(first + way, Values(column, (code,))) for way, code in enumerate(codes[column].tolist())]
        return [*seen, (-1, unseen_value(column))]

    branches, kept = [], [0]
    waiting = [(0, *child) for child in reversed(children(0))]
    while waiting:
        parent, node, test = waiting.pop()
        waiting += [(len(kept), *child) for child in reversed(children(node))]
        branches.append(Branch(parent, test))
        kept.append(node)
    return branches, np.where(np.array(kept)[:, None] < 0, 0.0, counts[kept])
