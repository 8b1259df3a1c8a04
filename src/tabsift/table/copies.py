"""Copies of rows, told apart from rows that are equal by coincidence.

Among a few categories, equal rows are ordinary, and a new row will meet its equal in training too. So each
distinct row gets the number of equals that chance would give it, under a model fitted to the other rows.
The rarest rows that have equals are copies, for as long as chance explains at most a tenth of them.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.table.table import Table

#: The share of the rows called copies that chance may explain.
_FALSE_DISCOVERIES = 0.1
#: How many rows that agree so far it takes to outweigh a column's overall frequencies.
_PRIOR_ROWS = 4.0
#: Where no column has this many values, rows that differ in one cell show how crowded the table is.
_FEW_VALUES = 64
#: A column with so many values is a measurement, on which two rows agree only by luck.
_MEASUREMENT_VALUES = 16
#: A row this much commoner than most, such as one of zeros, is a case that new rows will repeat too.
_COMMON_ROWS, _COMMON_SHARE = 20, 0.05


def with_copies(table: Table) -> Table:
    """The table, with its copies found and joined to its groups."""
    if (copies := find_copies(table)) is None:
        return table
    units = copies if table.rows.groups is None else _joined(table.rows.groups, copies)
    return replace(table, rows=replace(table.rows, copies=copies, units=units))


def find_copies(table: Table) -> Ints | None:
    """For each row, the first of its copies, or itself; or ``None`` if the table has none."""
    first = table.first_equal
    if first is None or not (is_copy := _beyond_chance(table.cells, first)).any():
        return None
    return np.where(is_copy, first, np.arange(table.n_rows))


def _beyond_chance(cells: Floats, first: Ints) -> Mask:
    """The rows that have an equal which chance does not explain."""
    distinct, which, counts = np.unique(first, return_inverse=True, return_counts=True)
    coded = (pd.factorize(column[distinct], use_na_sentinel=False) for column in cells.T)
    columns = sorted((codes.astype(np.int32) for codes, _ in coded), key=np.max)
    if columns[-1].max() < _FEW_VALUES and _near_misses(columns) >= np.count_nonzero(counts > 1):
        return np.zeros(len(cells), dtype=bool)
    # A table pasted three times holds no more draws than the original.
    draws = counts / np.median(counts)
    by_chance = -np.expm1(
        -np.maximum(draws.sum() * _probabilities(columns, draws), _lucky_hits(columns, draws))
    )
    suspect = (counts > 1) & ((draws < _COMMON_ROWS) | (counts < _COMMON_SHARE * len(cells)))
    suspect &= by_chance <= _FALSE_DISCOVERIES
    order = np.argsort(by_chance, kind="stable")
    expected, observed = np.cumsum(by_chance[order]), np.cumsum(suspect[order])
    # One pair alone is weak evidence, so it has to be far rarer than many pairs do.
    holds = suspect[order] & (expected <= _FALSE_DISCOVERIES * observed**2 / (observed + 10))
    return (suspect & (by_chance <= by_chance[order][holds].max(initial=-1)))[which]


def _agreeing_but_for(columns: list[Ints], least_values: int = 0) -> Iterator[tuple[Ints, Ints]]:
    """Each column of so many values, with numbers that rows share if they agree on all the other columns."""
    factors = np.random.default_rng(0).integers(2**63, size=len(columns))
    keys = sum(codes * factor for codes, factor in zip(columns, factors, strict=True))
    for codes, factor in zip(columns, factors, strict=True):
        if codes.max() + 1 >= least_values:
            yield codes, pd.factorize(keys - codes * factor)[0]


def _near_misses(columns: list[Ints]) -> int:
    """How many distinct rows differ from another in a single cell. Chance makes more of these than equals."""
    return int(np.any([np.bincount(rest)[rest] > 1 for _, rest in _agreeing_but_for(columns)], axis=0).sum())


def _lucky_hits(columns: list[Ints], draws: Floats) -> Floats:
    """How many of the rows that miss each row by one measurement could be expected to match it instead."""
    hits = np.zeros(len(draws))
    for codes, rest in _agreeing_but_for(columns, _MEASUREMENT_VALUES):
        hits = np.maximum(hits, _others_sharing(rest, draws) * _others_sharing(codes, draws) / draws.sum())
    return hits


def _others_sharing(codes: Ints, draws: Floats) -> Floats:
    return np.bincount(codes, draws)[codes] - draws


def _probabilities(columns: list[Ints], draws: Floats) -> Floats:
    """The probability of each distinct row, from the others.

    It is a chain over the columns, those of few values first. Each link is the share of the value among the
    rows that agree so far, which allows for columns that depend on each other.
    """
    probabilities, prefixes = np.ones(len(draws)), np.zeros(len(draws), np.intp)
    agreeing = _others_sharing(prefixes, draws)
    for codes in columns:
        share = np.maximum(_others_sharing(codes, draws), 0.5) / draws.sum()
        if agreeing.any():
            prefixes = pd.factorize(prefixes * (codes.max() + 1) + codes)[0]
            before, agreeing = agreeing, _others_sharing(prefixes, draws)
            share = (agreeing + _PRIOR_ROWS * share) / (before + _PRIOR_ROWS)
        probabilities *= share
    return probabilities


def _joined(groups: Ints, copies: Ints) -> Ints:
    """Groups that share a copy become one, unless that chains most of the table together."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n_groups = int(groups.max()) + 1
    links = coo_array((np.ones(len(groups)), (groups, groups[copies])), shape=(n_groups, n_groups))
    units = connected_components(links, directed=False)[1][groups]
    return groups if np.bincount(units).max() > len(units) / 2 else units
