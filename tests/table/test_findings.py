"""Leaks and conflicts, whose searches take shortcuts on large tables."""

import numpy as np
import pandas as pd
import pytest

from tabsift import make_loans
from tabsift.table import learn_table
from tabsift.table.conflicts import find_conflicts
from tabsift.table.leaks import find_leaks


@pytest.mark.parametrize("seed", range(3))
def test_conflicts_match_a_plain_grouping(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.choice([0.0, -0.0, 0.1, 1e30, np.nan], (9000, 9)))
    y = rng.integers(0, 2, len(X))
    groups = {}
    for row, cells in enumerate(X.fillna(7).to_numpy().tolist()):
        groups.setdefault(tuple(cells), []).append(row)
    expected = [rows for rows in groups.values() if len(set(y[rows])) > 1]
    assert expected and [rows.tolist() for rows in find_conflicts(learn_table(X, y))] == expected


def test_leaks_survive_the_first_glance_even_for_a_rare_class():
    X, y, _, _ = make_loans(30_000)
    assert [leak.name for leak in find_leaks(learn_table(X.assign(code=y.factorize()[0]), y))] == ["code"]
    rare = np.arange(len(X)) % 500 == 0
    refunds = X.assign(refund=np.where(rare, X["age"], 0))
    assert [leak.name for leak in find_leaks(learn_table(refunds, rare))] == ["refund"]
