"""Leaks: the certain ones that every command finds, and blurred ones that take a model to confirm."""

from dataclasses import replace

import numpy as np

from tabsift.checks.association import binned, explained
from tabsift.checks.probe import Probe, usual_metric
from tabsift.evaluation import Folds
from tabsift.runtime.findings import Finding
from tabsift.table import Table
from tabsift.table.findings import leak_finding
from tabsift.table.leaks import Leak, find_leaks
from tabsift.table.leaks.confusion import Outcomes

_MOST_PAIRS, _MOST_MEASURED, _FEWEST_ROWS = 20_000, 5, 200
#: The share of the target that a column must explain alone: a recoding of the classes, any other, a number.
_OF_A_RECODING, _OF_CLASSES, _OF_NUMBERS = 0.5, 0.85, 0.95
#: With it, at most this share of the model's shortfall may remain.
_MOST_REMAINING = 0.4


def check_leaks(table: Table, probe: Probe) -> tuple[list[Finding], Table]:
    """The findings, and the table without their columns, which would hide every other defect."""
    leaks = find_leaks(table, _MOST_PAIRS)
    leaks += _blurred(_without(table, leaks), probe)
    honest, findings = _without(table, leaks), []
    folds = probe.effect_folds(table) if leaks and honest is not table else None
    untainted = probe.measure(_with_columns(folds, honest.schema.names)) if folds else None
    for number, leak in enumerate({leak.columns: leak for leak in leaks}.values()):
        effect = ""
        if folds and untainted and number < _MOST_MEASURED:
            tainted = probe.measure(_with_columns(folds, [*honest.schema.names, *leak.columns]))
            effect = probe.contrast(tainted, "with the leak", untainted, "without it")
        rows = tuple(table.rows.positions[leak.exceptions].tolist())
        findings.append(replace(leak_finding(leak.columns, leak.description), rows=rows, effect=effect))
    return findings, honest


def _without(table: Table, leaks: list[Leak]) -> Table:
    """The table itself if no column would be left."""
    kept = ~np.isin(table.schema.names, [leak.name for leak in leaks])
    return table.take(columns=kept) if leaks and kept.any() else table


def _with_columns(folds: Folds, names: list[str]) -> Folds:
    return replace(folds, table=folds.table.take(columns=np.isin(folds.table.schema.names, names)))


def _blurred(table: Table, probe: Probe) -> list[Leak]:
    """A column that explains nearly all of the target alone, where all the others together fall far short."""
    if table.n_columns < 3 or table.n_rows < _FEWEST_ROWS or (folds := probe.folds(table)) is None:
        return []
    sample, outcomes = folds.table, Outcomes.of(folds.table)
    suspects = {}
    for index, (column, cells) in enumerate(zip(sample.schema.columns, sample.cells.T, strict=True)):
        if not column.is_text and not column.no_leak:
            bins = binned(column, cells, max(table.n_classes, min(64, sample.n_rows // 20)))
            least = _OF_A_RECODING if len(np.unique(bins)) <= table.n_classes else _OF_CLASSES
            if (share := explained(bins, outcomes)) >= (_OF_NUMBERS if table.is_numeric else least):
                suspects[index] = share
    if not suspects:
        return []
    index = max(suspects, key=suspects.__getitem__)
    name, judge = table.schema.names[index], replace(probe, metric=usual_metric(table))
    whole = judge.measure(folds)
    rest = judge.measure(_with_columns(folds, [other for other in table.schema.names if other != name]))
    if not 1 - whole.value + whole.margin <= _MOST_REMAINING * (1 - rest.value):
        return []
    description = (
        f"Column {name!r} all but gives the label away: alone it explains {suspects[index]:.0%} of the "
        "target, and a model does far worse without it."
    )
    return [Leak(index, name, (name,), description)]
