import numpy as np
import pytest

from tabsift import roughsets
from tabsift.roughsets import DecisionSystem
from tabsift.runtime.context import Context
from tests.reference import roughsets as reference
from tests.roughsets.textbook import CODES, LABELS, A, B, C, D


def random_system(seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(-1, rng.integers(1, 4, 7), (40, 7))
    return codes, np.where(rng.random(40) < 0.1, 2, codes[:, :3].sum(axis=1) % 2)


def test_textbook_qualities_and_core():
    certain = {"a": 0, "b": 1, "c": 0, "d": 2, "ab": 4, "ac": 4, "ad": 3, "bc": 3, "bd": 8, "cd": 8}
    for names, count in certain.items():
        columns = ["abcd".index(name) for name in names]
        assert roughsets.quality_of_classification(CODES[:, columns], LABELS) == count / 8
    assert roughsets.core(CODES, LABELS).tolist() == [D]
    assert reference.all_reducts(CODES, LABELS) == [{B, D}, {C, D}]


def test_approximations():
    blocks, members = np.array([0, 0, 1, 1, 2]), np.array([True, True, True, False, False])
    assert np.flatnonzero(roughsets.lower_approximation(blocks, members)).tolist() == [0, 1]
    assert np.flatnonzero(roughsets.upper_approximation(blocks, members)).tolist() == [0, 1, 2, 3]


def test_a_wide_table_is_partitioned_by_its_first_and_last_columns_too():
    codes = np.full((4, 300), 2)
    codes[1, 0] = codes[2, -1] = -1
    assert roughsets.partition(codes).tolist() == [0, 1, 2, 0]


def test_dropping_by_weight_stops_or_passes_over_a_needed_column():
    system, weights = DecisionSystem(CODES, LABELS), np.array([0.3, 0.2, 0.1, 0.4])
    assert system.pruned_by_weight(weights).tolist() == [A, B, D]
    assert system.pruned_by_weight(weights, minimal=True).tolist() == [B, D]


def test_columns_of_equal_weight_are_all_tried():
    assert DecisionSystem(CODES, LABELS).pruned_by_weight(np.array([0, 1.0, 0, 0])).tolist() == [B, D]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("tolerance", [0, 0.1])
def test_core_and_pruning_agree_with_every_reduct(seed, tolerance):
    codes, labels = random_system(seed)
    system, reducts = (
        DecisionSystem(codes, labels, tolerance),
        reference.all_reducts(codes, labels, 40 * tolerance),
    )
    assert set(system.core) == set.intersection(*reducts)
    assert set(system.pruned(np.random.default_rng(seed).permutation(7))) in reducts


@pytest.mark.parametrize("seed", range(10))
def test_the_boundary_and_its_gains_match_the_reference(seed):
    codes, labels = random_system(seed)
    boundary = DecisionSystem(codes, labels).boundary()
    for column in np.random.default_rng(seed).permutation(7):
        certain = reference.certain_rows(codes, labels, boundary.columns)
        assert sorted([*certain, *boundary.rows]) == list(range(40))
        reached = [len(reference.certain_rows(codes, labels, [*boundary.columns, c])) for c in range(7)]
        gains = boundary.gains(Context())
        assert (len(certain) + gains.clip(0)).tolist() == reached
        assert (gains[list(boundary.columns)] == -1).all()
        boundary = boundary.split_by(column)
