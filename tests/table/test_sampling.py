import numpy as np
import pytest

from tabsift.table.sampling import stratified_folds, stratified_sample, validation_splits

LABELS = np.repeat([0, 2, 3], [900, 99, 1])


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_keeps_proportions_and_every_class(seed):
    rows = stratified_sample(LABELS, 100, np.random.default_rng(seed))
    assert np.bincount(LABELS[rows]).tolist() == [89, 0, 10, 1]


def test_folds_partition_the_rows_evenly():
    folds = stratified_folds(LABELS, 10, np.random.default_rng(0))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(1000))
    assert all(len(test) == 100 and (LABELS[test] == 0).sum() == 90 for _, test in folds)
    assert all(len(np.union1d(train, test)) == len(train) + len(test) == 1000 for train, test in folds)


def test_a_large_table_gets_one_holdout_that_leaves_every_class_in_training():
    [(train, test)] = validation_splits(LABELS, 5, np.random.default_rng(0), most_folded=500)
    assert (len(train), len(test)) == (800, 200)
    assert set(LABELS[train]) == {0, 2, 3}
