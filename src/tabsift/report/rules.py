"""The report of a rule set."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tabsift.report.figures import bars, confusion, largest
from tabsift.report.page import Fact, NextStep, Page, subject_of
from tabsift.report.text import clip, distinct_clips, fitting, share
from tabsift.rules.conditions import Similar
from tabsift.rules.nearest import NearestRules
from tabsift.rules.rated import RatedRules
from tabsift.rules.reliability import FEW_ROWS, FRAGILE, NO_BETTER, rule_warnings
from tabsift.rules.ruleset import RuleSet
from tabsift.runtime.arrays import Floats
from tabsift.runtime.errors import counted
from tabsift.workflows.explaining import RuleCheck
from tabsift.workflows.rule_check import HeldOut

_MOST_RULES = 500
_MOST_CONDITIONS = 30
#: Of a prototype's columns, so many of the heaviest are in view and the rest are folded.
_OPEN_COLUMNS = 4
_MOST_FILTERS = 30
_RULE_BYTES = 600_000


def checked_rules_page(result: RuleCheck, notes: Sequence[str] = (), name: str = "") -> Page:
    """The report of rules, with how they do on held-out rows."""
    page = rules_page(result.model.rules_, notes, name, result.warnings)
    settings = ", ".join(
        f"{key}={value}" for key, value in result.model.get_params().items() if key != "n_jobs"
    )
    page.method = f"The rules were learned by {type(result.model).__name__}({settings})."
    if result.held_out is not None:
        _add_check(page, result.model.rules_, result.held_out)
    if result.cleaned is not None:
        page.lead.append(result.cleaned.sentence)
    return page


def rules_page(
    rules: RuleSet, notes: Sequence[str] = (), name: str = "", warnings: Sequence[str] | None = None
) -> Page:
    """The report of rules alone."""
    schema, n_used = rules.schema, len(rules.columns)
    warnings = rule_warnings(rules) if warnings is None else warnings
    page = Page("rules", subject_of(name, schema.target.name), notes=list(notes))
    page.headline = f"{counted(len(rules), 'rule')} on {counted(n_used, 'column')}"
    page.lead = [*_standout(rules), "The rules were not checked on held-out rows."]
    page.facts = [
        Fact("Rules", f"{len(rules):,}", f"from {counted(round(rules.class_counts.sum()), 'row')}"),
        Fact(
            "Conditions",
            f"{rules.n_conditions:,}",
            f"on {n_used:,} of {counted(len(schema.columns), 'column')}",
        ),
    ]
    page.next_steps = [
        NextStep("Answer new rows, each with its rule.", "model.explain(new_rows)"),
        NextStep("Run the rules in your database.", 'model.to_sql("postgres")'),
    ]
    widest = largest(np.array([rule.covered for rule in rules]), _MOST_RULES).tolist()
    names = distinct_clips(schema.classes)
    shown = fitting((_described(rules, at, names) | {"warning": warnings[at]} for at in widest), _RULE_BYTES)
    page.shows("The list", len(shown), len(rules), "rule", "those that cover most rows")
    classes = sorted({rule["code"] for rule in shown})
    weights = _column_weights(rules)
    page.parts = {
        "target": schema.target.name,
        "rules": sorted(shown, key=lambda rule: rule["number"]),
        "filters": [(code, names[code]) for code in classes] if 1 < len(classes) <= _MOST_FILTERS else [],
        "legend": rules.legend[0],
        "rated": _scale(rules, names) if isinstance(rules, RatedRules) else None,
        "n_fragile": warnings.count(FRAGILE),
        "n_no_better": warnings.count(NO_BETTER),
        "few_rows": FEW_ROWS,
        "weights": bars(page, "The chart of weights", "column", schema.names, weights / (weights.sum() or 1)),
        "weights_are_learned": isinstance(rules, NearestRules),
        "held_out": None,
        "confusion": None,
    }
    return page


def _add_check(page: Page, rules: RuleSet, held_out: HeldOut) -> None:
    metric, words = next(iter(held_out.metrics.items()))
    score, subject = held_out.score[metric], counted(len(rules), "rule")
    value, s = score.show(score.value), "s" * (len(rules) == 1)
    page.is_bad_news = not held_out.beats_guess
    if metric == "accuracy":
        page.headline = f"{subject} get{s} {value} of held-out rows right"
    else:
        page.headline = f"{subject} score{s} {value} in {words} on held-out rows"
    page.headline += ", not clearly better than a guess" * page.is_bad_news
    page.lead = [*(() if page.is_bad_news else _standout(rules)), *held_out.sentences[:1]]
    page.facts.insert(0, Fact(f"Held-out {words}", value, f"a guess gets {held_out.guessed}"))
    if held_out.boosting:
        boosted = held_out.boosting[metric]
        page.facts.insert(
            1, Fact("Gradient boosting", boosted.show(boosted.value), "what an unreadable model gets")
        )
    page.parts["held_out"] = held_out
    if held_out.confusion is not None:
        page.parts["confusion"] = confusion(page, rules.schema.classes, held_out.confusion)


def _standout(rules: RuleSet) -> list[str]:
    """A sentence on the rule whose rate is most surely high."""
    if not isinstance(rules, RatedRules) or len(rules) == 1 or len(rules.schema.classes) > 2:
        return []
    at = int(rules.rates.intervals[:, 0].argmax())
    rule, overall = rules[at], rules.show(rules.rates.overall[rules[at].subject])
    target, rate = clip(rules.schema.target.name), rules.show(rule.rate)
    what = (
        f"averages {rate}" if rules.is_numeric else f"is {clip(rules.schema.classes[rule.subject])} in {rate}"
    )
    return [
        f"Rule {at + 1} takes {share(rule.share)} of the rows. "
        f"There {target} {what}, against {overall} overall."
    ]


def _scale(rules: RatedRules, names: list[str]) -> dict[str, Any]:
    """What the rates are of, and the axis that they are drawn on."""
    rates, is_single = rules.rates, len(names) <= 2
    low = min(0.0, rates.intervals.min()) if rules.is_numeric else 0.0
    return {
        "heading": "Mean"
        if rules.is_numeric
        else f"Rate of {names[rules[0].subject]}"
        if is_single
        else "Rate",
        "overall": rules.show(rates.overall[rules[0].subject]) if is_single else None,
        "is_numeric": rules.is_numeric,
        "low": low,
        "span": float(rates.intervals.max() - low) or 1.0,
    }


def _described(rules: RuleSet, position: int, names: list[str]) -> dict[str, Any]:
    rule, folded = rules[position], []
    parts = [part.describe(rules.schema) for part in rule.conditions]
    if rule.conditions and isinstance(similar := rule.conditions[0], Similar):
        cells = similar.cells(rules.schema)
        parts, folded = cells[:_OPEN_COLUMNS], [clip(cell, 120) for cell in cells[_OPEN_COLUMNS:]]
    conditions = [clip(part, 600) for part in parts[:_MOST_CONDITIONS]]
    if more := len(parts) - len(conditions):
        conditions.append(counted(more, "more condition"))
    said = {
        "number": position + 1,
        "conditions": conditions or [rules.premise(rule)],
        "folded": folded[:_MOST_CONDITIONS],
        "n_folded": len(folded),
        "code": rule.label,
        "label": names[rule.label] if names else "",
        "rows": round(rule.covered),
        "coverage": float(rule.coverage),
        "confidence": float(rule.confidence),
    }
    if not isinstance(rules, RatedRules):
        return said
    rated = rules[position]
    return said | {
        "subject": names[rated.subject] if len(names) > 2 and rated.subject != rated.label else "",
        "share": rated.share,
        "rate": rules.show(rated.rate),
        "interval": rules.show_interval(rated),
        "marks": [*rated.interval, rated.rate, float(rules.rates.overall[rated.subject])],
        "lift": rated.lift,
    }


def _column_weights(rules: RuleSet) -> Floats:
    """The learned weights, or else the rows covered by the rules that read each column."""
    if isinstance(rules, NearestRules):
        return rules.weights
    weights = np.zeros(len(rules.schema.columns))
    for rule in rules:
        weights[[test.column for test in rule.tests]] += rule.covered
    return weights
