from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from tabsift import InputError, TypicalTestors, typical_testors
from tabsift.columns.testors import cases, mmcs, search, selector
from tabsift.runtime.bitsets import packed, unpacked
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tests.reference import testors as reference
from tests.tables import awkward_frame, awkward_table


def table_with_differences(rows):
    """A row of zeros, against a row of another class for each row of the difference matrix."""
    X = np.zeros((len(rows) + 1, max(map(max, rows)) + 1))
    for index, columns in enumerate(rows):
        X[index + 1, list(columns)] = 1
    return X, [0] + [1] * len(rows)


def cycle(length):
    return [(node, (node + 1) % length) for node in range(length)]


def disjoint_pairs(count):
    return [(2 * pair, 2 * pair + 1) for pair in range(count)]


def random_table(seed, n_rows=40, n_columns=8):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, rng.integers(2, 7, n_columns), (n_rows, n_columns)).astype(float)
    X[rng.random(X.shape) < 0.1] = np.nan
    X[-3:] = X[:3]
    return X, rng.integers(0, 3, n_rows)


@pytest.mark.parametrize(
    ("rows", "testors"),
    [
        ([(0, 1), (0, 2), (1, 2, 3)], [(0, 1), (0, 2), (0, 3), (1, 2)]),
        ([(0, 1, 4), (1, 2, 3), (0, 2)], [(0, 1), (0, 2), (0, 3), (1, 2), (2, 4)]),
    ],
)
def test_worked_examples(rows, testors):
    assert sorted(typical_testors(*table_with_differences(rows))) == testors


@pytest.mark.parametrize(("load", "count", "sizes"), [(load_iris, 4, {3}), (load_wine, 73, {2, 3})])
def test_known_counts_of_public_tables(load, count, sizes):
    found = typical_testors(*load(return_X_y=True))
    assert (len(found), set(map(len, found))) == (count, sizes)


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        (cycle(5), 5),
        (cycle(10), 17),
        (cycle(20), 277),
        (disjoint_pairs(12), 2**12),
        ([(i, j) for i, j in combinations(range(70), 2) if j % 2], 36),
        ([range(70), range(70, 135)], 70 * 65),
        # Two matrices on a diagonal; each row of one joined to each of the other; two copies side by side.
        (cycle(5) + [(a + 5, b + 5) for a, b in cycle(10)], 5 * 17),
        ([(*row, a + 5, b + 5) for row in cycle(5) for a, b in cycle(10)], 5 + 17),
        ([(a, b, a + 5, b + 5) for a, b in cycle(5)], 5 * 2**3),
    ],
)
def test_families_with_known_counts(rows, count):
    found = typical_testors(*table_with_differences(rows))
    assert len(found) == len(set(found)) == count


@pytest.mark.parametrize("seed", range(20))
def test_testors_and_core_match_their_definitions(seed):
    X, y = random_table(seed, n_rows=8 + 3 * seed)
    expected = reference.typical_testors(X, y)
    found = typical_testors(X, y)
    assert sorted(found) == sorted(expected)
    assert [len(testor) for testor in found] == sorted(map(len, expected))
    core = TypicalTestors().core(learn_table(X, y), Context())
    assert set(core) == set.intersection(*map(set, expected))


def test_the_basic_matrix_has_the_distinct_minimal_rows():
    differences = np.random.default_rng(0).random((300, 70)) < np.r_[[0.5] * 6, [0] * 58, [0.5] * 6]
    sets = {frozenset(np.flatnonzero(row)) for row in differences}
    basic = unpacked(mmcs.basic_matrix(packed(differences)), 70)
    minimal = [row for row in sets if not any(other < row for other in sets)]
    assert sorted(np.flatnonzero(row).tolist() for row in basic) == sorted(map(sorted, minimal))


def test_threads_and_block_sizes_change_nothing(monkeypatch):
    X, y = random_table(0, 60, 14)
    expected = TypicalTestors().fit(X, y).testors_
    monkeypatch.setattr(mmcs, "_BLOCK_WORK", 200)
    monkeypatch.setattr(cases, "_BLOCK_ROWS", 200)
    assert TypicalTestors(n_jobs=2).fit(X, y).testors_ == expected


def test_positions_count_the_columns_set_aside():
    X, y = awkward_frame(0)
    X.insert(0, "id", [f"row {row}" for row in range(len(X))])
    table = learn_table(X, y)
    expected = {
        tuple(c + 1 for c in testor) for testor in reference.typical_testors(table.cells, table.labels)
    }
    assert set(typical_testors(X, y)) == expected
    fitted = TypicalTestors().fit(X, y)
    assert list(fitted.transform(X)) == list(X.columns[list(fitted.testors_[0])])
    assert fitted.support_.sum() == min(map(len, expected))


def test_conflicting_rows_are_reported_and_still_told_from_the_others():
    fitted = TypicalTestors().fit([[0, 0], [0, 0], [0, 1], [1, 0]], list("abaa"))
    assert fitted.testors_ == [(0, 1)]
    assert "2 rows conflict" in " ".join(fitted.notes_)


def test_zeros_are_equal_and_so_are_missing_cells():
    X = [[0.0, np.nan, 1], [-0.0, -np.nan, 2], [5, 5, 1], [6, 6, 1]]
    assert typical_testors(X, list("abaa")) == [(2,)]


def test_a_subset_with_one_class_keeps_every_column():
    table = awkward_table(0)
    selection = TypicalTestors().select(table.take(table.labels == 0), Context())
    assert len(selection.columns) == table.n_columns


@pytest.mark.filterwarnings("error")
def test_a_limit_gives_varied_typical_testors_that_favour_relevant_columns():
    X, y = random_table(1, 50, 90)
    X[:, 80] = np.where(np.arange(50) % 5, y, 0)
    found = typical_testors(X, y, limit=40)
    matrix = reference.difference_matrix(X, y)
    assert len(set(found)) == 40
    assert all(reference.is_typical(testor, matrix) for testor in found)
    uses = np.bincount(np.concatenate(found))
    assert uses.argmax() == 80
    assert np.count_nonzero(uses) > 20
    assert typical_testors(X[::-1], y[::-1], limit=40) == found


def test_a_limit_is_noted_only_when_it_leaves_testors_out():
    X, y = table_with_differences(cycle(10))
    assert TypicalTestors(17).fit(X, y).notes_ == []
    assert "16 testors" in TypicalTestors(16).fit(X, y).notes_[0]


def test_a_cut_that_was_not_asked_for_warns(monkeypatch):
    X, y = table_with_differences(disjoint_pairs(12))
    monkeypatch.setattr(selector, "MOST_LISTED", 1000)
    with pytest.warns(UserWarning, match="budget at 1,000 testors"):
        assert len(typical_testors(X, y)) == 1000
    monkeypatch.setattr(search, "BASE_WORK", 0)
    monkeypatch.setattr(search, "WORK_PER_TESTOR", 1)
    with pytest.warns(UserWarning, match="budget"):
        assert 0 < len(typical_testors(X, y, limit=5000)) < 2**12


def test_one_pair_among_many_rows_is_enough_to_need_a_column():
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (30_000, 24)))
    y = X[0] ^ X[1] ^ X[2]
    X.iloc[-1] = X.iloc[0]
    X.iloc[-1, 9], y.iloc[-1] = 7, 1 - y.iloc[0]
    assert typical_testors(X, y) == [(0, 1, 2, 9)]


@pytest.mark.parametrize("limit", [0, 2.5, "all"])
def test_a_bad_limit_is_refused(limit):
    with pytest.raises(InputError, match="limit must be"):
        typical_testors(*awkward_frame(0), limit=limit)
