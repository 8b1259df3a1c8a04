"""What an audit does about columns that give the target away.

An *echo*, a column computed from the target, repeats its mistakes and is left out. One that defines the
target exposes them, and stays.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tabsift.labels.assessment import Assessment
from tabsift.labels.classes import ClassAssessment
from tabsift.labels.further import Further, disagreeing, flagging
from tabsift.runtime.findings import Finding
from tabsift.table import Table
from tabsift.table.leaks import Leak

#: The share of the rows that may disagree with a leak for it to pass as a rule.
_FEW_EXCEPTIONS = 0.05
_ON_A_RULE = "The audit flags the rows that break this rule."
_ADVICE = "If it is known before the target is, say so with --no-leak (in Python, no_leak=)."


def assess_despite(
    leaks: list[Leak], table: Table, assess: Callable[[Table], Assessment]
) -> tuple[Assessment, Further, list[Finding]]:
    """The assessment from the columns that can be trusted, its judge of further rows, and the findings."""
    echoes = [leak.column for leak in leaks if not leak.defines_target]
    honest = np.delete(np.arange(table.n_columns), echoes if len(echoes) < table.n_columns else [])
    assessment, importance = assess(table.take(columns=honest)), np.zeros(table.n_columns)
    importance[honest] = assessment.importance
    assessment = replace(assessment, importance=importance)
    further = Further.of(assessment, honest)
    effect = "It would vouch for every mistake, so the audit did without it."

    # An audit of numbers finds a formula by itself.
    if leaks and not table.is_numeric:
        if len(echoes) < len(leaks):
            assessment = flagging(assessment, np.concatenate([leak.exceptions for leak in leaks]))
            further = further.defined_by(table, [leak.column for leak in leaks])
        elif not assessment.flagged.any() and (by_leak := _by_exceptions(assess(table))):
            assessment = by_leak
            further = replace(Further.of(by_leak, table.everything.columns), follows_echo=True)
            effect = "The other columns contradict no label, so the audit flags those that disagree with it."
    findings = [leak_finding(leak, _ON_A_RULE if leak.defines_target else effect) for leak in leaks]
    return assessment, further, findings


def leak_finding(leak: Leak, effect: str) -> Finding:
    advice = "" if leak.defines_target else _ADVICE
    return Finding("leak", leak.description, leak.columns, effect=effect, advice=advice)


def _by_exceptions(whole: Assessment) -> Assessment | None:
    """Whichever came first, a column or the label, the few rows on which they differ are suspect."""
    assert isinstance(whole, ClassAssessment)
    rows = disagreeing(whole)
    are_few = 0 < len(rows) <= _FEW_EXCEPTIONS * len(whole.labels)
    return flagging(whole, rows) if whole.conclusive and are_few else None
