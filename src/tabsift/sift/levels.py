"""Columns as a few levels each, for tables of counts."""

import numpy as np
from scipy.special import chdtrc

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.sift.booster_kernel import Codes

N_LEVELS = 16


def as_levels(codes: Codes, is_category: Mask) -> Codes:
    """The commonest categories, or quantiles."""
    levels = np.minimum(codes, N_LEVELS - 1)
    for column in np.flatnonzero(~is_category & (codes.max(axis=0) >= N_LEVELS)):
        counts = np.bincount(codes[:, column])
        levels[:, column] = ((np.cumsum(counts) - counts) * N_LEVELS // len(codes))[codes[:, column]]
    return levels


def independence(levels: Codes, strata: Ints) -> Floats:
    """For each column, the p-value of Pearson's test that it says nothing about the strata."""
    strata = np.unique(strata, return_inverse=True)[1]
    shares, p_values = np.bincount(strata) / len(strata), np.ones(levels.shape[1])
    for column, cells in enumerate(levels.T):
        counts = np.bincount(strata * N_LEVELS + cells, minlength=len(shares) * N_LEVELS).reshape(
            -1, N_LEVELS
        )
        counts = counts[:, counts.any(axis=0)]
        expected = np.outer(shares, counts.sum(axis=0))
        if freedom := (counts.shape[0] - 1) * (counts.shape[1] - 1):
            p_values[column] = chdtrc(freedom, ((counts - expected) ** 2 / expected).sum())
    return p_values
