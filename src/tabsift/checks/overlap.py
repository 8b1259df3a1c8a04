"""Rows and groups of the test table that training has seen. The findings' rows are the test table's."""

import numpy as np
from scipy.special import bdtrc

from tabsift.checks.groups import Grouping
from tabsift.checks.near_copies import near_copies
from tabsift.checks.split import TwoTables
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.errors import counted
from tabsift.runtime.findings import Finding
from tabsift.table import Table
from tabsift.table.copies import find_copies

#: Near copies come in clusters, which the test does not allow for, so they need more evidence.
_MOST_P, _MOST_P_OF_NEAR_COPIES = 1e-3, 1e-7
_MANY = 0.01


def check_overlap(tables: TwoTables, grouping: Grouping | None, copies: bool = True) -> list[Finding]:
    """Without `copies`, equal rows are separate cases, and count only if the test table has too many."""
    both, n_train = tables.stacked, tables.train.n_rows
    first = np.arange(both.n_rows) if both.first_equal is None else both.first_equal
    findings, reported = [], np.zeros(tables.test.n_rows, bool)

    def add(seen: Mask, partners: Ints, what: str, advice: str, columns: tuple[str, ...] = ()) -> None:
        if not len(rows := np.flatnonzero(seen)):
            return
        positions, partner = tables.test.rows.positions[rows], tables.train.rows.positions[partners[rows[0]]]
        message = (
            f"{len(rows):,} of {counted(len(seen), 'test row')} {what}. "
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
    if _excess_p(equal, np.bincount(first[:n_train])[first[:n_train]] > 1) > _MOST_P:
        # No more than among the training rows, so those that are equal by chance are fair.
        found = find_copies(both) if copies and equal.any() else None
        equal &= found is not None and found[n_train:] < n_train
    add(equal, first[n_train:], "can be found in the training table", drop)

    if copies:
        partners = _near_partners(both, first, n_train)
        add(partners >= 0, partners, "have a near copy in the training table", drop)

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


def _near_partners(both: Table, first: Ints, n_train: int) -> Ints:
    """For each test row, the training row that it nearly copies, or -1.

    Separate cases that differ little, such as two bookings by one family, come in new data too. So near
    copies count if the test table has more than its share, or if many rows were nudged before the split.
    """
    nudged, edited = near_copies(both)
    is_distinct, is_test = first == np.arange(both.n_rows), np.arange(both.n_rows) >= n_train
    partners = _partners(np.vstack([nudged, edited]), both.n_rows, n_train)
    near = partners >= 0
    if _excess_p(near[is_distinct & is_test], near[is_distinct & ~is_test]) > _MOST_P_OF_NEAR_COPIES:
        partners = _partners(nudged, both.n_rows, n_train)
        if np.mean(partners[is_test] >= 0) < _MANY:
            partners[:] = -1
    return np.where(is_test[first], partners[first], -1)[n_train:]


def _excess_p(test: Mask, train: Mask) -> float:
    """The chance that so many test rows have a match in training, given how many training rows have one.

    Within training, each match is counted from both of its rows.
    """
    n_matches = int(test.sum()) + (int(train.sum()) + 1) // 2
    return (
        float(bdtrc(test.sum() - 1, n_matches, len(test) / (len(test) + len(train) / 2)))
        if test.any()
        else 1.0
    )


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
