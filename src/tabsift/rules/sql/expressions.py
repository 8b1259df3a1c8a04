"""Each way of settling conflicts between rules, in SQL that all the dialects share.

Anything that grows with the rules is a row of a ``VALUES`` table or a flat ``WHEN``, on which the databases
set no limit but the length of the statement.
"""

from collections.abc import Sequence

import numpy as np

from tabsift.rules.nearest import NearestRules
from tabsift.rules.ordered import OrderedRules
from tabsift.rules.rated import RatedRules
from tabsift.rules.ruleset import Rule, RuleSet
from tabsift.rules.sql.dialects import SQLITE, Dialect, find_dialect
from tabsift.rules.sql.terms import LONGEST_CHAIN, ColumnTerms, chain, free_prefix, rows
from tabsift.rules.tree import TreeRules
from tabsift.rules.tree_kernel import WHOLE
from tabsift.rules.voting import VotingRules
from tabsift.runtime.context import blocks
from tabsift.runtime.errors import InputError


def case_expression(rules: RuleSet, dialect: str = "sqlite", output: str = "prediction") -> str:
    """One ``CASE`` expression over the features' names."""
    writer = _Writer(rules, find_dialect(dialect))
    if isinstance(rules, OrderedRules | RatedRules):
        return writer.first_match(writer.answers(output))
    if output != "prediction":
        raise InputError(
            f"Only an ordered list gives anything but its prediction in SQL, such as {output!r}."
        )
    if not rules.n_conditions:
        label = rules[0].label if isinstance(rules, TreeRules) else rules.fallback
        return f"CASE WHEN 1 = 1 THEN {writer.labels[label]} END"
    if isinstance(rules, TreeRules):
        return writer.tree(rules)
    if isinstance(rules, VotingRules):
        return writer.votes(rules)
    assert isinstance(rules, NearestRules)
    return writer.nearest(rules)


