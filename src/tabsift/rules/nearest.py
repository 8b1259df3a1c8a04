"""Similarity rules, of which the one with the most similar prototype decides."""

from collections.abc import Iterable

import numpy as np

from tabsift.roughsets.similarity import SLACK, similarities
from tabsift.rules.conditions import Similar
from tabsift.rules.ruleset import NO_RULE, Decisions, Rule, RuleSet
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.table import Schema, Table

_BLOCK_TERMS = 1 << 22


class NearestRules(RuleSet):
    """Rules of one `Similar` condition each, all with the same weights and threshold.

    The most similar prototype decides even below the threshold, and a tie goes to the earlier rule.
    A row that has none of the columns compared gets the fallback. The deciding rule's class has its
    Laplace-corrected confidence as probability, and all classes share the rest equally.
    """

    policy = "The rule with the most similar prototype decides."

    def __init__(self, schema: Schema, rules: Iterable[Rule], class_counts: Ints) -> None:
        super().__init__(schema, rules, class_counts)
        similar = [
            condition for rule in self for condition in rule.conditions if isinstance(condition, Similar)
        ]
        self.prototypes = np.array([condition.prototype for condition in similar], dtype=float)
        self.weights = np.array(similar[0].weights, dtype=float)
        self.threshold = similar[0].threshold
        self.labels = np.array([rule.label for rule in self], dtype=np.intp)
        self._trust = np.array([(rule.correct + 1) / (rule.covered + 2) for rule in self])

    @property
    def legend(self) -> list[str]:
        heaviest = [column for column in np.argsort(-self.weights, kind="stable") if self.weights[column]]
        shares = self.weights / self.weights.sum()
        weights = ", ".join(f"{self.schema.columns[column].name} {shares[column]:.2g}" for column in heaviest)
        return [
            f'A row is "like" a prototype at a similarity of {self.threshold:.6g} or more. {self.policy}',
            f"Column weights: {weights}.",
        ]

    def _decide(self, cells: Floats) -> Decisions:
        similarity = similarities(self.schema, self.weights, cells, self.prototypes)
        rows, nearest = np.arange(len(cells)), similarity.argmax(axis=1)
        blank = np.isnan(cells[:, self.columns]).all(axis=1)
        labels = np.where(blank, self.fallback, self.labels[nearest])
        trust, n_classes = self._trust[nearest], len(self.class_counts)
        probabilities = np.repeat((1 - trust[:, None]) / n_classes, n_classes, axis=1)
        probabilities[rows, labels] += trust
        probabilities[blank] = self.class_counts / self.class_counts.sum()
        exact = (similarity[rows, nearest] >= self.threshold - SLACK) & ~blank
        return Decisions(labels, probabilities, np.where(blank, NO_RULE, nearest), exact)


def similarity_rules(
    table: Table, prototypes: Floats, labels: Ints, weights: Floats, threshold: float, context: Context
) -> list[Rule]:
    """One rule for each prototype and label, with its coverage and confidence on this table."""

    def count(part: slice) -> Ints:
        covers = similarities(table.schema, weights, table.cells[part], prototypes) >= threshold - SLACK
        return np.stack([covers.sum(axis=0), (covers & (table.labels[part, None] == labels)).sum(axis=0)])

    parts = blocks(table.n_rows, max(1, _BLOCK_TERMS // prototypes.size))
    covered, correct = np.sum(context.map(count, parts), axis=0).tolist()
    shared, sizes = tuple(weights.tolist()), table.class_counts.tolist()
    return [
        Rule(
            (Similar(tuple(cells), shared, float(threshold)),), label, covered[at], correct[at], sizes[label]
        )
        for at, (cells, label) in enumerate(zip(prototypes.tolist(), labels.tolist(), strict=True))
    ]
