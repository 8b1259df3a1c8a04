"""Odd cells: placeholders, absurd values, and cells that the rest of their row contradicts."""

from dataclasses import replace

import numpy as np

from tabsift.checks.contradictions import Contradiction, contradictions
from tabsift.checks.extremes import absurd
from tabsift.checks.placeholders import placeholders
from tabsift.checks.probe import Probe
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.errors import counted, listing
from tabsift.runtime.findings import Finding
from tabsift.table import Column, Kind, Table

#: The effect is measured for so many findings, among those that touch this share of the rows.
_MOST_MEASURED, _MEASURABLE = 2, 0.01


def check_odd_cells(table: Table, honest: Table, probe: Probe) -> list[Finding]:
    """Each kind is blanked before the next is sought, so that no cell is reported twice.

    Effects are measured on `honest`, the same rows without leaks.
    """
    cells, found = table.cells.copy(), []
    for index, column in enumerate(table.schema.columns):
        if column.kind in (Kind.NUMBER, Kind.DATE):
            found += [(index, *odd) for odd in _in_column(column, cells[:, index], table.rows.positions)]
    for broken in contradictions(replace(table, cells=cells)):
        found.append((broken.column, broken.rows, _contradicted(table, broken)))
    found.sort(key=lambda entry: -len(entry[1]))
    findings = [
        replace(finding, effect=_effect(honest, table.schema.names[index], rows, probe))
        if number < _MOST_MEASURED
        else finding
        for number, (index, rows, finding) in enumerate(found)
    ]
    if table.is_numeric:
        target = Column(table.schema.target.name, Kind.NUMBER, -1)
        findings += [finding for _, finding in _in_column(target, table.y.copy(), table.rows.positions)]
    return findings


def _in_column(column: Column, cells: Floats, positions: Ints) -> list[tuple[Ints, Finding]]:
    """The placeholders and absurd values, which are blanked in `cells`."""
    found = []

    def add(rows: Ints, what: str, advice: str) -> None:
        cells[rows] = np.nan
        low, high = (column.show(float(end(cells))) for end in (np.nanmin, np.nanmax))
        message = f"Column {column.name!r} holds {what}. Its other values run from {low} to {high}."
        where = tuple(positions[rows].tolist())
        found.append((rows, Finding("odd-cells", message, (column.name,), where, advice=advice)))

    for value in placeholders(column, cells):
        rows = np.flatnonzero(cells == value)
        what = f"{column.show(value)} in {counted(len(rows), 'row')}, which looks like a placeholder"
        add(rows, what, "If it means that the value is unknown or does not apply, make those cells empty.")
    if len(rows := np.flatnonzero(absurd(cells))):
        farthest = rows[np.abs(cells[rows] - np.nanmedian(cells)).argmax()]
        example = f"{column.show(cells[farthest])} in row {positions[farthest]}"
        what = f"{counted(len(rows), 'value')} far beyond the rest, such as {example}"
        add(rows, what, "Look for a slip of units or of the decimal mark, and correct or empty those cells.")
    return found


def _contradicted(table: Table, broken: Contradiction) -> Finding:
    column, row = table.schema.columns[broken.column], broken.rows[0]
    witnesses = [table.schema.columns[index] for index in broken.witnesses]
    seen = [
        f"{w.name!r} is {w.show(cell)}"
        for w, cell in zip(witnesses, table.cells[row, broken.witnesses], strict=True)
    ]
    expected = float(broken.expected[0])
    expected = float(f"{expected:.4g}") if column.kind is Kind.NUMBER else expected
    message = (
        f"Column {column.name!r} contradicts the rest of its row in {counted(len(broken.rows), 'row')}. "
        f"In row {table.rows.positions[row]} it is {column.show(table.cells[row, broken.column])}, but "
        f"{listing(seen)}, which points to {column.show(expected)}."
    )
    columns = (column.name, *(witness.name for witness in witnesses))
    advice = "Compare those rows with their source: one of these columns may be wrong, or the case is rare."
    return Finding(
        "odd-cells", message, columns, tuple(table.rows.positions[broken.rows].tolist()), advice=advice
    )


def _effect(table: Table, name: str, rows: Ints, probe: Probe) -> str:
    if (
        name not in table.schema.names
        or len(rows) < _MEASURABLE * table.n_rows
        or (folds := probe.effect_folds(table)) is None
    ):
        return ""
    cells = folds.table.cells.copy()
    cells[np.isin(folds.table.rows.positions, table.rows.positions[rows]), table.schema.names.index(name)] = (
        np.nan
    )
    emptied = probe.measure(replace(folds, table=replace(folds.table, cells=cells)))
    return probe.contrast(probe.measure(folds), "as they are", emptied, "with those cells empty")
