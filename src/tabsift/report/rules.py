"""The report of a rule set."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tabsift.report.figures import bars, confusion, largest
from tabsift.report.page import Fact, Page, subject_of
from tabsift.report.text import clip, fitting, share
from tabsift.rules.nearest import NearestRules
from tabsift.rules.ruleset import RuleSet
from tabsift.runtime.arrays import Floats
from tabsift.runtime.errors import counted
from tabsift.workflows.explaining import RuleCheck

_MOST_RULES = 500
_MOST_CONDITIONS = 30
_RULE_BYTES = 800_000


def checked_rules_page(result: RuleCheck, notes: Sequence[str] = (), name: str = "") -> Page:
    """The report of rules, with how they do on held-out rows."""
    page, held_out = rules_page(result.model.rules_, notes, name), result.held_out
    if result.dropped is not None:
        page.notes.append(
            f"Cleaning dropped {len(result.dropped):,} of {counted(result.n_rows, 'row')} first."
        )
    if held_out is not None:
        accuracy, n_rules = held_out.score.accuracy, len(result.model.rules_)
        verb = "gets" if n_rules == 1 else "get"
        page.headline = f"{counted(n_rules, 'rule')} {verb} {accuracy.value:.1%} of held-out rows right"
        page.lead = held_out.sentences[1:]
        page.facts.insert(
            0,
            Fact(
                "Held-out accuracy",
                share(accuracy.value),
                f"± {100 * accuracy.margin:.1f}, by {held_out.protocol}",
            ),
        )
        page.parts["confusion"] = confusion(page, result.model.rules_.schema.classes, held_out.confusion)
    return page


def rules_page(rules: RuleSet, notes: Sequence[str] = (), name: str = "") -> Page:
    """The report of rules alone."""
    schema, n_used = rules.schema, len(rules.columns)
    page = Page("rules", subject_of(name, schema.target.name), notes=list(notes))
    page.headline = f"{counted(len(rules), 'rule')} on {counted(n_used, 'column')}"
    page.lead = ["These figures describe the training rows. The rules were not checked on held-out rows."]
    page.facts = [
        Fact("Rules", f"{len(rules):,}", f"from {counted(round(rules.class_counts.sum()), 'row')}"),
        Fact(
            "Conditions", f"{rules.n_conditions:,}", f"{rules.n_conditions / max(1, len(rules)):,.1f} a rule"
        ),
        Fact("Columns used", f"{n_used:,}", f"of {len(schema.columns):,}"),
    ]
    widest = largest(np.array([rule.covered for rule in rules]), _MOST_RULES).tolist()
    shown = fitting((_described(rules, position) for position in widest), _RULE_BYTES)
    page.shows("The list", len(shown), len(rules), "rule", "those that cover most rows")
    weights = _column_weights(rules)
    page.parts = {
        "target": schema.target.name,
        "rules": sorted(shown, key=lambda rule: rule["number"]),
        "legend": rules.legend[0],
        "weights": bars(page, "The chart of weights", "column", schema.names, weights / (weights.sum() or 1)),
        "weights_are_learned": isinstance(rules, NearestRules),
        "confusion": None,
    }
    return page


def _described(rules: RuleSet, position: int) -> dict[str, Any]:
    rule = rules[position]
    conditions = [clip(part.describe(rules.schema), 600) for part in rule.conditions[:_MOST_CONDITIONS]]
    if more := len(rule.conditions) - len(conditions):
        conditions.append(counted(more, "more condition"))
    return {
        "number": position + 1,
        "conditions": conditions or [rules.premise(rule)],
        "label": clip(rules.schema.classes[rule.label]),
        "rows": round(rule.covered),
        "coverage": float(rule.coverage),
        "confidence": float(rule.confidence),
    }


def _column_weights(rules: RuleSet) -> Floats:
    """The learned weights, or else the rows covered by the rules that read each column."""
    if isinstance(rules, NearestRules):
        return rules.weights
    weights = np.zeros(len(rules.schema.columns))
    for rule in rules:
        weights[[test.column for test in rule.tests]] += rule.covered
    return weights
