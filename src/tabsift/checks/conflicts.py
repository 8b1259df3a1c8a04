"""Identical rows with different targets."""

import numpy as np
import pandas as pd

from tabsift.runtime.errors import counted, listing
from tabsift.runtime.findings import Finding
from tabsift.table import Table
from tabsift.table.conflicts import find_conflicts


def check_conflicts(table: Table) -> list[Finding]:
    """Rows that are equal by chance seldom share a measurement, so with numbers only copies count."""
    sets, copies = find_conflicts(table), table.rows.copies
    if table.is_numeric:
        sets = [rows for rows in sets if copies is not None and copies[rows[0]] == copies[rows[1]]]
    if not sets:
        return []
    rows, positions = np.concatenate(sets), table.rows.positions
    which, y = np.repeat(np.arange(len(sets)), list(map(len, sets))), pd.Series(table.y[rows])
    if table.is_numeric:
        floor = np.sqrt(np.square(y - y.groupby(which).transform("mean")).sum() / table.n_rows)
        effect = f"No model can reach an RMSE below {floor:.3g} on this table."
    else:
        outvoted = len(rows) - int(y.groupby([which, y]).size().groupby(level=0).max().sum())
        effect = f"Any model gets at least {counted(outvoted, 'row')} of {table.n_rows:,} wrong."
    message = (
        f"{counted(len(sets), 'set')} of identical rows, {len(rows):,} rows in all, "
        f"{'has' if len(sets) == 1 else 'have'} different targets. "
        f"Rows {listing(positions[sets[0]].tolist(), 4)} are one."
    )
    advice = "Either some targets are wrong, or the table lacks a column that tells these rows apart."
    return [Finding("conflicts", message, (), tuple(np.sort(positions[rows]).tolist()), effect, advice)]
