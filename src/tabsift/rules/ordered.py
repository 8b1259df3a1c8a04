"""A decision list: the first rule that matches decides."""

from collections.abc import Iterable, Sequence

import numpy as np

from tabsift.rules.conditions import Test
from tabsift.rules.ruleset import Decisions, Rule, RuleSet
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Schema, Table


class OrderedRules(RuleSet):
    """Rules that are tried in order. The last has no condition, so every row has exactly one rule.

    Coverage and confidence count only the training rows that no earlier rule took.

    Parameters
    ----------
    counts
        Those rows, by rule and label code. With one more row, shared as the classes are,
        they give the probabilities.
    """

    policy = (
        "The first rule that matches decides, so a rule's figures are for the rows that earlier rules leave."
    )

    def __init__(self, schema: Schema, premises: Iterable[tuple[Test, ...]], counts: Ints) -> None:
        sizes = counts.sum(axis=0)
        smoothed = counts + sizes / sizes.sum()
        self.counts, self.labels = counts, smoothed.argmax(axis=1)
        self._probabilities = smoothed / smoothed.sum(axis=1, keepdims=True)
        rules = (
            Rule(tests, int(label), int(own.sum()), int(own[label]), int(sizes[label]))
            for tests, label, own in zip(premises, self.labels, counts, strict=True)
        )
        super().__init__(schema, rules, sizes)

    @classmethod
    def counted_on(cls, table: Table, premises: Sequence[tuple[Test, ...]]) -> "OrderedRules":
        """The list in which each rule predicts the commonest class of the rows that it takes."""
        counts = np.zeros((len(premises), table.n_classes), dtype=np.intp)
        np.add.at(counts, (first_match(premises, table.cells), table.labels), 1)
        return cls(table.schema, premises, counts)

    @property
    def _work_per_row(self) -> int:
        return self.n_conditions // 4

    def _decide(self, cells: Floats) -> Decisions:
        rules = first_match([rule.tests for rule in self], cells)
        return Decisions(
            self.labels[rules], self._probabilities[rules], rules, np.ones(len(cells), dtype=bool)
        )


def first_match(premises: Sequence[Sequence[Test]], cells: Floats) -> Ints:
    """The position of the first premise that each row satisfies."""
    by_column = np.asfortranarray(cells)
    first = np.zeros(len(cells), dtype=np.intp)
    for position in reversed(range(len(premises))):
        matches = np.ones(len(cells), dtype=bool)
        for test in premises[position]:
            matches &= test.holds(by_column)
        first[matches] = position
    return first
