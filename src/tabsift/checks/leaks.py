"""Leaks: the certain ones that every command finds, and blurred ones that take a model to confirm."""

from dataclasses import replace

import numpy as np

from tabsift.checks.association import binned, explained
from tabsift.checks.probe import Probe, usual_metric
from tabsift.evaluation import Folds
from tabsift.runtime.arrays import Ints
from tabsift.runtime.findings import Finding
from tabsift.table import Table, Target, Task
from tabsift.table.findings import leak_finding
from tabsift.table.leaks import Leak, find_leaks
from tabsift.table.leaks.confusion import Outcomes

_MOST_PAIRS, _MOST_MEASURED, _FEWEST_ROWS = 20_000, 5, 200
#: The share of the target that a column must explain alone: a recoding of the classes, any other, a number.
_OF_A_RECODING, _OF_CLASSES, _OF_NUMBERS = 0.5, 0.85, 0.95
#: With it, at most this share of the model's shortfall may remain.
_MOST_REMAINING = 0.4
#: The correlation at which a flag marks one class of several.
_SAME_ROWS, _FEWEST_OF_A_CLASS = 0.8, 50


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
    """A column that explains nearly all of the target alone, where all the others together fall far short.

    Of several classes, it may also give one away.
    """
    if table.n_columns < 3 or table.n_rows < _FEWEST_ROWS or (folds := probe.folds(table)) is None:
        return []
    sample, n_bins = folds.table, max(table.n_classes, min(64, folds.table.n_rows // 20))
    bins = {
        index: binned(column, sample.cells[:, index], n_bins)
        for index, column in enumerate(sample.schema.columns)
        if not column.is_text and not column.no_leak
    }
    if found := _confirmed(folds, bins, probe, "the target"):
        return found
    flags = {index: codes for index, codes in bins.items() if len(np.unique(codes)) == 2}
    for label in np.flatnonzero(sample.class_counts >= _FEWEST_OF_A_CLASS) if table.n_classes > 2 else ():
        marked = sample.y == label
        # Flags of broad kinds, such as a region, hold all of some class and much else besides.
        close = {
            j: codes for j, codes in flags.items() if abs(np.corrcoef(codes, marked)[0, 1]) >= _SAME_ROWS
        }
        schema = replace(sample.schema, target=Target("class", Task.CLASSES, np.array([0, 1])))
        one_class = replace(folds, table=replace(sample, schema=schema).relabelled(marked))
        if found := _confirmed(
            one_class, close, probe, f"the class {table.schema.classes.tolist()[label]!r}"
        ):
            return found
    return []


def _confirmed(folds: Folds, bins: dict[int, Ints], probe: Probe, what: str) -> list[Leak]:
    table, outcomes, suspects = folds.table, Outcomes.of(folds.table), {}
    for index, codes in bins.items():
        least = _OF_A_RECODING if len(np.unique(codes)) <= table.n_classes else _OF_CLASSES
        if (share := explained(codes, outcomes)) >= (_OF_NUMBERS if table.is_numeric else least):
            suspects[index] = share
    if not suspects:
        return []
    index = max(suspects, key=suspects.__getitem__)
    name, judge = table.schema.names[index], replace(probe, metric=usual_metric(table))
    whole = judge.measure(folds)
    rest = judge.measure(_with_columns(folds, [other for other in table.schema.names if other != name]))
    gain = whole - rest
    if not (1 - whole.value <= _MOST_REMAINING * (1 - rest.value) and gain.value > 2 * gain.margin):
        return []
    description = (
        f"Column {name!r} all but gives the label away: alone it explains {suspects[index]:.0%} of {what}, "
        "and a model does far worse without it."
    )
    return [Leak(index, name, (name,), description)]
