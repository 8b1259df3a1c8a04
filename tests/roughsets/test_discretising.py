import numpy as np
import pytest
from sklearn.datasets import load_iris

from tabsift.roughsets import MISSING, cut_points, discretise, equal_width_cuts, mdl_cuts
from tabsift.table import encode_table, learn_table
from tests.reference import roughsets as reference


def test_mdl_cuts_of_iris_are_wekas():
    cuts = cut_points(learn_table(*load_iris(return_X_y=True)), "mdl")
    np.testing.assert_allclose(cuts, [[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]])


@pytest.mark.parametrize("seed", range(12))
def test_mdl_matches_the_reference(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2 + seed % 4, 120)
    values = np.where(rng.random(120) < 0.1, np.nan, rng.normal(labels, 0.1 + seed / 20).round(1))
    expected = reference.mdl_cuts(values.tolist(), labels.tolist())
    assert expected
    assert mdl_cuts(values, labels).tolist() == expected


def test_mdl_separates_adjacent_floats():
    low = np.nextafter(1.0, 2)
    values = np.repeat([low, np.nextafter(low, 2)], 20)
    assert mdl_cuts(values, np.repeat([0, 1], 20)).tolist() == [low]


@pytest.mark.parametrize("values", [[], [np.nan] * 3, [4.0] * 3])
def test_nothing_to_cut(values):
    assert len(equal_width_cuts(np.array(values))) == 0
    assert len(mdl_cuts(np.array(values), np.arange(len(values)))) == 0


def test_few_values_give_few_bins():
    assert equal_width_cuts(np.array([0.0, 10.0, 0.0, 5.0])).tolist() == [1, 5]


def test_bins_are_closed_above_and_open_at_the_ends():
    table = learn_table([[0.0, "a"], [2.0, "b"], [2.5, "a"], [4.0, "b"]], [0, 1, 0, 1])
    new = encode_table(table.schema, [[-9.0, "a"], [2.0, "b"], [99.0, "c"], [None, None]])
    codes = discretise(new, cut_points(table, n_bins=2))
    assert codes.tolist() == [[0, 0], [0, 1], [1, MISSING], [MISSING, MISSING]]
