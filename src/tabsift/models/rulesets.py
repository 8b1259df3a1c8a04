"""A rule set in a model file."""

import math
from collections import Counter
from typing import Any

import numpy as np

from tabsift.models.fields import (
    index,
    measurement,
    number,
    numbers,
    read_cells,
    require,
    sized,
    typed,
    write_cells,
)
from tabsift.rules.conditions import Condition, Interval, Missing, OtherValues, Similar, Test, Values
from tabsift.rules.nearest import NearestRules
from tabsift.rules.ordered import OrderedRules
from tabsift.rules.rated import RatedRules
from tabsift.rules.rates import Rates
from tabsift.rules.ruleset import Rule, RuleSet
from tabsift.rules.tree import Branch, TreeRules, unseen_value
from tabsift.rules.voting import VotingRules
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Kind, Schema, Task


def write_rules(rules: RuleSet) -> dict[str, Any]:
    if isinstance(rules, TreeRules):
        return {
            "policy": "tree",
            "tie_order": rules.tie_order.tolist(),
            "branches": [{"parent": parent, **_write_test(test)} for parent, test in rules.branches],
            "counts": rules.counts.tolist(),
        }
    if isinstance(rules, OrderedRules | RatedRules):
        entries = zip(rules, rules.counts.tolist(), strict=True)
        listed = [
            {"conditions": list(map(_write_test, rule.tests)), "counts": counts} for rule, counts in entries
        ]
        if isinstance(rules, RatedRules):
            rates = {name: values.tolist() for name, values in vars(rules.rates).items()}
            return {"policy": "rates", "rules": listed, **rates}
        return {"policy": "list", "rules": listed}
    stored: dict[str, Any] = {"policy": "vote", "class_counts": rules.class_counts.tolist()}
    premises: list[dict[str, Any]]
    if isinstance(rules, NearestRules):
        stored |= {"policy": "nearest", "weights": rules.weights.tolist(), "threshold": rules.threshold}
        needed = np.where(rules.weights > 0, rules.prototypes, np.nan)
        premises = [{"prototype": write_cells(cells, rules.schema.columns)} for cells in needed.tolist()]
    else:
        premises = [{"conditions": [_write_test(test) for test in rule.tests]} for rule in rules]
    stored["rules"] = [
        premise | {"label": rule.label, "rows": [rule.covered, rule.correct, rule.class_size]}
        for premise, rule in zip(premises, rules, strict=True)
    ]
    return stored


def read_rules(stored: dict[str, Any], schema: Schema) -> RuleSet:
    require(stored["policy"] in ("tree", "list", "rates", "vote", "nearest"), "the policy is unknown")
    if stored["policy"] == "tree":
        return _read_tree(stored, schema)
    if stored["policy"] == "list":
        return OrderedRules(schema, *_read_list(typed(stored["rules"], list), schema))
    if stored["policy"] == "rates":
        premises, counts = _read_list(typed(stored["rules"], list), schema)
        return RatedRules(schema, premises, counts, _read_rates(stored, schema, *counts.shape))
    class_counts = numbers(stored["class_counts"], len(schema.classes)).astype(np.intp)
    require(class_counts.any(), "no class has a row")
    entries = typed(stored["rules"], list)

    def rule(entry: dict[str, Any], *conditions: Condition) -> Rule:
        covered, correct, class_size = numbers(entry["rows"], 3).astype(np.intp).tolist()
        require(conditions and correct <= min(covered, class_size), "a rule is impossible")
        return Rule(conditions, index(entry["label"], len(schema.classes)), covered, correct, class_size)

    if stored["policy"] == "vote":
        voters = (
            rule(entry, *(_read_test(test, schema) for test in entry["conditions"])) for entry in entries
        )
        return VotingRules(schema, voters, class_counts)
    weights = tuple(numbers(stored["weights"], len(schema.columns)).tolist())
    threshold = number(stored["threshold"], 0, 1)
    require(entries and any(weights), "there is nothing to compare")
    similar = (
        Similar(tuple(read_cells(e["prototype"], schema.columns)), weights, threshold) for e in entries
    )
    return NearestRules(schema, map(rule, entries, similar), class_counts)


