import numpy as np
import pandas as pd
import pytest

from tabsift import KNNClassifier, make_loans
from tabsift.neighbors import Metric, Neighbors, search, vote
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tabsift.table import learn_table
from tabsift.table.spacing import spaced
from tests.reference import heom
from tests.tables import awkward_frame, awkward_table


def reference_matrix(queries, stored, weights=None):
    return heom.distance_matrix(
        queries.cells, stored.cells, stored.schema.is_category, stored.schema.spans, weights
    )


def test_heom_check_value():
    model = KNNClassifier().fit([[2, "a", None], [12, "c", 3], [12, "b", 5]], [0, 1, 1])
    distances, rows = model.kneighbors([[7, "b", 3]], n_neighbors=3)
    assert distances[rows == 0] == pytest.approx(1.5)


@pytest.mark.parametrize("seed", range(6))
def test_held_out_queries_equal_the_reference(seed):
    stored, queries = awkward_table(seed, 150).split(np.arange(20 + 20 * seed), np.arange(120, 150))
    queries.cells[:5, 0] *= 50  # Far outside the training range.
    queries.cells[5:9, 1] = np.nan  # Missing where training is complete.
    weights = np.random.default_rng(seed).integers(0, 4, 5) / 3 if seed % 2 else None
    expected = reference_matrix(queries, stored, weights)
    found = Neighbors(stored, weights).nearest(queries, 4, Context())
    assert found.rows.tolist() == [heom.nearest(row, 4) for row in expected]
    assert found.squared.tolist() == [sorted(row)[:4] for row in expected]
    assert (
        Metric.of(stored.schema, weights).squared_distances(queries.cells, stored.cells).tolist() == expected
    )


def test_groups_leave_out_the_row_or_its_class():
    table = awkward_table(0, 90)
    matrix, labels = reference_matrix(table, table), table.labels
    others = Neighbors(table).among_themselves(3, Context()).rows
    enemies = Neighbors(table, groups=labels).among_themselves(2, Context()).rows
    for i, row in enumerate(matrix):
        assert others[i].tolist() == heom.nearest(row, 3, lambda j, i=i: j != i)
        assert enemies[i].tolist() == heom.nearest(row, 2, lambda j, i=i: labels[j] != labels[i])


@pytest.mark.parametrize("columns", [range(20), [0, 4, 5], [10, 11], [1, 7, 13, 15]])
def test_skipping_tiles_changes_nothing(columns, monkeypatch):
    loans = make_loans(9000, missing=0.1)
    table = learn_table(loans.X, loans.y).take(columns=list(columns))
    asked = np.arange(0, 9000, 30)
    matrix = Metric.of(table.schema).squared_distances(table.cells[asked], table.cells)
    index = Neighbors(table)
    assert (index.nearest(table.take(asked), 3, Context()).rows == matrix.argsort(kind="stable")[:, :3]).all()
    matrix[np.arange(len(asked)), asked] = np.inf
    found = index.among_themselves(3, Context())
    assert (found.rows[asked] == matrix.argsort(kind="stable")[:, :3]).all()
    monkeypatch.setattr(search, "BLOCK_TERMS", 1)
    assert (index.among_themselves(3, Context(n_jobs=2)).rows == found.rows).all()


def test_rows_that_run_out_are_padded():
    found = Neighbors(awkward_table(0).take([0, 1])).among_themselves(3, Context())
    assert found.rows.tolist() == [[1, -1, -1], [0, -1, -1]]


def test_tied_votes_go_to_the_nearest_member():
    assert vote(np.array([[2, 1, 1, 2], [0, 1, 1, 2], [3, -1, -1, -1]])).tolist() == [2, 1, 3]


def test_weights_by_name_equal_weights_by_position():
    X, y = awkward_frame(1)
    by_name = KNNClassifier(3, column_weights={"size": 2, "shape": 0.5}).fit(X, y)
    by_position = KNNClassifier(3, column_weights=[2, 0, 0, 0, 0.5, 9]).fit(X, y)
    assert (by_name.kneighbors()[0] == by_position.kneighbors()[0]).all()
    with pytest.raises(InputError, match="each of 6 columns"):
        KNNClassifier(column_weights=[1]).fit(X, y)


def test_predictions_are_the_likeliest_class_on_ties():
    rng = np.random.default_rng(0)
    X, y = rng.random((200, 2)), rng.choice(list("cab"), 200)
    model = KNNClassifier(4).fit(X[:100], y[:100])
    shares = model.predict_proba(X[100:])
    assert (np.isclose(shares, 0.5).sum(axis=1) == 2).any()
    assert (model.classes_[shares.argmax(axis=1)] == model.predict(X[100:])).all()
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-12)


def assert_exact(stored, queries, weights, k):
    index = Neighbors(stored, weights)
    found = index.nearest(queries, k, Context())
    stored, queries, metric = spaced(stored), spaced(queries), index.metric
    matrix = metric.squared_distances(queries.cells, stored.cells)
    assert (found.rows == matrix.argsort(kind="stable")[:, :k]).all()
    assert (found.squared == np.sort(matrix)[:, :k]).all()
    matrix = metric.squared_distances(stored.cells, stored.cells) + np.diag(np.full(stored.n_rows, np.inf))
    assert (index.among_themselves(k, Context(n_jobs=2)).rows == matrix.argsort(kind="stable")[:, :k]).all()


@pytest.mark.parametrize("seed", range(6))
def test_matrix_products_change_nothing(seed):
    rng = np.random.default_rng(seed)
    numbers = [rng.random((700, 48)), rng.integers(0, 3, (700, 48)), rng.normal(1e6, 1, (700, 48))][seed % 3]
    X = pd.DataFrame(numbers.astype(float))
    X.iloc[100:120] = X.iloc[0]  # More ties than a shortlist holds.
    X.iloc[200:220] = X.iloc[1].to_numpy() + 1e-7 * rng.random((20, 48))  # Gaps that float32 cannot see.
    X.iloc[::7, 3] = np.nan
    X[48] = rng.choice(list("abc"), 700)
    stored, queries = learn_table(X, rng.integers(0, 2, 700)).split(np.arange(600), np.arange(0, 700, 4))
    queries.cells[:5, 0] *= 50
    queries.cells[5:9, 1] = np.nan
    assert_exact(stored, queries, rng.integers(0, 9, 49) ** 3 / 3 if seed > 2 else None, 1 + seed)


@pytest.mark.parametrize("seed", range(3))
def test_sketches_change_nothing(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({n: pd.Categorical(rng.integers(0, n, 900)) for n in (2, 3, 4, 5, 6, 300)})
    X = X.mask(rng.random(X.shape) < 0.05).assign(size=rng.random(900))
    stored, queries = learn_table(X, rng.integers(0, 2, 900)).split(np.arange(700), np.arange(600, 900))
    queries.cells[:20, 6] = np.nan
    queries.cells[20:40, 6] = 40 * rng.standard_normal(20)
    assert_exact(stored, queries, rng.integers(1, 4, 7) / 3 if seed else None, 3)


def test_findings_are_those_of_the_latest_fit():
    X, y, *_ = make_loans(300)
    model = KNNClassifier().fit(X.assign(outcome=y), y)
    assert [found.columns for found in model.findings_ if found.kind == "leak"] == [("outcome",)]
    assert [found.kind for found in model.fit(X, y).findings_] == ["reading"]
    assert not hasattr(KNNClassifier(), "findings_")
