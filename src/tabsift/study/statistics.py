"""Tests for comparing methods over several tables (Demšar, 2006). A lower score is always better."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from tabsift.runtime.arrays import Floats, Mask

#: Scores that agree to this many decimals are tied, whatever the order in which they were summed.
_DECIMALS = 12
#: The significance level of every test.
ALPHA = 0.05


class Outcome(NamedTuple):
    """A test's statistic and p-value."""

    statistic: float
    p: float

    @property
    def shown(self) -> str:
        """The statistic in a few characters."""
        return "all tables agree" if math.isinf(self.statistic) else f"{self.statistic:.2f}"


def mean_ranks(scores: ArrayLike) -> Floats:
    """Each method's mean rank, from scores of tables by methods. 1 is best, and ties share their ranks."""
    return stats.rankdata(_rounded(scores), axis=1).mean(axis=0)


def friedman(ranks: Floats, n_tables: int) -> Outcome:
    """Whether mean ranks differ by more than chance. As in KEEL, and unlike SciPy, ties get no correction."""
    k = len(ranks)
    statistic = 12 * n_tables / (k * (k + 1)) * float(np.sum((ranks - (k + 1) / 2) ** 2))
    return Outcome(statistic, float(stats.chi2.sf(statistic, k - 1)))


def iman_davenport(ranks: Floats, n_tables: int) -> Outcome:
    """Friedman's test in its less conservative F form.

    If every table ranks alike, F is infinite, and p is the exact chance of such agreement.
    """
    k, chi2 = len(ranks), friedman(ranks, n_tables).statistic
    if (disagreement := round(n_tables * (k - 1) - chi2, 9)) <= 0:
        return Outcome(math.inf, 1 / math.factorial(k) ** (n_tables - 1))
    statistic = (n_tables - 1) * chi2 / disagreement
    return Outcome(statistic, float(stats.f.sf(statistic, k - 1, (k - 1) * (n_tables - 1))))


def against_best(ranks: Floats, n_tables: int) -> tuple[Floats, Floats, Floats]:
    """Each method's z against the best rank, with its raw and its Holm-adjusted p. The best has NaN."""
    z = (ranks - ranks.min()) / _rank_error(len(ranks), n_tables)
    z[ranks.argmin()] = np.nan
    raw = 2 * stats.norm.sf(z)
    adjusted = raw.copy()
    adjusted[~np.isnan(raw)] = holm(raw[~np.isnan(raw)])
    return z, raw, adjusted


def holm(raw: Floats) -> Floats:
    """Holm's step-down adjustment of p-values, in their given order.

    Examples
    --------
    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty(len(raw))
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return adjusted.clip(max=1.0)


def critical_difference(n_methods: int, n_tables: int, alpha: float = ALPHA) -> float:
    """The gap in mean rank at which Nemenyi's test tells any two methods apart."""
    quantile = stats.studentized_range.ppf(1 - alpha, n_methods, np.inf) / math.sqrt(2)
    return float(quantile * _rank_error(n_methods, n_tables))


def kolmogorov_smirnov(first: ArrayLike, second: ArrayLike) -> Outcome:
    """The largest gap between two empirical distributions, and its two-sided p, exact where it can be."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Exact calculation unsuccessful")
        result = stats.ks_2samp(_rounded(first), _rounded(second))
    return Outcome(float(result.statistic), float(result.pvalue))


def dominance(scores: ArrayLike) -> Mask:
    """Where method a, a row of scores, is nowhere worse than b and somewhere better, ``[a, b]`` is true.

    The Pareto front is the methods whose column is all false.
    """
    points = _rounded(scores)
    nowhere_worse = np.asarray((points[:, None] <= points).all(axis=2))
    return nowhere_worse & ~nowhere_worse.T


def _rank_error(n_methods: int, n_tables: int) -> float:
    return math.sqrt(n_methods * (n_methods + 1) / (6 * n_tables))


def _rounded(scores: ArrayLike) -> Floats:
    return np.asarray(scores, dtype=float).round(_DECIMALS)
