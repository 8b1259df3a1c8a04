"""Each way of settling conflicts between rules, in SQLite's SQL.

Anything that grows with the rules is a row of a ``VALUES`` table or a flat ``WHEN``, on which SQLite sets
no limit but the length of the statement.
"""

from functools import singledispatch

import numpy as np

from tabsift.rules.nearest import NearestRules
from tabsift.rules.ordered import OrderedRules
from tabsift.rules.ruleset import RuleSet
from tabsift.rules.sql.terms import LONGEST_CHAIN, cell, chain, condition, free_prefix, real, rows, value
from tabsift.rules.tree import TreeRules
from tabsift.rules.tree_kernel import WHOLE
from tabsift.rules.voting import VotingRules
from tabsift.runtime.context import blocks
from tabsift.table import UNSEEN, Column


def case_expression(rules: RuleSet) -> str:
    """One ``CASE`` expression over the features' names, whose value is the predicted label."""
    if not rules.n_conditions:
        label = rules[0].label if isinstance(rules, TreeRules | OrderedRules) else rules.fallback
        return f"CASE WHEN 1 = 1 THEN {value(rules.schema.classes[label])} END"
    return _expression(rules)


@singledispatch
def _expression(rules: RuleSet) -> str:
    raise TypeError(f"{type(rules).__name__} has no form in SQL.")


def _whens(rules: RuleSet) -> str:
    return "".join(
        f"\n  WHEN {chain('AND', [condition(test, rules.schema) for test in rule.tests])}"
        f" THEN {value(rules.schema.classes[rule.label])}"
        for rule in rules
        if rule.conditions
    )


@_expression.register
def _list(rules: OrderedRules) -> str:
    return f"CASE{_whens(rules)}\n  ELSE {value(rules.schema.classes[rules[-1].label])}\nEND"


@_expression.register
def _tree(rules: TreeRules) -> str:
    """One ``WHEN`` for each rule. A row that satisfies none walks the tree in fractions."""
    schema, walk, my = rules.schema, rules.walk, free_prefix(rules.schema)
    labels = [value(label) for label in schema.classes]
    branches = zip(
        range(1, len(walk.ends)),
        walk.parents[1:],
        walk.columns[1:],
        map(real, walk.lows[1:]),
        map(real, walk.highs[1:]),
        walk.shares[1:],
        strict=True,
    )
    ranks = np.argsort(rules.tie_order)
    leaves = (
        (leaf, labels[label], ranks[label], walk.votes[leaf, label])
        for leaf in np.flatnonzero(walk.ends == np.arange(1, len(walk.ends) + 1))
        for label in np.flatnonzero(walk.votes[leaf])
    )
    passes = "".join(
        f"\n          WHEN {column} THEN {_code(schema.columns[column])}" for column in rules.columns
    )
    return f"""CASE{_whens(rules)}
  ELSE (
    WITH RECURSIVE branch({my}node, {my}parent, {my}column, {my}low, {my}high, {my}share) AS {rows(branches)},
    leaf({my}node, {my}label, {my}rank, {my}vote) AS {rows(leaves)},
    walk({my}node, {my}reach, {my}low, {my}high, {my}share, {my}cell) AS (
      SELECT 0, {WHOLE}, 0, 0, {WHOLE}, NULL
      UNION ALL
      SELECT b.{my}node, w.{my}reach * IIF(w.{my}cell IS NULL, w.{my}share, {WHOLE}) / {WHOLE},
        b.{my}low, b.{my}high, b.{my}share, CASE b.{my}column{passes}
        END
      FROM walk AS w CROSS JOIN branch AS b ON b.{my}parent = w.{my}node
      WHERE COALESCE(w.{my}cell > w.{my}low AND w.{my}cell <= w.{my}high, 1)
    )
    SELECT {my}label FROM walk CROSS JOIN leaf USING ({my}node)
    WHERE COALESCE({my}cell > {my}low AND {my}cell <= {my}high, 1)
    GROUP BY {my}rank
    ORDER BY SUM({my}reach * IIF({my}cell IS NULL, {my}share, {WHOLE}) / {WHOLE} * {my}vote) DESC, {my}rank
    LIMIT 1
  )
END"""


