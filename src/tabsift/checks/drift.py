"""Columns whose values differ between the training and the test table by more than chance allows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import kolmogorov

from tabsift.checks.association import binned, cross_counts, independence_p
from tabsift.checks.groups import Grouping
from tabsift.checks.probe import Probe
from tabsift.checks.split import TwoTables
from tabsift.evaluation import METRICS
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.errors import counted, listing
from tabsift.runtime.findings import Finding
from tabsift.table import UNSEEN, Column, Kind, Table, Target, Task

#: The chance of any false alarm in a table, and the least share of rows that must have moved.
_FALSE_ALARMS, _LEAST_SHIFT = 1e-4, 0.03
#: How well a model must tell the tables apart when no single column does.
_LEAST_AUC = 0.55
_BINS, _MOST_ROWS = 20, 50_000


class Shift(NamedTuple):
    """How one column differs.

    Attributes
    ----------
    size
        The share of rows that would have to change: the Kolmogorov-Smirnov distance for numbers, or the
        total variation distance between bins if that is larger.
    """

    name: str
    size: float
    description: str


def check_drift(tables: TwoTables, grouping: Grouping | None) -> tuple[list[Finding], list[Shift]]:
    """The findings, and the columns that drifted, the farthest first."""
    train_rows, test_rows = _independent(tables, grouping)
    train, test = tables.train.take(train_rows), tables.test.take(test_rows)
    # Later rows are what the user asked for by naming the time.
    compared = [name != train.rows.time_name for name in train.schema.names]
    train, test = train.take(columns=compared), test.take(columns=compared)
    columns = [_comparable(train, test, index) for index in range(train.n_columns)]
    known = test.y[np.isin(test_rows, tables.labelled)]
    if len(known):
        kind, classes = (
            Kind.NUMBER if train.is_numeric else Kind.CATEGORY,
            tuple(train.schema.classes.tolist()),
        )
        columns.append(
            (Column(train.schema.target.name, kind, -1, categories=classes), train.y * 1.0, known * 1.0)
        )
    # Each column is tested twice.
    shifts = [shift for column in columns if (shift := _shift(*column, _FALSE_ALARMS / len(columns) / 2))]
    shifts.sort(key=lambda shift: -shift.size)
    if shifts:
        ranked = listing([f"{shift.name!r} ({shift.description})" for shift in shifts], 5)
        message = (
            f"The test table differs from the training table in {counted(len(shifts), 'column')}: {ranked}."
        )
    elif auc := _told_apart(train, test, tables.probe):
        message = (
            "No column has drifted alone, but how they go together has: "
            f"a model tells the tables apart with AUC {auc:.2f}."
        )
    else:
        return [], []
    advice = (
        "If the tables were prepared differently, mend that. If new data will be like the test table, "
        "trust its score, and train on rows like it."
    )
    return [
        Finding("drift", message, tuple(shift.name for shift in shifts), (), _effect(tables), advice)
    ], shifts


def _independent(tables: TwoTables, grouping: Grouping | None) -> list[Ints]:
    """The rows to compare. If the tables were split by group, then groups are what chance dealt out."""
    rng = tables.probe.rng
    rows = [rng.permutation(table.n_rows) for table in (tables.train, tables.test)]
    if (
        grouping
        and (codes := tables.codes(grouping.columns)) is not None
        and np.isin(codes[1], codes[0]).mean() < 0.01
    ):
        rows = [
            order[np.sort(np.unique(own[order], return_index=True)[1])]
            for order, own in zip(rows, codes, strict=True)
        ]
    return [order[:_MOST_ROWS] for order in rows]


def _comparable(train: Table, test: Table, index: int) -> tuple[Column, Floats, Floats]:
    """The column and its cells in both tables. Texts are compared by their length."""
    column = train.schema.columns[index]
    if not column.is_text:
        return column, train.cells[:, index], test.cells[:, index]
    before, after = (np.array([len(text) for text in table.texts(index)], float) for table in (train, test))
    return Column(column.name, Kind.NUMBER, column.position, unit="characters"), before, after


def _shift(column: Column, before: Floats, after: Floats, most_p: float) -> Shift | None:
    is_after = np.repeat([0, 1], [len(before), len(after)])
    if column.is_category:
        before = _with_unseen(before)
    bins = binned(column, np.concatenate([before, after]), 10 * _BINS if column.is_category else _BINS)
    counts = cross_counts(is_after, bins)
    shares = counts / counts.sum(axis=1, keepdims=True)
    size, p = np.abs(shares[1] - shares[0]).sum() / 2, independence_p(counts)
    known = [np.sort(cells[~np.isnan(cells)]) for cells in (before, after)]
    if not column.is_category and min(map(len, known)):
        values = np.concatenate(known)
        below = [np.searchsorted(cells, values, side="right") / len(cells) for cells in known]
        distance = np.abs(below[0] - below[1]).max()
        size = max(size, distance)
        p = min(p, kolmogorov(distance * np.sqrt(len(known[0]) * len(known[1]) / len(values))))
    if p > most_p or size < _LEAST_SHIFT:
        return None
    return Shift(column.name, float(size), _described(column, before, after, size))


def _with_unseen(before: Floats) -> Floats:
    """Training's own lone values count as unseen, since as many new ones turn up in a fair test table.

    This is Good and Turing's estimate.
    """
    _, which, counts = np.unique(before, return_inverse=True, return_counts=True)
    return np.where((counts[which] == 1) & ~np.isnan(before), UNSEEN, before)


def _described(column: Column, before: Floats, after: Floats, size: float) -> str:
    gaps = [np.isnan(cells).mean() for cells in (before, after)]
    if abs(gaps[1] - gaps[0]) >= size / 2 or 1 in gaps:
        return f"missing cells go from {gaps[0]:.0%} to {gaps[1]:.0%}"
    if column.is_category:
        values = np.unique(np.concatenate([before, after]))
        shares = [
            np.array([np.mean(cells == value) for value in values[:1_000]]) for cells in (before, after)
        ]
        at = int(np.abs(shares[1] - shares[0]).argmax())
        what = "unseen values go" if values[at] == UNSEEN else f"{column.show(values[at])!r} goes"
        return f"{what} from {shares[0][at]:.0%} to {shares[1][at]:.0%}"
    points = {
        "median": 0.5,
        "lower quartile": 0.25,
        "upper quartile": 0.75,
        "5th percentile": 0.05,
        "95th percentile": 0.95,
    }
    old, new = (np.nanquantile(cells, list(points.values()), method="lower") for cells in (before, after))
    moved = np.abs(new - old)
    at = int((moved >= moved.max() / 4).argmax())
    return f"the {list(points)[at]} goes from {column.show(old[at])} to {column.show(new[at])}"


def _told_apart(train: Table, test: Table, probe: Probe) -> float | None:
    """The AUC of a model that tells which table a row is from, if it is clearly above chance."""
    plain: Mask = ~train.schema.is_text
    if plain.sum() < 2:
        return None
    rng, size = probe.rng, min(train.n_rows, test.n_rows, 3_000)
    cells = np.vstack([table.cells[rng.permutation(table.n_rows)[:size]] for table in (train, test)])
    for index in np.flatnonzero(train.schema.is_category):
        # A value that only the test table has would give its rows away, though a fair split has them too.
        _, which, counts = np.unique(train.cells[:, index], return_inverse=True, return_counts=True)
        cells[~np.isin(cells[:, index], train.cells[counts[which] >= 10, index]), index] = np.nan
    schema = replace(train.schema, target=Target("table", Task.CLASSES, np.array([0, 1])))
    judge = replace(probe, metric=METRICS["auc"])
    if (folds := judge.folds(Table(schema, cells, np.repeat([0, 1], size)).take(columns=plain))) is None:
        return None
    auc = judge.measure(folds)
    return auc.value if auc.value >= _LEAST_AUC and auc.value - 5 * auc.standard_error > 0.5 else None


def _effect(tables: TwoTables) -> str:
    folds, on_test = tables.probe.folds(tables.train.take(columns=tables.honest)), tables.score()
    if folds is None or on_test is None:
        return ""
    return tables.probe.contrast(
        tables.probe.measure(folds), "within the training table", on_test, "on the test table"
    )
