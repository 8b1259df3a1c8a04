"""The booster behind Sift's teacher and its ranking of columns."""

import itertools

import numpy as np
import pandas as pd
import pytest

from tabsift.runtime.context import Context
from tabsift.sift.booster import _FEWEST_IN_LEAF, _PENALTY, Coder, Effort, _Grower, boost
from tabsift.sift.booster_kernel import add_without_unit
from tabsift.table import Roles, learn_table

EFFORT = Effort(learning_rate=0.2, leaves=8, feature_share=1.0, overrun=2.0, most_trees=100)


def boosted(X, y, **reading):
    table = learn_table(X, y, **reading)
    codes = Coder(table).codes(table)
    booster, _ = boost(codes, table.schema.is_category, table, EFFORT, np.random.default_rng(0), Context())
    return booster, codes


def naive_leaves(codes, is_category, slopes, n_leaves):
    """Best-first growth that tries every cut of every leaf on the rows themselves."""

    def score(rows):
        return slopes[rows].sum() ** 2 / (len(rows) + _PENALTY)

    def splits(rows):
        for column, cells in enumerate(codes[rows].T):
            values = np.unique(cells).tolist()
            if is_category[column]:
                values.sort(key=lambda v: slopes[rows[cells == v]].sum() / ((cells == v).sum() + _PENALTY))
            for cut in range(1, len(values)):
                low, high = rows[np.isin(cells, values[:cut])], rows[np.isin(cells, values[cut:])]
                if min(len(low), len(high)) >= _FEWEST_IN_LEAF:
                    yield score(low) + score(high) - score(rows), rows, low, high

    leaves = [np.arange(len(codes))]
    while len(leaves) < n_leaves:
        _, parent, *children = max(itertools.chain(*map(splits, leaves)), key=lambda split: split[0])
        leaves = [leaf for leaf in leaves if leaf is not parent] + children
    return {tuple(leaf) for leaf in leaves}


@pytest.mark.parametrize("seed", range(5))
def test_a_tree_equals_the_naive_one(seed, monkeypatch):
    monkeypatch.setattr("tabsift.sift.booster._PARTED_AT_ONCE", [29, 50, 203, 204, 8192][seed])
    rng = np.random.default_rng(seed)
    codes, is_category = rng.integers(0, 9, (203, 4)).astype(np.uint8), np.array([False, True, False, True])
    slopes = rng.normal(size=(203, 1))
    tree = _Grower(codes, is_category, 1, EFFORT).grow(slopes, np.ones((203, 1)), np.arange(203), rng)
    leaves = tree.leaves(codes)
    found = {tuple(np.flatnonzero(leaves == leaf)) for leaf in np.unique(leaves)}
    assert found == naive_leaves(codes, is_category, slopes[:, 0], EFFORT.leaves)


@pytest.mark.parametrize("n_classes", [2, 6])
def test_it_learns_classes(n_classes):
    X = np.random.default_rng(0).random((1500, 3))
    y = (X[:, 0] * n_classes).astype(int)
    booster, codes = boosted(X, y)
    answers = booster.predict(codes)
    np.testing.assert_allclose(answers.sum(axis=1), 1)
    assert (answers.argmax(axis=1) == learn_table(X, y).y).mean() > 0.97


def test_a_column_of_many_values_gains_nothing_by_them():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"weak": rng.integers(0, 2, 3000), "noise": rng.integers(0, 200, 3000).astype(str)})
    booster, _ = boosted(X.astype({"noise": "category"}), 0.5 * X.weak + rng.normal(size=3000))
    assert booster.gains[0] > 0 > booster.gains[1]


def test_a_wide_table_gets_few_codes_and_keeps_its_flags():
    X = np.random.default_rng(0).random((400, 250))
    X[:, 7] = X[:, 7] > 0.5
    booster, codes = boosted(X, X[:, 7] + X[:, 200] + 0.5)
    assert codes.max() < 32 and set(np.argsort(booster.gains)[-2:]) == {7, 200}


def test_rows_of_one_group_do_not_vouch_for_each_other():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(100), 10)
    X, y = rng.random((100, 2))[group] + rng.normal(0, 1e-6, (1000, 2)), rng.normal(size=100)[group]
    y += rng.normal(0, 0.01, 1000)
    assert boosted(X, y, roles=Roles(groups=group))[0].gains.sum() < 0.1 * boosted(X, y)[0].gains.sum()


def test_a_leaf_without_a_unit_equals_a_recount():
    rng = np.random.default_rng(0)
    leaves, units = rng.integers(0, 4, 60), rng.integers(0, 15, 60)
    slopes, curves, scores = rng.normal(size=(60, 2)), rng.random((60, 2)), np.ones((60, 2))
    slope, curve = (
        np.array([part[leaves == leaf].sum(axis=0) for leaf in range(4)]) for part in (slopes, curves)
    )
    by_unit, own = np.argsort(units), np.zeros((2, 4, 2))
    add_without_unit(leaves, units, by_unit, slopes, curves, slope, curve + 3, own, 0.1, scores)
    for row in range(60):
        others = (leaves == leaves[row]) & (units != units[row])
        expected = 1 + 0.1 * slopes[others].sum(axis=0) / (curves[others].sum(axis=0) + 3)
        np.testing.assert_allclose(scores[row], expected)
