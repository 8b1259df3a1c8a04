"""Learn rules for a table, and find out how far to trust them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from tabsift.evaluation import Fold, Folds, Yardstick
from tabsift.labels import audit_table
from tabsift.learners import takes_weights
from tabsift.registry import Family, find_method
from tabsift.rules import RuleList, RuleListRegressor, RuleModel
from tabsift.rules.nearest import NearestRules
from tabsift.rules.rated import RatedRule
from tabsift.rules.reliability import rule_warnings
from tabsift.rules.ruleset import Rule
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted
from tabsift.table import Table
from tabsift.workflows import cleaning
from tabsift.workflows.rule_check import FoldRules, HeldOut, score_rules

#: Models are of different kinds if one has this many times the conditions of the other, and some more.
_UNLIKE, _SOME_MORE = 3, 30


@dataclass(frozen=True, eq=False)
class RuleCheck:
    """A fitted rule learner and what is known of it.

    Attributes
    ----------
    table
        The rows that it learned from, where they are known.
    cleaned
        What became of the rows that the audit flagged, if it was asked.
    """

    model: RuleModel
    table: Table | None = None
    cleaned: cleaning.Cleaning | None = None
    held_out: HeldOut | None = None

    @cached_property
    def warnings(self) -> list[str]:
        """For each rule, why not to trust it, or nothing."""
        return rule_warnings(self.model.rules_, self.table)

    def to_dict(self) -> dict[str, Any]:
        rules, held_out = self.model.rules_, self.held_out
        schema, verdict = rules.schema, self.cleaned and self.cleaned.verdict
        weights = rules.weights.tolist() if isinstance(rules, NearestRules) else None
        return {
            "target": schema.target.name,
            "task": schema.target.task,
            "classes": schema.classes,
            "n_rules": len(rules),
            "n_conditions": rules.n_conditions,
            "columns": [schema.names[column] for column in rules.columns],
            "weights": weights and dict(zip(schema.names, weights, strict=True)),
            "legend": rules.legend,
            "rules": [
                {"rule": at + 1, **self._described(rule), "warning": self.warnings[at] or None}
                for at, rule in enumerate(rules)
            ],
            "accuracy": held_out.score.accuracy.value if held_out and not rules.is_numeric else None,
            "held_out": held_out and held_out.to_dict(verdict.gain.get("accuracy") if verdict else None),
            "verdict": verdict and verdict.to_dict(),
        }

    def _described(self, rule: Rule) -> dict[str, Any]:
        rules = self.model.rules_
        classes = rules.schema.classes
        said: dict[str, Any] = {
            "conditions": [condition.describe(rules.schema) for condition in rule.conditions],
            "covered": rule.covered,
        }
        if not rules.is_numeric:
            said |= {"class": classes[rule.label], "coverage": rule.coverage, "confidence": rule.confidence}
        if isinstance(rule, RatedRule):
            rate = (
                {"mean": rule.rate}
                if rules.is_numeric
                else {"rate_of": classes[rule.subject], "rate": rule.rate}
            )
            said |= {"share": rule.share, **rate, "interval": rule.interval, "lift": rule.lift}
        return said


def build_learner(
    method: str | None = None, parameters: dict[str, Any] | None = None, seed: int = 0
) -> RuleModel:
    """The rule learner of this name, or with none the short list."""
    if method is None and {"simplify", "condition_cost", "confidence", "min_leaf"} & set(parameters or ()):
        raise InputError("That parameter is one of C4.5's. Add --method c45 --param simplify=true.")
    return find_method(method or "list", Family.RULES).build(parameters, seed)


def learn_rules(
    table: Table,
    yardstick: Yardstick,
    context: Context,
    clean: bool = False,
    check: bool = True,
    seed: int = 0,
) -> RuleCheck:
    """Fit a copy of the yardstick's learner. With `clean`, drop the flagged rows first if that helps.

    With `check`, all this, audit too, is redone inside each fold and scored on its held-out rows.
    """
    learner, table = _suited(yardstick.learner, table), table.without_text()
    yardstick = Yardstick(learner, yardstick.scoring, yardstick.cv, yardstick.test)
    yardstick.metric(table)
    if table.rows.weights is not None and not takes_weights(learner):
        context.note(
            f"The weights count in every held-out score, but {type(learner).__name__} learns without them."
        )
    cleaned = (
        cleaning.clean(audit_table(table, context, seed), yardstick, context, seed, check) if clean else None
    )
    known = table.take(cleaned.kept.rows) if cleaned else table
    model = clone(learner).learn(known, context)
    if not check:
        return RuleCheck(model, known, cleaned)

    def learn_fold(fold: Fold) -> FoldRules:
        aside = context.aside()
        if fold.train is table:
            return FoldRules.of(model, fold, aside)
        rows = fold.train
        if cleaned and cleaned.repeat and len(cleaned.dropped):
            rows = rows[cleaned.repeat(rows, aside, cleaned.kept.size)]
        return FoldRules.of(clone(learner).learn(rows, aside), fold, aside)

    folds = yardstick.folds(table, seed)
    found = folds.map(learn_fold, context, "Checking on held-out rows")
    middling = int(np.argsort([fold.model.rules_.n_conditions for fold in found])[len(found) // 2])
    if _are_unlike(model, found[middling].model):
        # The folds' score would say nothing of these rules, so give rules that have a score of their own.
        known, scored = folds[middling].train, found[middling].model
        context.note(
            f"The method is unstable on this table: all rows give {counted(len(model.rules_), 'rule')}, and "
            f"{known.n_rows:,} of them give {len(scored.rules_):,}. "
            "These are the latter, since only they were checked."
        )
        split, model, found = folds.splits[middling], scored, [found[middling]]
        folds = Folds(table, [split], f"a holdout of {counted(len(split.test), 'row')}")
    return RuleCheck(model, known, cleaned, score_rules(folds, found, yardstick, context, seed))


def _suited(learner: RuleModel, table: Table) -> RuleModel:
    if table.is_numeric and type(learner) is RuleList:
        return RuleListRegressor(**learner.get_params())
    if not isinstance(learner, RuleListRegressor):
        table.require_classes(type(learner).__name__)
    return learner


def _are_unlike(one: RuleModel, other: RuleModel) -> bool:
    fewer, more = sorted((one.rules_.n_conditions, other.rules_.n_conditions))
    return more > _UNLIKE * fewer + _SOME_MORE