def _code(column: Column) -> str:
    """The cell as a table holds it, with a category as its code."""
    if not column.is_category:
        return cell(column)
    codes = " ".join(f"WHEN {value(category)} THEN {code}" for code, category in enumerate(column.categories))
    return f"CASE {cell(column)} {codes} ELSE IIF({cell(column)} IS NULL, NULL, {UNSEEN:.0f}) END"


@_expression.register
def _votes(rules: VotingRules) -> str:
    """One row for each rule, with how many of its conditions hold. The ballot of the fallback is blank."""
    schema, my, ranks = rules.schema, free_prefix(rules.schema), np.argsort(rules.commonest_first)
    ballots = [(0, 0, 0, "0")] + [
        (
            ranks[rule.label],
            strength,
            len(rule.conditions),
            chain("+", [f"(({condition(test, schema)}) IS 1)" for test in rule.tests]) or "0",
        )
        for rule, strength in zip(rules, rules.strengths, strict=True)
    ]
    whens = "".join(
        f"\n  WHEN {rank} THEN {value(schema.classes[label])}"
        for rank, label in enumerate(rules.commonest_first)
    )
    return f"""CASE (
    WITH rule({my}class, {my}strength, {my}length, {my}matched) AS {rows(ballots)},
    tally AS (
      SELECT {my}class, SUM({my}strength * {my}length * ({my}matched = {my}length)) AS {my}full,
        SUM({my}strength * {my}matched) AS {my}partial
      FROM rule GROUP BY {my}class
    )
    SELECT {my}class FROM tally
    ORDER BY {my}full DESC, IIF({my}full = 0, {my}partial, 0) DESC, {my}class
    LIMIT 1
  ){whens}
END"""


@_expression.register
def _nearest(rules: NearestRules) -> str:
    """One row for each prototype. Sums of floats must keep their order, so wide ones continue in stages."""
    schema, my = rules.schema, free_prefix(rules.schema)
    stages = [
        f"rule({my}rule, {my}label) AS {rows(enumerate(value(schema.classes[r.label]) for r in rules))}"
    ]
    stages.append(f"sum0 AS (SELECT *, 0.0 AS {my}alike, 0.0 AS {my}compared FROM rule)")
    parts = blocks(len(rules.columns), LONGEST_CHAIN)
    for stage, part in enumerate(parts, start=1):
        used = rules.columns[part]
        columns = [schema.columns[column] for column in used]
        prototypes = (
            (rule, *map(_prototype_cell, columns, cells))
            for rule, cells in enumerate(rules.prototypes[:, used])
        )
        names, alike, compared = [f"{my}{position}" for position in used], "", ""
        for column, name, weight in zip(columns, names, map(real, rules.weights[used]), strict=True):
            alike += f"\n        + COALESCE({weight} * {_likeness(column, name)}, 0)"
            compared += f"\n        + {weight} * ({cell(column)} IS NOT NULL AND {name} IS NOT NULL)"
        stages.append(f"prototype{stage}({my}rule, {', '.join(names)}) AS {rows(prototypes)}")
        stages.append(
            f"sum{stage} AS (\n      SELECT {my}rule, {my}label, {my}alike{alike} AS {my}alike,"
            f"\n      {my}compared{compared} AS {my}compared"
            f"\n      FROM sum{stage - 1} JOIN prototype{stage} USING ({my}rule)\n    )"
        )
    blank = chain("AND", [f"{cell(schema.columns[column])} IS NULL" for column in rules.columns])
    tables = ",\n    ".join(stages)
    return f"""CASE
  WHEN {blank} THEN {value(schema.classes[rules.fallback])}
  ELSE (
    WITH {tables}
    SELECT {my}label FROM sum{len(parts)}
    ORDER BY COALESCE({my}alike / {my}compared, 0) DESC, {my}rule
    LIMIT 1
  )
END"""


def _prototype_cell(column: Column, held: float) -> str:
    return value(column.categories[int(held)]) if column.is_category and held >= 0 else real(held)


def _likeness(column: Column, other: str) -> str:
    if column.is_category:
        return f"({cell(column)} = +{other})"  # The plus lets the user's column decide how types compare.
    return f"MAX(0, 1 - ABS({cell(column)} - {other}) / {real(column.high - column.low or 1.0)})"
