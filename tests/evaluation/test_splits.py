"""The splitter never parts a unit, and never learns from the future."""

import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, TimeSeriesSplit

from tabsift import InputError
from tabsift.evaluation import holdout, make_folds, partition
from tabsift.table import Roles, learn_table


def table_of(n_rows=300, copies=1, seed=0, **roles):
    rng = np.random.default_rng(seed)
    X, y = rng.random((n_rows, 3)), rng.random(n_rows) < 0.2
    return learn_table(np.tile(X, (copies, 1)), np.tile(y, copies), roles=Roles(**roles))


def parted(table, split):
    return set(table.rows.units[split.train]) & set(table.rows.units[split.test])


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_units_whole_and_score_each_row_once(seed):
    rng = np.random.default_rng(seed)
    table = table_of(100, 3, seed, groups=np.tile(rng.integers(0, 60, 100), 3))
    splits = partition(table, 5, rng)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(300))
    for split in [*splits, holdout(table, rng)]:
        assert not parted(table, split) and len(split.train) + len(split.test) == 300
        assert set(table.y[split.test]) == {0, 1}


def test_folds_are_stratified_for_classes_and_numbers():
    rng = np.random.default_rng(0)
    table = table_of()
    assert np.ptp([table.y[split.test].sum() for split in partition(table, 5, rng)]) <= 1
    numbers = learn_table(rng.random((300, 2)), rng.normal(size=300))
    assert np.ptp([np.median(numbers.y[split.test]) for split in partition(numbers, 5, rng)]) < 0.3


@pytest.mark.parametrize("most_folded", [100, 10_000])
@pytest.mark.parametrize("groups", [None, np.arange(300) % 30])
def test_by_time_only_the_past_teaches(most_folded, groups):
    times = np.random.default_rng(1).integers(0, 25, 300)
    table = table_of(time=times, groups=groups)
    folds = make_folds(table, np.random.default_rng(0), most_folded=most_folded)
    assert "later rows" in folds.description and len(folds.test_rows) >= 45
    for split in folds.splits:
        assert times[split.train].max() < times[split.test].min()
        assert groups is None or not parted(table, split)


def test_a_later_copy_of_an_earlier_row_is_not_scored():
    table = table_of(100, 2).take(np.r_[0:100, 0:10])
    table = learn_table(table.cells, table.y, roles=Roles(time=np.arange(110)))
    assert make_folds(table, np.random.default_rng(0)).test_rows.max() == 99


def test_a_users_splitter_gets_the_groups_and_the_order_and_never_parts_copies():
    rng = np.random.default_rng(0)
    for table, cv in (
        (table_of(100, 3), KFold(4, shuffle=True)),
        (table_of(groups=np.arange(300) % 9), GroupKFold(4)),
    ):
        folds = make_folds(table, rng, cv=cv)
        assert len(folds) == 4 and not any(parted(table, split) for split in folds.splits)
    backwards = table_of(time=-np.arange(300))
    assert all(s.train.min() > s.test.max() for s in make_folds(backwards, rng, cv=TimeSeriesSplit(3)).splits)


def test_fixed_splits_name_the_users_rows_and_give_way_inside_their_own_training_part():
    table, cv = table_of(), PredefinedSplit(np.where(np.arange(300) < 250, -1, 0))
    rng = np.random.default_rng(0)
    assert make_folds(table.take(slice(200, None)), rng, cv=cv).test_rows.tolist() == list(range(50, 100))
    assert len(make_folds(table.take(slice(250)), rng, cv=cv)) == 5


@pytest.mark.parametrize(
    ("roles", "cause"), [({"groups": np.zeros(300)}, "one group"), ({"time": np.ones(300)}, "same time")]
)
def test_a_table_that_cannot_be_split_says_why(roles, cause):
    with pytest.raises(InputError, match=cause):
        make_folds(table_of(**roles), np.random.default_rng(0))
