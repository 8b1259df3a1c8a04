"""Rows and groups of the test table that training has seen. The findings' rows are the test table's."""

import numpy as np

from tabsift.checks.groups import Grouping
from tabsift.checks.near_copies import near_copies
from tabsift.checks.split import TwoTables
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.errors import counted
from tabsift.runtime.findings import Finding
from tabsift.table.copies import first_equal, with_copies
from tabsift.table.rows import RowInfo

_LEAST_Z = 4.0


def check_overlap(tables: TwoTables, grouping: Grouping | None, copies: bool = True) -> list[Finding]:
    """Without `copies`, equal rows are separate cases, and count only if the test table has too many."""
    both, n_train = tables.stacked, tables.train.n_rows
    first = first_equal(both.cells)
    first = np.arange(both.n_rows) if first is None else first
    findings, reported = [], np.zeros(tables.test.n_rows, bool)

    def add(seen: Mask, partners: Ints, what: str, advice: str, columns: tuple[str, ...] = ()) -> None:
        if not len(rows := np.flatnonzero(seen)):
            return
        positions, partner = tables.test.rows.positions[rows], tables.train.rows.positions[partners[rows[0]]]
        message = (
            f"{counted(len(rows), 'test row')} of {len(seen):,} {what}. "
            f"Test row {positions[0]} matches training row {partner}, for one."
        )
        reported[rows] = True
        findings.append(
            Finding(
                "overlap",
                message,
                columns,
                tuple(positions.tolist()),
                tables.effect_of(seen, partners),
                advice,
            )
        )

    drop = "Drop them from one of the tables."
    equal = first[n_train:] < n_train
    if not _exceeds(equal, np.bincount(first[:n_train])[first[:n_train]] > 1):
        # No more than among the training rows, so those that are equal by chance are fair.
        found = with_copies(RowInfo(first), both.cells).copies if copies and equal.any() else None
        equal &= found is not None and found[n_train:] < n_train
    add(equal, first[n_train:], "can be found in the training table", drop)

    nudged, edited = near_copies(both)
    distinct = first == np.arange(both.n_rows)
    near = _partners(edited, both.n_rows, n_train) >= 0
    # Separate cases that differ in one cell, such as two bookings by a family, come in new data too.
    too_many = _exceeds(near[n_train:][distinct[n_train:]], near[:n_train][distinct[:n_train]])
    partners = _partners(np.vstack([nudged, edited]) if too_many else nudged, both.n_rows, n_train)[
        first[n_train:]
    ]
    add(
        (partners >= 0) & (first[n_train:] >= n_train),
        partners,
        "have a near copy in the training table",
        drop,
    )

    if grouping:
        partners = _same_key(tables, grouping.columns)
        what = f"belong to a group, by {' and '.join(map(repr, grouping.columns))}, that training has too"
        add(
            partners >= 0,
            partners,
            what,
            "If the model will meet new groups, split by group.",
            grouping.columns,
        )
    for name in tables.identifiers:
        if not grouping or name not in grouping.columns:
            partners = _same_key(tables, (name,))
            if _resemble(tables, partners):
                add(
                    (partners >= 0) & ~reported,
                    partners,
                    f"have the same {name!r} as a training row",
                    drop,
                    (name,),
                )
    return findings


def _exceeds(test: Mask, train: Mask) -> bool:
    """Whether more test rows have a match in training than training rows do. Matches come in pairs."""
    if not len(test):
        return False
    share = (test.sum() + train.sum()) / (len(test) + len(train))
    error = np.sqrt(share * (1 - share) * (1 / len(test) + 2 / len(train)))
    return bool(test.mean() - train.mean() > _LEAST_Z * error)


def _partners(pairs: Ints, n_rows: int, n_train: int) -> Ints:
    """For each row, a training row that it is paired with, or -1."""
    partners = np.full(n_rows, -1)
    for own, other in (pairs.T, pairs.T[::-1]):
        partners[own[other < n_train]] = other[other < n_train]
    return partners


def _same_key(tables: TwoTables, columns: tuple[str, ...]) -> Ints:
    """For each test row, the first training row with its key, or -1."""
    if (codes := tables.codes(columns)) is None:
        return np.full(tables.test.n_rows, -1)
    first = np.unique(np.concatenate(codes), return_index=True)[1][codes[1]]
    return np.where(first < tables.train.n_rows, first, -1)


def _resemble(tables: TwoTables, partners: Ints) -> bool:
    """Whether rows of the same identifier are the same case, and not two files that each count from 1."""
    rows = np.flatnonzero(partners >= 0)[:2_000]
    if not len(rows):
        return False
    cells, train = tables.test.cells[rows], tables.train.cells
    strangers = np.random.default_rng(0).integers(len(train), size=len(rows))
    differ, by_chance = (np.mean(np.abs(cells - train[others]) > 0) for others in (partners[rows], strangers))
    return bool(differ < by_chance / 2 and by_chance * cells.size >= 20)
