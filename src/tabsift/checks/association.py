"""How strongly rows that share something also share an outcome."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Column
from tabsift.table.leaks.confusion import Outcomes

NO_PAIRS = np.empty((0, 2), np.intp)


class Agreement(NamedTuple):
    """Cohen's kappa or a correlation between pairs of rows: 0 by chance, and 1 if they always agree."""

    value: float
    n_pairs: int

    @property
    def z(self) -> float:
        return self.value * self.n_pairs**0.5


def agreement(outcomes: Outcomes, pairs: Ints) -> Agreement:
    """Chance is that among the paired rows, which may be unlike the rest."""
    chance = outcomes[pairs.ravel()].chance if len(pairs) else 0
    return Agreement(1 - outcomes.differences(pairs).mean() / chance if chance > 0 else 0.0, len(pairs))


def pairs_within(codes: Ints) -> Ints:
    """Each row with the next of the same code."""
    order = np.argsort(codes, kind="stable")
    return np.column_stack([order[:-1], order[1:]])[np.diff(codes[order]) == 0]


def linked(n_rows: int, *codes: Ints | None, pairs: Ints = NO_PAIRS) -> Ints:
    """A number for each row, shared by the rows that equal codes or the pairs link."""
    left, right = np.vstack([pairs, *(pairs_within(given) for given in codes if given is not None)]).T
    return connected_components(coo_array((np.ones(len(left)), (left, right)), (n_rows, n_rows)), False)[1]


def binned(column: Column, cells: Floats, n_bins: int) -> Ints:
    """Codes from 0 for a number's quantiles or for the commonest categories, with one more for gaps."""
    missing = np.isnan(cells)
    values, codes, counts = np.unique(cells[~missing], return_inverse=True, return_counts=True)
    if len(values) <= n_bins:
        bins = np.arange(len(values))
    elif column.is_category:
        bins = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), n_bins - 1)
    else:
        bins = (np.cumsum(counts) - counts / 2) * n_bins // counts.sum()
    found = np.full(len(cells), n_bins)
    found[~missing] = bins[codes]
    return found


def cross_counts(rows: Ints, columns: Ints) -> Floats:
    """The contingency table, without empty rows or columns."""
    rows, columns = pd.factorize(rows, sort=True)[0], pd.factorize(columns, sort=True)[0]
    width = columns.max() + 1
    return np.bincount(rows * width + columns, minlength=(rows.max() + 1) * width).reshape(-1, width) * 1.0


def independence_p(counts: Floats) -> float:
    """Pearson's test. Columns too rare for it are pooled, and left out if still too rare."""
    enough = 5 * counts.sum() / counts.sum(axis=1).min()
    rare = counts.sum(axis=0) < enough
    counts = np.column_stack([counts[:, ~rare], counts[:, rare].sum(axis=1)])
    counts = counts[:, counts.sum(axis=0) >= enough]
    counts = counts[counts.any(axis=1)]
    if min(counts.shape) < 2:
        return 1.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(
        chdtrc((len(counts) - 1) * (counts.shape[1] - 1), ((counts - expected) ** 2 / expected).sum())
    )


def explained(bins: Ints, outcomes: Outcomes) -> float:
    """The share of the outcome's variance that lies between the bins. Classes count equally, if not tiny."""
    if outcomes.is_numeric:
        within = pd.Series(outcomes.values).groupby(bins).transform("mean") - outcomes.values
        return 1 - float(within.var(ddof=len(np.unique(bins))) / outcomes.values.var())
    counts = cross_counts(bins, outcomes.values)
    shares = counts / np.maximum(counts.sum(axis=0), 30)
    shares /= shares.sum()
    by_chance = 1 - float(np.square(shares.sum(axis=0)).sum())
    return 1 - (1 - float((np.square(shares).sum(axis=1) / shares.sum(axis=1)).sum())) / (by_chance or 1)