def _read_list(entries: list[Any], schema: Schema) -> tuple[list[tuple[Test, ...]], Ints]:
    premises = [tuple(_read_test(test, schema) for test in entry["conditions"]) for entry in entries]
    require(all(premises[:-1]) and not premises[-1], "the list does not end in its one default")
    counts = np.array([numbers(entry["counts"], len(schema.classes) or 1) for entry in entries]).astype(
        np.intp
    )
    require(counts.any(), "no class has a row")
    return premises, counts


def _read_rates(stored: dict[str, Any], schema: Schema, n_rules: int, width: int) -> Rates:
    def rates(values: Any, size: int) -> Floats:
        is_mean = schema.target.task is Task.NUMBERS
        return np.array(
            [measurement(v, Kind.NUMBER) if is_mean else number(v, 0, 1.001) for v in sized(values, size)]
        )

    return Rates(
        numbers(stored["shares"], n_rules),
        np.array([rates(row, width) for row in sized(stored["estimates"], n_rules)]),
        np.array([index(subject, width) for subject in sized(stored["subjects"], n_rules)]),
        np.array([rates(ends, 2) for ends in sized(stored["intervals"], n_rules)]),
        rates(stored["overall"], width),
    )


def _read_tree(stored: dict[str, Any], schema: Schema) -> TreeRules:
    branches, path, n_classes = [], [0], len(schema.classes)
    forks: dict[int, list[Test]] = {}
    for node, entry in enumerate(typed(stored["branches"], list), start=1):
        parent = index(entry["parent"], node)
        while path[-1] > parent:
            path.pop()
        require(path[-1] == parent, "the branches are out of order")
        path.append(node)
        unseen = unseen_value(index(entry["column"], len(schema.columns)))
        test = unseen if entry.get("codes") == list(unseen.codes) else _read_test(entry, schema)
        branches.append(Branch(parent, test))
        forks.setdefault(parent, []).append(test)
    require(
        all(_divide_a_column(tests, schema) for tests in forks.values()), "branches overlap or leave a gap"
    )

    counts = np.array([numbers(row, n_classes) for row in sized(stored["counts"], len(branches) + 1)])
    weights, parents = counts.sum(axis=1), np.array([branch.parent for branch in branches], dtype=np.intp)
    below = np.bincount(parents, weights[1:], len(weights))
    # Branches that carry under a millionth of the weight get no share of the rows that lack a cell.
    require(
        weights[0] >= 1 and np.allclose(below[parents], weights[parents], 1e-2), "the counts do not add up"
    )
    tie_order = [index(label, n_classes) for label in sized(stored["tie_order"], n_classes)]
    require(len(set(tie_order)) == n_classes, "a class is repeated")
    return TreeRules(schema, branches, counts, np.array(tie_order, dtype=np.intp))


def _divide_a_column(tests: list[Test], schema: Schema) -> bool:
    """Whether each value of one column passes exactly one of the tests."""
    first, column = tests[0], tests[0].column
    if isinstance(first, Interval):
        return tests == [Interval(column, high=first.high), Interval(column, low=first.high)]
    seen = (Values(column, (code,)) for code in range(len(schema.columns[column].categories)))
    return schema.is_category[column] and Counter(tests) == Counter([*seen, unseen_value(column)])


def _write_test(test: Test) -> dict[str, Any]:
    if isinstance(test, Missing):
        return {"column": test.column, "missing": test.is_missing}
    if isinstance(test, Values | OtherValues):
        return {
            "column": test.column,
            "codes" if isinstance(test, Values) else "other_than": list(test.codes),
        }
    bounds = {"above": test.low, "at_most": test.high}
    return {"column": test.column} | {name: bound for name, bound in bounds.items() if math.isfinite(bound)}


def _read_test(stored: dict[str, Any], schema: Schema) -> Test:
    position = index(stored["column"], len(schema.columns))
    column = schema.columns[position]
    if "missing" in stored:
        return Missing(position, typed(stored["missing"], bool))
    if column.is_category:
        kind, codes = (
            (OtherValues, stored["other_than"]) if "other_than" in stored else (Values, stored["codes"])
        )
        require(codes, "a condition is empty")
        return kind(position, tuple(index(code, len(column.categories)) for code in codes))
    require("above" in stored or "at_most" in stored, "a condition is empty")
    low = measurement(stored["above"], column.kind) if "above" in stored else -math.inf
    high = measurement(stored["at_most"], column.kind) if "at_most" in stored else math.inf
    return Interval(position, low, high)
