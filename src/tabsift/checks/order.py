"""A target that follows the order of the rows, or a column of dates."""

import shlex

import numpy as np

from tabsift.checks.association import agreement, cross_counts, explained, independence_p
from tabsift.checks.probe import Probe, in_stretches, with_units
from tabsift.runtime.arrays import Ints, Values
from tabsift.runtime.findings import Finding
from tabsift.table import Kind, Table
from tabsift.table.leaks.confusion import Outcomes

_MOST_STRETCHES, _FEWEST_ROWS = 20, 20
#: A trend must explain this share of the target, and neighbours must agree this far beyond chance.
_LEAST_TREND, _LEAST_AGREEMENT = 0.02, 0.1
_MOST_P, _LEAST_Z = 1e-5, 4.5


def check_order(table: Table, units: Ints, probe: Probe) -> list[Finding]:
    """Each unit counts once, so that a group's neighbouring rows are no order. Nor is the user's own time."""
    if table.rows.times is not None:
        return []
    first, rng = np.sort(np.unique(units, return_index=True)[1]), probe.rng
    for index, column in enumerate(table.schema.columns):
        if column.kind is Kind.DATE:
            dated = rng.permutation(first[~np.isnan(table.cells[first, index])])
            if evidence := _evidence(table, dated[np.argsort(table.cells[dated, index], kind="stable")]):
                message = f"The target follows the dates in {column.name!r}: {evidence}."
                option = f"--time {shlex.quote(column.name)}"
                advice = f"If the model will meet later dates, hold the latest rows out: {option}."
                return [Finding("order", message, (column.name,), (), _effect(table, index, probe), advice)]
    if not (evidence := _evidence(table, first)):
        return []
    if _is_sorted(table.y[first], table.is_numeric):
        advice = "Shuffle the rows before any split, and never let a row's number or identifier be a feature."
        return [Finding("order", "The rows are sorted by their target.", advice=advice)]
    advice = (
        "If the rows are in order of time, or come in batches, hold out whole stretches: "
        "give --time or --group a column that says so."
    )
    return [
        Finding(
            "order",
            f"The target follows the row order: {evidence}.",
            (),
            (),
            _effect(table, None, probe),
            advice,
        )
    ]


def _is_sorted(y: Values, is_numeric: bool) -> bool:
    steps = np.diff(y)
    return bool(
        (steps >= 0).all()
        or (steps <= 0).all()
        or (not is_numeric and np.count_nonzero(steps) < 2 * len(np.unique(y)) - 1)
    )


def _stretches(table: Table, n_rows: int) -> Ints:
    """As many as leave enough rows of the second commonest class in each."""
    n_minor = np.sort(np.bincount(table.strata, minlength=2))[-2] * n_rows // table.n_rows
    return np.arange(n_rows) * int(np.clip(n_minor // 20, 2, _MOST_STRETCHES)) // n_rows


def _neighbours(table: Table, order: Ints) -> tuple[float, float]:
    outcomes = Outcomes.of(table)
    found = agreement(outcomes, np.column_stack([order[:-1], order[1:]]))
    # Two rows of a very rare class may meet by luck.
    return found.value, found.z if found.value * outcomes[order].changes_by_chance >= 10 else 0.0


def _evidence(table: Table, order: Ints) -> str:
    if len(order) < _FEWEST_ROWS:
        return ""
    found, stretches, y = [], _stretches(table, len(order)), table.y[order]
    counts = cross_counts(stretches, table.strata[order])
    if independence_p(counts) <= _MOST_P:
        if table.is_numeric:
            outcomes, means = Outcomes.of(table)[order], np.bincount(stretches, y) / np.bincount(stretches)
            ends = (
                np.format_float_positional(end, 3, fractional=False, trim="-")
                for end in np.sort(means)[[0, -1]]
            )
            trend = f"its mean runs between {' and '.join(ends)}"
        else:
            shares = counts / counts.sum(axis=1, keepdims=True)
            at = int((shares.var(axis=0) / shares.mean(axis=0)).argmax())
            outcomes, label = (
                Outcomes((y == np.unique(y)[at]) * 1),
                table.schema.classes.tolist()[np.unique(y)[at]],
            )
            low, high = np.sort(shares[:, at])[[0, -1]]
            trend = f"{label!r} makes up between {low:.1%} and {high:.1%} of the rows"
        if explained(stretches, outcomes) >= _LEAST_TREND:
            found.append(f"over {len(counts)} equal stretches, {trend}")
    value, z = _neighbours(table, order)
    if value >= _LEAST_AGREEMENT and z >= _LEAST_Z:
        found.append(f"each row's target resembles the next one's (correlation {value:.2f})")
    return ", and ".join(found)


def _effect(table: Table, dates: int | None, probe: Probe) -> str:
    if (folds := probe.effect_folds(with_units(table, None))) is None:
        return ""
    sample = folds.table
    order = np.arange(sample.n_rows) if dates is None else np.argsort(sample.cells[:, dates], kind="stable")
    whole = probe.measure(in_stretches(sample, order))
    return probe.contrast(probe.measure(folds), "on a random split", whole, "with whole stretches held out")
