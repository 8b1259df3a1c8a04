"""Which columns can be told from noise."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.tree import DecisionTreeClassifier

from tabsift import ColumnSift
from tabsift.runtime.context import Context
from tabsift.sift.levels import N_LEVELS, as_levels, independence
from tabsift.sift.pool import Pool
from tabsift.sift.ranking import rank_columns
from tabsift.table import learn_table


def test_the_test_of_independence_equals_scipys():
    rng = np.random.default_rng(0)
    strata = rng.choice([0, 2, 5], 300)
    levels = np.c_[rng.integers(3, 9, 300), strata + rng.integers(0, 9, 300), np.zeros(300)].astype(np.uint8)
    expected = [chi2_contingency(pd.crosstab(strata, cells), correction=False).pvalue for cells in levels.T]
    assert independence(levels, strata) == pytest.approx(expected)


def test_numbers_become_even_levels_in_their_order():
    codes = np.arange(160, dtype=np.uint8)[:, None].repeat(2, axis=1)
    number, category = as_levels(codes, np.array([False, True])).T
    assert number.tolist() == np.repeat(range(N_LEVELS), 10).tolist()
    assert category.tolist() == [*range(N_LEVELS), *[N_LEVELS - 1] * 144]


def test_twins_and_columns_that_matter_only_together_are_relevant():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 24))
    y = X[:, 0] + 3 * (X[:, 0] > 0) * np.sign(X[:, 1]) * np.sign(X[:, 0] - 0.67) + rng.normal(size=3000)
    X[:, 2] = X[:, 0] + rng.normal(size=3000)
    ranking = rank_columns(Pool(learn_table(X, y), "boosting", 0), Context())
    assert {0, 1, 2} <= set(ranking.order[: ranking.n_relevant]) and ranking.n_relevant <= 5


@pytest.mark.parametrize("seed", range(4))
def test_a_lucky_holdout_does_not_bring_noise_back(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(4200, 43))
    y = X[:, :3] @ [1, 0.7, 0.5] + rng.logistic(size=4200) > 2
    tree = DecisionTreeClassifier(max_depth=4, min_samples_leaf=40, random_state=0)
    kept = ColumnSift(tree, random_state=seed).fit(X, y).support_
    assert kept[:2].all() and kept[3:].sum() <= 1
