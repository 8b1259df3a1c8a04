"""Which rules deserve little trust, whatever their training figures say."""

import numpy as np

from tabsift.rules.rated import RatedRules
from tabsift.rules.rates import independent_rows_of
from tabsift.rules.ruleset import RuleSet
from tabsift.runtime.arrays import Mask
from tabsift.table import Table

#: A rule that rests on fewer independent rows than this can be perfect by chance.
FEW_ROWS = 10
FRAGILE, NO_BETTER = "few rows", "no better than a guess"


def rest_on_few_rows(rules: RuleSet, table: Table | None = None) -> Mask:
    """With the training table, its copies and groups count for what they are worth."""
    worth = 1.0 if table is None or table.rows.units is None else independent_rows_of(table) / table.n_rows
    return np.array([bool(rule.conditions) and rule.covered * worth < FEW_ROWS for rule in rules], dtype=bool)


def _no_better_than_guessing(rules: RuleSet) -> Mask:
    """Whether a rule's class is no commoner among its rows than in the whole table."""
    if isinstance(rules, RatedRules):  # Its rules give rates, and a low one says as much as a high one.
        return np.zeros(len(rules), dtype=bool)
    shares = rules.class_counts / rules.class_counts.sum()
    return np.array(
        [bool(rule.conditions and rule.covered) and rule.confidence <= shares[rule.label] for rule in rules],
        dtype=bool,
    )


def rule_warnings(rules: RuleSet, table: Table | None = None) -> list[str]:
    """For each rule, `FRAGILE`, `NO_BETTER` or nothing."""
    flaws = [rest_on_few_rows(rules, table), _no_better_than_guessing(rules)]
    return np.select(flaws, [FRAGILE, NO_BETTER], "").tolist()
