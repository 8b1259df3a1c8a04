import numpy as np
import pandas as pd
import pytest

from tabsift import CNN, CSE, ENN, FCNN, MCS, AdaptiveAllKNN, AllKNN, InputError, RNGEdit, make_loans
from tabsift.neighbors import Neighbors
from tabsift.rows import cnn, cse, distances, mcs, store
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tests.reference import heom, row_selection as slow
from tests.tables import awkward_frame, awkward_table

EDITORS = [ENN, AllKNN, AdaptiveAllKNN, RNGEdit]
CONDENSERS = [CNN, FCNN, MCS, CSE]
#: All columns; ties everywhere; one number; missing cells in most distances; categories alone.
PROJECTIONS = [[0, 1, 2, 3, 4], [1, 3], [0], [2, 4], [3, 4]]


def matrix_of(table):
    return heom.distance_matrix(table.cells, table.cells, table.schema.is_category, table.schema.spans)


def chosen(selector, table, n_jobs=None):
    return selector.select_rows(table, Context(n_jobs)).tolist()


def assert_equal_to_references(table, n_jobs=None):
    d, y = matrix_of(table), table.labels.tolist()
    centres = slow.central_rows(table.cells.tolist(), y, table.schema.is_category, table.schema.spans)
    for selector, expected in [
        (ENN(), slow.enn(d, y)),
        (ENN(4), slow.enn(d, y, 4)),
        (AllKNN(5), slow.all_knn(d, y, 5)),
        (AdaptiveAllKNN(), slow.adaptive_all_knn(d, y)),
        (AdaptiveAllKNN(undo="round"), slow.adaptive_all_knn(d, y, whole_round=True)),
        (RNGEdit(), slow.rng_edit(d, y)),
        (CNN(), slow.cnn(d, y)),
        (FCNN(), slow.fcnn(d, y, centres.values())),
        (MCS(), slow.mcs(d, y)),
        (CSE(), slow.cse(d, y)),
    ]:
        assert chosen(selector, table, n_jobs) == expected, selector


@pytest.mark.parametrize("columns", PROJECTIONS)
@pytest.mark.parametrize("seed", range(4))
def test_equal_to_the_references(seed, columns):
    table = awkward_table(seed, 70).take(columns=columns)
    assert_equal_to_references(table)
    # With no class of one row, the adaptive filter gets past its first round.
    assert_equal_to_references(table.take(table.class_counts[table.labels] > 1))


@pytest.mark.parametrize("columns", PROJECTIONS)
def test_equal_to_the_references_on_the_paths_for_large_tables(columns, monkeypatch):
    for module in (distances, cse, mcs):
        monkeypatch.setattr(module, "BLOCK_TERMS", 2000)
    monkeypatch.setattr(distances, "MOST_REMEMBERED", 3000)
    monkeypatch.setattr(cnn, "BLOCK_ROWS", 7)
    monkeypatch.setattr(store, "_FEW_PAIRS", 0)
    monkeypatch.setattr(store, "_FEW_PROTOTYPES", 1)
    assert_equal_to_references(awkward_table(9, 140).take(columns=columns), n_jobs=2)


@pytest.mark.parametrize("columns", [[0], [1, 4], [0, 1, 4]])
def test_cse_equals_its_reference_where_classes_are_apart(columns):
    table = awkward_table(3, 120).take(columns=columns)
    table = table.relabelled(table.cells[:, 0] > np.median(table.cells[:, 0]))
    rows = chosen(CSE(), table)
    assert rows == slow.cse(matrix_of(table), table.labels.tolist())
    assert len(rows) < 70
    for row, successors in enumerate(slow.nearest_others(matrix_of(table))):
        assert row in rows or successors & set(rows)


@pytest.mark.parametrize("condenser", [CNN, FCNN, MCS])
def test_condensed_rows_classify_all_the_others(condenser):
    loans = make_loans(2500, noise=0.02)
    table = learn_table(loans.X, loans.y).take(columns=[4, 5, 7, 11])
    rows = chosen(condenser(), table)
    dropped = table.take(np.setdiff1d(np.arange(2500), rows))
    nearest = Neighbors(table.take(rows)).nearest(dropped, 1, Context()).rows[:, 0]
    assert (table.labels[rows][nearest] == dropped.labels).all()
    assert len(rows) < 1250


@pytest.mark.parametrize("selector", [AdaptiveAllKNN, *CONDENSERS])
def test_every_class_survives(selector):
    X, y = awkward_frame(0, 80, n_classes=21)
    assert set(selector().fit_resample(X, y)[1]) == set(y)


@pytest.mark.parametrize("editor", [ENN, AllKNN, RNGEdit])
def test_a_class_lost_to_editing_is_named(editor):
    assert "rare" in " ".join(editor().fit(*awkward_frame(0)).notes_)


@pytest.mark.parametrize("editor", [ENN(1), AllKNN(), AdaptiveAllKNN(), RNGEdit()])
def test_editing_never_empties_a_table(editor):
    X = [[0.0], [0.1], [5.0], [5.1]]
    assert editor.fit(X, list("abab")).sample_indices_.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("selector", EDITORS + CONDENSERS)
def test_tables_of_one_row_or_one_class(selector):
    table = awkward_table(0)
    assert chosen(selector(), table.take([3])) == [0]
    one_class = table.take(table.labels == 0)
    kept = len(chosen(selector(), one_class))
    assert kept == one_class.n_rows if selector in EDITORS else 0 < kept < one_class.n_rows


@pytest.mark.parametrize("selector", EDITORS + CONDENSERS)
def test_rows_come_back_as_they_were(selector):
    X, y = awkward_frame(2)
    X.index = y.index = pd.Index([f"r{row}" for row in range(len(X))], name="key")
    fitted = selector()
    kept_X, kept_y = fitted.fit_resample(X, y)
    pd.testing.assert_frame_equal(kept_X, X.iloc[fitted.sample_indices_])
    pd.testing.assert_series_equal(kept_y, y.iloc[fitted.sample_indices_])
    renamed = selector().fit(X, -pd.factorize(y)[0])
    assert renamed.sample_indices_.tolist() == fitted.sample_indices_.tolist()


@pytest.mark.parametrize(("selector", "instead"), [(RNGEdit, "ENN"), (MCS, "FCNN"), (CSE, "CNN")])
def test_quadratic_methods_refuse_large_tables(selector, instead):
    table = awkward_table(0).take(np.arange(30_001) % 60)
    with pytest.raises(InputError, match=f"30,001 rows.*30,000.*Use {instead}"):
        chosen(selector(), table)


def test_fcnn_takes_few_rounds_on_conflicting_copies(monkeypatch):
    rng, rounds, add = np.random.default_rng(0), [], store.Store.add
    table = learn_table(rng.integers(0, 2, (6000, 2)), rng.integers(0, 2, 6000))
    monkeypatch.setattr(store.Store, "add", lambda *given: rounds.append(add(*given)))
    kept = chosen(FCNN(), table)
    dropped = table.take(np.setdiff1d(np.arange(6000), kept))
    nearest = Neighbors(table.take(kept)).nearest(dropped, 1, Context()).rows[:, 0]
    assert dropped.n_rows and (table.labels[kept][nearest] == dropped.labels).all()
    assert len(rounds) < 120