class _Writer:
    """Writes one rule set in one dialect."""

    def __init__(self, rules: RuleSet, sql: Dialect) -> None:
        schema = rules.schema
        self.rules, self.sql, self.my = rules, sql, free_prefix(schema)
        self.terms = {at: ColumnTerms(schema.columns[at], schema.conventions, sql) for at in rules.columns}
        # Only SQLite lets one expression give both numbers and text.
        is_text = sql is not SQLITE and any(isinstance(label, str) for label in schema.classes)
        self.labels = [sql.value(str(label) if is_text else label) for label in schema.classes]

    def answers(self, output: str) -> list[str]:
        """What each rule of a list gives."""
        rules = self.rules
        if output == "rule":
            return [str(number) for number in range(1, len(rules) + 1)]
        has_rate = isinstance(rules, RatedRules) and len(self.labels) <= 2
        wants_rate = output == "rate" or (rules.is_numeric and output == "prediction")
        if isinstance(rules, RatedRules) and has_rate and wants_rate:
            return [self.sql.typed(rule.rate) for rule in rules]
        if output != "prediction":
            choices = "'prediction', 'rule' or 'rate'" if has_rate else "'prediction' or 'rule'"
            raise InputError(f"In SQL these rules can give {choices}, not {output!r}.")
        return [self.labels[rule.label] for rule in rules]

    def first_match(self, answers: Sequence[str]) -> str:
        if len(answers) == 1:
            return f"CASE WHEN 1 = 1 THEN {answers[0]} END"
        return f"CASE{self._whens(answers)}\n  ELSE {answers[-1]}\nEND"

    def _conditions(self, rule: Rule) -> list[str]:
        return [self.terms[test.column].condition(test) for test in rule.tests]

    def _whens(self, answers: Sequence[str]) -> str:
        and_below = "AND\n      "
        return "".join(
            f"\n  WHEN {chain(and_below, self._conditions(rule))}\n    THEN {answer}"
            for rule, answer in zip(self.rules, answers, strict=True)
            if rule.conditions
        )

    def tree(self, rules: TreeRules) -> str:
        """One ``WHEN`` for each rule. A row that satisfies none walks the tree in fractions."""
        walk, my, sql = rules.walk, self.my, self.sql
        branches = zip(
            range(1, len(walk.ends)),
            walk.parents[1:],
            walk.columns[1:],
            map(sql.typed, walk.lows[1:]),
            map(sql.typed, walk.highs[1:]),
            walk.shares[1:],
            strict=True,
        )
        ranks = np.argsort(rules.tie_order)
        leaves = (
            (leaf, self.labels[label], ranks[label], walk.votes[leaf, label])
            for leaf in np.flatnonzero(walk.ends == np.arange(1, len(walk.ends) + 1))
            for label in np.flatnonzero(walk.votes[leaf])
        )
        cells = "".join(f"\n          WHEN {at} THEN {terms.cell}" for at, terms in self.terms.items())
        passes = f"COALESCE(w.{my}cell > w.{my}low AND w.{my}cell <= w.{my}high, TRUE)"
        share = f"CASE WHEN w.{my}cell IS NULL THEN w.{my}share ELSE {WHOLE} END"
        reach, nothing = f"(w.{my}reach * {share} {sql.whole_division} {WHOLE})", sql.typed(np.nan)
        return f"""CASE{self._whens([self.labels[rule.label] for rule in rules])}
  ELSE (
    WITH RECURSIVE branch({my}node, {my}parent, {my}column, {my}low, {my}high, {my}share) AS {rows(branches)},
    leaf({my}node, {my}label, {my}rank, {my}vote) AS {rows(leaves)},
    walk({my}node, {my}reach, {my}low, {my}high, {my}share, {my}cell) AS (
      SELECT 0, CAST({WHOLE} AS BIGINT), {nothing}, {nothing}, {WHOLE}, {nothing}
      UNION ALL
      SELECT b.{my}node, {reach}, b.{my}low, b.{my}high, b.{my}share, CAST(CASE b.{my}column{cells}
        END AS {sql.double})
      FROM walk AS w CROSS JOIN branch AS b
      WHERE b.{my}parent = w.{my}node AND {passes}
    )
    SELECT {my}label FROM walk AS w CROSS JOIN leaf
    WHERE leaf.{my}node = w.{my}node AND {passes}
    GROUP BY {my}rank, {my}label
    ORDER BY SUM({reach} * {my}vote) DESC, {my}rank
    LIMIT 1
  )
END"""

    def votes(self, rules: VotingRules) -> str:
        """One row for each rule, with how many of its conditions hold. The fallback's ballot is blank."""
        my, ranks = self.my, np.argsort(rules.commonest_first)
        ballots = [(0, 0, 0)] + [
            (ranks[rule.label], strength, len(rule.conditions))
            for rule, strength in zip(rules, rules.strengths, strict=True)
        ]
        matches = "".join(
            f"\n        WHEN {number} THEN "
            + chain(
                "+", [f"CASE WHEN {holds} THEN 1 ELSE 0 END" for holds in self._conditions(rule)] or ["0"]
            )
            for number, rule in enumerate(rules, start=1)
        )
        whens = "".join(
            f"\n  WHEN {rank} THEN {self.labels[label]}" for rank, label in enumerate(rules.commonest_first)
        )
        numbered = rows((number, *ballot) for number, ballot in enumerate(ballots))
        return f"""CASE (
    WITH ballot({my}rule, {my}class, {my}strength, {my}length) AS {numbered},
    matched AS MATERIALIZED (
      SELECT *, CASE {my}rule{matches}
        ELSE 0 END AS {my}matched
      FROM ballot
    ),
    tally AS (
      SELECT {my}class, SUM({my}strength * {my}matched) AS {my}partial,
        SUM(CASE WHEN {my}matched = {my}length THEN {my}strength * {my}length ELSE 0 END) AS {my}full
      FROM matched GROUP BY {my}class
    )
    SELECT {my}class FROM tally
    ORDER BY {my}full DESC, CASE WHEN {my}full = 0 THEN {my}partial ELSE 0 END DESC, {my}class
    LIMIT 1
  ){whens}
END"""

    def nearest(self, rules: NearestRules) -> str:
        """One row for each prototype. Sums of floats must keep their order, so wide ones go on in stages."""
        my, sql = self.my, self.sql
        zero = sql.typed(0.0)
        stages = [
            f"labelled({my}rule, {my}label) AS {rows(enumerate(self.labels[rule.label] for rule in rules))}",
            f"sum0 AS (SELECT *, {zero} AS {my}alike, {zero} AS {my}compared FROM labelled)",
        ]
        parts = blocks(len(rules.columns), LONGEST_CHAIN)
        for stage, part in enumerate(parts, start=1):
            used = rules.columns[part]
            prototypes = (
                (rule, *map(sql.typed, cells)) for rule, cells in enumerate(rules.prototypes[:, used])
            )
            alike = compared = ""
            for at in used:
                weight, gap = sql.typed(rules.weights[at]), f"ABS({my}cell{at} - {my}{at})"
                if not rules.schema.is_category[at]:
                    gap += f" / {sql.typed(rules.schema.spans[at])}"
                alike += f"\n        + CASE WHEN {gap} < 1 THEN {weight} * (1 - {gap}) ELSE 0 END"
                compared += f"\n        + CASE WHEN {gap} IS NULL THEN 0 ELSE {weight} END"
            names = ", ".join(f"{my}{at}" for at in used)
            cells = ",".join(f"\n      {self.terms[at].cell} AS {my}cell{at}" for at in used)
            stages += [
                f"prototype{stage}({my}rule, {names}) AS {rows(prototypes)}",
                f"given{stage} AS MATERIALIZED (SELECT{cells})",
                f"sum{stage} AS (\n      SELECT {my}rule, {my}label, {my}alike{alike} AS {my}alike,"
                f"\n      {my}compared{compared} AS {my}compared"
                f"\n      FROM sum{stage - 1} JOIN prototype{stage} USING ({my}rule)"
                f" CROSS JOIN given{stage}\n    )",
            ]
        blank = chain("AND", [f"{terms.cell} IS NULL" for terms in self.terms.values()])
        tables = ",\n    ".join(stages)
        return f"""CASE
  WHEN {blank} THEN {self.labels[rules.fallback]}
  ELSE (
    WITH {tables}
    SELECT {my}label FROM sum{len(parts)}
    ORDER BY COALESCE({my}alike / NULLIF({my}compared, 0), 0) DESC, {my}rule
    LIMIT 1
  )
END"""
