"""Conflicts, whose search takes shortcuts on large tables."""

import numpy as np
import pandas as pd
import pytest

from tabsift.table import learn_table
from tabsift.table.conflicts import find_conflicts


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
