"""Copies and near copies within one table."""

import numpy as np

from tabsift.checks.association import linked
from tabsift.checks.near_copies import near_copies
from tabsift.checks.probe import Probe, with_units
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import counted, listing
from tabsift.runtime.findings import Finding
from tabsift.table import Table
from tabsift.table.rows import in_company

#: Fewer rows than this share cannot move a score by more than the probe's own margin.
_MEASURABLE = 0.02
_ADVICE = "Drop the repeats, or keep each row and its copies on one side of every split."


def check_copies(table: Table, honest: Table, probe: Probe) -> tuple[list[Finding], Ints]:
    """The findings, and for each row a number that it shares with its copies, exact or near.

    Effects are measured on `honest`, the same rows without leaks.
    """
    findings, positions = [], table.rows.positions
    if (exact := table.rows.copies) is not None and len(rows := in_company(exact)):
        example = positions[exact == exact[rows[0]]].tolist()
        message = (
            f"{counted(table.n_rows - len(np.unique(exact)), 'row')} of {table.n_rows:,} can be found "
            f"earlier in the table, which chance does not explain. "
            f"Rows {listing(example, 4)} are the same, for one."
        )
        advice = f"{_ADVICE} If they are separate cases, give --no-copies."
        findings.append(
            Finding(
                "copies", message, (), tuple(positions[rows].tolist()), _effect(honest, exact, probe), advice
            )
        )
    pairs = np.vstack(near_copies(table))
    sets = linked(table.n_rows, exact, pairs=pairs)
    if len(pairs):
        rows, (one, other) = np.unique(pairs), pairs[0]
        left, right = table.cells[pairs[:1_000].T]
        changed = ((left != right) & ~(np.isnan(left) & np.isnan(right))).sum(axis=0)
        names = tuple(table.schema.names[j] for j in np.argsort(-changed, kind="stable") if changed[j])
        message = (
            f"{counted(len(rows), 'row')} have a near copy, which differs in one cell or by a little in its "
            f"numbers, most often in {names[0]!r}. "
            f"Rows {positions[one]} and {positions[other]} are such a pair."
        )
        effect = (
            _effect(honest, sets, probe)
            if len(rows) >= _MEASURABLE * table.n_rows
            else _bound(len(rows), table)
        )
        findings.append(Finding("copies", message, names, tuple(positions[rows].tolist()), effect, _ADVICE))
    return findings, sets


def _effect(table: Table, sets: Ints, probe: Probe) -> str:
    if (n_rows := len(in_company(sets))) < _MEASURABLE * table.n_rows:
        return _bound(n_rows, table)
    return probe.split_effect(with_units(table, sets), "with copies held out together")


def _bound(n_rows: int, table: Table) -> str:
    share = max(n_rows / table.n_rows, 0.001)
    return f"On a random split, training has seen at most {share:.1%} of the held-out rows."
