"""Which rows to learn from and which to score. Rows of one unit, a group or a set of copies, never part."""

import warnings
from collections.abc import Sized
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tabsift.estimators.constraints import NONE, Constraint, having, whole
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.errors import InputError
from tabsift.table import Table
from tabsift.table.sampling import shuffled_by_class

#: A holdout is a fifth of the rows, or so many if that is fewer.
MOST_HELD_OUT = 20_000
#: Fewer groups than this give a wide margin, however many rows they hold.
_GROUPS_WANTED = 100
#: By time, folds score this last share of the rows, so that each learns from most of the past.
_LATER_SHARE = 0.4

#: What a ``cv`` parameter may be.
CV = (
    having("get_n_splits", "a scikit-learn splitter")
    | whole(2)
    | Constraint("a list of training and test positions", lambda v: _are_pairs(v))
    | NONE
)


class Split(NamedTuple):
    """Sorted positions in one table."""

    train: Ints
    test: Ints


def fold_numbers(table: Table, n_folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Units are dealt out class by class, as far as they go."""
    unit_of, strata = _units(table)
    order = rng.permutation(len(strata))
    folds = np.empty(len(strata), dtype=np.intp)
    folds[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(strata)) % n_folds
    return folds[unit_of]


def partition(table: Table, n_folds: int, rng: np.random.Generator) -> list[Split]:
    """Stratified folds in which every row is scored once, whatever its time."""
    folds = fold_numbers(table, n_folds, rng)
    return [_holding_out(table, folds == fold) for fold in range(folds.max() + 1)]


def holdout(table: Table, rng: np.random.Generator, n_rows: int | None = None) -> Split:
    """One stratified split, whatever the time, that holds out about `n_rows` and never a whole class."""
    unit_of, strata = _units(table)
    wanted = n_rows or min(table.n_rows // 5, MOST_HELD_OUT)
    # The order starts with a unit of each class.
    order = shuffled_by_class(strata, rng)[::-1]
    n_units = int(np.searchsorted(np.cumsum(np.bincount(unit_of)[order]), wanted)) + 1
    n_units = max(n_units, 0 if n_rows else min(len(strata) // 5, _GROUPS_WANTED))
    is_held = np.zeros(len(strata), dtype=bool)
    is_held[order[: max(1, min(n_units, len(strata) - len(np.unique(strata))))]] = True
    return _holding_out(table, is_held[unit_of])


def by_time(table: Table, n_folds: int, rng: np.random.Generator) -> list[Split]:
    """Splits that learn from earlier rows and score later ones; with groups, those of other groups."""
    times, copies = table.rows.times, table.rows.copies
    assert times is not None
    moments = np.unique(times)
    if len(moments) < 2:
        raise InputError("Every row has the same time, so none is earlier than another.")
    first_share = 1 - _LATER_SHARE if n_folds > 1 else 0.8
    shares = np.linspace(first_share, 1, n_folds, endpoint=False)
    cuts = [*np.unique(np.maximum(np.quantile(times, shares, method="higher"), moments[1])), np.inf]
    if table.rows.groups is None:
        splits = [
            Split(np.flatnonzero(times < start), np.flatnonzero((times >= start) & (times < stop)))
            for start, stop in pairwise(cuts)
        ]
        if copies is not None:
            splits = [Split(train, test[~np.isin(copies[test], copies[train])]) for train, test in splits]
    else:
        earlier = times < cuts[0]
        splits = [
            Split(train[earlier[train]], test[~earlier[test]])
            for train, test in partition(table, max(n_folds, 3), rng)
        ]
    return [Split(train, _thinned(test, rng)) for train, test in splits if len(train) and len(test)]


def by_splitter(table: Table, cv: Any) -> list[Split]:
    """The splits of a scikit-learn splitter, which is handed the groups, with each set of copies on one side.

    Fixed splits name the user's rows, so in a part of the table they hold those that are there, if any.
    """
    from sklearn.model_selection import PredefinedSplit

    info = table.rows
    if isinstance(cv, PredefinedSplit | list | tuple):
        pairs = cv.split() if isinstance(cv, PredefinedSplit) else cv
        sides = [[np.isin(info.positions, _as_positions(rows)) for rows in pair] for pair in pairs]
    else:
        order = np.arange(table.n_rows) if info.times is None else np.argsort(info.times, kind="stable")
        groups = None if info.units is None else info.units[order]
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                pairs = list(cv.split(table.cells[order], table.strata[order], groups))
        except ValueError as error:
            raise InputError(f"{type(cv).__name__} cannot split this table: {error}") from error
        sides = [[np.isin(np.arange(table.n_rows), order[rows]) for rows in pair] for pair in pairs]
    leader = np.arange(table.n_rows)
    if info.copies is not None:
        _, earliest, which = np.unique(info.copies, return_index=True, return_inverse=True)
        leader = earliest[which]
    splits = [Split(np.flatnonzero(train[leader]), np.flatnonzero(test[leader])) for train, test in sides]
    return [split for split in splits if len(split.train) and len(split.test)]


def _holding_out(table: Table, is_held: Mask) -> Split:
    """Copies can chain too many groups to be held out with them. Training then does without those copies."""
    info, is_learned = table.rows, ~is_held
    if info.groups is not None and info.copies is not None:
        is_fresh = ~np.isin(info.copies, info.copies[is_held])
        is_learned = is_fresh if is_fresh.any() else is_learned
    return Split(np.flatnonzero(is_learned), np.flatnonzero(is_held))


def _are_pairs(cv: Any) -> bool:
    return isinstance(cv, list | tuple) and all(isinstance(pair, Sized) and len(pair) == 2 for pair in cv)


def _as_positions(rows: Any) -> Ints:
    array = np.asarray(rows)
    return np.flatnonzero(array) if array.dtype == bool else array


def _thinned(rows: Ints, rng: np.random.Generator) -> Ints:
    return rows if len(rows) <= MOST_HELD_OUT else np.sort(rng.choice(rows, MOST_HELD_OUT, replace=False))


def _units(table: Table) -> tuple[Ints, Ints]:
    """Each row's unit, counted from 0, and each unit's stratum: that of its rarest kind of row."""
    strata = table.strata
    if table.rows.units is None:
        return np.arange(table.n_rows), strata
    unit_of = np.unique(table.rows.units, return_inverse=True)[1]
    if not unit_of.any():
        raise InputError("All rows are of one group, or copies of one row, so none can be held out.")
    by_rarity = np.argsort(np.bincount(strata), kind="stable")
    rarest = np.full(unit_of.max() + 1, len(by_rarity))
    np.minimum.at(rarest, unit_of, np.argsort(by_rarity)[strata])
    return unit_of, by_rarity[rarest]
