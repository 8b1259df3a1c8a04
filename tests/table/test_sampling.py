import numpy as np
import pytest

from tabsift.table.sampling import stratified_sample

LABELS = np.repeat([0, 2, 3], [900, 99, 1])


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_keeps_proportions_and_every_class(seed):
    rows = stratified_sample(LABELS, 100, np.random.default_rng(seed))
    assert np.bincount(LABELS[rows]).tolist() == [89, 0, 10, 1]
