"""Rules for a table, and how well rules learned that way do on rows they never saw."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from tabsift.evaluation import Estimate, Fold, Scores, Yardstick
from tabsift.labels import audit_table
from tabsift.learners import Predictions, train
from tabsift.registry import Family, find_method
from tabsift.rules import RuleLearner
from tabsift.rules.nearest import NearestRules
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table

DEFAULT_METHOD = "c45"
#: What `tabsift rules` sets when no method is named.
DEFAULT_PARAMETERS = {"simplify": True}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores on held-out rows, against their given labels.

    Attributes
    ----------
    protocol
        How rows were held out, in words.
    baseline
        The accuracy of always answering the commonest training class.
    confusion
        Rows by given label code and predicted label code.
    cleaning_gain
        With cleaning, its accuracy less that of the same method without, paired row by row.
    """

    protocol: str
    score: Scores
    baseline: float
    confusion: Ints
    cleaning_gain: Estimate | None

    @property
    def sentences(self) -> list[str]:
        """The conclusion in plain words."""
        accuracy, balanced = self.score.accuracy, self.score.balanced_accuracy
        said = [
            f"Held-out accuracy: {accuracy} ({self.protocol}).",
            f"Averaged by class: {balanced.value:.1%}. Guessing the commonest class: {self.baseline:.1%}.",
        ]
        if (gain := self.cleaning_gain) is not None:
            without = f"without it, accuracy is {accuracy.value - gain.value:.1%}"
            if gain.value < -gain.margin:
                said.append(f"Cleaning hurts: {without}, so leave the table alone.")
            elif gain.value > gain.margin:
                said.append(f"Cleaning helps: {without}.")
            else:
                said.append(f"Cleaning changes accuracy no more than chance would: {without}.")
        return said


@dataclass(frozen=True, eq=False)
class RuleCheck:
    """A fitted rule learner and what is known of it.

    Attributes
    ----------
    n_rows
        The rows of the table, with those dropped.
    dropped
        The positions in the table of the rows that cleaning left out, or ``None`` without cleaning.
    """

    model: RuleLearner
    n_rows: int
    dropped: Ints | None
    held_out: HeldOut | None

    def to_dict(self) -> dict[str, Any]:
        rules, held_out = self.model.rules_, self.held_out
        schema = rules.schema
        weights = rules.weights.tolist() if isinstance(rules, NearestRules) else None
        return {
            "target": schema.target.name,
            "classes": schema.classes,
            "n_rules": len(rules),
            "n_conditions": rules.n_conditions,
            "columns": [schema.names[column] for column in rules.columns],
            "weights": weights and dict(zip(schema.names, weights, strict=True)),
            "legend": rules.legend,
            "rules": [
                {
                    "rule": number,
                    "conditions": [condition.describe(schema) for condition in rule.conditions],
                    "class": schema.classes[rule.label],
                    "covered": rule.covered,
                    "coverage": rule.coverage,
                    "confidence": rule.confidence,
                }
                for number, rule in enumerate(rules, start=1)
            ],
            "dropped": self.dropped,
            "accuracy": held_out and held_out.score.accuracy.value,
            "held_out": held_out
            and {
                "protocol": held_out.protocol,
                "accuracy": held_out.score.accuracy.to_dict(),
                "balanced_accuracy": held_out.score.balanced_accuracy.to_dict(),
                "baseline": held_out.baseline,
                "cleaning_gain": held_out.cleaning_gain and held_out.cleaning_gain.to_dict(),
                "confusion": held_out.confusion,
            },
        }


def build_learner(
    method: str | None = None, parameters: dict[str, Any] | None = None, seed: int = 0
) -> RuleLearner:
    """The rule learner of this name, or with none the default: C4.5, simplified to a list."""
    preset = DEFAULT_PARAMETERS if method is None else {}
    chosen = find_method(DEFAULT_METHOD if method is None else method, Family.RULES)
    return chosen.build(preset | (parameters or {}), seed)


def learn_rules(
    table: Table,
    yardstick: Yardstick,
    context: Context,
    clean: bool = False,
    check: bool = True,
    seed: int = 0,
) -> RuleCheck:
    """Fit a copy of the yardstick's learner, with `clean` on the rows that the audit does not flag.

    With `check`, all this, audit too, is redone inside each fold and scored on its held-out rows.
    """
    yardstick.metric(table)
    flagged = audit_table(table, context, seed).flagged if clean else None
    model = clone(yardstick.learner).learn(table if flagged is None else table.take(~flagged), context)
    held_out = _hold_out(table, yardstick, context, clean, seed) if check else None
    return RuleCheck(model, table.n_rows, None if flagged is None else np.flatnonzero(flagged), held_out)


def _hold_out(table: Table, yardstick: Yardstick, context: Context, clean: bool, seed: int) -> HeldOut:
    folds = yardstick.folds(table, seed)

    def predict(fold: Fold, cleaned: bool) -> Predictions:
        aside = context.aside()
        kept = audit_table(fold.train, aside, seed).cleaned if cleaned else fold.train.everything
        return train(yardstick.learner, fold.train, kept, aside).predict(fold.test, aside)

    plain = folds.predict(lambda fold: predict(fold, False), context, "Checking on held-out rows")
    result = (
        folds.predict(lambda fold: predict(fold, True), context, "Checking the cleaning") if clean else plain
    )
    verdict = yardstick.verdict(folds, plain, result, plain)
    confusion = np.zeros((table.n_classes, table.n_classes), dtype=np.intp)
    np.add.at(confusion, (folds.truth.y, result.values), 1)
    gain = verdict.gain.accuracy if clean else None
    return HeldOut(folds.description, verdict.result, verdict.guess.accuracy.value, confusion, gain)
