"""Columns that give the target away. Every command looks for them, so the search reads a sample."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from tabsift.runtime.errors import InputError, suggestion
from tabsift.table.leaks.formulas import formula_leaks
from tabsift.table.leaks.leak import Leak
from tabsift.table.leaks.pairs import pair_leaks
from tabsift.table.leaks.single import screened, single_leak
from tabsift.table.table import Table

__all__ = ["Leak", "declare_no_leak", "find_leaks"]

_MOST_CELLS = 10_000_000
_SCREENED_ROWS, _SCREENED_PER_CLASS = 160, 8


def find_leaks(table: Table, most_pairs: int = 1_000) -> list[Leak]:
    """The features that determine the target alone, by their gaps, in a pair or in a sum.

    Where most features do so alone, the table is merely easy. Of many pairs, `most_pairs` are tried.
    """
    sample = _sample(table)
    columns = table.schema.columns
    if sample.n_rows < 2 or np.ptp(sample.y) == 0:
        return []
    screen = _screen(sample)
    suspects = [j for j in screened(screen) if not columns[j].is_text and not columns[j].no_leak]
    leaks = [leak for j in suspects if (leak := single_leak(table, sample, j))]
    if len(leaks) > table.n_columns / 2:
        return []
    # A declared column may still be the other half of a leak.
    others = np.setdiff1d(np.flatnonzero(~table.schema.is_text), [leak.column for leak in leaks])
    together = formula_leaks(table, sample, others) if table.is_numeric else []
    together = together or pair_leaks(sample, screen, others, most_pairs)
    return leaks + [leak for leak in together if not columns[leak.column].no_leak]


def declare_no_leak(table: Table, names: str | Iterable[str]) -> Table:
    """The table, with these columns marked as known before the target is."""
    declared = {names} if isinstance(names, str) else set(map(str, names))
    known = [*table.schema.names, *(column.name for column in table.schema.set_aside)]
    for name in sorted(declared.difference(known)):
        raise InputError(f"There is no column {name!r} to declare no leak. {suggestion(name, known)}")
    if not declared:
        return table
    columns = tuple(replace(c, no_leak=True) if c.name in declared else c for c in table.schema.columns)
    return replace(table, schema=replace(table.schema, columns=columns))


def _sample(table: Table) -> Table:
    """Rows in random order, one of each unit: a patient's birthday gives away nothing but the patient."""
    rows = np.random.default_rng(0).permutation(table.n_rows)
    if table.rows.units is not None:
        # A few large groups, such as hospitals, would leave too few rows to judge by.
        first = np.sort(np.unique(table.rows.units[rows], return_index=True)[1])
        rows = rows[first] if len(first) >= min(200, table.n_rows // 10) else rows
    return table.take(rows[: int(np.clip(_MOST_CELLS // table.n_columns, 2_000, 20_000))])


def _screen(sample: Table) -> Table:
    """The few rows that clear most columns and pairs: as many of each class, so that a rare one counts."""
    if sample.is_numeric:
        return sample.take(slice(_SCREENED_ROWS))
    turns = pd.Series(sample.y).groupby(sample.y).cumcount().to_numpy()
    rows = np.argsort(turns, kind="stable")[: max(_SCREENED_ROWS, _SCREENED_PER_CLASS * sample.n_classes)]
    return sample.take(np.random.default_rng(0).permutation(rows))
